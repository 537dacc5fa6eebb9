use std::path::PathBuf;

use scrumline_core::Result;

use crate::invocation::Invocation;

/// For the runner's own use: enters the sandbox, and becomes a program
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    order: PathBuf,
    #[arg(last = true)]
    command: Vec<String>,
}

pub fn run(Args { order, command }: Args, _: &Invocation) -> Result<()> {
    std::process::exit(scrumline_runner::enter(&order, &command))
}
