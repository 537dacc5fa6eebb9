//! One run of a coding agent: a fresh process, its channel, and the limits that end it.

mod assignment;
mod calls;
pub mod hook;
mod output;
pub(crate) mod preset;
pub(crate) mod prompt;
mod session_file;

use std::fs;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use scrumline_core::runs::settings::AgentSettings;
use scrumline_core::runs::{Role, Windows};
use scrumline_core::{Result, text};
use scrumline_git::Variables;

pub(crate) use self::assignment::{Assignment, Supervisor};
use self::calls::AgentCalls;
use self::output::Transcript;
use self::preset::OwnSandbox;
use self::session_file::SessionFile;
use crate::channel::Channel;
use crate::folders::io_error;
use crate::guard::NOT_STARTED;
use crate::process::{Finished, Launch, Progress};
use crate::sandbox::Access;
use crate::scheduler::{AgentRun, Ending};
use crate::team::Team;

/// Between looks at an agent's channel.
const TICK: Duration = Duration::from_millis(10);

/// When an agent's last call was answered. `None` while one waits for the record, which is not the agent's silence.
struct LastCall(Mutex<Option<Instant>>);

impl Team {
    pub(crate) fn run_agent(
        &self,
        assignment: Assignment,
        supervisor: &dyn Supervisor,
    ) -> Result<AgentRun> {
        let Assignment {
            role,
            ref name,
            card,
            ref prompt,
            log,
            ..
        } = assignment;
        let agent = self.machine.agent(role)?;
        let access = self.access_of(role, agent, assignment.access.clone());
        let folder = &access.worktree;
        let input = log.with_extension("prompt");
        let prompt =
            prompt.clone() + &prompt::surroundings(self.sandbox.is_on().then_some(&access.section));
        fs::write(&input, prompt).map_err(io_error(&input))?;
        let channel = Channel::open(folder)?;
        let mut variables =
            preset::configure(agent, channel.announce(self.agent_variables(&agent.env)))
                .set("SCRUMLINE_ACTOR", name);
        variables = variables
            .set("SCRUMLINE_ROLE", role.as_str())
            .set("PWD", folder.to_string_lossy());
        if let Some(card) = card {
            variables = variables.set("SCRUMLINE_ITEM", card.key().as_str());
        }
        let mut writable = access.granted.write.clone();
        writable.extend(self.sandbox.is_on().then(|| access.cache.clone()));
        let own_sandbox = if self.sandbox.lets_agents_confine() {
            OwnSandbox::Works {
                writable: &writable,
            }
        } else {
            OwnSandbox::Blocked
        };
        let command = preset::command(agent, &self.machine.settings_folder, own_sandbox);
        let mut calls = AgentCalls::new(self, supervisor.agent(), &assignment);

        let silence_limit = agent.silence_limit(
            supervisor
                .box_length()
                .unwrap_or(self.machine.settings.sprint_length),
        );
        let product = preset::output(agent);
        let grace = self.launcher.grace.0;
        let mut transcript = Transcript::default();
        let mut session_file = SessionFile::new(self.sandbox.home(&access), &variables);
        let mut told = Windows::default();
        let mut looked = Instant::now();
        let last_call = LastCall(Mutex::new(Some(Instant::now())));
        let launch = Launch {
            input: Some(&input),
            log: Some(log),
            ..Launch::new(&command, folder, &variables)
        };
        let watch = |progress: &Progress| {
            transcript.read(product, progress.lines);
            if looked.elapsed() > Duration::from_secs(1) {
                looked = Instant::now();
                session_file.catch_up(&mut transcript);
            }
            if transcript.windows != told {
                told = transcript.windows;
                supervisor.windows_changed(role, told);
            }
            let silent_for = progress.silent_for.min(last_call.elapsed());
            if supervisor.wants_stop() {
                Break(Ending::Stopped)
            } else if transcript.finished && silent_for > grace {
                Break(Ending::Exited)
            } else if silent_for > silence_limit.0 {
                Break(Ending::OverLimit(format!("was silent for {silence_limit}")))
            } else if progress.running_for > agent.time_limit.0 {
                Break(Ending::OverLimit(format!(
                    "ran for its whole time_limit of {}",
                    agent.time_limit
                )))
            } else if transcript
                .tokens()
                .is_some_and(|tokens| tokens.counted() > agent.token_limit)
            {
                Break(Ending::OverLimit(format!(
                    "used more than its token_limit of {}",
                    agent.token_limit
                )))
            } else {
                Continue(())
            }
        };
        // On a thread of their own, so that the agent is still watched and logged while the record is away.
        let finished = thread::scope(|scope| {
            let (_running, ended) = mpsc::channel();
            scope.spawn(|| answer_until(ended, &channel, &mut calls, &variables, &last_call));
            self.sandbox.run(&self.launcher, &launch, &access, watch)
        });
        let finished = finished.map_err(io_error(log))?;
        session_file.catch_up(&mut transcript);
        supervisor.windows_changed(role, transcript.windows);
        let ending = ending(finished, &transcript, role);
        Ok(AgentRun {
            said: calls.said,
            question: calls.question,
            tokens: transcript.tokens(),
            ..AgentRun::new(name.clone(), ending)
        })
    }

    /// Adds what the role's settings give, and what `scrumline` needs in order to run there.
    pub(crate) fn access_of(
        &self,
        role: Role,
        agent: &AgentSettings,
        mut access: Access,
    ) -> Access {
        access
            .own
            .read
            .extend([self.folders.bin(), self.folders.bash_startup()]);
        access
            .granted
            .extend(self.machine.granted(&agent.read, &agent.write));
        Access {
            network: access.network.online(),
            product: agent.preset,
            section: format!("runner.agents.{}", role.as_str()),
            ..access
        }
    }
}

impl LastCall {
    fn set(&self, answered: Option<Instant>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = answered;
    }

    fn elapsed(&self) -> Duration {
        let answered = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        answered.map_or(Duration::ZERO, |at| at.elapsed())
    }
}

/// Returns once the sender of `ended` is dropped, and the call in hand is answered.
fn answer_until(
    ended: Receiver<()>,
    channel: &Channel,
    calls: &mut AgentCalls,
    variables: &Variables,
    last_call: &LastCall,
) {
    let mut is_running = true;
    while is_running {
        is_running = ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout);
        channel.serve(|tool, arguments| {
            last_call.set(None);
            let answer = calls.answer(tool, without_secrets(arguments, variables));
            last_call.set(Some(Instant::now()));
            answer
        });
    }
}

fn ending(finished: Finished<Ending>, transcript: &Transcript, role: Role) -> Ending {
    let last_line = text::shorten(finished.tail.lines().next_back().unwrap_or("nothing"), 300);
    let last_words = match &finished.denial {
        Some(denial) => format!("{last_line}. {}", denial.trim_end_matches('.')),
        None => last_line,
    };
    match (transcript.ending(), finished.stopped, finished.status) {
        (Some(ending @ (Ending::RateLimited(_) | Ending::Unusable(_))), ..) => ending,
        (Some(ending), None | Some(Ending::Exited), _) | (_, Some(ending), _) => ending,
        (None, None, 0) => Ending::Exited,
        (None, None, NOT_STARTED) => Ending::Unusable(format!(
            "{last_words}. Check [runner.agents.{}]",
            role.as_str()
        )),
        (None, None, status) => Ending::Crashed(format!(
            "exited with status {status}, and last wrote: {last_words}"
        )),
    }
}

/// An agent may repeat its own key in a report, which would put it in the store.
fn without_secrets(arguments: serde_json::Value, variables: &Variables) -> serde_json::Value {
    serde_json::from_str(&variables.hide_secrets(arguments.to_string())).unwrap_or_default()
}
