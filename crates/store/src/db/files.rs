//! SQLite's files on the disk, which people move, delete and replace while they are open.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

/// Where a database's header holds its `user_version`.
const MARK_AT: usize = 60;

/// Tells a file from another that has taken its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct FileId(u64);

/// A database, and the files that lie beside it.
pub(super) struct Files {
    pub database: PathBuf,
}

impl FileId {
    #[cfg(unix)]
    fn of(file: &Metadata) -> Self {
        Self(std::os::unix::fs::MetadataExt::ino(file))
    }

    /// Here an open database can be neither moved nor deleted.
    #[cfg(not(unix))]
    fn of(_: &Metadata) -> Self {
        Self(0)
    }
}

impl Files {
    pub fn of(database: &Path) -> Self {
        Self {
            database: database.to_owned(),
        }
    }

    /// Of the file that has the database's name now.
    pub fn id(&self) -> Option<FileId> {
        fs::metadata(&self.database).ok().as_ref().map(FileId::of)
    }

    /// Writers queue on it. Its text says which database the write-ahead log, or the journal, belongs to.
    pub fn lock(&self) -> PathBuf {
        self.database.with_extension("lock")
    }

    pub fn note_owner_of_log(&self, FileId(database): FileId) -> io::Result<()> {
        let Some(log) = self.log_id() else {
            return Ok(());
        };
        self.note(&format!("{log} {database:020}"))
    }

    /// `mark` is the database's `user_version`. Unlike its [`FileId`], that changes when a file is copied over it.
    pub fn note_owner_of_journal(&self, mark: i32) -> io::Result<()> {
        self.note(&format!("journal {mark:054}"))
    }

    /// A database has one while it goes without its log, and after it was cut off in that state.
    pub fn has_journal(&self) -> bool {
        self.beside("-journal").exists()
    }

    /// Renames a log or a journal that another database left. Unless there is no database, the caller must have the turn.
    pub fn set_strays_aside(&self) -> io::Result<()> {
        if self.has_stray_journal() {
            self.set_aside("-journal")?;
        }
        if !self.has_stray_log() {
            return Ok(());
        }
        let index = self.beside("-shm");
        if index.exists() {
            fs::remove_file(index)?;
        }
        self.set_aside("-wal")
    }

    /// Whether the log was left by a database that has since been moved or replaced.
    /// SQLite finds a log by its name alone, and would delete it or play it into the wrong file.
    pub fn has_stray_log(&self) -> bool {
        if !self.beside("-wal").exists() {
            return false;
        }
        let Some(FileId(database)) = self.id() else {
            return true;
        };
        let owner = || {
            let note = fs::read_to_string(self.lock()).ok()?;
            note.strip_prefix(&self.log_id()?)?.trim().parse().ok()
        };
        owner().is_some_and(|owner: u64| owner != database)
    }

    /// The database must have no log of its own.
    pub fn rename(&self, to: &Self) -> io::Result<()> {
        to.set_strays_aside()?;
        fs::rename(&self.database, &to.database)?;
        // Both folders must remember it, or a power cut could leave two stores.
        for folder in [to, self].iter().filter_map(|it| it.database.parent()) {
            let _ = File::open(folder).and_then(|folder| folder.sync_all());
        }
        let _ = fs::remove_file(self.lock());
        Ok(())
    }

    /// Played into another database, it would cut that to the size of an empty one.
    fn has_stray_journal(&self) -> bool {
        if !self.has_journal() {
            return false;
        }
        let owner = || {
            let note = fs::read_to_string(self.lock()).ok()?;
            note.strip_prefix("journal ")?.parse().ok()
        };
        self.id().is_none() || owner().is_some_and(|owner| self.mark().ok() != Some(owner))
    }

    /// Closing the file drops this process's locks on it, so nobody may be writing.
    fn mark(&self) -> io::Result<i32> {
        let mut header = [0; MARK_AT + 4];
        File::open(&self.database)?.read_exact(&mut header)?;
        let [.., a, b, c, d] = header;
        Ok(i32::from_be_bytes([a, b, c, d]))
    }

    /// It is kept, since the database that left it may need it.
    fn set_aside(&self, ending: &str) -> io::Result<()> {
        let stray = self.beside(ending);
        let FileId(number) = FileId::of(&fs::metadata(&stray)?);
        fs::rename(stray, self.beside(&format!("{ending}.{number}")))
    }

    /// Notes are all of one length, so that each overwrites the last in a single step.
    fn note(&self, owner: &str) -> io::Result<()> {
        File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(self.lock())?
            .write_all(owner.as_bytes())
    }

    /// With the time of its making, since a copy of it may be given the same number again.
    fn log_id(&self) -> Option<String> {
        let log = fs::metadata(self.beside("-wal")).ok()?;
        let made = log.created().ok()?.duration_since(UNIX_EPOCH).ok()?;
        Some(format!(
            "{:020} {:020}",
            FileId::of(&log).0,
            made.as_nanos()
        ))
    }

    fn beside(&self, ending: &str) -> PathBuf {
        let mut name = self.database.clone().into_os_string();
        name.push(ending);
        name.into()
    }
}
