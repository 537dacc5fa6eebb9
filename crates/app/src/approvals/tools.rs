//! Answers the tools that list and decide proposals.

use std::collections::BTreeSet;

use scrumline_api::approvals::{
    ApproveProposal, GetProposal, ListProposals, ListedProposal, Proposals, RejectProposal,
};
use scrumline_api::backlog::ItemView;
use scrumline_core::proposal::{Proposal, Status};
use scrumline_core::{Code, Error, Result, text};
use scrumline_store::items::{self, Selection};
use scrumline_store::{Reader, projects, proposals};

use super::decision::{self, Decision};
use super::{local_item, sending};
use crate::backlog::view::Viewer;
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
        let mut found = session.store.read(|tx| {
            let mut found = if self.all {
                proposals::all(tx)?
            } else {
                proposals::recent(tx, self.latest)?
            };
            for id in &self.also {
                found.extend(proposals::get(tx, *id)?);
            }
            Ok(found)
        })?;
        found.sort_by_key(|proposal| proposal.id);
        found.dedup_by_key(|proposal| proposal.id);
        let unconfirmed = session
            .store
            .read(|tx| proposals::with_status(tx, Status::Unconfirmed))?;
        let mut ours = |mut proposals: Vec<Proposal>| {
            if self.of_team {
                return of_team(session, proposals);
            }
            if let Some(project) = &session.project {
                proposals.retain(|proposal| proposal.key.is_in(project));
            }
            Ok(proposals)
        };
        let found = ours(found)?;
        let unconfirmed = ours(unconfirmed)?;
        let items = if self.with_items {
            session
                .store
                .read(|tx| items_of(tx, &[&found[..], &unconfirmed].concat()))?
        } else {
            Vec::new()
        };
        Ok(Proposals {
            proposals: found.into_iter().map(listed).collect(),
            unconfirmed: unconfirmed.into_iter().map(listed).collect(),
            items,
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
        let Some((edit, seen)) = decision::edit_of(&proposal) else {
            // The runner reads this back, and merges.
            return session
                .store
                .write(|tx| decision.take(tx, self.id, Status::Approved, None));
        };
        let carry_out = if seen.source.is_some() {
            sending::carry_out
        } else {
            local_item::carry_out
        };
        carry_out(session, &decision, &proposal, edit, seen)
            .inspect_err(|error| keep_failure(session, self.id, error))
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
            return sending::close(session, &decision, &proposal, note);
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

/// For whoever looks at the proposal next. The caller is told of the error even if it cannot be kept.
fn keep_failure(session: &mut Admitted, id: u32, error: &Error) {
    if error.code == Code::ChangedSinceShown {
        return;
    }
    let _ = session.store.write(|tx| {
        let failure = Some(error.clone());
        proposals::update(
            tx,
            &Proposal {
                failure,
                ..decision::waiting(tx, id)?
            },
        )
    });
}

/// Those of `proposals` that are about the work of the call's team.
fn of_team(session: &mut Admitted, mut proposals: Vec<Proposal>) -> Result<Vec<Proposal>> {
    let team = session.team()?;
    let directory = session.directory()?;
    let keys = proposals.iter().map(|proposal| &proposal.key);
    let own = session
        .store
        .read(|tx| directory.work(tx, &team)?.among(tx, keys))?;
    proposals.retain(|proposal| own.contains(&proposal.key));
    Ok(proposals)
}

/// The items that these proposals are about, as they are now.
fn items_of(tx: &Reader, proposals: &[Proposal]) -> Result<Vec<ItemView>> {
    let keys = BTreeSet::from_iter(proposals.iter().map(|proposal| proposal.key.clone()));
    let items = items::load(tx, Selection::Keys(&Vec::from_iter(keys)))?;
    let mut views = Vec::new();
    for project in projects::all(tx)? {
        let mut own = items.clone();
        own.retain(|item| item.key.is_in(&project.key));
        if !own.is_empty() {
            let viewer = Viewer::of_items(tx, project, &own)?;
            views.extend(own.iter().map(|item| viewer.item(item)));
        }
    }
    Ok(views)
}

pub(crate) fn listed(proposal: Proposal) -> ListedProposal {
    ListedProposal {
        fingerprint: decision::fingerprint(&proposal),
        proposal,
    }
}
