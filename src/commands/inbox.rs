use scrumline_api::inbox::{GetInbox, Inbox, MarkMentions, MarkedMentions, MentionView};
use scrumline_core::{Result, text};

use crate::invocation::Invocation;
use crate::terminal::{self, BOLD, DIM, items, styled};

/// Where others have mentioned you, by writing @ and your name
#[derive(clap::Args)]
pub struct Args {
    /// Also those that you have read
    #[arg(long)]
    all: bool,
    /// How many to show
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Mark these as read; with no number, all
    #[arg(long, value_name = "NUMBER", num_args = 0.., conflicts_with_all = ["all", "limit", "unread"])]
    read: Option<Vec<u32>>,
    /// Mark these as unread again
    #[arg(long, value_name = "NUMBER", num_args = 1.., conflicts_with_all = ["all", "limit"])]
    unread: Option<Vec<u32>>,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    let unread = args.unread.is_some();
    let Some(ids) = args.read.or(args.unread) else {
        return invocation.call(
            GetInbox {
                all: args.all,
                limit: args.limit,
            },
            describe,
        );
    };
    let marking = MarkMentions {
        up_to: ids.is_empty().then_some(u32::MAX),
        ids,
        unread,
    };
    invocation.call(marking, |MarkedMentions { marked }| {
        let state = if unread { "unread" } else { "read" };
        format!(
            "Marked {} as {state}.",
            text::count(marked.len(), "mention")
        )
    })
}

fn describe(inbox: &Inbox) -> String {
    if inbox.mentions.is_empty() {
        return "Nothing new mentions you.".to_owned();
    }
    let mut parts = Vec::from_iter(inbox.mentions.iter().map(entry));
    if inbox.more {
        parts.push(terminal::hint("There are more; raise --limit to see them."));
    }
    if inbox.unread > 0 {
        parts.push(terminal::hint(format!(
            "{} unread. `scrumline inbox --read` marks them all as read.",
            inbox.unread
        )));
    }
    parts.join("\n\n")
}

fn entry(mention: &MentionView) -> String {
    let heading = format!(
        "{}. {} {}",
        mention.id,
        mention.key,
        text::shorten(&mention.title, 80)
    );
    format!(
        "{}\n  {} {}: {}",
        styled(if mention.read { DIM } else { BOLD }, heading),
        styled(DIM, terminal::time(mention.at)),
        items::who(&mention.by, mention.by_kind),
        mention.excerpt
    )
}
