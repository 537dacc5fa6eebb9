//! One story's way through a sprint.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    DropReason, MergeClass, ObjectId, Paths, Question, Story, StoryChange, Timer, Tokens, Waiting,
};
use super::{Request, RequestState, Ruling, RulingKind};
use crate::Key;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StoryCard {
    pub story: Story,
    pub title: String,
    pub origin: StoryOrigin,
    pub stage: Stage,
    /// For a held story, when it was held, even if that was in an earlier sprint.
    #[schemars(with = "crate::schema::Time")]
    pub since: Timestamp,
    /// Whether the team has begun it.
    pub taken: bool,
    /// Why the board does not let it begin.
    pub waiting: Option<Waiting>,
    /// Its work as last saved.
    pub diff: Option<Diff>,
    /// Who has approved that commit.
    pub approvers: Vec<String>,
    /// Whether a person has, where its class needs one.
    pub cleared: bool,
    /// What its next developer must put right, or carry on from.
    pub feedback: Option<String>,
    pub rulings: Vec<String>,
    /// Scope added by rulings.
    pub granted: Paths,
    pub fix_rounds: u32,
    /// Runs in a row that gave no result.
    pub failures: u32,
    pub setbacks: Vec<Setback>,
    pub tokens: Option<Tokens>,
    pub spent: Spent,
    /// When its pull request was asked for.
    #[schemars(with = "Option<crate::schema::Time>")]
    pub proposed: Option<Timestamp>,
    pub merge: Option<Merge>,
    /// Its item is a bug, which some commit messages say.
    #[serde(default)]
    pub is_bug: bool,
    /// Set from a conflict until the story merges or needs a fix round.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mending: Option<Mending>,
    /// A developer has had its chance to remove the files that are out of scope.
    #[serde(default)]
    pub asked_to_tidy: bool,
    /// How often the remote has refused a push with its present commit.
    #[serde(default)]
    pub refusals: u32,
    /// Its pull request, where the runner follows that on a forge.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request: Option<Request>,
}

/// An approved change that conflicted with the branch.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Mending {
    /// The commit that was approved. Only what has changed since is reviewed.
    pub approved: ObjectId,
    /// The files that conflicted.
    pub paths: Vec<String>,
}

/// In the order that work is taken.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum StoryOrigin {
    Interrupt,
    /// Begun in an earlier sprint, and not in this one's backlog.
    Spillover,
    Committed,
    Overflow,
    NextOverflow,
    Reserve,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// For a developer: its first, or one more.
    Ready,
    Build,
    Review,
    Held(Hold),
    Merging,
    PullRequest,
    Done,
    Dropped(DropReason),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    /// For a ruling on files outside its scope.
    Scope,
    /// For a ruling, after which a developer goes on.
    Build(Question),
    /// For a ruling, after which a reviewer tries again.
    Review(Question),
    /// For the branch to pass the check, or a ruling after which a developer mends it.
    RedBranch(Question),
    /// For the remote to take its push, or a ruling after which a developer changes it.
    Refused(Question),
    /// For a person's yes.
    Approval,
    /// Somebody stopped it. Only a ruling or a retry lets it go on.
    Stopped {
        asked: Question,
        /// No developer has work left on it, so a retry takes it on as it is.
        is_built: bool,
    },
}

impl Hold {
    /// Whether the work is approved, and may yet merge with no answer from anyone.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::RedBranch(_) | Self::Refused(_))
    }

    pub fn question_mut(&mut self) -> Option<&mut Question> {
        match self {
            Self::Build(asked)
            | Self::Review(asked)
            | Self::RedBranch(asked)
            | Self::Refused(asked)
            | Self::Stopped { asked, .. } => Some(asked),
            Self::Scope | Self::Approval => None,
        }
    }
}

/// How a story's branch differs from the branch that it is for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Diff {
    pub commit: ObjectId,
    /// The commit of the target branch that it is judged against.
    pub base: ObjectId,
    /// Both ends of a rename are here.
    pub paths: Vec<String>,
    /// The paths that are not the team's to merge, with those reached through symbolic links.
    pub guarded: Vec<(String, MergeClass)>,
    /// Files that looked like secrets, and were not committed.
    pub held_back: Vec<String>,
    /// Files that have gained conflict markers.
    pub unresolved: Vec<String>,
    /// Files that a tool left behind, such as `debug.log`, and that were taken out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub litter: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Merge {
    #[schemars(with = "crate::schema::Time")]
    pub at: Timestamp,
    /// `None` for a story that closed without code.
    pub commit: Option<ObjectId>,
}

/// Milliseconds in each stage.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Spent {
    pub build: u64,
    pub review: u64,
    pub fix: u64,
    pub merging: u64,
}

/// Something that cost time, for the retrospective.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Setback {
    Crashed,
    OverLimit,
    NoResult,
    OutOfScope,
    Blocked,
    ChangesRequested,
    CheckFailed,
    Conflict,
    SecretHeldBack,
}

impl StoryCard {
    pub fn new(story: Story, title: String, origin: StoryOrigin, now: Timestamp) -> Self {
        Self {
            story,
            title,
            origin,
            stage: Stage::Ready,
            since: now,
            taken: false,
            waiting: None,
            diff: None,
            approvers: Vec::new(),
            cleared: false,
            feedback: None,
            rulings: Vec::new(),
            granted: Paths::default(),
            fix_rounds: 0,
            failures: 0,
            setbacks: Vec::new(),
            tokens: None,
            spent: Spent::default(),
            proposed: None,
            merge: None,
            is_bug: false,
            mending: None,
            asked_to_tidy: false,
            refusals: 0,
            request: None,
        }
    }

    pub fn key(&self) -> &Key {
        &self.story.key
    }

    pub fn branch(&self) -> String {
        format!("scrumline/{}", self.key())
    }

    pub fn change(&self) -> Option<StoryChange> {
        self.diff.as_ref().map(|diff| StoryChange {
            key: self.key().clone(),
            commit: diff.commit.clone(),
        })
    }

    pub fn enter(&mut self, stage: Stage, now: Timestamp) {
        let elapsed = u64::try_from(Timer::between(self.since, now).0.as_millis()).unwrap_or(0);
        match self.stage {
            Stage::Build
                if self.fix_rounds > 0 || self.mending.is_some() || self.proposed.is_some() =>
            {
                self.spent.fix += elapsed
            }
            Stage::Build => self.spent.build += elapsed,
            Stage::Review => self.spent.review += elapsed,
            Stage::Merging | Stage::PullRequest => self.spent.merging += elapsed,
            _ => {}
        }
        (self.stage, self.since) = (stage, now);
    }

    pub fn is_open(&self) -> bool {
        !matches!(self.stage, Stage::Done | Stage::Dropped(_))
    }

    /// Stretch work counts as the sprint's only once it is begun.
    pub fn is_in_sprint(&self) -> bool {
        self.taken || self.origin <= StoryOrigin::Committed
    }

    /// By its reviewers, at its present commit.
    pub fn is_approved(&self) -> bool {
        self.approvers.len() >= self.story.reviewers
    }

    pub fn has_code(&self) -> bool {
        self.diff
            .as_ref()
            .is_some_and(|diff| !diff.paths.is_empty())
    }

    /// Whether it is past its review, and waits only to reach the branch.
    pub fn is_on_its_way(&self) -> bool {
        match &self.stage {
            Stage::Merging | Stage::PullRequest | Stage::Held(Hold::Approval) => true,
            Stage::Held(hold) => hold.may_pass(),
            _ => false,
        }
    }

    /// Whether it has begun, and would go on with no word from anyone.
    pub fn can_be_stopped(&self) -> bool {
        let goes_on = match &self.stage {
            Stage::Ready | Stage::Build | Stage::Review | Stage::Merging => true,
            // One that a command opened is people's to merge.
            Stage::PullRequest => self.request.is_some(),
            Stage::Held(hold) => hold.may_pass(),
            Stage::Done | Stage::Dropped(_) => false,
        };
        self.taken && goes_on
    }

    /// Whether the ruling is a note on built work, which no developer would read unless the story went back to one.
    pub fn is_sent_back_by(&self, ruling: &Ruling) -> bool {
        let is_unasked = ruling.answers.is_empty();
        ruling.verdict == RulingKind::Answer
            && match self.stage {
                Stage::Review => is_unasked,
                Stage::Merging | Stage::PullRequest | Stage::Held(Hold::Approval) => {
                    is_unasked || self.proposed.is_some()
                }
                _ => false,
            }
    }

    /// Whether a person's approval would count as one of its reviews.
    pub fn awaits_review(&self) -> bool {
        matches!(
            self.stage,
            Stage::Review | Stage::Held(Hold::Review(_) | Hold::Stopped { is_built: true, .. })
        )
    }

    pub fn is_held(&self) -> bool {
        matches!(self.stage, Stage::Held(_))
    }

    /// Whether its pull request has commits that the team has yet to take in.
    pub fn is_overtaken(&self) -> bool {
        let request = self.request.as_ref();
        request.is_some_and(|request| request.state == RequestState::PushedTo)
    }

    pub fn touches(&self, paths: &[String]) -> bool {
        let mut changed = self.diff.iter().flat_map(|diff| &diff.paths);
        changed.any(|path| paths.contains(path))
    }

    pub fn may_change(&self, path: &str) -> bool {
        self.story.scope.cover(path) || self.granted.cover(path) || self.story.decision_covers(path)
    }

    pub fn strays(&self) -> Vec<String> {
        self.diff
            .iter()
            .flat_map(|diff| &diff.paths)
            .filter(|path| !self.may_change(path))
            .cloned()
            .collect()
    }

    /// The guarded paths that no quoted decision covers.
    pub fn undecided(&self) -> impl Iterator<Item = &(String, MergeClass)> {
        self.diff
            .iter()
            .flat_map(|diff| &diff.guarded)
            .filter(|(path, _)| !self.story.decision_covers(path))
    }

    pub fn needs_a_yes(&self) -> bool {
        !self.cleared && self.undecided().next().is_some()
    }

    /// Where it stands, for people.
    pub fn standing(&self) -> String {
        match &self.stage {
            Stage::Ready if self.mending.is_some() => {
                "waits for its turn to mend a conflict".to_owned()
            }
            Stage::Ready if self.taken => "waits for a developer to go on".to_owned(),
            Stage::Ready => self
                .waiting
                .as_ref()
                .map_or_else(|| "not begun".to_owned(), Waiting::to_string),
            Stage::Build => "being built".to_owned(),
            Stage::Review => "not reviewed yet".to_owned(),
            Stage::Held(Hold::Approval) => "waits for a person's approval".to_owned(),
            Stage::Held(Hold::RedBranch(_)) => "waits for the branch to pass the check".to_owned(),
            Stage::Held(Hold::Refused(_)) if self.request.is_some() => {
                "waits for the forge to take it".to_owned()
            }
            Stage::Held(Hold::Refused(_)) => "waits for the remote to take its push".to_owned(),
            Stage::Held(_) => "waits for a ruling".to_owned(),
            Stage::Merging => "approved, not merged yet".to_owned(),
            Stage::PullRequest => {
                let state = self.request.as_ref().map(|request| request.state.words());
                format!("its pull request {}", state.unwrap_or("is open"))
            }
            Stage::Done => "done".to_owned(),
            Stage::Dropped(why) => why.to_string(),
        }
    }
}
