//! The answers to recent writes, so that one which is sent again is not made again.

use jiff::Timestamp;
use scrumline_core::Result;

use crate::db::{Reader, Writer, params};

pub enum Receipt {
    /// The write has begun, and is either still going on or was cut short.
    Pending,
    Answered(String),
}

pub fn get(tx: &Reader, request: &str) -> Result<Option<Receipt>> {
    tx.query_one(
        "SELECT answer FROM receipts WHERE request = $1",
        &params![request],
        |row| {
            Ok(row
                .take::<Option<String>>()?
                .map_or(Receipt::Pending, Receipt::Answered))
        },
    )
}

/// Fails if the request has one already. With no answer it is pending.
pub fn add(tx: &Writer, request: &str, answer: Option<&str>, at: Timestamp) -> Result<()> {
    tx.insert(
        "receipts (request, answer, at)",
        [params![request, answer, at]],
    )
}

pub fn remove(tx: &Writer, request: &str) -> Result<()> {
    tx.execute("DELETE FROM receipts WHERE request = $1", &params![request])
}

pub fn remove_before(tx: &Writer, time: Timestamp) -> Result<()> {
    tx.execute("DELETE FROM receipts WHERE at < $1", &params![time])
}
