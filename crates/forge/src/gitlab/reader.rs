//! Listing GitLab's merge requests, and reading their trails.

use std::thread;

use jiff::{SignedDuration, Timestamp};
use scrumline_core::pull_request::{
    Account, Deed, Merge, Moment, Occasion, PullRequest, Reading, Status, Trail,
};
use serde::Deserialize;

use super::notes;
use super::project::Project;
use super::wire::{MergeRequest, Note, Reviewer, ReviewerState, User, outcome, status};
use crate::access::Access;
use crate::accounts::account;
use crate::failure::{Failure, optional};
use crate::http::Patience;
use crate::listing::{Listed, Listing, MOST_LISTED};
use crate::repository::{Forge, RepositoryPath, request_id};

const AT_ONCE: usize = 8;
/// A note and the update that it causes are stamped a little apart.
const SAME_TIME: SignedDuration = SignedDuration::from_secs(5);

pub(crate) struct Reader {
    project: Project,
}

#[derive(Deserialize)]
struct Approvals {
    approvals_required: Option<u32>,
    approvals_left: Option<u32>,
    approved_by: Vec<Approval>,
}

#[derive(Deserialize)]
struct Approval {
    user: User,
    approved_at: Option<Timestamp>,
}

#[derive(Deserialize)]
struct Commit {
    #[serde(rename = "committed_date")]
    at: Timestamp,
    committer_name: Option<String>,
    author_name: Option<String>,
}

impl Reader {
    pub fn new(
        access: &Access,
        path: &RepositoryPath,
        patience: Patience,
    ) -> scrumline_core::Result<Self> {
        Ok(Self {
            project: Project::new(access, path, patience)?,
        })
    }

    pub fn list(&self, since: Timestamp) -> Result<Listing, Failure> {
        let since = since.strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
        let list = |filter| {
            self.project.pages::<MergeRequest>(
                &["merge_requests"],
                &[filter, ("order_by", "updated_at")],
                MOST_LISTED,
            )
        };
        let lists = [list(("state", "opened"))?, list(("updated_after", &since))?];
        let has_merges = lists
            .iter()
            .flatten()
            .any(|request| status(&request.state) == Status::Merged);
        let default_branch = if has_merges {
            self.project.settings()?.default_branch
        } else {
            None
        };
        let mut listing = Listing {
            is_cut: lists.iter().any(|list| list.len() >= MOST_LISTED),
            ..Listing::default()
        };
        for request in lists.iter().flatten() {
            listing.add(self.listed(request, default_branch.as_deref()));
        }
        Ok(listing)
    }

    pub fn read(&self, listed: &[Listed], readings: &mut Vec<Reading>) -> Result<(), Failure> {
        let mut first_failure: Option<Failure> = None;
        for batch in listed.chunks(AT_ONCE) {
            thread::scope(|scope| {
                let threads: Vec<_> = batch
                    .iter()
                    .map(|listed| scope.spawn(|| self.read_one(listed)))
                    .collect();
                for thread in threads {
                    match thread
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                    {
                        Ok(reading) => readings.push(reading),
                        Err(failure) => {
                            first_failure = first_failure
                                .take()
                                .filter(|first| !first.is_lack())
                                .or(Some(failure))
                        }
                    }
                }
            });
            if first_failure
                .as_ref()
                .is_some_and(|failure| !failure.is_lack())
            {
                break;
            }
        }
        first_failure.map_or(Ok(()), Err)
    }

    fn listed(&self, found: &MergeRequest, default_branch: Option<&str>) -> Listed {
        let status = status(&found.state);
        let author = found.author.as_ref().map(User::account);
        let merge = (status == Status::Merged).then(|| Merge {
            at: found.merged_at.unwrap_or(found.updated_at),
            title: found.title.clone(),
            into_default_branch: default_branch.map_or(
                matches!(found.target_branch.as_str(), "main" | "master"),
                |it| it == found.target_branch,
            ),
        });
        let ending = match &merge {
            Some(merge) => Some(Moment::new(
                merge.at,
                Deed::Merged,
                found
                    .merge_user
                    .as_ref()
                    .or(found.merged_by.as_ref())
                    .map(User::account),
            )),
            None => (status == Status::Closed).then(|| {
                Moment::new(
                    found.closed_at.unwrap_or(found.updated_at),
                    Deed::Closed,
                    None,
                )
            }),
        };
        let mut trail = Trail {
            author: author.clone(),
            head: found.sha.clone(),
            is_draft: found.is_draft(),
            asked: found
                .reviewers
                .iter()
                .flatten()
                .map(User::account)
                .collect(),
            ..Trail::default()
        };
        trail.add(
            [Moment::new(found.created_at, Deed::Opened, author)]
                .into_iter()
                .chain(ending),
        );
        let request = PullRequest {
            id: request_id(&found.web_url, found.project_id, found.iid),
            name: Forge::GitLab.request_name(self.project.path.as_str(), found.iid),
            url: found.web_url.clone(),
            title: found.title.clone(),
            branch: found.source_branch.clone(),
            status,
            updated: found.updated_at,
            occasion: Occasion::Read,
            merge,
            trail,
        };
        Listed {
            request,
            handle: found.iid.to_string(),
        }
    }

    fn read_one(
        &self,
        Listed {
            request,
            handle: iid,
        }: &Listed,
    ) -> Result<Reading, Failure> {
        let mut request = request.clone();
        let notes = optional(self.project.notes(iid))?.unwrap_or_default();
        request.trail.add(notes.iter().flat_map(notes::moments));
        if let Some(merge) = &mut request.merge
            && notes
                .iter()
                .any(|note| note.created_at > merge.at && notes::is_new_title(note))
        {
            // A key that was added afterwards closes nothing.
            merge.title.clear();
        }
        if request.status != Status::Open {
            return Ok(Reading {
                request,
                checks: None,
            });
        }
        if !request
            .trail
            .moments
            .iter()
            .any(|moment| moment.deed == Deed::Pushed)
        {
            let pushes = self.pushes_without_notes(iid, &request, &notes)?;
            request.trail.add(pushes);
        }
        if let Some(reviewers) = self.project.reviewers(iid)? {
            add_reviewers(&mut request.trail, &reviewers);
        }
        if let Some(approvals) = optional(self.project.get(&["merge_requests", iid, "approvals"]))?
        {
            add_approvals(&mut request.trail, approvals);
        }
        let found = optional(self.project.merge_request(iid))?;
        let checks = found
            .as_ref()
            .and_then(MergeRequest::pipeline)
            .map(|pipeline| outcome(&pipeline.status));
        Ok(Reading { request, checks })
    }

    /// Its commits tell. On a server that lists none, an update that no note explains is taken for a push.
    fn pushes_without_notes(
        &self,
        iid: &str,
        request: &PullRequest,
        notes: &[Note],
    ) -> Result<Vec<Moment>, Failure> {
        let author = &request.trail.author;
        let Some(commits) =
            optional(
                self.project
                    .get::<Vec<Commit>>(&["merge_requests", iid, "commits"]),
            )?
        else {
            let is_explained = notes
                .iter()
                .any(|note| note.created_at.duration_since(request.updated).abs() <= SAME_TIME);
            return Ok(Vec::from_iter((!is_explained).then(|| {
                Moment::new(request.updated, Deed::Pushed, author.clone())
            })));
        };
        let push = |commit: Commit| {
            let bot = commit
                .committer_name
                .or(commit.author_name)
                .map(|name| account(&name, false))
                .filter(Account::is_bot);
            Moment::new(commit.at, Deed::Pushed, bot.or_else(|| author.clone()))
        };
        Ok(commits.into_iter().map(push).collect())
    }
}

fn add_reviewers(trail: &mut Trail, reviewers: &[Reviewer]) {
    trail.asked.clear();
    for Reviewer {
        user,
        state,
        created_at,
    } in reviewers
    {
        let reviewer = user.account();
        let was_asked = trail.moments.iter().any(|it| {
            it.deed == Deed::AskedForReview
                && it.reviewer.as_ref().is_some_and(|it| it.is(&reviewer))
        });
        let ask = created_at
            .filter(|_| !was_asked)
            .map(|at| Moment::new(at, Deed::AskedForReview, None));
        trail.add(ask.map(|ask| ask.about(Some(reviewer.clone()))));
        match state {
            Some(ReviewerState::RequestedChanges) => {
                add_verdict(trail, reviewer, Deed::RequestedChanges, None)
            }
            Some(ReviewerState::Approved) => add_verdict(trail, reviewer, Deed::Approved, None),
            Some(ReviewerState::Reviewed) => {}
            Some(ReviewerState::Awaited) | None => trail.asked.push(reviewer),
        }
    }
}

fn add_approvals(trail: &mut Trail, approvals: Approvals) {
    let approvers: Vec<_> = approvals
        .approved_by
        .iter()
        .map(|approval| approval.user.account())
        .collect();
    // A push can reset approvals, and then no note names whose.
    let is_reset = |it: &&Moment| {
        it.deed == Deed::Approved
            && !approvers
                .iter()
                .any(|approver| it.by.as_ref().is_some_and(|by| by.is(approver)))
    };
    let withdrawals: Vec<_> = trail
        .moments
        .iter()
        .filter(is_reset)
        .map(|approval| {
            let push = trail
                .moments
                .iter()
                .find(|it| it.deed == Deed::Pushed && it.at > approval.at);
            Moment::new(push.unwrap_or(approval).at, Deed::WithdrewReview, None)
                .about(approval.by.clone())
        })
        .collect();
    trail.add(withdrawals);
    for (approver, approval) in approvers.into_iter().zip(&approvals.approved_by) {
        trail.asked.retain(|asked| !asked.is(&approver));
        add_verdict(trail, approver, Deed::Approved, approval.approved_at);
    }
    trail.is_approved = approvals
        .approvals_left
        .filter(|_| approvals.approvals_required > Some(0))
        .map(|left| left == 0);
}

/// For a verdict that no note tells of. It is dated no later than what is known, so that it invents no activity.
fn add_verdict(trail: &mut Trail, reviewer: Account, deed: Deed, at: Option<Timestamp>) {
    let is_theirs = |moment: &&Moment| moment.by.as_ref().is_some_and(|by| by.is(&reviewer));
    let last_verdict = trail
        .moments
        .iter()
        .filter(is_theirs)
        .rfind(|it| matches!(it.deed, Deed::Approved | Deed::RequestedChanges));
    if last_verdict.is_some_and(|verdict| verdict.deed == deed) {
        return;
    }
    let latest = trail
        .moments
        .iter()
        .rfind(is_theirs)
        .or_else(|| trail.last_activity(Timestamp::MAX));
    let verdict = at
        .or(latest.map(|moment| moment.at))
        .map(|at| Moment::new(at, deed, Some(reviewer)));
    trail.add(verdict);
}
