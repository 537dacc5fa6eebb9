//! The shapes that several of GitHub's answers share.

use jiff::Timestamp;
use scrumline_core::pull_request::{Account, AccountKind, Checks, Deed, Moment};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::accounts::account;
use crate::repository::RepositoryPath;

#[derive(Deserialize)]
pub(super) struct InRepository<T> {
    pub repository: Option<T>,
}

#[derive(Deserialize)]
pub(super) struct InNode<T> {
    pub node: Option<T>,
}

/// A user, a bot or a team, in GraphQL or in a webhook.
#[derive(Deserialize)]
pub(super) struct Who {
    #[serde(rename = "__typename", alias = "type")]
    kind: Option<String>,
    login: Option<String>,
    slug: Option<String>,
}

#[derive(Deserialize, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(super) enum PullState {
    Open,
    Closed,
    Merged,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Review {
    pub state: ReviewState,
    /// `None` until it is sent.
    #[serde(alias = "submitted_at")]
    pub submitted_at: Option<Timestamp>,
    #[serde(alias = "user")]
    pub author: Option<Who>,
}

/// Webhooks write these in small letters.
#[derive(Deserialize, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(super) enum ReviewState {
    #[serde(alias = "approved")]
    Approved,
    #[serde(alias = "changes_requested")]
    ChangesRequested,
    #[serde(alias = "commented")]
    Commented,
    #[serde(alias = "dismissed")]
    Dismissed,
    /// Only a request's decision is this.
    ReviewRequired,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub(super) struct Rollup {
    pub state: Outcome,
}

/// The state of a status or a rollup, or the conclusion of a check run or a job.
#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub(super) enum Outcome {
    #[serde(alias = "NEUTRAL", alias = "SKIPPED")]
    Success,
    #[serde(alias = "EXPECTED")]
    Pending,
    #[serde(other)]
    Failure,
}

impl Who {
    pub fn account(self) -> Option<Account> {
        match (self.login, self.slug) {
            (Some(login), _) => Some(account(&login, self.kind.as_deref() == Some("Bot"))),
            (None, slug) => Some(Account::new(slug?, AccountKind::Team)),
        }
    }
}

impl Review {
    /// A dismissed review no longer tells what it said, nor when it was dismissed.
    pub fn moments(self) -> Vec<Moment> {
        let Some(at) = self.submitted_at else {
            return Vec::new();
        };
        let author = self.author.and_then(Who::account);
        let did = |deed| Moment::new(at, deed, author.clone());
        match self.state {
            ReviewState::Approved => vec![did(Deed::Approved)],
            ReviewState::ChangesRequested => vec![did(Deed::RequestedChanges)],
            ReviewState::Commented => vec![did(Deed::Commented)],
            ReviewState::Dismissed => vec![
                did(Deed::Commented),
                Moment::new(at, Deed::WithdrewReview, None).about(author.clone()),
            ],
            ReviewState::ReviewRequired | ReviewState::Other => Vec::new(),
        }
    }
}

impl From<Outcome> for Checks {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Success => Self::Passing,
            Outcome::Pending => Self::Running,
            Outcome::Failure => Self::Failing,
        }
    }
}

/// `more`, with the variables that name the repository.
pub(super) fn in_repository(path: &RepositoryPath, mut more: Value) -> Value {
    let (owner, name) = path.owner_and_name();
    more["owner"] = json!(owner);
    more["name"] = json!(name);
    more
}
