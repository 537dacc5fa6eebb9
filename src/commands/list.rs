use scrumline_api::backlog::{ListDatedItems, ListItems, Listing};
use scrumline_core::{ItemQuery, Result, SprintChoice};

use crate::invocation::Invocation;
use crate::terminal::{self, items, spreadsheet};

/// List open items in rank order
#[derive(clap::Args)]
pub struct Args {
    /// Include finished items, and have no limit
    #[arg(long)]
    all: bool,
    /// Only items in this state
    #[arg(long)]
    state: Option<String>,
    /// Only items of this type
    #[arg(long = "type", value_name = "TYPE")]
    item_type: Option<String>,
    /// Only items that this person or agent holds
    #[arg(long, value_name = "NAME")]
    assignee: Option<String>,
    /// Only items with this label
    #[arg(long)]
    label: Option<String>,
    /// Only this item's children
    #[arg(long, value_name = "KEY")]
    parent: Option<String>,
    /// Only items in this sprint; none means the backlog
    #[arg(long, value_name = "NAME")]
    sprint: Option<String>,
    /// Only items meant for this release
    #[arg(long, value_name = "NAME")]
    release: Option<String>,
    /// Show at most N [default: 50]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Print CSV that is safe to open in a spreadsheet, with no limit
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    let query = ItemQuery {
        all: args.all,
        state: args.state,
        item_type: args.item_type,
        assignee: args.assignee,
        label: args.label,
        parent: invocation.optional_key(args.parent)?,
        sprint: args.sprint.map(SprintChoice::from),
        release: args.release,
        ..ItemQuery::default()
    };
    let limit = args.limit.or((args.all || args.csv).then_some(usize::MAX));
    let list = ListItems { query, limit };
    if args.csv {
        let listing = invocation.client()?.call(ListDatedItems { list })?;
        return terminal::stream(|out| spreadsheet::write(out, &listing.items));
    }
    invocation.call(list, describe)
}

fn describe(Listing { items, total }: &Listing) -> String {
    match total - items.len() {
        0 if items.is_empty() => {
            format!(
                "No items.\n{}",
                terminal::hint("`scrumline list --all` includes finished ones")
            )
        }
        0 => items::table(items).to_string(),
        more => format!(
            "{}\n{}",
            items::table(items),
            terminal::hint(format!("and {more} more: add --limit {total} or --all"))
        ),
    }
}
