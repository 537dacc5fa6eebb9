//! What to commit and what to cut, in words.

use crate::insight::capacity::{Capacity, FEWEST_FOR_CONFIDENCE, Load};
use crate::insight::cut::{Cut, CutOutcome};
use crate::insight::statistics::percent;
use crate::text;

impl Capacity {
    pub fn figures(&self) -> String {
        let words = |amount| self.unit.words(amount);
        let earlier = format!(
            "Its last {} finished {}.",
            text::count(self.earlier.len(), "sprint"),
            text::list(&self.earlier)
        );
        match (self.p50, self.p85) {
        (Some(p50), Some(p85)) => format!(
            "The team finishes at least {} with 85% confidence, and {} with 50%.\n{earlier}",
            words(p85),
            words(p50)
        ),
        (Some(p50), None) => format!(
            "The team finishes about {}. A safe figure needs {FEWEST_FOR_CONFIDENCE} closed sprints.\n{earlier}",
            words(p50)
        ),
        (None, _) => "There is no closed sprint to learn from yet. Without sprints, `scrumline forecast --by DATE` says how many items fit."
            .to_owned(),
    }
    }
}

impl Load {
    /// As it follows "The sprint holds 40 points, which".
    pub fn verdict(self) -> Option<&'static str> {
        match self {
            Self::Fits => Some("fits"),
            Self::Stretch => Some("is a stretch"),
            Self::Over => Some("is more than the team usually finishes"),
            Self::Unknown => None,
        }
    }
}

/// What the chance is of, for a cut from this release or else from a sprint.
pub fn goal_of_cut(release: Option<&str>) -> &'static str {
    match release {
        Some(_) => "making its date",
        None => "finishing 80% as much as it holds, counting work added later,",
    }
}

impl Cut {
    pub fn verdict(&self) -> String {
        match self.outcome {
            CutOutcome::NotNeeded => "no cut is needed".to_owned(),
            CutOutcome::Enough => format!(
                "cutting {} makes it likely",
                text::count(self.cut.len(), "item")
            ),
            CutOutcome::NotEnough => "no cut is enough".to_owned(),
            CutOutcome::Unknown => "no cut can be advised".to_owned(),
        }
    }

    /// Why there is no advice, or the chance of the `goal` before and after.
    pub fn explanation(&self, goal: &str) -> Vec<String> {
        let mut lines = Vec::new();
        lines.extend(self.reason.iter().map(|reason| format!("Why: {reason}.")));
        if let Some((before, after)) = self.probability_before.zip(self.probability_after) {
            let change = if self.cut.is_empty() {
                format!("is {}", percent(before))
            } else {
                format!("would go from {} to {}", percent(before), percent(after))
            };
            lines.push(format!("The chance of {goal} {change}."));
        }
        lines
    }
}
