//! The latest snooze of each item that has had one.

use jiff::civil::Date;
use scrumline_core::snooze::Snooze;
use scrumline_core::{Key, Result};

use crate::db::{Json, Reader, Row, Writer, params};

const SELECT: &str = "SELECT key, last_day, note, actor, at FROM snoozes";

/// Those that last until `day` or longer, soonest to end first.
pub fn since(tx: &Reader, day: Date) -> Result<Vec<Snooze>> {
    tx.query(
        &format!("{SELECT} WHERE last_day >= $1 ORDER BY last_day, key"),
        &params![day],
        from_row,
    )
}

pub fn get(tx: &Reader, key: &Key) -> Result<Option<Snooze>> {
    tx.query_one(&format!("{SELECT} WHERE key = $1"), &params![key], from_row)
}

pub fn put(tx: &Writer, snooze: &Snooze) -> Result<()> {
    tx.execute(
        "INSERT INTO snoozes (key, last_day, note, actor, at) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (key) DO UPDATE SET last_day = $2, note = $3, actor = $4, at = $5",
        &params![
            snooze.key,
            snooze.until,
            snooze.note,
            Json(&snooze.by),
            snooze.at
        ],
    )
}

pub fn remove(tx: &Writer, key: &Key) -> Result<()> {
    tx.execute("DELETE FROM snoozes WHERE key = $1", &params![key])
}

fn from_row(row: &mut Row) -> Result<Snooze> {
    Ok(Snooze {
        key: row.take()?,
        until: row.take()?,
        note: row.take()?,
        by: row.take_json()?,
        at: row.take()?,
    })
}
