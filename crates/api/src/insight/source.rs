//! What a project's answers rest on, so that a caller can sync first.

use jiff::Timestamp;
use schemars::JsonSchema;
use scrumline_core::{ProjectKey, SourceName};
use serde::{Deserialize, Serialize};

use super::answer::Freshness;
use crate::tool::{Effect, Tool};

/// Say where the project comes from, and whether it is worth a sync before figures are read from it.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GetSource {
    /// The past time that the figures are for, RFC 3339
    #[schemars(with = "Option<String>")]
    pub at: Option<Timestamp>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Source {
    pub project: ProjectKey,
    /// What it is a mirror of, or will be after its first sync. Null for a project that is kept here.
    pub source: Option<SourceName>,
    pub mirror: Option<Freshness>,
    /// Null unless that source is set up and this caller may sync.
    pub sync: Option<SyncNeed>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SyncNeed {
    /// It was synced a short while ago.
    Fresh,
    /// It can answer, but from old news.
    Update,
    /// It has never been read whole.
    First,
}

impl Tool for GetSource {
    const NAME: &str = "get_source";
    const EFFECT: Effect = Effect::Reads;
    const TAKES_A_NEW_TEAM: bool = true;
    type Output = Source;
}
