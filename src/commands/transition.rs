use scrumline_app::tools::transition_issue::TransitionIssue;
use scrumline_core::{Key, Result};

use crate::invocation::Invocation;
use crate::terminal::proposal;

/// Move an item to a state; for a Jira issue, propose that
#[derive(clap::Args)]
pub struct Args {
    key: Key,
    state: String,
}

pub fn run(Args { key, state }: Args, invocation: &Invocation) -> Result<()> {
    invocation.call(TransitionIssue { key, state }, |written| proposal::written("Moved", written))
}
