//! The keys and states of issues in projects that nobody named.

use scrumline_core::team::Glimpse;
use scrumline_core::{Key, Result};

use crate::db::batches::among;
use crate::db::{Json, Reader, Row, Writer, params};

const SELECT: &str = "SELECT key, state, parent, sprints FROM glimpses";

/// Unknown keys are left out.
pub fn of(tx: &Reader, keys: &[Key]) -> Result<Vec<Glimpse>> {
    among(keys, |list, params| {
        tx.query(&format!("{SELECT} WHERE key IN ({list})"), params, from_row)
    })
}

pub fn children_of(tx: &Reader, parents: &[Key]) -> Result<Vec<Glimpse>> {
    among(parents, |list, params| {
        tx.query(
            &format!("{SELECT} WHERE parent IN ({list})"),
            params,
            from_row,
        )
    })
}

pub fn put(tx: &Writer, glimpse: &Glimpse) -> Result<()> {
    tx.execute(
        "INSERT INTO glimpses (key, state, parent, sprints) VALUES ($1, $2, $3, $4)
         ON CONFLICT (key) DO UPDATE SET state = $2, parent = $3, sprints = $4",
        &params![
            glimpse.key,
            Json(&glimpse.state),
            glimpse.parent,
            Json(&glimpse.sprints)
        ],
    )
}

/// Forgets those that we now hold whole, and those that are neither on a board nor under an item.
pub fn prune(tx: &Writer) -> Result<()> {
    tx.execute(
        "DELETE FROM glimpses
         WHERE EXISTS (SELECT 1 FROM items WHERE items.key = glimpses.key AND visibility <> 'gone')
            OR NOT (EXISTS (SELECT 1 FROM board_items WHERE board_items.key = glimpses.key)
                    OR EXISTS (SELECT 1 FROM items WHERE items.key = glimpses.parent))",
        &[],
    )
}

fn from_row(row: &mut Row) -> Result<Glimpse> {
    Ok(Glimpse {
        key: row.take()?,
        state: row.take_json()?,
        parent: row.take()?,
        sprints: row.take_json()?,
    })
}
