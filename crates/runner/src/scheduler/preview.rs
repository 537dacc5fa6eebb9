//! Checks a change that waits for a yes, by itself, so that the person who decides can see how that went.
//!
//! The result decides nothing. After a yes the change joins the line, and is checked on top of the branch.

use scrumline_core::runs::{Hold, ObjectId, Phase, Stage, StoryCard, StoryChange, Task};

use super::Scheduler;

impl Scheduler {
    /// The line's own checks come first.
    pub(super) fn start_previews(&mut self) {
        let (wanted, moot): (Vec<_>, Vec<_>) = self
            .previews
            .iter()
            .cloned()
            .partition(|it| self.waiting_for_a_yes(it).is_some());
        self.stop(|task| moot.iter().any(|change| checks(task, &change.commit)));
        for change in &wanted {
            if let Some(repository) = self.wants_preview(change) {
                self.start(Task::Check {
                    repository,
                    tree: change.commit.clone(),
                    trial: change.commit.clone(),
                });
            }
        }
        self.previews = wanted;
    }

    pub(super) fn is_previewing(&self) -> bool {
        self.running(|task| {
            self.previews
                .iter()
                .any(|change| checks(task, &change.commit))
        }) > 0
    }

    /// Gives its repository.
    fn wants_preview(&self, change: &StoryChange) -> Option<String> {
        let name = &self.waiting_for_a_yes(change)?.story.repository;
        let queue = self.run.queues.get(name)?;
        let has_time = self.run.phase < Phase::Ending && self.now < self.run.backlog.end;
        let may_start = !self.is_told_to_wait && queue.failures == 0 && self.may_start_check(queue);
        let is_due =
            has_time && may_start && self.tested(name, queue, &change.commit).wants_check();
        is_due.then(|| name.clone())
    }

    fn waiting_for_a_yes(&self, change: &StoryChange) -> Option<&StoryCard> {
        let waits = |card: &&StoryCard| {
            card.stage == Stage::Held(Hold::Approval) && card.change().as_ref() == Some(change)
        };
        self.run.card(&change.key).filter(waits)
    }
}

fn checks(task: &Task, commit: &ObjectId) -> bool {
    matches!(task, Task::Check { tree, .. } if tree == commit)
}
