//! Iterations as sprints. Nobody starts or closes one, so they go by the calendar.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp, ToSpan};
use scrumline_core::{Calendar, Change, History, Sprint, SprintId, SprintState};
use scrumline_source::number_for;

use crate::layout::Layout;

pub(crate) fn id_of(layout: &Layout, iteration: &str) -> SprintId {
    SprintId(number_for(&format!("{} {iteration}", layout.id)))
}

/// In order of their start. Closed ones among `stored` stay, unless others have taken their days.
pub(crate) fn of(
    layout: &Layout,
    stored: &[Sprint],
    calendar: &Calendar,
    now: Timestamp,
) -> Vec<Sprint> {
    let mut sprints = Vec::new();
    for iteration in layout.iterations() {
        let start = calendar.start_of(iteration.start_date);
        let days = i64::from(iteration.duration.max(1)).days();
        let end = calendar.start_of(iteration.start_date.saturating_add(days))
            - SignedDuration::from_secs(1);
        let closed = Sprint {
            state: SprintState::Closed,
            start: Some(start),
            end: Some(end),
            closed: Some(end),
            ..Sprint::future(id_of(layout, &iteration.id), &iteration.title)
        };
        sprints.push(closed.rewound(now));
    }
    let is_free = |old: &Sprint| {
        sprints
            .iter()
            .all(|it| it.id != old.id && (it.end < old.start || old.end < it.start))
    };
    let kept = Vec::from_iter(
        stored
            .iter()
            .filter(|old| old.state == SprintState::Closed && is_free(old))
            .cloned(),
    );
    sprints.extend(kept);
    sprints.sort_by_key(|sprint| sprint.start);
    sprints
}

/// Saving the list of iterations in a certain way gives each a new id. This finds the new ones by their first days.
pub(crate) fn successors(stored: &[Sprint], sprints: &[Sprint]) -> BTreeMap<SprintId, SprintId> {
    let is_among = |sprint: &Sprint, all: &[Sprint]| all.iter().any(|it| it.id == sprint.id);
    let successor = |old: &Sprint| {
        sprints
            .iter()
            .find(|it| it.start == old.start && !is_among(it, stored))
    };
    let vanished = stored.iter().filter(|old| !is_among(old, sprints));
    vanished
        .filter_map(|old| Some((old.id, successor(old)?.id)))
        .collect()
}

pub(crate) fn renumber(history: &mut History, successors: &BTreeMap<SprintId, SprintId>) {
    let renumber = |ids: &mut Vec<SprintId>| {
        ids.iter_mut()
            .for_each(|id| *id = *successors.get(id).unwrap_or(id));
        ids.sort_unstable();
    };
    renumber(&mut history.item.sprints);
    for event in &mut history.events {
        if let Change::Sprints { from, to } = &mut event.change {
            renumber(from);
            renumber(to);
        }
    }
}
