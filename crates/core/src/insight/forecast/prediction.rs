//! One sprint's forecast: its figures, the call that they lead to, and the reason in plain words.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::allowance::Allowance;
use super::call::{Call, Thresholds};
use crate::insight::ledger::{Tally, Unit};
use crate::insight::statistics::percent;

/// The chance is held down while much work is open. A team's record of delivering makes up for that.
const ON_TRACK_BY_RECORD_FROM: f64 = 0.5;
const EARLY_BEFORE: f64 = 1.0 / 3.0;
const TOO_EARLY_BEFORE: f64 = 0.25;
/// A share this close to the team's usual is the same.
const AS_USUAL: f64 = 0.05;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Forecast {
    /// The sprint's name.
    pub name: String,
    /// Whose it is, in an answer about several teams.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
    pub call: Call,
    /// In our own words only, with no final full stop.
    pub reason: String,
    /// That all the sprint finishes, work added later included, comes to 80% or more of what it holds now.
    pub probability: f64,
    pub expected_share: f64,
    /// The 20th and 80th percentiles of the share.
    pub range: [f64; 2],
    /// The median share of the earlier sprints, each taken at the same point.
    pub usual_share: Option<f64>,
    pub earlier_sprints: usize,
    /// How many of them reached 80%.
    pub earlier_delivered: usize,
    /// The part of the sprint's working time that has passed.
    pub elapsed: f64,
    pub unit: Unit,
    pub holds: Tally,
    /// The part of the open work that is expected to be finished.
    pub open_finished: f64,
    /// What it goes by, for a sprint that has not begun.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capacity: Option<Allowance>,
}

impl Forecast {
    /// `load` is what the sprint holds, as a part of the most that an earlier one finished.
    pub(super) fn judge(&self, thresholds: Thresholds, load: f64) -> Call {
        let on_track_from = if self.has_a_good_record() && load <= 1.0 {
            ON_TRACK_BY_RECORD_FROM
        } else {
            thresholds.on_track_from
        };
        let open = self.holds.open();
        let is_overfull = self.capacity.is_some_and(|it| it.is_exceeded_by(open));
        if self.probability >= on_track_from && !is_overfull {
            Call::OnTrack
        } else if self.is_too_early() {
            Call::Unknown
        } else if self.probability >= thresholds.off_track_below
            || (self.always_carries_over() && !self.is_below_usual())
        {
            // A siren that sounds in every sprint tells a team nothing, so it is kept for the worse ones.
            Call::AtRisk
        } else {
            Call::OffTrack
        }
    }

    /// `why_no_usual` is said where no earlier sprint gives a usual share.
    pub(super) fn explain(&self, why_no_usual: &str) -> String {
        if let Some(Allowance { unit, p50, .. }) = self.capacity {
            return format!(
                "it has not begun, and holds {} against a capacity of {p50}. {}",
                self.holds.open().words(unit),
                self.chance()
            );
        }
        let progress = match self.holds.done.items + self.holds.in_progress.items {
            0 => "nothing started".to_owned(),
            _ => self.holds.progress(),
        };
        let now = format!("{progress} with {} of the time gone", percent(self.elapsed));
        if self.holds.open().items == 0 {
            return now;
        }
        let expected = percent(self.expected_share);
        let outlook = match self.usual_share {
            None if self.call == Call::Unknown => {
                return format!("{now}; too early to tell, {why_no_usual}");
            }
            None => format!("heading for about {expected}, {why_no_usual}"),
            Some(usual) => {
                let comparison = match self.expected_share - usual {
                    _ if self.is_below_usual() => "below",
                    AS_USUAL.. => "above",
                    _ => "close to",
                };
                format!(
                    "heading for about {expected}, {comparison} this team's usual {}",
                    percent(usual)
                )
            }
        };
        format!("{now}; {outlook}. {}", self.chance())
    }

    /// The probability and what it is of, as a sentence with no full stop.
    pub fn chance(&self) -> String {
        let why = match self.is_on_track_by_record() {
            true => ", which counts as On Track only because this team usually delivers",
            false => "",
        };
        format!(
            "The chance of finishing at least 80% of the amount now planned is {}{why}",
            percent(self.probability)
        )
    }

    /// Its chance alone would not have earned the call.
    pub fn is_on_track_by_record(&self) -> bool {
        self.call == Call::OnTrack && self.probability < Thresholds::FITTED.on_track_from
    }

    fn is_too_early(&self) -> bool {
        self.capacity.is_none() && self.earlier_sprints == 0 && self.elapsed < TOO_EARLY_BEFORE
    }

    /// Early in a sprint it is enough to deliver usually. Later the team must not have missed.
    fn has_a_good_record(&self) -> bool {
        let missed = self.earlier_sprints - self.earlier_delivered;
        let may_miss = if self.elapsed < EARLY_BEFORE {
            self.earlier_sprints / 5
        } else {
            0
        };
        self.earlier_sprints >= 3 && missed <= may_miss
    }

    fn always_carries_over(&self) -> bool {
        self.earlier_sprints >= 6 && self.earlier_delivered == 0
    }

    fn is_below_usual(&self) -> bool {
        self.usual_share
            .is_some_and(|usual| self.expected_share - usual < -AS_USUAL)
    }
}
