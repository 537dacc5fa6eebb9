use scrumline_api::standup::{ListPostedStandups, PostedStandup, PostedStandups};
use scrumline_core::Result;

use crate::invocation::Invocation;
use crate::terminal::message::shown;
use crate::terminal::{self, Table};

/// Say whether and where today's standup went, and list those posted; or print one day's
#[derive(clap::Args)]
pub struct Args {
    /// Print what was posted for this day: 2027-01-13, today or yesterday
    day: Option<String>,
    /// The most reports to give [default: 10, or all of one day]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

pub fn run(Args { day, limit }: Args, invocation: &Invocation) -> Result<()> {
    let describe = if day.is_some() { in_full } else { listed };
    invocation.call(ListPostedStandups { day, limit }, describe)
}

fn in_full(posted: &PostedStandups) -> String {
    if posted.reports.is_empty() {
        return "Nothing is kept for that day. `scrumline standups` lists what is, and `scrumline standup --at TIME` works out a past report."
            .to_owned();
    }
    let report = |PostedStandup { report, text }: &PostedStandup| {
        let fate = report.outcome.fate(&report.channel);
        format!(
            "{}\n\nIt {fate} at {}.",
            shown([&report.message], text).trim_end(),
            terminal::time(report.posted)
        )
    };
    Vec::from_iter(posted.reports.iter().map(report)).join("\n\n")
}

fn listed(posted: &PostedStandups) -> String {
    let today = Vec::from_iter(
        posted
            .today
            .iter()
            .map(|post| post.sentence(terminal::time)),
    )
    .join("\n");
    if posted.reports.is_empty() {
        return today;
    }
    let mut table = Table::new(&[
        "DAY", "TEAM", "SPRINT", "HEALTH", "CHANNEL", "OUTCOME", "SENT",
    ]);
    for PostedStandup { report, .. } in &posted.reports {
        table.row([
            report.day.to_string(),
            report.team.clone(),
            report.sprint.clone().unwrap_or_default(),
            report.call.to_string(),
            report.channel.clone(),
            report.outcome.label().to_owned(),
            terminal::time(report.posted),
        ]);
    }
    format!(
        "{today}\n\n{}\n{}",
        table.to_string().trim_end(),
        terminal::hint("Read one with `scrumline standups DAY`.")
    )
}
