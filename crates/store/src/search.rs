//! Full-text search: the one capability whose statements differ between the databases.
//!
//! SQLite's index keeps no copy of the text, so a row is removed by giving its text again.

use std::collections::HashSet;

use scrumline_core::{Item, Result, text};

use crate::db::{Dialect, Entry, LateIndex, Param, Reader, SideIndex, ToParam, Writer, params};
use crate::items::id::ItemId;
use crate::items::select;
use crate::names;
use crate::work::Work;

/// What is indexed for items and for comments, as `rowid, title, body`.
const ITEMS: &str = "SELECT id, title, labels || ' ' || COALESCE(text, '') FROM items LEFT JOIN descriptions ON item_id = id";
const COMMENTS: &str = "SELECT -id, '', text FROM comments";
/// The item that a row of `search` belongs to.
const ITEM: &str = "CASE WHEN search.rowid > 0 THEN search.rowid ELSE (SELECT item_id FROM comments WHERE id = -search.rowid) END";
/// Whether this role on PostgreSQL may drop the index and make it again.
const OWNS_INDEX: &str = "SELECT COUNT(*) FROM pg_class WHERE oid = to_regclass('search_words')
    AND pg_has_role(relowner, 'USAGE') AND has_schema_privilege(relnamespace, 'CREATE')";
const MOST_WORDS: usize = 32;
/// Ranking costs as much as there are hits, so a very common word ranks the newest items first.
const RANKED_AT_ONCE: usize = 2000;
/// Fewer items than this are indexed as they come.
const MANY_ITEMS: usize = 2000;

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

/// The best `most` items whose own text, or one of whose comments, holds every word of `query`.
/// If there are none, words may match as beginnings.
pub fn find<'a>(
    tx: &Reader,
    work: impl Into<Work<'a>>,
    query: &str,
    most: usize,
) -> Result<Vec<Item>> {
    assert!(tx.late_index.borrow().is_none(), "`catch_up` comes first");
    let work = work.into();
    let words: Vec<&str> = query
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(MOST_WORDS)
        .collect();
    if words.is_empty() {
        return Ok(Vec::new());
    }
    let (whole, beginning, and) = match tx.dialect() {
        Dialect::Sqlite => ("\"_\"", "\"_\"*", " "),
        Dialect::Postgres => ("_", "_:*", " & "),
    };
    let terms = |form: &str| {
        words
            .iter()
            .map(|word| form.replace('_', word))
            .collect::<Vec<_>>()
            .join(and)
    };
    let mut found = matching(tx, work, &terms(whole), most)?;
    if found.is_empty() {
        found = matching(tx, work, &terms(beginning), most)?;
    }
    // From Thai on, many scripts are written without spaces, and so have no words to index.
    if words.iter().any(|word| word.contains(|c| c >= '\u{e00}')) {
        let sought = format!("%{}%", words.join("%"));
        let pattern = text::folded(&sought);
        let [title, body] = ["title", "text"].map(|column| names::folded(column, &sought));
        let in_text = format!(
            "({title} LIKE $2 OR id IN (SELECT item_id FROM descriptions WHERE {body} LIKE $2))"
        );
        let is_teams = work.and_is_teams();
        let sql = format!(
            "project = $1 AND visibility <> 'gone' AND {in_text}{is_teams} ORDER BY number LIMIT $3"
        );
        let more = select(tx, &sql, &params![work.project, pattern, most])?
            .into_iter()
            .map(|(_, item)| item);
        let more: Vec<_> = more.filter(|item| !found.contains(item)).collect();
        found.extend(more);
        found.truncate(most);
    }
    Ok(found)
}

fn matching(tx: &Reader, work: Work, terms: &str, most: usize) -> Result<Vec<Item>> {
    let is_ours = format!(
        "(SELECT project FROM items WHERE id = {ITEM}{}) = $3",
        work.and_is_teams()
    );
    let newest = match tx.dialect() {
        Dialect::Sqlite => {
            format!(
                "SELECT rowid, rank FROM search WHERE search MATCH $1 AND rowid < $2 AND {is_ours} ORDER BY rowid DESC"
            )
        }
        // Without the offset, every hit would be looked up and ranked before the newest were chosen.
        Dialect::Postgres => format!(
            "SELECT rowid, -ts_rank(words, terms) AS rank FROM (
                SELECT rowid, words, terms FROM search, to_tsquery('english', $1) AS terms
                WHERE words @@ terms AND rowid < $2 ORDER BY rowid DESC OFFSET 0
             ) AS search WHERE {is_ours} ORDER BY rowid DESC"
        ),
    };
    let sql = format!(
        "SELECT rowid, {ITEM} FROM ({newest} LIMIT {RANKED_AT_ONCE}) AS search ORDER BY rank, rowid"
    );
    let mut seen = HashSet::new();
    let mut found = Vec::new();
    let mut below = i64::MAX;
    loop {
        let hits: Vec<(i64, ItemId)> =
            tx.query(&sql, &params![terms, below, work.project], |row| {
                Ok((row.take()?, row.take()?))
            })?;
        for &(hit, id) in &hits {
            if found.len() == most {
                return Ok(found);
            }
            below = below.min(hit);
            if seen.insert(id) {
                found.extend(
                    select(tx, "id = $1 AND visibility <> 'gone'", &params![id])?
                        .pop()
                        .map(|(_, item)| item),
                );
            }
        }
        if hits.len() < RANKED_AT_ONCE {
            return Ok(found);
        }
    }
}

/// Runs `work`, which stores about `coming` items. If the store has far fewer, the index is made anew, which is quicker
/// than adding to it. Within `work`, [`catch_up`] must come before any search.
pub fn adding<T>(tx: &Writer, coming: usize, work: impl FnOnce() -> Result<T>) -> Result<T> {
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

/// Makes the index whole, if [`adding`] has put that off. From then on it is kept row by row.
pub fn catch_up(tx: &Writer) -> Result<()> {
    match tx.late_index.take() {
        None => Ok(()),
        // The server shares the work of filling a new table among its processors, but not that of an insert.
        Some(LateIndex::AtTheEnd) => tx.run_script(&format!(
            "CREATE UNLOGGED TABLE scrumline_words AS {};
             DROP INDEX search_words; DELETE FROM search; INSERT INTO search (rowid, words) TABLE scrumline_words;
             DROP TABLE scrumline_words; CREATE INDEX search_words ON search USING GIN (words)",
            words_of(&format!("{ITEMS} UNION ALL {COMMENTS}"))
        )),
        Some(LateIndex::Beside(index)) => match index.finish() {
            Some(built) => tx.replace_search_index(&built),
            None => rebuild(tx),
        },
    }
}

fn put_off(tx: &Writer) -> Result<()> {
    if tx.dialect() == Dialect::Postgres {
        let may = tx.number(OWNS_INDEX, &[])? > 0;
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
                index.add(Entry {
                    rowid: row.take()?,
                    title: row.take()?,
                    body: row.take()?,
                });
                Ok(())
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

/// What PostgreSQL keeps of some rows. Our columns' own collation knows no punctuation beyond ASCII.
fn words_of(select: &str) -> String {
    let [title, body] = ["title", "left(body, 250000)"].map(|text| {
        format!("to_tsvector('english', regexp_replace({text} COLLATE \"default\", '[[:punct:]]', ' ', 'g'))")
    });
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
