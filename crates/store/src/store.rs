//! Opening a store, and running transactions on it.

use std::io;
use std::path::Path;

use scrumline_core::{ProjectKey, Result, Sight};

use crate::db::{self, Address, Commits, Reader, Writer};
use crate::{migrate, search, sight, statistics};

/// An open, up-to-date database.
pub struct Store {
    pub(crate) connection: Writer,
    commits: Commits,
}

impl Store {
    /// Opens the SQLite file, creating it if need be.
    pub fn open(file: &Path) -> Result<Self> {
        Self::migrated(Writer::open_or_create(file)?)
    }

    /// `None` if the file is missing or holds no store.
    pub fn open_existing(file: &Path) -> Result<Option<Self>> {
        if file
            .metadata()
            .is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
        {
            return Ok(None);
        }
        Self::existing(Writer::open(file)?)
    }

    /// Moves a SQLite file, with all that its log holds. Fails while any process has it open.
    pub fn move_file(from: &Path, to: &Path) -> io::Result<()> {
        db::move_file(from, to)
    }

    /// Connects to PostgreSQL. Call this, and use the store, only outside an async runtime.
    pub fn connect(address: &Address) -> Result<Self> {
        Self::migrated(Writer::connect(address)?)
    }

    /// `None`, and no table is made, if the database holds no store.
    pub fn connect_existing(address: &Address) -> Result<Option<Self>> {
        Self::existing(Writer::connect(address)?)
    }

    pub fn is_a_file(&self) -> bool {
        self.connection.dialect() == db::Dialect::Sqlite
    }

    /// False once the database has dropped this connection, as it does when it restarts, or its file has gone.
    pub fn is_connected(&self) -> bool {
        self.connection.is_connected()
    }

    /// From now on, queries give no row of any other project. Returns the sight that they had.
    pub fn limit_to(&mut self, sight: &Sight) -> Sight {
        let shadows = sight::shadows(&self.connection, sight);
        self.connection.replace_shadows(shadows).sight
    }

    pub fn read<T>(&mut self, work: impl FnOnce(&Reader) -> Result<T>) -> Result<T> {
        self.commits.read(&self.connection, work)
    }

    /// As [`read`](Self::read), for a few small queries. If none needs another's answer, they take one round trip in all.
    /// `work` may run several times, as for [`Reader::in_rounds`].
    pub fn glance<T>(&mut self, work: impl Fn(&Reader) -> Result<T>) -> Result<T> {
        self.commits.glance(&self.connection, work)
    }

    /// Spares each of many small reads a transaction of its own, until a write or [`end_shared_read`](Self::end_shared_read).
    /// Meanwhile they may not see what others commit.
    pub fn begin_shared_read(&mut self) -> Result<()> {
        self.commits.begin_shared_read(&self.connection)
    }

    pub fn end_shared_read(&mut self) {
        self.commits.end_shared_read(&self.connection);
    }

    /// Commits durably if `work` succeeds, and changes nothing if it fails.
    /// Other writers wait meanwhile, so `work` must not call the network.
    pub fn write<T>(&mut self, work: impl FnOnce(&Writer) -> Result<T>) -> Result<T> {
        self.commits
            .write(&self.connection, |tx| statistics::keeping_current(tx, work))
    }

    /// As [`write`](Self::write), for an import of about `coming` items. Within `work`, [`search::catch_up`] must come before
    /// any search. If a SQLite file has no items yet, whoever opens it meanwhile may have to wait.
    pub fn fill<T>(&mut self, coming: usize, work: impl FnOnce(&Writer) -> Result<T>) -> Result<T> {
        self.commits.fill(&self.connection, |tx| {
            search::adding(tx, coming, || statistics::keeping_current(tx, work))
        })
    }

    /// As [`write`](Self::write), for a change to one project's items. On PostgreSQL, other projects' writers need not wait.
    /// If `work` turns out to reach further, it is undone and run again as the only writer.
    pub fn write_in<T>(
        &mut self,
        project: &ProjectKey,
        mut work: impl FnMut(&Writer) -> Result<T>,
    ) -> Result<T> {
        self.commits.write_in(&self.connection, project, |tx| {
            statistics::keeping_current(tx, &mut work)
        })
    }

    /// For the receipt of the writes that are being held. It asks for no wider turn than they have.
    pub fn write_receipt(&mut self, work: impl FnOnce(&Writer) -> Result<()>) -> Result<()> {
        self.commits.write_in_turn(&self.connection, None, work)
    }

    /// As [`write`](Self::write), but nothing is kept. It shows whether `work` would be refused.
    pub fn rehearse<T>(&mut self, work: impl FnOnce(&Writer) -> Result<T>) -> Result<T> {
        self.commits.rehearse(&self.connection, work)
    }

    /// Makes the writes that follow one transaction, until they are committed or undone together.
    pub fn hold_commits(&mut self) {
        self.end_shared_read();
        self.commits = Commits::ToBeHeld;
    }

    pub fn holds_writes(&self) -> bool {
        self.commits.is_held()
    }

    pub fn commit_held(&mut self) -> Result<()> {
        self.commits
            .release(&self.connection)
            .map_or(Ok(()), |open| open.commit_in_place())
    }

    pub fn undo_held(&mut self) {
        drop(self.commits.release(&self.connection));
    }

    fn existing(connection: Writer) -> Result<Option<Self>> {
        let mut store = Self {
            connection,
            commits: Commits::AtOnce,
        };
        match store.read(migrate::version)? {
            0 => Ok(None),
            migrate::LATEST => Ok(Some(store)),
            _ => store.migrate().map(|()| Some(store)),
        }
    }

    fn migrated(connection: Writer) -> Result<Self> {
        let mut store = Self {
            connection,
            commits: Commits::AtOnce,
        };
        if !store.read(migrate::is_current)? {
            store.migrate()?;
        }
        Ok(store)
    }

    fn migrate(&mut self) -> Result<()> {
        self.commits.write(&self.connection, |tx| {
            migrate::run(tx)?;
            statistics::after_migration(tx)
        })
    }
}
