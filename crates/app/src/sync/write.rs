//! Putting what was read into the store. An issue that is gone is marked, never erased.

use std::collections::HashMap;

use jiff::Timestamp;
use scrumline_core::{
    Actor, Change, Code, Error, Event, FullItem, Held, ItemQuery, Origin, Project, ProjectKey,
    Result, SourceName, Sprint, Visibility,
};
use scrumline_source::withhold;
use scrumline_store::{Reader, Writer, full_items, items, mirror, projects, sprints};

use crate::privacy;

/// An empty project, as `init` leaves one, may become a mirror of any source. One with items stays what it is.
pub(super) fn require_mirror(
    tx: &Reader,
    project: &Project,
    of: Option<&SourceName>,
) -> Result<()> {
    if project.source.as_ref() == of || items::is_empty(tx, &project.key)? {
        return Ok(());
    }
    let key = &project.key;
    let what = match project.origin {
        Origin::Mirror => format!("a mirror of {}", project.source_words()),
        Origin::Local | Origin::Export => "kept here".to_owned(),
    };
    let message = format!("{key} is {what}, and a sync would overwrite its items");
    Err(Error::refused(Code::NotAMirror, message).hint(
        "Mirror the project in another folder, or name one with SCRUMLINE_DIR. Under [projects], it can have another key",
    ))
}

pub(super) fn project(tx: &Writer, project: &Project) -> Result<()> {
    if let Some(stored) = projects::get(tx, &project.key)? {
        require_mirror(tx, &stored, project.source.as_ref())?;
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

/// Does nothing if the key has passed to another issue, or another run was here first.
pub(super) fn mark_gone(tx: &Writer, held: &Held, now: Timestamp) -> Result<bool> {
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

pub(super) fn count(tx: &Reader, project: &ProjectKey) -> Result<usize> {
    items::count(
        tx,
        project,
        &ItemQuery {
            all: true,
            ..ItemQuery::default()
        },
    )
}

pub(super) fn unread_note(issue: &impl std::fmt::Display, why: &str) -> String {
    format!("{issue} could not be read ({why}). The next sync tries again.")
}
