//! What is remembered about a mirror of Jira between runs. None of it is an issue's text.

use std::collections::BTreeSet;

use jiff::Timestamp;
use scrumline_core::{Key, Project, ProjectKey, Result, SourceName, SprintId};
use scrumline_jira::{Landmarks, Rules, Server, Unread};
use scrumline_store::facts::{self, Fact};
use scrumline_store::{Reader, Writer};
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
pub(super) struct Coverage {
    /// A whole sync has run to its end. Until then, old and unplanned issues may be missing.
    pub complete: bool,
    /// Every change to a held issue before this time has been read.
    pub cursor: Timestamp,
    /// What the held issues were converted by; `None` while they are being converted anew.
    pub rules: Option<Rules>,
    /// The sprints for which we also hold the issues that left them.
    pub searched: BTreeSet<SprintId>,
    /// The issues on which Jira failed, which we lack or hold as they were before. Each sync asks for them again.
    #[serde(default)]
    pub unread: Vec<Unread>,
    /// The Epics of which Jira would not say, when last asked, whether they have children in other projects.
    #[serde(default)]
    pub unchecked_epics: BTreeSet<Key>,
    /// A standup has read all that it needed of the whole project.
    #[serde(default)]
    pub is_reported: bool,
    /// `None` until a whole sync has also read the project's boards.
    #[serde(default)]
    pub whole: Option<WholeSync>,
}

/// How things stood after the last whole sync. A standup moves the cursor too, but reads only its own team's board.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct WholeSync {
    /// When every issue was last listed.
    pub listed: Timestamp,
    pub cursor: Timestamp,
    pub newest_update: Option<Timestamp>,
}

pub(super) fn name() -> SourceName {
    SourceName("Jira".to_owned())
}

/// Whether it is a mirror of Jira.
pub(crate) fn is_ours(project: &Project) -> bool {
    project.source == Some(name())
}

/// The Epics that may have children in other projects, for all that we know.
pub(super) fn unchecked_epics(tx: &Reader, project: &ProjectKey) -> Result<BTreeSet<Key>> {
    Ok(facts::get::<Coverage>(tx, project)?
        .map(|coverage| coverage.unchecked_epics)
        .unwrap_or_default())
}

impl Coverage {
    /// Changes what is stored now, since another run may have got further meanwhile.
    pub fn amend(tx: &Writer, project: &ProjectKey, change: impl FnOnce(&mut Self)) -> Result<()> {
        let Some(mut coverage) = facts::get::<Self>(tx, project)? else {
            return Ok(());
        };
        change(&mut coverage);
        facts::put(tx, project, &coverage)
    }

    pub fn is_complete(tx: &Reader, project: &ProjectKey) -> Result<bool> {
        Ok(facts::get::<Self>(tx, project)?.is_some_and(|coverage| coverage.complete))
    }
}

impl Fact for Discovery {
    const NAME: &'static str = "jira_discovery";
}

impl Fact for Coverage {
    const NAME: &'static str = "jira_coverage";
}
