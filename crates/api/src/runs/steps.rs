//! The runner's tools for taking a sprint from its start to its wrap.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use scrumline_core::runs::lint::Standing;
use scrumline_core::runs::{Note, ObjectId, Order, Ruling, Run, StoryCard, StoryChange};
use scrumline_core::{Key, ProjectKey, Scope};
use serde::{Deserialize, Serialize};

use super::rulings::Numbered;
use crate::{Effect, Tool};

/// A sprint holds the paths of each diff, and the end of each failed check's output.
const LARGEST_RUN: usize = 32 << 20;

// Not `Debug`, since it holds a secret.
/// Which runner is calling.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Runner {
    pub project: ProjectKey,
    pub team: String,
    /// Random, and known only to the runner. The record keeps its hash
    pub secret: String,
}

/// For each repository's name, its address and branch in the form that is the same on every machine.
pub type LeaseTargets = BTreeMap<String, String>;

/// For the runner: what a committed sprint starts from.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PrepareRun {
    pub runner: Runner,
    pub sprint: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Prepared {
    /// The backlog's stories, then what the team turns to when it runs dry.
    pub cards: Vec<StoryCard>,
    /// The team's last sprint to wrap.
    pub previous: Option<Run>,
}

impl Tool for PrepareRun {
    const NAME: &str = "prepare_run";
    const EFFECT: Effect = Effect::Reads;
    const SCOPE: Scope = Scope::Write;
    type Output = Prepared;
}

/// For the runner: lease a sprint and its repositories, and show it on the board. All or nothing.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StartRun {
    pub runner: Runner,
    pub run: Run,
    pub targets: LeaseTargets,
    pub takeover: Takeover,
    /// Pairs of a commit and the one that reverts it
    pub reverts: Vec<(ObjectId, ObjectId)>,
    /// What this runner's leases were held under in 0.2.0
    pub former_id: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Takeover {
    Never,
    /// From a runner that is known to be dead. If it is not, it can merge no more.
    FromDeadRunner,
}

/// For the runner: store a step of its sprint, together with its effects on the board.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SaveRun {
    pub runner: Runner,
    pub run: Run,
    pub notes: Vec<Note>,
    pub targets: LeaseTargets,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Saved {
    /// What the next step must name.
    pub revision: u64,
    /// The sprint as it was stored, if that is not as it was sent: as when restricted text has been erased.
    pub amended: Option<Run>,
}

impl Tool for StartRun {
    const NAME: &str = "start_run";
    const EFFECT: Effect = Effect::Sets;
    const LARGEST_INPUT: usize = LARGEST_RUN;
    type Output = Saved;
}

impl Tool for SaveRun {
    const NAME: &str = "save_run";
    const EFFECT: Effect = Effect::Sets;
    const LARGEST_INPUT: usize = LARGEST_RUN;
    type Output = Saved;
}

/// For the runner: what has happened to its sprint's stories outside it.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetRunNews {
    pub runner: Runner,
    pub sprint: String,
    /// Of its last step
    pub revision: u64,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "RunNews")]
pub struct News {
    /// By the record's clock.
    #[schemars(with = "scrumline_core::schema::Time")]
    pub now: Timestamp,
    /// Whether the board lets the team work on each open story.
    pub standings: BTreeMap<Key, Standing>,
    /// Those that the sprint has not applied.
    pub rulings: Vec<Numbered<Ruling>>,
    pub decisions: Vec<MergeDecision>,
    /// To pause or stop, if the team has one.
    #[serde(default)]
    pub order: Option<Order>,
}

/// A person's yes or no to a change that waited for one.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct MergeDecision {
    pub change: StoryChange,
    pub approved: bool,
}

impl Tool for GetRunNews {
    const NAME: &str = "get_run_news";
    const EFFECT: Effect = Effect::Reads;
    const SCOPE: Scope = Scope::Write;
    type Output = News;
}

/// For the runner, just before each push: refused unless it holds the repository's lease.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckLease {
    pub runner: Runner,
    pub repository: String,
    /// As given when the sprint started
    pub target: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct HeldLease {
    #[schemars(with = "scrumline_core::schema::Time")]
    pub expires: Timestamp,
}

impl Tool for CheckLease {
    const NAME: &str = "check_lease";
    const EFFECT: Effect = Effect::Reads;
    const SCOPE: Scope = Scope::Write;
    type Output = HeldLease;
}

/// For the runner: the stories whose pull requests, as webhooks have told, were closed without a merge.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetClosedRequests {
    pub runner: Runner,
    pub sprint: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ClosedRequests {
    pub stories: Vec<Key>,
}

impl Tool for GetClosedRequests {
    const NAME: &str = "get_closed_requests";
    const EFFECT: Effect = Effect::Reads;
    const SCOPE: Scope = Scope::Write;
    type Output = ClosedRequests;
}
