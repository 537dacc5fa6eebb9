//! The events of items. Within an item, the order of ids is the order of time.

use std::collections::HashMap;

use scrumline_core::{Actor, Event, History, Item, Result};

use crate::db::batches::among;
use crate::db::{Json, Param, Reader, Row, ToParam, Writer, damaged};
use crate::items::id::ItemId;

/// Gives each item its events.
pub(crate) fn attach(tx: &Reader, items: Vec<(ItemId, Item)>) -> Result<Vec<History>> {
    let ids: Vec<_> = items.iter().map(|(id, _)| *id).collect();
    let mut events = of_items(tx, "events", "at, actor, change", &ids, reader())?;
    Ok(items
        .into_iter()
        .map(|(id, item)| History {
            item,
            events: events.remove(&id).unwrap_or_default(),
        })
        .collect())
}

/// Reads rows of `at, actor, change`. A few people make all the changes, so it parses each of them once.
pub(crate) fn reader() -> impl FnMut(&mut Row) -> Result<Event> {
    let mut actors = foldhash::HashMap::<String, Actor>::default();
    move |row| {
        let (at, actor) = (row.take()?, row.take_str()?);
        let actor = match actors.get(actor) {
            Some(known) => known.clone(),
            None => {
                let parsed: Actor = serde_json::from_str(actor).map_err(damaged)?;
                actors.insert(actor.to_owned(), parsed.clone());
                parsed
            }
        };
        let change = row.take_json()?;
        Ok(Event { at, actor, change })
    }
}

pub(crate) fn insert<'a>(
    tx: &Writer,
    events: impl IntoIterator<Item = (ItemId, &'a Event)>,
) -> Result<()> {
    let mut ids = tx.next_id("events")?..;
    let rows = events.into_iter().zip(&mut ids).map(|((item, event), id)| {
        [
            Param::of(id),
            Param::of(item),
            Param::of(event.at),
            event.change.kind().to_param(),
            Param::of(Json(&event.actor)),
            Param::of(Json(&event.change)),
        ]
    });
    tx.insert("events (id, item_id, at, kind, actor, change)", rows)?;
    if let Some(mut at_hand) = tx.at_hand() {
        at_hand.next_ids.insert("events".to_owned(), ids.start);
    }
    Ok(())
}

/// The rows that `table` holds for each of some items, in the order they were added.
pub(crate) fn of_items<T>(
    tx: &Reader,
    table: &str,
    columns: &str,
    ids: &[ItemId],
    mut read: impl FnMut(&mut Row) -> Result<T>,
) -> Result<HashMap<ItemId, Vec<T>>> {
    let mut found: HashMap<ItemId, Vec<T>> = HashMap::with_capacity(ids.len());
    among(ids, |list, params| {
        let sql = format!(
            "SELECT item_id, {columns} FROM {table} WHERE item_id IN ({list}) ORDER BY item_id, id"
        );
        tx.query(&sql, params, |row| {
            found.entry(row.take()?).or_default().push(read(row)?);
            Ok(())
        })
    })?;
    Ok(found)
}
