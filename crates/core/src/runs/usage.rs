//! What agents use up: tokens, and their accounts' rate-limit windows.

use std::collections::BTreeMap;
use std::ops::Add;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::budget::Cost;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    Developer,
    Reviewer,
    ProductOwner,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Tokens {
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub output: u64,
}

/// What agents said that their runs cost, and how much they left unsaid.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "AgentsBill")]
pub struct Bill {
    /// The agents' own estimate. Absent if none gave one.
    pub dollars: Option<Cost>,
    /// Runs that gave no cost.
    pub unpriced_runs: u32,
    /// Runs whose tokens are unknown, or known only in part.
    pub uncounted_runs: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Window {
    /// From 0 to 1.
    pub used: f64,
    #[schemars(with = "crate::schema::Time")]
    pub resets: Timestamp,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Windows {
    pub five_hour: Option<Window>,
    pub seven_day: Option<Window>,
}

/// What is known of the team's accounts. Each role may use another.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Allowance {
    pub windows: BTreeMap<Role, Windows>,
    #[schemars(with = "Option<crate::schema::Time>")]
    pub paused_until: Option<Timestamp>,
}

impl Role {
    /// What a team's product owner is called on the board while it shapes stories, which is no job of a sprint.
    pub fn planner_name(team: &str) -> String {
        format!("{team}-{}", Self::ProductOwner.as_str())
    }

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

impl Tokens {
    /// What limits, budgets and velocity count. Cache reads are left out: they are cheap, and would drown the rest.
    pub fn counted(self) -> u64 {
        self.input
            .saturating_add(self.cache_write)
            .saturating_add(self.output)
    }

    /// `None` means unknown, which is not zero.
    pub fn total(parts: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        parts.into_iter().flatten().reduce(Add::add)
    }
}

impl Add for Tokens {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            cache_read: self.cache_read.saturating_add(other.cache_read),
            cache_write: self.cache_write.saturating_add(other.cache_write),
            output: self.output.saturating_add(other.output),
        }
    }
}

impl Bill {
    pub fn cost_in_words(self) -> Option<String> {
        let at_least = if self.unpriced_runs > 0 {
            "at least "
        } else {
            ""
        };
        Some(format!(
            "{at_least}{}, by the agents' own estimate",
            self.dollars?
        ))
    }
}

impl Add for Bill {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let known = self.dollars.into_iter().chain(other.dollars);
        Self {
            dollars: self.dollars.or(other.dollars).map(|_| known.sum()),
            unpriced_runs: self.unpriced_runs.saturating_add(other.unpriced_runs),
            uncounted_runs: self.uncounted_runs.saturating_add(other.uncounted_runs),
        }
    }
}

impl Windows {
    /// Keeps the last known value of a window that `newer` leaves out.
    pub fn update(&mut self, newer: Self) {
        self.five_hour = newer.five_hour.or(self.five_hour);
        self.seven_day = newer.seven_day.or(self.seven_day);
    }
}

impl Allowance {
    /// The fullest of each window that has not reset yet.
    pub fn fullest(&self, now: Timestamp) -> Windows {
        let fullest = |pick: fn(&Windows) -> Option<Window>| {
            let current = self
                .windows
                .values()
                .filter_map(pick)
                .filter(|window| window.resets > now);
            current.max_by(|a, b| a.used.total_cmp(&b.used))
        };
        Windows {
            five_hour: fullest(|windows| windows.five_hour),
            seven_day: fullest(|windows| windows.seven_day),
        }
    }

    pub fn pause(&self, now: Timestamp) -> Option<Timestamp> {
        self.paused_until.filter(|until| *until > now)
    }
}
