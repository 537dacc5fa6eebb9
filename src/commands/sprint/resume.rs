use scrumline_api::runs::control::ResumeRunner;
use scrumline_core::Result;

use crate::invocation::Invocation;
use crate::terminal::live;

/// Let the runner work again, after a pause or a stop
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, invocation: &Invocation) -> Result<()> {
    invocation.call(
        ResumeRunner {
            team: invocation.global.team.clone(),
        },
        live::runner,
    )
}
