//! Changing what was written. The earlier text is always kept.

use schemars::JsonSchema;
use scrumline_core::Key;
use serde::{Deserialize, Serialize};

use super::views::ItemView;
use crate::set::Set;
use crate::tool::{Effect, Tool};

/// Replace an item's title or description, unless someone has changed that text since you read it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EditText {
    pub key: Key,
    pub field: OwnText,
    pub text: String,
    /// The text as you read it
    pub based_on: String,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum OwnText {
    Title,
    Description,
}

impl OwnText {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

impl Tool for EditText {
    const NAME: &str = "edit_text";
    const EFFECT: Effect = Effect::Overwrites;
    type Output = ItemView;
}

/// Reword a comment of your own. Its earlier text is kept.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EditComment {
    pub key: Key,
    /// As get_issue gives it; default your latest
    pub number: Option<usize>,
    pub text: String,
}

impl Tool for EditComment {
    const NAME: &str = "edit_comment";
    const EFFECT: Effect = Effect::Overwrites;
    const SETS: &[Set] = &[Set::Inbox];
    type Output = ItemView;
}

/// Put an earlier title, description or comment back. The text that it replaces is kept in turn.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RestoreText {
    pub key: Key,
    /// Its place among the `versions` of get_issue, from 1
    pub version: usize,
}

impl Tool for RestoreText {
    const NAME: &str = "restore_text";
    const EFFECT: Effect = Effect::Overwrites;
    type Output = ItemView;
}
