//! What has happened since some point in the record, whatever the clocks said.

use scrumline_core::{Event, Key, Result};
use serde::{Deserialize, Serialize};

use crate::db::{Reader, RecentEvents, Writer, params};
use crate::events;

/// The point after all events so far.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Mark(i64);

pub fn mark(tx: &Writer) -> Result<Mark> {
    let first = tx.next_id("events")?;
    if let Some(mut at_hand) = tx.at_hand() {
        at_hand.items.recent = Some(RecentEvents {
            first,
            events: Vec::new(),
        });
    }
    Ok(Mark(first))
}

/// Of every item, oldest first.
pub fn since(tx: &Reader, mark: Mark) -> Result<Vec<(Key, Event)>> {
    if let Some(at_hand) = tx.at_hand()
        && let Some(recent) = at_hand
            .items
            .recent
            .as_ref()
            .filter(|recent| recent.first == mark.0)
    {
        let sight = tx.sight();
        return Ok(recent
            .events
            .iter()
            .filter(|(key, _)| sight.sees_item(key))
            .cloned()
            .collect());
    }
    let sql = "SELECT key, at, actor, change FROM events JOIN items ON items.id = item_id
               WHERE events.id >= $1 ORDER BY events.id";
    let mut event = events::reader();
    tx.query(sql, &params![mark.0], |row| Ok((row.take()?, event(row)?)))
}

/// Oldest first.
pub fn of_item(tx: &Reader, key: &Key, mark: Mark) -> Result<Vec<Event>> {
    let sql = "SELECT at, actor, change FROM events JOIN items ON items.id = item_id
               WHERE key = $1 AND events.id >= $2 ORDER BY events.id";
    tx.query(sql, &params![key, mark.0], events::reader())
}
