//! What a sync needs to know of a mirror, beyond its items.

use jiff::Timestamp;
use scrumline_core::{Held, Key, Level, ProjectKey, Result, SprintId};

use crate::backlog::ADOPTED;
use crate::db::batches::among;
use crate::db::{Param, params};
use crate::{Reader, Writer};

const IS_HELD: &str = "source_id IS NOT NULL AND visibility <> 'gone'";

/// Leaves out items that are gone from their source.
pub fn held(tx: &Reader, project: &ProjectKey) -> Result<Vec<Held>> {
    select_held(tx, "project = $1", &params![project])
}

/// The same, of whichever project, for some keys.
pub fn held_with_keys(tx: &Reader, keys: &[Key]) -> Result<Vec<Held>> {
    among(keys, |list, params| {
        select_held(tx, &format!("key IN ({list})"), params)
    })
}

/// The same for some of the source's own ids.
pub fn held_with_ids(tx: &Reader, ids: &[String]) -> Result<Vec<Held>> {
    among(ids, |list, params| {
        select_held(tx, &format!("source_id IN ({list})"), params)
    })
}

/// For each of these gone items that is held under a new key, its old key and that one.
pub fn new_keys(tx: &Reader, gone: &[Key]) -> Result<Vec<(Key, Key)>> {
    among(gone, |list, params| {
        let sql = format!(
            "SELECT gone.key, held.key FROM items AS gone JOIN items AS held ON held.source_id = gone.source_id
             WHERE gone.key IN ({list}) AND held.source_id IS NOT NULL AND held.visibility <> 'gone'"
        );
        tx.query(&sql, params, |row| Ok((row.take()?, row.take()?)))
    })
}

/// For a sprint that was deleted at its source. The events that name it stay.
pub fn remove_sprint(tx: &Writer, project: &ProjectKey, sprint: SprintId) -> Result<()> {
    tx.execute(
        "DELETE FROM sprints WHERE project = $1 AND id = $2",
        &params![project, sprint],
    )
}

/// How many of a project's items came from a source.
pub fn count(tx: &Reader, project: &ProjectKey) -> Result<usize> {
    let sql = format!(
        "SELECT COUNT(*) FROM items WHERE project = $1 AND source_id IS NOT NULL AND source_id NOT LIKE '{ADOPTED}%'"
    );
    Ok(tx.number(&sql, &params![project])? as usize)
}

/// How many [`held`] would give.
pub fn count_held(tx: &Reader, project: &ProjectKey) -> Result<usize> {
    let sql = format!("SELECT COUNT(*) FROM items WHERE {IS_HELD} AND project = $1");
    Ok(tx.number(&sql, &params![project])? as usize)
}

pub fn holds_any(tx: &Reader, project: &ProjectKey) -> Result<bool> {
    let sql = format!("SELECT key FROM items WHERE {IS_HELD} AND project = $1 LIMIT 1");
    Ok(tx
        .query_one(&sql, &params![project], |row| row.take::<Key>())?
        .is_some())
}

/// Each with whether it is open.
pub fn epics(tx: &Reader, project: &ProjectKey) -> Result<Vec<(Key, bool)>> {
    let sql = format!(
        "SELECT key, finished_at FROM items WHERE {IS_HELD} AND project = $1 AND level = $2"
    );
    tx.query(&sql, &params![project, Level::Epic], |row| {
        Ok((row.take()?, row.take::<Option<Timestamp>>()?.is_none()))
    })
}

fn select_held(tx: &Reader, condition: &str, params: &[Param]) -> Result<Vec<Held>> {
    let sql =
        format!("SELECT source_id, key, updated_at FROM items WHERE {IS_HELD} AND {condition}");
    tx.query(&sql, params, |row| {
        Ok(Held {
            source_id: row.take()?,
            key: row.take()?,
            updated: row.take()?,
        })
    })
}
