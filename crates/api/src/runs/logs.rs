//! The logs of the runner's jobs and the diffs of its stories: sending them, and reading them from any machine.

use schemars::JsonSchema;
use scrumline_core::Key;
use scrumline_core::runs::{Attempt, AttemptEnd, JobId, JobLog, LONGEST_PATCH, StoryDiff};
use serde::{Deserialize, Serialize};

use super::steps::Runner;
use crate::set::Set;
use crate::tool::{Effect, Tool};

/// List the logs of a runner's sprint.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ListJobLogs {
    pub key: Option<Key>,
    /// Default: the latest
    pub sprint: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct JobLogs {
    /// Oldest first.
    pub logs: Vec<JobLog>,
}

impl Tool for ListJobLogs {
    const NAME: &str = "list_job_logs";
    const EFFECT: Effect = Effect::Reads;
    const SETS: &[Set] = &[Set::Sprint];
    const COMMANDS: &[&str] = &["sprint log"];
    type Output = JobLogs;
}

/// Read a page of a job's log.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetJobLog {
    pub sprint: String,
    pub job: u32,
    /// In bytes
    #[serde(default)]
    pub from: usize,
    /// Its prompt instead
    #[serde(default)]
    pub prompt: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct LogPage {
    pub text: String,
    /// The `from` of the next page, if there is more.
    pub next: Option<usize>,
}

impl Tool for GetJobLog {
    const NAME: &str = "get_job_log";
    const EFFECT: Effect = Effect::Reads;
    const SETS: &[Set] = &[Set::Sprint];
    type Output = LogPage;
}

/// Read what a runner's story changes.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetStoryDiff {
    pub key: Key,
    /// Default: the latest
    pub commit: Option<String>,
}

impl Tool for GetStoryDiff {
    const NAME: &str = "get_story_diff";
    const EFFECT: Effect = Effect::Reads;
    const SETS: &[Set] = &[Set::Sprint];
    const COMMANDS: &[&str] = &["sprint diff"];
    type Output = StoryDiff;
}

/// A job, and the runner that runs it. Nobody else may say what it wrote.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunningJob {
    pub runner: Runner,
    pub sprint: String,
    pub id: JobId,
}

/// For the runner: begin the log of a running job, before its agent is told anything.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OpenJobLog {
    pub job: RunningJob,
}

/// For the runner: add to the log of a running job. With no text, it only says that the job is not silent.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AppendJobLog {
    pub job: RunningJob,
    /// The log's length so far, in bytes. If it has another, nothing is added
    pub from: usize,
    pub text: String,
    pub prompt: Option<String>,
}

/// For the runner: keep the diff that a running developer's job ends with.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PutStoryDiff {
    pub job: RunningJob,
    pub diff: StoryDiff,
}

/// How a job's log stands in the record.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct LogState {
    pub bytes: usize,
    /// Nothing more of this job is kept, and the runner should delete its own copy.
    pub is_erased: bool,
}

impl Tool for OpenJobLog {
    const NAME: &str = "open_job_log";
    const EFFECT: Effect = Effect::Sets;
    type Output = LogState;
}

impl Tool for AppendJobLog {
    const NAME: &str = "append_job_log";
    const EFFECT: Effect = Effect::Sets;
    type Output = LogState;
}

impl Tool for PutStoryDiff {
    const NAME: &str = "put_story_diff";
    const EFFECT: Effect = Effect::Sets;
    /// JSON may take six bytes for one of the patch, and the list of files comes with it.
    const LARGEST_INPUT: usize = 10 * LONGEST_PATCH;
    type Output = LogState;
}

/// For the runner: keep what came of a running agent or check.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EndAttempt {
    pub job: RunningJob,
    pub end: AttemptEnd,
}

impl Tool for EndAttempt {
    const NAME: &str = "end_attempt";
    const EFFECT: Effect = Effect::Sets;
    type Output = Attempt;
}
