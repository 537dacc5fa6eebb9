//! The time that a sprint has to work in.

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::insight::forecast::{SHORT_SPRINT, planned};
use crate::{Calendar, Sprint};

const DAY: SignedDuration = SignedDuration::from_hours(24);
const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);
/// A sprint that is started this late still keeps the team's rhythm.
const LATE_START: SignedDuration = SignedDuration::from_hours(3 * 24);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "SprintPeriod")]
pub struct Period {
    #[schemars(with = "crate::schema::Time")]
    pub start: Timestamp,
    #[schemars(with = "crate::schema::Time")]
    pub end: Timestamp,
}

impl Period {
    pub(in crate::insight) fn of(sprint: &Sprint) -> Option<Self> {
        planned(sprint).map(|(start, end)| Self { start, end })
    }

    /// Where a sprint with no dates would fall: after this one, starting on the same day of the week.
    pub(super) fn followed_by(self, length: SignedDuration, now: Timestamp) -> Option<Self> {
        let start = if length <= SHORT_SPRINT {
            self.end.max(now)
        } else {
            let earliest = self.end.max(now).checked_sub(LATE_START).ok()?;
            let weeks = earliest.duration_since(self.start).div_duration_f64(WEEK);
            let later = WEEK.checked_mul(weeks.ceil().max(1.0) as i32)?;
            self.start.checked_add(later).ok()?
        };
        let end = start.checked_add(length).ok()?;
        Some(Self { start, end })
    }

    pub(super) fn length(self) -> SignedDuration {
        self.end.duration_since(self.start)
    }

    /// The part of this that lies between two times.
    pub(super) fn within(self, from: Timestamp, to: Timestamp) -> Option<Self> {
        let start = self.start.max(from);
        let end = self.end.min(to);
        (start < end).then_some(Self { start, end })
    }

    /// Working days, or days by the clock for a sprint so short that it may well run on a weekend.
    pub(in crate::insight) fn days(self, calendar: &Calendar) -> f64 {
        self.days_in(self, calendar)
    }

    /// The days of a `part` of this, counted as its own are.
    pub(super) fn days_in(self, part: Self, calendar: &Calendar) -> f64 {
        if self.length() <= SHORT_SPRINT {
            part.length().div_duration_f64(DAY)
        } else {
            calendar.working_time(part.start, part.end).days()
        }
    }
}
