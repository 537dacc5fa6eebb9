//! The scrum master, as a pure state machine: events and the time go in, commands and notes come out.
//!
//! A card's stage says what it needs, and [`Scheduler::decide`] starts whatever is needed and not running.
//! So recovery from a crash is only forgetting the jobs.

mod agents;
mod checking;
mod errands;
mod event;
mod following;
mod landing;
mod mending;
mod merging;
mod orders;
mod preview;
mod rulings;
mod sightings;
mod start;
mod train;

use jiff::Timestamp;
use scrumline_core::Key;
use scrumline_core::runs::settings::RunnerSettings;
use scrumline_core::runs::{
    Alarm, Halt, Hold, Job, JobId, Note, Phase, Question, Run, Spending, Stage, StoryCard,
    StoryChange, Task, Timer,
};
use scrumline_core::work::ImpedimentClass;

pub use self::event::{
    AgentRun, Ending, Event, Landing, Outcome, Sighting, Stacked, TakenIn, Tended,
};

/// How often the remote is tried before the sprint stops waiting for it.
const PATIENCE: u32 = 3;

/// A branch that failed the check, or a push that was refused, is tried again after this long.
const SECOND_LOOK: Timer = Timer::minutes(30);

pub struct Scheduler {
    pub run: Run,
    settings: RunnerSettings,
    pace: Pace,
    now: Timestamp,
    decisions: Decisions,
    /// Somebody has paused or stopped the team.
    is_told_to_wait: bool,
    /// Changes that came to wait for a yes under this runner, whose clone therefore has them.
    previews: Vec<StoryChange>,
}

/// What a sprint does when no work is left.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    WrapEarly,
    /// Stays open for rulings and approvals, since the next box has not begun.
    KeepTheBox,
}

#[derive(Debug, Default)]
pub struct Decisions {
    pub start: Vec<(JobId, Task)>,
    pub stop: Vec<JobId>,
    pub notes: Vec<Note>,
}

impl Scheduler {
    /// Takes up a sprint that has begun. Whatever it had running is gone.
    pub fn resume(mut run: Run, settings: RunnerSettings, pace: Pace, now: Timestamp) -> Self {
        for _ in run.jobs.values().filter(|job| job.task.role().is_some()) {
            run.bill = run.bill + Spending::UNKNOWN.bill;
        }
        run.jobs.clear();
        for card in &mut run.cards {
            if !card.is_held() {
                card.since = now;
            }
            if card.stage == Stage::Build {
                card.stage = Stage::Ready;
            }
            if let Some(request) = &mut card.request {
                (request.seen, request.since) = (None, now);
            }
        }
        for queue in run.queues.values_mut() {
            (queue.base, queue.retry_at, queue.fetched, queue.failures) = (None, None, None, 0);
            queue.outage = None;
        }
        Self {
            run,
            settings,
            pace,
            now,
            decisions: Decisions::default(),
            is_told_to_wait: false,
            previews: Vec::new(),
        }
    }

    pub fn observe(&mut self, event: Event, now: Timestamp) {
        self.now = now;
        match event {
            Event::Ended(id, outcome) => {
                let Some(job) = self.run.jobs.remove(&id) else {
                    return;
                };
                match outcome {
                    Outcome::Agent(run) => self.agent_ended(job.task, *run),
                    outcome => self.merge_job_ended(id, job, outcome),
                }
            }
            Event::Windows(role, windows) => self
                .run
                .allowance
                .windows
                .entry(role)
                .or_default()
                .update(windows),
            Event::Ordered(order) => self.obey(order),
            Event::Board(key, standing) => self.board_says(&key, standing),
            Event::Ruled(id, ruling) => self.apply_ruling(id, *ruling),
            Event::Decided { change, approved } => self.person_decided(&change, approved),
        }
    }

    /// Notes that have come of events, for the board to record before it is asked what is unblocked.
    pub fn take_notes(&mut self) -> Vec<Note> {
        std::mem::take(&mut self.decisions.notes)
    }

    pub fn decide(&mut self, now: Timestamp) -> Decisions {
        self.now = now;
        if self.run.is_running() {
            self.keep_time();
            self.start_reviewers();
            self.advance_queues();
            self.start_previews();
            self.start_developers();
            self.start_product_owner();
            self.wrap_if_done();
        }
        std::mem::take(&mut self.decisions)
    }

    /// When [`decide`](Self::decide) is next due if nothing happens.
    pub fn next_deadline(&self) -> Option<Timestamp> {
        let sprint = [self.wrap_time(), self.run.backlog.end, self.watchdog_time()];
        let times = sprint
            .into_iter()
            .chain(self.run.allowance.paused_until)
            .chain(self.queue_deadlines());
        times.filter(|time| *time > self.now).min()
    }

    fn wrap_time(&self) -> Timestamp {
        self.settings.wrap_time(&self.run.backlog)
    }

    fn watchdog_time(&self) -> Timestamp {
        self.settings.watchdog_time(&self.run.backlog)
    }

    fn keep_time(&mut self) {
        if self.settings.is_week_used_up(&self.run.allowance, self.now) {
            self.halt(Halt::WeeklyWindow);
        }
        self.run.paused |= self.run.allowance.pause(self.now).is_some() || self.is_kept_waiting();
        if self.now >= self.wrap_time() {
            self.run.phase = self.run.phase.max(Phase::Wrapping);
        }
        if self.now >= self.watchdog_time() && self.run.phase < Phase::Ending {
            self.run.overran = true;
            let late = Timer::between(self.run.backlog.end, self.now);
            let late_millis = u64::try_from(late.0.as_millis()).unwrap_or(u64::MAX);
            self.alarm(Alarm::Overran { late_millis });
            self.end_what_runs();
        }
    }

    fn end_what_runs(&mut self) {
        self.run.phase = Phase::Ending;
        // Git's own jobs are short, and it is better to know how they ended.
        self.stop(|task| task.remote().is_none());
    }

    fn halt(&mut self, halt: Halt) {
        if self.run.halt.is_none() {
            self.alarm(Alarm::Halted(halt.clone()));
            (self.run.halt, self.run.paused) = (Some(halt), true);
            self.run.phase = self.run.phase.max(Phase::Wrapping);
        }
    }

    fn wrap_if_done(&mut self) {
        let only_checks = self.running(|task| !matches!(task, Task::Check { .. })) == 0;
        let is_awaited = !self.run.jobs.is_empty()
            && (self.run.queues.values().any(|queue| !queue.line.is_empty())
                || self.has_unchecked_request());
        let has_more = self.run.phase < Phase::Ending
            && (self.is_kept_waiting()
                || self.is_previewing()
                || self.agents_will_return()
                || self.queues_are_busy());
        if !only_checks || is_awaited || has_more {
            return;
        }
        if self.run.phase == Phase::Working
            && self.pace == Pace::KeepTheBox
            && !self.run.is_follow_up()
        {
            if !std::mem::replace(&mut self.run.ran_dry, true) {
                let question =
                    "The backlog, Overflow and the reserve have nothing left to begin. What next?";
                self.raise(None, Question::new(ImpedimentClass::OutOfWork, question));
                self.start_product_owner();
            }
            return;
        }
        // Only the wrap cuts a check short.
        self.stop(|_| true);
        if !self.run.jobs.is_empty() {
            return;
        }
        for card in self.run.cards.iter_mut().filter(|card| !card.is_held()) {
            card.enter(card.stage.clone(), self.now);
        }
        (self.run.phase, self.run.wrapped) = (Phase::Wrapped, Some(self.now));
        self.decisions.notes.push(Note::Wrapped);
    }

    fn start(&mut self, task: Task) {
        self.run.jobs_started += 1;
        let id = JobId(self.run.jobs_started);
        self.run.jobs.insert(
            id,
            Job {
                task: task.clone(),
                started: self.now,
                stopping: false,
            },
        );
        self.decisions.start.push((id, task));
    }

    fn stop(&mut self, which: impl Fn(&Task) -> bool) {
        for (id, job) in self
            .run
            .jobs
            .iter_mut()
            .filter(|(_, job)| !job.stopping && which(&job.task))
        {
            job.stopping = true;
            self.decisions.stop.push(*id);
        }
    }

    fn running(&self, which: impl Fn(&Task) -> bool) -> usize {
        self.run
            .jobs
            .values()
            .filter(|job| which(&job.task))
            .count()
    }

    fn has_agent(&self, key: &Key) -> bool {
        self.running(|task| task.story() == Some(key)) > 0
    }

    fn enter(&mut self, key: &Key, stage: Stage) {
        if let Some(card) = self.run.card_mut(key) {
            card.enter(stage, self.now);
        }
    }

    fn hold(&mut self, key: &Key, hold: Hold, question: Question) {
        self.enter(key, Stage::Held(hold));
        self.raise(Some(key.clone()), question);
    }

    /// Lets the stories of a repository go on from a hold that may have passed.
    fn resume_held(&mut self, repository: &str, which: impl Fn(&StoryCard) -> bool) {
        let cards = self.cards_in(repository);
        let keys: Vec<Key> = cards
            .filter(|card| which(card))
            .map(|card| card.key().clone())
            .collect();
        for key in keys {
            self.decisions.notes.push(Note::Resumed(key.clone()));
            self.submit(&key);
        }
    }

    fn raise(&mut self, key: Option<Key>, question: Question) {
        self.run.unshown = true;
        self.decisions.notes.push(Note::Impeded(key, question));
    }

    /// Once for each cause.
    fn alarm(&mut self, alarm: Alarm) {
        if !self.run.alarms.contains(&alarm) {
            self.run.alarms.push(alarm.clone());
            self.decisions.notes.push(Note::Alarm(alarm));
        }
    }
}
