//! What is kept of a sprint's work beside its record: each job's log, and each story's diff.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::job_id::JobId;
use crate::Key;

/// How many of a team's sprints keep their logs and diffs.
pub const SPRINTS_OF_LOGS: usize = 24;
/// In bytes, as are those below.
pub const LONGEST_LOG: usize = 8 << 20;
/// Of a log that is sent in one call, and of a prompt.
pub const LONGEST_PIECE: usize = 256 << 10;
pub const LONGEST_PATCH: usize = 2 << 20;

/// The output of one agent or check.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct JobLog {
    pub sprint: String,
    pub job: JobId,
    /// The agent's role, or which check.
    pub what: String,
    pub key: Option<Key>,
    #[schemars(with = "crate::schema::Time")]
    pub started: Timestamp,
    /// When it last wrote anything.
    #[schemars(with = "crate::schema::Time")]
    pub heard: Timestamp,
    pub bytes: usize,
    /// It may have held restricted text, so it is empty.
    pub is_erased: bool,
}
