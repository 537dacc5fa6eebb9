use schemars::JsonSchema;
use scrumline_core::ProjectKey;
use scrumline_core::blocker::BlockerRules;
use scrumline_jira::BoardChoice;
use serde::Deserialize;

use super::calendar::CalendarSettings;
use super::server::Cron;

/// The sections of which a team's entry may change single keys.
const INHERITED: [&str; 2] = ["calendar", "blockers"];

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TeamSettings {
    /// The name or id of its Jira board, whose filter says which work is the team's.
    pub board: Option<BoardChoice>,
    /// The projects that may be read for it, beginning with its own. Unset: `project`.
    pub projects: Vec<ProjectKey>,
    /// For a team with no board: work that has one of these labels, or lies under such work, is the team's.
    pub labels: Vec<String>,
    /// When to post its standup, as cron in its own zone. Unset: `[schedule] standup`.
    #[schemars(with = "Option<String>")]
    pub standup: Option<Cron>,
    /// Which service to post its standup to, where several are set up. Unset: `[standup] chat`.
    pub chat: Option<String>,
    /// Its channel for Slack's bot token, like `"C0123ABCD"`. For a webhook of its own, see [Chat](chat.md#a-channel-for-each-team).
    pub channel: Option<String>,
    /// The keys of `[calendar]` that differ for this team.
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    pub calendar: CalendarSettings,
    /// The keys of `[blockers]` that differ for this team.
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    pub blockers: BlockerRules,
}

/// Gives each team's entry the keys that it leaves to the settings of all.
pub(super) fn inherit(settings: &mut toml::Table) {
    for section in INHERITED {
        let Some(shared) = settings
            .get(section)
            .and_then(toml::Value::as_table)
            .cloned()
        else {
            continue;
        };
        let teams = settings
            .get_mut("teams")
            .and_then(toml::Value::as_table_mut);
        for team in teams
            .into_iter()
            .flatten()
            .filter_map(|(_, team)| team.as_table_mut())
        {
            let mut merged = shared.clone();
            if let Some(toml::Value::Table(own)) = team.remove(section) {
                merged.extend(own);
            }
            team.insert(section.to_owned(), merged.into());
        }
    }
}
