//! Full-text search: the one capability whose statements differ between the databases.
//!
//! SQLite's index keeps no copy of the text, so a row is removed by giving its text again.

use std::collections::HashSet;

use scrumline_core::{Item, Result, text};

use crate::db::{Dialect, Param, Reader, ToParam, Writer, params};
use crate::items::id::ItemId;
use crate::items::select;
use crate::names;
use crate::work::Work;

/// What is indexed for items and for comments, as `rowid, title, body`.
const ITEMS: &str = "SELECT id, title, labels || ' ' || COALESCE(text, '') FROM items LEFT JOIN descriptions ON item_id = id";
const COMMENTS: &str = "SELECT -id, '', text FROM comments";
/// The item that a row of `search` belongs to.
const ITEM: &str = "CASE WHEN search.rowid > 0 THEN search.rowid ELSE (SELECT item_id FROM comments WHERE id = -search.rowid) END";
const MOST_WORDS: usize = 32;
/// Ranking costs as much as there are hits, so a very common word ranks the newest items first.
const RANKED_AT_ONCE: usize = 2000;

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

/// Indexes everything afresh, as a restored store needs.
pub(crate) fn rebuild(tx: &Writer) -> Result<()> {
    tx.run_script(match tx.dialect() {
        Dialect::Sqlite => "INSERT INTO search (search) VALUES ('delete-all')",
        Dialect::Postgres => "DELETE FROM search",
    })?;
    add(tx, Rows::ItemsFrom(0))?;
    add(tx, Rows::CommentsFrom(0))
}

/// Indexes rows that have just been written.
pub(crate) fn add(tx: &Writer, rows: Rows) -> Result<()> {
    let (select, params) = rows.select();
    tx.execute(
        &format!("INSERT INTO search (rowid, title, body) {select}"),
        &params,
    )
}

/// Forgets rows that are about to be changed or deleted.
pub(crate) fn remove(tx: &Writer, rows: Rows) -> Result<()> {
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
