//! Which lanes each layout has, and how many cards each may show.

use jiff::{SignedDuration, Timestamp};
use scrumline_api::backlog::MOST_COUNTED;
use scrumline_core::{Category, Item, ItemQuery, Result, Sprint, SprintChoice, Stage, State};
use scrumline_store::Reader;
use scrumline_store::items::{self, Order, Window};
use scrumline_store::work::Work;

/// All lanes together hold no more cards than this.
const MOST_CARDS: usize = 160;
const MOST_IN_A_LANE: usize = 100;
const FINISHED_WORK_STAYS: SignedDuration = SignedDuration::from_hours(14 * 24);

/// A lane that has been counted but not yet read.
pub(super) struct Outline {
    query: ItemQuery,
    order: Order,
    pub state: Option<State>,
    pub sprint: Option<Sprint>,
    pub total: usize,
}

/// The workflow's states, and any other that an item is in. Removed work has no column.
pub(super) fn columns(
    tx: &Reader,
    work: Work,
    mut query: ItemQuery,
    workflow: &[State],
    now: Timestamp,
) -> Result<Vec<Outline>> {
    query.without_epics |= query.item_type.is_none();
    let is_whole = query.all || in_one_sprint(&query);
    let shown_since = if is_whole {
        Timestamp::MIN
    } else {
        now - FINISHED_WORK_STAYS
    };
    let finished = ItemQuery {
        finished_after: query.finished_after.or(Some(shown_since)),
        ..query.clone()
    };

    let mut found = items::count_by_state(tx, work, &query)?;
    found.retain(|(state, _)| state.category.is_open());
    found.extend(items::count_by_state(tx, work, &finished)?);
    let mut totals: Vec<_> = workflow.iter().map(|state| (state.clone(), 0)).collect();
    for (state, total) in found {
        match totals.iter_mut().find(|(listed, _)| *listed == state) {
            Some(listed) => listed.1 = total,
            None => totals.push((state, total)),
        }
    }
    totals.retain(|(state, _)| state.category != Category::Removed);
    totals.sort_by_key(|(state, _)| state.category);
    let column = |(state, total): (State, usize)| {
        let (query, order) = if state.category.is_open() {
            (&query, Order::Rank)
        } else {
            (&finished, Order::LatestFinished)
        };
        Outline {
            query: query.clone(),
            order,
            state: Some(state),
            sprint: None,
            total,
        }
    };
    Ok(totals.into_iter().map(column).collect())
}

/// One for each of `sprints`, then one for the work that is in none of them.
pub(super) fn sections(
    tx: &Reader,
    work: Work,
    query: &ItemQuery,
    sprints: &[Sprint],
) -> Result<Vec<Outline>> {
    let section = |sprint: Option<&Sprint>| {
        let choice = sprint.map_or(SprintChoice::Unplanned, |sprint| {
            SprintChoice::Id(sprint.id)
        });
        let is_asked_for = query
            .sprint
            .as_ref()
            .is_none_or(|asked| *asked == SprintChoice::Any || *asked == choice);
        let query = ItemQuery {
            sprint: Some(choice),
            ..query.clone()
        };
        let total = if is_asked_for {
            items::count(tx, work, &query)?
        } else {
            0
        };
        Ok(Outline {
            query,
            order: Order::Rank,
            state: None,
            sprint: sprint.cloned(),
            total,
        })
    };
    sprints
        .iter()
        .map(Some)
        .chain([None])
        .map(section)
        .collect()
}

/// Finished work is in it too, unless it is the backlog or a stage of open work.
pub(super) fn list(tx: &Reader, work: Work, mut query: ItemQuery, skip: usize) -> Result<Outline> {
    let is_open_work = query.sprint == Some(SprintChoice::Unplanned)
        || matches!(query.progress, Some(Stage::Proposed | Stage::InProgress));
    let order = if query.finished_after.is_some() || query.progress == Some(Stage::Done) {
        Order::LatestFinished
    } else if is_open_work || in_one_sprint(&query) {
        Order::Rank
    } else {
        Order::Newest
    };
    query.all |= !is_open_work;
    let most = skip.saturating_add(MOST_COUNTED);
    let total = items::count_up_to(tx, work, &query, most)?;
    Ok(Outline {
        query,
        order,
        state: None,
        sprint: None,
        total,
    })
}

/// Short lanes are shown whole, and long ones share what room is left.
pub(super) fn fill(
    tx: &Reader,
    work: Work,
    outlines: &[Outline],
    skip: usize,
) -> Result<Vec<Vec<Item>>> {
    let cards = |most: usize| -> usize { outlines.iter().map(|lane| lane.total.min(most)).sum() };
    let most = (1..=MOST_IN_A_LANE)
        .rfind(|most| cards(*most) <= MOST_CARDS)
        .unwrap_or(1);
    let read = |lane: &Outline| {
        let window = Window {
            state: lane.state.as_ref(),
            order: lane.order,
            skip,
            // Knowing how many are left lets the search stop at the last of them.
            most: most.min(lane.total.saturating_sub(skip)),
        };
        items::matching(tx, work, &lane.query, window)
    };
    outlines.iter().map(read).collect()
}

fn in_one_sprint(query: &ItemQuery) -> bool {
    query
        .sprint
        .as_ref()
        .is_some_and(SprintChoice::is_one_sprint)
}
