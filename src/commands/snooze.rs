use scrumline_api::standup::{CancelSnooze, ListSnoozes, SnoozeItem, SnoozeList};
use scrumline_core::Result;

use crate::invocation::Invocation;
use crate::terminal::Table;

/// Stop the standup from asking about an item for a while; or list the snoozed items
#[derive(clap::Args)]
pub struct Args {
    #[arg(requires = "change")]
    key: Option<String>,
    /// The last day on which nobody is asked, like 2027-01-15
    #[arg(long, value_name = "DATE", requires = "key", group = "change")]
    until: Option<String>,
    /// Why, in a line. The standup shows it
    #[arg(
        long,
        value_name = "TEXT",
        requires = "until",
        allow_hyphen_values = true
    )]
    note: Option<String>,
    /// Let the standup ask about it again
    #[arg(long, requires = "key", group = "change")]
    cancel: bool,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    let Some(key) = invocation.optional_key(args.key)? else {
        return invocation.call(ListSnoozes {}, table);
    };
    match args.until {
        Some(until) => invocation.call(SnoozeItem { key, until, note: args.note }, |snooze| {
            format!("{} is snoozed up to and including {}. The standup still lists it, and asks nobody about it.", snooze.key, snooze.until)
        }),
        None => invocation.call(CancelSnooze { key: key.clone() }, |cancelled| match cancelled.snoozes[..] {
            [] => format!("{key} was not snoozed."),
            _ => format!("{key} is no longer snoozed."),
        }),
    }
}

fn table(list: &SnoozeList) -> String {
    if list.snoozes.is_empty() {
        return "Nothing is snoozed. Snooze an item with `scrumline snooze KEY --until DATE`."
            .to_owned();
    }
    let mut table = Table::new(&["KEY", "UNTIL", "BY", "NOTE"]);
    for snooze in &list.snoozes {
        table.row([
            snooze.key.to_string(),
            snooze.until.to_string(),
            snooze.by.name.clone(),
            snooze.note.clone().unwrap_or_default(),
        ]);
    }
    table.to_string()
}
