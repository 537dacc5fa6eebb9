//! Each item's [`ShortHistory`], kept beside it so that figures over many items need not read their events.

use std::panic::resume_unwind;
use std::sync::{Mutex, mpsc};
use std::thread;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use scrumline_core::{History, Result, ShortHistory};

use crate::db::batches::{KEYS_AT_ONCE, among, each_by_id};
use crate::db::{Param, Reader, Writer, damaged, params};
use crate::events;
use crate::items::id::ItemId;
use crate::items::select;

/// One that was gone under 0.2.0 has lost its points, and has none.
pub(crate) const MISSING: &str = "items WHERE visibility <> 'gone' AND NOT EXISTS (SELECT 1 FROM courses WHERE item_id = items.id)";

const FEWEST_FOR_A_THREAD: usize = 2000;

/// `ids` must rise.
pub(crate) fn load(tx: &Reader, ids: &[ItemId]) -> Result<Vec<ShortHistory>> {
    // Decoding takes longer than reading. Another thread begins with it, and this one joins in once it has read all.
    let (sender, received) = mpsc::channel::<(usize, String)>();
    let received = Mutex::new(received);
    let decode = || {
        let batches = std::iter::from_fn(|| received.lock().ok()?.recv().ok());
        Vec::from_iter(batches.map(|(place, lines)| (place, decoded(&lines))))
    };
    let mut batches = thread::scope(|scope| -> Result<_> {
        let helper = (ids.len() >= FEWEST_FOR_A_THREAD).then(|| scope.spawn(decode));
        for (place, ids) in ids.chunks(KEYS_AT_ONCE).enumerate() {
            let batch = (place, lines(tx, ids)?);
            sender.send(batch).expect("the receiver outlives the scope");
        }
        drop(sender);
        let mut batches = decode();
        if let Some(helper) = helper {
            batches.extend(helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
        }
        Ok(batches)
    })?;
    batches.sort_unstable_by_key(|(place, _)| *place);
    let mut all = Vec::with_capacity(ids.len());
    for (_, batch) in batches {
        all.extend(batch?);
    }
    Ok(all)
}

/// One for each item, as it is stored.
fn lines(tx: &Reader, ids: &[ItemId]) -> Result<String> {
    let mut lines = String::new();
    each_by_id(tx, "item_id", "course FROM courses", ids, |_, row| {
        lines.extend([row.take_str()?, "\n"]);
        Ok(())
    })?;
    Ok(lines)
}

fn decoded(lines: &str) -> Result<Vec<ShortHistory>> {
    let mut bytes = Vec::new();
    let decode = |line| {
        bytes.clear();
        BASE64.decode_vec(line, &mut bytes).map_err(damaged)?;
        postcard::from_bytes(&bytes).map_err(damaged)
    };
    lines.lines().map(decode).collect()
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
