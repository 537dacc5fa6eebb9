//! A person's yes or no, and whether it still holds for the proposal as it is now.

use std::sync::Arc;

use scrumline_api::approvals::Fingerprint;
use scrumline_core::proposal::{Action, Proposal, Seen, Status};
use scrumline_core::{Actor, Code, Error, FullItem, Result};
use scrumline_source::Edit;
use scrumline_store::{Reader, Writer, proposals};

use crate::access::secret::hash;
use crate::session::Session;
use crate::workspace::Workspace;

/// Who decides, and what they were shown.
pub(super) struct Decision {
    pub by: Actor,
    fingerprint: Fingerprint,
    pub workspace: Arc<Workspace>,
}

pub(crate) fn find(session: &mut Session, id: u32) -> Result<Proposal> {
    session.store.read(|tx| get(tx, id))
}

/// For the actions that we carry out ourselves, as soon as they are approved.
pub(super) fn edit_of(proposal: &Proposal) -> Option<(Edit<'_>, &Seen)> {
    match &proposal.action {
        Action::Comment { text, seen } => Some((Edit::Comment(text), seen)),
        Action::Transition { state, seen } => Some((Edit::Transition(state), seen)),
        Action::Merge { .. } => None,
    }
}

pub(crate) fn fingerprint(proposal: &Proposal) -> Fingerprint {
    let read = (
        &proposal.key,
        &proposal.action,
        &proposal.proposed_by,
        proposal.proposed_at,
        proposal.status,
    );
    Fingerprint(hash(
        &serde_json::to_string(&read).expect("a proposal has only text keys"),
    ))
}

impl Decision {
    /// A caller who does not say what they were shown decides the proposal as it is now.
    pub(super) fn begin(
        session: &mut Session,
        id: u32,
        shown: Option<Fingerprint>,
    ) -> Result<(Proposal, Self)> {
        let proposal = find(session, id)?;
        proposal.require_open()?;
        let decision = Self {
            by: session.caller.actor.clone(),
            fingerprint: shown.unwrap_or_else(|| fingerprint(&proposal)),
            workspace: session.workspace.clone(),
        };
        decision.require_as_shown(&proposal)?;
        Ok((proposal, decision))
    }

    pub(super) fn require_as_shown(&self, proposal: &Proposal) -> Result<()> {
        if fingerprint(proposal) == self.fingerprint {
            Ok(())
        } else if proposal.status == Status::Waiting {
            Err(changed_since_shown(proposal))
        } else {
            Err(proposal.already_decided())
        }
    }

    /// Takes a proposal out of waiting. Of two people who decide at once, one is refused.
    pub(super) fn take(
        &self,
        tx: &Writer,
        id: u32,
        status: Status,
        detail: Option<String>,
    ) -> Result<Proposal> {
        let proposal = waiting(tx, id)?;
        self.require_as_shown(&proposal)?;
        self.record(tx, proposal, status, detail)
    }

    pub(super) fn record(
        &self,
        tx: &Writer,
        proposal: Proposal,
        status: Status,
        detail: Option<String>,
    ) -> Result<Proposal> {
        settle(
            tx,
            Proposal {
                status,
                decided_by: Some(self.by.clone()),
                decided_at: Some(self.workspace.environment.now()),
                detail,
                failure: None,
                ..proposal
            },
        )
    }

    /// Returns the refusal in place of failing with it, so that the transaction still commits.
    pub(super) fn retire_if_outgrown(
        &self,
        tx: &Writer,
        proposal: &Proposal,
        seen: &Seen,
        now: Option<&FullItem>,
    ) -> Result<Option<Error>> {
        let Proposal { id, key, .. } = proposal;
        let mut expected = seen.clone();
        // A comment and a move that were proposed together may be approved in either order.
        for sibling in proposals::about(tx, key)?
            .into_iter()
            .filter(|sibling| sibling.status == Status::Done)
        {
            if let (Action::Comment { .. }, Action::Transition { state, seen: same }) =
                (&proposal.action, sibling.action)
                && same == *seen
            {
                expected.state = state;
            }
        }
        let change = match now.map(|now| Seen::of(now, seen.source.clone())) {
            None => Some("it is no longer there".to_owned()),
            Some(now) => seen.outgrown_by(&now).and(expected.outgrown_by(&now)),
        };
        let Some(change) = change else {
            return Ok(None);
        };
        // Reading the issue afresh retires its proposals if it has become restricted.
        if get(tx, *id)?.status != Status::Outgrown {
            self.record(
                tx,
                waiting(tx, *id)?,
                Status::Outgrown,
                Some(change.clone()),
            )?;
        }
        let message = format!("{key} has outgrown proposal {id}: {change}. Nothing was written");
        Ok(Some(Error::refused(Code::Outgrown, message).hint(format!(
            "Look at `scrumline show {key}`, and propose it again if it still holds"
        ))))
    }
}

pub(super) fn settle(tx: &Writer, proposal: Proposal) -> Result<Proposal> {
    proposals::update(tx, &proposal).map(|()| proposal)
}

pub(super) fn waiting(tx: &Reader, id: u32) -> Result<Proposal> {
    let proposal = get(tx, id)?;
    if proposal.status == Status::Waiting {
        Ok(proposal)
    } else {
        Err(proposal.already_decided())
    }
}

pub(super) fn changed_since_shown(Proposal { id, .. }: &Proposal) -> Error {
    Error::refused(
        Code::ChangedSinceShown,
        format!("Proposal {id} has changed since it was shown, so nothing was decided"),
    )
    .hint("Read it again, then decide")
}

pub(super) fn get(tx: &Reader, id: u32) -> Result<Proposal> {
    proposals::get(tx, id)?.ok_or_else(|| {
        Error::invalid(Code::NotFound, format!("There is no proposal {id}"))
            .hint("List them with `scrumline approvals`")
    })
}
