//! Mirrors of projects at their sources.

use schemars::JsonSchema;
use scrumline_core::{Error, ProjectKey};
use serde::{Deserialize, Serialize};

use crate::tool::{Effect, Load, Tool};
use crate::transfer::StatusAnswer;

/// Mirror projects from Jira, GitHub or Linear with their whole history: the one named, a team's, or all that the settings name. Later calls read only what changed.
/// It also reads the pull requests of the repositories that the settings name, for a local project too.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SyncProject {}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Synced {
    /// Of several projects, this names the first and counts them all.
    #[serde(flatten)]
    pub total: ProjectSynced,
    /// Each that was synced, where there were several to sync.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub projects: Vec<ProjectSynced>,
    /// The projects that could not be synced.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failures: Vec<ProjectFailure>,
    /// The boards and issues that could not be read. They may hold anyone's text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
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

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ProjectFailure {
    pub project: ProjectKey,
    pub error: Error,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ProjectSynced {
    pub project: ProjectKey,
    /// How many issues the mirror holds now.
    pub issues: usize,
    pub added: usize,
    pub updated: usize,
    /// Deleted, archived, moved away or forbidden since the last sync.
    pub gone: usize,
}

/// Say what the statuses of a GitHub Project mean, and learn which are still unexplained. The next sync goes by the answers.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExplainStatuses {
    /// They are remembered. With none, nothing changes.
    #[serde(default)]
    pub statuses: Vec<StatusAnswer>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct UnexplainedStatuses {
    /// Their names, which are anyone's text.
    pub unexplained: Vec<String>,
}

impl ProjectSynced {
    pub fn unchanged(project: ProjectKey, issues: usize) -> Self {
        Self {
            project,
            issues,
            added: 0,
            updated: 0,
            gone: 0,
        }
    }
}

impl Tool for SyncProject {
    const NAME: &str = "sync_project";
    const EFFECT: Effect = Effect::Sets;
    const TAKES_A_NEW_TEAM: bool = true;
    const COMMANDS: &[&str] = &["sync"];
    const LOAD: Load = Load::Outside;
    type Output = Synced;
}

impl Tool for ExplainStatuses {
    const NAME: &str = "explain_statuses";
    const EFFECT: Effect = Effect::Sets;
    const TAKES_A_NEW_TEAM: bool = true;
    const LOAD: Load = Load::Outside;
    type Output = UnexplainedStatuses;
}
