//! The top risks, and why they matter.

use maud::{Markup, html};
use scrumline_api::insight::Dashboard;
use scrumline_core::insight::{Risk, wording};
use scrumline_core::text;

use crate::web::parts;
use crate::web::visit::Visit;

const TOP: usize = 5;
const MOST: usize = 50;

pub(super) fn panel(
    visit: &Visit,
    subject: &str,
    Dashboard {
        risks, total_risks, ..
    }: &Dashboard,
    shows_all: bool,
) -> Markup {
    let shown = &risks[..risks.len().min(if shows_all { MOST } else { TOP })];
    html! {
        section #risks .panel.flush {
            div.bar {
                h2 { "Top risks" }
                span.spring {}
                @if shown.len() < *total_risks {
                    @if shows_all {
                        span.muted { (shown.len()) " of " (total_risks) }
                    } @else {
                        a href=(visit.href("/", &[("all_risks", "true")])) { "All " (total_risks) }
                    }
                }
            }
            @if shown.is_empty() {
                p.none { (wording::no_risks(subject)) }
            }
            ol.risks {
                @for each in shown { (risk(visit, each)) }
            }
        }
    }
}

fn risk(visit: &Visit, risk: &Risk) -> Markup {
    let why = parts::capitalised(&text::shorten(&risk.why, 400));
    html! {
        li {
            div.line {
                (parts::item_link(&risk.item.key, &risk.item.title))
                span
                    .flag
                    .bad[risk.is_happening()]
                    .warn[!risk.is_happening()]
                    title=(risk.impact_level())
                { (parts::capitalised(&risk.outlook())) }
            }
            p.muted { (parts::with_keys(visit, &why)) "." }
            @if let Some(held_up) = risk.held_up_line() {
                p.muted { (parts::with_keys(visit, &held_up)) }
            }
            p.next { (parts::icon("next")) (risk.next_step) }
        }
    }
}
