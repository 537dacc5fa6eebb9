//! A person's review of what one of the runner's stories changes.

use schemars::JsonSchema;
use scrumline_core::Key;
use scrumline_core::runs::{LineComment, Ruling, Side};
use serde::{Deserialize, Serialize};

use super::rulings::Numbered;
use crate::{Effect, Tool};

/// Comment on a line of a story's change. A developer sees it once the change is sent back.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CommentOnLine {
    pub key: Key,
    /// The commit that was read. Default: the story's latest
    pub commit: Option<String>,
    pub path: String,
    /// old for a line that was removed
    #[serde(default)]
    pub side: Side,
    pub line: u32,
    pub text: String,
}

impl Tool for CommentOnLine {
    const NAME: &str = "comment_on_line";
    const EFFECT: Effect = Effect::Sets;
    type Output = Numbered<LineComment>;
}

/// Take back a comment of your own on a line, before it is sent.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WithdrawLineComment {
    pub key: Key,
    pub id: i64,
}

impl Tool for WithdrawLineComment {
    const NAME: &str = "withdraw_line_comment";
    const EFFECT: Effect = Effect::Sets;
    type Output = Numbered<LineComment>;
}

/// Send a story's change back to a developer, with a note and every unsent comment on its lines.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SendBack {
    pub key: Key,
    /// The commit that was read. Refused if the story has another by now
    pub commit: Option<String>,
    #[serde(default)]
    pub note: String,
}

impl Tool for SendBack {
    const NAME: &str = "send_back";
    const EFFECT: Effect = Effect::Sets;
    const COMMANDS: &[&str] = &["sprint send-back"];
    type Output = Numbered<Ruling>;
}

/// Approve a story's change as one of its reviewers. It must still pass the check, and get any yes that its class needs.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ApproveChange {
    pub key: Key,
    /// The commit that was read. Refused if the story has another by now
    pub commit: String,
}

impl Tool for ApproveChange {
    const NAME: &str = "approve_change";
    const EFFECT: Effect = Effect::Decides;
    type Output = Numbered<Ruling>;
}
