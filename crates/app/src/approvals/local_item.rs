//! Carrying out an approved change to an item of our own.

use scrumline_core::Result;
use scrumline_core::proposal::{Proposal, Seen, Status};
use scrumline_source::Edit;
use scrumline_store::full_items;

use super::decision::Decision;
use super::raise;
use crate::gate::Admitted;

/// Makes a change to a local item in the transaction that decides it. It goes down as the approver's.
pub(super) fn carry_out(
    session: &mut Admitted,
    decision: &Decision,
    proposal: &Proposal,
    edit: Edit,
    seen: &Seen,
) -> Result<Proposal> {
    session.change(|editor| {
        let now = full_items::get(editor.tx, &proposal.key)?;
        if let Some(outgrown) =
            decision.retire_if_outgrown(editor.tx, proposal, seen, now.as_ref())?
        {
            return Ok(Err(outgrown));
        }
        let done = decision.take(editor.tx, proposal.id, Status::Done, None)?;
        match edit {
            Edit::Comment(text) => raise::add_comment(editor, &proposal.key, text)?,
            Edit::Transition(state) => raise::move_to(editor, &proposal.key, state)?,
        };
        Ok(Ok(done))
    })?
}
