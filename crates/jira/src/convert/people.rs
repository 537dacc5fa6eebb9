//! Jira's users as actors, and which of them are bots.

use scrumline_core::text::same_name;
use scrumline_core::{Actor, ActorKind};

use super::Converter;
use crate::wire;

/// Data Center has no account types, so its usual robots are known by name.
const AUTOMATION_USERS: [&str; 12] = [
    "automation",
    "automation for jira",
    "jira automation",
    "jira-automation",
    "jira_automation",
    "scriptrunner",
    "jenkins",
    "bamboo",
    "bitbucket",
    "github",
    "gitlab",
    "bot",
];

impl Converter {
    /// An entry with no author was made by Jira itself or by an app.
    pub(super) fn author(&self, user: Option<&wire::User>) -> Actor {
        match user {
            Some(user) => actor(
                user,
                if self.is_bot(user) {
                    ActorKind::System
                } else {
                    ActorKind::Person
                },
            ),
            None => Actor {
                kind: ActorKind::System,
                ..Actor::person("Jira")
            },
        }
    }

    pub(super) fn assignee(&self, user: &wire::User) -> Actor {
        actor(
            user,
            if self.is_bot(user) {
                ActorKind::Agent
            } else {
                ActorKind::Person
            },
        )
    }

    /// History gives an id and a name. Data Center's id is the user's key, while `[people]` wants
    /// the user name, which is known if the user appears elsewhere on the issue.
    pub(super) fn past_assignee(
        &self,
        issue: &wire::Issue,
        id: Option<&str>,
        name: Option<&str>,
    ) -> Option<Actor> {
        let fields = &issue.fields;
        let editors = issue
            .changelog
            .iter()
            .flat_map(|log| &log.histories)
            .map(|entry| &entry.author);
        let commenters = fields
            .comment
            .iter()
            .flat_map(|page| &page.comments)
            .map(|comment| &comment.author);
        let mut users = [&fields.assignee, &fields.creator]
            .into_iter()
            .chain(editors)
            .chain(commenters)
            .flatten();
        match users.find(|user| id.is_some() && (user.id() == id || user.key.as_deref() == id)) {
            Some(user) => Some(self.assignee(user)),
            None => Some(Actor {
                account: id.map(str::to_owned),
                ..Actor::person(name.or(id)?)
            }),
        }
    }

    fn is_bot(&self, user: &wire::User) -> bool {
        let mut names = [&user.account_id, &user.name, &user.key, &user.display_name]
            .into_iter()
            .flatten();
        let is_robots_name = |name: &str| {
            AUTOMATION_USERS.iter().any(|known| same_name(known, name))
                || ["-bot", "_bot", "[bot]"]
                    .iter()
                    .any(|ending| name.ends_with(ending))
        };
        user.account_type.as_deref() == Some("app")
            || names.any(|name| {
                self.rules.bots.iter().any(|bot| same_name(bot, name))
                    || (user.account_id.is_none() && is_robots_name(name))
            })
    }
}

fn actor(user: &wire::User, kind: ActorKind) -> Actor {
    let name = user
        .display_name
        .as_deref()
        .or(user.id())
        .unwrap_or("Unknown user");
    Actor {
        kind,
        account: user.id().map(str::to_owned),
        ..Actor::person(name)
    }
}
