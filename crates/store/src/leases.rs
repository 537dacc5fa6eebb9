//! Who may merge into each branch.

use jiff::Timestamp;
use scrumline_core::Result;

use crate::db::{Reader, Writer, params};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Lease {
    pub team: String,
    pub runner: String,
    pub expires: Timestamp,
}

/// None once it has expired.
pub fn current(tx: &Reader, target: &str, now: Timestamp) -> Result<Option<Lease>> {
    tx.query_one(
        "SELECT team, runner, expires_at FROM leases WHERE target = $1 AND expires_at > $2",
        &params![target, now],
        |row| {
            Ok(Lease {
                team: row.take()?,
                runner: row.take()?,
                expires: row.take()?,
            })
        },
    )
}

pub fn put(tx: &Writer, target: &str, lease: &Lease) -> Result<()> {
    tx.execute(
        "INSERT INTO leases (target, team, runner, expires_at) VALUES ($1, $2, $3, $4)
         ON CONFLICT (target) DO UPDATE SET team = $2, runner = $3, expires_at = $4",
        &params![target, lease.team, lease.runner, lease.expires],
    )
}

/// Leaves another runner's alone.
pub fn release(tx: &Writer, target: &str, runner: &str) -> Result<()> {
    tx.execute(
        "DELETE FROM leases WHERE target = $1 AND runner = $2",
        &params![target, runner],
    )
}
