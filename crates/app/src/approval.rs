//! What a person's yes or no does to a proposal.

use scrumline_core::proposal::{Proposal, Status};
use scrumline_core::{Error, Result};
use scrumline_store::{Reader, proposals};

use crate::Session;
use crate::tools::Admitted;

/// To show a person before they decide.
pub fn find(session: &mut Session, id: u32) -> Result<Proposal> {
    session.store.read(|tx| get(tx, id))
}

pub(crate) fn approve(session: &mut Admitted, id: u32) -> Result<Proposal> {
    decide(session, id, Status::Approved, None)
}

/// Takes a proposal out of waiting. Of two people who decide at once, one is refused.
pub(crate) fn decide(session: &mut Admitted, id: u32, status: Status, detail: Option<String>) -> Result<Proposal> {
    let (decided_by, decided_at) = (Some(session.caller.actor.clone()), Some(session.now()));
    session.store.write(|tx| {
        let proposal = get(tx, id)?;
        if proposal.status != Status::Waiting {
            return Err(already_decided(&proposal));
        }
        let decided = Proposal { status, decided_by, decided_at, detail, ..proposal };
        proposals::update(tx, &decided)?;
        Ok(decided)
    })
}

pub fn already_decided(proposal: &Proposal) -> Error {
    let by = proposal.decided_by.as_ref().map(|actor| format!(" (decided by {})", actor.name)).unwrap_or_default();
    Error::refused("already_decided", format!("Proposal {} is already {}{by}", proposal.id, proposal.status.as_str()))
        .hint("See what still waits with `scrumline approvals`")
}

fn get(tx: &Reader, id: u32) -> Result<Proposal> {
    proposals::get(tx, id)?.ok_or_else(|| {
        Error::invalid("not_found", format!("There is no proposal {id}")).hint("List them with `scrumline approvals`")
    })
}
