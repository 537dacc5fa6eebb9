//! Opening and merging pull requests on GitHub.

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use super::graphql::{Connection, Graphql, Mutation, Mutator, Partial, Query};
use super::operations::{
    CLOSE, COMMENT, DEQUEUE, ENQUEUE, FIND, MERGE, METHODS, OPEN, REPOSITORY, STOP_AUTO_MERGE,
};
use super::wire::{InRepository, PullState, in_repository};
use super::{remarks, state};
use crate::access::Access;
use crate::failure::{Cause, Failure, optional};
use crate::http::Patience;
use crate::landing::{Check, Found, Merge, Method, Opening, Phase, Pull, Remark, State};
use crate::repository::{Forge, RepositoryPath};

/// Of a commit's workflow runs, the jobs of this many are looked through.
const MOST_RUNS: usize = 20;

pub(crate) struct Writer {
    mutator: Mutator,
    path: RepositoryPath,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Repository {
    id: String,
    /// `None` for an app's token.
    viewer_permission: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Methods {
    squash_merge_allowed: bool,
    merge_commit_allowed: bool,
    rebase_merge_allowed: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Candidates {
    pull_requests: Connection<Candidate>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Candidate {
    #[serde(flatten)]
    address: Address,
    state: PullState,
    head_ref_oid: Option<String>,
    head_ref_name: String,
    base_ref_name: String,
    is_cross_repository: bool,
}

#[derive(Deserialize)]
struct Address {
    id: String,
    number: u64,
    url: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Opened {
    create_pull_request: Created,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Created {
    pull_request: Address,
}

#[derive(Deserialize)]
struct Runs {
    #[serde(rename = "workflow_runs", alias = "jobs")]
    all: Vec<Run>,
}

/// A workflow's run, or one of its jobs.
#[derive(Deserialize)]
struct Run {
    id: u64,
    name: Option<String>,
    conclusion: Option<String>,
}

impl Writer {
    pub fn new(
        access: &Access,
        path: &RepositoryPath,
        patience: Patience,
    ) -> scrumline_core::Result<Self> {
        Ok(Self {
            mutator: Mutator {
                graphql: Graphql::new(access, patience)?,
            },
            path: path.clone(),
        })
    }

    pub fn check(&self) -> Result<(), Failure> {
        let repository: Repository = self.ask(REPOSITORY, json!({}))?;
        if matches!(
            repository.viewer_permission.as_deref(),
            Some("READ" | "TRIAGE")
        ) {
            return Err(self.graphql().http.failure(Cause::Forbidden(format!(
                "it may not push to {}",
                self.path
            ))));
        }
        Ok(())
    }

    pub fn find(&self, branch: &str, base: &str, only_open: bool) -> Result<Vec<Found>, Failure> {
        let states = ["OPEN", "CLOSED", "MERGED"];
        let states = if only_open { &states[..1] } else { &states[..] };
        let found: Candidates = self.ask(
            FIND,
            json!({ "branch": branch, "base": base, "states": states }),
        )?;
        let is_ours = |it: &Candidate| {
            !it.is_cross_repository && it.head_ref_name == branch && it.base_ref_name == base
        };
        let ours = found.pull_requests.into_nodes().filter(is_ours);
        let found = ours.map(|it| Found {
            is_open: it.state == PullState::Open,
            head: it.head_ref_oid,
            pull: self.pull(it.address),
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
        let repository: Repository = self.ask(REPOSITORY, json!({}))?;
        let variables = json!({ "repository": repository.id, "base": base, "head": branch, "title": title, "body": body });
        let opened: Opened = self.mutator.mutate(OPEN, variables)?;
        Ok(self.pull(opened.create_pull_request.pull_request))
    }

    pub fn state(&self, pull: &Pull) -> Result<State, Failure> {
        state::state(self.graphql(), pull)
    }

    pub fn remarks(&self, pull: &Pull) -> Result<Vec<Remark>, Failure> {
        remarks::remarks(self.graphql(), &self.path, pull)
    }

    /// A job has its check's name. Where the token was told no names, any failed job is the one.
    pub fn log(&self, head: &str, check: &Check) -> Result<Option<String>, Failure> {
        let http = &self.graphql().http;
        let (owner, name) = self.path.owner_and_name();
        let url = |parts: &[&str]| {
            http.url(
                ["repos", owner, name, "actions"]
                    .iter()
                    .chain(parts)
                    .copied(),
            )
        };
        let list = |mut url: url::Url| {
            url.query_pairs_mut().append_pair("per_page", "100");
            http.json::<Runs>(&http.get(&url)?).map(|runs| runs.all)
        };
        let mut runs = url(&["runs"]);
        runs.query_pairs_mut().append_pair("head_sha", head);
        // A run that is still going can have a job that has failed.
        let runs = list(runs)?
            .into_iter()
            .filter(|run| run.conclusion.is_none() || run.has_failed());
        for run in runs.take(MOST_RUNS) {
            let is_it = |job: &Run| {
                job.has_failed()
                    && (check.name == state::ALL_CHECKS || job.name.as_ref() == Some(&check.name))
            };
            if let Some(job) = list(url(&["runs", &run.id.to_string(), "jobs"]))?
                .into_iter()
                .find(is_it)
            {
                return http
                    .log(&url(&["jobs", &job.id.to_string(), "logs"]))
                    .map(|log| Some(without_times(&log)));
            }
        }
        Ok(None)
    }

    /// Only for a request that is ready, since a plain merge would let an administrator past the rules.
    pub fn merge(&self, pull: &Pull, merge: Merge) -> Result<(), Failure> {
        let mut variables = json!({ "pull": pull.handle, "head": merge.head });
        if state::merge_state(self.graphql(), pull)?.is_merge_queue_enabled {
            return self.change(ENQUEUE, variables);
        }
        variables["method"] = json!(self.allowed(merge.method)?);
        self.change(MERGE, variables)
    }

    pub fn withdraw(&self, pull: &Pull, phase: &Phase) -> Result<(), Failure> {
        self.change(
            if *phase == Phase::Queued {
                DEQUEUE
            } else {
                STOP_AUTO_MERGE
            },
            json!({ "pull": pull.handle }),
        )
    }

    pub fn comment(&self, pull: &Pull, text: &str) -> Result<(), Failure> {
        self.change(COMMENT, json!({ "pull": pull.handle, "body": text }))
    }

    pub fn close(&self, pull: &Pull) -> Result<(), Failure> {
        self.change(CLOSE, json!({ "pull": pull.handle }))
    }

    fn allowed(&self, wanted: Method) -> Result<Method, Failure> {
        let Some(methods) = optional(self.ask::<Methods>(METHODS, json!({})))? else {
            return Ok(wanted);
        };
        let is_allowed = |method: &Method| match method {
            Method::Squash => methods.squash_merge_allowed,
            Method::Merge => methods.merge_commit_allowed,
            Method::Rebase => methods.rebase_merge_allowed,
        };
        Ok([wanted, Method::Squash, Method::Merge, Method::Rebase]
            .into_iter()
            .find(is_allowed)
            .unwrap_or(wanted))
    }

    fn graphql(&self) -> &Graphql {
        &self.mutator.graphql
    }

    fn ask<T: DeserializeOwned>(&self, query: Query, variables: Value) -> Result<T, Failure> {
        let Partial { data, errors } = self
            .graphql()
            .query::<InRepository<T>>(query, in_repository(&self.path, variables))?;
        data.repository
            .ok_or_else(|| self.graphql().failure(&errors))
    }

    fn change(&self, mutation: Mutation, variables: Value) -> Result<(), Failure> {
        self.mutator
            .mutate::<IgnoredAny>(mutation, variables)
            .map(drop)
    }

    fn pull(&self, Address { id, number, url }: Address) -> Pull {
        Pull {
            number,
            name: Forge::GitHub.request_name(self.path.as_str(), number),
            url,
            handle: id,
        }
    }
}

impl Run {
    fn has_failed(&self) -> bool {
        self.conclusion
            .as_deref()
            .is_some_and(|it| !matches!(it, "success" | "skipped" | "neutral"))
    }
}

/// Actions starts each line of a log with its time.
fn without_times(log: &str) -> String {
    let lines = log
        .split_inclusive('\n')
        .map(|line| match line.split_once(' ') {
            Some((time, rest)) if time.parse::<jiff::Timestamp>().is_ok() => rest,
            _ => line,
        });
    lines.collect()
}
