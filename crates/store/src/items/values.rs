//! How many of a project's items have each type, label, assignee and so on. Menus offer them all without reading any item.

use foldhash::HashMap;
use scrumline_core::item_query::FieldValue;
use scrumline_core::{Category, Item, ProjectKey, Result, text};

use crate::db::batches::KEYS_AT_ONCE;
use crate::db::{Json, Param, Reader, Writer, params, placeholders};

/// In bytes. PostgreSQL would refuse a much longer one as part of a key, and no menu could show it.
const LONGEST_VALUE: usize = 2000;

/// Changes in the counts, which are yet to be stored.
#[derive(Default)]
pub(crate) struct Tally(HashMap<(ProjectKey, FieldValue), i64>);

/// The commonest first.
pub fn in_use(tx: &Reader, project: &ProjectKey) -> Result<Vec<FieldValue>> {
    let sql = "SELECT value FROM item_values WHERE project = $1 ORDER BY uses DESC, value";
    tx.query(sql, &params![project], |row| row.take_json())
}

/// How many of a project's items are in the states whose category is wanted.
pub(super) fn count_in_states(
    tx: &Reader,
    project: &ProjectKey,
    is_wanted: impl Fn(Category) -> bool,
) -> Result<usize> {
    let sql = r#"SELECT value, uses FROM item_values WHERE project = $1 AND value > '{"state":' AND value < '{"state";'"#;
    let counts = tx.query(sql, &params![project], |row| match row.take_json()? {
        FieldValue::State(state) if is_wanted(state.category) => row.take(),
        _ => Ok(0),
    })?;
    Ok(counts.into_iter().sum())
}

impl Tally {
    pub fn add(&mut self, item: &Item) {
        self.count(item, 1);
    }

    pub fn remove(&mut self, item: &Item) {
        self.count(item, -1);
    }

    fn count(&mut self, item: &Item, change: i64) {
        for value in FieldValue::all_of(item) {
            *self.0.entry((item.key.project(), value)).or_default() += change;
        }
    }

    pub fn store(self, tx: &Writer) -> Result<()> {
        let mut rows = Vec::new();
        let mut shrunk = Vec::new();
        for ((project, value), change) in self.0.into_iter().filter(|(_, change)| *change != 0) {
            let value = Json(value).to_string();
            if value.len() > LONGEST_VALUE {
                continue;
            }
            rows.push([Param::of(&project), Param::of(&value), Param::of(change)]);
            if change < 0 {
                shrunk.push((project, value));
            }
        }
        for some in rows.chunks(KEYS_AT_ONCE) {
            let values = (0..some.len()).map(|row| format!("({})", placeholders(row * 3 + 1, 3)));
            let sql = format!(
                "INSERT INTO item_values (project, value, uses) VALUES {}
                 ON CONFLICT (project, value) DO UPDATE SET uses = item_values.uses + excluded.uses",
                text::list(values)
            );
            tx.execute(&sql, some.as_flattened())?;
        }
        for (project, value) in shrunk {
            let sql = "DELETE FROM item_values WHERE project = $1 AND value = $2 AND uses <= 0";
            tx.execute(sql, &params![project, value])?;
        }
        Ok(())
    }
}
