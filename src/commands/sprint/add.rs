use scrumline_app::tools::sprints::AddToSprint;
use scrumline_core::{Key, Result, text};

use crate::invocation::Invocation;

/// Put items, and the open work below them, in a sprint
///
/// `scrumline edit KEY --sprint none` takes one out again.
#[derive(clap::Args)]
pub struct Args {
    /// The items' keys, after the sprint's name if you like
    #[arg(required = true, value_name = "KEY")]
    words: Vec<String>,
    /// [default: the running sprint, or else the next]
    #[arg(long, value_name = "NAME")]
    sprint: Option<String>,
}

pub fn run(Args { mut words, mut sprint }: Args, invocation: &Invocation) -> Result<()> {
    if sprint.is_none() && words.len() > 1 && invocation.key(&words[0]).is_err() {
        sprint = Some(words.remove(0));
    }
    let keys: Vec<Key> = words.iter().map(|word| invocation.key(word)).collect::<Result<_>>()?;
    let added = text::list(&keys);
    invocation.call(AddToSprint { keys, sprint }, |sprint| format!("Added {added} to {}", text::one_line(&sprint.name)))
}
