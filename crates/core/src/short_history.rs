//! The way that an item went: all that sprint and flow figures go by, and far quicker to read than its history.

use compact_str::CompactString;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{
    Category, Change, History, Item, Key, Level, Milestones, Points, Sprint, SprintId, State,
    Visibility,
};

/// The store keeps this by the order of its fields and variants, so a change to it needs a migration.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShortHistory {
    pub key: Key,
    /// Oldest first, beginning with how the item was created.
    turns: Vec<Turn>,
    pub ever: Signs,
}

/// What an item has had at any time. Rules read the history of only those with a sign that matters to them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signs {
    pub labels: Vec<CompactString>,
    pub flag: bool,
    pub link: bool,
    pub due_date: bool,
    pub high_priority: bool,
}

/// Where an item stood at one moment.
#[derive(Debug, Clone, Copy)]
pub struct Position<'a> {
    pub category: Category,
    pub type_name: &'a str,
    pub level: Level,
    pub points: Option<Points>,
    pub parent: Option<&'a Key>,
}

/// An unbroken time in one state.
#[derive(Debug, Clone, Copy)]
pub struct Stay<'a> {
    pub state: &'a str,
    pub category: Category,
    pub entered: Timestamp,
    /// `None` while it lasts.
    pub left: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Turn {
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    at: Timestamp,
    to: Became,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
enum Became {
    State(CompactString, Category),
    Type(CompactString, Level),
    Thousandths(Option<i64>),
    ChildOf(Option<Key>),
    InSprint(SprintId),
    OutOfSprint(SprintId),
    /// From its source. It is the last turn.
    Gone,
}

impl ShortHistory {
    /// Works back from the item as it is, so it agrees with [`History::item_at`] even where events are missing.
    pub fn of(history: &History) -> Self {
        let mut item = history.item.clone();
        let mut turns = Vec::new();
        let mut ever = Signs::default();
        ever.note(&item);
        for event in history.events.iter().rev() {
            let mut turn = |to| {
                turns.push(Turn {
                    at: event.at.max(item.created),
                    to,
                })
            };
            match &event.change {
                Change::State { to, .. } => {
                    turn(Became::state(&item.state));
                    if to.category != item.category() {
                        turn(Became::state(to));
                    }
                }
                Change::Type { .. } => turn(Became::item_type(&item)),
                Change::Points { .. } => turn(Became::points(&item)),
                Change::Parent { .. } => turn(Became::child(&item)),
                Change::Sprints { from, .. } => {
                    item.sprints
                        .iter()
                        .filter(|id| !from.contains(id))
                        .for_each(|id| turn(Became::InSprint(*id)));
                    from.iter()
                        .filter(|id| !item.sprints.contains(id))
                        .for_each(|id| turn(Became::OutOfSprint(*id)));
                }
                _ => {}
            }
            event.change.undo(&mut item);
            ever.note(&item);
        }
        let at_first = [Became::state(&item.state), Became::item_type(&item)].into_iter();
        let at_first = at_first
            .chain(item.points.is_some().then(|| Became::points(&item)))
            .chain(item.parent.is_some().then(|| Became::child(&item)))
            .chain(item.sprints.iter().copied().map(Became::InSprint));
        turns.extend(at_first.map(|to| Turn {
            at: item.created,
            to,
        }));
        turns.reverse();
        if history.item.visibility == Visibility::Gone {
            let last = history.events.last().map(|event| event.at);
            turns.push(Turn {
                at: last.unwrap_or(item.updated).max(item.created),
                to: Became::Gone,
            });
        }
        Self {
            key: item.key,
            turns,
            ever,
        }
    }

    /// `None` if the item did not exist yet. Its signs stay as they are.
    pub fn rewound(mut self, time: Timestamp) -> Option<Self> {
        // Most have not changed since, which the last turn alone shows.
        if self.has_turned_since(time) {
            let kept = self.turns.partition_point(|turn| turn.at <= time);
            self.turns.truncate(kept);
        }
        (!self.turns.is_empty()).then_some(self)
    }

    /// Gives each state the category that `count` makes of its name and the category it has.
    pub(crate) fn recount(&mut self, count: impl Fn(&str, Category) -> Category) {
        for turn in &mut self.turns {
            if let Became::State(name, category) = &mut turn.to {
                *category = count(name, *category);
            }
        }
    }

    /// For work that has left its team. It counts as dropped from when the last of these sprints no longer held it.
    pub fn drop_after(&mut self, sprints: &[Sprint]) {
        let exits = self
            .turns
            .iter()
            .filter(|it| matches!(it.to, Became::OutOfSprint(_)));
        let still_in = sprints
            .iter()
            .filter(|it| self.was_in(it.id, Timestamp::MAX));
        let ends = still_in.filter_map(|it| it.end?.checked_add(SignedDuration::from_secs(1)).ok());
        let times = exits.map(|it| it.at).chain(ends);
        self.drop_at(times.fold(self.created(), Timestamp::max));
    }

    /// Work that vanished unfinished counts as dropped from then on.
    pub fn drop_if_gone(&mut self) {
        if let Some(at) = self.gone().filter(|_| self.position().category.is_open()) {
            self.drop_at(at);
        }
    }

    pub fn created(&self) -> Timestamp {
        self.turns[0].at
    }

    /// When it was found to be gone from its source.
    pub fn gone(&self) -> Option<Timestamp> {
        let last = self.turns.last()?;
        (last.to == Became::Gone).then_some(last.at)
    }

    fn drop_at(&mut self, at: Timestamp) {
        self.turns.retain(|turn| turn.at <= at);
        let state = self.stays().last().map_or("", |stay| stay.state).into();
        self.turns.push(Turn {
            at,
            to: Became::State(state, Category::Removed),
        });
    }

    pub fn forget_sprints(&mut self) {
        self.turns
            .retain(|turn| !matches!(turn.to, Became::InSprint(_) | Became::OutOfSprint(_)));
    }

    pub fn has_turned_since(&self, time: Timestamp) -> bool {
        self.turns.last().is_some_and(|turn| turn.at > time)
    }

    pub fn position(&self) -> Position<'_> {
        self.position_at(Timestamp::MAX)
    }

    /// Changes made at that very instant included.
    pub fn position_at(&self, time: Timestamp) -> Position<'_> {
        let mut position = Position {
            category: Category::Proposed,
            type_name: "",
            level: Level::Standard,
            points: None,
            parent: None,
        };
        for turn in self.until(time) {
            match turn {
                Became::State(_, category) => position.category = *category,
                Became::Type(name, level) => (position.type_name, position.level) = (name, *level),
                Became::Thousandths(points) => {
                    position.points = points.map(Points::from_thousandths)
                }
                Became::ChildOf(parent) => position.parent = parent.as_ref(),
                Became::InSprint(_) | Became::OutOfSprint(_) | Became::Gone => {}
            }
        }
        position
    }

    pub fn was_in(&self, sprint: SprintId, time: Timestamp) -> bool {
        self.until(time).fold(false, |is_in, turn| match turn {
            Became::InSprint(id) => is_in || *id == sprint,
            Became::OutOfSprint(id) => is_in && *id != sprint,
            _ => is_in,
        })
    }

    /// Once for each time that it joined one.
    pub fn sprints(&self) -> impl Iterator<Item = SprintId> {
        self.turns.iter().filter_map(|turn| match turn.to {
            Became::InSprint(id) => Some(id),
            _ => None,
        })
    }

    /// Oldest first. There is at least one.
    pub fn stays(&self) -> impl Iterator<Item = Stay<'_>> + Clone {
        let entries = self.turns.iter().filter_map(|turn| match &turn.to {
            Became::State(name, category) => Some((name.as_str(), *category, turn.at)),
            _ => None,
        });
        let mut entries = entries.peekable();
        std::iter::from_fn(move || {
            let (state, category, entered) = entries.next()?;
            Some(Stay {
                state,
                category,
                entered,
                left: entries.peek().map(|(.., at)| *at),
            })
        })
    }

    pub fn milestones(&self) -> Milestones {
        let mut stays = self.stays();
        let first = stays.next().expect("a course begins with a state");
        stays.fold(
            Milestones::at_first(first.entered, first.category),
            |so_far, stay| so_far.moved(stay.entered, stay.category),
        )
    }

    fn until(&self, time: Timestamp) -> impl Iterator<Item = &Became> {
        self.turns
            .iter()
            .take_while(move |turn| turn.at <= time)
            .map(|turn| &turn.to)
    }
}

impl<'a> Position<'a> {
    /// The item that this one is a part of, if it is a sub-task.
    pub fn part_of(self) -> Option<&'a Key> {
        self.parent.filter(|_| self.level == Level::Subtask)
    }
}

impl Signs {
    fn note(&mut self, item: &Item) {
        for label in &item.labels {
            if !self.labels.iter().any(|known| known == label) {
                self.labels.push(label.into());
            }
        }
        self.flag |= item.flagged;
        self.link |= !item.links.is_empty();
        self.due_date |= item.due.is_some();
        self.high_priority |= item.urgency().is_high();
    }
}

impl Became {
    fn state(state: &State) -> Self {
        Self::State(state.name.as_str().into(), state.category)
    }

    fn item_type(item: &Item) -> Self {
        Self::Type(item.item_type.name.as_str().into(), item.item_type.level)
    }

    fn points(item: &Item) -> Self {
        Self::Thousandths(item.points.map(Points::thousandths))
    }

    fn child(item: &Item) -> Self {
        Self::ChildOf(item.parent.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Actor, Event, ItemType};

    fn second(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    /// Some events are lost, as they are from a source's history.
    fn random_history(random: &mut fastrand::Rng) -> History {
        let categories = [
            Category::Proposed,
            Category::InProgress,
            Category::Done,
            Category::Removed,
        ];
        let mut item = Item::new(
            "A-1".parse().unwrap(),
            "Work",
            State::new("New", Category::Proposed),
            second(2),
        );
        let mut events = Vec::new();
        let mut at = 2;
        for _ in 0..random.u8(..20) {
            let old = item.clone();
            at += random.i64(0..2);
            match random.u8(..5) {
                0 => item.state = State::new(format!("State {at}"), categories[random.usize(..4)]),
                1 => {
                    item.item_type =
                        ItemType::new("Other", [Level::Epic, Level::Subtask][random.usize(..2)])
                }
                2 => item.points = random.bool().then(|| Points::whole(random.u32(..9))),
                3 => item.parent = random.bool().then(|| "A-2".parse().unwrap()),
                _ => item.sprints = (0..3).filter(|_| random.bool()).map(SprintId).collect(),
            }
            let changes = Change::between(&old, &item)
                .into_iter()
                .filter(|_| random.u8(..8) > 0);
            events.extend(changes.map(|change| Event {
                at: second(at),
                actor: Actor::system(),
                change,
            }));
        }
        History { item, events }
    }

    #[test]
    fn a_short_history_agrees_with_its_history_at_every_moment() {
        for seed in 0..300 {
            let history = random_history(&mut fastrand::Rng::with_seed(seed));
            for time in (0..24).map(second) {
                let then = history.clone().rewound(time);
                let short_history = ShortHistory::of(&history).rewound(time);
                assert_eq!(then.is_some(), short_history.is_some(), "seed {seed}");
                let Some((then, short_history)) = then.zip(short_history) else {
                    continue;
                };
                let item = &then.item;
                let at = short_history.position();
                assert_eq!(
                    (
                        at.category,
                        at.level,
                        at.points,
                        at.parent,
                        short_history.milestones()
                    ),
                    (
                        item.category(),
                        item.item_type.level,
                        item.points,
                        item.parent.as_ref(),
                        then.milestones()
                    ),
                    "seed {seed}"
                );
                let mut sprints = (0..3).map(SprintId);
                assert!(
                    sprints.all(|id| short_history.was_in(id, time) == item.sprints.contains(&id)),
                    "seed {seed}"
                );
            }
        }
    }
}
