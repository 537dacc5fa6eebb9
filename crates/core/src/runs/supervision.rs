//! What people have told a team's runner to do, and whether it is there to hear.

use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Actor;

/// What is kept for each team. It outlasts the runner's process.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Supervision {
    pub team: String,
    pub order: Option<Order>,
    /// Until a runner is heard from again.
    pub departure: Option<Departure>,
}

/// It holds until somebody resumes the runner.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RunnerOrder")]
pub struct Order {
    pub kind: OrderKind,
    pub by: Actor,
    #[schemars(with = "crate::schema::Time")]
    pub at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "RunnerOrderKind")]
pub enum OrderKind {
    /// What runs goes on to its end, and nothing starts or merges.
    Pause,
    /// What runs is ended and saved, the sprint wraps, and the runner exits.
    Stop,
}

/// A runner's own word that it has exited.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RunnerDeparture")]
pub struct Departure {
    #[schemars(with = "crate::schema::Time")]
    pub at: Timestamp,
    pub why: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
#[schemars(rename = "RunnerPresence")]
pub enum Presence {
    Alive,
    /// It was killed, or cannot reach the record.
    Missed {
        #[schemars(with = "crate::schema::Time")]
        since: Timestamp,
    },
    Exited(Departure),
    NeverHeard,
}

impl Presence {
    /// When it was last there, if it has been and is not now.
    pub fn gone_since(&self) -> Option<Timestamp> {
        match self {
            Self::Missed { since } => Some(*since),
            Self::Exited(departure) => Some(departure.at),
            Self::Alive | Self::NeverHeard => None,
        }
    }
}

impl fmt::Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            OrderKind::Pause => write!(f, "paused by {}", self.by.name),
            OrderKind::Stop => write!(f, "stopped by {}", self.by.name),
        }
    }
}
