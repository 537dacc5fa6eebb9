//! What is remembered about a mirror between runs, whatever its source. None of it is an issue's text.

use jiff::{SignedDuration, Timestamp};
use scrumline_api::insight::FailingSync;
use scrumline_core::{Error, ProjectKey, Result};
use scrumline_source::Release;
use scrumline_store::facts::{self, Fact};
use scrumline_store::{Reader, Writer};
use serde::{Deserialize, Serialize};

/// What is taken on trust to save requests is checked again after this long.
const TRUSTED_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);

/// The project's releases, in its source's order.
#[derive(Debug, Serialize, Deserialize)]
pub struct Releases(pub Vec<Release>);

/// Why a project's last whole sync failed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SyncFailure {
    pub error: Error,
    pub at: Timestamp,
    /// Every sync has failed from then on.
    pub since: Timestamp,
}

#[derive(Serialize, Deserialize)]
struct LastFailure(Option<SyncFailure>);

/// `None` if the last sync succeeded, or there has been none.
pub fn last_failure(tx: &Reader, project: &ProjectKey) -> Result<Option<SyncFailure>> {
    Ok(facts::get::<LastFailure>(tx, project)?.and_then(|last| last.0))
}

/// Of those of some projects whose last sync failed.
pub(crate) fn failing<'a>(
    tx: &Reader,
    projects: impl IntoIterator<Item = &'a ProjectKey>,
) -> Result<Vec<FailingSync>> {
    let mut failing = Vec::new();
    for project in projects {
        failing.extend(last_failure(tx, project)?.map(|failure| FailingSync {
            project: project.clone(),
            since: failure.since,
            error: failure.error,
        }));
    }
    Ok(failing)
}

pub(super) fn note_outcome(
    tx: &Writer,
    project: &ProjectKey,
    error: Option<&Error>,
    at: Timestamp,
) -> Result<()> {
    let earlier = last_failure(tx, project)?;
    if earlier.is_none() && error.is_none() {
        return Ok(());
    }
    let since = earlier.map_or(at, |failure| failure.since);
    let failure = error.map(|error| SyncFailure {
        error: error.clone(),
        at,
        since,
    });
    facts::put(tx, project, &LastFailure(failure))
}

pub(super) fn is_trusted(checked: Timestamp, now: Timestamp) -> bool {
    now.duration_since(checked).abs() < TRUSTED_FOR
}

impl Fact for Releases {
    const NAME: &'static str = "releases";
}

impl Fact for LastFailure {
    const NAME: &'static str = "sync_failure";
}
