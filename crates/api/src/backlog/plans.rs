//! Following a plan, and finishing it.

use jiff::Timestamp;
use schemars::JsonSchema;
use scrumline_core::work::ReportStatus;
use scrumline_core::{ActorKind, Category, Key};
use serde::{Deserialize, Serialize};

use super::views::ItemView;
use crate::set::Set;
use crate::tool::{Effect, Tool};

/// Waves, states, owners, commits and review rounds of the plan that holds this key.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct PlanStatus {
    pub key: Key,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PlanOverview {
    pub feature: PlanItem,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
    /// When the status line was last confirmed.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<scrumline_core::schema::Time>")]
    pub status_at: Option<Timestamp>,
    /// The first wave with a Story still open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub current_wave: Option<u32>,
    pub waves: Vec<WaveStatus>,
    /// Work added directly under the Feature.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub extras: Vec<PlanItem>,
    /// The open Stories, or else the Feature, in which all is finished.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ready_to_close: Vec<Key>,
    /// What was learned, once the Feature is finished.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lessons: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct WaveStatus {
    pub wave: u32,
    pub stories: Vec<StoryStatus>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct StoryStatus {
    #[serde(flatten)]
    pub story: PlanItem,
    pub tasks: Vec<PlanItem>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PlanItem {
    pub key: Key,
    pub title: String,
    pub state: String,
    pub category: Category,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flagged: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assignee: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assignee_kind: Option<ActorKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<scrumline_core::schema::Time>")]
    pub started: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<scrumline_core::schema::Time>")]
    pub finished: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reported: Option<ReportStatus>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commits: Vec<String>,
    pub review_rounds: usize,
    /// Who gave its latest review.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reviewer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_over_from: Option<Key>,
}

impl Tool for PlanStatus {
    const NAME: &str = "plan_status";
    const EFFECT: Effect = Effect::Reads;
    const SETS: &[Set] = &[Set::Work, Set::Plan];
    const COMMANDS: &[&str] = &["plan status"];
    type Output = PlanOverview;
}

/// The latest plans, newest first.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct ListPlans {}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Plans {
    pub plans: Vec<PlanOverview>,
}

impl Tool for ListPlans {
    const NAME: &str = "list_plans";
    const EFFECT: Effect = Effect::Reads;
    type Output = Plans;
}

/// Set or confirm a Feature's one-line status.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct SetStatus {
    pub key: Key,
    pub status: String,
}

impl Tool for SetStatus {
    const NAME: &str = "set_status";
    const EFFECT: Effect = Effect::Adds;
    const SETS: &[Set] = &[Set::Plan];
    const COMMANDS: &[&str] = &["plan set-status"];
    type Output = ItemView;
}

/// Close a Feature whose Stories are finished, and record what was learned.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct FinishFeature {
    pub key: Key,
    /// How the result meets the goal
    pub summary: Option<String>,
    /// What the next plan should do differently
    #[serde(default)]
    pub lessons: Vec<String>,
}

impl Tool for FinishFeature {
    const NAME: &str = "finish_feature";
    const EFFECT: Effect = Effect::Sets;
    const SETS: &[Set] = &[Set::Plan];
    const COMMANDS: &[&str] = &["plan finish"];
    type Output = ItemView;
}
