//! The standup's health call, and the one sentence that goes with it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::flow::{Breach, Flow};
use super::memory::Gravity;
use super::sorting::Work;
use crate::insight::{Amount, Call, Forecast, Forecaster, NoForecast, Obstacle, Tally};
use crate::{Calendar, Points, Snapshot, Sprint, SprintState, text};

/// Fewer than one in this many started items may be silent on a board that is on track.
const SILENT_AMONG: usize = 5;
/// The share of a sprint's work by which it may trail the clock before its good outlook needs explaining.
const TRAILING: f64 = 0.35;
/// A team delivers if it usually finishes this share of a sprint.
const MOST: f64 = 0.8;
const PARTLY_SEEN: &str = "not all of the team's work can be seen";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Health {
    pub call: Call,
    /// One sentence with at most two figures, in our own words only, with no final full stop.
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
    /// Items that it began with and that were taken out or dropped, and their points.
    #[serde(default)]
    pub removed_items: usize,
    #[serde(default)]
    pub removed_points: Points,
}

impl Health {
    pub(super) fn of_sprint(
        snapshot: &Snapshot,
        sprint: &Sprint,
        work: &Work,
        calendar: &Calendar,
    ) -> Self {
        let forecaster = Forecaster::for_sprint(sprint, snapshot, calendar);
        let at = sprint.finished().unwrap_or(snapshot.at);
        let holds = forecaster.ledger.tally(sprint, at);
        let removed = forecaster.ledger.removed(sprint, at);
        let judged = match forecaster.try_forecast(sprint, at) {
            _ if snapshot.unseen.hides_work_in(sprint) => {
                Self::called(Call::Unknown, PARTLY_SEEN.to_owned())
            }
            _ if sprint.state == SprintState::Closed => Self::called(
                Call::Unknown,
                format!("the sprint has closed, with {}", holds.progress()),
            ),
            Ok(forecast) => Self {
                probability: Some(forecast.probability),
                expected_share: Some(forecast.expected_share),
                ..Self::called(forecast.call, outlook(&forecast, sprint, removed))
            },
            Err(NoForecast {
                obstacle, reason, ..
            }) => match obstacle {
                Obstacle::Empty => Self::called(Call::AtRisk, reason),
                Obstacle::Ended | Obstacle::Unseen => Self::called(Call::Unknown, reason),
                // Blockers are evidence of trouble, but their absence is none of being on time.
                Obstacle::Undated => match Stuck::of(work).call() {
                    Call::OnTrack | Call::Unknown => Self::called(Call::Unknown, reason),
                    call => Self::called(
                        call,
                        format!(
                            "{}, and started work is blocked or silent",
                            holds.progress()
                        ),
                    ),
                },
            },
        };
        let today = calendar.date(snapshot.at);
        let running_until = sprint.end.filter(|_| sprint.state == SprintState::Active);
        Self {
            days_left: running_until
                .map(|end| calendar.working_days_after(today, calendar.last_day(end))),
            added_items: holds.added.items,
            added_points: holds.added.points,
            removed_items: removed.items,
            removed_points: removed.points,
            ..judged
        }
    }

    /// With no sprint to finish, health is how much of the started work is stuck.
    pub(super) fn of_flow(snapshot: &Snapshot, work: &Work, flow: &Flow) -> Self {
        if snapshot.unseen.hides_flow() {
            return Self::called(Call::Unknown, PARTLY_SEEN.to_owned());
        }
        let stuck = Stuck::of(work);
        let has_emergency = work
            .attention
            .iter()
            .any(|it| it.gravity() == Gravity::Emergency);
        match stuck.call() {
            call @ (Call::AtRisk | Call::OffTrack) => Self::called(call, stuck.words()),
            _ if has_emergency => Self::called(
                Call::AtRisk,
                "an incident or a top-priority bug has not been started".to_owned(),
            ),
            _ if flow.columns.iter().any(Breach::is_over) => Self::called(
                Call::AtRisk,
                "more is under way than the board's limits allow".to_owned(),
            ),
            call => Self::called(call, stuck.words()),
        }
    }

    /// A team that works in sprints gets no call while none is running.
    pub fn between_sprints() -> Self {
        Self::called(Call::Unknown, "no sprint is running".to_owned())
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
            removed_items: 0,
            removed_points: Points::ZERO,
        }
    }
}

fn outlook(forecast: &Forecast, sprint: &Sprint, removed: Amount) -> String {
    let Forecast { holds, unit, .. } = forecast;
    let progress = match sprint.state {
        SprintState::Future => format!(
            "the sprint is yet to begin with its {}",
            holds.held().words(*unit)
        ),
        _ => holds.progress(),
    };
    let is_much_removed = removed.number(*unit) * 2.0 >= holds.held().number(*unit);
    let is_trailing = forecast.elapsed - done_share(holds) > TRAILING;
    let mostly_delivers = forecast.usual_share.is_some_and(|share| share >= MOST);
    let ahead = match forecast.call {
        Call::OnTrack if is_much_removed => ", but only after much of the plan was taken out",
        _ if holds.open().items == 0 => "",
        Call::OnTrack if is_trailing && mostly_delivers => ", but this team usually catches up",
        Call::OnTrack if forecast.is_on_track_by_record() => {
            ", so it may be close, but this team usually delivers"
        }
        Call::OnTrack => ", and most or all of the work should get finished",
        Call::AtRisk if is_trailing && mostly_delivers => {
            ", so much is left to the last days, though this team usually delivers"
        }
        Call::Unknown => ", and it is too early to tell how it will end",
        Call::AtRisk => ", and some of the work may not get finished",
        Call::OffTrack => ", and much of the work is unlikely to get finished",
    };
    progress + ahead
}

fn done_share(holds: &Tally) -> f64 {
    let unit = holds.held().unit();
    holds.done.number(unit) / holds.held().number(unit)
}

/// A count of the started work. Silence that is usual at an item's age is not being stuck.
struct Stuck {
    started: usize,
    blocked: usize,
    silent: usize,
}

impl Stuck {
    fn of(work: &Work) -> Self {
        Self {
            started: work.in_progress.len() + work.blockers.len(),
            blocked: work.blockers.iter().filter(|it| !it.is_silent()).count(),
            silent: work
                .blockers
                .iter()
                .filter(|it| it.is_silent() && !it.is_young)
                .count(),
        }
    }

    /// One more stuck item never makes it better, and one more that moves never makes it worse.
    fn call(&self) -> Call {
        let stuck = self.blocked + self.silent;
        if self.started == 0 {
            Call::Unknown
        } else if stuck > 1 && stuck * 2 >= self.started {
            Call::OffTrack
        } else if self.blocked > 0 || self.silent * SILENT_AMONG >= self.started {
            Call::AtRisk
        } else {
            Call::OnTrack
        }
    }

    fn words(&self) -> String {
        let started = text::count(self.started, "started item");
        let stuck = self.blocked + self.silent;
        let how = match (self.blocked, self.silent) {
            _ if self.started == 0 => return "no work is under way".to_owned(),
            (0, 0) => return format!("{started}, and nothing is stuck"),
            (_, 0) => "blocked",
            (0, _) => "silent",
            _ => "blocked or silent",
        };
        format!(
            "{stuck} of {started} {} {how}",
            if stuck == 1 { "is" } else { "are" }
        )
    }
}
