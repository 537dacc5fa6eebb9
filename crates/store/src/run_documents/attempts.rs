//! Each run of an agent or a check, found by its sprint or by any of its stories.

use scrumline_core::runs::{Attempt, JobId};
use scrumline_core::{Key, ProjectKey, Result};

use crate::db::{Json, Param, Reader, Writer, params};
use crate::documents::Stored;

/// Does nothing if the job has one already.
pub fn add(tx: &Writer, project: &ProjectKey, attempt: &Attempt) -> Result<()> {
    if get(tx, project, &attempt.sprint, attempt.job)?.is_some() {
        return Ok(());
    }
    let id = tx.next_id("attempts")?;
    tx.insert(
        "attempts (id, project, sprint, job, value)",
        [params![
            id,
            project,
            attempt.sprint,
            attempt.job.0,
            Json(attempt)
        ]],
    )?;
    for key in &attempt.stories {
        tx.insert("attempt_stories (key, attempt_id)", [params![key, id]])?;
    }
    Ok(())
}

/// Its sprint, job and stories stay as they were.
pub fn replace(tx: &Writer, attempt: &Stored<Attempt>) -> Result<()> {
    tx.execute(
        "UPDATE attempts SET value = $2 WHERE id = $1",
        &params![attempt.id, Json(&attempt.value)],
    )
}

pub fn get(
    tx: &Reader,
    project: &ProjectKey,
    sprint: &str,
    job: JobId,
) -> Result<Option<Stored<Attempt>>> {
    Ok(select(
        tx,
        "project = $1 AND sprint = $2 AND job = $3",
        &params![project, sprint, job.0],
    )?
    .pop())
}

/// Oldest first, as are the lists below.
pub fn of_sprint(tx: &Reader, project: &ProjectKey, sprint: &str) -> Result<Vec<Attempt>> {
    let found = select(
        tx,
        "project = $1 AND sprint = $2",
        &params![project, sprint],
    )?;
    Ok(found.into_iter().map(|stored| stored.value).collect())
}

pub fn of_story(tx: &Reader, key: &Key) -> Result<Vec<Attempt>> {
    let found = select(
        tx,
        "id IN (SELECT attempt_id FROM attempt_stories WHERE key = $1)",
        &params![key],
    )?;
    Ok(found.into_iter().map(|stored| stored.value).collect())
}

/// Those that may name an item. One that names `APP-10` is among those for `APP-1`.
pub fn naming(tx: &Reader, key: &Key) -> Result<Vec<Stored<Attempt>>> {
    let pattern = format!("%{key}%");
    select(tx, "value LIKE $1", &params![pattern])
}

/// Those of any project's sprint of this name.
pub fn of_sprints_named(tx: &Reader, sprint: &str) -> Result<Vec<Stored<Attempt>>> {
    select(tx, "sprint = $1", &params![sprint])
}

fn select(tx: &Reader, condition: &str, params: &[Param]) -> Result<Vec<Stored<Attempt>>> {
    let sql = format!("SELECT id, value FROM attempts WHERE {condition} ORDER BY id");
    tx.query(&sql, params, |row| {
        Ok(Stored {
            id: row.take()?,
            value: row.take_json()?,
        })
    })
}
