//! Agents' claims on started items, which last while their holders are heard from.

use jiff::Timestamp;
use scrumline_core::{Actor, Key, Result, text};

use crate::db::{Reader, Writer, params};
use crate::names;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Claim {
    pub key: Key,
    holder: String,
    pub heard: Timestamp,
}

impl Claim {
    pub fn is_held_by(&self, actor: &Actor) -> bool {
        actor.is(&Actor::agent(&self.holder))
    }
}

/// The claims whose holders have not been heard from since `time`.
pub fn silent_since(tx: &Reader, time: Timestamp) -> Result<Vec<Claim>> {
    tx.query(
        "SELECT key, holder, heard_at FROM claims WHERE heard_at <= $1 ORDER BY key",
        &params![time],
        |row| {
            Ok(Claim {
                key: row.take()?,
                holder: row.take()?,
                heard: row.take()?,
            })
        },
    )
}

/// Starts an agent's claim on an item, or with no agent ends it.
pub fn set(tx: &Writer, key: &Key, agent: Option<&Actor>, now: Timestamp) -> Result<()> {
    tx.execute("DELETE FROM claims WHERE key = $1", &params![key])?;
    let Some(agent) = agent else { return Ok(()) };
    tx.execute(
        "INSERT INTO claims (key, holder, heard_at) VALUES ($1, $2, $3)",
        &params![key, text::folded(&agent.name), now],
    )
}

/// Counts the silence of a claim's holder from `now`.
pub fn restart(tx: &Writer, key: &Key, now: Timestamp) -> Result<()> {
    tx.execute(
        "UPDATE claims SET heard_at = $2 WHERE key = $1",
        &params![key, now],
    )
}

pub fn renew(tx: &Writer, agent: &Actor, now: Timestamp) -> Result<()> {
    let sql = format!(
        "UPDATE claims SET heard_at = $2 WHERE {} = $1",
        names::folded("holder", &agent.name)
    );
    tx.execute(&sql, &params![text::folded(&agent.name), now])
}

/// Notes when an agent's process will count as gone, unless it is heard from again.
pub fn expect_heartbeat(tx: &Writer, agent: &Actor, due: Timestamp) -> Result<()> {
    tx.execute(
        "INSERT INTO heartbeats (agent, due_at) VALUES ($1, $2) ON CONFLICT (agent) DO UPDATE SET due_at = excluded.due_at",
        &params![text::folded(&agent.name), due],
    )
}

pub fn heartbeat_due(tx: &Reader, agent: &Actor) -> Result<Option<Timestamp>> {
    tx.query_one(
        "SELECT due_at FROM heartbeats WHERE agent = $1",
        &params![text::folded(&agent.name)],
        |row| row.take(),
    )
}

/// Its process is no longer known to be gone.
pub fn forget_heartbeat(tx: &Writer, agent: &Actor) -> Result<()> {
    tx.execute(
        "DELETE FROM heartbeats WHERE agent = $1",
        &params![text::folded(&agent.name)],
    )
}

/// Whether it had a process with a heartbeat, which has stopped.
pub fn is_gone(tx: &Reader, agent: &Actor, now: Timestamp) -> Result<bool> {
    Ok(heartbeat_due(tx, agent)?.is_some_and(|due| due <= now))
}

/// The items that are claimed by agents that [are gone](is_gone).
pub fn of_the_gone(tx: &Reader, now: Timestamp) -> Result<Vec<Key>> {
    tx.query(
        "SELECT key FROM claims JOIN heartbeats ON agent = holder WHERE due_at <= $1",
        &params![now],
        |row| row.take(),
    )
}
