//! Each item's [`ShortHistory`], kept beside it so that figures over many items need not read their events.

use std::panic::resume_unwind;
use std::sync::mpsc;
use std::thread;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use scrumline_core::{History, Result, ShortHistory};

use crate::db::batches::{KEYS_AT_ONCE, among};
use crate::db::{Param, Reader, Writer, damaged, params};
use crate::events;
use crate::items::id::ItemId;
use crate::items::select;

/// One that was gone under 0.2.0 has lost its points, and has none.
pub(crate) const MISSING: &str = "items WHERE visibility <> 'gone' AND NOT EXISTS (SELECT 1 FROM courses WHERE item_id = items.id)";

const FEWEST_FOR_A_THREAD: usize = 2000;

pub(crate) fn load(tx: &Reader, ids: &[ItemId]) -> Result<Vec<ShortHistory>> {
    let batches = ids.chunks(KEYS_AT_ONCE).map(|ids| lines(tx, ids));
    if ids.len() < FEWEST_FOR_A_THREAD {
        return decoded(batches, ids.len());
    }
    // Decoding takes as long as reading, so the two go on side by side.
    let (sender, received) = mpsc::channel();
    thread::scope(|scope| {
        let decoder = scope.spawn(|| decoded(received.into_iter(), ids.len()));
        // It stops receiving at the first failure.
        let _ = batches.into_iter().try_for_each(move |it| sender.send(it));
        decoder.join().unwrap_or_else(|panic| resume_unwind(panic))
    })
}

/// One for each item, as it is stored.
fn lines(tx: &Reader, ids: &[ItemId]) -> Result<String> {
    let mut lines = String::new();
    among(ids, |list, params| {
        let sql = format!("SELECT course FROM courses WHERE item_id IN ({list})");
        tx.query(&sql, params, |row| {
            lines.extend([row.take_str()?, "\n"]);
            Ok(())
        })
    })?;
    Ok(lines)
}

fn decoded(
    batches: impl Iterator<Item = Result<String>>,
    count: usize,
) -> Result<Vec<ShortHistory>> {
    let mut all = Vec::with_capacity(count);
    let mut bytes = Vec::new();
    for batch in batches {
        for line in batch?.lines() {
            bytes.clear();
            BASE64.decode_vec(line, &mut bytes).map_err(damaged)?;
            all.push(postcard::from_bytes(&bytes).map_err(damaged)?);
        }
    }
    Ok(all)
}

pub(crate) fn insert<'a>(
    tx: &Writer,
    items: impl Iterator<Item = (ItemId, &'a History)>,
) -> Result<()> {
    let rows =
        items.map(|(id, history)| [Param::of(id), Param::Text(Some(encoded(history).into()))]);
    tx.insert("courses (item_id, course)", rows)
}

pub(crate) fn update(tx: &Writer, id: ItemId, history: &History) -> Result<()> {
    let upsert = "INSERT INTO courses (item_id, course) VALUES ($1, $2)
        ON CONFLICT (item_id) DO UPDATE SET course = $2 WHERE courses.course <> $2";
    tx.execute(upsert, &params![id, encoded(history)])
}

/// Works out those that a migration left missing.
pub(crate) fn fill_in(tx: &Writer) -> Result<()> {
    let missing: Vec<ItemId> = tx.query(
        &format!("SELECT id FROM {MISSING} ORDER BY id"),
        &[],
        |row| row.take(),
    )?;
    for ids in missing.chunks(KEYS_AT_ONCE) {
        let items = among(ids, |list, params| {
            select(tx, &format!("id IN ({list}) ORDER BY id"), params)
        })?;
        insert(tx, ids.iter().copied().zip(&events::attach(tx, items)?))?;
    }
    Ok(())
}

fn encoded(history: &History) -> String {
    let bytes = postcard::to_stdvec(&ShortHistory::of(history));
    BASE64.encode(bytes.expect("every list in a course has a known length"))
}
