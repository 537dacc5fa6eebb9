//! What each sprint held at any moment, and how it ended.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Add;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::portion::Portion;
use crate::{
    Category, History, Key, Level, Points, ShortHistory, Snapshot, Sprint, SprintId, SprintState,
};

/// The items that were ever in each sprint.
pub struct Ledger<'a> {
    members: BTreeMap<SprintId, Vec<&'a ShortHistory>>,
    unknown_plans: &'a BTreeSet<SprintId>,
}

/// An item's place in a sprint at one moment.
#[derive(Debug, Clone, Copy)]
pub(super) struct Holding<'a> {
    pub short_history: &'a ShortHistory,
    pub category: Category,
    pub points: Option<Points>,
    /// It was not in the sprint at the start.
    pub added: bool,
}

/// Some work, counted both ways.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Amount {
    pub items: usize,
    pub points: Points,
    /// How many of the items have no estimate.
    pub unestimated: usize,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Unit {
    Points,
    Items,
}

/// What a sprint holds at one moment. Work that was dropped as won't do is not held.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "SprintTally")]
pub struct Tally {
    pub done: Amount,
    pub in_progress: Amount,
    pub not_started: Amount,
    /// The part of the other three that joined after the start.
    pub added: Amount,
}

/// How a closed sprint ended. What it committed to has the estimates of its start, the rest those of its close.
/// Where its source keeps no history and it ended unwatched, all but `done` are null.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SprintResult {
    #[serde(default)]
    pub id: SprintId,
    pub name: String,
    #[schemars(with = "crate::schema::Time")]
    pub start: Timestamp,
    #[schemars(with = "crate::schema::Time")]
    pub closed: Timestamp,
    pub committed: Option<Amount>,
    /// The part of that which was done, so no added work is in it.
    #[serde(default)]
    pub committed_done: Option<Amount>,
    pub added: Option<Amount>,
    /// Committed to, then taken out or dropped.
    pub removed: Option<Amount>,
    pub done: Amount,
    pub carried_over: Option<Amount>,
}

impl<'a> Ledger<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let mut members: BTreeMap<SprintId, Vec<&ShortHistory>> = BTreeMap::new();
        let mut has_parts = false;
        for short_history in snapshot.short_histories() {
            for sprint in short_history.sprints() {
                let members = members.entry(sprint).or_default();
                if members
                    .last()
                    .is_none_or(|last| last.key != short_history.key)
                {
                    members.push(short_history);
                    has_parts = has_parts || short_history.position().part_of().is_some();
                }
            }
        }
        // A sub-task is inside its parent's estimate.
        for members in members.values_mut().filter(|_| has_parts) {
            let keys: HashSet<&Key> = members
                .iter()
                .map(|short_history| &short_history.key)
                .collect();
            members.retain(|short_history| {
                short_history
                    .position()
                    .part_of()
                    .is_none_or(|whole| !keys.contains(whole))
            });
        }
        Self {
            members,
            unknown_plans: &snapshot.unknown_plans,
        }
    }

    /// Whether we know what a sprint held, and not only what it finished.
    pub fn knows_plan_of(&self, sprint: &Sprint) -> bool {
        !self.unknown_plans.contains(&sprint.id)
    }

    pub fn tally(&self, sprint: &Sprint, time: Timestamp) -> Tally {
        Tally::of(self.holdings(sprint, time))
    }

    /// What a sprint began with and no longer held at `time`. Nothing, if it had not begun.
    pub fn removed(&self, sprint: &Sprint, time: Timestamp) -> Amount {
        self.amount(sprint, Portion::Removed, time)
    }

    /// The items that a sprint held at `from`, and that were taken out or dropped by `to`.
    pub fn lost(&self, sprint: &Sprint, from: Timestamp, to: Timestamp) -> Vec<&'a Key> {
        self.left(sprint, from, to)
            .map(|holding| &holding.short_history.key)
            .collect()
    }

    pub fn holds_open(&self, sprint: &Sprint, time: Timestamp, key: &Key) -> bool {
        self.holdings(sprint, time)
            .any(|it| it.short_history.key == *key && it.category.is_open())
    }

    /// `None` unless the sprint is closed and has dates.
    pub fn result(&self, sprint: &Sprint) -> Option<SprintResult> {
        self.result_at(sprint, sprint.finished()?)
    }

    /// How a sprint would have ended, had it closed at this time.
    pub(super) fn result_at(&self, sprint: &Sprint, closed: Timestamp) -> Option<SprintResult> {
        let start = sprint.start?;
        let last = self.tally(sprint, closed);
        let known = |amount| self.knows_plan_of(sprint).then_some(amount);
        Some(SprintResult {
            id: sprint.id,
            name: sprint.name.clone(),
            start,
            closed,
            committed: known(self.amount(sprint, Portion::Committed, closed)),
            committed_done: known(self.amount(sprint, Portion::CommittedDone, closed)),
            added: known(last.added),
            removed: known(self.removed(sprint, closed)),
            done: last.done,
            carried_over: known(last.open()),
        })
    }

    pub(super) fn amount(&self, sprint: &Sprint, portion: Portion, time: Timestamp) -> Amount {
        let each = self.portion(sprint, portion, time).map(Holding::amount);
        each.fold(Amount::default(), Add::add)
    }

    /// As it stood at `time`. What was committed to has the estimates of the start.
    pub(super) fn portion(
        &self,
        sprint: &Sprint,
        portion: Portion,
        time: Timestamp,
    ) -> impl Iterator<Item = Holding<'a>> {
        let counted_at = match portion {
            Portion::Committed | Portion::CommittedDone => sprint.start,
            Portion::Removed => sprint.start.filter(|start| *start <= time),
            _ => Some(time),
        };
        let held = counted_at
            .into_iter()
            .flat_map(move |at| self.holdings(sprint, at));
        held.filter(move |holding| {
            let at_the_end = || Holding::of(holding.short_history, sprint, time);
            match portion {
                Portion::All | Portion::Committed => true,
                Portion::Done => holding.was_finished_in(sprint, time),
                Portion::Open => !holding.was_finished_in(sprint, time),
                Portion::InProgress => holding.category == Category::InProgress,
                Portion::NotStarted => holding.category == Category::Proposed,
                Portion::Added => holding.added,
                Portion::CommittedDone => {
                    at_the_end().is_some_and(|it| it.category == Category::Done)
                }
                Portion::Removed => at_the_end().is_none(),
                Portion::Blocked | Portion::Timed | Portion::Epics => false,
            }
        })
    }

    pub(super) fn holdings(
        &self,
        sprint: &Sprint,
        time: Timestamp,
    ) -> impl Iterator<Item = Holding<'a>> {
        self.members
            .get(&sprint.id)
            .into_iter()
            .flatten()
            .filter_map(move |short_history| Holding::of(short_history, sprint, time))
    }

    /// What a sprint held at `from` and no longer held at `to`.
    pub(super) fn left(
        &self,
        sprint: &Sprint,
        from: Timestamp,
        to: Timestamp,
    ) -> impl Iterator<Item = Holding<'a>> {
        self.holdings(sprint, from)
            .filter(move |holding| Holding::of(holding.short_history, sprint, to).is_none())
    }

    /// What a sprint held at `to` and had not held at `from`.
    pub(super) fn joined(
        &self,
        sprint: &Sprint,
        from: Timestamp,
        to: Timestamp,
    ) -> impl Iterator<Item = Holding<'a>> {
        self.left(sprint, to, from)
    }
}

impl<'a> Holding<'a> {
    fn of(short_history: &'a ShortHistory, sprint: &Sprint, time: Timestamp) -> Option<Self> {
        let then = short_history
            .was_in(sprint.id, time)
            .then(|| short_history.position_at(time))?;
        let added = sprint
            .start
            .is_some_and(|start| !short_history.was_in(sprint.id, start));
        let is_held = then.category != Category::Removed
            && !matches!(then.level, Level::Epic | Level::Record);
        is_held.then_some(Self {
            short_history,
            category: then.category,
            points: then.points,
            added,
        })
    }

    /// Those whose histories the snapshot has, in rank order.
    pub(super) fn ranked(
        holdings: impl Iterator<Item = Self>,
        snapshot: &Snapshot,
    ) -> Vec<(&History, Self)> {
        let holdings: HashMap<&Key, Self> = holdings
            .map(|holding| (&holding.short_history.key, holding))
            .collect();
        snapshot
            .histories()
            .filter_map(|history| Some((history, *holdings.get(&history.item.key)?)))
            .collect()
    }

    pub(super) fn amount(self) -> Amount {
        Amount::of_one(self.points)
    }

    /// Where a closed sprint has no dates, work counts as finished in the last sprint that held it.
    fn was_finished_in(self, sprint: &Sprint, time: Timestamp) -> bool {
        let is_undated = sprint.state == SprintState::Closed && sprint.finished().is_none();
        let item = self.short_history;
        let last = || item.sprints().filter(|id| item.was_in(*id, time)).max();
        self.category == Category::Done && (!is_undated || last() == Some(sprint.id))
    }
}

impl SprintResult {
    /// All that it is known to have held at its close.
    pub fn held(&self) -> Amount {
        self.done + self.carried_over.unwrap_or_default()
    }
}

impl Tally {
    pub(super) fn of<'a>(holdings: impl IntoIterator<Item = Holding<'a>>) -> Self {
        let mut tally = Self::default();
        for holding in holdings {
            let part = match holding.category {
                Category::Done => &mut tally.done,
                Category::InProgress => &mut tally.in_progress,
                _ => &mut tally.not_started,
            };
            *part = *part + holding.amount();
            if holding.added {
                tally.added = tally.added + holding.amount();
            }
        }
        tally
    }

    pub fn open(&self) -> Amount {
        self.in_progress + self.not_started
    }

    pub fn held(&self) -> Amount {
        self.done + self.open()
    }

    /// `12 of 40 points done`.
    pub fn progress(&self) -> String {
        let unit = self.held().unit();
        format!(
            "{} of {} done",
            self.done.number(unit),
            self.held().words(unit)
        )
    }
}

impl Amount {
    pub(super) fn of_one(points: Option<Points>) -> Self {
        Self {
            items: 1,
            points: points.unwrap_or_default(),
            unestimated: usize::from(points.is_none()),
        }
    }

    /// Points, unless they are missing from most of the items.
    pub fn unit(self) -> Unit {
        if self.points > Points::ZERO && self.unestimated * 2 <= self.items {
            Unit::Points
        } else {
            Unit::Items
        }
    }

    pub fn number(self, unit: Unit) -> f64 {
        match unit {
            Unit::Points => self.points.as_f64(),
            Unit::Items => self.items as f64,
        }
    }

    /// `40 points`, `1 item`.
    pub fn words(self, unit: Unit) -> String {
        unit.words(self.number(unit))
    }
}

impl Add for Amount {
    type Output = Self;

    fn add(self, more: Self) -> Self {
        Self {
            items: self.items + more.items,
            points: self.points + more.points,
            unestimated: self.unestimated + more.unestimated,
        }
    }
}

impl Unit {
    /// `40 points`, `1 item`.
    pub fn words(self, number: f64) -> String {
        format!("{number} {}", self.noun(number))
    }

    /// As it follows this number.
    pub fn noun(self, number: f64) -> &'static str {
        if number == 1.0 {
            self.as_str().trim_end_matches('s')
        } else {
            self.as_str()
        }
    }

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}
