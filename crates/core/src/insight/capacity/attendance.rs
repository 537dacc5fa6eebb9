//! How much of a team is there to work.

use std::collections::HashSet;

use jiff::ToSpan;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::period::Period;
use crate::absence::Absences;
use crate::insight::statistics::rounded;
use crate::{Actor, Calendar, Snapshot, SprintId};

/// Everyone counts alike, so that nobody is scored.
pub(super) struct Attendance<'a> {
    pub members: Vec<&'a Actor>,
    absences: &'a Absences,
    calendar: &'a Calendar,
}

/// Someone who misses part of a sprint.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "AwayFromSprint")]
pub struct Away {
    pub name: String,
    pub working_days: f64,
}

impl<'a> Attendance<'a> {
    /// The team is whoever has work in one of the `sprints`.
    pub(super) fn of(
        sprints: &[SprintId],
        snapshot: &'a Snapshot,
        absences: &'a Absences,
        calendar: &'a Calendar,
    ) -> Self {
        let work = sprints
            .iter()
            .flat_map(|sprint| snapshot.in_sprint(*sprint));
        let mut members: Vec<&Actor> = Vec::new();
        let mut seen = HashSet::new();
        let assignees = work.filter_map(|history| history.item.assignee.as_ref());
        for assignee in assignees.filter(|assignee| seen.insert(*assignee)) {
            if !members.iter().any(|member| member.is_same_person(assignee)) {
                members.push(assignee);
            }
        }
        Self {
            members,
            absences,
            calendar,
        }
    }

    /// A period's working days, less the team's share of those that its members miss.
    pub(super) fn days(&self, period: Period) -> f64 {
        let missed = self
            .members
            .iter()
            .map(|member| self.days_missed(member, period));
        let share = missed.sum::<f64>() / self.members.len().max(1) as f64;
        (period.days(self.calendar) - share).max(0.0)
    }

    pub(super) fn away(&self, period: Period) -> Vec<Away> {
        let away = self.members.iter().map(|member| Away {
            name: member.name.clone(),
            working_days: rounded(self.days_missed(member, period), 1),
        });
        away.filter(|away| away.working_days > 0.0).collect()
    }

    fn days_missed(&self, member: &Actor, period: Period) -> f64 {
        let missed = self.absences.of(member).filter_map(|absence| {
            let back = absence.until.saturating_add(1.day());
            period.within(
                self.calendar.start_of(absence.from),
                self.calendar.start_of(back),
            )
        });
        missed.map(|part| period.days_in(part, self.calendar)).sum()
    }
}
