use std::num::NonZeroU32;

use schemars::JsonSchema;
use scrumline_core::runs::Timer;
use scrumline_core::text;
use serde::Deserialize;
use url::Url;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ServerSettings {
    /// Where people reach the server, if that is through a proxy or by a name, like `"https://board.example.com"`.
    #[schemars(with = "Option<String>")]
    pub url: Option<PublicUrl>,
    /// The most for each person or agent.
    pub requests_per_second: NonZeroU32,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ScheduleSettings {
    /// How often to sync, once a source is set up.
    #[serde(deserialize_with = "Timer::positive")]
    pub sync_every: Timer,
    /// When to post the standup, as cron in the team's zone, like `"30 9 * * *"`. Unset: nothing is posted.
    #[schemars(with = "Option<String>")]
    pub standup: Option<Cron>,
    /// When to post the digest, as cron in the zone of `[calendar]`, like `"0 16 * * FRI"`. Unset: it is not posted.
    #[schemars(with = "Option<String>")]
    pub digest: Option<Cron>,
}

/// A scheme, a host and perhaps a port.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct PublicUrl(pub Url);

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Cron(pub(crate) Box<croner::Cron>);

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            url: None,
            requests_per_second: NonZeroU32::new(10_000).expect("not zero"),
        }
    }
}

impl Default for ScheduleSettings {
    fn default() -> Self {
        Self {
            sync_every: Timer::minutes(10),
            standup: None,
            digest: None,
        }
    }
}

impl TryFrom<String> for PublicUrl {
    type Error = &'static str;

    fn try_from(given: String) -> Result<Self, Self::Error> {
        let is_bare = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && url.as_str() == format!("{}/", url.origin().ascii_serialization())
        };
        let url = Url::parse(given.trim()).ok().filter(is_bare);
        url.map(Self)
            .ok_or("the server's url must be a scheme and a host with no path, like \"https://board.example.com\"")
    }
}

impl TryFrom<String> for Cron {
    type Error = String;

    fn try_from(given: String) -> Result<Self, String> {
        given
            .trim()
            .parse()
            .map(|cron| Self(Box::new(cron)))
            .map_err(|error| {
                format!(
                    "{} is not a cron expression ({error}); use a form like \"30 9 * * *\"",
                    text::quoted(&given)
                )
            })
    }
}

impl std::fmt::Display for Cron {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}
