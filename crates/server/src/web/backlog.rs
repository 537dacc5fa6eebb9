//! The backlog, with a section for each open sprint.

use maud::{Markup, html};
use scrumline_api::backlog::{
    Board, CloseSprint, CreateSprint, Lane, Layout, ListChoices, StartSprint,
};
use scrumline_core::{Calendar, Result, Sprint, SprintState};

use super::filters::{self, Listing};
use super::page::Page;
use super::quick_add::{self, Added};
use super::visit::Visit;
use super::{board, bulk_edit, cards, filter_bar, groups, parts, views};
use crate::http::problem::Answer;

pub(super) async fn page(visit: Visit) -> Answer {
    let mut listing = Listing::in_address(&visit, Layout::Sprints)?;
    listing.query.sprint.take_if(|_| listing.group.is_none());
    views::show(&visit, &listing, sections(&visit, &listing)).await
}

async fn sections(visit: &Visit, listing: &Listing) -> Result<Page> {
    let calendar = visit.calendar()?;
    let board = visit.call(listing.request()).await?;
    let choices = visit.call(ListChoices {}).await?;
    let added = Added::missing_from(visit, listing, &board).await?;
    let beside = html! {
        span.spring {}
        (cards::mirror_note(visit))
        @if visit.can_edit() { (new_sprint(visit)) }
    };
    let content = html! {
        (parts::head("Backlog", beside))
        (filter_bar::bar(visit, listing, &board, &choices, &calendar))
        @if listing.group.is_some() {
            (added.panel(visit))
            (groups::sections(visit, listing, &board, &calendar))
        } @else {
            @for lane in &board.lanes { (section(visit, &board, lane, listing, &added, &calendar)) }
        }
        (bulk_edit::bar(visit))
    };
    Ok(Page::new("/backlog", "Backlog", content))
}

fn section(
    visit: &Visit,
    board: &Board,
    lane: &Lane,
    listing: &Listing,
    added: &Added,
    calendar: &Calendar,
) -> Markup {
    let sprint = lane.sprint.as_ref();
    let heading = sprint.map_or("Backlog", |sprint| &sprint.name);
    html! {
        section
            .lane
            .panel
            .flush
            id={ "sprint-" (sprint.map_or(0, |sprint| sprint.id.0)) }
            aria-label=(heading)
        {
            div.bar {
                h2 {
                    (heading)
                    span.count { (lane.total) " open" }
                }
                @if let Some(sprint) = sprint {
                    span.muted { (board::sprint_line(sprint, visit, calendar)) }
                    span.spring {}
                    @if visit.can_edit() { (sprint_action(visit, board, sprint)) }
                }
            }
            (cards::list(visit, lane, Layout::Sprints, calendar.date(visit.now())))
            @if lane.total == 0 {
                p.none {
                    @if filters::narrows(&listing.query) {
                        "Nothing matches."
                    } @else if sprint.is_some() && visit.can_edit() {
                        "Drag work here to plan it."
                    } @else {
                        "No open work."
                    }
                }
            }
            (cards::more(visit, lane))
            (added.in_section(visit, board, lane))
            @if visit.can_edit() { (quick_add::form(visit, lane, sprint)) }
        }
    }
}

fn sprint_action(visit: &Visit, board: &Board, sprint: &Sprint) -> Markup {
    let name = html! {
        input type="hidden" name="sprint" value=(sprint.reference());
    };
    html! {
        @if sprint.state == SprintState::Active {
            form
                .decision
                method="post"
                action=(visit.action::<CloseSprint>())
                data-confirm={ "Close " (sprint.name) ", and carry its open work over?" }
            {
                (name)
                button { "Close sprint" }
            }
        } @else if board.open_sprints.iter().all(|other| other.state != SprintState::Active) {
            form.decision method="post" action=(visit.action::<StartSprint>()) {
                (name)
                button { "Start sprint" }
            }
        }
    }
}

fn new_sprint(visit: &Visit) -> Markup {
    html! {
        details #new-sprint .menu {
            summary.button { (parts::icon("plus")) "New sprint" }
            form.panel.stack method="post" action=(visit.action::<CreateSprint>()) {
                label {
                    "Name"
                    input name="name" required maxlength="100" autocomplete="off";
                }
                label {
                    "Goal"
                    input name="goal" required maxlength="1000" autocomplete="off";
                }
                button.primary { "Create" }
            }
        }
    }
}
