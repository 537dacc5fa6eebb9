use scrumline_core::{Project, ProjectKey, Result, SourceName};

use crate::db::{Reader, Row, Writer, params};

const SELECT: &str =
    "SELECT key, origin, site, time_zone, kanban, source, issue_address FROM projects";

pub fn all(tx: &Reader) -> Result<Vec<Project>> {
    tx.query(&format!("{SELECT} ORDER BY key"), &[], from_row)
}

pub fn get(tx: &Reader, key: &ProjectKey) -> Result<Option<Project>> {
    tx.query_one(&format!("{SELECT} WHERE key = $1"), &params![key], from_row)
}

pub fn put(tx: &Writer, project: &Project) -> Result<()> {
    let source = project.source.as_ref().map(ToString::to_string);
    tx.execute(
        "INSERT INTO projects (key, origin, site, time_zone, kanban, source, issue_address)
         VALUES ($1, $2, $3, $4, $5, $6, $7)
         ON CONFLICT (key) DO UPDATE SET origin = $2, site = $3, time_zone = $4, kanban = $5, source = $6, issue_address = $7",
        &params![
            project.key,
            project.origin,
            project.site,
            project.time_zone,
            project.kanban,
            source,
            project.issue_address
        ],
    )
}

fn from_row(row: &mut Row) -> Result<Project> {
    Ok(Project {
        key: row.take()?,
        origin: row.take()?,
        site: row.take()?,
        time_zone: row.take()?,
        kanban: row.take()?,
        source: row.take::<Option<String>>()?.map(SourceName),
        issue_address: row.take()?,
    })
}
