use std::borrow::Cow;

use jiff::Timestamp;

use crate::{Actor, Category, Change, Event, Item, Key, Relation, SprintId, State};

/// An item as it is now, and the events that led there, oldest first.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct History {
    pub item: Item,
    pub events: Vec<Event>,
}

/// When an item passed the points that flow figures are measured from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Milestones {
    /// When it was first in progress.
    pub started: Option<Timestamp>,
    /// When it last became done or removed, if it still is.
    pub finished: Option<Timestamp>,
    /// When it entered its present state.
    pub state_since: Timestamp,
    /// When it entered its present category.
    pub category_since: Timestamp,
    category: Category,
}

/// When a blocker that we do not hold was finished, or else reopened.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct BlockerMove {
    pub at: Timestamp,
    pub finishes: bool,
}

impl History {
    /// A link tells only how its blocker is now, so without these the past would change when that is finished.
    /// A move that is given twice counts once. Of those at one instant, the earlier comes first.
    pub fn add_blocker_moves(&mut self, key: &Key, mut moves: Vec<BlockerMove>) {
        let mut links = self.item.links.iter();
        let link = links.find(|link| link.is(&Relation::BlockedBy, key));
        let Some(mut state) = link.and_then(|link| link.state.clone()) else {
            return;
        };
        moves.sort_by_key(|it| it.at);
        for BlockerMove { at, finishes } in moves.into_iter().rev() {
            let then = self.item_at(at);
            let was_linked = then.is_some_and(|item| item.blockers().any(|it| it == key));
            if !was_linked || finishes != state.category.is_finished() {
                continue;
            }
            let from = if finishes {
                State::new("Open", Category::Proposed)
            } else {
                State::new("Finished", Category::Done)
            };
            let change = Change::BlockerMoved {
                key: key.clone(),
                to: std::mem::replace(&mut state, from.clone()),
                from,
            };
            let is_of_blocker = |it: &Event| matches!(it.change, Change::BlockerMoved { .. });
            let earlier = self.split_at(at).0.iter();
            let place = earlier
                .take_while(|it| it.at < at || !is_of_blocker(it))
                .count();
            let actor = Actor::system();
            self.events.insert(place, Event { at, actor, change });
            self.item.updated = self.item.updated.max(at);
        }
    }

    /// The item as it was at `time`, changes made at that very instant included.
    pub fn item_at(&self, time: Timestamp) -> Option<Cow<'_, Item>> {
        if time < self.item.created {
            return None;
        }
        let (known, later) = self.split_at(time);
        let mut item = Cow::Borrowed(&self.item);
        for event in later.iter().rev() {
            event.change.undo(item.to_mut());
        }
        if item.updated > time {
            item.to_mut().updated = known.last().map_or(self.item.created, |event| event.at);
        }
        Some(item)
    }

    /// All that was known at `time`, and nothing later.
    pub fn rewound(mut self, time: Timestamp) -> Option<Self> {
        if let Cow::Owned(item) = self.item_at(time)? {
            self.item = item;
        }
        self.events.truncate(self.split_at(time).0.len());
        Some(self)
    }

    /// The events up to and including `time`, and those after it.
    pub fn split_at(&self, time: Timestamp) -> (&[Event], &[Event]) {
        self.events
            .split_at(self.events.partition_point(|event| event.at <= time))
    }

    /// Since when `holds` has been true of the item without a break, if it is true now.
    pub fn since(&self, holds: impl Fn(&Item) -> bool) -> Option<Timestamp> {
        if !holds(&self.item) {
            return None;
        }
        let mut item = self.item.clone();
        let began = self.events.iter().rev().find(|event| {
            event.change.undo(&mut item);
            !holds(&item)
        });
        Some(began.map_or(self.item.created, |event| event.at))
    }

    /// The last sign of work on the item itself, or else its creation.
    pub fn last_activity(&self) -> Timestamp {
        let last = self.events.iter().rev().find(|event| event.is_activity());
        last.map_or(self.item.created, |event| event.at)
    }

    /// Whether whoever created it has no write access at its source.
    pub fn is_by_an_outsider(&self) -> bool {
        let mut events = self.events.iter();
        events.any(|event| event.change == Change::Created && event.actor.is_outsider)
    }

    pub fn milestones(&self) -> Milestones {
        Milestones::of(&self.item, &self.events)
    }

    /// Every sprint that the item is or ever was in, in order of id.
    pub fn sprints_ever(&self) -> Vec<SprintId> {
        let mut sprints = self.item.sprints.clone();
        for event in &self.events {
            if let Change::Sprints { from, to } = &event.change {
                sprints.extend(from.iter().chain(to));
            }
        }
        sprints.sort_unstable();
        sprints.dedup();
        sprints
    }
}

impl Milestones {
    /// Only the changes of state among `events` matter.
    pub fn of(item: &Item, events: &[Event]) -> Self {
        let moves = events.iter().filter_map(|event| match &event.change {
            Change::State { from, to } => {
                Some((event.at.max(item.created), from.category, to.category))
            }
            _ => None,
        });
        let mut starts = moves
            .clone()
            .map(|(_, from, _)| from)
            .chain([item.category()]);
        let first = Self::at_first(item.created, starts.next().unwrap_or(item.category()));
        // As in `History::item_at`, a move that was never recorded counts as made at once after the one before it.
        moves
            .zip(starts)
            .fold(first, |so_far, ((at, _, to), next)| {
                so_far.moved(at, to).moved(at, next)
            })
    }

    pub(crate) fn at_first(created: Timestamp, category: Category) -> Self {
        let started = None;
        let finished = None;
        Self {
            started,
            finished,
            state_since: created,
            category_since: created,
            category,
        }
        .moved(created, category)
    }

    pub(crate) fn moved(self, at: Timestamp, to: Category) -> Self {
        let category_since = if to == self.category {
            self.category_since
        } else {
            at
        };
        Self {
            started: self.started.or((to == Category::InProgress).then_some(at)),
            finished: to.is_finished().then_some(category_since),
            state_since: at,
            category_since,
            category: to,
        }
    }
}
