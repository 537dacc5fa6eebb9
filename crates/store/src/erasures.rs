//! The items from which restricted text was erased, and how far that has got. It holds no text.

use scrumline_core::{Key, Result};

use crate::db::{Reader, Writer, params};

/// What is to be done next. An erasure goes through these in order, so a crash only delays it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Step {
    /// An earlier version withheld the issue, and left its traces in the record.
    Record,
    /// The text is out of the record, but may lie in the runner's files and the database's free space.
    Files,
    /// SQLite's log could not be emptied while somebody was reading.
    Log,
    Done,
}

impl Step {
    fn as_str(self) -> &'static str {
        self.into()
    }
}

/// Notes that text about this item has just been erased from the record.
pub fn note(tx: &Writer, key: &Key) -> Result<()> {
    let id = tx.next_id("erasures")?;
    let step = Step::Files.as_str();
    tx.execute(
        "INSERT INTO erasures (id, key, step) VALUES ($1, $2, $3)",
        &params![id, key, step],
    )
}

/// Rises with every erasure.
pub fn latest(tx: &Reader) -> Result<i64> {
    tx.number("SELECT MAX(id) FROM erasures", &[])
}

pub fn are_done(tx: &Reader) -> Result<bool> {
    Ok(tx.number("SELECT COUNT(*) FROM erasures WHERE step <> 'done'", &[])? == 0)
}

/// Of those up to the [`latest`] that the caller knows.
pub fn waiting_for(tx: &Reader, step: Step, latest: i64) -> Result<Vec<Key>> {
    let sql = "SELECT DISTINCT key FROM erasures WHERE step = $1 AND id <= $2";
    let step = step.as_str();
    tx.query(sql, &params![step, latest], |row| row.take())
}

pub fn advance(tx: &Writer, from: Step, to: Step, latest: i64) -> Result<()> {
    let from = from.as_str();
    let to = to.as_str();
    tx.execute(
        "UPDATE erasures SET step = $2 WHERE step = $1 AND id <= $3",
        &params![from, to, latest],
    )
}

/// The plans whose common brief may name an item. Search does not cover that.
pub fn plans_naming(tx: &Reader, key: &Key) -> Result<Vec<Key>> {
    let pattern = format!("%{key}%");
    tx.query(
        "SELECT key FROM events JOIN items ON items.id = item_id WHERE kind = 'planned' AND change LIKE $1",
        &params![pattern],
        |row| row.take(),
    )
}
