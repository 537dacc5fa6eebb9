//! Doing things to a pull request as its people would.

use jiff::Timestamp;

use super::pull::{Act, Check, Outcome, Pull, Status};
use super::repository::{Method, Repository, Wish, made_up_commit};

/// Each act is by the last person and at the last time that were named: at first its author, at its last update.
pub struct Editor<'a> {
    repository: &'a mut Repository,
    number: u64,
    by: String,
    at: Timestamp,
}

impl Repository {
    /// Opens one with a first commit, on a branch that names no item.
    pub fn open(&mut self, title: &str, author: &str, at: Timestamp) -> Editor<'_> {
        let branch = format!("work{}", self.pulls.len());
        let number = self.add(title, &branch, author, at).number;
        self.pull(number).push()
    }

    pub fn pull(&mut self, number: u64) -> Editor<'_> {
        let pull = self.find(number).expect("a pull request of that number");
        Editor {
            by: pull.author.clone(),
            at: pull.updated,
            number,
            repository: self,
        }
    }
}

impl Editor<'_> {
    pub fn by(self, login: &str) -> Self {
        Self {
            by: login.to_owned(),
            ..self
        }
    }

    pub fn at(self, at: Timestamp) -> Self {
        Self { at, ..self }
    }

    /// Changes its fields, with no event.
    pub fn with(self, change: impl FnOnce(&mut Pull)) -> Self {
        change(self.repository.pull_mut(self.number));
        self
    }

    pub fn push(self) -> Self {
        let committed = self.at;
        self.push_commit_of(committed)
    }

    pub fn push_commit_of(self, committed: Timestamp) -> Self {
        self.new_head().did(Act::Push { committed })
    }

    /// Leaves the author's name on the commit.
    pub fn rebase(self) -> Self {
        self.new_head().did(Act::ForcePush)
    }

    pub fn ask(self, reviewer: &str) -> Self {
        self.did(Act::Ask(reviewer.to_owned()))
    }

    pub fn approve(self) -> Self {
        self.did(Act::Approve)
    }

    pub fn request_changes(self, text: &str) -> Self {
        self.did(Act::RequestChanges(text.to_owned()))
    }

    pub fn comment(self, text: &str) -> Self {
        self.did(Act::Comment(text.to_owned()))
    }

    pub fn thread(self, path: &str, line: u64, text: &str) -> Self {
        self.did(Act::Thread {
            path: path.to_owned(),
            line,
            text: text.to_owned(),
            is_resolved: false,
        })
    }

    pub fn resolve_threads(self) -> Self {
        self.with(|pull| {
            for event in &mut pull.events {
                if let Act::Thread { is_resolved, .. } = &mut event.act {
                    *is_resolved = true;
                }
            }
        })
    }

    pub fn ready(self) -> Self {
        self.with(|pull| pull.is_draft = false).did(Act::Ready)
    }

    pub fn retitle(self, title: &str) -> Self {
        let from = std::mem::replace(
            &mut self.repository.pull_mut(self.number).title,
            title.to_owned(),
        );
        self.did(Act::Retitle { from })
    }

    /// Sets one of its head's checks. As on the real forges, that is no update.
    pub fn check(self, name: &str, outcome: Outcome, log: &str) -> Self {
        let head = self.repository.pull_mut(self.number).head.clone();
        let checks = self.repository.checks.entry(head).or_default();
        checks.retain(|check| check.name != name);
        checks.push(Check::new(name, outcome, log));
        self
    }

    pub fn close(self) -> Self {
        self.repository.withdraw(self.number);
        self.with(|pull| pull.status = Status::Closed)
            .did(Act::Close)
    }

    pub fn enable_auto_merge(self) -> Self {
        self.repository.waiting.push(self.wish());
        self
    }

    /// Whatever the rules say.
    pub fn merge(self) -> Self {
        let clock = self.repository.now.replace(self.at);
        let wish = self.wish();
        assert!(self.repository.merge_now(&wish), "it conflicts");
        self.repository.now = clock;
        let by = self.by.clone();
        self.with(|pull| pull.events.last_mut().expect("the merge").by = by)
    }

    fn wish(&self) -> Wish {
        Wish {
            number: self.number,
            method: Method::Squash,
            message: None,
            is_queued: false,
        }
    }

    fn new_head(self) -> Self {
        self.with(|pull| pull.head = made_up_commit(pull.number, pull.events.len() + 1))
    }

    fn did(self, act: Act) -> Self {
        self.repository
            .pull_mut(self.number)
            .record(self.at, &self.by, act);
        self
    }
}
