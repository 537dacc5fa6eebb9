//! How much the team finishes, and where the next sprint stops fitting.

use maud::{Markup, html};
use scrumline_api::backlog::ListSprints;
use scrumline_api::insight::GetCapacity;
use scrumline_core::insight::{Capacity, ItemSummary, Load, wording};
use scrumline_core::{Calendar, Result, text};
use serde::Deserialize;

use super::frame::{self, CAPACITY};
use super::subject::{self, Subject};
use crate::http::problem::Answer;
use crate::web::visit::Visit;
use crate::web::{advice, parts};

/// On each side of a line.
const MOST_ROWS: usize = 50;

#[derive(Deserialize)]
struct Choices {
    sprint: Option<String>,
}

pub(in crate::web) async fn page(mut visit: Visit) -> Answer {
    visit.settle_on_a_team().await?;
    CAPACITY.show_for_team(&visit, content(&visit)).await
}

async fn content(visit: &Visit) -> Result<Markup> {
    let Choices { sprint } = visit.query()?;
    let sprints = visit.call(ListSprints {}).await?.sprints;
    if sprints.is_empty() {
        return Ok(without_sprints(visit));
    }
    let offered = subject::open_sprints(&sprints);
    let choices = |chosen: Option<&Subject>| subject::links(visit, CAPACITY, &offered, chosen);
    let insight = match visit.call(GetCapacity { sprint }).await {
        Ok(insight) => insight,
        Err(error) => return Ok(html! { (choices(None)) (frame::explained(error)?) }),
    };
    let capacity = &insight.answer;
    let chosen = capacity.sprint.clone().map(Subject::Sprint);
    Ok(html! {
        (advice::unseen(visit, &insight.unseen))
        (choices(chosen.as_ref()))
        (summary(capacity, &visit.calendar()?))
        @match &chosen {
            Some(sprint) => (ranked_list(visit, capacity, sprint)),
            None => (parts::empty(
                "No next sprint is planned.",
                "Once one holds work, its ranked list appears here, with the line where it stops fitting.",
            )),
        }
    })
}

fn without_sprints(visit: &Visit) -> Markup {
    html! {
        div.empty {
            p { strong { "The team has no sprints to measure." } }
            p { "Its pace can still say when the backlog will be finished, and how many items fit by a date." }
            a.button href=(Subject::Backlog.href(visit, frame::CUT, &[])) { "See what fits by a date" }
        }
    }
}

fn summary(capacity: &Capacity, calendar: &Calendar) -> Markup {
    let tone = match capacity.load {
        Load::Fits => "good",
        Load::Stretch | Load::Unknown => "warn",
        Load::Over => "bad",
    };
    let figures = [
        (
            capacity.sprint.as_ref().map(|_| capacity.planned),
            "planned",
        ),
        (capacity.p85, "at 85%"),
        (capacity.p50, "at 50%"),
    ];
    html! {
        section.panel.health aria-label="Capacity" {
            div {
                h2 {
                    @match &capacity.sprint {
                        Some(name) => {
                            (text::shorten(name, 80)) " holds " (capacity.unit.words(capacity.planned))
                        }
                        None => "The next sprint",
                    }
                    @if let Some(verdict) = capacity.load.verdict() {
                        span class={ "call " (tone) } { "That " (verdict) }
                    }
                }
                @for (place, line) in capacity.figures().lines().enumerate() {
                    p.lead[place == 0].muted[place > 0] { (advice::note(line)) }
                }
                @for note in capacity.notes(|time| calendar.date(time)) {
                    p.muted { (note) }
                }
            }
            div.figures {
                @for (number, words) in figures {
                    @if let Some(number) = number {
                        p.figure {
                            strong { (number) }
                            span { (capacity.unit.noun(number)) " " (words) }
                        }
                    }
                }
            }
        }
    }
}

fn ranked_list(visit: &Visit, capacity: &Capacity, sprint: &Subject) -> Markup {
    let Capacity {
        within,
        stretch,
        beyond,
        ..
    } = capacity;
    let line = |tone: &str, amount: Option<f64>, words: &str| {
        html! {
            li class={ "limit " (tone) } {
                span.spring { (words) }
                @if let Some(amount) = amount { "Past " (capacity.unit.words(amount)) }
            }
        }
    };
    html! {
        section #ranked .panel.flush {
            div.bar {
                h2.spring {
                    "Its open work, in rank order"
                    span.count { "What is finished or started counts first" }
                }
                @if !stretch.is_empty() || !beyond.is_empty() {
                    a href=(sprint.href(visit, frame::CUT, &[])) { "See what could be cut" }
                }
                a href=(visit.href("/backlog", &[])) { "Go to the backlog" }
            }
            @if within.is_empty() && stretch.is_empty() && beyond.is_empty() {
                p.none { "It holds no open work." }
            }
            ol.lines {
                (rows(visit, within))
                @if !stretch.is_empty() {
                    (line("warn", capacity.p85, wording::STRETCH))
                    (rows(visit, stretch))
                }
                @if !beyond.is_empty() {
                    (line("bad", capacity.p50, wording::BEYOND))
                    (rows(visit, beyond))
                }
            }
        }
    }
}

fn rows(visit: &Visit, items: &[ItemSummary]) -> Markup {
    html! {
        @for item in items.iter().take(MOST_ROWS) { (frame::row(visit, item, None)) }
        @if items.len() > MOST_ROWS {
            li.muted {
                a href=(visit.href("/backlog", &[])) { "The backlog has the other " (items.len() - MOST_ROWS) }
            }
        }
    }
}
