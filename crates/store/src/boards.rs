//! The boards at a mirror's source, and which items each shows.

use std::collections::BTreeSet;

use scrumline_core::team::{Board, BoardId};
use scrumline_core::{Key, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::db::{Json, Param, Reader, Writer, params};

/// In order of id.
pub fn all(tx: &Reader) -> Result<Vec<Board>> {
    tx.query("SELECT board FROM boards ORDER BY id", &[], |row| {
        row.take_json()
    })
}

pub fn put(tx: &Writer, board: &Board) -> Result<()> {
    let upsert = "INSERT INTO boards (id, board) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET board = $2 WHERE boards.board <> $2";
    tx.execute(upsert, &params![board.id.0, Json(board)])
}

pub fn remove(tx: &Writer, board: BoardId) -> Result<()> {
    tx.execute(
        "DELETE FROM board_items WHERE board_id = $1",
        &params![board.0],
    )?;
    tx.execute("DELETE FROM boards WHERE id = $1", &params![board.0])
}

pub fn members(tx: &Reader, board: BoardId) -> Result<BTreeSet<Key>> {
    let keys = tx.query(
        "SELECT key FROM board_items WHERE board_id = $1",
        &params![board.0],
        |row| row.take(),
    )?;
    Ok(keys.into_iter().collect())
}

/// Writes only what differs.
pub fn set_members(tx: &Writer, board: BoardId, keys: &BTreeSet<Key>) -> Result<()> {
    let stored = members(tx, board)?;
    for key in stored.difference(keys) {
        tx.execute(
            "DELETE FROM board_items WHERE board_id = $1 AND key = $2",
            &params![board.0, key],
        )?;
    }
    let row = |key: &Key| {
        [
            Param::Integer(Some(board.0)),
            Param::Text(Some(key.to_string().into())),
            Param::Text(Some(key.project().to_string().into())),
        ]
    };
    tx.insert(
        "board_items (board_id, key, project)",
        keys.difference(&stored).map(row),
    )
}

/// What the source's reader has noted of each board, in order of id.
pub fn notes<T: DeserializeOwned>(tx: &Reader) -> Result<Vec<T>> {
    tx.query(
        "SELECT notes FROM boards WHERE notes IS NOT NULL ORDER BY id",
        &[],
        |row| row.take_json(),
    )
}

/// The board must be stored.
pub fn put_notes(tx: &Writer, board: BoardId, notes: &impl Serialize) -> Result<()> {
    tx.execute(
        "UPDATE boards SET notes = $2 WHERE id = $1",
        &params![board.0, Json(notes)],
    )
}
