//! Carrying out a proposal at its item's source, at most once.
//!
//! It is marked unconfirmed before it is sent. Only proof that the source did not take it makes it wait again,
//! so a timeout, a crash or a second approver can never send it twice.

use scrumline_core::proposal::{Action, Proposal, Seen, Status};
use scrumline_core::{Code, Error, FullItem, Key, Result, Visibility, is_tagged, text};
use scrumline_source::{Edit, Sent, WriteId};
use scrumline_store::{Reader, Store, full_items, proposals};
use sha2::{Digest, Sha256};

use super::decision::{Decision, changed_since_shown, edit_of, get, settle, waiting};
use crate::gate::Admitted;
use crate::sync::{self, Visit};
use crate::{Workspace, privacy};

pub(super) fn carry_out(
    session: &mut Admitted,
    decision: &Decision,
    proposal: &Proposal,
    edit: Edit,
    seen: &Seen,
) -> Result<Proposal> {
    let Proposal { id, key, .. } = proposal;
    if proposal.status == Status::Unconfirmed {
        let now = look_for(session, proposal)?;
        return Err(match now.status {
            Status::Waiting => changed_since_shown(&now),
            Status::Unconfirmed if !is_being_sent(&now, &decision.workspace) => {
                unconfirmed(&now, "")
            }
            _ => now.already_decided(),
        });
    }
    let moves_before = session
        .store
        .read(|tx| answered_moves(tx, key, &decision.workspace))?;
    let mut visit = sync::require_source(session, &key.project())?.visit(session, key)?;
    let reread = |visit: &mut dyn Visit| read_afresh(visit, key, &decision.workspace);
    let before = reread(&mut *visit)?;
    if let Some(outgrown) = visit
        .store()
        .write(|tx| decision.retire_if_outgrown(tx, proposal, seen, before.as_ref()))?
    {
        return Err(outgrown);
    }
    let before = before.expect("an issue that is gone has outgrown its proposals");
    let writer = visit.writer()?;
    let send = writer.prepare(&before, edit, write_id(proposal))?;

    let claimed = visit.store().write(|tx| {
        if let Edit::Transition(_) = edit {
            refuse_crossing_move(tx, &waiting(tx, *id)?, &moves_before)?;
        }
        decision.take(tx, *id, Status::Unconfirmed, None)
    })?;
    match send() {
        Sent::Written => {
            let done = confirm(visit.store(), &claimed)?;
            // The write stands even if the mirror has to wait for the next sync to show it.
            let _ = reread(&mut *visit);
            Ok(done)
        }
        Sent::Refused(error) => {
            note_failure(visit.store(), proposal, &error)?;
            Err(error.hint(format!("Nothing was written. Check that the account may make this change, then run `scrumline approve {id}` again")))
        }
        Sent::Unknown(error) => {
            let count = |full_item: Option<FullItem>| {
                full_item.map_or(0, |full_item| times_shown(edit, &full_item))
            };
            if count(reread(&mut *visit).ok().flatten()) > times_shown(edit, &before) {
                return confirm(visit.store(), &claimed);
            }
            note_failure(visit.store(), &claimed, &error)?;
            Err(unconfirmed(proposal, &format!(" ({})", error.message)))
        }
    }
}

/// A no to what has been sent. That cannot stop it, so it is never called rejected.
pub(super) fn close(
    session: &mut Admitted,
    decision: &Decision,
    sent: &Proposal,
    note: Option<String>,
) -> Result<Proposal> {
    if is_being_sent(sent, &decision.workspace) {
        return Err(sent.already_decided());
    }
    // Closing claims nothing about the source, so it goes ahead where that cannot be asked.
    let _ = look_for(session, sent);
    session.store.write(|tx| {
        let now = get(tx, sent.id)?;
        decision.require_as_shown(&now)?;
        let approver = now.decided_by.as_ref().map_or("a person", |by| &by.name);
        let detail = format!(
            "It was approved by {approver} and sent, and may have arrived. {}",
            note.unwrap_or_default()
        );
        decision.record(tx, now, Status::Closed, Some(detail.trim_end().to_owned()))
    })
}

/// Whether its sender may still be waiting for the source. One that gave up has said why, and one that crashed is timed out.
fn is_being_sent(proposal: &Proposal, workspace: &Workspace) -> bool {
    // The write, and the look that follows a lost answer.
    let source = edit_of(proposal).and_then(|(_, seen)| sync::called(seen.source.as_ref()?));
    let longest = source
        .map(|source| source.timeout(workspace) * 2)
        .unwrap_or_default();
    let is_recent = |at| workspace.environment.now().duration_since(at).abs() <= longest;
    proposal.status == Status::Unconfirmed
        && proposal.detail.is_none()
        && proposal.decided_at.is_some_and(is_recent)
}

/// Marks a sent proposal done if its issue shows it, and returns it as it then stands.
fn look_for(session: &mut Admitted, sent: &Proposal) -> Result<Proposal> {
    let workspace = session.workspace.clone();
    let source = sync::require_source(session, &sent.key.project())?;
    let issue = read_afresh(
        &mut *source.visit(session, &sent.key)?,
        &sent.key,
        &workspace,
    )?;
    let shown = edit_of(sent)
        .zip(issue)
        .map_or(0, |((edit, _), issue)| times_shown(edit, &issue));
    session.store.write(|tx| {
        let is_same_comment = |other: &Proposal| {
            matches!((&other.action, &sent.action), (Action::Comment { text: a, .. }, Action::Comment { text: b, .. }) if a == b)
        };
        // An earlier comment in the same words is no proof of this one.
        let earlier = proposals::about(tx, &sent.key)?
            .iter()
            .filter(|other| other.status == Status::Done && is_same_comment(other))
            .count();
        match get(tx, sent.id)? {
            now if now.status == Status::Unconfirmed && shown > earlier => {
                settle(tx, Proposal { status: Status::Done, detail: None, ..now })
            }
            now => Ok(now),
        }
    })
}

/// `None` if the source no longer shows the issue.
fn read_afresh(
    visit: &mut dyn Visit,
    key: &Key,
    workspace: &Workspace,
) -> Result<Option<FullItem>> {
    visit.reread()?;
    privacy::finish_erasures(workspace, visit.store())?;
    let issue = visit.store().read(|tx| full_items::get(tx, key))?;
    Ok(issue.filter(|issue| issue.history.item.visibility != Visibility::Gone))
}

/// The time tells apart the proposals of two stores that mirror one project.
fn write_id(proposal: &Proposal) -> WriteId {
    let named = format!("{} {} {}", proposal.key, proposal.id, proposal.proposed_at);
    let digest = Sha256::digest(named.as_bytes());
    WriteId(std::array::from_fn(|place| digest[place]))
}

/// The moves of an issue that have gone to its source.
fn sent_moves(tx: &Reader, key: &Key) -> Result<impl Iterator<Item = Proposal>> {
    Ok(proposals::about(tx, key)?.into_iter().filter(|it| {
        matches!(it.action, Action::Transition { .. })
            && matches!(it.status, Status::Unconfirmed | Status::Done)
    }))
}

/// The ids of those that a reading of the issue from now on takes in.
fn answered_moves(tx: &Reader, key: &Key, workspace: &Workspace) -> Result<Vec<u32>> {
    Ok(sent_moves(tx, key)?
        .filter(|it| !is_being_sent(it, workspace))
        .map(|it| it.id)
        .collect())
}

/// Two moves that are approved at once both find the issue where it was. Only the first may go.
fn refuse_crossing_move(
    tx: &Reader,
    Proposal { id, key, .. }: &Proposal,
    answered: &[u32],
) -> Result<()> {
    match sent_moves(tx, key)?.find(|other| !answered.contains(&other.id)) {
        None => Ok(()),
        Some(other) => Err(Error::refused(
            Code::CrossingMove,
            format!(
                "Proposal {} has just been sent to move {key}, so proposal {id} was not",
                other.id
            ),
        )
        .hint(format!(
            "It goes on waiting. Look at `scrumline show {key}` before deciding it"
        ))),
    }
}

fn confirm(store: &mut Store, claimed: &Proposal) -> Result<Proposal> {
    store.write(|tx| {
        settle(
            tx,
            Proposal {
                status: Status::Done,
                ..claimed.clone()
            },
        )
    })
}

/// Leaves it as `standing`, with the reason, unless someone has settled it meanwhile.
fn note_failure(store: &mut Store, standing: &Proposal, error: &Error) -> Result<()> {
    store.write(|tx| match get(tx, standing.id)?.status {
        Status::Unconfirmed => proposals::update(
            tx,
            &Proposal {
                detail: Some(error.message.clone()),
                ..standing.clone()
            },
        ),
        _ => Ok(()),
    })
}

/// How often the issue shows what was proposed. A source may respell a comment's spacing and markup.
fn times_shown(edit: Edit, issue: &FullItem) -> usize {
    let letters = |text: &str| {
        text.replace("&#92;", "")
            .replace(|c: char| !c.is_alphanumeric(), "")
    };
    match edit {
        Edit::Comment(text) => issue
            .comments
            .iter()
            .filter(|it| is_tagged(&it.text) && letters(&it.text) == letters(text))
            .count(),
        Edit::Transition(state) => {
            usize::from(text::same_name(&issue.history.item.state.name, state))
        }
    }
}

fn unconfirmed(proposal: &Proposal, cause: &str) -> Error {
    let Proposal { id, key, .. } = proposal;
    let source = proposal.destination();
    Error::failed(Code::Unconfirmed, format!("Proposal {id} was sent, and {key} does not show it{cause}")).hint(format!(
        "It is never sent again. Look at {key} in {source}; `scrumline approve {id}` checks again, and `scrumline reject {id}` closes it"
    ))
}
