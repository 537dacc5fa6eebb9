//! Everyone whom a project's record names.

use scrumline_core::{Actor, ProjectKey, Result};

use crate::db::{Reader, params};
use crate::names;

const LATEST_EVENTS: usize = 2000;

/// Those who hold open work or made one of the latest changes, some of them twice. It reads nothing of the archive.
pub fn at_work(tx: &Reader) -> Result<Vec<Actor>> {
    let sql = "SELECT DISTINCT actor FROM events WHERE id > (SELECT MAX(id) FROM events) - $1";
    let mut all = names::holders(tx)?;
    all.extend(tx.query(sql, &params![LATEST_EVENTS], |row| row.take_json::<Actor>())?);
    Ok(all)
}

pub fn in_project(tx: &Reader, project: &ProjectKey) -> Result<Vec<Actor>> {
    tx.query(
        "SELECT assignee FROM items WHERE project = $1 AND assignee IS NOT NULL
         UNION SELECT actor FROM events JOIN items ON items.id = item_id WHERE project = $1
         UNION SELECT author FROM comments JOIN items ON items.id = item_id WHERE project = $1",
        &params![project],
        |row| row.take_json(),
    )
}

/// Those who hold one of its items, finished or not.
pub fn assignees(tx: &Reader, project: &ProjectKey) -> Result<Vec<Actor>> {
    let sql = "SELECT DISTINCT assignee FROM items WHERE project = $1 AND assignee IS NOT NULL";
    tx.query(sql, &params![project], |row| row.take_json())
}
