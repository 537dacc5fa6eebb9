//! An issue's fields, and a repository's lists of issues and milestones.

use serde_json::{Value, json};

use super::objects::{forbidden, handle, issue_handle, page_of, unknown, who};
use super::site::Site;
use crate::forge::{Act, Pull, Status};
use crate::graphql::{FieldError, connection, failing_entry};

pub(super) fn field(
    site: &Site,
    place: usize,
    field: &str,
    arguments: &Value,
) -> Result<Value, FieldError> {
    let issue = &site.issues[place];
    let existing = |places: &[usize]| {
        Vec::from_iter(
            places
                .iter()
                .copied()
                .filter(|it| !site.issues[*it].is_deleted),
        )
    };
    let open = |places: &[usize]| {
        existing(places)
            .iter()
            .filter(|it| site.issues[**it].closed.is_none())
            .count()
    };
    let related = |places: &[usize]| {
        let entry = |other| {
            if site.is_visible(other) {
                issue_handle(other)
            } else {
                failing_entry(&forbidden())
            }
        };
        page_of(&existing(places), arguments, entry)
    };
    let list = |entries: Vec<Value>| connection(&entries, arguments);
    Ok(match field {
        "id" => json!(format!("I_{place}")),
        "number" => json!(issue.number),
        "title" => json!(issue.title),
        "body" => json!(issue.body),
        "author" => who(&issue.author),
        "authorAssociation" => json!(site.association(place, &issue.author)),
        "createdAt" => json!(issue.created),
        "updatedAt" => json!(issue.updated),
        "lastEditedAt" => json!(issue.edited.as_ref().map(|(at, _)| at)),
        "editor" => json!(issue.edited.as_ref().map(|(_, by)| who(by))),
        "state" => json!(if issue.closed.is_some() {
            "CLOSED"
        } else {
            "OPEN"
        }),
        "stateReason" => json!(issue.closed.map(|(_, reason)| reason.name())),
        "closedAt" => json!(issue.closed.map(|(at, _)| at)),
        "repository" => json!({ "nameWithOwner": site.path_of(place) }),
        "issueType" => json!(
            issue
                .issue_type
                .as_ref()
                .map(|name| json!({ "name": name }))
        ),
        "url" => json!(format!(
            "https://github.example/{}/issues/{}",
            site.path_of(place),
            issue.number
        )),
        "milestone" => json!(issue.milestone.as_ref().map(|title| milestone(site, title))),
        "parent" => json!(
            issue
                .parent
                .filter(|it| site.is_visible(*it))
                .map(issue_handle)
        ),
        "subIssuesSummary" => {
            let total = existing(&issue.children).len();
            json!({ "total": total, "completed": total - open(&issue.children) })
        }
        "issueDependenciesSummary" => json!({
            "blockedBy": open(&issue.blockers),
            "totalBlockedBy": existing(&issue.blockers).len(),
            "totalBlocking": existing(&issue.blocking).len(),
        }),
        "subIssues" => related(&issue.children)?,
        "blockedBy" => related(&issue.blockers)?,
        "blocking" => related(&issue.blocking)?,
        "assignees" => list(issue.assignees.iter().map(|login| who(login)).collect())?,
        "labels" => list(
            issue
                .labels
                .iter()
                .map(|name| json!({ "name": name }))
                .collect(),
        )?,
        "projectItems" => {
            // Another owner's Project is left out, with no word.
            let owner_of = |path: &str| path.split('/').next().map(str::to_owned);
            let is_shown = owner_of(site.path_of(place)) == owner_of(&site.repositories[0].path);
            list(
                issue
                    .card
                    .filter(|_| is_shown)
                    .map(|card| handle("ProjectV2Item", card))
                    .into_iter()
                    .collect(),
            )?
        }
        "closedByPullRequestsReferences" => {
            let mut closers = site.closers_of(place);
            closers.retain(|(_, pull)| {
                arguments["includeClosedPrs"] == true || pull.status == Status::Open
            });
            list(
                closers
                    .into_iter()
                    .map(|(repository, pull)| closer(site, repository, pull))
                    .collect(),
            )?
        }
        "timelineItems" => {
            let is_wanted = |entry: &&Value| {
                arguments["itemTypes"]
                    .as_array()
                    .is_none_or(|types| types.iter().any(|it| is_of_type(entry, it)))
            };
            list(issue.timeline.iter().filter(is_wanted).cloned().collect())?
        }
        _ => return Err(unknown(field)),
    })
}

pub(super) fn of_repository(
    site: &Site,
    repository: usize,
    arguments: &Value,
) -> Result<Value, FieldError> {
    let is_here = |place: &usize| {
        site.issues[*place].repository == repository && !site.issues[*place].is_deleted
    };
    let mut places = Vec::from_iter((0..site.issues.len()).filter(is_here));
    if arguments["orderBy"]["field"] == "UPDATED_AT" {
        places.sort_by_key(|place| site.issues[*place].updated);
    }
    if arguments["orderBy"]["direction"] == "DESC" {
        places.reverse();
    }
    page_of(&places, arguments, issue_handle)
}

pub(super) fn milestones(site: &Site, arguments: &Value) -> Result<Value, FieldError> {
    let all = site.milestones.iter().map(|it| milestone(site, &it.title));
    connection(&Vec::from_iter(all), arguments)
}

fn milestone(site: &Site, title: &str) -> Value {
    let listed = site.milestones.iter().find(|it| it.title == title);
    json!({
        "title": title,
        "dueOn": listed.and_then(|it| it.due).map(|date| format!("{date}T08:00:00Z")),
        "state": if listed.is_some_and(|it| it.is_closed) { "CLOSED" } else { "OPEN" },
    })
}

fn closer(site: &Site, repository: usize, pull: &Pull) -> Value {
    let (state, ending) = match pull.status {
        Status::Open => ("OPEN", None),
        Status::Closed => ("CLOSED", pull.last(&Act::Close)),
        Status::Merged { .. } => ("MERGED", pull.last(&Act::Merge)),
    };
    json!({
        "state": state, "createdAt": pull.created, "closedAt": ending.map(|event| event.at), "author": who(&pull.author),
        "repository": { "nameWithOwner": site.repositories[repository].path },
    })
}

/// `CLOSED_EVENT` names a `ClosedEvent`.
fn is_of_type(entry: &Value, item_type: &Value) -> bool {
    let names = entry["__typename"].as_str().zip(item_type.as_str());
    names.is_some_and(|(type_name, item_type)| {
        item_type.replace('_', "").eq_ignore_ascii_case(type_name)
    })
}
