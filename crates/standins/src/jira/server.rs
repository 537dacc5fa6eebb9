//! The running stand-in: its port, its counters and the faults that it has been told to make.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, RwLock};
use std::time::Duration;

use tokio::sync::Semaphore;

use super::refusal::refusal;
use super::site::Site;
use super::{CLOUD_ID, EMAIL, TOKEN};
use crate::http::{Answer, Faults, Request, Server};

/// Serves a [`Site`] until it is dropped.
pub struct Jira {
    shared: Arc<Shared>,
    pub(crate) server: Server,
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
    site: RwLock<Site>,
    faults: Faults<Fault>,
    under_way: AtomicUsize,
    most_at_once: AtomicUsize,
    releases: Semaphore,
}

impl Site {
    pub fn start(self) -> Jira {
        let shared = Arc::new(Shared {
            site: RwLock::new(self),
            faults: Faults::none(),
            under_way: AtomicUsize::new(0),
            most_at_once: AtomicUsize::new(0),
            releases: Semaphore::new(0),
        });
        Jira {
            server: Server::start(&shared, serve),
            shared,
        }
    }
}

impl Jira {
    /// The site's address, with its path prefix.
    pub fn url(&self) -> String {
        format!(
            "{}{}",
            self.server.origin,
            self.shared.site.read().unwrap().prefix
        )
    }

    pub fn gateway_url(&self) -> String {
        format!("{}/ex/jira/{CLOUD_ID}", self.server.origin)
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
        self.shared.faults.plan(spared, path, times, fault);
    }

    /// Lets one held request go on.
    pub fn release(&self) {
        self.shared.releases.add_permits(1);
    }

    /// Drops the faults that are still planned.
    pub fn recover(&self) {
        self.shared.faults.clear();
    }

    /// The requests made since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        self.server.take_requests()
    }

    /// The most requests that have waited out the site's latency together.
    pub fn most_at_once(&self) -> usize {
        self.shared.most_at_once.load(Ordering::Relaxed)
    }

    /// How many connections were opened since the last call.
    pub fn take_connections(&self) -> usize {
        self.server.take_connections()
    }
}

impl Shared {
    fn act(&self, request: &Request) -> Answer {
        let answer = self.site.read().unwrap().answer(request);
        if request.is_write() && answer.status < 300 {
            self.site.write().unwrap().apply(request);
        }
        answer
    }
}

async fn serve(shared: Arc<Shared>, mut request: Request) -> Answer {
    let fault = shared.faults.next(|path| request.path.contains(path));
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
    match fault {
        Some(Fault::Status(status)) => Answer::page(status, "Something went wrong"),
        Some(Fault::LoginPage) => Answer::page(200, "Sign in"),
        Some(Fault::Throttled(seconds)) => Answer {
            headers: vec![
                ("retry-after", seconds.to_string()),
                ("ratelimit-reason", "jira-burst-based".to_owned()),
            ],
            ..refusal(429, "Rate limit exceeded.")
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
    }
}
