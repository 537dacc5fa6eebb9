//! What coding agents print, read for usage and limits. Only structured events count, never a model's prose.

mod claude;
mod codex;
mod opencode;

use std::collections::BTreeMap;

use jiff::Timestamp;
use scrumline_app::scrum::{Tokens, Windows};
use scrumline_app::settings::Product;

use crate::scheduler::Ending;

/// What a run's output has said so far.
#[derive(Debug, Default)]
pub struct Transcript {
    pub windows: Windows,
    /// How the run failed, in its own account.
    pub failure: Option<Ending>,
    /// It has printed its last event, and should exit.
    pub finished: bool,
    /// Codex's id for the run, which names its session file.
    pub thread: Option<String>,
    /// A running total, where the agent gives one.
    total: Option<Tokens>,
    /// Each model call since that total, by its id.
    calls: BTreeMap<String, Tokens>,
}

impl Transcript {
    /// Lines that are not known events are skipped.
    pub fn read(&mut self, product: Product, line: &str) {
        match product {
            Product::Claude => claude::read(self, line),
            Product::Codex => codex::read(self, line),
            Product::Opencode => opencode::read(self, line),
            Product::None => None,
        };
    }

    pub fn tokens(&self) -> Option<Tokens> {
        Tokens::total(self.calls.values().copied().map(Some).chain([self.total]))
    }

    /// The run's failure. A rate limit that names no end lasts until the full windows reset.
    pub fn ending(&self) -> Option<Ending> {
        let full =
            [self.windows.five_hour, self.windows.seven_day].into_iter().flatten().filter(|window| window.used >= 1.0);
        match &self.failure {
            Some(Ending::RateLimited(None)) => Some(Ending::RateLimited(full.map(|window| window.resets).max())),
            other => other.clone(),
        }
    }

    /// What an HTTP status from the model's service means for the run.
    fn fail(&mut self, status: Option<u16>, message: &str) {
        let message = scrumline_core::text::shorten(message, 300);
        self.failure = Some(match (status, self.failure.take()) {
            (_, Some(limited @ Ending::RateLimited(_))) => limited,
            (Some(429), _) => Ending::RateLimited(None),
            (Some(401 | 403), _) => Ending::Unusable(format!("An agent is not signed in: {message}")),
            _ => Ending::Crashed(format!("failed: {message}")),
        });
    }
}

fn from_epoch(seconds: f64) -> Option<Timestamp> {
    Timestamp::from_second(seconds as i64).ok()
}
