//! Texts that are no longer in force, kept so that whatever a person wrote can be got back.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Actor, FullItem};

/// One earlier text of an item.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Version {
    pub field: TextField,
    /// For a comment, its place among the item's, from 1.
    pub comment: Option<usize>,
    pub text: String,
    pub fate: Fate,
    /// When it met that fate, and at whose hands.
    pub at: Timestamp,
    pub actor: Actor,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TextField {
    Title,
    Description,
    /// What a sprint's developer is told to do.
    Brief,
    StopRule,
    Comment,
}

/// Why a text is not the one in force.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    /// An edit or an import put another in its place.
    Replaced,
    /// An import brought it, but the text had been changed here too.
    SetAside,
}

impl Version {
    /// Keeps `old`, unless there is nothing to lose.
    pub fn replaced(
        field: TextField,
        old: &str,
        new: &str,
        at: Timestamp,
        actor: &Actor,
    ) -> Option<Self> {
        (old != new && !old.is_empty()).then(|| Self {
            field,
            comment: None,
            text: old.to_owned(),
            fate: Fate::Replaced,
            at,
            actor: actor.clone(),
        })
    }

    /// The texts of `old` that `new` no longer has.
    pub fn between(old: &FullItem, new: &FullItem, at: Timestamp, actor: &Actor) -> Vec<Self> {
        let texts = [
            (
                TextField::Title,
                &old.history.item.title,
                &new.history.item.title,
            ),
            (TextField::Description, &old.description, &new.description),
        ];
        texts
            .into_iter()
            .filter_map(|(field, old, new)| Self::replaced(field, old, new, at, actor))
            .collect()
    }
}

impl TextField {
    pub fn label(self) -> &'static str {
        match self {
            Self::Title => "Title",
            Self::Description => "Description",
            Self::Brief => "Brief",
            Self::StopRule => "Stop rule",
            Self::Comment => "Comment",
        }
    }
}
