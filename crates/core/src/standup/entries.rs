//! An item's place in a standup's lists.

use jiff::civil::Date;

use super::memory::{Gravity, News};
use super::remark::Remark;
use crate::absence::Absence;
use crate::blocker::{Blocker, Cause, Severity};
use crate::insight::RiskKind;
use crate::pull_request::Standing;
use crate::snooze::Snooze;
use crate::waiting::{BlockerSummary, Wait};
use crate::{Item, WorkingTime};

/// A backlog may hold hundreds of forgotten due dates, which must not crowd out a blocker.
pub(super) const MOST_UNSTARTED: usize = 10;

/// Started work that is no blocker.
#[derive(Debug, Clone)]
pub struct Moving {
    pub item: Item,
    /// On the days that its assignee was at work.
    pub silent: WorkingTime,
    /// Silent for long enough, and old enough, to ask whether it is still active.
    pub is_quiet: bool,
    /// Since it was started.
    pub age: WorkingTime,
    /// What there is to tell since the last post.
    pub step: Option<Step>,
    /// Why it matters more than the rest: it is an incident or a top-priority bug.
    pub pressure: Option<String>,
    pub leave: Leave,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    WentQuiet,
    Unblocked,
    Started,
    /// To another state.
    Moved,
}

#[derive(Debug, Clone)]
pub struct Blocked {
    pub item: Item,
    pub blocker: Blocker,
    /// The first item that it waits on, if we hold that.
    pub waits_on: Option<BlockerSummary>,
    /// Since it was started.
    pub age: WorkingTime,
    pub news: News,
    /// `None` for mere silence.
    pub remark: Option<Remark>,
    /// It is only silent, and no older than this team's work usually is when it is finished.
    pub is_young: bool,
    pub leave: Leave,
}

/// Work that nobody has started, and that is trouble already.
#[derive(Debug, Clone)]
pub struct Attention {
    pub item: Item,
    /// It is in the sprint, and not only in the backlog.
    pub is_planned: bool,
    /// The most serious of its reasons.
    pub kind: RiskKind,
    /// All of them, as `risks` words them.
    pub why: String,
    /// The first thing that it waits on.
    pub wait: Option<Wait>,
    pub age: WorkingTime,
    pub news: News,
    pub leave: Leave,
}

/// Unfinished work whose pull request tells where it stands, and that nobody has said is blocked.
#[derive(Debug, Clone)]
pub struct InPullRequest {
    pub item: Item,
    pub standing: Standing,
    /// Of those whose review is awaited.
    pub reviewers_away: Vec<Absence>,
    pub leave: Leave,
}

/// Unfinished work whose due date has passed.
#[derive(Debug, Clone)]
pub struct Overdue {
    pub item: Item,
    pub due: Date,
    /// Working days or not.
    pub days: usize,
    /// The last post did not tell that this date was missed.
    pub is_news: bool,
    pub leave: Leave,
}

/// Why an item's assignee is left in peace, if they are.
#[derive(Debug, Clone, Default)]
pub struct Leave {
    /// Their last day away.
    pub away_until: Option<Date>,
    pub snooze: Option<Snooze>,
}

impl Blocked {
    /// Nobody has said that it is blocked.
    pub fn is_silent(&self) -> bool {
        self.blocker.cause == Cause::Silent
    }

    pub(super) fn gravity(&self) -> Gravity {
        match self.blocker.severity {
            _ if !self.is_silent() => Gravity::Blocked,
            Severity::Critical => Gravity::Silent,
            Severity::Stale => Gravity::Stale,
        }
    }
}

impl Attention {
    pub(super) fn gravity(&self) -> Gravity {
        match self.kind {
            RiskKind::Incident | RiskKind::TopPriorityBug => Gravity::Emergency,
            _ => Gravity::Late,
        }
    }
}
