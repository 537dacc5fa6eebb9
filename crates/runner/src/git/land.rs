//! Putting checked work on the branch, in the form that the team's history has, or before it as a pull request.

use scrumline_core::runs::settings::MergeStyle;
use scrumline_core::runs::{Convention, Diff, ObjectId, StoryCard, StoryChange};
use scrumline_core::{Code, Key, Result, text};

use super::Repository;
use super::shared_branch::refusal;
use crate::scheduler::Landing;

/// Names the commit that a squashed one was made from, so that a restarted runner does not land it twice.
const SQUASHED_FROM: &str = "Squashed-from: ";

/// With fewer commits, a history without merges may only be young.
const COMMITS_THAT_TELL: usize = 20;

/// An approved story, and the branch's tree once it and those before it are merged.
pub(crate) struct Arriving<'a> {
    pub card: &'a StoryCard,
    pub diff: &'a Diff,
    pub tree: &'a ObjectId,
}

impl Repository {
    /// One push for the whole batch. `may_merge` is asked at the last moment.
    pub fn land(
        &self,
        base: &ObjectId,
        batch: &[Arriving],
        may_merge: impl FnOnce() -> Result<()>,
    ) -> Result<Vec<Landing>> {
        let for_all = |landing| Ok(vec![landing; batch.len()]);
        if self.fetch()? != *base {
            return for_all(Landing::Moved);
        }
        let convention = self.convention(base)?;
        let commits = match self.style(base, batch.iter().map(|story| story.card))? {
            MergeStyle::Merge => self.merge_commit(base, batch, &convention)?,
            MergeStyle::Squash => self.squashed_commits(base, batch, &convention)?,
        };
        may_merge()?;
        match self.push(commits.last().unwrap_or(base), &self.settings.branch) {
            Ok(()) => Ok(commits.into_iter().map(Landing::Merged).collect()),
            // Stacking again shows whether it was our own push that moved it.
            Err(_) if self.fetch().is_ok_and(|tip| tip != *base) => for_all(Landing::Moved),
            Err(error) if error.code == Code::PushRefused => {
                for_all(Landing::Refused(error.to_string()))
            }
            Err(error) => Err(error),
        }
    }

    /// Pushes a story's branch and has `open` make a pull request of it, unless it has one.
    pub fn propose(&self, card: &StoryCard, open: impl FnOnce() -> Result<()>) -> Result<Landing> {
        let Some(StoryChange { key, commit }) = card.change() else {
            return Ok(Landing::Proposed);
        };
        if !self.was_proposed(&key, &commit) {
            let pushed = self.push_story(card, &commit);
            let opened = match card.proposed {
                Some(_) => pushed,
                None => pushed.and_then(|()| open()),
            };
            if let Err(error) = opened {
                return refusal(error).map(Landing::Refused);
            }
            self.note_proposal(&key, &commit)?;
        }
        Ok(Landing::Proposed)
    }

    /// For a runner that is killed before the record hears of it.
    pub fn note_proposal(&self, key: &Key, commit: &ObjectId) -> Result<()> {
        self.git(&["update-ref", &proposal_note(key), &commit.0])
            .map(drop)
    }

    pub fn was_proposed(&self, key: &Key, commit: &ObjectId) -> bool {
        self.resolve(&proposal_note(key)).as_ref() == Some(commit)
    }

    /// The title of its pull request, which a forge makes the subject of a squashed commit.
    pub fn subject(&self, card: &StoryCard) -> Result<String> {
        let paths = card.diff.as_ref().map_or(&[][..], |diff| &diff.paths);
        Ok(self.convention(&self.last_tip()?)?.subject(card, paths))
    }

    pub fn style_for(&self, card: &StoryCard) -> Result<MergeStyle> {
        self.style(&self.last_tip()?, [card])
    }

    /// So that another attempt opens another pull request, and builds on what this one's branch has.
    pub fn forget_proposal(&self, card: &StoryCard) -> Result<()> {
        self.catch_up_with_request(card)?;
        self.git(&["update-ref", "-d", &proposal_note(card.key())])
            .map(drop)
    }

    /// The commit of the branch that a change was squashed into.
    pub(super) fn squashed_as(&self, tip: &ObjectId, diff: &Diff) -> Result<Option<ObjectId>> {
        let found = self.git(&[
            "rev-list",
            "--first-parent",
            "--fixed-strings",
            &format!("--grep={SQUASHED_FROM}{}", diff.commit),
            &format!("{}..{tip}", diff.base),
        ])?;
        Ok(found
            .lines()
            .next_back()
            .map(|commit| ObjectId(commit.to_owned())))
    }

    fn style<'a>(
        &self,
        base: &ObjectId,
        cards: impl IntoIterator<Item = &'a StoryCard>,
    ) -> Result<MergeStyle> {
        for card in cards {
            // Work that an earlier version saved has not had its history cleaned.
            if let Some(diff) = &card.diff
                && self.has_soiled_history(card, diff)?
            {
                return Ok(MergeStyle::Squash);
            }
        }
        if let Some(style) = self.settings.merge {
            return Ok(style);
        }
        let recent = self.git(&["rev-list", "--parents", "--max-count=100", &base.0])?;
        let is_linear = recent.lines().count() >= COMMITS_THAT_TELL
            && recent.lines().all(|ids| ids.split(' ').count() <= 2);
        Ok(if is_linear {
            MergeStyle::Squash
        } else {
            MergeStyle::Merge
        })
    }

    /// One for all, so that each commit on the branch's own line is a tree that passed.
    fn merge_commit(
        &self,
        base: &ObjectId,
        batch: &[Arriving],
        convention: &Convention,
    ) -> Result<Vec<ObjectId>> {
        let Some(last) = batch.last() else {
            return Ok(Vec::new());
        };
        let title = text::shorten(&last.card.title, 60);
        let keys = |stories: &[Arriving]| text::list(stories.iter().map(|story| story.card.key()));
        // A convention names the last story's key by itself.
        let chore = |words: String| convention.chore(last.card, &words, &last.diff.paths);
        let subject = match (convention, &batch[..batch.len() - 1]) {
            (Convention::Free, []) => format!("Merge {} {title}", last.card.key()),
            (Convention::Free, _) => format!("Merge {}", keys(batch)),
            (_, []) => chore(format!("Merge {title}")),
            (_, others) => chore(format!("Merge together with {}", keys(others))),
        };
        let about: Vec<String> = batch.iter().map(|story| about(story.card)).collect();
        let parents = [base]
            .into_iter()
            .chain(batch.iter().map(|story| &story.diff.commit));
        let merge = self.commit(
            last.tree,
            parents,
            &format!("{subject}\n\n{}", about.join("\n\n")),
        )?;
        Ok(vec![merge; batch.len()])
    }

    /// One for each, so that a story can be reverted alone.
    fn squashed_commits(
        &self,
        base: &ObjectId,
        batch: &[Arriving],
        convention: &Convention,
    ) -> Result<Vec<ObjectId>> {
        let mut commits = Vec::new();
        for Arriving { card, diff, tree } in batch {
            let subject = convention.subject(card, &diff.paths);
            let message = format!(
                "{subject}\n\n{}\n\n{SQUASHED_FROM}{}",
                about(card),
                diff.commit
            );
            commits.push(self.commit(tree, [commits.last().unwrap_or(base)], &message)?);
        }
        Ok(commits)
    }
}

/// Names the commit for which a pull request was opened.
fn proposal_note(key: &Key) -> String {
    format!("refs/scrumline/proposed/{key}")
}

fn about(card: &StoryCard) -> String {
    format!(
        "{} {}\nApproved by {}",
        card.key(),
        text::shorten(&card.title, 80),
        text::list(&card.approvers)
    )
}
