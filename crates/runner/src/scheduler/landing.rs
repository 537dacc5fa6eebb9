//! The last step: a push or a pull request, which the remote may refuse.

use jiff::Timestamp;
use scrumline_core::Key;
use scrumline_core::runs::{
    Hold, Note, Phase, Question, Queue, Stage, StoryCard, StoryChange, Task,
};
use scrumline_core::work::ImpedimentClass;

use super::{Landing, PATIENCE, SECOND_LOOK, Scheduler, train};

impl Scheduler {
    pub(super) fn start_landing(&mut self, name: &str, queue: &Queue) {
        let Some((last, base)) = train::landable(&self.seats(name, queue)).zip(queue.base.clone())
        else {
            return;
        };
        let cars = &queue.fitting()[..=last];
        self.start(Task::Land {
            repository: name.to_owned(),
            base,
            tree: cars[last].tree.clone(),
            changes: cars.iter().map(|car| car.change.clone()).collect(),
        });
    }

    pub(super) fn landing_ended(
        &mut self,
        name: &str,
        started: Timestamp,
        landed: Vec<(StoryChange, Landing)>,
    ) {
        let queue = self.run.queues.entry(name.to_owned()).or_default();
        queue.base = None;
        (queue.failures, queue.outage) = (0, None);
        if landed
            .iter()
            .any(|(_, landing)| matches!(landing, Landing::Merged(_)))
        {
            // What was merged may have mended the branch.
            queue.fetched = None;
        }
        for (change, landing) in landed {
            let key = change.key.clone();
            match landing {
                Landing::Merged(commit) => self.finish(&key, Some(commit)),
                Landing::Proposed => {
                    if self.is_approved(&change) {
                        self.enter(&key, Stage::PullRequest);
                    }
                    if let Some(card) = self.run.card_mut(&key).filter(|it| it.proposed.is_none()) {
                        card.proposed = Some(started);
                        self.decisions.notes.push(Note::Proposed(key));
                    }
                }
                Landing::Opened { pull, head } => self.request_opened(&change, pull, head, started),
                Landing::Moved => {}
                Landing::Refused(cause) => self.refused(name, &key, cause),
            }
        }
    }

    /// After one refusal a change is pushed alone, so the further ones are its own.
    pub(super) fn refused(&mut self, name: &str, key: &Key, cause: String) {
        let Some(card) = self
            .run
            .card_mut(key)
            .filter(|card| matches!(card.stage, Stage::Merging | Stage::PullRequest))
        else {
            return;
        };
        card.refusals += 1;
        if card.refusals < PATIENCE {
            let queue = self.run.queues.entry(name.to_owned()).or_default();
            queue.retry_at = Some(self.settings.poll.after(self.now));
            return;
        }
        let asked = "The remote refuses it. It is tried again later. Should a developer change it?";
        let question = Question::new(ImpedimentClass::Blocker, asked).evidence(&cause);
        self.hold(key, Hold::Refused(question.clone()), question);
        self.alarm_of_refusal(name, cause);
    }

    /// Now and then, and when a sprint starts.
    pub(super) fn retry_refused(&mut self, name: &str) {
        let started = self.run.started;
        let now = self.now;
        if self.run.phase == Phase::Working {
            self.resume_held(name, |card| {
                retry_time(card).is_some_and(|time| now >= time || Some(card.since) <= started)
            });
        }
    }
}

/// When a story whose push was refused is tried again.
pub(super) fn retry_time(card: &StoryCard) -> Option<Timestamp> {
    matches!(card.stage, Stage::Held(Hold::Refused(_))).then(|| SECOND_LOOK.after(card.since))
}
