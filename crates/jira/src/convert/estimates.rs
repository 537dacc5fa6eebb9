//! Which field holds an issue's points, where the project's boards estimate in different ones.

use std::collections::BTreeSet;

use scrumline_core::team::BoardId;
use scrumline_core::{Key, SprintId};
use serde::{Deserialize, Serialize};

use crate::fields::CustomField;
use crate::filter::Selector;

/// How one team's board estimates, and which issues that goes for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Estimate {
    pub board: BoardId,
    /// The field's id.
    pub field: String,
    pub selector: Option<Selector>,
    /// `None` if it shows the whole project, or if all the boards estimate alike.
    pub members: Option<BTreeSet<Key>>,
    pub sprints: BTreeSet<SprintId>,
}

/// The part of an [`Estimate`] that can change while no issue does.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct BoardField {
    board: BoardId,
    field: String,
    selector: Option<Selector>,
}

impl Estimate {
    pub fn differ(estimates: &[Estimate]) -> bool {
        estimates
            .iter()
            .any(|estimate| estimate.field != estimates[0].field)
    }
}

impl From<&Estimate> for BoardField {
    fn from(estimate: &Estimate) -> BoardField {
        BoardField {
            board: estimate.board,
            field: estimate.field.clone(),
            selector: estimate.selector.clone(),
        }
    }
}

/// The one of `fields` that the item's board estimates in, or all of them if no one board has it.
pub(super) fn fields_for<'a>(
    key: &Key,
    sprints: &[SprintId],
    estimates: &[Estimate],
    fields: &'a [CustomField],
) -> &'a [CustomField] {
    let shows_it = |it: &&Estimate| {
        it.members
            .as_ref()
            .is_none_or(|members| members.contains(key))
    };
    let mut boards = Vec::from_iter(estimates.iter().filter(shows_it));
    let runs_it = |it: &&Estimate| {
        sprints
            .last()
            .is_some_and(|sprint| it.sprints.contains(sprint))
    };
    if boards.iter().any(runs_it) {
        boards.retain(runs_it);
    }
    let is_agreed =
        |field: &&CustomField| !boards.is_empty() && boards.iter().all(|it| it.field == field.id);
    fields
        .iter()
        .find(is_agreed)
        .map_or(fields, std::slice::from_ref)
}
