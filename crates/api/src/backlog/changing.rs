//! Changing many items at once, and taking a change back.

use schemars::JsonSchema;
use scrumline_core::{Error, Key};
use serde::{Deserialize, Serialize};

use super::patch::ItemPatch;
use crate::tool::{Effect, Tool};

/// Every other writer waits while they are changed.
pub const MOST_CHANGED: usize = 500;

/// Make one edit to up to 500 items, in one transaction. Those that a rule refuses are named, and the rest are changed.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
// The patch refuses unknown fields. Serde cannot do so from here, across two levels of flattening.
pub struct ChangeItems {
    pub keys: Vec<Key>,
    #[serde(flatten)]
    pub patch: ItemPatch,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ItemsChanged {
    /// Those that were named, and are now different.
    pub changed: Vec<Key>,
    /// Others that changed with them, such as the work under an Epic that joined a sprint.
    pub also: Vec<Key>,
    pub refused: Vec<RefusedItem>,
    /// All of this in a few sentences.
    pub summary: String,
    /// For `undo_change`, within an hour. Only a person gets one, and not for a new description.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undo: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct RefusedItem {
    pub key: Key,
    pub reason: Error,
}

impl Tool for ChangeItems {
    const NAME: &str = "change_items";
    const EFFECT: Effect = Effect::Overwrites;
    type Output = ItemsChanged;
}

/// Take back one of the caller's own calls of `change_items`. An item that someone has changed since is refused.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UndoChange {
    /// As that call gave it
    pub undo: String,
}

impl Tool for UndoChange {
    const NAME: &str = "undo_change";
    const EFFECT: Effect = Effect::Overwrites;
    type Output = ItemsChanged;
}

/// Move an item that the caller created to Removed, unless someone else has touched it.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UndoCreation {
    pub key: Key,
}

impl Tool for UndoCreation {
    const NAME: &str = "undo_creation";
    const EFFECT: Effect = Effect::Overwrites;
    type Output = ItemsChanged;
}
