use jiff::civil::Date;
use scrumline_api::insight::{GetCut, Insight};
use scrumline_core::Result;
use scrumline_core::insight::{Cut, CutOutcome, Spared, wording};

use crate::invocation::Invocation;
use crate::terminal::insight::{self, card_with, section, sized_card};
use crate::terminal::{self, BAD, GOOD, styled};

/// Name the least valuable work whose removal makes the sprint, or a release, likely again
#[derive(clap::Args)]
pub struct Args {
    /// Cut this sprint [default: the team's running one that is least likely to deliver, else the next]
    #[arg(long, value_name = "NAME", conflicts_with = "release")]
    sprint: Option<String>,
    /// Cut this release, until it has an 85% chance of making its date
    #[arg(long, value_name = "NAME")]
    release: Option<String>,
    /// Measure the release against this date, in place of its own
    #[arg(long, value_name = "YYYY-MM-DD", requires = "release")]
    date: Option<Date>,
}

pub fn run(
    Args {
        sprint,
        release,
        date,
    }: Args,
    invocation: &Invocation,
) -> Result<()> {
    let goal = wording::goal_of_cut(release.as_deref());
    let tool = GetCut {
        sprint,
        release,
        date,
    };
    insight::answer(invocation, None, tool, |insight| describe(insight, goal))
}

fn describe(Insight { answer: cut, .. }: &Insight<Cut>, goal: &str) -> Vec<String> {
    let verdict = match cut.outcome {
        CutOutcome::NotNeeded => styled(GOOD, cut.verdict()),
        CutOutcome::NotEnough => styled(BAD, cut.verdict()),
        CutOutcome::Enough | CutOutcome::Unknown => cut.verdict(),
    };
    let mut lines = vec![format!("{}: {verdict}", insight::title(&cut.name))];
    lines.extend(cut.explanation(goal));
    if !cut.cut.is_empty() {
        // The whole list, since part of it would not have the effect that is said.
        lines.push(insight::heading(cut.heading()));
        lines.extend(cut.cut.iter().map(|item| format!("• {}", sized_card(item))));
    }
    lines.extend(section("Spared", cut.spared.iter().map(spared)));
    if !cut.cut.is_empty() {
        lines.push(terminal::hint(
            "\nNothing was changed. `scrumline forecast --without KEY…` tries another choice",
        ));
    }
    lines
}

fn spared(spared: &Spared) -> String {
    card_with(&spared.item, &spared.ground.words())
}
