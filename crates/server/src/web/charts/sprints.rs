//! Burn-up, velocity and releases.

use jiff::Timestamp;
use maud::{Markup, html};
use scrumline_api::insight::Dashboard;
use scrumline_core::insight::{
    BurnUp, Call, CountedWork, Figures, Metrics, Portion, Readiness, SprintResult, Undated, percent,
};
use scrumline_core::{Calendar, text};

use super::frame::{awaited, chart, legend};
use super::plot::{Plot, tidy};
use crate::web::figures::{self, Figure};
use crate::web::visit::Visit;
use crate::web::{finish, parts};

const MOST_BLOCKED: usize = 3;
const MOST_BUGS: usize = 2;

pub(super) fn burn_up(
    visit: &Visit,
    burn_up: &BurnUp,
    figures: &Figures,
    calendar: &Calendar,
) -> Markup {
    let BurnUp {
        name,
        start,
        end,
        unit,
        series,
        forecast,
        ..
    } = burn_up;
    let title = format!("Burn-up of {}", text::shorten(name, 60));
    let Some(now) = series.last() else {
        return awaited(&title, "It has only just begun.");
    };
    let forecast = forecast.as_ref().filter(|it| it.call != Call::Unknown);
    let last = now.at.max(*end);
    let part = |at: Timestamp| {
        at.duration_since(*start).as_secs_f64() / last.duration_since(*start).as_secs_f64().max(1.0)
    };
    let plot = Plot::up_to(series.iter().map(|point| point.scope));
    let done = || series.iter().map(|point| (part(point.at), point.done));
    let here = (part(now.at), now.done);
    let at_end = |share: f64| (1.0, share * now.scope);
    let under_done = [(0.0, 0.0)]
        .into_iter()
        .chain(done())
        .chain([(here.0, 0.0)]);
    let scope = series
        .iter()
        .map(|point| (part(point.at), point.scope))
        .chain([at_end(1.0)]);
    let marks = html! {
        @if let Some(forecast) = forecast {
            @let [low, high] = forecast.range;
            polygon.range points=(plot.points([here, at_end(high), at_end(low)])) {}
            polyline.expected points=(plot.points([here, at_end(forecast.expected_share)])) {}
        }
        polygon.under points=(plot.points(under_done)) {}
        polyline.scope points=(plot.points(scope)) {}
        polyline.finished points=(plot.points(done())) {}
        circle.finished cx=(plot.x(here.0)) cy=(plot.y(here.1)) r="3.5" {}
    };
    let caption = html! {
        (now.done)
        " of "
        (now.scope)
        " "
        (unit.as_str())
        " done"
        @if let Some(forecast) = forecast {
            "; probably "
            (percent(forecast.range[0]))
            " to "
            (percent(forecast.range[1]))
            " by the end"
        }
        "."
    };
    let href = |portion| Figure::of(figures, portion).href(visit);
    let ends = [*start, last].map(|at| parts::day(calendar.date(at)));
    let [done, open, all] = [Portion::Done, Portion::Open, Portion::All].map(href);
    let mut keys = vec![("finished", "Done", done.as_str())];
    keys.extend(forecast.map(|_| ("range", "Forecast", open.as_str())));
    keys.push(("waiting", "Scope", &all));
    let legend = legend(&keys);
    let drawing = html! {
        (plot.draw(&title, ends, marks))
        (legend)
    };
    chart(&title, caption, drawing)
}

pub(super) fn velocity(visit: &Visit, Metrics { velocity, .. }: &Metrics) -> Markup {
    let sprints = &velocity.sprints;
    let unit = velocity.unit;
    let (Some(first), Some(last), Some(average)) =
        (sprints.first(), sprints.last(), velocity.average)
    else {
        return awaited("Velocity", "This appears once a sprint has closed.");
    };
    let plot = Plot::up_to(
        sprints
            .iter()
            .flat_map(|sprint| [sprint.committed.unwrap_or_default(), sprint.done])
            .map(|it| it.number(unit)),
    );
    let share = 1.0 / sprints.len() as f64;
    let width = tidy(((plot.x(share) - plot.x(0.0)) * 0.6).min(40.0));
    let bar = |class, place: usize, value| {
        let x = tidy(plot.x((place as f64 + 0.5) * share) - width / 2.0);
        let y = plot.y(value);
        html! {
            rect class=(class) x=(x) y=(y) width=(width) height=(tidy(plot.y(0.0) - y)) rx="2" {}
        }
    };
    let href = |sprint: &SprintResult, portion| {
        figures::href(visit, &CountedWork::Sprint(sprint.id), portion)
    };
    let marks = html! {
        @for (place, sprint) in sprints.iter().enumerate() {
            a href=(href(sprint, Portion::Done)) {
                title {
                    (sprint.name)
                    ": "
                    @if let Some((kept, committed)) = sprint.committed_done.zip(sprint.committed) {
                        (kept.words(unit)) " done of " (committed.number(unit)) " committed, and "
                    } @else {
                        "what it committed to is not known, and it finished "
                    }
                    (sprint.done.number(unit))
                    " in all"
                }
                @if let Some(committed) = sprint.committed { (bar("waiting", place, committed.number(unit))) }
                (bar("finished", place, sprint.done.number(unit)))
            }
        }
        polyline.limit points=(plot.points([(0.0, average), (1.0, average)])) {}
    };
    let caption = html! {
        (average)
        " "
        (unit.as_str())
        " a sprint on average"
        @if let Some(share) = velocity.carry_over { ", with " (percent(share)) " carried over" }
        "."
    };
    let ends = [first, last].map(|sprint| text::shorten(&sprint.name, 28));
    let done = format!("{} done in the last", last.done.words(unit));
    let committed = last
        .committed
        .map(|it| format!("{} committed", it.words(unit)));
    let [done_href, committed_href] = [Portion::Done, Portion::Committed].map(|it| href(last, it));
    let mut keys = vec![("finished", done.as_str(), done_href.as_str())];
    keys.extend(
        committed
            .as_deref()
            .map(|it| ("waiting", it, committed_href.as_str())),
    );
    let legend = legend(&keys);
    let drawing = html! {
        @if sprints.len() > 1 { (plot.draw("Velocity", ends, marks)) }
        (legend)
    };
    chart("Velocity", caption, drawing)
}

pub(super) fn releases(visit: &Visit, dashboard: &Dashboard) -> Markup {
    let Dashboard {
        releases,
        release_figures,
        total_releases,
        ..
    } = dashboard;
    if releases.is_empty() {
        return awaited("Release readiness", "No open work names a release.");
    }
    let caption = html! {
        (text::count(*total_releases, "release"))
        " with open work"
        @if *total_releases > releases.len() { "; these " (releases.len()) " are due first" }
        ". "
        a href=(visit.href("/timeline", &[])) { "See the timeline" }
    };
    let list = html! {
        @for (each, figures) in releases.iter().zip(release_figures) { (release(visit, each, figures)) }
    };
    chart("Release readiness", caption, list)
}

fn release(visit: &Visit, release: &Readiness, figures: &Figures) -> Markup {
    let Readiness {
        name,
        blocked,
        bugs_and_incidents,
        forecast,
        ..
    } = release;
    let figure = |portion| Figure::of(figures, portion);
    let is_partly_seen = forecast.undated == Some(Undated::UnseenWork);
    // A share of the whole needs the whole, and must not look complete while the release is not.
    let has_share = !is_partly_seen && (release.ready || forecast.remaining > 0);
    html! {
        div.release {
            p.line {
                a.item href=(figure(Portion::All).href(visit)) {
                    span.sr { "Release " }
                    strong { (text::shorten(name, 60)) }
                }
                span.muted {
                    (figure(Portion::Done).link(visit, "done"))
                    @if has_share { " of " (figure(Portion::All).amount().items) }
                    @if let Some(due) = forecast.due { " · due " (parts::day(due)) }
                }
                @if is_partly_seen {
                    span.flag.warn { "Not ready: some of its work cannot be seen" }
                } @else if !has_share {
                    span.flag.warn { "Not ready" }
                }
                @if let Some(days) = forecast.days_late {
                    span.flag.bad { (text::count(days, "day")) " late" }
                }
            }
            @if has_share { (figures::progress(figures)) }
            (finish::dates(forecast))
            @if forecast.quote.is_some() {
                p {
                    a href=(visit.href("/decisions/cut", &[("release", name)])) { "Try a cut or another date" }
                }
            }
            @for stuck in blocked.iter().take(MOST_BLOCKED) {
                div {
                    p.line {
                        (parts::item_link(&stuck.item.key, &stuck.item.title))
                        span.flag.bad { "Blocked" }
                    }
                    p.muted {
                        @let why = parts::capitalised(&stuck.why);
                        (parts::with_keys(visit, &why))
                    }
                }
            }
            @if blocked.len() > MOST_BLOCKED {
                p { (figure(Portion::Blocked).link(visit, "blocked in all")) }
            }
            @for bug in bugs_and_incidents.iter().take(MOST_BUGS) {
                p.line {
                    (parts::item_link(&bug.key, &bug.title))
                    span.flag.warn { (bug.item_type) }
                }
            }
            @if bugs_and_incidents.len() > MOST_BUGS {
                p { "More are among " (figure(Portion::Open).link(visit, "left")) }
            }
        }
    }
}
