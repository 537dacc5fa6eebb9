//! Items for people to read.

use comfy_table::Color;
use scrumline_app::view::ItemView;
use scrumline_core::{ActorKind, Category, text};

use super::Table;

pub fn table(items: &[ItemView]) -> Table {
    let mut table = Table::new(&["KEY", "TYPE", "STATE", "PTS", "ASSIGNEE", "TITLE"]);
    for item in items {
        let colour = match item.category {
            Category::Proposed => None,
            Category::InProgress => Some(Color::DarkYellow),
            Category::Done => Some(Color::DarkGreen),
            Category::Removed => Some(Color::DarkGrey),
        };
        table.coloured_row([
            (item.key.to_string(), Some(Color::DarkCyan)),
            (text::shorten(&item.item_type, 14), None),
            (text::shorten(&item.state, 22), colour),
            (item.points.map(|points| points.to_string()).unwrap_or_default(), None),
            (text::shorten(&assignee(item).unwrap_or_default(), 28), None),
            (item.title.clone(), None),
        ]);
    }
    table
}

pub fn assignee(item: &ItemView) -> Option<String> {
    Some(who(item.assignee.as_ref()?, item.assignee_kind?))
}

/// A name, marked if it is not a person's.
pub fn who(name: &str, kind: ActorKind) -> String {
    let name = text::one_line(name);
    if kind == ActorKind::Person { name } else { format!("{name} ({})", kind.as_str()) }
}
