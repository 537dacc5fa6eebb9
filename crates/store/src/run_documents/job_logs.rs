//! The logs of the runner's jobs, in the pieces that they arrived in.

use jiff::Timestamp;
use scrumline_core::runs::{JobId, JobLog};
use scrumline_core::{Key, ProjectKey, Result};

use crate::db::{Param, Reader, Writer, params};
use crate::documents::Stored;

/// Does nothing if the job has one already.
pub fn open(tx: &Writer, project: &ProjectKey, team: &str, log: &JobLog) -> Result<()> {
    if get(tx, project, &log.sprint, log.job)?.is_some() {
        return Ok(());
    }
    let id = tx.next_id("job_logs")?;
    tx.insert(
        "job_logs (id, project, team, sprint, job, what, key, started, heard, bytes, is_erased)",
        [params![
            id,
            project,
            team,
            log.sprint,
            log.job.0,
            log.what,
            log.key,
            log.started,
            log.heard,
            log.bytes,
            log.is_erased
        ]],
    )
}

pub fn set_prompt(tx: &Writer, id: i64, prompt: &str) -> Result<()> {
    tx.execute(
        "UPDATE job_logs SET prompt = $2 WHERE id = $1",
        &params![id, prompt],
    )
}

/// Returns the log's new length.
pub fn append(tx: &Writer, log: &Stored<JobLog>, text: &str, now: Timestamp) -> Result<usize> {
    if !text.is_empty() {
        tx.insert(
            "job_log_pieces (log_id, place, text)",
            [params![log.id, log.value.bytes, text]],
        )?;
    }
    let bytes = log.value.bytes + text.len();
    tx.execute(
        "UPDATE job_logs SET bytes = $2, heard = $3 WHERE id = $1",
        &params![log.id, bytes, now],
    )?;
    Ok(bytes)
}

pub fn get(
    tx: &Reader,
    project: &ProjectKey,
    sprint: &str,
    job: JobId,
) -> Result<Option<Stored<JobLog>>> {
    Ok(select(
        tx,
        "project = $1 AND sprint = $2 AND job = $3",
        &params![project, sprint, job.0],
    )?
    .pop())
}

/// Oldest first.
pub fn of_sprint(tx: &Reader, project: &ProjectKey, sprint: &str) -> Result<Vec<Stored<JobLog>>> {
    select(
        tx,
        "project = $1 AND sprint = $2",
        &params![project, sprint],
    )
}

pub fn all_unerased(tx: &Reader) -> Result<Vec<Stored<JobLog>>> {
    select(tx, "is_erased = 0", &[])
}

/// The sprint of the latest log: one story's, or any.
pub fn latest_sprint(
    tx: &Reader,
    project: &ProjectKey,
    key: Option<&Key>,
) -> Result<Option<String>> {
    tx.query_one(
        "SELECT sprint FROM job_logs WHERE project = $1 AND COALESCE(key, '') = COALESCE($2, key, '') \
         ORDER BY id DESC LIMIT 1",
        &params![project, key],
        |row| row.take(),
    )
}

pub fn prompt(tx: &Reader, id: i64) -> Result<Option<String>> {
    let found = tx.query_one(
        "SELECT prompt FROM job_logs WHERE id = $1",
        &params![id],
        |row| row.take::<Option<String>>(),
    );
    found.map(Option::flatten)
}

/// The bytes from `from` up to `to`, less any character that either end would split.
pub fn text(tx: &Reader, id: i64, from: usize, to: usize) -> Result<String> {
    let first = tx.number(
        "SELECT MAX(place) FROM job_log_pieces WHERE log_id = $1 AND place <= $2",
        &params![id, from],
    )?;
    let pieces: Vec<String> = tx.query(
        "SELECT text FROM job_log_pieces WHERE log_id = $1 AND place >= $2 AND place < $3 ORDER BY place",
        &params![id, first, to],
        |row| row.take(),
    )?;
    let text = pieces.concat();
    let start = text.ceil_char_boundary(from.saturating_sub(first as usize).min(text.len()));
    let end = text.floor_char_boundary(to.saturating_sub(first as usize));
    Ok(text[start..end.max(start)].to_owned())
}

pub fn erase(tx: &Writer, id: i64) -> Result<()> {
    tx.execute("DELETE FROM job_log_pieces WHERE log_id = $1", &params![id])?;
    tx.execute(
        "UPDATE job_logs SET is_erased = 1, bytes = 0, prompt = NULL WHERE id = $1",
        &params![id],
    )
}

/// Removes the logs of all but a team's latest `kept` sprints.
pub fn prune(tx: &Writer, project: &ProjectKey, team: &str, kept: usize) -> Result<()> {
    let is_old = "project = $1 AND team = $2 AND sprint NOT IN (SELECT sprint FROM job_logs \
                  WHERE project = $1 AND team = $2 GROUP BY sprint ORDER BY MAX(id) DESC LIMIT $3)";
    let params = params![project, team, kept];
    tx.execute(
        &format!(
            "DELETE FROM job_log_pieces WHERE log_id IN (SELECT id FROM job_logs WHERE {is_old})"
        ),
        &params,
    )?;
    tx.execute(&format!("DELETE FROM job_logs WHERE {is_old}"), &params)
}

fn select(tx: &Reader, condition: &str, params: &[Param]) -> Result<Vec<Stored<JobLog>>> {
    let columns = "id, sprint, job, what, key, started, heard, bytes, is_erased";
    let sql = format!("SELECT {columns} FROM job_logs WHERE {condition} ORDER BY id");
    tx.query(&sql, params, |row| {
        Ok(Stored {
            id: row.take()?,
            value: JobLog {
                sprint: row.take()?,
                job: JobId(row.take()?),
                what: row.take()?,
                key: row.take()?,
                started: row.take()?,
                heard: row.take()?,
                bytes: row.take()?,
                is_erased: row.take()?,
            },
        })
    })
}
