//! Which of a project's items somebody wants to see. The list, the board, the pages and the commands all ask this way.

mod choices;
mod grouping;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::choices::{
    Bounds, DueChoice, EpicChoice, KeySet, NONE, PointsChoice, Sort, SortField, asking_for,
    is_none, name_asked_for,
};
pub use self::grouping::{FieldValue, Grouping};
use crate::{ActorKind, Category, Key, Sprint, SprintId, text};

/// In place of an assignee's name, it stands for whoever asks.
pub const ME: &str = "me";

/// An item must meet every condition that is given. Names match in any letter case.
/// "none" in place of an assignee, a label, a release or a priority finds the items that have none.
/// A label, a release or an assignee that is itself called none is written in double quotes.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ItemQuery {
    /// Include finished items
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub all: bool,
    pub state: Option<String>,
    #[serde(alias = "category")]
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
    /// Words of the title, or a key
    #[serde(alias = "q")]
    pub words: Option<String>,
    /// An RFC 3339 time
    #[schemars(with = "Option<String>")]
    pub finished_after: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub without_epics: bool,
    /// Leave finished items out, whatever else is asked
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub open: bool,
    pub priority: Option<String>,
    /// "3", "3..8", "5.." or "none"
    #[schemars(with = "Option<String>")]
    pub points: Option<PointsChoice>,
    /// "overdue", "7d" (open, and due within seven days), a day, "DAY..DAY" or "none"
    #[schemars(with = "Option<String>")]
    pub due: Option<DueChoice>,
    /// Items at any depth below this Epic or Feature, or "none"
    #[schemars(with = "Option<String>")]
    pub epic: Option<EpicChoice>,
    /// With `epic`, leave out what is below another Epic or Feature within it
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub nearest_epic: bool,
    /// Open, and marked as blocked or waiting for another item
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub blocked: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flagged: bool,
    /// Only these, finished or not, like "PAY-1,PAY-2"
    #[schemars(with = "Option<String>")]
    pub keys: Option<KeySet>,
    /// rank, priority, points, due, key, created, updated, title, assignee or state; "-" before it reverses the order
    #[schemars(with = "Option<String>")]
    pub sort: Option<Sort>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "ItemStage")]
pub enum Stage {
    Proposed,
    InProgress,
    Done,
    Removed,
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
        let is_finished = matches!(self.progress, Some(Stage::Done | Stage::Removed));
        let names_some = self.state.is_some() || self.keys.is_some();
        !self.open && (self.all || is_finished || names_some || self.finished_after.is_some())
    }

    /// Whether its answer depends on who asks.
    pub fn is_mine(&self) -> bool {
        self.assignee
            .as_ref()
            .is_some_and(|name| text::same_name(name, ME))
    }
}

impl From<Stage> for Category {
    fn from(stage: Stage) -> Self {
        match stage {
            Stage::Proposed => Self::Proposed,
            Stage::InProgress => Self::InProgress,
            Stage::Done => Self::Done,
            Stage::Removed => Self::Removed,
        }
    }
}

impl From<Category> for Stage {
    fn from(category: Category) -> Self {
        match category {
            Category::Proposed => Self::Proposed,
            Category::InProgress => Self::InProgress,
            Category::Done => Self::Done,
            Category::Removed => Self::Removed,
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
