use scrumline_api::backlog::{ListDatedItems, ListItems, Listing};
use scrumline_core::item_query::{DueChoice, EpicChoice, PointsChoice, Sort, is_none};
use scrumline_core::{ItemQuery, Result, SprintChoice, Stage};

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
    /// Only items whose state is of this category
    #[arg(long, value_enum)]
    category: Option<Category>,
    /// Only items of this type
    #[arg(long = "type", value_name = "TYPE")]
    item_type: Option<String>,
    /// Only items that this person or agent holds; me and none work too
    #[arg(long, value_name = "NAME")]
    assignee: Option<String>,
    /// Only items with this label, or none; '"none"' is the label of that name
    #[arg(long)]
    label: Option<String>,
    /// Only this item's children
    #[arg(long, value_name = "KEY")]
    parent: Option<String>,
    /// Only items in this sprint; none means the backlog
    #[arg(long, value_name = "NAME")]
    sprint: Option<String>,
    /// Only items meant for this release, or none; '"none"' is the release of that name
    #[arg(long, value_name = "NAME")]
    release: Option<String>,
    /// Only items at any depth below this Epic or Feature, or none
    #[arg(long, value_name = "KEY")]
    epic: Option<String>,
    /// Only items with this priority, or none
    #[arg(long, value_name = "NAME")]
    priority: Option<String>,
    /// Only items with this estimate: 3, 3..8, 5.. or none
    #[arg(long, value_name = "RANGE")]
    points: Option<PointsChoice>,
    /// Only items due then: overdue, 7d, a day, DAY..DAY or none
    #[arg(long, value_name = "WHEN")]
    due: Option<DueChoice>,
    /// Only items that are marked as blocked or wait for another
    #[arg(long)]
    blocked: bool,
    /// Only flagged items
    #[arg(long)]
    flagged: bool,
    /// Only items whose title holds all these words, in any order
    #[arg(long, value_name = "WORDS")]
    title: Option<String>,
    /// Order each project's items by priority, points, due, key, created, updated, title, assignee or state; -points reverses
    #[arg(long, value_name = "FIELD", allow_hyphen_values = true)]
    sort: Option<Sort>,
    /// Show at most N [default: 50]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Print CSV that is safe to open in a spreadsheet, with no limit
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Category {
    Proposed,
    #[value(name = "in_progress", alias = "in-progress")]
    InProgress,
    Done,
    Removed,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    let epic = match &args.epic {
        Some(name) if is_none(name) => Some(EpicChoice::None),
        _ => invocation.optional_key(args.epic)?.map(EpicChoice::Below),
    };
    let progress = args.category.map(|category| match category {
        Category::Proposed => Stage::Proposed,
        Category::InProgress => Stage::InProgress,
        Category::Done => Stage::Done,
        Category::Removed => Stage::Removed,
    });
    let query = ItemQuery {
        all: args.all,
        state: args.state,
        item_type: args.item_type,
        assignee: args.assignee,
        label: args.label,
        parent: invocation.optional_key(args.parent)?,
        sprint: args.sprint.map(SprintChoice::from),
        release: args.release,
        progress,
        epic,
        priority: args.priority,
        points: args.points,
        due: args.due,
        blocked: args.blocked,
        flagged: args.flagged,
        words: args.title,
        sort: args.sort,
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
