use scrumline_api::backlog::{FindWorkToPickUp, ReadyWork, Reply};
use scrumline_core::workflow::USUAL_TYPE;
use scrumline_core::{Key, Result, text};

use crate::invocation::Invocation;
use crate::terminal::{self, Table};

/// Show what is yours, what came back, and what can be picked up now
#[derive(clap::Args)]
pub struct Args {
    /// Only items of this type
    #[arg(long = "type", value_name = "TYPE")]
    item_type: Option<String>,
    /// Only work below this item
    #[arg(long, value_name = "KEY")]
    parent: Option<String>,
    /// Show at most N [default: 10]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

pub fn run(
    Args {
        item_type,
        parent,
        limit,
    }: Args,
    invocation: &Invocation,
) -> Result<()> {
    let parent = invocation.optional_key(parent)?;
    invocation.call(
        FindWorkToPickUp {
            item_type,
            parent,
            limit,
            full: true,
        },
        describe,
    )
}

fn describe(ready: &ReadyWork) -> String {
    let keys = |what: &str, keys: &[Key]| {
        (!keys.is_empty()).then(|| format!("{what}: {}", text::list(keys)))
    };
    let reply = |verb: &str,
                 Reply {
                     key,
                     by,
                     text: said,
                 }: &Reply| {
        let line = format!(
            "{key} was {verb} by {}\n{}",
            text::one_line(by),
            text::printable(said)
        );
        line.trim_end().replace('\n', "\n  ")
    };
    let mut lines = vec![format!("You are {}", text::one_line(&ready.you))];
    lines.extend(keys("Yours to work on", &ready.yours));
    lines.extend(keys("Yours, but in review or flagged", &ready.waiting));
    lines.extend(ready.sent_back.iter().map(|it| reply("sent back", it)));
    lines.extend(ready.answered.iter().map(|it| reply("answered", it)));
    lines.extend(keys("Waiting for a review", &ready.to_review));
    lines.push(pool(ready));
    lines.join("\n")
}

fn pool(ready: &ReadyWork) -> String {
    if ready.items.is_empty() {
        let why = "Open work, if any, is held, blocked, deferred or outside the running sprint: see `scrumline list`";
        return format!("Nothing is ready.\n{}", terminal::hint(why));
    }
    let mut table = Table::new(&["KEY", "TYPE", "TITLE"]);
    for row in &ready.items {
        table.row([
            row.key.to_string(),
            row.item_type.as_deref().unwrap_or(USUAL_TYPE).to_owned(),
            row.title.clone(),
        ]);
    }
    let next = if ready.mirrored {
        "Next: start one at its source, or copy it into a local project with `scrumline adopt KEY`"
    } else if !ready.yours.is_empty() {
        "Next: `scrumline brief KEY` for one of yours, or `scrumline pick-up KEY` to take another"
    } else {
        "Next: `scrumline pick-up` takes the first, `scrumline pick-up KEY` another"
    };
    format!("{table}\n{}", terminal::hint(next))
}
