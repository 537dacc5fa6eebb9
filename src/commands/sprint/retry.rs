use scrumline_api::runs::control::RetryStory;
use scrumline_core::{Key, Result};

use crate::invocation::Invocation;

/// Give another try to a story that was stopped, is stuck, or was dropped from the running sprint
#[derive(clap::Args)]
pub struct Args {
    key: Key,
}

pub fn run(Args { key }: Args, invocation: &Invocation) -> Result<()> {
    invocation.call(RetryStory { key }, |ruling| {
        format!("{} gets another try", ruling.value.key)
    })
}
