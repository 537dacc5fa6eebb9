//! Making and changing items.

use schemars::JsonSchema;
use scrumline_core::{Key, Scope};
use serde::{Deserialize, Serialize};

use super::patch::{ItemFields, ItemPatch};
use super::values::{OrNone, When};
use super::views::{ItemView, Written};
use crate::set::Set;
use crate::tool::{Effect, InARun, Tool};

/// Add an item to the backlog.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct CreateItem {
    pub title: String,
    /// Task (default), Story, Bug, Incident, Feature, Epic
    #[serde(rename = "type")]
    pub item_type: Option<String>,
    #[serde(flatten)]
    pub fields: ItemFields,
    #[serde(default)]
    pub blocked_by: Vec<Key>,
    #[serde(default)]
    pub labels: Vec<String>,
    /// Default: the first of its type's states
    pub state: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flagged: bool,
    pub defer_until: Option<OrNone<When>>,
}

impl Tool for CreateItem {
    const NAME: &str = "create_item";
    const EFFECT: Effect = Effect::Adds;
    const SETS: &[Set] = &[Set::Work, Set::Plan, Set::Sprint];
    const UNLISTED: &[&str] = &["state", "flagged", "defer_until"];
    const COMMANDS: &[&str] = &["add"];
    type Output = ItemView;
}

/// Edit an item. "none" clears priority, assignee, parent, sprint, due, defer_until or release.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
// The patch refuses unknown fields. Serde cannot do so from here, across two levels of flattening.
pub struct UpdateItem {
    pub key: Option<Key>,
    /// In place of key: all change, or none
    #[serde(default)]
    pub keys: Vec<Key>,
    #[serde(flatten)]
    pub patch: ItemPatch,
    /// Refuse if the item has changed since
    pub revision: Option<usize>,
}

/// The item for `key`, or a list for `keys`.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Updated {
    One(Box<ItemView>),
    Many { items: Vec<ItemView> },
}

impl Tool for UpdateItem {
    const NAME: &str = "update_item";
    const EFFECT: Effect = Effect::Overwrites;
    const SETS: &[Set] = &[Set::Plan];
    const COMMANDS: &[&str] = &["edit", "link", "rank"];
    type Output = Updated;
}

impl UpdateItem {
    pub fn of(key: Key, patch: ItemPatch) -> Self {
        Self {
            key: Some(key),
            keys: Vec::new(),
            patch,
            revision: None,
        }
    }
}

impl Updated {
    pub fn items(&self) -> &[ItemView] {
        match self {
            Self::One(item) => std::slice::from_ref(item),
            Self::Many { items } => items,
        }
    }
}

/// Comment on any item. Its brief shows it.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddComment {
    pub key: Key,
    pub text: String,
    // For whoever must approve it, where it becomes a proposal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Tool for AddComment {
    const NAME: &str = "add_comment";
    const EFFECT: Effect = Effect::Adds;
    const SCOPE: Scope = Scope::Propose;
    const SETS: &[Set] = &[Set::Work, Set::Delivery];
    const COMMANDS: &[&str] = &["comment"];
    const IN_A_RUN: InARun = InARun::Everyone;
    type Output = Written;
}

/// Move an item to a state. For a mirrored issue, a person must approve.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct TransitionIssue {
    pub key: Key,
    pub state: String,
    // For whoever must approve it, where it becomes a proposal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Tool for TransitionIssue {
    const NAME: &str = "transition_issue";
    const EFFECT: Effect = Effect::Sets;
    const SCOPE: Scope = Scope::Propose;
    const SETS: &[Set] = &[Set::Delivery];
    const COMMANDS: &[&str] = &["transition"];
    type Output = Written;
}
