//! What a team's last post said and whom it asked, so that the next one can tell what is news and who is due a word.
//!
//! A ledger keeps this, so it holds keys, dates and grades, and neither ticket text nor names.

use std::collections::BTreeMap;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::insight::Call;
use crate::{Actor, Calendar, Key, Snapshot, SprintId, text};

/// Whole working days without a word after someone was asked. They double with each reminder, up to the longest.
const PAUSES: [usize; 3] = [3, 6, 12];
/// For so many working days, asks wait for pull requests that cannot be read. A lost token must not silence them for good.
const LONGEST_HOLD: usize = 2;

/// It is stored as JSON, so a new field needs a default. The default is that of a team that has never posted.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub(super) call: Option<Call>,
    pub(super) troubles: BTreeMap<Key, Gravity>,
    pub(super) asked: Vec<Asked>,
    /// The one that the post was about.
    pub(super) sprint: Option<SprintId>,
    /// The due dates that it told had been missed.
    pub(super) overdue: BTreeMap<Key, Date>,
    /// The day of the first post in a row that could not read every pull request.
    pub(super) forge_unread_since: Option<Date>,
}

/// How bad an item's trouble is. A step up is "worse", which is news, and a reason to ask again at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Gravity {
    /// It needs an owner.
    Untended,
    Quiet,
    Stale,
    Silent,
    /// Overdue, or not started and waiting on another team.
    Late,
    /// Not started, and an incident or a top-priority bug.
    Emergency,
    Blocked,
}

/// How an item's trouble compares with what the last post said of it.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum News {
    New,
    Worse,
    /// No worse, but there is something to tell, such as a comment.
    Updated,
    Unchanged,
}

/// What becomes of an ask in one report.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    /// It is put, and notifies its addressee.
    Due,
    /// It was put earlier today, so it is shown and notifies nobody.
    Repeated,
    /// It was put lately, and is left to be answered.
    Resting,
    /// It would be due, but pull requests that could not be read may have answered it.
    Held,
}

/// An item's due date is asked about apart from whatever else troubles it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    #[default]
    Work,
    DueDate,
}

/// The last time that someone was asked about an item.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Asked {
    pub key: Key,
    pub whom: Addressee,
    #[serde(default)]
    pub topic: Topic,
    /// The worst that they have been told.
    pub gravity: Gravity,
    pub on: Date,
    pub reminders: usize,
}

/// Tells people apart without naming them. `None` is the team.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Addressee(Option<u32>);

impl Memory {
    /// For a post that is made again: its news is the first one's, but those whom that asked have been asked.
    #[must_use]
    pub fn with_asks_of(self, later: Self) -> Self {
        Self {
            asked: later.asked,
            ..self
        }
    }

    pub(super) fn is_blank(&self) -> bool {
        self.call.is_none()
    }

    pub(super) fn news_of(&self, key: &Key, gravity: Gravity) -> News {
        match self.troubles.get(key) {
            Some(&before) if before.is_blocker() != gravity.is_blocker() => News::New,
            Some(&before) if before < gravity => News::Worse,
            Some(&before) if before > gravity => News::Updated,
            Some(_) => News::Unchanged,
            None => News::New,
        }
    }

    /// Whether to wait for the pull requests before asking anything that they could answer.
    pub(super) fn awaits_forge(&self, snapshot: &Snapshot, calendar: &Calendar) -> bool {
        let today = calendar.date(snapshot.at);
        let is_recent = |since| calendar.working_days_after(since, today) < LONGEST_HOLD;
        snapshot.unseen.hides_pull_requests() && self.forge_unread_since.is_none_or(is_recent)
    }

    /// Whether they have been asked anything within the shortest pause.
    pub(super) fn has_just_asked(&self, whom: Addressee, today: Date, calendar: &Calendar) -> bool {
        self.asked
            .iter()
            .any(|asked| asked.whom == whom && asked.is_recent(today, calendar))
    }
}

impl Turn {
    pub(super) fn is_shown(self) -> bool {
        matches!(self, Self::Due | Self::Repeated)
    }
}

impl Gravity {
    fn is_blocker(self) -> bool {
        matches!(self, Self::Stale | Self::Silent | Self::Blocked)
    }
}

impl Asked {
    /// Within the shortest pause.
    pub fn is_recent(&self, today: Date, calendar: &Calendar) -> bool {
        calendar.working_days_after(self.on, today) <= PAUSES[0]
    }

    pub fn is_due_a_reminder(&self, today: Date, calendar: &Calendar) -> bool {
        let step = match self.gravity {
            Gravity::Emergency => 0,
            _ => self.reminders.min(PAUSES.len() - 1),
        };
        calendar.working_days_after(self.on, today) > PAUSES[step]
    }
}

impl Addressee {
    pub fn of(person: Option<&Actor>) -> Self {
        Self(person.map(|person| {
            let identity = person.account.as_ref().unwrap_or(&person.name);
            crc32fast::hash(text::folded(identity).as_bytes())
        }))
    }
}
