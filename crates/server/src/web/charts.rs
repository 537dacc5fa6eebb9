//! The dashboard's charts, as inline SVG. Each says in words what it shows, and leads to its items.

mod flow;
mod frame;
mod plot;
pub(super) mod runner;
mod sprints;

use maud::{Markup, html};
use scrumline_api::insight::Dashboard;
use scrumline_core::Calendar;
use scrumline_core::team::Team;

use super::visit::Visit;

pub(super) fn all(visit: &Visit, dashboard: &Dashboard, calendar: &Calendar) -> Markup {
    let Dashboard { metrics, flow, .. } = dashboard;
    html! {
        div.charts.packed {
            @for counted in &dashboard.sprints {
                @if let Some(burn_up) = metrics.burn_ups.iter().find(|it| it.id == counted.sprint.id) {
                    (sprints::burn_up(visit, burn_up, &counted.figures, calendar))
                }
            }
            (flow::ageing(visit, metrics, flow))
            (flow::cycle_time(visit, metrics, flow, calendar))
            (flow::cumulative(visit, metrics, flow))
            @if !visit.team.as_ref().is_some_and(Team::is_kanban) { (sprints::velocity(visit, metrics)) }
            (sprints::releases(visit, dashboard))
        }
    }
}
