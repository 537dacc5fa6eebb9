//! Holding a writer that has only one project's turn to that project.
//!
//! Writing any table but those of an item crosses the fence. So does reading or writing another project's item, which the
//! functions that do so report with `reach`. What was done is then undone, and done again with the turn of the whole store.
//! Only the counts of open blockers are rewritten in other projects. That is safe, since writers write one after another.

use scrumline_core::{Code, Error, Key, ProjectKey, Result};

/// Their rows are each one item's or one project's, and are written along with an item. A receipt is one call's.
const TABLES_WITHIN: [&str; 13] = [
    "blockers",
    "claims",
    "comments",
    "courses",
    "descriptions",
    "events",
    "item_values",
    "items",
    "mentions",
    "receipts",
    "search",
    "sprint_items",
    "versions",
];

pub(super) struct Fence {
    project: ProjectKey,
    /// It stays so even if the work passes over the error.
    pub is_crossed: bool,
}

impl Fence {
    pub fn around(project: &ProjectKey) -> Self {
        Self {
            project: project.clone(),
            is_crossed: false,
        }
    }

    pub fn admit_item(&mut self, key: &Key) -> Result<()> {
        self.is_crossed |= !key.is_in(&self.project);
        self.verdict()
    }

    pub fn admit_write(&mut self, table: Option<&str>) -> Result<()> {
        self.is_crossed |= table.is_none_or(|table| !TABLES_WITHIN.contains(&table));
        self.verdict()
    }

    pub fn verdict(&self) -> Result<()> {
        if self.is_crossed {
            let message = format!("A change reached beyond {}", self.project);
            return Err(Error::failed(Code::StoreFailed, message));
        }
        Ok(())
    }
}

/// The table that a statement writes. `None` if it is of no form that we know.
pub(super) fn written_table(sql: &str) -> Option<&str> {
    let mut words = sql.split_whitespace();
    let table = match (words.next()?, words.next()?) {
        ("UPDATE", table) => Some(table),
        ("INSERT", "INTO") | ("DELETE", "FROM") => words.next(),
        _ => None,
    };
    table.filter(|table| {
        table
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte == b'_')
    })
}

#[cfg(test)]
mod tests {
    use super::written_table;

    #[test]
    fn a_statement_names_the_table_that_it_writes() {
        for (sql, table) in [
            ("UPDATE items SET rank = $1", Some("items")),
            ("\n INSERT INTO claims (key) VALUES ($1)", Some("claims")),
            ("DELETE FROM sprint_items", Some("sprint_items")),
            ("INSERT INTO claims(key) VALUES ($1)", None),
            ("WITH old AS (SELECT 1) DELETE FROM search", None),
            ("DROP TABLE items", None),
        ] {
            assert_eq!(written_table(sql), table, "{sql}");
        }
    }
}
