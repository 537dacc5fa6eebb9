//! `[runner]` and `[repositories]`.

use scrumline_core::scrum::{MergeRules, Paths, Pattern, Timer};
use serde::Deserialize;

use crate::scrum::Role;

/// However short the box, a program needs time to start.
const LEAST_PATIENCE: Timer = Timer::seconds(30);

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunnerSettings {
    pub team: Option<String>,
    pub developers: usize,
    /// How many checks may run at once.
    pub checks: usize,
    pub fix_rounds: u32,
    /// How often a run that fails is tried again.
    pub retries: u32,
    pub sprint_length: Timer,
    pub wrap_before: Option<Timer>,
    /// How long after the box what still runs is ended. Unset: a sixth of the box, from 30s to 20m.
    pub watchdog_after: Option<Timer>,
    pub lease_after: Timer,
    pub check_limit: Timer,
    pub git_limit: Timer,
    /// How long a process has to end by itself, and then to obey each signal.
    pub grace: Timer,
    /// How often the remote is asked about pull requests, or tried again after a failure.
    pub poll: Timer,
    /// The pause after a rate limit that names no end.
    pub rate_limit_pause: Timer,
    pub weekly_stop: f64,
    pub stop_after_empty_sprints: u32,
    pub interrupt_budget: f64,
    pub sprint_tokens: Option<u64>,
    /// Whether reports and alarms go to chat.
    pub post: bool,
    pub agents: Agents,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Agents {
    pub developer: Option<AgentSettings>,
    pub reviewer: Option<AgentSettings>,
    pub product_owner: Option<AgentSettings>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AgentSettings {
    pub preset: Option<Product>,
    /// With a preset, the program that its arguments follow.
    pub command: Vec<String>,
    /// Further arguments, such as a model's name.
    pub args: Vec<String>,
    pub output: Option<Product>,
    pub env: Vec<String>,
    /// How long a run may print nothing. Unset: a quarter of the box, from 30s to 15m.
    pub silence_limit: Option<Timer>,
    pub time_limit: Timer,
    pub token_limit: u64,
}

/// A coding agent whose command line and output are known.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Product {
    Claude,
    Codex,
    Opencode,
    None,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RepositorySettings {
    pub url: String,
    #[serde(default = "main")]
    pub branch: String,
    #[serde(default)]
    pub check: Vec<String>,
    /// Variables passed through to the check.
    #[serde(default)]
    pub env: Vec<String>,
    /// Variables passed through to git's fetches and pushes, and to `pull_request`.
    #[serde(default)]
    pub remote_env: Vec<String>,
    /// Opens a pull request, where the branch may not be pushed to.
    #[serde(default)]
    pub pull_request: Vec<String>,
    /// Accepts a repository that has submodules. Their folders are left empty, and no story may change them.
    #[serde(default)]
    pub without_submodules: bool,
    #[serde(default)]
    pub product_owner: Paths,
    #[serde(default)]
    pub human: Paths,
}

impl Default for RunnerSettings {
    fn default() -> Self {
        Self {
            team: None,
            developers: 4,
            checks: 3,
            fix_rounds: 2,
            retries: 2,
            sprint_length: Timer::minutes(120),
            wrap_before: None,
            watchdog_after: None,
            lease_after: Timer::minutes(60),
            check_limit: Timer::minutes(30),
            git_limit: Timer::minutes(10),
            grace: Timer::seconds(5),
            poll: Timer::seconds(10),
            rate_limit_pause: Timer::minutes(15),
            weekly_stop: 0.8,
            stop_after_empty_sprints: 3,
            interrupt_budget: 0.2,
            sprint_tokens: None,
            post: false,
            agents: Agents::default(),
        }
    }
}

impl Default for AgentSettings {
    fn default() -> Self {
        Self {
            preset: None,
            command: Vec::new(),
            args: Vec::new(),
            output: None,
            env: Vec::new(),
            silence_limit: None,
            time_limit: Timer::minutes(60),
            token_limit: 5_000_000,
        }
    }
}

impl RunnerSettings {
    /// Ten minutes, and in proportion for a box that is too short for that or for the setting.
    pub fn wrap_before(&self, length: Timer) -> Timer {
        let in_proportion = Timer(length.0 / 12).min(Timer::minutes(10));
        self.wrap_before.filter(|set| *set < length).unwrap_or(in_proportion)
    }

    pub fn watchdog_after(&self, length: Timer) -> Timer {
        self.watchdog_after.unwrap_or(Timer(length.0 / 6).clamp(LEAST_PATIENCE, Timer::minutes(20)))
    }

    pub fn agent(&self, role: Role) -> Option<&AgentSettings> {
        match role {
            Role::Developer => self.agents.developer.as_ref(),
            Role::Reviewer => self.agents.reviewer.as_ref(),
            Role::ProductOwner => self.agents.product_owner.as_ref(),
        }
    }

    pub(super) fn fault(&self) -> Option<&'static str> {
        if !(1..=64).contains(&self.developers) || !(1..=64).contains(&self.checks) {
            Some("[runner] developers and checks must be from 1 to 64")
        } else if ![self.weekly_stop, self.interrupt_budget].iter().all(|share| (0.0..=1.0).contains(share)) {
            Some("[runner] weekly_stop and interrupt_budget are shares from 0 to 1, like 0.8")
        } else if self.sprint_length.0.is_zero() || self.poll.0.is_zero() {
            Some("[runner] sprint_length and poll must be longer than 0")
        } else {
            None
        }
    }
}

impl AgentSettings {
    pub fn silence_limit(&self, length: Timer) -> Timer {
        self.silence_limit.unwrap_or(Timer(length.0 / 4).clamp(LEAST_PATIENCE, Timer::minutes(15)))
    }
}

impl RepositorySettings {
    pub fn merge_rules(&self) -> MergeRules {
        // The check's own script is a gate.
        let script = match self.check.as_slice() {
            [shell, script, ..] if shell == "sh" || shell == "bash" => {
                Some(script).filter(|script| !script.starts_with('-'))
            }
            [program, ..] => Some(program).filter(|program| program.contains('/')),
            [] => None,
        };
        let mut product_owner = self.product_owner.clone();
        product_owner.0.extend(script.map(|script| Pattern::exactly(script.trim_start_matches("./"))));
        MergeRules::with(&product_owner, &self.human)
    }
}

fn main() -> String {
    "main".to_owned()
}
