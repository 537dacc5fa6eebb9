//! What a standup or a board's cards read of a team's record. It is given as stored, to be rewound if need be.

use jiff::Timestamp;
use scrumline_core::insight::sprints_to_learn_from;
use scrumline_core::team::Team;
use scrumline_core::{Key, Level, Result, Snapshot, SprintId};
use scrumline_store::Reader;
use scrumline_store::gather::{Depth, Part};

use super::context::Context;
use super::load::Loader;
use crate::teams::Directory;

/// Which of a team's work to read.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Work<'a> {
    /// What a sprint ever held, and the short histories that its forecast at that time learns from.
    Sprint(SprintId, Timestamp),
    /// Started and still open, or finished after this time.
    UnderWaySince(Timestamp),
    Keys(&'a [Key]),
}

/// With all that judging the work at any time takes: sub-tasks, their parents, and blockers.
pub(crate) fn of_team(
    tx: &Reader,
    directory: &Directory,
    team: &Team,
    work: Work,
    now: Timestamp,
) -> Result<Snapshot> {
    let context = Context::new(directory, team, now);
    let mut loader = Loader::new(tx, &context)?;
    // The source's clock may be ahead of ours, and what it has recorded has happened.
    loader.at = Timestamp::MAX;
    match work {
        Work::Sprint(sprint, as_of) => {
            let earlier = sprints_to_learn_from(&loader.sprints, as_of).into_iter();
            let sprints = Vec::from_iter(earlier.map(|it| it.id).chain([sprint]));
            loader.read_short_histories(&[Part::EverInSprints(&sprints)])?;
            loader.read(&[Part::EverInSprints(&[sprint])], Depth::Full)?;
        }
        Work::UnderWaySince(time) => {
            loader.read(&[Part::Started, Part::FinishedAfter(time)], Depth::Full)?;
        }
        Work::Keys(keys) => loader.read(&[Part::Keys(keys)], Depth::Full)?,
    }
    let wholes = loader.any_keys(|item| item.item_type.level == Level::Standard);
    loader.read(&[Part::ChildrenOf(&wholes)], Depth::Full)?;
    // Only a sprint reports on an Epic's silence.
    if matches!(work, Work::Sprint(..)) {
        loader = loader.under_quiet_epics()?;
    }
    let mut snapshot = loader.snapshot()?;
    snapshot.at = now;
    Ok(snapshot)
}
