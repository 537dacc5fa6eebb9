use scrumline_api::backlog::UpdateSprint;
use scrumline_core::{Result, text};

use crate::input;
use crate::invocation::Invocation;

/// Rename a sprint, or change its goal or its dates
#[derive(clap::Args)]
pub struct Args {
    /// [default: the running sprint, or else the next]
    sprint: Option<String>,
    /// Its new name
    #[arg(long)]
    name: Option<String>,
    /// What the sprint is for; an empty text clears it
    #[arg(long)]
    goal: Option<String>,
    /// Its planned first day, an RFC 3339 time, or none
    #[arg(long, value_name = "WHEN")]
    start: Option<String>,
    /// Its last day, an RFC 3339 time, a length from its start like 2w, or none
    #[arg(long, value_name = "WHEN")]
    end: Option<String>,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    let update = UpdateSprint {
        sprint: args.sprint,
        name: args.name,
        goal: args.goal,
        start: input::parsed(args.start)?,
        end: input::parsed(args.end)?,
    };
    invocation.call(update, |sprint| {
        format!("Saved {}", text::one_line(&sprint.name))
    })
}
