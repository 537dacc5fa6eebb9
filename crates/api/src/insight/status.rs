//! How far the record can be trusted just now.

use jiff::Timestamp;
use schemars::JsonSchema;
use scrumline_core::team::Unseen;
use scrumline_core::{Error, ProjectKey};
use serde::{Deserialize, Serialize};

use super::answer::Freshness;
use crate::tool::{Effect, Tool};

/// Say how fresh the record of a team, a project or all teams is, which of its syncs are failing, and what it lacks.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetRecordStatus {}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct RecordStatus {
    /// Of the mirror that is least fresh, if any project is a mirror.
    pub mirror: Option<Freshness>,
    /// The projects that are yet to be read from their sources.
    pub unread: Vec<ProjectKey>,
    pub failing_syncs: Vec<FailingSync>,
    /// What the team cannot see. Only where the call names one team, or its project.
    #[serde(default, skip_serializing_if = "Unseen::is_empty")]
    pub unseen: Unseen,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct FailingSync {
    pub project: ProjectKey,
    /// Every sync has failed from then on.
    #[schemars(with = "scrumline_core::schema::Time")]
    pub since: Timestamp,
    /// The latest one's.
    pub error: Error,
}

impl FailingSync {
    /// A sentence or two, which may hold the source's words.
    pub fn words(&self) -> String {
        format!(
            "The sync of {project} has been failing since {}: {}. Once that is mended, run `scrumline sync --project {project}`.",
            self.since.strftime("%-d %b %Y, %H:%M UTC"),
            self.error.message.trim_end_matches('.'),
            project = self.project
        )
    }
}

impl Tool for GetRecordStatus {
    const NAME: &str = "get_record_status";
    const EFFECT: Effect = Effect::Reads;
    type Output = RecordStatus;
}
