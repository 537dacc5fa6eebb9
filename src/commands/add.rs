use scrumline_api::backlog::{CreateItem, ItemFields};
use scrumline_core::{Points, Result};

use crate::invocation::Invocation;
use crate::item_fields::Fields;
use crate::terminal::items;

/// Add an item to the foot of the backlog
#[derive(clap::Args)]
pub struct Args {
    title: String,
    #[command(flatten)]
    fields: Fields,
    /// Its estimate
    #[arg(long, value_name = "N")]
    points: Option<Points>,
    /// An item that must finish first; repeat or use commas for several
    #[arg(long, value_name = "KEY", value_delimiter = ',')]
    blocked_by: Vec<String>,
    /// Repeat for several
    #[arg(long = "label", value_name = "LABEL")]
    labels: Vec<String>,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    let blockers = args.blocked_by.iter().map(|name| invocation.key(name));
    let item = CreateItem {
        title: args.title,
        item_type: args.fields.item_type.clone(),
        fields: ItemFields {
            points: args.points,
            ..args.fields.read(invocation)?
        },
        blocked_by: blockers.collect::<Result<_>>()?,
        labels: args.labels,
        ..CreateItem::default()
    };
    invocation.call(item, |item| items::changed("Added", item))
}
