//! What `copy` and `setup` put in a worktree, which is no part of a story's work.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use scrumline_core::Result;
use scrumline_core::runs::ObjectId;
use serde::{Deserialize, Serialize};

use super::{PATHS_AT_ONCE, Repository};
use crate::folders::io_error;
use crate::untrusted::{self, vacate};

/// Git slows with each pattern that it must ignore.
const MOST_IGNORED: usize = 1000;
/// Larger files are told apart by their length.
const LARGEST_READ: u64 = 4 << 20;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Preparation {
    /// These are never committed, whatever becomes of them.
    copied: BTreeSet<String>,
    /// What set-up changed that git does not ignore, each with a hash. It is undone unless the developer changes it too.
    changed: BTreeMap<String, u64>,
}

impl Repository {
    /// Brings in the files that `copy` names. No run may be using the worktree.
    pub fn copy_into(&self, worktree: &Path) -> io::Result<()> {
        for path in self.files_to_copy() {
            fs::copy(self.settings_folder.join(&path), vacate(worktree, &path)?)?;
        }
        Ok(())
    }

    /// For a worktree that has been prepared, and that no developer has touched yet.
    pub(super) fn preparation(&self, worktree: &Path) -> Result<Preparation> {
        if self.settings.copy.is_empty() && self.settings.setup.is_empty() {
            return Ok(Preparation::default());
        }
        untrusted::remove_pipes(worktree);
        let listing = [
            "ls-files",
            "-z",
            "--modified",
            "--others",
            "--exclude-standard",
        ];
        let listed = self.git_in(worktree, &listing)?;
        let hashed = |path: &str| (path.to_owned(), hash(worktree, path));
        let copied = self.files_to_copy().into_iter();
        let preparation = Preparation {
            copied: copied
                .map(|path| path.to_string_lossy().into_owned())
                .collect(),
            changed: listed.split_terminator('\0').map(hashed).collect(),
        };
        let changed = preparation.changed.keys().take(MOST_IGNORED);
        self.ignore_for_run(worktree, preparation.copied.iter().chain(changed))?;
        Ok(preparation)
    }

    /// Puts back what `start` has at those paths.
    pub(super) fn undo(
        &self,
        preparation: &Preparation,
        worktree: &Path,
        start: &ObjectId,
    ) -> Result<()> {
        let changed = preparation.changed.iter();
        let untouched =
            changed.filter_map(|(path, was)| (hash(worktree, path) == *was).then_some(path));
        let paths: BTreeSet<&str> = untouched
            .chain(&preparation.copied)
            .map(String::as_str)
            .collect();
        if paths.is_empty() {
            return Ok(());
        }
        for file in paths
            .iter()
            .filter_map(|path| untrusted::within(worktree, Path::new(path)))
        {
            untrusted::remove(&file).map_err(io_error(&file))?;
        }
        let tracked = self.files_of(start)?;
        let tracked: Vec<&str> = tracked
            .iter()
            .map(String::as_str)
            .filter(|path| paths.contains(path))
            .collect();
        for some in tracked.chunks(PATHS_AT_ONCE) {
            let restore = [
                "checkout",
                "--quiet",
                "--no-recurse-submodules",
                &start.0,
                "--",
            ];
            self.git_in(worktree, &[&restore, some].concat())?;
        }
        Ok(())
    }

    /// Whether any commit since `start` touches a copied file.
    pub(super) fn holds_copies(
        &self,
        preparation: &Preparation,
        start: &ObjectId,
        tip: &ObjectId,
    ) -> Result<bool> {
        if preparation.copied.is_empty() {
            return Ok(false);
        }
        let range = format!("{start}..{tip}");
        let touched = self.git(&[
            "log",
            "--format=",
            "--name-only",
            "-z",
            "-m",
            "--no-renames",
            &range,
        ])?;
        let mut paths = touched
            .split('\0')
            .map(|path| path.trim_start_matches('\n'));
        Ok(paths.any(|path| preparation.copied.contains(path)))
    }

    /// From the settings' folder, with each folder opened.
    fn files_to_copy(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        for named in &self.settings.copy {
            let named: PathBuf = named.iter().filter(|part| *part != ".").collect();
            let mut waiting = vec![named];
            while let Some(path) = waiting.pop() {
                let source = self.settings_folder.join(&path);
                match fs::read_dir(&source) {
                    // Only a link that is itself named is followed to a folder, since others may lead in a circle.
                    Ok(entries) => waiting.extend(
                        entries
                            .flatten()
                            .filter(|it| it.path().is_file() || untrusted::is_folder(&it.path()))
                            .map(|it| path.join(it.file_name())),
                    ),
                    Err(_) => files.push(path),
                }
            }
        }
        files
    }
}

fn hash(worktree: &Path, path: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    if let Some(file) = untrusted::within(worktree, Path::new(path))
        && let Ok(about) = file.symlink_metadata()
    {
        about.len().hash(&mut hasher);
        file.read_link().ok().hash(&mut hasher);
        if about.is_file() && about.len() <= LARGEST_READ {
            fs::read(file).ok().hash(&mut hasher);
        }
    }
    hasher.finish()
}
