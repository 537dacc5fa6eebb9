//! Pausing, resuming and stopping a team's runner, and stopping or retrying one of its stories.

use schemars::JsonSchema;
use scrumline_core::Key;
use scrumline_core::runs::{Order, Presence, Ruling, Timer};
use serde::{Deserialize, Serialize};

use super::rulings::Numbered;
use super::steps::Runner;
use crate::{Effect, Tool};

/// How often a runner says that it is alive. Each time is a write, which makes every open page look again.
pub const HEARTBEAT: Timer = Timer::seconds(10);

/// Let a team's runner start and merge nothing more until it is resumed. What is running goes on to its end.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PauseRunner {
    /// Where there are several
    pub team: Option<String>,
}

/// Have a team's runner end its agents, save their work, wrap its sprint and exit. It runs nothing until it is resumed.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StopRunner {
    /// Where there are several
    pub team: Option<String>,
}

/// Let a team's runner work again, after a pause or a stop.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ResumeRunner {
    /// Where there are several
    pub team: Option<String>,
}

/// Whether a team's runner is there, and what it has been told.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct RunnerStanding {
    pub team: String,
    pub presence: Presence,
    pub order: Option<Order>,
}

impl RunnerStanding {
    pub fn is_alive(&self) -> bool {
        self.presence == Presence::Alive
    }
}

impl Tool for PauseRunner {
    const NAME: &str = "pause_runner";
    const EFFECT: Effect = Effect::Sets;
    const COMMANDS: &[&str] = &["sprint pause"];
    type Output = RunnerStanding;
}

impl Tool for StopRunner {
    const NAME: &str = "stop_runner";
    const EFFECT: Effect = Effect::Sets;
    const COMMANDS: &[&str] = &["sprint stop"];
    type Output = RunnerStanding;
}

impl Tool for ResumeRunner {
    const NAME: &str = "resume_runner";
    const EFFECT: Effect = Effect::Sets;
    const COMMANDS: &[&str] = &["sprint resume"];
    type Output = RunnerStanding;
}

/// End the agent of one of the runner's stories, and hold the story until it is retried or answered. Its work is saved.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StopStory {
    pub key: Key,
}

/// Give a story that was stopped, is stuck or was dropped from the running sprint another try, as it is.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RetryStory {
    pub key: Key,
}

impl Tool for StopStory {
    const NAME: &str = "stop_story";
    const EFFECT: Effect = Effect::Sets;
    type Output = Numbered<Ruling>;
}

impl Tool for RetryStory {
    const NAME: &str = "retry_story";
    const EFFECT: Effect = Effect::Sets;
    const COMMANDS: &[&str] = &["sprint retry"];
    type Output = Numbered<Ruling>;
}

/// For the runner: say that it is alive, or that it is exiting.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoteRunner {
    pub runner: Runner,
    /// Why it is exiting, if it is
    pub exit: Option<String>,
}

impl Tool for NoteRunner {
    const NAME: &str = "note_runner";
    const EFFECT: Effect = Effect::Sets;
    const TAKES_A_NEW_TEAM: bool = true;
    type Output = RunnerStanding;
}
