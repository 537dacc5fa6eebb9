//! The bar under a change, which approves it, sends it back, or says what became of it.

use maud::{Markup, html};
use scrumline_api::approvals::{ApproveProposal, ListedProposal, RejectProposal};
use scrumline_api::runs::review::{ApproveChange, SendBack};
use scrumline_api::runs::rulings::{Numbered, StoryOffer};
use scrumline_app::Scope;
use scrumline_core::proposal::{Action, Status};
use scrumline_core::runs::{LineComment, LineCommentStatus};
use scrumline_core::{Calendar, text};

use crate::web::parts;
use crate::web::runs::controls;
use crate::web::runs::evidence::Evidence;

pub(super) fn bar(
    evidence: &Evidence,
    comments: &[&Numbered<LineComment>],
    calendar: &Calendar,
) -> Markup {
    let Evidence {
        visit,
        work,
        story,
        commit,
    } = *evidence;
    let is_for_it = |it: &&ListedProposal| matches!(&it.proposal.action, Action::Merge { commit: of, .. } if *of == commit.0);
    let waiting = work
        .proposals
        .iter()
        .rfind(is_for_it)
        .filter(|it| it.proposal.status == Status::Waiting);
    let offers =
        |offer| evidence.is_current() && visit.can_write() && story.offers.contains(&offer);
    let may_approve = visit.who.caller.scope() == Scope::Approve;
    let unsent = comments
        .iter()
        .filter(|it| it.value.status == LineCommentStatus::Unsent)
        .count();
    let warning = (unsent > 0).then(|| {
        format!(
            "No developer has been sent {} on its lines. Approve it anyway?",
            text::count(unsent, "comment")
        )
    });
    let change = html! {
        input type="hidden" name="key" value=(work.key);
        input type="hidden" name="commit" value=(commit);
    };
    html! {
        section #decide .panel.decide.decision aria-label="Decision" data-shown=[waiting.map(|it| &it.fingerprint.0)] {
            @if offers(StoryOffer::SendBack) {
                form #send-back .spring method="post" action=(visit.action::<SendBack>()) data-says="Sent back" {
                    (change)
                    textarea name="note" rows="1" required[unsent == 0] placeholder="What must change?" aria-label="What must change" {}
                    button {
                        "Send back"
                        @if unsent > 0 { " with " (text::count(unsent, "comment")) }
                    }
                }
            }
            div.actions {
                @if let Some(listed) = waiting.filter(|_| may_approve) {
                    (yes_or_no(evidence, listed, warning.as_deref()))
                } @else if may_approve && offers(StoryOffer::ApproveChange) {
                    form #approve method="post" action=(visit.action::<ApproveChange>()) data-says="Approved" data-confirm=[&warning] {
                        (change)
                        button.primary { "Approve as a reviewer" }
                    }
                } @else {
                    p #standing {
                        strong { (parts::capitalised(&story.standing)) "." }
                        @if waiting.is_some() { span.muted { " This login may not approve." } }
                    }
                }
            }
            @if story.waits_for_runner { (controls::absence(visit, &story.runner, calendar)) }
        }
    }
}

fn yes_or_no(evidence: &Evidence, listed: &ListedProposal, warning: Option<&str>) -> Markup {
    let visit = evidence.visit;
    let fields = html! {
        input type="hidden" name="id" value=(listed.proposal.id);
        input type="hidden" name="fingerprint" value=(listed.fingerprint.0) data-kept;
    };
    html! {
        details #refusal .menu {
            summary.button.quiet { "Reject…" }
            form #reject .panel.stack method="post" action=(visit.action::<RejectProposal>()) data-says="Rejected" {
                (fields)
                label {
                    "Why not? The story leaves the sprint, and is flagged."
                    input name="note" autocomplete="off";
                }
                button { "Reject" }
            }
        }
        form #approve method="post" action=(visit.action::<ApproveProposal>()) data-says="Approved" data-confirm=[warning] {
            (fields)
            button.primary { "Approve the merge" }
        }
    }
}
