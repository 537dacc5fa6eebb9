mod add;
mod close;
mod commit;
mod create;
mod diff;
mod enter;
mod goals;
mod guard;
mod hook;
mod impediments;
mod lint;
mod list;
mod log;
mod plan;
mod report;
mod retro;
mod rule;
pub(super) mod run;
mod shape;
mod start;
mod watch;
mod withdraw;

use scrumline_core::Result;

use crate::invocation::Invocation;

/// Run sprints: people's, and unattended ones for coding agents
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

    Goals => goals,
    Shape => shape,
    Plan => plan,
    Lint => lint,
    Commit => commit,
    Withdraw => withdraw,
    Run => run,
    Watch => watch,
    Log => log,
    Diff => diff,
    Impediments => impediments,
    Rule => rule,
    Retro => retro,
    Guard => guard,
    Enter => enter,
    Hook => hook,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    args.command.run(invocation)
}
