use scrumline_api::backlog::StartSprint;
use scrumline_core::{Result, text};

use crate::input;
use crate::invocation::Invocation;
use crate::terminal;

/// Start a sprint now; ready work then comes from it alone
#[derive(clap::Args)]
pub struct Args {
    /// [default: the next]
    name: Option<String>,
    /// Its last day, an RFC 3339 time, or a length like 1w or 2h [default: as created, or 2w]
    #[arg(long, value_name = "WHEN")]
    end: Option<String>,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    invocation.call(
        StartSprint {
            sprint: args.name,
            end: input::parsed(args.end)?,
        },
        |sprint| {
            let until = sprint
                .end
                .map(|end| format!(" until {}", terminal::time_with_zone(end)))
                .unwrap_or_default();
            format!(
                "{} is running{until}\n{}",
                text::one_line(&sprint.name),
                terminal::hint("Next: `scrumline ready`")
            )
        },
    )
}
