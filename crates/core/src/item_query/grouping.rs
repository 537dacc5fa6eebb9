//! The values that items have in the fields by which they are filtered and grouped.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Actor, Item, Points, Priority, State, Visibility};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Grouping {
    Epic,
    Release,
    Assignee,
    Priority,
    Type,
    State,
    Label,
}

/// The serialised form is stored.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FieldValue {
    Type(String),
    State(State),
    Priority(Priority),
    Points(Points),
    Assignee(Actor),
    Label(String),
    Release(String),
}

impl Grouping {
    pub const ALL: [Self; 7] = [
        Self::Epic,
        Self::Release,
        Self::Assignee,
        Self::Priority,
        Self::Type,
        Self::State,
        Self::Label,
    ];

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

impl FieldValue {
    /// An item that is gone is in no list, and so has none.
    pub fn all_of(item: &Item) -> Vec<Self> {
        if item.visibility == Visibility::Gone {
            return Vec::new();
        }
        let mut values = vec![
            Self::Type(item.item_type.name.clone()),
            Self::State(item.state.clone()),
        ];
        values.extend(item.priority.clone().map(Self::Priority));
        values.extend(item.points.map(Self::Points));
        values.extend(item.assignee.clone().map(Self::Assignee));
        values.extend(item.labels.iter().cloned().map(Self::Label));
        values.extend(item.releases.iter().cloned().map(Self::Release));
        values
    }
}
