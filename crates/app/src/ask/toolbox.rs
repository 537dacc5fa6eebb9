//! Runs the tools that a model picks: the delivery set and a few more, through the gate, as an agent with the mode's scope.

use scrumline_api::ask::{Mode, Step, StepOutcome};
use scrumline_api::backlog::ListItems;
use scrumline_api::insight::{GetCut, GetRelease};
use scrumline_api::{Effect, Set, Tool};
use scrumline_core::audit;
use scrumline_core::proposal::{Proposal, Status};
use scrumline_core::{Actor, Code, Error, Key, ProjectKey, Result, Scope, text};
use scrumline_llm::{Call, ToolSpec};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::digest::digest;
use super::slip::Slip;
use crate::gate::Entry;
use crate::privacy::Audience;
use crate::session::Session;
use crate::{approvals, registry};

const AGENT: &str = "delivery-agent";
const LONGEST_PROBLEM: usize = 500;

#[derive(Serialize, Deserialize)]
pub(super) struct Toolbox {
    pub project: ProjectKey,
    /// The one that the question names.
    team: Option<String>,
    pub mode: Mode,
    /// Every call that was run, in order.
    pub outputs: Vec<Output>,
    pub proposals: Vec<Proposal>,
    /// What became of each write, whatever the model goes on to say about it.
    pub notes: Vec<String>,
    /// The outputs before this one are older than a write, so their calls may be repeated.
    fresh_from: usize,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Output {
    pub tool: String,
    pub arguments: Value,
    pub result: Result<Value>,
}

pub(super) enum Ran {
    Finished(Box<Used>),
    /// The call ends with [`Toolbox::settle`].
    Proposed(u32),
}

pub(super) struct Used {
    pub step: Step,
    /// For the audit, which holds nobody's text.
    pub entry: audit::Step,
    /// What the model is shown.
    pub content: String,
    pub slip: Option<Slip>,
}

/// The part of a write's answer that says it is only proposed.
#[derive(Deserialize)]
struct Proposed {
    proposal: Proposal,
}

impl Toolbox {
    pub fn new(project: ProjectKey, team: Option<String>, mode: Mode) -> Self {
        Self {
            project,
            team,
            mode,
            outputs: Vec::new(),
            proposals: Vec::new(),
            notes: Vec::new(),
            fresh_from: 0,
        }
    }

    pub fn specs(&self) -> Vec<ToolSpec> {
        let spec = |tool: &Entry| {
            let (description, parameters) = tool.definition_for_models();
            ToolSpec {
                name: tool.name,
                description,
                parameters,
            }
        };
        self.offered().map(spec).collect()
    }

    pub fn has_results(&self) -> bool {
        self.outputs.iter().any(|output| output.result.is_ok())
    }

    pub fn run(&mut self, session: &mut Session, audience: Audience, call: &Call) -> Ran {
        let Some(tool) = tool_of(call) else {
            let known = text::list(self.offered().map(|tool| tool.name));
            let unknown = Error::invalid(
                Code::UnknownTool,
                format!("There is no tool {}", text::quoted(&call.name)),
            )
            .hint(format!("Use one of {known}"));
            return Ran::Finished(Box::new(Used::failed(
                call,
                unknown,
                Some(Slip::UnknownTool),
            )));
        };
        if self.is_repeat(tool, call) {
            let repeat = Error::invalid(Code::RepeatedCall, "This call has been made already")
                .hint("Answer from its result");
            return Ran::Finished(Box::new(Used::failed(
                call,
                repeat,
                Some(Slip::RepeatedCall),
            )));
        }
        let result = self.through_gate(session, audience, tool, call);
        if tool.effect != Effect::Reads {
            match result.as_ref().map(Proposed::deserialize) {
                Ok(Ok(Proposed { proposal })) => return Ran::Proposed(proposal.id),
                Ok(Err(_)) => {}
                Err(error) => self.note_failed_write(tool, error),
            }
        }
        Ran::Finished(Box::new(self.finish(call, result, StepOutcome::Ok)))
    }

    /// Ends a call that raised a proposal, with what the record says has become of it.
    pub fn settle(
        &mut self,
        session: &mut Session,
        call: &Call,
        id: u32,
        problem_deciding: Option<String>,
    ) -> Used {
        let proposal = match approvals::find(session, id) {
            Ok(proposal) => proposal,
            Err(error) => return self.finish(call, Err(error), StepOutcome::Ok),
        };
        let status = proposal.status;
        let fate = match (status, problem_deciding) {
            (Status::Done, _) => "approved and done".to_owned(),
            (_, Some(problem)) => text::shorten(&problem, LONGEST_PROBLEM),
            (Status::Waiting, None) => {
                format!("not done. It waits for a person's approval as proposal {id}")
            }
            (Status::Unconfirmed | Status::Closed, None) => {
                "sent, with no word that it arrived".to_owned()
            }
            (_, None) => format!("{}, so nothing changed", status.as_str()),
        };
        let note = format!("{}: {fate}.", proposal.summary());
        if status == Status::Done {
            self.fresh_from = self.outputs.len();
        }
        self.proposals.push(proposal);
        self.note(note.clone());
        self.finish(
            call,
            Ok(json!({"outcome": note})),
            StepOutcome::Proposed(status),
        )
    }

    fn offered(&self) -> impl Iterator<Item = &'static Entry> {
        tools().filter(|tool| self.mode == Mode::Approve || tool.effect == Effect::Reads)
    }

    fn is_repeat(&self, tool: &Entry, call: &Call) -> bool {
        let from = if tool.effect == Effect::Reads {
            self.fresh_from
        } else {
            0
        };
        self.outputs[from..]
            .iter()
            .any(|earlier| earlier.tool == call.name && earlier.arguments == call.arguments)
    }

    fn through_gate(
        &self,
        session: &mut Session,
        audience: Audience,
        tool: &Entry,
        call: &Call,
    ) -> Result<Value> {
        if !call.arguments.is_object() {
            return Err(Error::invalid(
                Code::BadArguments,
                format!("The arguments for {} are not a JSON object", tool.name),
            ));
        }
        let named = call.arguments["key"]
            .as_str()
            .and_then(|name| session.key_of(name).ok());
        let project = named.map_or_else(|| self.project.clone(), |key| key.project());
        session.store.read(|tx| audience.admit(tx, &project))?;
        let scope = match self.mode {
            Mode::Read => Scope::Read,
            Mode::Approve => Scope::Propose,
        };
        let mut arguments = call.arguments.clone();
        let has_reason = arguments["reason"]
            .as_str()
            .is_some_and(|it| !it.trim().is_empty());
        if tool.effect != Effect::Reads && !has_reason {
            arguments["reason"] =
                format!("It came of a request by {}", session.caller.actor.name).into();
        }
        let agent = session.caller.acting_as(Actor::agent(AGENT), scope);
        let asker = std::mem::replace(&mut session.caller, agent);
        let askers_audience = std::mem::replace(&mut session.audience, audience);
        let askers_project = session.project.clone();
        let askers_team = session.team.clone();
        session.team = self.team.clone().or(askers_team.clone());
        let output = tool.call(session, arguments);
        session.project = askers_project;
        session.team = askers_team;
        session.caller = asker;
        session.audience = askers_audience;
        let is_offered = |name: &str| self.offered().any(|tool| tool.name == name);
        output.map_err(|error| crate::hints::for_tool_caller(tool, error, is_offered))
    }

    fn finish(&mut self, call: &Call, result: Result<Value>, if_ok: StepOutcome) -> Used {
        let used = match &result {
            Ok(output) => Used::new(call, digest(output).to_string(), if_ok),
            Err(error) => Used::failed(
                call,
                error.clone(),
                (error.code == Code::BadArguments).then_some(Slip::BadArguments),
            ),
        };
        self.outputs.push(Output {
            tool: call.name.clone(),
            arguments: call.arguments.clone(),
            result,
        });
        used
    }

    fn note_failed_write(&mut self, tool: &Entry, error: &Error) {
        self.note(match (error.code, self.mode) {
            (Code::ReadOnly, Mode::Read) => format!(
                "{} was denied, and nothing changed: this is read mode.",
                tool.name
            ),
            _ => format!("{} changed nothing. {}.", tool.name, error.message),
        });
    }

    fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

impl Used {
    fn new(call: &Call, content: String, outcome: StepOutcome) -> Self {
        Self {
            step: Step {
                tool: text::shorten(&call.name, 60),
                arguments: call.arguments.clone(),
                outcome,
                error: None,
            },
            entry: audit::Step::Tool {
                tool: tool_of(call).map_or("unknown", |tool| tool.name).to_owned(),
                key: call.arguments["key"]
                    .as_str()
                    .and_then(|key| key.parse::<Key>().ok()),
                outcome: outcome.to_string(),
            },
            content,
            slip: None,
        }
    }

    fn failed(call: &Call, error: Error, slip: Option<Slip>) -> Self {
        let content = json!({"error": error.to_string()}).to_string();
        let mut used = Self::new(call, content, StepOutcome::Failed(error.code));
        used.step.error = Some(error.message);
        Self { slip, ..used }
    }
}

/// A write is found in read mode too, where it is not offered, so that the gate denies it and a note says so.
fn tool_of(call: &Call) -> Option<&'static Entry> {
    tools().find(|tool| tool.name == call.name)
}

fn tools() -> impl Iterator<Item = &'static Entry> {
    let more = [GetRelease::NAME, GetCut::NAME, ListItems::NAME];
    registry::in_sets(&[Set::Delivery]).chain(more.into_iter().filter_map(registry::named))
}
