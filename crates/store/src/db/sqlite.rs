use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::types::{Assign, ValueRef};
use rusqlite::{CachedStatement, Connection, ErrorCode, OpenFlags, ToSql, params_from_iter};
use scrumline_core::{Code, Error, Result};

use super::files::{FileId, Files};
use super::side_index::Built;
use super::value::{Column, Columns, Param, Row, damaged};

const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// The write-ahead log grows while a long write or a slow read lasts, and is cut back to this afterwards.
const LOG_BYTES_KEPT: u32 = 8 << 20;

/// A statement that adds many rows opens the table and its indexes once for them all.
const ROWS_AT_ONCE: usize = 32;

/// Twice the usual size takes half as many reads and writes. A file that exists keeps its own.
const NEW_PAGE_BYTES: u32 = 8192;

/// The first read makes the log.
const START_LOG: &str = "PRAGMA journal_mode = WAL; PRAGMA user_version";

/// Room for the pages that a large import comes back to, so that it writes each about once.
const FILLING_CACHE_KILOBYTES: u32 = 16_000;

pub(super) struct Sqlite {
    connection: Connection,
    files: Files,
    /// Of the file that the connection has open.
    id: FileId,
}

/// Undoes [`Sqlite::prepare_to_fill`] when it is dropped.
pub(super) struct Filling<'a> {
    db: &'a Sqlite,
    usual_cache: i64,
}

impl Drop for Filling<'_> {
    fn drop(&mut self) {
        let Self { db, usual_cache } = self;
        // A store that has lost its name must make no file under it. Otherwise the next to open it mends a failure here.
        if db.require_in_place().is_ok() {
            let _ = db.run_script(&format!("PRAGMA cache_size = {usual_cache}; {START_LOG}"));
            let _ = db.files.note_owner_of_log(db.id);
        }
    }
}

impl Sqlite {
    pub(super) fn open_or_create(file: &Path) -> Result<Self> {
        let db = Self::connect(file, OpenFlags::default())?;
        db.run_script(&format!("PRAGMA page_size = {NEW_PAGE_BYTES}"))?;
        db.with_log()
    }

    pub(super) fn open(file: &Path) -> Result<Self> {
        Self::connect(file, OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE)?.with_log()
    }

    /// Fails, without waiting, while any other connection has the file open.
    pub(super) fn move_to(self, to: &Path) -> io::Result<()> {
        // With the turn, nobody can start a new log before the file has gone.
        let turn = File::options()
            .append(true)
            .create(true)
            .open(self.files.lock())?;
        turn.try_lock()?;
        if !self.give_up_log() {
            return Err(io::ErrorKind::ResourceBusy.into());
        }
        drop(self.connection);
        self.files.rename(&Files::of(to))
    }

    /// For a writer that has the turn, and is about to begin a transaction of very many rows.
    ///
    /// A log takes each page before the file does, so that others can read meanwhile. An empty store that nobody else has
    /// open is spared that: its pages are written once, and a journal undoes them after a crash.
    pub(super) fn prepare_to_fill(&self) -> Result<Filling<'_>> {
        let usual_cache = self
            .connection
            .query_row("PRAGMA cache_size", [], |row| row.get(0));
        let has_items =
            self.connection
                .query_row("SELECT EXISTS (SELECT 1 FROM items)", [], |row| row.get(0));
        let filling = Filling {
            db: self,
            usual_cache: self.check(usual_cache)?,
        };
        self.run_script(&format!("PRAGMA cache_size = -{FILLING_CACHE_KILOBYTES}"))?;
        if !self.check::<bool>(has_items)? {
            let mark = fastrand::i32(1..);
            self.run_script(&format!("PRAGMA user_version = {mark}"))?;
            if self.give_up_log() && self.files.note_owner_of_journal(mark).is_err() {
                self.run_script(START_LOG)?;
            }
        }
        Ok(filling)
    }

    /// Folds the log into the file and removes it, if this is the sole connection.
    fn give_up_log(&self) -> bool {
        let db = &self.connection;
        let mode: rusqlite::Result<String> = db
            .busy_timeout(Duration::ZERO)
            .and_then(|()| db.query_row("PRAGMA journal_mode = DELETE", [], |row| row.get(0)));
        db.busy_timeout(LONGEST_WAIT).is_ok() && mode.is_ok_and(|mode| mode == "delete")
    }

    /// SQLite would go on using a file that has lost its name.
    pub(super) fn require_in_place(&self) -> Result<()> {
        if self.files.id() == Some(self.id) {
            Ok(())
        } else {
            Err(moved(&self.files.database))
        }
    }

    pub(super) fn wait_for_turn(&self) -> Result<File> {
        self.require_in_place()?;
        wait_for_turn(&self.files)
    }

    fn connect(file: &Path, flags: OpenFlags) -> Result<Self> {
        let files = Files::of(file);
        if files.has_journal() || files.has_stray_log() {
            let _turn = wait_for_turn(&files)?;
            files.set_strays_aside().map_err(|error| {
                let message = format!(
                    "Cannot rename an old log beside {}: {error}",
                    file.display()
                );
                Error::failed(Code::StoreUnwritable, message).hint(UNWRITABLE_HINT)
            })?;
        }
        let connection =
            Connection::open_with_flags(file, flags).map_err(|error| explain(file, &error))?;
        connection.set_prepared_statement_cache_capacity(128);
        let db = Self {
            connection,
            id: files.id().ok_or_else(|| moved(file))?,
            files,
        };
        db.check(db.connection.busy_timeout(LONGEST_WAIT))?;
        // Otherwise a statement with a parameter in its `LIMIT` or its `LIKE` is planned afresh at each run.
        let fixed_plans = DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG;
        db.check(db.connection.set_db_config(fixed_plans, true))?;
        // Zeroing what is deleted keeps the text of a newly forbidden issue out of the file.
        db.run_script(&format!(
            "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA journal_size_limit = {LOG_BYTES_KEPT}"
        ))?;
        Ok(db)
    }

    fn with_log(self) -> Result<Self> {
        let mode: String = self.check(self.connection.query_row(
            "PRAGMA journal_mode",
            [],
            |row| row.get(0),
        ))?;
        if mode != "wal" {
            // SQLite does not wait for others while it changes mode, so we take turns.
            let _turn = self.wait_for_turn()?;
            self.run_script(START_LOG)?;
        }
        // A store that we may only read is still of use.
        let _ = self.files.note_owner_of_log(self.id);
        Ok(self)
    }

    pub(super) fn begin_read(&self) -> Result<()> {
        self.run_script("BEGIN")
    }

    pub(super) fn begin_write(&self) -> Result<()> {
        self.run_script("BEGIN IMMEDIATE")
    }

    pub(super) fn run_script(&self, sql: &str) -> Result<()> {
        self.check(self.connection.execute_batch(sql))
    }

    pub(super) fn each(
        &self,
        sql: &str,
        params: &[Param],
        visit: &mut dyn FnMut(&mut Row) -> Result<()>,
    ) -> Result<()> {
        let mut statement = self.prepare(sql)?;
        let mut rows = self.check(statement.query(params_from_iter(params)))?;
        while let Some(row) = self.check(rows.next())? {
            visit(&mut Row::new(row))?;
        }
        Ok(())
    }

    pub(super) fn execute(&self, sql: &str, params: &[Param]) -> Result<()> {
        self.check(self.prepare(sql)?.execute(params_from_iter(params)))
            .map(drop)
    }

    pub(super) fn insert<'a>(
        &self,
        into: &str,
        width: usize,
        mut rows: impl Iterator<Item = impl AsRef<[Param<'a>]>>,
    ) -> Result<()> {
        // `OR FAIL` spares SQLite a journal for each statement. Whoever meets the failure undoes the transaction.
        let statement = |count: usize| {
            let row = format!("({})", vec!["?"; width].join(", "));
            self.prepare(&format!(
                "INSERT OR FAIL INTO {into} VALUES {}",
                vec![row; count].join(", ")
            ))
        };
        let mut some = Vec::from_iter(rows.by_ref().take(ROWS_AT_ONCE));
        if some.len() == ROWS_AT_ONCE {
            let mut of_many = statement(ROWS_AT_ONCE)?;
            while some.len() == ROWS_AT_ONCE {
                let values = some.iter().flat_map(|row| row.as_ref());
                self.check(of_many.execute(params_from_iter(values)))?;
                some.clear();
                some.extend(rows.by_ref().take(ROWS_AT_ONCE));
            }
        }
        let mut of_one = statement(1)?;
        some.iter().try_for_each(|row| {
            self.check(of_one.execute(params_from_iter(row.as_ref())))
                .map(drop)
        })
    }

    pub(super) fn replace_search_index(&self, index: &Built) -> Result<()> {
        self.check(index.copy_into(&self.connection))
    }

    fn prepare(&self, sql: &str) -> Result<CachedStatement<'_>> {
        self.check(
            self.connection
                .prepare_cached(&with_numbered_parameters(sql)),
        )
    }

    fn check<T>(&self, outcome: rusqlite::Result<T>) -> Result<T> {
        outcome.map_err(|error| explain(&self.files.database, &error))
    }
}

/// Writers queue on a side file, because SQLite's own polling can starve one for seconds.
/// The turn ends when the file is dropped.
fn wait_for_turn(files: &Files) -> Result<File> {
    let path = files.lock();
    let cannot_lock = |error: io::Error| {
        Error::failed(
            Code::StoreUnwritable,
            format!("Cannot lock {}: {error}", path.display()),
        )
        .hint(UNWRITABLE_HINT)
    };
    let lock = File::options()
        .create(true)
        .append(true)
        .open(&path)
        .map_err(cannot_lock)?;
    if lock.try_lock().is_ok() {
        return Ok(lock);
    }
    // `File::lock` cannot time out, so another thread does the waiting.
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(lock.lock().map(|()| lock)));
    receiver
        .recv_timeout(LONGEST_WAIT)
        .map_err(|_| busy())?
        .map_err(cannot_lock)
}

/// SQLite numbers `$` names by first appearance, so `$2, $1` would swap values; `?2, ?1` does not.
fn with_numbered_parameters(sql: &str) -> String {
    let mut in_literal = false;
    let mut bytes = sql.as_bytes().to_vec();
    for byte in &mut bytes {
        in_literal ^= *byte == b'\'';
        if *byte == b'$' && !in_literal {
            *byte = b'?';
        }
    }
    String::from_utf8(bytes).expect("only ASCII was changed")
}

const UNWRITABLE_HINT: &str = "Check that the folder exists and that this user may write to it";

fn moved(file: &Path) -> Error {
    Error::failed(
        Code::StoreMoved,
        format!(
            "The store {} was moved, deleted or replaced while in use",
            file.display()
        ),
    )
    .hint("Check it with `scrumline doctor`, and try again")
}

fn busy() -> Error {
    Error::failed(
        Code::StoreBusy,
        "Another process has been writing to the store for over a minute",
    )
    .hint("Let it finish, or stop it, and try again")
}

fn explain(file: &Path, error: &rusqlite::Error) -> Error {
    let message = format!("The store {} failed: {error}", file.display());
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => busy(),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            damaged(format!("{}: {error}", file.display()))
        }
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
            Error::failed(Code::StoreDisk, message)
                .hint("Check the disk's free space and try again")
        }
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
            Error::failed(Code::StoreUnwritable, message).hint(UNWRITABLE_HINT)
        }
        _ => Error::failed(Code::StoreFailed, message).hint("Run `scrumline doctor`"),
    }
}

impl ToSql for Param<'_> {
    fn to_sql(&self, assign: Assign) -> rusqlite::Result<()> {
        match self {
            Self::Integer(number) => number.to_sql(assign),
            Self::Text(text) => text.to_sql(assign),
        }
    }
}

impl Columns for rusqlite::Row<'_> {
    fn column(&self, index: usize) -> Result<Column<'_>> {
        match self.get_ref(index).map_err(damaged)? {
            ValueRef::Null => Ok(Column::Null),
            ValueRef::Integer(number) => Ok(Column::Integer(number)),
            other => other.as_str().map(Column::Text).map_err(damaged),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::with_numbered_parameters;

    #[test]
    fn literals_keep_their_dollars() {
        assert_eq!(
            with_numbered_parameters("SELECT $2, '$1 it''s $3', $1"),
            "SELECT ?2, '$1 it''s $3', ?1"
        );
    }
}
