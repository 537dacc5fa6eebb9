//! Answers the tools that list and decide proposals.

use scrumline_api::approvals::{
    ApproveProposal, GetProposal, ListProposals, ListedProposal, Proposals, RejectProposal,
};
use scrumline_core::proposal::{Proposal, Status};
use scrumline_core::{Result, text};
use scrumline_store::proposals;

use super::decision::{self, Decision, Edit};
use super::{jira, local_item};
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[
    Entry::of::<ListProposals>(),
    Entry::of::<GetProposal>(),
    Entry::of::<ApproveProposal>(),
    Entry::of::<RejectProposal>(),
];

const LONGEST_NOTE: usize = 1000;

impl Handler for ListProposals {
    fn run(self, session: &mut Admitted) -> Result<Proposals> {
        let project = session.project.clone();
        let ours = |mut proposals: Vec<Proposal>| {
            proposals.retain(|proposal| {
                project
                    .as_ref()
                    .is_none_or(|project| proposal.key.is_in(project))
            });
            proposals.into_iter().map(listed).collect()
        };
        session.store.read(|tx| {
            let mut listed = if self.all {
                proposals::all(tx)?
            } else {
                proposals::recent(tx, self.latest)?
            };
            for id in &self.also {
                listed.extend(proposals::get(tx, *id)?);
            }
            listed.sort_by_key(|proposal| proposal.id);
            listed.dedup_by_key(|proposal| proposal.id);
            Ok(Proposals {
                proposals: ours(listed),
                unconfirmed: ours(proposals::with_status(tx, Status::Unconfirmed)?),
            })
        })
    }
}

impl Handler for GetProposal {
    fn run(self, session: &mut Admitted) -> Result<ListedProposal> {
        decision::find(session, self.id).map(listed)
    }
}

impl Handler for ApproveProposal {
    fn run(self, session: &mut Admitted) -> Result<Proposal> {
        let (proposal, decision) = Decision::begin(session, self.id, self.fingerprint)?;
        let Some((edit, seen)) = Edit::of(&proposal) else {
            // The runner reads this back, and merges.
            return session
                .store
                .write(|tx| decision.take(tx, self.id, Status::Approved, None));
        };
        let carry_out = if seen.source.is_some() {
            jira::carry_out
        } else {
            local_item::carry_out
        };
        carry_out(session, &decision, &proposal, edit, seen)
    }
}

impl Handler for RejectProposal {
    fn run(self, session: &mut Admitted) -> Result<Proposal> {
        let note = self
            .note
            .map(|note| text::shorten(&note, LONGEST_NOTE))
            .filter(|note| !note.is_empty());
        let (proposal, decision) = Decision::begin(session, self.id, self.fingerprint)?;
        if proposal.status == Status::Unconfirmed {
            return jira::close(session, &decision, &proposal, note);
        }
        session.change(|editor| {
            let rejected = decision.take(editor.tx, self.id, Status::Rejected, note)?;
            if let Some(rejection) = rejected.merge_rejection() {
                editor.update(&rejected.key, |draft| draft.comment(&rejection))?;
            }
            Ok(rejected)
        })
    }
}

fn listed(proposal: Proposal) -> ListedProposal {
    ListedProposal {
        fingerprint: decision::fingerprint(&proposal),
        proposal,
    }
}
