//! Listing GitHub's pull requests, and reading their trails.

use jiff::{SignedDuration, Timestamp};
use scrumline_core::pull_request::{
    Account, Deed, Merge, Moment, Occasion, PullRequest, Reading, Status, Trail,
};
use scrumline_core::{Key, ProjectKey};
use serde::Deserialize;
use serde_json::json;

use super::graphql::{Connection, Graphql, Partial, Query};
use super::operations::{LIST, LIST_WITH_ISSUES, PLAIN_TRAILS, TRAILS};
use super::wire::{InRepository, PullState, Review, ReviewState, Rollup, Who, in_repository};
use crate::access::Access;
use crate::accounts::account;
use crate::failure::{Cause, Failure};
use crate::http::Patience;
use crate::listing::{Listed, Listing, MOST_LISTED};
use crate::repository::{Forge, RepositoryPath, request_id};

const PAGE: usize = 100;
const TRAILS_AT_ONCE: usize = 25;
/// A rebase dates its commits just before it is pushed.
const REBASE: SignedDuration = SignedDuration::from_mins(1);

pub(crate) struct Reader {
    graphql: Graphql,
    path: RepositoryPath,
    /// The repositories whose issues are mirrored, each with its project.
    pub mirrors: Vec<(RepositoryPath, ProjectKey)>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    #[serde(flatten)]
    repository: Repository,
    pull_requests: Connection<Summary>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Repository {
    database_id: Option<u64>,
    name_with_owner: String,
    default_branch_ref: Option<Branch>,
}

#[derive(Deserialize)]
struct Branch {
    name: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Summary {
    id: String,
    number: u64,
    title: String,
    url: String,
    state: PullState,
    is_draft: bool,
    created_at: Timestamp,
    updated_at: Timestamp,
    merged_at: Option<Timestamp>,
    closed_at: Option<Timestamp>,
    head_ref_name: String,
    head_ref_oid: String,
    base_ref_name: String,
    author: Option<Who>,
    merged_by: Option<Who>,
    closing_issues_references: Option<Connection<Issue>>,
}

#[derive(Deserialize)]
struct Issue {
    number: u32,
    repository: Repository,
}

#[derive(Deserialize)]
struct Nodes {
    nodes: Vec<Option<Details>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Details {
    id: String,
    review_decision: Option<ReviewState>,
    review_requests: Option<Connection<ReviewRequest>>,
    latest_opinionated_reviews: Option<Connection<Review>>,
    status_check_rollup: Option<Rollup>,
    reviews: Option<Connection<Review>>,
    commits: Option<Connection<InCommit>>,
    timeline_items: Option<Connection<Event>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReviewRequest {
    requested_reviewer: Option<Who>,
}

#[derive(Deserialize)]
struct InCommit {
    commit: Commit,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Commit {
    committed_date: Timestamp,
    author: Option<Signature>,
    committer: Option<Signature>,
}

#[derive(Deserialize)]
struct Signature {
    name: Option<String>,
    user: Option<Who>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Event {
    #[serde(rename = "__typename")]
    kind: String,
    created_at: Option<Timestamp>,
    actor: Option<Who>,
    requested_reviewer: Option<Who>,
    previous_title: Option<String>,
}

impl Reader {
    pub fn new(
        access: &Access,
        path: &RepositoryPath,
        patience: Patience,
    ) -> scrumline_core::Result<Self> {
        Ok(Self {
            graphql: Graphql::new(access, patience)?,
            path: path.clone(),
            mirrors: Vec::new(),
        })
    }

    /// The open ones come first, so that one which is merged meanwhile is not missed by both lists.
    pub fn list(&self, since: Timestamp) -> Result<Listing, Failure> {
        let mut listing = Listing::default();
        self.list_states(&["OPEN"], Timestamp::MIN, &mut listing)?;
        self.list_states(&["MERGED", "CLOSED"], since, &mut listing)?;
        Ok(listing)
    }

    pub fn read(&self, listed: &[Listed], readings: &mut Vec<Reading>) -> Result<(), Failure> {
        self.read_in_batches(listed, TRAILS_AT_ONCE, readings)
    }

    /// What the token may not read of one batch does not keep the next from being read.
    fn read_in_batches(
        &self,
        listed: &[Listed],
        size: usize,
        readings: &mut Vec<Reading>,
    ) -> Result<(), Failure> {
        let mut first_lack = None;
        for batch in listed.chunks(size) {
            match self.read_batch(batch, readings) {
                Err(failure) if failure.is_lack() => first_lack = first_lack.or(Some(failure)),
                outcome => outcome?,
            }
        }
        first_lack.map_or(Ok(()), Err)
    }

    fn list_states(
        &self,
        states: &[&str],
        since: Timestamp,
        listing: &mut Listing,
    ) -> Result<(), Failure> {
        let mut variables = in_repository(&self.path, json!({ "states": states }));
        let mut query = if self.mirrors.is_empty() {
            LIST
        } else {
            LIST_WITH_ISSUES
        };
        let mut size = PAGE;
        let mut count = 0;
        while count < MOST_LISTED {
            variables["first"] = json!(size);
            let Partial { data, errors } = match self
                .graphql
                .query::<InRepository<Page>>(query, variables.clone())
            {
                Err(failure) if query.document != LIST.document && failure.is_lack() => {
                    query = LIST;
                    continue;
                }
                Err(failure) if size == PAGE && may_be_too_costly(&failure) => {
                    size = PAGE / 4;
                    continue;
                }
                answer => answer?,
            };
            let page = data.repository.filter(|page| page.pull_requests.is_whole());
            let Page {
                repository,
                pull_requests,
            } = page.ok_or_else(|| self.graphql.failure(&errors))?;
            let next = pull_requests.next().map(str::to_owned);
            for mut summary in pull_requests.into_nodes() {
                if summary.updated_at < since {
                    return Ok(());
                }
                let issues = summary.closing_issues_references.take();
                let mut listed = summary.listed(&repository);
                listed.request.trail.closes = issues.map(|issues| {
                    issues
                        .into_nodes()
                        .filter_map(|it| self.key_of(&it, &repository))
                        .collect()
                });
                listing.add(listed);
            }
            let Some(next) = next else {
                return Ok(());
            };
            variables["after"] = json!(next);
            count += size;
        }
        listing.is_cut = true;
        Ok(())
    }

    /// `None` unless it is mirrored. `own` may have been renamed since the settings were written.
    fn key_of(&self, issue: &Issue, own: &Repository) -> Option<Key> {
        let name = &issue.repository.name_with_owner;
        let name = if *name == own.name_with_owner {
            self.path.as_str()
        } else {
            name
        };
        let (_, project) = self
            .mirrors
            .iter()
            .find(|(path, _)| path.as_str().eq_ignore_ascii_case(name))?;
        Some(Key::new(project, issue.number))
    }

    fn read_batch(&self, batch: &[Listed], readings: &mut Vec<Reading>) -> Result<(), Failure> {
        let before = readings.len();
        let Err(failure) = self.read_with(TRAILS, batch, readings) else {
            return Ok(());
        };
        let is_unread = |listed: &&Listed| {
            readings[before..]
                .iter()
                .all(|it| it.request.id != listed.request.id)
        };
        let unread: Vec<Listed> = batch.iter().filter(is_unread).cloned().collect();
        if unread.len() > 1 && may_be_too_costly(&failure) {
            return self.read_in_batches(&unread, unread.len().div_ceil(2), readings);
        }
        if !unread.is_empty() && failure.is_lack() {
            // Reviews and checks are worth having even without the pushes. The failure still says what is missing.
            self.read_with(PLAIN_TRAILS, &unread, readings)?;
        }
        Err(failure)
    }

    /// An error under a request's checks or commits leaves the rest of it to be had, and is reported too.
    fn read_with(
        &self,
        query: Query,
        batch: &[Listed],
        readings: &mut Vec<Reading>,
    ) -> Result<(), Failure> {
        let ids: Vec<_> = batch.iter().map(|listed| &listed.handle).collect();
        let Partial { data, errors } = self.graphql.query::<Nodes>(query, json!({ "ids": ids }))?;
        let before = readings.len();
        for details in data.nodes.into_iter().flatten() {
            let listed = batch.iter().find(|listed| listed.handle == details.id);
            // Unknown reviewers must not pass for none.
            let is_usable = details.review_requests.is_some() || errors.is_empty();
            readings.extend(
                listed
                    .filter(|_| is_usable)
                    .map(|listed| details.reading(listed.request.clone())),
            );
        }
        let is_whole = errors.is_empty() && readings.len() - before == batch.len();
        if is_whole {
            Ok(())
        } else {
            Err(self.graphql.failure(&errors))
        }
    }
}

/// GitHub gives up on a query after ten seconds, with a 502 or a 504.
fn may_be_too_costly(failure: &Failure) -> bool {
    matches!(failure.cause, Cause::Unavailable(_))
}

impl Summary {
    fn listed(self, repository: &Repository) -> Listed {
        let author = self.author.and_then(Who::account);
        let status = match self.state {
            PullState::Open => Status::Open,
            PullState::Closed => Status::Closed,
            PullState::Merged => Status::Merged,
        };
        let merge = (status == Status::Merged).then(|| Merge {
            at: self.merged_at.unwrap_or(self.updated_at),
            title: self.title.clone(),
            into_default_branch: match &repository.default_branch_ref {
                Some(branch) => branch.name == self.base_ref_name,
                // A token that may not read the contents is not told.
                None => matches!(self.base_ref_name.as_str(), "main" | "master"),
            },
        });
        let ending = match &merge {
            Some(merge) => Some(Moment::new(
                merge.at,
                Deed::Merged,
                self.merged_by.and_then(Who::account),
            )),
            None => (status == Status::Closed).then(|| {
                Moment::new(
                    self.closed_at.unwrap_or(self.updated_at),
                    Deed::Closed,
                    None,
                )
            }),
        };
        let mut trail = Trail {
            author: author.clone(),
            head: Some(self.head_ref_oid),
            is_draft: self.is_draft,
            ..Trail::default()
        };
        trail.add(
            [Moment::new(self.created_at, Deed::Opened, author)]
                .into_iter()
                .chain(ending),
        );
        let repository_id = repository
            .database_id
            .map_or_else(|| repository.name_with_owner.clone(), |id| id.to_string());
        let request = PullRequest {
            id: request_id(&self.url, repository_id, self.number),
            name: Forge::GitHub.request_name(&repository.name_with_owner, self.number),
            url: self.url,
            title: self.title,
            branch: self.head_ref_name,
            status,
            updated: self.updated_at,
            occasion: Occasion::Read,
            merge,
            trail,
        };
        Listed {
            request,
            handle: self.id,
        }
    }
}

impl Details {
    fn reading(self, mut request: PullRequest) -> Reading {
        let events: Vec<Event> = nodes(self.timeline_items).collect();
        if let Some(merge) = &mut request.merge {
            let mut later = events
                .iter()
                .filter(|event| event.created_at > Some(merge.at));
            if let Some(title) = later.find_map(|event| event.previous_title.clone()) {
                merge.title = title;
            }
        }
        let mut moments: Vec<Moment> = events.into_iter().filter_map(Event::moment).collect();
        let forced: Vec<_> = moments
            .iter()
            .filter(|it| it.deed == Deed::Pushed)
            .map(|it| it.at)
            .collect();
        for InCommit { commit } in nodes(self.commits) {
            let at = commit.committed_date;
            // The event knows better who pushed: a bot's rebase leaves people's names on the commits.
            if !forced
                .iter()
                .any(|push| push.duration_since(at).abs() <= REBASE)
            {
                moments.push(Moment::new(
                    at,
                    Deed::Pushed,
                    commit.pusher().or_else(|| request.trail.author.clone()),
                ));
            }
        }
        moments.extend(
            nodes(self.reviews)
                .chain(nodes(self.latest_opinionated_reviews))
                .flat_map(Review::moments),
        );

        let trail = &mut request.trail;
        trail.add(moments);
        trail.asked = nodes(self.review_requests)
            .filter_map(|it| it.requested_reviewer?.account())
            .collect();
        trail.is_approved = self
            .review_decision
            .map(|decision| decision == ReviewState::Approved);
        Reading {
            request,
            checks: self.status_check_rollup.map(|rollup| rollup.state.into()),
        }
    }
}

fn nodes<T>(page: Option<Connection<T>>) -> impl Iterator<Item = T> {
    page.into_iter().flat_map(Connection::into_nodes)
}

impl Commit {
    /// GitHub is the committer of whatever is done on its pages or through its API.
    fn pusher(self) -> Option<Account> {
        let committer = self
            .committer
            .and_then(Signature::account)
            .filter(|it| it.login != "web-flow");
        committer.or_else(|| self.author?.account())
    }
}

impl Signature {
    /// A name that leads to no account tells us only whether it is a bot's.
    fn account(self) -> Option<Account> {
        let by_name = || Some(account(self.name.as_ref()?, false)).filter(Account::is_bot);
        self.user.and_then(Who::account).or_else(by_name)
    }
}

impl Event {
    fn moment(self) -> Option<Moment> {
        let deed = match self.kind.as_str() {
            "HeadRefForcePushedEvent" => Deed::Pushed,
            "ReviewRequestedEvent" => Deed::AskedForReview,
            "ReviewRequestRemovedEvent" => Deed::StoppedAsking,
            "ReadyForReviewEvent" => Deed::MadeReady,
            "ConvertToDraftEvent" => Deed::MadeDraft,
            "ClosedEvent" => Deed::Closed,
            "ReopenedEvent" => Deed::Reopened,
            _ => return None,
        };
        let moment = Moment::new(self.created_at?, deed, self.actor.and_then(Who::account));
        Some(moment.about(self.requested_reviewer.and_then(Who::account)))
    }
}
