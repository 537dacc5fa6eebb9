//! The running stand-in: its port, the requests that it got, and the faults that it has been told to make.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;

use super::repository::Repository;
use super::{TOKEN, github, github_actions, gitlab};
use crate::http::{Answer, Faults, Request, Server};

/// Serves a [`Repository`] until it is dropped. GitHub has the addresses of Enterprise Server.
pub struct Forge {
    shared: Arc<Shared>,
    server: Server,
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
    faults: Faults<Fault>,
}

impl Forge {
    pub fn start(kind: Kind, repository: Repository) -> Self {
        let shared = Arc::new(Shared {
            kind,
            repository: repository.into(),
            faults: Faults::none(),
        });
        Self {
            server: Server::start(&shared, serve),
            shared,
        }
    }

    /// The variables that a user of this forge would set.
    pub fn env(&self) -> Vec<(&'static str, String)> {
        match self.shared.kind {
            Kind::GitHub => vec![
                ("GITHUB_API_URL", format!("{}/api/v3", self.server.origin)),
                ("GITHUB_TOKEN", TOKEN.to_owned()),
            ],
            Kind::GitLab => vec![
                ("GITLAB_URL", self.server.origin.clone()),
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
        self.shared.faults.plan(0, subject, times, fault);
    }

    /// Drops the faults that are still planned.
    pub fn recover(&self) {
        self.shared.faults.clear();
    }

    /// The requests made since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        self.server.take_requests()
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

async fn serve(shared: Arc<Shared>, request: Request) -> Answer {
    let fault = shared
        .faults
        .next(|subject| request.subject().ends_with(subject));
    if let Some(Fault::Slow(wait)) = fault {
        tokio::time::sleep(wait).await;
    }
    match fault {
        Some(Fault::Status(status)) => {
            Answer::error(status, &format!("Not with {:?}", request.authorization))
        }
        Some(Fault::RateLimited(seconds)) => shared.rate_limited(seconds),
        Some(Fault::AnswerLost) => {
            shared.act(&request);
            Answer::error(504, "Gateway timeout")
        }
        Some(Fault::Slow(_)) | None => shared.act(&request),
    }
}
