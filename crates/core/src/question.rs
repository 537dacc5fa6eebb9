//! Reading a question in English with no model. It is better not understood than misread.

mod cues;
mod dates;
mod names;
mod sentence;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use self::cues::*;
use self::dates::{Deadline, since};
use self::names::{before_destination, person_in, release_in, sprint_in};
use self::sentence::Sentence;
use crate::{Key, prose};

pub use self::names::{Names, SprintAsked, name_in};

/// What a question asks for. A date stands in place of the work's own.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Intent {
    /// The sprint's health and the biggest risks.
    Assessment,
    Blockers,
    Velocity,
    Release(String, Option<Date>),
    /// When an Epic will be finished, or with none the backlog.
    Finish(Option<Key>, Option<Date>),
    /// The chance of a sprint or a release, without these items.
    Forecast(Plan, Vec<Key>),
    /// Since a time as `changes` reads it.
    Changes(Option<String>),
    /// What one person, or everyone, has in progress.
    WhoIsOn(Option<String>),
    /// Where an item stands, and what it waits for.
    Item(Key),
    Capacity(SprintAsked),
    Cut(Plan),
    /// It asks for something to be done.
    Order,
    Unknown,
}

/// What work could be taken out of.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Plan {
    Sprint(SprintAsked),
    Release(String, Option<Date>),
}

impl Intent {
    pub fn of(question: &str, names: &Names, today: Date) -> Self {
        let sentence = Sentence::of(question);
        let has = |cues: &[&str]| sentence.has(cues);
        let polite = ["please", "can", "could", "would", "you"];
        let first = sentence
            .words
            .iter()
            .find(|word| !polite.contains(&word.as_str()));
        if first.is_some_and(|word| ORDERS.contains(&word.as_str())) {
            return Self::Order;
        }
        let keys = prose::keys(question).map(|(_, key)| key);
        let keys = Vec::from_iter(keys.filter(|key| names.projects.iter().any(|it| key.is_in(it))));
        let named = release_in(question, names);
        let release = named
            .clone()
            .or_else(|| names.next_release.clone().filter(|_| has(RELEASE)));
        let deadline = Deadline::of(question, named.as_deref(), today);
        // An answer that passed over a date would be to another question.
        let dated = |intent| match deadline {
            Deadline::Unreadable => Self::Unknown,
            Deadline::On(_) | Deadline::None => intent,
        };
        let date = deadline.date();
        let is_by_a_date = date.is_some() && has(&["by", "before"]);

        let is_ours_to_choose = keys.is_empty() || has(WHAT_TO);
        let is_to_cut = is_ours_to_choose && has(CUT) && !has(PAST) && !has(OUT_OF_REACH);
        let is_supposed = !is_ours_to_choose && has(WITHOUT);
        let sprint = sprint_in(&before_destination(question), names);
        if is_supposed || is_to_cut {
            let advice = |plan| match is_supposed {
                true => Self::Forecast(plan, keys),
                false => Self::Cut(plan),
            };
            return match release {
                _ if is_supposed && has(FINISH) && named.is_none() => Self::Unknown,
                Some(name) if named.is_some() || sprint.is_none() => {
                    dated(advice(Plan::Release(name, date)))
                }
                _ if is_by_a_date => Self::Unknown,
                _ => advice(Plan::Sprint(sprint.unwrap_or(SprintAsked::Running))),
            };
        }
        if has(&["what if", "what happens if", "suppose"]) {
            return Self::Unknown;
        }
        if let Some(key) = keys.into_iter().next() {
            return if has(FINISH) || (deadline != Deadline::None && has(BY_THEN) && !has(BLOCKED)) {
                dated(Self::Finish(Some(key), date))
            } else {
                Self::Item(key)
            };
        }
        let is_of_amount = has(&["how many", "how much"]) || has(BACKLOG);
        if is_by_a_date && is_of_amount && has(BY_THEN) && release.is_none() && sprint.is_none() {
            return Self::Finish(None, date);
        }
        // "How many points can we commit to, given the holiday?" is still about capacity.
        let is_capacity = has(CAPACITY) || (sprint.is_some() && has(&["fit", "fits", "too much"]));
        if is_capacity && !has(PAST) && !has(&["what is a", "what does .. mean", "how do i"]) {
            return Self::Capacity(sprint.unwrap_or(SprintAsked::Next));
        }
        if has(OUT_OF_REACH) || (has(OCCASIONS) && !has(RISKS) && !has(BLOCKED)) {
            return Self::Unknown;
        }
        match (release, sprint.filter(|it| it.is_another_than_now(names))) {
            (Some(name), _) if named.is_some() && !has(CHANGES) => dated(Self::Release(name, date)),
            (_, Some(sprint)) if has(HEALTH) => Self::Forecast(Plan::Sprint(sprint), Vec::new()),
            // The other tools speak only of the present.
            (_, Some(_)) => Self::Unknown,
            _ if has(VELOCITY) => Self::Velocity,
            _ if has(CHANGES) => Self::Changes(since(&sentence)),
            (Some(name), _) if has(WHEN) || has(BLOCKED) || has(RISKS) => {
                dated(Self::Release(name, date))
            }
            _ if has(BACKLOG) && has(FINISH) && !has(&["sprint"]) => {
                dated(Self::Finish(None, date))
            }
            _ if has(BLOCKED) => Self::Blockers,
            _ if has(RISKS) || (has(HEALTH) && !is_by_a_date) => Self::Assessment,
            _ if has(WHO_IS_ON) || person_in(&sentence).is_some() => {
                Self::WhoIsOn(person_in(&sentence))
            }
            _ => Self::Unknown,
        }
    }
}
