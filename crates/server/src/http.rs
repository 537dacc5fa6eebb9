//! One address for everything: pages, the API, MCP and webhooks, with the schedule beside them.

pub(crate) mod access;
pub(crate) mod api;
pub(crate) mod body;
pub(crate) mod cache;
mod connections;
mod files;
mod frames;
mod guard;
pub(crate) mod identity;
pub(crate) mod limit;
pub(crate) mod live;
pub mod log;
pub(crate) mod pool;
pub(crate) mod problem;
mod queue;
mod room;
mod schedule;
pub(crate) mod site;

use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use axum::routing::{any, get, post};
use axum::{Json, Router};
use scrumline_api::http::CLIENT_PATH;
use scrumline_app::{Session, Workspace};
use scrumline_core::{Code, Error, ProjectKey, Result};
use serde_json::Value;

use self::connections::PATIENCE;
use self::problem::broken;
use crate::app::App;
use crate::{mcp, openapi, web, webhooks};

pub use self::site::Site;

/// How long requests and scheduled work get to finish once the server is told to stop.
const GRACE: Duration = Duration::from_secs(15);

pub struct Server {
    listener: TcpListener,
    workspace: Arc<Workspace>,
    project: Option<ProjectKey>,
    pub address: SocketAddr,
    pub site: Site,
}

impl Server {
    /// Takes the address, and checks what can be checked before serving the session's workspace.
    pub fn bind(session: &mut Session, address: SocketAddr) -> Result<Self> {
        scrumline_app::schedule::check(session)?;
        webhooks::check(&session.workspace.environment)?;
        let listener = TcpListener::bind(address).map_err(|error| {
            Error::failed(
                Code::CannotListen,
                format!("Cannot listen on {address}: {error}"),
            )
            .hint("Choose another address with --listen ADDRESS:PORT")
        })?;
        let address = listener.local_addr().map_err(broken)?;
        let site = Site::new(&session.workspace, address);
        Ok(Self {
            listener,
            address,
            site,
            workspace: session.workspace.clone(),
            project: session.project.clone(),
        })
    }

    /// Calls `ready`, then serves until the process is interrupted or terminated.
    pub fn run(self, ready: impl FnOnce() -> Result<()>) -> Result<()> {
        let Self {
            listener,
            workspace,
            project,
            site,
            ..
        } = self;
        let room = room::Room::claim();
        let app = App::start(workspace.clone(), project.clone(), site);
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(2)
            .enable_all()
            .build()
            .map_err(broken)?;
        let outcome = runtime.block_on(async {
            listener.set_nonblocking(true).map_err(broken)?;
            let listener = tokio::net::TcpListener::from_std(listener).map_err(broken)?;
            let told_to_stop = stop_signal().map_err(broken)?;
            ready()?;
            tracing::info!(url = app.site.url(), "listening");
            let schedule = schedule::start(workspace, project);
            let serving = tokio::spawn(connections::serve(
                listener,
                routes(app.clone()),
                room,
                PATIENCE,
                app.live.closed(),
            ));
            told_to_stop.await;
            tracing::info!("stopping");
            app.live.close();
            let finishing = async { tokio::join!(serving, schedule.stop()) };
            if tokio::time::timeout(GRACE, finishing).await.is_err() {
                tracing::warn!("stopped with work unfinished");
            }
            Ok(())
        });
        runtime.shutdown_background();
        outcome
    }
}

fn routes(app: Arc<App>) -> Router {
    Router::new()
        .route("/healthz", get(api::health))
        .route("/api/v1/openapi.json", get(describe_api))
        .route(
            "/api/v1/{tool}",
            post(api::call).fallback(api::wrong_method),
        )
        .route(
            &format!("{CLIENT_PATH}{{tool}}"),
            post(api::call_from_client).fallback(api::wrong_method),
        )
        .route("/mcp", any(mcp::http::serve))
        .route("/webhooks/github", post(webhooks::github))
        .route("/webhooks/gitlab", post(webhooks::gitlab))
        .merge(web::routes())
        .layer(axum::middleware::from_fn_with_state(
            app.clone(),
            guard::around,
        ))
        .with_state(app)
}

/// The same for every installation, so it needs no token.
async fn describe_api() -> Json<&'static Value> {
    static DOCUMENT: LazyLock<Value> = LazyLock::new(openapi::document);
    Json(&DOCUMENT)
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
