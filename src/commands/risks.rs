use jiff::Timestamp;
use scrumline_api::insight::{GetRisks, Insight, Risks};
use scrumline_core::insight::Risk;
use scrumline_core::insight::wording::{self, Impact};
use scrumline_core::{Result, text};

use crate::invocation::Invocation;
use crate::terminal::{self, BAD, DIM, WARNING, insight, styled};

/// Rank the open items most likely to hurt, with why and what to do
#[derive(clap::Args)]
pub struct Args {
    /// Show at most N [default: 10, or all with --json]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Answer as it would have then (RFC 3339)
    #[arg(long, value_name = "TIME", value_parser = crate::input::time)]
    at: Option<Timestamp>,
}

pub fn run(Args { limit, at }: Args, invocation: &Invocation) -> Result<()> {
    let limit = limit.or(invocation.global.json.then_some(usize::MAX));
    insight::answer(
        invocation,
        at,
        GetRisks {
            team: None,
            limit,
            at,
        },
        describe,
    )
}

fn describe(insight: &Insight<Risks>) -> Vec<String> {
    let Risks { risks, total } = &insight.answer;
    let subject = insight.subject();
    if *total == 0 {
        return vec![wording::no_risks(subject)];
    }
    let mut lines = vec![insight::title(&format!(
        "{} in {subject}, biggest first",
        text::count(*total, "risk")
    ))];
    lines.extend((1..).zip(risks).map(|(place, risk)| entry(place, risk)));
    if *total > risks.len() {
        lines.push(terminal::hint(format!(
            "\nand {} more: add --limit {total}",
            total - risks.len()
        )));
    }
    lines
}

fn entry(place: usize, risk: &Risk) -> String {
    let style = match risk.impact_level() {
        Impact::High => BAD,
        Impact::Medium => WARNING,
        Impact::Low => DIM,
    };
    let facts = [
        styled(style, risk.impact_level()),
        risk.outlook(),
        text::one_line(&risk.item.state),
        text::one_line(risk.item.assignee.as_deref().unwrap_or("unassigned")),
    ];
    let mut lines = vec![
        format!("\n{place:>2}. {}", insight::card(&risk.item)),
        facts.join(" · "),
        format!("Why: {}", text::one_line(&risk.why)),
    ];
    let blockers = risk.blockers.iter();
    lines.extend(blockers.map(|blocker| format!("Blocker: {blocker}")));
    lines.extend(risk.held_up_line());
    lines.push(format!("Next: {}", text::one_line(&risk.next_step)));
    lines.join("\n    ")
}
