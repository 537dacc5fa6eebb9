//! The call on each running sprint, and why. Where there is no forecast, it is the standup's.

use maud::{Markup, html};
use scrumline_api::insight::{CountedSprint, Dashboard};
use scrumline_core::insight::{Call, Figures, Forecast, Portion};
use scrumline_core::team::Team;
use scrumline_core::{Calendar, text};

use crate::web::figures::{self, Figure};
use crate::web::parts;
use crate::web::runs::today::RunnersDay;
use crate::web::sprints::header;
use crate::web::visit::Visit;

pub(super) fn panels(
    visit: &Visit,
    dashboard: &Dashboard,
    runner: &RunnersDay,
    calendar: &Calendar,
) -> Markup {
    let forecast_of = |counted: &CountedSprint| {
        let mut burn_ups = dashboard.metrics.burn_ups.iter();
        burn_ups
            .find(|it| it.id == counted.sprint.id)?
            .forecast
            .as_ref()
    };
    html! {
        @for counted in dashboard.sprints.iter().filter(|it| !runner.runs(&it.sprint.name)) {
            (sprint(visit, counted, forecast_of(counted), calendar))
        }
        @if dashboard.sprints.is_empty() { (without_sprint(visit, dashboard)) }
    }
}

fn sprint(
    visit: &Visit,
    counted: &CountedSprint,
    forecast: Option<&Forecast>,
    calendar: &Calendar,
) -> Markup {
    let CountedSprint {
        sprint,
        figures,
        health,
        ..
    } = counted;
    let figure = |portion| Figure::of(figures, portion);
    let by_forecast = forecast.map(|it| (it.call, &it.reason));
    let judged = by_forecast.or(health.as_ref().map(|it| (it.call, &it.reason)));
    let is_past_its_end = sprint.end.is_some_and(|end| end < visit.now());
    html! {
        section.panel.health id={ "health-" (sprint.id) } aria-label={ "Health of " (sprint.name) } {
            div {
                h2 {
                    @if is_past_its_end {
                        span.call.warn { "Past its end" }
                    } @else if let Some((call, _)) = judged {
                        (parts::call(call))
                    }
                    (header::name(visit, sprint))
                }
                @if let Some(goal) = &sprint.goal {
                    p.goal { (text::shorten(goal, 300)) }
                }
                @if let Some((_, reason)) = judged {
                    p.lead { (parts::capitalised(reason)) "." }
                }
                p.muted {
                    (header::dates(sprint, visit.now(), calendar))
                    @if figure(Portion::Added).amount().items > 0 {
                        " · " (figure(Portion::Added).link(visit, "added since the start"))
                    }
                    (blockers(visit, figures))
                }
            }
            div {
                div.figures {
                    (figure(Portion::Done).large(visit, "done"))
                    (figure(Portion::InProgress).large(visit, "started"))
                    (figure(Portion::NotStarted).large(visit, "to do"))
                }
                (figures::progress(figures))
            }
        }
    }
}

fn blockers(visit: &Visit, figures: &Figures) -> Markup {
    let blocked = Figure::of(figures, Portion::Blocked);
    html! {
        @if blocked.amount().items > 0 { " · " (blocked.link(visit, "blocked or silent")) }
    }
}

fn without_sprint(visit: &Visit, dashboard: &Dashboard) -> Markup {
    let Dashboard {
        metrics,
        flow,
        flow_health,
        ..
    } = dashboard;
    let figure = |portion| Figure::of(flow, portion);
    let open = flow.amount(Portion::InProgress) + flow.amount(Portion::NotStarted);
    let is_idle = open.items == 0 && visit.status.unseen.is_empty();
    html! {
        section #health .panel.health aria-label="Health" {
            div {
                @match flow_health {
                    None => h2 { "Between sprints" },
                    Some(health) if is_idle && health.call == Call::Unknown => h2 { "No open work" },
                    Some(health) => {
                        h2 { (parts::call(health.call)) }
                        p.lead { (parts::capitalised(&health.reason)) "." }
                    },
                }
                p.muted {
                    @if let Some(pace) = metrics.weekly_throughput() {
                        "The team finishes about " (pace) " items a week. "
                    }
                    @if visit.team.as_ref().is_some_and(Team::is_kanban) {
                        "It works without sprints. "
                    } @else {
                        "No sprint is running. "
                    }
                    a href=(visit.href("/backlog", &[])) {
                        @if visit.can_edit() { "Add and plan work in the backlog" } @else { "See the backlog" }
                    }
                    "."
                }
            }
            div.figures {
                @if figure(Portion::Blocked).amount().items > 0 {
                    (figure(Portion::Blocked).large(visit, "blocked or silent"))
                }
                (figure(Portion::InProgress).large(visit, "in progress"))
                (figure(Portion::NotStarted).large(visit, "not started"))
            }
        }
    }
}
