use std::fmt;

use jiff::civil::{Date, Time, Weekday};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ToSpan};

const A_MONDAY: Date = Date::constant(2001, 1, 1);
const DAY: i64 = 24 * 3600;

/// The days on which a team works, in its time zone.
#[derive(Debug, Clone)]
pub struct Calendar {
    zone: TimeZone,
    /// Indexed from Monday. At least one is set.
    weekdays: [bool; 7],
    /// Sorted, and only those that fall on a working weekday.
    holidays: Vec<Date>,
}

/// Time that passed on working days, each of which counts 24 hours.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct WorkingTime(SignedDuration);

impl Calendar {
    /// With no `weekdays`, the team works Monday to Friday.
    pub fn new(zone: TimeZone, weekdays: &[Weekday], holidays: &[Date]) -> Self {
        let weekdays = std::array::from_fn(|day| match weekdays {
            [] => day < 5,
            _ => weekdays
                .iter()
                .any(|weekday| place_in_week(*weekday) == day),
        });
        let mut holidays = holidays.to_vec();
        holidays.retain(|holiday| weekdays[place_in_week(holiday.weekday())]);
        holidays.sort_unstable();
        holidays.dedup();
        Self {
            zone,
            weekdays,
            holidays,
        }
    }

    /// With these days off too.
    #[must_use]
    pub fn without(&self, days: impl IntoIterator<Item = Date>) -> Self {
        let mut calendar = self.clone();
        calendar
            .holidays
            .extend(days.into_iter().filter(|day| self.is_working_day(*day)));
        calendar.holidays.sort_unstable();
        calendar.holidays.dedup();
        calendar
    }

    pub fn zone(&self) -> &TimeZone {
        &self.zone
    }

    pub fn date(&self, time: Timestamp) -> Date {
        self.zone.to_datetime(time).date()
    }

    /// Of something that ends at this time. What ends at midnight has no part of the new day.
    pub fn last_day(&self, end: Timestamp) -> Date {
        self.date(
            end.checked_sub(jiff::SignedDuration::from_millis(1))
                .unwrap_or(end),
        )
    }

    pub fn start_of(&self, date: Date) -> Timestamp {
        let beyond_range = if date.year() < 0 {
            Timestamp::MIN
        } else {
            Timestamp::MAX
        };
        self.zone
            .to_timestamp(date.to_datetime(Time::midnight()))
            .unwrap_or(beyond_range)
    }

    pub fn is_working_day(&self, date: Date) -> bool {
        self.weekdays[place_in_week(date.weekday())] && self.holidays.binary_search(&date).is_err()
    }

    pub fn previous_working_day(&self, date: Date) -> Date {
        let mut earlier = std::iter::successors(date.yesterday().ok(), |day| day.yesterday().ok());
        earlier
            .find(|day| self.is_working_day(*day))
            .unwrap_or(date)
    }

    /// Zero if `to` is not after `from`.
    pub fn working_time(&self, from: Timestamp, to: Timestamp) -> WorkingTime {
        let seconds = self.working_seconds_before(to) - self.working_seconds_before(from);
        WorkingTime(SignedDuration::from_secs(seconds.max(0)))
    }

    /// The working days from `from` up to, but not counting, `to`.
    pub fn working_days(&self, from: Date, to: Date) -> usize {
        usize::try_from(self.working_days_before(to) - self.working_days_before(from)).unwrap_or(0)
    }

    /// The working days after `today`, up to and including `last`.
    pub fn working_days_after(&self, today: Date, last: Date) -> usize {
        self.working_days(today.saturating_add(1.day()), last.saturating_add(1.day()))
    }

    /// By the wall clock, so that the same time on the next working day is always 24 hours later.
    fn working_seconds_before(&self, time: Timestamp) -> i64 {
        let local = self.zone.to_datetime(time);
        let today = if self.is_working_day(local.date()) {
            local.time().duration_since(Time::midnight()).as_secs()
        } else {
            0
        };
        self.working_days_before(local.date()) * DAY + today
    }

    /// Counted from an arbitrary day, in constant time.
    fn working_days_before(&self, date: Date) -> i64 {
        let days = date.duration_since(A_MONDAY).as_secs() / DAY;
        let worked = |weekdays: &[bool]| weekdays.iter().filter(|works| **works).count() as i64;
        let holidays = self.holidays.partition_point(|holiday| *holiday < date) as i64;
        days.div_euclid(7) * worked(&self.weekdays)
            + worked(&self.weekdays[..days.rem_euclid(7) as usize])
            - holidays
    }
}

/// Calendar days since `due`, if it has passed.
pub(crate) fn days_late(due: Date, today: Date) -> Option<usize> {
    (due < today).then(|| (today.duration_since(due).as_secs() / DAY) as usize)
}

fn place_in_week(weekday: Weekday) -> usize {
    weekday.to_monday_zero_offset() as usize
}

impl WorkingTime {
    pub const fn from_hours(hours: u32) -> Self {
        Self(SignedDuration::from_hours(hours as i64))
    }

    /// Rounded down.
    pub fn hours(self) -> i64 {
        self.0.as_hours()
    }

    pub fn days(self) -> f64 {
        self.0.as_secs_f64() / DAY as f64
    }
}

/// `40m`, `26h`, `3d`.
impl fmt::Display for WorkingTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.hours() {
            0 => write!(f, "{}m", self.0.as_mins()),
            hours @ ..48 => write!(f, "{hours}h"),
            hours => write!(f, "{}d", hours / 24),
        }
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    fn berlin(holidays: &[Date]) -> Calendar {
        Calendar::new(TimeZone::get("Europe/Berlin").unwrap(), &[], holidays)
    }

    fn hours(calendar: &Calendar, from: &str, to: &str) -> i64 {
        calendar
            .working_time(from.parse().unwrap(), to.parse().unwrap())
            .hours()
    }

    #[test]
    fn weekends_and_holidays_do_not_count() {
        let friday = "2027-01-08T16:00+01:00";
        let monday = "2027-01-11T09:00+01:00";
        assert_eq!(hours(&berlin(&[]), friday, monday), 17);
        assert_eq!(hours(&berlin(&[date(2027, 1, 11)]), friday, monday), 8);
        assert_eq!(hours(&berlin(&[]), monday, friday), 0);
        assert_eq!(
            berlin(&[date(2027, 1, 8)]).previous_working_day(date(2027, 1, 11)),
            date(2027, 1, 7)
        );
    }

    #[test]
    fn the_weekend_is_the_teams_not_utcs() {
        assert_eq!(
            hours(&berlin(&[]), "2027-01-08T22:00Z", "2027-01-09T12:00Z"),
            1
        );
    }

    #[test]
    fn working_time_agrees_with_counting_hour_by_hour() {
        let mut random = fastrand::Rng::with_seed(7);
        let hour = |n: i64| Timestamp::from_second(n * 3600).unwrap();
        for _ in 0..100 {
            let weekdays: Vec<_> = Weekday::Monday
                .cycle_forward()
                .take(7)
                .filter(|_| random.bool())
                .collect();
            let from = random.i64(250_000..500_000);
            let to = from + random.i64(0..1000);
            let zone = TimeZone::fixed(jiff::tz::offset(random.i8(-11..13)));
            let holidays: Vec<_> = (0..5)
                .map(|_| zone.to_datetime(hour(from + random.i64(-99..999))).date())
                .collect();
            let calendar = Calendar::new(zone, &weekdays, &holidays);
            let counted = (from..to)
                .filter(|n| calendar.is_working_day(calendar.date(hour(*n))))
                .count();
            assert_eq!(
                calendar.working_time(hour(from), hour(to)).hours(),
                counted as i64
            );
        }
    }
}
