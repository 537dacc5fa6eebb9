//! When a body of work will be finished, by Monte Carlo on the team's daily throughput.

use std::collections::HashSet;

use jiff::ToSpan;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::flow::{self, Delivery, FEWEST_TO_LEARN_FROM};
use super::pace::{self, Pace};
use super::statistics::rounded;
use crate::calendar::days_late;
use crate::{Calendar, Category, History, Item, Key, Snapshot};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finish {
    pub name: String,
    /// `None` for the backlog, which has no beginning to count from.
    pub done: Option<usize>,
    pub remaining: usize,
    #[schemars(with = "Option<crate::schema::Day>")]
    pub due: Option<Date>,
    /// For a release that has no date of its own: of the items that name it, the one whose due date is latest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due_from: Option<Key>,
    /// Calendar days since it was due, if that has passed and work remains.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days_late: Option<usize>,
    /// If all of the team's throughput goes to this. `None` with nothing left, or too little finished to go by.
    pub dates: Option<FinishDates>,
    /// If it gets only as much as it has been getting. `None` also when that is the same.
    pub dates_at_own_pace: Option<FinishDates>,
    /// The slower of the two, whose `p85` is the date to quote.
    pub quote: Option<FinishDates>,
}

/// A date is `None` if it is more than five years off.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FinishDates {
    #[schemars(with = "Option<crate::schema::Day>")]
    pub p50: Option<Date>,
    #[schemars(with = "Option<crate::schema::Day>")]
    pub p85: Option<Date>,
    /// That the work is finished by its due date.
    pub probability: Option<f64>,
    /// How many items are finished by the due date.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fit: Option<Fit>,
    pub items_per_day: f64,
    pub days_sampled: usize,
}

/// At least this many items, with 50% and 85% confidence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Fit {
    pub p50: usize,
    pub p85: usize,
}

impl Finish {
    /// For all open work.
    pub fn of_backlog(
        name: &str,
        due: Option<Date>,
        snapshot: &Snapshot,
        calendar: &Calendar,
    ) -> Self {
        let remaining = flow::counted_short_histories(snapshot)
            .filter(|short_history| short_history.position().category.is_open())
            .count();
        Self::of_remaining(name, remaining, |_| true, due, snapshot, calendar)
    }

    /// For all that is under an Epic, through any Features between.
    pub fn of_epic(epic: &Item, snapshot: &Snapshot, calendar: &Calendar) -> Self {
        let within =
            |history: &History| ancestors(&history.item, snapshot).any(|item| item.key == epic.key);
        Self::of(
            &format!("{} {}", epic.key, epic.shown_title()),
            within,
            epic.due,
            snapshot,
            calendar,
        )
    }

    /// For the items that are `within` an Epic or a release.
    pub fn of(
        name: &str,
        within: impl Fn(&History) -> bool,
        due: Option<Date>,
        snapshot: &Snapshot,
        calendar: &Calendar,
    ) -> Self {
        let work: Vec<&Item> = flow::counted(snapshot)
            .filter(|it| within(it))
            .map(|it| &it.item)
            .collect();
        let keys: HashSet<&Key> = work.iter().map(|item| &item.key).collect();
        let remaining = work.iter().filter(|item| item.category().is_open()).count();
        let done = Some(
            work.iter()
                .filter(|item| item.category() == Category::Done)
                .count(),
        );
        Self {
            done,
            ..Self::of_remaining(
                name,
                remaining,
                |key| keys.contains(key),
                due,
                snapshot,
                calendar,
            )
        }
    }

    fn of_remaining(
        name: &str,
        remaining: usize,
        is_own: impl Fn(&Key) -> bool,
        due: Option<Date>,
        snapshot: &Snapshot,
        calendar: &Calendar,
    ) -> Self {
        let all = flow::deliveries(snapshot, calendar);
        let own: Vec<_> = all
            .iter()
            .copied()
            .filter(|delivery| is_own(&delivery.short_history.key))
            .collect();
        let today = calendar.date(snapshot.at);
        let simulate = |deliveries: &[Delivery]| {
            (remaining > 0 && deliveries.len() >= FEWEST_TO_LEARN_FROM).then(|| {
                FinishDates::simulate(
                    &daily_throughput(deliveries, snapshot, calendar),
                    remaining,
                    due,
                    today,
                    calendar,
                )
            })
        };
        let dates = simulate(&all);
        let dates_at_own_pace = (own.len() < all.len()).then(|| simulate(&own)).flatten();
        Self {
            name: name.to_owned(),
            done: None,
            remaining,
            due,
            due_from: None,
            days_late: due
                .filter(|_| remaining > 0)
                .and_then(|due| days_late(due, today)),
            dates,
            dates_at_own_pace,
            quote: dates
                .into_iter()
                .chain(dates_at_own_pace)
                .min_by(|a, b| a.items_per_day.total_cmp(&b.items_per_day)),
        }
    }
}

/// An item's parent, that one's parent, and so on. Bounded, because imported parents may form a cycle.
pub(super) fn ancestors<'a>(item: &Item, snapshot: &'a Snapshot) -> impl Iterator<Item = &'a Item> {
    let parent_of = |item: &Item| {
        snapshot
            .get(item.parent.as_ref()?)
            .map(|history| &history.item)
    };
    std::iter::successors(parent_of(item), move |item| parent_of(item)).take(10)
}

/// Items done on each working day of the flow window, since the first of them began.
fn daily_throughput(
    deliveries: &[Delivery],
    snapshot: &Snapshot,
    calendar: &Calendar,
) -> Vec<usize> {
    let began = deliveries
        .iter()
        .map(|it| it.started.unwrap_or(it.finished))
        .min()
        .unwrap_or(snapshot.at);
    let from = began.max(flow::window_start(calendar, snapshot.at));
    let finished = deliveries.iter().map(|delivery| delivery.finished);
    pace::count_by_day(finished, from, snapshot.at, calendar)
}

impl FinishDates {
    fn simulate(
        days: &[usize],
        remaining: usize,
        due: Option<Date>,
        today: Date,
        calendar: &Calendar,
    ) -> Self {
        let pace = Pace::of(days);
        let needed = pace.days_for(remaining);
        let date_at = |percent| {
            today
                .series(1.day())
                .skip(1)
                .filter(|date| calendar.is_working_day(*date))
                .nth(needed.at_most(percent)? - 1)
        };
        let by_due = due.map(|due| pace.items_in(calendar.working_days_after(today, due)));
        Self {
            p50: date_at(50),
            p85: date_at(85),
            probability: by_due.as_ref().map(|items| items.chance_of(remaining)),
            fit: by_due.map(|items| Fit {
                p50: items.at_least(50),
                p85: items.at_least(85),
            }),
            items_per_day: rounded(pace.items_per_day(), 2),
            days_sampled: days.len(),
        }
    }
}
