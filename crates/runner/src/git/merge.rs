//! Merging, done on git's objects alone, so that there is no working copy to leave dirty.

use std::collections::HashSet;

use scrumline_core::runs::{Conflict, Diff, Fit, ObjectId, StoryCard, StoryChange};
use scrumline_core::{Key, Result};

use super::Repository;
use super::combine::Combined;
use crate::scheduler::Stacked;

/// How far back a squashed pull request or a revert is looked for.
const RECENT_COMMITS: &str = "--max-count=200";

impl Repository {
    pub fn stack(
        &self,
        line: &[&Diff],
        proposed: &[StoryChange],
        closed: Vec<Key>,
    ) -> Result<Stacked> {
        let base = self.fetch()?;
        let mut top = base.clone();
        let mut fits = Vec::new();
        for diff in line {
            let fit = self.fit(&base, &top, diff)?;
            if let Fit::Fits { trial, .. } = &fit {
                top = trial.clone();
            }
            fits.push(fit);
        }
        let mut merged = Vec::new();
        for StoryChange { key, commit } in proposed {
            merged.extend(
                self.arrival(&base, commit)?
                    .map(|arrival| (key.clone(), arrival)),
            );
        }
        Ok(Stacked {
            base_tree: self.tree_of(&base)?,
            base,
            fits,
            merged,
            closed,
        })
    }

    /// The stories' branches that the remote has.
    pub fn pushed_branches(&self) -> Result<HashSet<String>> {
        self.fetch_refs(&format!(
            "+refs/heads/scrumline/*:{}",
            super::pushed("scrumline/*")
        ))?;
        Ok(self
            .git(&[
                "for-each-ref",
                "--format=%(refname:lstrip=2)",
                "refs/pushed",
            ])?
            .lines()
            .map(str::to_owned)
            .collect())
    }

    /// Deletes a finished story's branch, unless it holds work that the target branch does not.
    pub fn tidy(&self, card: &StoryCard) -> Result<()> {
        let branch = format!("refs/heads/{}", card.branch());
        let (Some(commit), Some(tip)) = (self.resolve(&branch), self.resolve(&self.tracking()))
        else {
            return Ok(());
        };
        let merge = card
            .merge
            .as_ref()
            .and_then(|merge| merge.commit.as_ref())
            .unwrap_or(&tip);
        let is_what_merged = match card.request {
            // A person may have merged it without the latest work.
            Some(_) => self.is_in_request(card, &commit)?,
            None => card.has_code() && card.change().is_some_and(|change| change.commit == commit),
        };
        if is_what_merged || self.has_commit(merge) && self.contains(merge, &commit)? {
            self.git(&["update-ref", "-d", &branch, &commit.0])?;
        }
        Ok(())
    }

    /// Commits that the branch's latest commits say they revert, each with the commit that says so.
    pub fn reverts(&self) -> Result<Vec<(ObjectId, ObjectId)>> {
        const WORDS: &str = "This reverts commit ";
        let log = self.git(&[
            "log",
            "-z",
            RECENT_COMMITS,
            "--format=%H%n%B",
            "--fixed-strings",
            "--grep",
            WORDS,
            &self.tracking(),
        ])?;
        let mut reverts = Vec::new();
        for (revert, message) in log.split('\0').filter_map(|entry| entry.split_once('\n')) {
            let named = message
                .split(WORDS)
                .skip(1)
                .filter_map(|rest| rest.split(|c: char| !c.is_ascii_hexdigit()).next());
            reverts.extend(
                named.map(|reverted| (ObjectId(reverted.to_owned()), ObjectId(revert.to_owned()))),
            );
        }
        Ok(reverts)
    }

    pub(super) fn fit(&self, base: &ObjectId, top: &ObjectId, diff: &Diff) -> Result<Fit> {
        let commit = &diff.commit;
        if self.resolve(&commit.0).is_none() {
            return Ok(Fit::Elsewhere);
        }
        if self.contains(base, commit)? {
            return Ok(Fit::Merged(self.first_to_contain(base, commit)?));
        }
        if !self.contains(base, &diff.base)? {
            let account = "The branch's history was rewritten after this work began.";
            return Ok(Fit::Conflicts(Conflict::told(account)));
        }
        if let Some(squashed) = self.squashed_as(base, diff)? {
            return Ok(Fit::Merged(squashed));
        }
        let Combined { tree, conflict } = self.merged_as_judged(top, diff)?;
        Ok(match conflict {
            None => Fit::Fits {
                trial: self.commit(&tree, [top, commit], "Trial merge")?,
                tree,
            },
            Some(conflict) if top == base => Fit::Conflicts(conflict),
            Some(_) => self
                .merged_as_judged(base, diff)?
                .conflict
                .map_or(Fit::Waits, Fit::Conflicts),
        })
    }

    /// Git follows a file that was moved meanwhile, perhaps out of the story's scope or into another class.
    pub(super) fn merged_as_judged(&self, onto: &ObjectId, diff: &Diff) -> Result<Combined> {
        let mut combined = self.combine(onto, &diff.commit)?;
        let judged: HashSet<&String> = diff.paths.iter().collect();
        let changed = self.changed(onto, &combined.tree, &[])?;
        let moved = changed.into_iter().find(|path| !judged.contains(path));
        combined.conflict = combined.conflict.or(moved.map(|path| Conflict {
            account: format!("A file that it changes was moved to {path}."),
            paths: vec![path],
        }));
        Ok(combined)
    }

    fn first_to_contain(&self, tip: &ObjectId, commit: &ObjectId) -> Result<ObjectId> {
        let later = self.git(&[
            "rev-list",
            "--topo-order",
            "--ancestry-path",
            &format!("{commit}..{tip}"),
        ])?;
        Ok(later
            .lines()
            .next_back()
            .map_or_else(|| commit.clone(), |first| ObjectId(first.to_owned())))
    }

    /// The commit with which a pull request arrived: merged, squashed or rebased.
    fn arrival(&self, tip: &ObjectId, commit: &ObjectId) -> Result<Option<ObjectId>> {
        if self.resolve(&commit.0).is_none() {
            return Ok(None);
        }
        if self.contains(tip, commit)? {
            return self.first_to_contain(tip, commit).map(Some);
        }
        let since = self.git(&[
            "rev-list",
            "--first-parent",
            "--reverse",
            RECENT_COMMITS,
            &format!("{commit}..{tip}"),
        ])?;
        for candidate in since.lines().map(|line| ObjectId(line.to_owned())) {
            // Merging it again would add nothing.
            let Combined { tree, conflict } = self.combine(&candidate, commit)?;
            if conflict.is_none() && tree == self.tree_of(&candidate)? {
                return Ok(Some(candidate));
            }
        }
        Ok(None)
    }
}
