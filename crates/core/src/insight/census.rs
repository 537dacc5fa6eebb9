//! The items behind each figure. A figure is the sum of its items, so the two cannot disagree.

use std::collections::BTreeMap;
use std::ops::Add;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::finish::{is_counted, is_under};
use super::flow;
use super::ledger::{Amount, Holding, Ledger, Unit};
use super::portion::{CountedWork, Portion};
use super::release::{Readiness, holds};
use super::summary::ItemSummary;
use crate::{
    Calendar, Category, Item, Key, Level, Points, ShortHistory, Snapshot, Sprint, SprintState,
};

/// Some work, sorted into the portions that can be told of it.
#[derive(Debug, Clone)]
pub struct Census {
    of: CountedWork,
    /// For a closed sprint, its close.
    pub as_of: Option<Timestamp>,
    portions: BTreeMap<Portion, Vec<Member>>,
}

/// The size of each portion of some work.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "WorkFigures")]
pub struct Figures {
    pub of: CountedWork,
    pub unit: Unit,
    /// A portion that cannot be told, such as the commitment of a sprint with no dates, is left out.
    pub portions: BTreeMap<Portion, Amount>,
}

/// An item, as it was counted.
#[derive(Debug, Clone)]
pub struct Member {
    pub key: Key,
    category: Category,
    points: Option<Points>,
}

impl Census {
    /// As it is `now` or, once closed, as it was at its close.
    pub fn of_sprint(sprint: &Sprint, ledger: &Ledger, now: Timestamp) -> Self {
        let mut wanted = vec![Portion::All, Portion::Done, Portion::Open];
        if sprint.state != SprintState::Closed {
            wanted.extend([Portion::InProgress, Portion::NotStarted]);
        }
        let as_of = sprint.finished();
        if sprint.start.is_some() && (sprint.state == SprintState::Active || as_of.is_some()) {
            wanted.extend([
                Portion::Committed,
                Portion::CommittedDone,
                Portion::Added,
                Portion::Removed,
            ]);
        }
        let members = |portion| {
            let held = ledger.portion(sprint, portion, as_of.unwrap_or(now));
            (portion, held.map(Member::from).collect())
        };
        Self {
            of: CountedWork::Sprint(sprint.id),
            as_of,
            portions: wanted.into_iter().map(members).collect(),
        }
    }

    pub fn of_flow(snapshot: &Snapshot, calendar: &Calendar) -> Self {
        let counted = flow::counted_short_histories(snapshot).map(Member::from);
        let open = counted.filter(|member| member.category.is_open());
        let (started, waiting) = open.partition(|member| member.category == Category::InProgress);
        let deliveries = flow::deliveries(snapshot, calendar);
        let done = deliveries.iter().map(|it| Member::from(it.short_history));
        let timed = deliveries.iter().filter(|it| it.started.is_some());
        let timed = timed.map(|it| Member::from(it.short_history));
        Self {
            of: CountedWork::Flow,
            as_of: None,
            portions: BTreeMap::from([
                (Portion::NotStarted, waiting),
                (Portion::InProgress, started),
                (Portion::Done, done.collect()),
                (Portion::Timed, timed.collect()),
            ]),
        }
    }

    pub fn of_epic(epic: &Key, snapshot: &Snapshot) -> Self {
        Self::of_work(CountedWork::Epic(epic.clone()), snapshot, |item| {
            item.part_of().is_none() && is_under(epic, item, snapshot)
        })
    }

    pub fn of_release(release: &Readiness, snapshot: &Snapshot) -> Self {
        let name = &release.name;
        let mut census = Self::of_work(CountedWork::Release(name.clone()), snapshot, |item| {
            holds(name, item, snapshot)
        });
        let blocked = release
            .blocked
            .iter()
            .filter_map(|stuck| snapshot.get(&stuck.item.key));
        census.set_blocked(blocked.map(|history| &history.item));
        census
    }

    /// What counts as blocked is for a standup or a release to say.
    pub fn set_blocked<'a>(&mut self, items: impl Iterator<Item = &'a Item>) {
        self.portions
            .insert(Portion::Blocked, items.map(Member::from).collect());
    }

    pub fn figures(&self) -> Figures {
        let total = |members: &[Member]| {
            let each = members.iter().map(|member| Amount::of_one(member.points));
            each.fold(Amount::default(), Add::add)
        };
        let portions = self
            .portions
            .iter()
            .map(|(portion, members)| (*portion, total(members)));
        let portions = BTreeMap::from_iter(portions);
        Figures {
            of: self.of.clone(),
            unit: match self.of {
                CountedWork::Sprint(_) => portions[&Portion::All].unit(),
                // Their forecasts go by items.
                CountedWork::Flow | CountedWork::Epic(_) | CountedWork::Release(_) => Unit::Items,
            },
            portions,
        }
    }

    /// Started work first and finished work last. `None` for a portion that cannot be told.
    pub fn members(&self, portion: Portion) -> Option<Vec<&Member>> {
        let mut members = Vec::from_iter(self.portions.get(&portion)?);
        members.sort_by_key(|&it| (it.category != Category::InProgress, it.category, &it.key));
        Some(members)
    }

    fn of_work(of: CountedWork, snapshot: &Snapshot, is_within: impl Fn(&Item) -> bool) -> Self {
        let items = snapshot.in_scope().map(|history| &history.item);
        let items = Vec::from_iter(
            items.filter(|item| item.category() != Category::Removed && is_within(item)),
        );
        let those = |level: Level, is_wanted: fn(Category) -> bool| -> Vec<Member> {
            let is_of_level = |item: &Item| match level {
                Level::Standard => is_counted(item, snapshot, &is_within),
                _ => item.item_type.level == level,
            };
            let wanted = items
                .iter()
                .filter(|item| is_of_level(item) && is_wanted(item.category()));
            wanted.map(|item| Member::from(*item)).collect()
        };
        let portions = BTreeMap::from([
            (Portion::All, those(Level::Standard, |_| true)),
            (
                Portion::Done,
                those(Level::Standard, |it| it == Category::Done),
            ),
            (Portion::Open, those(Level::Standard, |it| it.is_open())),
            (
                Portion::InProgress,
                those(Level::Standard, |it| it == Category::InProgress),
            ),
            (
                Portion::NotStarted,
                those(Level::Standard, |it| it == Category::Proposed),
            ),
            (Portion::Epics, those(Level::Epic, |_| true)),
        ]);
        Self {
            of,
            as_of: None,
            portions,
        }
    }
}

impl Figures {
    /// Nothing, for a portion that cannot be told.
    pub fn amount(&self, portion: Portion) -> Amount {
        self.portions.get(&portion).copied().unwrap_or_default()
    }

    pub fn number(&self, portion: Portion) -> f64 {
        self.amount(portion).number(self.unit)
    }
}

impl Member {
    /// As it stood at `as_of`, or else now, with the estimate that was counted. `snapshot` holds its history.
    pub fn summary(&self, as_of: Option<Timestamp>, snapshot: &Snapshot) -> Option<ItemSummary> {
        let history = snapshot.get(&self.key)?;
        let then = as_of.and_then(|time| history.item_at(time));
        Some(ItemSummary {
            // Today's title is the one that people know it by, and that has lost any restricted text.
            title: history.item.shown_title().to_owned(),
            points: self.points,
            ..ItemSummary::of(then.as_deref().unwrap_or(&history.item), snapshot)
        })
    }
}

impl From<Holding<'_>> for Member {
    fn from(holding: Holding) -> Self {
        Self {
            key: holding.short_history.key.clone(),
            category: holding.category,
            points: holding.points,
        }
    }
}

impl From<&ShortHistory> for Member {
    fn from(short_history: &ShortHistory) -> Self {
        let position = short_history.position();
        Self {
            key: short_history.key.clone(),
            category: position.category,
            points: position.points,
        }
    }
}

impl From<&Item> for Member {
    fn from(item: &Item) -> Self {
        Self {
            key: item.key.clone(),
            category: item.category(),
            points: item.points,
        }
    }
}
