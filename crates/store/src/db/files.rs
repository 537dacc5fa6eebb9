//! SQLite's files on the disk, which people move, delete and replace while they are open.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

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

    /// Writers queue on it. Its text says which database the write-ahead log belongs to.
    pub fn lock(&self) -> PathBuf {
        self.database.with_extension("lock")
    }

    pub fn note_owner_of_log(&self, FileId(database): FileId) -> io::Result<()> {
        let Some(log) = self.log_id() else {
            return Ok(());
        };
        // Always of one length, so that it is overwritten in a single step.
        File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(self.lock())?
            .write_all(format!("{log} {database:020}").as_bytes())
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

    /// It is kept, since it holds the last changes of the database that left it.
    pub fn set_log_aside(&self) -> io::Result<()> {
        let index = self.beside("-shm");
        if index.exists() {
            fs::remove_file(index)?;
        }
        let log = self.beside("-wal");
        let FileId(number) = FileId::of(&fs::metadata(&log)?);
        fs::rename(log, self.beside(&format!("-wal.{number}")))
    }

    /// The database must have no log of its own.
    pub fn rename(&self, to: &Self) -> io::Result<()> {
        if to.has_stray_log() {
            to.set_log_aside()?;
        }
        fs::rename(&self.database, &to.database)?;
        // Both folders must remember it, or a power cut could leave two stores.
        for folder in [to, self].iter().filter_map(|it| it.database.parent()) {
            let _ = File::open(folder).and_then(|folder| folder.sync_all());
        }
        let _ = fs::remove_file(self.lock());
        Ok(())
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
