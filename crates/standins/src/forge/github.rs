//! A repository as GitHub's GraphQL shows it.

use serde_json::{Value, json};

use super::merging::Obstacle;
use super::pull::{Act, Event, Outcome, Pull, Status};
use super::repository::{DEFAULT_BRANCH, ID, Method, Repository, Wish};
use crate::graphql::{FieldError, connection, execute};
use crate::http::{Answer, Request};

pub(super) fn answer(repository: &mut Repository, request: &Request) -> Answer {
    let document = request.body["query"].as_str().unwrap_or_default();
    let resolve = |object: &Value, name: &str, arguments: &Value| {
        field(repository, request.is_write(), object, name, arguments)
    };
    Answer::ok(execute(document, &request.body["variables"], resolve))
}

pub(crate) fn field(
    repository: &mut Repository,
    is_write: bool,
    object: &Value,
    field: &str,
    arguments: &Value,
) -> Result<Value, FieldError> {
    if repository.lacking.contains(field) {
        return Err(FieldError {
            kind: "FORBIDDEN",
            message: "Resource not accessible by personal access token".to_owned(),
        });
    }
    match object {
        Value::Null if is_write => mutate(repository, field, &arguments["input"]),
        Value::Null => root(repository, field, arguments),
        _ => resolve(repository, object, field, arguments),
    }
}

fn root(repository: &Repository, field: &str, arguments: &Value) -> Result<Value, FieldError> {
    let node = |id: &Value| pull_of(repository, id).map(|pull| render(repository, pull));
    let allows = |method| repository.rules.methods.contains(&method);
    let path = format!("{}/{}", text(&arguments["owner"]), text(&arguments["name"]));
    match field {
        "node" => node(&arguments["id"]),
        "nodes" => arguments["ids"]
            .as_array()
            .into_iter()
            .flatten()
            .map(node)
            .collect(),
        "repository" if path.eq_ignore_ascii_case(&repository.path) => Ok(json!({
            "__typename": "Repository", "id": "R_1", "databaseId": ID, "nameWithOwner": repository.path,
            "defaultBranchRef": { "name": DEFAULT_BRANCH },
            "viewerPermission": if repository.writers.contains(super::ME) { "ADMIN" } else { "READ" },
            "squashMergeAllowed": allows(Method::Squash), "mergeCommitAllowed": allows(Method::Merge), "rebaseMergeAllowed": false,
        })),
        _ => Err(FieldError {
            kind: "NOT_FOUND",
            message: format!("Could not resolve to a Repository with the name '{path}'."),
        }),
    }
}

fn resolve(
    repository: &Repository,
    object: &Value,
    field: &str,
    arguments: &Value,
) -> Result<Value, FieldError> {
    let is_wanted = |argument: &str, value: &Value| match &arguments[argument] {
        Value::Null => true,
        Value::Array(list) => list.contains(value),
        one => one == value,
    };
    let mut list: Vec<Value> = match (field, object.get(field)) {
        ("pullRequests", _) => repository
            .by_update()
            .into_iter()
            .map(|pull| render(repository, pull))
            .collect(),
        ("collaborators", _) => {
            let edge = |login: &String, permission| json!({ "permission": permission, "node": who(login), "login": login });
            let readers = repository.readers.iter().map(|login| edge(login, "READ"));
            repository
                .writers
                .iter()
                .map(|login| edge(login, "WRITE"))
                .chain(readers)
                .collect()
        }
        // Asking git takes time, so it is left until it is wanted.
        ("mergeable" | "mergeStateStatus", _) => {
            return Ok(mergeability(
                repository,
                pull_of(repository, &object["id"])?,
                field,
            ));
        }
        ("nodes" | "edges", Some(value)) => return Ok(value.clone()),
        (_, Some(Value::Array(list))) => list.clone(),
        (_, Some(value)) => return Ok(value.clone()),
        (_, None) => return Err(refused(&format!("The stand-in has no field {field}"))),
    };
    let filters = [
        ("states", "state"),
        ("headRefName", "headRefName"),
        ("baseRefName", "baseRefName"),
        ("login", "login"),
        ("itemTypes", "itemType"),
    ];
    list.retain(|entry| {
        filters
            .iter()
            .all(|(argument, field)| is_wanted(argument, &entry[field]))
    });
    connection(&list, arguments)
}

fn mutate(repository: &mut Repository, field: &str, input: &Value) -> Result<Value, FieldError> {
    if field == "createPullRequest" {
        let [branch, base, title, body] =
            ["headRefName", "baseRefName", "title", "body"].map(|name| text(&input[name]));
        let number = repository
            .create(branch, base, title, body)
            .map_err(refused)?;
        return Ok(
            json!({ "pullRequest": render(repository, &repository.pulls[number as usize - 1]) }),
        );
    }
    let id = ["pullRequestId", "subjectId", "id"]
        .iter()
        .find_map(|name| input.get(name));
    let pull = pull_of(repository, id.unwrap_or(&Value::Null))?.clone();
    match field {
        "addComment" => repository.act(pull.number, Act::Comment(text(&input["body"]).to_owned())),
        "closePullRequest" => repository.act(pull.number, Act::Close),
        "dequeuePullRequest" | "disablePullRequestAutoMerge" => repository.withdraw(pull.number),
        _ => ask_for_merge(repository, &pull, field, input).map_err(refused)?,
    }
    Ok(json!({ "clientMutationId": null }))
}

/// The token is an administrator's, so a plain merge passes over checks and reviews.
fn ask_for_merge(
    repository: &mut Repository,
    pull: &Pull,
    field: &str,
    input: &Value,
) -> Result<(), &'static str> {
    let method = if input["mergeMethod"] == "MERGE" {
        Method::Merge
    } else {
        Method::Squash
    };
    let message = input["commitHeadline"]
        .as_str()
        .map(|subject| format!("{subject}\n\n{}", text(&input["commitBody"])));
    let wish = Wish {
        number: pull.number,
        method,
        message,
        is_queued: field == "enqueuePullRequest",
    };
    let is_ready = repository.obstacle(pull).is_none();
    let rules = &repository.rules;
    match field {
        _ if pull.status != Status::Open => Err("Pull request is closed"),
        _ if input["expectedHeadOid"] != pull.head => {
            Err("Head branch was modified. Review and try the merge again.")
        }
        "enqueuePullRequest" if !rules.queue || !is_ready => Err("Pull request cannot be queued"),
        _ if !rules.queue && !rules.methods.contains(&method) => {
            Err("That merge method is not allowed on this repository.")
        }
        "mergePullRequest" if rules.queue => Err("Changes must be made through the merge queue"),
        "mergePullRequest" => repository
            .merge_now(&wish)
            .then_some(())
            .ok_or("Pull Request is not mergeable"),
        "enablePullRequestAutoMerge" if !rules.auto_merge => {
            Err("Auto merge is not allowed for this repository")
        }
        "enablePullRequestAutoMerge" if is_ready && !rules.queue => {
            Err("Pull request is in clean status")
        }
        _ => {
            repository.waiting.push(wish);
            Ok(())
        }
    }
}

fn mergeability(repository: &Repository, pull: &Pull, field: &str) -> Value {
    json!(match (field, repository.obstacle(pull)) {
        ("mergeable", Some(Obstacle::Conflicts)) => "CONFLICTING",
        ("mergeable", _) => "MERGEABLE",
        (_, Some(Obstacle::Conflicts)) => "DIRTY",
        (_, Some(Obstacle::Behind)) => "BEHIND",
        (_, Some(_)) => "BLOCKED",
        (_, None) if repository.outcome(pull) > Some(Outcome::Passed) => "UNSTABLE",
        (_, None) => "CLEAN",
    })
}

fn render(repository: &Repository, pull: &Pull) -> Value {
    let (state, commit) = match &pull.status {
        Status::Open => ("OPEN", None),
        Status::Closed => ("CLOSED", None),
        Status::Merged { commit } => ("MERGED", Some(json!({ "oid": commit }))),
    };
    let decision = match repository.approvals_left(pull) {
        _ if repository.has_objection(pull) => "CHANGES_REQUESTED",
        0 => "APPROVED",
        _ => "REVIEW_REQUIRED",
    };
    let merge = pull.last(&Act::Merge);
    let wish = repository.wish(pull);
    let mut rendered = json!({
        "__typename": "PullRequest", "id": format!("PR_{}", pull.number), "number": pull.number, "title": pull.title,
        "url": format!("https://github.example/{}/pull/{}", repository.path, pull.number),
        "state": state, "isDraft": pull.is_draft, "isCrossRepository": pull.is_from_fork, "author": who(&pull.author),
        "createdAt": pull.created, "updatedAt": pull.updated,
        "closedAt": merge.or(pull.last(&Act::Close)).map(|event| event.at),
        "mergedAt": merge.map(|event| event.at), "mergedBy": merge.map(|event| who(&event.by)), "mergeCommit": commit,
        "headRefName": pull.branch, "headRefOid": pull.head, "baseRefName": pull.base,
    });
    let more = json!({
        "reviewDecision": (repository.rules.approvals > 0).then_some(decision),
        "reviewRequests": Vec::from_iter(pull.awaited().into_iter().map(|login| json!({ "requestedReviewer": who(login) }))),
        "latestOpinionatedReviews": Vec::from_iter(pull.verdicts().into_iter().filter_map(|event| review(repository, event))),
        "statusCheckRollup": rollup(repository, pull),
        "isMergeQueueEnabled": repository.rules.queue,
        "autoMergeRequest": wish.filter(|wish| !wish.is_queued).map(|_| json!({ "enabledAt": pull.updated })),
        "mergeQueueEntry": wish.filter(|wish| wish.is_queued).map(|_| json!({ "state": "AWAITING_CHECKS" })),
    });
    for (name, value) in more.as_object().expect("an object") {
        rendered[name] = value.clone();
    }
    let each = |show: &dyn Fn(&Event) -> Option<Value>| {
        Value::from_iter(pull.events.iter().filter_map(show))
    };
    rendered["commits"] = each(&|event| commit_of(pull, event));
    rendered["reviews"] = each(&|event| review(repository, event));
    rendered["timelineItems"] = each(&timeline_item);
    rendered["comments"] = each(&|event| match &event.act {
        Act::Comment(text) => Some(said(repository, event, text)),
        _ => None,
    });
    rendered["reviewThreads"] = each(&|event| match &event.act {
        Act::Thread {
            path,
            line,
            text,
            is_resolved,
        } => Some(
            json!({ "isResolved": is_resolved, "isOutdated": false, "path": path, "line": line, "comments": [said(repository, event, text)] }),
        ),
        _ => None,
    });
    rendered
}

fn rollup(repository: &Repository, pull: &Pull) -> Option<Value> {
    let word = |outcome| match outcome {
        Outcome::Passed => "SUCCESS",
        Outcome::Running => "PENDING",
        Outcome::Failed => "FAILURE",
    };
    let runs = repository.checks_of(pull).iter().map(|check| {
        json!({
            "__typename": "CheckRun", "name": check.name, "startedAt": pull.updated, "detailsUrl": null, "summary": null,
            "conclusion": (check.outcome != Outcome::Running).then(|| word(check.outcome)),
            "isRequired": repository.rules.required_checks.contains(&check.name),
        })
    });
    Some(json!({ "state": word(repository.outcome(pull)?), "contexts": Vec::from_iter(runs) }))
}

fn commit_of(pull: &Pull, event: &Event) -> Option<Value> {
    let (committed, author) = match event.act {
        Act::Push { committed } => (committed, &event.by),
        Act::ForcePush => (event.at, &pull.author),
        _ => return None,
    };
    let author = json!({ "name": author, "user": { "login": author } });
    Some(
        json!({ "commit": { "committedDate": committed, "author": author, "committer": { "name": "GitHub", "user": null } } }),
    )
}

fn review(repository: &Repository, event: &Event) -> Option<Value> {
    let (state, text) = match &event.act {
        Act::Approve => ("APPROVED", ""),
        Act::RequestChanges(text) => ("CHANGES_REQUESTED", text.as_str()),
        Act::Thread { .. } => ("COMMENTED", ""),
        _ => return None,
    };
    let mut review = said(repository, event, text);
    review["state"] = json!(state);
    review["submittedAt"] = json!(event.at);
    Some(review)
}

fn said(repository: &Repository, event: &Event, text: &str) -> Value {
    let belongs = repository.writers.contains(&event.by) || repository.readers.contains(&event.by);
    json!({
        "id": format!("C_{}_{}_{}", event.by, event.at, text.len()), "body": text, "createdAt": event.at,
        "author": who(&event.by), "authorAssociation": if belongs { "MEMBER" } else { "NONE" },
    })
}

fn timeline_item(event: &Event) -> Option<Value> {
    let (name, item_type, mut item) = match &event.act {
        Act::ForcePush => (
            "HeadRefForcePushedEvent",
            "HEAD_REF_FORCE_PUSHED_EVENT",
            json!({}),
        ),
        Act::Ask(login) => (
            "ReviewRequestedEvent",
            "REVIEW_REQUESTED_EVENT",
            json!({ "requestedReviewer": who(login) }),
        ),
        Act::Ready => ("ReadyForReviewEvent", "READY_FOR_REVIEW_EVENT", json!({})),
        Act::Retitle { from } => (
            "RenamedTitleEvent",
            "RENAMED_TITLE_EVENT",
            json!({ "previousTitle": from }),
        ),
        Act::Close | Act::Merge => ("ClosedEvent", "CLOSED_EVENT", json!({})),
        Act::Eject(reason) => (
            "RemovedFromMergeQueueEvent",
            "REMOVED_FROM_MERGE_QUEUE_EVENT",
            json!({ "reason": reason }),
        ),
        _ => return None,
    };
    item["__typename"] = json!(name);
    item["itemType"] = json!(item_type);
    item["createdAt"] = json!(event.at);
    item["actor"] = who(&event.by);
    Some(item)
}

fn who(login: &str) -> Value {
    let also = ["Actor", "RequestedReviewer"];
    match (login.strip_prefix("team:"), login.strip_suffix("[bot]")) {
        (Some(slug), _) => {
            json!({ "__typename": "Team", "__also": ["RequestedReviewer"], "slug": slug })
        }
        (_, Some(login)) => json!({ "__typename": "Bot", "__also": also, "login": login }),
        _ => json!({ "__typename": "User", "__also": also, "login": login }),
    }
}

fn pull_of<'a>(repository: &'a Repository, id: &Value) -> Result<&'a Pull, FieldError> {
    let pull = text(id)
        .strip_prefix("PR_")
        .and_then(|number| repository.find(number.parse().ok()?));
    pull.ok_or_else(|| FieldError {
        kind: "NOT_FOUND",
        message: format!("Could not resolve to a node with the global id of {id}"),
    })
}

fn refused(message: &str) -> FieldError {
    FieldError {
        kind: "UNPROCESSABLE",
        message: message.to_owned(),
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
