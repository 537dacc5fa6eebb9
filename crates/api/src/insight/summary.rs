//! The state of delivery in few bytes, for agents and models.

use jiff::civil::Date;
use schemars::JsonSchema;
use scrumline_core::Key;
use scrumline_core::insight::{Call, Percentiles, Unit};
use serde::{Deserialize, Serialize};

use super::answer::Insight;
use crate::set::Set;
use crate::tool::{Effect, Load, Tool};

/// Start here: sprint health, velocity, flow, blocked and overdue work.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct GetDeliveryMetrics {
    pub team: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct DeliverySummary {
    pub running_sprints: usize,
    /// Those least likely to deliver.
    pub sprints: Vec<SprintSummary>,
    /// This and the next two are one team's, and so are empty in an answer about several.
    pub velocity: VelocitySummary,
    pub items_per_week: Option<f64>,
    pub cycle_time_days: Option<Percentiles>,
    pub open: usize,
    pub in_progress: usize,
    pub blocked: Sample,
    /// Started, with no recent activity.
    pub silent: Sample,
    pub overdue: Sample,
    pub incidents_and_top_bugs: Sample,
    pub risks: Sample,
    /// In an answer about several teams, the pace of as many as there is room for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paces: Vec<TeamPace>,
    /// What there was no room for, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_out: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct TeamPace {
    pub team: String,
    pub unit: Unit,
    pub velocity: Option<f64>,
    pub items_per_week: Option<f64>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct SprintSummary {
    pub name: String,
    /// Whose it is, in an answer about several teams.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
    #[schemars(with = "Option<scrumline_core::schema::Day>")]
    pub ends: Option<Date>,
    pub unit: Unit,
    pub done: f64,
    pub in_progress: f64,
    pub not_started: f64,
    /// Joined after the start.
    pub added: f64,
    #[serde(flatten)]
    pub outlook: Option<SprintOutlook>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct SprintOutlook {
    pub call: Call,
    /// That all it finishes, work added later included, comes to 80% or more of what it holds now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probability: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_share: Option<f64>,
    pub reason: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct VelocitySummary {
    pub unit: Unit,
    pub average: Option<f64>,
    pub carry_over: Option<f64>,
    /// Oldest first.
    pub done_by_sprint: Vec<f64>,
}

/// A count, and the worst of what it counts.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Sample {
    pub count: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub top: Vec<Key>,
}

impl Tool for GetDeliveryMetrics {
    const NAME: &str = "get_delivery_metrics";
    const EFFECT: Effect = Effect::Reads;
    const SETS: &[Set] = &[Set::Delivery];
    const LOAD: Load = Load::Analysis;
    type Output = Insight<DeliverySummary>;
}
