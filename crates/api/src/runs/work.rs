//! All that agents have done on one item, and the sprints that are past.

use jiff::Timestamp;
use schemars::JsonSchema;
use scrumline_core::runs::{
    Attempt, ChangedFile, Impediment, LineComment, MergeClass, ObjectId, Phase, Spending,
};
use scrumline_core::work::Report;
use scrumline_core::{Actor, Key, Points};
use serde::{Deserialize, Serialize};

use super::control::RunnerStanding;
use super::live::PullRequestLink;
use super::rulings::{Numbered, StoryOffer};
use crate::approvals::ListedProposal;
use crate::{Effect, Tool};

/// Read an item's reports and open impediments, and if it is the runner's, every attempt at it and what it waits for.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetStoryWork {
    pub key: Key,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct StoryWork {
    pub key: Key,
    pub title: String,
    /// The caller holds it or has reported work on it, and so cannot review it.
    pub is_callers_work: bool,
    /// As it stands in the latest of the runner's sprints that had it.
    pub story: Option<RunStory>,
    /// The latest 200, oldest first.
    pub attempts: Vec<AttemptView>,
    pub spending: Spending,
    /// The latest 50, oldest first.
    pub reports: Vec<FiledReport>,
    /// Those whose diffs are kept, oldest first.
    pub commits: Vec<ObjectId>,
    /// What its present commit changes.
    pub files: Vec<ChangedFile>,
    pub comments: Vec<Numbered<LineComment>>,
    /// Those that are open.
    pub impediments: Vec<Numbered<Impediment>>,
    /// To merge it, oldest first.
    pub proposals: Vec<ListedProposal>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct RunStory {
    pub sprint: String,
    pub repository: String,
    pub brief: String,
    /// It is neither done nor dropped.
    pub is_open: bool,
    /// In a few words, with whatever has been decided since.
    pub standing: String,
    /// It needs nothing but a runner.
    pub waits_for_runner: bool,
    pub commit: Option<ObjectId>,
    pub pull_request: Option<PullRequestLink>,
    /// The required checks that failed on the forge, for each time in a row that any did.
    pub failed_on_forge: Vec<String>,
    /// The paths that need a person's yes.
    pub guarded: Vec<(String, MergeClass)>,
    /// The paths that its scope does not cover.
    pub strays: Vec<String>,
    /// Files that look like secrets, and so were not committed.
    pub held_back: Vec<String>,
    pub approvers: Vec<String>,
    /// How many must approve it.
    pub reviewers: usize,
    /// What can be done with it now.
    pub offers: Vec<StoryOffer>,
    pub runner: RunnerStanding,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct AttemptView {
    #[serde(flatten)]
    pub attempt: Attempt,
    /// Whether its transcript is still kept.
    pub has_log: bool,
    /// The last that its developer filed.
    pub report: Option<Report>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct FiledReport {
    #[schemars(with = "scrumline_core::schema::Time")]
    pub at: Timestamp,
    pub by: Actor,
    pub report: Report,
}

impl Tool for GetStoryWork {
    const NAME: &str = "get_story_work";
    const EFFECT: Effect = Effect::Reads;
    type Output = StoryWork;
}

/// List every run of an agent or of the check in one of the runner's sprints.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListAttempts {
    pub sprint: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Attempts {
    /// Oldest first.
    pub attempts: Vec<AttemptView>,
}

impl Tool for ListAttempts {
    const NAME: &str = "list_attempts";
    const EFFECT: Effect = Effect::Reads;
    type Output = Attempts;
}

/// List the runner's past sprints, latest first, with what each merged and spent.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ListPastRuns {
    /// Leave out this many of the latest
    pub skip: usize,
    /// Default 20, and at most 100
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PastRuns {
    pub runs: Vec<PastRun>,
    /// The `skip` of the next page, if there are more.
    pub next: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PastRun {
    pub name: String,
    pub team: String,
    pub goal: String,
    pub phase: Phase,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub start: Timestamp,
    pub committed: Points,
    pub merged: Points,
    /// How many stories spilled over.
    pub spilled: usize,
    pub spending: Spending,
}

impl Tool for ListPastRuns {
    const NAME: &str = "list_past_runs";
    const EFFECT: Effect = Effect::Reads;
    const COMMANDS: &[&str] = &["sprint runs"];
    type Output = PastRuns;
}
