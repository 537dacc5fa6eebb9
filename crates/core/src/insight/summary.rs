//! An item as insight's answers show it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::message::Line;
use crate::{Category, Item, Key, Points, Snapshot};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ItemSummary {
    pub key: Key,
    pub title: String,
    #[serde(rename = "type")]
    pub item_type: String,
    pub state: String,
    pub category: Category,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub points: Option<Points>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assignee: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<Key>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sprints: Vec<String>,
    /// Whose it is, in an answer about several teams.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
}

impl ItemSummary {
    /// Its key, and at most `longest` characters of its title.
    pub fn line(&self, longest: usize) -> Line {
        Line::new()
            .key(&self.key)
            .words(" ")
            .text(&self.title, longest)
    }

    pub(super) fn of(item: &Item, snapshot: &Snapshot) -> Self {
        let sprints = snapshot.sprints.iter();
        let sprints = sprints.filter(|sprint| item.sprints.contains(&sprint.id));
        Self {
            key: item.key.clone(),
            title: item.shown_title().to_owned(),
            item_type: item.item_type.name.clone(),
            state: item.state.name.clone(),
            category: item.category(),
            points: item.points,
            assignee: item.assignee.as_ref().map(|actor| actor.name.clone()),
            parent: item.parent.clone(),
            sprints: sprints.map(|sprint| sprint.name.clone()).collect(),
            team: None,
        }
    }
}
