use scrumline_api::backlog::TransitionIssue;
use scrumline_core::Result;

use crate::invocation::Invocation;
use crate::terminal::proposal;

/// Move an item to a state; for a mirrored issue, propose that
#[derive(clap::Args)]
pub struct Args {
    key: String,
    state: String,
    /// Why, for the person who must approve it
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

pub fn run(Args { key, state, reason }: Args, invocation: &Invocation) -> Result<()> {
    let key = invocation.key(&key)?;
    invocation.call(TransitionIssue { key, state, reason }, |written| {
        proposal::written("Moved", written)
    })
}
