//! What menus offer for each field of an item.

use schemars::JsonSchema;
use scrumline_core::{Key, Points, Sprint, State};
use serde::{Deserialize, Serialize};

use crate::tool::{Effect, Tool};

/// A field has no more choices than this: those that the most items have.
pub const MOST_CHOICES: usize = 1000;

/// The values that the project's items have in each field, and those that its settings provide.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListChoices {}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct ItemChoices {
    pub types: Vec<String>,
    pub states: Vec<State>,
    pub priorities: Vec<String>,
    pub points: Vec<Points>,
    pub assignees: Vec<String>,
    pub labels: Vec<String>,
    pub releases: Vec<String>,
    /// Epics and Features: the open ones in rank order, then the last 50 that were finished.
    pub epics: Vec<EpicView>,
    /// The running one, those to come, and then the closed ones from the latest back.
    pub sprints: Vec<Sprint>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct EpicView {
    pub key: Key,
    pub title: String,
    pub is_open: bool,
}

impl Tool for ListChoices {
    const NAME: &str = "list_choices";
    const EFFECT: Effect = Effect::Reads;
    type Output = ItemChoices;
}
