//! A folder of files for one run. It is removed only once what it holds is safe.

use std::fs;
use std::path::{Path, PathBuf};

use scrumline_core::runs::{Diff, ObjectId, StoryCard};
use scrumline_core::{Key, Result};
use serde::{Deserialize, Serialize};

use super::Repository;
use super::preparation::Preparation;
use super::throwaway::pointers;
use crate::folders::{io_error, remove_folder, share_a_disk};
use crate::untrusted;

/// Beside the clone, where a runner of 0.2.0 may have left unsaved work.
const OLD_WORKTREES: &str = "work";
const TICKETS: &str = "unsaved";

/// For a reviewer or a check. Whatever is changed in it is thrown away.
pub(crate) struct Scratch<'a> {
    repository: &'a Repository,
    pub folder: PathBuf,
}

/// A developer's worktree. It is on disk from when the developer may start until its work is on the branch.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Ticket {
    pub folder: PathBuf,
    pub(super) name: String,
    pub(super) branch: String,
    pub(super) message: String,
    /// The commit that was checked out.
    pub(super) start: ObjectId,
    /// The target branch's tip at that time, which `start` contains.
    pub(super) tip: ObjectId,
    /// Git's account of the conflicts that the developer finds marked in the files.
    pub conflicts: Option<String>,
    #[serde(default)]
    preparation: Preparation,
}

impl Repository {
    pub fn scratch(&self, purpose: &str, commit: &ObjectId) -> Result<Scratch<'_>> {
        self.download_large_files(commit)?;
        let scratch = Scratch {
            repository: self,
            folder: self.add_worktree(&unique(purpose), commit)?,
        };
        self.fill_submodules(&scratch.folder, commit)?;
        self.lend_git(&scratch.folder, commit, None)?;
        Ok(scratch)
    }

    /// Gets what a checkout needs from beyond the repository, so that a lack shows before any agent starts.
    pub fn fetch_contents(&self, commit: &ObjectId) -> Result<()> {
        self.require_lfs_for(commit)?;
        self.download_large_files(commit)?;
        if self.has_file(commit, ".gitmodules") {
            self.scratch("submodules", commit)?;
        }
        Ok(())
    }

    /// A story's branch, brought up to date, or a new one. Prepare its worktree, and then [hand it over](Self::hand_over).
    pub fn workplace(&self, card: &StoryCard) -> Result<Ticket> {
        let tip = self.latest_tip()?;
        let branch = card.branch();
        let message = format!("{} {}", card.key(), card.title);
        let saved = self.work_so_far(card)?;
        let (start, conflicts) = match saved {
            Some(saved)
                if let Some(Diff { base, .. }) = &card.diff
                    && self.contains(&saved, base).unwrap_or(false)
                    && !self.contains(&tip, base)? =>
            {
                self.transplant(&saved, base, &tip, &message)?
            }
            Some(saved) if self.contains(&saved, &tip)? => (saved, None),
            Some(saved) if !self.contains(&tip, &saved)? => {
                let (tree, conflicts) = self.merged_tree(&saved, &tip)?;
                (
                    self.commit(
                        &tree,
                        [&saved, &tip],
                        &format!("Merge {} into {branch}", self.settings.branch),
                    )?,
                    conflicts,
                )
            }
            _ => (tip.clone(), None),
        };
        self.download_large_files(&start)?;
        let name = self.worktree_for(card.key(), &start)?;
        let folder = self.worktrees.join(&name);
        self.fill_submodules(&folder, &start)?;
        self.lend_git(&folder, &start, Some(&branch))?;
        Ok(Ticket {
            folder,
            name,
            branch,
            message,
            start,
            tip,
            conflicts,
            preparation: Preparation::default(),
        })
    }

    /// From here on, what changes in the worktree is the developer's work, and is saved even if the runner dies.
    pub fn hand_over(&self, ticket: &mut Ticket) -> Result<()> {
        ticket.preparation = self.preparation(&ticket.folder)?;
        let branch = format!("refs/heads/{}", ticket.branch);
        self.git(&["update-ref", &branch, &ticket.start.0])?;
        let file = self.ticket_file(&ticket.name);
        let content = serde_json::to_vec(&ticket).map_err(std::io::Error::other);
        fs::create_dir_all(self.folder.join(TICKETS))
            .and_then(|()| fs::write(&file, content?))
            .map_err(io_error(&file))
    }

    /// For a story that will need no fix round.
    pub fn forget_worktree(&self, key: &Key) {
        if !self.ticket_file(key.as_str()).exists() {
            self.remove_worktree(&self.worktrees.join(key.as_str()));
        }
    }

    /// The name of a checkout of `commit`: the story's last one if it can be, for its packages and what it has built.
    fn worktree_for(&self, key: &Key, commit: &ObjectId) -> Result<String> {
        let last = self.worktrees.join(key.as_str());
        let is_saved = !self.ticket_file(key.as_str()).exists();
        if is_saved && last.exists() && self.renew(&last, commit).is_ok() {
            return Ok(key.to_string());
        }
        self.forget_worktree(key);
        let name = if is_saved && !last.exists() {
            key.to_string()
        } else {
            unique(key.as_str())
        };
        self.add_worktree(&name, commit)?;
        Ok(name)
    }

    /// Only ignored files stay.
    fn renew(&self, folder: &Path, commit: &ObjectId) -> Result<()> {
        self.take_git_back(folder);
        untrusted::remove_pipes(folder);
        let staged = self.git_in(folder, &["ls-files", "--stage", "-z"])?;
        // Their repositories went with the last run's.
        for submodule in pointers(&staged).filter_map(|path| untrusted::within(folder, path)) {
            untrusted::remove(&submodule).map_err(io_error(&submodule))?;
        }
        self.git_in(
            folder,
            &[
                "read-tree",
                "--reset",
                "-u",
                "--no-recurse-submodules",
                &commit.0,
            ],
        )?;
        self.git_in(folder, &["update-ref", "--no-deref", "HEAD", &commit.0])?;
        self.git_in(folder, &["clean", "--quiet", "-ffd"]).map(drop)
    }

    /// Puts the work since `base` on a rewritten branch. A merge would bring back what was taken off it.
    fn transplant(
        &self,
        work: &ObjectId,
        base: &ObjectId,
        tip: &ObjectId,
        message: &str,
    ) -> Result<(ObjectId, Option<String>)> {
        self.git(&[
            "update-ref",
            &format!("refs/scrumline/transplanted/{work}"),
            &work.0,
        ])?;
        let tip_from_base = self.commit(&self.tree_of(tip)?, [base], "Rewritten")?;
        let (tree, conflicts) = self.merged_tree(work, &tip_from_base)?;
        Ok((self.commit(&tree, [tip], message)?, conflicts))
    }

    /// Commits a worktree, which then waits for a fix round. One that cannot be committed is moved aside, whole.
    pub fn close(&self, ticket: &Ticket) -> Result<(ObjectId, Vec<String>)> {
        let saved = self.take_back(ticket).and_then(|()| self.save(ticket));
        self.take_git_back(&ticket.folder);
        let kept = self.kept(&ticket.name)?;
        if saved.is_err() && ticket.folder.exists() {
            fs::rename(&ticket.folder, &kept).map_err(io_error(&kept))?;
        }
        let file = self.ticket_file(&ticket.name);
        fs::remove_file(&file).map_err(io_error(&file))?;
        saved.map_err(|error| error.hint(format!("Its files are kept in {}", kept.display())))
    }

    /// Makes it as if the developer had committed in the clone, and safe for the runner's git to look at its files.
    fn take_back(&self, ticket: &Ticket) -> Result<()> {
        let Ticket {
            folder,
            start,
            preparation,
            ..
        } = ticket;
        let git = |arguments: &[&str]| self.git_in(folder, arguments);
        untrusted::remove_pipes(folder);
        let commits = self.collect_commits(folder, &ticket.branch, start);
        let is_clean = |tip: &ObjectId| self.holds_copies(preparation, start, tip) == Ok(false);
        if let Some(tip) = commits.branch.filter(is_clean) {
            self.git(&[
                "update-ref",
                &format!("refs/heads/{}", ticket.branch),
                &tip.0,
            ])?;
        }
        if let Some(head) = commits.head.filter(is_clean) {
            git(&["update-ref", "--no-deref", "HEAD", &head.0])?;
            git(&["read-tree", "--reset", &head.0])?;
        }
        self.disarm_inner_repositories(folder, &git(&["ls-files", "--stage", "-z"])?)?;
        self.undo(preparation, folder, start)
    }

    /// Saves the work of developers whose runner died, and clears the rest away. No job may be running.
    pub fn salvage(&self) -> Result<()> {
        let inside = |name: &str| {
            fs::read_dir(self.folder.join(name))
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path())
        };
        let mut places = vec![self.worktrees.clone(), self.folder.join(OLD_WORKTREES)];
        places.extend(self.former_worktrees.clone());
        for file in inside(TICKETS) {
            // Half a ticket means that its developer never started.
            match fs::read(&file)
                .ok()
                .and_then(|bytes| serde_json::from_slice::<Ticket>(&bytes).ok())
            {
                Some(mut ticket) => {
                    // The workspace may have been moved or copied since the ticket was written.
                    let folders =
                        Vec::from_iter(places.iter().map(|place| place.join(&ticket.name)));
                    ticket.folder = folders
                        .iter()
                        .find(|it| it.exists())
                        .unwrap_or(&folders[0])
                        .clone();
                    drop(self.close(&ticket));
                }
                None => fs::remove_file(&file).map_err(io_error(&file))?,
            }
        }
        // A ticket that is still here could be neither saved nor moved aside.
        if inside(TICKETS).next().is_none() {
            places.iter().for_each(|place| remove_folder(place));
            remove_folder(&self.clone.join("worktrees"));
            remove_folder(&self.throwaways());
        }
        Ok(())
    }

    /// Where to put files that are not committed and must not be lost. The name is free.
    pub(super) fn kept(&self, name: &str) -> Result<PathBuf> {
        let kept = if share_a_disk(&self.folder, &self.worktrees) {
            self.folder.join("kept")
        } else {
            self.worktrees.with_added_extension("kept")
        };
        fs::create_dir_all(&kept).map_err(io_error(&kept))?;
        Ok(kept.join(unique(name)))
    }

    fn ticket_file(&self, name: &str) -> PathBuf {
        self.folder.join(TICKETS).join(name)
    }

    fn add_worktree(&self, name: &str, commit: &ObjectId) -> Result<PathBuf> {
        let folder = self.worktrees.join(name);
        let turn = self.wait_for_turn();
        let added = self.git(&[
            "worktree",
            "add",
            "--quiet",
            "--detach",
            &folder.to_string_lossy(),
            &commit.0,
        ]);
        drop(turn);
        // Half a worktree would be in the way of the next attempt.
        if added.is_err() {
            self.remove_worktree(&folder);
        }
        added.map(|_| folder)
    }

    fn remove_worktree(&self, folder: &Path) {
        remove_folder(folder);
        self.take_git_back(folder);
        let _turn = self.wait_for_turn();
        remove_folder(&self.git_folder_of(folder));
    }
}

fn unique(name: &str) -> String {
    format!("{name}-{:06x}", fastrand::u32(..1 << 24))
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        self.repository.remove_worktree(&self.folder);
    }
}
