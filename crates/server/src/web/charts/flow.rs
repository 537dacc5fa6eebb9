//! Ageing work, cycle time and cumulative flow.

use maud::{Markup, html};
use scrumline_core::insight::{Figures, Metrics, Portion};
use scrumline_core::{Calendar, text};

use super::frame::{awaited, chart, legend};
use super::plot::{Plot, WIDTH, tidy};
use crate::web::figures::Figure;
use crate::web::parts;
use crate::web::visit::Visit;

const MOST_BARS: usize = 7;
const ROW: f64 = 29.0;
/// Of more finished items than this, an even sample is drawn.
const MOST_DOTS: usize = 200;
/// With fewer items or days than this, a chart's words say all that there is.
const FEWEST_DRAWN: usize = 3;

pub(super) fn ageing(
    visit: &Visit,
    Metrics {
        ageing, cycle_time, ..
    }: &Metrics,
    flow: &Figures,
) -> Markup {
    let Some(oldest) = ageing.first() else {
        return awaited(
            "Ageing work",
            "Nothing is in progress, not counting Epics and sub-tasks.",
        );
    };
    let shown = &ageing[..ageing.len().min(MOST_BARS)];
    let usual = cycle_time.days.as_ref().map(|days| days.p85);
    let is_old = |days| usual.is_some_and(|usual| days > usual);
    let drawing = html! {
        svg viewBox={ "0 0 " (WIDTH) " " (ROW * shown.len() as f64) }
            role="group"
            aria-label="The oldest work in progress"
        {
            @for (top, it) in (0..).map(|row| f64::from(row) * ROW).zip(shown) {
                a href={ "/items/" (it.item.key) } {
                    text y=(top + 12.0) {
                        (it.item.key)
                        " "
                        tspan.name { (text::shorten(&it.item.title, 46)) }
                    }
                    text x=(WIDTH) y=(top + 12.0) text-anchor="end" { (format!("{:.1}d", it.days)) }
                    rect
                        .old[is_old(it.days)]
                        .finished[!is_old(it.days)]
                        y=(top + 17.0)
                        height="4"
                        rx="2"
                        width=(tidy((WIDTH * it.days / oldest.days.max(1.0)).max(4.0))) {}
                }
            }
        }
    };
    let caption = html! {
        (Figure::of(flow, Portion::InProgress).link(visit, "in progress"))
        @if usual.is_some() {
            ", "
            (ageing.iter().filter(|it| is_old(it.days)).count())
            " older than 85% of finished work"
        }
        "."
    };
    chart("Ageing work", caption, drawing)
}

pub(super) fn cycle_time(
    visit: &Visit,
    Metrics {
        cycle_time, from, ..
    }: &Metrics,
    flow: &Figures,
    calendar: &Calendar,
) -> Markup {
    let Some(days) = &cycle_time.days else {
        return awaited(
            "Cycle time",
            "This appears once work has been started and finished.",
        );
    };
    let shown = cycle_time
        .items
        .iter()
        .step_by(cycle_time.items.len().div_ceil(MOST_DOTS).max(1));
    let plot = Plot::up_to(shown.clone().map(|it| it.days).chain([days.p85]));
    let span = visit.now().duration_since(*from).as_secs_f64();
    let marks = html! {
        @for it in shown {
            // Too many to tab through; the caption leads to the same items.
            a href={ "/items/" (it.key) } tabindex="-1" {
                title { (it.key) ": " (format!("{:.1}", it.days)) " days" }
                circle
                    .dot
                    cx=(plot.x(it.finished.duration_since(*from).as_secs_f64() / span))
                    cy=(plot.y(it.days))
                    r="3.5" {}
            }
        }
        polyline.limit points=(plot.points([(0.0, days.p85), (1.0, days.p85)])) {}
        text.name x=(plot.x(0.0) + 2.0) y=(plot.y(days.p85) - 4.0) { "85%" }
    };
    let caption = html! {
        "Of "
        (Figure::of(flow, Portion::Timed).link(visit, "started and finished"))
        (format!(", half took up to {:.1} working days", days.p50))
        (format!(" and 85% up to {:.1}.", days.p85))
    };
    let ends = [*from, visit.now()].map(|at| parts::day(calendar.date(at)));
    let drawing = html! {
        @if cycle_time.items.len() >= FEWEST_DRAWN { (plot.draw("Cycle time", ends, marks)) }
    };
    chart("Cycle time", caption, drawing)
}

pub(super) fn cumulative(
    visit: &Visit,
    Metrics {
        cumulative_flow: days,
        ..
    }: &Metrics,
    flow: &Figures,
) -> Markup {
    let Some(start) = days
        .iter()
        .position(|day| day.done + day.in_progress + day.proposed > 0)
    else {
        return awaited("Cumulative flow", "This appears once there is work.");
    };
    let days = &days[start..];
    let stacked: Vec<_> = days
        .iter()
        .map(|day| {
            [
                day.done + day.in_progress + day.proposed,
                day.done + day.in_progress,
                day.done,
            ]
        })
        .collect();
    let first = &days[0];
    let last = &days[days.len() - 1];
    let plot = Plot::up_to(stacked.iter().map(|day| day[0] as f64));
    let part = |place: usize| place as f64 / (days.len() - 1).max(1) as f64;
    let figure = |portion| Figure::of(flow, portion);
    let waiting = figure(Portion::NotStarted).href(visit);
    let started = figure(Portion::InProgress).href(visit);
    let done = figure(Portion::Done).href(visit);
    let bands = [
        ("waiting", "Not started", &*waiting),
        ("started", "In progress", &*started),
        ("finished", "Done", &*done),
    ];
    let marks = html! {
        @for (layer, (class, name, href)) in bands.iter().enumerate() {
            @let edge = stacked
                .iter()
                .enumerate()
                .map(|(place, day)| (part(place), day[layer] as f64));
            a href=(href) tabindex="-1" {
                title { (name) }
                polygon class=(class) points=(plot.points(edge.chain([(1.0, 0.0), (0.0, 0.0)]))) {}
            }
        }
    };
    let caption = html! {
        (figure(Portion::Done).link(visit, "finished"))
        " since "
        (parts::day(first.date))
        "; "
        (figure(Portion::InProgress).link(visit, "in progress"))
        " and "
        (figure(Portion::NotStarted).link(visit, "not started"))
        "."
    };
    let ends = [first.date, last.date].map(parts::day);
    let drawing = html! {
        @if days.len() >= FEWEST_DRAWN {
            (plot.draw("Cumulative flow", ends, marks))
            (legend(&bands))
        }
    };
    chart("Cumulative flow", caption, drawing)
}
