//! What is learned from an agent's output, whichever product printed it.

use std::collections::VecDeque;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use jiff::Timestamp;
use scrumline_core::runs::{Tokens, Window, Windows};
use serde::de::DeserializeOwned;

use super::refusal::Refusal;
use crate::scheduler::Ending;

/// The parts of one message come within so many calls of each other, even among subagents.
pub(super) const RECENT_CALLS: usize = 256;

/// What a run's output has said so far.
#[derive(Debug, Default)]
pub(crate) struct Transcript {
    pub windows: Windows,
    /// How the run failed, in its own account.
    pub(super) failure: Option<Ending>,
    /// It has printed its last event, and should exit.
    pub finished: bool,
    /// Codex's id for the run, which names its session file.
    pub thread: Option<String>,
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
        let id = BuildHasherDefault::<DefaultHasher>::default().hash_one(id);
        self.calls.retain(|(known, _)| *known != id);
        self.calls.push_back((id, tokens));
        if self.calls.len() > RECENT_CALLS {
            self.total =
                Tokens::total([self.total, self.calls.pop_front().map(|(_, oldest)| oldest)]);
        }
    }

    /// A failure that is no refusal is the run's own.
    pub(super) fn fail(&mut self, refusal: Option<Refusal>, message: &str) {
        let message = scrumline_core::text::shorten(message, 300);
        self.failure = Some(match (refusal, self.failure.take()) {
            (_, Some(limited @ Ending::RateLimited(_))) => limited,
            (Some(Refusal::RateLimit), _) => Ending::RateLimited(None),
            (Some(Refusal::SignedOut), _) => {
                Ending::Unusable(format!("An agent is not signed in: {message}"))
            }
            (Some(Refusal::Unpaid), _) => Ending::Unusable(format!(
                "An agent is out of credit, or its plan does not cover it: {message}"
            )),
            (None, _) => Ending::Crashed(format!("failed: {message}")),
        });
    }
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
