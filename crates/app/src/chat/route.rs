//! Choosing among the ways of posting that the environment sets up.

use scrumline_chat::{Destination, Service};
use scrumline_core::{Code, Error, Result, text};

use crate::Environment;

/// A way of posting, which one variable sets up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Route {
    Webhook(Service),
    SlackBot,
}

/// A route whose variable is set.
#[derive(Clone)]
pub(super) struct Opening<'a> {
    pub route: Route,
    pub variable: String,
    pub secret: &'a str,
}

/// The setting that chooses among several routes.
#[derive(Clone, Copy)]
pub(super) struct Choice<'a> {
    /// Like `standup` or `teams.falcon`.
    pub section: &'a str,
    pub chat: Option<&'a str>,
}

impl Route {
    fn all() -> impl Iterator<Item = Self> {
        Service::ALL
            .into_iter()
            .map(Self::Webhook)
            .chain([Self::SlackBot])
    }

    fn variable(self) -> &'static str {
        match self {
            Self::Webhook(service) => service.webhook_variable(),
            Self::SlackBot => Destination::BOT_TOKEN_VARIABLE,
        }
    }

    /// The values of `chat` that mean it: its service's, and one that means it alone.
    fn names(self) -> [&'static str; 2] {
        match self {
            Self::Webhook(Service::Slack) => ["slack", "slack_webhook"],
            Self::SlackBot => ["slack", "slack_bot"],
            Self::Webhook(service) => [service.as_str(); 2],
        }
    }
}

/// The routes whose usual variables, with `suffix` added, are set.
pub(super) fn openings<'a>(environment: &'a Environment, suffix: &str) -> Vec<Opening<'a>> {
    let opening = |route: Route| {
        let variable = format!("{}{suffix}", route.variable());
        Some(Opening {
            secret: environment.get(&variable)?,
            variable,
            route,
        })
    };
    Route::all().filter_map(opening).collect()
}

/// Whether any route is set up, for all teams or for one.
pub(crate) fn is_any_set_up(environment: &Environment) -> bool {
    environment
        .variables()
        .any(|(name, _)| Route::all().any(|route| name.starts_with(route.variable())))
}

/// What a team's name adds to a variable's: `_FALCON_BOARD` for "Falcon board".
pub(super) fn suffix_for(name: &str) -> String {
    let words = name
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    format!("_{}", Vec::from_iter(words).join("_").to_uppercase())
}

impl Choice<'_> {
    /// The one of the `openings` that this allows. `None` if there are none and none was chosen.
    pub fn among<'a>(self, openings: &[Opening<'a>]) -> Result<Option<Opening<'a>>> {
        let section = self.section;
        let allowed = Vec::from_iter(openings.iter().filter(|opening| self.allows(opening.route)));
        match (allowed.as_slice(), self.wanted()) {
            ([only], _) => Ok(Some((*only).clone())),
            ([], None) => Ok(None),
            ([], Some(wanted)) => {
                let variables = Vec::from_iter(
                    Route::all()
                        .filter(|route| self.allows(*route))
                        .map(Route::variable),
                );
                // The value is not repeated: it may be a webhook's address, put in the wrong place.
                if variables.is_empty() {
                    return Err(Error::invalid(
                        Code::BadChat,
                        format!("[{section}] chat names no chat service"),
                    )
                    .hint(format!(
                        "Use one of {}",
                        text::list(Service::ALL.map(Service::as_str))
                    )));
                }
                Err(Error::invalid(
                    Code::NoChat,
                    format!("[{section}] chat is \"{wanted}\", which is not set up"),
                )
                .hint(format!("Set {}", variables.join(" or "))))
            }
            (several, _) => {
                let variables = text::list(several.iter().map(|it| &it.variable));
                let names = text::list(
                    several
                        .iter()
                        .map(|it| format!("\"{}\"", it.route.names()[1])),
                );
                Err(Error::invalid(
                    Code::WhichChat,
                    format!("Several ways to post are set up: {variables}"),
                )
                .hint(format!(
                    "In scrumline.toml, under [{section}], set chat to one of {names}"
                )))
            }
        }
    }

    pub fn allows(self, route: Route) -> bool {
        self.wanted()
            .is_none_or(|wanted| route.names().contains(&wanted.as_str()))
    }

    fn wanted(self) -> Option<String> {
        self.chat
            .map(|chat| chat.trim().to_lowercase().replace([' ', '-'], "_"))
    }
}
