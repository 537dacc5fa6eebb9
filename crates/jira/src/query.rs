//! What a search asks for, as JQL. Only a board's own filter brings text into it; all else is built from types.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use scrumline_core::{Key, ProjectKey, SprintId, text};

use crate::filter::Selector;
use crate::wire::Id;

#[derive(Debug, Clone, Copy)]
pub enum Query<'a> {
    Everything,
    InSprints(&'a [SprintId]),
    Unfinished,
    Started,
    InStatuses(&'a [Id]),
    /// Jira compares to the minute, so a little more may be listed.
    UpdatedSince(Timestamp),
    Keys(&'a [Key]),
    Ids(&'a [Id]),
    /// Those whose `field` names one of these issues.
    Under {
        field: &'a str,
        parents: &'a [Key],
    },
}

/// The projects in which a search looks.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Place<'a> {
    In(&'a [ProjectKey]),
    Outside(&'a [ProjectKey]),
    Anywhere,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Search<'a> {
    pub place: Place<'a>,
    /// Keeps it to what a board shows.
    pub board: Option<&'a Selector>,
    pub query: Query<'a>,
}

impl Search<'_> {
    /// `zone` is the one in which Jira reads the account's dates.
    pub fn jql(&self, zone: Option<TimeZone>) -> String {
        let place = match self.place {
            Place::In([project]) => Some(format!("project = \"{project}\"")),
            Place::In(projects) => Some(format!("project in ({})", quoted(projects))),
            Place::Outside([]) | Place::Anywhere => None,
            Place::Outside(projects) => Some(format!("project not in ({})", quoted(projects))),
        };
        let condition = match self.query {
            Query::Everything => None,
            Query::InSprints(sprints) => Some(format!("sprint in ({})", text::list(sprints))),
            Query::Unfinished => Some("statusCategory != Done".to_owned()),
            Query::Started => Some("statusCategory = \"In Progress\"".to_owned()),
            Query::UpdatedSince(time) => Some(format!("updated >= \"{}\"", jql_time(time, zone))),
            Query::Keys(keys) => Some(format!("key in ({})", quoted(keys))),
            Query::InStatuses(ids) => Some(format!("status in ({})", text::list(ids))),
            Query::Ids(ids) => Some(format!("id in ({})", text::list(ids))),
            Query::Under { field, parents } => Some(format!("{field} in ({})", quoted(parents))),
        };
        let parts = [place, self.board.map(Selector::to_string), condition];
        format!(
            "{} ORDER BY key ASC",
            Vec::from_iter(parts.into_iter().flatten()).join(" AND ")
        )
    }
}

/// A key may be one of JQL's own words.
fn quoted(keys: &[impl std::fmt::Display]) -> String {
    text::list(keys.iter().map(|key| format!("\"{key}\"")))
}

/// A date that Jira, reading it in the account's zone, takes to be no later than `time`.
fn jql_time(time: Timestamp, zone: Option<TimeZone>) -> String {
    let earlier = |hours| {
        time.checked_sub(SignedDuration::from_hours(hours))
            .unwrap_or(time)
    };
    let local = match zone {
        // No zone is more than twelve hours behind UTC.
        None => TimeZone::UTC.to_datetime(earlier(12)),
        Some(zone)
            if zone
                .to_ambiguous_timestamp(zone.to_datetime(time))
                .is_ambiguous() =>
        {
            zone.to_datetime(earlier(2))
        }
        Some(zone) => zone.to_datetime(time),
    };
    local.strftime("%Y-%m-%d %H:%M").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_never_read_as_later_than_meant() {
        let written = |time: &str, zone| jql_time(time.parse().unwrap(), TimeZone::get(zone).ok());
        assert_eq!(
            written("2027-01-02T09:30:59Z", "America/Los_Angeles"),
            "2027-01-02 01:30"
        );
        assert_eq!(
            written("2026-10-25T00:30:00Z", "Europe/Berlin"),
            "2026-10-25 00:30",
            "02:30 comes twice"
        );
        assert_eq!(
            written("2027-01-02T09:30:00Z", "Nowhere/Known"),
            "2027-01-01 21:30"
        );
    }
}
