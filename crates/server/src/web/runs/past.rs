//! The runner's past sprints, latest first.

use maud::{Markup, html};
use scrumline_api::runs::work::{ListPastRuns, PastRun};
use scrumline_core::runs::Phase;
use scrumline_core::{Calendar, text};
use serde::Deserialize;

use super::{address, controls};
use crate::http::problem::Answer;
use crate::web::page::Page;
use crate::web::parts;
use crate::web::visit::{Breadth, Visit};

const A_PAGE: usize = 50;

#[derive(Deserialize)]
struct Place {
    #[serde(default)]
    skip: usize,
}

pub(in crate::web) async fn page(mut visit: Visit) -> Answer {
    let Place { skip } = visit.query()?;
    visit.widen(Breadth::Project).await?;
    let past = visit
        .call(ListPastRuns {
            skip,
            limit: Some(A_PAGE),
        })
        .await?;
    let from = |skip: usize| visit.href("/runs", &[("skip", &skip.to_string())]);
    let title = "The runner's past sprints";
    let content = html! {
        (parts::head(title, html! {}))
        @if past.runs.is_empty() {
            (parts::empty("There is none yet.", "Each sprint appears here when it has wrapped, with its report and what it cost."))
        } @else {
            div.panel.flush { (table(&visit, &past.runs, &visit.calendar()?)) }
        }
        p.pages.part {
            @if skip > 0 { a.button href=(from(skip.saturating_sub(A_PAGE))) { "Later sprints" } }
            @if let Some(next) = past.next { a.button href=(from(next)) { "Earlier sprints" } }
        }
    };
    visit.show(&Page::new("/sprint", title, content))
}

pub(in crate::web) fn table(visit: &Visit, runs: &[PastRun], calendar: &Calendar) -> Markup {
    html! {
        ol.past {
            @for run in runs {
                li id={ "past-" (run.name) } {
                    span.spring {
                        a href=(address::run(visit, &run.name)) { (run.name) }
                        small { (parts::moment(run.start, calendar)) " · " (controls::team(&run.team)) " · " (text::shorten(&run.goal, 90)) }
                    }
                    @if run.phase == Phase::Missed {
                        span.flag.warn { "Was not run" }
                    } @else {
                        span {
                            (run.merged.with_unit()) " merged"
                            small { (run.committed) " committed · " (run.spilled) " spilled over" }
                        }
                        span {
                            (parts::capitalised(&run.spending.tokens_in_words()))
                            small { (run.spending.cost_in_words()) }
                        }
                    }
                }
            }
        }
    }
}
