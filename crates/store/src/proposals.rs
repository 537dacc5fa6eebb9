//! Changes that wait for a person, and what became of them.

use jiff::Timestamp;
use scrumline_core::proposal::{Action, Proposal, Status};
use scrumline_core::{Actor, Error, Key, Result};

use crate::db::{Json, Reader, Row, Writer, params};

const SELECT: &str = "SELECT id, key, action, proposed_by, proposed_at, status, decided_by, decided_at, detail, reason, failure FROM proposals";

/// If the same is already waiting, that one is returned, so that a repeated call cannot be approved twice.
pub fn raise(
    tx: &Writer,
    key: &Key,
    action: Action,
    reason: Option<String>,
    by: &Actor,
    now: Timestamp,
) -> Result<Proposal> {
    if let Some(same) = about(tx, key)?
        .into_iter()
        .find(|it| it.status == Status::Waiting && it.action == action)
    {
        return Ok(same);
    }
    let id = tx.next_id("proposals")? as u32;
    let status = Status::Waiting;
    tx.execute(
        "INSERT INTO proposals (id, key, action, proposed_by, proposed_at, status, reason) VALUES ($1, $2, $3, $4, $5, $6, $7)",
        &params![id, key, Json(&action), Json(by), now, status, reason],
    )?;
    let key = key.clone();
    let proposed_by = by.clone();
    Ok(Proposal {
        id,
        key,
        action,
        proposed_by,
        proposed_at: now,
        status,
        decided_by: None,
        decided_at: None,
        detail: None,
        reason,
        failure: None,
    })
}

/// Stores a proposal's status, decision, detail and failure. What it proposes never changes.
pub fn update(tx: &Writer, proposal: &Proposal) -> Result<()> {
    let Proposal {
        id,
        status,
        decided_by,
        decided_at,
        detail,
        failure,
        ..
    } = proposal;
    let failure = failure.as_ref().filter(|_| *status == Status::Waiting);
    tx.execute(
        "UPDATE proposals SET status = $2, decided_by = $3, decided_at = $4, detail = $5, failure = $6 WHERE id = $1",
        &params![id, status, decided_by.as_ref().map(Json), decided_at, detail, failure.map(Json)],
    )
}

/// Only for erasing restricted text from it.
pub fn reword(tx: &Writer, proposal: &Proposal) -> Result<()> {
    tx.execute(
        "UPDATE proposals SET action = $2, detail = $3, reason = $4, failure = $5 WHERE id = $1",
        &params![
            proposal.id,
            Json(&proposal.action),
            proposal.detail,
            proposal.reason,
            proposal.failure.as_ref().map(Json)
        ],
    )
}

/// Marks an item's waiting proposals as outgrown, if `is_moot` says that they are.
pub fn withdraw(
    tx: &Writer,
    key: &Key,
    is_moot: impl Fn(&Action) -> bool,
    why: &str,
) -> Result<()> {
    let mut moot = about(tx, key)?
        .into_iter()
        .filter(|it| it.status == Status::Waiting && is_moot(&it.action));
    moot.try_for_each(|it| {
        update(
            tx,
            &Proposal {
                status: Status::Outgrown,
                detail: Some(why.to_owned()),
                ..it
            },
        )
    })
}

pub fn get(tx: &Reader, id: u32) -> Result<Option<Proposal>> {
    tx.query_one(&format!("{SELECT} WHERE id = $1"), &params![id], read)
}

/// Oldest first, as are the lists below.
pub fn all(tx: &Reader) -> Result<Vec<Proposal>> {
    tx.query(&format!("{SELECT} ORDER BY id"), &[], read)
}

/// All that wait, and the latest `most` of the others.
pub fn recent(tx: &Reader, most: usize) -> Result<Vec<Proposal>> {
    let others = format!("{SELECT} WHERE status <> $1 ORDER BY id DESC LIMIT $2");
    let mut found = [
        with_status(tx, Status::Waiting)?,
        tx.query(&others, &params![Status::Waiting, most], read)?,
    ]
    .concat();
    found.sort_by_key(|proposal| proposal.id);
    Ok(found)
}

pub fn with_status(tx: &Reader, status: Status) -> Result<Vec<Proposal>> {
    tx.query(
        &format!("{SELECT} WHERE status = $1 ORDER BY id"),
        &params![status],
        read,
    )
}

pub fn about(tx: &Reader, key: &Key) -> Result<Vec<Proposal>> {
    tx.query(
        &format!("{SELECT} WHERE key = $1 ORDER BY id"),
        &params![key],
        read,
    )
}

fn read(row: &mut Row) -> Result<Proposal> {
    Ok(Proposal {
        id: row.take()?,
        key: row.take()?,
        action: row.take_json()?,
        proposed_by: row.take_json()?,
        proposed_at: row.take()?,
        status: row.take()?,
        decided_by: row.take::<Option<Json<Actor>>>()?.map(|actor| actor.0),
        decided_at: row.take()?,
        detail: row.take()?,
        reason: row.take()?,
        failure: row.take::<Option<Json<Error>>>()?.map(|error| error.0),
    })
}
