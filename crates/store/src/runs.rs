//! The audit of standup runs, which is also how a report is posted only once.

use jiff::Timestamp;
use jiff::civil::Date;
use scrumline_core::{ProjectKey, Result, SprintId};
use serde::{Deserialize, Serialize};

use crate::db::{Reader, Row, Writer, params, placeholders};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Run {
    pub at: Timestamp,
    pub project: Option<ProjectKey>,
    #[serde(skip)]
    pub sprint_id: Option<SprintId>,
    pub sprint: Option<String>,
    /// The time that the report describes.
    pub as_of: Timestamp,
    /// The working day whose report this is.
    pub working_day: Option<Date>,
    pub tickets: usize,
    pub blockers: usize,
    pub channel: Option<String>,
    pub model: String,
    pub tokens: usize,
    pub outcome: Outcome,
    pub detail: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Printed,
    Posted,
    /// The service queued it, and does not say whether it then appeared.
    Accepted,
    /// It may or may not be in the channel. Written before sending, so that a crash leaves it so.
    Unknown,
    /// Not sent, because this working day's report already was, or may have been.
    Skipped,
    NoSprint,
    Failed,
}

impl Outcome {
    pub fn label(self) -> &'static str {
        match self {
            Self::Printed => "printed",
            Self::Posted => "posted",
            Self::Accepted => "accepted",
            Self::Unknown => "unknown",
            Self::Skipped => "skipped",
            Self::NoSprint => "no active sprint",
            Self::Failed => "failed",
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct RunId(i64);

const COLUMNS: &str =
    "at, project, sprint_id, sprint, as_of, working_day, tickets, blockers, channel, model, tokens, outcome, detail";
const SAME_REPORT: &str = "project = $1 AND sprint_id IS NOT DISTINCT FROM $2";

pub fn record(tx: &Writer, run: &Run) -> Result<RunId> {
    let id = tx.next_id("runs")?;
    let Run {
        at,
        project,
        sprint_id,
        sprint,
        as_of,
        working_day,
        tickets,
        blockers,
        channel,
        model,
        tokens,
        outcome,
        detail,
    } = run;
    let values = params![
        id,
        at,
        project,
        sprint_id,
        sprint,
        as_of,
        working_day,
        tickets,
        blockers,
        channel,
        model,
        tokens,
        outcome,
        detail
    ];
    tx.execute(&format!("INSERT INTO runs (id, {COLUMNS}) VALUES ({})", placeholders(1, values.len())), &values)?;
    Ok(RunId(id))
}

pub fn settle(tx: &Writer, id: RunId, outcome: Outcome, detail: Option<&str>) -> Result<()> {
    tx.execute("UPDATE runs SET outcome = $2, detail = $3 WHERE id = $1", &params![id.0, outcome, detail]).map(drop)
}

/// Newest first.
pub fn latest(tx: &Reader, project: Option<&ProjectKey>, most: usize) -> Result<Vec<Run>> {
    tx.query(
        &format!("SELECT {COLUMNS} FROM runs WHERE $1 IS NULL OR project = $1 ORDER BY id DESC LIMIT $2"),
        &params![project, most],
        read,
    )
}

/// The latest run that put a working day's report in the channel, or may have.
pub fn sent_on(tx: &Reader, project: &ProjectKey, sprint: Option<SprintId>, day: Date) -> Result<Option<Run>> {
    let sent = "working_day = $3 AND outcome IN ('posted', 'accepted', 'unknown')";
    tx.query_one(
        &format!("SELECT {COLUMNS} FROM runs WHERE {SAME_REPORT} AND {sent} ORDER BY id DESC LIMIT 1"),
        &params![project, sprint, day],
        read,
    )
}

/// The time described by the last report known to be posted, of those before `time`.
pub fn last_posted(
    tx: &Reader,
    project: &ProjectKey,
    sprint: Option<SprintId>,
    time: Timestamp,
) -> Result<Option<Timestamp>> {
    let sql =
        format!("SELECT MAX(as_of) FROM runs WHERE {SAME_REPORT} AND as_of < $3 AND outcome IN ('posted', 'accepted')");
    Ok(tx.query_one(&sql, &params![project, sprint, time], |row| row.take())?.flatten())
}

fn read(row: &mut Row) -> Result<Run> {
    Ok(Run {
        at: row.take()?,
        project: row.take()?,
        sprint_id: row.take()?,
        sprint: row.take()?,
        as_of: row.take()?,
        working_day: row.take()?,
        tickets: row.take()?,
        blockers: row.take()?,
        channel: row.take()?,
        model: row.take()?,
        tokens: row.take()?,
        outcome: row.take()?,
        detail: row.take()?,
    })
}
