//! When items were created, updated, started and finished, without reading their events.

use std::collections::HashMap;

use jiff::Timestamp;
use scrumline_core::{Key, Result};

use crate::db::Reader;
use crate::db::batches::among;

pub struct Times {
    pub created: Timestamp,
    pub updated: Timestamp,
    pub started: Option<Timestamp>,
    pub finished: Option<Timestamp>,
}

pub fn of(tx: &Reader, keys: &[Key]) -> Result<HashMap<Key, Times>> {
    let rows = among(keys, |list, params| {
        let sql = format!(
            "SELECT key, created_at, updated_at, started_at, finished_at FROM items WHERE key IN ({list})"
        );
        tx.query(&sql, params, |row| {
            Ok((
                row.take()?,
                Times {
                    created: row.take()?,
                    updated: row.take()?,
                    started: row.take()?,
                    finished: row.take()?,
                },
            ))
        })
    })?;
    Ok(rows.into_iter().collect())
}
