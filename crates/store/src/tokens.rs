//! Access tokens, known only by their hashes.

use jiff::Timestamp;
use scrumline_core::token::Token;
use scrumline_core::{ActorKind, Result, Scope, Sight};

use crate::db::{Json, Reader, Row, Writer, params};

const LIVE: &str =
    "SELECT id, name, kind, scope, sight, created_at FROM tokens WHERE revoked_at IS NULL";

pub fn add(
    tx: &Writer,
    hash: &str,
    name: &str,
    kind: ActorKind,
    scope: Scope,
    only: &Sight,
    now: Timestamp,
) -> Result<Token> {
    let id = tx.next_id("tokens")? as u32;
    tx.execute(
        "INSERT INTO tokens (id, hash, name, kind, scope, sight, created_at) VALUES ($1, $2, $3, $4, $5, $6, $7)",
        &params![id, hash, name, kind, scope, Json(only), now],
    )?;
    Ok(Token {
        id,
        name: name.to_owned(),
        kind,
        scope,
        only: only.clone(),
        created_at: now,
    })
}

/// Those not revoked, oldest first.
pub fn live(tx: &Reader) -> Result<Vec<Token>> {
    tx.query(&format!("{LIVE} ORDER BY id"), &[], read)
}

/// None if it is unknown or revoked.
pub fn with_hash(tx: &Reader, hash: &str) -> Result<Option<Token>> {
    tx.query_one(&format!("{LIVE} AND hash = $1"), &params![hash], read)
}

pub fn revoke(tx: &Writer, id: u32, now: Timestamp) -> Result<()> {
    tx.execute(
        "UPDATE tokens SET revoked_at = $2 WHERE id = $1",
        &params![id, now],
    )
}

fn read(row: &mut Row) -> Result<Token> {
    Ok(Token {
        id: row.take()?,
        name: row.take()?,
        kind: row.take()?,
        scope: row.take()?,
        only: row.take_json()?,
        created_at: row.take()?,
    })
}
