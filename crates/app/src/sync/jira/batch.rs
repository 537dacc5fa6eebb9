//! Storing a batch of issues as Jira gave them.

use std::collections::HashMap;

use jiff::Timestamp;
use scrumline_api::sync::ProjectSynced;
use scrumline_core::{FullItem, Held, Key, Result};
use scrumline_jira::wire::Id;
use scrumline_jira::{Batch, Content};
use scrumline_store::items::{self, Selection};
use scrumline_store::{Writer, full_items};

use crate::privacy;
use crate::sync::write::mark_gone;

/// Keeps `held` in step with the store.
pub(super) fn store(
    tx: &Writer,
    batch: Batch,
    held: &mut HashMap<Id, Held>,
    now: Timestamp,
    synced: &mut ProjectSynced,
) -> Result<()> {
    for gone in batch.gone.iter().filter_map(|id| held.remove(id)) {
        synced.gone += usize::from(mark_gone(tx, &gone, now)?);
    }
    let keys: Vec<Key> = batch.issues.iter().map(|found| found.key.clone()).collect();
    let stored: HashMap<Key, Timestamp> = items::load(tx, Selection::Keys(&keys))?
        .into_iter()
        .map(|item| (item.key, item.updated))
        .collect();
    let mut fresh: Vec<FullItem> = Vec::with_capacity(batch.issues.len());
    for found in batch.issues {
        let full_item = match found.content {
            Content::Whole(full_item) => *full_item,
            Content::Unchanged(links) => {
                let Some(mut full_item) = full_items::get(tx, &found.key)? else {
                    continue;
                };
                full_item.history.item.links = links;
                full_item
            }
        };
        let updated = full_item.history.item.updated;
        let before = held.insert(
            found.id,
            Held {
                source_id: found.id.to_string(),
                key: found.key.clone(),
                updated,
            },
        );
        // Moved away and back, an issue has a new key.
        if let Some(old) = before.as_ref().filter(|old| old.key != found.key) {
            mark_gone(tx, old, now)?;
        }
        // Another run has stored a newer version since this one began.
        let is_overtaken = |stored: &Timestamp| {
            *stored > updated && before.is_some_and(|old| old.updated != *stored)
        };
        if !stored.get(&found.key).is_some_and(is_overtaken) {
            fresh.push(full_item);
        }
    }
    let written = privacy::put(tx, &fresh)?;
    synced.added += written.added;
    synced.updated += written.updated;
    Ok(())
}
