//! The shapes of GitLab's answers. Older servers lack many fields.

use jiff::Timestamp;
use scrumline_core::pull_request::{Account, Checks, Status};
use serde::Deserialize;

use crate::accounts::account;

#[derive(Deserialize, Default)]
pub(super) struct Settings {
    pub default_branch: Option<String>,
    pub merge_trains_enabled: Option<bool>,
    pub only_allow_merge_if_pipeline_succeeds: Option<bool>,
    pub squash_option: Option<String>,
    pub permissions: Option<Permissions>,
}

#[derive(Deserialize)]
pub(super) struct Permissions {
    pub project_access: Option<Member>,
    pub group_access: Option<Member>,
}

#[derive(Deserialize)]
pub(super) struct Member {
    access_level: u32,
}

#[derive(Deserialize)]
pub(super) struct MergeRequest {
    pub iid: u64,
    pub project_id: u64,
    pub source_project_id: Option<u64>,
    pub title: String,
    pub web_url: String,
    pub state: String,
    pub draft: Option<bool>,
    pub work_in_progress: Option<bool>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub merged_at: Option<Timestamp>,
    pub closed_at: Option<Timestamp>,
    pub source_branch: String,
    pub target_branch: String,
    pub sha: Option<String>,
    pub merge_commit_sha: Option<String>,
    pub squash_commit_sha: Option<String>,
    pub author: Option<User>,
    pub merge_user: Option<User>,
    pub merged_by: Option<User>,
    pub reviewers: Option<Vec<User>>,
    /// Lists lack it.
    pub head_pipeline: Option<Pipeline>,
    pub detailed_merge_status: Option<String>,
    pub merge_status: Option<String>,
    pub has_conflicts: Option<bool>,
    pub merge_when_pipeline_succeeds: Option<bool>,
    pub auto_merge_enabled: Option<bool>,
}

#[derive(Deserialize, Clone)]
pub(super) struct User {
    pub id: Option<u64>,
    pub username: String,
    pub bot: Option<bool>,
}

#[derive(Deserialize)]
pub(super) struct Pipeline {
    pub id: u64,
    pub status: String,
    pub sha: Option<String>,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub web_url: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Reviewer {
    pub user: User,
    pub state: Option<ReviewerState>,
    pub created_at: Option<Timestamp>,
}

#[derive(Deserialize, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub(super) enum ReviewerState {
    Reviewed,
    RequestedChanges,
    Approved,
    /// Not begun, begun, or approved and then taken back.
    #[serde(other)]
    Awaited,
}

#[derive(Deserialize)]
pub(super) struct Discussion {
    pub notes: Vec<Note>,
}

#[derive(Deserialize)]
pub(super) struct Note {
    pub id: u64,
    pub body: String,
    pub author: User,
    pub created_at: Timestamp,
    /// Written by GitLab, about something that the author did.
    #[serde(default)]
    pub system: bool,
    pub resolvable: Option<bool>,
    pub resolved: Option<bool>,
    pub position: Option<Position>,
}

#[derive(Deserialize)]
pub(super) struct Position {
    pub head_sha: Option<String>,
    pub new_path: Option<String>,
    pub new_line: Option<u64>,
}

impl Member {
    /// A Developer, or more.
    pub fn may_push(&self) -> bool {
        self.access_level >= 30
    }
}

impl MergeRequest {
    pub fn is_draft(&self) -> bool {
        self.draft.or(self.work_in_progress) == Some(true)
    }

    /// Just after a push, the pipeline is still the last commit's. One on a trial merge has that merge's commit.
    pub fn pipeline(&self) -> Option<&Pipeline> {
        self.head_pipeline.as_ref().filter(|pipeline| {
            let is_trial = pipeline
                .reference
                .as_ref()
                .is_some_and(|it| it.ends_with("/merge") || it.ends_with("/train"));
            is_trial || pipeline.sha.is_none() || pipeline.sha == self.sha
        })
    }
}

impl User {
    pub fn account(&self) -> Account {
        account(&self.username, self.bot == Some(true))
    }
}

/// One that is `locked` is being merged, and may yet fail.
pub(super) fn status(state: &str) -> Status {
    match state {
        "merged" => Status::Merged,
        "closed" => Status::Closed,
        _ => Status::Open,
    }
}

/// Of a pipeline or a job.
pub(super) fn outcome(status: &str) -> Checks {
    match status {
        "success" | "skipped" => Checks::Passing,
        "failed" | "canceled" => Checks::Failing,
        _ => Checks::Running,
    }
}
