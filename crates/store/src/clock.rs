//! What the order of writing tells about times that a wrong clock gave.

use jiff::Timestamp;
use scrumline_core::{Key, ProjectKey, Result};

use crate::db::{Reader, Writer, params};

/// What the record shows of when an event really happened.
pub struct Bounds {
    /// The time of the event that was written before it.
    pub after: Option<Timestamp>,
    /// The time of the event that was written next.
    pub before: Option<Timestamp>,
}

/// Whether an item is in the project of `$1`, for the events named `other`.
const IN_PROJECT: &str = "(SELECT project FROM items WHERE items.id = other.item_id) = $1";

pub fn updated_after(tx: &Reader, project: &ProjectKey, time: Timestamp) -> Result<Vec<Key>> {
    let known = tx
        .at_hand()
        .and_then(|at_hand| at_hand.items.none_updated_after.get(project).copied());
    if known.is_some_and(|last| last <= time) {
        return Ok(Vec::new());
    }
    let sql = "SELECT key FROM items WHERE project = $1 AND updated_at > $2 ORDER BY updated_at";
    let keys = tx.query(sql, &params![project, time], |row| row.take())?;
    if let Some(mut at_hand) = tx.at_hand()
        && keys.is_empty()
        && !tx.is_gathering()
        && tx.sight().sees(project)
    {
        at_hand
            .items
            .none_updated_after
            .insert(project.clone(), time);
    }
    Ok(keys)
}

/// The times of the events that were last written in a project.
pub fn last_written(tx: &Reader, project: &ProjectKey, most: usize) -> Result<Vec<Timestamp>> {
    tx.query(
        &format!("SELECT at FROM events other WHERE {IN_PROJECT} ORDER BY id DESC LIMIT $2"),
        &params![project, most],
        |row| row.take(),
    )
}

/// For each of an item's events that is dated after `now`, in order, from the project's events that are not.
pub fn bounds(tx: &Reader, key: &Key, now: Timestamp) -> Result<Vec<Bounds>> {
    let project = key.project();
    let ids: Vec<i64> = tx.query(
        "SELECT id FROM events WHERE item_id = (SELECT id FROM items WHERE key = $1) AND at > $2 ORDER BY id",
        &params![key, now],
        |row| row.take(),
    )?;
    let others = format!("SELECT at FROM events other WHERE {IN_PROJECT} AND at <= $2");
    let bounds_of = |id: i64| {
        let after: Option<Timestamp> = tx.query_one(
            &format!("{others} AND id < $3 ORDER BY id DESC LIMIT 1"),
            &params![project, now, id],
            |row| row.take(),
        )?;
        // An import writes old events late, and they bound nothing.
        let before = tx.query_one(
            &format!("{others} AND id > $3 AND at >= $4 ORDER BY id LIMIT 1"),
            &params![project, now, id, after.unwrap_or(Timestamp::UNIX_EPOCH)],
            |row| row.take(),
        )?;
        Ok(Bounds { after, before })
    };
    ids.into_iter().map(bounds_of).collect()
}

/// Dates at `time` whatever of the item's earlier texts and attachments is dated later.
pub fn bring_back_to(tx: &Writer, key: &Key, time: Timestamp) -> Result<()> {
    for table in ["versions", "attachments"] {
        tx.execute(
            &format!("UPDATE {table} SET at = $2 WHERE key = $1 AND at > $2"),
            &params![key, time],
        )?;
    }
    Ok(())
}
