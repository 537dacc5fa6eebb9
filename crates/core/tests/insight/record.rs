//! Builds small records by hand. January 2027: the 4th, 11th, 18th and 25th are Mondays.

use std::sync::LazyLock;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use scrumline_core::blocker::BlockerRules;
use scrumline_core::team::Norms;
use scrumline_core::*;

pub static CALENDAR: LazyLock<Calendar> = LazyLock::new(|| Calendar::new(TimeZone::UTC, &[], &[]));
static RULES: LazyLock<BlockerRules> = LazyLock::new(BlockerRules::default);

pub fn norms() -> Norms<'static> {
    Norms {
        calendar: &CALENDAR,
        rules: &RULES,
    }
}

/// Days before the 1st and after the 31st run into other months.
pub fn jan(day: i64, hour: i64) -> Timestamp {
    "2027-01-01T00:00Z".parse::<Timestamp>().unwrap()
        + SignedDuration::from_hours((day - 1) * 24 + hour)
}

pub fn key(number: u32) -> Key {
    format!("PAY-{number}").parse().unwrap()
}

/// Two weeks from midnight on that day, closed on time.
pub fn sprint(id: i64, first_day: i64) -> Sprint {
    let start = Some(jan(first_day, 0));
    let end = Some(jan(first_day + 14, 0));
    Sprint {
        state: SprintState::Closed,
        start,
        end,
        closed: end,
        ..Sprint::future(SprintId(id), format!("Sprint {id}"))
    }
}

/// The record as it was known at `at`.
pub fn snapshot(
    at: Timestamp,
    sprints: &[Sprint],
    work: impl IntoIterator<Item = Work>,
) -> Snapshot {
    Snapshot::new(
        Timestamp::MAX,
        sprints.to_vec(),
        work.into_iter().map(|work| work.0).collect(),
    )
    .rewound(at)
}

#[derive(Clone)]
pub struct Work(pub History);

/// Ana's, and long in the backlog.
pub fn work(number: u32) -> Work {
    let item = Item::new(
        key(number),
        "Some work",
        State::new("To Do", Category::Proposed),
        jan(-300, 0),
    );
    Work(History {
        item: Item {
            assignee: Some(Actor::person("Ana")),
            ..item
        },
        events: Vec::new(),
    })
}

impl Work {
    /// As it has been since its creation.
    pub fn with(mut self, set: impl FnOnce(&mut Item)) -> Self {
        set(&mut self.0.item);
        self
    }

    pub fn edit(mut self, at: Timestamp, edit: impl FnOnce(&mut Item)) -> Self {
        let old = self.0.item.clone();
        edit(&mut self.0.item);
        let changes = Change::between(&old, &self.0.item).into_iter();
        self.0.events.extend(changes.map(|change| Event {
            at,
            actor: Actor::person("Ana"),
            change,
        }));
        self
    }

    pub fn points(self, points: u32) -> Self {
        self.with(|item| item.points = Some(Points::whole(points)))
    }

    pub fn planned(self, sprint: i64) -> Self {
        self.with(|item| item.sprints.push(SprintId(sprint)))
    }

    pub fn joins(self, at: Timestamp, sprint: i64) -> Self {
        self.edit(at, |item| item.sprints.push(SprintId(sprint)))
    }

    pub fn moved(self, at: Timestamp, name: &str, category: Category) -> Self {
        self.edit(at, |item| item.state = State::new(name, category))
    }

    pub fn started(self, at: Timestamp) -> Self {
        self.moved(at, "Doing", Category::InProgress)
    }

    pub fn done(self, at: Timestamp) -> Self {
        self.moved(at, "Done", Category::Done)
    }

    pub fn blocked_by(self, at: Timestamp, number: u32) -> Self {
        self.edit(at, |item| {
            item.links.push(Link::new(Relation::BlockedBy, key(number)))
        })
    }

    pub fn child_of(self, number: u32) -> Self {
        self.with(|item| item.parent = Some(key(number)))
    }

    pub fn of_type(self, name: &str, level: Level) -> Self {
        self.with(|item| item.item_type = ItemType::new(name, level))
    }

    pub fn priority(self, name: &str) -> Self {
        self.with(|item| item.priority = Some(Priority::named(name)))
    }
}

pub fn numbers<'a>(cards: impl IntoIterator<Item = &'a insight::ItemSummary>) -> Vec<u32> {
    cards.into_iter().map(|card| card.key.number()).collect()
}
