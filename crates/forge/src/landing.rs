//! What a [`Writer`](crate::Writer) is told and tells, in the same words for both forges.

use jiff::Timestamp;
use scrumline_core::pull_request::{Account, Checks};
pub use scrumline_core::runs::Pull;
use serde::Serialize;

#[derive(Debug, Clone, Copy)]
pub struct Opening<'a> {
    /// It must have been pushed to the repository itself, not to a fork.
    pub branch: &'a str,
    pub base: &'a str,
    pub title: &'a str,
    pub body: &'a str,
}

/// A request from some branch.
pub(crate) struct Found {
    pub pull: Pull,
    pub is_open: bool,
    pub head: Option<String>,
}

/// How a pull request stands now.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct State {
    /// The commit at the tip of its branch, which someone else may have pushed.
    pub head: String,
    pub phase: Phase,
    pub mergeability: Mergeability,
    /// Whether some reviewer's request for changes still holds.
    pub changes_requested: bool,
    /// Whether the forge says that it lacks an approval, or has discussions to settle.
    pub awaits_people: bool,
    /// Those of the head. Empty for a while after a push, which is no pass: go by `mergeability`.
    pub checks: Vec<Check>,
    /// Whether the head has passed a check that the forge is known to require. False where the token may not know.
    pub passed_a_required_check: bool,
    /// The last time that it was taken out of the merge queue unmerged. It may have been queued again since.
    pub ejection: Option<Ejection>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Phase {
    Open,
    /// The forge will merge or queue it once its rules are met.
    AutoMerge,
    Queued,
    /// `commit` is what the base branch got, if the forge says.
    Merged {
        commit: Option<String>,
    },
    /// Closed without a merge.
    Closed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mergeability {
    /// The repository's rules allow the merge.
    Ready,
    /// The forge is still working it out. Ask again.
    Unknown,
    /// A required check, a review or another of the repository's rules is not met yet.
    Blocked,
    /// The branch must first take in its base.
    Behind,
    Conflicts,
    Draft,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Check {
    pub name: String,
    pub outcome: Checks,
    /// Whether to wait for it, and to mend it if it fails. True wherever the merge may depend on it.
    pub is_required: bool,
    pub url: Option<String>,
    /// What the check says of itself, which is all there is where it keeps no log on the forge.
    pub summary: Option<String>,
    /// The id of its job, where the forge runs it and says so.
    pub job: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ejection {
    pub at: Timestamp,
    pub reason: String,
}

/// Something said in a review or a comment. Anyone may comment on a public repository, so look at `may_write`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remark {
    /// The same each time that it is read.
    pub id: String,
    pub at: Timestamp,
    pub author: Account,
    /// Whether its author may push to the repository.
    pub may_write: bool,
    pub kind: RemarkKind,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RemarkKind {
    /// A review that asks for changes. Its text may be empty.
    ChangesRequested,
    /// Said with an approval.
    Approval,
    Comment,
    /// Part of a thread that is not resolved, mostly about one place in a file.
    Thread {
        path: Option<String>,
        line: Option<u64>,
        is_outdated: bool,
    },
}

/// The commit's message follows the repository's own template.
#[derive(Debug, Clone, Copy)]
pub struct Merge<'a> {
    /// The commit that was judged. No other is merged.
    pub head: &'a str,
    /// If the repository does not allow it, one that it allows is used.
    pub method: Method,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Method {
    Squash,
    Merge,
    Rebase,
}

/// What came of asking for a merge.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Merging {
    Merged {
        commit: Option<String>,
    },
    /// The forge will merge it.
    Queued,
    /// It is closed, has another head, or no longer meets the rules.
    NotNow,
    /// It looked ready, and the forge said no in these words.
    Refused(String),
}

impl State {
    /// Of a request that is closed, and of which nothing else is known.
    pub fn closed() -> Self {
        Self {
            head: String::new(),
            phase: Phase::Closed,
            mergeability: Mergeability::Unknown,
            changes_requested: false,
            awaits_people: false,
            checks: Vec::new(),
            passed_a_required_check: false,
            ejection: None,
        }
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.phase, Phase::Merged { .. } | Phase::Closed)
    }

    /// The failing checks that the merge depends on.
    pub fn failures(&self) -> impl Iterator<Item = &Check> {
        self.checks
            .iter()
            .filter(|check| check.is_required && check.outcome == Checks::Failing)
    }
}
