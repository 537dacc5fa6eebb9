//! A sprint as it runs, for the terminal and the web page.

use jiff::Timestamp;
use schemars::JsonSchema;
use scrumline_core::runs::{JobId, Order, Phase, Spending, Timer, Windows};
use scrumline_core::{Key, Points, ProjectKey};
use serde::{Deserialize, Serialize};

use super::control::RunnerStanding;
use super::rulings::StoryOffer;
use crate::{Effect, Set, Tool};

/// The runner's sprint now: columns, burn-up, rate-limit windows, agents' logs.
#[derive(Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct GetLiveSprint {
    pub team: Option<String>,
}

impl Tool for GetLiveSprint {
    const NAME: &str = "get_live_sprint";
    const EFFECT: Effect = Effect::Reads;
    const SETS: &[Set] = &[Set::Sprint];
    const COMMANDS: &[&str] = &["sprint watch"];
    type Output = Live;
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Live {
    /// The one that the runner works in.
    pub project: ProjectKey,
    /// Those that are running, or else the last to wrap.
    pub sprints: Vec<LiveSprint>,
    pub upcoming: Vec<Upcoming>,
    /// Of each team above, and of any that is paused or stopped.
    pub runners: Vec<RunnerStanding>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Upcoming {
    pub name: String,
    pub team: String,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub start: Timestamp,
    pub points: Points,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct LiveSprint {
    pub name: String,
    pub team: String,
    pub goal: String,
    pub phase: Phase,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub start: Timestamp,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub end: Timestamp,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub now: Timestamp,
    pub committed: Points,
    pub merged: Points,
    pub columns: Vec<Column>,
    /// Merged points after each merge.
    #[schemars(with = "Vec<(scrumline_core::schema::Time, Points)>")]
    pub burn_up: Vec<(Timestamp, Points)>,
    /// How much of the agents' rate limits is used.
    pub windows: Windows,
    #[schemars(with = "Option<scrumline_core::schema::Time>")]
    pub paused_until: Option<Timestamp>,
    /// When its runner was last heard from, if it has exited or that is over half a minute ago.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<scrumline_core::schema::Time>")]
    pub runner_missed_since: Option<Timestamp>,
    pub running: Vec<Running>,
    pub alarms: Vec<String>,
    /// To pause or stop, if its team has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub order: Option<Order>,
    #[serde(default)]
    pub spending: Spending,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Column {
    pub name: String,
    pub cards: Vec<LiveCard>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct LiveCard {
    pub key: Key,
    pub title: String,
    pub points: Points,
    /// Why it is blocked, or that its agent is silent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub flag: Option<String>,
    /// It would go on if a runner were at work.
    #[serde(default)]
    pub waits_for_runner: bool,
    /// What can be done with it now.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub offers: Vec<StoryOffer>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pull_request: Option<PullRequestLink>,
}

/// A pull request that the runner opened.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct PullRequestLink {
    /// Like `acme/app#12`.
    pub name: String,
    /// Always a web address.
    pub url: String,
}

/// An agent or a check.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Running {
    pub what: String,
    #[serde(default)]
    pub job: Option<JobId>,
    pub key: Option<Key>,
    #[schemars(with = "scrumline_core::schema::Time")]
    pub started: Timestamp,
    /// Silent for a third of its limit.
    pub silent: bool,
    /// Its last lines.
    pub log: Vec<String>,
}

impl LiveSprint {
    /// How much of the box had passed at `time`, from 0 to 1. An even pace would have merged that share.
    pub fn share_at(&self, time: Timestamp) -> f64 {
        (Timer::between(self.start, time).as_minutes()
            / Timer::between(self.start, self.end).as_minutes())
        .min(1.0)
    }

    /// Where the sprint stands, in a few words.
    pub fn status(&self) -> String {
        if let Some(heard) = self.runner_missed_since {
            return format!(
                "stopped, with no word from its runner for {}",
                Timer::between(heard, self.now)
            );
        }
        if let Some(order) = self.order.as_ref().filter(|_| self.phase < Phase::Wrapped) {
            return order.to_string();
        }
        match (self.phase, self.paused_until) {
            (Phase::Working, Some(until)) => format!(
                "paused by a rate limit for {}",
                Timer::between(self.now, until)
            ),
            (Phase::Working, None) => format!("{} left", Timer::between(self.now, self.end)),
            (Phase::Wrapping | Phase::Ending, _) => "wrapping".to_owned(),
            _ => "wrapped".to_owned(),
        }
    }
}
