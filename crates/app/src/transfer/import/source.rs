//! Telling what kind of file was brought.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;

use scrumline_api::Extras;
use scrumline_core::{Code, Error, Result};
use scrumline_jira::csv;
use scrumline_store::backup;

use super::beads;
use super::input::{self, Text, as_utf8};
use crate::Workspace;
use crate::settings::Settings;

pub(super) enum Source {
    Jira(csv::File),
    Beads(beads::File),
    Backup(Box<dyn BufRead>),
}

/// What checking a file has made of it, for the import to go on from.
pub struct Checked(Cell<Option<Source>>);

/// The file at `path`, where `-` is standard input. It may have to be read again, so a pipe is copied.
pub fn open(path: &Path) -> Result<File> {
    if path.as_os_str() == "-" {
        return copy_of(io::stdin());
    }
    let file = File::open(path).map_err(|error| {
        let message = format!("Cannot read {}: {error}", path.display());
        Error::invalid(Code::UnreadableFile, message).hint("Check the file's name and permissions")
    })?;
    let is_plain_file = file.metadata().is_ok_and(|metadata| metadata.is_file());
    if is_plain_file {
        Ok(file)
    } else {
        copy_of(file)
    }
}

/// Refuses an import that would leave an empty store behind, or begin one beside the team's server.
pub fn check_before_creating_store(workspace: &Workspace, file: &File) -> Result<Checked> {
    if let Some(error) = workspace.awaited_connection() {
        return Err(error);
    }
    let is_new = workspace.find_store()?.is_none();
    let source = is_new.then(|| Source::read(file, &workspace.settings));
    Ok(Checked(Cell::new(source.transpose()?)))
}

impl Checked {
    /// An import uses it up, so a second attempt reads the file again.
    pub(super) fn take_from(extras: Extras) -> Option<Source> {
        extras.checked_file?.downcast_ref::<Self>()?.0.take()
    }
}

impl Source {
    /// A backup has rows, and no issues to take in.
    pub fn issues(&self) -> usize {
        match self {
            Self::Jira(file) => file.issues(),
            Self::Beads(file) => file.issues(),
            Self::Backup(_) => 0,
        }
    }

    /// Tells the format by the content.
    pub fn read(file: &File, settings: &Settings) -> Result<Self> {
        let mut file = file.try_clone().map_err(input::unreadable)?;
        file.rewind().map_err(input::unreadable)?;
        let size = file.metadata().map_err(input::unreadable)?.len();
        let Sniffed { is_backup, whole } = Sniffed::of(file)?;
        if is_backup {
            return Ok(Self::Backup(whole));
        }
        let Text {
            file,
            first_character,
        } = Text::copy(whole, size)?;
        Ok(match first_character {
            '{' => Self::Beads(beads::File::read(file)?),
            _ => Self::Jira(csv::File::read(file, &settings.jira)?),
        })
    }
}

/// Text whose start has been looked at.
struct Sniffed<'a> {
    is_backup: bool,
    whole: Box<dyn BufRead + 'a>,
}

impl<'a> Sniffed<'a> {
    fn of(input: impl Read + 'a) -> Result<Self> {
        let mut input = as_utf8(input);
        let mut start = Vec::new();
        input
            .by_ref()
            .take(1024)
            .read_to_end(&mut start)
            .map_err(input::unreadable)?;
        input::refuse_other_kinds(&start)?;
        Ok(Self {
            is_backup: backup::is_backup(&String::from_utf8_lossy(&start)),
            whole: Box::new(BufReader::with_capacity(
                1 << 16,
                Cursor::new(start).chain(input),
            )),
        })
    }
}

/// Only a backup may be of any size.
fn copy_of(pipe: impl Read) -> Result<File> {
    let Sniffed {
        is_backup,
        mut whole,
    } = Sniffed::of(pipe)?;
    if !is_backup {
        return Ok(Text::copy(whole, 0)?.file);
    }
    let mut copy = tempfile::tempfile().map_err(input::no_room)?;
    io::copy(&mut whole, &mut copy).map_err(input::no_room)?;
    Ok(copy)
}
