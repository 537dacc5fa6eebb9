//! Opening and merging merge requests on GitLab.

use std::collections::HashMap;

use reqwest::Method as Verb;
use scrumline_core::pull_request::{Checks, Deed, Status};
use serde::Deserialize;
use serde_json::{Value, json};

use super::notes;
use super::project::Project;
use super::wire::{Member, MergeRequest, Note, Pipeline, ReviewerState, Settings, outcome, status};
use crate::access::Access;
use crate::failure::{Cause, Failure, optional};
use crate::http::{Answer, Patience};
use crate::landing::{
    Check, Ejection, Found, Merge, Mergeability, Method, Opening, Phase, Pull, Remark, RemarkKind,
    State,
};
use crate::repository::{Forge, RepositoryPath};

const MOST_JOBS: usize = 1000;

pub(crate) struct Writer {
    project: Project,
}

#[derive(Deserialize)]
struct Job {
    id: u64,
    name: String,
    status: String,
    allow_failure: Option<bool>,
    failure_reason: Option<String>,
    web_url: Option<String>,
}

impl Writer {
    pub fn new(
        access: &Access,
        path: &RepositoryPath,
        patience: Patience,
    ) -> scrumline_core::Result<Self> {
        Ok(Self {
            project: Project::new(access, path, patience)?,
        })
    }

    pub fn check(&self) -> Result<(), Failure> {
        self.project
            .pages::<MergeRequest>(&["merge_requests"], &[("state", "opened")], 1)?;
        let permissions = self.project.settings()?.permissions.into_iter();
        let roles: Vec<Member> = permissions
            .flat_map(|it| [it.project_access, it.group_access])
            .flatten()
            .collect();
        if !roles.is_empty() && !roles.iter().any(Member::may_push) {
            return Err(self.project.http.failure(Cause::Forbidden(format!(
                "it may not push to {}",
                self.project.path
            ))));
        }
        Ok(())
    }

    pub fn find(&self, branch: &str, base: &str, only_open: bool) -> Result<Vec<Found>, Failure> {
        let mut query = vec![("source_branch", branch), ("target_branch", base)];
        query.extend(only_open.then_some(("state", "opened")));
        let found: Vec<MergeRequest> = self.project.pages(&["merge_requests"], &query, 1)?;
        let is_ours = |it: &MergeRequest| {
            let is_from_here = it
                .source_project_id
                .is_none_or(|source| source == it.project_id);
            is_from_here && it.source_branch == branch && it.target_branch == base
        };
        let found = found.into_iter().filter(is_ours).map(|it| Found {
            is_open: status(&it.state) == Status::Open,
            head: it.sha.clone(),
            pull: self.pull(it),
        });
        Ok(found.collect())
    }

    pub fn create(
        &self,
        Opening {
            branch,
            base,
            title,
            body,
        }: Opening,
    ) -> Result<Pull, Failure> {
        let body = json!({ "source_branch": branch, "target_branch": base, "title": title, "description": without_quick_actions(body) });
        let answer = self.write(Verb::POST, &["merge_requests"], &body)?;
        Ok(self.pull(self.project.http.json(&answer)?))
    }

    pub fn state(&self, pull: &Pull) -> Result<State, Failure> {
        let found = self.project.merge_request(&pull.handle)?;
        let mut state = State {
            head: found.sha.clone().unwrap_or_default(),
            phase: phase(&found),
            mergeability: mergeability(&found),
            changes_requested: false,
            awaits_people: matches!(
                found.detailed_merge_status.as_deref(),
                Some("not_approved" | "discussions_not_resolved")
            ),
            checks: Vec::new(),
            passed_a_required_check: false,
            ejection: None,
        };
        if status(&found.state) != Status::Open {
            return Ok(state);
        }
        let mut reviewers = self.project.reviewers(&pull.handle)?.into_iter().flatten();
        state.changes_requested = found.detailed_merge_status.as_deref()
            == Some("requested_changes")
            || reviewers.any(|it| it.state == Some(ReviewerState::RequestedChanges));
        if let Some(pipeline) = found.pipeline() {
            let jobs = self.jobs(pipeline)?;
            // A pipeline that was skipped, or whose every job may fail, passes whatever the change is.
            let could_fail = jobs.is_empty() || jobs.iter().any(|job| job.is_required);
            state.passed_a_required_check =
                pipeline.status == "success" && could_fail && self.requires_pipelines()?;
            state.checks = with_pipeline(jobs, pipeline);
        }
        let ejection = optional(self.project.notes(&pull.handle))?
            .into_iter()
            .flatten()
            .rfind(notes::is_ejection);
        state.ejection = ejection.map(|note| Ejection {
            at: note.created_at,
            reason: self.project.http.fit_to_show(&note.body),
        });
        Ok(state)
    }

    pub fn log(&self, _head: &str, check: &Check) -> Result<Option<String>, Failure> {
        check
            .job
            .map(|job| {
                self.project
                    .http
                    .log(&self.project.url(&["jobs", &job.to_string(), "trace"]))
            })
            .transpose()
    }

    pub fn remarks(&self, pull: &Pull) -> Result<Vec<Remark>, Failure> {
        let head = self.project.merge_request(&pull.handle)?.sha;
        let mut permissions = HashMap::new();
        let mut remarks = Vec::new();
        for note in self.project.notes(&pull.handle)? {
            let Some((kind, user)) = kind_of(&note, head.as_ref()).zip(note.author.id) else {
                continue;
            };
            let may_write = match permissions.get(&user) {
                Some(known) => *known,
                None => self.may_write(user)?,
            };
            permissions.insert(user, may_write);
            let text = if note.system {
                String::new()
            } else {
                note.body
            };
            remarks.push(Remark {
                id: note.id.to_string(),
                at: note.created_at,
                author: note.author.account(),
                may_write,
                kind,
                text,
            });
        }
        Ok(remarks)
    }

    /// Where there are trains, only auto-merge joins one: a plain merge would jump it.
    pub fn merge(&self, pull: &Pull, merge: Merge) -> Result<(), Failure> {
        let Settings {
            merge_trains_enabled,
            squash_option,
            ..
        } = self.project.settings()?;
        let squash = match squash_option.as_deref() {
            Some("always") => true,
            Some("never") => false,
            _ => merge.method == Method::Squash,
        };
        let mut body = json!({ "sha": merge.head, "squash": squash });
        if merge_trains_enabled == Some(true) {
            body["auto_merge"] = json!(true);
            // Its name before 17.11.
            body["merge_when_pipeline_succeeds"] = json!(true);
        }
        self.write(Verb::PUT, &["merge_requests", &pull.handle, "merge"], &body)
            .map(drop)
    }

    pub fn withdraw(&self, pull: &Pull, _: &Phase) -> Result<(), Failure> {
        self.write(
            Verb::POST,
            &[
                "merge_requests",
                &pull.handle,
                "cancel_merge_when_pipeline_succeeds",
            ],
            &json!({}),
        )
        .map(drop)
    }

    pub fn comment(&self, pull: &Pull, text: &str) -> Result<(), Failure> {
        self.write(
            Verb::POST,
            &["merge_requests", &pull.handle, "notes"],
            &json!({ "body": without_quick_actions(text) }),
        )
        .map(drop)
    }

    pub fn close(&self, pull: &Pull) -> Result<(), Failure> {
        self.write(
            Verb::PUT,
            &["merge_requests", &pull.handle],
            &json!({ "state_event": "close" }),
        )
        .map(drop)
    }

    /// Empty where the token may not list them.
    fn jobs(&self, pipeline: &Pipeline) -> Result<Vec<Check>, Failure> {
        let jobs = optional(self.project.pages::<Job>(
            &["pipelines", &pipeline.id.to_string(), "jobs"],
            &[],
            MOST_JOBS,
        ))?;
        Ok(jobs.into_iter().flatten().filter_map(Job::check).collect())
    }

    fn requires_pipelines(&self) -> Result<bool, Failure> {
        let settings = self.project.settings()?;
        Ok(settings.only_allow_merge_if_pipeline_succeeds == Some(true))
    }

    /// Whoever cannot be shown to be a member is taken for a stranger.
    fn may_write(&self, user: u64) -> Result<bool, Failure> {
        let member = optional(
            self.project
                .get::<Member>(&["members", "all", &user.to_string()]),
        )?;
        Ok(member.is_some_and(|member| member.may_push()))
    }

    fn write(&self, verb: Verb, parts: &[&str], body: &Value) -> Result<Answer, Failure> {
        self.project
            .http
            .write(verb, &self.project.url(parts), body)
    }

    fn pull(&self, found: MergeRequest) -> Pull {
        let name = Forge::GitLab.request_name(self.project.path.as_str(), found.iid);
        Pull {
            number: found.iid,
            name,
            url: found.web_url,
            handle: found.iid.to_string(),
        }
    }
}

impl Job {
    fn check(self) -> Option<Check> {
        let is_required = self.allow_failure != Some(true);
        let is_never_run = self.status == "manual" && !is_required;
        let check = Check {
            name: self.name,
            outcome: outcome(&self.status),
            is_required,
            url: self.web_url,
            summary: self.failure_reason,
            job: Some(self.id),
        };
        (!is_never_run).then_some(check)
    }
}

/// The pipeline stands for itself where its jobs do not show why it is as it is, as when a child pipeline fails.
fn with_pipeline(mut checks: Vec<Check>, pipeline: &Pipeline) -> Vec<Check> {
    let outcome = outcome(&pipeline.status);
    if !checks
        .iter()
        .any(|check| check.is_required && check.outcome == outcome)
    {
        checks.push(Check {
            name: "pipeline".to_owned(),
            outcome,
            is_required: true,
            url: pipeline.web_url.clone(),
            summary: None,
            job: None,
        });
    }
    checks
}

fn phase(found: &MergeRequest) -> Phase {
    let is_automatic = found
        .auto_merge_enabled
        .or(found.merge_when_pipeline_succeeds)
        == Some(true);
    let is_on_train = found
        .head_pipeline
        .as_ref()
        .and_then(|it| it.reference.as_ref())
        .is_some_and(|it| it.ends_with("/train"));
    match status(&found.state) {
        // A fast-forward makes no commit of its own.
        Status::Merged => Phase::Merged {
            commit: [
                &found.merge_commit_sha,
                &found.squash_commit_sha,
                &found.sha,
            ]
            .into_iter()
            .find_map(Clone::clone),
        },
        Status::Closed => Phase::Closed,
        Status::Open if found.state == "locked" || (is_automatic && is_on_train) => Phase::Queued,
        Status::Open if is_automatic => Phase::AutoMerge,
        Status::Open => Phase::Open,
    }
}

fn mergeability(found: &MergeRequest) -> Mergeability {
    let has_passed = found.head_pipeline.is_none()
        || found
            .pipeline()
            .is_some_and(|it| outcome(&it.status) == Checks::Passing);
    // Servers before 15.6 have only the second, which knows nothing of pipelines.
    match found
        .detailed_merge_status
        .as_deref()
        .or(found.merge_status.as_deref())
    {
        _ if found.has_conflicts == Some(true) => Mergeability::Conflicts,
        Some("conflict" | "cannot_be_merged") => Mergeability::Conflicts,
        _ if found.is_draft() => Mergeability::Draft,
        Some("mergeable") => Mergeability::Ready,
        Some("can_be_merged") if has_passed => Mergeability::Ready,
        Some("need_rebase") => Mergeability::Behind,
        None
        | Some(
            "checking"
            | "unchecked"
            | "preparing"
            | "approvals_syncing"
            | "cannot_be_merged_recheck",
        ) => Mergeability::Unknown,
        Some(_) => Mergeability::Blocked,
    }
}

fn kind_of(note: &Note, head: Option<&String>) -> Option<RemarkKind> {
    if note.system {
        let asks_for_changes = notes::moments(note)
            .iter()
            .any(|moment| moment.deed == Deed::RequestedChanges);
        return asks_for_changes.then_some(RemarkKind::ChangesRequested);
    }
    let position = note.position.as_ref();
    match note.resolved {
        Some(true) => None,
        _ if note.resolvable != Some(true) && position.is_none() => Some(RemarkKind::Comment),
        _ => Some(RemarkKind::Thread {
            path: position.and_then(|it| it.new_path.clone()),
            line: position.and_then(|it| it.new_line),
            is_outdated: position
                .and_then(|it| it.head_sha.as_ref())
                .is_some_and(|commit| Some(commit) != head),
        }),
    }
}

/// GitLab obeys a line such as `/merge` in a description or a comment, with the token's authority.
fn without_quick_actions(text: &str) -> String {
    let escape = |line: &str| {
        if line.trim_start().starts_with('/') {
            line.replacen('/', "\\/", 1)
        } else {
            line.to_owned()
        }
    };
    text.replace("\r\n", "\n")
        .split(['\n', '\r'])
        .map(escape)
        .collect::<Vec<_>>()
        .join("\n")
}
