//! How many connections the server holds at once. Each is an open file, and the store needs some of those too.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

const MOST_CONNECTIONS: u64 = 10_000;
/// For the store, syncs, git and uploads.
const FILES_KEPT_BACK: u64 = 256;
/// So that a flood of connections is not a flood in the log.
const BETWEEN_WARNINGS: Duration = Duration::from_secs(60);

pub(super) struct Room {
    size: usize,
    places: Arc<Semaphore>,
    warned: Option<Instant>,
}

impl Room {
    /// As large as the system allows this process.
    pub fn claim() -> Self {
        let files = raise_limit_on_files(MOST_CONNECTIONS + FILES_KEPT_BACK);
        Self::of_size(files.saturating_sub(FILES_KEPT_BACK).max(files / 2) as usize)
    }

    pub fn of_size(size: usize) -> Self {
        Self {
            size,
            places: Arc::new(Semaphore::new(size)),
            warned: None,
        }
    }

    /// A place, which is free again once it is dropped. `None` if there is none.
    pub fn enter(&mut self) -> Option<OwnedSemaphorePermit> {
        let place = self.places.clone().try_acquire_owned().ok();
        if place.is_none() && self.is_time_to_warn() {
            tracing::warn!(
                most = self.size,
                "turning connections away: it holds as many as it can; below 10,000, raise the hard limit on open files"
            );
        }
        place
    }

    pub fn note_failure(&mut self, error: &std::io::Error) {
        if self.is_time_to_warn() {
            tracing::warn!(%error, "cannot accept a connection");
        }
    }

    fn is_time_to_warn(&mut self) -> bool {
        let is_time = self
            .warned
            .is_none_or(|last| last.elapsed() >= BETWEEN_WARNINGS);
        if is_time {
            self.warned = Some(Instant::now());
        }
        is_time
    }
}

/// Returns how many of the `wanted` files the process may now open.
#[cfg(unix)]
fn raise_limit_on_files(wanted: u64) -> u64 {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    let limit = getrlimit(Resource::Nofile);
    let [current, highest] =
        [limit.current, limit.maximum].map(|it| it.map_or(wanted, |it| it.min(wanted)));
    let raised = Rlimit {
        current: Some(highest),
        ..limit
    };
    if highest > current && setrlimit(Resource::Nofile, raised).is_ok() {
        highest
    } else {
        current
    }
}

#[cfg(not(unix))]
fn raise_limit_on_files(wanted: u64) -> u64 {
    wanted
}
