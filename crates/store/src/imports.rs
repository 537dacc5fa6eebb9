//! What an import needs to know of a project, beyond the items that it writes.

use std::collections::HashMap;

use scrumline_core::imported_item::Baseline;
use scrumline_core::{Category, Item, Key, ProjectKey, Result, SprintId};

use crate::db::batches::{KEYS_AT_ONCE, among};
use crate::db::{Json, Reader, Writer, params};
use crate::items::row::{self, COLUMNS};

/// The columns that hold an item's key and nothing else, apart from those that `full_items` writes.
const KEY_COLUMNS: [(&str, &str); 8] = [
    ("attachments", "key"),
    ("claims", "key"),
    ("documents", "name"),
    ("job_logs", "key"),
    ("proposals", "key"),
    ("pull_request_items", "key"),
    ("story_diffs", "key"),
    ("versions", "key"),
];

const OUTLINES_AT_ONCE: usize = 10_000;

/// The little that an import looks at in each item once all are stored.
pub struct Outline {
    pub key: Key,
    pub parent: Option<Key>,
    pub category: Category,
    pub sprints: Vec<SprintId>,
    pub source_id: Option<String>,
}

/// Visits a project's items in the order of their numbers, each with its source's id, holding few at a time.
pub fn each_item(
    tx: &Reader,
    project: &ProjectKey,
    mut visit: impl FnMut(&Item, Option<&str>),
) -> Result<()> {
    let sql = format!(
        "SELECT source_id, {COLUMNS} FROM items WHERE project = $1 AND number > $2 ORDER BY number LIMIT $3"
    );
    let mut after = Some(-1);
    while let Some(number) = after.take() {
        tx.each(&sql, &params![project, number, KEYS_AT_ONCE], |row| {
            let (source_id, item): (Option<String>, _) = (row.take()?, row::read(row)?);
            visit(&item, source_id.as_deref());
            after = Some(i64::from(item.key.number()));
            Ok(())
        })?;
    }
    Ok(())
}

/// As [`each_item`], and much quicker.
pub fn each_outline(
    tx: &Reader,
    project: &ProjectKey,
    mut visit: impl FnMut(Outline),
) -> Result<()> {
    let sql = "SELECT key, parent, category, sprints, source_id FROM items
               WHERE project = $1 AND number > $2 ORDER BY number LIMIT $3";
    let mut after = Some(-1);
    while let Some(number) = after.take() {
        tx.each(sql, &params![project, number, OUTLINES_AT_ONCE], |row| {
            let outline = Outline {
                key: row.take()?,
                parent: row.take()?,
                category: row.take()?,
                sprints: row.take_json()?,
                source_id: row.take()?,
            };
            after = Some(i64::from(outline.key.number()));
            visit(outline);
            Ok(())
        })?;
    }
    Ok(())
}

/// Those that are stored, which are few: see [`Baseline::worked_out`].
pub fn baselines(tx: &Reader, keys: &[Key]) -> Result<HashMap<Key, Baseline>> {
    let found = among(keys, |list, params| {
        let sql = format!("SELECT key, baseline FROM baselines WHERE key IN ({list})");
        tx.query(&sql, params, |row| Ok((row.take()?, row.take_json()?)))
    })?;
    Ok(found.into_iter().collect())
}

pub fn put_baseline(tx: &Writer, baseline: &Baseline) -> Result<()> {
    let upsert = "INSERT INTO baselines (key, baseline) VALUES ($1, $2)
        ON CONFLICT (key) DO UPDATE SET baseline = $2 WHERE baselines.baseline <> $2";
    tx.execute(upsert, &params![baseline.item.key, Json(baseline)])
}

pub fn remove_baselines(tx: &Writer, keys: &[Key]) -> Result<()> {
    among(keys, |list, params| {
        Ok(vec![tx.execute(
            &format!("DELETE FROM baselines WHERE key IN ({list})"),
            params,
        )?])
    })
    .map(drop)
}

/// Points what is kept about an item at its new key. What people wrote stays as they wrote it.
pub fn follow_key(tx: &Writer, old: &Key, new: &Key) -> Result<()> {
    for (table, column) in KEY_COLUMNS {
        tx.execute(
            &format!("UPDATE {table} SET {column} = $2 WHERE {column} = $1"),
            &params![old, new],
        )?;
    }
    let in_json = [
        (
            "events",
            "change",
            "kind IN ('parent', 'linked', 'unlinked', 'left_over') AND",
        ),
        ("documents", "value", ""),
        ("facts", "value", ""),
        ("proposals", "action", ""),
    ];
    for (table, column, only) in in_json {
        let replaced = format!("REPLACE({column}, $1, $2)");
        let sql =
            format!("UPDATE {table} SET {column} = {replaced} WHERE {only} {replaced} <> {column}");
        tx.execute(&sql, &params![Json(old), Json(new)])?;
    }
    Ok(())
}
