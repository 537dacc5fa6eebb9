//! What to commit and what to cut, in words.

use jiff::Timestamp;
use jiff::civil::Date;

use super::dates::{date, days};
use crate::insight::capacity::{Capacity, FEWEST_FOR_CONFIDENCE, Load, TimeAvailable};
use crate::insight::cut::{Cut, CutOutcome, Ground};
use crate::insight::forecast::Allowance;
use crate::insight::ledger::Unit;
use crate::insight::statistics::percent;
use crate::text;

pub const STRETCH: &str = "Fits in half of sprints or more, but not in 85%";
pub const BEYOND: &str = "Beyond what the team usually finishes";

impl Capacity {
    /// What the figures allow for and leave out. `day_of` gives the team's date at a time.
    pub fn notes(&self, day_of: impl Fn(Timestamp) -> Date) -> Vec<String> {
        let mut notes = Vec::new();
        if self.p50.is_some() {
            notes.push(match &self.time {
                Some(time) => time_available(time, day_of(time.period.start)),
                None => {
                    "With no sprint dates, holidays and absences are not allowed for.".to_owned()
                }
            });
        }
        if self.unestimated > 0 {
            let items = text::count(self.unestimated, "item");
            notes.push(format!("That leaves out {items} with no estimate."));
        }
        notes.extend(still_open(self.still_open, self.unit));
        notes
    }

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

impl Allowance {
    /// What a forecast goes by, and what it leaves out.
    pub fn notes(&self) -> Vec<String> {
        let basis = format!(
            "It has not begun, so this goes by the team's capacity for it: about {}.",
            self.unit.words(self.p50)
        );
        let mut notes = vec![basis];
        notes.extend(still_open(self.still_open, self.unit));
        notes
    }
}

fn still_open(amount: f64, unit: Unit) -> Option<String> {
    let open = unit.words(amount);
    (amount > 0.0).then(|| {
        format!("Still open in the running sprint: {open}. What carries over comes on top.")
    })
}

fn time_available(time: &TimeAvailable, start: Date) -> String {
    let start = date(start);
    let mut line = if time.is_assumed {
        format!("Taken to start on {start}, in the team's rhythm, it has")
    } else {
        format!("From {start} it has")
    };
    line += &format!(" {} of working time.", days(time.working_days));
    if !time.away.is_empty() {
        let away = time.away.iter().map(|away| {
            let name = text::one_line(&away.name);
            format!("{name} for {}", days(away.working_days))
        });
        line += &format!(" Away, of a team of {}: {}.", time.people, text::list(away));
    }
    line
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
        None => "finishing at least 80% of the amount now planned",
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

    /// Of the list of what is cut.
    pub fn heading(&self) -> &'static str {
        match self.outcome {
            CutOutcome::Enough => "Cut, least valuable first",
            _ => "All that could go",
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
        lines.extend(self.capacity.iter().flat_map(Allowance::notes));
        lines
    }
}

impl Ground {
    pub fn words(&self) -> String {
        match self {
            Self::Started => "started".to_owned(),
            Self::Urgent => "urgent".to_owned(),
            Self::Due => "due sooner".to_owned(),
            Self::Needed { by } => format!("{by} waits on it"),
        }
    }
}
