mod add;
mod close;
mod commit;
mod create;
mod diff;
mod edit;
mod enter;
mod go;
mod goals;
mod guard;
mod hook;
mod impediments;
mod lint;
mod list;
mod log;
mod pause;
mod plan;
mod report;
mod resume;
mod retro;
mod retry;
mod rule;
pub(super) mod run;
mod runs;
mod send_back;
mod shape;
mod start;
mod stop;
mod summary;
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
    Edit => edit,
    Add => add,
    Start => start,
    Close => close,
    Report => report,

    Go => go,
    Summary => summary,
    Goals => goals,
    Shape => shape,
    Plan => plan,
    Lint => lint,
    Commit => commit,
    Withdraw => withdraw,
    Run => run,
    Watch => watch,
    Pause => pause,
    Resume => resume,
    Stop => stop,
    Retry => retry,
    Runs => runs,
    Log => log,
    Diff => diff,
    SendBack => send_back,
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
