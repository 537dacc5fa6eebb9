//! Whether a job is due: a function of the time and of the last attempt, and of nothing else.

use jiff::{SignedDuration, Timestamp};
use scrumline_core::Calendar;
use serde::{Deserialize, Serialize};

use crate::settings::Cron;

/// After this long without a renewal, whoever began an attempt is taken to have stopped.
const LEASE: SignedDuration = SignedDuration::from_mins(10);
const RENEW_EVERY: SignedDuration = SignedDuration::from_mins(2);
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_mins(30);
/// A post that is later than this is left for the next day.
const LATEST_POST: SignedDuration = SignedDuration::from_hours(8);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Attempt {
    began: Timestamp,
    /// When it last showed that it was still running.
    #[serde(default)]
    renewed: Option<Timestamp>,
    /// `None` while it runs.
    ending: Option<Ending>,
    /// How many attempts in a row failed before this one.
    failures: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Ending {
    Settled,
    NoSprint,
    Failed,
}

impl Attempt {
    pub fn after(last: Option<Self>, now: Timestamp) -> Self {
        let failed = last.filter(|last| last.ending == Some(Ending::Failed));
        Self {
            began: now,
            renewed: None,
            ending: None,
            failures: failed.map_or(0, |last| last.failures.saturating_add(1)),
        }
    }

    pub fn ended(self, ending: Ending) -> Self {
        Self {
            ending: Some(ending),
            ..self
        }
    }

    pub fn renewed(self, now: Timestamp) -> Self {
        Self {
            renewed: Some(now),
            ..self
        }
    }

    pub fn runs_at(self, now: Timestamp) -> bool {
        self.ending.is_none() && self.silence(now) < LEASE
    }

    pub fn needs_renewal(self, now: Timestamp) -> bool {
        self.ending.is_none() && self.silence(now) >= RENEW_EVERY
    }

    fn silence(self, now: Timestamp) -> SignedDuration {
        now.duration_since(self.renewed.unwrap_or(self.began)).abs()
    }
}

pub(super) fn sync_is_due(every: SignedDuration, last: Option<Attempt>, now: Timestamp) -> bool {
    last.is_none_or(|last| {
        // An attempt under a clock that was far ahead must not put off all others until then.
        now.duration_since(last.began).abs() >= every && !last.runs_at(now)
    })
}

/// Goes by the wall clock, so a time that the clocks skip comes as they jump, and one that they repeat comes once.
pub(super) fn post_is_due(
    cron: &Cron,
    calendar: &Calendar,
    last: Option<Attempt>,
    now: Timestamp,
) -> bool {
    let local = calendar.zone().to_datetime(now);
    let Ok(time) = cron.0.find_previous_occurrence(&local, true) else {
        return false;
    };
    if time.date() != local.date()
        || !calendar.is_working_day(local.date())
        || local.duration_since(time) > LATEST_POST
    {
        return false;
    }
    let Some(last) = last.filter(|last| calendar.date(last.began) == local.date()) else {
        return true;
    };
    let pause = match last.ending {
        Some(Ending::Settled) => return false,
        Some(Ending::Failed) => {
            SignedDuration::from_mins(1 << last.failures.min(5)).min(LONGEST_PAUSE)
        }
        Some(Ending::NoSprint) => LONGEST_PAUSE,
        None => return !last.runs_at(now),
    };
    now.duration_since(last.began) >= pause
}

#[cfg(test)]
mod tests {
    use jiff::ToSpan;
    use jiff::civil::{Weekday, date};
    use jiff::tz::TimeZone;

    use super::*;

    /// The local times of the attempts that a server makes, if it is up for `hours` and each attempt ends so.
    fn attempts(
        cron: &str,
        calendar: &Calendar,
        from: &str,
        hours: usize,
        ending: Ending,
    ) -> Vec<String> {
        let cron = Cron::try_from(cron.to_owned()).unwrap();
        let mut last = None;
        let minutes = from
            .parse::<Timestamp>()
            .unwrap()
            .series(1.minute())
            .take(hours * 60);
        let made = minutes.filter(|now| {
            let is_due = post_is_due(&cron, calendar, last, *now);
            if is_due {
                last = Some(Attempt::after(last, *now).ended(ending));
            }
            is_due
        });
        made.map(|at| {
            calendar
                .zone()
                .to_datetime(at)
                .strftime("%a %H:%M")
                .to_string()
        })
        .collect()
    }

    fn berlin(weekdays: &[Weekday]) -> Calendar {
        Calendar::new(
            TimeZone::get("Europe/Berlin").unwrap(),
            weekdays,
            &[date(2027, 3, 29)],
        )
    }

    #[test]
    fn a_sync_under_a_clock_far_ahead_does_not_put_off_the_next() {
        let now: Timestamp = "2027-01-13T09:00Z".parse().unwrap();
        let is_due = |ahead| {
            let last = Attempt::after(None, now + ahead).ended(Ending::Settled);
            sync_is_due(SignedDuration::from_mins(5), Some(last), now)
        };
        assert!(is_due(SignedDuration::from_hours(365 * 24)));
        assert!(!is_due(SignedDuration::from_mins(1)));
    }

    #[test]
    fn it_keeps_its_local_time_and_skips_days_off() {
        let posted = attempts(
            "0 9 * * *",
            &berlin(&[]),
            "2027-03-26T00:00Z",
            5 * 24,
            Ending::Settled,
        );
        assert_eq!(posted, ["Fri 09:00", "Tue 09:00"]);
    }

    #[test]
    fn a_time_that_is_skipped_or_repeated_comes_once() {
        let on = |day| {
            attempts(
                "30 2 * * *",
                &berlin(&[Weekday::Sunday]),
                day,
                30,
                Ending::Settled,
            )
        };
        assert_eq!(on("2027-03-27T20:00Z"), ["Sun 03:00"]);
        assert_eq!(on("2027-10-30T20:00Z"), ["Sun 02:30"]);
    }

    #[test]
    fn a_late_start_catches_up_but_not_in_the_evening() {
        let from = |start| attempts("0 9 * * *", &berlin(&[]), start, 2, Ending::Settled);
        assert_eq!(from("2027-01-13T11:17:42.5Z"), ["Wed 12:17"]);
        assert!(from("2027-01-13T16:01Z").is_empty());
    }

    #[test]
    fn it_tries_again_as_the_manual_says() {
        let tries = |ending| attempts("0 9 * * *", &berlin(&[]), "2027-01-13T00:00Z", 24, ending);
        let failed = tries(Ending::Failed);
        assert_eq!(
            failed[..7].join(" ").replace("Wed ", ""),
            "09:00 09:01 09:03 09:07 09:15 09:31 10:01"
        );
        assert_eq!(failed.last().unwrap(), "Wed 16:31");
        assert_eq!(
            tries(Ending::NoSprint)[..3],
            ["Wed 09:00", "Wed 09:30", "Wed 10:00"]
        );
    }

    #[test]
    fn a_sync_that_runs_is_left_alone_until_its_lease_ends() {
        let began = Timestamp::UNIX_EPOCH;
        let every = SignedDuration::from_mins(1);
        let running = Attempt::after(None, began);
        assert!(sync_is_due(every, None, began));
        assert!(!sync_is_due(every, Some(running), began + 9.minutes()));
        assert!(sync_is_due(every, Some(running), began + 10.minutes()));
        assert!(running.needs_renewal(began + 2.minutes()));
        let renewed = running.renewed(began + 2.minutes());
        assert!(!sync_is_due(every, Some(renewed), began + 11.minutes()));
        assert!(sync_is_due(every, Some(renewed), began + 12.minutes()));
        assert!(!sync_is_due(
            every,
            Some(running.ended(Ending::Settled)),
            began + 59.seconds()
        ));
        assert!(sync_is_due(
            every,
            Some(running.ended(Ending::Failed)),
            began + 1.minute()
        ));
    }
}
