//! The part of an erasure that no transaction can hold: the runner's files, and the database's own.

use std::path::{Path, PathBuf};
use std::{fs, io};

use scrumline_core::{Key, Result, Sight, prose};
use scrumline_store::Store;
use scrumline_store::erasures::{self, Step};

use super::erasure::erase_leftovers;
use super::standups;
use crate::workspace::cannot_write;
use crate::{Session, Workspace, runs};

/// Does whatever is left of any erasure. With nothing left, it costs one look-up.
pub(crate) fn finish_erasures(workspace: &Workspace, store: &mut Store) -> Result<()> {
    if store.read(erasures::are_done)? {
        return Ok(());
    }
    let sight = store.limit_to(&Sight::ALL);
    let outcome = finish_everywhere(workspace, store);
    store.limit_to(&sight);
    outcome
}

fn finish_everywhere(workspace: &Workspace, store: &mut Store) -> Result<()> {
    let (latest, keys, sprints) = store.write(|tx| {
        let known = erasures::latest(tx)?;
        for issue in erasures::waiting_for(tx, Step::Record, known)? {
            erase_leftovers(tx, &issue)?;
        }
        erasures::advance(tx, Step::Record, Step::Files, known)?;
        let latest = erasures::latest(tx)?;
        let keys = erasures::waiting_for(tx, Step::Files, latest)?;
        // Not with the rest of the record, since an import writes its project's sprints last.
        for key in &keys {
            runs::erasure::restate_goals(tx, key)?;
            standups::erase(tx, key)?;
        }
        let sprints = runs::erasure::backlogs_with(tx, &keys)?;
        runs::logs::erase(tx, &sprints, &keys)?;
        Ok((latest, keys, sprints))
    })?;
    if !keys.is_empty() {
        let runners = workspace.runners_folder();
        let whole = Vec::from_iter(
            sprints
                .iter()
                .map(|it| runners.join(&it.team).join("logs").join(&it.name)),
        );
        remove_logs(&runners, &whole, &keys).map_err(|error| cannot_write(&runners, &error))?;
        store.rewrite_file()?;
        store.write(|tx| erasures::advance(tx, Step::Files, Step::Log, latest))?;
    }
    if store.empty_log()? {
        store.write(|tx| erasures::advance(tx, Step::Log, Step::Done, latest))?;
    }
    Ok(())
}

impl Session {
    /// For after an import, whose transaction can erase text only from the record.
    pub fn finish_erasures(&mut self) -> Result<()> {
        finish_erasures(&self.workspace, &mut self.store)
    }

    /// Changes whenever text is erased, so that nothing made before then need be shown again.
    pub fn latest_erasure(&mut self) -> Result<i64> {
        self.store.read(erasures::latest)
    }
}

/// Agents repeat what they are told in their own words, so a prompt or a log goes whole: each that names
/// one of `keys`, and all in the folders of `sprints`, whose goal may be a title.
fn remove_logs(runners: &Path, sprints: &[PathBuf], keys: &[Key]) -> io::Result<()> {
    for team in entries(runners)? {
        for folder in entries(&team.join("logs"))?.into_iter().chain([team]) {
            let is_log = |file: &PathBuf| {
                file.extension()
                    .is_some_and(|it| it == "log" || it == "prompt")
            };
            for file in entries(&folder)?.into_iter().filter(is_log) {
                // An agent's output need not name what its prompt did.
                let pair = ["prompt", "log"].map(|kind| file.with_extension(kind));
                if sprints.contains(&folder) || names_any(&file, keys)? {
                    pair.iter()
                        .try_for_each(|file| unless_missing(fs::remove_file(file)))?;
                }
            }
        }
    }
    Ok(())
}

fn names_any(file: &Path, keys: &[Key]) -> io::Result<bool> {
    let bytes = unless_missing(fs::read(file))?;
    Ok(prose::keys(&String::from_utf8_lossy(&bytes)).any(|(_, key)| keys.contains(&key)))
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    unless_missing(
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect()),
    )
}

/// The runner removes old logs by itself.
fn unless_missing<T: Default>(outcome: io::Result<T>) -> io::Result<T> {
    outcome.or_else(|error| match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Ok(T::default()),
        _ => Err(error),
    })
}
