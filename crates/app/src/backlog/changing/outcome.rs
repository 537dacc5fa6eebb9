//! What came of changing some items, and saying so.

use std::collections::BTreeSet;

use scrumline_api::backlog::{ItemsChanged, RefusedItem};
use scrumline_core::{Change, ErrorKind, Event, Key, Result, text};

use super::step::Step;
use crate::backlog::editor::Editor;
use crate::backlog::find::history;
use crate::backlog::view::Viewer;

/// A sentence names no more items than this.
const MOST_NAMED: usize = 5;

#[derive(Default)]
pub(super) struct Outcome {
    pub steps: Vec<Step>,
    /// What is below an Epic that was put in a release, and has a release of its own.
    pub out_of_release: Vec<Key>,
    refused: Vec<RefusedItem>,
}

impl Outcome {
    /// Whether the step was made. One that is refused leaves nothing behind, and the transaction goes on.
    pub fn attempt(
        &mut self,
        editor: &Editor,
        key: &Key,
        step: impl FnOnce() -> Result<Step>,
    ) -> Result<bool> {
        match editor.tx.attempt(step) {
            Ok(step) => self.steps.push(step),
            Err(error) if error.kind == ErrorKind::Failed => return Err(error),
            Err(reason) => {
                self.refused.push(RefusedItem {
                    key: key.clone(),
                    reason,
                });
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// `verb` says what was done to the items, such as "changed".
    pub fn answer(&mut self, editor: &Editor, verb: &str) -> Result<ItemsChanged> {
        let edits = self.steps.iter().flat_map(|step| &step.edits);
        let mut touched = BTreeSet::from_iter(edits.map(|edit| &edit.key));
        let named = self.steps.iter().map(|step| &step.key);
        let changed = Vec::from_iter(named.filter(|key| touched.remove(key)).cloned());
        let also = Vec::from_iter(touched.into_iter().cloned());

        let mut sentences = Vec::new();
        match &changed[..] {
            [] if self.refused.is_empty() && also.is_empty() => {
                sentences.push("Nothing needed changing.".to_owned())
            }
            [] => {}
            [key] => sentences.push(format!("{key} {verb} ({}).", self.details(editor, key)?)),
            several => sentences.push(format!("{} items {verb}.", several.len())),
        }
        if !also.is_empty() {
            let others = text::count(also.len(), "other item");
            let too = if changed.is_empty() { "" } else { " too" };
            sentences.push(format!(
                "{others} {verb}{too}: {}.",
                text::list_first(also.iter(), MOST_NAMED)
            ));
        }
        match &self.out_of_release[..] {
            [] => {}
            [key] => sentences.push(format!(
                "{key} has a release of its own, and stays in that."
            )),
            several => sentences.push(format!(
                "{} items have releases of their own, and stay in those: {}.",
                several.len(),
                text::list_first(several.iter(), MOST_NAMED)
            )),
        }
        sentences.extend(refusals(&self.refused));
        Ok(ItemsChanged {
            changed,
            also,
            refused: std::mem::take(&mut self.refused),
            summary: sentences.join(" "),
            undo: None,
        })
    }

    /// In the words of the item's history.
    fn details(&self, editor: &Editor, key: &Key) -> Result<String> {
        let viewer = Viewer::of(editor.tx, &history(editor.tx, key)?, &[])?;
        let edits = self
            .steps
            .iter()
            .flat_map(|step| &step.edits)
            .filter(|edit| edit.key == *key);
        let mut changes = Vec::from_iter(edits.flat_map(|edit| &edit.changes));
        // A card that is dropped in another lane is always ranked too.
        if changes.len() > 1 {
            changes.retain(|change| **change != Change::Ranked);
        }
        let words = |change: &Change| {
            let event = Event {
                at: editor.now,
                actor: editor.actor.clone(),
                change: change.clone(),
            };
            text::shorten(&viewer.event(&event).what, 120)
        };
        Ok(changes
            .into_iter()
            .map(words)
            .collect::<Vec<_>>()
            .join("; "))
    }
}

/// Each reason once, with the items that it does not name itself.
fn refusals(refused: &[RefusedItem]) -> Vec<String> {
    let mut reasons: Vec<(&str, Vec<&Key>)> = Vec::new();
    for RefusedItem { key, reason } in refused {
        match reasons
            .iter_mut()
            .find(|(message, _)| *message == reason.message)
        {
            Some((_, keys)) => keys.push(key),
            None => reasons.push((&reason.message, vec![key])),
        }
    }
    let sentence = |(message, keys): &(&str, Vec<&Key>)| match keys[..] {
        [only] if message.split(' ').any(|word| word == only.as_str()) => format!("{message}."),
        _ => format!("{}: {message}.", text::list_first(keys.iter(), MOST_NAMED)),
    };
    let mut sentences = Vec::new();
    if !refused.is_empty() {
        sentences.push(format!("{} refused.", text::count(refused.len(), "item")));
    }
    sentences.extend(reasons.iter().take(MOST_NAMED).map(sentence));
    let rest = Vec::from_iter(reasons.iter().skip(MOST_NAMED).flat_map(|(_, keys)| keys));
    if !rest.is_empty() {
        sentences.push(format!(
            "Also refused: {}.",
            text::list_first(rest.into_iter(), 4 * MOST_NAMED)
        ));
    }
    sentences
}
