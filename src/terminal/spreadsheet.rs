//! Items as CSV that a spreadsheet opens as text.

use std::io::{self, Write};

use scrumline_api::backlog::DatedItem;
use scrumline_core::text;

pub fn write(out: &mut dyn Write, items: &[DatedItem]) -> io::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record([
        "key", "title", "type", "state", "category", "priority", "points", "assignee", "parent",
        "sprints", "labels", "due", "releases", "created", "updated", "started", "finished",
    ])
    .map_err(cause)?;
    for dated in items {
        let item = &dated.item;
        let cells = [
            item.key.to_string(),
            item.title.clone(),
            item.item_type.clone(),
            item.state.clone(),
            item.category.as_str().to_owned(),
            text::list(&item.priority),
            text::list(item.points),
            text::list(&item.assignee),
            text::list(&item.parent),
            text::list(&item.sprints),
            text::list(&item.labels),
            text::list(item.due),
            text::list(&item.releases),
            dated.created.to_string(),
            dated.updated.to_string(),
            text::list(dated.started),
            text::list(dated.finished),
        ];
        csv.write_record(cells.map(|cell| as_text(&cell)))
            .map_err(cause)?;
    }
    csv.flush()
}

/// A leading apostrophe keeps a cell from being run as a formula. One goes after each
/// semicolon too, where spreadsheets in much of Europe begin a new cell.
fn as_text(cell: &str) -> String {
    let guard = |part: &str| {
        let is_formula = part
            .trim_start_matches([' ', '"'])
            .starts_with(['=', '+', '-', '@']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    text::one_line(&cell.replace(text::is_high_control, ""))
        .split(';')
        .map(guard)
        .collect::<Vec<_>>()
        .join(";")
}

/// Keeps a closed pipe recognisable.
fn cause(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}
