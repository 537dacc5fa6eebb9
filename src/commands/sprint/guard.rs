use std::path::PathBuf;

use scrumline_core::Result;
use scrumline_core::runs::Timer;
use scrumline_runner::Guard;

use crate::invocation::Invocation;

/// For the runner's own use: runs a program, and ends it if the runner dies
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    lock: PathBuf,
    input: PathBuf,
    grace: Timer,
    linger: Timer,
    #[arg(long)]
    wrapped: bool,
    #[arg(long)]
    relay: bool,
    #[arg(last = true)]
    command: Vec<String>,
}

pub fn run(
    Args {
        lock,
        input,
        grace,
        linger,
        wrapped,
        relay,
        command,
    }: Args,
    _: &Invocation,
) -> Result<()> {
    std::process::exit(
        Guard {
            lock,
            input,
            is_relayed: relay,
            grace: grace.0,
            linger: linger.0,
            is_wrapped: wrapped,
            command,
        }
        .run(),
    )
}
