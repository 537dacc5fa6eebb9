//! How the runner speaks to each kind of agent: its prompt, the wrap-up message, and a request to stop.

use std::sync::mpsc::Sender;
use std::time::Duration;

use scrumline_core::runs::settings::{AgentSettings, Product};
use serde_json::json;

use super::hook::Referee;
use super::output::Transcript;
use super::{acp, preset};
use crate::process::Input;
use crate::scheduler::Ending;

/// Claude Code prints its first event sooner. What has not by then may be a script that reads its input to the end.
const TIME_TO_BEGIN: Duration = Duration::from_secs(15);

pub(super) enum Conversation<'a> {
    /// It reads a prompt, and nothing more.
    Prompted,
    /// Likewise, but a new process can take up its session with another prompt.
    Resumable,
    /// Claude Code queues the messages on its input, and runs until that is closed.
    Queued {
        input: Option<Sender<Input>>,
        has_begun: bool,
    },
    Acp(Box<acp::Client<'a>>),
}

/// Where a run stands when the wrap-up message is due.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub has_ended_a_step: bool,
    /// The running step has been waited for long enough.
    pub is_overdue: bool,
}

pub(super) enum Delivery {
    NotNow,
    Sent,
    /// The process must be interrupted, and its session resumed with the message.
    ByResuming,
}

impl<'a> Conversation<'a> {
    pub fn start(
        agent: &AgentSettings,
        prompt: String,
        input: Sender<Input>,
        referee: &'a Referee<'a>,
    ) -> Self {
        match preset::dialect(agent) {
            Product::Claude => {
                tell_claude(&input, &prompt);
                Self::Queued {
                    input: Some(input),
                    has_begun: false,
                }
            }
            Product::Codex | Product::Opencode => Self::Resumable,
            Product::Acp => Self::Acp(Box::new(acp::Client::start(input, referee, Some(prompt)))),
            Product::None => Self::Prompted,
        }
    }

    /// Otherwise the prompt is the whole of the agent's input.
    pub fn keeps_input_open(&self) -> bool {
        matches!(self, Self::Queued { .. } | Self::Acp(_))
    }

    /// Gives notes for the log. `transcript` has read these lines already.
    pub fn hear(
        &mut self,
        lines: &str,
        transcript: &mut Transcript,
        running_for: Duration,
    ) -> Vec<String> {
        match self {
            Self::Queued { input, has_begun } => {
                *has_begun |= lines.contains('{');
                let is_over =
                    transcript.has_ended_a_turn || !*has_begun && running_for > TIME_TO_BEGIN;
                if let Some(input) = input.take_if(|_| is_over) {
                    // Nobody listens once the program has ended.
                    let _ = input.send(Input::Close);
                }
                Vec::new()
            }
            Self::Acp(client) => {
                client.hear(lines, transcript);
                client.take_notes()
            }
            Self::Prompted | Self::Resumable => Vec::new(),
        }
    }

    /// A running command is left to finish, as far as the agent's way of taking a message allows.
    pub fn wrap_up(&mut self, message: &str, moment: Moment, transcript: &Transcript) -> Delivery {
        // A step may never end, as when it is a server.
        let may_interrupt = !transcript.is_in_a_step() || moment.is_overdue;
        match self {
            Self::Queued {
                input: Some(input), ..
            } => {
                tell_claude(input, message);
                Delivery::Sent
            }
            Self::Acp(client) if client.is_working() && may_interrupt => {
                client.cancel(Some(message.to_owned()));
                Delivery::Sent
            }
            // Their output does not show every step as it begins, so only the end of one is known to be safe.
            Self::Resumable
                if may_interrupt && moment.has_ended_a_step && transcript.thread.is_some() =>
            {
                Delivery::ByResuming
            }
            _ => Delivery::NotNow,
        }
    }

    /// Asks for the turn to end, where that can be asked. Says whether an answer is still to come.
    pub fn cancel(&mut self) -> bool {
        let Self::Acp(client) = self else {
            return false;
        };
        client.cancel(None);
        client.is_cancelling()
    }

    pub fn awaits_greeting(&self) -> bool {
        matches!(self, Self::Acp(client) if !client.has_greeted())
    }

    /// How the run ended, given what its process and its transcript say.
    pub fn ending(&self, seen: Ending, transcript: &Transcript) -> Ending {
        match self {
            Self::Acp(client) => client.ending(seen, transcript),
            _ => seen,
        }
    }
}

fn tell_claude(input: &Sender<Input>, text: &str) {
    let message = json!({"type": "user", "message": {"role": "user", "content": text}, "parent_tool_use_id": null});
    let _ = input.send(Input::Line(message.to_string()));
}
