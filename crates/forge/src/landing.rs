//! What a [`Writer`](crate::Writer) is told and tells, in the same words for both forges.

use jiff::Timestamp;
use scrumline_core::pull_request::{Account, Checks};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy)]
pub struct Opening<'a> {
    /// It must have been pushed to the repository itself, not to a fork.
    pub branch: &'a str,
    pub base: &'a str,
    pub title: &'a str,
    pub body: &'a str,
}

/// The address of one pull request. It can be stored.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pull {
    pub number: u64,
    /// As its forge writes it, such as `acme/web#12`.
    pub name: String,
    pub url: String,
    /// What the forge's API knows it by.
    pub handle: String,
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
    /// Those of the head. Empty for a while after a push, which is no pass: go by `mergeability`.
    pub checks: Vec<Check>,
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
    /// Whether the merge depends on it. True where the token may not know.
    pub is_required: bool,
    pub url: Option<String>,
    /// What the check says of itself, which is all there is where it keeps no log on the forge.
    pub summary: Option<String>,
    /// The id of its job, where the forge runs it and says so.
    pub(crate) job: Option<u64>,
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

#[derive(Debug, Clone, Copy)]
pub struct Merge<'a> {
    /// The commit that was judged. No other is merged.
    pub head: &'a str,
    /// If the repository does not allow it, one that it allows is used.
    pub method: Method,
    /// The commit's subject, then its body. With `None` the repository's own template is used.
    pub message: Option<&'a str>,
    pub timing: Timing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Method {
    Squash,
    Merge,
    Rebase,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    /// Merge or queue it only if the rules are met now.
    IfReady,
    /// Otherwise turn on auto-merge. On GitHub that outlasts a push by anyone with write access, so withdraw it
    /// when the head moves.
    WhenReady,
}

/// What came of asking for a merge.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Merging {
    Merged {
        commit: Option<String>,
    },
    Queued,
    AutoMerge,
    NotYet(Mergeability),
    HeadMoved {
        head: String,
    },
    Closed,
    /// It looked ready, and the forge said no in these words.
    Refused(String),
}

impl State {
    /// The failing checks that the merge depends on.
    pub fn failures(&self) -> impl Iterator<Item = &Check> {
        self.checks
            .iter()
            .filter(|check| check.is_required && check.outcome == Checks::Failing)
    }
}
