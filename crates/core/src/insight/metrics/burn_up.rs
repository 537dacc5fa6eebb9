//! A running sprint's scope and finished work over time.

use jiff::{SignedDuration, Timestamp, ToSpan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::insight::{Forecast, Forecaster, Unit};
use crate::{Calendar, Sprint, SprintId};

/// A sprint that was never closed still gives a series of bounded length.
const MOST_POINTS: usize = 60;
const STEPS_IN_A_SHORT_SPRINT: i32 = 12;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BurnUp {
    #[serde(default)]
    pub id: SprintId,
    pub name: String,
    #[schemars(with = "crate::schema::Time")]
    pub start: Timestamp,
    #[schemars(with = "crate::schema::Time")]
    pub end: Timestamp,
    pub unit: Unit,
    /// The start, each midnight since (each twelfth of a sprint under three days), and now.
    pub series: Vec<Point>,
    pub forecast: Option<Forecast>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Point {
    #[schemars(with = "crate::schema::Time")]
    pub at: Timestamp,
    pub scope: f64,
    pub done: f64,
}

impl BurnUp {
    /// `None` for a sprint with no dates.
    pub(super) fn of(
        sprint: &Sprint,
        now: Timestamp,
        forecaster: &Forecaster,
        calendar: &Calendar,
    ) -> Option<Self> {
        let (start, end) = sprint.start.zip(sprint.end)?;
        let length = end.duration_since(start);
        let steps: Vec<Timestamp> = if length < SignedDuration::from_hours(72) {
            let step = length / STEPS_IN_A_SHORT_SPRINT;
            (1..=STEPS_IN_A_SHORT_SPRINT)
                .filter_map(|nth| start.checked_add(step * nth).ok())
                .collect()
        } else {
            calendar
                .date(start)
                .series(1.day())
                .skip(1)
                .take(MOST_POINTS)
                .map(|date| calendar.start_of(date))
                .collect()
        };
        let times = [start]
            .into_iter()
            .chain(steps)
            .filter(|time| (start..now).contains(time))
            .chain([now]);
        let unit = forecaster.ledger.tally(sprint, now).held().unit();
        let point = |at| {
            let tally = forecaster.ledger.tally(sprint, at);
            Point {
                at,
                scope: tally.held().number(unit),
                done: tally.done.number(unit),
            }
        };
        let series = times.map(point).collect();
        let forecast = forecaster.forecast(sprint, now);
        Some(Self {
            id: sprint.id,
            name: sprint.name.clone(),
            start,
            end,
            unit,
            series,
            forecast,
        })
    }
}
