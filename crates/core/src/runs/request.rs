//! A story's pull request, as the runner follows it on a forge.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ObjectId;

/// The address of one pull request.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "PullRequestAddress")]
pub struct Pull {
    pub number: u64,
    /// As its forge writes it, such as `acme/web#12`.
    pub name: String,
    pub url: String,
    /// What the forge's API knows it by.
    pub handle: String,
}

/// It stays with its story through fix rounds and sprints, so that no story opens a second one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "FollowedRequest")]
pub struct Request {
    pub pull: Pull,
    /// The newest commit of its branch that the runner pushed or has taken in. No other is merged.
    pub head: Option<ObjectId>,
    pub state: RequestState,
    /// When its state or its head last changed.
    #[schemars(with = "crate::schema::Time")]
    pub since: Timestamp,
    /// When the forge was last asked. `None` once what it said is not to be acted on.
    #[schemars(with = "Option<crate::schema::Time>")]
    pub seen: Option<Timestamp>,
    /// It is in the forge's queue, or has auto-merge on.
    pub merges_itself: bool,
    /// The ids of the remarks that a developer has been given.
    pub heard: Vec<String>,
    /// For each time in a row that required checks failed on this change, their names.
    pub failed: Vec<String>,
    /// How often the forge's queue has put this change out.
    pub ejections: u32,
    /// When it last did, by the forge's clock.
    #[schemars(with = "Option<crate::schema::Time>")]
    pub ejected: Option<Timestamp>,
}

/// What stands between a pull request and its merge.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RequestState {
    /// The forge has not been asked since it changed, or is still working it out.
    Unknown,
    /// Its required checks are running.
    Checking,
    /// It needs a review or an answer, or is a draft.
    AwaitsPeople,
    /// By a rule that the forge does not name, such as a check that has yet to start.
    Blocked,
    /// Its branch must first take in the target branch.
    Behind,
    /// The forge sees a conflict that the runner can settle alone, as in a changelog.
    Conflicts,
    /// A required check failed, which may have been chance.
    Failed,
    /// The forge is not known to require a check, so the runner's own must pass on the tree that would merge.
    Unchecked {
        tree: ObjectId,
        trial: ObjectId,
    },
    Ready,
    Queued,
    /// Its branch has a commit that is not the runner's.
    PushedTo,
    /// The runner has no more to do with it.
    Ended,
}

/// Something that the runner does to a pull request.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "RequestErrand")]
pub enum Errand {
    /// Merges it, or joins the forge's queue.
    Merge,
    /// Makes what someone else pushed a part of the story's work.
    TakeIn,
    /// Leaves the queue, and turns auto-merge off.
    Withdraw,
    Close,
    /// Pushes a commit with the same change, so that the checks run again.
    Retry,
    /// Merges the target branch into its branch.
    Refresh,
}

/// A forge that is not answering, or has asked for a pause.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ForgeOutage")]
pub struct Outage {
    /// Failed tries in a row.
    pub tries: u32,
    #[schemars(with = "crate::schema::Time")]
    pub until: Timestamp,
}

impl Request {
    pub fn new(pull: Pull, now: Timestamp) -> Self {
        Self {
            pull,
            head: None,
            state: RequestState::Unknown,
            since: now,
            seen: None,
            merges_itself: false,
            heard: Vec::new(),
            failed: Vec::new(),
            ejections: 0,
            ejected: None,
        }
    }

    pub fn enter(&mut self, state: RequestState, now: Timestamp) {
        if self.state != state {
            (self.state, self.since) = (state, now);
        }
    }

    /// The forge has yet to judge this commit.
    pub fn move_to(&mut self, head: ObjectId, now: Timestamp) {
        self.head = Some(head);
        self.state = RequestState::Unknown;
        self.since = now;
        self.seen = None;
    }

    /// For a change that has been worked on since it failed.
    pub fn forgive(&mut self) {
        self.failed.clear();
        self.ejections = 0;
    }
}

impl RequestState {
    /// For people, after "its pull request".
    pub fn words(&self) -> &'static str {
        match self {
            Self::Unknown | Self::Ready => "is open",
            Self::Checking => "waits for its required checks",
            Self::AwaitsPeople => "waits for people's review",
            Self::Blocked => "waits for one of the repository's rules",
            Self::Behind | Self::Conflicts => "waits for its turn to be brought up to date",
            Self::Failed => "failed a check, which is run again",
            Self::Unchecked { .. } => "waits for the check",
            Self::Queued => "is in the merge queue",
            Self::PushedTo => "has someone else's commits",
            Self::Ended => "has ended",
        }
    }
}
