mod add;
mod close;
mod create;
mod list;
mod start;

use scrumline_core::Result;

use crate::invocation::Invocation;

/// Plan, start and close sprints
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
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    args.command.run(invocation)
}
