//! Mentions, and whom one can mention.

use jiff::Timestamp;
use schemars::JsonSchema;
use scrumline_core::{ActorKind, Key};
use serde::{Deserialize, Serialize};

use crate::set::Set;
use crate::tool::{Effect, Tool};

/// Where others have written @ and your name, in a comment or a description. Newest first.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetInbox {
    /// Also those that you have read
    #[serde(default)]
    pub all: bool,
    /// Default 50
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Inbox {
    pub mentions: Vec<MentionView>,
    /// How many are unread, beyond the limit too.
    pub unread: usize,
    /// Whether the limit left any out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub more: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct MentionView {
    pub id: u32,
    pub key: Key,
    pub title: String,
    /// The comment's number. With none, the mention is in the description.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<usize>,
    pub by: String,
    pub by_kind: ActorKind,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub at: Timestamp,
    /// The words around the mention, as they are now. Empty if it has been edited away.
    pub excerpt: String,
    pub read: bool,
}

impl Tool for GetInbox {
    const NAME: &str = "get_inbox";
    const EFFECT: Effect = Effect::Reads;
    const SETS: &[Set] = &[Set::Inbox];
    const COMMANDS: &[&str] = &["inbox"];
    type Output = Inbox;
}

/// Mark mentions of you as read.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MarkMentions {
    #[serde(default)]
    pub ids: Vec<u32>,
    /// Also this one and all before it
    pub up_to: Option<u32>,
    /// Mark them as unread instead
    #[serde(default)]
    pub unread: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct MarkedMentions {
    /// Those that this changed.
    pub marked: Vec<u32>,
}

impl Tool for MarkMentions {
    const NAME: &str = "mark_mentions";
    const EFFECT: Effect = Effect::Sets;
    const SETS: &[Set] = &[Set::Inbox];
    type Output = MarkedMentions;
}

/// The people and agents whom you can mention or assign work to.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FindColleagues {
    /// The start of a name, or of a word in it
    pub words: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Colleagues {
    /// Likeliest first.
    pub colleagues: Vec<Colleague>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Colleague {
    pub name: String,
    pub kind: ActorKind,
}

impl Tool for FindColleagues {
    const NAME: &str = "find_colleagues";
    const EFFECT: Effect = Effect::Reads;
    const SETS: &[Set] = &[Set::Inbox];
    type Output = Colleagues;
}
