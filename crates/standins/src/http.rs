//! What the stand-ins of trackers and forges share: a port, requests, answers and planned faults.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::Query;
use axum::http::{HeaderMap, Method, Uri};
use axum::response::Response;
use axum::serve::ListenerExt;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

/// Jira takes these as `POST`, though they only read.
const LOOKUPS: [&str; 3] = ["/search", "/search/jql", "/bulkfetch"];

/// A request as it arrived.
#[derive(Debug, Clone)]
pub struct Request {
    /// The server's own address.
    pub origin: String,
    pub method: String,
    /// As it was sent, with its escapes.
    pub path: String,
    pub query: BTreeMap<String, String>,
    pub body: Value,
    pub authorization: Option<String>,
}

pub(crate) struct Answer {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    /// A string is sent as it is, and anything else as JSON.
    pub body: Value,
}

/// Changes an answer on its way out.
pub(crate) type Rewrite = Arc<dyn Fn(&Request, &mut Answer) + Send + Sync>;

/// Listens on loopback until it is dropped.
pub(crate) struct Server {
    pub origin: String,
    requests: Arc<Mutex<Vec<Request>>>,
    connections: Arc<AtomicUsize>,
    rewrite: Arc<Mutex<Option<Rewrite>>>,
    _runtime: Runtime,
}

/// The faults that a stand-in has been told to make.
pub(crate) struct Faults<F>(Mutex<Vec<Planned<F>>>);

struct Planned<F> {
    subject: String,
    spared: usize,
    times: usize,
    fault: F,
}

impl Request {
    pub fn is_write(&self) -> bool {
        match self.body["query"].as_str() {
            Some(document) => document.starts_with("mutation"),
            None => self.method != "GET" && !LOOKUPS.iter().any(|it| self.path.ends_with(it)),
        }
    }

    /// The GraphQL operation's name, or else the path.
    pub fn subject(&self) -> &str {
        self.body["operationName"].as_str().unwrap_or(&self.path)
    }

    /// A parameter, from the query string or the body.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.query
            .get(name)
            .map(String::as_str)
            .or_else(|| self.body[name].as_str())
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        match (self.text(name), self.body[name].as_array()) {
            (Some(text), _) => text.split(',').map(str::to_owned).collect(),
            (_, Some(values)) => values
                .iter()
                .filter_map(Value::as_str)
                .map(str::to_owned)
                .collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn number(&self, name: &str, default: usize) -> usize {
        let in_body = self.body[name].as_u64().map(|number| number as usize);
        self.text(name)
            .and_then(|text| text.parse().ok())
            .or(in_body)
            .unwrap_or(default)
    }
}

impl Answer {
    pub fn ok(body: impl Into<Value>) -> Self {
        Self {
            status: 200,
            headers: Vec::new(),
            body: body.into(),
        }
    }

    /// As GitHub and GitLab word one.
    pub fn error(status: u16, message: &str) -> Self {
        Self {
            status,
            ..Self::ok(json!({ "message": message }))
        }
    }

    pub fn not_found() -> Self {
        Self::error(404, "Not Found")
    }

    /// A web page, as a proxy gives.
    pub fn page(status: u16, title: &str) -> Self {
        Self {
            status,
            ..Self::ok(format!("<html><title>{title}</title></html>"))
        }
    }

    fn into_response(self) -> Response {
        let (kind, body) = match self.body {
            Value::String(page) if page.starts_with('<') => ("text/html", page.into_bytes()),
            Value::String(text) => ("text/plain", text.into_bytes()),
            json => ("application/json", serde_json::to_vec(&json).expect("JSON")),
        };
        let mut response = Response::builder()
            .status(self.status)
            .header("content-type", kind);
        for (name, value) in self.headers {
            response = response.header(name, value);
        }
        response.body(Body::from(body)).expect("a valid response")
    }
}

impl Server {
    /// `serve` answers each request from `state`.
    pub fn start<S, F>(state: &Arc<S>, serve: fn(Arc<S>, Request) -> F) -> Self
    where
        S: Send + Sync + 'static,
        F: Future<Output = Answer> + Send + 'static,
    {
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(2)
            .enable_all()
            .build()
            .expect("a runtime");
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .expect("a port");
        let origin = format!("http://{}", listener.local_addr().expect("an address"));
        let connections = Arc::new(AtomicUsize::new(0));
        let counted = Arc::clone(&connections);
        let listener = listener.tap_io(move |stream| {
            counted.fetch_add(1, Ordering::Relaxed);
            stream.set_nodelay(true).ok();
        });

        let requests: Arc<Mutex<Vec<Request>>> = Arc::default();
        let log = Arc::clone(&requests);
        let state = Arc::clone(state);
        let own_origin = origin.clone();
        let rewrite: Arc<Mutex<Option<Rewrite>>> = Arc::default();
        let planned = Arc::clone(&rewrite);
        let handler = move |method: Method,
                            uri: Uri,
                            Query(query): Query<BTreeMap<String, String>>,
                            headers: HeaderMap,
                            body: Bytes| async move {
            let authorization = headers.get("authorization").and_then(|it| it.to_str().ok());
            let request = Request {
                origin: own_origin,
                method: method.to_string(),
                path: uri.path().to_owned(),
                query,
                body: serde_json::from_slice(&body).unwrap_or_default(),
                authorization: authorization.map(str::to_owned),
            };
            log.lock().unwrap().push(request.clone());
            let rewrite = planned
                .lock()
                .unwrap()
                .clone()
                .map(|it| (it, request.clone()));
            let mut answer = serve(state, request).await;
            if let Some((rewrite, request)) = rewrite {
                rewrite(&request, &mut answer);
            }
            answer.into_response()
        };
        let router: Router = Router::new().fallback(handler);
        runtime.spawn(async move { axum::serve(listener, router).await });
        Self {
            origin,
            requests,
            connections,
            rewrite,
            _runtime: runtime,
        }
    }

    pub fn rewrite_answers(&self, rewrite: Option<Rewrite>) {
        *self.rewrite.lock().unwrap() = rewrite;
    }

    /// The requests made since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }

    /// How many connections were opened since the last call.
    pub fn take_connections(&self) -> usize {
        self.connections.swap(0, Ordering::Relaxed)
    }
}

impl<F: Copy> Faults<F> {
    pub fn none() -> Self {
        Self(Mutex::default())
    }

    /// For `times` requests about `subject`, after sparing some.
    pub fn plan(&self, spared: usize, subject: &str, times: usize, fault: F) {
        self.0.lock().unwrap().push(Planned {
            subject: subject.to_owned(),
            spared,
            times,
            fault,
        });
    }

    pub fn clear(&self) {
        self.0.lock().unwrap().clear();
    }

    /// The fault for a request. `is_about` says whether the request is about a planned subject.
    pub fn next(&self, is_about: impl Fn(&str) -> bool) -> Option<F> {
        let mut faults = self.0.lock().unwrap();
        let planned = faults
            .iter_mut()
            .find(|it| it.times > 0 && is_about(&it.subject))?;
        if planned.spared > 0 {
            planned.spared -= 1;
            return None;
        }
        planned.times -= 1;
        Some(planned.fault)
    }
}
