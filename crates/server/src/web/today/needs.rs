//! What waits for the person who is looking.

use std::collections::HashSet;
use std::time::Duration;

use maud::{Markup, html};
use scrumline_api::approvals::ListProposals;
use scrumline_api::insight::{Dashboard, GetDashboard};
use scrumline_core::insight::{ItemSummary, Risk, RiskKind};
use scrumline_core::{Actor, Result, text};

use crate::http::problem::Answer;
use crate::web::analysis::Patience;
use crate::web::page::Page;
use crate::web::pager::Pager;
use crate::web::visit::Visit;
use crate::web::{parts, switcher};

const MOST: usize = 6;
const A_PAGE: usize = 100;
const PATIENCE: Patience = Patience::Brief(Duration::from_secs(2));
const NOTHING: &str = "Nothing. Approvals, flags, reviews and your own risks show up here.";

/// Why an item needs the visitor, and the item.
type Need<'a> = (&'static str, &'a ItemSummary);

/// How many proposals about the team's work wait.
pub(super) async fn proposals(visit: &Visit) -> Result<usize> {
    if visit.overview.waiting_proposals == 0 {
        return Ok(0);
    }
    let wanted = ListProposals {
        of_team: true,
        ..ListProposals::default()
    };
    Ok(visit.call(wanted).await?.proposals.len())
}

pub(super) fn panel(visit: &Visit, dashboard: &Dashboard, proposals: usize) -> Markup {
    let needs = needs(visit, dashboard);
    html! {
        section #needs .panel.flush {
            div.bar {
                h2 { "Needs you today" }
                span.spring {}
                @if needs.len() > MOST {
                    a href=(visit.href("/needs", &[])) { (text::count(needs.len(), "item")) " in all" }
                }
            }
            @if needs.is_empty() && proposals == 0 {
                p.none { (NOTHING) }
            }
            ul.lines {
                @if proposals > 0 {
                    li #needs-approval {
                        a.item.spring href=(visit.href("/approvals", &[("ours", "true")])) {
                            (text::count(proposals, "proposal"))
                            " to decide"
                        }
                        span.flag.warn { "Needs a yes or no" }
                    }
                }
                @for need in needs.iter().take(MOST) { (row(need)) }
            }
        }
    }
}

pub(in crate::web) async fn page(mut visit: Visit) -> Answer {
    let title = "Needs you today";
    visit.settle_on_a_team().await?;
    if visit.team.is_none() {
        return visit.show(&Page::new("/", title, switcher::choice(&visit, title)?));
    }
    let pager = Pager::of(&visit, A_PAGE)?;
    let dashboard = visit
        .analyse(|caches| &caches.dashboards, "", GetDashboard {}, PATIENCE)
        .await?;
    let updating = visit.updating_unless(dashboard.is_current);
    let needs = needs(&visit, &dashboard.answer.answer);
    let content = html! {
        (parts::head(title, updating))
        @if needs.is_empty() {
            p.muted { (NOTHING) }
        } @else {
            ul #needs .panel.flush.lines.narrow {
                @for need in pager.rows(&needs) { (row(need)) }
            }
        }
        (pager.links(&visit, needs.len()))
    };
    visit.show(&Page::new("/", title, content))
}

/// The first few have something of each kind.
fn needs<'a>(visit: &Visit, Dashboard { metrics, risks, .. }: &'a Dashboard) -> Vec<Need<'a>> {
    let me = &visit.who.caller.actor().name;
    let is_mine = |item: &ItemSummary| {
        item.assignee
            .as_ref()
            .is_some_and(|name| text::same_name(name, me))
    };
    // The runner's own reviewers judge its stories, and a yes that one needs is among the proposals.
    let is_runners =
        |item: &ItemSummary| item.assignee.as_deref().is_some_and(Actor::names_a_runner);
    let is_in_review =
        |item: &ItemSummary| item.state == visit.workflows().of_name(&item.item_type).review().name;
    let has = |risk: &Risk, kind| risk.reasons.iter().any(|reason| reason.kind == kind);
    let mine = risks
        .iter()
        .filter(|risk| is_mine(&risk.item))
        .map(|risk| ("Yours, at risk", &risk.item));
    let reviews = metrics
        .ageing
        .iter()
        .map(|it| &it.item)
        .filter(|item| is_in_review(item) && !is_mine(item) && !is_runners(item))
        .map(|item| ("Needs a review", item));
    let unowned = risks
        .iter()
        .filter(|risk| has(risk, RiskKind::Unassigned))
        .map(|risk| ("Needs an owner", &risk.item));
    // No other work will clear these: a flag or a question waits for a person.
    let stuck = risks
        .iter()
        .filter(|risk| has(risk, RiskKind::Blocked) && risk.blocked_by.is_empty())
        .map(|risk| ("Needs unblocking", &risk.item));
    let mut listed = HashSet::new();
    mine.chain(stuck.clone().take(MOST / 2))
        .chain(unowned.clone().take(MOST / 2))
        .chain(reviews)
        .chain(stuck)
        .chain(unowned)
        .filter(|(_, item)| listed.insert(&item.key))
        .collect()
}

fn row((why, item): &Need) -> Markup {
    html! {
        li id={ "need-" (item.key) } {
            span.spring { (parts::item_link(&item.key, &item.title)) }
            span.flag { (why) }
        }
    }
}
