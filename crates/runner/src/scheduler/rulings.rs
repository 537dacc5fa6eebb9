//! What people, the product owner and the board say from outside.

use scrumline_core::runs::lint::Standing;
use scrumline_core::runs::{
    DropReason, Hold, Note, Ruling, RulingKind, Stage, StoryCard, StoryChange, StoryOrigin, Task,
    Waiting,
};
use scrumline_core::{Key, text};

use super::Scheduler;

impl Scheduler {
    pub(super) fn apply_ruling(&mut self, id: i64, ruling: Ruling) {
        self.run.ruled_up_to = id;
        let sends_back = self
            .run
            .card(&ruling.key)
            .is_some_and(|card| card.is_sent_back_by(&ruling));
        let Ruling {
            key,
            by,
            note,
            verdict,
            sprint,
            ..
        } = ruling;
        if verdict == RulingKind::Retry {
            return self.retry(&key);
        }
        if let RulingKind::Add {
            story,
            title,
            is_bug,
            displaces,
        } = verdict
        {
            if sprint == self.run.name()
                && self.run.card(&key).is_none_or(|card| !card.is_in_sprint())
            {
                self.run.cards.retain(|card| *card.key() != key);
                let card = StoryCard::new(*story, title, StoryOrigin::Interrupt, self.now);
                self.run.cards.push(StoryCard { is_bug, ..card });
                if let Some(displaced) = displaces {
                    self.drop_story(&displaced, DropReason::DisplacedBy(key));
                }
            }
            return;
        }
        let Some(card) = self.run.card_mut(&key).filter(|card| card.is_open()) else {
            return;
        };
        card.rulings
            .extend((!note.is_empty()).then(|| format!("{}: {note}", by.name)));
        match verdict {
            RulingKind::Drop => return self.shelve(&key, DropReason::Ruling { by: by.name }),
            RulingKind::Stop => return self.stop_story(&key, &by),
            RulingKind::SendBack { commit } => return self.return_to_developer(&key, &commit, &by),
            RulingKind::Approve { commit } => return self.person_reviewed(&key, &commit, by),
            RulingKind::Allow(paths) => card.granted.0.extend(paths.0),
            RulingKind::Answer if sends_back => {
                let whence = card.proposed.map_or("", |_| " from its pull request");
                return self.give_back(&key, format!("A ruling sends it back{whence}: {note}"));
            }
            RulingKind::Answer | RulingKind::Retry | RulingKind::Add { .. } => {}
        }
        self.release(&key);
    }

    /// Lets a story that waited for a ruling go on, with its retries and fix rounds renewed.
    pub(super) fn release(&mut self, key: &Key) {
        let Some(card) = self.run.card_mut(key) else {
            return;
        };
        let strays = card.strays();
        let feedback = match &card.stage {
            Stage::Held(Hold::Review(_)) => return self.submit(key),
            Stage::Held(Hold::Scope) if strays.is_empty() => return self.submit(key),
            Stage::Held(Hold::Scope) => {
                format!("Undo the changes outside the scope: {}", text::list(strays))
            }
            Stage::Held(
                Hold::Build(asked)
                | Hold::RedBranch(asked)
                | Hold::Refused(asked)
                | Hold::Stopped { asked, .. },
            ) => {
                format!(
                    "The work stopped on this: {}\n{}",
                    asked.question, asked.evidence
                )
            }
            _ => return,
        };
        let repository = card.story.repository.clone();
        if matches!(
            card.stage,
            Stage::Held(Hold::Stopped { is_built: true, .. })
        ) {
            self.give_back(key, feedback);
        } else {
            (card.feedback, card.failures, card.fix_rounds) = (Some(feedback), 0, 0);
            card.enter(Stage::Ready, self.now);
        }
        // Whoever ruled may have mended what the check needs.
        self.run
            .queues
            .entry(repository)
            .or_default()
            .forget_failures();
    }

    pub(super) fn person_decided(&mut self, change: &StoryChange, approved: bool) {
        let waits = |card: &&mut StoryCard| {
            card.stage == Stage::Held(Hold::Approval) && card.change().as_ref() == Some(change)
        };
        let Some(card) = self.run.card_mut(&change.key).filter(waits) else {
            return;
        };
        if approved {
            card.cleared = true;
            self.submit(&change.key);
        } else {
            self.shelve(&change.key, DropReason::MergeRejected);
        }
    }

    pub(super) fn board_says(&mut self, key: &Key, standing: Standing) {
        let landing = self.is_landing(key);
        let is_looked_for = self.run.card(key).is_some_and(|card| {
            card.waiting == Some(Waiting::FinishedOnBoard)
                && self
                    .run
                    .queues
                    .get(&card.story.repository)
                    .is_some_and(|queue| queue.fetched.is_some())
        });
        let Some(card) = self
            .run
            .card_mut(key)
            .filter(|card| card.is_open() && !landing)
        else {
            return;
        };
        match standing {
            Standing::Free => card.waiting = None,
            // The forge's webhook may be ahead of us, so the request or the branch gets one more look.
            Standing::Finished if let Some(request) = &card.request => {
                let is_seen = request.seen.is_some();
                if card.waiting.replace(Waiting::FinishedOnBoard) != Some(Waiting::FinishedOnBoard)
                {
                    self.look_again(key);
                } else if is_seen {
                    self.drop_story(key, DropReason::FinishedOnBoard);
                }
            }
            Standing::Finished if card.stage == Stage::PullRequest && !is_looked_for => {
                if card.waiting.replace(Waiting::FinishedOnBoard) != Some(Waiting::FinishedOnBoard)
                {
                    let repository = card.story.repository.clone();
                    self.run.queues.entry(repository).or_default().fetched = None;
                }
            }
            Standing::Finished => self.drop_story(key, DropReason::FinishedOnBoard),
            Standing::Unavailable(why) if card.taken => {
                self.drop_story(key, DropReason::Unavailable(why))
            }
            Standing::Unavailable(why) => card.waiting = Some(Waiting::Unavailable(why)),
            Standing::Waits(keys) => card.waiting = Some(Waiting::Blockers(keys)),
        }
    }

    /// Closing a pull request is a person's no. One that the board calls finished was merged in another form.
    pub(super) fn request_closed(&mut self, key: &Key) {
        if self.run.card(key).is_some_and(|card| {
            card.stage == Stage::PullRequest && card.waiting != Some(Waiting::FinishedOnBoard)
        }) {
            self.shelve(key, DropReason::PullRequestClosed);
        }
    }

    pub(super) fn shelve(&mut self, key: &Key, why: DropReason) {
        self.drop_story(key, why);
        self.decisions.notes.push(Note::Shelved(key.clone()));
    }

    fn drop_story(&mut self, key: &Key, why: DropReason) {
        if self.run.card(key).is_some_and(StoryCard::is_open) {
            self.stop(|task| task.story() == Some(key));
            self.enter(key, Stage::Dropped(why));
            self.decisions.notes.push(Note::Dropped(key.clone()));
        }
    }

    /// What is said of a story while it is pushed must wait until it is known how that went.
    pub fn is_landing(&self, key: &Key) -> bool {
        let lands = |task: &Task| matches!(task, Task::Land { changes, .. } if changes.iter().any(|change| change.key == *key));
        self.running(lands) > 0 || self.is_tended(key)
    }
}
