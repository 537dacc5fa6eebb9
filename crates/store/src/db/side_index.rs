//! SQLite's search index, built by another thread in a temporary database while the store's own rows are written.
//!
//! A connection does one thing at a time, and indexing the words is half of all that an import asks of it.

use std::mem::take;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

use rusqlite::{Connection, params_from_iter};
use scrumline_core::Result;

use super::value::Row;

/// The tables in which FTS5 keeps an index that has no copy of the text.
const TABLES: [&str; 3] = ["search_data", "search_idx", "search_docsize"];
/// Each batch becomes one piece of the index.
const BYTES_AT_ONCE: usize = 2 << 20;
/// Twice FTS5's usual number, so that each word is copied less often.
const PIECES_MERGED_AT_ONCE: usize = 8;
/// This moves all pieces to a level above the rest, and later writes each do a little of the merge. Among those writes' own
/// pieces, they would be merged at once by one of them.
const BEGIN_MERGING_ALL: &str = "INSERT INTO search (search, rank) VALUES ('merge', -1)";
/// FTS5 writes out what it holds in memory at a savepoint, and forgets what it has read at a rollback.
const FORGET: &str = "SAVEPOINT forget; INSERT INTO search (search) VALUES ('flush'); ROLLBACK TO forget; RELEASE forget";

pub(crate) struct SideIndex {
    batch: Vec<Entry>,
    bytes: usize,
    batches: SyncSender<Vec<Entry>>,
    builder: JoinHandle<rusqlite::Result<Connection>>,
}

pub(crate) struct Entry {
    pub rowid: i64,
    pub title: String,
    pub body: String,
}

impl Entry {
    pub fn read(row: &mut Row) -> Result<Self> {
        Ok(Self {
            rowid: row.take()?,
            title: row.take()?,
            body: row.take()?,
        })
    }
}

/// A finished one.
pub(crate) struct Built(Connection);

impl SideIndex {
    /// `definition` is the statement that made the store's own.
    pub fn start(definition: String) -> Self {
        let (batches, received) = sync_channel(PIECES_MERGED_AT_ONCE);
        Self {
            batch: Vec::new(),
            bytes: 0,
            batches,
            builder: thread::spawn(move || build(&definition, received)),
        }
    }

    pub fn add(&mut self, entry: Entry) {
        self.bytes += entry.title.len() + entry.body.len();
        self.batch.push(entry);
        if self.bytes >= BYTES_AT_ONCE {
            self.send();
        }
    }

    /// `None` if it could not be built, as when the temporary folder has no room.
    pub fn finish(mut self) -> Option<Built> {
        self.send();
        drop(self.batches);
        self.builder.join().ok()?.ok().map(Built)
    }

    fn send(&mut self) {
        self.bytes = 0;
        // If the builder has failed, `finish` says so.
        let _ = self.batches.send(take(&mut self.batch));
    }
}

impl Built {
    /// Puts it in the place of a store's index, within the transaction that is open there.
    pub(super) fn copy_into(&self, store: &Connection) -> rusqlite::Result<()> {
        store.execute_batch(FORGET)?;
        for table in TABLES {
            store.execute(&format!("DELETE FROM {table}"), [])?;
            let mut select = self.0.prepare(&format!("SELECT * FROM {table}"))?;
            let width = select.column_count();
            let places = vec!["?"; width].join(", ");
            let mut insert = store.prepare(&format!("INSERT INTO {table} VALUES ({places})"))?;
            let mut rows = select.query([])?;
            while let Some(row) = rows.next()? {
                let values = (0..width).map(|column| row.get_ref_unwrap(column));
                insert.execute(params_from_iter(values))?;
            }
        }
        store.execute_batch(FORGET)
    }
}

fn build(definition: &str, batches: Receiver<Vec<Entry>>) -> rusqlite::Result<Connection> {
    // A database with no name is a temporary file that nothing else can open, and that goes with its connection.
    let db = Connection::open("")?;
    let room = 2 * BYTES_AT_ONCE;
    db.execute_batch(&format!(
        "PRAGMA page_size = 65536; PRAGMA journal_mode = OFF; {definition};
         INSERT INTO search (search, rank) VALUES ('hashsize', {room}), ('automerge', 0), ('crisismerge', {PIECES_MERGED_AT_ONCE});
         BEGIN"
    ))?;
    let mut insert = db.prepare("INSERT INTO search (rowid, title, body) VALUES (?, ?, ?)")?;
    let mut add = |Entry { rowid, title, body }| insert.execute((rowid, title, body)).map(drop);
    let mut last = None;
    for mut batch in batches {
        last = last.or_else(|| batch.pop());
        // The index begins a new piece whenever a rowid falls.
        batch.sort_unstable_by_key(|entry| entry.rowid);
        batch.into_iter().try_for_each(&mut add)?;
    }
    // FTS5 moves no pieces that are all on one level. With a merge begun and one more piece, they never are.
    db.execute_batch(BEGIN_MERGING_ALL)?;
    last.map_or(Ok(()), add)?;
    db.execute_batch(BEGIN_MERGING_ALL)?;
    drop(insert);
    db.execute_batch("COMMIT")?;
    Ok(db)
}

#[cfg(test)]
mod tests {
    use super::*;

    const DEFINITION: &str = "CREATE VIRTUAL TABLE search USING fts5 (title, body, content = '')";

    #[test]
    fn no_later_write_has_to_merge_it_all() {
        let entry = |rowid: i64| Entry {
            rowid,
            title: String::new(),
            body: String::from_iter((0..100).map(|word| format!("w{} ", rowid * 31 + word))),
        };
        let (batches, received) = sync_channel(PIECES_MERGED_AT_ONCE);
        // Rowids fall from each batch to the next, so each is a piece. They are too few to have been merged.
        for batch in (1..PIECES_MERGED_AT_ONCE as i64).rev() {
            let rowids = batch * 1500..(batch + 1) * 1500;
            batches.send(rowids.map(entry).collect()).unwrap();
        }
        drop(batches);
        let store = Connection::open_in_memory().unwrap();
        store.execute_batch(DEFINITION).unwrap();
        let built = Built(build(DEFINITION, received).unwrap());
        built.copy_into(&store).unwrap();

        let count = |sql| {
            store
                .query_row(sql, [], |row| row.get::<_, i64>(0))
                .unwrap()
        };
        let pages = count("SELECT COUNT(*) FROM search_data");
        for rowid in 1..=300 {
            let before = count("SELECT total_changes()");
            let insert = "INSERT INTO search (rowid, body) VALUES (?, 'w50000')";
            store.execute(insert, [rowid]).unwrap();
            let changed = count("SELECT total_changes()") - before;
            assert!(
                changed < pages,
                "write {rowid} changed {changed} of {pages} pages"
            );
        }
        assert_eq!(count("SELECT COUNT(*) FROM search ('w50000')"), 303);
    }
}
