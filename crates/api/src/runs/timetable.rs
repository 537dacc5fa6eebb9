//! The runner's tools for the time between sprints: what is next, and planning ahead.

use jiff::Timestamp;
use schemars::JsonSchema;
use scrumline_core::runs::{Allowance, Bill, Order, Run, Tokens};
use scrumline_core::{ProjectKey, Scope};
use serde::{Deserialize, Serialize};

use super::planning::Unready;
use super::ready_work::WorkToTake;
use super::steps::Runner;
use crate::{Effect, Load, Tool};

/// For the runner: the project and the team that it is to work for.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FindRunTeam {
    /// Where there are several
    pub team: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct RunTeam {
    pub project: ProjectKey,
    pub team: String,
}

impl Tool for FindRunTeam {
    const NAME: &str = "find_run_team";
    const EFFECT: Effect = Effect::Reads;
    const TAKES_A_NEW_TEAM: bool = true;
    const SCOPE: Scope = Scope::Write;
    type Output = RunTeam;
}

/// For the runner: its team's next sprint.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetTimetable {
    pub runner: Runner,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Timetable {
    /// By the record's clock.
    #[schemars(with = "scrumline_core::schema::Time")]
    pub now: Timestamp,
    /// One that was interrupted, or else the earliest that is committed.
    pub next: Option<Run>,
    /// How many are committed or running.
    pub pending: usize,
    /// The rate limits as the last sprint left them. Absent if none has wrapped.
    pub allowance: Option<Allowance>,
    /// To pause or stop, if the team has one.
    #[serde(default)]
    pub order: Option<Order>,
}

impl Tool for GetTimetable {
    const NAME: &str = "get_timetable";
    const EFFECT: Effect = Effect::Reads;
    const TAKES_A_NEW_TEAM: bool = true;
    const SCOPE: Scope = Scope::Write;
    type Output = Timetable;
}

/// For the runner: mark a sprint as missed, if its box has passed and it never began.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MarkRunMissed {
    pub runner: Runner,
    pub sprint: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct MarkedMissed {
    /// False if it has begun, was withdrawn, or still has time.
    pub missed: bool,
}

impl Tool for MarkRunMissed {
    const NAME: &str = "mark_run_missed";
    const EFFECT: Effect = Effect::Sets;
    type Output = MarkedMissed;
}

/// For the runner: what its product owner agent should shape. Refused while another runner has the team's sprint.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetShapingWork {
    pub runner: Runner,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ShapingWork {
    /// The highest-ranked items that are not shaped.
    pub unready: Vec<Unready>,
    /// This week's.
    pub goals: Vec<String>,
}

impl Tool for GetShapingWork {
    const NAME: &str = "get_shaping_work";
    const EFFECT: Effect = Effect::Reads;
    const TAKES_A_NEW_TEAM: bool = true;
    const SCOPE: Scope = Scope::Write;
    const LOAD: Load = Load::Analysis;
    type Output = ShapingWork;
}

/// For the runner: commit backlogs of shaped stories, until the team has enough or the Ready work runs out.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CommitAhead {
    pub runner: Runner,
    /// How many the team should have, counting those that are committed or running
    pub wanted: usize,
    /// What shaping them used
    pub cost: Option<Tokens>,
    /// And what that cost
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bill: Option<Bill>,
    /// In place of the shaped stories
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub take: Option<WorkToTake>,
}

/// For the runner: commit a sprint with no stories of its own, if nothing is committed and unfinished work can go on.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CommitFollowUp {
    pub runner: Runner,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct NewSprints {
    /// Those that this call committed.
    pub names: Vec<String>,
}

impl Tool for CommitAhead {
    const NAME: &str = "commit_ahead";
    const EFFECT: Effect = Effect::Sets;
    const TAKES_A_NEW_TEAM: bool = true;
    const LOAD: Load = Load::Analysis;
    type Output = NewSprints;
}

impl Tool for CommitFollowUp {
    const NAME: &str = "commit_follow_up";
    const EFFECT: Effect = Effect::Sets;
    type Output = NewSprints;
}
