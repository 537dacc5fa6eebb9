//! Full-text search: the one capability whose statements differ between the databases.

mod index;
mod vocabulary;

use std::collections::{HashMap, HashSet};

use scrumline_core::{Item, Result, text};

pub use self::index::catch_up;
pub(crate) use self::index::{Rows, add, adding, rebuild, remove};
use crate::db::batches::among;
use crate::db::{Dialect, Reader, params};
use crate::items::id::ItemId;
use crate::items::select;
use crate::names;
use crate::work::Work;

/// The item that a row of `search` belongs to.
const ITEM: &str = "CASE WHEN search.rowid > 0 THEN search.rowid ELSE (SELECT item_id FROM comments WHERE id = -search.rowid) END";
const MOST_WORDS: usize = 32;
const APOSTROPHES: [char; 2] = ['\'', '’'];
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
    let work = work.into();
    let within = format!(" AND project = '{}'{}", work.project, work.and_is_teams());
    find_within(tx, &within, query, most)
}

/// As [`find`], in every project that the caller may see.
pub fn find_anywhere(tx: &Reader, query: &str, most: usize) -> Result<Vec<Item>> {
    find_within(tx, "", query, most)
}

/// `within` follows a condition on `items`.
fn find_within(tx: &Reader, within: &str, query: &str, most: usize) -> Result<Vec<Item>> {
    assert!(tx.late_index.borrow().is_none(), "`catch_up` comes first");
    let words = runs_of(query, char::is_alphanumeric);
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
    let mut found = matching(tx, within, &terms(whole), most)?;
    if found.is_empty() {
        found = matching(tx, within, &terms(beginning), most)?;
    }
    // From Thai on, many scripts are written without spaces, and so have no words to index.
    let is_unspaced = words.iter().any(|word| word.contains(|c| c >= '\u{e00}'));
    // The index has "run" for "running", and so nothing that begins with "runn". PostgreSQL's lacks "can't".
    let is_prose = |c: char| c.is_alphabetic() || c == ' ' || APOSTROPHES.contains(&c);
    if is_unspaced || (found.is_empty() && query.chars().all(is_prose)) {
        let others: &[_] = if is_unspaced {
            &["descriptions", "comments"]
        } else {
            &[]
        };
        let mut more = holding(tx, within, query, others, most)?;
        more.retain(|item| !found.contains(item));
        found.extend(more);
        found.truncate(most);
    }
    Ok(found)
}

fn runs_of(query: &str, is_part: impl Fn(char) -> bool) -> Vec<&str> {
    let runs = query.split(|c| !is_part(c));
    let runs = runs.map(|run| run.trim_matches(APOSTROPHES));
    runs.filter(|run| !run.is_empty())
        .take(MOST_WORDS)
        .collect()
}

/// With no index: the items that have the query's runs of letters, in order, in their title or a text of the `other_tables`.
fn holding(
    tx: &Reader,
    within: &str,
    query: &str,
    other_tables: &[&str],
    most: usize,
) -> Result<Vec<Item>> {
    let words = runs_of(query, |c| c.is_alphanumeric() || APOSTROPHES.contains(&c));
    let sought = format!("%{}%", words.join("%")).replace(APOSTROPHES, "_");
    let [title, text] = ["title", "text"].map(|column| names::folded(column, &sought));
    let in_table = |table| format!(" OR id IN (SELECT item_id FROM {table} WHERE {text} LIKE $1)");
    let sql = format!(
        "visibility <> 'gone' AND ({title} LIKE $1{}){within} ORDER BY project, number LIMIT $2",
        String::from_iter(other_tables.iter().map(in_table)),
    );
    let found = select(tx, &sql, &params![text::folded(&sought), most])?;
    Ok(found.into_iter().map(|(_, item)| item).collect())
}

fn matching(tx: &Reader, within: &str, terms: &str, most: usize) -> Result<Vec<Item>> {
    let is_ours = format!("(SELECT 1 FROM items WHERE id = {ITEM}{within}) = 1");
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
        let hits: Vec<(i64, ItemId)> = tx.query(&sql, &params![terms, below], |row| {
            Ok((row.take()?, row.take()?))
        })?;
        let mut unseen = hits.iter().map(|hit| hit.1).filter(|id| seen.insert(*id));
        loop {
            let best = Vec::from_iter(unseen.by_ref().take(most - found.len()));
            if best.is_empty() {
                break;
            }
            found.extend(still_there(tx, &best)?);
        }
        match hits.iter().map(|hit| hit.0).min() {
            Some(oldest) if hits.len() == RANKED_AT_ONCE && found.len() < most => below = oldest,
            _ => return Ok(found),
        }
    }
}

/// In the order given.
fn still_there(tx: &Reader, ids: &[ItemId]) -> Result<Vec<Item>> {
    let items = among(ids, |list, params| {
        select(
            tx,
            &format!("id IN ({list}) AND visibility <> 'gone'"),
            params,
        )
    })?;
    let mut items = HashMap::<_, _>::from_iter(items);
    Ok(ids.iter().filter_map(|id| items.remove(id)).collect())
}
