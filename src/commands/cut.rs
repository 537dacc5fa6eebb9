use jiff::civil::Date;
use scrumline_api::insight::{GetCut, Insight};
use scrumline_core::insight::{Cut, CutOutcome, Ground, Spared, percent};
use scrumline_core::{Result, text};

use crate::invocation::Invocation;
use crate::terminal::insight::{self, card_with, section, sized_card};
use crate::terminal::{self, BAD, GOOD, styled};

/// Name the least valuable work whose removal makes the sprint, or a release, likely again
#[derive(clap::Args)]
pub struct Args {
    /// Cut this sprint [default: the running one that is least likely to deliver, else the next]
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
    let goal = match release {
        Some(_) => "making its date",
        None => "finishing 80% as much as it holds, counting work added later,",
    };
    let tool = GetCut {
        sprint,
        release,
        date,
    };
    insight::answer(invocation, None, tool, |insight| describe(insight, goal))
}

fn describe(Insight { answer: cut, .. }: &Insight<Cut>, goal: &str) -> Vec<String> {
    let items = text::count(cut.cut.len(), "item");
    let verdict = match cut.outcome {
        CutOutcome::NotNeeded => styled(GOOD, "no cut is needed"),
        CutOutcome::Enough => format!("cutting {items} makes it likely"),
        CutOutcome::NotEnough => styled(BAD, "no cut is enough"),
        CutOutcome::Unknown => "no cut can be advised".to_owned(),
    };
    let mut lines = vec![format!("{}: {verdict}", insight::title(&cut.name))];
    lines.extend(cut.reason.iter().map(|reason| format!("Why: {reason}.")));
    if let Some((before, after)) = cut.probability_before.zip(cut.probability_after) {
        let change = if cut.cut.is_empty() {
            format!("is {}", percent(before))
        } else {
            format!("would go from {} to {}", percent(before), percent(after))
        };
        lines.push(format!("The chance of {goal} {change}."));
    }
    if !cut.cut.is_empty() {
        // The whole list, since part of it would not have the effect that is said.
        lines.push(insight::heading(match cut.outcome {
            CutOutcome::Enough => "Cut, least valuable first",
            _ => "All that could go",
        }));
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
    let why = match &spared.ground {
        Ground::Started => "started".to_owned(),
        Ground::Urgent => "urgent".to_owned(),
        Ground::Due => "due sooner".to_owned(),
        Ground::Needed { by } => format!("{by} waits on it"),
    };
    card_with(&spared.item, &why)
}
