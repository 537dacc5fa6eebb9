//! The running stand-in: who may call, how much, and the faults that it has been told to make.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use jiff::Timestamp;

use super::answering::{published_schema, refusal};
use super::workspace::{Usage, Workspace, text};
use super::{KEY, OAUTH_TOKENS, cost};
use crate::http::{Answer, Faults, Request, Server};

const HOUR: Duration = Duration::from_secs(3600);

/// Serves a [`Workspace`] until it is dropped.
pub struct Linear {
    shared: Arc<Shared>,
    pub(crate) server: Server,
}

#[derive(Debug, Clone, Copy)]
pub enum Fault {
    /// This status, with a proxy's HTML page.
    Status(u16),
    /// A 400 that says that the allowance is back in this many seconds.
    RateLimited(u64),
    /// A 200 with no data, and an error with this code whose words repeat the request's token.
    Error(&'static str),
    /// The right answer, this much later.
    Slow(Duration),
    /// A 200 with a single sign-on page.
    LoginPage,
    /// The answer that an expired token gets.
    SignedOut,
    /// Does what was asked, then answers 504.
    AnswerLost,
}

struct Shared {
    state: Mutex<State>,
    faults: Faults<Fault>,
}

struct State {
    workspace: Workspace,
    used: Usage,
    /// The issues whose text was given.
    read: BTreeSet<String>,
    /// The documents that fit the published schema.
    valid: BTreeSet<String>,
}

impl Workspace {
    pub fn start(self) -> Linear {
        // Reading it takes a while, which no request should wait for.
        published_schema();
        let shared = Arc::new(Shared {
            state: Mutex::new(State {
                workspace: self,
                used: Usage::default(),
                read: BTreeSet::new(),
                valid: BTreeSet::new(),
            }),
            faults: Faults::none(),
        });
        Linear {
            server: Server::start(&shared, serve),
            shared,
        }
    }
}

impl Linear {
    pub fn url(&self) -> String {
        format!("{}/graphql", self.server.origin)
    }

    /// The variables that a user of this workspace would set.
    pub fn env(&self) -> Vec<(&'static str, String)> {
        vec![
            ("LINEAR_API_URL", self.url()),
            ("LINEAR_API_KEY", KEY.to_owned()),
        ]
    }

    /// Looks at the workspace, or changes it.
    pub fn edit<T>(&self, change: impl FnOnce(&mut Workspace) -> T) -> T {
        change(&mut self.shared.state.lock().unwrap().workspace)
    }

    /// Fails the next `times` requests of this operation, or of any if it is `""`.
    pub fn fail(&self, operation: &str, times: usize, fault: Fault) {
        self.fail_after(0, operation, times, fault);
    }

    /// The same, after sparing some such requests.
    pub fn fail_after(&self, spared: usize, operation: &str, times: usize, fault: Fault) {
        self.shared.faults.plan(spared, operation, times, fault);
    }

    /// Drops the faults that are still planned.
    pub fn recover(&self) {
        self.shared.faults.clear();
    }

    /// The requests made since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        self.server.take_requests()
    }

    /// What was used since the last call. A new hour begins, with the whole allowance.
    pub fn take_usage(&self) -> Usage {
        std::mem::take(&mut self.shared.state.lock().unwrap().used)
    }

    /// The keys of the issues whose text was asked for since the last call.
    pub fn take_issues_read(&self) -> Vec<String> {
        Vec::from_iter(std::mem::take(&mut self.shared.state.lock().unwrap().read))
    }
}

impl State {
    fn act(&mut self, request: &Request) -> Answer {
        let authorization = request.authorization.as_deref().unwrap_or_default();
        match authorization.strip_prefix("Bearer ") {
            None if authorization == KEY => {}
            Some(token) if OAUTH_TOKENS.contains(&token) => {}
            Some(KEY) => return refusal(400, "INPUT_ERROR", "Remove the Bearer prefix"),
            _ => return signed_out(),
        }
        let allowance = self.workspace.allowance;
        if self.used.requests >= allowance.requests {
            return rate_limited("x-ratelimit-requests-remaining", HOUR);
        }
        self.used.requests += 1;
        let complexity = match self.price(request) {
            Ok(complexity) => complexity,
            Err(refusal) => return refusal,
        };
        if self.used.complexity + complexity > allowance.complexity {
            return rate_limited("x-ratelimit-complexity-remaining", HOUR);
        }
        self.used.complexity += complexity;
        let left = Usage {
            requests: allowance.requests - self.used.requests,
            complexity: allowance.complexity - self.used.complexity,
        };
        let mut answer = self.workspace.answer(request, &mut self.read);
        answer.headers = vec![
            ("x-complexity", complexity.to_string()),
            ("x-ratelimit-requests-limit", allowance.requests.to_string()),
            ("x-ratelimit-requests-remaining", left.requests.to_string()),
            (
                "x-ratelimit-complexity-limit",
                allowance.complexity.to_string(),
            ),
            (
                "x-ratelimit-complexity-remaining",
                left.complexity.to_string(),
            ),
        ];
        answer.headers.extend(resets(HOUR));
        answer
    }

    /// Refuses a document that is not valid, or too complex.
    fn price(&mut self, request: &Request) -> Result<u64, Answer> {
        let document = text(&request.body["query"]);
        let invalid = |why: &str| refusal(400, "GRAPHQL_VALIDATION_FAILED", why);
        let complexity = cost::complexity(document, &request.body["variables"]);
        let complexity = complexity.ok_or_else(|| invalid("Syntax Error"))?;
        if let Some(schema) = published_schema().filter(|_| !self.valid.contains(document)) {
            if let Some(fault) = schema.faults(document).first() {
                return Err(invalid(fault));
            }
            self.valid.insert(document.to_owned());
        }
        if complexity > self.workspace.most_complexity {
            return Err(refusal(400, "INPUT_ERROR", "Query too complex"));
        }
        Ok(complexity)
    }
}

async fn serve(shared: Arc<Shared>, request: Request) -> Answer {
    let is_about = |operation: &str| operation.is_empty() || request.subject() == operation;
    let fault = shared.faults.next(is_about);
    let mut wait = shared.state.lock().unwrap().workspace.latency;
    if let Some(Fault::Slow(extra)) = fault {
        wait += extra;
    }
    tokio::time::sleep(wait).await;
    let act = || shared.state.lock().unwrap().act(&request);
    match fault {
        Some(Fault::Status(status)) => Answer::page(status, "Something went wrong"),
        Some(Fault::RateLimited(seconds)) => rate_limited(
            "x-ratelimit-requests-remaining",
            Duration::from_secs(seconds),
        ),
        Some(Fault::Error(code)) => {
            refusal(200, code, &format!("Not with {:?}", request.authorization))
        }
        Some(Fault::LoginPage) => Answer::page(200, "Sign in"),
        Some(Fault::SignedOut) => signed_out(),
        Some(Fault::AnswerLost) => {
            act();
            Answer::page(504, "Gateway timeout")
        }
        Some(Fault::Slow(_)) | None => act(),
    }
}

fn signed_out() -> Answer {
    refusal(401, "AUTHENTICATION_ERROR", "Authentication required")
}

fn rate_limited(spent: &'static str, wait: Duration) -> Answer {
    let mut answer = refusal(400, "RATELIMITED", "Rate limit exceeded");
    answer.headers.push((spent, "0".to_owned()));
    answer.headers.extend(resets(wait));
    answer
}

fn resets(wait: Duration) -> [(&'static str, String); 2] {
    let reset = (Timestamp::now() + wait).as_millisecond();
    ["x-ratelimit-requests-reset", "x-ratelimit-complexity-reset"]
        .map(|name| (name, reset.to_string()))
}
