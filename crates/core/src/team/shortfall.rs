//! What a gap in the evidence hides, and the gaps that only a source can tell of.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Key, SprintId};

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
}
