//! Gives a story's files the form that the repository's formatter would.

use std::collections::HashSet;
use std::path::Path;

use scrumline_core::Result;
use scrumline_core::runs::ObjectId;

use super::worktree::Ticket;
use super::{PATHS_AT_ONCE, Repository};
use crate::recipe::Formatter;
use crate::untrusted;

impl Repository {
    /// For a worktree that has just been `saved`. `run` starts a command there, and says whether it passed.
    /// Gives the commit that takes the place of that one.
    pub fn formatted(
        &self,
        ticket: &Ticket,
        saved: ObjectId,
        run: impl Fn(&[String]) -> Result<bool>,
    ) -> Result<ObjectId> {
        let Some(formatter) = self
            .formatter(&ticket.tip)?
            .filter(|_| saved != ticket.start)
        else {
            return Ok(saved);
        };
        let folder = &ticket.folder;
        let git = |arguments: &[&str]| self.git_in(folder, arguments);
        let unsaved = || -> Result<HashSet<String>> {
            let listed = git(&[
                "diff",
                "--name-only",
                "-z",
                "--diff-filter=M",
                "--ignore-submodules=all",
            ])?;
            Ok(listed.split_terminator('\0').map(str::to_owned).collect())
        };
        let held_back = unsaved()?;

        // A commit hook looks for staged files, so its git shows the story as staged.
        self.lend_git(folder, &ticket.tip, None)?;
        // Many a formatter fails when it has changed something, and passes the second time.
        let passed =
            run(&formatter.command).and_then(|passed| Ok(passed || run(&formatter.command)?));
        self.take_git_back(folder);
        untrusted::remove_pipes(folder);
        if !passed? {
            return Ok(saved);
        }

        let own: HashSet<String> = self
            .changed(&ticket.tip, &saved, &[])?
            .into_iter()
            .collect();
        let rewritten = &unsaved()? - &held_back;
        if formatter.is_guess && !rewritten.is_subset(&own) {
            return Ok(saved);
        }
        let is_plain_file = |path: &&str| {
            untrusted::within(folder, Path::new(path)).is_some_and(|file| untrusted::is_file(&file))
        };
        let paths: Vec<&str> = rewritten
            .intersection(&own)
            .map(String::as_str)
            .filter(is_plain_file)
            .collect();
        if paths.is_empty() {
            return Ok(saved);
        }
        for some in paths.chunks(PATHS_AT_ONCE) {
            git(&[&["update-index", "--"], some].concat())?;
        }
        let tree = ObjectId(git(&["write-tree"])?.trim().to_owned());
        let amended = self.amended(&saved, &tree)?;
        self.replace(&ticket.branch, &saved, &amended)?;
        Ok(amended)
    }

    fn formatter(&self, tip: &ObjectId) -> Result<Option<Formatter>> {
        Ok(match &self.settings.format {
            Some(command) if command.is_empty() => None,
            Some(command) => Some(Formatter {
                command: command.clone(),
                is_guess: false,
            }),
            None => Formatter::of(&self.tree(tip)?),
        })
    }

    fn amended(&self, commit: &ObjectId, tree: &ObjectId) -> Result<ObjectId> {
        let about = self.git(&[
            "log",
            "-1",
            "--no-show-signature",
            "--format=%P%n%B",
            &commit.0,
        ])?;
        let (parents, message) = about.split_once('\n').unwrap_or_default();
        let parents: Vec<ObjectId> = parents
            .split_whitespace()
            .map(|id| ObjectId(id.to_owned()))
            .collect();
        self.commit(tree, &parents, message.trim_end())
    }
}
