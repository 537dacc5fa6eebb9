//! A client of the Agent Client Protocol: JSON-RPC lines on an agent's standard input and output.
//!
//! It offers the agent no files and no terminals, so all that the agent does is done inside the sandbox.
//! What the lines say of usage and failure is read into the [`Transcript`], as for every other agent.

mod permission;
#[cfg(test)]
mod tests;

use std::mem;
use std::sync::mpsc::Sender;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::hook::Referee;
use super::output::Transcript;
use super::prompt;
use crate::process::Input;
use crate::scheduler::Ending;

const VERSION: u64 = 1;
const METHOD_NOT_FOUND: i32 = -32601;
/// An id is sent back with the answer.
const LONGEST_ID: usize = 1024;
/// How often an agent that gave up at a refusal is told why, and asked to go on.
const MOST_EXPLANATIONS: u32 = 3;
const MOST_OBJECTIONS: usize = 10;

pub(crate) struct Client<'a> {
    input: Sender<Input>,
    referee: &'a Referee<'a>,
    /// What to say once the session is open or the turn has ended. With none, the conversation is over then.
    next_prompt: Option<String>,
    stage: Stage,
    session: String,
    /// The number of our last request, which is the only one that can be unanswered.
    asked: u64,
    /// Why requests were refused in this turn. The protocol has no place for a reason.
    objections: Vec<String>,
    explanations: u32,
    fault: Option<Ending>,
    /// For the log.
    notes: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Greeting,
    Opening,
    Working,
    Cancelling,
    Over,
}

/// Its parts stay unread, since they may be of any size and depth.
#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    method: Option<String>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase")]
struct Reply {
    protocol_version: Option<Value>,
    session_id: Option<String>,
}

impl<'a> Client<'a> {
    /// Without a prompt it only opens a session, which spends no tokens.
    pub fn start(input: Sender<Input>, referee: &'a Referee<'a>, prompt: Option<String>) -> Self {
        let mut client = Self {
            input,
            referee,
            next_prompt: prompt,
            stage: Stage::Greeting,
            session: String::new(),
            asked: 0,
            objections: Vec::new(),
            explanations: 0,
            fault: None,
            notes: Vec::new(),
        };
        let capabilities =
            json!({"fs": {"readTextFile": false, "writeTextFile": false}, "terminal": false});
        let about = json!({"name": "scrumline", "version": env!("CARGO_PKG_VERSION")});
        client.ask(
            "initialize",
            json!({"protocolVersion": VERSION, "clientCapabilities": capabilities, "clientInfo": about}),
        );
        client
    }

    /// `transcript` has read these lines already. Those that are no messages are skipped.
    pub fn hear(&mut self, lines: &str, transcript: &mut Transcript) {
        let objects = lines
            .lines()
            .filter(|line| line.trim_start().starts_with('{'));
        for message in objects.filter_map(|line| serde_json::from_str::<Message>(line).ok()) {
            let Some(id) = message.id.filter(|id| id.get().len() <= LONGEST_ID) else {
                continue;
            };
            // Both sides number their own requests, so only the method tells a request from a reply.
            match &message.method {
                Some(method) => self.answer(id, method, message.params),
                None if id.get().trim_matches('"') == self.asked.to_string() => {
                    self.replied(&message, transcript);
                }
                None => {}
            }
        }
    }

    pub fn has_greeted(&self) -> bool {
        self.stage != Stage::Greeting
    }

    pub fn is_working(&self) -> bool {
        self.stage == Stage::Working
    }

    pub fn is_cancelling(&self) -> bool {
        self.stage == Stage::Cancelling
    }

    /// Ends the turn, and then gives the agent `next_prompt`, if there is one.
    pub fn cancel(&mut self, next_prompt: Option<String>) {
        self.next_prompt = next_prompt;
        self.objections.clear();
        if self.is_working() {
            self.stage = Stage::Cancelling;
            let params = json!({"sessionId": self.session});
            self.send(
                json!({"jsonrpc": "2.0", "method": "session/cancel", "params": params}).to_string(),
            );
        }
    }

    pub fn take_notes(&mut self) -> Vec<String> {
        mem::take(&mut self.notes)
    }

    /// How the run ended, given what its process and its transcript say.
    pub fn ending(&self, seen: Ending, transcript: &Transcript) -> Ending {
        if let Some(fault) = &self.fault {
            return fault.clone();
        }
        let no_agent = |why: &str| {
            Ending::Unusable(format!(
                "Its command does not speak the Agent Client Protocol. It {why}"
            ))
        };
        match (self.stage, seen) {
            (Stage::Greeting, Ending::Crashed(why) | Ending::OverLimit(why)) => no_agent(&why),
            (Stage::Greeting, Ending::Exited) => no_agent("exited without an answer"),
            // The protocol gives its exit status no meaning.
            (Stage::Over, Ending::Crashed(_)) if transcript.ending().is_none() => Ending::Exited,
            (Stage::Opening | Stage::Working | Stage::Cancelling, Ending::Exited) => {
                Ending::Crashed("exited before the end of its turn".to_owned())
            }
            (_, seen) => seen,
        }
    }

    /// Every request gets an answer at once, or the agent would wait for ever.
    fn answer(&mut self, id: &RawValue, method: &str, params: Option<&RawValue>) {
        let answer = if method == "session/request_permission" {
            let decision = if self.is_cancelling() {
                permission::Decision::default()
            } else {
                permission::decide(params.map_or("", RawValue::get), self.referee)
            };
            if let Some(objection) = &decision.objection {
                self.notes.push(format!("The runner refused: {objection}"));
                self.objections.push(objection.clone());
                self.objections.truncate(MOST_OBJECTIONS);
            }
            format!(r#""result":{}"#, decision.result())
        } else {
            let error = json!({"code": METHOD_NOT_FOUND, "message": "This client does not offer that method"});
            format!(r#""error":{error}"#)
        };
        self.send(format!(r#"{{"jsonrpc":"2.0","id":{id},{answer}}}"#));
    }

    fn replied(&mut self, message: &Message, transcript: &mut Transcript) {
        let reply = message
            .result
            .and_then(|result| serde_json::from_str(result.get()).ok());
        let Reply {
            protocol_version,
            session_id,
        } = reply.unwrap_or_default();
        match self.stage {
            Stage::Greeting | Stage::Opening if message.error.is_some() => self.close(transcript),
            Stage::Greeting if protocol_version.as_ref().is_some_and(|it| *it != VERSION) => {
                self.fault = Some(Ending::Unusable(format!(
                    "It does not speak version {VERSION} of the Agent Client Protocol"
                )));
                self.close(transcript);
            }
            Stage::Greeting => {
                self.stage = Stage::Opening;
                let folder = self.referee.worktree.to_string_lossy();
                self.ask("session/new", json!({"cwd": folder, "mcpServers": []}));
            }
            Stage::Opening => match session_id {
                Some(session) => {
                    self.session = session;
                    self.go_on(transcript);
                }
                None => {
                    self.fault = Some(Ending::Crashed("opened no session".to_owned()));
                    self.close(transcript);
                }
            },
            Stage::Working => {
                let objections = mem::take(&mut self.objections);
                let gave_up = !objections.is_empty() && !self.referee.has_concluded();
                if gave_up && transcript.ending().is_none() && self.explanations < MOST_EXPLANATIONS
                {
                    self.explanations += 1;
                    self.next_prompt = Some(prompt::refused(&objections));
                }
                self.go_on(transcript);
            }
            Stage::Cancelling => {
                transcript.forgive_interruption();
                self.go_on(transcript);
            }
            Stage::Over => {}
        }
    }

    fn go_on(&mut self, transcript: &mut Transcript) {
        match self
            .next_prompt
            .take()
            .filter(|_| transcript.ending().is_none())
        {
            Some(text) => {
                self.stage = Stage::Working;
                let prompt = json!([{"type": "text", "text": text}]);
                self.ask(
                    "session/prompt",
                    json!({"sessionId": self.session, "prompt": prompt}),
                );
            }
            None => self.close(transcript),
        }
    }

    fn close(&mut self, transcript: &mut Transcript) {
        if self.has_greeted() {
            self.stage = Stage::Over;
        }
        transcript.finished = true;
        // Nobody listens once the program has ended.
        let _ = self.input.send(Input::Close);
    }

    fn ask(&mut self, method: &str, params: Value) {
        self.asked += 1;
        self.send(
            json!({"jsonrpc": "2.0", "id": self.asked, "method": method, "params": params})
                .to_string(),
        );
    }

    fn send(&self, line: String) {
        let _ = self.input.send(Input::Line(line));
    }
}
