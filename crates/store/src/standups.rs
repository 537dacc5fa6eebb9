//! The archive of posted standups.

use jiff::civil::Date;
use scrumline_core::standup::Archived;
use scrumline_core::team::Team;
use scrumline_core::{Key, Result};

use crate::audit_log::{SAME_TEAM, team_params};
use crate::db::{Json, Param, Reader, Writer, params};

pub fn add(tx: &Writer, team: &Team, report: &Archived) -> Result<()> {
    let id = tx.next_id("standups")?;
    tx.execute(
        "INSERT INTO standups (id, project, team_id, team, day, report) VALUES ($1, $2, $3, $4, $5, $6)",
        &params![id, team.project.key, team.own_id().map(|id| id.to_string()), team.name, report.day, Json(report)],
    )
}

/// A team's, newest first: those of one working day, or with none of any.
pub fn latest(tx: &Reader, team: &Team, day: Option<Date>, most: usize) -> Result<Vec<Archived>> {
    let sql = format!(
        "SELECT report FROM standups WHERE {SAME_TEAM} AND ($4 IS NULL OR day = $4) ORDER BY day DESC, id DESC LIMIT $5"
    );
    let params = Vec::from_iter(
        team_params(team)
            .into_iter()
            .chain([Param::of(day), Param::of(most)]),
    );
    tx.query(&sql, &params, |row| row.take_json())
}

/// Only for erasing restricted text. `erase` is given at least the reports that name `key`.
pub fn reword(
    tx: &Writer,
    key: &Key,
    mut erase: impl FnMut(&mut Archived) -> Result<()>,
) -> Result<()> {
    let found: Vec<(i64, Archived)> = tx.query(
        "SELECT id, report FROM standups WHERE report LIKE $1",
        &params![format!("%{key}%")],
        |row| Ok((row.take()?, row.take_json()?)),
    )?;
    for (id, old) in found {
        let mut new = old.clone();
        erase(&mut new)?;
        if new != old {
            tx.execute(
                "UPDATE standups SET report = $2 WHERE id = $1",
                &params![id, Json(&new)],
            )?;
        }
    }
    Ok(())
}
