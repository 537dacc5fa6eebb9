use std::net::SocketAddr;

use scrumline_api::access::CreateLogin;
use scrumline_app::access::login;
use scrumline_app::{Session, Workspace};
use scrumline_core::{ActorKind, Result};
use scrumline_server::http::Server;
use scrumline_server::http::log::Log;
use serde::Serialize;

use crate::invocation::Invocation;
use crate::terminal::{self, BOLD, styled};

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:7480";

/// Serve the board, the dashboard, the API, MCP and webhooks, and run the schedule
#[derive(clap::Args)]
pub struct Args {
    /// Port 0 takes any that is free
    #[arg(long, value_name = "ADDRESS:PORT", default_value = DEFAULT_ADDRESS, value_parser = address)]
    listen: SocketAddr,
}

#[derive(Serialize)]
struct Listening {
    address: SocketAddr,
    url: String,
    /// Only while no browser is logged in.
    #[serde(skip_serializing_if = "Option::is_none")]
    login: Option<String>,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    let workspace = invocation.beside_the_store("`serve`", Workspace::find)?;
    // An agent can start a server and read its link, so the link approves only in the demo.
    let caller = invocation.caller(&workspace)?.visiting(&workspace);
    let store = workspace.open_or_prepare_store()?;
    serve(
        Session::on(store, workspace, caller, invocation.global.project.clone()),
        args.listen,
        invocation,
    )
}

/// The link that it prints lets a browser do what the session's caller may.
pub(super) fn serve(
    mut session: Session,
    address: SocketAddr,
    invocation: &Invocation,
) -> Result<()> {
    let server = Server::bind(&mut session, address)?;
    let _note = session.workspace.note_listening(server.address);
    let caller = session.caller().clone();
    let needs_link =
        caller.actor().kind == ActorKind::Person && !login::is_anyone_logged_in(&mut session)?;
    let wanted = needs_link.then(|| CreateLogin {
        name: None,
        scope: caller.scope(),
        only: caller.sight().clone(),
    });
    let link = wanted.map(|wanted| session.call(wanted)).transpose()?;
    drop(session);
    let login = link.map(|link| format!("{}{}", server.site.url(), link.path));
    let listening = Listening {
        address: server.address,
        url: server.site.url().to_owned(),
        login,
    };
    let _log = Log::start();
    server.run(|| invocation.print(&listening, describe))
}

pub(super) fn address(given: &str) -> Result<SocketAddr, &'static str> {
    given
        .replace("localhost:", "127.0.0.1:")
        .parse()
        .map_err(|_| "use an address and a port, like 127.0.0.1:7480")
}

fn describe(Listening { url, login, .. }: &Listening) -> String {
    let way_in = match login {
        Some(link) => format!(
            "Log in with this link, which works once:\n\n  {}\n",
            styled(BOLD, link)
        ),
        None => terminal::hint("For a link that logs a browser in, run `scrumline login`."),
    };
    format!("Scrumline is at {url}\n{way_in}")
}
