//! Answers what one agent sends through its channel. The record decides what its role allows.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use scrumline_api::runs::agents::{CallForAgent, RunAgent};
use scrumline_core::runs::{Question, Said};
use scrumline_core::{Code, Error, Result};
use serde_json::Value;

use super::hook::{HOOK, Referee, ToolUse};
use crate::team::Team;

/// What one run may send, apart from its hook's questions. The least that a call costs bounds their number.
const MOST_BYTES: usize = 8 << 20;
const LEAST_COST: usize = MOST_BYTES / 1000;

pub(super) struct AgentCalls<'a> {
    /// The agent's last report or verdict.
    pub said: Option<Said>,
    pub question: Option<Question>,
    team: &'a Team,
    agent: RunAgent,
    referee: &'a Referee<'a>,
    received: usize,
}

/// When an agent's last call was answered. `None` while one waits for the record, which is not the agent's silence.
pub(super) struct LastCall(Mutex<Option<Instant>>);

impl<'a> AgentCalls<'a> {
    pub fn new(team: &'a Team, agent: RunAgent, referee: &'a Referee<'a>) -> Self {
        Self {
            said: None,
            question: None,
            team,
            agent,
            referee,
            received: 0,
        }
    }

    pub fn answer(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        if tool == HOOK {
            return self.judge_tool_use(arguments).map(|()| Value::Null);
        }
        self.received += arguments.to_string().len().max(LEAST_COST);
        if self.received > MOST_BYTES {
            return Err(Error::refused(
                Code::TooManyCalls,
                "A run may make 1,000 calls, with 8 MiB in all",
            )
            .hint("Stop here; the runner keeps what is in your folder"));
        }
        let answered = self.team.record.call(CallForAgent {
            runner: self.team.runner(),
            agent: self.agent.clone(),
            tool: tool.to_owned(),
            arguments,
        })?;
        if let Some(said) = answered.said {
            self.said = Some(said);
        }
        if let Some(question) = answered.question {
            self.question = Some(Question {
                paths: self.referee.wanted(),
                ..question
            });
        }
        if self.said.is_some() || self.question.is_some() {
            self.referee.conclude();
        }
        Ok(answered.answer)
    }

    fn judge_tool_use(&self, arguments: Value) -> Result<()> {
        let tool_use: ToolUse = serde_json::from_value(arguments).map_err(|error| {
            Error::invalid(Code::BadArguments, format!("Bad arguments: {error}"))
                .hint("Send the tool's name and input")
        })?;
        match self.referee.objection(&tool_use) {
            Some(objection) => Err(Error::refused(Code::NotAllowed, objection)),
            None => Ok(()),
        }
    }
}

impl LastCall {
    pub fn now() -> Self {
        Self(Mutex::new(Some(Instant::now())))
    }

    pub fn set(&self, answered: Option<Instant>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = answered;
    }

    pub fn elapsed(&self) -> Duration {
        let answered = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        answered.map_or(Duration::ZERO, |at| at.elapsed())
    }
}
