//! Follows an agent as it runs: what it has used, when it should wrap up, and the limits that end it.

use std::mem;
use std::ops::ControlFlow::{self, Break, Continue};
use std::path::Path;
use std::time::{Duration, Instant};

use scrumline_core::runs::settings::AgentSettings;
use scrumline_core::runs::{Role, Timer, Windows};

use super::assignment::Supervisor;
use super::calls::LastCall;
use super::conversation::{Conversation, Delivery, Moment};
use super::hook::Referee;
use super::output::Transcript;
use super::session_file::SessionFile;
use super::{preset, prompt};
use crate::process::{Progress, note_in};
use crate::scheduler::Ending;
use crate::team::Team;

/// For an agent that speaks a protocol. `npx` may first have to fetch it.
const TIME_TO_GREET: Timer = Timer::minutes(2);
/// The shares of a limit at which the wrap-up message is due, and at which it waits for no step.
const NEARLY_USED: f64 = 0.9;
const ALL_BUT_USED: f64 = 0.95;

/// What a run is watched by.
pub(super) struct Terms<'a> {
    pub team: &'a Team,
    pub role: Role,
    pub agent: &'a AgentSettings,
    pub supervisor: &'a dyn Supervisor,
    pub referee: &'a Referee<'a>,
    pub last_call: &'a LastCall,
    pub log: &'a Path,
}

pub(super) struct Watch<'a> {
    pub transcript: Transcript,
    pub conversation: Conversation<'a>,
    /// Why the runner is ending it.
    pub stopping: Option<(Ending, Instant)>,
    /// It was asked to wrap up for the sprint's sake, and not for a limit of its own.
    pub was_cut_short: bool,
    terms: Terms<'a>,
    session_file: SessionFile,
    started: Instant,
    looked: Instant,
    told: Windows,
    wrap_up: WrapUp,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum WrapUp {
    NotSent,
    /// The process is being stopped, so that another can be given the message.
    Interrupting,
    Sent,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Haste {
    None,
    Due,
    Overdue,
}

impl<'a> Watch<'a> {
    pub fn new(
        terms: Terms<'a>,
        conversation: Conversation<'a>,
        session_file: SessionFile,
    ) -> Self {
        Self {
            transcript: Transcript::default(),
            conversation,
            stopping: None,
            was_cut_short: false,
            terms,
            session_file,
            started: Instant::now(),
            looked: Instant::now(),
            told: Windows::default(),
            wrap_up: WrapUp::NotSent,
        }
    }

    /// Breaks once the process should be signalled.
    pub fn look(&mut self, progress: &Progress) -> ControlFlow<()> {
        let steps_ended = self.transcript.steps_ended;
        self.transcript
            .read(preset::output(self.terms.agent), progress.lines);
        for note in
            self.conversation
                .hear(progress.lines, &mut self.transcript, progress.running_for)
        {
            note_in(self.terms.log, &note);
        }
        if self.looked.elapsed() > Duration::from_secs(1) {
            self.catch_up();
        }
        self.tell_windows();
        if self.wrap_up == WrapUp::Interrupting {
            return Break(());
        }
        if self.stopping.is_none() {
            self.stopping = self
                .reason_to_stop(progress)
                .map(|why| (why, Instant::now()));
        }
        if let Some((_, since)) = &self.stopping {
            let is_awaited =
                self.conversation.cancel() && since.elapsed() < self.terms.team.launcher.grace.0;
            return if is_awaited { Continue(()) } else { Break(()) };
        }
        self.ask_to_wrap_up(self.transcript.steps_ended > steps_ended)
    }

    /// For when a process has ended. Gives the session that another should take up, with the wrap-up message.
    pub fn session_to_resume(&mut self) -> Option<String> {
        self.catch_up();
        if mem::replace(&mut self.wrap_up, WrapUp::Sent) != WrapUp::Interrupting {
            return None;
        }
        self.transcript.forgive_interruption();
        let Terms {
            supervisor,
            referee,
            ..
        } = self.terms;
        if supervisor.wants_stop() || referee.has_concluded() || self.transcript.ending().is_some()
        {
            self.stopping = Some((Ending::Stopped, Instant::now()));
            return None;
        }
        self.transcript.thread.clone()
    }

    /// Reads what the agent notes elsewhere than in its output.
    pub fn catch_up(&mut self) {
        self.looked = Instant::now();
        self.session_file.catch_up(&mut self.transcript);
        self.tell_windows();
    }

    fn tell_windows(&mut self) {
        if self.transcript.windows != self.told {
            self.told = self.transcript.windows;
            self.terms
                .supervisor
                .windows_changed(self.terms.role, self.told);
        }
    }

    fn reason_to_stop(&self, progress: &Progress) -> Option<Ending> {
        let Terms {
            team,
            agent,
            supervisor,
            last_call,
            ..
        } = self.terms;
        let length = supervisor
            .backlog()
            .map_or(team.machine.settings.sprint_length, |it| it.length());
        let silence_limit = agent.silence_limit(length);
        let silent_for = progress.silent_for.min(last_call.elapsed());
        let over_limit = |why| Some(Ending::OverLimit(why));
        if supervisor.wants_stop() {
            Some(Ending::Stopped)
        } else if self.transcript.finished && silent_for > team.launcher.grace.0 {
            Some(Ending::Exited)
        } else if silent_for > silence_limit.0 {
            over_limit(format!("was silent for {silence_limit}"))
        } else if self.conversation.awaits_greeting() && progress.running_for > TIME_TO_GREET.0 {
            over_limit(format!("gave no answer in {TIME_TO_GREET}"))
        } else if self.started.elapsed() > agent.time_limit.0 {
            over_limit(format!(
                "ran for its whole time_limit of {}",
                agent.time_limit
            ))
        } else if self.transcript.least_used() > agent.token_limit {
            over_limit(format!(
                "used more than its token_limit of {}",
                agent.token_limit
            ))
        } else {
            None
        }
    }

    fn ask_to_wrap_up(&mut self, has_ended_a_step: bool) -> ControlFlow<()> {
        let is_finishing = self.transcript.finished || self.terms.referee.has_concluded();
        let of_sprint = self.sprints_haste();
        let haste = of_sprint.max(self.own_haste());
        if self.wrap_up != WrapUp::NotSent || is_finishing || haste == Haste::None {
            return Continue(());
        }
        let moment = Moment {
            has_ended_a_step,
            is_overdue: haste == Haste::Overdue,
        };
        self.wrap_up = match self.conversation.wrap_up(
            prompt::wrap_up(self.terms.role),
            moment,
            &self.transcript,
        ) {
            Delivery::NotNow => return Continue(()),
            Delivery::Sent => WrapUp::Sent,
            Delivery::ByResuming => WrapUp::Interrupting,
        };
        self.was_cut_short = of_sprint != Haste::None;
        note_in(self.terms.log, "The runner asks it to wrap up");
        if self.wrap_up == WrapUp::Sent {
            Continue(())
        } else {
            Break(())
        }
    }

    /// A developer has until the box ends. The others work on until then, and have until the watchdog.
    fn sprints_haste(&self) -> Haste {
        let Terms {
            team,
            role,
            supervisor,
            ..
        } = self.terms;
        let Some(backlog) = supervisor.backlog() else {
            return Haste::None;
        };
        let settings = &team.machine.settings;
        let (due, end) = match role {
            Role::Developer => (settings.wrap_time(backlog), backlog.end),
            Role::Reviewer | Role::ProductOwner => (backlog.end, settings.watchdog_time(backlog)),
        };
        let notice = Timer::between(due, end);
        let now = team.record.now();
        if now < due {
            Haste::None
        } else if now < Timer(notice.0 / 2).after(due) {
            Haste::Due
        } else {
            Haste::Overdue
        }
    }

    fn own_haste(&self) -> Haste {
        let agent = self.terms.agent;
        let of_time = self.started.elapsed().div_duration_f64(agent.time_limit.0);
        let of_tokens = self.transcript.least_used() as f64 / agent.token_limit as f64;
        match of_time.max(of_tokens) {
            share if share >= ALL_BUT_USED => Haste::Overdue,
            share if share >= NEARLY_USED => Haste::Due,
            _ => Haste::None,
        }
    }
}
