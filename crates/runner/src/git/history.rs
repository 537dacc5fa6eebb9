//! Makes a story's saved commits fit for the team's history, before anyone reviews them.

use std::collections::HashSet;
use std::fs;

use scrumline_core::Result;
use scrumline_core::runs::{Convention, Diff, ObjectId, StoryCard, is_litter};

use super::closing::closing_nothing;
use super::{PATHS_AT_ONCE, Repository, succeeded};

const MAY_BE_MARKER: &str = "-G^(<{7}|>{7})";
const COMMITLINT: &[&str] = &[".commitlintrc", "commitlint.config."];

/// A story's branch, once it is clean.
pub(super) struct Cleaned {
    pub commit: ObjectId,
    /// The files that were taken out.
    pub litter: Vec<String>,
}

/// One of a story's own.
struct Commit {
    id: ObjectId,
    parents: Vec<ObjectId>,
    subject: String,
    /// A forge would close an issue for what its message says.
    closes_an_issue: bool,
}

impl Repository {
    /// Takes litter out of `saved`, and folds each unfit commit, with all that follow it, into one.
    /// `base` is the newest commit that it shares with the target branch. What is replaced stays in the clone.
    pub(super) fn clean(
        &self,
        card: &StoryCard,
        base: &ObjectId,
        saved: ObjectId,
    ) -> Result<Cleaned> {
        let mut litter = self.changed(base, &saved, &["--diff-filter=A"])?;
        litter.retain(|path| is_litter(path, card));
        let tree = self.tree_without(&saved, &litter)?;
        let convention = self.convention(base)?;
        let commits = self.own_commits(base, &saved)?;
        let mut unfit = self.unfit(card, base, &saved, &commits, &convention)?;
        let mut kept = Vec::new();
        for commit in &commits {
            if unfit.contains(&commit.id)
                || commit.parents.iter().any(|parent| unfit.contains(parent))
            {
                unfit.insert(commit.id.clone());
            } else {
                kept.retain(|earlier| !commit.parents.contains(earlier));
                kept.push(commit.id.clone());
            }
        }
        if unfit.is_empty() && litter.is_empty() {
            return Ok(Cleaned {
                commit: saved,
                litter,
            });
        }

        let is_first = kept.is_empty();
        kept.push(base.clone());
        let parents = self.independent(&kept)?;
        let paths = self.changed(base, &tree, &[])?;
        let subject = if is_first {
            convention.subject(card, &paths)
        } else {
            convention.chore(card, &format!("Continue {}", card.title), &paths)
        };
        let commit = match parents.as_slice() {
            [only] if self.tree_of(only)? == tree => only.clone(),
            _ => self.commit(&tree, &parents, &subject)?,
        };
        self.replace(&card.branch(), &saved, &commit)?;
        Ok(Cleaned { commit, litter })
    }

    /// Moves a story's branch, and keeps what it held in the clone.
    pub(super) fn replace(&self, branch: &str, old: &ObjectId, new: &ObjectId) -> Result<()> {
        self.git(&[
            "update-ref",
            &format!("refs/scrumline/folded/{old}"),
            &old.0,
        ])?;
        self.git(&["update-ref", &format!("refs/heads/{branch}"), &new.0])
            .map(drop)
    }

    pub(super) fn has_soiled_history(&self, card: &StoryCard, diff: &Diff) -> Result<bool> {
        let soiled = self.soiled(&diff.base, &diff.commit, |path| is_litter(path, card))?;
        Ok(!soiled.is_empty())
    }

    /// Those of the story's `commits` that have a fault of their own.
    fn unfit(
        &self,
        card: &StoryCard,
        base: &ObjectId,
        saved: &ObjectId,
        commits: &[Commit],
        convention: &Convention,
    ) -> Result<HashSet<ObjectId>> {
        let up_to = |commit: Option<ObjectId>| -> Result<HashSet<ObjectId>> {
            let commits =
                commit.map_or(Ok(Vec::new()), |commit| self.own_commits(base, &commit))?;
            Ok(commits.into_iter().map(|commit| commit.id).collect())
        };
        let present: HashSet<String> = self.files_of(saved)?.into_iter().collect();
        let was_tidied_away = |path: &str| !present.contains(path) && !card.may_change(path);
        let mut unfit = self.soiled(base, saved, |path| {
            is_litter(path, card) || was_tidied_away(path)
        })?;

        unfit.extend(self.with_lost_large_files(&format!("{base}..{saved}"))?);

        let reworded = up_to(
            card.diff
                .as_ref()
                .and_then(|diff| self.resolve(&diff.commit.0)),
        )?;
        for Commit {
            id,
            subject,
            closes_an_issue,
            ..
        } in commits
        {
            let is_misworded =
                *closes_an_issue || !convention.allows(subject) && !reworded.contains(id);
            // The remote may have refused something that only the history still holds.
            if card.refusals > 0 || is_misworded {
                unfit.insert(id.clone());
            }
        }
        // A push is never forced, so what the remote has must stay.
        let pushed = up_to(self.resolve(&super::pushed(&card.branch())))?;
        Ok(&unfit - &pushed)
    }

    /// The files that have gained conflict markers.
    pub(super) fn marked(&self, from: &ObjectId, to: &ObjectId) -> Result<Vec<String>> {
        let mut marked = Vec::new();
        for path in self.changed(from, to, &[MAY_BE_MARKER, "--diff-filter=d"])? {
            // As for git, this is how a file that is about conflicts says that its markers are text.
            let size = self.attribute("conflict-marker-size", &path)?;
            let size = size.and_then(|size| size.parse().ok()).unwrap_or(7);
            let markers = |commit| {
                let text = self.text_of(commit, &path).unwrap_or_default();
                text.lines().filter(|line| is_marker(line, size)).count()
            };
            if markers(to) > markers(from) {
                marked.push(path);
            }
        }
        Ok(marked)
    }

    /// From the settings, or else from how people have written their commits.
    pub(super) fn convention(&self, tip: &ObjectId) -> Result<Convention> {
        if let Some(template) = &self.settings.commit_subject {
            return Ok(Convention::Given(template.clone()));
        }
        let log = self.git(&[
            "log",
            "--no-merges",
            "--no-show-signature",
            "--max-count=200",
            "--format=%an%x00%s",
            &tip.0,
        ])?;
        let commits = log.lines().filter_map(|line| line.split_once('\0'));
        let by_people =
            commits.filter(|(author, _)| *author != super::AUTHOR && !author.ends_with("[bot]"));
        let subjects: Vec<&str> = by_people.map(|(_, subject)| subject).take(30).collect();
        let at_root = self.git(&["ls-tree", "--name-only", &tip.0])?;
        let has_linter = at_root
            .lines()
            .any(|file| COMMITLINT.iter().any(|name| file.starts_with(name)));
        Ok(match Convention::of(&subjects) {
            Convention::Free if has_linter => Convention::Typed,
            // Our own commits have pushed the people's out of sight, and were worded like them.
            Convention::Free if subjects.is_empty() => {
                let ours: Vec<&str> = log
                    .lines()
                    .filter_map(|line| line.split('\0').nth(1))
                    .collect();
                Convention::of(&ours)
            }
            convention => convention,
        })
    }

    /// Those that none of the others contains.
    pub(super) fn independent(&self, commits: &[ObjectId]) -> Result<Vec<ObjectId>> {
        let mut arguments = vec!["merge-base", "--independent"];
        arguments.extend(commits.iter().map(|commit| commit.0.as_str()));
        let listed = self.git(&arguments)?;
        Ok(listed
            .lines()
            .map(|line| ObjectId(line.to_owned()))
            .collect())
    }

    /// The commits since `base` that bring conflict markers or add an unwanted file.
    fn soiled(
        &self,
        base: &ObjectId,
        tip: &ObjectId,
        is_unwanted: impl Fn(&str) -> bool,
    ) -> Result<HashSet<ObjectId>> {
        let range = format!("{base}..{tip}");
        let log = |how: &[&str]| {
            let plainly = [
                "log",
                "--no-show-signature",
                "--no-renames",
                "--no-textconv",
                "--diff-merges=first-parent",
                &range,
            ];
            self.git(&[&plainly, how].concat())
        };
        let mut soiled = HashSet::new();
        let additions = log(&["--format=%x01%H", "-z", "--name-only", "--diff-filter=A"])?;
        for (id, paths) in additions
            .split('\x01')
            .filter_map(|entry| entry.split_once('\0'))
        {
            // A merge adds the branch's files too.
            let mut paths = paths.trim_start_matches('\n').split_terminator('\0');
            if paths.any(|path| is_unwanted(path) && !self.has_file(base, path)) {
                soiled.insert(ObjectId(id.to_owned()));
            }
        }
        for id in log(&["--format=%H", "--no-patch", MAY_BE_MARKER])?.split_whitespace() {
            let commit = ObjectId(id.to_owned());
            let its_base = self.id(&["merge-base", &base.0, id])?;
            if !self.marked(&its_base, &commit)?.is_empty() {
                soiled.insert(commit);
            }
        }
        Ok(soiled)
    }

    /// Parents first.
    fn own_commits(&self, tip: &ObjectId, commit: &ObjectId) -> Result<Vec<Commit>> {
        let range = format!("{tip}..{commit}");
        let log = self.git(&[
            "log",
            "--topo-order",
            "--reverse",
            "--no-show-signature",
            "-z",
            "--format=%H%n%P%n%s%n%B",
            &range,
        ])?;
        let commits = log.split_terminator('\0').filter_map(|entry| {
            let mut fields = entry.splitn(4, '\n');
            Some(Commit {
                id: ObjectId(fields.next()?.to_owned()),
                parents: fields
                    .next()?
                    .split_whitespace()
                    .map(|id| ObjectId(id.to_owned()))
                    .collect(),
                subject: fields.next()?.to_owned(),
                closes_an_issue: fields
                    .next()
                    .is_some_and(|message| closing_nothing(message) != message),
            })
        });
        Ok(commits.collect())
    }

    fn tree_without(&self, commit: &ObjectId, paths: &[String]) -> Result<ObjectId> {
        if paths.is_empty() {
            return self.tree_of(commit);
        }
        let folder = self.attributes()?;
        let index = folder.with_extension(fastrand::u64(..).to_string());
        let variables = self
            .local
            .clone()
            .set("GIT_INDEX_FILE", index.to_string_lossy());
        let git = |arguments: &[&str]| {
            succeeded(
                arguments,
                self.run_with(&variables, &self.clone, Some(&folder), arguments)?,
            )
        };
        git(&["read-tree", &commit.0])?;
        for some in paths.chunks(PATHS_AT_ONCE) {
            let mut arguments = vec!["update-index", "--force-remove", "--"];
            arguments.extend(some.iter().map(String::as_str));
            git(&arguments)?;
        }
        let tree = git(&["write-tree"])?;
        // What is left here goes when the next runner starts.
        let _ = fs::remove_file(&index);
        Ok(ObjectId(tree.trim().to_owned()))
    }
}

fn is_marker(line: &str, size: usize) -> bool {
    ['<', '>'].into_iter().any(|sign| {
        let rest = line.trim_start_matches(sign);
        line.len() - rest.len() == size && (rest.is_empty() || rest.starts_with(' '))
    })
}
