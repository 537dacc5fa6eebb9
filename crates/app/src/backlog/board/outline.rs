//! Which lanes each layout has, and how many cards each may show.

use jiff::{SignedDuration, Timestamp};
use scrumline_api::backlog::{Group, MOST_COUNTED};
use scrumline_core::{Category, Item, ItemQuery, Key, Result, Sprint, SprintChoice, Stage, State};
use scrumline_store::Reader;
use scrumline_store::items::{self, Order, Selection, Window};
use scrumline_store::work::Work;

/// All lanes together hold no more cards than this.
const MOST_CARDS: usize = 160;
const MOST_IN_A_LANE: usize = 100;
const FINISHED_WORK_STAYS: SignedDuration = SignedDuration::from_hours(14 * 24);

/// A lane that has been counted but not yet read.
#[derive(Clone)]
pub(super) struct Outline {
    pub query: ItemQuery,
    pub order: Order,
    pub state: Option<State>,
    pub sprint: Option<Sprint>,
    pub group: Option<Group>,
    pub total: usize,
    /// All of its items in order, where dividing it has found them already.
    pub members: Option<Vec<Key>>,
}

impl Outline {
    /// `usual` is its order unless the query has one.
    fn new(query: ItemQuery, usual: Order, total: usize) -> Self {
        Self {
            order: Order::of(&query, usual),
            query,
            state: None,
            sprint: None,
            group: None,
            total,
            members: None,
        }
    }

    pub fn window(&self, skip: usize, most: usize) -> Window<'_> {
        Window {
            state: self.state.as_ref(),
            order: self.order,
            skip,
            most,
        }
    }

    /// The query by which a plain list finds these items and no others.
    pub fn whole(&self) -> ItemQuery {
        let mut query = self.query.clone();
        if let Some(state) = &self.state {
            query.state = Some(state.name.clone());
            query.progress = Some(state.category.into());
            query.finished_after.take_if(|time| *time == Timestamp::MIN);
        } else if !query.reaches_finished() {
            query.open = true;
        }
        query
    }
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
    let is_whole = query.all || query.keys.is_some() || in_one_sprint(&query);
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
        let outline = if state.category.is_open() {
            Outline::new(query.clone(), Order::Rank, total)
        } else {
            Outline::new(finished.clone(), Order::LatestFinished, total)
        };
        Outline {
            state: Some(state),
            ..outline
        }
    };
    Ok(totals.into_iter().map(column).collect())
}

/// One for each of `sprints`, one for each of `other_teams` that holds any of the work, and one for the rest.
pub(super) fn sections(
    tx: &Reader,
    work: Work,
    query: &ItemQuery,
    sprints: &[Sprint],
    other_teams: &[Sprint],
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
            sprint: sprint.cloned(),
            ..Outline::new(query, Order::Rank, total)
        })
    };
    let own = sprints.iter().map(|sprint| section(Some(sprint)));
    let mut all = own.collect::<Result<Vec<_>>>()?;
    let unplanned = section(None)?;
    let shown = all.iter().map(|it| it.total).sum::<usize>() + unplanned.total;
    // One count usually shows that there is nothing to look for.
    if !other_teams.is_empty() && shown < items::count(tx, work, query)? {
        for sprint in other_teams {
            all.extend(Some(section(Some(sprint))?).filter(|it| it.total > 0));
        }
    }
    all.push(unplanned);
    Ok(all)
}

/// All that the sections would hold, as one lane that is yet to be divided and counted.
pub(super) fn open_work(query: ItemQuery) -> Outline {
    Outline::new(query, Order::Rank, 0)
}

/// Finished work is in it too, unless it is the backlog or a stage of open work.
pub(super) fn list(tx: &Reader, work: Work, mut query: ItemQuery, skip: usize) -> Result<Outline> {
    let is_open_work = query.open
        || query.sprint == Some(SprintChoice::Unplanned)
        || matches!(query.progress, Some(Stage::Proposed | Stage::InProgress));
    let order = if query.finished_after.is_some()
        || matches!(query.progress, Some(Stage::Done | Stage::Removed))
    {
        Order::LatestFinished
    } else if is_open_work || in_one_sprint(&query) || query.keys.is_some() {
        Order::Rank
    } else {
        Order::Newest
    };
    query.all |= !is_open_work;
    let total = items::count_up_to(tx, work, &query, skip.saturating_add(MOST_COUNTED))?;
    Ok(Outline::new(query, order, total))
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
    let read = |lane: &Outline| match &lane.members {
        Some(keys) => in_order(tx, &keys[..most.min(keys.len())]),
        // Knowing how many are left lets the search stop at the last of them.
        None => items::matching(
            tx,
            work,
            &lane.query,
            lane.window(skip, most.min(lane.total.saturating_sub(skip))),
        ),
    };
    outlines.iter().map(read).collect()
}

fn in_order(tx: &Reader, keys: &[Key]) -> Result<Vec<Item>> {
    let mut found = items::load(tx, Selection::Keys(keys))?;
    found.sort_by_cached_key(|item| keys.iter().position(|key| *key == item.key));
    Ok(found)
}

fn in_one_sprint(query: &ItemQuery) -> bool {
    query
        .sprint
        .as_ref()
        .is_some_and(SprintChoice::is_one_sprint)
}
