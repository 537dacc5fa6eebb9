//! Figures about sprints, Epics and releases, and the items that each one counts.

use jiff::Timestamp;
use schemars::JsonSchema;
use scrumline_core::insight::{Capacity, Figures, Finish, ItemSummary, Portion};
use scrumline_core::standup::Health;
use scrumline_core::{Key, Sprint};
use serde::{Deserialize, Serialize};

use super::answer::Insight;
use crate::backlog::{Day, OrNone};
use crate::tool::{Effect, Load, Tool};

/// How many items a figure's list gives at a time.
pub const ITEMS_A_PAGE: usize = 100;
/// How many sprints, Epics or releases are given at a time.
pub const ROWS_A_PAGE: usize = 20;

/// List the items that a figure counts: a portion of a sprint, an Epic or a release, or with none of those of the team's flow.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct GetFigure {
    pub sprint: Option<String>,
    pub epic: Option<Key>,
    pub release: Option<String>,
    pub portion: Portion,
    /// How many items to pass over
    pub skip: usize,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct FigureList {
    pub about: FigureSubject,
    /// Of every portion, the one that is listed among them.
    pub figures: Figures,
    /// A closed sprint's items are as they were at its close.
    #[schemars(with = "Option<scrumline_core::schema::Time>")]
    pub as_of: Option<Timestamp>,
    /// At most 100. Each has the estimate that was counted.
    pub items: Vec<ItemSummary>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FigureSubject {
    Sprint(Sprint),
    Flow,
    Epic(Box<WorkOutlook>),
    Release(Box<WorkOutlook>),
}

impl Tool for GetFigure {
    const NAME: &str = "get_figure";
    const EFFECT: Effect = Effect::Reads;
    const LOAD: Load = Load::Analysis;
    type Output = Insight<FigureList>;
}

/// What each of the team's running and future sprints holds, and for the first six how much of that fits.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct GetOpenSprints {}

/// What the team's closed sprints had done by their close, latest first and twenty at a time.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct GetClosedSprints {
    /// How many to pass over
    pub skip: usize,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct CountedSprints {
    pub sprints: Vec<CountedSprint>,
    /// Beyond these too.
    pub total: usize,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct CountedSprint {
    pub sprint: Sprint,
    pub figures: Figures,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capacity: Option<Capacity>,
    /// As its standup gives it. Only a dashboard has it, for a sprint with no forecast.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub health: Option<Health>,
}

impl Tool for GetOpenSprints {
    const NAME: &str = "get_open_sprints";
    const EFFECT: Effect = Effect::Reads;
    const LOAD: Load = Load::SideAnalysis;
    type Output = Insight<CountedSprints>;
}

impl Tool for GetClosedSprints {
    const NAME: &str = "get_closed_sprints";
    const EFFECT: Effect = Effect::Reads;
    const LOAD: Load = Load::Analysis;
    type Output = Insight<CountedSprints>;
}

/// The releases and Epics that have open work, with their progress and forecast dates, twenty of each at a time.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct GetTimeline {
    /// How many of each to pass over
    pub skip: usize,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Timeline {
    /// Those that are due first come first, as with the Epics.
    pub releases: Vec<WorkOutlook>,
    pub total_releases: usize,
    pub epics: Vec<WorkOutlook>,
    pub total_epics: usize,
    /// The names of the last twenty releases that have no open work.
    pub finished_releases: Vec<String>,
}

/// How far an Epic or a release has come, and when it will be finished.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct WorkOutlook {
    /// An Epic's title, or a release's name.
    pub title: String,
    pub figures: Figures,
    pub forecast: Finish,
    /// It has work in it, and none is open or unseen.
    pub ready: bool,
}

impl Tool for GetTimeline {
    const NAME: &str = "get_timeline";
    const EFFECT: Effect = Effect::Reads;
    const LOAD: Load = Load::Analysis;
    type Output = Insight<Timeline>;
}

/// Give a local project's release a date of its own. Without one, it has that of its item which is due last.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct SetReleaseDate {
    pub release: String,
    /// A date, or "none"
    pub due: OrNone<Day>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct DatedRelease {
    pub name: String,
    #[schemars(with = "Option<scrumline_core::schema::Day>")]
    pub due: Option<jiff::civil::Date>,
}

impl Tool for SetReleaseDate {
    const NAME: &str = "set_release_date";
    const EFFECT: Effect = Effect::Overwrites;
    type Output = DatedRelease;
}
