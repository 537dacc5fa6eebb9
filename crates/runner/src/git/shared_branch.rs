//! A story's branch once it has a pull request, when people may push to it too. No push is ever forced.

use scrumline_core::runs::{Diff, Fit, ObjectId, StoryCard};
use scrumline_core::{Code, Error, Result};

use super::Repository;
use super::combine::Combined;
use crate::scheduler::{TakenIn, Tended};

impl Repository {
    /// What the remote has on the story's branch now.
    pub fn pushed_tip(&self, card: &StoryCard) -> Result<Option<ObjectId>> {
        self.pushed_branches()?;
        Ok(self.resolve(&super::pushed(&card.branch())))
    }

    /// Puts the approved commit on the story's branch, whose tip is `tip`, and gives the head that holds it.
    /// Gives none if someone else's commit is in the way.
    pub fn push_approved(
        &self,
        card: &StoryCard,
        commit: &ObjectId,
        tip: Option<ObjectId>,
    ) -> Result<Option<ObjectId>> {
        if let Some(tip) = tip {
            let is_ours = Some(&tip) == known_head(card);
            if is_ours && self.contains(&tip, commit)? {
                return Ok(Some(tip));
            }
            // Where we have pushed before, an older tip means that someone took commits off.
            let is_anothers = !is_ours && tip != *commit;
            if is_anothers && (known_head(card).is_some() || !self.contains(commit, &tip)?) {
                return Ok(None);
            }
        }
        self.push_story(card, commit)?;
        Ok(Some(commit.clone()))
    }

    pub fn push_story(&self, card: &StoryCard, commit: &ObjectId) -> Result<()> {
        let branch = card.branch();
        self.push(commit, &branch)?;
        self.git(&["update-ref", &super::pushed(&branch), &commit.0])
            .map(drop)
    }

    /// How the head of its request would merge with the branch as it is now, by the runner's rules.
    pub fn fit_of_request(&self, card: &StoryCard) -> Result<Option<Fit>> {
        let Some(pushed) = self.as_pushed(card)? else {
            return Ok(None);
        };
        let base = self.fetch()?;
        self.fit(&base, &base, &pushed).map(Some)
    }

    /// Merges the target branch into the story's. The change stays the one that was approved.
    pub fn refresh(&self, card: &StoryCard) -> Result<Tended> {
        let base = self.fetch()?;
        match self.as_pushed(card)? {
            Some(pushed) if !self.contains(&pushed.commit, &base)? => {
                self.push_anew(card, &pushed, &base)
            }
            _ => Ok(Tended::Nothing),
        }
    }

    /// A new commit is the one way to have checks run again that every forge and every service of checks obeys.
    pub fn retry(&self, card: &StoryCard) -> Result<Tended> {
        let base = self.fetch()?;
        self.as_pushed(card)?.map_or(Ok(Tended::Nothing), |pushed| {
            self.push_anew(card, &pushed, &base)
        })
    }

    /// Makes what the remote has on the story's branch a part of its work.
    pub fn take_in(&self, card: &StoryCard) -> Result<Tended> {
        let tip = self.fetch()?;
        let known = known_head(card);
        let Some(theirs) = self.pushed_tip(card)?.filter(|it| Some(it) != known) else {
            return Ok(Tended::Nothing);
        };
        if self.contains(&tip, &theirs)? {
            return Ok(Tended::Nothing);
        }
        let own = self.work_so_far(card)?.unwrap_or_else(|| theirs.clone());
        if self.adds_nothing(card, &own, &theirs, &tip)? {
            return Ok(Tended::Moved(theirs));
        }
        let (commit, mut to_do) = self.joined(card, &own, &theirs)?;
        self.replace(&card.branch(), &own, &commit)?;
        let base = self.id(&["merge-base", &tip.0, &commit.0])?;
        let diff = self.judged(base, commit)?;
        if diff.paths.is_empty() {
            to_do.get_or_insert("Since someone's push, its pull request changes nothing.".into());
        } else if let Some(path) = diff.unresolved.first() {
            to_do.get_or_insert(format!("Someone's push left conflict markers in {path}."));
        }
        Ok(Tended::TakenIn(Box::new(TakenIn {
            head: theirs,
            diff,
            to_do,
        })))
    }

    /// What its next developer starts from: its saved work, or its request's head if that has gone further.
    pub(super) fn work_so_far(&self, card: &StoryCard) -> Result<Option<ObjectId>> {
        let saved = self
            .resolve(&format!("refs/heads/{}", card.branch()))
            .or_else(|| self.resolve(&card.diff.as_ref()?.commit.0));
        Ok(match (saved, self.fetched_head(card)?) {
            (Some(saved), Some(head)) if !self.contains(head, &saved)? => Some(saved),
            (saved, head) => head.cloned().or(saved),
        })
    }

    /// Moves the story's own branch on to its request's head, if that has gone further.
    pub(super) fn catch_up_with_request(&self, card: &StoryCard) -> Result<()> {
        let branch = format!("refs/heads/{}", card.branch());
        if let Some((saved, head)) = self.resolve(&branch).zip(known_head(card))
            && self.is_in_request(card, &saved)?
        {
            self.git(&["update-ref", &branch, &head.0, &saved.0])?;
        }
        Ok(())
    }

    /// Whether the request's head holds this commit, so that the remote has it.
    pub(super) fn is_in_request(&self, card: &StoryCard, commit: &ObjectId) -> Result<bool> {
        known_head(card)
            .filter(|head| self.has_commit(head))
            .map_or(Ok(false), |head| self.contains(head, commit))
    }

    /// A runner on another machine may have pushed it.
    fn fetched_head<'a>(&self, card: &'a StoryCard) -> Result<Option<&'a ObjectId>> {
        let head = known_head(card);
        if head.is_some_and(|head| !self.has_commit(head)) {
            self.pushed_branches()?;
        }
        Ok(head.filter(|head| self.has_commit(head)))
    }

    /// The approved change, at the head of its request.
    fn as_pushed(&self, card: &StoryCard) -> Result<Option<Diff>> {
        let pushed = self.fetched_head(card)?.zip(card.diff.as_ref());
        Ok(pushed.map(|(head, diff)| Diff {
            commit: head.clone(),
            ..diff.clone()
        }))
    }

    fn push_anew(&self, card: &StoryCard, pushed: &Diff, base: &ObjectId) -> Result<Tended> {
        let head = &pushed.commit;
        let Fit::Fits { tree, .. } = self.fit(base, base, pushed)? else {
            return Ok(Tended::Nothing);
        };
        if self.pushed_tip(card)?.as_ref() != Some(head) {
            return Ok(Tended::Nothing);
        }
        let (words, parents) = if self.contains(head, base)? {
            ("Run the checks again".to_owned(), vec![head])
        } else {
            (format!("Merge {}", self.settings.branch), vec![head, base])
        };
        let subject = self.convention(base)?.chore(card, &words, &pushed.paths);
        let commit = self.commit(&tree, parents, &subject)?;
        match self.push_story(card, &commit) {
            Ok(()) => Ok(Tended::Moved(commit)),
            Err(error) => refusal(error).map(Tended::Refused),
        }
    }

    /// Whether `theirs` is our own push, of which a killed runner never heard, or only brings in the target branch,
    /// as a forge's button does. Either way the change is the one that was approved.
    fn adds_nothing(
        &self,
        card: &StoryCard,
        own: &ObjectId,
        theirs: &ObjectId,
        tip: &ObjectId,
    ) -> Result<bool> {
        let Some(diff) = card.diff.as_ref().filter(|it| self.has_commit(&it.commit)) else {
            return Ok(false);
        };
        let is_as_judged = *own == diff.commit
            || Some(own) == known_head(card) && self.contains(own, &diff.commit)?;
        if !is_as_judged || !self.contains(theirs, own)? {
            return Ok(false);
        }
        let base = self.id(&["merge-base", &tip.0, &theirs.0])?;
        let own = Diff {
            commit: own.clone(),
            ..diff.clone()
        };
        let Combined { tree, conflict } = self.merged_as_judged(&base, &own)?;
        Ok(conflict.is_none() && tree == self.tree_of(theirs)?)
    }

    /// The commit that holds both, and what is left for a developer to do.
    fn joined(
        &self,
        card: &StoryCard,
        own: &ObjectId,
        theirs: &ObjectId,
    ) -> Result<(ObjectId, Option<String>)> {
        if self.contains(theirs, own)? {
            return Ok((theirs.clone(), None));
        }
        // A merge would bring back what was taken off the branch.
        if let Some(known) = self.fetched_head(card)?
            && !self.contains(theirs, known)?
        {
            let to_do = (own != known).then(|| {
                format!(
                    "Someone rewrote the branch of its pull request, and this folder holds their version. \
                     It lacks work that had not been pushed. Do again what still matters of `git diff {} {}`.",
                    known.short(),
                    own.short()
                )
            });
            return Ok((theirs.clone(), to_do));
        }
        if self.contains(own, theirs)? {
            return Ok((own.clone(), None));
        }
        let (tree, conflicts) = self.merged_tree(own, theirs)?;
        let convention = self.convention(&self.last_tip()?)?;
        let subject = convention.chore(card, "Merge what was pushed", &[]);
        let to_do = conflicts.map(|conflicts| {
            format!(
                "Someone pushed to its pull request meanwhile. Keep their work, and resolve what is marked:\n{conflicts}"
            )
        });
        Ok((self.commit(&tree, [own, theirs], &subject)?, to_do))
    }
}

/// The remote's words, if it answered and said no.
pub(crate) fn refusal(error: Error) -> Result<String> {
    match error.code {
        Code::PushRefused | Code::PullRequestFailed => Ok(error.to_string()),
        _ => Err(error),
    }
}

fn known_head(card: &StoryCard) -> Option<&ObjectId> {
    card.request.as_ref()?.head.as_ref()
}
