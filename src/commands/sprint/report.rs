use scrumline_api::insight::{GetSprintReport, Insight};
use scrumline_api::runs::report::{GetRunReport, PostRunReport};
use scrumline_core::insight::{Amount, ItemSummary, Retrospective, Unit, percent};
use scrumline_core::{Code, Result, text};

use crate::invocation::Invocation;
use crate::screening::ScreeningArgs;
use crate::terminal;
use crate::terminal::insight::{self, card, card_with, days, section};

/// Give the facts of a closed sprint, for its retrospective
#[derive(clap::Args)]
pub struct Args {
    /// The sprint [default: the last one closed]
    name: Option<String>,
    /// Also post it to chat; for the runner's sprints
    #[arg(long)]
    post: bool,
    #[command(flatten)]
    screening: ScreeningArgs,
}

pub fn run(
    Args {
        name,
        post,
        screening,
    }: Args,
    invocation: &Invocation,
) -> Result<()> {
    let of_runner = invocation
        .client()
        .and_then(|client| client.call(GetRunReport { name: name.clone() }));
    let report = match of_runner {
        // A Jira project may have no workspace yet.
        Err(error)
            if !post && [Code::NoRun, Code::NoWorkspace, Code::NoProject].contains(&error.code) =>
        {
            return insight::answer(invocation, None, GetSprintReport { name }, describe);
        }
        found => found?,
    };
    invocation.print(&report, |report| {
        terminal::message::render(&report.message())
    })?;
    if post {
        screening.settle_for_runner(invocation)?;
        let posted = invocation
            .client()?
            .call(PostRunReport { name: report.name })?;
        terminal::note(&format!("Posted to {}", posted.channel));
    }
    Ok(())
}

fn describe(
    Insight {
        answer: it,
        time_zone,
        ..
    }: &Insight<Retrospective>,
) -> Vec<String> {
    let result = &it.result;
    let items = &it.items;
    let [start, closed] =
        [result.start, result.closed].map(|time| insight::date(time_zone.local_time(time).date()));
    let amount = |amount: Amount| match it.unit {
        Unit::Points if amount.items > 0 => format!(
            "{} in {}",
            amount.words(Unit::Points),
            amount.words(Unit::Items)
        ),
        _ => amount.words(Unit::Items),
    };
    let usual = it
        .usual_done
        .map(|usual| format!(" (usually {usual} {})", it.unit.as_str()))
        .unwrap_or_default();
    let mut lines = vec![insight::title(&format!(
        "{}: {start} to {closed}",
        result.name
    ))];
    lines.extend(
        it.goal
            .iter()
            .filter(|goal| !goal.is_empty())
            .map(|goal| format!("Goal: {}", text::one_line(goal))),
    );
    lines.extend([
        format!("\nCommitted     {}", amount(result.committed)),
        format!("Added         {}", amount(result.added)),
        format!("Removed       {}", amount(result.removed)),
        format!(
            "Done          {} of the commitment",
            amount(result.committed_done)
        ),
        format!("Done in all   {}{usual}", amount(result.done)),
        format!("Carried over  {}", amount(result.carried_over)),
    ]);
    lines.extend(
        it.cycle_time
            .iter()
            .map(|times| format!("Cycle time    {}", insight::cycle_time(times))),
    );
    lines.extend(it.mid_sprint.iter().map(|said| {
        let expected = percent(said.expected_share);
        format!(
            "Half way      {}, expecting to finish {expected} as much as it then held",
            insight::call(said.call)
        )
    }));
    [
        lines,
        section(
            "Carried over",
            items
                .carried_over
                .iter()
                .map(|item: &ItemSummary| card_with(item, &item.state)),
        ),
        section(
            "Blocked",
            it.time_blocked
                .items
                .iter()
                .map(|it| card_with(&it.item, &days(it.days))),
        ),
        section("Reopened", items.reopened.iter().map(card)),
        section("Added after the start", items.added.iter().map(card)),
        section("Removed", items.removed.iter().map(card)),
        section("Done", items.done.iter().map(card)),
    ]
    .concat()
}
