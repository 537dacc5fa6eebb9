use std::path::Path;

use scrumline_core::{Error, Result};
use scrumline_runner::{Channel, HOOK};

use crate::input;
use crate::invocation::Invocation;

/// For the runner's own use: asks it about the tool call on standard input
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {}

pub fn run(_: Args, invocation: &Invocation) -> Result<()> {
    let Some(channel) = Channel::of(&invocation.environment) else { return Ok(()) };
    let tool_use = serde_json::from_slice(&input::bytes(Path::new("-"))?).unwrap_or_default();
    match channel.call(HOOK, tool_use) {
        // Exit status 2 is what refuses the call; any other lets it through.
        Err(error) if error.code == "not_allowed" => Err(Error::invalid(error.code, error.message)),
        _ => Ok(()),
    }
}
