//! The two writes that can wait for a person. They do so for a mirrored item, and for a caller who may only propose.

use std::collections::BTreeSet;

use scrumline_api::backlog::{AddComment, ItemView, TransitionIssue, Written};
use scrumline_core::proposal::{Action, Proposal, Seen};
use scrumline_core::{
    AGENT_TAG, Category, Code, Error, ErrorKind, FullItem, Item, Key, ProjectKey, Relation, Result,
    Scope, SourceName, State, Visibility, text,
};
use scrumline_store::{Reader, full_items, items, projects, proposals};

use crate::backlog::{self, Editor, input, not_found};
use crate::gate::{Admitted, Entry, Handler};
use crate::sync;

/// The lowest limit of any source is 32,767, and escaping adds some.
const LONGEST_COMMENT: usize = 30_000;
const LONGEST_REASON: usize = 1000;

pub(super) const TOOLS: &[Entry] = &[Entry::of::<AddComment>(), Entry::of::<TransitionIssue>()];

impl Handler for AddComment {
    fn run(self, session: &mut Admitted) -> Result<Written> {
        comment(session, &self.key, &self.text, self.reason)
    }
}

impl Handler for TransitionIssue {
    fn run(self, session: &mut Admitted) -> Result<Written> {
        transition(session, &self.key, &self.state, self.reason)
    }
}

fn comment(
    session: &mut Admitted,
    key: &Key,
    text: &str,
    reason: Option<String>,
) -> Result<Written> {
    let may_write = session.caller.scope() >= Scope::Write;
    let team = session.named_team()?;
    session.change_in(&key.project(), team.as_ref(), |editor| {
        if may_write && !is_mirrored(editor.tx, key)? {
            return add_comment(editor, key, text).map(Written::Done);
        }
        // What is sent is exactly what a person can be shown.
        let said = input::required_text(
            "A comment",
            text::printable(text).trim().trim_start_matches(AGENT_TAG),
        )?;
        if said.chars().count() > LONGEST_COMMENT {
            return Err(Error::invalid(
                Code::TooLong,
                format!("A proposed comment can have {LONGEST_COMMENT} characters"),
            )
            .hint("Shorten it"));
        }
        let (_, seen) = look(editor.tx, key)?;
        propose(
            editor,
            key,
            Action::Comment {
                text: format!("{AGENT_TAG} {}", said.trim()),
                seen,
            },
            reason.clone(),
        )
    })
}

fn transition(
    session: &mut Admitted,
    key: &Key,
    state: &str,
    reason: Option<String>,
) -> Result<Written> {
    let may_write = session.caller.scope() >= Scope::Write;
    session.change(|editor| {
        if may_write && !is_mirrored(editor.tx, key)? {
            return move_to(editor, key, state).map(Written::Done);
        }
        let (FullItem { history, .. }, seen) = look(editor.tx, key)?;
        let state = if seen.source.is_some() {
            state_at_source(editor.tx, &history.item, state)?
        } else {
            editor.workflow(&history.item).state(state)?.name
        };
        if state == seen.state {
            return editor.view(&history).map(|item| Written::Done(item.into()));
        }
        let source = seen.source.as_ref().and_then(sync::called);
        let states = workflow_states(editor.tx, &key.project())?;
        if let Some((source, to)) = source.zip(states.iter().find(|it| it.name == state)) {
            source.check_move(editor.tx, &history.item, to)?;
        }
        propose(editor, key, Action::Transition { state, seen }, reason)
    })
}

/// Finishing an adopted item proposes to finish its issue at the source, and reopening it takes that back.
pub(crate) fn after_saving(editor: &Editor, old: &Item, new: &Item) -> Result<()> {
    let is_done = new.category() == Category::Done;
    if is_done == (old.category() == Category::Done) {
        return Ok(());
    }
    for link in new
        .links
        .iter()
        .filter(|link| link.relation == Relation::adopts())
    {
        let Some(issue) = full_items::get(editor.tx, &link.key)?
            .filter(|it| it.history.item.category().is_open())
        else {
            continue;
        };
        if issue.history.item.visibility == Visibility::Gone || !is_mirrored(editor.tx, &link.key)?
        {
            continue;
        }
        let state = done_at_source(editor.tx, &issue.history.item)?;
        if is_done {
            propose(
                editor,
                &link.key,
                Action::Transition {
                    state,
                    seen: Seen::of(&issue, source_of(editor.tx, &link.key)?),
                },
                Some(format!("{}, which was adopted from it, is done", new.key)),
            )?;
        } else {
            let is_finishing = |action: &Action| matches!(action, Action::Transition { state: to, .. } if *to == state);
            proposals::withdraw(
                editor.tx,
                &link.key,
                is_finishing,
                &format!("{} was reopened", new.key),
            )?;
        }
    }
    Ok(())
}

/// `None` for a local item that only its report and review can finish.
pub(crate) fn propose_to_finish(
    editor: &Editor,
    key: &Key,
    reason: String,
) -> Result<Option<Proposal>> {
    let (FullItem { history, .. }, seen) = look(editor.tx, key)?;
    let state = if seen.source.is_some() {
        done_at_source(editor.tx, &history.item)?
    } else {
        let done = editor.workflow(&history.item).first(Category::Done);
        let rehearsal = editor.update(key, |draft| {
            editor.move_to(draft, done.clone())?;
            draft.item = history.item.clone();
            Ok(())
        });
        match rehearsal {
            Err(error) if error.kind == ErrorKind::Refused => return Ok(None),
            rehearsal => rehearsal.map(|_| done.name)?,
        }
    };
    proposals::raise(
        editor.tx,
        key,
        Action::Transition { state, seen },
        Some(reason),
        editor.actor,
        editor.now,
    )
    .map(Some)
}

fn done_at_source(tx: &Reader, issue: &Item) -> Result<String> {
    let mut states = items::states(tx, issue)?
        .into_iter()
        .chain(workflow_states(tx, &issue.key.project())?);
    let done = states.find(|it| it.category == Category::Done);
    Ok(done.map_or_else(|| "Done".to_owned(), |state| state.name))
}

pub(super) fn add_comment(editor: &Editor, key: &Key, text: &str) -> Result<Box<ItemView>> {
    editor
        .view(&editor.update(key, |draft| draft.comment(text))?)
        .map(Box::new)
}

pub(super) fn move_to(editor: &Editor, key: &Key, state: &str) -> Result<Box<ItemView>> {
    let state = editor
        .workflow(&backlog::item(editor.tx, key)?)
        .state(state)?;
    let moved = editor.update(key, |draft| {
        editor
            .check_holder(draft)
            .and_then(|()| editor.move_to(draft, state))
    })?;
    editor.view(&moved).map(Box::new)
}

/// As the source spells it. Whether the issue can get there from where it is, the source is asked on approval.
fn state_at_source(tx: &Reader, issue: &Item, given: &str) -> Result<String> {
    let given = input::name("A state", given)?;
    let project = issue.key.project();
    let in_workflows = workflow_states(tx, &project)?;
    let in_use = items::states(tx, issue)?;
    let known: BTreeSet<&str> = in_use
        .iter()
        .chain(&in_workflows)
        .map(|state| state.name.as_str())
        .collect();
    match known.iter().find(|known| text::same_name(known, &given)) {
        Some(known) => Ok((*known).to_owned()),
        None if in_workflows.is_empty() => Ok(given),
        None => Err(Error::invalid(
            Code::UnknownState,
            format!("{project} has no state {}", text::quoted(&given)),
        )
        .hint(format!(
            "Use one of {}; if it is new, run `scrumline sync` first",
            text::list(known)
        ))),
    }
}

fn propose(editor: &Editor, key: &Key, action: Action, reason: Option<String>) -> Result<Written> {
    let reason = reason
        .map(|reason| text::shorten(&reason, LONGEST_REASON))
        .filter(|reason| !reason.is_empty());
    let proposal =
        proposals::raise(editor.tx, key, action, reason, editor.actor, editor.now)?.into();
    Ok(Written::Proposed {
        proposal,
        note: "Nothing has changed yet: a person must approve this".to_owned(),
    })
}

fn look(tx: &Reader, key: &Key) -> Result<(FullItem, Seen)> {
    let full_item = full_items::get(tx, key)?
        .filter(|full_item| full_item.history.item.visibility != Visibility::Gone);
    let full_item = full_item.ok_or_else(|| not_found(key))?;
    let seen = Seen::of(&full_item, source_of(tx, key)?);
    Ok((full_item, seen))
}

fn is_mirrored(tx: &Reader, key: &Key) -> Result<bool> {
    Ok(source_of(tx, key)?.is_some())
}

fn source_of(tx: &Reader, key: &Key) -> Result<Option<SourceName>> {
    Ok(projects::get(tx, &key.project())?.and_then(|project| project.source))
}

/// As of the last visit to the source, or none if it did not tell.
fn workflow_states(tx: &Reader, project: &ProjectKey) -> Result<Vec<State>> {
    Ok(sync::mirror_state(tx, project)?
        .map(|state| state.states)
        .unwrap_or_default())
}
