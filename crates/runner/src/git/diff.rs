//! What a branch really changes.

use std::collections::BTreeSet;

use scrumline_core::runs::{ChangedFile, Diff, MergeClass, ObjectId, StoryCard, StoryDiff};
use scrumline_core::{Key, Result};

use super::Repository;
use super::history::Cleaned;
use super::worktree::Ticket;
use crate::recipe::Recipe;

const SYMLINK: &str = "120000";

struct Link {
    path: String,
    /// From the repository's root.
    target: String,
}

impl Repository {
    pub fn diff(
        &self,
        card: &StoryCard,
        ticket: &Ticket,
        commit: ObjectId,
        held_back: Vec<String>,
    ) -> Result<Diff> {
        // The remote is asked again, since the developer could have moved our note of its tip.
        let tip = self.fetch().unwrap_or_else(|_| ticket.tip.clone());
        // What someone has taken off the branch meanwhile is no part of the story's work.
        let tip = if self.contains(&tip, &ticket.tip)? {
            &tip
        } else {
            &ticket.tip
        };
        let base = self.id(&["merge-base", &tip.0, &commit.0])?;
        let Cleaned { commit, litter } = self.clean(card, &base, commit)?;
        Ok(Diff {
            held_back,
            litter,
            ..self.judged(base, commit)?
        })
    }

    /// What a commit changes, and who may merge that.
    pub(super) fn judged(&self, base: ObjectId, commit: ObjectId) -> Result<Diff> {
        let paths = self.changed(&base, &commit, &[])?;
        Ok(Diff {
            unresolved: self.marked(&base, &commit)?,
            guarded: self.guarded(&base, &commit, &paths)?,
            held_back: Vec::new(),
            litter: Vec::new(),
            commit,
            base,
            paths,
        })
    }

    /// Those of the changed `paths` that are not the team's to merge, and what they reach through links.
    fn guarded(
        &self,
        base: &ObjectId,
        commit: &ObjectId,
        paths: &[String],
    ) -> Result<Vec<(String, MergeClass)>> {
        // Changing a link touches what it points to, and changing a file touches each link that leads to it.
        let mut linked = Vec::new();
        for Link { path, target } in self.links(commit)? {
            if paths.contains(&path) {
                linked.extend([
                    path.clone(),
                    format!("{path}/*"),
                    format!("{target}/*"),
                    target.clone(),
                ]);
            }
            let below = paths
                .iter()
                .filter_map(|changed| changed.strip_prefix(&target));
            linked.extend(
                below
                    .filter(|rest| rest.is_empty() || rest.starts_with('/'))
                    .map(|rest| format!("{path}{rest}")),
            );
        }
        let before = self.tree(base)?;
        let after = self.tree(commit)?;
        let recipe = Recipe::of(&[&self.settings.setup, &self.settings.check], &before);
        let rules = self.settings.merge_rules();
        let classed = |path: &String, alters_check: bool| {
            let least = if alters_check {
                MergeClass::ProductOwner
            } else {
                MergeClass::Team
            };
            (path.clone(), rules.class_of(path).max(least))
        };
        let changed = paths
            .iter()
            .map(|path| classed(path, recipe.is_altered(path, &after)));
        let reached = linked
            .iter()
            .map(|path| classed(path, recipe.involves(path)));
        let mut guarded: Vec<_> = changed
            .chain(reached)
            .filter(|(_, class)| *class != MergeClass::Team)
            .collect();
        guarded.sort();
        guarded.dedup();
        Ok(guarded)
    }

    /// The commit that the mending of a conflict began from: what was approved, merged with the branch, conflicts marked.
    pub fn before_mending(&self, card: &StoryCard) -> Result<Option<ObjectId>> {
        match (&card.mending, &card.diff) {
            (Some(mending), Some(diff)) if self.has_commit(&mending.approved) => {
                let marked = self.combine(&mending.approved, &diff.base)?.tree;
                self.commit(&marked, [&mending.approved, &diff.base], "Before mending")
                    .map(Some)
            }
            _ => Ok(None),
        }
    }

    /// The diff as people read it.
    pub fn patch(&self, key: &Key, diff: &Diff) -> Result<StoryDiff> {
        let arguments = [
            &[
                "diff-tree",
                "-r",
                "--patch",
                "--unified=5",
                "--find-renames",
            ][..],
            &["--stat=120", "--stat-count=500"],
            &["--no-ext-diff", "--no-textconv", "--no-color"],
            &[&diff.base.0, &diff.commit.0],
        ];
        let whole = self.developer.hide_secrets(self.git(&arguments.concat())?);
        let mut kept =
            StoryDiff::fitted(key.clone(), diff.commit.clone(), diff.base.clone(), &whole);
        // Git before 2.40 cannot say, and then only names count.
        let marked = self
            .marked_generated(&diff.base, &kept.files)
            .unwrap_or_default();
        for file in &mut kept.files {
            file.is_generated |= marked.contains(&file.path);
        }
        Ok(kept)
    }

    /// By the branch's `.gitattributes`, so that a change cannot have its own files folded away.
    fn marked_generated(&self, base: &ObjectId, files: &[ChangedFile]) -> Result<BTreeSet<String>> {
        let mut arguments = vec![
            "check-attr",
            "-z",
            "--source",
            &base.0,
            "linguist-generated",
            "--",
        ];
        arguments.extend(files.iter().map(|file| file.path.as_str()));
        let listed = self.git(&arguments)?;
        let fields = Vec::from_iter(listed.split('\0'));
        let marked = fields
            .as_chunks()
            .0
            .iter()
            .filter(|[_, _, value]| matches!(*value, "set" | "true"));
        Ok(marked.map(|[path, ..]| (*path).to_owned()).collect())
    }

    pub(super) fn changed(
        &self,
        from: &ObjectId,
        to: &ObjectId,
        filter: &[&str],
    ) -> Result<Vec<String>> {
        let listed = self.git(
            &[
                &["diff-tree", "-r", "-z", "--name-only", "--no-renames"],
                filter,
                &[&from.0, &to.0],
            ]
            .concat(),
        )?;
        Ok(listed.split_terminator('\0').map(str::to_owned).collect())
    }

    fn links(&self, commit: &ObjectId) -> Result<Vec<Link>> {
        let listing = self.git(&["ls-tree", "-r", "-z", &commit.0])?;
        let entries = listing
            .split_terminator('\0')
            .filter(|entry| entry.starts_with(SYMLINK))
            .filter_map(|entry| entry.split_once('\t'));
        let link = |(about, path): (&str, &str)| {
            let target = self.git(&[
                "cat-file",
                "blob",
                about.rsplit(' ').next().unwrap_or_default(),
            ])?;
            Ok(Link {
                path: path.to_owned(),
                target: resolve(path, &target),
            })
        };
        entries.map(link).collect()
    }
}

/// Starts with `/` or `..` if it leads out of the repository.
fn resolve(link: &str, target: &str) -> String {
    if target.starts_with('/') {
        return target.to_owned();
    }
    let mut parts: Vec<&str> = link.split('/').collect();
    parts.pop();
    for part in target.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    parts.join("/")
}
