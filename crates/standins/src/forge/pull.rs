//! One made-up pull request.

use jiff::Timestamp;

#[derive(Debug, Clone)]
pub struct Pull {
    pub number: u64,
    pub title: String,
    pub body: String,
    pub author: String,
    pub branch: String,
    pub base: String,
    pub head: String,
    pub is_from_fork: bool,
    pub is_draft: bool,
    pub status: Status,
    pub created: Timestamp,
    pub updated: Timestamp,
    /// Oldest first.
    pub events: Vec<Event>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Status {
    Open,
    Closed,
    Merged { commit: String },
}

#[derive(Debug, Clone)]
pub struct Event {
    pub at: Timestamp,
    pub by: String,
    pub act: Act,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Act {
    Push {
        committed: Timestamp,
    },
    ForcePush,
    Ask(String),
    Approve,
    RequestChanges(String),
    Comment(String),
    Thread {
        path: String,
        line: u64,
        text: String,
        is_resolved: bool,
    },
    Ready,
    Retitle {
        from: String,
    },
    Close,
    Merge,
    Eject(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Check {
    pub name: String,
    pub outcome: Outcome,
    pub log: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Passed,
    Running,
    Failed,
}

impl Pull {
    pub fn record(&mut self, at: Timestamp, by: &str, act: Act) {
        self.updated = self.updated.max(at);
        self.events.push(Event {
            at,
            by: by.to_owned(),
            act,
        });
    }

    pub fn last(&self, act: &Act) -> Option<&Event> {
        self.events.iter().rfind(|event| event.act == *act)
    }

    /// Each reviewer's last approval or request for changes.
    pub fn verdicts(&self) -> Vec<&Event> {
        let mut verdicts: Vec<&Event> = Vec::new();
        for event in self.events.iter().filter(|event| event.is_verdict()) {
            verdicts.retain(|earlier| earlier.by != event.by);
            verdicts.push(event);
        }
        verdicts
    }

    /// Those who were asked for a review, and have given no verdict since.
    pub fn awaited(&self) -> Vec<&str> {
        let mut awaited = Vec::new();
        for event in &self.events {
            match &event.act {
                Act::Ask(reviewer) => awaited.push(reviewer.as_str()),
                _ if event.is_verdict() => awaited.retain(|reviewer| *reviewer != event.by),
                _ => {}
            }
        }
        awaited
    }
}

impl Event {
    fn is_verdict(&self) -> bool {
        matches!(self.act, Act::Approve | Act::RequestChanges(_))
    }
}

impl Check {
    pub fn new(name: &str, outcome: Outcome, log: &str) -> Self {
        Self {
            name: name.to_owned(),
            outcome,
            log: log.to_owned(),
        }
    }
}
