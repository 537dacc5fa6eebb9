//! What a writer on PostgreSQL knows of the record without asking, so that changing many items takes few round trips.
//!
//! Any write to a table makes it forget what it knew of that table. Only code that knows just what it wrote puts it back.

use std::collections::HashMap;

use jiff::Timestamp;
use scrumline_core::{Event, FullItem, Key, ProjectKey};

const TABLES_OF_ITEMS: [&str; 4] = ["items", "descriptions", "events", "comments"];

#[derive(Default)]
pub(crate) struct AtHand {
    pub items: Items,
    /// By table.
    pub next_ids: HashMap<String, i64>,
}

#[derive(Default)]
pub(crate) struct Items {
    /// Each with its id.
    pub whole: HashMap<Key, (i64, FullItem)>,
    /// For each of some projects, a time after which none of its items was updated.
    pub none_updated_after: HashMap<ProjectKey, Timestamp>,
    pub recent: Option<RecentEvents>,
}

/// Every event with the id `first` or a higher one, in order.
pub(crate) struct RecentEvents {
    pub first: i64,
    pub events: Vec<(Key, Event)>,
}

impl AtHand {
    pub fn forget(&mut self, table: &str) {
        self.next_ids.remove(table);
        if TABLES_OF_ITEMS.contains(&table) {
            self.items = Items::default();
        }
    }
}

impl Items {
    pub fn note_replaced(&mut self, old: &FullItem, new: &FullItem) {
        let item = &new.history.item;
        if let Some((id, _)) = self.whole.remove(&old.history.item.key) {
            self.whole.insert(item.key.clone(), (id, new.clone()));
        }
        self.none_updated_after
            .retain(|_, time| item.updated <= *time);
        let added = new
            .history
            .events
            .strip_prefix(old.history.events.as_slice());
        match (&mut self.recent, added) {
            (Some(recent), Some(added)) if old.history.item.key == item.key => {
                recent
                    .events
                    .extend(added.iter().map(|event| (item.key.clone(), event.clone())));
            }
            _ => self.recent = None,
        }
    }
}
