//! One connection to either database, and the statements that it can run.

use std::cell::{RefCell, RefMut};
use std::fs::File;
use std::io;
use std::ops::Deref;
use std::path::Path;

use scrumline_core::{Key, ProjectKey, Result, Sight};

use super::at_hand::AtHand;
use super::fence::{Fence, written_table};
use super::postgres::{Address, Postgres};
use super::shadows::Shadows;
use super::side_index::{Built, SideIndex};
use super::sqlite::Sqlite;
use super::value::{Param, Row};

/// A transaction that sees one moment of the record.
pub struct Reader {
    backend: Backend,
    shadows: RefCell<Shadows>,
    fence: RefCell<Option<Fence>>,
    pub(crate) late_index: RefCell<Option<LateIndex>>,
}

/// Where the search index is while very many items are being added.
pub(crate) enum LateIndex {
    /// On SQLite, another thread is building it.
    Beside(SideIndex),
    /// On PostgreSQL, it will be made from all the rows at once.
    AtTheEnd,
}

/// A transaction that is the only writer of the store, or of one project, while it lasts.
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

    /// Gives what `work` gives, in fewer round trips to PostgreSQL. `work` must only read, and may run several times.
    ///
    /// A query that has not been answered yet gives no rows. All of those are then sent together, and the work starts
    /// again, until a run has every answer that it asks for. Only that run's outcome counts.
    pub fn in_rounds<T>(&self, work: impl Fn() -> Result<T>) -> Result<T> {
        match &self.backend {
            Backend::Sqlite(_) => work(),
            Backend::Postgres(db) => db.in_rounds(&work),
        }
    }

    /// Within [`in_rounds`](Self::in_rounds), has some queries answered that will be needed afterwards.
    pub fn read_ahead<T>(&self, queries: impl FnOnce() -> Result<T>) {
        if self.is_gathering() {
            // Whoever needs the answers will meet any error too.
            let _ = queries();
        }
    }

    /// `None` on SQLite, where asking is as quick as remembering.
    pub(crate) fn at_hand(&self) -> Option<RefMut<'_, AtHand>> {
        self.postgres().map(|db| db.at_hand.borrow_mut())
    }

    /// Whether a query that gave no rows may just not have been sent yet.
    pub(crate) fn is_gathering(&self) -> bool {
        self.postgres().is_some_and(Postgres::is_gathering)
    }

    /// Call it for every item that is read or written. It fails for one beyond the turn that a writer has.
    pub(crate) fn reach(&self, key: &Key) -> Result<()> {
        let mut fence = self.fence.borrow_mut();
        fence.as_mut().map_or(Ok(()), |fence| fence.admit_item(key))
    }

    pub(super) fn postgres(&self) -> Option<&Postgres> {
        match &self.backend {
            Backend::Sqlite(_) => None,
            Backend::Postgres(db) => Some(db),
        }
    }

    pub(super) fn sqlite(&self) -> Option<&Sqlite> {
        match &self.backend {
            Backend::Sqlite(db) => Some(db),
            Backend::Postgres(_) => None,
        }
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
            Backend::Postgres(db) => db.is_connected(),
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

    /// On SQLite every turn is the whole store's.
    pub(super) fn begin_write(&self, project: Option<&ProjectKey>) -> Result<()> {
        match &self.backend {
            Backend::Sqlite(db) => db.begin_write(),
            Backend::Postgres(db) => db.begin_write(project),
        }
    }

    pub(super) fn commit(&self) -> Result<()> {
        match &self.backend {
            Backend::Sqlite(db) => db.run_script("COMMIT"),
            Backend::Postgres(db) => db.commit(),
        }
    }

    pub(super) fn roll_back(&self) -> Result<()> {
        match &self.backend {
            Backend::Sqlite(db) => db.run_script("ROLLBACK"),
            Backend::Postgres(db) => db.roll_back(),
        }
    }

    /// For a statement that makes or releases a savepoint.
    pub(super) fn mark_savepoint(&self, sql: &str) -> Result<()> {
        match &self.backend {
            Backend::Sqlite(db) => db.run_script(sql)?,
            Backend::Postgres(db) => db.mark_savepoint(sql),
        }
        Ok(())
    }

    pub(super) fn return_to_savepoint(&self, sql: &str) -> Result<()> {
        match &self.backend {
            Backend::Sqlite(db) => db.run_script(sql),
            Backend::Postgres(db) => db.return_to_savepoint(sql),
        }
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
            fence: RefCell::default(),
            late_index: RefCell::default(),
        })
    }

    /// On PostgreSQL a failure may show only at a later statement, or at the commit. Nothing is then kept.
    pub(crate) fn execute(&self, sql: &str, params: &[Param]) -> Result<()> {
        match &self.0.backend {
            Backend::Sqlite(db) => db.execute(sql, params),
            Backend::Postgres(db) => {
                let table = written_table(sql);
                self.admit_write(table)?;
                db.execute(table, sql, params)
            }
        }
    }

    /// Fails if any statement so far has.
    pub(crate) fn settle(&self) -> Result<()> {
        self.postgres().map_or(Ok(()), Postgres::settle)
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
        match &self.0.backend {
            Backend::Sqlite(db) => db.insert(into, width, rows),
            Backend::Postgres(db) => {
                let table = into.split(' ').next().unwrap_or(into);
                self.admit_write(Some(table))?;
                db.insert(table, into, width, rows)
            }
        }
    }

    pub(crate) fn replace_search_index(&self, index: &Built) -> Result<()> {
        match &self.0.backend {
            Backend::Sqlite(db) => db.replace_search_index(index),
            Backend::Postgres(_) => unreachable!("only SQLite's is built beside the store"),
        }
    }

    /// Adds rows to PostgreSQL's `search`, each a `rowid` and a `tsvector` in its binary form.
    pub(crate) fn insert_search_vectors(
        &self,
        rows: impl Iterator<Item = (i64, Vec<u8>)>,
    ) -> Result<()> {
        self.admit_write(Some("search"))?;
        let db = self.postgres().expect("only PostgreSQL has vectors");
        db.insert_search_vectors(rows)
    }

    /// The next free `id` of a table. Writers add rows one at a time, so no sequence is needed.
    pub(crate) fn next_id(&self, table: &str) -> Result<i64> {
        if let Some(db) = self.postgres() {
            return db.next_id(table);
        }
        let last = self.seeing_all(|| self.number(&format!("SELECT MAX(id) FROM {table}"), &[]))?;
        Ok(last + 1)
    }

    pub(crate) fn run_script(&self, sql: &str) -> Result<()> {
        self.admit_write(None)?;
        either!(self.0, db => db.run_script(sql))
    }

    /// Runs `work` within one project. If it tries to go beyond, it fails and `is_crossed` is set.
    pub(super) fn fenced<T>(
        &self,
        project: &ProjectKey,
        is_crossed: &mut bool,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.0.fence.replace(Some(Fence::around(project)));
        let outcome = work();
        let fence = self.0.fence.take().expect("fences are not nested");
        *is_crossed = fence.is_crossed;
        fence.verdict().and(outcome)
    }

    fn admit_write(&self, table: Option<&str>) -> Result<()> {
        let mut fence = self.0.fence.borrow_mut();
        fence
            .as_mut()
            .map_or(Ok(()), |fence| fence.admit_write(table))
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
