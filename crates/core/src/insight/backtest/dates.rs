//! Finish dates, tried on a team's own past.

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::coverage::Coverage;
use crate::insight::flow::{self, Delivery, FEWEST_TO_LEARN_FROM};
use crate::insight::pace::{Pace, count_by_day};
use crate::{Calendar, Snapshot};

/// The sizes of work that are tried, in working days at the pace of the time.
const SIZES: [usize; 4] = [10, 20, 40, 60];
/// In working days, as are the next: twelve weeks, like the flow window.
const WINDOW: usize = 60;
const BETWEEN_TRIES: usize = 10;
const LOOKS_BACK: SignedDuration = SignedDuration::from_hours(2 * 365 * 24);

/// Every ten working days, the dates for finishing some more items were worked out from the sixty before.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct DatesTried {
    /// The items were as many as the team had been finishing in this many working days.
    pub working_days: usize,
    #[serde(flatten)]
    pub coverage: Coverage,
}

impl DatesTried {
    /// Over the two years up to the last finished item. Sizes that could never be tried are left out.
    pub fn all(snapshot: &Snapshot, calendar: &Calendar) -> Vec<Self> {
        let deliveries = flow::counted_short_histories(snapshot).filter_map(Delivery::of);
        let mut finished: Vec<Timestamp> = deliveries.map(|delivery| delivery.finished).collect();
        finished.sort_unstable();
        let Some(&last) = finished.last() else {
            return Vec::new();
        };
        finished.retain(|time| last.duration_since(*time) <= LOOKS_BACK);
        let days = count_by_day(finished.iter().copied(), finished[0], last, calendar);
        SIZES
            .into_iter()
            .map(|size| Self::of(size, &days))
            .filter(|it| it.coverage.tried > 0)
            .collect()
    }

    fn of(working_days: usize, days: &[usize]) -> Self {
        let mut coverage = Coverage::default();
        for today in (WINDOW..days.len()).step_by(BETWEEN_TRIES) {
            let past = &days[today - WINDOW..today];
            if past.iter().sum::<usize>() < FEWEST_TO_LEARN_FROM {
                continue;
            }
            let pace = Pace::of(past);
            let items = (pace.items_per_day() * working_days as f64).ceil() as usize;
            let needed = pace.days_for(items);
            let is_met = |percent| {
                let allowed = days[today..].get(..needed.at_most(percent)?)?;
                Some(allowed.iter().sum::<usize>() >= items)
            };
            // Counting work that finished early while its date is still to come would flatter the dates.
            if let (Some(p50), Some(p85)) = (is_met(50), is_met(85)) {
                coverage.count(p50, p85);
            }
        }
        Self {
            working_days,
            coverage,
        }
    }
}
