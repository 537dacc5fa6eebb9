//! The runner's own clone of a repository. Runs read its objects, and see nothing else of it.

mod changelog;
mod closing;
mod combine;
mod diff;
mod formatting;
mod history;
mod land;
mod lfs;
mod lfs_settings;
mod locks;
mod merge;
mod preparation;
mod save;
mod shared_branch;
mod submodules;
mod throwaway;
mod tree;
mod worktree;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use scrumline_core::runs::settings::RepositorySettings;
use scrumline_core::runs::{ObjectId, Role, Timer};
use scrumline_core::{Code, Error, Result, text};
use scrumline_git::{Git, Output, Variables};

pub(crate) use self::closing::closing_nothing;
pub(crate) use self::land::Arriving;
pub(crate) use self::shared_branch::refusal;
use crate::folders::{Folders, io_error, remove_folder};
use crate::machine::{Extra, Machine};
use crate::process::{Launch, Launcher};
use crate::sandbox::Sandbox;

/// How many paths go on one command line.
const PATHS_AT_ONCE: usize = 200;
/// Of every commit that the runner or its agents make.
const AUTHOR: &str = "Scrumline agent";

/// Beside the clone. Holds copies of the branch's `.gitattributes` files, and what git needs only for a moment.
const ATTRIBUTES: &str = "attributes";

/// The mode of an entry that names another repository's commit.
const POINTER: &str = "160000";

/// How long git may go on after the runner has died. A push to a repository on this machine that is
/// signalled half way can leave a lock there, which then stops every later push.
const TIME_TO_FINISH: Timer = Timer::seconds(3);

pub(crate) struct Repository {
    pub name: String,
    pub settings: RepositorySettings,
    pub remote: Variables,
    url: String,
    clone: PathBuf,
    /// Holds the clone, and the files that are kept beside it.
    folder: PathBuf,
    worktrees: PathBuf,
    former_worktrees: Option<PathBuf>,
    /// What `copy` is read from.
    settings_folder: PathBuf,
    /// What its settings add to the sandbox.
    granted: Extra,
    sandbox: Arc<Sandbox>,
    local: Variables,
    /// What a developer is given, and so might leave in a file.
    developer: Variables,
    launcher: Launcher,
    limit: Timer,
    /// Git's own locks fail rather than wait.
    turn: Mutex<()>,
}

impl Repository {
    /// Creates the clone if need be, and saves whatever an earlier runner left in it.
    pub fn open(
        name: &str,
        machine: &Machine,
        folders: &Folders,
        launcher: &Launcher,
        sandbox: &Arc<Sandbox>,
    ) -> Result<Self> {
        let settings = machine.repository(name)?.clone();
        let folder = folders.repository(name);
        let clone = folder.join("clone.git");
        let repository = Self {
            name: name.to_owned(),
            url: machine.address_of(&settings),
            folder,
            worktrees: folders.worktrees(name),
            former_worktrees: folders.former_worktrees(name),
            settings_folder: machine.settings_folder.clone(),
            granted: machine.granted(&settings.read, &settings.write),
            sandbox: sandbox.clone(),
            local: lfs_settings::offline(machine.variables(&[]))
                .set("LC_ALL", "C")
                .set("GIT_AUTHOR_NAME", AUTHOR)
                .set("GIT_AUTHOR_EMAIL", &settings.author_email),
            developer: machine.variables(&machine.agent(Role::Developer)?.env),
            remote: machine.variables_for_remote(&settings.remote_env),
            launcher: launcher.clone(),
            limit: machine.settings.git_limit,
            turn: Mutex::new(()),
            clone,
            settings,
        };
        fs::create_dir_all(repository.large_files()).map_err(io_error(&repository.clone))?;
        // Nothing of this runner's has used the clone yet, and the last runner's programs have ended.
        repository.unlock(&repository.clone)?;
        remove_folder(&repository.folder.join(ATTRIBUTES));
        repository.set_up()?;
        repository.refuse_working_copy()?;
        repository.salvage()?;
        // With a clone to work from, the team can build while the remote is away.
        let tip = repository.latest_tip()?;
        repository
            .git(&["merge-tree", "--write-tree", &tip.0, &tip.0])
            .map_err(|error| error.hint("The runner needs git 2.38 or newer"))?;
        Ok(repository)
    }

    fn set_up(&self) -> Result<()> {
        self.git(&["init", "--quiet", "--bare", "--template="])?;
        self.git(&["config", "core.hooksPath", "/dev/null"])?;
        if !self.holds(&["config", "user.email"])? || !self.holds(&["config", "user.name"])? {
            self.git(&["config", "user.name", "Scrumline"])?;
            self.git(&["config", "user.email", "scrumline@localhost"])?;
        }
        Ok(())
    }

    /// Git would refuse each push, but only after the agents' work had been paid for.
    fn refuse_working_copy(&self) -> Result<()> {
        let git_folder = Path::new(&self.url).join(".git");
        if !git_folder.is_dir() || self.settings.ways_to_propose() > 0 {
            return Ok(());
        }
        let ask = |arguments: &[&str]| {
            self.run(&git_folder, None, arguments)
                .map(|output| output.stdout)
        };
        let is_checked_out =
            ask(&["symbolic-ref", "--short", "HEAD"])?.trim_ascii() == self.settings.branch;
        if is_checked_out && ask(&["config", "receive.denyCurrentBranch"])?.is_empty() {
            return Err(Error::refused(
                Code::WorkingCopy,
                format!("The url of {} is a working copy with {} checked out", self.name, self.settings.branch),
            )
            .hint("Name the server that it pushes to, or a bare repository made with `git clone --bare`"));
        }
        Ok(())
    }

    fn fetch(&self) -> Result<ObjectId> {
        self.fetch_refs(&format!(
            "+refs/heads/{}:{}",
            self.settings.branch,
            self.tracking()
        ))?;
        self.last_tip()
    }

    /// The branch's tip as it was last fetched.
    fn last_tip(&self) -> Result<ObjectId> {
        self.id(&["rev-parse", &self.tracking()])
    }

    fn fetch_refs(&self, refspec: &str) -> Result<()> {
        let _turn = self.wait_for_turn();
        let name = &self.name;
        let branch = &self.settings.branch;
        let fetch = [
            "fetch",
            "--quiet",
            "--prune",
            "--no-tags",
            "--no-recurse-submodules",
            "--",
            &self.url,
            refspec,
        ];
        self.unlock_all_if_idle()?;
        let mut fetched = self.with_remote(&fetch);
        if fetched.as_ref().is_err_and(|said| said.contains(".lock")) {
            self.unlock_fetched()?;
            fetched = self.with_remote(&fetch);
        }
        fetched.map_err(|said| {
            Error::failed(Code::FetchFailed, format!("Cannot fetch {branch} of {name}: {}", text::shorten(&said, 400)))
                .hint(format!(
                    "Check url and branch under [repositories.{name}], and that git can reach it without a prompt"
                ))
        })
    }

    /// The branch's tip, or the last one seen if the remote cannot be reached.
    pub fn latest_tip(&self) -> Result<ObjectId> {
        self.fetch()
            .or_else(|error| self.resolve(&self.tracking()).ok_or(error))
    }

    /// Fetches, and goes through the motions of a push, which shows whether the remote lets us in to write.
    pub fn try_remote(&self) -> Result<()> {
        let refspec = format!("{}:refs/heads/scrumline/doctor", self.fetch()?);
        let push = ["push", "--quiet", "--dry-run", "--", &self.url, &refspec];
        self.with_remote(&push).map_err(|said| {
            let message = format!(
                "Cannot push to {}: {}",
                self.name,
                text::shorten(&said, 300)
            );
            Error::failed(Code::PushFailed, message)
                .hint("Check that git can push there without a prompt")
        })
    }

    pub fn has_commit(&self, commit: &ObjectId) -> bool {
        self.resolve(&commit.0).is_some()
    }

    pub fn has_file(&self, commit: &ObjectId, path: &str) -> bool {
        self.git(&[
            "cat-file",
            "-e",
            &format!("{commit}:{}", path.trim_start_matches("./")),
        ])
        .is_ok()
    }

    /// Never forced. `PushRefused` means that the remote answered, and said no.
    fn push(&self, commit: &ObjectId, branch: &str) -> Result<()> {
        self.upload_large_files(commit)?;
        let refspec = format!("{commit}:refs/heads/{branch}");
        let push = [
            "push",
            "--quiet",
            "--porcelain",
            "--no-follow-tags",
            "--",
            &self.url,
            &refspec,
        ];
        let Err(said) = self.with_remote(&push) else {
            return Ok(());
        };
        let verdict = said
            .lines()
            .find_map(|line| line.strip_prefix("!\t")?.rsplit('\t').next());
        let remarks = said.lines().filter_map(|line| line.strip_prefix("remote:"));
        let (code, why) = match verdict {
            Some(verdict) => (
                Code::PushRefused,
                Vec::from_iter(remarks.chain([verdict])).join("\n"),
            ),
            None => (Code::PushFailed, said.clone()),
        };
        let hint = if said.contains(".lock") {
            "The remote has a lock, which is not ours to remove. If no git is running there, delete that file".to_owned()
        } else if verdict.is_none() {
            "Check that git can push there without a prompt".to_owned()
        } else if branch == self.settings.branch {
            format!(
                "If the branch is protected, set pull_request, or github or gitlab, under [repositories.{}]",
                self.name
            )
        } else {
            format!("If the remote has an older {branch}, delete it there")
        };
        Err(Error::failed(
            code,
            format!("Cannot push to {branch}: {}", text::shorten(&why, 300)),
        )
        .hint(hint))
    }

    fn tracking(&self) -> String {
        format!("refs/remotes/origin/{}", self.settings.branch)
    }

    fn with_remote(&self, arguments: &[&str]) -> Result<(), String> {
        let command = Git::new(&self.clone, &self.remote).command_line(arguments);
        let launch = Launch {
            linger: TIME_TO_FINISH,
            ..Launch::new(&command, &self.clone, &self.remote)
        };
        self.launcher.run_within(&launch, self.limit)
    }

    fn wait_for_turn(&self) -> MutexGuard<'_, ()> {
        self.turn.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn resolve(&self, name: &str) -> Option<ObjectId> {
        self.id(&[
            "rev-parse",
            "--quiet",
            "--verify",
            &format!("{name}^{{commit}}"),
        ])
        .ok()
    }

    fn tree_of(&self, commit: &ObjectId) -> Result<ObjectId> {
        self.id(&["rev-parse", &format!("{commit}^{{tree}}")])
    }

    fn contains(&self, later: &ObjectId, earlier: &ObjectId) -> Result<bool> {
        self.holds(&["merge-base", "--is-ancestor", &earlier.0, &later.0])
    }

    fn commit<'a>(
        &self,
        tree: &ObjectId,
        parents: impl IntoIterator<Item = &'a ObjectId>,
        message: &str,
    ) -> Result<ObjectId> {
        let message = closing_nothing(message);
        let mut arguments = vec!["commit-tree", "--no-gpg-sign", "-m", &message, &tree.0];
        for parent in parents {
            arguments.extend(["-p", &parent.0]);
        }
        self.id(&arguments)
    }

    fn id(&self, arguments: &[&str]) -> Result<ObjectId> {
        Ok(ObjectId(self.git(arguments)?.trim().to_owned()))
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        succeeded(arguments, self.run(&self.clone, None, arguments)?)
    }

    /// On a worktree's files, with the runner's own index of them.
    fn git_in(&self, worktree: &Path, arguments: &[&str]) -> Result<String> {
        let output = self.run(&self.git_folder_of(worktree), Some(worktree), arguments)?;
        succeeded(arguments, output)
    }

    /// For commands that answer by their exit status.
    fn holds(&self, arguments: &[&str]) -> Result<bool> {
        let output = self.run(&self.clone, None, arguments)?;
        if output.status == Some(1) {
            Ok(false)
        } else {
            succeeded(arguments, output).map(|_| true)
        }
    }

    fn run(
        &self,
        git_folder: &Path,
        worktree: Option<&Path>,
        arguments: &[&str],
    ) -> Result<Output> {
        self.run_with(&self.local, git_folder, worktree, arguments)
    }

    fn run_with(
        &self,
        variables: &Variables,
        git_folder: &Path,
        worktree: Option<&Path>,
        arguments: &[&str],
    ) -> Result<Output> {
        // A restarted runner waits for this lock, and so for a git that outlived the last one.
        let lock = File::open(&self.launcher.lock).map_err(io_error(&self.launcher.lock))?;
        lock.lock_shared().map_err(io_error(&self.launcher.lock))?;
        let git = Git::new(git_folder, variables).holding(&lock);
        worktree
            .map_or(git, |tree| git.in_worktree(tree))
            .output(arguments)
            .map_err(|failure| {
                Error::failed(Code::NoGit, failure.to_string())
                    .hint("Install git 2.38 or newer, on the PATH")
            })
    }
}

/// Our note of what the remote has on a story's branch.
fn pushed(branch: &str) -> String {
    format!("refs/pushed/{branch}")
}

fn succeeded(arguments: &[&str], output: Output) -> Result<String> {
    output.printed().map_err(|failure| {
        let said = text::shorten(&failure.to_string(), 400);
        Error::failed(
            Code::GitFailed,
            format!("git {} failed: {said}", arguments[0]),
        )
        .hint("Check the free space under .scrumline/runner")
    })
}
