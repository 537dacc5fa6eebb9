//! The week across teams.

use jiff::Timestamp;
use schemars::JsonSchema;
use scrumline_core::insight::{Finish, ItemSummary, WaitingItem};
use scrumline_core::message::Message;
use scrumline_core::team::Unseen;
use serde::{Deserialize, Serialize};

use super::overview::TeamStanding;
use crate::tool::{Effect, Load, Tool};

/// The week across teams: health, what shipped and changed, releases, waits, and what needs a decision.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct GetDigest {
    /// A span like 2w, a date or an RFC 3339 time. Default: 7d
    pub since: Option<String>,
}

/// Post the week across teams to chat.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct PostDigest {
    /// A span like 2w, a date or an RFC 3339 time. Default: 7d
    pub since: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Digest {
    #[serde(flatten)]
    pub week: Week,
    /// One screen of Markdown.
    pub text: String,
    pub message: Message,
    /// The channel, if it was posted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub posted_to: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "DigestWeek")]
pub struct Week {
    #[schemars(with = "scrumline_core::schema::Time")]
    pub since: Timestamp,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub at: Timestamp,
    /// In order of name. Teams are never ranked.
    pub teams: Vec<TeamWeek>,
    /// Those that have open work, soonest first.
    pub releases: Vec<Finish>,
    /// How many proposals wait for a person's approval.
    pub approvals: usize,
    /// In a digest of several teams, the open work that none has.
    #[serde(default, skip_serializing_if = "Unseen::is_empty")]
    pub unseen: Unseen,
    /// The incidents and top-priority bugs in that work which nobody has started.
    pub unowned_emergencies: Vec<ItemSummary>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct TeamWeek {
    #[serde(flatten)]
    pub standing: TeamStanding,
    /// What it finished, without sub-tasks. Epics come first, and then the largest.
    pub shipped: Vec<ItemSummary>,
    pub sprints_closed: Vec<String>,
    pub sprints_started: Vec<String>,
    /// Work that joined a running sprint.
    pub added: Vec<ItemSummary>,
    /// Work that left one.
    pub removed: Vec<ItemSummary>,
    pub newly_blocked: Vec<ItemSummary>,
    pub reopened: Vec<ItemSummary>,
    /// Its incidents and top-priority bugs that nobody has started.
    pub unstarted_emergencies: Vec<ItemSummary>,
    /// Other teams' work under way that waits for this team's.
    pub holds_up: Vec<WaitingItem>,
}

impl Tool for GetDigest {
    const NAME: &str = "get_digest";
    const EFFECT: Effect = Effect::Reads;
    const COMMANDS: &[&str] = &["digest"];
    const LOAD: Load = Load::Analysis;
    type Output = Digest;
}

impl Tool for PostDigest {
    const NAME: &str = "post_digest";
    const EFFECT: Effect = Effect::Adds;
    // Part of the week would pass for the whole in the channel.
    const FOR_ALL_PROJECTS: bool = true;
    const LOAD: Load = Load::Outside;
    type Output = Digest;
}
