mod capture;
mod finish;
mod guide;
mod set_status;
mod status;

use scrumline_core::Result;

use crate::invocation::Invocation;

/// Capture a plan of Stories in waves, follow it and finish it
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

commands! {
    Guide => guide,
    Capture => capture,
    Status => status,
    SetStatus => set_status,
    Finish => finish,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    args.command.run(invocation)
}
