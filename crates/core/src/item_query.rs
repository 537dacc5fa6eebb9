//! Which of a project's items somebody wants to see. The list, the board, the pages and the commands all ask this way.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{ActorKind, Category, Key, Sprint, SprintId, text};

/// An item must meet every condition that is given. Names match in any letter case.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ItemQuery {
    /// Include finished items
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub all: bool,
    pub state: Option<String>,
    pub progress: Option<Stage>,
    #[serde(rename = "type")]
    pub item_type: Option<String>,
    pub assignee: Option<String>,
    #[serde(alias = "by")]
    pub held_by: Option<Holder>,
    pub label: Option<String>,
    pub parent: Option<Key>,
    /// A name, "all" or "none"
    #[schemars(with = "Option<String>")]
    pub sprint: Option<SprintChoice>,
    pub release: Option<String>,
    /// Part of the title, or a key
    #[serde(alias = "q")]
    pub words: Option<String>,
    /// An RFC 3339 time
    #[schemars(with = "Option<String>")]
    pub finished_after: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub without_epics: bool,
}

/// For removed work, name its state
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Proposed,
    InProgress,
    Done,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Holder {
    People,
    Agents,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum SprintChoice {
    /// In a sprint or not.
    Any,
    /// In no sprint that is running or planned.
    Unplanned,
    /// As [`Sprint::find`] reads it.
    Named(String),
    Id(SprintId),
}

impl ItemQuery {
    /// Naming a state such as Done brings finished items in, since it could otherwise match nothing.
    pub fn reaches_finished(&self) -> bool {
        let is_done = self.progress == Some(Stage::Done);
        self.all || is_done || self.state.is_some() || self.finished_after.is_some()
    }
}

impl From<Stage> for Category {
    fn from(stage: Stage) -> Self {
        match stage {
            Stage::Proposed => Self::Proposed,
            Stage::InProgress => Self::InProgress,
            Stage::Done => Self::Done,
        }
    }
}

impl From<Holder> for ActorKind {
    fn from(holder: Holder) -> Self {
        match holder {
            Holder::People => Self::Person,
            Holder::Agents => Self::Agent,
        }
    }
}

impl SprintChoice {
    /// For an address, which people read.
    pub fn naming(sprint: &Sprint) -> Self {
        Self::Named(sprint.reference())
    }

    pub fn is_one_sprint(&self) -> bool {
        matches!(self, Self::Named(_) | Self::Id(_))
    }
}

impl From<String> for SprintChoice {
    fn from(given: String) -> Self {
        if text::same_name(&given, Sprint::ALL) {
            Self::Any
        } else if text::same_name(&given, Sprint::NONE) {
            Self::Unplanned
        } else {
            Self::Named(given)
        }
    }
}

impl From<SprintChoice> for String {
    fn from(choice: SprintChoice) -> Self {
        match choice {
            SprintChoice::Any => Sprint::ALL.to_owned(),
            SprintChoice::Unplanned => Sprint::NONE.to_owned(),
            SprintChoice::Named(name) => name,
            SprintChoice::Id(id) => id.reference(),
        }
    }
}
