//! The ways that people say "since".

use jiff::Timestamp;
use jiff::civil::Date;
use scrumline_api::backlog::When;
use scrumline_core::runs::Timer;
use scrumline_core::{Calendar, Code, Error, Result, text};

/// An instant, the start of a day in the team's zone, or a span back from `now`.
pub(crate) fn parse_since(given: &str, now: Timestamp, calendar: &Calendar) -> Result<Timestamp> {
    let given = given.trim();
    let in_zone = || calendar.zone().to_timestamp(given.parse().ok()?).ok();
    let yesterday =
        || text::same_name(given, "yesterday").then(|| calendar.date(now).yesterday().ok())?;
    let day = || {
        yesterday()
            .or(text::same_name(given, "today").then(|| calendar.date(now)))
            .map(|day: Date| calendar.start_of(day))
    };
    // The latest such day before today.
    let weekday = || {
        let weekday = jiff::fmt::strtime::parse("%A", given).ok()?.weekday()?;
        Some(calendar.start_of(calendar.date(now).nth_weekday(-1, weekday).ok()?))
    };
    let back = || {
        let length = given.trim_start_matches('-').trim_end_matches(" ago");
        Some(length.parse::<Timer>().ok()?.before(now))
    };
    let problem = match given
        .parse()
        .ok()
        .or_else(in_zone)
        .or_else(day)
        .or_else(weekday)
        .or_else(back)
    {
        Some(since) if since <= now => return Ok(since),
        Some(_) => "has not come yet",
        None => "is not a time",
    };
    Err(Error::invalid(Code::BadSince, format!("{} {problem}", text::quoted(given)))
        .hint("Use a span such as 12h, 3d or 2w, yesterday, a weekday, a date such as 2027-01-04, or an RFC 3339 time"))
}

/// As [`parse_since`], but a date stands for its end. `None` if that is still to come.
pub(crate) fn parse_until(
    given: &str,
    now: Timestamp,
    calendar: &Calendar,
) -> Result<Option<Timestamp>> {
    match given.parse() {
        Ok(day @ When::Day(_)) => Ok(Some(day.latest(now, calendar)?).filter(|end| *end < now)),
        _ => parse_since(given, now, calendar).map(Some),
    }
}

#[cfg(test)]
mod tests {
    use jiff::tz::TimeZone;

    use super::*;

    #[test]
    fn days_begin_in_the_teams_zone() {
        let calendar = Calendar::new(TimeZone::get("Europe/Berlin").unwrap(), &[], &[]);
        let since = |given| {
            parse_since(given, "2027-01-13T09:00Z".parse().unwrap(), &calendar)
                .map(|it| it.to_string())
        };
        for given in [
            "2027-01-12",
            "Yesterday",
            "tuesday",
            "34h",
            "1d 10h ago",
            "2027-01-11T23:00:00Z",
            "2027-01-12 00:00",
        ] {
            assert_eq!(
                since(given).as_deref(),
                Ok("2027-01-11T23:00:00Z"),
                "{given}"
            );
        }
        for given in ["", "soon", "2027-02-30", "2027-01-14", "99999y"] {
            assert_eq!(since(given).unwrap_err().code, Code::BadSince, "{given}");
        }
    }
}
