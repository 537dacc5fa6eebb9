//! What came of opening a pull request, or of doing something to it.

use jiff::Timestamp;
use scrumline_core::Key;
use scrumline_core::runs::{
    Alarm, Errand, Hold, Note, ObjectId, Pattern, Pull, Request, RequestState, Stage, StoryChange,
    Task,
};

use super::{Scheduler, TakenIn, Tended};

impl Scheduler {
    /// Its branch holds the change as `head`. Without one, someone else got there first, and nothing was pushed.
    pub(super) fn request_opened(
        &mut self,
        change: &StoryChange,
        pull: Pull,
        head: Option<ObjectId>,
        asked: Timestamp,
    ) {
        let now = self.now;
        let key = &change.key;
        let is_still_wanted = self.is_approved(change);
        let Some(card) = self.run.cards.iter_mut().find(|card| card.key() == key) else {
            return;
        };
        if card.request.is_none() {
            card.proposed.get_or_insert(asked);
            self.decisions.notes.push(Note::Proposed(key.clone()));
        }
        let request = card.request.get_or_insert_with(|| Request::new(pull, now));
        let queue = self
            .run
            .queues
            .entry(card.story.repository.clone())
            .or_default();
        let Some(head) = head else {
            request.enter(RequestState::PushedTo, now);
            request.seen = None;
            // The forge may be slow to tell what git already shows.
            queue.retry_at = Some(self.settings.poll.after(now));
            return;
        };
        if let RequestState::Unchecked { tree, .. } = &request.state {
            // The change has passed since, so that tree gets a fresh hearing.
            queue
                .checked
                .retain(|it, checked| it != tree || checked.failure.is_none());
        }
        if request.head.as_ref() != Some(&head) {
            request.forgive();
        }
        request.move_to(head, now);
        if is_still_wanted {
            card.enter(Stage::PullRequest, now);
        }
    }

    pub(super) fn errand_ended(&mut self, name: &str, key: &Key, errand: Errand, tended: Tended) {
        let now = self.now;
        let queue = self.run.queues.entry(name.to_owned()).or_default();
        (queue.failures, queue.outage) = (0, None);
        let Some(request) = self.request_mut(key) else {
            return;
        };
        match tended {
            Tended::Merged(commit) => self.request_merged(key, commit),
            Tended::Queued => {
                request.merges_itself = true;
                request.enter(RequestState::Queued, now);
            }
            Tended::Moved(head) => request.move_to(head, now),
            Tended::TakenIn(taken) => self.taken_in(key, *taken),
            Tended::Withdrawn => self.withdrawn(key, errand),
            Tended::Refused(cause) if matches!(errand, Errand::Withdraw | Errand::Close) => {
                self.withdrawn(key, errand);
                self.alarm_of_refusal(name, cause);
            }
            Tended::Refused(cause) => {
                self.came_to_nothing(key, errand);
                self.refused(name, key, cause);
            }
            Tended::Nothing => self.came_to_nothing(key, errand),
        }
    }

    /// Once for each repository.
    pub(super) fn alarm_of_refusal(&mut self, name: &str, cause: String) {
        let is_told = |alarm: &Alarm| matches!(alarm, Alarm::Refused { repository, .. } if repository == name);
        if !self.run.alarms.iter().any(is_told) {
            self.alarm(Alarm::Refused {
                repository: name.to_owned(),
                cause,
            });
        }
    }

    /// The next look, after a pause, tells what is wanted now.
    fn came_to_nothing(&mut self, key: &Key, errand: Errand) {
        let now = self.now;
        if let Some(request) = self.request_mut(key) {
            if errand == Errand::Retry {
                // That look will count the same failure again.
                request.failed.pop();
            }
            request.enter(RequestState::Unknown, now);
            request.seen = Some(now);
        }
    }

    fn withdrawn(&mut self, key: &Key, errand: Errand) {
        let now = self.now;
        let Some(card) = self.run.card_mut(key) else {
            return;
        };
        let is_over = errand == Errand::Close || !card.is_open();
        if let Some(request) = &mut card.request {
            request.merges_itself = false;
            if is_over {
                request.enter(RequestState::Ended, now);
            } else if request.state == RequestState::Queued {
                request.enter(RequestState::Unknown, now);
            }
        }
    }

    /// An approval is for one commit, so the whole change is classed and reviewed again.
    fn taken_in(&mut self, key: &Key, TakenIn { head, diff, to_do }: TakenIn) {
        let now = self.now;
        self.stop(|task| matches!(task, Task::Review(change) if change.key == *key));
        let Some(card) = self.run.card_mut(key).filter(|card| card.is_open()) else {
            return;
        };
        let Some(request) = &mut card.request else {
            return;
        };
        request.move_to(head, now);
        request.forgive();
        // A scope binds agents. Nobody is sent to undo what a person did.
        let earlier_strays = card.strays();
        card.diff = Some(diff);
        let theirs = card.strays().into_iter();
        let theirs = theirs.filter(|path| !earlier_strays.contains(path));
        card.granted
            .0
            .extend(theirs.map(|path| Pattern::exactly(&path)));
        card.approvers.clear();
        card.cleared = false;
        card.refusals = 0;
        card.mending = None;
        let was_built = card.stage == Stage::Review || card.is_on_its_way();
        let was_held = matches!(&card.stage, Stage::Held(hold) if hold.may_pass());
        self.decisions.notes.push(Note::Overtaken(key.clone()));
        if was_held {
            self.decisions.notes.push(Note::Resumed(key.clone()));
        }
        match to_do {
            Some(to_do) => self.leave_to_developer(key, &to_do),
            None if was_built => self.submit(key),
            None => {}
        }
    }

    /// A push answers no question and lifts no stop, so such a story's developer hears of it after the ruling.
    fn leave_to_developer(&mut self, key: &Key, to_do: &str) {
        let Some(card) = self.run.card(key) else {
            return;
        };
        let after = |earlier: &str| format!("{earlier}\n\n{to_do}").trim_start().to_owned();
        match &card.stage {
            Stage::Held(Hold::Stopped { asked, .. }) => {
                let asked = asked.clone().evidence(after(&asked.evidence));
                let hold = Hold::Stopped {
                    asked: asked.clone(),
                    is_built: false,
                };
                self.hold(key, hold, asked);
            }
            Stage::Held(Hold::Build(asked) | Hold::Review(asked)) => {
                let asked = asked.clone().evidence(after(&asked.evidence));
                self.hold(key, Hold::Build(asked.clone()), asked);
            }
            _ => {
                let feedback = after(card.feedback.as_deref().unwrap_or_default());
                self.give_back(key, feedback);
            }
        }
    }
}
