//! The standup's health call.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::entries::Blocked;
use crate::blocker::Severity;
use crate::insight::{Call, Forecast, Forecaster, Obstacle};
use crate::{Calendar, Points, Snapshot, Sprint, text};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Health {
    pub call: Call,
    /// In our own words only, with no final full stop.
    pub reason: String,
    /// The forecast's, where there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probability: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_share: Option<f64>,
    /// Working days after today, up to the sprint's last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days_left: Option<usize>,
    /// Items that joined the sprint after it started, and their points.
    pub added_items: usize,
    pub added_points: Points,
}

impl Health {
    pub(super) fn of_sprint(
        snapshot: &Snapshot,
        sprint: &Sprint,
        moving: usize,
        blockers: &[Blocked],
        calendar: &Calendar,
    ) -> Self {
        let forecaster = Forecaster::new(snapshot, calendar);
        let holds = forecaster.ledger.tally(sprint, snapshot.at);
        let judged = match forecaster.try_forecast(sprint, snapshot.at) {
            Ok(Forecast {
                call,
                reason,
                probability,
                expected_share,
                ..
            }) => Self {
                probability: Some(probability),
                expected_share: Some(expected_share),
                ..Self::called(call, reason)
            },
            Err(none) => match none.obstacle {
                Obstacle::Empty => Self::called(Call::AtRisk, none.reason),
                Obstacle::Ended => Self::called(Call::Unknown, none.reason),
                // Blockers are evidence of trouble, but their absence is none of being on time.
                Obstacle::Undated => {
                    let flow = Self::of_flow(moving, blockers);
                    let reason = format!("{}; {}", holds.progress(), flow.reason);
                    Self::called(flow.call.max(Call::Unknown), reason)
                }
            },
        };
        let today = calendar.date(snapshot.at);
        Self {
            days_left: sprint
                .end
                .map(|end| calendar.working_days_after(today, calendar.date(end))),
            added_items: holds.added.items,
            added_points: holds.added.points,
            ..judged
        }
    }

    /// With no sprint to finish, health is how much of the started work is stuck.
    pub(super) fn of_flow(moving: usize, blockers: &[Blocked]) -> Self {
        let started = moving + blockers.len();
        let critical = blockers
            .iter()
            .filter(|blocked| is_critical(blocked))
            .count();
        let call = match blockers.len() {
            0 => Call::OnTrack,
            _ if critical > 1 && critical * 2 >= started => Call::OffTrack,
            _ => Call::AtRisk,
        };
        let reason = match started {
            0 => "no work is under way".to_owned(),
            _ => format!(
                "{} of {} blocked or silent",
                blockers.len(),
                text::count(started, "started item")
            ),
        };
        Self::called(call, reason)
    }

    fn called(call: Call, reason: String) -> Self {
        Self {
            call,
            reason,
            probability: None,
            expected_share: None,
            days_left: None,
            added_items: 0,
            added_points: Points::ZERO,
        }
    }
}

fn is_critical(blocked: &Blocked) -> bool {
    blocked.blocker.severity == Severity::Critical
}
