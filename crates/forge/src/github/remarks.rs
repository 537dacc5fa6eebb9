//! What was said on a pull request on GitHub, and whether by someone who may write.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::graphql::{Connection, Graphql, Query};
use super::operations::{COMMENTS, PERMISSION, REVIEW_TEXTS, THREADS};
use super::wire::{InNode, InRepository, ReviewState, Who, in_repository};
use crate::failure::{Failure, optional};
use crate::landing::{Pull, Remark, RemarkKind};
use crate::repository::RepositoryPath;

const MOST_OF_EACH: usize = 1000;

#[derive(Deserialize)]
struct List<T> {
    #[serde(rename = "reviewThreads", alias = "reviews", alias = "comments")]
    page: Option<Connection<T>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Thread {
    is_resolved: bool,
    is_outdated: bool,
    path: Option<String>,
    line: Option<u64>,
    comments: Connection<Said>,
}

/// A comment or a review.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Said {
    id: String,
    body: String,
    #[serde(alias = "submittedAt")]
    created_at: Option<Timestamp>,
    state: Option<ReviewState>,
    author_association: String,
    author: Option<Who>,
}

#[derive(Deserialize)]
struct Collaborators {
    anyone: Edges,
    named: Edges,
}

#[derive(Deserialize)]
struct Edges {
    edges: Vec<Edge>,
}

#[derive(Deserialize)]
struct Edge {
    permission: String,
    node: Who,
}

pub(super) fn remarks(
    graphql: &Graphql,
    path: &RepositoryPath,
    pull: &Pull,
) -> Result<Vec<Remark>, Failure> {
    let mut all = Vec::new();
    for thread in list::<Thread>(graphql, THREADS, pull)?
        .into_iter()
        .filter(|thread| !thread.is_resolved)
    {
        let kind = RemarkKind::Thread {
            path: thread.path,
            line: thread.line,
            is_outdated: thread.is_outdated,
        };
        all.extend(
            thread
                .comments
                .into_nodes()
                .map(|said| (said, kind.clone())),
        );
    }
    for review in list::<Said>(graphql, REVIEW_TEXTS, pull)? {
        let kind = match review.state {
            Some(ReviewState::ChangesRequested) => RemarkKind::ChangesRequested,
            Some(ReviewState::Approved) => RemarkKind::Approval,
            Some(ReviewState::Commented) => RemarkKind::Comment,
            _ => continue,
        };
        all.push((review, kind));
    }
    all.extend(
        list::<Said>(graphql, COMMENTS, pull)?
            .into_iter()
            .map(|said| (said, RemarkKind::Comment)),
    );
    all.retain(|(said, kind)| {
        *kind == RemarkKind::ChangesRequested || !said.body.trim().is_empty()
    });

    let mut permissions = HashMap::new();
    let mut remarks = Vec::new();
    for (said, kind) in all {
        let Some((author, at)) = said.author.and_then(Who::account).zip(said.created_at) else {
            continue;
        };
        if !permissions.contains_key(&author.login) {
            permissions.insert(
                author.login.clone(),
                may_write(graphql, path, &author.login)?,
            );
        }
        let belongs = matches!(
            said.author_association.as_str(),
            "OWNER" | "MEMBER" | "COLLABORATOR"
        );
        let may_write = permissions[&author.login].unwrap_or(belongs);
        remarks.push(Remark {
            id: said.id,
            at,
            author,
            may_write,
            kind,
            text: said.body,
        });
    }
    Ok(remarks)
}

fn list<T: DeserializeOwned>(
    graphql: &Graphql,
    query: Query,
    pull: &Pull,
) -> Result<Vec<T>, Failure> {
    graphql.pages(
        query,
        json!({ "pull": pull.handle }),
        MOST_OF_EACH,
        |data: InNode<List<T>>| data.node?.page,
    )
}

/// A member of the organization may only be able to read, so we ask. `None` if the token is shown no collaborators.
pub fn may_write(
    graphql: &Graphql,
    path: &RepositoryPath,
    login: &str,
) -> Result<Option<bool>, Failure> {
    let answer = graphql.query::<InRepository<Collaborators>>(
        PERMISSION,
        in_repository(path, json!({ "login": login })),
    );
    let collaborators = optional(answer)?
        .and_then(|answer| answer.data.repository)
        .filter(|it| !it.anyone.edges.is_empty());
    let is_theirs = |edge: Edge| {
        let can_push = matches!(edge.permission.as_str(), "WRITE" | "MAINTAIN" | "ADMIN");
        can_push
            && edge
                .node
                .account()
                .is_some_and(|account| account.login.eq_ignore_ascii_case(login))
    };
    Ok(collaborators.map(|it| it.named.edges.into_iter().any(is_theirs)))
}
