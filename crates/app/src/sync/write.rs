//! Putting what was read into the store. An issue that is gone is marked, never erased.

use std::collections::HashMap;

use jiff::Timestamp;
use scrumline_api::sync::ProjectSynced;
use scrumline_core::{
    Actor, Change, Code, Error, Event, FullItem, Key, Origin, Project, ProjectKey, Result, Sprint,
    Visibility,
};
use scrumline_jira::wire::Id;
use scrumline_jira::{Batch, Content, withhold};
use scrumline_store::items::{self, Selection};
use scrumline_store::mirror::{self, Held};
use scrumline_store::{Reader, Writer, full_items, projects, sprints};

use crate::privacy;

/// An empty local project, as `init` leaves one, may become a mirror. One with items may not.
pub(super) fn require_mirror(tx: &Reader, project: &Project) -> Result<()> {
    if project.origin == Origin::Mirror || items::is_empty(tx, &project.key)? {
        return Ok(());
    }
    Err(Error::refused(
        Code::NotAMirror,
        format!(
            "{} is kept here, and a sync would overwrite its items",
            project.key
        ),
    )
    .hint("Mirror the Jira project in another folder, or name one with SCRUMLINE_DIR"))
}

pub(super) fn project(tx: &Writer, project: &Project) -> Result<()> {
    if let Some(stored) = projects::get(tx, &project.key)? {
        require_mirror(tx, &stored)?;
    }
    projects::put(tx, project)
}

pub(super) fn sprints(tx: &Writer, project: &ProjectKey, listed: &[Sprint]) -> Result<()> {
    let mut stored: HashMap<_, _> = sprints::all(tx, project)?
        .into_iter()
        .map(|sprint| (sprint.id, sprint))
        .collect();
    for sprint in listed {
        if stored.remove(&sprint.id).as_ref() != Some(sprint) {
            sprints::put(tx, project, sprint)?;
        }
    }
    stored
        .into_keys()
        .try_for_each(|sprint| mirror::remove_sprint(tx, project, sprint))
}

/// Keeps `held` in step with the store.
pub(super) fn batch(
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

/// Does nothing if the key has passed to another issue, or another run was here first.
fn mark_gone(tx: &Writer, held: &Held, now: Timestamp) -> Result<bool> {
    let is_this = |full_item: &FullItem| {
        full_item.source_id.as_ref() == Some(&held.source_id)
            && full_item.history.item.visibility != Visibility::Gone
    };
    let Some(mut full_item) = full_items::get(tx, &held.key)?.filter(is_this) else {
        return Ok(false);
    };
    let change = Change::Visibility {
        from: full_item.history.item.visibility,
        to: Visibility::Gone,
    };
    withhold(&mut full_item, Visibility::Gone);
    let at = full_item
        .history
        .events
        .last()
        .map_or(now, |last| last.at.max(now));
    full_item.history.events.push(Event {
        at,
        actor: Actor::system(),
        change,
    });
    privacy::put(tx, &[full_item])?;
    Ok(true)
}
