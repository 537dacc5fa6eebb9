use std::borrow::Cow;

use jiff::Timestamp;

use crate::{Category, Change, Event, Item, SprintId};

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
}

impl History {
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
        self.events.split_at(self.events.partition_point(|event| event.at <= time))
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
            Change::State { from, to } => Some((event.at, from.category, to.category)),
            _ => None,
        });
        let first_category = moves.clone().next().map_or(item.category(), |(_, from, _)| from);
        let mut started = (first_category == Category::InProgress).then_some(item.created);
        let (mut state_since, mut category_since) = (item.created, item.created);
        for (at, from, to) in moves {
            state_since = at;
            if from != to {
                category_since = at;
            }
            if to == Category::InProgress {
                started.get_or_insert(at);
            }
        }
        Self { started, finished: item.category().is_finished().then_some(category_since), state_since, category_since }
    }
}
