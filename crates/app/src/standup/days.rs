//! The days that callers give, and the day that a report belongs to.

use jiff::Timestamp;
use jiff::civil::Date;
use scrumline_api::backlog::Day;
use scrumline_core::{Calendar, Code, Error, Result};

use crate::Session;

/// So that a slip in the year does not silence someone for good.
const MOST_DAYS: i64 = 731;

/// In the zone of the team that the call is about.
pub(super) fn today(session: &mut Session) -> Date {
    // Someone may be away before any project has been read.
    let team = session.teams().unwrap_or_default().into_iter().next();
    let zone = match team {
        Some(team) => team.calendar.zone().clone(),
        None => session.workspace.environment.time_zone(),
    };
    zone.to_datetime(session.now()).date()
}

pub(super) fn day(given: &str) -> Result<Date> {
    given.parse().map(|Day(day)| day)
}

/// The last day of a stretch that begins on `first`.
pub(super) fn last_day(given: &str, first: Date) -> Result<Date> {
    let last = day(given)?;
    if last < first {
        return Err(Error::invalid(
            Code::BadDates,
            format!("It cannot end on {last}, before it begins on {first}"),
        )
        .hint(format!("Give --until {first} or a later day")));
    }
    if last.duration_since(first).as_hours() > MOST_DAYS * 24 {
        return Err(Error::invalid(
            Code::BadDates,
            format!("{last} is more than two years after {first}"),
        )
        .hint("Give --until an earlier day"));
    }
    Ok(last)
}

/// A weekend or a holiday belongs to the working day before it, so it gets no report of its own.
pub(super) fn working_day(calendar: &Calendar, at: Timestamp) -> Date {
    let date = calendar.date(at);
    if calendar.is_working_day(date) {
        date
    } else {
        calendar.previous_working_day(date)
    }
}
