//! Whether a sprint will deliver, learned from the team's earlier sprints.

mod allowance;
mod call;
mod model;
mod obstacle;
mod prediction;

use std::cmp::Reverse;

use jiff::{SignedDuration, Timestamp};

use self::model::{Position, Precedent};
use super::statistics::{median, rounded};
use super::{Amount, Ledger, Tally, Unit};
use crate::team::Unseen;
use crate::{Calendar, Key, Snapshot, Sprint, SprintState};

pub(super) use self::allowance::LEAST_PART;
pub(super) use self::model::RECENCY;

pub use self::allowance::Allowance;
pub use self::call::{Call, Thresholds};
pub use self::model::Model;
pub use self::obstacle::{NoForecast, Obstacle};
pub use self::prediction::Forecast;

/// A sprint delivers if all that it finishes, work added later included, comes to this share of what it holds.
/// A hair under 80%, so that 4 of 5 is enough in floats.
pub(super) const DELIVERS: f64 = 0.8 - 1e-9;
pub(super) const SPRINTS_REMEMBERED: usize = 10;
/// Finished work is sometimes reopened or taken out.
const SUREST: f64 = 0.98;
/// A sprint this short is timed by the clock, since it may well run on a weekend.
pub(super) const SHORT_SPRINT: SignedDuration = SignedDuration::from_hours(48);

/// Forecasts any sprint at any time up to the snapshot's, from what was known then.
pub struct Forecaster<'a> {
    pub ledger: Ledger<'a>,
    pub model: Model,
    pub thresholds: Thresholds,
    /// For the sprint that has not begun. Without it, that is forecast as on its first morning.
    pub(super) allowance: Option<Allowance>,
    pub(super) sprints: &'a [Sprint],
    pub(super) calendar: &'a Calendar,
    unseen: &'a Unseen,
}

/// One point in a sprint: all that its forecast goes by, but for what the sprint holds.
pub(super) struct Moment<'a> {
    name: &'a str,
    model: Model,
    thresholds: Thresholds,
    elapsed: f64,
    allowance: Option<Allowance>,
    /// What each earlier sprint held at the same point, and what it had done by its close. Latest first.
    earlier: Vec<(Tally, Amount)>,
    /// The team has closed a sprint, even if none is in `earlier`.
    has_closed_any: bool,
}

/// The last ten sprints that were closed by `time`, latest first.
pub fn sprints_to_learn_from(sprints: &[Sprint], time: Timestamp) -> Vec<&Sprint> {
    let mut closed: Vec<_> = sprints
        .iter()
        .filter(|sprint| sprint.finished().is_some_and(|end| end <= time))
        .collect();
    closed.sort_by_key(|sprint| Reverse((sprint.finished(), sprint.id)));
    closed.truncate(SPRINTS_REMEMBERED);
    closed
}

impl<'a> Forecaster<'a> {
    pub fn new(snapshot: &'a Snapshot, calendar: &'a Calendar) -> Self {
        Self {
            ledger: Ledger::new(snapshot),
            model: Model::FITTED,
            thresholds: Thresholds::FITTED,
            allowance: None,
            sprints: &snapshot.sprints,
            unseen: &snapshot.unseen,
            calendar,
        }
    }

    /// `None` where [`try_forecast`](Self::try_forecast) says why there is none.
    pub fn forecast(&self, sprint: &Sprint, time: Timestamp) -> Option<Forecast> {
        self.try_forecast(sprint, time).ok()
    }

    /// For a sprint that may not have begun, start from [`for_sprint`](Self::for_sprint).
    pub fn try_forecast(&self, sprint: &Sprint, time: Timestamp) -> Result<Forecast, NoForecast> {
        self.forecast_without(sprint, time, &[])
    }

    /// As if these items were taken out of the sprint at `time`.
    pub fn forecast_without(
        &self,
        sprint: &Sprint,
        time: Timestamp,
        without: &[Key],
    ) -> Result<Forecast, NoForecast> {
        let kept = self
            .ledger
            .holdings(sprint, time)
            .filter(|holding| !without.contains(&holding.short_history.key));
        let holds = Tally::of(kept);
        self.moment(sprint, time)
            .and_then(|moment| moment.forecast(holds).ok_or(Obstacle::Empty))
            .map_err(|obstacle| NoForecast::new(sprint, obstacle, holds))
    }

    pub(super) fn moment<'s>(
        &self,
        sprint: &'s Sprint,
        time: Timestamp,
    ) -> Result<Moment<'s>, Obstacle> {
        if self.unseen.hides_work_in(sprint) {
            return Err(Obstacle::Unseen);
        }
        let mut by_clock = 0.0;
        let mut elapsed = 0.0;
        if sprint.state != SprintState::Future {
            let (start, end) = planned(sprint).ok_or(Obstacle::Undated)?;
            if time > end {
                return Err(Obstacle::Ended);
            }
            let length = end.duration_since(start);
            let working_days = |until| self.calendar.working_time(start, until).days();
            by_clock = time.duration_since(start).div_duration_f64(length).max(0.0);
            elapsed = if length <= SHORT_SPRINT || working_days(end) == 0.0 {
                by_clock
            } else {
                working_days(time) / working_days(end)
            };
        }
        let mut closed = sprints_to_learn_from(self.sprints, time);
        closed.retain(|it| it.id != sprint.id);
        let earlier = closed
            .iter()
            .filter_map(|it| self.replay(it, by_clock))
            .collect();
        Ok(Moment {
            name: &sprint.name,
            model: self.model,
            thresholds: self.thresholds,
            elapsed,
            allowance: self
                .allowance
                .filter(|_| sprint.state == SprintState::Future),
            earlier,
            has_closed_any: !closed.is_empty(),
        })
    }

    /// What a closed sprint held when `part` of its planned length had passed, and what it had done by its close.
    pub(super) fn replay(&self, sprint: &Sprint, part: f64) -> Option<(Tally, Amount)> {
        // One that seems to have held only what it finished would teach that every sprint delivers.
        let time = checkpoint(sprint, part).filter(|_| self.ledger.knows_plan_of(sprint))?;
        let closed = sprint.finished()?;
        (time <= closed).then(|| {
            (
                self.ledger.tally(sprint, time),
                self.ledger.tally(sprint, closed).done,
            )
        })
    }
}

impl Moment<'_> {
    /// `None` if the sprint holds nothing.
    pub(super) fn forecast(&self, holds: Tally) -> Option<Forecast> {
        let scale = Scale::of(holds.held())?;
        let elapsed = self.elapsed;
        let mut precedents = Vec::new();
        let mut shares = Vec::new();
        for &(then, delivered) in &self.earlier {
            let Some(share) = scale.share(delivered, then.held()) else {
                continue;
            };
            shares.push(share);
            precedents.push(Precedent {
                open: scale.size(then.open()),
                finished_after: scale.size(delivered) - scale.size(then.done),
                was_idle: is_idle(&then),
            });
        }

        let done = scale.size(holds.done);
        let open = scale.size(holds.open());
        let position = Position {
            elapsed,
            done,
            in_progress: scale.size(holds.in_progress),
            open,
            open_items: holds.open().items,
            added: scale.size(holds.added),
            is_idle: is_idle(&holds),
        };
        let outlook = match self.allowance {
            Some(allowance) => allowance.outlook(holds.open()),
            None => self.model.outlook(position, &precedents),
        };
        let share_at = |probability| {
            rounded(
                (done + open * outlook.quantile(probability)) / (done + open),
                4,
            )
        };
        let missing = DELIVERS * (done + open) - done;
        let probability = if missing > 0.0 {
            outlook.chance_of(missing / open).min(SUREST)
        } else {
            SUREST
        };
        let mut forecast = Forecast {
            name: self.name.to_owned(),
            team: None,
            call: Call::OnTrack,
            reason: String::new(),
            probability: rounded(probability, 4),
            expected_share: share_at(0.5),
            range: [share_at(0.2), share_at(0.8)],
            earlier_sprints: shares.len(),
            earlier_delivered: shares.iter().filter(|share| **share >= DELIVERS).count(),
            usual_share: median(shares).map(|share| rounded(share, 4)),
            elapsed: rounded(elapsed, 4),
            unit: holds.held().unit(),
            holds,
            open_finished: rounded(outlook.quantile(0.5), 4),
            capacity: self.allowance,
        };
        let finished = self
            .earlier
            .iter()
            .map(|(_, delivered)| scale.size(*delivered));
        let load = scale.size(holds.held()) / finished.fold(0.0, f64::max);
        forecast.call = forecast.judge(self.thresholds, load);
        forecast.reason = forecast.explain(if self.has_closed_any {
            "with none of the team's earlier sprints comparable at this point"
        } else {
            "with no earlier sprints to go by"
        });
        Some(forecast)
    }
}

/// The instant at which `part` of a sprint's planned length has passed, by the clock.
pub(super) fn checkpoint(sprint: &Sprint, part: f64) -> Option<Timestamp> {
    let (start, end) = planned(sprint)?;
    let milliseconds = (end.duration_since(start).as_millis_f64() * part).round();
    start
        .checked_add(SignedDuration::from_millis(milliseconds as i64))
        .ok()
}

pub(super) fn planned(sprint: &Sprint) -> Option<(Timestamp, Timestamp)> {
    let start = sprint.start?;
    let after_its_length = || start.checked_add(sprint.length?).ok();
    let end = sprint.end.or_else(after_its_length)?;
    (start < end).then_some((start, end))
}

fn is_idle(tally: &Tally) -> bool {
    tally.done.items + tally.in_progress.items == 0
}

/// Weighs work in the unit that suits what a sprint holds.
#[derive(Clone, Copy)]
pub(super) enum Scale {
    /// An item with no estimate weighs the average of those that have one.
    Points {
        average: f64,
    },
    Items,
}

impl Scale {
    pub(super) fn of(held: Amount) -> Option<Self> {
        (held.items > 0).then(|| match held.unit() {
            Unit::Points => Self::Points {
                average: held.points.as_f64() / (held.items - held.unestimated) as f64,
            },
            Unit::Items => Self::Items,
        })
    }

    /// At most 1, though work added later can make a sprint deliver more than it held.
    pub(super) fn share(self, done: Amount, held: Amount) -> Option<f64> {
        (self.size(held) > 0.0).then(|| (self.size(done) / self.size(held)).min(1.0))
    }

    fn size(self, amount: Amount) -> f64 {
        match self {
            Self::Points { average } => {
                amount.points.as_f64() + average * amount.unestimated as f64
            }
            Self::Items => amount.items as f64,
        }
    }
}
