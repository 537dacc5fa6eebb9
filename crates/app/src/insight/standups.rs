//! What a team's standup would say now, for answers that must agree with it.

use jiff::civil::Date;
use scrumline_core::insight::Census;
use scrumline_core::standup::{Background, Health, Standup, Subject};
use scrumline_core::{Result, Snapshot, Sprint};
use scrumline_store::{Reader, snoozes};

use super::context::Context;

/// Among several, a sprint that holds nothing of the team's is someone else's.
pub(super) fn running_sprints(snapshot: &Snapshot) -> Vec<&Sprint> {
    let is_alone = snapshot.running_sprints().count() == 1;
    let has_work = |id| {
        snapshot
            .short_histories()
            .iter()
            .any(|it| it.was_in(id, snapshot.at))
    };
    snapshot
        .running_sprints()
        .filter(|it| is_alone || has_work(it.id))
        .collect()
}

/// Of a sprint or, with none, of the flow of work. `snapshot` is of the team's present.
pub(super) fn standup(
    tx: &Reader,
    context: &Context,
    snapshot: &Snapshot,
    sprint: Option<&Sprint>,
) -> Result<Standup> {
    let team = context.team;
    let mut snoozes = snoozes::since(tx, Date::ZERO)?;
    snoozes.retain(|snooze| snooze.holds_at(snapshot.at, &team.calendar));
    let subject = match sprint {
        Some(sprint) => Subject::Sprint {
            sprint,
            closed: &[],
        },
        None => Subject::Board {
            columns: team.board.as_ref().map_or(&[], |board| &board.columns),
        },
    };
    let background = Background {
        snoozes,
        ..Background::since(context.at)
    };
    Ok(Standup::of(snapshot, subject, team.norms(), background))
}

/// Adds a standup's blockers to the census of the same work, and gives its call.
pub(super) fn count_blockers(standup: Standup, census: &mut Census) -> Health {
    census.set_blocked(standup.work.blockers.iter().map(|blocked| &blocked.item));
    standup.health
}
