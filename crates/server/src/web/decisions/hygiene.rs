//! What to put right in the backlog before refinement.

use maud::{Markup, html};
use scrumline_api::insight::{GetHygiene, HygieneReport};
use scrumline_core::insight::Finding;
use scrumline_core::{Result, text};
use serde::Deserialize;

use super::frame::{self, HYGIENE};
use crate::http::problem::Answer;
use crate::web::visit::Visit;
use crate::web::{advice, parts};

const MOST_OF_A_KIND: usize = 25;
const WHAT_IS_CHECKED: &str = "Open work is checked for missing estimates and descriptions, size, \
    likely duplicates, finished parents, and being long untouched.";

#[derive(Deserialize)]
struct Choices {
    most: Option<usize>,
}

pub(in crate::web) async fn page(mut visit: Visit) -> Answer {
    visit.settle_on_a_team().await?;
    HYGIENE.show_for_team(&visit, content(&visit)).await
}

async fn content(visit: &Visit) -> Result<Markup> {
    let Choices { most } = visit.query()?;
    let most = most.unwrap_or(MOST_OF_A_KIND).max(1);
    let wanted = GetHygiene { limit: Some(most) };
    let insight = match visit.call(wanted).await {
        Ok(insight) => insight,
        Err(error) => return frame::explained(error),
    };
    let HygieneReport { findings, total } = &insight.answer;
    Ok(html! {
        (advice::unseen(visit, &insight.unseen))
        @if *total == 0 {
            (parts::empty("Nothing to put right was found.", WHAT_IS_CHECKED))
        } @else {
            div.stack.narrow {
                p.muted {
                    (text::count(*total, "thing")) " to put right before refinement."
                    @if *total > findings.len() {
                        " These are the first " (most) " of each kind. "
                        a href=(visit.href(HYGIENE.path, &[("most", &most.saturating_mul(4).to_string())])) { "Show more" }
                    }
                }
                @for alike in findings.chunk_by(|a, b| a.kind == b.kind) { (panel(visit, alike)) }
            }
        }
    })
}

fn panel(visit: &Visit, alike: &[Finding]) -> Markup {
    let first = &alike[0];
    html! {
        section.panel.flush {
            div.bar {
                h2.spring { (first.kind.heading()) }
                span.next { (parts::icon("next")) (first.next_step) }
            }
            ul.lines {
                @for finding in alike { (frame::row(visit, &finding.item, Some(&finding.evidence))) }
            }
        }
    }
}
