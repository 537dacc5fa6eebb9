//! A supervisor's orders: to the whole team, and to one story.

use scrumline_core::runs::{
    Halt, Hold, Note, ObjectId, Order, OrderKind, Phase, Question, RequestState, Stage, StoryCard,
    Task,
};
use scrumline_core::work::ImpedimentClass;
use scrumline_core::{Actor, ActorKind, Key};

use super::Scheduler;

impl Scheduler {
    /// The record says this at each look, so a runner that is started again needs to remember nothing.
    pub(super) fn obey(&mut self, order: Option<Order>) {
        let was_told_to_wait = std::mem::replace(&mut self.is_told_to_wait, order.is_some());
        if was_told_to_wait && order.is_none() {
            // Nobody has looked at the forge meanwhile.
            for name in Vec::from_iter(self.run.queues.keys().cloned()) {
                self.doubt_ready_requests(&name);
            }
        }
        let Some(Order {
            kind: OrderKind::Stop,
            by,
            ..
        }) = order
        else {
            return;
        };
        if self.run.is_running() {
            self.halt(Halt::Stopped { by: by.name });
            self.end_what_runs();
        }
    }

    /// Whether an order keeps work from going on, which it could still do in this box.
    pub(super) fn is_kept_waiting(&self) -> bool {
        let could_go_on = |card: &StoryCard| match card.stage {
            Stage::Ready => self.run.phase == Phase::Working && card.waiting.is_none(),
            Stage::Review | Stage::Merging | Stage::PullRequest => true,
            _ => false,
        };
        self.is_told_to_wait
            && self.now < self.run.backlog.end
            && self.run.cards.iter().any(could_go_on)
    }

    pub(super) fn stop_story(&mut self, key: &Key, by: &Actor) {
        // Rulings are heard before decisions, so a stop that takes back a yes finds the story still waiting for it.
        let goes_on = |card: &&mut StoryCard| {
            card.can_be_stopped() || card.stage == Stage::Held(Hold::Approval)
        };
        let Some(card) = self.run.card_mut(key).filter(goes_on) else {
            return;
        };
        // What was yet to be put right comes back with the question.
        let evidence = match &mut card.stage {
            Stage::Held(hold) => hold.question_mut().map(|asked| asked.evidence.clone()),
            _ => card.feedback.clone(),
        };
        let question = Question {
            is_for_a_person: by.kind == ActorKind::Person,
            evidence: evidence.unwrap_or_default(),
            ..Question::new(
                ImpedimentClass::Blocker,
                format!("{} stopped it. How should it go on?", by.name),
            )
        };
        let hold = Hold::Stopped {
            asked: question.clone(),
            is_built: !matches!(card.stage, Stage::Ready | Stage::Build),
        };
        self.stop(|task| task.story() == Some(key));
        self.enter(key, Stage::Held(hold));
        self.decisions
            .notes
            .push(Note::Impeded(Some(key.clone()), question));
    }

    /// With its retries and fix rounds renewed.
    pub(super) fn retry(&mut self, key: &Key) {
        let Some(card) = self.run.card_mut(key) else {
            return;
        };
        let repository = card.story.repository.clone();
        match &card.stage {
            Stage::Held(Hold::Scope) => return,
            // A retry is offered here only once its merge is rejected, which this overtakes.
            Stage::Held(Hold::Approval) => {
                start_over(card);
                self.enter(key, Stage::Ready);
            }
            Stage::Held(
                Hold::RedBranch(_) | Hold::Refused(_) | Hold::Stopped { is_built: true, .. },
            ) => {
                card.refusals = 0;
                self.submit(key);
            }
            Stage::Held(_) => self.release(key),
            Stage::Dropped(_) => {
                start_over(card);
                card.waiting = None;
                // A pull request that is still open is found again.
                card.request
                    .take_if(|request| request.state == RequestState::Ended);
                card.proposed = card.proposed.filter(|_| card.request.is_some());
                self.enter(key, Stage::Ready);
            }
            _ => return,
        }
        self.run
            .queues
            .entry(repository)
            .or_default()
            .forget_failures();
        self.decisions.notes.push(Note::Resumed(key.clone()));
    }

    /// What the person asked for is among the story's rulings, which its next reviewer reads too.
    pub(super) fn return_to_developer(&mut self, key: &Key, commit: &ObjectId, by: &Actor) {
        self.stop(|task| task.story() == Some(key));
        let Some(card) = self.run.card_mut(key) else {
            return;
        };
        start_over(card);
        card.feedback = Some(format!(
            "{} read the change at {} and sent it back. Do all that they ask, which is last under Rulings.",
            by.name,
            commit.short()
        ));
        card.enter(Stage::Ready, self.now);
        self.decisions.notes.push(Note::Returned(key.clone()));
    }

    pub(super) fn person_reviewed(&mut self, key: &Key, commit: &ObjectId, by: Actor) {
        let awaits_it = |card: &&mut StoryCard| {
            card.awaits_review()
                && card
                    .diff
                    .as_ref()
                    .is_some_and(|diff| diff.commit == *commit)
        };
        let Some(card) = self.run.card_mut(key).filter(awaits_it) else {
            return;
        };
        if !card.approvers.contains(&by.name) {
            card.approvers.push(by.name);
        }
        if card.is_approved() {
            self.stop(|task| matches!(task, Task::Review(change) if change.key == *key));
        }
        self.submit(key);
    }
}

fn start_over(card: &mut StoryCard) {
    card.approvers.clear();
    card.cleared = false;
    card.mending = None;
    card.failures = 0;
    card.fix_rounds = 0;
}
