//! When work counts as blocked or silent.

use std::collections::HashSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::message::Line;
use crate::pull_request::{Stage, Standing};
use crate::text::{self, Words};
use crate::waiting::{self, Wait};
use crate::{Calendar, Category, History, Item, Key, Link, Relation, Snapshot, WorkingTime};

/// The `[blockers]` settings. Hours are counted on working days only.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct BlockerRules {
    /// Whether a flag blocks.
    pub flag: bool,
    /// Labels that block.
    pub labels: Vec<String>,
    /// A state blocks if its name holds one of these as whole words.
    pub states: Vec<String>,
    /// Links that block while the other item is unfinished, as they read from the blocked item, such as
    /// `"depends on"`. Keep `"is blocked by"` in the list for those links, and a plan's waves, to block too.
    #[serde(deserialize_with = "kinds_of_link")]
    pub links: Vec<Relation>,
    /// Silence after which started work draws "still active?".
    pub quiet_hours: u32,
    /// Silence after which it is a stale blocker.
    pub stale_hours: u32,
    /// Silence after which it is a critical blocker.
    pub critical_hours: u32,
}

/// People copy the spellings of `scrumline link` into the settings, where they would match no link.
fn kinds_of_link<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Relation>, D::Error> {
    let kind = |phrase: String| match phrase.to_lowercase().replace(['-', '_'], " ").as_str() {
        "blocked by" | "is blocked by" => Relation::BlockedBy,
        _ => Relation::from(phrase),
    };
    Ok(Vec::<String>::deserialize(deserializer)?
        .into_iter()
        .map(kind)
        .collect())
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Blocker {
    pub severity: Severity,
    pub cause: Cause,
    pub since: Timestamp,
    pub lasted: WorkingTime,
    /// What its pull requests wait for, if it is only silent.
    pub standing: Option<Standing>,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "BlockerSeverity")]
pub enum Severity {
    Stale,
    Critical,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cause {
    /// Never empty.
    Waiting(Vec<Wait>),
    Flagged,
    InState(String),
    Labelled(String),
    Silent,
}

const BLOCKED_STATES: [&str; 16] = [
    "blocked",
    "impediment",
    "impeded",
    "bloqueado",
    "bloqueada",
    "impedimento",
    "impedido",
    "bloqué",
    "bloquée",
    "blockiert",
    "hindernis",
    "geblokkeerd",
    "bloccato",
    "заблокировано",
    "已阻塞",
    "ブロック中",
];

impl Default for BlockerRules {
    fn default() -> Self {
        Self {
            flag: true,
            labels: vec!["blocked".to_owned()],
            states: BLOCKED_STATES.map(str::to_owned).into(),
            links: vec![Relation::BlockedBy],
            quiet_hours: 24,
            stale_hours: 48,
            critical_hours: 72,
        }
    }
}

impl BlockerRules {
    /// Why an item is a blocker, if it is one. What someone declared comes before mere silence.
    pub fn blocker(
        &self,
        history: &History,
        snapshot: &Snapshot,
        calendar: &Calendar,
    ) -> Option<Blocker> {
        if !self.could_be_blocker(&history.item) {
            return None;
        }
        if let Some((cause, since)) = self.declared(history, snapshot) {
            return Some(Blocker {
                severity: Severity::Critical,
                cause,
                since,
                lasted: calendar.working_time(since, snapshot.at),
                standing: None,
            });
        }
        let since = silent_since(history, snapshot)?;
        // Silence counts only on the days that its assignee was at work, and not at all while they are away.
        let assignee = history.item.assignee.as_ref();
        if snapshot.absence(assignee, calendar).is_some() {
            return None;
        }
        let lasted = snapshot
            .absences
            .time_at_work(assignee, calendar, since, snapshot.at);
        let thresholds = [
            (self.critical_hours, Severity::Critical),
            (self.stale_hours, Severity::Stale),
        ];
        let (_, severity) = thresholds
            .into_iter()
            .find(|(hours, _)| lasted >= WorkingTime::from_hours(*hours))?;
        let standing = snapshot.standing(history);
        // Nothing holds up work that is merged. Only its item is behind.
        if standing
            .as_ref()
            .is_some_and(|it| it.stage == Stage::Merged)
        {
            return None;
        }
        Some(Blocker {
            severity,
            cause: Cause::Silent,
            since,
            lasted,
            standing,
        })
    }

    /// Whether its history is worth reading: any other item is no [`blocker`](Self::blocker).
    pub fn could_be_blocker(&self, item: &Item) -> bool {
        item.category() == Category::InProgress || self.is_marked(item)
    }

    /// Whether a flag, a label or its state says that the item is blocked.
    pub fn is_marked(&self, item: &Item) -> bool {
        (self.flag && item.flagged)
            || self.blocking_label(item).is_some()
            || self.is_blocked_state(&item.state.name)
    }

    /// What `item` waits on by its own links, at the snapshot's instant.
    pub fn waiting_on(&self, item: &Item, snapshot: &Snapshot) -> impl Iterator<Item = Wait> {
        self.blocking_links(item).filter_map(|link| {
            let blocker = snapshot.linked(&link.key);
            let is_yet_to_come = blocker.is_some_and(|blocker| blocker.created > snapshot.at);
            Wait::through(link, blocker).filter(|_| !is_yet_to_come)
        })
    }

    /// The links of a blocking kind, whether or not the other item is finished.
    pub fn blocking_links<'a>(&self, item: &'a Item) -> impl Iterator<Item = &'a Link> {
        waiting::blocking_links(item, &self.links)
    }

    pub fn is_blocked_state(&self, name: &str) -> bool {
        let words = Words::of(name);
        self.states.iter().any(|phrase| words.affirm(phrase))
    }

    pub fn blocking_label<'a>(&self, item: &'a Item) -> Option<&'a String> {
        item.labels
            .iter()
            .find(|label| self.is_blocking_label(label))
    }

    pub fn is_blocking_label(&self, label: &str) -> bool {
        self.labels
            .iter()
            .any(|blocking| text::same_name(blocking, label))
    }

    /// The most telling of the causes that someone declared, and since when it has held.
    fn declared(&self, history: &History, snapshot: &Snapshot) -> Option<(Cause, Timestamp)> {
        let item = &history.item;
        if item.category().is_finished() {
            return None;
        }
        if item.category() == Category::InProgress {
            let mut waiting: Vec<Wait> = self.waiting_on(item, snapshot).collect();
            waiting.sort_by_key(|wait| wait.is_unseen);
            if !waiting.is_empty() {
                let holding = HashSet::<&Key>::from_iter(waiting.iter().map(|wait| &wait.key));
                let is_waiting = |item: &Item| {
                    item.category() == Category::InProgress
                        && self
                            .blocking_links(item)
                            .any(|link| holding.contains(&link.key))
                };
                return history
                    .since(is_waiting)
                    .map(|since| (Cause::Waiting(waiting), since));
            }
        }
        let flagged = || {
            Some((
                Cause::Flagged,
                history.since(|item| self.flag && item.flagged)?,
            ))
        };
        let in_state = || {
            history
                .since(|item| self.is_blocked_state(&item.state.name))
                .map(|since| (Cause::InState(item.state.name.clone()), since))
        };
        let labelled = || {
            Some((
                Cause::Labelled(self.blocking_label(item)?.clone()),
                history.since(|item| self.blocking_label(item).is_some())?,
            ))
        };
        flagged().or_else(in_state).or_else(labelled)
    }
}

/// Since when started work has shown no activity. Time before it started is not silence.
pub fn silent_since(history: &History, snapshot: &Snapshot) -> Option<Timestamp> {
    let is_started = history.item.category() == Category::InProgress;
    is_started.then(|| {
        snapshot
            .last_activity(history)
            .max(history.milestones().category_since)
    })
}

impl Blocker {
    /// Why, and for how long: "flagged for 3d".
    pub fn why(&self) -> Line {
        match &self.standing {
            Some(standing) => standing
                .words()
                .words(format!("; last activity {} ago", self.lasted)),
            None => self.cause.words().words(format!(" for {}", self.lasted)),
        }
    }
}

impl Cause {
    pub fn words(&self) -> Line {
        match self {
            Cause::Waiting(waits) => {
                let more = if waits.len() > 1 {
                    format!(" and {} more", waits.len() - 1)
                } else {
                    String::new()
                };
                Line::new()
                    .words("waiting on ")
                    .key(&waits[0].key)
                    .words(format!("{}{more}", waits[0].remark()))
            }
            Cause::Flagged => Line::new().words("flagged"),
            Cause::InState(state) => Line::new().words("in state ").text(state, 30),
            Cause::Labelled(label) => Line::new().words("labelled ").text(label, 30),
            Cause::Silent => Line::new().words("no activity"),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde::de::{IntoDeserializer, value};

    use super::*;

    #[test]
    fn the_link_commands_spelling_names_the_same_link() {
        let written = vec!["blocked-by", "Blocked by", "depends on"];
        let read: Result<_, value::Error> = kinds_of_link(written.into_deserializer());
        let depends = Relation::Other("depends on".to_owned());
        assert_eq!(
            read.unwrap(),
            [Relation::BlockedBy, Relation::BlockedBy, depends]
        );
    }
}
