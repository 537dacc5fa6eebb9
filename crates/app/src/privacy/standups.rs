//! Erasing restricted text from the posted standups, and from the notes of snoozes.

use std::collections::BTreeMap;

use scrumline_core::prose::WITHHELD;
use scrumline_core::snooze::Snooze;
use scrumline_core::{FullItem, Key, Result, Visibility, text};
use scrumline_store::items::{self, Selection};
use scrumline_store::{Writer, full_items, snoozes, sprints, standups};

/// For an item that has lost some of its text. The rest of the record must have lost it already.
pub(super) fn erase(tx: &Writer, key: &Key) -> Result<()> {
    let is_hidden = items::get(tx, key)?.is_some_and(|item| item.visibility != Visibility::Visible);
    if let Some(snooze) = snoozes::get(tx, key)?.filter(|_| is_hidden) {
        snoozes::put(
            tx,
            &Snooze {
                note: None,
                ..snooze
            },
        )?;
    }
    // The goal of a sprint of agents may have been an item's title.
    let mut restated = sprints::all(tx, &key.project())?;
    restated.retain(|sprint| {
        sprint
            .goal
            .as_ref()
            .is_some_and(|goal| goal.contains(WITHHELD))
    });
    standups::reword(tx, key, |report| {
        let named = full_items::load(tx, Selection::Keys(&report.keys()))?.into_iter();
        let visible = named.filter(|it| it.history.item.visibility == Visibility::Visible);
        let public =
            BTreeMap::from_iter(visible.map(|it| (it.history.item.key.clone(), texts_of(&it))));
        report.withhold(key, |shown, keys| {
            let mut texts = keys.iter().filter_map(|key| public.get(key)).flatten();
            texts.any(|text| text.starts_with(shown.trim_end_matches('…')))
        });
        if restated
            .iter()
            .any(|sprint| Some(&sprint.name) == report.sprint.as_ref())
        {
            report.withhold_heading();
        }
        Ok(())
    })
}

/// What a report may have quoted from an item, as the item still has it.
fn texts_of(full_item: &FullItem) -> Vec<String> {
    let item = &full_item.history.item;
    let comments = full_item
        .comments
        .iter()
        .flat_map(|comment| [&comment.text, &comment.author.name]);
    let fields = [&item.title, &item.state.name]
        .into_iter()
        .chain(&item.labels)
        .chain(item.assignee.iter().map(|it| &it.name));
    fields
        .chain(comments)
        .map(|it| text::one_line(it))
        .collect()
}
