//! What a standup goes by besides the work itself.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;

use super::memory::Memory;
use crate::absence::{Absence, Absences};
use crate::snooze::Snooze;
use crate::{Actor, Comment, Key};

#[derive(Debug, Clone)]
pub struct Background {
    /// What happened after this is news.
    pub since: Timestamp,
    pub memory: Memory,
    pub absences: Absences,
    /// Those that hold at the time of the report.
    pub snoozes: Vec<Snooze>,
    /// Those of the blockers that the report's readers may see, oldest first.
    pub comments: BTreeMap<Key, Vec<Comment>>,
}

impl Background {
    /// Of a team that has never posted, with everyone at work.
    pub fn since(since: Timestamp) -> Self {
        Self {
            since,
            memory: Memory::default(),
            absences: Absences::default(),
            snoozes: Vec::new(),
            comments: BTreeMap::new(),
        }
    }

    pub(super) fn absence(&self, person: Option<&Actor>, day: Date) -> Option<&Absence> {
        self.absences.on(person?, day)
    }

    pub(super) fn snooze(&self, key: &Key) -> Option<&Snooze> {
        self.snoozes.iter().find(|snooze| snooze.key == *key)
    }
}
