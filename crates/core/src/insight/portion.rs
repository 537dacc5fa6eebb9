//! What a figure counts: which work, and which portion of it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Key, SprintId};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CountedWork {
    Sprint(SprintId),
    /// All that a team has open, and what it finished in the last twelve weeks.
    Flow,
    Epic(Key),
    Release(String),
}

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Portion {
    #[default]
    All,
    Done,
    /// Not done. Of a closed sprint, what it carried over.
    Open,
    InProgress,
    NotStarted,
    /// Of a sprint or the flow, the standup's blockers. Of a release, what holds it up.
    Blocked,
    /// What a sprint began with.
    Committed,
    /// The part of that which was done.
    CommittedDone,
    /// What joined a sprint after its start.
    Added,
    /// What a sprint began with, and was then taken out or dropped.
    Removed,
    /// Finished work that has a cycle time, since it was once in progress.
    Timed,
    /// The Epics and Features that group the work. No other portion counts them.
    Epics,
}

impl Portion {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}
