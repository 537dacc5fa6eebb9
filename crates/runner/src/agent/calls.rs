//! Answers what one agent sends through its channel. The record decides what its role allows.

use scrumline_api::runs::agents::{CallForAgent, RunAgent};
use scrumline_core::runs::{Question, Role, Said};
use scrumline_core::{Code, Error, Result};
use serde_json::Value;

use super::assignment::Assignment;
use super::hook::{HOOK, ToolUse};
use crate::team::Team;

/// What one run may send, apart from its hook's questions. The least that a call costs bounds their number.
const MOST_BYTES: usize = 8 << 20;
const LEAST_COST: usize = MOST_BYTES / 1000;
const MOST_WANTED: usize = 100;
const LONGEST_PATH: usize = 4096;

pub(super) struct AgentCalls<'a> {
    /// The agent's last report or verdict.
    pub said: Option<Said>,
    pub question: Option<Question>,
    team: &'a Team,
    agent: RunAgent,
    assignment: &'a Assignment<'a>,
    /// Paths that the hook refused, which a ruling on scope would allow.
    wanted: Vec<String>,
    received: usize,
}

impl<'a> AgentCalls<'a> {
    pub fn new(team: &'a Team, agent: RunAgent, assignment: &'a Assignment) -> Self {
        Self {
            said: None,
            question: None,
            team,
            agent,
            assignment,
            wanted: Vec::new(),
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
                paths: self.wanted.clone(),
                ..question
            });
        }
        Ok(answered.answer)
    }

    fn judge_tool_use(&mut self, arguments: Value) -> Result<()> {
        let tool_use: ToolUse = serde_json::from_value(arguments).map_err(|error| {
            Error::invalid(Code::BadArguments, format!("Bad arguments: {error}"))
                .hint("Send the tool's name and input")
        })?;
        let Assignment { role, card, .. } = *self.assignment;
        let folder = &self.assignment.access.worktree;
        let building = card.filter(|_| role == Role::Developer);
        let Some(objection) = tool_use.objection(building, folder) else {
            return Ok(());
        };
        let is_new = |path: &String| path.len() <= LONGEST_PATH && !self.wanted.contains(path);
        self.wanted.extend(tool_use.path_in(folder).filter(is_new));
        self.wanted.truncate(MOST_WANTED);
        Err(Error::refused(Code::NotAllowed, objection))
    }
}
