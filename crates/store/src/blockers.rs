//! Each item's stored count of the "is blocked by" links that still hold, which keeps blocked work out of the
//! index of ready work.
//!
//! The count does not depend on `[blockers] links`, so a change to that setting rewrites nothing, and
//! processes with different settings can share a store. A test holds it to the rule in `core::waiting`.

use std::collections::BTreeMap;

use scrumline_core::{Item, Key, Link, Relation, Result, Visibility};

use crate::db::batches::{KEYS_AT_ONCE, among};
use crate::db::{Dialect, Param, ToParam, Writer, params};
use crate::items::id::ItemId;
use crate::items::select;

/// For a row of `items`. Not a join, which PostgreSQL plans as a scan for each row while a new table has no statistics.
pub(crate) const OPEN_BLOCKERS: &str = "(SELECT COUNT(*) FROM blockers WHERE item_id = items.id AND COALESCE(
    (SELECT other.visibility <> 'gone' AND (seen_open = 1 OR other.finished_at IS NULL) FROM items AS other WHERE other.key = blocker),
    TRUE))";

/// Their ids must rise, and be above all others.
pub(crate) fn note_added(tx: &Writer, items: &[(ItemId, &Item)]) -> Result<()> {
    let mut blocked = insert(tx, items)?;
    match items {
        [] => {}
        [(_, item)] => recount_blocked_by(tx, [&item.key; 2])?,
        [(first, _), ..] => {
            let by_these = "SELECT item_id FROM blockers WHERE item_id < $1 AND blocker IN (SELECT key FROM items WHERE id >= $1)";
            blocked.extend(tx.query(by_these, &params![first], |row| row.take::<ItemId>())?);
        }
    }
    recount(tx, blocked)
}

pub(crate) fn note_changed(tx: &Writer, id: ItemId, old: &Item, new: &Item) -> Result<()> {
    if !counted(old).eq(counted(new)) {
        replace(tx, id, new)?;
    }
    let standing = |item: &Item| {
        (
            item.category().is_open(),
            item.visibility == Visibility::Gone,
        )
    };
    if old.key != new.key || standing(old) != standing(new) {
        recount_blocked_by(tx, [&old.key, &new.key])?;
    }
    Ok(())
}

/// After a migration, since earlier versions counted by another rule and passed over the states on links.
pub(crate) fn recount_all(tx: &Writer) -> Result<()> {
    let with_states: Vec<ItemId> = tx.query(
        "SELECT id FROM items WHERE links LIKE '%\"state\"%'",
        &[],
        |row| row.take(),
    )?;
    for ids in with_states.chunks(KEYS_AT_ONCE) {
        for (id, item) in among(ids, |list, params| {
            select(tx, &format!("id IN ({list})"), params)
        })? {
            replace(tx, id, &item)?;
        }
    }
    let sql = format!(
        "UPDATE items SET open_blockers = {OPEN_BLOCKERS}
         WHERE id IN (SELECT item_id FROM blockers) AND open_blockers <> {OPEN_BLOCKERS}"
    );
    tx.execute(&sql, &[])
}

/// The links that could hold: one that says its other end is finished cannot.
fn counted(item: &Item) -> impl Iterator<Item = &Link> {
    item.links.iter().filter(|link| {
        link.relation == Relation::BlockedBy
            && link
                .state
                .as_ref()
                .is_none_or(|state| state.category.is_open())
    })
}

fn replace(tx: &Writer, id: ItemId, item: &Item) -> Result<()> {
    tx.execute("DELETE FROM blockers WHERE item_id = $1", &params![id])?;
    tx.execute(
        "UPDATE items SET open_blockers = 0 WHERE id = $1",
        &params![id],
    )?;
    recount(tx, insert(tx, &[(id, item)])?)
}

/// Gives the items that have any blocker.
fn insert(tx: &Writer, items: &[(ItemId, &Item)]) -> Result<Vec<ItemId>> {
    let mut seen_open: BTreeMap<(ItemId, &Key), bool> = BTreeMap::new();
    for (id, item) in items {
        for link in counted(item) {
            *seen_open.entry((*id, &link.key)).or_default() |= link.state.is_some();
        }
    }
    tx.insert(
        "blockers (item_id, blocker, seen_open)",
        seen_open
            .iter()
            .map(|((id, blocker), seen)| [id.to_param(), blocker.to_param(), Param::of(*seen)]),
    )?;
    Ok(seen_open.keys().map(|(id, _)| *id).collect())
}

/// For one item, under its old key and its new one.
fn recount_blocked_by(tx: &Writer, keys: [&Key; 2]) -> Result<()> {
    let blocked = "SELECT item_id FROM blockers WHERE blocker IN ($1, $2)";
    let keys = keys.map(ToParam::to_param);
    match tx.dialect() {
        Dialect::Sqlite => recount(tx, tx.query(blocked, &keys, |row| row.take())?),
        // This saves a round trip. Given an array, the planner uses the index even in a table that it thinks small.
        Dialect::Postgres => tx.execute(
            &format!(
                "UPDATE items SET open_blockers = {OPEN_BLOCKERS} WHERE id = ANY (ARRAY ({blocked}))"
            ),
            &keys,
        ),
    }
}

fn recount(tx: &Writer, mut ids: Vec<ItemId>) -> Result<()> {
    ids.sort_unstable();
    ids.dedup();
    let update = |list: &str| {
        let count = match tx.dialect() {
            Dialect::Sqlite => open_blockers_among(list),
            Dialect::Postgres => OPEN_BLOCKERS.to_owned(),
        };
        format!("UPDATE items SET open_blockers = {count} WHERE id IN ({list})")
    };
    among(&ids, |list, params| {
        Ok(vec![tx.execute(&update(list), params)?])
    })
    .map(drop)
}

/// As [`OPEN_BLOCKERS`], for the items with the ids in `list`, reading each of their blockers only once.
/// SQLite must walk through all of a blocker's links to reach its state, and one may have thousands.
fn open_blockers_among(list: &str) -> String {
    let theirs = format!(
        "SELECT key FROM items WHERE key IN (SELECT blocker FROM blockers WHERE item_id IN ({list}))"
    );
    format!(
        "(SELECT COUNT(*) FROM blockers WHERE item_id = items.id AND blocker NOT IN ({theirs} AND visibility = 'gone')
          AND (seen_open = 1 OR blocker NOT IN ({theirs} AND finished_at IS NOT NULL)))"
    )
}

#[cfg(test)]
mod tests;
