//! The dates by which a team finishes its part of some work, and by which several teams have all finished theirs.

use jiff::ToSpan;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::insight::flow::{self, Delivery, FEWEST_TO_LEARN_FROM};
use crate::insight::pace::{self, Outcomes, Pace};
use crate::insight::statistics::rounded;
use crate::{Calendar, Snapshot};

/// Calendar days in five years.
const FARTHEST: usize = 1827;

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

/// How one team's part could go, at one pace.
pub(super) struct Futures<'a> {
    pub dates: FinishDates,
    remaining: usize,
    /// In working days after `today`.
    needed: Outcomes,
    today: Date,
    calendar: &'a Calendar,
}

impl<'a> Futures<'a> {
    /// `None` with too few deliveries to go by.
    pub fn of(
        deliveries: &[Delivery],
        remaining: usize,
        due: Option<Date>,
        snapshot: &Snapshot,
        calendar: &'a Calendar,
    ) -> Option<Self> {
        if deliveries.len() < FEWEST_TO_LEARN_FROM {
            return None;
        }
        let today = calendar.date(snapshot.at);
        let days = daily_throughput(deliveries, snapshot, calendar);
        let pace = Pace::of(&days);
        let needed = pace.days_for(remaining);
        let date_at = |percent| {
            today
                .series(1.day())
                .skip(1)
                .filter(|date| calendar.is_working_day(*date))
                .nth(needed.at_most(percent)? - 1)
        };
        let by_due = due.map(|due| pace.items_in(calendar.working_days_after(today, due)));
        let dates = FinishDates {
            p50: date_at(50),
            p85: date_at(85),
            probability: by_due.as_ref().map(|items| items.chance_of(remaining)),
            fit: by_due.map(|items| Fit {
                p50: items.at_least(50),
                p85: items.at_least(85),
            }),
            items_per_day: rounded(pace.items_per_day(), 2),
            days_sampled: days.len(),
        };
        Some(Self {
            dates,
            remaining,
            needed,
            today,
            calendar,
        })
    }

    fn chance_by(&self, date: Date) -> f64 {
        let days = self.calendar.working_days_after(self.today, date);
        1.0 - self.needed.chance_of(days + 1)
    }

    /// `None` if it has room to spare, which no other team can use and so cannot be added to theirs.
    fn fit_if_short(&self) -> Option<Fit> {
        self.dates.fit.filter(|fit| fit.p50 <= self.remaining)
    }
}

impl FinishDates {
    /// When all of the teams have finished. Each has its own luck, so this is often later than the slowest one's date.
    pub(super) fn of_all<'a>(teams: impl Iterator<Item = &'a Futures<'a>>) -> Option<Self> {
        let teams = Vec::from_iter(teams);
        if let [] | [_] = teams[..] {
            return teams.first().map(|only| only.dates);
        }
        let today = teams.iter().map(|team| team.today).max()?;
        let days = Vec::from_iter(today.series(1.day()).skip(1).take(FARTHEST));
        let chance_by = |date| {
            teams
                .iter()
                .map(|team| team.chance_by(date))
                .product::<f64>()
        };
        let date_at = |chance| days.get(days.partition_point(|day| chance_by(*day) < chance));
        let dates = || teams.iter().map(|team| team.dates);
        let probability: Option<f64> = dates().map(|it| it.probability).product();
        let fits: Option<Vec<Fit>> = teams.iter().map(|team| team.fit_if_short()).collect();
        Some(Self {
            p50: date_at(0.5).copied(),
            p85: date_at(0.85).copied(),
            probability: probability.map(|chance| rounded(chance, 4)),
            fit: fits.into_iter().flatten().reduce(|one, other| Fit {
                p50: one.p50 + other.p50,
                p85: one.p85 + other.p85,
            }),
            items_per_day: rounded(dates().map(|it| it.items_per_day).sum(), 2),
            days_sampled: dates().map(|it| it.days_sampled).min()?,
        })
    }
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
