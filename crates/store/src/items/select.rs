//! Reading whole rows of `items`.

use scrumline_core::{FullItem, Item, Key, Result};

use super::id::ItemId;
use super::row::{self, COLUMNS};
use crate::db::{Param, Reader};

/// The rows of `items` that meet `condition`, which may go on with an order and a limit.
pub(crate) fn select(
    tx: &Reader,
    condition: &str,
    params: &[Param],
) -> Result<Vec<(ItemId, Item)>> {
    tx.query(
        &format!("SELECT id, {COLUMNS} FROM items WHERE {condition}"),
        params,
        |row| {
            let id = row.take()?;
            let item = row::read(row)?;
            tx.reach(&item.key).map(|()| (id, item))
        },
    )
}

/// Some part of each of these items, in rank order, if the transaction has them all at hand and need not ask.
pub(crate) fn at_hand<T>(
    tx: &Reader,
    keys: &[Key],
    part: impl Fn(ItemId, &FullItem) -> T,
) -> Option<Vec<T>> {
    let at_hand = tx.at_hand()?;
    let mut found = keys
        .iter()
        .map(|key| at_hand.items.whole.get(key))
        .collect::<Option<Vec<_>>>()?;
    // They may have been read while seeing more.
    let sight = tx.sight();
    found.retain(|(_, full_item)| sight.sees_item(&full_item.history.item.key));
    found.sort_by(|(_, a), (_, b)| a.history.item.place().cmp(&b.history.item.place()));
    found.dedup_by_key(|(id, _)| *id);
    Some(
        found
            .into_iter()
            .map(|(id, full_item)| part(*id, full_item))
            .collect(),
    )
}
