//! A board at a mirror's source: which work is a team's, and when the team counts it as done.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Item, Key, ProjectKey, SprintId, State, text};

/// The source's own.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
pub struct BoardId(pub i64);

/// The store keeps this as JSON, so a new field needs a default.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Board {
    pub id: BoardId,
    pub name: String,
    /// The mirrored project that it belongs to, or else the one that it was found under.
    pub project: ProjectKey,
    /// It is one of that project's teams even if no setting names it. A programme's board is not.
    pub is_own: bool,
    /// It is a place of its own, and no view of a project. So its team goes by its name, and work that was ever in one
    /// of its sprints is part of that sprint's history, even if it is no longer on the board.
    #[serde(default)]
    pub is_standalone: bool,
    /// The projects of which it may be a team, while it has never been read.
    #[serde(default)]
    pub may_be_own_in: BTreeSet<ProjectKey>,
    /// Those in which its filter finds work, whether or not they may be read.
    pub projects: BTreeSet<ProjectKey>,
    pub members: Members,
    /// The sprints that its team works in, or `None` if it works without.
    pub sprints: Option<BTreeSet<SprintId>>,
    /// From left to right. Empty where they could not be read.
    pub columns: Vec<Column>,
    /// Why it could not be read at the last visit, in words for people.
    pub trouble: Option<String>,
}

/// Which work is on a board.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Members {
    /// All of its project's.
    WholeProject,
    /// What its filter finds, which the store lists.
    Listed,
    /// Its filter has not been read, or may not be.
    Unknown,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "TeamColumn")]
pub struct Column {
    pub name: String,
    pub states: Vec<String>,
    /// The fewest items that it should hold.
    pub least: Option<usize>,
    /// The most items that it should hold.
    pub most: Option<usize>,
}

/// All that we learn of an issue in a project that nobody named.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Glimpse {
    pub key: Key,
    pub state: State,
    /// The mirrored item that it lies under.
    pub parent: Option<Key>,
    /// The mirrored sprints that it is in.
    pub sprints: Vec<SprintId>,
}

impl Board {
    /// By its name or its id.
    pub fn is_called(&self, given: &str) -> bool {
        self.id.is_meant_by(given, &self.name)
    }

    /// The last that has states.
    pub fn done_column(&self) -> Option<&Column> {
        self.columns
            .iter()
            .rfind(|column| !column.states.is_empty())
    }
}

impl From<&Item> for Glimpse {
    fn from(item: &Item) -> Self {
        Self {
            key: item.key.clone(),
            state: item.state.clone(),
            parent: item.parent.clone(),
            sprints: item.sprints.clone(),
        }
    }
}

impl BoardId {
    /// Whether `given` is this id, or the board's `name`.
    pub fn is_meant_by(self, given: &str, name: &str) -> bool {
        let given = given.trim();
        text::same_name(name, given) || self.to_string() == given
    }
}

impl fmt::Display for BoardId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
