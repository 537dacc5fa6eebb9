//! Which agents start, and what their endings mean for a story.

use scrumline_core::runs::{
    DoneWhen, Halt, Hold, Merge, Note, ObjectId, Phase, Question, Said, Setback, Stage, StoryCard,
    StoryChange, Task, Tokens,
};
use scrumline_core::work::ImpedimentClass;
use scrumline_core::{Key, text};

use super::{AgentRun, Ending, Scheduler};

impl Scheduler {
    pub(super) fn start_developers(&mut self) {
        if self.run.phase != Phase::Working || self.is_paused() {
            return;
        }
        let busy = self.running(|task| matches!(task, Task::Develop(_)));
        for _ in busy..self.developers_allowed() {
            // Finishing comes before beginning.
            let ready = self
                .run
                .cards
                .iter()
                .filter(|card| self.wants_developer(card));
            let Some(next) = ready.min_by_key(|card| (!card.taken, card.origin)) else {
                return;
            };
            let key = next.key().clone();
            if let Some(card) = self.run.card_mut(&key) {
                card.taken = true;
                card.enter(Stage::Build, self.now);
            }
            self.decisions.notes.push(Note::Began(key.clone()));
            self.start(Task::Develop(key));
        }
    }

    /// Work that is built during the wrap is still reviewed, until the box ends.
    pub(super) fn start_reviewers(&mut self) {
        if !self.may_review() || self.is_paused() {
            return;
        }
        let busy = self.running(|task| matches!(task, Task::Review(_)));
        let waiting = self.run.cards.iter().filter(|card| {
            card.stage == Stage::Review && !card.is_overtaken() && !self.has_agent(card.key())
        });
        let changes: Vec<StoryChange> = waiting.filter_map(StoryCard::change).collect();
        for change in changes
            .into_iter()
            .take(self.settings.developers.saturating_sub(busy))
        {
            self.start(Task::Review(change));
        }
    }

    pub(super) fn start_product_owner(&mut self) {
        let wanted = self.run.unshown && self.settings.agents.product_owner.is_some();
        if wanted
            && self.run.phase == Phase::Working
            && !self.is_paused()
            && self.running(|task| *task == Task::Rule) == 0
        {
            self.run.unshown = false;
            self.start(Task::Rule);
        }
    }

    /// Whether work is waiting only for a pause that ends in time.
    pub(super) fn agents_will_return(&self) -> bool {
        let Some(until) = self.run.allowance.pause(self.now) else {
            return false;
        };
        let to_build = self.run.phase == Phase::Working
            && self.run.cards.iter().any(|card| self.wants_developer(card));
        let to_review = self.may_review()
            && self
                .run
                .cards
                .iter()
                .any(|card| card.stage == Stage::Review);
        to_build && until < self.wrap_time() || to_review && until < self.run.backlog.end
    }

    fn wants_developer(&self, card: &StoryCard) -> bool {
        card.stage == Stage::Ready
            && card.waiting.is_none()
            && !self.has_agent(card.key())
            && !card.is_overtaken()
            && !self.is_tended(card.key())
            && !self.waits_for_its_turn(card)
    }

    pub(super) fn may_review(&self) -> bool {
        self.now < self.run.backlog.end
            && !matches!(self.run.halt, Some(Halt::Agent(_) | Halt::Stopped { .. }))
    }

    pub(super) fn is_paused(&self) -> bool {
        self.is_told_to_wait || self.run.allowance.pause(self.now).is_some()
    }

    /// All of them while both windows have room, falling to one: over the second half of the five-hour window,
    /// and over the last tenth before the weekly stop.
    fn developers_allowed(&self) -> usize {
        let windows = self.run.allowance.fullest(self.now);
        let five_hour = windows
            .five_hour
            .map_or(1.0, |window| (1.0 - window.used) / 0.5);
        let weekly = windows.seven_day.map_or(1.0, |window| {
            (self.settings.weekly_stop - window.used) / 0.1
        });
        ((self.settings.developers as f64 * five_hour.min(weekly).min(1.0)).ceil() as usize).max(1)
    }

    pub(super) fn agent_ended(&mut self, task: Task, ran: AgentRun) {
        match &ran.ending {
            Ending::RateLimited(until) => {
                let until = until.filter(|until| *until > self.now);
                let until = until.unwrap_or_else(|| self.settings.rate_limit_pause.after(self.now));
                self.run.allowance.paused_until = self.run.allowance.paused_until.max(Some(until));
                self.run.unshown |= task == Task::Rule;
            }
            Ending::Unusable(why) => self.halt(Halt::Agent(why.clone())),
            _ => {}
        }
        let tokens = match task.story().and_then(|key| self.run.card_mut(key)) {
            Some(card) => &mut card.tokens,
            None => &mut self.run.planning,
        };
        *tokens = Tokens::total([*tokens, ran.tokens]);
        self.run.bill = self.run.bill + ran.bill;
        match task {
            Task::Develop(key) => self.developer_ended(&key, ran),
            Task::Review(change) => self.reviewer_ended(change, ran),
            _ => {}
        }
    }

    fn developer_ended(&mut self, key: &Key, ran: AgentRun) {
        let Some(card) = self.run.card_mut(key) else {
            return;
        };
        let saved = ran.diff.is_some();
        if let Some(diff) = ran.diff {
            if card
                .diff
                .as_ref()
                .is_none_or(|old| old.commit != diff.commit || old.base != diff.base)
            {
                card.approvers.clear();
                card.cleared = false;
                card.refusals = 0;
            }
            card.setbacks
                .extend((!diff.held_back.is_empty()).then_some(Setback::SecretHeldBack));
            card.diff = Some(diff);
        }
        if card.stage != Stage::Build {
            return;
        }
        let closes = card.story.done_when == DoneWhen::Closed && ran.said == Some(Said::Done);
        let unresolved = card.diff.iter().flat_map(|diff| &diff.unresolved).next();
        let has_result = saved && unresolved.is_none() && (card.has_code() || closes);
        let lack = match (
            unresolved,
            card.diff.iter().flat_map(|diff| &diff.held_back).next(),
        ) {
            (Some(path), _) => format!("left conflict markers in {path}"),
            (None, Some(path)) => {
                format!("changed only files that look like secrets, such as {path}")
            }
            (None, None) => "changed no file".to_owned(),
        };
        let question = match (&ran.said, ran.question) {
            (Some(Said::Done), Some(question)) => {
                self.raise(Some(key.clone()), question);
                None
            }
            (Some(Said::Blocked(why)), None) => Some(Question::new(ImpedimentClass::Blocker, why)),
            (_, question) => question,
        };
        if let Some(question) = question {
            self.set_back(
                key,
                if question.class == ImpedimentClass::Scope {
                    Setback::OutOfScope
                } else {
                    Setback::Blocked
                },
            );
            return self.hold(key, Hold::Build(question.clone()), question);
        }
        match (ran.said, &ran.ending) {
            (Some(Said::Done), _) | (None, Ending::Exited) if has_result => {
                self.decisions.notes.push(Note::Built(key.clone()));
                self.submit(key);
            }
            (Some(Said::Partial(left)), Ending::Exited) => {
                self.try_again(
                    key,
                    Setback::NoResult,
                    format!("The developer finished only a part: {left}"),
                );
            }
            (_, ending) => match failure(ending, &lack) {
                Some((setback, why)) => {
                    self.try_again(key, setback, format!("The developer {why}"))
                }
                None => self.enter(key, Stage::Ready),
            },
        }
    }

    fn reviewer_ended(&mut self, change: StoryChange, ran: AgentRun) {
        let key = change.key.clone();
        let is_current = |card: &&mut StoryCard| {
            card.stage == Stage::Review && card.change().as_ref() == Some(&change)
        };
        let Some(card) = self.run.card_mut(&key).filter(is_current) else {
            return;
        };
        match (ran.said, ran.question) {
            (Some(Said::Approved(note)), _) => {
                card.approvers.push(ran.name.clone());
                self.decisions.notes.push(Note::Reviewed {
                    change,
                    by: ran.name,
                    approved: true,
                    note,
                });
                self.submit(&key);
            }
            (Some(Said::ChangesRequested(note)), _) => {
                (card.approvers, card.failures) = (Vec::new(), 0);
                self.decisions.notes.push(Note::Reviewed {
                    change,
                    by: ran.name,
                    approved: false,
                    note: note.clone(),
                });
                self.send_back(
                    &key,
                    Setback::ChangesRequested,
                    format!("The reviewer asks for changes.\n{note}"),
                );
            }
            (_, Some(question)) => self.hold(&key, Hold::Review(question.clone()), question),
            _ => {
                if let Some((setback, why)) = failure(&ran.ending, "gave no verdict") {
                    self.try_again(&key, setback, format!("The reviewer {why}"));
                }
            }
        }
    }

    /// Moves saved work to the first gate that it has not passed.
    pub(super) fn submit(&mut self, key: &Key) {
        let Some(card) = self.run.card_mut(key) else {
            return;
        };
        (card.failures, card.feedback) = (0, None);
        let strays = card.strays();
        let had_its_chance = std::mem::replace(&mut card.asked_to_tidy, !strays.is_empty());
        let files = text::shorten(&text::list(&strays), 300);
        if !strays.is_empty() && !had_its_chance {
            // Most strays are scratch files, which are not worth a person's time.
            let feedback = format!(
                "These files are outside the scope: {files}\n\
                 Delete or restore those that the story can do without. For any that stay, a ruling is asked."
            );
            card.feedback = Some(feedback.clone());
            card.enter(Stage::Ready, self.now);
            self.decisions
                .notes
                .push(Note::SentBack(key.clone(), feedback));
        } else if !strays.is_empty() {
            let question = Question::new(
                ImpedimentClass::Scope,
                format!("May {key} also change {files}?"),
            );
            let question = Question {
                paths: strays,
                ..question.evidence(format!("Its scope is {}", card.story.scope))
            };
            self.set_back(key, Setback::OutOfScope);
            self.hold(key, Hold::Scope, question);
        } else if !card.is_approved() {
            card.enter(Stage::Review, self.now);
        } else if !card.has_code() {
            self.finish(key, None);
        } else if card.needs_a_yes() {
            card.enter(Stage::Held(Hold::Approval), self.now);
            self.previews.extend(card.change());
            self.decisions.notes.push(Note::NeedsApproval(key.clone()));
        } else {
            card.enter(Stage::Merging, self.now);
        }
    }

    pub(super) fn finish(&mut self, key: &Key, commit: Option<ObjectId>) {
        let Some(card) = self
            .run
            .card_mut(key)
            .filter(|card| card.stage != Stage::Done)
        else {
            return;
        };
        card.enter(Stage::Done, self.now);
        card.merge = Some(Merge {
            at: self.now,
            commit,
        });
        self.decisions.notes.push(Note::Done(key.clone()));
    }

    /// For work that is in the clone of the runner that had it before. Nothing was wrong with it, so this is no fix round.
    pub fn build_again(&mut self, key: &Key) {
        self.stop(|task| task.story() == Some(key));
        let Some(card) = self.run.card_mut(key) else {
            return;
        };
        let why = "Its commit was made on another machine, and is not on this one.";
        card.diff = None;
        card.mending = None;
        card.enter(Stage::Ready, self.now);
        self.decisions
            .notes
            .push(Note::SentBack(key.clone(), why.to_owned()));
    }

    /// For what a person wants of it, which renews its retries and fix rounds.
    pub(super) fn give_back(&mut self, key: &Key, feedback: String) {
        self.stop(|task| task.story() == Some(key));
        let Some(card) = self.run.card_mut(key) else {
            return;
        };
        card.enter(Stage::Ready, self.now);
        card.feedback = Some(feedback.clone());
        card.mending = None;
        (card.failures, card.fix_rounds) = (0, 0);
        self.decisions
            .notes
            .push(Note::SentBack(key.clone(), feedback));
    }

    /// A fix round, or an impediment once they are used up.
    pub(super) fn send_back(&mut self, key: &Key, setback: Setback, feedback: String) {
        self.stop(|task| task.story() == Some(key));
        let Some(card) = self.run.card_mut(key) else {
            return;
        };
        card.setbacks.push(setback);
        card.enter(Stage::Ready, self.now);
        card.feedback = Some(feedback.clone());
        card.mending = None;
        card.fix_rounds += 1;
        if card.fix_rounds > self.settings.fix_rounds {
            let rounds = text::count(self.settings.fix_rounds as usize, "fix round");
            let question = Question::new(
                ImpedimentClass::Blocker,
                format!("It is not right after {rounds}. How should it go on?"),
            );
            let question = question.evidence(feedback);
            self.hold(key, Hold::Build(question.clone()), question);
        } else if setback != Setback::ChangesRequested {
            self.decisions
                .notes
                .push(Note::SentBack(key.clone(), feedback));
        }
    }

    /// Another run of the same role, or an impediment once they are used up.
    fn try_again(&mut self, key: &Key, setback: Setback, why: String) {
        let Some(card) = self.run.card_mut(key) else {
            return;
        };
        card.setbacks.push(setback);
        card.failures += 1;
        let building = card.stage == Stage::Build;
        if card.failures > self.settings.retries {
            let runs = text::count(card.failures as usize, "run");
            let question = Question::new(
                ImpedimentClass::Blocker,
                format!("It has no result after {runs}. How should it go on?"),
            );
            let question = question.evidence(why);
            let hold = if building { Hold::Build } else { Hold::Review };
            return self.hold(key, hold(question.clone()), question);
        }
        if building {
            card.feedback = Some(
                card.feedback
                    .take()
                    .map_or_else(|| why.clone(), |earlier| format!("{earlier}\n\n{why}")),
            );
            card.enter(Stage::Ready, self.now);
        }
        self.decisions.notes.push(Note::SentBack(key.clone(), why));
    }

    pub(super) fn set_back(&mut self, key: &Key, setback: Setback) {
        if let Some(card) = self.run.card_mut(key) {
            card.setbacks.push(setback);
        }
    }
}

/// `None` where the run is not to blame, and so uses up no retry.
fn failure(ending: &Ending, if_exited: &str) -> Option<(Setback, String)> {
    match ending {
        Ending::Exited => Some((Setback::NoResult, if_exited.to_owned())),
        Ending::Crashed(why) => Some((Setback::Crashed, why.clone())),
        Ending::OverLimit(why) => Some((Setback::OverLimit, why.clone())),
        Ending::RateLimited(_) | Ending::Unusable(_) | Ending::Stopped => None,
    }
}
