//! Follows the file in which Codex notes its usage and rate-limit windows as it goes.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use scrumline_core::runs::settings::Product;
use scrumline_git::Variables;

use super::output::Transcript;
use crate::lines::Lines;
use crate::untrusted;

/// Folders are years, months and days.
const DEPTH: usize = 3;

pub(super) struct SessionFile {
    sessions: Option<PathBuf>,
    own_home: Option<PathBuf>,
    file: Option<File>,
    lines: Lines,
}

impl SessionFile {
    /// A confined run has a home of its own.
    pub fn new(own_home: Option<PathBuf>, variables: &Variables) -> Self {
        let in_home = variables
            .get("HOME")
            .map(|home| Path::new(home).join(".codex"));
        let users = variables.get("CODEX_HOME").map(PathBuf::from).or(in_home);
        let own = own_home.as_ref().map(|home| home.join(".codex"));
        Self {
            sessions: own.or(users).map(|folder| folder.join("sessions")),
            own_home,
            file: None,
            lines: Lines::default(),
        }
    }

    /// Reads the lines that are new. Without the file, the windows stay unknown.
    pub fn catch_up(&mut self, transcript: &mut Transcript) -> Option<()> {
        if self.file.is_none() {
            let name = format!("{}.jsonl", transcript.thread.as_ref()?);
            let found = find(self.sessions.as_ref()?, &name, DEPTH)?;
            self.file = match &self.own_home {
                Some(home) => untrusted::open_file(home, found.strip_prefix(home).ok()?).ok(),
                None => File::open(found).ok(),
            };
        }
        let file = self.file.as_ref()?;
        let mut buffer = vec![0; 64 << 10];
        // A file that grows as fast as it is read must not keep the run from its limits.
        let mut new = file.take(file.metadata().ok()?.len());
        while let length @ 1.. = new.read(&mut buffer).ok()? {
            transcript.read(Product::Codex, &self.lines.add(&buffer[..length]));
        }
        Some(())
    }
}

/// The run is in one of the last two folders at each level.
fn find(folder: &Path, ending: &str, depth: usize) -> Option<PathBuf> {
    let mut entries: Vec<PathBuf> = fs::read_dir(folder)
        .ok()?
        .flatten()
        .map(|entry| entry.path())
        .collect();
    entries.sort();
    let here = entries
        .iter()
        .find(|entry| entry.to_string_lossy().ends_with(ending))
        .cloned();
    here.or_else(|| {
        entries
            .iter()
            .rev()
            .take(2)
            .find_map(|inner| find(inner, ending, depth.checked_sub(1)?))
    })
}
