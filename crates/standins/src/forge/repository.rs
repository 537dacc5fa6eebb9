//! A made-up repository, and its rules.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use jiff::Timestamp;

use super::git::Git;
use super::pull::{Check, Outcome, Pull, Status};

pub(super) const ID: u64 = 7;
pub(super) const DEFAULT_BRANCH: &str = "main";

pub struct Repository {
    pub path: String,
    /// What GitLab puts before the path in its links.
    pub site: String,
    pub rules: Rules,
    /// The logins that may push.
    pub writers: BTreeSet<String>,
    /// Members who may not.
    pub readers: BTreeSet<String>,
    /// The time of what the stand-in does itself. With `None`, the real one.
    pub now: Option<Timestamp>,
    /// GraphQL fields, and last parts of REST paths, that the server lacks or keeps from the token.
    pub lacking: BTreeSet<&'static str>,
    /// Nothing leaves the queue while this is set.
    pub is_queue_held: bool,
    /// Each has its place, counted from 1, as its number.
    pub pulls: Vec<Pull>,
    /// By commit.
    pub checks: BTreeMap<String, Vec<Check>>,
    pub(super) git: Option<Git>,
    pub(super) ci: Option<Box<Ci>>,
    /// Those with auto-merge on, and those in the queue, in order.
    pub(super) waiting: Vec<Wish>,
}

type Ci = dyn FnMut(&str) -> Vec<Check> + Send;

#[derive(Debug, Clone)]
pub struct Rules {
    pub required_checks: Vec<String>,
    pub approvals: usize,
    /// Whether a branch must contain its base.
    pub up_to_date: bool,
    pub auto_merge: bool,
    /// A merge queue, or on GitLab a train.
    pub queue: bool,
    pub methods: Vec<Method>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Squash,
    Merge,
}

/// A merge that was asked for.
#[derive(Debug, Clone)]
pub(super) struct Wish {
    pub number: u64,
    pub method: Method,
    pub message: Option<String>,
    pub is_queued: bool,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            required_checks: Vec::new(),
            approvals: 0,
            up_to_date: false,
            auto_merge: true,
            queue: false,
            methods: vec![Method::Squash, Method::Merge],
        }
    }
}

impl Repository {
    pub fn new(path: &str) -> Self {
        Self {
            path: path.to_owned(),
            site: "https://gitlab.example".to_owned(),
            rules: Rules::default(),
            writers: BTreeSet::from([super::ME.to_owned()]),
            readers: BTreeSet::new(),
            now: None,
            lacking: BTreeSet::new(),
            is_queue_held: false,
            pulls: Vec::new(),
            checks: BTreeMap::new(),
            git: None,
            ci: None,
            waiting: Vec::new(),
        }
    }

    /// Takes branches from this bare repository and merges into it. Its `main` refuses pushes from now on.
    #[must_use]
    pub fn on_git(self, bare: &Path) -> Self {
        let git = Git(bare.to_owned());
        git.protect(DEFAULT_BRANCH);
        Self {
            git: Some(git),
            ..self
        }
    }

    /// Runs once for each new head, a request after it was first seen, and for each trial merge of the queue.
    #[must_use]
    pub fn with_ci(self, ci: impl FnMut(&str) -> Vec<Check> + Send + 'static) -> Self {
        Self {
            ci: Some(Box::new(ci)),
            ..self
        }
    }

    pub(super) fn now(&self) -> Timestamp {
        self.now.unwrap_or_else(Timestamp::now)
    }

    pub(super) fn find(&self, number: u64) -> Option<&Pull> {
        self.pulls.iter().find(|pull| pull.number == number)
    }

    pub(super) fn pull_mut(&mut self, number: u64) -> &mut Pull {
        &mut self.pulls[number as usize - 1]
    }

    pub(super) fn add(
        &mut self,
        title: &str,
        branch: &str,
        author: &str,
        at: Timestamp,
    ) -> &mut Pull {
        let number = self.pulls.len() as u64 + 1;
        self.pulls.push(Pull {
            number,
            title: title.to_owned(),
            body: String::new(),
            author: author.to_owned(),
            branch: branch.to_owned(),
            base: DEFAULT_BRANCH.to_owned(),
            head: self
                .git
                .as_ref()
                .and_then(|git| git.tip(branch))
                .unwrap_or_else(|| made_up_commit(number, 0)),
            is_from_fork: false,
            is_draft: false,
            status: Status::Open,
            created: at,
            updated: at,
            events: Vec::new(),
        });
        self.pull_mut(number)
    }

    pub(super) fn checks_of(&self, pull: &Pull) -> &[Check] {
        self.checks.get(&pull.head).map_or(&[], Vec::as_slice)
    }

    /// The worst of its checks.
    pub(super) fn outcome(&self, pull: &Pull) -> Option<Outcome> {
        self.checks_of(pull).iter().map(|check| check.outcome).max()
    }

    /// A job's id is its request's number, then two digits for its place.
    pub(super) fn jobs(&self, pull: &Pull) -> impl Iterator<Item = (u64, &Check)> {
        (pull.number * 100..).zip(self.checks_of(pull))
    }

    pub(super) fn log(&self, job: &str) -> Option<&str> {
        let job: u64 = job.parse().ok()?;
        self.jobs(self.find(job / 100)?)
            .find(|(id, _)| *id == job)
            .map(|(_, check)| check.log.as_str())
    }

    pub(super) fn wish(&self, pull: &Pull) -> Option<&Wish> {
        self.waiting.iter().find(|wish| wish.number == pull.number)
    }

    /// Most lately updated first.
    pub(super) fn by_update(&self) -> Vec<&Pull> {
        let mut pulls: Vec<_> = self.pulls.iter().collect();
        pulls.sort_by_key(|pull| std::cmp::Reverse(pull.updated));
        pulls
    }
}

pub(super) fn made_up_commit(number: u64, serial: usize) -> String {
    format!("{number:020x}{serial:020x}")
}
