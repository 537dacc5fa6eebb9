//! What is remembered about a mirror between runs. None of it is an issue's text.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use scrumline_api::insight::FailingSync;
use scrumline_core::{Error, Key, ProjectKey, Result, SprintId, State};
use scrumline_jira::{Landmarks, Release, Rules, Server, Unread};
use scrumline_store::facts::{self, Fact};
use scrumline_store::{Reader, Writer};
use serde::{Deserialize, Serialize};

/// What is taken on trust to save requests is checked again after this long.
const TRUSTED_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);

/// What was learnt of the site, so that a daily run need not ask again.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Discovery {
    pub server: Server,
    pub landmarks: Landmarks,
    pub made: Timestamp,
}

/// How much of a project its mirror holds.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Coverage {
    /// A whole sync has run to its end. Until then, old and unplanned issues may be missing.
    pub complete: bool,
    /// Every change to a held issue before this time has been read.
    pub cursor: Timestamp,
    /// What the held issues were converted by; `None` while they are being converted anew.
    pub(super) rules: Option<Rules>,
    /// The sprints for which we also hold the issues that left them.
    pub(super) searched: BTreeSet<SprintId>,
    /// The issues on which Jira failed, which we lack or hold as they were before. Each sync asks for them again.
    #[serde(default)]
    pub(super) unread: Vec<Unread>,
    /// The Epics of which Jira would not say, when last asked, whether they have children in other projects.
    #[serde(default)]
    pub(super) unchecked_epics: BTreeSet<Key>,
    /// `None` until a whole sync has also read the project's boards.
    #[serde(default)]
    pub(super) whole: Option<WholeSync>,
}

/// How things stood after the last whole sync. A standup moves the cursor too, but reads only its own team's board.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct WholeSync {
    /// When every issue was last listed.
    pub listed: Timestamp,
    pub cursor: Timestamp,
    pub newest_update: Option<Timestamp>,
}

/// The project's releases, in Jira's order.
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

/// The statuses of a mirror's workflows as of the last visit to Jira, or none if Jira did not tell.
pub(crate) fn workflow_states(tx: &Reader, project: &ProjectKey) -> Result<Vec<State>> {
    let rules = facts::get::<Coverage>(tx, project)?.and_then(|coverage| coverage.rules);
    Ok(rules.iter().flat_map(Rules::states).cloned().collect())
}

/// The issues on which Jira failed when it was last asked for them.
pub(crate) fn unread(tx: &Reader, project: &ProjectKey) -> Result<Vec<Unread>> {
    Ok(facts::get::<Coverage>(tx, project)?
        .map(|coverage| coverage.unread)
        .unwrap_or_default())
}

/// The Epics that may have children in other projects, for all that we know.
pub(crate) fn unchecked_epics(tx: &Reader, project: &ProjectKey) -> Result<BTreeSet<Key>> {
    Ok(facts::get::<Coverage>(tx, project)?
        .map(|coverage| coverage.unchecked_epics)
        .unwrap_or_default())
}

pub(super) fn is_trusted(checked: Timestamp, now: Timestamp) -> bool {
    now.duration_since(checked).abs() < TRUSTED_FOR
}

impl Coverage {
    /// Changes what is stored now, since another run may have got further meanwhile.
    pub(super) fn amend(
        tx: &Writer,
        project: &ProjectKey,
        change: impl FnOnce(&mut Self),
    ) -> Result<()> {
        let Some(mut coverage) = facts::get::<Self>(tx, project)? else {
            return Ok(());
        };
        change(&mut coverage);
        facts::put(tx, project, &coverage)
    }

    pub(super) fn is_complete(tx: &Reader, project: &ProjectKey) -> Result<bool> {
        Ok(facts::get::<Self>(tx, project)?.is_some_and(|coverage| coverage.complete))
    }
}

impl Fact for Discovery {
    const NAME: &'static str = "jira_discovery";
}

impl Fact for Coverage {
    const NAME: &'static str = "jira_coverage";
}

impl Fact for Releases {
    const NAME: &'static str = "jira_releases";
}

impl Fact for LastFailure {
    const NAME: &'static str = "jira_failure";
}
