//! The `[jira]` section of the settings. Everything in it is optional.

use std::num::NonZeroU16;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The name or id of the one board to follow. Unset: all the project's own boards.
    pub board: Option<BoardChoice>,
    /// The field that holds points, by name or by an id like `"customfield_10016"`. Unset: the one that the board
    /// estimates in.
    pub points_field: Option<String>,
    /// The field that holds the flag, by name or id. Unset: Flagged.
    pub flagged_field: Option<String>,
    /// More accounts whose changes are no sign of work: account ids, user names or display names.
    pub bots: Vec<String>,
    /// More resolutions and statuses that finish work without delivering it.
    pub removed: Vec<String>,
    /// Whether to [keep the text](privacy.md) of issues with a security level, and of restricted comments.
    pub keep_restricted: bool,
    /// Whether comments from a [CSV export](privacy.md#a-csv-export), which does not mark restricted ones, may reach
    /// chat, hosted models and the runner's agents.
    pub share_csv_comments: bool,
    /// How long one attempt at one request may take.
    pub timeout_seconds: NonZeroU16,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a board's id or name")]
pub enum BoardChoice {
    Id(i64),
    Name(String),
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            board: None,
            points_field: None,
            flagged_field: None,
            bots: Vec::new(),
            removed: Vec::new(),
            keep_restricted: false,
            share_csv_comments: false,
            timeout_seconds: NonZeroU16::new(15).expect("not zero"),
        }
    }
}

impl std::fmt::Display for BoardChoice {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Id(id) => id.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}

impl Settings {
    pub(crate) fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.get().into())
    }
}
