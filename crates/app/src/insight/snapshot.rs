//! What a standup or a board's cards read of a team's record. It is given as stored, to be rewound if need be.

use jiff::Timestamp;
use scrumline_core::insight::{
    could_be_pressing, is_emergency_type, sprints_to_learn_from, undated_to_learn_from,
};
use scrumline_core::item_query::FieldValue;
use scrumline_core::standup::flow_start;
use scrumline_core::team::Team;
use scrumline_core::{Key, Level, Result, Snapshot, SprintId, SprintState};
use scrumline_store::gather::{Depth, Part};
use scrumline_store::items::values;
use scrumline_store::{Reader, pull_requests};

use super::context::Context;
use super::load::Loader;
use crate::teams::Directory;

/// Which of a team's work to read.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Work<'a> {
    /// What these sprints ever held, and the short histories that a forecast at that time learns from;
    /// and what may be pressing in the backlog.
    Sprints(&'a [SprintId], Timestamp),
    /// What is started, pressing or in a pull request, or was finished after `since`; and the short histories of all
    /// open work, and of what shows the team's pace at `as_of`.
    Flow {
        since: Timestamp,
        as_of: Timestamp,
    },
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
        Work::Sprints(reported, as_of) => {
            let earlier = sprints_to_learn_from(&loader.sprints, as_of).into_iter();
            let earlier = earlier.chain(undated_to_learn_from(&loader.sprints));
            let sprints = Vec::from_iter(earlier.map(|it| it.id).chain(reported.iter().copied()));
            loader.read_short_histories(&[Part::EverInSprints(&sprints)])?;
            loader.read(&[Part::EverInSprints(reported)], Depth::Full)?;
        }
        Work::Flow { since, as_of } => {
            loader.read_short_histories(&[Part::Open, Part::FinishedAfter(flow_start(as_of))])?;
            loader.read(&[Part::Started, Part::FinishedAfter(since)], Depth::Full)?;
            // Work may be in a pull request before anyone has moved its card.
            for project in directory.projects_of(team) {
                let named = pull_requests::open_items(tx, &project)?;
                let own = Vec::from_iter(loader.work.among(tx, &named)?);
                loader.read(&[Part::Keys(&own)], Depth::Full)?;
            }
            read_pressing(&mut loader, as_of)?;
        }
        Work::Keys(keys) => loader.read(&[Part::Keys(keys)], Depth::Full)?,
    }
    let wholes = loader.any_keys(|item| item.item_type.level == Level::Standard);
    loader.read(&[Part::ChildrenOf(&wholes)], Depth::Full)?;
    // Only a sprint reports on an Epic's silence.
    if let Work::Sprints(reported, as_of) = work {
        loader = loader.under_quiet_epics()?;
        // The backlog's short histories serve only to find these: a sprint's figures go by its sprints alone.
        let in_sprints = loader.short_histories.len();
        let types = emergency_types(tx, directory, team)?;
        loader.read_short_histories(&[
            Part::OpenAndDueOrOfType(&types),
            // These may have been otherwise at the time.
            Part::UpdatedAfter(as_of),
            Part::FinishedAfter(as_of),
        ])?;
        read_pressing(&mut loader, as_of)?;
        loader.short_histories.truncate(in_sprints);
        let mut sprints = loader.sprints.iter();
        if sprints.any(|it| it.state == SprintState::Future && reported.contains(&it.id)) {
            loader = loader.members(None, as_of)?;
        }
    }
    let mut snapshot = loader.snapshot()?;
    snapshot.at = now;
    Ok(snapshot)
}

/// The team's own names for incidents and bugs.
fn emergency_types(tx: &Reader, directory: &Directory, team: &Team) -> Result<Vec<String>> {
    let mut types = Vec::new();
    for project in directory.projects_of(team) {
        types.extend(
            values::in_use(tx, &project)?
                .into_iter()
                .filter_map(|value| match value {
                    FieldValue::Type(name) if is_emergency_type(&name) => Some(name),
                    _ => None,
                }),
        );
    }
    Ok(types)
}

/// Among the short histories that have been read, the items that could have been trouble at `as_of` with no start.
fn read_pressing(loader: &mut Loader, as_of: Timestamp) -> Result<()> {
    let pressing = loader.short_histories.iter().filter(|it| {
        let was_open = it.position().category.is_open()
            || it.milestones().finished.is_some_and(|at| at > as_of);
        // A high priority alone is nothing to report, and each item that is read brings its chain of blockers.
        let is_emergency_type = || is_emergency_type(it.position_at(as_of).type_name);
        was_open && could_be_pressing(it) && (it.ever.due_date || is_emergency_type())
    });
    let pressing = Vec::from_iter(pressing.map(|it| it.key.clone()));
    loader.read(&[Part::Keys(&pressing)], Depth::BackTo(as_of))
}
