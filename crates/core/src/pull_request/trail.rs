//! Who did what on a pull request, and when.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Actor, Key, text};

/// Of a longer trail, the opening and the newest are kept.
const MOST_MOMENTS: usize = 300;

/// The serialised form is stored: add fields, but rename nothing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Trail {
    pub author: Option<Account>,
    /// The commit at the tip of its branch.
    pub head: Option<String>,
    pub is_draft: bool,
    /// Whose review is awaited.
    pub asked: Vec<Account>,
    /// Whether it has the approvals that its repository requires. `None` where none are, or we were not told.
    pub is_approved: Option<bool>,
    /// The mirrored issues that its forge says it closes. `None` where we were not told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closes: Option<Vec<Key>>,
    /// Oldest first.
    pub moments: Vec<Moment>,
}

/// Someone on a forge.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Account {
    pub login: String,
    pub kind: AccountKind,
    /// Who the settings say that it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known_as: Option<Actor>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AccountKind {
    Person,
    /// A coding agent, though the forge may call it a bot.
    Agent,
    Bot,
    /// A group, which can only be asked for a review.
    Team,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Moment {
    #[schemars(with = "crate::schema::Time")]
    pub at: Timestamp,
    pub deed: Deed,
    /// `None` where the forge does not say, as for an account that was deleted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<Account>,
    /// The reviewer who was asked, or is asked no longer, or whose review was withdrawn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reviewer: Option<Account>,
}

/// Within one instant they come in this order.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    Opened,
    Pushed,
    MadeDraft,
    MadeReady,
    StoppedAsking,
    AskedForReview,
    /// A review with no verdict.
    Commented,
    RequestedChanges,
    Approved,
    WithdrewReview,
    Checks(Checks),
    Closed,
    Reopened,
    Merged,
}

/// How the checks of one commit stand, taken together.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Checks {
    Running,
    Passing,
    Failing,
}

impl Trail {
    /// Puts each in its place. What is already there is not added again.
    pub fn add(&mut self, moments: impl IntoIterator<Item = Moment>) {
        self.moments.extend(moments);
        self.moments.sort_by_cached_key(Moment::identity);
        self.moments.dedup_by_key(|moment| moment.identity());
        let excess = self.moments.len().saturating_sub(MOST_MOMENTS);
        if excess > 0 {
            self.moments.drain(1..=excess);
        }
    }

    /// What had happened by `time`, that very instant included.
    pub fn until(&self, time: Timestamp) -> &[Moment] {
        &self.moments[..self.moments.partition_point(|moment| moment.at <= time)]
    }

    /// The last sign of work by `time`.
    pub fn last_activity(&self, time: Timestamp) -> Option<&Moment> {
        self.until(time).iter().rfind(|moment| moment.is_activity())
    }

    /// When the commits that it had at `time` arrived.
    pub fn last_push(&self, time: Timestamp) -> Option<&Moment> {
        self.until(time)
            .iter()
            .rfind(|moment| matches!(moment.deed, Deed::Pushed | Deed::Opened))
    }

    /// How the checks stood at `time`, and since when. A push starts them afresh.
    pub fn checks(&self, time: Timestamp) -> Option<(Checks, Timestamp)> {
        let mut since_push = self
            .until(time)
            .iter()
            .rev()
            .take_while(|moment| moment.deed != Deed::Pushed);
        since_push.find_map(|moment| match moment.deed {
            Deed::Checks(checks) => Some((checks, moment.at)),
            _ => None,
        })
    }

    pub fn accounts_mut(&mut self) -> impl Iterator<Item = &mut Account> {
        let in_moments = self
            .moments
            .iter_mut()
            .flat_map(|moment| moment.by.iter_mut().chain(&mut moment.reviewer));
        self.author
            .iter_mut()
            .chain(&mut self.asked)
            .chain(in_moments)
    }
}

impl Account {
    pub fn new(login: impl Into<String>, kind: AccountKind) -> Self {
        Self {
            login: login.into(),
            kind,
            known_as: None,
        }
    }

    pub fn is(&self, other: &Self) -> bool {
        text::same_name(&self.login, &other.login)
    }

    pub fn is_bot(&self) -> bool {
        self.kind == AccountKind::Bot
    }

    /// Whom to name in a report.
    pub fn actor(&self) -> Actor {
        self.known_as.clone().unwrap_or_else(|| match self.kind {
            AccountKind::Person | AccountKind::Team => Actor::person(&self.login),
            AccountKind::Agent | AccountKind::Bot => Actor::agent(&self.login),
        })
    }
}

impl Moment {
    pub fn new(at: Timestamp, deed: Deed, by: Option<Account>) -> Self {
        Self {
            at,
            deed,
            by,
            reviewer: None,
        }
    }

    #[must_use]
    pub fn about(self, reviewer: Option<Account>) -> Self {
        Self { reviewer, ..self }
    }

    /// Whether this shows that a person or an agent is working. Asking again for a review does not.
    pub fn is_activity(&self) -> bool {
        let is_work = matches!(
            self.deed,
            Deed::Opened
                | Deed::Pushed
                | Deed::MadeReady
                | Deed::Commented
                | Deed::RequestedChanges
                | Deed::Approved
                | Deed::Merged
        );
        is_work && !self.by.as_ref().is_some_and(Account::is_bot)
    }

    fn identity(&self) -> (Timestamp, Deed, [Option<String>; 2]) {
        let login = |account: &Option<Account>| account.as_ref().map(|it| text::folded(&it.login));
        (self.at, self.deed, [login(&self.by), login(&self.reviewer)])
    }
}
