//! What a team's last sprints finished, and what that says of another. `docs/decisions.md` explains and tests it.

use std::cmp::Reverse;

use jiff::{SignedDuration, Timestamp};

use super::period::Period;
use crate::insight::forecast::{
    Forecaster, LEAST_PART, RECENCY, SPRINTS_REMEMBERED, sprints_to_learn_from,
};
use crate::insight::ledger::{Amount, Unit};
use crate::insight::portion::Portion;
use crate::insight::statistics::{percentile, rounded, spread};
use crate::{Sprint, SprintId, SprintState};

/// Fewer say nothing about how much sprints differ.
pub const FEWEST_FOR_CONFIDENCE: usize = 3;

/// Latest first.
pub(in crate::insight) struct TrackRecord(Vec<Earlier>);

struct Earlier {
    /// `None` for a sprint from a file, which gives no dates.
    period: Option<Period>,
    done: Amount,
    /// All that it held, which says whether the team estimates.
    held: Amount,
}

/// At least this much, with that confidence.
pub(in crate::insight) struct Estimate {
    pub p50: f64,
    pub p85: Option<f64>,
}

/// The last ten closed sprints that have no dates, latest first. An import numbers them in order.
pub fn undated_to_learn_from(sprints: &[Sprint]) -> Vec<&Sprint> {
    let mut undated: Vec<_> = sprints
        .iter()
        .filter(|sprint| sprint.state == SprintState::Closed && sprint.finished().is_none())
        .collect();
    undated.sort_by_key(|sprint| Reverse(sprint.id));
    undated.truncate(SPRINTS_REMEMBERED);
    undated
}

impl TrackRecord {
    /// Of the sprints closed by `time`, but for the one that is being judged. One that never held work is no evidence.
    pub(in crate::insight) fn before(
        forecaster: &Forecaster,
        time: Timestamp,
        judged: Option<SprintId>,
    ) -> Self {
        let ledger = &forecaster.ledger;
        let dated = sprints_to_learn_from(forecaster.sprints, time)
            .into_iter()
            .filter(|sprint| Some(sprint.id) != judged)
            .filter_map(|sprint| {
                let closed = sprint.start.and(sprint.finished())?;
                let last = ledger.tally(sprint, closed);
                let held = if ledger.knows_plan_of(sprint) {
                    ledger.amount(sprint, Portion::Committed, closed) + last.held()
                } else {
                    last.done
                };
                Some(Earlier {
                    period: Period::of(sprint),
                    done: last.done,
                    held,
                })
            });
        let undated = undated_to_learn_from(forecaster.sprints)
            .into_iter()
            .filter(|sprint| Some(sprint.id) != judged)
            .map(|sprint| {
                let done = ledger.amount(sprint, Portion::Done, time);
                // A file of the running sprint names earlier ones only through the work that they carried over.
                Earlier {
                    period: None,
                    done,
                    held: done,
                }
            });
        let evidence = dated.chain(undated).filter(|it| it.held.items > 0);
        Self(evidence.take(SPRINTS_REMEMBERED).collect())
    }

    pub(in crate::insight) fn unit(&self) -> Unit {
        let held = self.0.iter().map(|earlier| earlier.held);
        held.fold(Amount::default(), |a, b| a + b).unit()
    }

    /// Oldest first.
    pub(super) fn finished(&self, unit: Unit) -> Vec<f64> {
        self.0.iter().rev().map(|it| it.done.number(unit)).collect()
    }

    pub(super) fn periods(&self) -> impl Iterator<Item = Period> {
        self.0.iter().filter_map(|earlier| earlier.period)
    }

    pub(super) fn usual_length(&self) -> Option<SignedDuration> {
        let mut lengths: Vec<_> = self.periods().map(Period::length).collect();
        lengths.sort_unstable();
        percentile(&lengths, 50)
    }

    /// For a sprint in `period`, where `time_in` says how much working time a period has. `None` with no record.
    pub(in crate::insight) fn estimate(
        &self,
        unit: Unit,
        period: Option<Period>,
        time_in: impl Fn(Period) -> f64,
    ) -> Option<Estimate> {
        let time = period.map(&time_in);
        let in_that_time = |earlier: &Earlier| {
            let done = earlier.done.number(unit);
            match time.zip(earlier.period.map(&time_in)) {
                Some((time, had)) => (had > 0.0).then(|| done * time / had),
                None => Some(done),
            }
        };
        let amounts: Vec<f64> = self.0.iter().filter_map(in_that_time).collect();
        if amounts.is_empty() {
            return None;
        }
        // A mean of square roots, which one very large sprint moves little.
        let weights = (0..).map(|age| RECENCY.powi(age)).take(amounts.len());
        let roots = amounts
            .iter()
            .zip(weights.clone())
            .map(|(amount, weight)| weight * amount.sqrt());
        let usual = (roots.sum::<f64>() / weights.sum::<f64>()).powi(2);
        // Close to the 85% limit of Student's t for one more value.
        let deviations = 1.04 + 1.5 / amounts.len() as f64;
        let part = (1.0 - deviations * spread(&amounts).unwrap_or(0.0)).max(LEAST_PART);
        Some(Estimate {
            p50: plain(usual),
            p85: (amounts.len() >= FEWEST_FOR_CONFIDENCE).then(|| plain(usual * part)),
        })
    }
}

/// With no more digits than mean something.
fn plain(amount: f64) -> f64 {
    rounded(amount, if amount < 10.0 { 1 } else { 0 })
}
