use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{AGENT_TAG, Actor, History, Key};

/// An item with its history and its long text: what a sync or an import brings in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FullItem {
    pub history: History,
    /// Its source's id for it, which outlives a change of key.
    pub source_id: Option<String>,
    pub description: String,
    /// Oldest first.
    pub comments: Vec<Comment>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Comment {
    #[schemars(with = "crate::schema::Time")]
    pub at: Timestamp,
    pub author: Actor,
    pub text: String,
}

/// An item that came from a source, and which version of it we hold.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Held {
    pub source_id: String,
    pub key: Key,
    pub updated: Timestamp,
}

/// Whether Scrumline wrote a comment. Wiki markup has the tag's brackets escaped.
pub fn is_tagged(text: &str) -> bool {
    text.trim_start()
        .chars()
        .filter(|&c| c != '\\')
        .take(AGENT_TAG.len())
        .eq(AGENT_TAG.chars())
}

impl From<History> for FullItem {
    fn from(history: History) -> Self {
        Self {
            history,
            source_id: None,
            description: String::new(),
            comments: Vec::new(),
        }
    }
}
