use scrumline_api::backlog::AddToSprint;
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

pub fn run(
    Args {
        mut words,
        mut sprint,
    }: Args,
    invocation: &Invocation,
) -> Result<()> {
    // A sprint holds one project's items, so `sprint-12` before `APP-1` is a name, though it is spelt like a key.
    // A team's may hold those of several, so there only small letters tell.
    let is_teams_key =
        |word: &str| invocation.global.team.is_some() && Key::exactly(word).is_some();
    let project = |word: &str| invocation.key(word).map(|key| key.project());
    if let (None, [first, second, ..]) = (&sprint, &words[..])
        && !is_teams_key(first)
        && project(first).ok() != Some(project(second)?)
    {
        sprint = Some(words.remove(0));
    }
    let keys: Vec<Key> = words
        .iter()
        .map(|word| invocation.key(word))
        .collect::<Result<_>>()?;
    let added = text::list(&keys);
    invocation.call(AddToSprint { keys, sprint }, |sprint| {
        format!("Added {added} to {}", text::one_line(&sprint.name))
    })
}
