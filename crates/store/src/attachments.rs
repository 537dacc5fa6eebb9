//! Files attached to items. Several with one name are its versions, numbered from 1, and all are kept.

use jiff::Timestamp;
use scrumline_core::{Actor, Key, Result};

use crate::db::{Json, Reader, Writer, params};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Attachment {
    pub name: String,
    pub at: Timestamp,
    pub author: Actor,
    pub size: usize,
}

/// An attachment's place among those of its name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stored {
    pub file: Attachment,
    pub version: usize,
    pub is_latest: bool,
    id: i64,
}

pub fn add(tx: &Writer, key: &Key, attachment: &Attachment, base64: &str) -> Result<()> {
    let Attachment {
        name,
        at,
        author,
        size,
    } = attachment;
    tx.execute(
        "INSERT INTO attachments (id, key, name, at, author, size, content) VALUES ($1, $2, $3, $4, $5, $6, $7)",
        &params![tx.next_id("attachments")?, key, name, at, Json(author), size, base64],
    )
}

/// Oldest first.
pub fn of_item(tx: &Reader, key: &Key) -> Result<Vec<Stored>> {
    tx.query(
        "SELECT name, at, author, size, ROW_NUMBER() OVER (PARTITION BY name ORDER BY id), MAX(id) OVER (PARTITION BY name), id
         FROM attachments WHERE key = $1 ORDER BY id",
        &params![key],
        |row| {
            let file = Attachment {
                name: row.take()?,
                at: row.take()?,
                author: row.take_json()?,
                size: row.take()?,
            };
            let (version, latest, id): (usize, i64, i64) = (row.take()?, row.take()?, row.take()?);
            Ok(Stored { file, version, is_latest: id == latest, id })
        },
    )
}

/// In base64.
pub fn content(tx: &Reader, stored: &Stored) -> Result<Option<String>> {
    tx.query_one(
        "SELECT content FROM attachments WHERE id = $1",
        &params![stored.id],
        |row| row.take(),
    )
}
