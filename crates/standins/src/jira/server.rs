//! The running stand-in: its port, its counters and the faults that it has been told to make.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, RwLock};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{Query, State};
use axum::http::{HeaderMap, Method, Uri};
use axum::response::Response;
use axum::serve::ListenerExt;
use serde_json::Value;
use tokio::runtime::Runtime;
use tokio::sync::Semaphore;

use super::routes::{Answer, Request};
use super::site::Site;
use super::{CLOUD_ID, EMAIL, TOKEN};

/// Serves a [`Site`] until it is dropped.
pub struct Jira {
    shared: Arc<Shared>,
    _runtime: Runtime,
}

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// This status, with a proxy's HTML page.
    Status(u16),
    /// A 429 that asks for a wait of this many seconds.
    Throttled(u64),
    /// The right answer, this much later.
    Slow(Duration),
    /// Does nothing until [`Jira::release`], and then gives the right answer.
    Held,
    /// A 200 with a single sign-on page.
    LoginPage,
    /// The answer that an expired token gets.
    SignedOut,
    /// Does what was asked, then answers 504.
    AnswerLost,
    /// Does what was asked, and never answers.
    Hang,
}

struct Shared {
    origin: String,
    site: RwLock<Site>,
    faults: Mutex<Vec<Planned>>,
    requests: Mutex<Vec<Request>>,
    connections: AtomicUsize,
    under_way: AtomicUsize,
    most_at_once: AtomicUsize,
    releases: Semaphore,
}

struct Planned {
    path: String,
    spared: usize,
    times: usize,
    fault: Fault,
}

impl Site {
    pub fn start(self) -> Jira {
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        let runtime = builder
            .worker_threads(2)
            .enable_all()
            .build()
            .expect("a runtime");
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .expect("a port");
        let shared = Arc::new(Shared {
            origin: format!("http://{}", listener.local_addr().expect("an address")),
            site: RwLock::new(self),
            faults: Mutex::default(),
            requests: Mutex::default(),
            connections: AtomicUsize::new(0),
            under_way: AtomicUsize::new(0),
            most_at_once: AtomicUsize::new(0),
            releases: Semaphore::new(0),
        });
        let counted = Arc::clone(&shared);
        let listener = listener.tap_io(move |stream| {
            counted.connections.fetch_add(1, Ordering::Relaxed);
            stream.set_nodelay(true).ok();
        });
        let router = Router::new()
            .fallback(serve)
            .with_state(Arc::clone(&shared));
        runtime.spawn(async move { axum::serve(listener, router).await });
        Jira {
            shared,
            _runtime: runtime,
        }
    }
}

impl Jira {
    /// The site's address, with its path prefix.
    pub fn url(&self) -> String {
        format!(
            "{}{}",
            self.shared.origin,
            self.shared.site.read().unwrap().prefix
        )
    }

    pub fn gateway_url(&self) -> String {
        format!("{}/ex/jira/{CLOUD_ID}", self.shared.origin)
    }

    /// The variables that a user of this site would set.
    pub fn env(&self) -> Vec<(&'static str, String)> {
        let mut env = vec![
            ("JIRA_URL", self.url()),
            ("JIRA_API_TOKEN", TOKEN.to_owned()),
        ];
        if self.shared.site.read().unwrap().is_cloud() {
            env.push(("JIRA_EMAIL", EMAIL.to_owned()));
        }
        env
    }

    pub fn edit(&self, change: impl FnOnce(&mut Site)) {
        change(&mut self.shared.site.write().unwrap());
    }

    /// Fails the next `times` requests whose path contains `path`.
    pub fn fail(&self, path: &str, times: usize, fault: Fault) {
        self.fail_after(0, path, times, fault);
    }

    /// The same, after sparing some such requests.
    pub fn fail_after(&self, spared: usize, path: &str, times: usize, fault: Fault) {
        let planned = Planned {
            path: path.to_owned(),
            spared,
            times,
            fault,
        };
        self.shared.faults.lock().unwrap().push(planned);
    }

    /// Lets one held request go on.
    pub fn release(&self) {
        self.shared.releases.add_permits(1);
    }

    /// Drops the faults that are still planned.
    pub fn recover(&self) {
        self.shared.faults.lock().unwrap().clear();
    }

    /// The requests made since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.shared.requests.lock().unwrap())
    }

    /// The most requests that have waited out the site's latency together.
    pub fn most_at_once(&self) -> usize {
        self.shared.most_at_once.load(Ordering::Relaxed)
    }

    /// How many connections were opened since the last call.
    pub fn take_connections(&self) -> usize {
        self.shared.connections.swap(0, Ordering::Relaxed)
    }
}

impl Shared {
    fn act(&self, request: &Request) -> Answer {
        let answer = self.site.read().unwrap().answer(request, &self.origin);
        if request.is_write() && answer.status < 300 {
            self.site.write().unwrap().apply(request);
        }
        answer
    }

    fn fault_for(&self, path: &str) -> Option<Fault> {
        let mut faults = self.faults.lock().unwrap();
        let planned = faults
            .iter_mut()
            .find(|p| p.times > 0 && path.contains(&p.path))?;
        if planned.spared > 0 {
            planned.spared -= 1;
            return None;
        }
        planned.times -= 1;
        Some(planned.fault)
    }
}

async fn serve(
    State(shared): State<Arc<Shared>>,
    method: Method,
    uri: Uri,
    Query(query): Query<BTreeMap<String, String>>,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let mut request = Request {
        method: method.to_string(),
        path: uri.path().to_owned(),
        query,
        body: serde_json::from_slice(&body).unwrap_or_default(),
        authorization: headers
            .get("authorization")
            .and_then(|v| v.to_str().ok())
            .map(str::to_owned),
    };
    shared.requests.lock().unwrap().push(request.clone());
    let fault = shared.fault_for(&request.path);
    let mut wait = shared.site.read().unwrap().latency;
    match fault {
        Some(Fault::Slow(extra)) => wait += extra,
        Some(Fault::Held) => shared
            .releases
            .acquire()
            .await
            .expect("never closed")
            .forget(),
        Some(Fault::SignedOut) => request.authorization = Some("expired".to_owned()),
        _ => {}
    }
    if !wait.is_zero() {
        let others = shared.under_way.fetch_add(1, Ordering::Relaxed);
        shared.most_at_once.fetch_max(others + 1, Ordering::Relaxed);
        tokio::time::sleep(wait).await;
        shared.under_way.fetch_sub(1, Ordering::Relaxed);
    }
    respond(match fault {
        Some(Fault::Status(status)) => Answer::page(status, "Something went wrong"),
        Some(Fault::LoginPage) => Answer::page(200, "Sign in"),
        Some(Fault::Throttled(seconds)) => Answer {
            headers: vec![
                ("retry-after", seconds.to_string()),
                ("ratelimit-reason", "jira-burst-based".to_owned()),
            ],
            ..Answer::error(429, "Rate limit exceeded.")
        },
        Some(Fault::AnswerLost) => {
            shared.act(&request);
            Answer::page(504, "Gateway timeout")
        }
        Some(Fault::Hang) => {
            shared.act(&request);
            std::future::pending().await
        }
        _ => shared.act(&request),
    })
}

fn respond(answer: Answer) -> Response {
    let (kind, body) = match answer.body {
        Value::String(page) => ("text/html", page.into_bytes()),
        json => (
            "application/json;charset=UTF-8",
            serde_json::to_vec(&json).expect("JSON"),
        ),
    };
    let mut response = Response::builder()
        .status(answer.status)
        .header("content-type", kind);
    for (name, value) in answer.headers {
        response = response.header(name, value);
    }
    response.body(Body::from(body)).expect("a valid response")
}
