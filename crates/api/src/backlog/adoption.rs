//! Local items that stand for mirrored issues.

use schemars::JsonSchema;
use scrumline_core::Key;
use serde::{Deserialize, Serialize};

use super::views::ItemView;
use crate::tool::{Effect, Load, Tool};

/// Make a local item for a mirrored issue, so that agents can work on it.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Adopt {
    pub key: Key,
}

impl Tool for Adopt {
    const NAME: &str = "adopt";
    const EFFECT: Effect = Effect::Sets;
    const COMMANDS: &[&str] = &["adopt"];
    type Output = ItemView;
}

/// Sync, then adopt each ready issue that has a label. One whose author has no write access is left to a person.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct AdoptLabelled {
    /// Unset: each project's `adopt_label`, if it has one
    pub label: Option<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
pub struct Adoptions {
    /// The local items that were made, or offered again.
    pub items: Vec<ItemView>,
    /// Why an issue with the label was left, and which items were withdrawn. They may hold anyone's text.
    pub notes: Vec<String>,
}

impl Adoptions {
    /// A line for each item, and then the notes.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let adopted = self
            .items
            .iter()
            .map(|item| format!("Adopted as {}: {}", item.key, item.title));
        adopted.chain(self.notes.iter().cloned())
    }
}

impl Tool for AdoptLabelled {
    const NAME: &str = "adopt_labelled";
    const EFFECT: Effect = Effect::Sets;
    const COMMANDS: &[&str] = &["adopt"];
    const LOAD: Load = Load::Outside;
    type Output = Adoptions;
}
