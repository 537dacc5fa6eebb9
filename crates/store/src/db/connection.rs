//! One connection to either database, and the statements that it can run.

use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::ops::Deref;
use std::path::Path;

use scrumline_core::{Result, Sight};

use super::files::FileId;
use super::postgres::{Address, Postgres};
use super::shadows::Shadows;
use super::sqlite::Sqlite;
use super::value::{Param, Row};

/// A transaction that sees one moment of the record.
pub struct Reader {
    backend: Backend,
    shadows: RefCell<Shadows>,
}

/// A transaction that is the store's only writer while it lasts.
pub struct Writer(Reader);

enum Backend {
    Sqlite(Sqlite),
    Postgres(Box<Postgres>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Sqlite,
    Postgres,
}

/// Evaluates the same expression for whichever database is behind a reader.
macro_rules! either {
    ($reader:expr, $db:ident => $call:expr) => {
        match &$reader.backend {
            Backend::Sqlite($db) => $call,
            Backend::Postgres($db) => $call,
        }
    };
}

impl Reader {
    /// The projects whose rows it gives.
    pub fn sight(&self) -> Sight {
        self.shadows.borrow().sight.clone()
    }

    /// Lets `work` read every project. It must tell the caller nothing of a hidden one but keys and states.
    pub fn seeing_all<T>(&self, work: impl FnOnce() -> T) -> T {
        let shadows = self.replace_shadows(Shadows::default());
        let outcome = work();
        self.replace_shadows(shadows);
        outcome
    }

    pub(crate) fn replace_shadows(&self, shadows: Shadows) -> Shadows {
        self.shadows.replace(shadows)
    }

    /// Quoted for SQL.
    pub(crate) fn schema(&self) -> &str {
        match &self.backend {
            Backend::Sqlite(_) => "main",
            Backend::Postgres(db) => &db.schema,
        }
    }

    /// Visits each row. `visit` may run further statements.
    pub(crate) fn each(
        &self,
        sql: &str,
        params: &[Param],
        mut visit: impl FnMut(&mut Row) -> Result<()>,
    ) -> Result<()> {
        let sql = self.shadows.borrow().cast_over(sql)?;
        either!(self, db => db.each(&sql, params, &mut visit))
    }

    pub(crate) fn query<T>(
        &self,
        sql: &str,
        params: &[Param],
        mut map: impl FnMut(&mut Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.each(sql, params, |row| map(row).map(|mapped| rows.push(mapped)))?;
        Ok(rows)
    }

    /// For a statement that gives at most one row.
    pub(crate) fn query_one<T>(
        &self,
        sql: &str,
        params: &[Param],
        map: impl FnMut(&mut Row) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.query(sql, params, map)?.pop())
    }

    /// The one number that a statement gives, with none or NULL read as 0.
    pub(crate) fn number(&self, sql: &str, params: &[Param]) -> Result<i64> {
        Ok(self
            .query_one(sql, params, |row| row.take::<Option<i64>>())?
            .flatten()
            .unwrap_or(0))
    }

    pub(crate) fn require_in_place(&self) -> Result<()> {
        match &self.backend {
            Backend::Sqlite(db) => db.require_in_place(),
            Backend::Postgres(_) => Ok(()),
        }
    }

    pub(crate) fn is_connected(&self) -> bool {
        match &self.backend {
            Backend::Sqlite(db) => db.require_in_place().is_ok(),
            Backend::Postgres(db) => db.run_script("").is_ok(),
        }
    }

    pub(crate) fn file_id(&self) -> Option<FileId> {
        match &self.backend {
            Backend::Sqlite(db) => Some(db.id),
            Backend::Postgres(_) => None,
        }
    }

    /// A number that changes when another connection commits.
    pub(crate) fn data_version(&self) -> Result<i64> {
        match &self.backend {
            Backend::Sqlite(db) => db
                .require_in_place()
                .and_then(|()| self.number("PRAGMA data_version", &[])),
            Backend::Postgres(db) => db.data_version(),
        }
    }

    /// PostgreSQL's turn is taken as a write begins.
    pub(crate) fn wait_for_turn(&self) -> Result<Option<File>> {
        match &self.backend {
            Backend::Sqlite(db) => db.wait_for_turn().map(Some),
            Backend::Postgres(_) => Ok(None),
        }
    }

    pub(super) fn begin_read(&self) -> Result<()> {
        either!(self, db => db.begin_read())
    }

    pub(super) fn begin_write(&self) -> Result<()> {
        either!(self, db => db.begin_write())
    }

    pub(super) fn commit(&self) -> Result<()> {
        match &self.backend {
            Backend::Sqlite(db) => db.run_script("COMMIT"),
            Backend::Postgres(db) => db.commit(),
        }
    }

    pub(super) fn run_statements(&self, sql: &str) -> Result<()> {
        either!(self, db => db.run_script(sql))
    }

    pub(crate) fn dialect(&self) -> Dialect {
        match self.backend {
            Backend::Sqlite(_) => Dialect::Sqlite,
            Backend::Postgres(_) => Dialect::Postgres,
        }
    }
}

impl Writer {
    pub(crate) fn open_or_create(file: &Path) -> Result<Self> {
        Ok(Self::on(Backend::Sqlite(Sqlite::open_or_create(file)?)))
    }

    pub(crate) fn open(file: &Path) -> Result<Self> {
        Ok(Self::on(Backend::Sqlite(Sqlite::open(file)?)))
    }

    pub(crate) fn connect(address: &Address) -> Result<Self> {
        Ok(Self::on(Backend::Postgres(Box::new(Postgres::connect(
            address,
        )?))))
    }

    fn on(backend: Backend) -> Self {
        Self(Reader {
            backend,
            shadows: RefCell::default(),
        })
    }

    /// Returns the number of rows changed.
    pub(crate) fn execute(&self, sql: &str, params: &[Param]) -> Result<u64> {
        either!(self.0, db => db.execute(sql, params))
    }

    /// Adds rows to `table (columns)` by the database's quickest means.
    pub(crate) fn insert<'a>(
        &self,
        into: &str,
        rows: impl IntoIterator<Item = impl AsRef<[Param<'a>]>>,
    ) -> Result<()> {
        let mut rows = rows.into_iter().peekable();
        let Some(width) = rows.peek().map(|row| row.as_ref().len()) else {
            return Ok(());
        };
        either!(self.0, db => db.insert(into, width, rows))
    }

    /// The next free `id` of a table. With one writer at a time, no sequence is needed.
    pub(crate) fn next_id(&self, table: &str) -> Result<i64> {
        let last = self.seeing_all(|| self.number(&format!("SELECT MAX(id) FROM {table}"), &[]))?;
        Ok(last + 1)
    }

    pub(crate) fn run_script(&self, sql: &str) -> Result<()> {
        self.run_statements(sql)
    }
}

impl Deref for Writer {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        &self.0
    }
}

pub(crate) fn move_file(from: &Path, to: &Path) -> io::Result<()> {
    Sqlite::open(from).map_err(io::Error::other)?.move_to(to)
}
