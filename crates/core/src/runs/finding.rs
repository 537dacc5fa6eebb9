//! What a retrospective found, and what came of it.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ObjectId;
use crate::Key;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// Repeats share it.
    pub name: String,
    pub team: String,
    pub text: String,
    /// The sprints in which it was seen.
    pub sprints: Vec<String>,
    pub ending: Ending,
    /// Nobody chose its ending, so it becomes an item if it comes back. Version 0.2.0 did not store this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub is_provisional: Option<bool>,
    #[schemars(with = "crate::schema::Time")]
    pub ended_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Item(Key),
    Fix {
        text: String,
        metric: Option<String>,
        before: Option<f64>,
    },
    Reason(String),
}

/// A merge that was later undone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Revert {
    pub key: Key,
    pub sprint: String,
    /// The commit that undid it.
    pub commit: ObjectId,
}
