//! Many possible futures of a team's throughput. `docs/forecast.md` explains and tests the choices here.

use jiff::{Timestamp, ToSpan};

use super::statistics::{mean, percentile, spread};
use crate::Calendar;

const TRIALS: usize = 2000;
/// Fixed, so that the same record gives the same dates.
const SEED: u64 = 85;
/// About five years of working days.
const HORIZON: usize = 1300;
/// Stretches of working days over which the pace is compared with itself. A team that closes its tickets on a
/// sprint's last day is steady over one of them.
const STRETCHES: [usize; 3] = [10, 15, 20];
/// How much more the pace will drift than it varied from fortnight to fortnight.
const DRIFT_FOR_VARIATION: f64 = 1.2;
/// At this drift, 15% of futures keep little more than half of the pace.
const MOST_DRIFT: f64 = 0.36;
/// No future is more than this many times as fast as the past.
const FASTEST: f64 = 2.0;

pub(super) struct Pace<'a> {
    /// Items done on each working day. There is at least one day.
    days: &'a [usize],
    /// The scale of the logistic distribution that the logarithm of the future pace follows.
    drift: f64,
}

/// What each future came to, in rising order.
pub(super) struct Outcomes(Vec<usize>);

/// How many of the `times` fall on each working day from that of `from` to that of `to`.
/// A day off counts with the working day before it.
pub(super) fn count_by_day(
    times: impl Iterator<Item = Timestamp>,
    from: Timestamp,
    to: Timestamp,
    calendar: &Calendar,
) -> Vec<usize> {
    let first = calendar.date(from);
    let day_of = |time| {
        calendar
            .working_days(first, calendar.date(time).saturating_add(1.day()))
            .saturating_sub(1)
    };
    let mut days = vec![0; day_of(to) + 1];
    for time in times {
        days[day_of(time.min(to))] += 1;
    }
    days
}

impl<'a> Pace<'a> {
    pub(super) fn of(days: &'a [usize]) -> Self {
        let variation = |stretch: usize| {
            let totals: Vec<f64> = days
                .windows(stretch)
                .map(|days| days.iter().sum::<usize>() as f64)
                .collect();
            let in_fortnights = stretch as f64 / STRETCHES[0] as f64;
            Some(spread(&totals)? * in_fortnights.sqrt())
        };
        // A short history is no evidence of steadiness.
        let drift = STRETCHES
            .into_iter()
            .filter(|stretch| stretch * 2 <= days.len())
            .filter_map(variation)
            .map(|variation| variation * DRIFT_FOR_VARIATION)
            .fold(MOST_DRIFT, f64::min);
        Self { days, drift }
    }

    pub(super) fn items_per_day(&self) -> f64 {
        mean(self.days.iter().map(|items| *items as f64)).unwrap_or(0.0)
    }

    /// The working days that so many items take. `usize::MAX` stands for more than five years.
    pub(super) fn days_for(&self, items: usize) -> Outcomes {
        Outcomes::of(self.futures().map(|mut totals| {
            totals
                .position(|total| total >= items)
                .map_or(usize::MAX, |day| day + 1)
        }))
    }

    /// The items that are finished in so many working days.
    pub(super) fn items_in(&self, days: usize) -> Outcomes {
        Outcomes::of(
            self.futures()
                .map(|totals| totals.take(days).last().unwrap_or(0)),
        )
    }

    /// For each future, the items finished by the end of each day. They are the same futures whatever is asked.
    fn futures(&self) -> impl Iterator<Item = impl Iterator<Item = usize>> {
        let mut seeds = fastrand::Rng::with_seed(SEED);
        (0..TRIALS).map(move |trial| {
            let place = (trial as f64 + 0.5) / TRIALS as f64;
            let speed = (place / (1.0 - place)).powf(self.drift).min(FASTEST);
            let mut random = seeds.fork();
            let mut done = 0;
            (0..HORIZON).map(move |_| {
                done += self.days[random.u32(..self.days.len() as u32) as usize];
                (done as f64 * speed).round() as usize
            })
        })
    }
}

impl Outcomes {
    fn of(outcomes: impl Iterator<Item = usize>) -> Self {
        let mut outcomes: Vec<usize> = outcomes.collect();
        outcomes.sort_unstable();
        Self(outcomes)
    }

    /// The least that `percent` of the futures do not exceed. `None` beyond the horizon.
    pub(super) fn at_most(&self, percent: usize) -> Option<usize> {
        percentile(&self.0, percent).filter(|outcome| *outcome < usize::MAX)
    }

    /// The most that `percent` of the futures reach.
    pub(super) fn at_least(&self, percent: usize) -> usize {
        self.0[TRIALS - (TRIALS * percent).div_ceil(100)]
    }

    pub(super) fn chance_of(&self, at_least: usize) -> f64 {
        let short = self.0.partition_point(|outcome| *outcome < at_least);
        (TRIALS - short) as f64 / TRIALS as f64
    }
}
