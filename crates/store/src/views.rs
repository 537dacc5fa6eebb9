//! The lists that each person has saved under a name.

use scrumline_core::{Actor, ProjectKey, Result, text};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::db::{Json, Reader, Writer, params};

/// In order of name.
pub fn of<V: DeserializeOwned>(tx: &Reader, project: &ProjectKey, owner: &Actor) -> Result<Vec<V>> {
    let sql = "SELECT content FROM saved_views WHERE project = $1 AND owner = $2 ORDER BY name";
    tx.query(sql, &params![project, identity(owner)], |row| {
        row.take_json()
    })
}

/// It replaces one of that name in any letter case.
pub fn put(
    tx: &Writer,
    project: &ProjectKey,
    owner: &Actor,
    name: &str,
    view: &impl Serialize,
) -> Result<()> {
    let sql = "INSERT INTO saved_views (project, owner, name, content) VALUES ($1, $2, $3, $4)
               ON CONFLICT (project, owner, name) DO UPDATE SET content = $4";
    tx.execute(
        sql,
        &params![project, identity(owner), text::folded(name), Json(view)],
    )
}

pub fn remove(tx: &Writer, project: &ProjectKey, owner: &Actor, name: &str) -> Result<()> {
    let sql = "DELETE FROM saved_views WHERE project = $1 AND owner = $2 AND name = $3";
    tx.execute(sql, &params![project, identity(owner), text::folded(name)])
}

fn identity(owner: &Actor) -> String {
    format!("{}:{}", owner.kind.as_str(), text::folded(&owner.name))
}
