//! Which teams there are.

use schemars::JsonSchema;
use scrumline_core::ProjectKey;
use scrumline_core::team::{BoardId, Unseen};
use serde::{Deserialize, Serialize};

use crate::tool::{Effect, Tool};

/// List the teams that were found or named, with what each cannot see, and settings that would name them.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListTeams {}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Teams {
    pub teams: Vec<TeamView>,
    /// All that answers about these teams cannot see, and how to add it.
    #[serde(default, skip_serializing_if = "Unseen::is_empty")]
    pub unseen: Unseen,
    /// For scrumline.toml: an entry for each board that has none, with all the projects that it shows.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub settings: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct TeamView {
    /// What `--team` takes.
    pub name: String,
    /// It has an entry in the settings.
    pub named: bool,
    /// Its board's name.
    pub board: Option<String>,
    pub board_id: Option<BoardId>,
    /// Those that are read for it, beginning with its own.
    pub projects: Vec<ProjectKey>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    /// It works without sprints.
    pub kanban: bool,
    pub running_sprints: Vec<String>,
    /// What answers about this team cannot see.
    #[serde(default, skip_serializing_if = "Unseen::is_empty")]
    pub unseen: Unseen,
}

impl Tool for ListTeams {
    const NAME: &str = "list_teams";
    const EFFECT: Effect = Effect::Reads;
    const COMMANDS: &[&str] = &["teams"];
    type Output = Teams;
}
