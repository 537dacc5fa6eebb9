//! Proposals, each shown exactly as it would be carried out.
//!
//! If cards moved up, a click meant for one could approve the next. So a live page keeps each card in its place,
//! decided or not, and adds new ones at the end. Without the script, a decision leads to a page of that proposal alone.

mod context;

use axum::extract::Path;
use maud::{Markup, html};
use scrumline_api::Tool;
use scrumline_api::approvals::{
    ApproveProposal, ListProposals, ListedProposal, Proposals, RejectProposal,
};
use scrumline_api::backlog::{GetIssue, ItemView};
use scrumline_app::Scope;
use scrumline_core::proposal::{Proposal, Status};
use scrumline_core::{Calendar, Code, Error, Result, text};
use serde::Deserialize;

use super::page::Page;
use super::parts;
use super::runs::change;
use super::runs::proposal::Merges;
use super::visit::{Breadth, OfAllTeams, Visit};
use crate::http::problem::Answer;

const MOST_WAITING: usize = 25;
const MOST_DECIDED: usize = 30;
/// Keeps the address of a page that is never reloaded within what proxies take.
const MOST_KEPT: usize = 500;

const WHAT_WAITS_HERE: &str = "When an agent wants to change a mirrored issue or to merge a sensitive change, \
    it asks here first. Nothing is sent until a person says yes.";
const HOW_TO_APPROVE: &str = "This login may not approve. \
    That right is given only at a terminal, with `scrumline login --scope approve`.";
const LONGEST_DESCRIPTION: usize = 2000;

#[derive(Deserialize)]
struct Choices {
    /// The ids of the cards that the page shows already, in order and with dots between.
    #[serde(default)]
    kept: String,
    /// Those of them that say already what went wrong. Another would grow by saying it, and move the rest.
    #[serde(default)]
    told: String,
    /// Only those about the team's work.
    #[serde(default)]
    ours: bool,
}

pub(super) async fn page(OfAllTeams(mut visit): OfAllTeams) -> Answer {
    let Choices { kept, told, ours } = visit.query()?;
    let ours = ours && visit.team.is_some();
    let (kept, told) = (ids_in(&kept), ids_in(&told));
    let Proposals {
        proposals,
        unconfirmed,
        items,
    } = list(&mut visit, kept.clone(), ours).await?;
    let calendar = visit.calendar()?;
    let (waiting, decided): (Vec<_>, Vec<_>) = proposals.iter().partition(|it| is_waiting(it));

    let mut cards: Vec<&ListedProposal> = kept
        .iter()
        .filter_map(|id| proposals.iter().find(|it| it.proposal.id == *id))
        .collect();
    let new = waiting
        .iter()
        .take(MOST_WAITING)
        .filter(|it| !kept.contains(&it.proposal.id));
    cards.extend(new);
    let left_out = waiting
        .len()
        .saturating_sub(cards.iter().filter(|it| is_waiting(it)).count());
    let has_room =
        |it: &ListedProposal| told.contains(&it.proposal.id) || !kept.contains(&it.proposal.id);
    let tells = |it: &&ListedProposal| has_room(it) && context::aftermath(&it.proposal).is_some();

    let unsure = unconfirmed.iter().rev().take(MOST_WAITING);
    let unsure = Vec::from_iter(unsure.filter(|it| !kept.contains(&it.proposal.id)));

    let merges = Merges::of(&visit, &cards).await?;
    let live_address = visit.href(
        "/approvals",
        &[
            ("kept", &ids_of(cards.iter().copied())),
            ("told", &ids_of(cards.iter().copied().filter(tells))),
            ("ours", &ours.to_string()),
        ],
    );
    let elsewhere = visit
        .overview
        .waiting_proposals
        .saturating_sub(waiting.len());
    let count = html! {
        span.muted { (waiting.len()) " waiting" }
        @if ours && elsewhere > 0 {
            a href=(visit.href("/approvals", &[])) { "See other teams' too" }
        }
    };
    let content = html! {
        div.narrow data-live-address=(live_address) {
            (parts::head("Approvals", count))
            @if cards.is_empty() {
                (parts::empty("Nothing waits for you.", WHAT_WAITS_HERE))
            } @else if visit.who.caller.scope() < Scope::Approve {
                p.callout { (parts::with_code(HOW_TO_APPROVE)) }
            }
            @for listed in &cards { (card(&visit, listed, has_room(listed), &items, &merges, &calendar)) }
            @if left_out > 0 {
                p.muted { "and " (left_out) " more, as these are decided" }
            }
            @if !unsure.is_empty() {
                h2.part { "Sent, and not confirmed" }
                @for listed in unsure { (card(&visit, listed, true, &items, &merges, &calendar)) }
            }
            @if !decided.is_empty() {
                h2.part { "Decided" }
                ul.panel.flush.lines {
                    @for listed in decided.iter().rev() {
                        (outcome(&visit, &listed.proposal, &calendar))
                    }
                }
            }
        }
    };
    visit.show(&Page::new("/approvals", "Approvals", content))
}

fn ids_in(list: &str) -> Vec<u32> {
    let latest = list.rsplit('.').take(MOST_KEPT);
    let mut ids = Vec::from_iter(latest.filter_map(|id| id.parse().ok()));
    ids.reverse();
    ids
}

fn ids_of<'a>(cards: impl Iterator<Item = &'a ListedProposal>) -> String {
    Vec::from_iter(cards.map(|it| it.proposal.id.to_string())).join(".")
}

pub(super) async fn one(mut visit: Visit, Path(id): Path<u32>) -> Answer {
    let Proposals {
        proposals, items, ..
    } = list(&mut visit, vec![id], false).await?;
    let listed = proposals
        .iter()
        .find(|it| it.proposal.id == id)
        .ok_or_else(|| {
            Error::invalid(Code::NotFound, format!("There is no proposal {id}"))
                .hint("Look under Approvals")
        })?;
    if let Some(page) = change::of_proposal(&mut visit, &listed.proposal).await? {
        return visit.show(&page);
    }
    let issue = GetIssue {
        key: listed.proposal.key.to_string(),
        limit: Some(1),
        versions: false,
    };
    // The item may be gone, and the proposal is still worth reading.
    let description = visit
        .call(issue)
        .await
        .map(|it| it.description)
        .unwrap_or_default();
    let title = format!("Proposal {id}");
    let back = html! {
        a href=(visit.href("/approvals", &[])) {
            "All approvals: "
            (visit.overview.waiting_proposals)
            " waiting"
        }
    };
    let content = html! {
        div.narrow {
            (parts::head(&title, back))
            (card(&visit, listed, true, &items, &Merges::default(), &visit.calendar()?))
            @if !description.trim().is_empty() {
                h2.part { "What " (listed.proposal.key) " says" }
                p.panel.exact { (text::shorten(&description, LONGEST_DESCRIPTION)) }
            }
        }
    };
    visit.show(&Page::new("/approvals", title, content))
}

/// Of every project, as the count beside the link is, unless only the team's are wanted.
async fn list(visit: &mut Visit, also: Vec<u32>, of_team: bool) -> Result<Proposals> {
    let breadth = if of_team {
        Breadth::Team
    } else {
        Breadth::AllTeams
    };
    visit.widen(breadth).await?;
    let wanted = ListProposals {
        all: false,
        latest: MOST_DECIDED,
        also,
        of_team,
        with_items: true,
    };
    visit.call(wanted).await
}

fn is_waiting(listed: &ListedProposal) -> bool {
    listed.proposal.status == Status::Waiting
}

/// The last row is as tall with an outcome as with buttons, so that deciding moves no other card.
fn card(
    visit: &Visit,
    listed: &ListedProposal,
    has_room: bool,
    items: &[ItemView],
    merges: &Merges,
    calendar: &Calendar,
) -> Markup {
    let ListedProposal {
        proposal,
        fingerprint,
    } = listed;
    let by = &proposal.proposed_by;
    let may_decide = visit.who.caller.scope() == Scope::Approve;
    let is_waiting = is_waiting(listed);
    let aftermath = context::aftermath(proposal);
    let fields = html! {
        input type="hidden" name="id" value=(proposal.id);
        input type="hidden" name="fingerprint" value=(fingerprint.0) data-kept;
    };
    let own_page = visit.href(&format!("/approvals/{}", proposal.id), &[]);
    let action = |tool: &str| visit.href(&format!("/do/{tool}"), &[("then", &own_page)]);
    html! {
        article.panel.proposal[is_waiting].decided[!is_waiting] id={ "proposal-" (proposal.id) } {
            div.byline {
                (parts::avatar(&by.name, by.kind))
                strong { (parts::named(&by.name, by.kind)) }
                (parts::ago(proposal.proposed_at, visit.now(), calendar))
                span.spring {}
                @if aftermath.is_some() && !has_room {
                    a.what-happened href=(own_page) { "See what happened" }
                } @else {
                    a.key href=(own_page) { "Proposal " (proposal.id) }
                }
            }
            h2 { (proposal.summary()) }
            (context::issue(proposal, items))
            @if let Some(evidence) = merges.body(proposal) {
                (evidence)
            } @else if let Some(body) = proposal.body() {
                blockquote.exact { (text::printable(body)) }
            }
            (context::reason(proposal))
            div.verdict.decision data-shown=(fingerprint.0) {
                @if proposal.status == Status::Unconfirmed && may_decide {
                    (flag(proposal.status))
                    form.check method="post" action=(action(ApproveProposal::NAME)) {
                        (fields)
                        button { "Check again" }
                    }
                    form.closing method="post" action=(action(RejectProposal::NAME)) data-says="Closed" {
                        (fields)
                        button { "Close it" }
                    }
                } @else if !is_waiting {
                    (flag(proposal.status))
                    span.muted {
                        @if let Some(by) = &proposal.decided_by { "Decided by " (by.name) }
                    }
                } @else if may_decide {
                    form method="post" action=(action(ApproveProposal::NAME)) data-says="Approved" {
                        (fields)
                        button.primary { "Approve" }
                    }
                    form
                        .refusal
                        method="post"
                        action=(action(RejectProposal::NAME))
                        data-says="Rejected"
                    {
                        (fields)
                        button { "Reject" }
                        input
                            name="note"
                            placeholder="Why not? (optional)"
                            aria-label="Why not"
                            autocomplete="off";
                    }
                } @else { (flag(proposal.status)) }
            }
            @if let Some(aftermath) = aftermath.filter(|_| has_room) { (aftermath) }
            (merges.aftermath(proposal, calendar))
        }
    }
}

fn flag(status: Status) -> Markup {
    let is_good = matches!(status, Status::Done | Status::Approved);
    html! {
        span.flag.good[is_good].warn[status == Status::Unconfirmed] { (status.as_str()) }
    }
}

fn outcome(visit: &Visit, proposal: &Proposal, calendar: &Calendar) -> Markup {
    let at = proposal.decided_at.unwrap_or(proposal.proposed_at);
    html! {
        li id={ "outcome-" (proposal.id) } {
            (flag(proposal.status))
            span.spring {
                a href=(visit.href(&format!("/approvals/{}", proposal.id), &[])) { (proposal.summary()) }
                @if let Some(detail) = &proposal.detail {
                    small { (text::shorten(detail, 300)) }
                }
            }
            span.muted {
                @if let Some(by) = &proposal.decided_by { (by.name) " · " }
                (parts::ago(at, visit.now(), calendar))
            }
        }
    }
}
