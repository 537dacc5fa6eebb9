//! A job's log as people read it, whichever agent wrote it.

use schemars::JsonSchema;
use scrumline_core::runs::{Attempt, JobLog};
use serde::{Deserialize, Serialize};

use crate::{Effect, Tool};

/// Read a page of what an agent said and did, or of what a check printed.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetTranscript {
    pub sprint: String,
    pub job: u32,
    /// From 1. One beyond the last gives the last
    pub page: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct TranscriptPage {
    pub log: JobLog,
    /// Absent for a job of a version that kept none.
    pub attempt: Option<Attempt>,
    /// Whether its team's runner is alive. If not, a job that has no end is not running either.
    pub has_runner: bool,
    /// What the agent was told.
    pub prompt: Option<String>,
    pub entries: Vec<TranscriptEntry>,
    pub page: usize,
    pub pages: usize,
    /// The job wrote more than is kept.
    pub is_cut: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum TranscriptEntry {
    Said {
        text: String,
    },
    Thought {
        text: String,
    },
    /// A message to the agent while it ran.
    Told {
        text: String,
    },
    /// The use of a tool.
    Action(AgentAction),
    Error {
        text: String,
    },
    /// Lines that are no event of a known agent, as they are.
    Output {
        text: String,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct AgentAction {
    pub tool: String,
    /// The command, file or query.
    pub subject: String,
    /// The rest of what the tool was given.
    pub input: String,
    pub output: String,
    pub has_failed: bool,
}

impl Tool for GetTranscript {
    const NAME: &str = "get_transcript";
    const EFFECT: Effect = Effect::Reads;
    type Output = TranscriptPage;
}
