//! An issue that is archived or taken off the board. GitHub gives no event for the one, and forgets the fields of the other.

use jiff::Timestamp;
use scrumline_core::{History, State};

use super::context::Context;
use super::course::{Course, Turn};
use crate::fetch::Read;
use crate::notes::{self, Departure};
use crate::wire::Deed;

/// When it left, unless it is on the board or is not known to have been.
pub(super) fn time(
    context: &Context,
    read: &Read,
    held: Option<&History>,
    noted: &notes::Issue,
    deeds: &[Turn<&Deed>],
) -> Option<Timestamp> {
    let board = &context.layout?.id;
    let is_removal = |deed: &&Turn<&Deed>| match deed.to {
        Deed::RemovedFromProjectV2Event { project } => {
            project.as_ref().and_then(|it| it.id.as_ref()) == Some(board)
        }
        _ => false,
    };
    let told = match (&read.card, noted.departure) {
        (Some(card), _) if !card.times.is_archived => return None,
        (_, Some(earlier)) => return Some(earlier.at),
        (Some(card), None) => Some(card.times.updated_at),
        (None, None) if noted.card.is_some() => deeds.iter().rfind(is_removal).map(|it| it.at),
        (None, None) => return None,
    };
    // It was there when we last looked, so it left later, whatever the stamp says.
    let is_credible = |at: &Timestamp| held.is_none_or(|held| held.item.updated < *at);
    Some(told.filter(is_credible).unwrap_or(context.now))
}

/// Of an issue that left `at` some time.
pub(super) fn of(
    at: Timestamp,
    states: &Course<State>,
    held: Option<&History>,
    noted: &notes::Issue,
) -> Departure {
    let is_finished = states.now().category.is_finished();
    match noted.departure {
        // It was reopened, and is unfinished work that the board lacks only from then on.
        Some(earlier) if earlier.is_history && !is_finished => Departure {
            at: states.turns.last().map_or(at, |turn| turn.at.max(at)),
            is_history: false,
        },
        Some(earlier) => earlier,
        // At a first reading, the stamp of a card says little about when it was archived.
        None => Departure {
            at,
            is_history: is_finished && (held.is_none() || states.at(at).category.is_finished()),
        },
    }
}
