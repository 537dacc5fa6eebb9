//! The running stand-in: its port, the requests that it got, and the faults that it has been told to make.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{Query, State};
use axum::http::{HeaderMap, Method, Uri};
use axum::response::Response;
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::repository::Repository;
use super::wire::{Answer, Request};
use super::{TOKEN, github, github_actions, gitlab};

/// Serves a [`Repository`] until it is dropped. GitHub has the addresses of Enterprise Server.
pub struct Forge {
    origin: String,
    shared: Arc<Shared>,
    _runtime: Runtime,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    GitHub,
    GitLab,
}

#[derive(Debug, Clone, Copy)]
pub enum Fault {
    /// This status, with words that repeat the request's token.
    Status(u16),
    /// The forge's own refusal, for this many seconds. GitHub's comes in a 200.
    RateLimited(u64),
    /// The right answer, this much later.
    Slow(Duration),
    /// Does what was asked, then answers 504.
    AnswerLost,
}

struct Shared {
    kind: Kind,
    repository: Mutex<Repository>,
    faults: Mutex<Vec<Planned>>,
    requests: Mutex<Vec<Request>>,
}

struct Planned {
    subject: String,
    times: usize,
    fault: Fault,
}

impl Forge {
    pub fn start(kind: Kind, repository: Repository) -> Self {
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        let runtime = builder
            .worker_threads(2)
            .enable_all()
            .build()
            .expect("a runtime");
        let listener = runtime
            .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
            .expect("a port");
        let origin = format!("http://{}", listener.local_addr().expect("an address"));
        let shared = Arc::new(Shared {
            kind,
            repository: repository.into(),
            faults: Mutex::default(),
            requests: Mutex::default(),
        });
        let router = Router::new()
            .fallback(serve)
            .with_state(Arc::clone(&shared));
        runtime.spawn(async move { axum::serve(listener, router).await });
        Self {
            origin,
            shared,
            _runtime: runtime,
        }
    }

    /// The variables that a user of this forge would set.
    pub fn env(&self) -> Vec<(&'static str, String)> {
        match self.shared.kind {
            Kind::GitHub => vec![
                ("GITHUB_API_URL", format!("{}/api/v3", self.origin)),
                ("GITHUB_TOKEN", TOKEN.to_owned()),
            ],
            Kind::GitLab => vec![
                ("GITLAB_URL", self.origin.clone()),
                ("GITLAB_TOKEN", TOKEN.to_owned()),
            ],
        }
    }

    /// Looks at the repository, or changes it.
    pub fn edit<T>(&self, change: impl FnOnce(&mut Repository) -> T) -> T {
        change(&mut self.shared.repository.lock().unwrap())
    }

    /// Fails the next `times` requests whose [subject](Request::subject) ends in `subject`. Every one ends in `""`.
    pub fn fail(&self, subject: &str, times: usize, fault: Fault) {
        self.shared.faults.lock().unwrap().push(Planned {
            subject: subject.to_owned(),
            times,
            fault,
        });
    }

    /// Drops the faults that are still planned.
    pub fn recover(&self) {
        self.shared.faults.lock().unwrap().clear();
    }

    /// The requests made since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.shared.requests.lock().unwrap())
    }
}

impl Shared {
    fn act(&self, request: &Request) -> Answer {
        let is_signed = request.authorization == Some(format!("Bearer {TOKEN}"));
        if !is_signed && !request.path.starts_with(github_actions::STORAGE) {
            return Answer::error(401, "Bad credentials");
        }
        let repository = &mut *self.repository.lock().unwrap();
        repository.advance();
        let is_lacking = request
            .path
            .rsplit('/')
            .next()
            .is_some_and(|last| repository.lacking.contains(last));
        let answer = match self.kind {
            _ if is_lacking => None,
            Kind::GitHub if request.path == "/api/graphql" => {
                Some(github::answer(repository, request))
            }
            Kind::GitHub => github_actions::answer(repository, request),
            Kind::GitLab => gitlab::answer(repository, request),
        };
        answer.unwrap_or_else(Answer::not_found)
    }

    fn fault_for(&self, request: &Request) -> Option<Fault> {
        let mut faults = self.faults.lock().unwrap();
        let planned = faults
            .iter_mut()
            .find(|it| it.times > 0 && request.subject().ends_with(&it.subject))?;
        planned.times -= 1;
        Some(planned.fault)
    }

    fn rate_limited(&self, seconds: u64) -> Answer {
        let reset = Timestamp::now().as_second().unsigned_abs() + seconds;
        match self.kind {
            Kind::GitHub => Answer {
                headers: vec![
                    ("x-ratelimit-remaining", "0".to_owned()),
                    ("x-ratelimit-reset", reset.to_string()),
                ],
                ..Answer::ok(
                    json!({ "errors": [{ "type": "RATE_LIMITED", "message": "API rate limit exceeded" }] }),
                )
            },
            Kind::GitLab => Answer {
                headers: vec![("retry-after", seconds.to_string())],
                ..Answer::error(429, "Retry later")
            },
        }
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
    let request = Request {
        method: method.to_string(),
        path: uri.path().to_owned(),
        query,
        body: serde_json::from_slice(&body).unwrap_or_default(),
        authorization: headers
            .get("authorization")
            .and_then(|value| value.to_str().ok())
            .map(str::to_owned),
    };
    shared.requests.lock().unwrap().push(request.clone());
    let fault = shared.fault_for(&request);
    if let Some(Fault::Slow(wait)) = fault {
        tokio::time::sleep(wait).await;
    }
    let answer = match fault {
        Some(Fault::Status(status)) => {
            Answer::error(status, &format!("Not with {:?}", request.authorization))
        }
        Some(Fault::RateLimited(seconds)) => shared.rate_limited(seconds),
        Some(Fault::AnswerLost) => {
            shared.act(&request);
            Answer::error(504, "Gateway timeout")
        }
        Some(Fault::Slow(_)) | None => shared.act(&request),
    };
    let (kind, body) = match answer.body {
        Value::String(text) => ("text/plain", text),
        json => ("application/json", json.to_string()),
    };
    let response = Response::builder()
        .status(answer.status)
        .header("content-type", kind);
    let response = answer
        .headers
        .into_iter()
        .fold(response, |response, (name, value)| {
            response.header(name, value)
        });
    response.body(Body::from(body)).expect("a valid response")
}
