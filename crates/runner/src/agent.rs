//! One run of a coding agent: a fresh process, its channel, and the limits that end it.

pub(crate) mod acp;
mod assignment;
mod calls;
mod conversation;
pub mod hook;
pub(crate) mod output;
pub(crate) mod preset;
pub(crate) mod prompt;
mod session_file;
mod watch;

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use scrumline_core::runs::Role;
use scrumline_core::runs::settings::AgentSettings;
use scrumline_core::{Result, text};
use scrumline_git::Variables;

pub(crate) use self::assignment::{Assignment, Supervisor};
use self::calls::{AgentCalls, LastCall};
use self::conversation::Conversation;
use self::hook::Referee;
use self::output::Transcript;
use self::preset::OwnSandbox;
use self::session_file::SessionFile;
use self::watch::{Terms, Watch};
use crate::channel::Channel;
use crate::folders::io_error;
use crate::guard::NOT_STARTED;
use crate::process::{Finished, Launch};
use crate::sandbox::{Access, login_secrets};
use crate::scheduler::{AgentRun, Ending};
use crate::team::Team;

/// Between looks at an agent's channel.
const TICK: Duration = Duration::from_millis(10);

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
        fs::write(&input, &prompt).map_err(io_error(&input))?;
        let channel = Channel::open(folder)?;
        let mut variables =
            preset::configure(agent, channel.announce(self.agent_variables(&agent.env)))
                .set("SCRUMLINE_ACTOR", name);
        let login = login_secrets(access.product, &variables);
        variables = variables
            .withhold(login)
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

        let referee = Referee::new(card.filter(|_| role == Role::Developer), folder);
        let mut calls = AgentCalls::new(self, supervisor.agent(), &referee);
        let last_call = LastCall::now();
        let (said, to_relay) = mpsc::channel();
        let conversation = Conversation::start(agent, prompt, said, &referee);
        let launch = Launch {
            input: Some(&input),
            relayed: conversation.keeps_input_open().then_some(&to_relay),
            log: Some(log),
            ..Launch::new(&command, folder, &variables)
        };
        let terms = Terms {
            team: self,
            role,
            agent,
            supervisor,
            referee: &referee,
            last_call: &last_call,
            log,
        };
        let session_file = SessionFile::new(self.sandbox.home(&access), &variables);
        let mut watch = Watch::new(terms, conversation, session_file);
        // On a thread of their own, so that the agent is still watched and logged while the record is away.
        let finished = thread::scope(|scope| {
            let (_running, ended) = mpsc::channel();
            scope.spawn(|| answer_until(ended, &channel, &mut calls, &variables, &last_call));
            self.follow_agent(role, agent, &launch, &access, &mut watch)
        });
        let finished = finished.map_err(io_error(log))?;
        let stopped = watch.stopping.take().map(|(why, _)| why);
        let seen = ending(&finished, stopped, &watch.transcript, role);
        let ending = match watch.conversation.ending(seen, &watch.transcript) {
            // Work that the sprint's end cut short is neither finished nor failed, unless its report says so.
            Ending::Exited | Ending::Crashed(_) if watch.was_cut_short => Ending::Stopped,
            Ending::Unusable(why) => Ending::Unusable(format!(
                "The {} ({}) cannot work. {why}",
                role.as_str().replace('_', " "),
                command.first().map_or("", String::as_str)
            )),
            ending => ending,
        };
        Ok(AgentRun {
            said: calls.said,
            question: calls.question,
            tokens: watch.transcript.tokens(),
            bill: watch.transcript.bill(),
            ..AgentRun::new(name.clone(), ending)
        })
    }

    /// Runs its process, and a second one if that is the way to give it the wrap-up message.
    fn follow_agent(
        &self,
        role: Role,
        agent: &AgentSettings,
        launch: &Launch,
        access: &Access,
        watch: &mut Watch,
    ) -> io::Result<Finished<()>> {
        let first = self
            .sandbox
            .run(&self.launcher, launch, access, |progress| {
                watch.look(progress)
            })?;
        let Some(session) = watch.session_to_resume() else {
            return Ok(first);
        };
        let message = tempfile::NamedTempFile::new()?;
        fs::write(&message, prompt::wrap_up(role))?;
        let command = [launch.command, &preset::resuming(agent, &session)].concat();
        let launch = Launch {
            command: &command,
            input: Some(message.path()),
            ..*launch
        };
        let access = Access {
            is_resumed: true,
            ..access.clone()
        };
        let second = self
            .sandbox
            .run(&self.launcher, &launch, &access, |progress| {
                watch.look(progress)
            });
        watch.catch_up();
        second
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
            product: preset::maker(agent),
            section: format!("runner.agents.{}", role.as_str()),
            ..access
        }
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

/// `stopped` is why the runner ended it, if it did.
pub(crate) fn ending(
    finished: &Finished<()>,
    stopped: Option<Ending>,
    transcript: &Transcript,
    role: Role,
) -> Ending {
    let last_line = text::shorten(finished.tail.lines().next_back().unwrap_or("nothing"), 300);
    let last_words = match &finished.denial {
        Some(denial) => format!("{last_line}. {}", denial.trim_end_matches('.')),
        None => last_line.clone(),
    };
    match (transcript.ending(), stopped, finished.status) {
        (Some(ending @ (Ending::RateLimited(_) | Ending::Unusable(_))), ..) => ending,
        (Some(ending), None | Some(Ending::Exited), _) | (_, Some(ending), _) => ending,
        (None, None, 0) => Ending::Exited,
        (None, None, NOT_STARTED) => Ending::Unusable(format!(
            "{last_words}. Check [runner.agents.{}]",
            role.as_str()
        )),
        // The remedy comes first, since summaries show only the start.
        (None, None, status) => Ending::Crashed(match &finished.denial {
            Some(denial) => {
                format!("exited with status {status}. {denial} It last wrote: {last_line}")
            }
            None => format!("exited with status {status}, and last wrote: {last_line}"),
        }),
    }
}

/// An agent may repeat its own key in a report, which would put it in the store.
fn without_secrets(arguments: serde_json::Value, variables: &Variables) -> serde_json::Value {
    serde_json::from_str(&variables.hide_secrets(arguments.to_string())).unwrap_or_default()
}
