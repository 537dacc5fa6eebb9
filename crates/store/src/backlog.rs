//! Look-ups that editing a backlog needs.

use scrumline_core::{Code, Error, Event, Key, Origin, Project, ProjectKey, Rank, Result};

use crate::db::{Reader, params};
use crate::events;

/// How the source id of an adopted item begins.
pub const ADOPTED: &str = "adopted:";

const OPEN: &str = "FROM items WHERE project = $1 AND finished_at IS NULL";

/// Where a project came from Jira, which goes on numbering its issues, ours are numbered above this.
const LAST_OF_JIRA: u32 = 1_000_000;

pub fn next_key(tx: &Reader, project: &Project) -> Result<Key> {
    let last = "SELECT MAX(number) FROM items WHERE project = $1";
    let last: Option<u32> = tx
        .query_one(last, &params![project.key], |row| row.take())?
        .flatten();
    let lowest = if project.origin == Origin::Export {
        LAST_OF_JIRA
    } else {
        0
    };
    key_after(&Key::new(&project.key, last.unwrap_or(0).max(lowest)))
}

pub fn key_after(key: &Key) -> Result<Key> {
    let project = key.project();
    let number = key.number().checked_add(1).ok_or_else(|| {
        Error::refused(
            Code::ProjectFull,
            format!("{project} has used its last key"),
        )
        .hint("Start another with `scrumline init KEY`")
    })?;
    Ok(Key::new(&project, number))
}

/// The last open item's rank that is before `rank`; with none given, the last of all.
pub fn rank_before(tx: &Reader, project: &ProjectKey, rank: Option<&Rank>) -> Result<Option<Rank>> {
    let limit = rank.map_or("\u{10ffff}", Rank::as_str);
    tx.query_one(
        &format!("SELECT rank {OPEN} AND rank < $2 ORDER BY rank DESC LIMIT 1"),
        &params![project, limit],
        |row| row.take(),
    )
}

/// The first open item's rank that is after `rank`; with none given, the first of all.
pub fn rank_after(tx: &Reader, project: &ProjectKey, rank: Option<&Rank>) -> Result<Option<Rank>> {
    let limit = rank.map_or("", Rank::as_str);
    tx.query_one(
        &format!("SELECT rank {OPEN} AND rank > $2 ORDER BY rank LIMIT 1"),
        &params![project, limit],
        |row| row.take(),
    )
}

/// The item that its source knows by this id.
pub fn key_of_source(tx: &Reader, source_id: &str) -> Result<Option<Key>> {
    // The last of them. With a descending order and a limit, PostgreSQL may walk the whole table backwards.
    Ok(tx
        .query(
            "SELECT key FROM items WHERE source_id = $1 ORDER BY id",
            &params![source_id],
            |row| row.take(),
        )?
        .pop())
}

/// The local item that a mirrored issue was adopted as, even in a project that the reader may not see.
pub fn stand_in_for(tx: &Reader, issue: &Key) -> Result<Option<Key>> {
    tx.seeing_all(|| key_of_source(tx, &adopted_id(issue)))
}

/// The source id of an item that stands for this issue.
pub fn adopted_id(issue: &Key) -> String {
    format!("{ADOPTED}{issue}")
}

/// The latest events that record what a finished Feature taught, newest first.
pub fn lessons(tx: &Reader, project: &ProjectKey, most: usize) -> Result<Vec<(Key, Event)>> {
    let mut event = events::reader();
    tx.query(
        "SELECT key, at, actor, change FROM events JOIN items ON items.id = item_id
         WHERE kind = 'learned' AND project = $1 ORDER BY events.id DESC LIMIT $2",
        &params![project, most],
        |row| Ok((row.take()?, event(row)?)),
    )
}

/// The Features that were captured as plans, newest first.
pub fn plans(tx: &Reader, project: &ProjectKey, most: usize) -> Result<Vec<Key>> {
    let sql = "SELECT key FROM events JOIN items ON items.id = item_id
               WHERE kind = 'planned' AND project = $1 AND level = 'epic'
               ORDER BY events.id DESC LIMIT $2";
    tx.query(sql, &params![project, most], |row| row.take())
}
