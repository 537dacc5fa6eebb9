//! Finding one item, and those next to it, in the store.

use scrumline_core::{Code, Error, FullItem, History, Item, Key, Result};
use scrumline_store::items::{self, Selection};
use scrumline_store::{Reader, backlog, full_items};

pub(crate) fn not_found(key: impl std::fmt::Display) -> Error {
    Error::invalid(Code::NotFound, format!("There is no item {key}")).hint(
        "Look for it with `scrumline search WORDS`; a mirrored issue may need `scrumline sync` first",
    )
}

/// The key that `name` stands for: an id from before an import, or else a key itself.
pub(crate) fn key_of(tx: &Reader, name: &str) -> Result<Option<Key>> {
    match (backlog::key_of_source(tx, name.trim())?, Key::exactly(name)) {
        (Some(_), Some(key)) if items::get(tx, &key)?.is_some() => Ok(Some(key)),
        (old, _) => Ok(old.or_else(|| name.parse().ok())),
    }
}

/// As [`key_of`], but refuses what is neither.
pub(crate) fn key_named(tx: &Reader, name: &str) -> Result<Key> {
    key_of(tx, name)?.map_or_else(|| name.parse(), Ok)
}

pub(crate) fn item(tx: &Reader, key: &Key) -> Result<Item> {
    items::get(tx, key)?.ok_or_else(|| not_found(key))
}

pub(crate) fn history(tx: &Reader, key: &Key) -> Result<History> {
    items::histories(tx, Selection::Keys(std::slice::from_ref(key)))?
        .pop()
        .ok_or_else(|| not_found(key))
}

pub(crate) fn find_full_item(tx: &Reader, key: &Key) -> Result<FullItem> {
    full_items::get(tx, key)?.ok_or_else(|| not_found(key))
}

/// An import may name a parent that it does not hold.
pub(crate) fn parent_of(tx: &Reader, item: &Item) -> Result<Option<History>> {
    Ok(items::histories(tx, Selection::Keys(item.parent.as_slice()))?.pop())
}

/// In rank order.
pub(crate) fn children(tx: &Reader, key: &Key) -> Result<Vec<Item>> {
    items::load(tx, Selection::ChildrenOf(std::slice::from_ref(key)))
}
