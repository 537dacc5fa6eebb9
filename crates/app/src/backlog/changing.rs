//! The tool that changes many items at once, and those that take a change back.

mod outcome;
mod releases;
mod step;
mod undo;

use std::collections::HashSet;

use scrumline_api::backlog::{
    ChangeItems, ItemPatch, ItemsChanged, MOST_CHANGED, OrNone, Place, UndoChange, UndoCreation,
};
use scrumline_core::{ActorKind, Code, Error, Key, Result};
use scrumline_store::recent_events;

use self::outcome::Outcome;
use self::step::Step;
use super::editor::Editor;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[
    Entry::of::<ChangeItems>(),
    Entry::of::<UndoChange>(),
    Entry::of::<UndoCreation>(),
];

impl Handler for ChangeItems {
    fn run(self, session: &mut Admitted) -> Result<ItemsChanged> {
        let keys = distinct(self.keys)?;
        let mut patch = self.patch;
        session.change(|editor| {
            editor.expect_updates(&keys)?;
            let mut outcome = Outcome::default();
            for key in &keys {
                let is_made = outcome.attempt(editor, key, || change(editor, key, &patch))?;
                // Items that are ranked together keep the order in which they were named.
                if is_made && patch.rank.is_some() {
                    patch.rank = Some(Place::After(key.to_string()));
                }
            }
            if let Some(OrNone(Some(release))) = &patch.fields.release {
                outcome.out_of_release = releases::staying_out(editor.tx, &keys, release)?;
            }
            let mut answer = outcome.answer(editor, "changed")?;
            // An earlier description is kept as a version, and could be too long to keep again.
            let can_be_undone =
                editor.actor.kind == ActorKind::Person && patch.fields.description.is_none();
            let has_changed_any = !answer.changed.is_empty() || !answer.also.is_empty();
            if can_be_undone && has_changed_any {
                answer.undo = Some(undo::keep(editor, outcome.steps)?);
            }
            Ok(answer)
        })
    }
}

fn change(editor: &Editor, key: &Key, patch: &ItemPatch) -> Result<Step> {
    let mut before = None;
    let saved = editor.update(key, |draft| {
        // Not sooner, since opening an item may mend the times of its earlier events.
        before = Some((recent_events::mark(editor.tx)?, draft.item.rank.clone()));
        editor.check_holder(draft)?;
        editor.apply(draft, patch)
    })?;
    let (mark, rank) = before.expect("the item was opened");
    Step::since(editor, mark, &saved.item, rank)
}

/// In the order given.
fn distinct(mut keys: Vec<Key>) -> Result<Vec<Key>> {
    let mut seen = HashSet::new();
    keys.retain(|key| seen.insert(key.clone()));
    match keys.len() {
        0 => {
            Err(Error::invalid(Code::BadArguments, "No item is named").hint("Select at least one"))
        }
        count if count > MOST_CHANGED => {
            let message =
                format!("{count} items are named, and one change can take {MOST_CHANGED}");
            Err(Error::invalid(Code::TooMany, message).hint("Change them in several goes"))
        }
        _ => Ok(keys),
    }
}
