//! One run of an agent or of the check, and what came of it. It is kept after its log has gone.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{JobId, ObjectId, RequestState, Role, Run, Spending, StoryCard, StoryChange, Task};
use crate::Key;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Attempt {
    pub sprint: String,
    pub job: JobId,
    /// Absent for a run of the check.
    pub role: Option<Role>,
    /// What the agent is called on the board.
    pub agent: Option<String>,
    /// An agent's story, or all that the check spoke for. A check of the branch alone has none.
    pub stories: Vec<Key>,
    /// What was built, reviewed or checked.
    pub changes: Vec<StoryChange>,
    #[schemars(with = "crate::schema::Time")]
    pub started: Timestamp,
    /// Absent while it runs.
    pub end: Option<AttemptEnd>,
    /// It may have held restricted text, so its words are gone.
    #[serde(default)]
    pub is_erased: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct AttemptEnd {
    #[schemars(with = "crate::schema::Time")]
    pub at: Timestamp,
    pub result: AttemptResult,
    /// A reviewer's note, a question, or what went wrong.
    pub words: String,
    /// What a developer's branch then held.
    pub commit: Option<ObjectId>,
    pub spending: Spending,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AttemptResult {
    Done,
    Partial,
    Asked,
    Approved,
    ChangesRequested,
    Passed,
    Failed,
    /// It exited with no report or verdict.
    Exited,
    Crashed,
    OverLimit,
    RateLimited,
    NotRun,
    Stopped,
    /// Its runner ended first.
    Interrupted,
}

impl Attempt {
    /// `None` for git's own jobs.
    pub fn begun(run: &Run, id: JobId) -> Option<Self> {
        let job = run.jobs.get(&id)?;
        let role = job.task.role();
        let changes = match &job.task {
            Task::Review(change) => vec![change.clone()],
            Task::Check {
                repository, tree, ..
            } => checked_changes(run, repository, tree),
            _ if role.is_some() => Vec::new(),
            _ => return None,
        };
        let stories = match job.task.story() {
            Some(key) => vec![key.clone()],
            None => changes.iter().map(|change| change.key.clone()).collect(),
        };
        Some(Self {
            sprint: run.name().to_owned(),
            job: id,
            role,
            agent: role.map(|role| run.agent_name(role, id)),
            stories,
            changes,
            started: job.started,
            end: None,
            is_erased: false,
        })
    }

    pub fn finish(&mut self, mut end: AttemptEnd) {
        if let (Some(commit), [key]) = (&end.commit, &self.stories[..]) {
            self.changes = vec![StoryChange {
                key: key.clone(),
                commit: commit.clone(),
            }];
        }
        if self.is_erased {
            end.words.clear();
        }
        self.end = Some(end);
    }

    pub fn erase(&mut self) {
        self.is_erased = true;
        if let Some(end) = &mut self.end {
            end.words.clear();
        }
    }

    /// The commit of this story that it was about.
    pub fn commit_of(&self, key: &Key) -> Option<&ObjectId> {
        self.changes
            .iter()
            .find(|change| change.key == *key)
            .map(|change| &change.commit)
    }

    pub fn result(&self) -> Option<AttemptResult> {
        self.end.as_ref().map(|end| end.result)
    }

    /// Nothing for a check, or until it has ended.
    pub fn spending(&self) -> Spending {
        let end = self.end.as_ref().filter(|_| self.role.is_some());
        end.map(|end| end.spending).unwrap_or_default()
    }

    /// Whose run it is, such as "reviewer".
    pub fn who(&self) -> &'static str {
        match self.role {
            Some(Role::ProductOwner) => "product owner",
            Some(role) => role.as_str(),
            None => "check",
        }
    }
}

impl AttemptEnd {
    pub fn new(result: AttemptResult, words: impl Into<String>, at: Timestamp) -> Self {
        Self {
            at,
            result,
            words: words.into(),
            commit: None,
            spending: Spending::UNKNOWN,
        }
    }
}

impl AttemptResult {
    pub fn label(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Partial => "partly done",
            Self::Asked => "asked a question",
            Self::Approved => "approved",
            Self::ChangesRequested => "asked for changes",
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Exited => "ended with no report",
            Self::Crashed => "crashed",
            Self::OverLimit => "passed a limit",
            Self::RateLimited => "met a rate limit",
            Self::NotRun => "could not run",
            Self::Stopped => "was stopped",
            Self::Interrupted => "was interrupted",
        }
    }
}

/// A tree holds its own car and those ahead of it. A change that waits for a yes is checked by its commit,
/// and a pull request by the tree that it would make.
fn checked_changes(run: &Run, repository: &str, tree: &ObjectId) -> Vec<StoryChange> {
    let cars = run
        .queues
        .get(repository)
        .map(|queue| queue.fitting())
        .unwrap_or_default();
    match cars.iter().position(|car| car.tree == tree) {
        Some(last) => cars[..=last].iter().map(|car| car.change.clone()).collect(),
        None => {
            let is_checked = |card: &&StoryCard| {
                let state = card.request.as_ref().map(|request| &request.state);
                card.diff.as_ref().is_some_and(|diff| diff.commit == *tree)
                    || matches!(state, Some(RequestState::Unchecked { tree: merged, .. }) if merged == tree)
            };
            run.cards
                .iter()
                .filter(is_checked)
                .filter_map(StoryCard::change)
                .collect()
        }
    }
}
