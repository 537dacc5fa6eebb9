//! Whole items in and out: how a sync, an import and the demo write the record.

use std::collections::HashMap;

use scrumline_core::{Dossier, Item, Key, Result};

use crate::db::{Param, Reader, ToParam, Writer, params};
use crate::items::row::{self, ItemId, ItemRow};
use crate::items::{self, Selection, among};
use crate::{comments, events};

/// How many items a [`put`] added, changed and found as they were.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize)]
pub struct Written {
    pub added: usize,
    pub updated: usize,
    pub unchanged: usize,
}

pub fn get(tx: &Reader, key: &Key) -> Result<Option<Dossier>> {
    Ok(load(tx, Selection::Keys(std::slice::from_ref(key)))?.pop())
}

/// In rank order.
pub fn load(tx: &Reader, selection: Selection) -> Result<Vec<Dossier>> {
    Ok(complete(tx, items::selected(tx, selection)?)?.into_iter().map(|(_, dossier)| dossier).collect())
}

/// Makes the store hold exactly these dossiers under their keys, which must be distinct.
/// Only rows that differ are touched, so a growing history keeps its earlier events.
pub fn put(tx: &Writer, dossiers: &[Dossier]) -> Result<Written> {
    let keys: Vec<Key> = dossiers.iter().map(|dossier| dossier.history.item.key.clone()).collect();
    let stored = complete(tx, items::selected(tx, Selection::Keys(&keys))?)?;
    let stored: HashMap<&Key, _> = stored.iter().map(|(id, old)| (&old.history.item.key, (*id, old))).collect();

    let mut written = Written::default();
    let mut fresh = Vec::new();
    for new in dossiers {
        match stored.get(&new.history.item.key) {
            None => fresh.push(new),
            Some((_, old)) if *old == new => written.unchanged += 1,
            Some((id, old)) => {
                replace(tx, *id, old, new)?;
                written.updated += 1;
            }
        }
    }
    written.added = fresh.len();
    insert(tx, &(tx.next_id("items")?..).zip(fresh).collect::<Vec<_>>())?;
    Ok(written)
}

fn insert(tx: &Writer, dossiers: &[(ItemId, &Dossier)]) -> Result<()> {
    row::insert(tx, &dossiers.iter().map(|(id, dossier)| item_row(*id, dossier)).collect::<Vec<_>>())?;
    insert_descriptions(tx, dossiers)?;
    events::insert(
        tx,
        dossiers.iter().flat_map(|(id, dossier)| dossier.history.events.iter().map(|event| (*id, event))),
    )?;
    comments::insert(
        tx,
        dossiers.iter().flat_map(|(id, dossier)| dossier.comments.iter().map(|comment| (*id, comment))),
    )
}

fn replace(tx: &Writer, id: ItemId, old: &Dossier, new: &Dossier) -> Result<()> {
    row::update(tx, item_row(id, new))?;
    if old.description != new.description {
        tx.execute("DELETE FROM descriptions WHERE item_id = $1", &params![id])?;
        insert_descriptions(tx, &[(id, new)])?;
    }
    let added = keep_common_start(tx, "events", id, &old.history.events, &new.history.events)?;
    events::insert(tx, added.iter().map(|event| (id, event)))?;
    let added = keep_common_start(tx, "comments", id, &old.comments, &new.comments)?;
    comments::insert(tx, added.iter().map(|comment| (id, comment)))
}

/// Deletes an item's rows of `table` from where `old` and `new` part, and returns the rest of `new`.
fn keep_common_start<'a, T: PartialEq>(
    tx: &Writer,
    table: &str,
    id: ItemId,
    old: &[T],
    new: &'a [T],
) -> Result<&'a [T]> {
    let common = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    if common < old.len() {
        let outdated = format!("SELECT id FROM {table} WHERE item_id = $1 ORDER BY id DESC LIMIT $2");
        tx.execute(&format!("DELETE FROM {table} WHERE id IN ({outdated})"), &params![id, old.len() - common])?;
    }
    Ok(&new[common..])
}

fn insert_descriptions(tx: &Writer, dossiers: &[(ItemId, &Dossier)]) -> Result<()> {
    let described = dossiers.iter().filter(|(_, dossier)| !dossier.description.is_empty());
    tx.insert(
        "descriptions (item_id, text)",
        described.map(|(id, dossier)| [Param::of(id), dossier.description.to_param()]),
    )
}

fn item_row(id: ItemId, dossier: &Dossier) -> ItemRow<'_> {
    ItemRow { id, history: &dossier.history, source_id: &dossier.source_id }
}

pub(crate) fn complete(tx: &Reader, items: Vec<(ItemId, Item)>) -> Result<Vec<(ItemId, Dossier)>> {
    let ids: Vec<_> = items.iter().map(|(id, _)| *id).collect();
    let mut comments = comments::load(tx, &ids)?;
    let texts = among(&ids, |list, params| {
        let sql = format!(
            "SELECT id, source_id, text FROM items LEFT JOIN descriptions ON item_id = id WHERE id IN ({list})"
        );
        tx.query(&sql, params, |row| Ok((row.take()?, (row.take()?, row.take()?))))
    })?;
    let mut texts: HashMap<ItemId, (Option<String>, Option<String>)> = texts.into_iter().collect();
    let dossiers = ids.into_iter().zip(events::attach(tx, items)?).map(|(id, history)| {
        let (source_id, description) = texts.remove(&id).unwrap_or_default();
        let comments = comments.remove(&id).unwrap_or_default();
        (id, Dossier { history, source_id, description: description.unwrap_or_default(), comments })
    });
    Ok(dossiers.collect())
}

impl std::ops::AddAssign for Written {
    fn add_assign(&mut self, more: Self) {
        self.added += more.added;
        self.updated += more.updated;
        self.unchanged += more.unchanged;
    }
}
