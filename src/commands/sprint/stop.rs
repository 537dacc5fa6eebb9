use scrumline_api::runs::control::{StopRunner, StopStory};
use scrumline_core::{Key, Result};

use crate::invocation::Invocation;
use crate::terminal::live;

/// Stop the runner, or one of its stories, and save the agents' work
///
/// The runner wraps its sprint and exits, and runs nothing until `sprint resume`. A story waits until `sprint retry`.
#[derive(clap::Args)]
pub struct Args {
    /// Stop only this story
    key: Option<Key>,
}

pub fn run(Args { key }: Args, invocation: &Invocation) -> Result<()> {
    match key {
        Some(key) => invocation.call(StopStory { key }, |ruling| {
            let key = &ruling.value.key;
            format!("Stopped {key}. `scrumline sprint retry {key}` lets it go on")
        }),
        None => invocation.call(
            StopRunner {
                team: invocation.global.team.clone(),
            },
            live::runner,
        ),
    }
}
