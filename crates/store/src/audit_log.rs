//! The audit of standups and questions, which is also how a report is posted only once.

use jiff::Timestamp;
use jiff::civil::Date;
use scrumline_core::audit::Step;
use scrumline_core::audit::{AuditEntry, Outcome};
use scrumline_core::standup::Memory;
use scrumline_core::team::Team;
use scrumline_core::{ProjectKey, Result, SprintId};
use serde::{Deserialize, Serialize};

use crate::db::{Json, Param, Reader, Row, Writer, params, placeholders};

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct RunId(i64);

/// A report that reached its channel.
#[derive(Debug, Clone, Copy)]
pub struct Posted {
    pub id: RunId,
    pub sprint: Option<SprintId>,
    /// The time that it describes.
    pub as_of: Timestamp,
}

const COLUMNS: &str = "at, command, project, sprint_id, sprint, as_of, working_day, tickets, blockers, channel, \
    model, tokens, cost, steps, note, outcome, detail, team_id, team";
/// What was posted for a whole project was posted for each team that it has since turned out to have, and the other
/// way round. A named team has a new id once its board is found, and is then known by its name.
pub(crate) const SAME_TEAM: &str =
    "project = $1 AND ($2 IS NULL OR team_id IS NULL OR team_id = $2 OR team = $3)";
/// Enough for the last post of each of a team's parallel sprints.
const MOST_RECALLED: usize = 50;

pub fn record(tx: &Writer, run: &AuditEntry) -> Result<RunId> {
    let id = tx.next_id("runs")?;
    let values = values(run);
    let sql = format!(
        "INSERT INTO runs (id, {COLUMNS}) VALUES ({id}, {})",
        placeholders(1, values.len())
    );
    tx.execute(&sql, &values).map(|_| RunId(id))
}

pub fn get(tx: &Reader, RunId(id): RunId) -> Result<Option<AuditEntry>> {
    let sql = format!("SELECT {COLUMNS} FROM runs WHERE id = $1");
    tx.query_one(&sql, &params![id], read)
}

/// For a run that is recorded as it goes.
pub fn update(tx: &Writer, RunId(id): RunId, run: &AuditEntry) -> Result<()> {
    let values = values(run);
    let sql = format!(
        "UPDATE runs SET ({COLUMNS}) = ({}) WHERE id = {id}",
        placeholders(1, values.len())
    );
    tx.execute(&sql, &values)
}

pub fn settle(tx: &Writer, id: RunId, outcome: Outcome, detail: Option<&str>) -> Result<()> {
    tx.execute(
        "UPDATE runs SET outcome = $2, detail = $3 WHERE id = $1",
        &params![id.0, outcome, detail],
    )
}

/// Only for erasing restricted text, which a service's error may have repeated. `erase` tells if it changed any.
pub fn reword(tx: &Writer, erase: impl Fn(&mut String) -> bool) -> Result<()> {
    let sql =
        format!("SELECT id, {COLUMNS} FROM runs WHERE detail IS NOT NULL OR note IS NOT NULL");
    for (id, mut run) in tx.query(&sql, &[], |row| Ok((RunId(row.take()?), read(row)?)))? {
        let outcomes = run.steps.iter_mut().filter_map(|step| match step {
            Step::Model { outcome, .. } => Some(outcome),
            Step::Tool { .. } => None,
        });
        let texts = outcomes.chain(&mut run.note).chain(&mut run.detail);
        let mut is_changed = false;
        for text in texts {
            is_changed |= erase(text);
        }
        if is_changed {
            update(tx, id, &run)?;
        }
    }
    Ok(())
}

/// Newest first.
pub fn latest(tx: &Reader, project: Option<&ProjectKey>, most: usize) -> Result<Vec<AuditEntry>> {
    tx.query(
        &format!(
            "SELECT {COLUMNS} FROM runs WHERE $1 IS NULL OR project = $1 ORDER BY id DESC LIMIT $2"
        ),
        &params![project, most],
        read,
    )
}

/// The team's runs that set out to post on a working day, newest first.
pub fn attempts_on(tx: &Reader, team: &Team, day: Date) -> Result<Vec<AuditEntry>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM runs WHERE {SAME_TEAM} AND working_day = $4 AND channel IS NOT NULL ORDER BY id DESC"
    );
    let params = Vec::from_iter(team_params(team).into_iter().chain([Param::of(day)]));
    tx.query(&sql, &params, read)
}

/// The team's last reports that are known to be posted, of those that describe a time before `time`. Newest first.
pub fn posted_before(tx: &Reader, team: &Team, time: Timestamp) -> Result<Vec<Posted>> {
    let sql = format!(
        "SELECT id, sprint_id, as_of FROM runs WHERE {SAME_TEAM} AND as_of < $4 AND outcome IN ('posted', 'accepted')
         ORDER BY as_of DESC, id DESC LIMIT {MOST_RECALLED}"
    );
    let params = Vec::from_iter(team_params(team).into_iter().chain([Param::of(time)]));
    tx.query(&sql, &params, |row| {
        Ok(Posted {
            id: RunId(row.take()?),
            sprint: row.take()?,
            as_of: row.take()?,
        })
    })
}

pub fn remember(tx: &Writer, RunId(id): RunId, memory: &Memory) -> Result<()> {
    tx.execute(
        "UPDATE runs SET memory = $2 WHERE id = $1",
        &params![id, Json(memory)],
    )
}

/// Blank for a post of a version that kept none.
pub fn memory(tx: &Reader, RunId(id): RunId) -> Result<Memory> {
    let found = tx.query_one(
        "SELECT memory FROM runs WHERE id = $1 AND memory IS NOT NULL",
        &params![id],
        |row| row.take_json(),
    )?;
    Ok(found.unwrap_or_default())
}

/// The first three parameters of a query that has [`SAME_TEAM`].
pub(crate) fn team_params(team: &Team) -> [Param<'_>; 3] {
    let id = team.own_id().map(|id| id.to_string());
    [
        Param::of(&team.project.key),
        Param::of(id),
        Param::of(&team.name),
    ]
}

fn values(run: &AuditEntry) -> Vec<Param<'_>> {
    let subject = params![
        run.at,
        run.command,
        run.project,
        run.sprint_id,
        run.sprint,
        run.as_of,
        run.working_day
    ];
    let report = params![
        run.tickets,
        run.blockers,
        run.channel,
        run.model,
        run.tokens,
        run.cost
    ];
    let ending = params![run.note, run.outcome, run.detail, run.team_id, run.team];
    subject
        .into_iter()
        .chain(report)
        .chain([Param::of(Json(&run.steps))])
        .chain(ending)
        .collect()
}

fn read(row: &mut Row) -> Result<AuditEntry> {
    Ok(AuditEntry {
        at: row.take()?,
        command: row.take()?,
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
        cost: row.take()?,
        steps: row.take_json()?,
        note: row.take()?,
        outcome: row.take()?,
        detail: row.take()?,
        team_id: row.take()?,
        team: row.take()?,
    })
}
