//! The product owner's tools for planning: the week's goals, Ready stories, and drafts of backlogs.

use jiff::Timestamp;
use schemars::JsonSchema;
use scrumline_core::runs::{Story, Week};
use scrumline_core::{Key, Points};
use serde::{Deserialize, Serialize};

use super::report::Tally;
use crate::{Effect, InARun, Load, Set, Tool};

/// Set or read the week's goals and reserve.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct SetGoals {
    /// Work under a key named here goes first
    pub goals: Option<Vec<String>>,
    /// One-point stories for a team that runs dry
    pub reserve: Option<Vec<Key>>,
}

impl SetGoals {
    pub fn sets_nothing(&self) -> bool {
        self.goals.is_none() && self.reserve.is_none()
    }
}

impl Tool for SetGoals {
    const NAME: &str = "week_goals";
    const EFFECT: Effect = Effect::Overwrites;
    const ONLY_READS: Option<fn(&Self) -> bool> = Some(Self::sets_nothing);
    const SETS: &[Set] = &[Set::Sprint];
    const COMMANDS: &[&str] = &["sprint goals"];
    type Output = Week;
}

/// Size, brief and scope an item, for plan_sprints.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ShapeStory {
    pub key: Key,
    /// 1, 2, 3, 5 or 8
    pub points: Option<u32>,
    pub repository: Option<String>,
    pub brief: Option<String>,
    /// Globs
    #[serde(default)]
    pub scope: Vec<String>,
    pub stop_rule: Option<String>,
    pub reviewers: Option<usize>,
}

impl Tool for ShapeStory {
    const NAME: &str = "shape_story";
    const EFFECT: Effect = Effect::Overwrites;
    const SETS: &[Set] = &[Set::Sprint];
    const COMMANDS: &[&str] = &["sprint shape"];
    const IN_A_RUN: InARun = InARun::ProductOwner;
    type Output = Story;
}

/// Draft the next backlog files, and make the four reads. Commits nothing.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct PlanSprints {
    /// Default 2
    pub count: Option<usize>,
    /// now, or RFC 3339. Default: the next box
    pub start: Option<String>,
    pub team: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Planned {
    /// The most points that a sprint may commit.
    pub capacity: Points,
    pub velocity: Option<Points>,
    pub tokens_per_point: Option<u64>,
    pub drafts: Vec<Draft>,
    pub reads: Vec<Reads>,
    /// The highest-ranked items that lack a size, a brief or a scope.
    pub unready: Vec<Unready>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Draft {
    pub name: String,
    /// The backlog file.
    pub toml: String,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub start: Timestamp,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub end: Timestamp,
    pub stories: Tally,
    /// Ready work for when the team runs dry.
    pub overflow: Tally,
}

/// What the four reads found.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Reads {
    pub key: Key,
    pub title: String,
    /// The item's latest changes.
    pub log: Vec<String>,
    pub pull_requests: Vec<String>,
    pub comments: Vec<String>,
    /// Commits on the branch that may already have done the work.
    pub on_main: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Unready {
    pub key: Key,
    pub title: String,
    /// What keeps it out of a draft. If nothing, its description is its brief and its scope has no limit.
    pub needs: Option<String>,
}

impl Tool for PlanSprints {
    const NAME: &str = "plan_sprints";
    const EFFECT: Effect = Effect::Reads;
    const TAKES_A_NEW_TEAM: bool = true;
    const SETS: &[Set] = &[Set::Sprint];
    const COMMANDS: &[&str] = &["sprint plan"];
    const LOAD: Load = Load::Outside;
    type Output = Planned;
}
