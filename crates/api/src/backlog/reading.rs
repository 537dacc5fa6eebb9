//! Reading, listing and searching items.

use jiff::Timestamp;
use schemars::JsonSchema;
use scrumline_core::waiting::BlockerSummary;
use scrumline_core::work::Report;
use scrumline_core::{ItemQuery, Key, Project};
use serde::{Deserialize, Serialize};

use super::views::{
    AttachmentView, CommentView, EventView, ItemView, PullRequestView, VersionView, WorkStanding,
};
use crate::set::Set;
use crate::tool::{Effect, InARun, Tool};

/// Read an item, with its comments and history.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetIssue {
    // Not a `Key`: an id from before an import works too.
    pub key: String,
    /// Most entries in each list; default 50
    pub limit: Option<usize>,
    /// Include earlier texts
    #[serde(default)]
    pub versions: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Issue {
    #[serde(flatten)]
    pub item: ItemView,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub created: Timestamp,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub updated: Timestamp,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// The unfinished items that keep it from starting.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waiting_on: Vec<Key>,
    /// Those of them that are another team's or in another project.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blockers: Vec<BlockerSummary>,
    /// Those of them that are not in the store, and so may be finished for all we know.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unseen_blockers: Vec<Key>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub references: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pull_requests: Vec<PullRequestView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standing: Option<WorkStanding>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<AttachmentView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<Report>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<ItemView>,
    pub comments: Vec<CommentView>,
    pub history: Vec<EventView>,
    /// How many earlier texts it has.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub earlier_versions: usize,
    /// Those texts, oldest first, if they were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub versions: Vec<VersionView>,
    /// What the limit left out, in words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_out: Option<String>,
}

impl GetIssue {
    /// With nothing left out.
    pub fn whole(key: impl ToString) -> Self {
        Self {
            key: key.to_string(),
            limit: Some(usize::MAX),
            versions: true,
        }
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Tool for GetIssue {
    const NAME: &str = "get_issue";
    const EFFECT: Effect = Effect::Reads;
    const SETS: &[Set] = &[Set::Work, Set::Plan, Set::Delivery, Set::Sprint];
    const COMMANDS: &[&str] = &["show"];
    const IN_A_RUN: InARun = InARun::Everyone;
    type Output = Issue;
}

/// List open items in rank order.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListItems {
    #[serde(flatten)]
    pub query: ItemQuery,
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Listing {
    pub items: Vec<ItemView>,
    /// How many match, beyond the limit too.
    pub total: usize,
}

impl Tool for ListItems {
    const NAME: &str = "list_items";
    const EFFECT: Effect = Effect::Reads;
    const SETS: &[Set] = &[Set::Plan, Set::Sprint];
    const UNLISTED: &[&str] = &[
        "open",
        "priority",
        "points",
        "due",
        "epic",
        "nearest_epic",
        "blocked",
        "flagged",
        "keys",
        "sort",
    ];
    const COMMANDS: &[&str] = &["list"];
    const IN_A_RUN: InARun = InARun::ProductOwner;
    type Output = Listing;
}

/// Find items by words in their title, description or comments.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SearchItems {
    pub query: String,
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Found {
    /// Best first.
    pub items: Vec<ItemView>,
    /// Whether more match than the limit lets through.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub more: bool,
}

impl Tool for SearchItems {
    const NAME: &str = "search_items";
    const EFFECT: Effect = Effect::Reads;
    const SETS: &[Set] = &[Set::Work, Set::Plan, Set::Delivery];
    const COMMANDS: &[&str] = &["search"];
    const IN_A_RUN: InARun = InARun::ProductOwner;
    type Output = Found;
}

/// The projects here, and how many proposals wait for a person.
#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct GetOverview {}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Overview {
    /// The one to work on: as named, or else the first. Null while it is yet to be read from its source.
    pub project: Option<Project>,
    pub projects: Vec<Project>,
    pub waiting_proposals: usize,
    /// Of the caller, in any project.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unread_mentions: usize,
}

impl Tool for GetOverview {
    const NAME: &str = "get_overview";
    const EFFECT: Effect = Effect::Reads;
    type Output = Overview;
}
