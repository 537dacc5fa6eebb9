//! What is learned from an agent's output, whichever product printed it.

use std::collections::{BTreeSet, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use jiff::Timestamp;
use scrumline_core::budget::Cost;
use scrumline_core::runs::{Bill, Tokens, Window, Windows};
use serde::de::DeserializeOwned;

use super::refusal::Refusal;
use crate::scheduler::Ending;

/// The parts of one message come within so many calls of each other, even among subagents.
pub(super) const RECENT_CALLS: usize = 256;

const MOST_OPEN_STEPS: usize = 256;
/// No run costs more, and sums of such figures can still be stored.
const MOST_DOLLARS: f64 = 1e6;

/// What a run's output has said so far.
#[derive(Debug, Default)]
pub(crate) struct Transcript {
    pub windows: Windows,
    /// How the run failed, in its own account.
    pub(super) failure: Option<Ending>,
    /// It has printed its last event, and should exit.
    pub finished: bool,
    /// It has been finished at some time, though a queued message may have set it going again.
    pub has_ended_a_turn: bool,
    /// The agent's id for its session, by which that is resumed. Codex's also names its session file.
    pub thread: Option<String>,
    /// How many commands and other tool calls have ended.
    pub steps_ended: u64,
    /// Hashes of the ids of those that have not.
    pub(super) open_steps: BTreeSet<u64>,
    /// Zero is what subscriptions say too, so it counts as unknown.
    pub(super) dollars: f64,
    /// The most tokens that the model's context has held, where the agent says.
    pub(super) context: u64,
    /// Its counts may leave out some of its model's calls.
    pub(super) may_undercount: bool,
    /// A running total, where the agent gives one.
    pub(super) total: Option<Tokens>,
    /// The latest model calls since that total, each with a hash of its id.
    pub(super) calls: VecDeque<(u64, Tokens)>,
}

impl Transcript {
    pub fn tokens(&self) -> Option<Tokens> {
        Tokens::total(
            self.calls
                .iter()
                .map(|(_, tokens)| Some(*tokens))
                .chain([self.total]),
        )
    }

    /// What its token limit is held against. A context was filled by tokens that were used.
    pub fn least_used(&self) -> u64 {
        self.tokens().map_or(0, Tokens::counted).max(self.context)
    }

    pub fn bill(&self) -> Bill {
        let dollars = (self.dollars > 0.0).then(|| Cost::from(self.dollars.min(MOST_DOLLARS)));
        Bill {
            dollars,
            unpriced_runs: dollars.is_none().into(),
            uncounted_runs: (self.may_undercount || self.tokens().is_none()).into(),
        }
    }

    pub fn is_in_a_step(&self) -> bool {
        !self.open_steps.is_empty()
    }

    /// What the runner cut short has neither ended nor failed. A refusal stands.
    pub fn forgive_interruption(&mut self) {
        self.finished = false;
        self.open_steps.clear();
        self.failure
            .take_if(|failure| matches!(failure, Ending::Crashed(_)));
    }

    /// The run's failure. A rate limit that names no end lasts until the full windows reset.
    pub fn ending(&self) -> Option<Ending> {
        let full = [self.windows.five_hour, self.windows.seven_day]
            .into_iter()
            .flatten()
            .filter(|window| window.used >= 1.0);
        match &self.failure {
            Some(Ending::RateLimited(None)) => {
                Some(Ending::RateLimited(full.map(|window| window.resets).max()))
            }
            other => other.clone(),
        }
    }

    /// A call that was counted already gets its newer figures.
    pub(super) fn count_call(&mut self, id: &str, tokens: Tokens) {
        let id = hash(id);
        self.calls.retain(|(known, _)| *known != id);
        self.calls.push_back((id, tokens));
        if self.calls.len() > RECENT_CALLS {
            self.total =
                Tokens::total([self.total, self.calls.pop_front().map(|(_, oldest)| oldest)]);
        }
    }

    pub(super) fn begin_step(&mut self, id: &str) {
        if self.open_steps.len() < MOST_OPEN_STEPS {
            self.open_steps.insert(hash(id));
        }
    }

    pub(super) fn end_step(&mut self, id: &str) {
        self.open_steps.remove(&hash(id));
        self.steps_ended += 1;
    }

    /// The id becomes an argument of a command, and a part of a file's name.
    pub(super) fn name_thread(&mut self, id: String) {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        if id.len() <= 200 && id.starts_with(char::is_alphanumeric) && id.chars().all(is_plain) {
            self.thread.get_or_insert(id);
        }
    }

    /// A failure that is no refusal is the run's own.
    pub(super) fn fail(&mut self, refusal: Option<Refusal>, message: &str) {
        let message = scrumline_core::text::shorten(message, 300);
        self.failure = Some(match (refusal, self.failure.take()) {
            (_, Some(limited @ Ending::RateLimited(_))) => limited,
            (Some(Refusal::RateLimit), _) => Ending::RateLimited(None),
            (Some(Refusal::SignedOut), _) => {
                Ending::Unusable(format!("It is not signed in: {message}"))
            }
            (Some(Refusal::Unpaid), _) => Ending::Unusable(format!(
                "It is out of credit, or its plan does not cover it: {message}"
            )),
            (None, _) => Ending::Crashed(format!("failed: {message}")),
        });
    }
}

fn hash(id: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(id)
}

pub(super) fn parse<T: DeserializeOwned>(line: &str) -> Option<T> {
    serde_json::from_str(line).ok()
}

pub(super) fn window(used: f64, resets: f64) -> Option<Window> {
    Some(Window {
        used: used.clamp(0.0, 1.0),
        resets: from_epoch(resets)?,
    })
}

pub(super) fn from_epoch(seconds: f64) -> Option<Timestamp> {
    Timestamp::from_second(seconds as i64).ok()
}
