//! Whole items in and out: how a sync, an import and the demo write the record.

use std::collections::{BTreeSet, HashMap};

use scrumline_core::transfer::Written;
use scrumline_core::{FullItem, History, Item, Key, Result};

use crate::db::batches::{KEYS_AT_ONCE, among};
use crate::db::{Param, Reader, ToParam, Writer, params};
use crate::items::id::ItemId;
use crate::items::row::{self, ItemRow};
use crate::items::{self, Selection};
use crate::search::{self, Rows};
use crate::{blockers, comments, events};

pub fn get(tx: &Reader, key: &Key) -> Result<Option<FullItem>> {
    Ok(load(tx, Selection::Keys(std::slice::from_ref(key)))?.pop())
}

/// In rank order.
pub fn load(tx: &Reader, selection: Selection) -> Result<Vec<FullItem>> {
    if let Selection::Keys(keys) = selection
        && let Some(found) = items::at_hand(tx, keys, |_, it| it.clone())
    {
        return Ok(found);
    }
    Ok(complete(tx, items::selected(tx, selection)?)?
        .into_iter()
        .map(|(_, full_item)| full_item)
        .collect())
}

/// On PostgreSQL, reads these items and those above them together, so that reading and updating each asks nothing more.
/// `also` makes the other queries that will be made about each, to be answered in the same round trips.
pub fn keep_at_hand(
    tx: &Writer,
    keys: &[Key],
    also: impl Fn(&History) -> Result<()>,
) -> Result<()> {
    let is_lacking = |key: &Key| {
        tx.at_hand()
            .is_some_and(|at_hand| !at_hand.items.whole.contains_key(key))
    };
    if !keys.iter().any(is_lacking) {
        return Ok(());
    }
    let found = tx.in_rounds(|| {
        let mut found: Vec<(ItemId, FullItem)> = Vec::new();
        let mut seen = BTreeSet::new();
        let mut generation = keys.to_vec();
        while !generation.is_empty() {
            generation.retain(|key| is_lacking(key) && seen.insert(key.clone()));
            let some = complete(tx, items::selected(tx, Selection::Keys(&generation))?)?;
            generation = some
                .iter()
                .filter_map(|(_, it)| it.history.item.parent.clone())
                .collect();
            found.extend(some);
        }
        for (_, full_item) in &found {
            tx.read_ahead(|| also(&full_item.history));
        }
        Ok(found)
    })?;
    if let Some(mut at_hand) = tx.at_hand() {
        let by_key = found
            .into_iter()
            .map(|(id, it)| (it.history.item.key.clone(), (id, it)));
        at_hand.items.whole.extend(by_key);
    }
    Ok(())
}

/// Makes the store hold exactly these full items under their keys, which must be distinct.
/// Only rows that differ are touched, so a growing history keeps its earlier events.
pub fn put(tx: &Writer, full_items: &[FullItem]) -> Result<Written> {
    let mut written = Written::default();
    let mut fresh = Vec::new();
    for some in full_items.chunks(KEYS_AT_ONCE) {
        let keys: Vec<Key> = some
            .iter()
            .map(|full_item| full_item.history.item.key.clone())
            .collect();
        let stored = complete(tx, items::selected(tx, Selection::Keys(&keys))?)?;
        let stored: HashMap<&Key, _> = stored
            .iter()
            .map(|(id, old)| (&old.history.item.key, (*id, old)))
            .collect();
        for new in some {
            match stored.get(&new.history.item.key) {
                None => fresh.push(new),
                Some((_, old)) if *old == new => written.unchanged += 1,
                Some((id, old)) => {
                    replace(tx, *id, old, new)?;
                    written.updated += 1;
                }
            }
        }
    }
    written += add(tx, fresh)?;
    Ok(written)
}

/// As [`put`], for full items whose keys are known not to be stored.
pub fn add<'a>(tx: &Writer, fresh: impl IntoIterator<Item = &'a FullItem>) -> Result<Written> {
    let fresh = Vec::from_iter((tx.next_id("items")?..).zip(fresh));
    insert(tx, &fresh)?;
    Ok(Written {
        added: fresh.len(),
        ..Written::default()
    })
}

/// As [`put`], for a full item that was read as `old` in this transaction.
pub fn update(tx: &Writer, old: &FullItem, new: &FullItem) -> Result<()> {
    let key = &old.history.item.key;
    tx.reach(key)?;
    let id = match items::at_hand(tx, std::slice::from_ref(key), |id, _| id)
        .and_then(|mut ids| ids.pop())
    {
        Some(id) => id,
        None => tx.number("SELECT id FROM items WHERE key = $1", &params![key])?,
    };
    let known = tx
        .at_hand()
        .map(|mut at_hand| std::mem::take(&mut at_hand.items));
    replace(tx, id, old, new)?;
    if let Some((mut known, mut at_hand)) = known.zip(tx.at_hand()) {
        known.note_replaced(old, new);
        at_hand.items = known;
    }
    Ok(())
}

/// The ids must rise, and be above all others.
fn insert(tx: &Writer, full_items: &[(ItemId, &FullItem)]) -> Result<()> {
    let Some((first, _)) = full_items.first() else {
        return Ok(());
    };
    row::insert(
        tx,
        &full_items
            .iter()
            .map(|(id, full_item)| item_row(*id, full_item))
            .collect::<Vec<_>>(),
    )?;
    insert_descriptions(tx, full_items)?;
    search::add(tx, Rows::ItemsFrom(*first))?;
    blockers::note_added(
        tx,
        &full_items
            .iter()
            .map(|(id, full_item)| (*id, &full_item.history.item))
            .collect::<Vec<_>>(),
    )?;
    events::insert(
        tx,
        full_items
            .iter()
            .flat_map(|(id, full_item)| full_item.history.events.iter().map(|event| (*id, event))),
    )?;
    comments::insert(
        tx,
        full_items
            .iter()
            .flat_map(|(id, full_item)| full_item.comments.iter().map(|comment| (*id, comment))),
    )
}

fn replace(tx: &Writer, id: ItemId, old: &FullItem, new: &FullItem) -> Result<()> {
    let before = &old.history.item;
    let after = &new.history.item;
    let is_reworded = (&before.title, &before.labels, &old.description)
        != (&after.title, &after.labels, &new.description);
    if is_reworded {
        search::remove(tx, Rows::Item(id))?;
        tx.execute("DELETE FROM descriptions WHERE item_id = $1", &params![id])?;
        insert_descriptions(tx, &[(id, new)])?;
    }
    row::update(tx, item_row(id, old), item_row(id, new))?;
    if is_reworded {
        search::add(tx, Rows::Item(id))?;
    }
    blockers::note_changed(tx, id, before, after)?;

    let (outdated, added) = difference(&old.history.events, &new.history.events);
    if outdated > 0 {
        delete_last(tx, "events", id, outdated)?;
    }
    events::insert(tx, added.iter().map(|event| (id, event)))?;
    let (outdated, added) = difference(&old.comments, &new.comments);
    if outdated > 0 {
        search::remove(tx, Rows::LastComments(id, outdated))?;
        delete_last(tx, "comments", id, outdated)?;
        comments::renumber(tx, &after.key, &old.comments, &new.comments)?;
    }
    comments::insert(tx, added.iter().map(|comment| (id, comment)))
}

/// From where two lists part: how many of `old` follow, and the rest of `new`.
fn difference<'a, T: PartialEq>(old: &[T], new: &'a [T]) -> (usize, &'a [T]) {
    let common = old
        .iter()
        .zip(new)
        .take_while(|(old, new)| old == new)
        .count();
    (old.len() - common, &new[common..])
}

fn delete_last(tx: &Writer, table: &str, id: ItemId, count: usize) -> Result<()> {
    let last = format!("SELECT id FROM {table} WHERE item_id = $1 ORDER BY id DESC LIMIT $2");
    tx.execute(
        &format!("DELETE FROM {table} WHERE id IN ({last})"),
        &params![id, count],
    )
}

fn insert_descriptions(tx: &Writer, full_items: &[(ItemId, &FullItem)]) -> Result<()> {
    let described = full_items
        .iter()
        .filter(|(_, full_item)| !full_item.description.is_empty());
    tx.insert(
        "descriptions (item_id, text)",
        described.map(|(id, full_item)| [Param::of(id), full_item.description.to_param()]),
    )
}

fn item_row(id: ItemId, full_item: &FullItem) -> ItemRow<'_> {
    ItemRow {
        id,
        history: &full_item.history,
        source_id: &full_item.source_id,
    }
}

pub(crate) fn complete(tx: &Reader, items: Vec<(ItemId, Item)>) -> Result<Vec<(ItemId, FullItem)>> {
    let ids: Vec<_> = items.iter().map(|(id, _)| *id).collect();
    let mut comments = comments::load(tx, &ids)?;
    let texts = among(&ids, |list, params| {
        let sql = format!(
            "SELECT id, source_id, text FROM items LEFT JOIN descriptions ON item_id = id WHERE id IN ({list})"
        );
        tx.query(&sql, params, |row| {
            Ok((row.take()?, (row.take()?, row.take()?)))
        })
    })?;
    let mut texts: HashMap<ItemId, (Option<String>, Option<String>)> = texts.into_iter().collect();
    let full_items = ids
        .into_iter()
        .zip(events::attach(tx, items)?)
        .map(|(id, history)| {
            let (source_id, description) = texts.remove(&id).unwrap_or_default();
            let comments = comments.remove(&id).unwrap_or_default();
            (
                id,
                FullItem {
                    history,
                    source_id,
                    description: description.unwrap_or_default(),
                    comments,
                },
            )
        });
    Ok(full_items.collect())
}
