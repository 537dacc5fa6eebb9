//! What it takes to decide a proposal, besides the proposal: the issue, the reason, and what went wrong.

use maud::{Markup, html};
use scrumline_api::backlog::ItemView;
use scrumline_core::proposal::{Action, Proposal, Status};
use scrumline_core::{State, text};

use crate::web::{advice, parts};

/// As it is now.
pub(super) fn issue(proposal: &Proposal, items: &[ItemView]) -> Markup {
    let Some(item) = items.iter().find(|item| item.key == proposal.key) else {
        return html! {
            p.issue { (parts::key_link(&proposal.key)) }
        };
    };
    html! {
        p.issue {
            (parts::item_link(&item.key, &item.title))
            span.muted { (parts::state(&State::new(&item.state, item.category))) }
            span.muted { (text::shorten(item.assignee.as_deref().unwrap_or("Unassigned"), 40)) }
            @if let Some(url) = &item.url {
                a href=(url) { "Open in " (proposal.destination()) }
            }
        }
    }
}

pub(super) fn reason(proposal: &Proposal) -> Markup {
    html! {
        @match &proposal.reason {
            Some(reason) => p.reason { span.muted { "Why: " } (reason) },
            // A merge says why in its own words.
            None if matches!(proposal.action, Action::Merge { .. }) => {},
            None => p.reason.muted { "No reason was given." },
        }
    }
}

/// What went wrong, and how to go on.
pub(super) fn aftermath(proposal: &Proposal) -> Option<Markup> {
    let detail = proposal
        .detail
        .as_deref()
        .filter(|_| proposal.detail != proposal.reason);
    let detail =
        detail.map(|detail| parts::capitalised(text::one_line(detail).trim_end_matches('.')));
    let said = html! {
        @match (proposal.status, &proposal.failure, detail) {
            (Status::Waiting, Some(failure), _) => div.callout.bad role="note" {
                p { strong { "The last approval failed. " } (advice::failure(failure)) }
                p { "It goes on waiting: approve it again once that is mended, or reject it." }
            },
            (Status::Unconfirmed, _, detail) => div.callout.warn role="note" {
                p {
                    strong { "It was sent, and " (proposal.destination()) " has not confirmed it. " }
                    @if let Some(detail) = detail { (detail) "." }
                }
                p { "It is never sent again. “Check again” looks for it there, and “Close it” ends this reminder." }
            },
            (Status::Outgrown, _, Some(detail)) if matches!(proposal.action, Action::Merge { .. }) => {
                p.callout role="note" { (detail) "." }
            },
            (Status::Outgrown, _, Some(detail)) => p.callout.warn role="note" {
                (detail) ", so nothing was written. It has to be proposed again if it still holds."
            },
            (Status::Waiting | Status::Closed, _, Some(detail)) => p.callout role="note" { (detail) "." },
            _ => {}
        }
    };
    (!said.0.is_empty()).then_some(said)
}
