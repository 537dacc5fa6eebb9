use scrumline_api::backlog::{ItemFields, ItemPatch, LinkTo, OrNone, UpdateItem};
use scrumline_core::{Key, Points, Result};

use crate::input;
use crate::invocation::Invocation;
use crate::item_fields::Fields;
use crate::terminal::items;

/// Edit an item, or several at once
///
/// The value `none` clears points, priority, assignee, parent, sprint, due date, deferral or release.
/// A release that is itself called none is '"none"'.
#[derive(clap::Args)]
#[command(arg_required_else_help = true)]
pub struct Args {
    /// If one of them cannot be changed, none is
    #[arg(required = true, value_name = "KEY")]
    keys: Vec<String>,
    /// A new title
    #[arg(long)]
    title: Option<String>,
    #[command(flatten)]
    fields: Fields,
    /// A state's name, or proposed, in_progress, done or removed
    #[arg(long)]
    state: Option<String>,
    /// Its estimate
    #[arg(long, value_name = "N")]
    points: Option<String>,
    /// Add a label; repeat for several
    #[arg(long = "label", value_name = "LABEL")]
    add_labels: Vec<String>,
    /// Remove a label; repeat for several
    #[arg(long = "remove-label", value_name = "LABEL")]
    remove_labels: Vec<String>,
    /// Add an item that must finish first
    #[arg(long, value_name = "KEY", value_delimiter = ',')]
    blocked_by: Vec<String>,
    /// Keep it out of ready work until a day, a time, or for a length like 2w
    #[arg(long, value_name = "WHEN")]
    defer_until: Option<String>,
    /// Mark it as blocked
    #[arg(long)]
    flag: bool,
    /// Clear that mark
    #[arg(long, conflicts_with = "flag")]
    unflag: bool,
    /// Refuse the edit if the item has changed since this revision
    #[arg(long, value_name = "N")]
    revision: Option<usize>,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    let keys_of = |names: &[String]| -> Result<Vec<Key>> {
        names.iter().map(|name| invocation.key(name)).collect()
    };
    let points: Option<OrNone<Points>> = input::parsed(args.points)?;
    let patch = ItemPatch {
        title: args.title,
        item_type: args.fields.item_type.clone(),
        clear_points: points == Some(OrNone(None)),
        fields: ItemFields {
            points: points.and_then(|points| points.0),
            ..args.fields.read(invocation)?
        },
        state: args.state,
        defer_until: input::parsed(args.defer_until)?,
        flagged: (args.flag || args.unflag).then_some(args.flag),
        add_labels: args.add_labels,
        remove_labels: args.remove_labels,
        add_links: keys_of(&args.blocked_by)?
            .iter()
            .map(LinkTo::blocked_by)
            .collect(),
        ..ItemPatch::default()
    };
    let mut keys = keys_of(&args.keys)?;
    let key = if keys.len() == 1 { keys.pop() } else { None };
    let edit = UpdateItem {
        key,
        keys,
        patch,
        revision: args.revision,
    };
    invocation.call(edit, |updated| items::updated("Saved", updated))
}
