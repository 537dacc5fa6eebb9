//! What came of a sprint that the runner ran, and posting it to chat.

use jiff::Timestamp;
use schemars::JsonSchema;
use scrumline_core::runs::{
    Bill, Confinement, Flake, Impediment, Minutes, ObjectId, Phase, Revert, Ruling, Setback,
    Spending, Story, StoryOrigin, Tokens,
};
use scrumline_core::{Key, Points};
use serde::{Deserialize, Serialize};

use super::live::PullRequestLink;
use super::retro::FindingView;
use super::rulings::Numbered;
use crate::{Effect, Load, Set, Tool};

/// The report, retrospective and handoff of a runner's sprint.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct GetRunReport {
    /// Default: the last
    pub name: Option<String>,
}

impl Tool for GetRunReport {
    const NAME: &str = "get_run_report";
    const EFFECT: Effect = Effect::Reads;
    const SETS: &[Set] = &[Set::Sprint];
    const COMMANDS: &[&str] = &["sprint report"];
    type Output = SprintReport;
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct SprintReport {
    pub name: String,
    pub team: String,
    pub goal: String,
    pub phase: Phase,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub start: Timestamp,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub end: Timestamp,
    #[schemars(with = "Option<scrumline_core::schema::Time>")]
    pub wrapped: Option<Timestamp>,
    /// A rate limit or a halt cut it short, so it does not count towards velocity.
    pub paused: bool,
    pub committed: Tally,
    /// By their reviewers, whether merged or not, unless they have left the sprint.
    pub approved: Tally,
    pub merged: Tally,
    pub spillover: Tally,
    /// Merged points that were planned, and that rulings added.
    pub goal_points: Points,
    pub interrupt_points: Points,
    pub stories: Vec<StoryLine>,
    pub impediments: Vec<Numbered<Impediment>>,
    pub rulings: Vec<Numbered<Ruling>>,
    /// Merges that wait for a person now.
    pub approvals: Vec<Approval>,
    /// Stories whose pull requests were open when last looked for.
    pub pull_requests: Vec<Key>,
    /// Moves of the issues that merged stories were adopted from, which wait too.
    pub transitions: Vec<Approval>,
    pub minutes: Minutes,
    pub velocity: Option<Points>,
    pub tokens: Option<Tokens>,
    pub tokens_per_merged_point: Option<u64>,
    pub planning_tokens: Option<u64>,
    #[serde(default)]
    pub bill: Bill,
    /// With its planning.
    #[serde(default)]
    pub spending: Spending,
    pub reverts: Vec<Revert>,
    pub alarms: Vec<String>,
    /// Runs of the check that failed, where a later one passed on the same files.
    #[serde(default)]
    pub flakes: Vec<Flake>,
    pub findings: Vec<FindingView>,
    /// What the next sprint's agents are told of this one.
    pub handoff: Option<String>,
    /// How its agents and checks were confined. Absent for a sprint that has not run, or ran before 0.3.0.
    #[serde(default)]
    pub sandbox: Option<Confinement>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Tally {
    pub points: Points,
    pub keys: Vec<Key>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct StoryLine {
    pub key: Key,
    pub title: String,
    pub points: Points,
    pub origin: StoryOrigin,
    /// Where it stands, in a few words.
    pub standing: String,
    /// Why it is unfinished, where its standing does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    /// What cost it time, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub setbacks: Vec<Setback>,
    /// Its merge, or the work saved on its branch.
    pub commit: Option<ObjectId>,
    pub branch: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pull_request: Option<PullRequestLink>,
    /// Files that look like secrets, and so were not committed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub held_back: Vec<String>,
    /// Whether `retry_story` would give it another try.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub can_be_retried: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Approval {
    pub id: u32,
    pub key: Key,
}

impl<'a> FromIterator<&'a Story> for Tally {
    fn from_iter<I: IntoIterator<Item = &'a Story>>(stories: I) -> Self {
        let (points, keys): (Vec<Points>, _) = stories
            .into_iter()
            .map(|story| (story.points, story.key.clone()))
            .unzip();
        Self {
            points: points.into_iter().sum(),
            keys,
        }
    }
}

/// Post the report of a runner's sprint to chat.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PostRunReport {
    pub name: String,
}

/// Post one of the alarms of a runner's sprint to chat.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PostRunAlarm {
    pub sprint: String,
    /// As the sprint's report gives it
    pub alarm: String,
}

/// Say where the runner's reports and alarms would be posted. Refused if no chat is set up.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetRunChat {}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct RunChat {
    /// The channel's name.
    pub channel: String,
}

impl Tool for PostRunReport {
    const NAME: &str = "post_run_report";
    const EFFECT: Effect = Effect::Adds;
    const LOAD: Load = Load::Outside;
    type Output = RunChat;
}

impl Tool for PostRunAlarm {
    const NAME: &str = "post_run_alarm";
    const EFFECT: Effect = Effect::Adds;
    const TAKES_A_NEW_TEAM: bool = true;
    const LOAD: Load = Load::Outside;
    type Output = RunChat;
}

impl Tool for GetRunChat {
    const NAME: &str = "get_run_chat";
    const EFFECT: Effect = Effect::Reads;
    const TAKES_A_NEW_TEAM: bool = true;
    type Output = RunChat;
}
