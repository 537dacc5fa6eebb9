//! What a gap in the evidence hides, and the gaps that only a source can tell of.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Key, Sprint, SprintId, SprintState};

/// Something of a project that its source would not give, or never knew. It is stored, so rename nothing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shortfall {
    /// What is unseen, and how to add it, in whole sentences.
    pub note: String,
    pub hides: Hidden,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hidden {
    #[default]
    Nothing,
    /// Which work is the team's.
    Board,
    /// That, and also which of it is done.
    Columns,
    /// Whether the work that is on no other board has a team.
    AnotherTeam,
    /// Some of the team's work, in these sprints or, with `None`, in any.
    Work {
        is_open: bool,
        sprints: Option<BTreeSet<SprintId>>,
    },
    /// Open work under these items.
    Children(BTreeSet<Key>),
    /// What these closed sprints held, but for what they finished.
    Plans(BTreeSet<SprintId>),
    /// What changed in this sprint before it was first read.
    EarlyChanges(SprintId),
}

/// What an answer is about, which decides the shortfalls that it tells of.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Topic {
    /// Past sprints too, as what figures are learned from.
    #[default]
    History,
    /// Open work, and the sprints that have not closed.
    Present,
    /// Open work, whatever its sprint.
    OpenWork,
    Sprint(SprintId),
}

impl Hidden {
    /// `sprints` are the team's.
    pub(super) fn bears_on(&self, topic: Topic, sprints: &[Sprint]) -> bool {
        let is_unclosed = |id: &SprintId| {
            let mut sprints = sprints.iter();
            sprints.any(|it| it.id == *id && it.state != SprintState::Closed)
        };
        match self {
            Self::Work {
                is_open,
                sprints: Some(ids),
            } => match topic {
                Topic::History => *is_open || !ids.is_empty(),
                Topic::Present => *is_open || ids.iter().any(is_unclosed),
                Topic::OpenWork => *is_open,
                Topic::Sprint(id) => ids.contains(&id),
            },
            Self::Plans(ids) => {
                topic == Topic::History || ids.iter().any(|id| topic == Topic::Sprint(*id))
            }
            Self::EarlyChanges(id) => topic == Topic::History || topic == Topic::Sprint(*id),
            _ => true,
        }
    }
}
