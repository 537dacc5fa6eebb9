//! The days that a timeline shows, and each forecast drawn across them.

use jiff::ToSpan;
use jiff::civil::Date;
use maud::{Markup, html};
use scrumline_core::insight::Finish;

/// Any date beyond these is drawn at the edge, and said in words beside it.
const FURTHEST_BACK: i32 = 28;
const FURTHEST_AHEAD: i32 = 365;
const LEAST_AHEAD: i32 = 28;
const MOST_TICKS: i32 = 6;

/// In days from today.
pub(super) struct Axis {
    today: Date,
    first: i32,
    last: i32,
}

impl Axis {
    pub fn around<'a>(today: Date, forecasts: impl Iterator<Item = &'a Finish>) -> Self {
        let dates = forecasts.flat_map(|it| [it.due, it.quote.and_then(|quote| quote.p85)]);
        let days = Vec::from_iter(dates.flatten().map(|date| (date - today).get_days()));
        let first = days.iter().copied().fold(0, i32::min).max(-FURTHEST_BACK);
        let last = days
            .iter()
            .copied()
            .fold(LEAST_AHEAD, i32::max)
            .min(FURTHEST_AHEAD);
        let margin = (last - first) / 25 + 1;
        Self {
            today,
            first: first - margin,
            last: last + margin,
        }
    }

    pub fn labels(&self) -> Markup {
        html! {
            svg.labels aria-hidden="true" {
                @for day in self.ticks() {
                    text x=(self.x(day)) y="14" text-anchor="middle" {
                        @if day == 0 { "Today" } @else { (self.today.saturating_add(day.days()).strftime("%-d %b")) }
                    }
                }
            }
        }
    }

    /// The words beside it say the same.
    pub fn track(&self, forecast: &Finish) -> Markup {
        let day =
            |date: Option<Date>| date.map_or(self.last, |date| (date - self.today).get_days());
        let bar = |class: &str, until: i32| {
            let width = format!("{:.1}%", self.percent(until) - self.percent(0));
            html! {
                rect class=(class) x=(self.x(0)) width=(width) y="7" height="12" rx="4" {}
            }
        };
        html! {
            svg.track aria-hidden="true" {
                @for tick in self.ticks() {
                    line.grid.now[tick == 0] x1=(self.x(tick)) x2=(self.x(tick)) y2="100%" {}
                }
                @if let Some(quote) = forecast.quote {
                    (bar("likely", day(quote.p85)))
                    (bar("even", day(quote.p50)))
                }
                @if forecast.due.is_some() {
                    @let x = self.x(day(forecast.due));
                    line.due x1=(x) x2=(x) y1="2" y2="24" {}
                }
            }
        }
    }

    /// Today, and every so many whole weeks after it.
    fn ticks(&self) -> impl Iterator<Item = i32> + use<> {
        let weeks = (self.last - self.first) / (7 * MOST_TICKS) + 1;
        let room = (self.last - self.first) / 25;
        (0..self.last - room).step_by(7 * weeks as usize)
    }

    fn percent(&self, day: i32) -> f64 {
        let share = f64::from(day - self.first) / f64::from(self.last - self.first);
        100.0 * share.clamp(0.005, 0.995)
    }

    fn x(&self, day: i32) -> String {
        format!("{:.1}%", self.percent(day))
    }
}

pub(super) fn legend() -> Markup {
    html! {
        p.legend.key-to-timeline {
            span { span.swatch.even {} "An even chance by then" }
            span { span.swatch.likely {} "85% by then" }
            span { span.swatch.due {} "Due" }
        }
    }
}
