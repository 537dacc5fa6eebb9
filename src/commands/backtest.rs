use scrumline_api::insight::{Insight, RunBacktest};
use scrumline_core::insight::{Backtest, Coverage, Scores, percent};
use scrumline_core::{Result, text};

use crate::invocation::Invocation;
use crate::terminal::{self, Table, insight};

const MOST_SPRINTS: usize = 15;
/// With fewer, chance moves the scores more than the method does.
const ENOUGH_SPRINTS: usize = 20;

/// Check the forecast, the capacity and the finish dates on this team's own past
#[derive(clap::Args)]
pub struct Args {
    /// Forecast each sprint when this much of its planned length had passed
    #[arg(long, value_name = "PERCENT", default_value_t = 50, value_parser = clap::value_parser!(u8).range(..=100))]
    checkpoint: u8,
}

pub fn run(args: Args, invocation: &Invocation) -> Result<()> {
    insight::answer(
        invocation,
        None,
        RunBacktest {
            checkpoint: Some(args.checkpoint),
        },
        describe,
    )
}

fn describe(
    Insight {
        answer: backtest, ..
    }: &Insight<Backtest>,
) -> Vec<String> {
    let count = backtest.sprints.len();
    let mut lines = match count {
        0 => vec!["There is no closed sprint to replay yet.".to_owned()],
        _ => vec![
            insight::title(&format!(
                "{}, each forecast at {}% of its length",
                text::count(count, "sprint"),
                backtest.checkpoint
            )),
            "To deliver is to finish 80% as much as the sprint held at that point, counting work added later.".to_owned(),
            insight::heading(if count > MOST_SPRINTS {
                "The latest sprints"
            } else {
                "Sprints"
            }),
            sprints(backtest).to_string(),
            insight::heading("Calibration"),
            calibration(backtest).to_string(),
            insight::heading("Scores"),
            scores(backtest).to_string(),
        ],
    };
    if backtest.capacity.tried > 0 || !backtest.finish_dates.is_empty() {
        lines.push(insight::heading("Capacity and finish dates"));
        lines.push(coverage(backtest).to_string());
    }
    if (1..ENOUGH_SPRINTS).contains(&count) {
        lines.push(terminal::hint(
            "\nWith so few sprints, read the scores as a rough guide",
        ));
    }
    if !backtest.skipped.is_empty() {
        let skipped = text::count(backtest.skipped.len(), "sprint");
        lines.push(terminal::hint(format!(
            "\nLeft out: {skipped} with no dates or unseen work, or empty or closed at the checkpoint"
        )));
    }
    lines
}

/// Calls go without their symbols: terminals disagree on how wide those are, which would bend a table.
fn sprints(backtest: &Backtest) -> Table {
    let mut table = Table::new(&[
        "SPRINT",
        "CALL",
        "CHANCE",
        "EXPECTED",
        "BURN-DOWN",
        "ACTUAL",
        "DELIVERED",
    ]);
    for it in &backtest.sprints[backtest.sprints.len().saturating_sub(MOST_SPRINTS)..] {
        let shares = [
            it.probability,
            it.expected_share,
            it.burn_down_share,
            it.actual_share,
        ]
        .map(percent);
        let delivered = if it.delivered { "yes" } else { "no" }.to_owned();
        table.row(
            [
                text::shorten(&it.name, 30) + &insight::team_tag(it.team.as_deref()),
                it.call.to_string(),
            ]
            .into_iter()
            .chain(shares)
            .chain([delivered]),
        );
    }
    table
}

fn calibration(backtest: &Backtest) -> Table {
    let mut table = Table::new(&[
        "CALL",
        "SPRINTS",
        "CHANCE GIVEN",
        "DELIVERED",
        "SHARE FINISHED",
    ]);
    for band in backtest.calibration.iter().filter(|band| band.sprints > 0) {
        let delivered = Some(band.delivered as f64 / band.sprints as f64);
        let shares = [band.mean_probability, delivered, band.mean_actual_share].map(share);
        table.row(
            [band.call.to_string(), band.sprints.to_string()]
                .into_iter()
                .chain(shares),
        );
    }
    table
}

fn scores(backtest: &Backtest) -> Table {
    let mut table = Table::new(&["", "FORECAST", "BURN-DOWN", "MEANING"]);
    let mut row = |name: &str, meaning: &str, cell: fn(&Scores) -> String| {
        table.row([
            name.to_owned(),
            cell(&backtest.forecast),
            cell(&backtest.burn_down),
            meaning.to_owned(),
        ]);
    };
    row("AUC", "1 is perfect, 0.5 a coin toss", |it| score(it.auc));
    row("Brier score", "0 is perfect, 0.25 a coin toss", |it| {
        score(it.brier)
    });
    row("Share error", "expected against actual", |it| {
        score(it.share_error)
    });
    row("False alarms", "called Off Track, yet delivered", |it| {
        share(it.false_alarms)
    });
    row("Misses caught", "fell short, and called Off Track", |it| {
        share(it.misses_caught)
    });
    table
}

fn coverage(backtest: &Backtest) -> Table {
    let mut table = Table::new(&["", "TRIED", "50% FIGURE MET", "85% FIGURE MET"]);
    let mut row = |name: String, coverage: Coverage| {
        if let Some(shares) = coverage.shares() {
            table.row(
                [name, coverage.tried.to_string()]
                    .into_iter()
                    .chain(shares.map(percent)),
            );
        }
    };
    row("A sprint's capacity".to_owned(), backtest.capacity);
    for dates in &backtest.finish_dates {
        row(
            format!("Dates for {} days' work", dates.working_days),
            dates.coverage,
        );
    }
    table
}

fn score(score: Option<f64>) -> String {
    score.map_or("n/a".to_owned(), |score| format!("{score:.3}"))
}

fn share(share: Option<f64>) -> String {
    share.map_or("n/a".to_owned(), percent)
}
