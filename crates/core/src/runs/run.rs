//! A sprint from commitment to wrap. All of it is stored at each step, so a restart loses nothing.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Errand;
use super::{
    Alarm, Allowance, Backlog, Bill, Confinement, DropReason, Flake, Halt, JobId, ObjectId,
    Question, Queue, Role, Spending, Stage, StoryCard, StoryChange, Tokens,
};
use crate::{Code, Error, Key, Points, Result};

/// Of the stored form. Raise it with any change that an earlier Scrumline would misread, or lose by saving.
/// Version 1, of 0.2.0, bore no number, and reads as this one.
const VERSION: u32 = 3;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    #[serde(default = "current_version")]
    pub version: u32,
    /// How many steps runners have stored.
    #[serde(default)]
    pub revision: u64,
    /// Frozen when it was committed.
    pub backlog: Backlog,
    #[schemars(with = "crate::schema::Time")]
    pub committed: Timestamp,
    pub phase: Phase,
    #[schemars(with = "Option<crate::schema::Time>")]
    pub started: Option<Timestamp>,
    #[schemars(with = "Option<crate::schema::Time>")]
    pub wrapped: Option<Timestamp>,
    /// The hash of the secret of the only runner that may change it.
    pub runner: Option<String>,
    pub cards: Vec<StoryCard>,
    /// By repository.
    pub queues: BTreeMap<String, Queue>,
    pub jobs: BTreeMap<JobId, Job>,
    pub jobs_started: u32,
    pub allowance: Allowance,
    /// A rate limit, a pause or a halt cut it short, so it says nothing about velocity.
    pub paused: bool,
    pub halt: Option<Halt>,
    pub alarms: Vec<Alarm>,
    #[serde(default)]
    pub flakes: Vec<Flake>,
    pub overran: bool,
    pub ran_dry: bool,
    /// There are impediments that the product owner agent has not been shown.
    pub unshown: bool,
    /// The last ruling that was applied.
    pub ruled_up_to: i64,
    /// What the product owner agent used, in planning this sprint and ruling during it.
    pub planning: Option<Tokens>,
    /// Of all its agents.
    #[serde(default)]
    pub bill: Bill,
    /// Written at the wrap, for the next sprint's agents.
    pub handoff: Option<String>,
    /// The weakest that any of its runners had.
    #[serde(default)]
    pub sandbox: Option<Confinement>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Committed,
    Working,
    /// No new work begins.
    Wrapping,
    /// What still runs is being ended.
    Ending,
    Wrapped,
    /// Its box passed with no runner.
    Missed,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Job {
    pub task: Task,
    #[schemars(with = "crate::schema::Time")]
    pub started: Timestamp,
    pub stopping: bool,
}

/// Work that takes time, and is done outside the scheduler.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Develop(Key),
    Review(StoryChange),
    /// The product owner agent rules on impediments.
    Rule,
    /// Fetches the branch, stacks `line` on it, and looks for the `proposed` changes in it.
    Stack {
        repository: String,
        line: Vec<StoryChange>,
        proposed: Vec<StoryChange>,
    },
    Check {
        repository: String,
        tree: ObjectId,
        trial: ObjectId,
    },
    /// Puts a tree that passed on the branch, or opens pull requests.
    Land {
        repository: String,
        base: ObjectId,
        tree: ObjectId,
        changes: Vec<StoryChange>,
    },
    /// Asks the forge how these stories' pull requests stand.
    Look {
        repository: String,
        keys: Vec<Key>,
    },
    /// Does something to a story's pull request.
    Tend {
        repository: String,
        key: Key,
        errand: Errand,
    },
}

/// What the board should record, together with the step that caused it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Note {
    Began(Key),
    Built(Key),
    Reviewed {
        change: StoryChange,
        by: String,
        approved: bool,
        note: String,
    },
    SentBack(Key, String),
    /// A person sent it back, and has said why on its item.
    Returned(Key),
    Impeded(Option<Key>, Question),
    /// What impeded it may be gone, without a ruling.
    Resumed(Key),
    NeedsApproval(Key),
    Proposed(Key),
    /// Someone pushed to its pull request, which ends every approval.
    Overtaken(Key),
    /// Its pull request was merged while it was back with the team.
    MergedEarly(Key),
    Done(Key),
    Dropped(Key),
    /// It was turned down, so no draft should take it up again by itself.
    Shelved(Key),
    Flaked(Flake),
    Alarm(Alarm),
    Wrapped,
}

/// The result that an agent gave through its channel.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Said {
    Done,
    Partial(String),
    Blocked(String),
    Approved(String),
    ChangesRequested(String),
}

impl Run {
    pub fn new(backlog: Backlog, now: Timestamp) -> Self {
        Self {
            version: VERSION,
            revision: 0,
            backlog,
            committed: now,
            phase: Phase::Committed,
            started: None,
            wrapped: None,
            runner: None,
            cards: Vec::new(),
            queues: BTreeMap::new(),
            jobs: BTreeMap::new(),
            jobs_started: 0,
            allowance: Allowance::default(),
            paused: false,
            halt: None,
            alarms: Vec::new(),
            flakes: Vec::new(),
            overran: false,
            ran_dry: false,
            unshown: false,
            ruled_up_to: 0,
            planning: None,
            bill: Bill::default(),
            handoff: None,
            sandbox: None,
        }
    }

    /// Refuses a sprint that a later Scrumline wrote. `here` says where this one is.
    pub fn check_version(&self, here: &str) -> Result<()> {
        Self::refuse_newer(self.version, here)
    }

    /// As [`check_version`](Self::check_version), for one that cannot be read as a whole.
    pub fn refuse_newer(version: u32, here: &str) -> Result<()> {
        if version <= VERSION {
            return Ok(());
        }
        let message = format!(
            "A later Scrumline wrote a sprint in format {version}, and this one reads up to {VERSION}"
        );
        Err(Error::failed(Code::RunTooNew, message).hint(format!("Upgrade Scrumline on {here}")))
    }

    /// For an answer, which does not say whose it is.
    #[must_use]
    pub fn without_runner(self) -> Self {
        Self {
            runner: None,
            ..self
        }
    }

    /// What the agent of a job is called on the board.
    pub fn agent_name(&self, role: Role, job: JobId) -> String {
        format!("{}-{}-{}", self.backlog.team, role.as_str(), job.0)
    }

    pub fn name(&self) -> &str {
        &self.backlog.name
    }

    pub fn card(&self, key: &Key) -> Option<&StoryCard> {
        self.cards.iter().find(|card| card.key() == key)
    }

    pub fn card_mut(&mut self, key: &Key) -> Option<&mut StoryCard> {
        self.cards.iter_mut().find(|card| card.key() == key)
    }

    pub fn is_over(&self) -> bool {
        self.phase >= Phase::Wrapped
    }

    /// Run with no backlog of its own, to finish what approvals and rulings have freed.
    pub fn is_follow_up(&self) -> bool {
        self.backlog.stories.is_empty()
    }

    pub fn is_running(&self) -> bool {
        self.phase > Phase::Committed && !self.is_over()
    }

    pub fn merged_points(&self) -> Points {
        self.cards
            .iter()
            .filter(|card| card.stage == Stage::Done)
            .map(|card| card.story.points)
            .sum()
    }

    /// With its planning.
    pub fn spending(&self) -> Spending {
        let tokens = self
            .cards
            .iter()
            .map(|card| card.tokens)
            .chain([self.planning]);
        Spending {
            tokens: Tokens::total(tokens),
            bill: self.bill,
        }
    }

    /// It ran out of work, and not out of time.
    pub fn finished_early(&self) -> bool {
        self.left_over().next().is_none() || self.was_done_ahead()
    }

    /// Some of its commitment was finished before the team came to it, and all that is left waits for others.
    pub fn was_done_ahead(&self) -> bool {
        let was_finished = |card: &StoryCard| {
            card.is_in_sprint()
                && !card.taken
                && card.stage == Stage::Dropped(DropReason::FinishedOnBoard)
        };
        let waits = |card: &StoryCard| {
            card.waiting.is_some() || matches!(card.stage, Stage::Held(_) | Stage::PullRequest)
        };
        self.cards.iter().any(was_finished) && self.left_over().all(waits)
    }

    /// In the sprint and unfinished: its spillover, once it has wrapped.
    pub fn left_over(&self) -> impl Iterator<Item = &StoryCard> {
        self.cards
            .iter()
            .filter(|card| card.is_in_sprint() && card.is_open())
    }

    /// Begun and unfinished: what the next sprint resumes.
    pub fn unfinished(&self) -> impl Iterator<Item = &StoryCard> {
        self.cards
            .iter()
            .filter(|card| card.taken && card.is_open())
    }
}

impl Task {
    /// The name of the file that holds a job's output.
    pub fn log_name(&self, job: JobId) -> String {
        let what = match (self.role(), self.story()) {
            (Some(role), Some(key)) => format!("{key}-{}", role.as_str()),
            (Some(role), None) => role.as_str().to_owned(),
            (None, _) => "check".to_owned(),
        };
        format!("{:03}-{what}.log", job.0)
    }

    /// The repository whose remote or forge it talks to. Such a task is short, and keeps no log.
    pub fn remote(&self) -> Option<&str> {
        match self {
            Self::Stack { repository, .. }
            | Self::Land { repository, .. }
            | Self::Look { repository, .. }
            | Self::Tend { repository, .. } => Some(repository),
            _ => None,
        }
    }

    /// The story that an agent works on.
    pub fn story(&self) -> Option<&Key> {
        match self {
            Self::Develop(key) | Self::Review(StoryChange { key, .. }) => Some(key),
            _ => None,
        }
    }

    pub fn role(&self) -> Option<Role> {
        match self {
            Self::Develop(_) => Some(Role::Developer),
            Self::Review(_) => Some(Role::Reviewer),
            Self::Rule => Some(Role::ProductOwner),
            _ => None,
        }
    }
}

fn current_version() -> u32 {
    VERSION
}
