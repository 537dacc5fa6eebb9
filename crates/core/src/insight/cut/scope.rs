//! Which of some open work may be cut, and in what order.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::blocker::BlockerRules;
use crate::insight::ItemSummary;
use crate::insight::finish::ancestors;
use crate::insight::risk::is_emergency;
use crate::{Category, History, Item, Key, Relation, Snapshot};

/// Open work that is never cut.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Spared {
    #[serde(flatten)]
    pub item: ItemSummary,
    #[serde(flatten)]
    pub ground: Ground,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "why", rename_all = "snake_case")]
pub enum Ground {
    Started,
    /// Of high priority, or an incident.
    Urgent,
    /// It has a date of its own, before the end of the sprint or the date of the release.
    Due,
    /// Work that stays is waiting on it.
    Needed {
        by: Key,
    },
}

pub(super) struct Scope<'a> {
    /// Least valuable first, except that each comes after all that waits on it.
    pub candidates: Vec<&'a Item>,
    pub spared: Vec<Spared>,
    /// For each item, what waits on it.
    waiters: HashMap<&'a Key, Vec<&'a Key>>,
}

impl<'a> Scope<'a> {
    pub(super) fn of(
        open: &[&'a History],
        deadline: Option<Date>,
        snapshot: &'a Snapshot,
        rules: &BlockerRules,
    ) -> Self {
        let waiters = waiters(open, snapshot, rules);
        let mut spared = Vec::new();
        let mut spare = |item, ground| {
            let item = ItemSummary::of(item, snapshot);
            spared.push(Spared { item, ground });
        };
        let mut undecided = Vec::new();
        for history in open {
            match own_ground(history, deadline, snapshot) {
                Some(ground) => spare(&history.item, ground),
                None => undecided.push(&history.item),
            }
        }
        undecided.sort_by_key(|item| Reverse((item.urgency(), item.place())));

        let mut candidates = Vec::new();
        let mut gone: HashSet<&Key> = HashSet::new();
        let needed_by = |item: &Item, gone: &HashSet<&Key>| {
            let mut waiting = waiters.get(&item.key).into_iter().flatten();
            waiting.find(|waiter| !gone.contains(**waiter)).copied()
        };
        while let Some(place) = undecided
            .iter()
            .position(|item| needed_by(item, &gone).is_none())
        {
            let item = undecided.remove(place);
            gone.insert(&item.key);
            candidates.push(item);
        }
        for item in undecided.into_iter().rev() {
            if let Some(by) = needed_by(item, &gone).cloned() {
                spare(item, Ground::Needed { by });
            }
        }
        Self {
            candidates,
            spared,
            waiters,
        }
    }

    /// The first candidate, the first two, and so on.
    pub(super) fn cuts(&self) -> impl Iterator<Item = &[&'a Item]> {
        (1..=self.candidates.len()).map(|count| &self.candidates[..count])
    }

    /// A cut that `is_enough`, without what need not go: a large item at its end can make room for small ones before.
    pub(super) fn trimmed(
        &self,
        cut: &[&'a Item],
        is_enough: impl Fn(&[&Item]) -> bool,
    ) -> Vec<&'a Item> {
        let mut cut = cut.to_vec();
        for place in (0..cut.len()).rev() {
            let item = cut.remove(place);
            if cut.iter().any(|other| self.waits_on(item, other)) || !is_enough(&cut) {
                cut.insert(place, item);
            }
        }
        cut
    }

    fn waits_on(&self, item: &Item, blocker: &Item) -> bool {
        self.waiters
            .get(&blocker.key)
            .is_some_and(|waiters| waiters.contains(&&item.key))
    }
}

fn own_ground(history: &History, deadline: Option<Date>, snapshot: &Snapshot) -> Option<Ground> {
    let item = &history.item;
    let with_parts = || [history].into_iter().chain(snapshot.parts_of(item));
    let is_started = |it: &History| {
        it.milestones().started.is_some()
            || matches!(it.item.category(), Category::InProgress | Category::Done)
    };
    if with_parts().any(is_started) {
        Some(Ground::Started)
    } else if item.urgency().is_high() || is_emergency(item) {
        Some(Ground::Urgent)
    } else {
        let is_due = item
            .due
            .zip(deadline)
            .is_some_and(|(due, deadline)| due < deadline);
        is_due.then_some(Ground::Due)
    }
}

/// What waits on each item of the scope: others in it, work under way outside it, and open work that we cannot see.
fn waiters<'a>(
    open: &[&'a History],
    snapshot: &'a Snapshot,
    rules: &BlockerRules,
) -> HashMap<&'a Key, Vec<&'a Key>> {
    let in_scope: HashSet<&Key> = open.iter().map(|history| &history.item.key).collect();
    let is_under_way = |item: &Item| {
        item.category() == Category::InProgress
            || match snapshot.outsider(&item.key) {
                Some(outsider) => outsider.is_in_running_sprint,
                None => snapshot
                    .running_sprints()
                    .any(|sprint| item.sprints.contains(&sprint.id)),
            }
    };
    let mut waiters: HashMap<&Key, Vec<&Key>> = HashMap::new();
    for History { item, .. } in snapshot
        .everyones()
        .filter(|it| it.item.category().is_open())
    {
        let whole = snapshot.whole_of(item).unwrap_or(item);
        if !in_scope.contains(&whole.key) && !is_under_way(item) {
            continue;
        }
        // What an Epic waits on holds up all that is under it.
        let family = [item].into_iter().chain(ancestors(item, snapshot));
        for link in family.flat_map(|it| rules.blocking_links(it)) {
            let blocker = snapshot
                .get(&link.key)
                .and_then(|it| it.item.part_of())
                .unwrap_or(&link.key);
            if *blocker != whole.key {
                waiters.entry(blocker).or_default().push(&whole.key);
            }
        }
        for link in item
            .links
            .iter()
            .filter(|link| link.relation == Relation::Blocks)
        {
            let is_open = link
                .state
                .as_ref()
                .is_some_and(|state| state.category.is_open());
            if is_open && snapshot.get(&link.key).is_none() {
                waiters.entry(&whole.key).or_default().push(&link.key);
            }
        }
    }
    waiters
}
