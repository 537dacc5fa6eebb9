//! `[runner]` and `[repositories]`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

use super::lint::is_plain_name;
use super::{Allowance, Backlog, MergeRules, Network, Paths, Pattern, Role, SandboxChoice, Timer};
use crate::{Code, Error, Result, text};

/// However short the box, a program needs time to start.
const LEAST_PATIENCE: Timer = Timer::seconds(30);

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RunnerSettings {
    /// The team's name, needed only where teams share a store.
    pub team: Option<String>,
    /// How many developers may run at once, from 1 to 64. As many reviewers may.
    pub developers: usize,
    /// How many checks may run at once, from 1 to 64. Unset: one, since tests may share a port, or three if
    /// every repository has its own `network`.
    pub checks: Option<usize>,
    /// How often a story may go back to a developer after a review or a failed check.
    pub fix_rounds: u32,
    /// How often a run that gives no result is tried again.
    pub retries: u32,
    /// The length of the boxes that `sprint plan` drafts.
    pub sprint_length: Timer,
    /// How long before the end no new developer starts. Unset, or too long for the box: a twelfth of it, up to 10m.
    pub wrap_before: Option<Timer>,
    /// How long after the box what still runs is ended. Unset: a sixth of the box, from 30s to 20m.
    pub watchdog_after: Option<Timer>,
    /// How long after the box a sprint keeps its repositories' leases, while an approved change is open.
    pub lease_after: Timer,
    /// How long a check may run, and likewise a set-up.
    pub check_limit: Timer,
    /// How long a fetch, a push or the `pull_request` command may run.
    pub git_limit: Timer,
    /// How long a process has to exit after its last event, and between INT, TERM and KILL.
    pub grace: Timer,
    /// How often the remote is asked about a pull request that has just changed, and the first wait after it fails.
    pub poll: Timer,
    /// The pause after a rate limit that names no reset.
    pub rate_limit_pause: Timer,
    /// The share of the weekly rate-limit window at which the runner stops.
    pub weekly_stop: f64,
    /// The runner stops after this many sprints in a row with no merge.
    pub stop_after_empty_sprints: u32,
    /// The share of the commitment that `sprint rule --add` may add without displacing a story.
    pub interrupt_budget: f64,
    /// `sprint plan` drafts no more than this many tokens buy, like `5_000_000`.
    pub sprint_tokens: Option<u64>,
    /// Whether reports and alarms go to chat.
    pub post: bool,
    /// How agents, set-up and checks are [confined](sandbox.md). `confined` takes the best way that works here.
    pub sandbox: SandboxChoice,
    /// The [program](runner.md#agents) that plays each role.
    pub agents: Agents,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Agents {
    /// Works on a story.
    ///
    /// ```toml
    /// [runner.agents.developer]
    /// preset = "claude"
    /// args = ["--model", "sonnet"]
    /// ```
    pub developer: Option<AgentSettings>,
    /// Judges a developer's commit.
    pub reviewer: Option<AgentSettings>,
    /// Optional. Shapes the top of the backlog, and rules on impediments.
    pub product_owner: Option<AgentSettings>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AgentSettings {
    /// A coding agent whose command line is known; or leave it out and give a `command`. With `acp`, the `command`
    /// is any agent that speaks the [Agent Client Protocol](runner.md#agents-that-speak-acp).
    pub preset: Option<Product>,
    /// A program and its arguments, like `["./my-agent"]`. With a preset, the program that the preset's arguments
    /// follow.
    pub command: Vec<String>,
    /// Further arguments, added at the end.
    pub args: Vec<String>,
    /// Whose format its output has. Unset: the preset's.
    pub output: Option<Product>,
    /// Names of variables to pass through.
    pub env: Vec<String>,
    /// More paths that it may read in the [sandbox](sandbox.md#granting-more), like `["/opt/sdk", "~/.sdk"]`.
    pub read: Vec<PathBuf>,
    /// More paths that it may write.
    pub write: Vec<PathBuf>,
    /// How long a run may print nothing. Unset: a quarter of the box, from 30s to 15m.
    pub silence_limit: Option<Timer>,
    /// How long a run may take.
    pub time_limit: Timer,
    /// How many tokens a run may use.
    pub token_limit: u64,
}

/// A coding agent whose command line and output are known.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Product {
    Claude,
    Codex,
    Opencode,
    Acp,
    None,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RepositorySettings {
    /// Where to fetch and push. A path is read from this file's folder.
    pub url: String,
    /// The branch that work is merged into.
    #[serde(default = "main")]
    pub branch: String,
    /// The command that must pass before a merge. The runner does not start without one.
    #[serde(default)]
    pub check: Vec<String>,
    /// A command that [prepares](runner.md#preparing-a-worktree) a worktree before each agent and check, like
    /// `["npm", "ci"]`.
    #[serde(default)]
    pub setup: Vec<String>,
    /// Files and folders that are copied into each worktree from this file's folder, and never committed, like
    /// `[".env"]`.
    #[serde(default)]
    pub copy: Vec<PathBuf>,
    /// Names of variables passed through to the set-up and the check.
    #[serde(default)]
    pub env: Vec<String>,
    /// More paths that its agents, set-up and check may read in the [sandbox](sandbox.md#granting-more).
    #[serde(default)]
    pub read: Vec<PathBuf>,
    /// More paths that they may write.
    #[serde(default)]
    pub write: Vec<PathBuf>,
    /// `private` gives each run [its own ports](sandbox.md#the-network), and `none` keeps the check offline.
    #[serde(default)]
    pub network: Network,
    /// Names of variables passed through to git's fetches and pushes, and to `pull_request`.
    #[serde(default)]
    pub remote_env: Vec<String>,
    /// The repository on GitHub, like `"acme/app"`. Stories then [land through pull requests](landing.md) there.
    pub github: Option<String>,
    /// Likewise, the project on GitLab.
    pub gitlab: Option<String>,
    /// For any other forge, a [command](landing.md#other-forges) that opens a pull request.
    #[serde(default)]
    pub pull_request: Vec<String>,
    /// How stories [join the history](runner.md#history). Unset: `squash` where the branch has a long history with no
    /// merge commit, and otherwise `merge`.
    pub merge: Option<MergeStyle>,
    /// The first line of each commit, like `"{type}: {title} [{key}]"`. Unset: as people write theirs on the branch.
    pub commit_subject: Option<String>,
    /// The command that [formats](runner.md#history) a story's files, or `[]` for none. Unset: the repository's own.
    pub format: Option<Vec<String>>,
    /// The address of the commits' author, whose name is "Scrumline agent".
    #[serde(default = "agents_address")]
    pub author_email: String,
    /// Leaves submodules' folders empty, where they cannot be fetched or are not needed.
    #[serde(default)]
    pub without_submodules: bool,
    /// Paths of the product owner's [merge class](runner.md#merging), added to the defaults.
    #[serde(default)]
    pub product_owner: Paths,
    /// Paths of the human merge class, added to the defaults.
    #[serde(default)]
    pub human: Paths,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MergeStyle {
    Squash,
    Merge,
}

impl Default for RunnerSettings {
    fn default() -> Self {
        Self {
            team: None,
            developers: 4,
            checks: None,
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
            sandbox: SandboxChoice::default(),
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
            read: Vec::new(),
            write: Vec::new(),
            silence_limit: None,
            time_limit: Timer::minutes(60),
            token_limit: 5_000_000,
        }
    }
}

impl RunnerSettings {
    /// Ten minutes before the end, and in proportion for a box that is too short for that or for the setting.
    pub fn wrap_time(&self, backlog: &Backlog) -> Timestamp {
        let length = backlog.length();
        let in_proportion = Timer(length.0 / 12).min(Timer::minutes(10));
        self.wrap_before
            .filter(|set| *set < length)
            .unwrap_or(in_proportion)
            .before(backlog.end)
    }

    pub fn is_week_used_up(&self, allowance: &Allowance, now: Timestamp) -> bool {
        let weekly = allowance.fullest(now).seven_day;
        weekly.is_some_and(|window| window.used >= self.weekly_stop)
    }

    pub fn checks_at_once(&self) -> usize {
        self.checks.unwrap_or(3)
    }

    /// The settings under which those repositories' checks cannot take each other's ports, unless the user chose.
    #[must_use]
    pub fn for_repositories(&self, all: &BTreeMap<String, RepositorySettings>) -> Self {
        let share_ports = all.values().any(|it| it.network == Network::Shared);
        Self {
            checks: self.checks.or(share_ports.then_some(1)),
            ..self.clone()
        }
    }

    pub fn watchdog_time(&self, backlog: &Backlog) -> Timestamp {
        self.watchdog_after
            .unwrap_or(Timer(backlog.length().0 / 6).clamp(LEAST_PATIENCE, Timer::minutes(20)))
            .after(backlog.end)
    }

    pub fn agent(&self, role: Role) -> Option<&AgentSettings> {
        match role {
            Role::Developer => self.agents.developer.as_ref(),
            Role::Reviewer => self.agents.reviewer.as_ref(),
            Role::ProductOwner => self.agents.product_owner.as_ref(),
        }
    }

    /// The agent for a role that must be played.
    pub fn usable_agent(&self, role: Role) -> Result<&AgentSettings> {
        let is_usable = |agent: &&AgentSettings| {
            !agent.command.is_empty()
                || !matches!(agent.preset, None | Some(Product::Acp | Product::None))
        };
        self.agent(role).filter(is_usable).ok_or_else(|| {
            let role = role.as_str();
            Error::invalid(Code::NoAgent, format!("No {role} agent is set up")).hint(format!(
                "Add [runner.agents.{role}] to scrumline.toml, \
                 with preset = \"claude\", \"codex\" or \"opencode\", or a command, which preset = \"acp\" needs too"
            ))
        })
    }

    pub fn fault(&self) -> Option<&'static str> {
        if !(1..=64).contains(&self.developers) || !(1..=64).contains(&self.checks_at_once()) {
            Some("[runner] developers and checks must be from 1 to 64")
        } else if ![self.weekly_stop, self.interrupt_budget]
            .iter()
            .all(|share| (0.0..=1.0).contains(share))
        {
            Some("[runner] weekly_stop and interrupt_budget are shares from 0 to 1, like 0.8")
        } else if self.sprint_length.0.is_zero() || self.poll.0.is_zero() {
            Some("[runner] sprint_length and poll must be longer than 0")
        } else {
            None
        }
    }
}

impl Product {
    /// As the settings name it. For a preset with a program of its own, that is the program's name too.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

impl AgentSettings {
    pub fn silence_limit(&self, length: Timer) -> Timer {
        self.silence_limit
            .unwrap_or(Timer(length.0 / 4).clamp(LEAST_PATIENCE, Timer::minutes(15)))
    }
}

impl RepositorySettings {
    /// Whether the runner follows its pull requests to their merge.
    pub fn names_a_forge(&self) -> bool {
        self.github.is_some() || self.gitlab.is_some()
    }

    /// In how many ways it is set to open pull requests. More than one is a mistake.
    pub fn ways_to_propose(&self) -> usize {
        let has_command = !self.pull_request.is_empty();
        self.github.iter().chain(&self.gitlab).count() + usize::from(has_command)
    }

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
        product_owner
            .0
            .extend(script.map(|script| Pattern::exactly(script.trim_start_matches("./"))));
        MergeRules::with(&product_owner, &self.human)
    }
}

pub fn require_repositories(all: &BTreeMap<String, RepositorySettings>) -> Result<()> {
    if all.is_empty() {
        return Err(
            Error::invalid(Code::NoRepository, "No repository is set up")
                .hint("Add [repositories.NAME] to scrumline.toml, with url and check"),
        );
    }
    Ok(())
}

/// A repository that may be merged into.
pub fn usable_repository<'a>(
    all: &'a BTreeMap<String, RepositorySettings>,
    name: &str,
) -> Result<&'a RepositorySettings> {
    let Some(repository) = all.get(name).filter(|_| is_plain_name(name)) else {
        let message = format!("There is no repository named {}", text::quoted(name));
        return Err(Error::invalid(Code::UnknownRepository, message).hint(
            "Add [repositories.NAME] to scrumline.toml, with a plain name, a url and a check",
        ));
    };
    if repository.check.is_empty() {
        let message = format!("{name} has no check, and only a tree that passed one may merge");
        return Err(Error::refused(Code::NoCheck, message).hint(format!(
            "Set one under [repositories.{name}], like check = [\"make\", \"test\"]"
        )));
    }
    if repository.ways_to_propose() > 1 {
        let message = format!("{name} has more than one of github, gitlab and pull_request");
        return Err(Error::invalid(Code::BadSettings, message)
            .hint(format!("Keep one of them under [repositories.{name}]")));
    }
    Ok(repository)
}

/// Refuses an `env` list that would let an agent's code reach the store, or approve its own change.
pub fn refuse_secrets(named: &[String], is_secret: impl Fn(&str) -> bool) -> Result<()> {
    let Some(name) = named.iter().find(|name| is_secret(name)) else {
        return Ok(());
    };
    let message = format!("{name} may not be passed to an agent or a check");
    Err(Error::refused(Code::SecretPassed, message).hint("Remove it from env in scrumline.toml"))
}

fn agents_address() -> String {
    "agent@scrumline.invalid".to_owned()
}

fn main() -> String {
    "main".to_owned()
}
