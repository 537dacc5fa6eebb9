//! Commits what a developer left, without what looks like a secret.

use std::fs;
use std::path::Path;

use scrumline_core::runs::{ObjectId, looks_secret};
use scrumline_core::{Code, Error, Result};

use super::worktree::Ticket;
use super::{POINTER, Repository};
use crate::channel;
use crate::folders::io_error;

/// Larger files are judged by name alone.
const LARGEST_READ: u64 = 4 << 20;

impl Repository {
    /// Returns the branch's new tip, and the files that were held back.
    pub(super) fn save(&self, ticket: &Ticket) -> Result<(ObjectId, Vec<String>)> {
        let git_folder = self.git_folder_of(&ticket.folder);
        let git = |arguments: &[&str]| self.git_in(&ticket.folder, arguments);
        // The developer may have been stopped in the middle of a git command of its own.
        let branch = format!("refs/heads/{}", ticket.branch);
        self.unlock(&git_folder)?;
        self.unlock(&self.clone.join(format!("{branch}.lock")))?;
        self.absorb_repositories(ticket, git)?;
        git(&["add", "--all"])?;
        git(&[
            "rm",
            "-r",
            "--quiet",
            "--cached",
            "--force",
            "--ignore-unmatch",
            "--",
            channel::FOLDER,
        ])?;

        let start = &ticket.start.0;
        let mut held_back = Vec::new();
        let changed = git(&[
            "diff",
            "--cached",
            "--name-only",
            "-z",
            "--no-renames",
            "--diff-filter=d",
            start,
        ])?;
        for path in changed.split_terminator('\0') {
            let patch = || {
                git(&[
                    "diff",
                    "--cached",
                    "--no-ext-diff",
                    "--no-color",
                    "--text",
                    "-U0",
                    start,
                    "--",
                    path,
                ])
            };
            if self.is_secret(path, &small_text(&ticket.folder.join(path)))
                && self.is_secret(path, &added_lines(&patch()?))
            {
                git(&["reset", "--quiet", start, "--", path])?;
                held_back.push(path.to_owned());
            }
        }
        self.keep_copies(ticket, &held_back)?;
        let tree = ObjectId(git(&["write-tree"])?.trim().to_owned());

        // Wherever the developer committed, and whatever it reset, each commit stays reachable.
        let head = git(&["rev-parse", "--quiet", "--verify", "HEAD"])
            .ok()
            .map(|head| ObjectId(head.trim().to_owned()));
        let mut tips = vec![ticket.start.clone()];
        for tip in [head, self.resolve(&branch)]
            .into_iter()
            .flatten()
            .filter(|tip| *tip != ticket.start)
        {
            if self.history_has_secrets(&ticket.start, &tip)? {
                self.git(&[
                    "update-ref",
                    &format!("refs/scrumline/held-back/{tip}"),
                    &tip.0,
                ])?;
            } else {
                tips.push(tip);
            }
        }
        let parents = self.independent(&tips)?;
        let commit = match parents.as_slice() {
            [only] if self.tree_of(only)? == tree => only.clone(),
            _ => self.commit(&tree, &parents, &ticket.message)?,
        };
        self.git(&["update-ref", &branch, &commit.0])?;
        Ok((commit, held_back))
    }

    /// Of a repository inside ours that is no submodule, git would record a pointer and none of the files.
    /// Work in a submodule could not be pushed, so it is refused.
    fn absorb_repositories(
        &self,
        ticket: &Ticket,
        git: impl Fn(&[&str]) -> Result<String>,
    ) -> Result<()> {
        let submodules = small_text(&ticket.folder.join(".gitmodules"));
        let staged = git(&["ls-files", "--stage", "-z"])?;
        let pointers = staged
            .split('\0')
            .filter_map(|entry| entry.strip_prefix(POINTER)?.split_once('\t'));
        for (_, path) in pointers {
            let folder = ticket.folder.join(path);
            let is_changed = if !folder.join(".git").exists() {
                fs::read_dir(folder).is_ok_and(|mut files| files.next().is_some())
            } else if submodules
                .lines()
                .any(|line| line.trim_end().ends_with(&format!("= {path}")))
            {
                !git(&[
                    "diff",
                    "--name-only",
                    "--ignore-submodules=none",
                    &ticket.start.0,
                    "--",
                    path,
                ])?
                .is_empty()
            } else {
                git(&["update-index", "--force-remove", "--", path])?;
                false
            };
            if is_changed {
                return Err(Error::refused(
                    Code::Submodules,
                    format!("it changes the submodule {path}, which must stay as it is"),
                ));
            }
        }
        // Each one may turn out to hold another.
        while let Some(nested) = git(&["ls-files", "--others", "--exclude-standard", "-z"])?
            .split('\0')
            .find(|path| path.ends_with('/'))
        {
            let kept = self.kept(&ticket.name)?;
            fs::rename(ticket.folder.join(nested).join(".git"), &kept).map_err(io_error(&kept))?;
        }
        Ok(())
    }

    fn is_secret(&self, path: &str, added: &str) -> bool {
        looks_secret(path, added) || self.developer.leak_in(added)
    }

    fn history_has_secrets(&self, start: &ObjectId, tip: &ObjectId) -> Result<bool> {
        let range = format!("{start}..{tip}");
        let log = |how: &[&str]| {
            self.git(
                &[
                    &[
                        "log",
                        "--format=",
                        "--no-renames",
                        "--diff-merges=first-parent",
                        "--diff-filter=d",
                        &range,
                    ],
                    how,
                ]
                .concat(),
            )
        };
        let is_named = |path: &str| looks_secret(path, "") || path.starts_with(channel::FOLDER);
        Ok(log(&["--name-only", "-z"])?
            .split('\0')
            .map(str::trim)
            .any(is_named)
            || self.is_secret("", &self.git(&["log", "--format=%B", &range])?)
            || self.is_secret(
                "",
                &added_lines(&log(&["--patch", "--no-ext-diff", "--no-color", "-U0"])?),
            ))
    }

    fn keep_copies(&self, ticket: &Ticket, paths: &[String]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let kept = self.kept(&ticket.name)?;
        for path in paths
            .iter()
            .filter(|path| !ticket.folder.join(path).is_symlink())
        {
            let copy = kept.join(path);
            let copied = fs::create_dir_all(copy.parent().unwrap_or(&kept))
                .and_then(|()| fs::copy(ticket.folder.join(path), &copy));
            copied.map_err(io_error(&copy))?;
        }
        Ok(())
    }
}

fn small_text(file: &Path) -> String {
    let is_small = file
        .symlink_metadata()
        .is_ok_and(|about| about.is_file() && about.len() <= LARGEST_READ);
    is_small
        .then(|| fs::read_to_string(file).ok())
        .flatten()
        .unwrap_or_default()
}

fn added_lines(patch: &str) -> String {
    patch
        .split_inclusive('\n')
        .filter_map(|line| line.strip_prefix('+'))
        .collect()
}
