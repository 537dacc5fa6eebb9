use std::collections::BTreeSet;

use scrumline_core::{ProjectKey, Result, Sprint, SprintId, text};

use crate::db::{Reader, Writer, params};

/// A project's sprints in the order they started; those with no start come last, by id.
pub fn all(tx: &Reader, project: &ProjectKey) -> Result<Vec<Sprint>> {
    select(tx, project, "")
}

/// Those that are running or still to come, in the same order.
pub fn unclosed(tx: &Reader, project: &ProjectKey) -> Result<Vec<Sprint>> {
    select(tx, project, "AND state <> 'closed'")
}

/// Those with these ids, in the same order.
pub fn among(
    tx: &Reader,
    project: &ProjectKey,
    ids: impl IntoIterator<Item = SprintId>,
) -> Result<Vec<Sprint>> {
    let ids = text::list(BTreeSet::from_iter(ids));
    if ids.is_empty() {
        Ok(Vec::new())
    } else {
        select(tx, project, &format!("AND id IN ({ids})"))
    }
}

fn select(tx: &Reader, project: &ProjectKey, and: &str) -> Result<Vec<Sprint>> {
    tx.query(
        &format!(
            "SELECT id, name, goal, state, starts_at, ends_at, length, closed_at, team FROM sprints
             WHERE project = $1 {and} ORDER BY starts_at NULLS LAST, id"
        ),
        &params![project],
        |row| {
            Ok(Sprint {
                id: row.take()?,
                name: row.take()?,
                goal: row.take()?,
                state: row.take()?,
                start: row.take()?,
                end: row.take()?,
                length: row.take()?,
                closed: row.take()?,
                team: row.take()?,
            })
        },
    )
}

pub fn put(tx: &Writer, project: &ProjectKey, sprint: &Sprint) -> Result<()> {
    tx.execute(
        "INSERT INTO sprints (project, id, name, goal, state, starts_at, ends_at, closed_at, length, team)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
         ON CONFLICT (project, id) DO UPDATE
         SET name = $3, goal = $4, state = $5, starts_at = $6, ends_at = $7, closed_at = $8, length = $9, team = $10",
        &params![
            project,
            sprint.id,
            sprint.name,
            sprint.goal,
            sprint.state,
            sprint.start,
            sprint.end,
            sprint.closed,
            sprint.length, sprint.team],
    )
}

/// The sprints that hold, or once held, one of the project's items.
pub fn ever_used(tx: &Reader, project: &ProjectKey) -> Result<Vec<SprintId>> {
    let holds_one = "SELECT 1 FROM sprint_items WHERE project = $1 AND sprint_id = sprints.id";
    tx.query(
        &format!("SELECT id FROM sprints WHERE project = $1 AND EXISTS ({holds_one})"),
        &params![project],
        |row| row.take(),
    )
}

/// The local teams that have a sprint of their own, or have committed one to the runner, by project.
pub fn teams(tx: &Reader) -> Result<Vec<(ProjectKey, String)>> {
    let sql = "SELECT project, team FROM sprints WHERE team IS NOT NULL
               UNION SELECT project, team FROM documents 
               WHERE project IN (SELECT key FROM projects) AND kind = 'run' AND is_open = 1 ORDER BY 1, 2";
    tx.query(sql, &[], |row| Ok((row.take()?, row.take()?)))
}
