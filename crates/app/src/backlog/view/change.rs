//! A change in words.

use std::fmt::Display;

use scrumline_core::item_query::asking_for;
use scrumline_core::work::PlanPart;
use scrumline_core::{Change, SprintId, Visibility, text};

pub(super) fn describe(
    change: &Change,
    sprint_names: impl Fn(&[SprintId]) -> Vec<String>,
) -> String {
    let field = change.kind();
    match change {
        Change::State { from, to } => moved(field, [&from.name], [&to.name]),
        Change::Assignee { from, to } => moved(
            field,
            from.iter().map(|actor| &actor.name),
            to.iter().map(|actor| &actor.name),
        ),
        Change::Title { from, to } => moved(field, [from], [to]),
        Change::Type { from, to } => moved(field, [&from.name], [&to.name]),
        Change::Priority { from, to } => moved(
            field,
            from.iter().map(|from| &from.name),
            to.iter().map(|to| &to.name),
        ),
        Change::Points { from, to } => moved(field, from, to),
        Change::Parent { from, to } => moved(field, from, to),
        Change::Due { from, to } => moved(field, from, to),
        Change::Deferred { from, to } => moved("deferred until", from, to),
        Change::Labels { from, to } | Change::Releases { from, to } => {
            moved(field, told_apart(from), told_apart(to))
        }
        Change::Sprints { from, to } => moved(field, sprint_names(from), sprint_names(to)),
        Change::Linked { relation, key } | Change::Unlinked { relation, key } => {
            format!("{field}: {relation} {key}")
        }
        Change::BlockerMoved { key, from, to } => {
            moved(&format!("blocker {key}"), [&from.name], [&to.name])
        }
        Change::Attached { name: what } | Change::Referenced { url: what } => {
            format!("{field}: {what}")
        }
        Change::Planned(PlanPart::Feature { .. }) => "captured as a plan".to_owned(),
        Change::Planned(PlanPart::Story { wave }) => format!("planned for wave {wave}"),
        Change::SetAside(change) => format!(
            "set aside, since it was changed here too: {}",
            describe(change, sprint_names)
        ),
        Change::LeftOver { from } => format!("left over from {from}"),
        Change::Reported(report) => format!("reported: {}", report.status.label()),
        Change::Reviewed { verdict } => format!("reviewed: {}", verdict.label()),
        Change::Impeded { class, .. } => format!("raised an impediment: {}", class.label()),
        Change::Answered { .. } => "answered an impediment".to_owned(),
        Change::StatusSet { line } => format!("status: {line}"),
        Change::Learned { lessons } => format!("learned: {}", lessons.join("; ")),
        Change::Edited { field } => format!("edited: {field}"),
        Change::Visibility {
            to: Visibility::Visible,
            ..
        } => "became visible".to_owned(),
        Change::Visibility {
            to: Visibility::Restricted,
            ..
        } => "became restricted".to_owned(),
        Change::Visibility {
            to: Visibility::Gone,
            ..
        } => "was deleted, moved or hidden at its source".to_owned(),
        Change::Created
        | Change::Flagged
        | Change::Unflagged
        | Change::Ranked
        | Change::Commented { .. } => field.to_owned(),
    }
}

/// A name that could be taken for several, or for none, is put in quotes.
fn told_apart(names: &[String]) -> impl Iterator<Item = String> {
    names.iter().map(|name| {
        if name.contains(',') {
            format!("\"{name}\"")
        } else {
            asking_for(name)
        }
    })
}

fn moved(
    field: &str,
    from: impl IntoIterator<Item: Display>,
    to: impl IntoIterator<Item: Display>,
) -> String {
    let or_none = |values: String| {
        if values.is_empty() {
            "none".to_owned()
        } else {
            values
        }
    };
    format!(
        "{field}: {} → {}",
        or_none(text::list(from)),
        or_none(text::list(to))
    )
}
