//! The `[jira]` section of the settings. Everything in it is optional.

use std::num::NonZeroU16;
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The one board whose sprints count. Otherwise all the project's own boards do.
    pub board: Option<BoardChoice>,
    pub points_field: Option<String>,
    pub flagged_field: Option<String>,
    /// More accounts whose changes are no sign of work.
    pub bots: Vec<String>,
    /// More resolutions and statuses that finish work without delivering it.
    pub removed: Vec<String>,
    /// Keep the text of issues with a security level, and restricted comments.
    pub keep_restricted: bool,
    pub timeout_seconds: Option<NonZeroU16>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a board's id or name")]
pub enum BoardChoice {
    Id(i64),
    Name(String),
}

impl Settings {
    /// How long one attempt at a request may take.
    pub(crate) fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.map_or(15, NonZeroU16::get).into())
    }
}
