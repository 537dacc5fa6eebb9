//! `scrumline.toml`. Unknown keys are refused, so that a misspelt setting is not silently ignored.
//!
//! The fields' doc comments, here and in each section's type, are the text of `docs/settings.md`.

mod board;
mod calendar;
mod person;
mod project;
mod pull_requests;
mod repositories;
mod server;
mod team;

use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use scrumline_core::blocker::BlockerRules;
use scrumline_core::budget::Budget;
use scrumline_core::runs::settings::{RepositorySettings, RunnerSettings};
use scrumline_core::workflow::Workflows;
use scrumline_core::{Code, Error, ProjectKey, Result};
use scrumline_llm::{Choice, Model, Options};
use serde::Deserialize;

pub use self::board::BoardSettings;
pub use self::calendar::CalendarSettings;
pub use self::person::Person;
pub use self::project::ProjectSettings;
pub use self::pull_requests::PullRequestSettings;
pub use self::server::{Cron, PublicUrl, ScheduleSettings, ServerSettings};
pub use self::team::TeamSettings;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The key of the project to work on, like `"PAY"`, unless `--project` names another.
    pub project: Option<ProjectKey>,
    /// A section for each project that mirrors [GitHub](github.md) or [Linear](linear.md), under the key that its items
    /// get here. A Jira project needs none.
    ///
    /// ```toml
    /// [projects.WEB]
    /// github = "acme/web"
    /// github_project = "acme/7"
    ///
    /// [projects.ENG]
    /// linear = "ENG"
    /// ```
    #[schemars(with = "BTreeMap<String, ProjectSettings>")]
    pub projects: BTreeMap<ProjectKey, ProjectSettings>,
    /// When the team works.
    ///
    /// ```toml
    /// [calendar]
    /// time_zone = "Europe/Berlin"
    /// working_days = ["Sun", "Mon", "Tue", "Wed", "Thu"]
    /// holidays = ["2027-01-06"]
    /// ```
    pub calendar: CalendarSettings,
    /// A section for each person; a name that is not listed is an agent's. The ids let [chat](chat.md#mentions)
    /// notify them.
    ///
    /// ```toml
    /// [people.ana]
    /// jira = "712020:…"
    /// slack = "U0123ABCD"
    /// ```
    pub people: BTreeMap<String, Person>,
    /// When work counts as blocked or silent. Hours count on working days only.
    pub blockers: BlockerRules,
    /// A section for each [team](teams.md) that needs a name, several projects, or a calendar or time of its own.
    /// With none, each of a project's own boards is a team.
    ///
    /// ```toml
    /// [teams.falcon]
    /// board = "Falcon board"
    /// projects = ["PAY", "API"]
    /// standup = "30 9 * * *"
    /// calendar = { time_zone = "Asia/Kolkata" }
    /// ```
    pub teams: BTreeMap<String, TeamSettings>,
    /// The shared [backlog](board.md).
    pub board: BoardSettings,
    /// A section gives a local type its own states; a new name makes a new type, and `[states.default]` serves all the
    /// others. The first of each list is where an item enters that category.
    ///
    /// ```toml
    /// [states.Bug]
    /// proposed = ["New", "Triaged"]
    /// in_progress = ["Fixing"]
    /// review = "Verifying"
    /// done = ["Fixed"]
    /// removed = ["Won't fix"]
    /// ```
    pub states: Workflows,
    /// How `scrumline serve` is [run for a team](server.md#running-it-for-a-team).
    pub server: ServerSettings,
    /// What the server does [by itself](server.md#schedule).
    pub schedule: ScheduleSettings,
    /// How a [Jira](jira.md) project is read.
    ///
    /// ```toml
    /// [jira]
    /// board = "PAY board"
    /// points_field = "Effort"
    /// bots = ["Deploy Robot"]
    /// removed = ["Out of budget"]
    /// ```
    pub jira: scrumline_jira::Settings,
    /// The repositories whose [pull requests](pull-requests.md) are read as evidence of work.
    ///
    /// ```toml
    /// [pull_requests]
    /// github = ["acme/web"]
    /// gitlab = ["acme/platform/api"]
    /// ```
    pub pull_requests: PullRequestSettings,
    /// Where the [standup](standup.md) is [posted](chat.md), and whether a [model](models.md) words it.
    pub standup: StandupSettings,
    /// Where the [digest](decisions.md#the-week-across-teams) is posted.
    pub digest: DigestSettings,
    /// The [guide](runner.md) says how these work together. Times are written like `"90s"`, `"10m"` or `"2h"`.
    pub runner: RunnerSettings,
    /// A section for each repository that the runner's agents work on.
    ///
    /// ```toml
    /// [repositories.app]
    /// url = "git@example.com:team/app.git"
    /// check = ["make", "test"]
    /// human = ["ledger/**"]
    /// ```
    pub repositories: BTreeMap<String, RepositorySettings>,
    /// The [model](models.md) of `ask`, and its limits for one question.
    pub ask: AskSettings,
    /// What models may use in a calendar month of UTC. Whichever limit is nearer counts.
    pub budget: Budget,
    /// A section for each [model](models.md) that has prices or needs other settings than the usual.
    ///
    /// ```toml
    /// [models."ollama:qwen3:8b"]
    /// context_tokens = 32768
    /// ```
    #[schemars(with = "BTreeMap<String, Options>")]
    pub models: BTreeMap<Model, Options>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StandupSettings {
    /// Which service to post to, where several are set up: `"slack"`, `"teams"`, `"discord"`, `"mattermost"` or
    /// `"google_chat"`.
    pub chat: Option<String>,
    /// The channel for Slack's bot token, like `"C0123ABCD"`.
    pub channel: Option<String>,
    /// `"rules"` for none, or `"ollama:NAME"`, `"anthropic:NAME"` or `"openai:NAME"`.
    #[schemars(with = "String")]
    pub model: Choice,
    /// How long the model may take, before the plain report goes out.
    pub timeout_seconds: u32,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct DigestSettings {
    /// Which service to post it to, where several are set up. Unset: that of `[standup]`.
    pub chat: Option<String>,
    /// The channel for Slack's bot token. Unset: that of `[standup]`.
    pub channel: Option<String>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AskSettings {
    /// `"rules"` for none, or `"ollama:NAME"`, `"anthropic:NAME"` or `"openai:NAME"`.
    #[schemars(with = "String")]
    pub model: Choice,
    /// The most steps that the model may take.
    pub max_steps: usize,
    /// The most tokens that it may use.
    pub max_tokens: usize,
    /// How long it may take.
    pub timeout_seconds: u32,
}

impl Default for StandupSettings {
    fn default() -> Self {
        Self {
            chat: None,
            channel: None,
            model: Choice::Rules,
            timeout_seconds: 25,
        }
    }
}

impl Default for AskSettings {
    fn default() -> Self {
        Self {
            model: Choice::Rules,
            max_steps: 10,
            max_tokens: 60_000,
            timeout_seconds: 180,
        }
    }
}

impl Settings {
    /// Every section and key, with its meaning and default, as a JSON schema without references.
    pub fn schema() -> serde_json::Value {
        let inline =
            SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
        inline
            .into_generator()
            .into_root_schema_for::<Self>()
            .into()
    }

    /// The projects that have an `adopt_label`, with it.
    pub fn adopt_labels(&self) -> BTreeMap<ProjectKey, String> {
        let entries = self.projects.iter();
        entries
            .filter_map(|(key, entry)| Some((key.clone(), entry.adopt_label.clone()?)))
            .collect()
    }

    /// The defaults, if there is no such file.
    pub fn read(file: &Path) -> Result<Self> {
        let bad = |problem: String| {
            Error::invalid(Code::BadSettings, format!("{}: {problem}", file.display()))
                .hint("Mend the file; docs/settings.md lists every setting")
        };
        let text = match std::fs::read_to_string(file) {
            Ok(text) => text,
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                return Ok(Self::default());
            }
            Err(error) => return Err(bad(error.to_string())),
        };
        // The parser's own report quotes the line, which may be a secret put in the wrong place.
        let bad_toml = |error| bad(with_line(&error, &text));
        let mut settings: Self = toml::from_str(&text).map_err(bad_toml)?;
        if !settings.teams.is_empty() {
            // Read as written first, since only that gives a mistake's line.
            let mut table = toml::from_str(&text).map_err(bad_toml)?;
            team::inherit(&mut table);
            settings = table.try_into().map_err(bad_toml)?;
        }
        let of_teams = settings
            .teams
            .iter()
            .map(|(name, team)| (format!("teams.{name}.blockers"), &team.blockers));
        for (section, rules) in [("blockers".to_owned(), &settings.blockers)]
            .into_iter()
            .chain(of_teams)
        {
            let BlockerRules {
                stale_hours,
                critical_hours,
                ..
            } = *rules;
            if stale_hours == 0 || stale_hours > critical_hours {
                return Err(bad(format!(
                    "[{section}] hours must rise from 0 to stale_hours ({stale_hours}) to critical_hours ({critical_hours})"
                )));
            }
        }
        for (key, project) in &settings.projects {
            if let Some(fault) = project.fault() {
                return Err(bad(format!("[projects.{key}] {fault}")));
            }
        }
        if let Some(fault) = settings.runner.fault() {
            return Err(bad(fault.to_owned()));
        }
        Ok(settings)
    }
}

/// A TOML error as "line 3: …".
pub(crate) fn with_line(error: &toml::de::Error, text: &str) -> String {
    let line = error.span().map(|span| {
        text.bytes()
            .take(span.start)
            .filter(|byte| *byte == b'\n')
            .count()
            + 1
    });
    line.map_or_else(
        || error.message().to_owned(),
        |line| format!("line {line}: {}", error.message()),
    )
}
