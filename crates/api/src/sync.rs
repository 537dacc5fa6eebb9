//! Mirrors of Jira.

use schemars::JsonSchema;
use scrumline_core::{Error, ProjectKey};
use serde::{Deserialize, Serialize};

use crate::tool::{Effect, Load, Tool};

/// Mirror a Jira project with its whole history. Later calls read only what changed. For any project, it also
/// reads the pull requests of the repositories that the settings name.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SyncProject {}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Synced {
    pub project: ProjectKey,
    /// How many issues the mirror holds now.
    pub issues: usize,
    pub added: usize,
    pub updated: usize,
    /// Deleted, moved away or forbidden since the last sync.
    pub gone: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pull_requests: Vec<RepositoryRead>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct RepositoryRead {
    pub repository: String,
    /// How many pull requests were read: the open ones that name an item, and those that closed since the last time.
    pub read: usize,
    /// Why it was not read in full.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Error>,
}

impl Tool for SyncProject {
    const NAME: &str = "sync_project";
    const EFFECT: Effect = Effect::Sets;
    const COMMANDS: &[&str] = &["sync"];
    const LOAD: Load = Load::Outside;
    type Output = Synced;
}
