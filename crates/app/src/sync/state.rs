//! What is remembered about a mirror between runs. None of it is an issue's text.

use std::collections::BTreeSet;

use jiff::Timestamp;
use scrumline_core::{Key, ProjectKey, Result, SprintId, State};
use scrumline_jira::{Landmarks, Release, Rules, Server};
use scrumline_store::Reader;
use scrumline_store::facts::{self, Fact};
use serde::{Deserialize, Serialize};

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
}

/// The project's releases, in Jira's order.
#[derive(Debug, Serialize, Deserialize)]
pub struct Releases(pub Vec<Release>);

/// The held issues that a Kanban board's filter leaves out.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct OffBoard(pub BTreeSet<Key>);

/// As of the last visit to Jira. Empty for a project that is no mirror.
pub(crate) fn off_board(tx: &Reader, project: &ProjectKey) -> Result<BTreeSet<Key>> {
    Ok(facts::get::<OffBoard>(tx, project)?.unwrap_or_default().0)
}

/// The statuses of a mirror's workflows as of the last visit to Jira, or none if Jira did not tell.
pub(crate) fn workflow_states(tx: &Reader, project: &ProjectKey) -> Result<Vec<State>> {
    let rules = facts::get::<Coverage>(tx, project)?.and_then(|coverage| coverage.rules);
    Ok(rules.iter().flat_map(Rules::states).cloned().collect())
}

impl Fact for OffBoard {
    const NAME: &'static str = "jira_off_board";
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
