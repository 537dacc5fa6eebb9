//! The board: a column for each state and, when it is grouped, a row of columns for each group.

use maud::{Markup, html};
use scrumline_api::backlog::{Board, Lane, Layout};
use scrumline_core::insight::{CountedWork, Portion};
use scrumline_core::{Calendar, ItemQuery, Result, SprintState, text};

use super::filters::{self, Listing};
use super::page::Page;
use super::quick_add::{self, Added};
use super::sprints::header;
use super::visit::Visit;
use super::{bulk_edit, cards, figures, filter_bar, groups, parts, views};
use crate::http::problem::Answer;

pub(super) async fn page(visit: Visit) -> Answer {
    let listing = Listing::in_address(&visit, Layout::States)?;
    views::show(&visit, &listing, make(&visit, &listing)).await
}

async fn make(visit: &Visit, listing: &Listing) -> Result<Page> {
    let calendar = visit.calendar()?;
    let (board, choices) = listing.read(visit).await?;
    let added = Added::missing_from(visit, listing, &board).await?;
    let about = html! {
        @if let Some(sprint) = &board.sprint {
            (header::team(visit, sprint))
            @if let Some(goal) = &sprint.goal {
                span.muted { (text::shorten(goal, 120)) }
            }
            span.muted { (header::dates(sprint, visit.now(), &calendar)) }
            @if sprint.state == SprintState::Closed {
                a href=(figures::href(visit, &CountedWork::Sprint(sprint.id), Portion::All)) {
                    "See it as it was at its close"
                }
            }
        }
        span.spring {}
        (cards::mirror_note(visit))
    };
    let title = board.sprint.as_ref().map_or("Board", |sprint| &sprint.name);
    let columns = |lanes: &[Lane]| {
        html! {
            @for (place, lane) in lanes.iter().enumerate() {
                (column(visit, &board, lane, (place == 0).then_some(&added), &calendar))
            }
        }
    };
    let content = html! {
        (parts::head(title, about))
        (filter_bar::bar(visit, listing, &board, &choices, &calendar))
        @if board.lanes.iter().all(|lane| lane.total == 0) { (nothing(visit, &board, &listing.query)) }
        @if listing.group.is_none() {
            div #board .board tabindex="0" role="group" aria-label="Columns" { (columns(&board.lanes)) }
        } @else {
            (added.panel(visit))
            div #board .swimlanes tabindex="0" role="group" aria-label="Columns" {
                @for lanes in board.lanes.chunk_by(|a, b| a.group == b.group) {
                    div.swimlane id={ "row-" (cards::id_of(&lanes[0])) } {
                        div.bar { (groups::heading(visit, &lanes[0])) }
                        div.board { (columns(lanes)) }
                    }
                }
            }
            (groups::pages(visit, listing, &board))
        }
        (bulk_edit::bar(visit))
    };
    Ok(Page::new("/board", "Board", content))
}

/// Work is added in the first column of a row, which alone is given what has been `added`.
fn column(
    visit: &Visit,
    board: &Board,
    lane: &Lane,
    added: Option<&Added>,
    calendar: &Calendar,
) -> Markup {
    let Some(state) = &lane.state else {
        return html! {};
    };
    let sprint = board.sprint.as_ref();
    let takes_work =
        visit.can_edit() && sprint.is_none_or(|sprint| sprint.state != SprintState::Closed);
    let heading = html! {
        (parts::state(state))
        span.count { (lane.total) }
    };
    html! {
        div.lane.column id=(cards::id_of(lane)) role="group" aria-label=(state.name) {
            @if lane.group.is_some() {
                h3 { (heading) }
            } @else {
                h2 { (heading) }
            }
            @if let Some(added) = added.filter(|_| takes_work) {
                (quick_add::form(visit, lane, sprint))
                @if lane.group.is_none() { (added.in_column(visit, lane)) }
            }
            (cards::list(visit, lane, Layout::States, calendar.date(visit.now())))
            (cards::more(visit, lane))
        }
    }
}

fn nothing(visit: &Visit, board: &Board, query: &ItemQuery) -> Markup {
    match &board.sprint {
        _ if filters::narrows(query) => {
            parts::empty("Nothing matches.", "Clear a filter to see more.")
        }
        _ if visit.is_mirror() => parts::empty(
            "Nothing here yet.",
            "Work appears once it has been read from its source.",
        ),
        Some(_) => parts::empty(
            "This sprint is empty.",
            "Add an item below, or drag work into it on the Backlog page.",
        ),
        None => parts::empty(
            "No work yet.",
            "Add the first item below, or let an agent in with `scrumline mcp install claude`.",
        ),
    }
}
