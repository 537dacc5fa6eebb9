//! Where a workspace keeps its data: in git's own folder, which `git clean` and `git stash` never touch,
//! and outside git in `.scrumline`. Data that is found in an earlier place is moved once nothing has it open.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use scrumline_core::ProjectKey;
use scrumline_store::Store;

use super::git::Repository;
use super::names::{DATA_FOLDER, FOLDER_VARIABLE, LISTENING_FOLDER, SERVER_FILE, SETTINGS_FILE};
use crate::Environment;

pub(super) const STORE_FILE: &str = "scrumline.db";
pub(super) const RUNNER_FOLDER: &str = "runner";
/// Names the project of the settings that last used a folder, so that it is found after they have moved.
const PROJECT_FILE: &str = "project";
/// The data folder of a repository's top. A subfolder's has a dash and its path after this.
const NAME_IN_GIT: &str = "scrumline";

pub(super) struct DataFolders {
    /// Where the data belongs.
    pub home: PathBuf,
    /// `.scrumline`, whether or not it is the home.
    pub local: PathBuf,
    /// Where it may lie from before an upgrade, a `git init` or a `git mv`.
    earlier: Vec<PathBuf>,
    /// The one that holds the home.
    repository: Option<Repository>,
}

impl DataFolders {
    pub fn of(folder: &Path, project: Option<&ProjectKey>, environment: &Environment) -> Self {
        let mut data = Self::outside_git(folder);
        // SCRUMLINE_DIR can give a linked worktree a store of its own.
        let shares = |repository: &Repository| {
            !repository.is_linked_worktree || !data.local.join(STORE_FILE).exists()
        };
        let mut in_git = folders_in_git(folder)
            .take_while(|(repository, _)| shares(repository))
            .skip_while(|(repository, place)| {
                !place.is_dir() && !is_part_of(repository, folder, environment)
            });
        let Some((repository, home)) = in_git.next() else {
            return data;
        };
        let outer = in_git.map(|(_, place)| place);
        data.earlier = outer.chain([data.local.clone()]).collect();
        (data.home, data.repository) = (home, Some(repository));
        if let Some(project) = project.filter(|_| data.stores().is_empty()) {
            let is_ours = |place: &PathBuf| noted_project(place) == project.as_str();
            data.earlier
                .extend(data.left_behind().into_iter().filter(is_ours));
            // Worktrees on either side of a rename know one board under two paths.
            let mut namesakes = data
                .in_repository()
                .into_iter()
                .map(|(_, place)| place)
                .filter(|place| is_ours(place) && place.join(STORE_FILE).exists());
            if let (true, Some(shared), None) =
                (data.stores().is_empty(), namesakes.next(), namesakes.next())
            {
                data.home = shared;
            }
        }
        data
    }

    pub fn outside_git(folder: &Path) -> Self {
        let local = folder.join(DATA_FOLDER);
        Self {
            home: local.clone(),
            local,
            earlier: Vec::new(),
            repository: None,
        }
    }

    pub fn exist_for(folder: &Path) -> bool {
        folder.join(DATA_FOLDER).is_dir() || folders_in_git(folder).any(|(_, place)| place.is_dir())
    }

    /// There should be one.
    pub fn stores(&self) -> Vec<PathBuf> {
        let files = self.all().map(|place| place.join(STORE_FILE));
        files.filter(|file| file.exists()).collect()
    }

    /// The one with the store, or else the home.
    pub fn current(&self) -> &Path {
        let holds_store = |place: &&PathBuf| place.join(STORE_FILE).exists();
        self.all().find(holds_store).unwrap_or(&self.home)
    }

    /// The one with the runner's files, or else the home.
    pub fn with_runner(&self) -> &Path {
        let holds_runner = |place: &&PathBuf| holds_runner(place);
        self.all().find(holds_runner).unwrap_or(&self.home)
    }

    /// Data folders in this repository whose settings are no longer where they were.
    pub fn left_behind(&self) -> Vec<PathBuf> {
        if self.repository.as_ref().is_some_and(Repository::is_bare) {
            return Vec::new();
        }
        let left = self
            .in_repository()
            .into_iter()
            .filter(|(folder, _)| !folder.join(SETTINGS_FILE).exists());
        left.map(|(_, place)| place)
            .filter(|place| *place != self.home && !noted_project(place).is_empty())
            .collect()
    }

    /// Each workspace folder that has had data in this repository, with its data folder.
    fn in_repository(&self) -> Vec<(PathBuf, PathBuf)> {
        let Some(repository) = &self.repository else {
            return Vec::new();
        };
        let entries = fs::read_dir(&repository.common)
            .into_iter()
            .flatten()
            .flatten();
        entries
            .filter_map(|entry| {
                Some((
                    repository.root.join(path_of(entry.file_name().to_str()?)?),
                    entry.path(),
                ))
            })
            .collect()
    }

    /// Brings home what can be moved now. Nobody else does so until the returned file is dropped.
    #[must_use]
    pub fn gather(&self) -> Option<File> {
        let holds_data = |place: &PathBuf| place.join(STORE_FILE).exists() || holds_runner(place);
        if self.home.join(STORE_FILE).exists() && !self.earlier.iter().any(holds_data) {
            return None;
        }
        let turn = File::open(&self.repository.as_ref()?.common).ok()?;
        turn.lock().ok()?;
        if self.stores().len() <= 1 {
            for place in self.earlier.iter().filter(|place| holds_data(place)) {
                // What stays is used where it is, and the next command tries again.
                let _ = self.move_home(place);
            }
        }
        Some(turn)
    }

    /// Only its owner may read a data folder, and `.scrumline` keeps itself out of git.
    pub fn create(&self, place: &Path) -> io::Result<()> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(place)?;
        let ignore = place.join(".gitignore");
        if place == self.local && !ignore.exists() {
            fs::write(ignore, "*\n")?;
        }
        Ok(())
    }

    /// Makes `.scrumline/runner` lead to the runner's files, wherever they are.
    pub fn link_runner(&self) -> io::Result<()> {
        let link = self.local.join(RUNNER_FOLDER);
        let target = self.with_runner().join(RUNNER_FOLDER);
        if holds_runner(&self.local)
            || link == target
            || link.read_link().is_ok_and(|now| now == target)
        {
            return Ok(());
        }
        self.create(&self.local)?;
        if link.is_symlink() {
            fs::remove_file(&link)?;
        }
        #[cfg(unix)]
        std::os::unix::fs::symlink(target, link)?;
        Ok(())
    }

    pub fn note_project(&self, project: &ProjectKey) -> io::Result<()> {
        if self.repository.is_none() || noted_project(&self.home) == project.as_str() {
            return Ok(());
        }
        fs::write(self.home.join(PROJECT_FILE), project.as_str())
    }

    fn all(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.home].into_iter().chain(&self.earlier)
    }

    fn move_home(&self, from: &Path) -> io::Result<()> {
        self.create(&self.home)?;
        let rename = |name| fs::rename(from.join(name), self.home.join(name));
        let store = from.join(STORE_FILE);
        if store.exists() {
            Store::move_file(&store, &self.home.join(STORE_FILE))?;
        }
        if holds_runner(from) {
            let _held = runner_locks(&from.join(RUNNER_FOLDER))?;
            rename(RUNNER_FOLDER)?;
            self.link_runner()?;
        }
        // Any of these may be absent.
        for name in [
            "agents",
            "planning",
            LISTENING_FOLDER,
            PROJECT_FILE,
            SERVER_FILE,
        ] {
            let _ = rename(name);
        }
        let mut left = fs::read_dir(from)?;
        if left.all(|entry| entry.is_ok_and(|entry| entry.file_name() == ".gitignore")) {
            fs::remove_dir_all(from)?;
        }
        Ok(())
    }
}

/// The data folder that each repository around `folder` would have for it, nearest first.
fn folders_in_git(folder: &Path) -> impl Iterator<Item = (Repository, PathBuf)> + use<> {
    let folder = resolved(folder);
    let repositories: Vec<_> = Repository::around(&folder).collect();
    repositories.into_iter().filter_map(move |repository| {
        let name = name_of(folder.strip_prefix(&repository.root).ok()?);
        let place = repository.common.join(name);
        Some((repository, place))
    })
}

/// False for a folder that only happens to lie below a repository, and whose data should go where it goes.
fn is_part_of(repository: &Repository, folder: &Path, environment: &Environment) -> bool {
    let is_top = resolved(folder) == repository.root;
    let is_home = |home| resolved(Path::new(home)) == repository.root;
    let is_scratch =
        environment.get(FOLDER_VARIABLE).is_some() && !folder.join(SETTINGS_FILE).exists();
    let local = folder.join(DATA_FOLDER);
    // A link or a mount says where someone wants the data.
    let is_placed = local.is_symlink()
        || local.join(STORE_FILE).is_symlink()
        || owner_and_disk(&local) != owner_and_disk(&repository.root);
    !is_placed && (is_top || !(is_scratch || environment.get("HOME").is_some_and(is_home)))
}

/// Of `path`, or of the nearest folder above it that exists.
#[cfg(unix)]
fn owner_and_disk(path: &Path) -> Option<(u32, u64)> {
    use std::os::unix::fs::MetadataExt;
    let found = path.ancestors().find_map(|it| it.metadata().ok())?;
    Some((found.uid(), found.dev()))
}

#[cfg(not(unix))]
fn owner_and_disk(_: &Path) -> Option<(u32, u64)> {
    None
}

/// Without links or `..`, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    let resolve = |known: &Path| {
        let mut whole = known.canonicalize().ok()?;
        whole.extend(path.strip_prefix(known).ok()?);
        Some(whole)
    };
    path.ancestors()
        .find_map(resolve)
        .unwrap_or_else(|| path.to_owned())
}

fn name_of(inside: &Path) -> String {
    let parts: Vec<_> = inside
        .iter()
        .map(|part| part.to_string_lossy().replace('%', "%25"))
        .collect();
    if parts.is_empty() {
        NAME_IN_GIT.to_owned()
    } else {
        format!("{NAME_IN_GIT}-{}", parts.join("%2F"))
    }
}

fn path_of(name: &str) -> Option<PathBuf> {
    let inside = match name.strip_prefix(NAME_IN_GIT)? {
        "" => "",
        rest => rest.strip_prefix('-')?,
    };
    Some(inside.replace("%2F", "/").replace("%25", "%").into())
}

fn noted_project(place: &Path) -> String {
    fs::read_to_string(place.join(PROJECT_FILE)).unwrap_or_default()
}

/// Not merely a link to them.
fn holds_runner(place: &Path) -> bool {
    fs::symlink_metadata(place.join(RUNNER_FOLDER)).is_ok_and(|found| found.is_dir())
}

/// Fails while any team's runner, or a program that it started, is running.
fn runner_locks(runner: &Path) -> io::Result<Vec<File>> {
    let mut held = Vec::new();
    for team in fs::read_dir(runner)? {
        for entry in fs::read_dir(team?.path()).into_iter().flatten() {
            let path = entry?.path();
            if path.extension().is_some_and(|ending| ending == "lock") {
                held.push_mut(File::open(path)?).try_lock()?;
            }
        }
    }
    Ok(held)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_data_folder_has_a_plain_name_that_gives_its_workspace_back(
            parts in prop::collection::vec("(%|2F|25|-|a| |é){1,5}", 0..4),
        ) {
            let inside: PathBuf = parts.iter().collect();
            let name = name_of(&inside);
            prop_assert!(!name.contains('/'));
            prop_assert_eq!(path_of(&name), Some(inside));
        }
    }
}
