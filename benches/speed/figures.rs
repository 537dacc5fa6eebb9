//! Taking figures, and holding them to their targets.

use std::time::{Duration, Instant};

const MOST_ROUNDS: usize = 21;
const FEWEST_ROUNDS: usize = 3;
const ENOUGH: Duration = Duration::from_millis(120);
/// Work that takes this long varies little.
const ENOUGH_FOR_ONE: Duration = Duration::from_secs(1);

const MOST_TURNS: usize = 101;
const FEWEST_TURNS: usize = 7;
const TURNS_LAST: Duration = Duration::from_millis(700);

#[derive(Default)]
pub struct Targets {
    pub checked: usize,
    pub missed: usize,
}

impl Targets {
    pub fn at_most(&mut self, figure: f64, most: impl Into<Option<f64>>) -> String {
        most.into().map_or_else(
            || shown(figure),
            |most| self.judge(shown(figure), figure <= most),
        )
    }

    pub fn ratio_at_most(&mut self, ratio: f64, most: f64) -> String {
        self.judge(format!("{ratio:.2}"), ratio <= most)
    }

    pub fn ratio_at_least(&mut self, ratio: f64, least: f64) -> String {
        self.judge(format!("{ratio:.2}"), ratio >= least)
    }

    fn judge(&mut self, figure: String, is_met: bool) -> String {
        self.checked += 1;
        self.missed += usize::from(!is_met);
        if is_met {
            figure
        } else {
            format!("**{figure}**")
        }
    }
}

pub fn shown(figure: f64) -> String {
    if figure < 10.0 {
        format!("{figure:.1}")
    } else {
        format!("{figure:.0}")
    }
}

/// What the work gave, and how many milliseconds it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    (work(), began.elapsed().as_secs_f64() * 1000.0)
}

pub fn median(figures: impl IntoIterator<Item = f64>) -> f64 {
    let mut figures = Vec::from_iter(figures);
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

/// The median of some rounds, of which slow work gets fewer.
pub fn typical(mut round: impl FnMut() -> f64) -> f64 {
    let began = Instant::now();
    let mut figures = vec![round()];
    let fewest = if began.elapsed() < ENOUGH_FOR_ONE {
        FEWEST_ROUNDS
    } else {
        1
    };
    while figures.len() < fewest || (figures.len() < MOST_ROUNDS && began.elapsed() < ENOUGH) {
        figures.push(round());
    }
    median(figures)
}

/// The medians of some ways to do a thing. They take turns, so that each meets the same noise. `round` gives a time for each.
pub fn in_turns<const N: usize>(mut round: impl FnMut() -> [f64; N]) -> [f64; N] {
    // The first round fills the caches.
    round();
    let began = Instant::now();
    let mut rounds = Vec::new();
    while rounds.len() < FEWEST_TURNS || (rounds.len() < MOST_TURNS && began.elapsed() < TURNS_LAST)
    {
        rounds.push(round());
    }
    std::array::from_fn(|way| median(rounds.iter().map(|times| times[way])))
}

pub fn heading(columns: &[&str]) {
    println!(
        "| {} |\n{}|",
        columns.join(" | "),
        "|---".repeat(columns.len())
    );
}

pub fn row(cells: impl IntoIterator<Item = String>) {
    println!("| {} |", Vec::from_iter(cells).join(" | "));
}
