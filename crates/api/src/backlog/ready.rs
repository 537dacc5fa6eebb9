//! What a caller could work on.

use schemars::JsonSchema;
use scrumline_core::Key;
use serde::{Deserialize, Serialize};

use super::short_row::ShortRow;
use crate::set::Set;
use crate::tool::{Effect, Tool};

/// Start here: who you are, what is yours, sent back, answered or to review, and free work, best first.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct FindWorkToPickUp {
    #[serde(rename = "type")]
    pub item_type: Option<String>,
    /// Only work below this key
    pub parent: Option<Key>,
    /// Default 10
    pub limit: Option<usize>,
    /// Cut nothing short
    pub full: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReadyWork {
    /// The name under which the caller holds work.
    pub you: String,
    /// The caller's to work on, most pressing first: sent back, started, then assigned.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub yours: Vec<Key>,
    /// The caller's too, but in review or flagged.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waiting: Vec<Key>,
    /// Those of `waiting` that are in review. Only in a full answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub in_review: Vec<Key>,
    /// Why reviewers sent the caller's work back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sent_back: Vec<Reply>,
    /// Answers to the caller's impediments, until it next reports on the item.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub answered: Vec<Reply>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub to_review: Vec<Key>,
    /// Free to pick up.
    pub items: Vec<ShortRow>,
    /// The items are mirrored, so they are started at their source or adopted, and cannot be picked up.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub mirrored: bool,
}

/// What someone has said to the caller about an item. The item's brief has all of it.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Reply {
    pub key: Key,
    pub by: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
}

impl Tool for FindWorkToPickUp {
    const NAME: &str = "find_work_to_pick_up";
    const EFFECT: Effect = Effect::Reads;
    const SETS: &[Set] = &[Set::Work];
    const COMMANDS: &[&str] = &["ready"];
    type Output = ReadyWork;
}
