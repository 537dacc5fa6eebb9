//! The burn-up of a sprint that the runner runs.

use jiff::Timestamp;
use maud::{Markup, html};
use scrumline_api::runs::live::LiveSprint;
use scrumline_core::Calendar;

use super::frame::chart;
use super::plot::Plot;

pub(in crate::web) fn burn_up(sprint: &LiveSprint, calendar: &Calendar) -> Markup {
    let committed = sprint.committed.as_f64();
    let merged = sprint.merged.as_f64();
    let mut steps = vec![(0.0, 0.0)];
    for (time, points) in &sprint.burn_up {
        let share = sprint.share_at(*time);
        let (_, before) = steps[steps.len() - 1];
        steps.extend([(share, before), (share, points.as_f64())]);
    }
    let plot = Plot::up_to([committed, merged]);
    let now = sprint.share_at(sprint.runner_missed_since.unwrap_or(sprint.now));
    steps.push((now, merged));
    let marks = html! {
        polyline.limit points=(plot.points([(0.0, 0.0), (1.0, committed)])) {}
        polyline.finished points=(plot.points(steps)) {}
        circle.finished cx=(plot.x(now)) cy=(plot.y(merged)) r="3.5" {}
    };
    let clock = |time: Timestamp| {
        calendar
            .zone()
            .to_datetime(time)
            .strftime("%H:%M")
            .to_string()
    };
    let caption = html! {
        (sprint.merged)
        " points merged, of "
        (sprint.committed)
        " committed. The dotted line is an even pace."
    };
    chart(
        "Burn-up",
        caption,
        plot.draw("Burn-up", [sprint.start, sprint.end].map(clock), marks),
    )
}
