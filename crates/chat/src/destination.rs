use std::fmt;

use scrumline_core::{Code, Error, Result, text};
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use crate::Service;

/// The one channel that reports go to.
pub struct Destination {
    pub(crate) service: Service,
    /// A webhook's address is its password.
    pub(crate) url: Url,
    pub(crate) bot: Option<Bot>,
    /// The variable that holds its secret, for errors to name.
    variable: String,
}

pub(crate) struct Bot {
    pub token: SecretString,
    pub channel: String,
}

impl Destination {
    pub const BOT_TOKEN_VARIABLE: &str = "SLACK_BOT_TOKEN";
    pub const SLACK_API_VARIABLE: &str = "SLACK_API_URL";

    pub fn webhook(service: Service, variable: &str, address: &str) -> Result<Self> {
        let url = scrumline_net::secure_url(variable, address)?;
        let is_connector =
            |host: &str| host.ends_with(".webhook.office.com") || host == "outlook.office.com";
        if url.host_str().is_some_and(is_connector) {
            let message =
                format!("{variable} is an Office 365 connector, which Microsoft has retired");
            return Err(Error::invalid(Code::RetiredWebhook, message)
                .hint("In Teams, open Workflows, add \"Send webhook alerts to a channel\" and use its address"));
        }
        Ok(Self {
            service,
            url,
            bot: None,
            variable: variable.to_owned(),
        })
    }

    /// `api` replaces `https://slack.com/api`.
    pub fn slack_bot(
        variable: &str,
        token: &str,
        channel: &str,
        api: Option<&str>,
    ) -> Result<Self> {
        let token = token.trim();
        let channel = channel.trim();
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(
                Error::invalid(Code::BadToken, format!("{variable} is not a token"))
                    .hint("Copy the Bot User OAuth Token, which starts with xoxb-"),
            );
        }
        if !is_channel(channel) {
            let message = format!("channel = {} is not a Slack channel", text::quoted(channel));
            return Err(Error::invalid(Code::BadChannel, message).hint(
                "Give a channel's ID, like C0123ABCD. Reports are never sent as direct messages",
            ));
        }
        let mut url = scrumline_net::secure_url(
            Self::SLACK_API_VARIABLE,
            api.unwrap_or("https://slack.com/api"),
        )?;
        url.set_path(&format!(
            "{}/chat.postMessage",
            url.path().trim_end_matches('/')
        ));
        Ok(Self {
            service: Service::Slack,
            url,
            variable: variable.to_owned(),
            bot: Some(Bot {
                token: token.into(),
                channel: channel.to_owned(),
            }),
        })
    }

    pub fn service(&self) -> Service {
        self.service
    }

    pub(crate) fn variable(&self) -> &str {
        &self.variable
    }

    pub(crate) fn address_for(&self, request_id: &str) -> Url {
        let (name, value) = match self.service {
            // Otherwise Discord answers before it has saved the message.
            Service::Discord => ("wait", "true"),
            Service::GoogleChat => ("requestId", request_id),
            _ => return self.url.clone(),
        };
        let others = self
            .url
            .query()
            .into_iter()
            .flat_map(|query| query.split('&'));
        let others: Vec<_> = others
            .filter(|pair| pair.split('=').next() != Some(name))
            .collect();
        let mut url = self.url.clone();
        url.set_query(Some(&others.join("&")));
        url.query_pairs_mut().append_pair(name, value);
        url
    }

    /// Whether `said`, from an answer, repeats a part of our secret or is one.
    pub(crate) fn is_given_away_by(&self, said: &str) -> bool {
        let secret = self
            .bot
            .as_ref()
            .map_or(&self.url[url::Position::BeforePath..], |bot| {
                bot.token.expose_secret()
            });
        let mut parts = secret
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|part| part.len() >= 6);
        secret.contains(said) || parts.any(|part| said.contains(part))
    }
}

/// Slack opens a direct message when given a user's id (U or W), a conversation's (D) or `@name`.
fn is_channel(channel: &str) -> bool {
    let name = channel.strip_prefix('#').unwrap_or(channel);
    let is_person = name.starts_with(['U', 'W', 'D']) && !name.contains(char::is_lowercase);
    !is_person
        && !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.'))
}

/// Holds no secret: `slack`, or `slack:C0123ABCD` for a bot.
impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.service.as_str())?;
        self.bot
            .iter()
            .try_for_each(|bot| write!(f, ":{}", bot.channel))
    }
}

impl fmt::Debug for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
