//! The standup's health call.

use serde::Serialize;

use super::Blocked;
use crate::blocker::Severity;
use crate::{Calendar, Category, History, Points, Snapshot, Sprint, text};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Health {
    pub call: Call,
    /// In our own words only, with no full stop.
    pub reason: String,
    /// Working days after today, up to the sprint's last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days_left: Option<usize>,
    /// Items that joined the sprint after it started, and their points.
    pub added_items: usize,
    pub added_points: Points,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    OnTrack,
    AtRisk,
    OffTrack,
}

impl Health {
    pub(super) fn of_sprint(snapshot: &Snapshot, sprint: &Sprint, blockers: &[Blocked], calendar: &Calendar) -> Self {
        let counts = |history: &&History| {
            snapshot.whole_of(&history.item).is_none() && history.item.category() != Category::Removed
        };
        let held: Vec<_> = snapshot.in_sprint(sprint.id).filter(counts).collect();
        let done = held.iter().filter(|history| history.item.category() == Category::Done).count();
        let elapsed = sprint.start.zip(sprint.end).map_or(0.0, |(start, end)| {
            (calendar.working_time(start, snapshot.at).days() / calendar.working_time(start, end).days())
                .clamp(0.0, 1.0)
        });
        let behind = elapsed - done as f64 / held.len() as f64;
        let call = match behind {
            0.4.. => Call::OffTrack,
            _ if behind >= 0.2 || blockers.iter().any(is_critical) => Call::AtRisk,
            _ => Call::OnTrack,
        };
        let joined_late = |history: &&&History| {
            sprint
                .start
                .is_some_and(|start| history.item_at(start).is_none_or(|item| !item.sprints.contains(&sprint.id)))
        };
        let added = held.iter().filter(joined_late);
        let today = calendar.date(snapshot.at);
        Self {
            call,
            reason: format!(
                "{done} of {} done, {}",
                text::count(held.len(), "item"),
                text::count(blockers.len(), "blocker")
            ),
            days_left: sprint.end.map(|end| calendar.working_days_after(today, calendar.date(end))),
            added_items: added.clone().count(),
            added_points: added.filter_map(|history| history.item.points).sum(),
        }
    }

    /// With no sprint to finish, health is how much of the started work is stuck.
    pub(super) fn of_flow(moving: usize, blockers: &[Blocked]) -> Self {
        let started = moving + blockers.len();
        let critical = blockers.iter().filter(|blocked| is_critical(blocked)).count();
        let call = match blockers.len() {
            0 => Call::OnTrack,
            _ if critical > 1 && critical * 2 >= started => Call::OffTrack,
            _ => Call::AtRisk,
        };
        let reason = format!("{} of {} blocked or silent", blockers.len(), text::count(started, "started item"));
        Self { call, reason, days_left: None, added_items: 0, added_points: Points::ZERO }
    }
}

fn is_critical(blocked: &Blocked) -> bool {
    blocked.blocker.severity == Severity::Critical
}

impl Call {
    pub fn label(self) -> &'static str {
        match self {
            Self::OnTrack => "✅ On Track",
            Self::AtRisk => "⚠️ At Risk",
            Self::OffTrack => "🚨 Off Track",
        }
    }
}
