//! Full-text search: the one capability whose statements differ between the databases.

mod index;
mod vocabulary;

use std::collections::HashSet;

use scrumline_core::{Item, Result, text};

pub use self::index::catch_up;
pub(crate) use self::index::{Rows, add, adding, rebuild, remove};
use crate::db::{Dialect, Reader, params};
use crate::items::id::ItemId;
use crate::items::select;
use crate::names;
use crate::work::Work;

/// The item that a row of `search` belongs to.
const ITEM: &str = "CASE WHEN search.rowid > 0 THEN search.rowid ELSE (SELECT item_id FROM comments WHERE id = -search.rowid) END";
const MOST_WORDS: usize = 32;
/// Ranking costs as much as there are hits, so a very common word ranks the newest items first.
const RANKED_AT_ONCE: usize = 2000;

/// The best `most` items whose own text, or one of whose comments, holds every word of `query`.
/// If there are none, words may match as beginnings, and after that as any part of a title.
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
    let is_unspaced = words.iter().any(|word| word.contains(|c| c >= '\u{e00}'));
    // The index has "run" for "running", and so nothing that begins with "runn".
    let may_pass_a_stem = found.is_empty() && query.chars().all(|c| c.is_alphabetic() || c == ' ');
    if is_unspaced || may_pass_a_stem {
        let others: &[_] = if is_unspaced {
            &["descriptions", "comments"]
        } else {
            &[]
        };
        let mut more = holding(tx, work, &words, others, most)?;
        more.retain(|item| !found.contains(item));
        found.extend(more);
        found.truncate(most);
    }
    Ok(found)
}

/// With no index: the items that have these runs of letters, in order, in their title or a text of the `other_tables`.
fn holding(
    tx: &Reader,
    work: Work,
    words: &[&str],
    other_tables: &[&str],
    most: usize,
) -> Result<Vec<Item>> {
    let sought = format!("%{}%", words.join("%"));
    let [title, text] = ["title", "text"].map(|column| names::folded(column, &sought));
    let in_table = |table| format!(" OR id IN (SELECT item_id FROM {table} WHERE {text} LIKE $2)");
    let sql = format!(
        "project = $1 AND visibility <> 'gone' AND ({title} LIKE $2{}){} ORDER BY number LIMIT $3",
        String::from_iter(other_tables.iter().map(in_table)),
        work.and_is_teams()
    );
    let found = select(
        tx,
        &sql,
        &params![work.project, text::folded(&sought), most],
    )?;
    Ok(found.into_iter().map(|(_, item)| item).collect())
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
