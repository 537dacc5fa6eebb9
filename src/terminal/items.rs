//! Items for people to read.

use comfy_table::Color;
use scrumline_api::backlog::{AttachmentView, CommentView, ItemView, Updated};
use scrumline_core::work::Report;
use scrumline_core::{ActorKind, Category, text};

use super::{BOLD, DIM, KEY, Table, styled, time};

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
            (
                state(
                    &text::shorten(&item.state, 22),
                    item.flagged && item.category.is_open(),
                ),
                colour,
            ),
            (
                item.points
                    .map(|points| points.to_string())
                    .unwrap_or_default(),
                None,
            ),
            (text::shorten(&assignee(item).unwrap_or_default(), 28), None),
            (item.title.clone(), None),
        ]);
    }
    table
}

pub fn state(name: &str, is_flagged: bool) -> String {
    format!("{name}{}", if is_flagged { ", flagged" } else { "" })
}

pub fn assignee(item: &ItemView) -> Option<String> {
    Some(who(item.assignee.as_ref()?, item.assignee_kind?))
}

/// A name, marked if it is not a person's.
pub fn who(name: &str, kind: ActorKind) -> String {
    let name = text::one_line(name);
    if kind == ActorKind::Person || name.starts_with(kind.as_str()) {
        name
    } else {
        format!("{name} ({})", kind.as_str())
    }
}

/// One line on an item that a command has just acted on.
pub fn changed(verb: &str, item: &ItemView) -> String {
    let standing = text::list(
        [text::one_line(&item.state)]
            .into_iter()
            .chain(assignee(item)),
    );
    format!(
        "{verb} {} {} {}",
        styled(KEY, &item.key),
        text::shorten(&item.title, 80),
        styled(DIM, format!("[{standing}]"))
    )
}

pub fn updated(verb: &str, updated: &Updated) -> String {
    let lines = updated.items().iter().map(|item| changed(verb, item));
    lines.collect::<Vec<_>>().join("\n")
}

/// An item's key and title, and each field that is set.
pub fn heading(item: &ItemView) -> String {
    let links = item.links.iter().map(|link| match &link.state {
        Some(state) => format!("{} {} ({state})", link.relation, link.key),
        None => format!("{} {}", link.relation, link.key),
    });
    let remark = if item.record {
        " (a record, not work)"
    } else {
        ""
    };
    let fields = [
        ("Type", format!("{}{remark}", item.item_type)),
        ("State", state(&item.state, item.flagged)),
        ("Status", text::list(&item.status)),
        ("Assignee", text::list(assignee(item))),
        ("Priority", text::list(&item.priority)),
        ("Points", text::list(item.points)),
        ("Parent", text::list(&item.parent)),
        ("Sprints", text::list(&item.sprints)),
        ("Labels", text::list(&item.labels)),
        ("Due", text::list(item.due)),
        (
            "Deferred",
            text::list(
                item.deferred_until
                    .map(|until| format!("until {}", time(until))),
            ),
        ),
        ("Releases", text::list(&item.releases)),
        ("Links", text::list(links)),
        ("Address", text::list(&item.url)),
        ("Revision", text::list(item.revision)),
    ];
    let set = fields.iter().filter(|(_, value)| !value.is_empty());
    let lines = set.map(|(name, value)| {
        format!(
            "\n{} {}",
            styled(DIM, format!("{name:9}")),
            text::one_line(value)
        )
    });
    format!(
        "{} {}{}",
        styled(KEY, &item.key),
        styled(BOLD, text::one_line(&item.title)),
        lines.collect::<String>()
    )
}

pub fn comment(comment: &CommentView) -> String {
    let text = text::printable(comment.text.trim_end()).replace('\n', "\n  ");
    format!(
        "{} {}\n  {text}",
        styled(DIM, time(comment.at)),
        who(&comment.author, comment.author_kind)
    )
}

pub fn attachment(file: &AttachmentView) -> String {
    let version = if file.has_namesake() {
        format!("version {}, ", file.version)
    } else {
        String::new()
    };
    text::one_line(&format!(
        "{} ({version}{}, from {})",
        file.name,
        indicatif::HumanBytes(file.size as u64),
        file.author
    ))
}

pub fn report(report: &Report) -> impl Iterator<Item = String> {
    let Report {
        status,
        summary,
        commits,
        tests,
        decisions,
        constraints,
        left_undone,
    } = report;
    let lists = [
        ("Commit", commits),
        ("Test", tests),
        ("Decided", decisions),
        ("Respect", constraints),
        ("Left undone", left_undone),
    ];
    let points = lists.into_iter().flat_map(|(kind, points)| {
        points
            .iter()
            .map(move |point| format!("  {kind}: {}", text::one_line(point)))
    });
    [format!("{}: {}", status.label(), text::printable(summary))]
        .into_iter()
        .chain(points)
}
