//! Who was mentioned where, and whether they have read it.

use scrumline_core::mention::{Mention, Recipient};
use scrumline_core::{Actor, Result, text};

use crate::db::{Json, Reader, Writer, params};

const THEIRS: &str = "recipient = $1 AND (recipient_kind IS NULL OR recipient_kind = $2)";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stored {
    /// A later mention has a higher one.
    pub id: u32,
    pub mention: Mention,
    pub is_read: bool,
}

pub fn add(tx: &Writer, mention: &Mention, whom: &Recipient) -> Result<()> {
    let Mention {
        key,
        comment,
        by,
        at,
    } = mention;
    tx.execute(
        "INSERT INTO mentions (id, recipient, recipient_kind, key, comment, actor, at, is_read)
         VALUES ($1, $2, $3, $4, $5, $6, $7, 0)",
        &params![
            tx.next_id("mentions")?,
            whom.name,
            whom.kind,
            *key,
            *comment,
            Json(by),
            *at
        ],
    )
}

/// All that are unread, and the latest `most_read` of the others. Newest first.
pub fn of(tx: &Reader, whom: &Actor, most_read: usize) -> Result<Vec<Stored>> {
    let name = text::folded(&whom.name);
    let mut all = Vec::new();
    for (is_read, most) in [(false, usize::MAX), (true, most_read)] {
        let sql = format!(
            "SELECT id, key, comment, actor, at FROM mentions WHERE {THEIRS} AND is_read = $3 ORDER BY id DESC LIMIT $4"
        );
        all.extend(
            tx.query(&sql, &params![name, whom.kind, is_read, most], |row| {
                Ok(Stored {
                    id: row.take()?,
                    mention: Mention {
                        key: row.take()?,
                        comment: row.take()?,
                        by: row.take_json()?,
                        at: row.take()?,
                    },
                    is_read,
                })
            })?,
        );
    }
    all.sort_by_key(|stored| std::cmp::Reverse(stored.id));
    Ok(all)
}

pub fn count_unread(tx: &Reader, whom: &Actor) -> Result<usize> {
    let sql = format!("SELECT COUNT(*) FROM mentions WHERE {THEIRS} AND is_read = 0");
    let name = text::folded(&whom.name);
    Ok(tx.number(&sql, &params![name, whom.kind])? as usize)
}

pub fn mark(tx: &Writer, id: u32, is_read: bool) -> Result<()> {
    tx.execute(
        "UPDATE mentions SET is_read = $2 WHERE id = $1",
        &params![id, is_read],
    )
}
