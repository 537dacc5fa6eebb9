use std::path::PathBuf;

use scrumline_api::backlog::{AddComment, EditComment};
use scrumline_core::Result;

use crate::input;
use crate::invocation::Invocation;
use crate::terminal::proposal;

/// Comment on an item; for a mirrored issue, propose that
#[derive(clap::Args)]
pub struct Args {
    key: String,
    /// - reads standard input
    #[arg(required_unless_present = "file", allow_hyphen_values = true)]
    text: Option<String>,
    /// Read the comment from a file
    #[arg(long, conflicts_with = "text")]
    file: Option<PathBuf>,
    /// Why, for the person who must approve it
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// Reword your latest comment on the item. Its earlier text is kept
    #[arg(long, conflicts_with = "reason")]
    amend: bool,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    let text = input::text(args.text, args.file)?.unwrap_or_default();
    if args.amend {
        let key = invocation.key(&args.key)?;
        let edit = EditComment {
            key,
            number: None,
            text,
        };
        return invocation.call(edit, |item| {
            format!("Reworded your comment on {}", item.key)
        });
    }
    invocation.call(
        AddComment {
            key: invocation.key(&args.key)?,
            text,
            reason: args.reason,
        },
        |written| proposal::written("Commented on", written),
    )
}
