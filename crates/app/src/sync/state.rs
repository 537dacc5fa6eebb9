//! What is remembered about a mirror between runs. None of it is an issue's text.

use std::collections::BTreeSet;

use jiff::Timestamp;
use scrumline_core::SprintId;
use scrumline_jira::{Landmarks, Release, Rules, Server};
use scrumline_store::facts::Fact;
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

impl Fact for Discovery {
    const NAME: &'static str = "jira_discovery";
}

impl Fact for Coverage {
    const NAME: &'static str = "jira_coverage";
}

impl Fact for Releases {
    const NAME: &'static str = "jira_releases";
}
