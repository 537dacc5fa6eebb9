//! One server with fifty teams, under a steady load for weeks of its own clock: nothing but the work may grow.
//!
//! `SCRUMLINE_SOAK_WEEKS` gives the length, and a week takes ten minutes. It needs `faketime` and `sqlite3`.

mod company;
mod usage;

use std::time::{Duration, Instant};

use self::company::{BusyCompany, SHIFTS_A_DAY};
use self::usage::Usage;
use crate::figures::{Targets, heading, row, shown};

const SHIFT_LASTS: Duration = Duration::from_millis(21_500);
/// Caches and the allocator fill in the first half, so the last week is held against the middle one.
const MOST_GROWTH: f64 = 1.2;

pub fn measure(targets: &mut Targets) {
    let Ok(weeks) = std::env::var("SCRUMLINE_SOAK_WEEKS") else {
        println!("Skipped. `SCRUMLINE_SOAK_WEEKS=6` runs it for an hour.");
        return;
    };
    let weeks: usize = weeks.parse().expect("a number of weeks");
    assert!(weeks >= 2, "it takes two weeks to compare");
    let mut company = BusyCompany::new();
    heading(&[&["Week"], &Usage::COLUMNS[..], &["Real work, kB"]].concat());
    let mut usages = Vec::new();
    for week in 1..=weeks {
        let logged = usage::logged(&company.install);
        for _ in 0..7 * SHIFTS_A_DAY {
            let began = Instant::now();
            company.work_a_shift();
            std::thread::sleep(SHIFT_LASTS.saturating_sub(began.elapsed()));
        }
        company.assert_all_was_done(week);
        let usage = Usage::of(&company.server, &company.install, logged);
        let figures = usage.figures.into_iter().chain([usage.real_work]);
        row([week.to_string()].into_iter().chain(figures.map(shown)));
        usages.push(usage.figures);
    }
    let pairs = usages[weeks - 1].into_iter().zip(usages[weeks / 2 - 1]);
    let ratios = pairs.map(|(last, middle)| targets.at_most(last / middle, MOST_GROWTH));
    row([format!("Against week {}", weeks / 2)]
        .into_iter()
        .chain(ratios));
}
