//! Conflicts. Stories that conflict in one file mend it one after another, since each merge would undo the others' mending.

use scrumline_core::runs::{
    Conflict, Mending, Note, RequestState, Setback, Stage, StoryCard, StoryChange,
};

use super::Scheduler;

/// In one sprint. More than this is no bad luck, and would otherwise have no end.
const FREE_CONFLICTS: usize = 5;

impl Scheduler {
    /// Nothing was wrong with the change, so this is no fix round.
    pub(super) fn send_to_mend(&mut self, change: &StoryChange, conflict: &Conflict) {
        let key = &change.key;
        let Some(card) = self.run.card_mut(key) else {
            return;
        };
        let feedback = format!(
            "It conflicts with work that was merged meanwhile.\n{}",
            conflict.account
        );
        let conflicts = card.setbacks.iter().filter(|it| **it == Setback::Conflict);
        if conflicts.count() >= FREE_CONFLICTS {
            return self.send_back(key, Setback::Conflict, feedback);
        }
        card.setbacks.push(Setback::Conflict);
        card.enter(Stage::Ready, self.now);
        card.feedback = Some(feedback.clone());
        card.mending = Some(Mending {
            approved: change.commit.clone(),
            paths: conflict.paths.clone(),
        });
        self.decisions
            .notes
            .push(Note::SentBack(key.clone(), feedback));
    }

    /// Whether another change to the files that it must mend would merge first.
    pub(super) fn waits_for_its_turn(&self, card: &StoryCard) -> bool {
        let Some(mending) = &card.mending else {
            return false;
        };
        let is_ahead = |other: &StoryCard| match other.stage {
            Stage::Build => other.mending.is_some(),
            Stage::Review => other.mending.is_some() || self.has_agent(other.key()),
            Stage::Merging => true,
            Stage::PullRequest => self.is_about_to_merge(other) || waits_for_a_refresh(other),
            _ => false,
        };
        self.neighbours(card)
            .any(|other| is_ahead(other) && other.touches(&mending.paths))
    }

    /// Whether it must let a story that is mending one of its files join the `line` first.
    pub(super) fn gives_way(&self, card: &StoryCard, line: &[StoryChange]) -> bool {
        let is_coming = |other: &&StoryCard| match other.stage {
            Stage::Build | Stage::Merging => true,
            Stage::Review => self.may_review() && !self.is_paused(),
            _ => false,
        };
        let mut mendings = self
            .neighbours(card)
            .filter(is_coming)
            .filter(|other| line.iter().all(|change| change.key != *other.key()))
            .filter_map(|other| other.mending.as_ref());
        card.mending.is_none() && mendings.any(|mending| card.touches(&mending.paths))
    }

    pub(super) fn neighbours<'a>(
        &'a self,
        card: &'a StoryCard,
    ) -> impl Iterator<Item = &'a StoryCard> {
        self.cards_in(&card.story.repository)
            .filter(|other| other.key() != card.key())
    }
}

fn waits_for_a_refresh(card: &StoryCard) -> bool {
    let state = card.request.as_ref().map(|request| &request.state);
    matches!(state, Some(RequestState::Behind | RequestState::Conflicts))
}
