use scrumline_api::insight::{GetHygiene, HygieneReport, Insight};
use scrumline_core::{Result, text};

use crate::invocation::Invocation;
use crate::terminal::{self, insight};

/// How many findings of each kind people are shown.
const SHOWN: usize = 10;

/// Find what to put right in the backlog before refinement
#[derive(clap::Args)]
pub struct Args {
    /// Show at most N of each kind [default: 10, or all with --json]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

pub fn run(Args { limit }: Args, invocation: &Invocation) -> Result<()> {
    let limit = limit.or((!invocation.global.json).then_some(SHOWN));
    insight::answer(invocation, None, GetHygiene { limit }, describe)
}

fn describe(insight: &Insight<HygieneReport>) -> Vec<String> {
    let HygieneReport { findings, total } = &insight.answer;
    let subject = insight.subject();
    if *total == 0 {
        return vec![format!("Nothing to put right was found in {subject}.")];
    }
    let mut lines = vec![insight::title(&format!(
        "{} to put right in {subject}",
        text::count(*total, "thing")
    ))];
    for kind in findings.chunk_by(|a, b| a.kind == b.kind) {
        lines.push(insight::heading(kind[0].kind.heading()));
        lines.extend(kind.iter().map(|it| {
            format!(
                "• {}\n  {}",
                insight::card(&it.item),
                terminal::hint(text::one_line(&it.evidence))
            )
        }));
        lines.push(format!("Next: {}", kind[0].next_step));
    }
    if *total > findings.len() {
        lines.push(terminal::hint(format!(
            "\nand {} more: add --limit {total}",
            total - findings.len()
        )));
    }
    lines
}
