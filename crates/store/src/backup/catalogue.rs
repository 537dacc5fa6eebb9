//! The store's tables, as the database describes them.

use scrumline_core::{Result, text};

use crate::db::{Dialect, Param, Reader, Row, params};
use crate::migrate;

/// Tables that are no part of a backup, because a restore makes them again, or they matter only for a short time.
const DERIVED: [&str; 7] = [
    "item_values",
    "job_log_pieces",
    "job_logs",
    "heartbeats",
    "receipts",
    "schema_version",
    "search",
];
const ROWS_AT_ONCE: usize = 500;
/// While a table's rows are short, more are fetched at once, or its time would go in round trips.
const SHORT_ROWS_AT_ONCE: usize = 5_000;
const LONGEST_SHORT_ROW: usize = 1_000;

#[derive(Debug, PartialEq, Eq)]
pub struct Table {
    pub name: String,
    pub(super) columns: Vec<Column>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Column {
    name: String,
    /// `None` for a type that a backup cannot hold.
    pub kind: Option<Kind>,
    is_key: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Integer,
    Text,
}

/// The tables that a backup holds, by name.
pub fn tables(tx: &Reader) -> Result<Vec<Table>> {
    let names = names(tx)?
        .into_iter()
        .filter(|name| !DERIVED.contains(&name.as_str()));
    names
        .map(|name| {
            Ok(Table {
                columns: columns(tx, &name)?,
                name,
            })
        })
        .collect()
}

/// Tables that a backup cannot hold and that are not named as derived.
#[cfg(test)]
pub fn unaccounted(tx: &Reader) -> Result<Vec<String>> {
    let is_odd = |table: &Table| table.columns.iter().any(|column| column.kind.is_none());
    let held: Vec<_> = tables(tx)?
        .into_iter()
        .filter(|table| !is_odd(table))
        .map(|table| table.name)
        .collect();
    Ok(all_names(tx)?
        .into_iter()
        .filter(|name| !held.contains(name) && !DERIVED.contains(&name.as_str()))
        .collect())
}

/// A PostgreSQL schema may be shared with another program, whose tables are not ours to copy or drop.
pub(super) fn names(tx: &Reader) -> Result<Vec<String>> {
    Ok(all_names(tx)?
        .into_iter()
        .filter(|name| migrate::creates_table(name))
        .collect())
}

/// Without the tables that SQLite keeps for its own use or a virtual table's.
fn all_names(tx: &Reader) -> Result<Vec<String>> {
    let sql = match tx.dialect() {
        Dialect::Sqlite => {
            "SELECT name FROM pragma_table_list
             WHERE schema = 'main' AND type IN ('table', 'virtual') AND name NOT LIKE 'sqlite%'"
        }
        Dialect::Postgres => {
            "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()"
        }
    };
    let mut names: Vec<String> = tx.query(sql, &[], |row| row.take())?;
    names.sort();
    Ok(names)
}

fn columns(tx: &Reader, table: &str) -> Result<Vec<Column>> {
    let sql = match tx.dialect() {
        Dialect::Sqlite => "SELECT name, type, pk FROM pragma_table_info($1) ORDER BY cid",
        Dialect::Postgres => {
            "SELECT attname::text, format_type(atttypid, NULL),
                 (SELECT COUNT(*) FROM pg_index WHERE indrelid = attrelid AND indisprimary AND attnum = ANY(indkey))
             FROM pg_attribute
             WHERE attrelid = to_regclass(quote_ident($1)) AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
             ORDER BY attnum"
        }
    };
    let kind = |name: String| match name.to_lowercase().as_str() {
        "integer" | "bigint" => Some(Kind::Integer),
        "text" => Some(Kind::Text),
        _ => None,
    };
    tx.query(sql, &params![table], |row| {
        Ok(Column {
            name: row.take()?,
            kind: kind(row.take()?),
            is_key: row.take()?,
        })
    })
}

impl Table {
    pub(super) fn column_names(&self) -> Vec<String> {
        self.columns
            .iter()
            .map(|column| column.name.clone())
            .collect()
    }

    pub(super) fn column_list(&self) -> String {
        text::list(
            self.columns
                .iter()
                .map(|column| format!("\"{}\"", column.name)),
        )
    }

    /// In the order of the primary key, holding few rows at a time.
    pub(super) fn each_row(
        &self,
        tx: &Reader,
        mut visit: impl FnMut(&[Param]) -> Result<()>,
    ) -> Result<()> {
        let has_key = self.columns.iter().any(|column| column.is_key);
        let order = self
            .columns
            .iter()
            .filter(|column| column.is_key || !has_key);
        let nulls = if has_key { "" } else { " NULLS FIRST" };
        let order = text::list(order.map(|column| format!("\"{}\"{nulls}", column.name)));
        let name = &self.name;
        let columns = self.column_list();
        let select = format!("SELECT {columns} FROM {name} ORDER BY {order}");
        if tx.dialect() == Dialect::Sqlite {
            return tx.each(&select, &[], |row| visit(&self.values(row)?));
        }
        // The client would otherwise read a whole table into memory.
        tx.each(
            &format!("DECLARE all_{name} NO SCROLL CURSOR FOR {select}"),
            &[],
            |_| Ok(()),
        )?;
        let mut count = ROWS_AT_ONCE;
        let mut longest = 0;
        loop {
            let lengths = tx.query(&format!("FETCH {count} FROM all_{name}"), &[], |row| {
                let values = self.values(row)?;
                visit(&values).map(|()| text_length(&values))
            })?;
            if lengths.len() < count {
                break;
            }
            longest = lengths.into_iter().fold(longest, usize::max);
            count = match longest {
                ..=LONGEST_SHORT_ROW => SHORT_ROWS_AT_ONCE,
                _ => ROWS_AT_ONCE,
            };
        }
        tx.each(&format!("CLOSE all_{name}"), &[], |_| Ok(()))
    }

    fn values(&self, row: &mut Row) -> Result<Vec<Param<'static>>> {
        let value = |column: &Column| match column.kind {
            Some(Kind::Integer) => row.take().map(Param::Integer),
            _ => row
                .take::<Option<String>>()
                .map(|text| Param::Text(text.map(Into::into))),
        };
        self.columns.iter().map(value).collect()
    }
}

fn text_length(row: &[Param]) -> usize {
    let length = |value: &Param| match value {
        Param::Text(Some(text)) => text.len(),
        _ => 0,
    };
    row.iter().map(length).sum()
}
