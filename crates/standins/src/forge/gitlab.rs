//! A repository as GitLab's REST API shows it. A request's pipeline has the request's number as its id.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::merging::Obstacle;
use super::pull::{Act, Event, Outcome, Pull, Status};
use super::repository::{DEFAULT_BRANCH, ID, Method, Repository, Wish};
use crate::http::{Answer, Request};

pub(super) fn answer(repository: &mut Repository, request: &Request) -> Option<Answer> {
    let path = request.path.strip_prefix(&format!(
        "/api/v4/projects/{}",
        repository.path.replace('/', "%2F")
    ))?;
    let parts: Vec<_> = path.split('/').skip(1).collect();
    let text = |name: &str| request.body[name].as_str().unwrap_or_default();
    let find =
        |repository: &Repository, number: &str| repository.find(number.parse().ok()?).cloned();
    Some(match (request.method.as_str(), &parts[..]) {
        ("GET", []) => Answer::ok(project(repository)),
        ("GET", ["merge_requests"]) => {
            let pulls = repository
                .by_update()
                .into_iter()
                .filter(|pull| is_listed(pull, request));
            page(
                pulls.map(|pull| summary(repository, pull)).collect(),
                request,
            )
        }
        ("GET", ["merge_requests", number]) => {
            Answer::ok(detail(repository, &find(repository, number)?))
        }
        ("GET", ["merge_requests", number, "approvals"]) => {
            Answer::ok(approvals(repository, &find(repository, number)?))
        }
        ("GET", ["merge_requests", number, part]) => {
            page(list(&find(repository, number)?, part)?, request)
        }
        ("GET", ["pipelines", number, "jobs"]) => {
            page(jobs(repository, &find(repository, number)?), request)
        }
        ("GET", ["jobs", job, "trace"]) => Answer::ok(repository.log(job)?),
        ("GET", ["members", "all", id]) => {
            let mut members = repository
                .writers
                .iter()
                .map(|it| (it, 30))
                .chain(repository.readers.iter().map(|it| (it, 20)));
            Answer::ok(
                json!({ "access_level": members.find(|(login, _)| user(login)["id"].as_u64() == id.parse().ok())?.1 }),
            )
        }
        ("POST", ["merge_requests"]) => match repository.create(
            text("source_branch"),
            text("target_branch"),
            text("title"),
            text("description"),
        ) {
            Ok(number) => Answer::ok(detail(repository, repository.find(number)?)),
            Err(message) => Answer::error(409, message),
        },
        ("PUT", ["merge_requests", number, "merge"]) => {
            let pull = find(repository, number)?;
            merge(repository, &pull, &request.body)
        }
        (_, ["merge_requests", number, rest @ ..]) => {
            let number = find(repository, number)?.number;
            match rest {
                [] if text("state_event") == "close" => repository.act(number, Act::Close),
                ["notes"] => repository.act(number, Act::Comment(text("body").to_owned())),
                ["cancel_merge_when_pipeline_succeeds"] => repository.withdraw(number),
                _ => return None,
            }
            Answer::ok(json!({}))
        }
        _ => return None,
    })
}

/// Without `auto_merge`, a merge jumps the train.
fn merge(repository: &mut Repository, pull: &Pull, body: &Value) -> Answer {
    let method = if body["squash"] == true {
        Method::Squash
    } else {
        Method::Merge
    };
    let message = body[if method == Method::Squash {
        "squash_commit_message"
    } else {
        "merge_commit_message"
    }]
    .as_str();
    let wish = Wish {
        number: pull.number,
        method,
        message: message.map(str::to_owned),
        is_queued: false,
    };
    let is_ready = repository.obstacle(pull).is_none();
    let may_wait = body["auto_merge"] == true && (repository.rules.auto_merge || is_ready);
    if body["sha"] != pull.head {
        return Answer::error(409, "SHA does not match HEAD of source branch");
    } else if pull.status != Status::Open || !(is_ready || may_wait) {
        return Answer::error(405, "405 Method Not Allowed");
    } else if !repository.rules.methods.contains(&method) {
        return Answer::error(422, "Branch cannot be merged");
    } else if may_wait && (repository.rules.queue || !is_ready) {
        repository.waiting.push(wish);
    } else {
        repository.merge_now(&wish);
    }
    Answer::ok(json!({}))
}

fn project(repository: &Repository) -> Value {
    let squash = match repository.rules.methods[..] {
        [Method::Squash] => "always",
        [Method::Merge] => "never",
        _ => "default_off",
    };
    let level = if repository.writers.contains(super::ME) {
        40
    } else {
        20
    };
    json!({
        "id": ID, "default_branch": DEFAULT_BRANCH, "merge_trains_enabled": repository.rules.queue, "squash_option": squash,
        "only_allow_merge_if_pipeline_succeeds": !repository.rules.required_checks.is_empty(),
        "permissions": { "project_access": { "access_level": level }, "group_access": null },
    })
}

fn is_listed(pull: &Pull, request: &Request) -> bool {
    let is = |name: &str, value: &str| request.query.get(name).is_none_or(|wanted| wanted == value);
    let after = request
        .query
        .get("updated_after")
        .map(|time| time.parse::<Timestamp>().expect("a time"));
    is("state", state(pull))
        && is("source_branch", &pull.branch)
        && is("target_branch", &pull.base)
        && after <= Some(pull.updated)
}

fn page(all: Vec<Value>, request: &Request) -> Answer {
    let number = |name: &str, default| {
        request
            .query
            .get(name)
            .and_then(|it| it.parse().ok())
            .unwrap_or(default)
    };
    let size = number("per_page", 20usize).min(100);
    let page = number("page", 1);
    let next = if page * size < all.len() {
        (page + 1).to_string()
    } else {
        String::new()
    };
    let entries: Vec<_> = all.into_iter().skip((page - 1) * size).take(size).collect();
    Answer {
        headers: vec![("x-next-page", next)],
        ..Answer::ok(entries)
    }
}

fn state(pull: &Pull) -> &'static str {
    match pull.status {
        Status::Open => "opened",
        Status::Closed => "closed",
        Status::Merged { .. } => "merged",
    }
}

fn summary(repository: &Repository, pull: &Pull) -> Value {
    let merge = pull.last(&Act::Merge);
    json!({
        "iid": pull.number, "project_id": ID, "source_project_id": if pull.is_from_fork { ID + 1 } else { ID },
        "title": pull.title, "web_url": format!("{}/{}/-/merge_requests/{}", repository.site, repository.path, pull.number),
        "state": state(pull), "draft": pull.is_draft, "created_at": pull.created, "updated_at": pull.updated,
        "merged_at": merge.map(|event| event.at), "merge_user": merge.map(|event| user(&event.by)),
        "closed_at": pull.last(&Act::Close).map(|event| event.at),
        "source_branch": pull.branch, "target_branch": pull.base, "sha": pull.head, "author": user(&pull.author),
        "merge_commit_sha": if let Status::Merged { commit } = &pull.status { Some(commit) } else { None },
        "reviewers": Vec::from_iter(reviewers(pull).into_iter().map(|mut it| it["user"].take())),
        "merge_when_pipeline_succeeds": repository.wish(pull).is_some(),
    })
}

fn detail(repository: &Repository, pull: &Pull) -> Value {
    let mut detail = summary(repository, pull);
    detail["detailed_merge_status"] = json!(match repository.obstacle(pull) {
        None => "mergeable",
        Some(Obstacle::Conflicts) => "conflict",
        Some(Obstacle::Draft) => "draft_status",
        Some(Obstacle::Behind) => "need_rebase",
        Some(Obstacle::ChangesRequested) => "requested_changes",
        Some(Obstacle::Checks) => "ci_must_pass",
        Some(Obstacle::Approvals) => "not_approved",
    });
    let counted = repository
        .checks_of(pull)
        .iter()
        .filter(|check| !may_fail(repository, &check.name));
    detail["head_pipeline"] = if repository.wish(pull).is_some_and(|wish| wish.is_queued) {
        json!({ "id": pull.number, "status": "running", "sha": "trial", "ref": format!("refs/merge-requests/{}/train", pull.number) })
    } else {
        let outcome = counted.map(|check| check.outcome).max();
        json!(outcome.map(|outcome| json!({ "id": pull.number, "status": word(outcome), "sha": pull.head, "ref": pull.branch })))
    };
    detail
}

fn may_fail(repository: &Repository, check: &String) -> bool {
    !repository.rules.required_checks.is_empty()
        && !repository.rules.required_checks.contains(check)
}

fn jobs(repository: &Repository, pull: &Pull) -> Vec<Value> {
    let jobs = repository.jobs(pull).map(|(id, check)| {
        json!({ "id": id, "name": check.name, "status": word(check.outcome), "allow_failure": may_fail(repository, &check.name) })
    });
    jobs.collect()
}

fn word(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Passed => "success",
        Outcome::Running => "running",
        Outcome::Failed => "failed",
    }
}

fn approvals(repository: &Repository, pull: &Pull) -> Value {
    let approvals = pull
        .verdicts()
        .into_iter()
        .filter(|verdict| verdict.act == Act::Approve);
    json!({
        "approvals_required": repository.rules.approvals, "approvals_left": repository.approvals_left(pull),
        "approved_by": Vec::from_iter(approvals.map(|approval| json!({ "user": user(&approval.by) }))),
    })
}

fn list(pull: &Pull, part: &str) -> Option<Vec<Value>> {
    let commit = |event: &Event| match event.act {
        Act::Push { committed } => {
            Some(json!({ "committed_date": committed, "committer_name": event.by }))
        }
        _ => None,
    };
    let discussion = |(id, event)| Some(json!({ "notes": [note(pull, id, event)?] }));
    match part {
        "reviewers" => Some(reviewers(pull)),
        "commits" => Some(pull.events.iter().rev().filter_map(commit).collect()),
        "discussions" => Some(
            pull.events
                .iter()
                .enumerate()
                .flat_map(|(place, event)| with_its_text(place, event))
                .filter_map(discussion)
                .collect(),
        ),
        _ => None,
    }
}

/// The words of a request for changes are a comment of their own.
fn with_its_text(place: usize, event: &Event) -> Vec<(usize, Event)> {
    let mut notes = vec![(place * 2, event.clone())];
    if let Act::RequestChanges(text) = &event.act {
        notes.push((
            place * 2 + 1,
            Event {
                act: Act::Comment(text.clone()),
                ..event.clone()
            },
        ));
    }
    notes
}

fn reviewers(pull: &Pull) -> Vec<Value> {
    let awaited = pull.awaited();
    let judged = pull
        .verdicts()
        .into_iter()
        .filter(|verdict| !awaited.contains(&verdict.by.as_str()));
    let judged = judged.map(|it| {
        (
            it.by.as_str(),
            if it.act == Act::Approve {
                "approved"
            } else {
                "requested_changes"
            },
        )
    });
    let all = awaited
        .iter()
        .map(|login| (*login, "unreviewed"))
        .chain(judged);
    all.map(|(login, state)| json!({ "user": user(login), "state": state }))
        .collect()
}

fn note(pull: &Pull, id: usize, event: Event) -> Option<Value> {
    let system = |body: &str| json!({ "system": true, "body": body });
    let mut note = match &event.act {
        // The first commit came with the request.
        Act::Push { .. } if id == 0 && event.at == pull.created => return None,
        Act::Push { .. } | Act::ForcePush => {
            system("added 1 commit\n\n<ul><li>0a1b2c3d - Work</li></ul>")
        }
        Act::Ask(login) => system(&format!("requested review from @{login}")),
        Act::Approve => system("approved this merge request"),
        Act::RequestChanges(_) => system("requested changes"),
        Act::Ready => system("marked this merge request as **ready**"),
        Act::Retitle { from } => system(&format!(
            "changed title from **{from}** to **{}**",
            pull.title
        )),
        Act::Eject(reason) => system(&format!(
            "removed this merge request from the merge train because of {reason}"
        )),
        Act::Close | Act::Merge => return None,
        Act::Comment(text) => json!({ "system": false, "body": text, "resolvable": false }),
        Act::Thread {
            path,
            line,
            text,
            is_resolved,
        } => json!({
            "system": false, "body": text, "resolvable": true, "resolved": is_resolved,
            "position": { "head_sha": pull.head, "new_path": path, "new_line": line },
        }),
    };
    note["id"] = json!(id);
    note["author"] = user(&event.by);
    note["created_at"] = json!(event.at);
    Some(note)
}

fn user(login: &str) -> Value {
    let id = login.bytes().fold(0u32, |id, byte| {
        id.wrapping_mul(31).wrapping_add(byte.into())
    });
    json!({ "id": id, "username": login.trim_start_matches("team:").trim_end_matches("[bot]"), "bot": login.ends_with("[bot]") })
}
