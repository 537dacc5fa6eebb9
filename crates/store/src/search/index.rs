//! Keeping the search index in step with the record.
//!
//! SQLite's index keeps no copy of the text, so a row is removed by giving its text again.

use std::ops::Range;

use scrumline_core::Result;

use super::vocabulary::{self, Vocabulary};
use crate::db::{Dialect, Entry, LateIndex, Param, Reader, SideIndex, ToParam, Writer, params};
use crate::items::id::ItemId;

/// What is indexed for items and for comments, as `rowid, title, body`.
const ITEMS: &str = "SELECT id, title, labels || ' ' || COALESCE(text, '') FROM items LEFT JOIN descriptions ON item_id = id";
const COMMENTS: &str = "SELECT -id, '', text FROM comments";
const DESCRIBED_ITEMS: &str = "items LEFT JOIN descriptions ON item_id = id";
/// Fewer items than this are indexed as they come.
const MANY_ITEMS: usize = 2000;
/// About what a title, labels and the row itself take.
const BYTES_BESIDE_TEXT: usize = 200;
const BYTES_INDEXED_AT_ONCE: usize = 8 << 20;
/// PostgreSQL refuses the words of a much longer text. Counting letters is slow, so short ones are spared it.
const INDEXED_BODY: &str =
    "CASE WHEN octet_length(body) > 250000 THEN left(body, 250000) ELSE body END";

/// A range of the rows that search covers.
#[derive(Clone, Copy)]
pub(crate) enum Rows {
    Item(ItemId),
    /// The items with this id or a higher one.
    ItemsFrom(ItemId),
    CommentsFrom(i64),
    /// An item's latest comments.
    LastComments(ItemId, usize),
}

/// Runs `work`, which stores about `coming` items. If the store has far fewer, the index is made anew, which is quicker
/// than adding to it. Within `work`, [`catch_up`] must come before any search.
pub(crate) fn adding<T>(tx: &Writer, coming: usize, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = (|| {
        if coming >= MANY_ITEMS && tx.next_id("items")? as usize <= coming / 2 {
            put_off(tx)?;
        }
        let outcome = work()?;
        catch_up(tx).map(|()| outcome)
    })();
    // After a failure the transaction is undone, and the index with it.
    tx.late_index.take();
    outcome
}

/// Makes the index whole, if [`Store::fill`](crate::Store::fill) has put that off. From then on it is kept row by row.
pub fn catch_up(tx: &Writer) -> Result<()> {
    match tx.late_index.take() {
        None => Ok(()),
        Some(LateIndex::AtTheEnd) => tx.seeing_all(|| index_anew(tx)),
        Some(LateIndex::Beside(index)) => match index.finish() {
            Some(built) => tx.replace_search_index(&built),
            None => rebuild(tx),
        },
    }
}

/// Whether this role on PostgreSQL may drop the index and make it again.
fn owns_index(tx: &Reader) -> Result<bool> {
    let owned = "SELECT COUNT(*) FROM pg_class WHERE oid = to_regclass('search_words')
        AND pg_has_role(relowner, 'USAGE') AND has_schema_privilege(relnamespace, 'CREATE')";
    Ok(tx.number(owned, &[])? > 0)
}

/// On PostgreSQL, for a role that owns the index.
pub(super) fn index_anew(tx: &Writer) -> Result<()> {
    tx.run_script("DROP INDEX search_words; DELETE FROM search")?;
    let mut vocabulary = Vocabulary::default();
    for (texts, table) in [(ITEMS, DESCRIBED_ITEMS), (COMMENTS, "comments")] {
        let some = format!(
            "SELECT id, title, {INDEXED_BODY} FROM ({texts} WHERE id >= $1 AND id < $2) AS texts (id, title, body)"
        );
        for ids in batches_of(tx, table)? {
            let entries = tx.query(&some, &params![ids.start, ids.end], Entry::read)?;
            vocabulary.learn(tx, &entries)?;
            let rows = entries.iter().map(|it| (it.rowid, vocabulary.vector(it)));
            tx.insert_search_vectors(rows)?;
        }
    }
    tx.run_script("CREATE INDEX search_words ON search USING GIN (words)")
}

/// Ranges of a table's ids that each hold about as much `text` as is indexed at once.
fn batches_of(tx: &Reader, table: &str) -> Result<Vec<Range<i64>>> {
    let hundreds = format!(
        "SELECT MIN(id), MAX(id), SUM(COALESCE(octet_length(text), 0) + {BYTES_BESIDE_TEXT}) FROM {table} GROUP BY id / 100 ORDER BY 1"
    );
    let mut batches: Vec<Range<i64>> = Vec::new();
    let mut bytes = 0;
    tx.each(&hundreds, &[], |row| {
        let ids = row.take()?..row.take::<i64>()? + 1;
        match batches.last_mut() {
            Some(batch) if bytes < BYTES_INDEXED_AT_ONCE => batch.end = ids.end,
            _ => {
                batches.push(ids);
                bytes = 0;
            }
        }
        row.take().map(|more: usize| bytes += more)
    })?;
    Ok(batches)
}

fn put_off(tx: &Writer) -> Result<()> {
    if tx.dialect() == Dialect::Postgres {
        let may = owns_index(tx)?;
        tx.late_index.replace(may.then_some(LateIndex::AtTheEnd));
        return Ok(());
    }
    let definition = "SELECT sql FROM sqlite_schema WHERE name = 'search'";
    let definition = tx.query_one(definition, &[], |row| row.take())?;
    let index = definition.map(|it| LateIndex::Beside(SideIndex::start(it)));
    tx.late_index.replace(index);
    add_all(tx)
}

/// Indexes everything afresh, as a restored store needs.
pub(crate) fn rebuild(tx: &Writer) -> Result<()> {
    if tx.dialect() == Dialect::Postgres && owns_index(tx)? {
        return index_anew(tx);
    }
    tx.run_script(match tx.dialect() {
        Dialect::Sqlite => "INSERT INTO search (search) VALUES ('delete-all')",
        Dialect::Postgres => "DELETE FROM search",
    })?;
    add_all(tx)
}

fn add_all(tx: &Writer) -> Result<()> {
    add(tx, Rows::ItemsFrom(0))?;
    add(tx, Rows::CommentsFrom(0))
}

/// Indexes rows that have just been written.
pub(crate) fn add(tx: &Writer, rows: Rows) -> Result<()> {
    let (select, params) = rows.select();
    match &mut *tx.late_index.borrow_mut() {
        Some(LateIndex::AtTheEnd) => Ok(()),
        // The index is of every project, whichever the caller may see.
        Some(LateIndex::Beside(index)) => tx.seeing_all(|| {
            tx.each(&select, &params, |row| {
                Entry::read(row).map(|entry| index.add(entry))
            })
        }),
        None => {
            let rows = match tx.dialect() {
                Dialect::Sqlite => format!("(rowid, title, body) {select}"),
                Dialect::Postgres => format!("(rowid, words) {}", words_of(&select)),
            };
            tx.execute(&format!("INSERT INTO search {rows}"), &params)
        }
    }
}

/// What PostgreSQL keeps of some rows.
fn words_of(select: &str) -> String {
    let [title, body] = ["title", INDEXED_BODY].map(vocabulary::vector_of);
    format!(
        "SELECT id, setweight({title}, 'A') || {body} AS words FROM ({select}) AS texts (id, title, body)"
    )
}

/// Forgets rows that are about to be changed or deleted.
pub(crate) fn remove(tx: &Writer, rows: Rows) -> Result<()> {
    catch_up(tx)?;
    let (select, params) = rows.select();
    let old = format!("WITH old (id, title, body) AS ({select})");
    let sql = match tx.dialect() {
        Dialect::Sqlite => {
            format!(
                "{old} INSERT INTO search (search, rowid, title, body) SELECT 'delete', id, title, body FROM old"
            )
        }
        Dialect::Postgres => {
            format!("DELETE FROM search WHERE rowid IN ({old} SELECT id FROM old)")
        }
    };
    tx.execute(&sql, &params)
}

impl Rows {
    fn select(&self) -> (String, Vec<Param<'_>>) {
        match self {
            Self::Item(id) => (format!("{ITEMS} WHERE id = $1"), vec![id.to_param()]),
            Self::ItemsFrom(id) => (
                format!("{ITEMS} WHERE id >= $1 ORDER BY id"),
                vec![id.to_param()],
            ),
            // SQLite's index is quick only when rowids rise.
            Self::CommentsFrom(id) => (
                format!("{COMMENTS} WHERE id >= $1 ORDER BY id DESC"),
                vec![id.to_param()],
            ),
            Self::LastComments(item, count) => (
                format!("{COMMENTS} WHERE item_id = $1 ORDER BY id DESC LIMIT $2"),
                vec![item.to_param(), count.to_param()],
            ),
        }
    }
}
