//! Items as scripts and agents see them. Field names here are a promise; those in `core` are not.

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use scrumline_core::proposal::Proposal;
use scrumline_core::pull_request::{self, PullRequest, Status};
use scrumline_core::version::{Fate, TextField, Version};
use scrumline_core::{ActorKind, Category, Comment, Key, Points, Relation, Visibility, text};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ItemView {
    pub key: Key,
    pub title: String,
    #[serde(rename = "type")]
    pub item_type: String,
    pub state: String,
    pub category: Category,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub points: Option<Points>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assignee: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assignee_kind: Option<ActorKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<Key>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sprints: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<scrumline_core::schema::Day>")]
    pub due: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<scrumline_core::schema::Time>")]
    pub deferred_until: Option<Timestamp>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub releases: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<LinkView>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flagged: bool,
    /// Kept beside the work, such as a template or a message.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub record: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub visibility: Option<Visibility>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// A Feature's status line. Like the revision, it is left out of lists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
    /// What an edit can say that it is based on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LinkView {
    pub relation: Relation,
    pub key: Key,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CommentView {
    /// Its place among the item's comments, from 1. A brief leaves it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub number: Option<usize>,
    /// Its author has reworded it, and the earlier text is among the item's versions.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub edited: bool,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub at: Timestamp,
    pub author: String,
    pub author_kind: ActorKind,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EventView {
    #[schemars(with = "scrumline_core::schema::Time")]
    pub at: Timestamp,
    pub actor: String,
    pub actor_kind: ActorKind,
    pub kind: String,
    /// The change in words, such as "state: To Do → Done".
    pub what: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AttachmentView {
    pub name: String,
    /// Among the files of this name, from 1.
    pub version: usize,
    /// There is a later one, which the name alone gives.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub superseded: bool,
    pub size: usize,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub at: Timestamp,
    pub author: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PullRequestView {
    pub name: String,
    pub title: String,
    pub url: String,
    pub status: Status,
    /// What an open one waits for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stage: Option<pull_request::Stage>,
}

/// Where an unfinished item's work stands, going by all its pull requests.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WorkStanding {
    pub stage: pull_request::Stage,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub since: Timestamp,
    /// Such as "acme/web#12 is waiting for review by Bo".
    pub words: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct VersionView {
    pub field: TextField,
    /// The number of the comment that it was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment: Option<usize>,
    pub text: String,
    pub fate: Fate,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub at: Timestamp,
    pub actor: String,
}

/// What came of a write. One that may not be made directly waits for a person's approval.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Written {
    Done(Box<ItemView>),
    Proposed {
        proposal: Box<Proposal>,
        /// Tells an agent that nothing has changed yet.
        note: String,
    },
}

impl From<&Comment> for CommentView {
    fn from(Comment { at, author, text }: &Comment) -> Self {
        Self {
            number: None,
            edited: false,
            at: *at,
            author: author.name.clone(),
            author_kind: author.kind,
            text: text.clone(),
        }
    }
}

impl AttachmentView {
    /// Whether another file has its name.
    pub fn has_namesake(&self) -> bool {
        self.version > 1 || self.superseded
    }
}

impl From<Version> for VersionView {
    fn from(
        Version {
            field,
            comment,
            text,
            fate,
            at,
            actor,
        }: Version,
    ) -> Self {
        Self {
            field,
            comment,
            text,
            fate,
            at,
            actor: actor.name,
        }
    }
}

impl VersionView {
    /// Such as "Title, replaced by ana".
    pub fn caption(&self) -> String {
        let field = self.field.label();
        match self.fate {
            Fate::Replaced => format!("{field}, replaced by {}", text::one_line(&self.actor)),
            Fate::SetAside => {
                format!("{field} from an import, set aside because it was changed here too")
            }
        }
    }
}

impl From<PullRequest> for PullRequestView {
    fn from(request: PullRequest) -> Self {
        let is_open = request.status == Status::Open;
        let standing = is_open.then(|| pull_request::standing_of_open(&request, Timestamp::MAX));
        Self {
            stage: standing.flatten().map(|standing| standing.stage),
            name: request.name,
            title: request.title,
            url: request.url,
            status: request.status,
        }
    }
}

impl From<pull_request::Standing> for WorkStanding {
    fn from(standing: pull_request::Standing) -> Self {
        Self {
            stage: standing.stage,
            since: standing.since,
            words: standing.words().to_string(),
        }
    }
}

impl PullRequestView {
    /// What it waits for, or else its status.
    pub fn label(&self) -> &'static str {
        self.stage
            .map_or(self.status.as_str(), pull_request::Stage::label)
    }
}
