//! Why a story waits or left its sprint, and why a sprint raised an alarm. They become words only for people.
//!
//! Version 0.2.0 stored the words themselves. Those are read as `Worded`, and nothing is decided by them.

use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Timer;
use crate::{Key, text};

/// Why the board does not let a story go on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Waiting {
    /// Its pull request may have merged, which the next look at the branch will tell.
    #[serde(alias = "finished on the board")]
    FinishedOnBoard,
    Blockers(Vec<Key>),
    /// In the board's words.
    Unavailable(String),
    #[serde(untagged)]
    Worded(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DropReason {
    FinishedOnBoard,
    /// In the board's words.
    Unavailable(String),
    DisplacedBy(Key),
    Ruling {
        by: String,
    },
    MergeRejected,
    PullRequestClosed,
    #[serde(untagged)]
    Worded(String),
}

/// Why no further sprint should start.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Halt {
    WeeklyWindow,
    /// An agent cannot work at all, as when it is signed out.
    Agent(String),
    Stopped {
        by: String,
    },
}

/// Something that a person should hear of at once.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Alarm {
    Overran {
        late_millis: u64,
    },
    Halted(Halt),
    RedBranch {
        repository: String,
    },
    CannotMerge {
        repository: String,
        /// What git or the record said.
        cause: String,
    },
    /// The first story of the sprint whose push the remote kept refusing.
    Refused {
        repository: String,
        cause: String,
    },
    #[serde(untagged)]
    Worded(String),
}

impl Waiting {
    /// The part that others wrote, and so may have to be erased.
    pub fn quoted_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Unavailable(words) | Self::Worded(words) => Some(words),
            Self::FinishedOnBoard | Self::Blockers(_) => None,
        }
    }
}

impl DropReason {
    /// As [`Waiting::quoted_mut`].
    pub fn quoted_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Unavailable(words) | Self::Worded(words) => Some(words),
            _ => None,
        }
    }
}

impl Alarm {
    /// As [`Waiting::quoted_mut`].
    pub fn quoted_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Halted(Halt::Agent(words))
            | Self::CannotMerge { cause: words, .. }
            | Self::Refused { cause: words, .. }
            | Self::Worded(words) => Some(words),
            _ => None,
        }
    }
}

impl fmt::Display for Waiting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FinishedOnBoard => DropReason::FinishedOnBoard.fmt(f),
            Self::Blockers(keys) => write!(f, "waits for {}", text::list(keys)),
            Self::Unavailable(words) | Self::Worded(words) => f.write_str(words),
        }
    }
}

impl fmt::Display for DropReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FinishedOnBoard => f.write_str("finished on the board"),
            Self::DisplacedBy(key) => write!(f, "displaced by {key}"),
            Self::Ruling { by } => write!(f, "dropped by {by}"),
            Self::MergeRejected => f.write_str("its merge was rejected"),
            Self::PullRequestClosed => {
                f.write_str("its pull request ended, and its change is not on the branch")
            }
            Self::Unavailable(words) | Self::Worded(words) => f.write_str(words),
        }
    }
}

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WeeklyWindow => {
                f.write_str("The weekly rate-limit window has reached [runner] weekly_stop")
            }
            Self::Agent(why) => f.write_str(why),
            Self::Stopped { by } => write!(f, "{by} stopped the runner"),
        }
    }
}

impl fmt::Display for Alarm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Overran { late_millis } => write!(
                f,
                "The sprint had not wrapped {} after its end, so the watchdog ended what was left",
                Timer(Duration::from_millis(*late_millis))
            ),
            Self::Halted(halt) => write!(f, "{halt}. No new work starts"),
            Self::RedBranch { repository } => write!(
                f,
                "The branch of {repository} fails the check by itself, so only work that mends it merges"
            ),
            Self::CannotMerge { repository, cause } => {
                write!(f, "Nothing can merge in {repository} for now. {cause}")
            }
            Self::Refused { repository, cause } => write!(
                f,
                "The remote of {repository} refuses a story, which waits while the others are tried. {cause}"
            ),
            Self::Worded(words) => f.write_str(words),
        }
    }
}
