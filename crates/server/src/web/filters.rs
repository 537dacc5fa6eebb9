//! The filters of the board and the backlog: an item query that lives in the address.

use maud::{Markup, html};
use scrumline_api::backlog::{Board, GetBoard, Layout};
use scrumline_core::{Holder, ItemQuery, Key, Sprint, Stage};

use super::parts::{self, icon};
use super::visit::Visit;

pub(super) fn request(query: &ItemQuery, layout: Layout) -> GetBoard {
    GetBoard {
        layout,
        query: query.clone(),
        skip: 0,
    }
}

pub(super) fn href(visit: &Visit, path: &str, query: &ItemQuery) -> String {
    href_with(visit, path, query, None)
}

pub(super) fn href_with(
    visit: &Visit,
    path: &str,
    query: &ItemQuery,
    extra: Option<(&str, &str)>,
) -> String {
    let encoded = serde_urlencoded::to_string(query).unwrap_or_default();
    let pairs: Vec<_> = url::form_urlencoded::parse(encoded.as_bytes()).collect();
    let pairs = pairs.iter().map(|(name, value)| (&**name, &**value));
    visit.href(path, &pairs.chain(extra).collect::<Vec<_>>())
}

/// Whether anything but the sprint narrows the view.
pub(super) fn narrows(query: &ItemQuery) -> bool {
    *query != cleared(query)
}

fn cleared(query: &ItemQuery) -> ItemQuery {
    ItemQuery {
        sprint: query.sprint.clone(),
        ..ItemQuery::default()
    }
}

pub(super) fn bar(visit: &Visit, query: &ItemQuery, board: &Board, layout: Layout) -> Markup {
    let cards = || {
        board
            .lanes
            .iter()
            .flat_map(|lane| &lane.cards)
            .map(|card| &card.item)
    };
    let path = visit.uri.path();
    let people = visit.app.workspace.settings.people.keys();
    let assignees = people
        .map(String::as_str)
        .chain(cards().filter_map(|item| item.assignee.as_deref()));
    let types = visit
        .workflows()
        .type_names()
        .into_iter()
        .filter(|_| !visit.is_mirror())
        .chain(cards().map(|item| item.item_type.as_str()));
    let labels = cards().flat_map(|item| &item.labels).map(String::as_str);
    let has_sprints = !board.open_sprints.is_empty() || board.sprint.is_some();
    let sprint = query.sprint.clone().map(String::from);
    let finished_after = query.finished_after.map(|at| at.to_string());
    let progress = query.progress.map(|progress| progress_names(progress).0);
    html! {
        form #filters .filters action=(path) aria-label="Filters" {
            (parts::place_fields(visit))
            label.search {
                (icon("filter"))
                input
                    type="search"
                    name="q"
                    value=[&query.words]
                    placeholder="Filter by title"
                    aria-label="Filter by title"
                    data-key="f"
                    autocomplete="off";
            }
            @if layout == Layout::States && has_sprints {
                (sprint_choice(board))
            } @else {
                (kept("sprint", sprint.as_deref()))
            }
            (choice("assignee", "Assignee", query.assignee.as_deref(), assignees))
            select.set[query.held_by.is_some()] name="by" aria-label="People or agents" {
                option value="" { "People and agents" }
                option value="people" selected[query.held_by == Some(Holder::People)] { "People" }
                option value="agents" selected[query.held_by == Some(Holder::Agents)] { "Agents" }
            }
            (choice("type", "Type", query.item_type.as_deref(), types))
            (choice("label", "Label", query.label.as_deref(), labels))
            (kept("state", query.state.as_deref()))
            (kept("finished_after", finished_after.as_deref()))
            (kept("parent", query.parent.as_ref().map(Key::as_str)))
            (kept("release", query.release.as_deref()))
            (kept("progress", progress))
            noscript {
                button { "Apply" }
            }
            @if narrows(query) {
                a.clear href=(href(visit, path, &cleared(query))) { "Clear" }
            }
        }
    }
}

/// The open sprints, and the one that is shown even if it has closed.
fn sprint_choice(board: &Board) -> Markup {
    let shown = board.sprint.as_ref();
    let closed = shown.filter(|sprint| !board.open_sprints.contains(sprint));
    html! {
        select name="sprint" aria-label="Sprint" {
            @for sprint in board.open_sprints.iter().chain(closed) {
                @let is_shown = shown.is_some_and(|shown| shown.name == sprint.name);
                option value=(sprint.reference()) selected[is_shown] { (sprint.name) }
            }
            option value=(Sprint::ALL) selected[shown.is_none()] { "All work" }
        }
    }
}

/// As in an address, and as in a heading.
pub(super) fn progress_names(progress: Stage) -> (&'static str, &'static str) {
    match progress {
        Stage::Proposed => ("proposed", "Not started"),
        Stage::InProgress => ("in_progress", "In progress"),
        Stage::Done => ("done", "Done"),
    }
}

fn kept(name: &str, value: Option<&str>) -> Markup {
    html! {
        @if let Some(value) = value {
            input type="hidden" name=(name) value=(value);
        }
    }
}

fn choice<'a>(
    name: &str,
    label: &str,
    chosen: Option<&'a str>,
    options: impl Iterator<Item = &'a str>,
) -> Markup {
    let mut options: Vec<&str> = chosen.into_iter().chain(options).collect();
    options.sort_by_key(|option| option.to_lowercase());
    options.dedup_by_key(|option| option.to_lowercase());
    html! {
        @if !options.is_empty() {
            select.set[chosen.is_some()] name=(name) aria-label=(label) {
                option value="" { (label) }
                @for option in options {
                    option selected[Some(option) == chosen] { (option) }
                }
            }
        }
    }
}
