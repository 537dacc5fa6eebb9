//! One-time links, and the browsers that are logged in. A login lends a browser one token's identity.

use jiff::Timestamp;
use scrumline_core::token::LoginLink;
use scrumline_core::{Result, Scope, Sight};

use crate::db::{Json, Reader, Row, Writer, params};

/// A link, with what is never shown of it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoredLink {
    pub link: LoginLink,
    pub hash: String,
    /// Set if it lends the token that made it, and so ends with that token.
    pub token_hash: Option<String>,
}

const UNUSED: &str =
    "SELECT hash, name, scope, sight, expires_at, token_hash FROM login_links WHERE expires_at > $1
    AND (token_hash IS NULL OR token_hash IN (SELECT hash FROM tokens WHERE revoked_at IS NULL))";

impl StoredLink {
    pub fn new(
        hash: String,
        name: String,
        scope: Scope,
        only: Sight,
        expires_at: Timestamp,
        token_hash: Option<String>,
    ) -> Self {
        let link = LoginLink {
            id: format!("link-{hash:.8}"),
            name,
            scope,
            only,
            expires_at,
        };
        Self {
            link,
            hash,
            token_hash,
        }
    }
}

pub fn add_link(
    tx: &Writer,
    StoredLink {
        link,
        hash,
        token_hash,
    }: &StoredLink,
) -> Result<()> {
    tx.insert(
        "login_links (hash, name, scope, sight, expires_at, token_hash)",
        [params![
            *hash,
            link.name,
            link.scope,
            Json(&link.only),
            link.expires_at,
            *token_hash
        ]],
    )
}

/// None if it has been used or withdrawn, or has expired.
pub fn link(tx: &Reader, hash: &str, now: Timestamp) -> Result<Option<StoredLink>> {
    tx.query_one(
        &format!("{UNUSED} AND hash = $2"),
        &params![now, hash],
        read_link,
    )
}

/// Those that still work, oldest first.
pub fn links(tx: &Reader, now: Timestamp) -> Result<Vec<StoredLink>> {
    tx.query(
        &format!("{UNUSED} ORDER BY expires_at, name"),
        &params![now],
        read_link,
    )
}

/// Expired links go with it.
pub fn remove_link(tx: &Writer, hash: &str, now: Timestamp) -> Result<()> {
    tx.execute(
        "DELETE FROM login_links WHERE hash = $1 OR expires_at <= $2",
        &params![hash, now],
    )
}

pub fn add(tx: &Writer, hash: &str, token_hash: &str, expires: Timestamp) -> Result<()> {
    tx.insert(
        "logins (hash, token_hash, expires_at)",
        [params![hash, token_hash, expires]],
    )
}

pub fn token_hash(tx: &Reader, hash: &str, now: Timestamp) -> Result<Option<String>> {
    let sql = "SELECT token_hash FROM logins WHERE hash = $1 AND expires_at > $2";
    tx.query_one(sql, &params![hash, now], |row| row.take())
}

/// Removes this login and every expired one, and returns the hashes of their tokens.
pub fn remove(tx: &Writer, hash: &str, now: Timestamp) -> Result<Vec<String>> {
    let which = "FROM logins WHERE hash = $1 OR expires_at <= $2";
    let params = params![hash, now];
    let tokens = tx.query(&format!("SELECT token_hash {which}"), &params, |row| {
        row.take()
    })?;
    tx.execute(&format!("DELETE {which}"), &params)
        .map(|_| tokens)
}

/// Whether any browser can still get in.
pub fn any(tx: &Reader, now: Timestamp) -> Result<bool> {
    let sql = "SELECT COUNT(*) FROM logins JOIN tokens ON tokens.hash = token_hash
               WHERE expires_at > $1 AND revoked_at IS NULL";
    Ok(tx.number(sql, &params![now])? > 0)
}

fn read_link(row: &mut Row) -> Result<StoredLink> {
    Ok(StoredLink::new(
        row.take()?,
        row.take()?,
        row.take()?,
        row.take_json()?,
        row.take()?,
        row.take()?,
    ))
}
