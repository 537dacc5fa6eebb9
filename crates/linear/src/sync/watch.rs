//! Which held issues get a look of their own, with their relations, where not all can.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;
use scrumline_core::{Category, Held, Item, Key, Sprint, SprintState};

/// The top of the backlog fills a report's list up to this.
const FEWEST_FOR_A_REPORT: usize = 200;
/// From an issue to its blockers and parts, to theirs, to theirs.
const DEPTH: usize = 3;
const MOST_IN_A_TURN: usize = 400;

/// The ids of what a report may tell of: work that is under way, planned or lately finished, and its relatives.
pub(super) fn for_report(
    held: &[(Held, Item)],
    sprints: &[Sprint],
    since: Timestamp,
) -> Vec<String> {
    let is_live = |it: &&Sprint| it.state != SprintState::Closed || it.finished() >= Some(since);
    let live = BTreeSet::from_iter(sprints.iter().filter(is_live).map(|it| it.id));
    let items = || held.iter().map(|(_, item)| item);
    let is_told_of = |item: &&Item| {
        let is_news = item.category().is_finished() && item.updated >= since;
        item.category() == Category::InProgress
            || is_news
            || item.sprints.iter().any(|id| live.contains(id))
    };
    let mut watched = BTreeSet::from_iter(items().filter(is_told_of).map(|item| &item.key));

    let mut relatives: HashMap<&Key, Vec<&Key>> = HashMap::new();
    for item in items() {
        let near = item.blockers().chain(&item.parent);
        relatives.entry(&item.key).or_default().extend(near);
        if let Some(whole) = item.part_of() {
            relatives.entry(whole).or_default().push(&item.key);
        }
    }
    for _ in 0..DEPTH {
        let near = watched
            .iter()
            .filter_map(|key| relatives.get(key))
            .flatten();
        let near = Vec::from_iter(near.copied());
        watched.extend(near);
    }

    let mut others = Vec::from_iter(items().filter(|item| !watched.contains(&item.key)));
    others.sort_unstable_by_key(|item| (item.category().is_finished(), &item.rank));
    let room = FEWEST_FOR_A_REPORT.saturating_sub(watched.len());
    watched.extend(others.into_iter().take(room).map(|item| &item.key));
    let watched = held.iter().filter(|(held, _)| watched.contains(&held.key));
    watched.map(|(held, _)| held.source_id.clone()).collect()
}

/// The ids of this turn's share of the unfinished issues.
pub(super) fn in_turn(held: &[(Held, Item)], turn: usize) -> Vec<String> {
    let open = held.iter().filter(|(_, item)| item.category().is_open());
    let open = Vec::from_iter(open.map(|(held, _)| held.source_id.clone()));
    let share = open
        .chunks(MOST_IN_A_TURN)
        .nth(turn % open.len().div_ceil(MOST_IN_A_TURN).max(1));
    share.unwrap_or_default().to_vec()
}
