//! What a reader says about one line of a story's change.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ObjectId, Side};
use crate::{Actor, Key, text};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LineComment {
    pub key: Key,
    pub commit: ObjectId,
    pub path: String,
    pub side: Side,
    pub line: u32,
    /// The line itself, since its number means nothing once the file has changed.
    pub quote: String,
    pub text: String,
    pub by: Actor,
    #[schemars(with = "crate::schema::Time")]
    pub at: Timestamp,
    pub status: LineCommentStatus,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LineCommentStatus {
    /// It goes to a developer when the change is sent back.
    Unsent,
    Sent,
    Withdrawn,
}

impl LineComment {
    /// In Markdown, for the item and for a developer's prompt.
    pub fn in_words(&self) -> String {
        let line = match self.side {
            Side::New => "line",
            Side::Old => "removed line",
        };
        let path = text::one_line(&self.path).replace('`', "'");
        let quote = if self.quote.is_empty() {
            String::new()
        } else {
            format!("    {}\n\n", self.quote)
        };
        format!(
            "{} on `{path}`, {line} {}:\n\n{quote}{}",
            self.by.name, self.line, self.text
        )
    }
}
