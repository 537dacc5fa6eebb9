//! The plain list that figures lead to, and the visitor's own work.

use maud::{Markup, html};
use scrumline_api::backlog::{Board, Layout, MOST_COUNTED};
use scrumline_core::item_query::{EpicChoice, ME, name_asked_for};
use scrumline_core::{Calendar, Result, SprintChoice, text};

use super::filters::{self, Listing, MINE, progress_names};
use super::page::Page;
use super::quick_add::Added;
use super::visit::Visit;
use super::{bulk_edit, cards, filter_bar, groups, parts, views};
use crate::http::problem::Answer;

const PAGE_LENGTH: usize = 100;

pub(super) async fn page(visit: Visit) -> Answer {
    let listing = Listing::in_address(&visit, Layout::List)?;
    views::show(&visit, &listing, make(&visit, &listing, &listing)).await
}

pub(super) async fn mine(visit: Visit) -> Answer {
    let in_address = Listing::in_address(&visit, Layout::List)?;
    let mut listing = in_address.clone();
    listing.query.assignee = Some(ME.to_owned());
    listing.query.open |= !in_address.query.reaches_finished();
    views::show(&visit, &listing, make(&visit, &in_address, &listing)).await
}

/// `listing` is what the address asks for, with whatever the page adds to that.
async fn make(visit: &Visit, in_address: &Listing, listing: &Listing) -> Result<Page> {
    let is_mine = visit.uri.path() == MINE;
    let calendar = visit.calendar()?;
    let (board, choices) = listing.read(visit).await?;
    let added = Added::missing_from(visit, listing, &board).await?;
    let title = if is_mine {
        "My work".to_owned()
    } else {
        title(listing, &board, &calendar)
    };
    let beside = html! {
        span #total .muted { (total(listing, &board)) }
        span.spring {}
        (cards::mirror_note(visit))
    };
    let is_empty = board.lanes.iter().all(|lane| lane.cards.is_empty());
    let content = html! {
        (parts::head(&title, beside))
        (filter_bar::bar(visit, in_address, &board, &choices, &calendar))
        (added.panel(visit))
        @if is_empty && is_mine && !filters::narrows(&in_address.query) {
            (parts::empty("Nothing is assigned to you.", "Work that you start, or that someone gives you, appears here."))
        } @else if listing.group.is_some() {
            (groups::sections(visit, listing, &board, &calendar))
        } @else {
            @if is_empty { (parts::empty("Nothing matches.", "Clear a filter to see more.")) }
            @for lane in board.lanes.iter().filter(|lane| !lane.cards.is_empty()) {
                div.lane.panel.flush { (cards::list(visit, lane, Layout::List, calendar.date(visit.now()))) }
            }
            (pages(visit, in_address, &board))
        }
        (bulk_edit::bar(visit))
    };
    Ok(Page::new(
        if is_mine { MINE } else { "/backlog" },
        title,
        content,
    ))
}

fn total(listing: &Listing, board: &Board) -> String {
    if listing.group.is_some() {
        return text::count(board.groups, "group");
    }
    let is_cut = board
        .lanes
        .iter()
        .any(|lane| lane.total.saturating_sub(listing.skip) >= MOST_COUNTED);
    let count = text::count(board.lanes.iter().map(|lane| lane.total).sum(), "item");
    if is_cut {
        format!("at least {count}")
    } else {
        count
    }
}

fn pages(visit: &Visit, listing: &Listing, board: &Board) -> Markup {
    let skip = listing.skip;
    let unfinished = board
        .lanes
        .iter()
        .find(|lane| lane.total.saturating_sub(skip) > lane.cards.len());
    html! {
        @if skip > 0 || unfinished.is_some() {
            nav #pages .pages aria-label="Pages" {
                @if skip > 0 {
                    a #previous .button href=(listing.href_from(visit, skip.saturating_sub(PAGE_LENGTH))) { "Previous" }
                }
                @if let Some(lane) = unfinished {
                    a #next .button href=(listing.href_from(visit, skip + lane.cards.len())) { "Next" }
                }
            }
        }
    }
}

fn title(listing: &Listing, board: &Board, calendar: &Calendar) -> String {
    let query = &listing.query;
    let unplanned = (query.sprint == Some(SprintChoice::Unplanned)).then(|| "Backlog".to_owned());
    let parts = [
        board
            .sprint
            .as_ref()
            .map(|sprint| sprint.name.clone())
            .or(unplanned),
        match &query.epic {
            Some(EpicChoice::Below(epic)) => Some(format!("Below {epic}")),
            _ => None,
        },
        query
            .release
            .as_deref()
            .and_then(name_asked_for)
            .map(|name| format!("Release {name}")),
        query.state.clone().or(query
            .progress
            .map(|progress| progress_names(progress).1.to_owned())),
        query
            .finished_after
            .map(|at| format!("since {}", parts::day(calendar.date(at)))),
    ];
    let title = parts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    match &listing.title {
        Some(given) => text::shorten(given, 120),
        None if !title.is_empty() => text::shorten(&title, 120),
        None if filters::narrows(query) => "Items".to_owned(),
        None => "All items".to_owned(),
    }
}
