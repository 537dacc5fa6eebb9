//! `scrumline.toml`. Unknown keys are refused, so that a misspelt setting is not silently ignored.

mod board;
mod calendar;
mod runner;
mod server;

use std::collections::BTreeMap;
use std::path::Path;

use scrumline_core::blocker::BlockerRules;
use scrumline_core::workflow::Workflows;
use scrumline_core::{Error, ProjectKey, Result};
use scrumline_llm::{Choice, Model, Options};
use serde::Deserialize;

pub use self::board::{BoardSettings, Length};
pub use self::calendar::CalendarSettings;
pub use self::runner::{AgentSettings, Product, RepositorySettings, RunnerSettings};
pub use self::server::{Cron, PublicUrl, ScheduleSettings, ServerSettings};
use crate::models::Budget;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub project: Option<ProjectKey>,
    pub calendar: CalendarSettings,
    pub people: BTreeMap<String, Person>,
    pub blockers: BlockerRules,
    pub board: BoardSettings,
    pub states: Workflows,
    pub server: ServerSettings,
    pub schedule: ScheduleSettings,
    pub jira: scrumline_jira::Settings,
    pub standup: StandupSettings,
    pub runner: RunnerSettings,
    pub repositories: BTreeMap<String, RepositorySettings>,
    pub ask: AskSettings,
    pub budget: Budget,
    pub models: BTreeMap<Model, Options>,
}

/// A person's ids in other services.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Person {
    pub jira: Option<String>,
    pub slack: Option<String>,
    pub teams: Option<String>,
    pub discord: Option<String>,
    pub mattermost: Option<String>,
    pub google_chat: Option<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StandupSettings {
    /// Which service to post to, where several are set up.
    pub chat: Option<String>,
    /// The channel for Slack's bot token.
    pub channel: Option<String>,
    pub model: Choice,
    /// How long the model may take, before the plain report goes out.
    pub timeout_seconds: u32,
}

/// The model of `ask`, and its limits for one question.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AskSettings {
    pub model: Choice,
    pub max_steps: usize,
    pub max_tokens: usize,
    pub timeout_seconds: u32,
}

impl Default for StandupSettings {
    fn default() -> Self {
        Self { chat: None, channel: None, model: Choice::Rules, timeout_seconds: 25 }
    }
}

impl Default for AskSettings {
    fn default() -> Self {
        Self { model: Choice::Rules, max_steps: 10, max_tokens: 60_000, timeout_seconds: 180 }
    }
}

impl Settings {
    /// The defaults, if there is no such file.
    pub fn read(file: &Path) -> Result<Self> {
        let bad = |problem: String| {
            Error::invalid("bad_settings", format!("{}: {problem}", file.display()))
                .hint("Mend the file; docs/settings.md lists every setting")
        };
        let text = match std::fs::read_to_string(file) {
            Ok(text) => text,
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Self::default()),
            Err(error) => return Err(bad(error.to_string())),
        };
        // The parser's own report quotes the line, which may be a secret put in the wrong place.
        let settings: Self = toml::from_str(&text).map_err(|error| bad(with_line(&error, &text)))?;
        let BlockerRules { stale_hours, critical_hours, .. } = settings.blockers;
        if stale_hours == 0 || stale_hours > critical_hours {
            return Err(bad(format!(
                "[blockers] hours must rise from 0 to stale_hours ({stale_hours}) to critical_hours ({critical_hours})"
            )));
        }
        if let Some(fault) = settings.runner.fault() {
            return Err(bad(fault.to_owned()));
        }
        Ok(settings)
    }
}

/// A TOML error as "line 3: …".
pub(crate) fn with_line(error: &toml::de::Error, text: &str) -> String {
    let line = error.span().map(|span| text.bytes().take(span.start).filter(|byte| *byte == b'\n').count() + 1);
    line.map_or_else(|| error.message().to_owned(), |line| format!("line {line}: {}", error.message()))
}
