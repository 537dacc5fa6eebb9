//! Figures in full, for charts and retrospectives.

use jiff::Timestamp;
use schemars::JsonSchema;
use scrumline_core::insight::{Figures, Metrics, Readiness, Retrospective, Risk};
use scrumline_core::message::Message;
use scrumline_core::standup::Health;
use serde::{Deserialize, Serialize};

use super::answer::Insight;
use super::figures::CountedSprint;
use crate::tool::{Effect, Load, Tool};

/// Every delivery figure with its series, for charts.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct GetMetrics {
    /// A past time, RFC 3339
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
}

impl Tool for GetMetrics {
    const NAME: &str = "get_metrics";
    const EFFECT: Effect = Effect::Reads;
    const COMMANDS: &[&str] = &["metrics"];
    const LOAD: Load = Load::Analysis;
    type Output = Insight<Metrics>;
}

/// Metrics, risks and the readiness of open releases, from one reading of the record.
/// Where there are several teams and none is named, it is the first one's.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct GetDashboard {}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Dashboard {
    pub metrics: Metrics,
    pub risks: Vec<Risk>,
    pub total_risks: usize,
    /// Those with open work in the team's projects, soonest first. Each is judged over all the teams that have it.
    pub releases: Vec<Readiness>,
    pub total_releases: usize,
    /// One for each of `releases`.
    pub release_figures: Vec<Figures>,
    /// Those that are running.
    pub sprints: Vec<CountedSprint>,
    pub flow: Figures,
    /// As the standup gives it, for a team that works without sprints.
    pub flow_health: Option<Health>,
}

impl Tool for GetDashboard {
    const NAME: &str = "get_dashboard";
    const EFFECT: Effect = Effect::Reads;
    const LOAD: Load = Load::Analysis;
    type Output = Insight<Dashboard>;
}

/// The facts of a running or closed sprint, for its review and retrospective.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct GetSprintReport {
    /// Default: the last one closed, or else the running one
    pub name: Option<String>,
    /// With no name, take the running one
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub running: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct SprintReview {
    #[serde(flatten)]
    pub facts: Retrospective,
    /// All of it as Markdown.
    pub text: String,
    /// The same, before it is rendered.
    pub chapters: Vec<Message>,
}

impl Tool for GetSprintReport {
    const NAME: &str = "get_sprint_report";
    const EFFECT: Effect = Effect::Reads;
    const LOAD: Load = Load::Analysis;
    type Output = Insight<SprintReview>;
}
