//! Telling people, coding agents and other bots apart.

use scrumline_core::pull_request::{Account, AccountKind};

/// The bot accounts that write code when asked to.
const AGENTS: [&str; 13] = [
    "amazon-q-developer",
    "chatgpt-codex-connector",
    "claude",
    "codegen-sh",
    "copilot",
    "copilot-swe-agent",
    "cursor",
    "devin-ai-integration",
    "factory-droid",
    "google-labs-jules",
    "kiro-agent",
    "opencode-agent",
    "openhands-ai",
];

/// Bots that often run under an ordinary account.
const BOTS: [&str; 5] = [
    "dependabot",
    "github-actions",
    "gitlabduo",
    "renovate",
    "renovatebot",
];

/// `is_marked` says that the forge itself calls it a bot. GitHub ends such a login in `[bot]` in some answers only.
pub fn account(login: &str, is_marked: bool) -> Account {
    let bare = login.strip_suffix("[bot]");
    let is_marked = is_marked || bare.is_some();
    let login = bare.unwrap_or(login);
    let name = login.to_ascii_lowercase();
    let kind =
        if (is_marked && AGENTS.contains(&name.as_str())) || name.starts_with("duo-developer") {
            AccountKind::Agent
        } else if is_marked || is_named_as_bot(&name) {
            AccountKind::Bot
        } else {
            AccountKind::Person
        };
    Account::new(login, kind)
}

/// GitLab's tokens have accounts like `project_7_bot_1a2b`.
fn is_named_as_bot(name: &str) -> bool {
    let is_word = |word: &str| {
        word == "bot"
            || word == "robot"
            || (name.starts_with("project_") && word.starts_with("bot"))
    };
    BOTS.contains(&name)
        || name.starts_with("service_account_")
        || name.split(['-', '_', '.', ' ']).any(is_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_judged_by_whole_words() {
        for (login, is_marked, kind) in [
            ("abbot", false, AccountKind::Person),
            ("bothe", false, AccountKind::Person),
            ("claude", false, AccountKind::Person),
            ("claude[bot]", false, AccountKind::Agent),
            ("Copilot", true, AccountKind::Agent),
            ("copilot-pull-request-reviewer", true, AccountKind::Bot),
            ("project_7_bot2", false, AccountKind::Bot),
            ("group_7_bot_1a2b", false, AccountKind::Bot),
            ("renovate-bot", false, AccountKind::Bot),
        ] {
            assert_eq!(account(login, is_marked).kind, kind, "{login}");
        }
    }
}
