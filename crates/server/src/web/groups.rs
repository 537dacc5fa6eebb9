//! A list that is grouped by Epic, release, assignee or the like.

use maud::{Markup, html};
use scrumline_api::backlog::{Board, GROUPS_ON_A_PAGE, Lane, MOST_GROUPED};
use scrumline_core::item_query::Grouping;
use scrumline_core::{Calendar, Points, text};

use super::filters::Listing;
use super::visit::Visit;
use super::{cards, parts, quick_add};

pub(super) fn sections(
    visit: &Visit,
    listing: &Listing,
    board: &Board,
    calendar: &Calendar,
) -> Markup {
    let sprint = board.sprint.as_ref();
    let takes_work =
        visit.can_edit() && sprint.is_none_or(|sprint| board.open_sprints.contains(sprint));
    html! {
        @if board.lanes.is_empty() { (parts::empty("Nothing matches.", "Clear a filter to see more.")) }
        @for lane in &board.lanes {
            div.lane.panel.flush id=(cards::id_of(lane)) role="group" aria-label=[lane.group.as_ref().map(|group| &group.name)] {
                div.bar { (heading(visit, lane)) }
                (cards::list(visit, lane, listing.layout, calendar.date(visit.now())))
                (cards::more(visit, lane))
                @if takes_work && listing.group != Some(Grouping::State) { (quick_add::form(visit, lane, sprint)) }
            }
        }
        (pages(visit, listing, board))
    }
}

/// That of a lane's group.
pub(super) fn heading(visit: &Visit, lane: &Lane) -> Markup {
    let Some(group) = &lane.group else {
        return html! {};
    };
    let name = parts::short_title(&group.name);
    html! {
        h2 {
            @match group.value.as_ref().filter(|_| group.by == Grouping::Epic) {
                Some(key) => a.item href=(visit.href(&format!("/items/{key}"), &[])) {
                    span.key { (key) }
                    " "
                    (name)
                },
                None => (name),
            }
            span.count {
                (text::count(group.total, "item"))
                @if group.points > Points::ZERO { " · " (group.points.with_unit()) }
            }
        }
    }
}

pub(super) fn pages(visit: &Visit, listing: &Listing, board: &Board) -> Markup {
    let skip = listing.skip;
    let next = skip.saturating_add(GROUPS_ON_A_PAGE);
    html! {
        @if board.is_cut {
            p.callout.warn role="note" { "These groups hold only the first " (MOST_GROUPED) " items. Add a filter to see the rest." }
        }
        @if skip > 0 || next < board.groups {
            nav #pages .pages aria-label="Pages" {
                @if skip > 0 {
                    a #previous .button href=(listing.href_from(visit, skip.saturating_sub(GROUPS_ON_A_PAGE))) { "Previous" }
                }
                @if next < board.groups {
                    a #next .button href=(listing.href_from(visit, next)) { (text::count(board.groups - next, "more group")) }
                }
            }
        }
    }
}
