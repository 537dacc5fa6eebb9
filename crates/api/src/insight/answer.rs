//! What comes with every answer of insight.

use std::collections::BTreeSet;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use schemars::JsonSchema;
use scrumline_core::team::Unseen;
use scrumline_core::{Origin, ProjectKey, SourceName, text};
use serde::{Deserialize, Serialize};

/// An answer, and what it is an answer about.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Insight{T}")]
pub struct Insight<T> {
    pub project: ProjectKey,
    /// Whose figures these are, unless the team is the whole project.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
    /// The teams that it covers, if several. Each row then says whose it is.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub teams: Vec<String>,
    /// The time that it describes.
    #[schemars(with = "scrumline_core::schema::Time")]
    pub at: Timestamp,
    /// Only for a mirror.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mirror: Option<Freshness>,
    /// What it cannot see, and how to add that.
    #[serde(default, skip_serializing_if = "Unseen::is_empty")]
    pub unseen: Unseen,
    #[serde(flatten)]
    pub answer: T,
    /// Where the project's items come from.
    pub origin: Origin,
    pub time_zone: TeamZone,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Freshness {
    /// What it is read from.
    #[serde(default)]
    pub sources: BTreeSet<SourceName>,
    /// Changes there up to this time are in it.
    #[schemars(with = "scrumline_core::schema::Time")]
    pub synced: Timestamp,
    /// If not, it holds only what standups have needed.
    pub complete: bool,
}

impl Freshness {
    /// For a sentence about where the record comes from.
    pub fn source_words(&self) -> String {
        text::list(&self.sources)
    }
}

/// For showing times as the team reads them, on a machine that may be in another zone.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct TeamZone {
    /// Like `Europe/Berlin`. A machine's own zone may have none.
    pub name: Option<String>,
    /// Seconds ahead of UTC at the time of the answer, for a reader who does not know the name.
    pub offset: i32,
}

impl<T> Insight<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Insight<U> {
        Insight {
            project: self.project,
            team: self.team,
            teams: self.teams,
            at: self.at,
            mirror: self.mirror,
            unseen: self.unseen,
            answer: change(self.answer),
            origin: self.origin,
            time_zone: self.time_zone,
        }
    }

    /// What a heading calls those whom it is about: `PAY`, `Falcons` or `3 teams`.
    pub fn subject(&self) -> String {
        match (&self.team, self.teams.len()) {
            (Some(team), _) => text::one_line(team),
            (None, 0) => self.project.to_string(),
            (None, count) => text::count(count, "team"),
        }
    }
}

impl TeamZone {
    pub fn of(zone: &TimeZone, at: Timestamp) -> Self {
        Self {
            name: zone.iana_name().map(str::to_owned),
            offset: zone.to_offset(at).seconds(),
        }
    }

    pub fn local_time(&self, time: Timestamp) -> DateTime {
        let named = self
            .name
            .as_deref()
            .and_then(|name| TimeZone::get(name).ok());
        let fixed = || Offset::from_seconds(self.offset).map_or(TimeZone::UTC, TimeZone::fixed);
        named.unwrap_or_else(fixed).to_datetime(time)
    }
}
