//! The team's chat channel, as the environment and the settings name it.

use scrumline_chat::{Delivery, Destination, Patience, People, Service};
use scrumline_core::message::Message;
use scrumline_core::team::Team;
use scrumline_core::{Code, Error, Result, text};

use super::route::{Choice, Opening, Route, openings, suffix_for};
use crate::Workspace;
use crate::settings::Person;

pub(crate) const SET_UP_HINT: &str = "Set SLACK_WEBHOOK_URL, TEAMS_WEBHOOK_URL, DISCORD_WEBHOOK_URL, \
    MATTERMOST_WEBHOOK_URL or GOOGLE_CHAT_WEBHOOK_URL; docs/chat.md says where to get one";

const DIGEST_SECTION: &str = "digest";
const SHARED_SECTION: &str = "standup";

pub struct Chat {
    destination: Destination,
    people: People,
}

impl Chat {
    /// The channel that all teams share. `None` if no chat service is set up. Makes no request.
    pub fn configured(workspace: &Workspace) -> Result<Option<Self>> {
        let standup = &workspace.settings.standup;
        let choice = Choice {
            section: SHARED_SECTION,
            chat: standup.chat.as_deref(),
        };
        let opening = choice.among(&openings(&workspace.environment, ""))?;
        opening
            .map(|opening| {
                Self::through(
                    &opening,
                    standup.channel.as_deref(),
                    SHARED_SECTION,
                    workspace,
                )
            })
            .transpose()
    }

    /// The team's own channel if it has one, and otherwise the shared one.
    pub fn of_team(workspace: &Workspace, team: &Team) -> Result<Option<Self>> {
        let Workspace {
            settings,
            environment,
            ..
        } = workspace;
        let entry = settings.teams.get(&team.name).filter(|_| team.is_named);
        let own_channel = entry.and_then(|entry| entry.channel.as_deref());
        let section = match entry {
            Some(_) => format!("teams.{}", text::one_line(&team.name)),
            None => SHARED_SECTION.to_owned(),
        };
        let choice = Choice {
            section: &section,
            chat: entry.and_then(|entry| entry.chat.as_deref()),
        };

        // Boards that nobody named may share a name, and must not get each other's reports.
        let board = team.board.iter().filter(|_| team.is_named);
        let names = [&team.name]
            .into_iter()
            .chain(board.map(|board| &board.name));
        let mut own = names
            .map(|name| openings(environment, &suffix_for(name)))
            .find(|it| !it.is_empty())
            .unwrap_or_default();
        own.retain(|opening| choice.allows(opening.route));
        // Among the team's own, the choice made for all teams only settles a doubt.
        let for_all = Choice {
            section: SHARED_SECTION,
            chat: settings.standup.chat.as_deref(),
        };
        if choice.chat.is_none() && own.iter().any(|opening| for_all.allows(opening.route)) {
            own.retain(|opening| for_all.allows(opening.route));
        }

        let shared = openings(environment, "");
        let opening = if !own.is_empty() {
            choice.among(&own)?
        } else if own_channel.is_some() && choice.allows(Route::SlackBot) {
            // A webhook reaches only its own channel, which is not the one that the team named.
            let bot = shared
                .into_iter()
                .find(|opening| opening.route == Route::SlackBot);
            Some(bot.ok_or_else(|| {
                Error::invalid(
                    Code::NoChat,
                    format!(
                        "[{section}] channel is set, but {} is not",
                        Destination::BOT_TOKEN_VARIABLE
                    ),
                )
                .hint(format!(
                    "Set it, or give the team a webhook in SLACK_WEBHOOK_URL{}",
                    suffix_for(&team.name)
                ))
            })?)
        } else if choice.chat.is_some() {
            choice.among(&shared)?
        } else {
            for_all.among(&shared)?
        };
        let channel = own_channel.or(settings.standup.channel.as_deref());
        opening
            .map(|opening| Self::through(&opening, channel, &section, workspace))
            .transpose()
    }

    /// Whether a variable is named after the team.
    pub(crate) fn has_own(workspace: &Workspace, team: &Team) -> bool {
        !openings(&workspace.environment, &suffix_for(&team.name)).is_empty()
    }

    /// The digest's own channel if it has one, and otherwise the shared one.
    pub(crate) fn for_digest(workspace: &Workspace) -> Result<Self> {
        let Workspace {
            settings,
            environment,
            ..
        } = workspace;
        let choice = Choice {
            section: DIGEST_SECTION,
            chat: settings.digest.chat.as_deref(),
        };
        let suffix = suffix_for(DIGEST_SECTION);
        let channel = settings.digest.channel.as_deref();
        let mut own = openings(environment, &suffix);
        if own.is_empty() && (channel.is_some() || choice.chat.is_some()) {
            own = openings(environment, "");
            // A webhook reaches only its own channel, which is not the one that was named.
            own.retain(|opening| channel.is_none() || opening.route == Route::SlackBot);
        }
        let chat = match choice.among(&own)? {
            Some(opening) => Some(Self::through(&opening, channel, DIGEST_SECTION, workspace)?),
            None if channel.is_some() => None,
            None => Self::configured(workspace)?,
        };
        chat.ok_or_else(|| {
            Error::invalid(Code::NoChat, "There is no chat channel to post the digest to")
                .hint(format!("Set SLACK_WEBHOOK_URL{suffix}, or SLACK_BOT_TOKEN with [digest] channel; docs/chat.md has the other services"))
        })
    }

    /// `section` is where a bot's `channel` would be set.
    fn through(
        opening: &Opening,
        channel: Option<&str>,
        section: &str,
        workspace: &Workspace,
    ) -> Result<Self> {
        let Workspace {
            settings,
            environment,
            ..
        } = workspace;
        let Opening {
            route,
            variable,
            secret,
        } = opening;
        let destination = match (route, channel) {
            (Route::Webhook(service), _) => Destination::webhook(*service, variable, secret)?,
            (Route::SlackBot, Some(channel)) => Destination::slack_bot(
                variable,
                secret,
                channel,
                environment.get(Destination::SLACK_API_VARIABLE),
            )?,
            (Route::SlackBot, None) => {
                return Err(Error::invalid(Code::NoChannel, format!("{variable} is set, but no channel is"))
                    .hint(format!("In scrumline.toml, under [{section}], set channel = \"C0123ABCD\" to the channel's ID")));
            }
        };
        let service = destination.service();
        let mut people = People::default();
        for (name, person) in &settings.people {
            if let Some(id) = id_on(service, person) {
                people.add(service, person.actor(name), id)?;
            }
        }
        Ok(Self {
            destination,
            people,
        })
    }

    /// Holds no secret: `teams`, `slack`, or `slack:C0123ABCD` for a bot.
    pub fn name(&self) -> String {
        self.destination.to_string()
    }

    pub(crate) fn service(&self) -> Service {
        self.destination.service()
    }

    /// Google Chat shows one post for each `request_id`, so a deliberate repeat needs a new one.
    pub fn post(&self, message: &Message, request_id: &str) -> Delivery {
        self.destination
            .post(message, &self.people, request_id, Patience::default())
    }
}

/// That a post was asked for, and there is nowhere to send it.
pub(crate) fn no_channel(team: Option<&Team>) -> Error {
    let hint = match team.filter(|team| !team.is_whole_project) {
        Some(team) => format!(
            "{SET_UP_HINT}. For this team alone, add {} to the variable's name",
            suffix_for(&team.name)
        ),
        None => SET_UP_HINT.to_owned(),
    };
    Error::invalid(Code::NoChat, "There is no chat channel to post to").hint(hint)
}

fn id_on(service: Service, person: &Person) -> Option<&str> {
    match service {
        Service::Slack => person.slack.as_deref(),
        Service::Teams => person.teams.as_deref(),
        Service::Discord => person.discord.as_deref(),
        Service::Mattermost => person.mattermost.as_deref(),
        Service::GoogleChat => person.google_chat.as_deref(),
    }
}

#[cfg(test)]
mod tests {
    use scrumline_core::Actor;
    use scrumline_core::message::Line;
    use scrumline_standins::chat::{ChatServer, Kind};

    use super::*;
    use crate::Environment;

    fn configured(settings: &str, variables: &[(&str, String)]) -> Result<Option<Chat>> {
        let variables = variables
            .iter()
            .map(|(name, value)| (name.to_string(), value.clone()));
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("scrumline.toml"), settings).unwrap();
        Chat::configured(&Workspace::find(Environment::new(
            folder.path().to_owned(),
            variables,
        )?)?)
    }

    #[test]
    fn one_route_is_chosen_or_the_error_says_why_not() {
        let hook = "SLACK_WEBHOOK_URL";
        let bot = "SLACK_BOT_TOKEN";
        let teams = "TEAMS_WEBHOOK_URL";
        for (standup, names, wanted) in [
            ("", &[][..], Ok(None)),
            ("", &[teams], Ok(Some("teams"))),
            ("", &[hook, teams], Err("which_chat")),
            ("chat = 'Teams'", &[hook, teams], Ok(Some("teams"))),
            ("chat = 'slack'", &[hook, bot], Err("which_chat")),
            ("chat = 'slack_webhook'", &[hook, bot], Ok(Some("slack"))),
            (
                "chat = 'slack'\nchannel = 'C01'",
                &[bot, teams],
                Ok(Some("slack:C01")),
            ),
            ("chat = 'google chat'", &[teams], Err("no_chat")),
            ("chat = 'irc'", &[teams], Err("bad_chat")),
            ("", &[bot], Err("no_channel")),
            ("channel = 'U01'", &[bot], Err("bad_channel")),
            (
                "[people.ana]\nslack = '<!here>'",
                &[hook],
                Err("bad_chat_id"),
            ),
        ] {
            let variables: Vec<_> = names
                .iter()
                .map(|name| (*name, "https://example.com/1".to_owned()))
                .collect();
            let chat = configured(&format!("[standup]\n{standup}"), &variables);
            let name = chat.map(|chat| chat.map(|chat| chat.name()));
            assert_eq!(
                name.as_ref()
                    .map(Option::as_deref)
                    .map_err(|error| error.code.into()),
                wanted,
                "{standup} {names:?}"
            );
        }
    }

    #[test]
    fn the_people_map_makes_mentions() {
        let server = ChatServer::start(Kind::SlackBot);
        let settings = "standup.channel = 'C01'\n[people.ana]\njira = '712020:a'\nslack = 'U01ANA'";
        let chat = configured(settings, &server.environment())
            .unwrap()
            .unwrap();
        let ana = Actor {
            account: Some("712020:a".to_owned()),
            ..Actor::person("Ana Silva")
        };
        let message = Message {
            title: Line::new().mention(&ana),
            sections: Vec::new(),
            addresses: scrumline_core::Addresses::default(),
        };
        assert_eq!(chat.post(&message, "1"), Delivery::Sent);
        assert_eq!(server.posts()[0]["text"], "<@U01ANA>");
    }
}
