//! What the card of a merge says under Approvals: enough to see what it is, and the way to all of it.

use std::collections::BTreeMap;

use maud::{Markup, html};
use scrumline_api::approvals::ListedProposal;
use scrumline_api::runs::work::{GetStoryWork, StoryWork};
use scrumline_core::proposal::{Action, Proposal, Status};
use scrumline_core::runs::ObjectId;
use scrumline_core::{Calendar, Result, text};

use super::evidence::Evidence;
use super::{controls, diff};
use crate::web::visit::Visit;

const MOST_FILES: usize = 8;

/// The work behind each merge among some proposals, by the proposal's id.
#[derive(Default)]
pub(in crate::web) struct Merges(BTreeMap<u32, Merge>);

struct Merge {
    commit: ObjectId,
    work: StoryWork,
    /// To the story's own project, where its transcripts are.
    visit: Visit,
}

impl Merges {
    pub async fn of(visit: &Visit, proposals: &[&ListedProposal]) -> Result<Self> {
        let mut merges = BTreeMap::new();
        for ListedProposal { proposal, .. } in proposals {
            if let Action::Merge { commit, .. } = &proposal.action {
                let work = visit
                    .call(GetStoryWork {
                        key: proposal.key.clone(),
                    })
                    .await?;
                let mut visit = visit.clone();
                visit.enter(&proposal.key).await?;
                merges.insert(
                    proposal.id,
                    Merge {
                        commit: ObjectId(commit.clone()),
                        work,
                        visit,
                    },
                );
            }
        }
        Ok(Self(merges))
    }

    /// `None` for any other proposal, and for a merge of which nothing more is known.
    pub fn body(&self, proposal: &Proposal) -> Option<Markup> {
        let Merge {
            commit,
            work,
            visit,
        } = self.0.get(&proposal.id)?;
        let evidence = Evidence {
            visit,
            work,
            story: work.story.as_ref()?,
            commit,
        };
        let files = if evidence.is_current() {
            &work.files[..]
        } else {
            &[]
        };
        let page = visit.href(&format!("/approvals/{}", proposal.id), &[]);
        Some(html! {
            @if evidence.is_current() { (evidence.reasons()) }
            dl.evidence {
                dt { "Report" }
                dd { (evidence.report()) }
                dt { "Review" }
                dd { (evidence.reviews()) }
                dt { "Check" }
                dd { (evidence.check()) }
                dt { "Files" }
                dd {
                    @for file in files.iter().take(MOST_FILES) {
                        p.changed { (diff::name(file)) (diff::counts(file.added, file.removed)) }
                    }
                    p {
                        a.button href=(page) {
                            "Read the change"
                            @if !files.is_empty() { " to " (text::count(files.len(), "file")) }
                        }
                    }
                }
            }
        })
    }

    /// For under the decision: that a yes has yet to be acted on, if no runner is at work.
    pub fn aftermath(&self, proposal: &Proposal, calendar: &Calendar) -> Markup {
        let Some(Merge { work, visit, .. }) = self.0.get(&proposal.id) else {
            return html! {};
        };
        let story = work.story.as_ref();
        html! {
            @if let Some(story) = story.filter(|story| proposal.status != Status::Waiting && story.waits_for_runner) {
                (controls::absence(visit, &story.runner, calendar))
            }
        }
    }
}
