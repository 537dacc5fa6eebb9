//! Matching names in any letter case. Neither database's `LOWER` goes beyond ASCII on our columns.

use std::collections::BTreeSet;

use scrumline_core::{Actor, Result, text};

use crate::db::Reader;

/// No name is longer, and it keeps a statement within the depth that the databases allow.
const MOST_LETTERS: usize = 200;

/// SQL for a column as [`text::folded`] would make it, as far as the letters of `sought` go.
pub(crate) fn folded(column: &str, sought: &str) -> String {
    let lower = text::folded(sought);
    let forms = lower
        .chars()
        .flat_map(char::to_uppercase)
        .chain(sought.chars())
        .chain(lower.contains('σ').then_some('ς'));
    // None of these is ASCII, so none can end the literal that it is put in.
    let letters: BTreeSet<char> = forms
        .filter(|letter| !letter.is_ascii() && letter.is_alphabetic())
        .collect();
    let changed = letters
        .into_iter()
        .map(|letter| (letter.to_string(), text::folded(&letter.to_string())))
        .filter(|(from, to)| from != to);
    changed
        .take(MOST_LETTERS)
        .fold(format!("LOWER({column})"), |sql, (from, to)| {
            format!("REPLACE({sql}, '{from}', '{to}')")
        })
}

/// Each way in which `actor` is written as the assignee of open work.
pub(crate) fn spellings(tx: &Reader, actor: &Actor) -> Result<Vec<Actor>> {
    let mut holders = holders(tx)?;
    holders.retain(|holder| holder.is(actor));
    Ok(holders)
}

/// The assignees of open work.
pub(crate) fn holders(tx: &Reader) -> Result<Vec<Actor>> {
    // Steps through the index from one assignee to the next, however many items each has.
    let first =
        "SELECT MIN(assignee) FROM items WHERE finished_at IS NULL AND assignee IS NOT NULL";
    let sql = format!(
        "WITH RECURSIVE holders (holder) AS (
            {first} UNION ALL SELECT ({first} AND assignee > holder) FROM holders WHERE holder IS NOT NULL
         ) SELECT holder FROM holders WHERE holder IS NOT NULL"
    );
    tx.query(&sql, &[], |row| row.take_json())
}
