//! Taking a change back. That is a change like any other, with events of its own.
//!
//! What it takes is kept for an hour, sealed under an id that only the caller has. No erasure can reach that, so one
//! puts an end to it.

use scrumline_api::RequestId;
use scrumline_api::backlog::{ItemsChanged, UndoChange, UndoCreation};
use scrumline_core::{
    Actor, ActorKind, Category, Change, Code, Error, Event, Item, Level, Result, SprintState, text,
};
use scrumline_store::receipts::{self, Receipt};
use scrumline_store::recent_events::{self, Mark};
use scrumline_store::{erasures, sprints};
use serde::{Deserialize, Serialize};

use super::outcome::Outcome;
use super::step::{Edit, Step};
use crate::backlog::draft::Draft;
use crate::backlog::editor::Editor;
use crate::backlog::find::{children, item, parent_of};
use crate::gate::{Admitted, Handler, Seal};
use crate::runs::unmerged::refuse_unmerged;

#[derive(Serialize, Deserialize)]
struct Kept {
    steps: Vec<Step>,
    /// Where the change ended.
    end: Mark,
    latest_erasure: i64,
}

/// Gives the id by which these steps, which have just been made, can be taken back.
pub(super) fn keep(editor: &Editor, steps: Vec<Step>) -> Result<String> {
    let id = RequestId::random()?.as_str().to_owned();
    let seal = seal(editor, &id);
    let sealed = seal.close(Kept {
        steps,
        end: recent_events::mark(editor.tx)?,
        latest_erasure: erasures::latest(editor.tx)?,
    })?;
    receipts::remove_before(editor.tx, editor.now - Seal::KEPT_FOR)?;
    receipts::add(editor.tx, &seal.name, Some(&sealed), editor.now)?;
    Ok(id)
}

fn seal(editor: &Editor, id: &str) -> Seal {
    Seal::of(("undo", id, editor.actor, editor.tx.sight()))
}

impl Handler for UndoChange {
    fn run(self, session: &mut Admitted) -> Result<ItemsChanged> {
        session.change(|editor| {
            let seal = seal(editor, &self.undo);
            receipts::remove_before(editor.tx, editor.now - Seal::KEPT_FOR)?;
            let kept = match receipts::get(editor.tx, &seal.name)? {
                Some(Receipt::Answered(sealed)) => seal.open(&sealed),
                _ => None,
            };
            let Kept {
                steps,
                end,
                latest_erasure,
            } = kept.ok_or_else(|| {
                Error::invalid(
                    Code::NotFound,
                    "That change is undone already, or was made over an hour ago",
                )
                .hint("An item's history shows what each field was")
            })?;
            if latest_erasure != erasures::latest(editor.tx)? {
                let message =
                    "Restricted text has been erased since, and an undo could bring it back";
                return Err(overtaken(message.to_owned()));
            }
            let mut outcome = Outcome::default();
            for step in steps.iter().rev().filter(|step| !step.edits.is_empty()) {
                outcome.attempt(editor, &step.key, || take_back(editor, step, end))?;
            }
            if !outcome.steps.is_empty() {
                receipts::remove(editor.tx, &seal.name)?;
            }
            outcome.answer(editor, "changed back")
        })
    }
}

impl Handler for UndoCreation {
    fn run(self, session: &mut Admitted) -> Result<ItemsChanged> {
        let key = &self.key;
        session.change(|editor| {
            let saved = editor.update(key, |draft| {
                let events = &draft.stored().events;
                if let Some(theirs) = events.iter().find(|event| is_anothers(editor, event)) {
                    let what = if theirs.change == Change::Created {
                        "created"
                    } else {
                        "has changed"
                    };
                    return Err(overtaken(format!(
                        "{} {what} {key}",
                        text::one_line(&theirs.actor.name)
                    )));
                }
                editor.check_holder(draft)?;
                editor.refuse_open_children(key)?;
                let removed = editor.workflow(&draft.item).first(Category::Removed);
                editor.move_to(draft, removed)
            })?;
            Ok(ItemsChanged {
                changed: vec![key.clone()],
                summary: format!("{key} is now {}.", saved.item.state.name),
                ..ItemsChanged::default()
            })
        })
    }
}

fn take_back(editor: &Editor, step: &Step, end: Mark) -> Result<Step> {
    let mark = recent_events::mark(editor.tx)?;
    let rank = item(editor.tx, &step.key)?.rank;
    for edit in step.edits.iter().rev().filter(|edit| !edit.is_by_rule) {
        if let Some(event) = anothers_change(editor, edit, end)? {
            let name = text::one_line(&event.actor.name);
            return Err(overtaken(format!("{name} has changed {} since", edit.key)));
        }
        editor.update(&edit.key, |draft| {
            restore(&mut draft.item, edit)?;
            check_rules(editor, draft)
        })?;
    }
    for edit in step.edits.iter().filter(|edit| edit.is_by_rule) {
        follow_parts_back(editor, edit, end)?;
    }
    Step::since(editor, mark, &item(editor.tx, &step.key)?, rank)
}

/// An item that a part started goes back with that part, unless it has since got another reason to be under way.
fn follow_parts_back(editor: &Editor, edit: &Edit, end: Mark) -> Result<()> {
    let is_begun = |part: &Item| matches!(part.category(), Category::InProgress | Category::Done);
    let whole = item(editor.tx, &edit.key)?;
    let mut earlier = whole.clone();
    if anothers_change(editor, edit, end)?.is_some() || restore(&mut earlier, edit).is_err() {
        return Ok(());
    }
    if earlier.category() == Category::Proposed
        && children(editor.tx, &edit.key)?.iter().any(is_begun)
    {
        return Ok(());
    }
    let rules = Editor {
        actor: &Actor::system(),
        ..*editor
    };
    rules
        .update(&edit.key, |draft| restore(&mut draft.item, edit))
        .map(drop)
}

fn is_anothers(editor: &Editor, event: &Event) -> bool {
    event.actor.kind != ActorKind::System && !event.actor.is(editor.actor)
}

/// Whoever changed the item later may have gone by what they saw, in any field. Talking about it changes nothing.
fn anothers_change(editor: &Editor, edit: &Edit, end: Mark) -> Result<Option<Event>> {
    let matters = |change: &Change| match change {
        Change::Commented { .. } | Change::Attached { .. } | Change::Referenced { .. } => false,
        Change::Ranked => edit.rank.is_some(),
        _ => true,
    };
    let later = recent_events::of_item(editor.tx, &edit.key, end)?;
    Ok(later
        .into_iter()
        .find(|event| is_anothers(editor, event) && matters(&event.change)))
}

/// Each field must be as the edit left it, or as it found it.
fn restore(item: &mut Item, edit: &Edit) -> Result<()> {
    let changed_again = || overtaken(format!("{} has been changed again since", edit.key));
    for change in edit.changes.iter().rev() {
        let mut earlier = item.clone();
        change.undo(&mut earlier);
        match &Change::between(&earlier, item)[..] {
            [] => {}
            [same] if same == change => *item = earlier,
            _ => return Err(changed_again()),
        }
    }
    if let Some(rank) = &edit.rank {
        if item.rank != rank.to && item.rank != rank.from {
            return Err(changed_again());
        }
        item.rank = rank.from.clone();
    }
    Ok(())
}

/// What was allowed then may not be now, since sprints close and other items move.
fn check_rules(editor: &Editor, draft: &mut Draft) -> Result<()> {
    let current = draft.stored().item.clone();
    let key = &current.key;
    refuse_closed_sprints(editor, &current, &draft.item)?;
    let is_epic = |item: &Item| item.item_type.level == Level::Epic;
    if is_epic(&current) != is_epic(&draft.item) && !children(editor.tx, key)?.is_empty() {
        return Err(overtaken(format!("{key} now holds other items")));
    }
    if let Some(parent) = parent_of(editor.tx, &draft.item)? {
        let is_moved = draft.item.parent != current.parent;
        if is_moved {
            editor.refuse_parent_loop(key, &parent.item)?;
        }
        if draft.item.category().is_open() && (is_moved || current.category().is_finished()) {
            editor.refuse_closed_plan(&parent)?;
        }
    }
    if draft.item.category() == Category::Done && current.category().is_open() {
        refuse_unmerged(editor.tx, &current)?;
        editor.refuse_open_parts(draft.stored())?;
    }
    Ok(())
}

fn refuse_closed_sprints(editor: &Editor, current: &Item, restored: &Item) -> Result<()> {
    let either = current.sprints.iter().chain(&restored.sprints).copied();
    let differing =
        either.filter(|id| current.sprints.contains(id) != restored.sprints.contains(id));
    let sprints = sprints::among(editor.tx, &current.key.project(), differing)?;
    match sprints
        .iter()
        .find(|sprint| sprint.state == SprintState::Closed)
    {
        Some(sprint) => Err(overtaken(format!(
            "{} has closed since",
            text::quoted(&sprint.name)
        ))),
        None => Ok(()),
    }
}

fn overtaken(message: String) -> Error {
    Error::refused(Code::ChangedSinceShown, message)
        .hint("Look at the item as it is now, and change it by hand")
}
