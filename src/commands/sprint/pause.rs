use scrumline_api::runs::control::PauseRunner;
use scrumline_core::Result;

use crate::invocation::Invocation;
use crate::terminal::live;

/// Let the runner start and merge nothing more until it is resumed
///
/// Agents and checks that are running go on to their end. The box's clock runs on.
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, invocation: &Invocation) -> Result<()> {
    invocation.call(
        PauseRunner {
            team: invocation.global.team.clone(),
        },
        live::runner,
    )
}
