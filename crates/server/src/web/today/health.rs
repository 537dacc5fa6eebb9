//! The call on each running sprint, and why.

use maud::{Markup, html};
use scrumline_api::insight::Dashboard;
use scrumline_core::insight::{Amount, BurnUp, Call, Forecast, RiskKind};
use scrumline_core::team::{Team, Unseen};
use scrumline_core::{Calendar, text};

use crate::web::parts;
use crate::web::visit::Visit;

pub(super) fn panels(
    visit: &Visit,
    dashboard: &Dashboard,
    unseen: &Unseen,
    calendar: &Calendar,
) -> Markup {
    let burn_ups = dashboard.metrics.burn_ups.iter();
    let forecasts: Vec<_> = burn_ups
        .filter_map(|it| Some((it, it.forecast.as_ref()?)))
        .collect();
    let burn_ups = dashboard.metrics.burn_ups.iter();
    let ended: Vec<_> = burn_ups.filter(|it| it.end < visit.now()).collect();
    // A sprint that is under way and holds work lacks a forecast for no other reason.
    let holds_work = |it: &BurnUp| it.series.last().is_some_and(|now| now.scope > 0.0);
    let is_partly_seen = unseen.hides_flow()
        || (!unseen.is_empty() && dashboard.metrics.burn_ups.iter().any(holds_work));
    html! {
        @for (burn_up, forecast) in &forecasts { (sprint(visit, burn_up, forecast, calendar)) }
        @for burn_up in &ended { (past_its_end(visit, burn_up)) }
        @if forecasts.is_empty() && ended.is_empty() {
            @if is_partly_seen { (partly_seen()) } @else { (without_sprint(visit, dashboard)) }
        }
    }
}

fn partly_seen() -> Markup {
    html! {
        section.panel.health aria-label="Health" {
            div {
                h2 { (parts::call(Call::Unknown)) }
                p.lead { "Not all of the team's work can be seen." }
            }
        }
    }
}

fn past_its_end(visit: &Visit, burn_up: &BurnUp) -> Markup {
    let name = burn_up.name.as_str();
    html! {
        section.panel.health aria-label={ "Health of " (name) } {
            div {
                h2 {
                    span.call.warn { "Past its end" }
                    a href=(visit.href("/board", &[("sprint", name)])) { (text::shorten(name, 80)) }
                }
                @if let Some(now) = burn_up.series.last() {
                    p.lead { (now.done) " of " (now.scope) " " (burn_up.unit.noun(now.scope)) " done." }
                }
                p.muted { "It has not been closed, and has no time left to forecast." }
            }
        }
    }
}

fn sprint(visit: &Visit, burn_up: &BurnUp, forecast: &Forecast, calendar: &Calendar) -> Markup {
    let name = forecast.name.as_str();
    let holds = &forecast.holds;
    let unit = forecast.unit;
    let progress = parts::progress(
        holds.done.number(unit),
        holds.in_progress.number(unit),
        holds.held().number(unit),
    );
    let days_left =
        calendar.working_days_after(calendar.date(visit.now()), calendar.date(burn_up.end));
    let figure = |amount: Amount, progress, words| {
        let href = visit.href("/items", &[("sprint", name), ("progress", progress)]);
        let number = amount.number(unit);
        html! {
            a.figure href=(href) {
                strong { (number) }
                span { (unit.noun(number)) " " (words) }
            }
        }
    };
    html! {
        section.panel.health aria-label={ "Health of " (name) } {
            div {
                h2 {
                    (parts::call(forecast.call))
                    a href=(visit.href("/board", &[("sprint", name)])) { (text::shorten(name, 80)) }
                }
                p.lead { (parts::capitalised(&forecast.reason)) "." }
                p.muted {
                    (text::count(days_left, "working day"))
                    " left"
                    @if holds.added.items > 0 {
                        "; "
                        (holds.added.words(unit))
                        " added since the start"
                    }
                    "."
                }
            }
            div {
                div.figures {
                    (figure(holds.done, "done", "done"))
                    (figure(holds.in_progress, "in_progress", "started"))
                    (figure(holds.not_started, "proposed", "to do"))
                }
                (progress)
            }
        }
    }
}

fn without_sprint(visit: &Visit, Dashboard { metrics, risks, .. }: &Dashboard) -> Markup {
    let blocked = risks
        .iter()
        .filter(|risk| risk.reasons.iter().any(|it| it.kind == RiskKind::Blocked))
        .count();
    let (started, proposed) = metrics
        .cumulative_flow
        .last()
        .map_or((0, 0), |day| (day.in_progress, day.proposed));
    let figure = |count: usize, progress, words| {
        html! {
            a.figure href=(visit.href("/items", &[("progress", progress)])) {
                strong { (count) }
                span { (words) }
            }
        }
    };
    html! {
        section.panel.health aria-label="Health" {
            div {
                h2 {
                    @if started + proposed == 0 {
                        "No open work"
                    } @else if blocked == 0 {
                        "Nothing is blocked"
                    } @else {
                        (text::count(blocked, "item")) " blocked"
                    }
                }
                @if let Some(pace) = metrics.weekly_throughput() {
                    p.lead { "The team finishes about " (pace) " items a week." }
                }
                p.muted {
                    @if visit.team.as_ref().is_some_and(Team::is_kanban) {
                        "The team works without sprints. "
                    } @else {
                        "There is no running sprint with dates and work to forecast. "
                    }
                    a href=(visit.href("/backlog", &[])) {
                        @if visit.can_edit() {
                            "Add and plan work in the backlog"
                        } @else {
                            "See the backlog"
                        }
                    }
                    "."
                }
            }
            div.figures {
                (figure(started, "in_progress", "in progress"))
                (figure(proposed, "proposed", "not started"))
            }
        }
    }
}
