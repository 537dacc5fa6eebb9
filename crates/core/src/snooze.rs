//! An item that the standup is not to ask about for a while.

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Actor, Calendar, Key};

/// It is ours alone: the item does not change, and its source is not told.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Snooze {
    pub key: Key,
    /// The last day on which nobody is asked.
    #[schemars(with = "crate::schema::Day")]
    pub until: Date,
    pub note: Option<String>,
    pub by: Actor,
    /// When it was snoozed.
    #[schemars(with = "crate::schema::Time")]
    pub at: Timestamp,
}

impl Snooze {
    pub fn holds_at(&self, time: Timestamp, calendar: &Calendar) -> bool {
        self.at <= time && calendar.date(time) <= self.until
    }
}
