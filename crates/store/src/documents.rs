//! Records that are written and read whole, and found by name, team, time or whether they are open.

use jiff::Timestamp;
use scrumline_core::{Key, ProjectKey, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::db::batches::KEYS_AT_ONCE;
use crate::db::{Json, Param, Reader, ToParam, Writer, damaged, params, placeholders};

/// Its kind and serialised form are stored.
pub trait Document: Serialize + DeserializeOwned {
    const KIND: &'static str;

    fn label(&self) -> Label;

    fn parse(stored: &str) -> Result<Self> {
        serde_json::from_str(stored).map_err(damaged)
    }
}

pub struct Label {
    pub name: String,
    pub team: String,
    pub at: Timestamp,
    pub is_open: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct Stored<D> {
    pub id: i64,
    #[serde(flatten)]
    pub value: D,
}

/// Adds one more, whatever its name.
pub fn append<D: Document>(tx: &Writer, project: &ProjectKey, document: &D) -> Result<i64> {
    let (
        id,
        Label {
            name,
            team,
            at,
            is_open,
        },
    ) = (tx.next_id("documents")?, document.label());
    tx.execute(
        "INSERT INTO documents (id, project, kind, name, team, at, is_open, value) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        &params![id, project, D::KIND, name, team, at, is_open, Json(document)],
    )?;
    Ok(id)
}

/// Replaces the one of its name, or adds it.
pub fn put<D: Document>(tx: &Writer, project: &ProjectKey, document: &D) -> Result<()> {
    let name = document.label().name;
    match tx.number(
        "SELECT MAX(id) FROM documents WHERE project = $1 AND kind = $2 AND name = $3",
        &params![project, D::KIND, name],
    )? {
        0 => append(tx, project, document).map(drop),
        id => replace(tx, id, document),
    }
}

pub fn replace<D: Document>(tx: &Writer, id: i64, document: &D) -> Result<()> {
    let Label {
        team, at, is_open, ..
    } = document.label();
    tx.execute(
        "UPDATE documents SET team = $2, at = $3, is_open = $4, value = $5 WHERE id = $1",
        &params![id, team, at, is_open, Json(document)],
    )
}

pub fn get<D: Document>(tx: &Reader, project: &ProjectKey, name: &str) -> Result<Option<D>> {
    Ok(named(tx, project, name)?.pop().map(|stored| stored.value))
}

/// Oldest first, as are the lists below.
pub fn named<D: Document>(tx: &Reader, project: &ProjectKey, name: &str) -> Result<Vec<Stored<D>>> {
    select(
        tx,
        "name = $3 ORDER BY id",
        &params![project, D::KIND, name],
    )
}

pub fn open<D: Document>(tx: &Reader, project: &ProjectKey) -> Result<Vec<Stored<D>>> {
    select(
        tx,
        "is_open = 1 ORDER BY at, id",
        &params![project, D::KIND],
    )
}

/// The latest that are not open: one team's, or everyone's.
pub fn closed<D: Document>(
    tx: &Reader,
    project: &ProjectKey,
    team: Option<&str>,
    most: usize,
) -> Result<Vec<Stored<D>>> {
    Ok(closed_page(tx, project, team, 0, most)?
        .into_iter()
        .rev()
        .collect())
}

/// As [`closed`], but latest first, and without the latest `skipped`.
pub fn closed_page<D: Document>(
    tx: &Reader,
    project: &ProjectKey,
    team: Option<&str>,
    skipped: usize,
    most: usize,
) -> Result<Vec<Stored<D>>> {
    let condition =
        "is_open = 0 AND team = COALESCE($3, team) ORDER BY at DESC, id DESC LIMIT $4 OFFSET $5";
    select(
        tx,
        condition,
        &params![project, D::KIND, team, most, skipped],
    )
}

/// Those of these names that exist, in no order.
pub fn among<D: Document>(tx: &Reader, project: &ProjectKey, names: &[&str]) -> Result<Vec<D>> {
    let mut found = Vec::new();
    for some in names.chunks(KEYS_AT_ONCE) {
        let params = Vec::from_iter(
            params![project, D::KIND]
                .into_iter()
                .chain(some.iter().map(ToParam::to_param)),
        );
        found.extend(select(
            tx,
            &format!("name IN ({})", placeholders(3, some.len())),
            &params,
        )?);
    }
    Ok(found.into_iter().map(|stored| stored.value).collect())
}

/// Those of an item's project that may name it. One that names `APP-10` is among those for `APP-1`.
pub fn naming<D: Document>(tx: &Reader, key: &Key) -> Result<Vec<Stored<D>>> {
    let project = key.project();
    let pattern = format!("%{key}%");
    select(
        tx,
        "value LIKE $3 ORDER BY id",
        &params![project, D::KIND, pattern],
    )
}

/// Where a search through time begins, and which way it goes. The time itself is included.
#[derive(Debug, Clone, Copy)]
pub enum Walk {
    BackFrom(Timestamp),
    OnFrom(Timestamp),
}

/// The nearest `most` that are not open and are `wanted`, oldest first. It reads little further than it must.
pub fn nearest<D: Document>(
    tx: &Reader,
    project: &ProjectKey,
    team: Option<&str>,
    walk: Walk,
    most: usize,
    wanted: impl Fn(&D) -> bool,
) -> Result<Vec<D>> {
    let (mut place, beyond, order) = match walk {
        Walk::BackFrom(time) => ((time, i64::MAX), "<", "DESC"),
        Walk::OnFrom(time) => ((time, 0), ">", "ASC"),
    };
    let condition = format!(
        "is_open = 0 AND team = COALESCE($3, team) AND (at, id) {beyond} ($4, $5) ORDER BY at {order}, id {order} LIMIT $6"
    );
    let mut found = Vec::new();
    while found.len() < most {
        let page = select::<D>(
            tx,
            &condition,
            &params![project, D::KIND, team, place.0, place.1, most],
        )?;
        let Some(last) = page.last() else { break };
        place = (last.value.label().at, last.id);
        found.extend(
            page.into_iter()
                .map(|stored| stored.value)
                .filter(&wanted)
                .take(most - found.len()),
        );
    }
    if matches!(walk, Walk::BackFrom(_)) {
        found.reverse();
    }
    Ok(found)
}

pub fn after<D: Document>(
    tx: &Reader,
    project: &ProjectKey,
    team: &str,
    id: i64,
) -> Result<Vec<Stored<D>>> {
    select(
        tx,
        "team = $3 AND id > $4 ORDER BY id",
        &params![project, D::KIND, team, id],
    )
}

fn select<D: Document>(tx: &Reader, condition: &str, params: &[Param]) -> Result<Vec<Stored<D>>> {
    let sql =
        format!("SELECT id, value FROM documents WHERE project = $1 AND kind = $2 AND {condition}");
    tx.query(&sql, params, |row| {
        Ok(Stored {
            id: row.take()?,
            value: D::parse(&row.take::<String>()?)?,
        })
    })
}
