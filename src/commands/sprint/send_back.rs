use scrumline_api::runs::review::{CommentOnLine, SendBack};
use scrumline_core::runs::Side;
use scrumline_core::{Code, Error, Key, Result, text};

use crate::input::Note;
use crate::invocation::Invocation;

/// Send the change of one of the runner's stories back to a developer, with what must be different
#[derive(clap::Args)]
pub struct Args {
    key: Key,
    /// Comment on a line, by its number after the change, or PATH:-NUMBER for one that was removed; may be repeated
    #[arg(long, num_args = 2, value_names = ["PATH:NUMBER", "TEXT"], allow_hyphen_values = true)]
    line: Vec<String>,
    /// The commit that you read; refused if the story has another by now
    #[arg(long)]
    commit: Option<String>,
    #[command(flatten)]
    note: Note,
}

pub fn run(
    Args {
        key,
        line,
        commit,
        note,
    }: Args,
    invocation: &Invocation,
) -> Result<()> {
    let note = note.read()?.unwrap_or_default();
    let mut comments = Vec::new();
    for [place, text] in line.as_chunks::<2>().0 {
        let (path, side, line) = place_of(place).ok_or_else(|| {
            Error::invalid(
                Code::BadArguments,
                format!("{} names no line", text::quoted(place)),
            )
            .hint("Write it like src/cart.rs:12")
        })?;
        comments.push(CommentOnLine {
            key: key.clone(),
            commit: commit.clone(),
            path: path.to_owned(),
            side,
            line,
            text: text.clone(),
        });
    }
    let client = invocation.client()?;
    for comment in comments {
        client.call(comment)?;
    }
    let ruling = client.call(SendBack { key, commit, note })?;
    invocation.print(&ruling, |ruling| {
        format!("{} is {}", ruling.value.key, ruling.value.verdict)
    })
}

fn place_of(given: &str) -> Option<(&str, Side, u32)> {
    let (path, number) = given.rsplit_once(':')?;
    match number.strip_prefix('-') {
        Some(number) => Some((path, Side::Old, number.parse().ok()?)),
        None => Some((path, Side::New, number.parse().ok()?)),
    }
}
