//! People's sprints on a local project.

use schemars::JsonSchema;
use scrumline_core::{Key, Sprint};
use serde::{Deserialize, Serialize};

use super::values::{OrNone, When};
use crate::insight::TeamZone;
use crate::tool::{Effect, Tool};

/// Create a future sprint.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct CreateSprint {
    pub name: String,
    pub goal: Option<String>,
    /// When it is planned to start: a date, or an RFC 3339 time
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<OrNone<When>>,
    /// A date, an RFC 3339 time, or a length from its start such as "2 weeks"
    pub end: Option<OrNone<When>>,
}

/// Rename a sprint, or change its goal or its dates. Whatever is left out stays as it is.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct UpdateSprint {
    /// Default: the running sprint, or else the next
    pub sprint: Option<String>,
    pub name: Option<String>,
    /// A blank text clears it
    pub goal: Option<String>,
    /// Only until it has started. A date, an RFC 3339 time, or "none"
    pub start: Option<OrNone<When>>,
    /// Only until it has closed. Likewise, or a length from its start
    pub end: Option<OrNone<When>>,
}

/// Put items, and the open work below them, in a sprint.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct AddToSprint {
    pub keys: Vec<Key>,
    /// Default: the running sprint, or else the next
    pub sprint: Option<String>,
}

/// Start a sprint now.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct StartSprint {
    /// Default: the next
    pub sprint: Option<String>,
    /// A date, an RFC 3339 time, or a length; default as created, or two weeks
    pub end: Option<When>,
}

/// Close a running sprint, and carry its unfinished work over.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct CloseSprint {
    pub sprint: Option<String>,
    /// A sprint's name, or "backlog". Default: the next sprint if there is one
    pub to: Option<String>,
    /// Create the sprint that `to` names, if there is none
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub create: bool,
}

/// List the project's sprints, oldest first.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct ListSprints {}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Closed {
    #[serde(flatten)]
    pub sprint: Sprint,
    pub carried_over: Vec<Key>,
    /// `None` is the backlog.
    pub to: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Sprints {
    pub sprints: Vec<Sprint>,
    /// That of the team's calendar, in which their days were planned.
    pub time_zone: TeamZone,
}

impl Tool for CreateSprint {
    const NAME: &str = "create_sprint";
    const EFFECT: Effect = Effect::Sets;
    const COMMANDS: &[&str] = &["sprint create"];
    type Output = Sprint;
}

impl Tool for UpdateSprint {
    const NAME: &str = "update_sprint";
    const EFFECT: Effect = Effect::Overwrites;
    const COMMANDS: &[&str] = &["sprint edit"];
    type Output = Sprint;
}

impl Tool for AddToSprint {
    const NAME: &str = "add_to_sprint";
    const EFFECT: Effect = Effect::Sets;
    const COMMANDS: &[&str] = &["sprint add"];
    type Output = Sprint;
}

impl Tool for StartSprint {
    const NAME: &str = "start_sprint";
    const EFFECT: Effect = Effect::Sets;
    const COMMANDS: &[&str] = &["sprint start"];
    type Output = Sprint;
}

impl Tool for CloseSprint {
    const NAME: &str = "close_sprint";
    const EFFECT: Effect = Effect::Overwrites;
    const COMMANDS: &[&str] = &["sprint close"];
    type Output = Closed;
}

impl Tool for ListSprints {
    const NAME: &str = "list_sprints";
    const EFFECT: Effect = Effect::Reads;
    const COMMANDS: &[&str] = &["sprint list"];
    type Output = Sprints;
}
