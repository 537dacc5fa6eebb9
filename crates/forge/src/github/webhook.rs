//! What GitHub's deliveries about pull requests and their reviews mean.

use jiff::Timestamp;
use scrumline_core::pull_request::{Deed, Merge, Moment, Occasion, PullRequest, Status, Trail};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::wire::{Review, Who};
use crate::repository::{Forge, request_id};

/// The event's header is not signed, so its kind is told from the body.
#[derive(Deserialize)]
struct Kind {
    number: Option<IgnoredAny>,
    review: Option<IgnoredAny>,
    pull_request: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Delivery {
    action: String,
    number: Option<u64>,
    pull_request: Request,
    repository: Repository,
    sender: Option<Who>,
    review: Option<Review>,
    requested_reviewer: Option<Who>,
    requested_team: Option<Who>,
}

#[derive(Deserialize)]
struct Request {
    number: Option<u64>,
    title: String,
    html_url: String,
    state: String,
    draft: Option<bool>,
    /// A review's delivery lacks it.
    merged: Option<bool>,
    created_at: Option<Timestamp>,
    merged_at: Option<Timestamp>,
    updated_at: Timestamp,
    head: Branch,
    base: Branch,
    user: Option<Who>,
    requested_reviewers: Option<Vec<Who>>,
    requested_teams: Option<Vec<Who>>,
}

#[derive(Deserialize)]
struct Branch {
    #[serde(rename = "ref")]
    name: String,
    sha: Option<String>,
}

#[derive(Deserialize)]
struct Repository {
    id: u64,
    #[serde(default)]
    full_name: String,
    default_branch: String,
}

/// Reads a body whose signature has been checked, as JSON or as a form. `None` for an event of another kind.
pub fn read_github_delivery(body: &[u8]) -> serde_json::Result<Option<PullRequest>> {
    let form = body
        .starts_with(b"payload=")
        .then(|| url::form_urlencoded::parse(body).next())
        .flatten();
    let json = form
        .as_ref()
        .map_or(body, |(_, payload)| payload.as_bytes());
    let kind: Kind = serde_json::from_slice(json)?;
    if kind.pull_request.is_none() || kind.number.or(kind.review).is_none() {
        return Ok(None);
    }
    Ok(serde_json::from_slice::<Delivery>(json)?.news())
}

impl Delivery {
    fn news(self) -> Option<PullRequest> {
        let request = self.pull_request;
        let number = self.number.or(request.number)?;
        let status = match request.state.as_str() {
            _ if request.merged.unwrap_or(request.merged_at.is_some()) => Status::Merged,
            "closed" => Status::Closed,
            _ => Status::Open,
        };
        let merge = (status == Status::Merged && self.action == "closed").then(|| Merge {
            at: request.merged_at.unwrap_or(request.updated_at),
            title: request.title.clone(),
            into_default_branch: request.base.name == self.repository.default_branch,
        });
        let deed = match self.action.as_str() {
            "synchronize" => Some(Deed::Pushed),
            "ready_for_review" => Some(Deed::MadeReady),
            "converted_to_draft" => Some(Deed::MadeDraft),
            "review_requested" => Some(Deed::AskedForReview),
            "review_request_removed" => Some(Deed::StoppedAsking),
            "reopened" => Some(Deed::Reopened),
            "closed" => Some(if merge.is_some() {
                Deed::Merged
            } else {
                Deed::Closed
            }),
            _ => None,
        };

        let asked = request
            .requested_reviewers
            .into_iter()
            .chain(request.requested_teams)
            .flatten();
        let mut trail = Trail {
            author: request.user.and_then(Who::account),
            head: request.head.sha,
            is_draft: request.draft == Some(true),
            asked: asked.filter_map(Who::account).collect(),
            ..Trail::default()
        };
        let opening = request
            .created_at
            .map(|at| Moment::new(at, Deed::Opened, trail.author.clone()));
        let at = merge.as_ref().map_or(request.updated_at, |merge| merge.at);
        let reviewer = self
            .requested_reviewer
            .or(self.requested_team)
            .and_then(Who::account);
        let moment = deed
            .map(|deed| Moment::new(at, deed, self.sender.and_then(Who::account)).about(reviewer));
        trail.add(
            opening
                .into_iter()
                .chain(moment)
                .chain(self.review.into_iter().flat_map(Review::moments)),
        );

        Some(PullRequest {
            id: request_id(&request.html_url, self.repository.id, number),
            name: Forge::GitHub.request_name(&self.repository.full_name, number),
            url: request.html_url,
            title: request.title,
            branch: request.head.name,
            updated: request.updated_at,
            occasion: match self.action.as_str() {
                "opened" => Occasion::Opened,
                "edited" => Occasion::Edited,
                _ => Occasion::Other,
            },
            status,
            merge,
            trail,
        })
    }
}
