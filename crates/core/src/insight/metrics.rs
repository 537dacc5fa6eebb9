//! The figures and series of a delivery dashboard. `docs/insight.md` defines each.

mod burn_up;
mod cumulative_flow;

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::cumulative_flow::FlowDay;
use super::flow::{self, Delivery, UsualStays, in_days};
use super::statistics::{mean, rounded};
use super::{
    Amount, BlockedTime, Forecaster, ItemSummary, Percentiles, SprintResult, Unit,
    sprints_to_learn_from,
};
use crate::team::Norms;
use crate::{Calendar, Category, Key, Snapshot};

pub use self::burn_up::BurnUp;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Metrics {
    /// Where the flow figures begin.
    #[schemars(with = "crate::schema::Time")]
    pub from: Timestamp,
    /// One for each running sprint.
    pub burn_ups: Vec<BurnUp>,
    pub velocity: Velocity,
    pub throughput: Vec<Week>,
    pub cycle_time: CycleTime,
    /// All work in progress, oldest first.
    pub ageing: Vec<Ageing>,
    pub cumulative_flow: Vec<FlowDay>,
    pub time_blocked: BlockedTime,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Velocity {
    pub unit: Unit,
    /// The mean of what the sprints had done at their close.
    pub average: Option<f64>,
    /// The part of all that they held at their close which was still open.
    pub carry_over: Option<f64>,
    /// The last ten closed sprints, oldest first.
    pub sprints: Vec<SprintResult>,
}

/// The last week is the one under way.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "WeekThroughput")]
pub struct Week {
    #[schemars(with = "crate::schema::Day")]
    pub monday: Date,
    pub items: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CycleTime {
    pub days: Option<Percentiles>,
    /// Oldest first.
    pub items: Vec<Cycle>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cycle {
    pub key: Key,
    #[schemars(with = "crate::schema::Time")]
    pub finished: Timestamp,
    pub days: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ageing {
    #[serde(flatten)]
    pub item: ItemSummary,
    /// Working days since it first started.
    pub days: f64,
    pub days_in_state: f64,
    /// Within how many 85% of finished work left this state.
    pub usual_days_in_state: Option<f64>,
}

impl Metrics {
    pub fn of(snapshot: &Snapshot, norms: Norms) -> Self {
        let calendar = norms.calendar;
        let from = flow::window_start(calendar, snapshot.at);
        let forecaster = Forecaster::new(snapshot, calendar);
        let deliveries = flow::deliveries(snapshot, calendar);
        let burn_up = |sprint| BurnUp::of(sprint, snapshot.at, &forecaster, calendar);
        Self {
            from,
            burn_ups: snapshot.running_sprints().filter_map(burn_up).collect(),
            velocity: Velocity::of(&forecaster, snapshot, snapshot.at),
            throughput: weeks(
                &deliveries,
                calendar.date(from),
                calendar.date(snapshot.at),
                calendar,
            ),
            cycle_time: CycleTime::of(&deliveries, calendar),
            ageing: ageing(&deliveries, snapshot, calendar),
            cumulative_flow: cumulative_flow::days(snapshot, from, calendar),
            time_blocked: BlockedTime::of(flow::counted(snapshot), from, snapshot, norms),
        }
    }

    /// The mean of the whole weeks since the first in which anything was finished.
    pub fn weekly_throughput(&self) -> Option<f64> {
        let whole = self
            .throughput
            .split_last()?
            .1
            .iter()
            .skip_while(|week| week.items == 0);
        mean(whole.map(|week| week.items as f64)).map(|mean| rounded(mean, 1))
    }
}

impl Velocity {
    /// Of the sprints closed by `time`.
    pub(super) fn of(forecaster: &Forecaster, snapshot: &Snapshot, time: Timestamp) -> Self {
        let closed = sprints_to_learn_from(&snapshot.sprints, time)
            .into_iter()
            .rev();
        let sprints: Vec<_> = closed
            .filter_map(|sprint| forecaster.ledger.result(sprint))
            .collect();
        let sum = |part: fn(&SprintResult) -> Amount| {
            sprints
                .iter()
                .map(part)
                .fold(Amount::default(), |a, b| a + b)
        };
        let carried = sum(|it| it.carried_over.unwrap_or_default());
        let held = sum(|it| it.carried_over.map(|_| it.held()).unwrap_or_default());
        let unit = sum(SprintResult::held).unit();
        Self {
            unit,
            average: mean(sprints.iter().map(|sprint| sprint.done.number(unit)))
                .map(|mean| rounded(mean, 1)),
            carry_over: (held.number(unit) > 0.0)
                .then(|| rounded(carried.number(unit) / held.number(unit), 4)),
            sprints,
        }
    }
}

impl CycleTime {
    fn of(deliveries: &[Delivery], calendar: &Calendar) -> Self {
        let timed: Vec<_> = deliveries
            .iter()
            .filter_map(|it| Some((it, it.cycle_time(calendar)?)))
            .collect();
        let cycles = timed.iter().map(|(delivery, time)| Cycle {
            key: delivery.short_history.key.clone(),
            finished: delivery.finished,
            days: in_days(*time),
        });
        Self {
            items: cycles.collect(),
            days: Percentiles::of(timed.iter().map(|(_, time)| *time)),
        }
    }
}

fn weeks(deliveries: &[Delivery], first: Date, today: Date, calendar: &Calendar) -> Vec<Week> {
    let done_before =
        |date| deliveries.partition_point(|delivery| calendar.date(delivery.finished) < date);
    let week = |monday: Date| Week {
        monday,
        items: done_before(monday.saturating_add(7.days())) - done_before(monday),
    };
    first
        .series(7.days())
        .take_while(|monday| *monday <= today)
        .map(week)
        .collect()
}

fn ageing(deliveries: &[Delivery], snapshot: &Snapshot, calendar: &Calendar) -> Vec<Ageing> {
    let usual = UsualStays::of(deliveries, calendar);
    let days_since = |time| in_days(calendar.working_time(time, snapshot.at));
    let started =
        flow::counted(snapshot).filter(|history| history.item.category() == Category::InProgress);
    let mut ageing: Vec<_> = started
        .map(|history| {
            let milestones = history.milestones();
            Ageing {
                item: ItemSummary::of(&history.item, snapshot),
                days: days_since(milestones.started.unwrap_or(milestones.category_since)),
                days_in_state: days_since(milestones.state_since),
                usual_days_in_state: usual.limit(&history.item.state).map(in_days),
            }
        })
        .collect();
    ageing.sort_by(|a, b| b.days.total_cmp(&a.days));
    ageing
}
