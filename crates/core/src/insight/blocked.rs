//! Blocked work beyond the standup's view of it: for how long in all, and behind what.

use std::cell::RefCell;
use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ItemSummary;
use super::statistics::rounded;
use crate::blocker::{Blocker, BlockerRules, Cause};
use crate::team::Norms;
use crate::waiting::Wait;
use crate::{Category, History, Item, ShortHistory, Snapshot};

/// A chain of blockers is followed this far.
const LONGEST_CHAIN: usize = 50;

/// The blocker rules, made quick enough to ask of a whole backlog.
pub struct Marks<'a> {
    rules: &'a BlockerRules,
    states: RefCell<BTreeMap<String, bool>>,
}

/// Working days that started items spent declared blocked. Silence is not counted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BlockedTime {
    pub days: f64,
    /// Longest first.
    pub items: Vec<BlockedItem>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BlockedItem {
    #[serde(flatten)]
    pub item: ItemSummary,
    pub days: f64,
}

impl<'a> Marks<'a> {
    pub fn new(rules: &'a BlockerRules) -> Self {
        Self {
            rules,
            states: RefCell::default(),
        }
    }

    /// Whether a flag, a state or a label says that the item is blocked.
    pub fn is_marked(&self, item: &Item) -> bool {
        self.is_blocked_state(&item.state.name)
            || (self.rules.flag && item.flagged)
            || self.rules.blocking_label(item).is_some()
    }

    /// Whether one of them has said so at any time.
    pub fn was_ever_marked(&self, short_history: &ShortHistory) -> bool {
        (self.rules.flag && short_history.ever.flag)
            || short_history
                .ever
                .labels
                .iter()
                .any(|label| self.rules.is_blocking_label(label))
            || short_history
                .stays()
                .any(|stay| self.is_blocked_state(stay.state))
    }

    /// As the standup would report it.
    pub(super) fn blocker(
        &self,
        history: &History,
        snapshot: &Snapshot,
        norms: Norms,
    ) -> Option<Blocker> {
        let can_be =
            history.item.category() == Category::InProgress || self.is_marked(&history.item);
        can_be.then(|| self.rules.blocker(history, snapshot, norms.calendar))?
    }

    pub(super) fn declared_blocker(
        &self,
        history: &History,
        snapshot: &Snapshot,
        norms: Norms,
    ) -> Option<Blocker> {
        self.blocker(history, snapshot, norms)
            .filter(|blocker| blocker.cause != Cause::Silent)
    }

    fn is_blocked_state(&self, name: &str) -> bool {
        let mut states = self.states.borrow_mut();
        match states.get(name) {
            Some(known) => *known,
            None => *states
                .entry(name.to_owned())
                .or_insert(self.rules.is_blocked_state(name)),
        }
    }
}

/// What an item waits on, what that waits on, and so on down to the root blocker.
pub(super) fn chain(item: &Item, snapshot: &Snapshot, rules: &BlockerRules) -> Vec<Wait> {
    let mut chain: Vec<Wait> = Vec::new();
    let mut last = Some(item);
    while let Some(waiting) = last.filter(|_| chain.len() < LONGEST_CHAIN) {
        let is_new =
            |wait: &Wait| wait.key != item.key && chain.iter().all(|known| known.key != wait.key);
        let Some(next) = rules
            .waiting_on(waiting, snapshot)
            .filter(is_new)
            .min_by_key(|wait| wait.is_unseen)
        else {
            break;
        };
        last = snapshot.get(&next.key).map(|history| &history.item);
        chain.push(next);
    }
    chain
}

impl BlockedTime {
    /// From `from` until the snapshot's instant.
    pub(super) fn of<'a>(
        work: impl Iterator<Item = &'a History>,
        from: Timestamp,
        snapshot: &Snapshot,
        norms: Norms,
    ) -> Self {
        let marks = Marks::new(norms.rules);
        let blocked = work.filter_map(|history| {
            let days = rounded(days_blocked(history, from, snapshot, &marks, norms)?, 2);
            (days > 0.0).then(|| BlockedItem {
                item: ItemSummary::of(&history.item, snapshot),
                days,
            })
        });
        let mut items: Vec<_> = blocked.collect();
        items.sort_by(|a, b| b.days.total_cmp(&a.days));
        Self {
            days: rounded(items.iter().map(|blocked| blocked.days).sum(), 2),
            items,
        }
    }
}

fn days_blocked(
    history: &History,
    from: Timestamp,
    snapshot: &Snapshot,
    marks: &Marks,
    norms: Norms,
) -> Option<f64> {
    let from = from.max(history.milestones().started?);
    let mut item = history.item.clone();
    let mut until = snapshot.at;
    let mut days = 0.0;
    let mut later_events = history.split_at(from).1.iter().rev();
    loop {
        let event = later_events.next();
        let blocked_until = match item.category() {
            Category::Done | Category::Removed => None,
            _ if marks.is_marked(&item) => Some(until),
            // For how long an unseen blocker held, if at all, is not known.
            Category::InProgress
                if norms
                    .rules
                    .waiting_on(&item, snapshot)
                    .any(|wait| !wait.is_unseen) =>
            {
                Some(until)
            }
            Category::InProgress => {
                let held = norms
                    .rules
                    .blocking_links(&item)
                    .filter_map(|link| snapshot.get(&link.key));
                held.filter_map(|other| other.milestones().finished).max()
            }
            Category::Proposed => None,
        };
        let since = event.map_or(from, |event| event.at);
        days += blocked_until.map_or(0.0, |end| {
            norms.calendar.working_time(since, end.min(until)).days()
        });
        let Some(event) = event else {
            return Some(days);
        };
        event.change.undo(&mut item);
        until = since;
    }
}
