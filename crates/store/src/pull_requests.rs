//! What is known of each pull request, and the items that it names.

use scrumline_core::pull_request::PullRequest;
use scrumline_core::{Key, ProjectKey, Result};

use crate::db::batches::among;
use crate::db::{Json, Reader, Row, Writer, params};
use crate::team_work::key_range;

const WITH_KEYS: &str =
    "SELECT key, request FROM pull_request_items JOIN pull_requests ON id = request_id";

pub fn get(tx: &Reader, id: &str) -> Result<Option<PullRequest>> {
    tx.query_one(
        "SELECT request FROM pull_requests WHERE id = $1",
        &params![id],
        |row| row.take_json(),
    )
}

pub fn put(tx: &Writer, request: &PullRequest) -> Result<()> {
    let sql = "INSERT INTO pull_requests (id, request) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET request = $2";
    tx.execute(sql, &params![request.id, Json(request)])
}

pub fn link(tx: &Writer, id: &str, key: &Key) -> Result<()> {
    let sql =
        "INSERT INTO pull_request_items (key, request_id) VALUES ($1, $2) ON CONFLICT DO NOTHING";
    tx.execute(sql, &params![key, id])
}

pub fn unlink(tx: &Writer, id: &str, key: &Key) -> Result<()> {
    tx.execute(
        "DELETE FROM pull_request_items WHERE key = $1 AND request_id = $2",
        &params![key, id],
    )
}

pub fn of_item(tx: &Reader, key: &Key) -> Result<Vec<PullRequest>> {
    let sql = "SELECT request FROM pull_request_items JOIN pull_requests ON id = request_id WHERE key = $1 ORDER BY id";
    tx.query(sql, &params![key], |row| row.take_json())
}

/// Those of a project's open items that any pull request names.
pub fn open_items(tx: &Reader, project: &ProjectKey) -> Result<Vec<Key>> {
    let [first, beyond] = key_range(project);
    let sql = "SELECT DISTINCT key FROM pull_request_items WHERE key > $1 AND key < $2
               AND EXISTS (SELECT 1 FROM items WHERE items.key = pull_request_items.key AND finished_at IS NULL)";
    tx.query(sql, &params![first, beyond], |row| row.take())
}

/// Each with the key of an item that it names, and so once for each.
pub fn of_items(tx: &Reader, keys: &[&Key]) -> Result<Vec<(Key, PullRequest)>> {
    among(keys, |list, params| {
        tx.query(
            &format!("{WITH_KEYS} WHERE key IN ({list}) ORDER BY id"),
            params,
            with_key,
        )
    })
}

/// As [`of_items`], for all of a project's items that are not finished.
pub fn of_unfinished(tx: &Reader, project: &ProjectKey) -> Result<Vec<(Key, PullRequest)>> {
    let unfinished = "SELECT 1 FROM items WHERE items.key = pull_request_items.key AND project = $1 AND finished_at IS NULL";
    tx.query(
        &format!("{WITH_KEYS} WHERE EXISTS ({unfinished})"),
        &params![project],
        with_key,
    )
}

pub fn with_ids(tx: &Reader, ids: &[&str]) -> Result<Vec<PullRequest>> {
    among(ids, |list, params| {
        tx.query(
            &format!("SELECT request FROM pull_requests WHERE id IN ({list})"),
            params,
            |row| row.take_json(),
        )
    })
}

fn with_key(row: &mut Row) -> Result<(Key, PullRequest)> {
    Ok((row.take()?, row.take_json()?))
}
