//! A change that waits for a person's yes.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::runs::MergeClass;
use crate::{Actor, Code, Error, FullItem, Key, Result, SourceName, is_tagged, text};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Proposal {
    pub id: u32,
    /// The item that it is about.
    pub key: Key,
    #[serde(flatten)]
    pub action: Action,
    pub proposed_by: Actor,
    #[schemars(with = "crate::schema::Time")]
    pub proposed_at: Timestamp,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decided_by: Option<Actor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<crate::schema::Time>")]
    pub decided_at: Option<Timestamp>,
    /// Why it has this status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// Why it was proposed. Only whoever decides it reads this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Why the last yes could not be carried out, while it goes on waiting.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Error>,
}

/// Exactly what a yes allows. The serialised form is stored: add variants, but rename nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    /// Add this comment.
    Comment { text: String, seen: Seen },
    /// Move the item to this state.
    Transition { state: String, seen: Seen },
    /// Let the sprint runner merge this commit, and no other.
    Merge {
        repository: String,
        commit: String,
        class: MergeClass,
        /// What the change touches. It was stored as `detail`, which in JSON is the proposal's own.
        #[serde(rename = "summary", alias = "detail")]
        detail: String,
    },
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schemars(rename = "ProposalStatus")]
pub enum Status {
    Waiting,
    /// A person said yes, and whoever proposed it is yet to carry it out.
    Approved,
    /// Sent, with no word that it arrived. Written before sending, so that a crash leaves it so.
    Unconfirmed,
    Done,
    Rejected,
    /// Sent and never confirmed, and a person wants no more reminders. It may have arrived.
    Closed,
    /// What it was about has changed since.
    Outgrown,
}

/// What the proposer knew of an item. If any of it has changed, the proposal may no longer be meant.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Seen {
    /// Where the change is to be made. With none, it is a local item.
    pub source: Option<SourceName>,
    pub title: String,
    pub state: String,
    pub assignee: Option<String>,
    /// When someone other than Scrumline last commented.
    #[schemars(with = "Option<crate::schema::Time>")]
    pub last_comment: Option<Timestamp>,
}

impl Proposal {
    /// Who rejected it and why, if it is a merge that was rejected.
    pub fn merge_rejection(&self) -> Option<String> {
        let Action::Merge { commit, .. } = &self.action else {
            return None;
        };
        let by = self
            .decided_by
            .as_ref()
            .filter(|_| self.status == Status::Rejected)?;
        let commit = crate::runs::ObjectId(commit.clone());
        let why = self.detail.as_deref().unwrap_or("no reason was given");
        Some(format!(
            "{} rejected the merge of {}: {why}",
            by.name,
            commit.short()
        ))
    }

    /// What would happen, on one line.
    pub fn summary(&self) -> String {
        let key = &self.key;
        let place = |seen: &Seen| {
            let words = seen.source.as_ref().map(|source| format!(" in {source}"));
            words.unwrap_or_default()
        };
        text::one_line(&match &self.action {
            Action::Comment { seen, .. } => format!("Comment on {key}{}", place(seen)),
            Action::Transition { state, seen } => {
                format!("Move {key} from {} to {state}{}", seen.state, place(seen))
            }
            Action::Merge {
                repository,
                commit,
                class,
                ..
            } => {
                format!(
                    "Merge {key} at {commit:.10} into {repository}, a change of the {class} class"
                )
            }
        })
    }

    /// For a sentence about where it is sent.
    pub fn destination(&self) -> &str {
        let source = match &self.action {
            Action::Comment { seen, .. } | Action::Transition { seen, .. } => seen.source.as_ref(),
            Action::Merge { .. } => None,
        };
        source.map_or("its source", |name| &name.0)
    }

    /// Refuses a proposal that there is no point in asking a person about.
    pub fn require_open(&self) -> Result<()> {
        if matches!(self.status, Status::Waiting | Status::Unconfirmed) {
            Ok(())
        } else {
            Err(self.already_decided())
        }
    }

    pub fn already_decided(&self) -> Error {
        let id = self.id;
        let by = self.decided_by.as_ref();
        let by = by
            .map(|actor| format!(" (decided by {})", actor.name))
            .unwrap_or_default();
        let (standing, hint) = match self.status {
            Status::Unconfirmed => (
                format!("approved and sent to {}", self.destination()),
                "It cannot be called back, and is not confirmed yet; `scrumline approvals --all` shows how it ends",
            ),
            Status::Approved if matches!(self.action, Action::Merge { .. }) => (
                self.status.as_str().to_owned(),
                "Until it has merged, `scrumline sprint stop KEY` holds the story",
            ),
            other => (
                other.as_str().to_owned(),
                "See what still waits with `scrumline approvals`",
            ),
        };
        Error::refused(
            Code::AlreadyDecided,
            format!("Proposal {id} is already {standing}{by}"),
        )
        .hint(hint)
    }

    /// The rest of what a person must see before saying yes.
    pub fn body(&self) -> Option<&str> {
        match &self.action {
            Action::Comment { text, .. } | Action::Merge { detail: text, .. } => Some(text),
            Action::Transition { .. } => None,
        }
    }
}

impl Status {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

impl Seen {
    pub fn of(full_item: &FullItem, source: Option<SourceName>) -> Self {
        let item = &full_item.history.item;
        let others = full_item
            .comments
            .iter()
            .filter(|comment| !is_tagged(&comment.text));
        Self {
            source,
            title: item.title.clone(),
            state: item.state.name.clone(),
            assignee: item.assignee.as_ref().map(|assignee| assignee.name.clone()),
            last_comment: others.map(|comment| comment.at).max(),
        }
    }

    /// The first way in which the item is no longer as it was seen.
    pub fn outgrown_by(&self, now: &Self) -> Option<String> {
        if !text::same_name(&now.state, &self.state) {
            Some(format!("it has moved from {} to {}", self.state, now.state))
        } else if now.assignee != self.assignee {
            Some("its assignee has changed".to_owned())
        } else if now.title != self.title {
            Some("its title has changed".to_owned())
        } else {
            (now.last_comment > self.last_comment).then(|| "it has a new comment".to_owned())
        }
    }
}
