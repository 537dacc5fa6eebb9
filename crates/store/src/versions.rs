//! The earlier texts of items. A mirror has none, since its source keeps them.

use scrumline_core::version::Version;
use scrumline_core::{Key, Result};

use crate::db::{Json, Param, Reader, ToParam, Writer, params};

pub fn keep(tx: &Writer, key: &Key, versions: &[Version]) -> Result<()> {
    if versions.is_empty() {
        return Ok(());
    }
    let rows = (tx.next_id("versions")?..)
        .zip(versions)
        .map(|(id, version)| {
            [
                Param::of(id),
                key.to_param(),
                version.field.to_param(),
                version.comment.to_param(),
                version.text.to_param(),
                version.fate.to_param(),
                version.at.to_param(),
                Param::of(Json(&version.actor)),
            ]
        });
    tx.insert(
        "versions (id, key, field, comment, text, fate, at, actor)",
        rows,
    )
}

/// Oldest first.
pub fn of_item(tx: &Reader, key: &Key) -> Result<Vec<Version>> {
    tx.query(
        "SELECT field, comment, text, fate, at, actor FROM versions WHERE key = $1 ORDER BY id",
        &params![key],
        |row| {
            Ok(Version {
                field: row.take()?,
                comment: row.take()?,
                text: row.take()?,
                fate: row.take()?,
                at: row.take()?,
                actor: row.take_json()?,
            })
        },
    )
}

pub fn count(tx: &Reader, key: &Key) -> Result<usize> {
    Ok(tx.number(
        "SELECT COUNT(*) FROM versions WHERE key = $1",
        &params![key],
    )? as usize)
}

/// The numbers of an item's comments that have an earlier text.
pub fn edited_comments(tx: &Reader, key: &Key) -> Result<Vec<usize>> {
    let sql = "SELECT DISTINCT comment FROM versions WHERE key = $1 AND comment IS NOT NULL";
    tx.query(sql, &params![key], |row| row.take())
}

/// Only for text that became restricted.
pub fn erase(tx: &Writer, key: &Key) -> Result<()> {
    tx.execute("DELETE FROM versions WHERE key = $1", &params![key])
}
