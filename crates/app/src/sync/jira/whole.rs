//! Mirroring a whole project.

use std::collections::HashSet;
use std::rc::Rc;

use jiff::{SignedDuration, Timestamp};
use scrumline_api::Progress;
use scrumline_api::sync::ProjectSynced;
use scrumline_core::{ProjectKey, Result, Visibility, text};
use scrumline_jira::{Content, Query, Unread};
use scrumline_store::{Reader, Store, glimpses, mirror};

use super::outside;
use super::run::SyncRun;
use super::state::{Coverage, WholeSync};
use super::survey::Surveyed;
use crate::sync::write;

/// `round` holds the projects that are being synced with this one. What cannot be read is added to `notes`.
pub(super) fn read_all(
    store: &mut Store,
    surveyed: Surveyed,
    round: &[ProjectKey],
    progress: &dyn Fn(Progress),
    notes: &mut Vec<String>,
) -> Result<ProjectSynced> {
    let surveyed = Rc::new(surveyed);
    let key = &surveyed.project;
    let mut run = SyncRun::begin(store, surveyed.clone())?;
    read_issues(&mut run, progress)?;
    notes.extend(run.unread.iter().map(unread_note));

    // Before the mirror counts as whole, or an Epic could pass for finished over children that we have yet to see.
    let (epics, mirrored) = run
        .store
        .read(|tx| Ok((mirror::epics(tx, key)?, mirrored_among(tx, round, key)?)))?;
    let epics = Vec::from_iter(epics.into_iter().map(|(epic, _)| epic));
    if !outside::under_epics(run.store, &surveyed.lookout(&mirrored), &epics)? {
        notes.push(format!(
            "Jira would not say whether the Epics of {key} have children in other projects."
        ));
    }
    surveyed.glimpse_boards(run.store, round)?;

    let whole = WholeSync {
        listed: surveyed.now,
        cursor: surveyed.next_cursor,
        newest_update: run.newest_update(),
    };
    let advance = |coverage: &mut Coverage| {
        coverage.complete = true;
        coverage.cursor = whole.cursor;
        coverage.whole = Some(whole);
    };
    run.finish(advance, glimpses::prune)?;
    let issues = run.store.read(|tx| write::count(tx, key))?;
    Ok(ProjectSynced {
        issues,
        ..run.synced
    })
}

/// Going by Jira's own times as well covers a clock that runs ahead of them.
pub(super) fn changes_since(cursor: Timestamp, newest_update: Option<Timestamp>) -> Timestamp {
    newest_update.map_or(cursor, |newest| {
        cursor.min(newest + SignedDuration::from_mins(1))
    })
}

fn read_issues(run: &mut SyncRun, progress: &dyn Fn(Progress)) -> Result<()> {
    run.look_up_all()?;
    let mut queries = vec![Query::Everything];
    if run.held_any {
        // A standup may have read a newer update of its own team's, and none of the others'.
        let newest = run
            .coverage
            .whole
            .map_or(run.newest_update(), |whole| whole.newest_update);
        let newest = newest.filter(|_| run.coverage.complete);
        queries.push(Query::UpdatedSince(changes_since(
            run.coverage.cursor,
            newest,
        )));
    }
    let mut lists = run.surveyed.client.list(&queries)?.into_iter();
    let everything = lists.next().unwrap_or_default();
    let changed = lists.next().unwrap_or_default();
    run.doubt_if_empty(&everything)?;

    let listed: HashSet<_> = everything.iter().map(|issue| issue.id).collect();
    run.want_held(|id, _| !listed.contains(&id));
    run.want_lacking(everything)?;
    run.want(changed)?;
    run.want_unread();

    // A sub-task takes its parent's security level, and need not count as updated for that.
    let mut seen = HashSet::new();
    let mut beneath = HashSet::new();
    run.fetch(progress, |found| {
        seen.insert(found.id);
        if matches!(&found.content, Content::Whole(it) if it.history.item.visibility == Visibility::Restricted) {
            beneath.extend(found.subtasks.iter().cloned());
        }
    })?;
    run.want_held(|id, key| beneath.contains(key) && !seen.contains(&id));
    run.fetch(&|_| {}, |_| {})
}

/// `this` one, and those of the round that have been read whole before.
pub(super) fn mirrored_among(
    tx: &Reader,
    round: &[ProjectKey],
    this: &ProjectKey,
) -> Result<Vec<ProjectKey>> {
    let mut mirrored = Vec::new();
    for key in round {
        if key == this || Coverage::is_complete(tx, key)? {
            mirrored.push(key.clone());
        }
    }
    Ok(mirrored)
}

fn unread_note(Unread { issue, why, .. }: &Unread) -> String {
    let name = match &issue.key {
        Some(key) => key.to_string(),
        None => format!("The issue with the id {}", text::list(issue.id)),
    };
    write::unread_note(&name, why)
}
