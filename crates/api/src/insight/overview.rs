//! How every team stands, in a few lines each.

use jiff::Timestamp;
use schemars::JsonSchema;
use scrumline_core::ProjectKey;
use scrumline_core::insight::{Risk, TeamWait};
use scrumline_core::standup::Health;
use scrumline_core::team::Unseen;
use serde::{Deserialize, Serialize};

use super::answer::Freshness;
use super::status::FailingSync;
use crate::tool::{Effect, Load, Tool};

/// Each team's health, its biggest risk, and what it waits for from other teams.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct GetTeamOverview {}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct TeamOverview {
    /// The time that it describes.
    #[schemars(with = "scrumline_core::schema::Time")]
    pub at: Timestamp,
    /// In order of name. Teams are never ranked.
    pub teams: Vec<TeamStanding>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct TeamStanding {
    pub name: String,
    /// Its home.
    pub project: ProjectKey,
    /// The sprint that its health is of: of several that are running, the one in most trouble.
    pub sprint: Option<String>,
    /// As its standup gives it.
    pub health: Health,
    pub top_risk: Option<Risk>,
    pub total_risks: usize,
    /// What its work under way waits for from others.
    pub waits: Vec<TeamWait>,
    /// Only for a mirror.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mirror: Option<Freshness>,
    /// Of its projects. With any, its figures may be old.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failing_syncs: Vec<FailingSync>,
    #[serde(default, skip_serializing_if = "Unseen::is_empty")]
    pub unseen: Unseen,
}

impl Tool for GetTeamOverview {
    const NAME: &str = "get_team_overview";
    const EFFECT: Effect = Effect::Reads;
    const LOAD: Load = Load::Analysis;
    type Output = TeamOverview;
}
