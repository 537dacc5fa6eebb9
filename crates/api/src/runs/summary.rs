//! What the runner has done over several sprints, for someone who was away.

use jiff::Timestamp;
use schemars::JsonSchema;
use scrumline_core::runs::{Impediment, Ruling, Spending};
use serde::{Deserialize, Serialize};

use super::report::{Approval, RunChat, StoryLine};
use super::rulings::Numbered;
use crate::{Effect, Load, Tool};

/// What the runner merged, what waits, what it asked and what it spent, across its sprints.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct GetRunSummary {
    /// Like 12h, yesterday or an RFC 3339 time. Default: since the runner last rested for three hours, at most a week
    pub since: Option<String>,
}

impl Tool for GetRunSummary {
    const NAME: &str = "get_run_summary";
    const EFFECT: Effect = Effect::Reads;
    const TAKES_A_NEW_TEAM: bool = true;
    const COMMANDS: &[&str] = &["sprint summary"];
    type Output = RunSummary;
}

/// Post the runner's summary to chat.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct PostRunSummary {
    /// As for get_run_summary
    pub since: Option<String>,
}

impl Tool for PostRunSummary {
    const NAME: &str = "post_run_summary";
    const EFFECT: Effect = Effect::Adds;
    const TAKES_A_NEW_TEAM: bool = true;
    const LOAD: Load = Load::Outside;
    type Output = RunChat;
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct RunSummary {
    #[schemars(with = "scrumline_core::schema::Time")]
    pub since: Timestamp,
    /// The same, as the team's clocks showed it.
    pub since_in_words: String,
    /// Their names, oldest first.
    pub sprints: Vec<String>,
    /// The names of those that have not wrapped.
    pub running: Vec<String>,
    /// The names of those among them whose runner is gone.
    pub abandoned: Vec<String>,
    /// There were more sprints than are read, and the earliest are left out.
    pub is_partial: bool,
    /// With the stories that closed without code.
    pub merged: Vec<StoryLine>,
    /// Begun and unfinished now, whenever they were begun.
    pub waiting: Vec<WaitingStory>,
    /// Moves of the issues that merged stories were adopted from, which wait for a yes.
    pub transitions: Vec<Approval>,
    /// Impediments that were raised in this time, and all that are still open.
    pub asked: Vec<AskedOfPeople>,
    /// Begun, and then taken out of a sprint.
    pub dropped: Vec<StoryLine>,
    pub alarms: Vec<String>,
    /// Of these sprints as wholes.
    pub spent: Spending,
    /// How long they ran.
    pub seconds: u64,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct WaitingStory {
    #[serde(flatten)]
    pub story: StoryLine,
    pub waits_for: Awaited,
    /// The id to approve or reject, where it waits for an approval.
    pub proposal: Option<u32>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "AwaitedByStory")]
pub enum Awaited {
    Approval,
    Ruling,
    PullRequest,
    /// It needs no person, and goes on in a sprint.
    Runner,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct AskedOfPeople {
    #[serde(flatten)]
    pub impediment: Numbered<Impediment>,
    pub ruling: Option<Ruling>,
}
