use scrumline_api::runs::retro::{Findings, Retrospect};
use scrumline_core::{Key, Result, text};

use crate::invocation::Invocation;

/// List the runner's retrospective findings, or end one in an item, a fix or a reason
#[derive(clap::Args)]
pub struct Args {
    /// Its name, or the words of a new one
    finding: Option<String>,
    /// The item that will deal with it
    #[arg(long, value_name = "KEY", group = "ending")]
    item: Option<Key>,
    /// What was changed
    #[arg(long, value_name = "TEXT", group = "ending")]
    fix: Option<String>,
    /// What the fix should move, such as conflicts or merged_points; later reports say whether it did
    #[arg(long, value_name = "NAME", requires = "fix")]
    metric: Option<String>,
    /// Why nothing will be done
    #[arg(long, value_name = "TEXT", group = "ending")]
    reason: Option<String>,
}

pub fn run(
    Args {
        finding,
        item,
        fix,
        metric,
        reason,
    }: Args,
    invocation: &Invocation,
) -> Result<()> {
    invocation.call(
        Retrospect {
            finding,
            item,
            fix,
            metric,
            reason,
            team: invocation.global.team.clone(),
        },
        |Findings { findings }| {
            let lines: Vec<String> = findings
                .iter()
                .map(|finding| text::one_line(&finding.to_string()))
                .collect();
            if lines.is_empty() {
                "There are no findings yet.".to_owned()
            } else {
                lines.join("\n")
            }
        },
    )
}
