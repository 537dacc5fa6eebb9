//! Every sprint of a team: the running one, those to come, and how the closed ones ended.

pub(super) mod controls;
pub(super) mod header;
pub(super) mod one;

use maud::{Markup, html};
use scrumline_api::insight::{CountedSprint, GetClosedSprints, GetOpenSprints, ROWS_A_PAGE};
use scrumline_core::insight::Portion;
use scrumline_core::{Calendar, Result, Sprint, text};

use super::figures::{self, Figure};
use super::page::Page;
use super::pager::Pager;
use super::visit::Visit;
use super::{advice, parts, switcher};
use crate::http::problem::Answer;

pub(super) async fn page(mut visit: Visit) -> Answer {
    visit.settle_on_a_team().await?;
    if visit.team.is_none() {
        return visit.show(&Page::new(
            "/sprints",
            "Sprints",
            switcher::choice(&visit, "Sprints")?,
        ));
    }
    visit.show_shared(make(&visit)).await
}

async fn make(visit: &Visit) -> Result<Page> {
    let pager = Pager::of(visit, ROWS_A_PAGE)?;
    let calendar = visit.calendar()?;
    let (open, closed) = tokio::try_join!(
        visit.call(GetOpenSprints {}),
        visit.call(GetClosedSprints { skip: pager.skip })
    )?;
    let unclosed = Vec::from_iter(open.answer.sprints.iter().map(|it| it.sprint.clone()));
    let latest = unclosed
        .last()
        .or(closed.answer.sprints.first().map(|it| &it.sprint));
    let beside = html! {
        span.spring {}
        (controls::create(visit, latest))
    };
    let content = html! {
        (parts::head("Sprints", beside))
        (advice::unseen(visit, &open.unseen))
        @if unclosed.is_empty() && closed.answer.total == 0 {
            (parts::empty("No sprints yet.", if visit.can_edit() {
                "Make one with “New sprint”, and then drag work into it on the Backlog page."
            } else {
                "Each sprint appears here with its goal, its totals and its result."
            }))
        }
        div.stack {
            @for each in &open.answer.sprints { (unclosed_sprint(visit, each, &unclosed, &calendar)) }
        }
        @if closed.answer.total > 0 {
            h2.part { "Closed" }
            ol #closed .panel.flush.lines.results {
                @for each in &closed.answer.sprints { (closed_sprint(visit, each, &calendar)) }
            }
        }
        (pager.links(visit, closed.answer.total))
    };
    Ok(Page::new("/sprints", "Sprints", content))
}

fn unclosed_sprint(
    visit: &Visit,
    counted: &CountedSprint,
    unclosed: &[Sprint],
    calendar: &Calendar,
) -> Markup {
    let sprint = &counted.sprint;
    html! {
        section.panel.flush id={ "sprint-" (sprint.id) } {
            (header::bar(visit, sprint, Some(counted), unclosed, calendar))
        }
    }
}

fn closed_sprint(
    visit: &Visit,
    CountedSprint {
        sprint, figures, ..
    }: &CountedSprint,
    calendar: &Calendar,
) -> Markup {
    let figure = |portion| Figure::of(figures, portion);
    html! {
        li id={ "sprint-" (sprint.id) } {
            div.spring {
                (header::name(visit, sprint))
                " "
                span.muted { (header::dates(sprint, visit.now(), calendar)) }
                @if let Some(goal) = &sprint.goal {
                    small { (text::shorten(goal, 200)) }
                }
            }
            div.result {
                p.muted {
                    (figure(Portion::Done).link(visit, "done"))
                    " · "
                    (figure(Portion::Open).link(visit, "carried over"))
                }
                (figures::progress(figures))
            }
            (one::report_link(visit, sprint))
        }
    }
}
