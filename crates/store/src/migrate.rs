//! Brings a store up to this version's schema. A released migration is never edited.

use scrumline_core::{Code, Error, Result};

use crate::db::{Dialect, Reader, Writer, params};
use crate::{blockers, items, short_histories};

const MIGRATIONS: &[&str] = &[
    include_str!("../migrations/1_record.sql"),
    include_str!("../migrations/2_audit.sql"),
    include_str!("../migrations/3_board.sql"),
    include_str!("../migrations/4_approvals.sql"),
    include_str!("../migrations/5_server.sql"),
    include_str!("../migrations/6_runner.sql"),
    include_str!("../migrations/7_courses.sql"),
    include_str!("../migrations/8_keeping.sql"),
    include_str!("../migrations/9_teams.sql"),
    include_str!("../migrations/10_pages_and_sources.sql"),
];

pub(crate) const LATEST: usize = MIGRATIONS.len();

pub(crate) fn is_current(tx: &Reader) -> Result<bool> {
    Ok(version(tx)? == LATEST)
}

pub(crate) fn run(tx: &Writer) -> Result<()> {
    run_up_to(tx, LATEST)?;
    blockers::recount_all(tx)?;
    items::recount_values(tx)?;
    short_histories::fill_in(tx)
}

pub(crate) fn run_up_to(tx: &Writer, target: usize) -> Result<()> {
    // Read again under the write lock: another process may have got here first.
    for migration in &MIGRATIONS[version(tx)?..target] {
        tx.run_script(&in_dialect(migration, tx.dialect()))?;
    }
    tx.execute("UPDATE schema_version SET version = $1", &params![target])
}

/// Whether a table of this name is one of ours.
pub(crate) fn creates_table(name: &str) -> bool {
    tables().any(|table| table == name)
}

/// Every table that a migration names, some of them more than once.
pub(crate) fn tables() -> impl Iterator<Item = &'static str> {
    let statements = MIGRATIONS
        .iter()
        .flat_map(|migration| migration.split("TABLE ").skip(1));
    statements.filter_map(|rest| rest.split([' ', '(', '\n', ';']).next())
}

pub(crate) fn version(tx: &Reader) -> Result<usize> {
    let find_table = match tx.dialect() {
        Dialect::Sqlite => "SELECT COUNT(*) FROM sqlite_schema WHERE name = 'schema_version'",
        Dialect::Postgres => {
            "SELECT COUNT(*) FROM pg_class WHERE relname = 'schema_version' AND relnamespace = to_regnamespace(quote_ident(current_schema()))"
        }
    };
    if tx.number(find_table, &[])? == 0 {
        return Ok(0);
    }
    let version = tx
        .query_one("SELECT version FROM schema_version", &[], |row| row.take())?
        .unwrap_or(0);
    if version > MIGRATIONS.len() {
        let message = format!(
            "The store has format {version}, and this Scrumline knows only up to {}",
            MIGRATIONS.len()
        );
        return Err(Error::failed(Code::StoreTooNew, message)
            .hint("Upgrade Scrumline; the store has not been touched"));
    }
    Ok(version)
}

/// Migrations are written for SQLite; a line that starts with a database's name is for that one alone.
fn in_dialect(migration: &str, dialect: Dialect) -> String {
    match dialect {
        Dialect::Sqlite => migration.replace("-- sqlite: ", ""),
        Dialect::Postgres => migration
            .replace("-- postgres: ", "")
            .replace(" INTEGER", " BIGINT")
            // Bytewise order, as on SQLite, whatever the database's locale.
            .replace(" TEXT", " TEXT COLLATE \"C\"")
            .replace(" WITHOUT ROWID", ""),
    }
}

#[cfg(test)]
mod tests {
    use crate::Store;

    #[test]
    fn a_newer_store_is_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("db");
        Store::open(&file)
            .unwrap()
            .write(|tx| tx.run_script("UPDATE schema_version SET version = version + 1"))
            .unwrap();
        let before = std::fs::read(&file).unwrap();
        assert_eq!(
            Store::open(&file).err().map(|error| error.code),
            Some(scrumline_core::Code::StoreTooNew)
        );
        assert!(std::fs::read(&file).unwrap() == before);
    }
}
