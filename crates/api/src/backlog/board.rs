//! What the board and backlog pages show.

use schemars::JsonSchema;
use scrumline_core::item_query::Grouping;
use scrumline_core::{ItemQuery, Points, Project, Sprint, State, Urgency};
use serde::{Deserialize, Serialize};

use super::choices::EpicView;
use super::views::ItemView;
use crate::tool::{Effect, Tool};

/// A list is counted no further than this past the cards that were skipped.
pub const MOST_COUNTED: usize = 5000;
/// Of each lane, no more items than this are put in groups.
pub const MOST_GROUPED: usize = 25_000;
pub const GROUPS_ON_A_PAGE: usize = 20;

/// Items in lanes, with their blocked and silent flags. With no sprint named, the states are those of the running one.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct GetBoard {
    /// A lane for each state, a lane for each open sprint and the backlog, or one list with finished work too
    pub layout: Layout,
    #[serde(flatten)]
    pub query: ItemQuery,
    /// Gives each group lanes of its own: one for each state, or else one in all. There are 20 groups to a page
    pub group: Option<Grouping>,
    /// How many cards of the list, or how many groups, to pass over
    pub skip: usize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    #[default]
    States,
    Sprints,
    List,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Board {
    pub project: Project,
    /// The one that every lane is confined to.
    pub sprint: Option<Sprint>,
    pub open_sprints: Vec<Sprint>,
    pub lanes: Vec<Lane>,
    /// How many groups there are, on all pages.
    #[serde(default)]
    pub groups: usize,
    /// There were more items than are put in groups.
    #[serde(default)]
    pub is_cut: bool,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Lane {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<State>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sprint: Option<Sprint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<Group>,
    /// With it, a list holds all of this lane's items and no others.
    #[serde(default)]
    pub query: ItemQuery,
    /// Its cards are in rank order.
    #[serde(default)]
    pub is_ranked: bool,
    /// Beyond the cards too.
    pub total: usize,
    pub cards: Vec<BoardCard>,
}

/// The items that share an Epic, a release, an assignee or the like.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ItemGroup")]
pub struct Group {
    pub by: Grouping,
    /// A name, or an Epic's key. Null for the items that have none.
    pub value: Option<String>,
    /// For a heading.
    pub name: String,
    /// In all its lanes.
    pub total: usize,
    pub points: Points,
}

impl Tool for GetBoard {
    const NAME: &str = "get_board";
    const EFFECT: Effect = Effect::Reads;
    type Output = Board;
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct BoardCard {
    #[serde(flatten)]
    pub item: ItemView,
    pub urgency: Urgency,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flag: Option<Flag>,
    /// The nearest Epic or Feature above it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub epic: Option<EpicView>,
    /// Those of its Epic, where it names no release itself.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inherited_releases: Vec<String>,
}

/// By the standup's rules, each with its reason in words.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", content = "why", rename_all = "snake_case")]
pub enum Flag {
    Blocked(String),
    Silent(String),
    /// Not started, and not yet able to start.
    Waiting(String),
}
