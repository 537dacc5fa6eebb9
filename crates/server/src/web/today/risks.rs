//! The top risks, and why they matter.

use maud::{Markup, html};
use scrumline_api::insight::{Dashboard, GetRisks, Risks};
use scrumline_core::insight::{Risk, wording};
use scrumline_core::{Result, text};

use crate::http::problem::Answer;
use crate::web::page::Page;
use crate::web::pager::Pager;
use crate::web::visit::Visit;
use crate::web::{advice, parts};

const TOP: usize = 5;
const A_PAGE: usize = 50;

pub(super) fn panel(
    visit: &Visit,
    subject: &str,
    Dashboard {
        risks, total_risks, ..
    }: &Dashboard,
) -> Markup {
    html! {
        section #risks .panel.flush {
            div.bar {
                h2 { "Top risks" }
                span.spring {}
                @if *total_risks > TOP {
                    a href=(visit.href("/risks", &[])) { (text::count(*total_risks, "risk")) " in all" }
                }
            }
            (list(visit, subject, &risks[..risks.len().min(TOP)]))
        }
    }
}

pub(in crate::web) async fn page(visit: Visit) -> Answer {
    visit.show_shared(all(&visit)).await
}

async fn all(visit: &Visit) -> Result<Page> {
    let pager = Pager::of(visit, A_PAGE)?;
    let wanted = GetRisks {
        limit: Some(pager.end()),
        ..GetRisks::default()
    };
    let insight = visit.call(wanted).await?;
    let Risks { risks, total } = &insight.answer;
    let content = html! {
        (parts::head("Risks", html! {}))
        (advice::unseen(visit, &insight.unseen))
        section #risks .panel.flush.narrow {
            div.bar {
                h2 { (text::count(*total, "risk")) ", biggest first" }
            }
            (list(visit, &insight.subject(), pager.rows(risks)))
        }
        (pager.links(visit, *total))
    };
    Ok(Page::new("/", "Risks", content))
}

fn list(visit: &Visit, subject: &str, risks: &[Risk]) -> Markup {
    html! {
        @if risks.is_empty() {
            p.none { (wording::no_risks(subject)) }
        }
        ol.risks {
            @for each in risks { (risk(visit, each)) }
        }
    }
}

fn risk(visit: &Visit, risk: &Risk) -> Markup {
    let why = parts::capitalised(&text::shorten(&risk.why, 400));
    html! {
        li id={ "risk-" (risk.item.key) } {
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
