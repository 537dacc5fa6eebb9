//! The runner's tools for its agents, which have no way to the record of their own.

use schemars::JsonSchema;
use scrumline_core::runs::{JobId, Question, Said};
use scrumline_core::{Key, Scope};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::steps::Runner;
use crate::{Effect, Tool};

/// For the runner: what the board knows of a story beyond its brief, for a prompt.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetStoryBackground {
    pub runner: Runner,
    pub sprint: String,
    pub key: Key,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct StoryBackground {
    /// From the item and its plan.
    pub board: String,
    /// What the last sprint left for this one.
    pub handoff: Option<String>,
    /// Who said no to a merge of it, and why.
    #[serde(default)]
    pub rejections: Vec<String>,
    /// The issue that it was adopted from.
    #[serde(default)]
    pub issue: Option<StoryIssue>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct StoryIssue {
    pub key: Key,
    pub url: Option<String>,
    /// Like `acme/web#12`, if it is an issue on GitHub, where a pull request can close it.
    pub github: Option<String>,
}

impl Tool for GetStoryBackground {
    const NAME: &str = "get_story_background";
    const EFFECT: Effect = Effect::Reads;
    const SCOPE: Scope = Scope::Write;
    type Output = StoryBackground;
}

/// For the runner: call a tool for one of its agents, under that agent's name and within its role.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CallForAgent {
    pub runner: Runner,
    pub agent: RunAgent,
    pub tool: String,
    /// That tool's input
    pub arguments: Value,
}

/// The record tells an agent's name, role and story from this.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunAgent {
    /// One that is at work in the runner's sprint.
    Job { sprint: String, id: JobId },
    /// The product owner, shaping stories for later sprints.
    Planner,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct AgentAnswer {
    /// That tool's answer.
    pub answer: Value,
    /// The result that the agent gave, if the call was a report or a review.
    pub said: Option<Said>,
    /// What it asked, if the call raised an impediment.
    pub question: Option<Question>,
}

impl Tool for CallForAgent {
    const NAME: &str = "call_for_agent";
    const EFFECT: Effect = Effect::Adds;
    const TAKES_A_NEW_TEAM: bool = true;
    type Output = AgentAnswer;
}
