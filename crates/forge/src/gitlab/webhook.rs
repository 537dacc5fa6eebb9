//! What GitLab's deliveries about merge requests and their comments mean.

use jiff::Timestamp;
use scrumline_core::pull_request::{Deed, Merge, Moment, Occasion, PullRequest, Status, Trail};
use serde::de::{Error as _, IgnoredAny};
use serde::{Deserialize, Deserializer};

use super::wire::{ReviewerState, User, status};
use crate::repository::{Forge, request_id};

#[derive(Deserialize)]
struct Kind {
    object_kind: Option<String>,
    merge_request: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Delivery {
    project: Project,
    /// Whoever acted, who need not be the author.
    user: Option<User>,
    object_attributes: Request,
    reviewers: Option<Vec<Reviewer>>,
    changes: Option<Changes>,
}

#[derive(Deserialize)]
struct NoteDelivery {
    project: Project,
    user: Option<User>,
    object_attributes: Note,
    merge_request: Request,
}

#[derive(Deserialize)]
struct Project {
    id: u64,
    #[serde(default)]
    path_with_namespace: String,
    default_branch: String,
}

#[derive(Deserialize)]
struct Request {
    iid: u64,
    title: String,
    url: Option<String>,
    state: String,
    action: Option<String>,
    draft: Option<bool>,
    work_in_progress: Option<bool>,
    /// The head before a push.
    oldrev: Option<String>,
    last_commit: Option<Commit>,
    author_id: Option<u64>,
    source_branch: String,
    target_branch: String,
    created_at: Option<Time>,
    updated_at: Time,
}

#[derive(Deserialize)]
struct Commit {
    id: String,
}

#[derive(Deserialize)]
struct Note {
    created_at: Time,
    system: Option<bool>,
    url: String,
}

#[derive(Deserialize)]
struct Reviewer {
    #[serde(flatten)]
    user: User,
    state: Option<ReviewerState>,
    re_requested: Option<bool>,
}

#[derive(Deserialize, Default)]
struct Changes {
    draft: Option<IgnoredAny>,
    reviewers: Option<ReviewersChange>,
}

/// Documented as a pair, and sent by name.
#[derive(Deserialize)]
struct ReviewersChange {
    previous: Vec<Reviewer>,
    #[serde(rename = "current")]
    _current: IgnoredAny,
}

/// RFC 3339, or `2017-12-10 17:08:07 UTC`, where a server in another zone writes `+0100`.
#[derive(Clone, Copy)]
struct Time(Timestamp);

/// Reads a body whose origin has been checked. `None` for an event of another kind.
pub fn read_gitlab_delivery(body: &[u8]) -> serde_json::Result<Option<PullRequest>> {
    let kind: Kind = serde_json::from_slice(body)?;
    Ok(match kind.object_kind.as_deref() {
        Some("merge_request") => Some(serde_json::from_slice::<Delivery>(body)?.news()),
        Some("note") if kind.merge_request.is_some() => {
            serde_json::from_slice::<NoteDelivery>(body)?.news()
        }
        _ => None,
    })
}

impl Delivery {
    fn news(self) -> PullRequest {
        let request = &self.object_attributes;
        let mut news = request.news(
            &self.project,
            request.url.as_deref().unwrap_or_default(),
            self.user.as_ref(),
        );
        let actor = self.user.as_ref().map(User::account);
        let did = |deed| Moment::new(request.updated_at.0, deed, actor.clone());
        let changes = self.changes.unwrap_or_default();
        let mut moments = Vec::from_iter(match request.action.as_deref() {
            Some("update") if request.oldrev.is_some() => Some(did(Deed::Pushed)),
            Some("update") if changes.draft.is_some() => Some(did(if news.trail.is_draft {
                Deed::MadeDraft
            } else {
                Deed::MadeReady
            })),
            Some("approval" | "approved") => Some(did(Deed::Approved)),
            Some("unapproval" | "unapproved") => {
                Some(did(Deed::WithdrewReview).about(actor.clone()))
            }
            Some("close") => Some(did(Deed::Closed)),
            Some("reopen") => Some(did(Deed::Reopened)),
            _ => news.merge.as_ref().map(|_| did(Deed::Merged)),
        });
        for reviewer in self.reviewers.iter().flatten() {
            let account = reviewer.user.account();
            let before = changes.reviewers.as_ref().map(|it| {
                it.previous
                    .iter()
                    .find(|it| it.user.username == reviewer.user.username)
            });
            let has_changed =
                before.is_some_and(|before| before.is_none_or(|it| it.state != reviewer.state));
            match reviewer.state {
                Some(ReviewerState::Awaited) | None => {
                    if has_changed || reviewer.re_requested == Some(true) {
                        moments.push(did(Deed::AskedForReview).about(Some(account.clone())));
                    }
                    news.trail.asked.push(account);
                }
                Some(ReviewerState::RequestedChanges) if has_changed => {
                    moments.push(Moment::new(
                        news.updated,
                        Deed::RequestedChanges,
                        Some(account),
                    ));
                }
                Some(_) => {}
            }
        }
        news.trail.add(moments);
        news
    }
}

impl NoteDelivery {
    fn news(self) -> Option<PullRequest> {
        let note = self.object_attributes;
        let (url, _anchor) = note.url.split_once('#').unwrap_or((&note.url, ""));
        let mut news = self
            .merge_request
            .news(&self.project, url, self.user.as_ref());
        // It tells nothing of the reviewers, so any other word on the request must stand over it.
        news.updated = self.merge_request.created_at?.0;
        news.occasion = Occasion::Opened;
        news.trail.add([Moment::new(
            note.created_at.0,
            Deed::Commented,
            self.user.as_ref().map(User::account),
        )]);
        (note.system != Some(true) && news.status == Status::Open).then_some(news)
    }
}

impl Request {
    fn news(&self, project: &Project, url: &str, actor: Option<&User>) -> PullRequest {
        let status = status(&self.state);
        let action = self.action.as_deref();
        let merge = (status == Status::Merged && action == Some("merge")).then(|| Merge {
            at: self.updated_at.0,
            title: self.title.clone(),
            into_default_branch: self.target_branch == project.default_branch,
        });
        let is_author = |user: &&User| {
            action == Some("open") || (user.id.is_some() && user.id == self.author_id)
        };
        let mut trail = Trail {
            author: actor.filter(is_author).map(User::account),
            head: self.last_commit.as_ref().map(|commit| commit.id.clone()),
            is_draft: self.draft.or(self.work_in_progress) == Some(true),
            ..Trail::default()
        };
        trail.add(
            self.created_at
                .map(|at| Moment::new(at.0, Deed::Opened, trail.author.clone())),
        );
        PullRequest {
            id: request_id(url, project.id, self.iid),
            name: Forge::GitLab.request_name(&project.path_with_namespace, self.iid),
            occasion: match action {
                Some("open") => Occasion::Opened,
                Some("update") => Occasion::Edited,
                _ => Occasion::Other,
            },
            url: url.to_owned(),
            title: self.title.clone(),
            branch: self.source_branch.clone(),
            updated: self.updated_at.0,
            status,
            merge,
            trail,
        }
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let given = String::deserialize(deserializer)?;
        let older = || Timestamp::strptime("%Y-%m-%d %H:%M:%S %z", given.replace("UTC", "+0000"));
        given
            .parse()
            .or_else(|_| older())
            .map(Self)
            .map_err(D::Error::custom)
    }
}
