//! The backlog, with a section for each open sprint.

use std::collections::HashMap;

use maud::{Markup, html};
use scrumline_api::backlog::{Board, ItemChoices, Lane, Layout};
use scrumline_core::{Calendar, Result};

use super::filters::{self, Listing};
use super::page::Page;
use super::quick_add::{self, Added};
use super::sprints::controls;
use super::sprints::header::{self, Totals};
use super::visit::Visit;
use super::{bulk_edit, cards, filter_bar, groups, parts, views};
use crate::http::problem::Answer;

pub(super) async fn page(mut visit: Visit) -> Answer {
    let mut listing = Listing::in_address(&visit, Layout::Sprints)?;
    listing.query.sprint.take_if(|_| listing.group.is_none());
    let lanes = views::shared(&visit, &listing, |it| &it.backlogs, listing.read(&visit));
    let (totals, lanes) = tokio::try_join!(Totals::read(&visit), lanes)?;
    let updating = visit.updating_unless(totals.is_current);
    visit.has_read_ahead = true;
    let (board, choices) = &*lanes;
    let page = sections(&visit, &listing, board, choices, &totals, updating);
    views::show(&visit, &listing, page).await
}

async fn sections(
    visit: &Visit,
    listing: &Listing,
    board: &Board,
    choices: &ItemChoices,
    totals: &Totals,
    updating: Markup,
) -> Result<Page> {
    let calendar = visit.calendar()?;
    let added = Added::missing_from(visit, listing, board).await?;
    let beside = html! {
        span.spring {}
        (updating)
        (cards::mirror_note(visit))
        (controls::create(visit, board.open_sprints.last()))
    };
    let content = html! {
        (parts::head("Backlog", beside))
        (filter_bar::bar(visit, listing, board, choices, &calendar))
        @if listing.group.is_some() {
            (added.panel(visit))
            (groups::sections(visit, listing, board, &calendar))
        } @else {
            @for lane in &board.lanes { (section(visit, board, lane, listing, &added, totals, &calendar)) }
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
    totals: &Totals,
    calendar: &Calendar,
) -> Markup {
    let sprint = lane.sprint.as_ref();
    let is_anothers = sprint.is_some_and(|sprint| !board.open_sprints.contains(sprint));
    let heading = sprint.map_or("Backlog", |sprint| &sprint.name);
    let shows_the_ranking = lane.is_ranked && !filters::narrows(&listing.query);
    let lines = match sprint.filter(|_| shows_the_ranking) {
        Some(sprint) => totals.cut_lines(sprint, lane.cards.iter().map(|card| &card.item.key)),
        None => HashMap::new(),
    };
    html! {
        section
            .lane
            .panel
            .flush
            id={ "sprint-" (sprint.map_or(0, |sprint| sprint.id.0)) }
            aria-label=(heading)
        {
            @match sprint.filter(|_| !is_anothers) {
                Some(sprint) => (header::bar(visit, sprint, totals.of(sprint), &board.open_sprints, calendar)),
                None => div.bar {
                    h2 {
                        (heading)
                        span.count { (lane.total) " open" }
                    }
                    @if let Some(sprint) = sprint {
                        (header::team(visit, sprint))
                        span.muted { "This team's work in another team's sprint" }
                    }
                },
            }
            (cards::list_with(visit, lane, Layout::Sprints, calendar.date(visit.now()), &lines))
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
            @if visit.can_edit() && !is_anothers { (quick_add::form(visit, lane, sprint)) }
        }
    }
}
