//! The loop for one question: a reply, its tools, their results, and again, within limits.

use std::time::{Duration, Instant};

use scrumline_api::ask::{Answer, Mode, Step};
use scrumline_api::{Extras, Progress};
use scrumline_core::audit::{AuditEntry, Outcome};
use scrumline_core::question::Intent;
use scrumline_core::{Code, Error, Result, text};
use scrumline_llm::{Call, Failure, Prompt, Reply, ToolResult, Turn};
use scrumline_store::audit_log::{self, RunId};
use serde::{Deserialize, Serialize};

use super::memory::Memory;
use super::model::{AgentModel, audit_entry};
use super::slip::Slip;
use super::toolbox::{Ran, Toolbox, Used};
use super::{prompt, reading, rules};
use crate::backlog::input;
use crate::gate::Admitted;
use crate::models;
use crate::session::Session;

const ASSESSMENT: &str =
    "How is delivery going? Give the sprint's health and the three biggest risks, with why.";
const LONGEST_QUESTION: usize = 2000;
/// How often a slip is put back to the model.
const MOST_SLIPS: usize = 2;
const MOST_ANSWER_TOKENS: usize = 700;

/// All that has been done for a question: enough for a later call to go on with it.
#[derive(Serialize, Deserialize)]
pub(super) struct Work {
    pub pauses_at_proposals: bool,
    /// Why the proposal that it stopped at could not be decided.
    pub problem_deciding: Option<String>,
    question: String,
    /// What the rules take it to ask.
    intent: Intent,
    toolbox: Toolbox,
    turns: Vec<Turn>,
    steps: Vec<Step>,
    notes: Vec<String>,
    slips: usize,
    /// Only the model's own time counts, not that of tools or of a person deciding.
    time_left: Duration,
    audited_as: Option<RunId>,
    unfinished: Option<Round>,
}

/// A reply that calls tools, and the results so far.
#[derive(Default, Serialize, Deserialize)]
struct Round {
    reply: Reply,
    results: Vec<ToolResult>,
    slip: Option<Slip>,
    /// The proposal that the next call has raised.
    awaited: Option<u32>,
}

pub(super) struct Inquiry<'a> {
    session: &'a mut Session,
    extras: Extras<'a>,
    model: &'a AgentModel,
    memory: &'a mut Memory,
    work: Work,
    audit_id: RunId,
    audit: AuditEntry,
}

pub(super) enum Ending {
    Answered(Box<Answer>),
    Paused { proposal: u32, work: Box<Work> },
}

/// Who gives the next reply.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Speaker {
    Model,
    /// The model, shown its results as plain text with no tools. Nothing less gets a small one out of a loop.
    ModelSummingUp,
    Rules,
}

/// What one reply led to.
enum Next {
    Stop(Stop),
    GoOn,
    Slipped(Slip),
}

enum Stop {
    Answer(String),
    Proposal(u32),
}

impl Work {
    /// With no question, a delivery assessment.
    pub fn new(
        session: &mut Session,
        question: Option<&str>,
        mode: Mode,
        memory: &Memory,
    ) -> Result<Self> {
        let question = question
            .filter(|question| !question.trim().is_empty())
            .unwrap_or(ASSESSMENT);
        let question = input::line("A question", question, LONGEST_QUESTION)?;
        let reading = reading::read(session, &question)?;
        let mut turns = memory.earlier.clone();
        turns.push(Turn::User(question.clone()));
        Ok(Self {
            pauses_at_proposals: false,
            problem_deciding: None,
            question,
            intent: reading.intent,
            toolbox: Toolbox::new(reading.project, reading.team, mode),
            turns,
            steps: Vec::new(),
            notes: Vec::new(),
            slips: 0,
            time_left: Duration::from_secs(session.workspace.settings.ask.timeout_seconds.into()),
            audited_as: None,
            unfinished: None,
        })
    }
}

impl<'a> Inquiry<'a> {
    pub fn open(
        session: &'a mut Admitted,
        model: &'a AgentModel,
        memory: &'a mut Memory,
        mut work: Work,
    ) -> Result<Self> {
        let new_entry = audit_entry(session, &model.choice, "It did not end");
        let audit_id = match work.audited_as {
            Some(id) => id,
            None => session
                .store
                .write(|tx| audit_log::record(tx, &new_entry))?,
        };
        work.audited_as = Some(audit_id);
        let audit = session
            .store
            .read(|tx| audit_log::get(tx, audit_id))?
            .unwrap_or(new_entry);
        Ok(Self {
            extras: session.extras,
            session,
            model,
            memory,
            work,
            audit_id,
            audit,
        })
    }

    /// A model that fails leaves a plain answer, not an error.
    pub fn run(mut self) -> Result<Ending> {
        let first = if self.model.client.is_some() {
            Speaker::Model
        } else {
            Speaker::Rules
        };
        let mut fallback = None;
        let stop = match self.converse(first) {
            Err(why) if first == Speaker::Model => {
                fallback = Some(why);
                self.converse(Speaker::Rules)
            }
            stop => stop,
        };
        match stop {
            Ok(Stop::Proposal(proposal)) => Ok(Ending::Paused {
                proposal,
                work: self.work.into(),
            }),
            Ok(Stop::Answer(text)) => Ok(Ending::Answered(self.finish(text, fallback)?.into())),
            Err(error) => {
                self.audit.detail = Some(error.message.clone());
                self.save_audit().and(Err(error))
            }
        }
    }

    fn finish(mut self, text: String, fallback: Option<Error>) -> Result<Answer> {
        self.audit.outcome = Outcome::Answered;
        self.audit.detail = fallback
            .as_ref()
            .map(|why| format!("Plain answer: {}", why.message));
        self.save_audit()?;
        let is_by_rules = self.model.client.is_none() || fallback.is_some();
        let understood =
            !(is_by_rules && matches!(self.work.intent, Intent::Unknown | Intent::Order));
        let answer = match &fallback {
            Some(why) => format!("{}, so this is the plain answer.\n\n{text}", why.message),
            None => text,
        };
        let Work {
            question,
            toolbox,
            steps,
            notes,
            ..
        } = self.work;
        self.memory.remember(question, &answer);
        Ok(Answer {
            answer,
            understood,
            notes: [toolbox.notes, notes].concat(),
            fallback,
            steps,
            proposals: toolbox.proposals,
            mode: toolbox.mode,
            model: self.audit.model,
            tokens: self.audit.tokens,
            cost: self.audit.cost,
        })
    }

    fn converse(&mut self, mut speaker: Speaker) -> Result<Stop> {
        loop {
            speaker = match self.take_turn(speaker)? {
                Next::Stop(stop) => return Ok(stop),
                _ if speaker == Speaker::Rules => Speaker::Rules,
                Next::GoOn => Speaker::Model,
                Next::Slipped(slip) if self.work.slips == MOST_SLIPS => {
                    return Err(self.stopped(Code::ModelFailed, slip.complaint()));
                }
                Next::Slipped(slip) => self.put_back(slip),
            };
        }
    }

    fn take_turn(&mut self, speaker: Speaker) -> Result<Next> {
        if let Some(round) = self.work.unfinished.take() {
            return self.use_tools(round, speaker);
        }
        match self.reply(speaker)? {
            Ok(reply) if reply.calls.is_empty() => self.conclude(reply, speaker),
            Ok(reply) => self.use_tools(
                Round {
                    reply,
                    ..Round::default()
                },
                speaker,
            ),
            Err(slip) => Ok(Next::Slipped(slip)),
        }
    }

    fn reply(&mut self, speaker: Speaker) -> Result<Result<Reply, Slip>> {
        let Work {
            question, toolbox, ..
        } = &self.work;
        let Some(client) = self
            .model
            .client
            .as_ref()
            .filter(|_| speaker != Speaker::Rules)
        else {
            return rules::reply(&self.work.intent, toolbox).map(Ok);
        };
        let (system, turns, tools) = if speaker == Speaker::ModelSummingUp {
            let mut turns = self.memory.earlier.clone();
            turns.push(prompt::summing_up(question, toolbox));
            (prompt::for_answering(), turns, Vec::new())
        } else {
            (
                prompt::for_working(toolbox.mode),
                self.work.turns.clone(),
                toolbox.specs(),
            )
        };
        let prompt = Prompt {
            system: &system,
            turns: &turns,
            tools: &tools,
            schema: None,
            most_tokens: MOST_ANSWER_TOKENS,
        };
        let workspace = &self.session.workspace;
        let most_tokens = workspace.settings.ask.max_tokens;
        if self.audit.tokens + prompt.estimated_tokens() > most_tokens {
            return Err(self.stopped(
                Code::OverLimit,
                &format!("reached its limit of {most_tokens} tokens"),
            ));
        }
        if self.work.time_left.is_zero() {
            return Err(Failure::TimedOut.error(&client.model));
        }
        let deadline = Instant::now() + self.work.time_left;
        let call = models::call(workspace, &mut self.session.store, client, prompt, deadline)?;
        self.work.time_left = deadline.saturating_duration_since(Instant::now());
        self.audit.add(call.step);
        if let Some(alert) = call.alert {
            self.work.notes.push(format!("{alert}."));
            self.audit.note = Some(alert);
        }
        self.save_audit()?;
        match call.reply {
            Ok(reply) => Ok(Ok(reply)),
            Err(Failure::Empty) => Ok(Err(Slip::NoAnswer)),
            Err(Failure::CutOff) => Ok(Err(Slip::CutOff)),
            Err(failure) => Err(failure.error(&client.model)),
        }
    }

    fn use_tools(&mut self, mut round: Round, speaker: Speaker) -> Result<Next> {
        while let Some(call) = round.reply.calls.get(round.results.len()).cloned() {
            let used = match round.awaited.take() {
                Some(id) => self.settle(&call, id),
                None => match self.run_tool(&call, speaker)? {
                    Ran::Finished(used) => *used,
                    Ran::Proposed(id) if self.work.pauses_at_proposals => {
                        round.awaited = Some(id);
                        self.work.unfinished = Some(round);
                        return Ok(Next::Stop(Stop::Proposal(id)));
                    }
                    Ran::Proposed(id) => self.settle(&call, id),
                },
            };
            round.slip = round.slip.or(used.slip);
            round.results.push(self.record(call, used)?);
        }
        self.work
            .turns
            .extend([Turn::Assistant(round.reply), Turn::Results(round.results)]);
        Ok(round.slip.map_or(Next::GoOn, Next::Slipped))
    }

    fn run_tool(&mut self, call: &Call, speaker: Speaker) -> Result<Ran> {
        let most_steps = self.session.workspace.settings.ask.max_steps;
        if speaker != Speaker::Rules && self.work.steps.len() >= most_steps {
            let limit = text::count(most_steps, "step");
            return Err(self.stopped(Code::OverLimit, &format!("reached its limit of {limit}")));
        }
        Ok(self
            .work
            .toolbox
            .run(self.session, self.model.audience, call))
    }

    fn settle(&mut self, call: &Call, proposal: u32) -> Used {
        let problem = self.work.problem_deciding.take();
        self.work
            .toolbox
            .settle(self.session, call, proposal, problem)
    }

    fn record(&mut self, call: Call, used: Used) -> Result<ToolResult> {
        let Used {
            step,
            entry,
            content,
            ..
        } = used;
        self.extras.tell(Progress::Step(step.clone()));
        self.audit.add(entry);
        self.save_audit()?;
        let is_error = step.error.is_some();
        if !is_error {
            self.memory.evidence.add(&content);
        }
        self.work.steps.push(step);
        Ok(ToolResult {
            call,
            content,
            is_error,
        })
    }

    fn conclude(&mut self, reply: Reply, speaker: Speaker) -> Result<Next> {
        if speaker == Speaker::Rules {
            return Ok(Next::Stop(Stop::Answer(reply.text)));
        }
        let Work {
            question, toolbox, ..
        } = &self.work;
        let evidence = &self.memory.evidence;
        let checked = self
            .session
            .store
            .read(|tx| evidence.check(tx, &toolbox.project, question, &reply.text))?;
        let has_words = checked.text.contains(char::is_alphabetic);
        // A model's server leaves a call that it cannot read in the text.
        let is_broken_call = checked.text.contains("<tool_call>");
        if !has_words || is_broken_call {
            return Ok(Next::Slipped(Slip::NoAnswer));
        }
        self.work.notes.extend(checked.notes);
        Ok(Next::Stop(Stop::Answer(checked.text)))
    }

    /// Tells the model of a slip, if no tool's result already has, and says how to ask it next.
    fn put_back(&mut self, slip: Slip) -> Speaker {
        self.work.slips += 1;
        if matches!(slip, Slip::NoAnswer | Slip::CutOff) {
            self.work.turns.push(Turn::User(prompt::try_again(slip)));
        }
        let is_stuck = matches!(slip, Slip::RepeatedCall | Slip::NoAnswer | Slip::CutOff);
        if is_stuck && self.work.toolbox.has_results() {
            Speaker::ModelSummingUp
        } else {
            Speaker::Model
        }
    }

    fn stopped(&self, code: Code, why: &str) -> Error {
        Error::failed(code, format!("{} {why}", self.model.choice))
            .hint("Ask something narrower, name a stronger model, or raise the limits in [ask]")
    }

    fn save_audit(&mut self) -> Result<()> {
        self.session
            .store
            .write(|tx| audit_log::update(tx, self.audit_id, &self.audit))
    }
}
