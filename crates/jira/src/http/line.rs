//! The connections to one site. Everything in the process that reads the site shares them.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use reqwest::blocking::Client;

use crate::{Access, Failure};

pub(crate) const CONNECTIONS: usize = 8;

/// By the site's address.
static LINES: Mutex<BTreeMap<String, Weak<Line>>> = Mutex::new(BTreeMap::new());

/// Lets [`CONNECTIONS`] requests through at a time, and none while Jira has asked for a pause.
/// They go in the order that they came, so a long sync cannot keep a standup waiting.
pub(super) struct Line {
    pub client: Client,
    queue: Mutex<Queue>,
    moved: Condvar,
}

#[derive(Default)]
struct Queue {
    arrived: usize,
    left: usize,
    closed_until: Option<Instant>,
}

pub(super) struct Pass<'a>(&'a Line);

impl Line {
    pub fn to(access: &Access) -> Result<Arc<Line>, Failure> {
        let mut lines = LINES.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(line) = lines.get(access.base()).and_then(Weak::upgrade) {
            return Ok(line);
        }
        let builder = scrumline_net::http_client(&access.url).map_err(Failure::NoClient)?;
        let client = builder.build().map_err(|error| Failure::Unavailable {
            cause: scrumline_net::cause(error),
            attempts: 1,
        })?;
        let line = Arc::new(Line {
            client,
            queue: Mutex::default(),
            moved: Condvar::new(),
        });
        lines.insert(access.base().to_owned(), Arc::downgrade(&line));
        Ok(line)
    }

    pub fn enter(&self) -> Pass<'_> {
        let mut queue = self.queue();
        let place = queue.arrived;
        queue.arrived += 1;
        let waited = self
            .moved
            .wait_while(queue, |queue| place >= queue.left + CONNECTIONS);
        let closed_until = waited.unwrap_or_else(PoisonError::into_inner).closed_until;
        if let Some(until) = closed_until {
            std::thread::sleep(until.saturating_duration_since(Instant::now()));
        }
        Pass(self)
    }

    pub fn close_for(&self, wait: Duration) {
        let mut queue = self.queue();
        queue.closed_until = queue.closed_until.max(Some(Instant::now() + wait));
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        self.0.queue().left += 1;
        self.0.moved.notify_all();
    }
}
