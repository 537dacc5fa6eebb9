//! The git directory that a run sees. It reads the clone's objects and is thrown away afterwards, so no setting, hook,
//! branch or stash outlives the run. Once the run has had it, git is started there only inside the sandbox.

use std::fs;
use std::io;
use std::ops::ControlFlow::{Break, Continue};
use std::path::{Path, PathBuf};

use scrumline_core::Result;
use scrumline_core::runs::{ObjectId, Role};
use scrumline_git::Git;

use super::{AUTHOR, POINTER, Repository, lfs_settings, succeeded};
use crate::folders::{create_private, io_error};
use crate::machine::Extra;
use crate::process::Launch;
use crate::sandbox::Access;
use crate::untrusted::{self, vacate};

const SETTINGS: &str =
    "[core]\nbare = false\nlogAllRefUpdates = true\nhooksPath = /dev/null\n[gc]\nauto = 0\n";
/// For a repository inside a worktree, in place of whatever a run has set.
const HARMLESS_SETTINGS: &str = "[core]\nrepositoryformatversion = 0\nbare = false\n";

/// Where a developer's own commits ended.
#[derive(Default)]
pub(super) struct Commits {
    pub head: Option<ObjectId>,
    pub branch: Option<ObjectId>,
}

impl Repository {
    /// What a run in a worktree may reach, before any agent's own settings. A check has no role.
    pub fn access(&self, worktree: &Path, role: Option<Role>) -> Access {
        Access {
            worktree: worktree.to_owned(),
            private: private_folder_of(worktree),
            cache: self
                .folder
                .join("cache")
                .join(role.map_or("check", Role::as_str)),
            own: Extra {
                read: vec![self.clone.join("objects"), self.large_files()],
                write: vec![self.throwaway_of(worktree)],
            },
            granted: self.granted.clone(),
            network: self.settings.network,
            product: None,
            is_resumed: false,
            section: format!("repositories.{}", self.name),
        }
    }

    /// Gives a fresh checkout of `commit` its own git directory.
    pub(super) fn lend_git(
        &self,
        worktree: &Path,
        commit: &ObjectId,
        branch: Option<&str>,
    ) -> Result<()> {
        let folder = self.throwaway_of(worktree);
        let git = |arguments: &[&str]| succeeded(arguments, self.run(&folder, None, arguments)?);
        untrusted::remove(&folder)
            .and_then(|()| create_private(&folder))
            .map_err(io_error(&folder))?;
        let first = branch.unwrap_or(&self.settings.branch);
        git(&[
            "init",
            "--quiet",
            "--bare",
            "--template=",
            "--initial-branch",
            first,
        ])?;
        self.share_objects(&folder).map_err(io_error(&folder))?;
        match branch {
            Some(_) => git(&["update-ref", "HEAD", &commit.0])?,
            None => git(&["update-ref", "--no-deref", "HEAD", &commit.0])?,
        };
        if let Some(tip) = self.resolve(&self.tracking()) {
            git(&["update-ref", &self.tracking(), &tip.0])?;
        }
        // The user's own settings are hidden, and a commit needs a committer.
        for name in ["user.name", "user.email"] {
            git(&["config", name, self.git(&["config", name])?.trim()])?;
        }
        let author = [
            ("author.name", AUTHOR),
            ("author.email", &self.settings.author_email),
        ];
        for (name, value) in author.into_iter().chain(lfs_settings::FILTER) {
            git(&["config", name, value])?;
        }
        self.finish_lending(worktree, &folder)
            .map_err(io_error(&folder))
    }

    /// Has the run's own git pass over these paths.
    pub(super) fn ignore_for_run<'a>(
        &self,
        worktree: &Path,
        paths: impl Iterator<Item = &'a String>,
    ) -> Result<()> {
        let literally = |path: &String| {
            let escaped = path.chars().map(|c| match c {
                '*' | '?' | '[' | '\\' | ' ' => format!("\\{c}"),
                '\n' => "?".to_owned(),
                _ => c.to_string(),
            });
            format!("/{}\n", String::from_iter(escaped))
        };
        let folder = self.throwaway_of(worktree);
        vacate(&folder, Path::new("info/exclude"))
            .and_then(|file| fs::write(file, String::from_iter(paths.map(literally))))
            .map_err(io_error(&folder))
    }

    /// Brings the commits that a developer made since `start` into the clone. Any that cannot be had are left, since
    /// the files are saved either way.
    pub(super) fn collect_commits(
        &self,
        worktree: &Path,
        branch: &str,
        start: &ObjectId,
    ) -> Commits {
        let branch = format!("refs/heads/{branch}");
        let listed = self.bundle(worktree, &branch, start).and_then(|bundle| {
            self.git(&["bundle", "unbundle", &bundle.to_string_lossy()])
                .ok()
        });
        let tip = |wanted: &str| {
            let mut lines = listed.iter().flat_map(|listed| listed.lines());
            let id = lines.find_map(|line| line.strip_suffix(wanted)?.strip_suffix(' '))?;
            let commit = self.resolve(id)?;
            let whole = [
                "rev-list",
                "--quiet",
                "--objects",
                &commit.0,
                "--not",
                &start.0,
            ];
            self.git(&whole).is_ok().then_some(commit)
        };
        Commits {
            head: tip("HEAD"),
            branch: tip(&branch),
        }
    }

    /// Git asks a repository that the index points to for its status, which would run the filters that it names.
    pub(super) fn disarm_inner_repositories(&self, worktree: &Path, staged: &str) -> Result<()> {
        let mut found = Vec::new();
        for folder in pointers(staged).filter_map(|path| untrusted::within(worktree, path)) {
            untrusted::walk(&folder, &mut |path, _| {
                found.extend(path.ends_with(".git").then(|| path.to_owned()));
            });
        }
        let writable = [worktree.to_owned(), self.throwaway_of(worktree)];
        let runs = writable.map(|folder| folder.canonicalize().unwrap_or(folder));
        for entry in found {
            let disarmed = match git_folder_behind(&entry) {
                Some(folder) if runs.iter().any(|it| folder.starts_with(it)) => {
                    reset_settings(&folder)
                }
                _ => untrusted::remove(&entry),
            };
            disarmed.map_err(io_error(&entry))?;
        }
        Ok(())
    }

    /// Removes all that was the run's own, but for its files.
    pub(super) fn take_git_back(&self, worktree: &Path) {
        // What stays is removed when the sprint ends.
        let _ = untrusted::remove(&self.throwaway_of(worktree));
        let _ = untrusted::remove(&private_folder_of(worktree));
        if untrusted::is_folder(worktree) {
            let _ = point_at(worktree, &self.git_folder_of(worktree));
        }
    }

    pub(super) fn throwaways(&self) -> PathBuf {
        self.folder.join("throwaway")
    }

    /// Where the runner keeps a worktree's index. No run can reach it.
    pub(super) fn git_folder_of(&self, worktree: &Path) -> PathBuf {
        self.clone
            .join("worktrees")
            .join(worktree.file_name().unwrap_or_default())
    }

    pub(super) fn throwaway_of(&self, worktree: &Path) -> PathBuf {
        self.throwaways()
            .join(worktree.file_name().unwrap_or_default())
    }

    pub(super) fn share_objects(&self, folder: &Path) -> io::Result<()> {
        let objects = format!("{}\n", self.clone.join("objects").display());
        fs::write(
            vacate(folder, Path::new("objects/info/alternates"))?,
            objects,
        )
    }

    fn finish_lending(&self, worktree: &Path, folder: &Path) -> io::Result<()> {
        let settings = folder.join("config");
        fs::write(&settings, fs::read_to_string(&settings)? + SETTINGS)?;
        // A copy knows which files are as they were checked out. The index may be split in two.
        for entry in fs::read_dir(self.git_folder_of(worktree))? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().contains("index") {
                fs::copy(entry.path(), folder.join(entry.file_name()))?;
            }
        }
        point_at(worktree, folder)
    }

    fn bundle(&self, worktree: &Path, branch: &str, start: &ObjectId) -> Option<PathBuf> {
        let folder = self.throwaway_of(worktree);
        let objects = fs::read_dir(folder.join("objects")).ok()?;
        let packs = fs::read_dir(folder.join("objects/pack"))
            .into_iter()
            .flatten();
        // `info` and `pack` were there from the start.
        if objects.count() + packs.count() <= 2 {
            return None;
        }
        // The workspace may have been moved since the run.
        self.share_objects(&folder).ok()?;
        // A runner that was killed here has left git's lock.
        vacate(&folder, Path::new("commits.bundle.lock")).ok()?;
        let bundle = vacate(&folder, Path::new("commits.bundle")).ok()?;
        let command = Git::new(&folder, &self.local).command_line(&[
            "bundle",
            "create",
            "--quiet",
            &bundle.to_string_lossy(),
            "--ignore-missing",
            "HEAD",
            branch,
            &format!("^{start}"),
        ]);
        let access = self.access(worktree, Some(Role::Developer));
        let launch = Launch::new(&command, worktree, &self.local);
        let finished = self
            .sandbox
            .run(&self.launcher, &launch, &access, |progress| {
                if progress.running_for > self.limit.0 {
                    Break(())
                } else {
                    Continue(())
                }
            });
        (finished.ok()?.status == 0 && untrusted::is_file(&bundle)).then_some(bundle)
    }
}

/// The paths of other repositories in what `ls-files --stage -z` printed.
pub(super) fn pointers(staged: &str) -> impl Iterator<Item = &Path> {
    let entries = staged
        .split('\0')
        .filter(|entry| entry.starts_with(POINTER));
    entries.filter_map(|entry| Some(Path::new(entry.split_once('\t')?.1)))
}

fn private_folder_of(worktree: &Path) -> PathBuf {
    worktree.with_added_extension("run")
}

fn point_at(worktree: &Path, git_folder: &Path) -> io::Result<()> {
    let pointer = vacate(worktree, Path::new(".git"))?;
    fs::write(pointer, format!("gitdir: {}\n", git_folder.display()))
}

/// Of a `.git`, which is that folder or a file that names it.
fn git_folder_behind(entry: &Path) -> Option<PathBuf> {
    if !untrusted::is_file(entry) {
        return entry.canonicalize().ok().filter(|it| it.is_dir());
    }
    let text = fs::read_to_string(entry).ok()?;
    let named = text
        .strip_prefix("gitdir: ")?
        .trim_end_matches(['\n', '\r']);
    let folder = entry.parent()?.join(named).canonicalize().ok()?;
    folder.is_dir().then_some(folder)
}

fn reset_settings(git_folder: &Path) -> io::Result<()> {
    untrusted::remove_pipes(git_folder);
    for name in ["commondir", "config.worktree"] {
        untrusted::remove(&git_folder.join(name))?;
    }
    fs::write(vacate(git_folder, Path::new("config"))?, HARMLESS_SETTINGS)
}
