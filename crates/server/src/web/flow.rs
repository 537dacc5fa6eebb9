//! The items behind the figures of flow.

use maud::html;
use scrumline_api::insight::GetFigure;
use scrumline_core::Result;
use scrumline_core::insight::{Portion, window_start};

use super::figures::Listed;
use super::page::Page;
use super::visit::Visit;
use super::{parts, switcher};
use crate::http::problem::Answer;

const PORTIONS: &[(Portion, &str)] = &[
    (Portion::Blocked, "blocked or silent"),
    (Portion::InProgress, "in progress"),
    (Portion::NotStarted, "not started"),
    (Portion::Done, "finished"),
    (Portion::Timed, "with a cycle time"),
];

pub(super) async fn page(mut visit: Visit) -> Answer {
    visit.settle_on_a_team().await?;
    if visit.team.is_none() {
        return visit.show(&Page::new("/", "Flow", switcher::choice(&visit, "Flow")?));
    }
    visit.show_shared(make(&visit)).await
}

async fn make(visit: &Visit) -> Result<Page> {
    let usual = GetFigure {
        portion: Portion::InProgress,
        ..GetFigure::default()
    };
    let listed = Listed::read(visit, usual).await?;
    let calendar = visit.calendar()?;
    let from = calendar.date(window_start(&calendar, listed.insight.at));
    let content = html! {
        (parts::head("Flow", html! {}))
        p.muted.about {
            @if listed.portion == Portion::Blocked {
                "These are the standup's blockers."
            } @else {
                "Epics and sub-tasks are not counted, and finished work is counted from " (parts::day(from)) "."
            }
        }
        (listed.show(visit, PORTIONS))
    };
    Ok(Page::new("/", "Flow", content))
}
