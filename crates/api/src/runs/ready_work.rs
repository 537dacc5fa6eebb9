//! The work that `sprint go` takes straight from the backlog.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use scrumline_core::{Key, Points, ProjectKey};
use serde::{Deserialize, Serialize};

use super::planning::Unready;
use crate::{Effect, Load, Tool};

/// What `sprint go` would give to agents, in order. Commits nothing, and needs no repository to be set up.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct GetWorkForAgents {
    /// Only these items, and those below them. Default: all
    pub only: Vec<Key>,
}

impl Tool for GetWorkForAgents {
    const NAME: &str = "get_work_for_agents";
    const EFFECT: Effect = Effect::Reads;
    const TAKES_A_NEW_TEAM: bool = true;
    const COMMANDS: &[&str] = &["sprint go"];
    const LOAD: Load = Load::Analysis;
    type Output = WorkForAgents;
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct WorkForAgents {
    /// The stories of the backlogs that are committed already, which run first.
    pub committed: Vec<Key>,
    /// Those of the first twelve sprints.
    pub stories: Vec<StoryForAgents>,
    /// How many sprints they fill, at the team's velocity.
    pub sprints: usize,
    /// How many more would follow, in later sprints or once they are unblocked.
    pub later: usize,
    /// The highest-ranked items that agents cannot take as they are.
    pub left_out: Vec<Unready>,
    /// What the team's last sprint left unfinished. Absent if none has run.
    pub unfinished: Option<Vec<Key>>,
    /// The names of the repositories in the settings beside the store.
    pub repositories: Vec<String>,
    /// The mirrors whose ready issues would be adopted too, each with its `adopt_label`.
    pub to_adopt: BTreeMap<ProjectKey, String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct StoryForAgents {
    pub key: Key,
    pub title: String,
    pub points: Points,
    /// False where it has no points, and is given the usual number.
    pub is_sized: bool,
}

/// Which items are taken as they are, whether shaped or not.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkToTake {
    /// Only these items, and those below them. Empty: all
    pub only: Vec<Key>,
    /// Also those with no points
    pub unsized_too: bool,
}
