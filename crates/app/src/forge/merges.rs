//! What a merge does to its item: it closes it, or proposes to.

use std::collections::BTreeSet;

use scrumline_core::proposal::{Action, Proposal, Status};
use scrumline_core::pull_request::{self, Ruling, Stage, Standing};
use scrumline_core::{Actor, Category, ErrorKind, Key, ProjectKey, Result, Visibility};
use scrumline_store::{full_items, proposals, pull_requests};

use crate::backlog::Editor;
use crate::{Session, approvals};

/// For a local item. Returns whether that closed it.
pub(super) fn follow_ruling(editor: &Editor, key: &Key) -> Result<bool> {
    let requests = pull_requests::of_item(editor.tx, key)?;
    let mut is_closed = false;
    editor.update(key, |draft| {
        let (state, why) = match pull_request::ruling(draft.stored(), &requests) {
            None => return Ok(()),
            Some(Ruling::Close(request)) => (
                editor.workflow(&draft.item).first(Category::Done),
                format!("Closed by the merge of <{}>.", request.url),
            ),
            Some(Ruling::Restore(request, state)) => (
                state.clone(),
                format!("Open again, because <{}> is still open.", request.url),
            ),
        };
        match editor.move_whatever_is_unmerged(draft, state) {
            // A plan's work ends through its report and review, whatever is merged.
            Err(error) if error.kind == ErrorKind::Refused => Ok(()),
            moved => {
                is_closed = draft.item.category() == Category::Done;
                moved.and_then(|()| draft.comment(&why))
            }
        }
    })?;
    Ok(is_closed)
}

/// For when items may have moved at their source, or their pull requests have been read.
pub(super) fn settle_proposals(session: &mut Session, projects: &[ProjectKey]) -> Result<()> {
    let keys = session.store.read(|tx| {
        let waiting = proposals::with_status(tx, Status::Waiting)?.into_iter();
        let mut keys = BTreeSet::from_iter(waiting.filter(is_open_for_a_merge).map(|it| it.key));
        keys.retain(|key| projects.iter().any(|project| key.is_in(project)));
        for project in projects {
            let requests = pull_requests::of_unfinished(tx, project)?.into_iter();
            keys.extend(
                requests
                    .filter(|(_, request)| request.merge.is_some())
                    .map(|(key, _)| key),
            );
        }
        Ok(keys)
    })?;
    if keys.is_empty() {
        return Ok(());
    }
    session.change(|editor| keys.iter().try_for_each(|key| settle_proposal(editor, key)))
}

/// Proposes to finish an item whose work is merged, once for each merge, and takes that back when it no longer holds.
pub(super) fn settle_proposal(editor: &Editor, key: &Key) -> Result<()> {
    let earlier = proposals::about(editor.tx, key)?;
    let Some(merged) = merged_and_unmoved(editor, key)? else {
        let mut moot = earlier.into_iter().filter(is_open_for_a_merge);
        let detail = Some(format!("{key} has moved, or its pull requests have"));
        return moot.try_for_each(|it| {
            proposals::update(
                editor.tx,
                &Proposal {
                    status: Status::Outgrown,
                    detail: detail.clone(),
                    ..it
                },
            )
        });
    };
    let is_about_it = |it: &Proposal| {
        matches!(it.action, Action::Transition { .. }) && it.proposed_at >= merged.since
    };
    if earlier.iter().any(is_about_it) {
        return Ok(());
    }
    let editor = Editor {
        actor: &Actor::merge(),
        ..*editor
    };
    match approvals::propose_to_finish(&editor, key, merged.words().to_string())? {
        Some(proposal) => proposals::update(
            editor.tx,
            &Proposal {
                detail: Some(merged.words().to_string()),
                ..proposal
            },
        ),
        None => Ok(()),
    }
}

fn is_open_for_a_merge(proposal: &Proposal) -> bool {
    proposal.status == Status::Waiting && proposal.proposed_by == Actor::merge()
}

fn merged_and_unmoved(editor: &Editor, key: &Key) -> Result<Option<Standing>> {
    let Some(item) = full_items::get(editor.tx, key)?
        .filter(|it| it.history.item.visibility != Visibility::Gone)
    else {
        return Ok(None);
    };
    let standing = pull_request::standing(
        &item.history,
        &pull_requests::of_item(editor.tx, key)?,
        editor.now,
    );
    Ok(standing.filter(|standing| standing.stage == Stage::Merged))
}
