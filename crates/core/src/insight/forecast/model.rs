//! How much of a sprint's open work will be finished. `docs/forecast.md` explains and tests the choices here.

use std::f64::consts::PI;

use crate::insight::statistics::logistic;

/// The constants that were fitted to real sprints.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Model {
    /// The part of its work that a team we know nothing of finishes in a whole sprint.
    pub typical_finish: f64,
    /// Work added during a sprint is finished more often than planned work, and more tends to follow.
    pub added_bonus: f64,
    /// How uncertain the finished part is with one item open. More items average out.
    pub item_spread: f64,
}

/// A sprint at a checkpoint, in any one unit.
#[derive(Debug, Clone, Copy)]
pub(super) struct Position {
    pub elapsed: f64,
    pub done: f64,
    pub in_progress: f64,
    pub open: f64,
    pub open_items: usize,
    pub added: f64,
    /// Nothing is started or done.
    pub is_idle: bool,
}

/// An earlier sprint at the same checkpoint, and what it went on to do.
#[derive(Debug, Clone, Copy)]
pub(super) struct Precedent {
    pub open: f64,
    pub finished_after: f64,
    pub was_idle: bool,
}

/// The part of the open work that will be finished, as a logistic distribution. Beyond 0 and 1 it means none and all.
#[derive(Debug, Clone, Copy)]
pub(super) struct Outlook {
    centre: f64,
    scale: f64,
}

/// Each sprint counts this much as the one after it.
pub const RECENCY: f64 = 0.75;
/// No sprint is evidence of finishing more than this many times the open work.
const MOST: f64 = 2.0;
const CREDIT_FOR_STARTING: f64 = 0.25;
/// The uncertainty that no number of items averages out.
const SPRINT_SPREAD: f64 = 0.1;
/// With this many earlier sprints, the team's own steadiness counts as much as that of teams in general.
const SPRINTS_TO_TRUST: f64 = 5.0;

impl Model {
    pub const FITTED: Self = Self {
        typical_finish: 0.75,
        added_bonus: 0.1,
        item_spread: 0.9,
    };

    /// `precedents` come latest first.
    pub(super) fn outlook(&self, now: Position, precedents: &[Precedent]) -> Outlook {
        if now.open <= 0.0 {
            return Outlook {
                centre: 1.0,
                scale: SPRINT_SPREAD,
            };
        }
        let left = 1.0 - now.elapsed;
        let pace = (now.done + CREDIT_FOR_STARTING * now.in_progress) / now.elapsed.max(0.01);
        let at_this_pace = (pace * left / now.open).min(MOST);
        // The sprint itself is one piece of evidence: a typical sprint at first, its own pace by the end.
        let mut sum = left * (self.typical_finish * left) + now.elapsed * at_this_pace;
        let mut weights = 1.0;

        let mut evidence = Vec::new();
        for (age, earlier) in (0..)
            .zip(precedents)
            .filter(|(_, earlier)| earlier.open > 0.0)
        {
            // Between "they finish the same amount again" and "they finish the same share again".
            let part = (earlier.finished_after / (earlier.open * now.open).sqrt()).clamp(0.0, MOST);
            // The later it is, the less a moving sprint says about an idle one, or the reverse.
            let likeness = if earlier.was_idle == now.is_idle {
                1.0
            } else {
                left * left
            };
            sum += likeness * RECENCY.powi(age) * part;
            weights += likeness * RECENCY.powi(age);
            evidence.push((part, likeness));
        }
        let usual = sum / weights;

        let general =
            SPRINT_SPREAD.powi(2) + self.item_spread.powi(2) / now.open_items.max(1) as f64;
        let scatter: f64 = evidence
            .iter()
            .map(|(part, likeness)| likeness * (part - usual).powi(2))
            .sum();
        let seen: f64 = evidence.iter().map(|(_, likeness)| likeness).sum();
        // A logistic distribution's variance is its scale squared, times a third of pi squared.
        let scale_squared =
            (general * SPRINTS_TO_TRUST + scatter * 3.0 / PI.powi(2)) / (SPRINTS_TO_TRUST + seen);
        Outlook {
            centre: usual + self.added_bonus * now.added / (now.done + now.open),
            scale: scale_squared.sqrt(),
        }
    }
}

impl Outlook {
    /// From the parts that are reached with 50% and with 85% confidence.
    pub(super) fn through(p50: f64, p85: f64) -> Self {
        Self {
            centre: p50,
            scale: (p50 - p85) / (0.85_f64 / 0.15).ln(),
        }
    }

    /// The chance that at least this `part` is finished.
    pub(super) fn chance_of(self, part: f64) -> f64 {
        logistic((self.centre - part) / self.scale)
    }

    /// The part that the outcome falls short of with this `probability`.
    pub(super) fn quantile(self, probability: f64) -> f64 {
        (self.centre + self.scale * (probability / (1.0 - probability)).ln()).clamp(0.0, 1.0)
    }
}
