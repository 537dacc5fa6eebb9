mod add;
mod close;
mod create;
mod list;
mod report;
mod start;

use scrumline_core::Result;

use crate::invocation::Invocation;

/// Plan, start, close and look back on sprints
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

commands! {
    List => list,
    Create => create,
    Add => add,
    Start => start,
    Close => close,
    Report => report,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    args.command.run(invocation)
}
