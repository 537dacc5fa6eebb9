//! What a standup goes by besides the work itself.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::memory::Memory;
use crate::snooze::Snooze;
use crate::{Comment, Key};

#[derive(Debug, Clone)]
pub struct Background {
    /// What happened after this is news.
    pub since: Timestamp,
    pub memory: Memory,
    /// Whether a sprint's report also names the trouble that is in no running sprint. Of parallel ones, only one does.
    pub tells_of_backlog: bool,
    /// Those that hold at the time of the report.
    pub snoozes: Vec<Snooze>,
    /// Those of the blockers that the report's readers may see, oldest first.
    pub comments: BTreeMap<Key, Vec<Comment>>,
    /// For each item, the number of a proposal to move it that waits for approval.
    pub proposals: BTreeMap<Key, u32>,
}

impl Background {
    /// Of a team that has never posted.
    pub fn since(since: Timestamp) -> Self {
        Self {
            since,
            memory: Memory::default(),
            tells_of_backlog: false,
            snoozes: Vec::new(),
            comments: BTreeMap::new(),
            proposals: BTreeMap::new(),
        }
    }

    pub(super) fn snooze(&self, key: &Key) -> Option<&Snooze> {
        self.snoozes.iter().find(|snooze| snooze.key == *key)
    }
}
