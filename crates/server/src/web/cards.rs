//! An item as a card of the board or a row of a list. The stylesheet tells the two apart.

use jiff::civil::Date;
use maud::{Markup, html};
use scrumline_api::backlog::{BoardCard, CreateItem, Flag, ItemView, Lane};
use scrumline_core::workflow::USUAL_TYPE;
use scrumline_core::{ItemQuery, Sprint, Urgency, text};

use super::parts::{self, icon};
use super::visit::Visit;

const MOST_LABELS: usize = 2;

/// What dropping a card in a lane sets, such as `("state", "Done")`. With none, cards stay where they are.
pub(super) type Drop<'a> = Option<(&'a str, &'a str)>;

pub(super) fn list(lane: &Lane, class: &str, drop: Drop, today: Date) -> Markup {
    let (field, value) = drop.unzip();
    let is_ranked = drop.is_some()
        && lane
            .state
            .as_ref()
            .is_none_or(|state| state.category.is_open());
    html! {
        ol class=(class) data-field=[field] data-value=[value] data-ranked[is_ranked] {
            @for BoardCard { item, urgency, flag } in &lane.cards {
                @let details = details(item, *urgency, flag.as_ref(), today);
                li id=(item.key) draggable=[drop.map(|_| "true")] {
                    (face(item, lane.state.is_none(), details))
                }
            }
        }
    }
}

/// A list with no flags, which cannot be rearranged.
pub(super) fn plain_rows(items: &[ItemView]) -> Markup {
    let state = |item: &ItemView| {
        html! {
            span.tag { (item.state) }
        }
    };
    html! {
        ol.rows {
            @for item in items {
                li { (face(item, true, state(item))) }
            }
        }
    }
}

fn face(item: &ItemView, shows_state: bool, details: Markup) -> Markup {
    html! {
        @if shows_state {
            span.mark role="img" aria-label=(item.state) title=(item.state) {
                (parts::category_icon(item.category))
            }
        }
        span.key { (item.key) }
        a.title href={ "/items/" (item.key) } { (parts::short_title(&item.title)) }
        span.tags { (details) }
        @if let Some(points) = item.points {
            span.points title="Points" { (points) }
        }
        @if let Some((name, kind)) = item.assignee.as_ref().zip(item.assignee_kind) {
            (parts::avatar(name, kind))
        }
    }
}

fn details(item: &ItemView, urgency: Urgency, flag: Option<&Flag>, today: Date) -> Markup {
    let is_open = item.category.is_open();
    html! {
        @match flag {
            Some(Flag::Blocked(why)) => span.flag.bad {
                (icon("flag"))
                span.sr { "Blocked: " }
                (parts::capitalised(why))
            },
            Some(Flag::Silent(why)) => span.flag.warn {
                (icon("clock"))
                span.sr { "Silent: " }
                (parts::capitalised(why))
            },
            Some(Flag::Waiting(why)) => span.flag { (icon("clock")) "Waits " (why) },
            None => {}
        }
        @if let Some(priority) = item.priority.as_ref().filter(|_| urgency.is_high() && is_open) {
            span.tag.urgent[urgency == Urgency::Highest] { (icon("up")) (text::shorten(priority, 20)) }
        }
        @if !["Task", "Story"].contains(&item.item_type.as_str()) {
            span.tag { (text::shorten(&item.item_type, 20)) }
        }
        @if let Some(due) = item.due.filter(|_| is_open) {
            span.tag.urgent[due < today] { "Due " (parts::day(due)) }
        }
        @for label in item.labels.iter().take(MOST_LABELS) {
            span.tag { (text::shorten(label, 20)) }
        }
    }
}

/// What is added under a filter is given its label and type, so that it shows.
pub(super) fn quick_add(visit: &Visit, sprint: Option<&Sprint>, query: &ItemQuery) -> Markup {
    let place = sprint.map_or("the backlog", |sprint| &sprint.name);
    let chosen = visit
        .workflows()
        .item_type(query.item_type.as_deref().unwrap_or_default());
    let chosen = chosen
        .as_ref()
        .map_or(USUAL_TYPE, |item_type| &item_type.name);
    html! {
        form
            .add
            id={ "add-" (sprint.map_or(0, |sprint| sprint.id.0)) }
            method="post"
            action=(visit.action::<CreateItem>())
            data-says="Added"
        {
            (icon("plus"))
            input
                name="title"
                required
                maxlength="500"
                placeholder="Add an item"
                aria-label={ "Add an item to " (place) }
                autocomplete="off"
                data-key="c";
            select name="type" aria-label="Type of the new item" {
                @for name in visit.workflows().type_names() {
                    option selected[name == chosen] { (name) }
                }
            }
            @if let Some(sprint) = sprint {
                input type="hidden" name="sprint" value=(sprint.reference());
            }
            @if let Some(label) = &query.label {
                input type="hidden" name="labels" value=(label);
            }
        }
    }
}

pub(super) fn more(lane: &Lane, href: String) -> Markup {
    let hidden = lane.total.saturating_sub(lane.cards.len());
    html! {
        @if hidden > 0 {
            a.more href=(href) { (hidden) " more" }
        }
    }
}

pub(super) fn mirror_note(visit: &Visit) -> Markup {
    let project = visit.project().ok();
    html! {
        @if visit.is_mirror() {
            span.tag { "Read-only mirror" }
            @if let Some(project) = &project && let Some(url) = project.url() {
                a.button href=(url) { "Open in " (project.source_words()) (icon("out")) }
            }
        }
    }
}
