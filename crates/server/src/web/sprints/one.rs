//! One sprint and its work. A closed one is shown as it was at its close.

use axum::extract::Path;
use maud::{Markup, html};
use scrumline_api::backlog::ListSprints;
use scrumline_api::insight::{FigureSubject, GetFigure};
use scrumline_core::insight::{Figures, Portion};
use scrumline_core::{Code, Result, Sprint, SprintId, SprintState};

use super::{controls, header};
use crate::http::problem::{Answer, broken};
use crate::web::figures::{self, Listed};
use crate::web::page::Page;
use crate::web::visit::Visit;
use crate::web::{parts, switcher};

const WHILE_OPEN: &[(Portion, &str)] = &[
    (Portion::All, "in all"),
    (Portion::Done, "done"),
    (Portion::InProgress, "started"),
    (Portion::NotStarted, "to do"),
    (Portion::Open, "left"),
    (Portion::Blocked, "blocked or silent"),
    (Portion::Committed, "committed"),
    (Portion::Added, "added"),
    (Portion::Removed, "removed"),
];

const ONCE_CLOSED: &[(Portion, &str)] = &[
    (Portion::All, "in all"),
    (Portion::Done, "done"),
    (Portion::Open, "carried over"),
    (Portion::Committed, "committed"),
    (Portion::CommittedDone, "kept"),
    (Portion::Added, "added"),
    (Portion::Removed, "removed"),
];

pub(in crate::web) async fn page(mut visit: Visit, Path(id): Path<i64>) -> Answer {
    visit.settle_on_a_team().await?;
    visit.show_shared(make(&visit, SprintId(id))).await
}

/// Nothing for a sprint that has not begun or has no dates, of which there is no report.
pub(super) fn report_link(visit: &Visit, sprint: &Sprint) -> Markup {
    html! {
        @if sprint.state != SprintState::Future && sprint.start.is_some() {
            a.button href=(visit.href("/decisions/review", &[("sprint", &sprint.id_reference())])) {
                "Report"
                span.sr { " of " (sprint.name) }
            }
        }
    }
}

async fn make(visit: &Visit, id: SprintId) -> Result<Page> {
    let wanted = GetFigure {
        sprint: Some(id.reference()),
        ..GetFigure::default()
    };
    let listed = match Listed::read(visit, wanted).await {
        Err(error) if error.code == Code::WhichTeam => {
            return Ok(Page::new(
                "/sprints",
                "Sprint",
                switcher::choice(visit, "Sprint")?,
            ));
        }
        listed => listed?,
    };
    let FigureSubject::Sprint(sprint) = &listed.insight.answer.about else {
        return Err(broken("the figure is not of a sprint"));
    };
    let mut unclosed = visit.call(ListSprints {}).await?.sprints;
    unclosed.retain(|it| it.state != SprintState::Closed);
    let calendar = visit.calendar()?;
    let is_closed = sprint.state == SprintState::Closed;
    let beside = html! {
        @match sprint.state {
            SprintState::Future => span.flag { "Not started" },
            SprintState::Active => span.flag.good { "Running" },
            SprintState::Closed => span.flag { "Closed" },
        }
        span.muted { (header::dates(sprint, visit.now(), &calendar)) }
        span.spring {}
        div.actions {
            (controls::all(visit, sprint, &unclosed, &calendar))
            @if !is_closed {
                a.button href=(visit.href("/board", &[("sprint", &sprint.id_reference())])) { "Board" }
            }
            (report_link(visit, sprint))
        }
    };
    let content = html! {
        nav.crumbs aria-label="Path" {
            a href=(visit.href("/sprints", &[])) { "Sprints" }
        }
        (parts::head(&sprint.name, beside))
        div #standing .standing {
            @if let Some(goal) = &sprint.goal {
                p.goal { (goal) }
            }
            (figures::progress(listed.figures()))
            @if is_closed { (result(listed.figures(), listed.insight.answer.as_of.is_some())) }
        }
        (listed.show(visit, if is_closed { ONCE_CLOSED } else { WHILE_OPEN }))
    };
    Ok(Page::new("/sprints", &sprint.name, content))
}

fn result(figures: &Figures, is_dated: bool) -> Markup {
    let words = |portion| figures.amount(portion).words(figures.unit);
    html! {
        p #result {
            "It closed with " (figures.number(Portion::Done)) " of " (words(Portion::All)) " done"
            @if figures.amount(Portion::Committed).items > 0 {
                ", and kept " (figures.number(Portion::CommittedDone)) " of the " (words(Portion::Committed)) " that it began with"
            }
            "."
        }
        p.muted {
            @if is_dated {
                "Its work is shown as it was at the close."
            } @else {
                "It has no dates, so work counts as done in the last sprint that held it."
            }
        }
    }
}
