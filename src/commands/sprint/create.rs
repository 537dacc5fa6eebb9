use scrumline_api::backlog::CreateSprint;
use scrumline_core::Result;

use crate::input;
use crate::invocation::Invocation;
use crate::terminal;

/// Create a future sprint
#[derive(clap::Args)]
pub struct Args {
    name: String,
    /// What the sprint is for
    #[arg(long)]
    goal: Option<String>,
    /// Its planned first day, or an RFC 3339 time
    #[arg(long, value_name = "WHEN")]
    start: Option<String>,
    /// Its last day, an RFC 3339 time, or a length from its start like 2w
    #[arg(long, value_name = "WHEN")]
    end: Option<String>,
}

pub fn run(
    Args {
        name,
        goal,
        start,
        end,
    }: Args,
    invocation: &Invocation,
) -> Result<()> {
    let start = input::parsed(start)?;
    let end = input::parsed(end)?;
    invocation.call(
        CreateSprint {
            name,
            goal,
            start,
            end,
        },
        |sprint| {
            format!(
                "Created {}\n{}",
                sprint.name,
                terminal::hint("Next: `scrumline sprint add KEY…`, then `scrumline sprint start`")
            )
        },
    )
}
