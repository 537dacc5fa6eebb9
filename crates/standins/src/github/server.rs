//! The running stand-in: its limits, the points that it has charged, and the faults that it has been told to make.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;

use super::resolver;
use super::site::Site;
use crate::forge::{TOKEN, github_actions};
use crate::graphql::{Cost, Schema};
use crate::http::{Answer, Faults, Request, Server};

const POINTS_AN_HOUR: usize = 5000;
const MOST_NODES: usize = 500_000;
const MOST_IDS: usize = 100;
const MOST_AT_ONCE: usize = 100;

/// GitHub's own, where the tests' data is at hand.
static SCHEMA: LazyLock<Option<Schema<'static>>> = LazyLock::new(|| {
    let data = std::path::PathBuf::from(std::env::var_os("SCRUMLINE_TEST_DATA")?);
    let text = std::fs::read_to_string(data.join("sources/schemas/github.graphql"))
        .expect("GitHub's schema");
    Some(Schema::parse(text.leak()))
});

/// Serves a [`Site`] until it is dropped, at the addresses of an Enterprise Server.
pub struct GitHub {
    shared: Arc<Shared>,
    pub(crate) server: Server,
}

#[derive(Debug, Clone, Copy)]
pub enum Fault {
    /// This status, with words that repeat the request's token.
    Status(u16),
    /// A sign-in page, with the status 200.
    Page,
    /// The hour's points are spent, for this many seconds. It comes in a 200.
    RateLimited(u64),
    /// A secondary limit: 403, and a pause of this many seconds.
    SlowDown(u64),
    /// Does what was asked, then answers 504.
    AnswerLost,
    /// 502, if more than this many ids are asked about, or a larger page is asked for.
    TooMuchAbove(usize),
    /// Nulls and an error in a 200, if more than this many ids are asked about.
    TooCostlyAbove(usize),
    /// The token lacks a scope, and gets no data.
    NoScope,
    /// 502, if the first repository's issue of this number is asked about.
    ChokesOn(u32),
}

struct Shared {
    site: Mutex<Site>,
    faults: Faults<Fault>,
    delay: Mutex<Duration>,
    /// The documents that have been checked against the schema.
    valid: Mutex<HashSet<String>>,
    points: AtomicUsize,
    under_way: AtomicUsize,
    /// The longest chain of answered requests, each begun after the one before it had ended.
    rounds: AtomicUsize,
}

impl GitHub {
    pub fn start(site: Site) -> Self {
        LazyLock::force(&SCHEMA);
        let shared = Arc::new(Shared {
            site: site.into(),
            faults: Faults::none(),
            delay: Mutex::default(),
            valid: Mutex::default(),
            points: AtomicUsize::new(0),
            under_way: AtomicUsize::new(0),
            rounds: AtomicUsize::new(0),
        });
        Self {
            server: Server::start(&shared, serve),
            shared,
        }
    }

    /// The variables that a user would set.
    pub fn env(&self) -> Vec<(&'static str, String)> {
        vec![
            ("GITHUB_API_URL", format!("{}/api/v3", self.server.origin)),
            ("GITHUB_TOKEN", TOKEN.to_owned()),
        ]
    }

    /// Looks at the site, or changes it.
    pub fn edit<T>(&self, change: impl FnOnce(&mut Site) -> T) -> T {
        change(&mut self.shared.site.lock().unwrap())
    }

    /// Adds this much to every request.
    pub fn delay(&self, delay: Duration) {
        *self.shared.delay.lock().unwrap() = delay;
    }

    /// Fails the next `times` requests for the operation of this name. `""` stands for any.
    pub fn fail(&self, operation: &str, times: usize, fault: Fault) {
        self.fail_after(0, operation, times, fault);
    }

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

    /// How many requests were made one after another since the last call. It takes a [delay](Self::delay) to tell.
    pub fn take_rounds(&self) -> usize {
        self.shared.rounds.swap(0, Ordering::Relaxed)
    }

    /// The points charged since the last call, which begins a new hour.
    pub fn take_points(&self) -> usize {
        self.shared.points.swap(0, Ordering::Relaxed)
    }
}

impl Shared {
    fn act(&self, request: &Request) -> Answer {
        let is_signed = request.authorization == Some(format!("Bearer {TOKEN}"));
        if !is_signed && !request.path.starts_with(github_actions::STORAGE) {
            return Answer::error(401, "Bad credentials");
        }
        let site = &mut *self.site.lock().unwrap();
        site.advance();
        if request.path != "/api/graphql" {
            let answer = site
                .repositories
                .iter()
                .find_map(|it| github_actions::answer(it, request));
            return answer.unwrap_or_else(Answer::not_found);
        }
        match self.charge(site, request) {
            Err(why) => Answer::ok(json!({ "errors": [{ "message": why }] })),
            Ok(spent) if spent > POINTS_AN_HOUR => spent_for(3600),
            Ok(spent) => Answer {
                headers: vec![(
                    "x-ratelimit-remaining",
                    (POINTS_AN_HOUR - spent).to_string(),
                )],
                ..Answer::ok(resolver::answer(site, request))
            },
        }
    }

    /// The points spent in this hour, or why the document is refused.
    fn charge(&self, site: &Site, request: &Request) -> Result<usize, String> {
        let document = request.body["query"].as_str().ok_or("A query is needed")?;
        let mut words = document.split(|c: char| !c.is_alphanumeric() && c != '_');
        if let Some(word) = words.find(|word| site.absent.contains(word)) {
            return Err(format!("'{word}' doesn't exist"));
        }
        let mut valid = self.valid.lock().unwrap();
        if let Some(schema) = SCHEMA.as_ref().filter(|_| !valid.contains(document)) {
            if let Some(fault) = schema.faults(document).pop() {
                return Err(fault);
            }
            valid.insert(document.to_owned());
        }
        let cost = Cost::of(document, &request.body["variables"]);
        if cost.nodes > MOST_NODES || ids(request).len() > MOST_IDS {
            return Err("This query asks for too many nodes".to_owned());
        }
        let points = ((cost.fetches + 50) / 100).max(1);
        Ok(self.points.fetch_add(points, Ordering::Relaxed) + points)
    }

    fn answer(&self, request: &Request) -> Answer {
        let is_about = |operation: &str| operation.is_empty() || request.subject() == operation;
        let names = |number| {
            let site = self.site.lock().unwrap();
            let place = site.find(&site.repositories[0].path, number);
            place.is_some_and(|place| ids(request).contains(&json!(format!("I_{place}"))))
        };
        let page = request.body["variables"]["first"]
            .as_u64()
            .unwrap_or_default();
        let size = ids(request).len().max(page as usize);
        match self.faults.next(is_about) {
            Some(Fault::Status(status)) => {
                Answer::error(status, &format!("Not with {:?}", request.authorization))
            }
            Some(Fault::Page) => Answer::page(200, "Sign in"),
            Some(Fault::RateLimited(seconds)) => spent_for(seconds),
            Some(Fault::SlowDown(seconds)) => slow_down(seconds),
            Some(Fault::AnswerLost) => {
                self.act(request);
                Answer::page(504, "Gateway timeout")
            }
            Some(Fault::NoScope) => Answer::ok(json!({
                "errors": [{ "type": "INSUFFICIENT_SCOPES", "message": "Your token has not been granted the required scopes" }],
            })),
            Some(Fault::TooCostlyAbove(most)) if ids(request).len() > most => Answer::ok(json!({
                "data": { "nodes": vec![(); size] },
                "errors": [{ "type": "RESOURCE_LIMITS_EXCEEDED", "path": ["nodes", 0], "message": "Resource limits exceeded" }],
            })),
            Some(Fault::TooMuchAbove(most)) if size > most => Answer::page(502, "Bad gateway"),
            Some(Fault::ChokesOn(number)) if names(number) => Answer::page(502, "Bad gateway"),
            Some(Fault::TooMuchAbove(_) | Fault::TooCostlyAbove(_) | Fault::ChokesOn(_)) | None => {
                self.act(request)
            }
        }
    }
}

async fn serve(shared: Arc<Shared>, request: Request) -> Answer {
    let others = shared.under_way.fetch_add(1, Ordering::Relaxed);
    let round = shared.rounds.load(Ordering::Relaxed) + 1;
    let delay = *shared.delay.lock().unwrap();
    if !delay.is_zero() {
        tokio::time::sleep(delay).await;
    }
    let answer = if others < MOST_AT_ONCE {
        shared.answer(&request)
    } else {
        slow_down(60)
    };
    shared.rounds.fetch_max(round, Ordering::Relaxed);
    shared.under_way.fetch_sub(1, Ordering::Relaxed);
    answer
}

fn ids(request: &Request) -> &[serde_json::Value] {
    request.body["variables"]["ids"]
        .as_array()
        .map_or(&[], Vec::as_slice)
}

fn spent_for(seconds: u64) -> Answer {
    let reset = Timestamp::now().as_second().unsigned_abs() + seconds;
    Answer {
        headers: vec![
            ("x-ratelimit-remaining", "0".to_owned()),
            ("x-ratelimit-reset", reset.to_string()),
        ],
        ..Answer::ok(
            json!({ "errors": [{ "type": "RATE_LIMITED", "message": "API rate limit exceeded" }] }),
        )
    }
}

fn slow_down(seconds: u64) -> Answer {
    Answer {
        headers: vec![("retry-after", seconds.to_string())],
        ..Answer::error(403, "You have exceeded a secondary rate limit")
    }
}
