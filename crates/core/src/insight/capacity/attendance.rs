//! How much of a team is there to work.

use jiff::ToSpan;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::period::Period;
use crate::Calendar;
use crate::insight::statistics::rounded;

/// Everyone counts alike, so that nobody is scored.
#[derive(Debug, Clone, Default)]
pub struct Attendance {
    pub members: Vec<Member>,
}

#[derive(Debug, Clone)]
pub struct Member {
    pub name: String,
    /// The first and last day of each absence. They may overlap.
    pub absences: Vec<(Date, Date)>,
}

/// Someone who misses part of a sprint.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "AwayFromSprint")]
pub struct Away {
    pub name: String,
    pub working_days: f64,
}

impl Attendance {
    /// A period's working days, less the team's share of those that its members miss.
    pub(super) fn days(&self, period: Period, calendar: &Calendar) -> f64 {
        let missed = self
            .members
            .iter()
            .map(|member| member.days_missed(period, calendar));
        let share = missed.sum::<f64>() / self.members.len().max(1) as f64;
        (period.days(calendar) - share).max(0.0)
    }

    pub(super) fn away(&self, period: Period, calendar: &Calendar) -> Vec<Away> {
        let away = self.members.iter().map(|member| Away {
            name: member.name.clone(),
            working_days: rounded(member.days_missed(period, calendar), 1),
        });
        away.filter(|away| away.working_days > 0.0).collect()
    }
}

impl Member {
    fn days_missed(&self, period: Period, calendar: &Calendar) -> f64 {
        let mut absences = self.absences.clone();
        absences.sort_unstable();
        let mut counted_to = period.start;
        let mut days = 0.0;
        for (first, last) in absences {
            let from = calendar.start_of(first).max(counted_to);
            let back = calendar.start_of(last.saturating_add(1.day()));
            if let Some(missed) = period.within(from, back) {
                days += period.days_in(missed, calendar);
                counted_to = missed.end;
            }
        }
        days
    }
}
