//! Small things remembered about a project, such as how far a sync has got.

use std::collections::BTreeMap;

use scrumline_core::{ProjectKey, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::db::{Json, Reader, Writer, params};

/// The name of the fact that a server keeps by merely running.
pub const SCHEDULE: &str = "schedule";

/// A type of which a project has at most one value. Its name and serialised form are stored.
pub trait Fact: Serialize + DeserializeOwned {
    const NAME: &'static str;
}

pub fn get<F: Fact>(tx: &Reader, project: &ProjectKey) -> Result<Option<F>> {
    tx.query_one(
        "SELECT value FROM facts WHERE project = $1 AND name = $2",
        &params![project, F::NAME],
        |row| row.take_json(),
    )
}

/// For each project that has one.
pub fn of_all<F: Fact>(tx: &Reader) -> Result<BTreeMap<ProjectKey, F>> {
    let found = tx.query(
        "SELECT project, value FROM facts WHERE name = $1",
        &params![F::NAME],
        |row| Ok((row.take()?, row.take_json()?)),
    )?;
    Ok(found.into_iter().collect())
}

pub fn put<F: Fact>(tx: &Writer, project: &ProjectKey, fact: &F) -> Result<()> {
    tx.execute(
        "INSERT INTO facts (project, name, value) VALUES ($1, $2, $3) ON CONFLICT (project, name) DO UPDATE SET value = $3",
        &params![project, F::NAME, Json(fact)],
    )
}
