//! The runner's sprint as it goes.

use maud::{Markup, html};
use scrumline_api::runs::live::{Column, GetLiveSprint, LiveSprint, Running};
use scrumline_core::runs::{Timer, Window};
use scrumline_core::{Calendar, text};

use super::page::Page;
use super::visit::{Breadth, Visit};
use super::{charts, parts};
use crate::http::problem::Answer;

const HOW_TO_START: &str =
    "Draft one for your agents with `scrumline sprint plan`, or try `scrumline demo --sprint`.";

pub(super) async fn page(mut visit: Visit) -> Answer {
    // A runner's team need not be one of those that can be chosen.
    visit.widen(Breadth::Project).await?;
    let live = visit.call(GetLiveSprint::default()).await?;
    let calendar = visit.calendar()?;
    let content = html! {
        (parts::head("Runner", html! {}))
        @if live.sprints.is_empty() && live.upcoming.is_empty() {
            (parts::empty("The runner has no sprint yet.", HOW_TO_START))
        }
        div.stack {
            @for each in &live.sprints { (sprint(each, &calendar)) }
            @for next in &live.upcoming {
                p.muted {
                    "Next: "
                    strong { (next.name) }
                    " of "
                    (next.team)
                    ", "
                    (next.points)
                    " points, on "
                    (parts::moment(next.start, &calendar))
                }
            }
        }
    };
    visit.show(&Page::new("/sprint", "Runner", content))
}

fn sprint(sprint: &LiveSprint, calendar: &Calendar) -> Markup {
    html! {
        section.stack aria-label=(sprint.name) data-ticks[!sprint.running.is_empty()] {
            div {
                h2 {
                    (sprint.name)
                    " "
                    span.count { (sprint.team) " · " (sprint.status()) }
                }
                p.muted { (text::shorten(&sprint.goal, 200)) }
                @for alarm in &sprint.alarms {
                    p.callout.bad { (alarm) }
                }
            }
            div.stages {
                @for each in &sprint.columns { (column(each)) }
            }
            div.charts {
                (charts::runner::burn_up(sprint, calendar))
                section.panel.stack {
                    h2 { "Rate limits" }
                    (window("Five hours", sprint.windows.five_hour, calendar))
                    (window("Seven days", sprint.windows.seven_day, calendar))
                }
            }
            @for job in &sprint.running { (log(job, sprint)) }
        }
    }
}

fn column(column: &Column) -> Markup {
    html! {
        section.column aria-label=(column.name) {
            h2 {
                (column.name)
                span.count { (column.cards.len()) }
            }
            ol.cards {
                @for card in &column.cards {
                    li {
                        span.key { (card.key) }
                        a.title href={ "/items/" (card.key) } { (parts::short_title(&card.title)) }
                        span.tags {
                            @if let Some(flag) = &card.flag {
                                span.flag.warn { (parts::icon("flag")) (parts::capitalised(flag)) }
                            }
                        }
                        span.points title="Points" { (card.points) }
                    }
                }
            }
        }
    }
}

fn window(name: &str, window: Option<Window>, calendar: &Calendar) -> Markup {
    html! {
        div.release {
            @match window {
                Some(Window { used, resets }) => {
                    p {
                        (name)
                        ": "
                        strong { ((used * 100.0).round()) "% used" }
                        span.muted { " · resets " (parts::moment(resets, calendar)) }
                    }
                    (parts::progress(used, 0.0, 1.0))
                }
                None => p {
                    (name)
                    ": "
                    span.muted { "no agent has reported it" }
                },
            }
        }
    }
}

fn log(job: &Running, sprint: &LiveSprint) -> Markup {
    html! {
        section.panel.log {
            h2 {
                (parts::capitalised(&job.what))
                @if let Some(key) = &job.key { " of " (parts::key_link(key)) }
                " "
                span.count { (Timer::between(job.started, sprint.now)) }
                @if job.silent {
                    " "
                    span.flag.warn { "Silent" }
                }
            }
            @if !job.log.is_empty() {
                pre { (job.log.join("\n")) }
            }
        }
    }
}
