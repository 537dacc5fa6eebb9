//! Reproduces the tables of `docs/forecast.md`. Each real sprint becomes item histories, which the backtest replays.

use std::collections::{BTreeMap, HashMap};

use jiff::SignedDuration;
use jiff::civil::Weekday;
use jiff::tz::TimeZone;
use scrumline_core::insight::{
    Backtest, Call, Forecaster, Model, Replay, Scores, Thresholds, percent,
};
use scrumline_core::*;

use crate::record::{Work, jan, work};

const SITES: [&str; 3] = ["apache", "jboss", "mongodb"];

type Row = HashMap<String, String>;

/// One board's sprints, and the names of those that can be scored.
struct Board {
    site: String,
    snapshot: Snapshot,
    scored: Vec<String>,
}

fn rows(file: &str) -> Vec<Row> {
    let folder =
        std::env::var("SCRUMLINE_TEST_DATA").expect("SCRUMLINE_TEST_DATA names the data folder");
    csv::Reader::from_path(format!("{folder}/sprints/{file}"))
        .unwrap()
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

fn boards(checkpoint: u8) -> Vec<Board> {
    let outcomes = rows("outcomes.csv");
    let mut boards: BTreeMap<String, Vec<Row>> = BTreeMap::new();
    for mut row in rows("checkpoints.csv")
        .into_iter()
        .filter(|row| row["checkpoint_pct"] == checkpoint.to_string())
    {
        row.extend(
            outcomes
                .iter()
                .find(|it| it["team"] == row["team"] && it["sprint"] == row["sprint"])
                .unwrap()
                .clone(),
        );
        boards.entry(row["team"].clone()).or_default().push(row);
    }
    boards
        .values()
        .map(|rows| board(rows, checkpoint))
        .collect()
}

fn board(rows: &[Row], checkpoint: u8) -> Board {
    let mut sprints = Vec::new();
    let mut items = Vec::new();
    let mut scored = Vec::new();
    for row in rows {
        let number = |column: &str| row[column].parse::<f64>().unwrap();
        let id = number("seq") as i64;
        let length = SignedDuration::from_hours(24 * number("planned_days") as i64);
        let start = jan(id * 50, 0);
        let at = start + length.mul_f64(f64::from(checkpoint) / 100.0);
        let end = start + length;
        let dates = Sprint {
            start: Some(start),
            end: Some(end),
            ..Sprint::future(SprintId(id), &row["sprint"])
        };
        sprints.push(Sprint {
            state: SprintState::Closed,
            ..dates
        });

        let held = |what: &str| {
            ["todo", "in_progress", "done"]
                .map(|state| number(&format!("{state}_{what}")))
                .iter()
                .sum::<f64>()
        };
        if held("issues") >= 3.0 && held("points") > 0.0 && row["suspect"] == "0" {
            scored.push(row["sprint"].clone());
        }
        let mut fresh = {
            let mut count = items.len() as u32;
            move |points: f64| {
                count += 1;
                work(count).with(|item| {
                    item.points = Some(Points::from_thousandths((points * 1000.0).round() as i64))
                })
            }
        };
        // The source gives totals, so items of one state share its points, and the first ones are those added.
        let mut added = number("added_points");
        for (state, category) in [
            ("todo", Category::Proposed),
            ("in_progress", Category::InProgress),
            ("done", Category::Done),
        ] {
            let count = number(&format!("{state}_issues"));
            let total = number(&format!("{state}_points"));
            let share = |nth: f64| (total * nth / count * 1000.0).round() / 1000.0;
            for nth in 0..count as u32 {
                let points = share(f64::from(nth + 1)) - share(f64::from(nth));
                let joins = if added > points / 2.0 { at } else { start };
                added -= points;
                let item: Work = fresh(points).joins(joins, id).moved(at, state, category);
                items.push(item.edit(end, |item| item.sprints.clear()));
            }
        }
        items.push(fresh(number("delivered_points")).joins(end, id).done(end));
    }
    let snapshot = Snapshot::new(
        jan(9000, 0),
        sprints,
        items.into_iter().map(|work| work.0).collect(),
    );
    Board {
        site: rows[0]["project"].clone(),
        snapshot,
        scored,
    }
}

/// The source has no dates, so no day is a weekend.
fn every_day() -> Calendar {
    let weekdays = Vec::from_iter(Weekday::Monday.cycle_forward().take(7));
    Calendar::new(TimeZone::UTC, &weekdays, &[])
}

fn replays<'a>(
    boards: impl IntoIterator<Item = &'a Board>,
    model: Model,
    thresholds: Thresholds,
    checkpoint: u8,
) -> Vec<Replay> {
    let calendar = every_day();
    let replay = |board: &Board| {
        let mut forecaster = Forecaster::new(&board.snapshot, &calendar);
        forecaster.model = model;
        forecaster.thresholds = thresholds;
        let mut sprints = Backtest::run(&forecaster, &board.snapshot.sprints, checkpoint).sprints;
        sprints.retain(|sprint| board.scored.contains(&sprint.name));
        sprints
    };
    boards.into_iter().flat_map(replay).collect()
}

fn scores_row(label: &str, sprints: usize, scores: Scores) -> String {
    let [auc, brier, error] = [scores.auc, scores.brier, scores.share_error].map(Option::unwrap);
    let [alarms, caught] =
        [scores.false_alarms, scores.misses_caught].map(|it| percent(it.unwrap()));
    format!("| {label} | {sprints} | {auc:.3} | {brier:.3} | {error:.3} | {alarms} | {caught} |")
}

fn assert_in_docs(mut rows: Vec<String>) {
    rows.retain(|row| !include_str!("../../../../docs/forecast.md").contains(row));
    assert!(
        rows.is_empty(),
        "docs/forecast.md lacks:\n{}",
        rows.join("\n")
    );
}

/// The part of the sprints that were called On Track which delivered.
fn on_track_true(backtest: &Backtest) -> f64 {
    let band = backtest
        .calibration
        .iter()
        .find(|band| band.call == Call::OnTrack)
        .unwrap();
    band.delivered as f64 / band.sprints as f64
}

#[test]
#[ignore = "needs SCRUMLINE_TEST_DATA"]
fn the_shipped_forecast_scores_as_published() {
    let mut rows = Vec::new();
    for checkpoint in [0, 30, 50, 80] {
        let sprints = replays(
            &boards(checkpoint),
            Model::FITTED,
            Thresholds::FITTED,
            checkpoint,
        );
        let count = sprints.len();
        let backtest = Backtest::score(sprints, checkpoint);
        let row = scores_row(
            &format!("{checkpoint}% | Scrumline"),
            count,
            backtest.forecast,
        );
        rows.push(format!("{row} {} |", percent(on_track_true(&backtest))));
        let unalarmed = backtest
            .sprints
            .iter()
            .filter(|it| it.burn_down_share >= 0.8);
        let row = scores_row(
            &format!("{checkpoint}% | burn-down"),
            count,
            backtest.burn_down,
        );
        rows.push(format!(
            "{row} {} |",
            share_of(unalarmed.map(|it| it.delivered))
        ));
        assert!(on_track_true(&backtest) >= 0.75, "{rows:?}");
        if checkpoint == 50 {
            for band in &backtest.calibration {
                let said = percent(band.mean_probability.unwrap());
                let happened = percent(band.delivered as f64 / band.sprints as f64);
                let label = band.call.label();
                rows.push(format!(
                    "| {label} | {} | {said} | {} ({happened}) |",
                    band.sprints, band.delivered
                ));
            }
            let within = backtest
                .sprints
                .iter()
                .map(|it| (it.range[0]..=it.range[1]).contains(&it.actual_share));
            rows.push(format!("inside the range in {}", share_of(within)));
        }
    }
    assert_in_docs(rows);
}

fn share_of(cases: impl Iterator<Item = bool> + Clone) -> String {
    percent(cases.clone().filter(|case| *case).count() as f64 / cases.count() as f64)
}

fn best_model(boards: &[&Board]) -> Model {
    let mut candidates = Vec::new();
    for typical_finish in [0.6, 0.75, 0.9] {
        for added_bonus in [0.0, 0.1, 0.2] {
            candidates.extend([0.6, 0.9, 1.2].map(|item_spread| Model {
                typical_finish,
                added_bonus,
                item_spread,
            }));
        }
    }
    let brier = |model| {
        half_way(boards, model, Thresholds::FITTED)
            .forecast
            .brier
            .unwrap()
    };
    let scored = candidates.into_iter().map(|model| (brier(model), model));
    scored.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1
}

/// On Track from the lowest chance at which it comes true three times in four. Off Track where it does best by the
/// worse of its two aims: to catch half of the misses, and to alarm no more than 17% of the rest.
fn best_thresholds(boards: &[&Board], model: Model) -> Thresholds {
    let on_track_from = [0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85]
        .into_iter()
        .find(|&on_track_from| {
            let thresholds = Thresholds {
                on_track_from,
                ..Thresholds::FITTED
            };
            on_track_true(&half_way(boards, model, thresholds)) >= 0.75
        });
    let candidates = [0.2, 0.25, 0.3, 0.33, 0.35, 0.4].map(|off_track_below| {
        let thresholds = Thresholds {
            on_track_from: on_track_from.unwrap(),
            off_track_below,
        };
        let scores = half_way(boards, model, thresholds).forecast;
        let margin = (scores.misses_caught.unwrap() - 0.5).min(0.17 - scores.false_alarms.unwrap());
        (margin, thresholds)
    });
    candidates
        .into_iter()
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .unwrap()
        .1
}

fn half_way(boards: &[&Board], model: Model, thresholds: Thresholds) -> Backtest {
    Backtest::score(replays(boards.iter().copied(), model, thresholds, 50), 50)
}

#[test]
#[ignore = "needs SCRUMLINE_TEST_DATA"]
fn it_beats_the_baselines_on_a_site_that_it_was_not_fitted_to() {
    let boards = boards(50);
    let row = |label, backtest: &Backtest| {
        let scores = scores_row(label, backtest.sprints.len(), backtest.forecast);
        format!("{scores} {} |", percent(on_track_true(backtest)))
    };
    let mut rows = Vec::new();
    let mut all = Vec::new();
    for site in SITES {
        let (left_out, others): (Vec<_>, Vec<_>) =
            boards.iter().partition(|board| board.site == site);
        let model = best_model(&others);
        let thresholds = best_thresholds(&others, model);
        let backtest = half_way(&left_out, model, thresholds);
        let [high, low] = [thresholds.on_track_from, thresholds.off_track_below].map(percent);
        rows.push(format!("{} {high} and {low} |", row(site, &backtest)));
        all.extend(backtest.sprints);
    }
    let all = Backtest::score(all, 50);
    rows.push(row("**all three**", &all));
    assert_in_docs(rows);
    let scores = all.forecast;
    assert!(
        scores.auc > Some(0.79) && scores.brier < Some(0.185) && scores.share_error < Some(0.195)
    );
    assert!(scores.false_alarms < Some(0.17));
}

/// What a method promised of a sprint, beside what the sprint finished and the median of the ten before it.
struct Promise {
    amount: f64,
    finished: f64,
    usual: f64,
}

fn promises_row(label: &str, promises: &[Promise]) -> String {
    let met = share_of(promises.iter().map(|it| it.finished >= it.amount));
    let total = |part: fn(&Promise) -> f64| promises.iter().map(part).sum::<f64>();
    let size = percent(total(|it| it.amount) / total(|it| it.usual));
    format!("| {label} | {} | {met} | {size} |", promises.len())
}

/// Between the two nearest values, as spreadsheets take it.
fn quantile(values: &[f64], part: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let place = part * (sorted.len() - 1) as f64;
    let below = sorted[place.floor() as usize];
    below + (sorted[place.ceil() as usize] - below) * place.fract()
}

#[test]
#[ignore = "needs SCRUMLINE_TEST_DATA"]
fn capacity_is_met_as_often_as_published() {
    let mut methods: BTreeMap<String, Vec<Promise>> = BTreeMap::new();
    for board in boards(0) {
        let calendar = every_day();
        let forecaster = Forecaster::new(&board.snapshot, &calendar);
        let sprints = &board.snapshot.sprints;
        let done = |sprint| {
            forecaster
                .ledger
                .result(sprint)
                .unwrap()
                .done
                .points
                .as_f64()
        };
        // At its last instant every sprint holds something, so that none is left out.
        for replay in Backtest::run(&forecaster, sprints, 100).sprints {
            let Some(capacity) = replay.capacity else {
                continue;
            };
            assert_eq!(capacity.unit, insight::Unit::Points);
            let start = Sprint::find(sprints, &replay.name).unwrap().start.unwrap();
            let earlier = Vec::from_iter(
                insight::sprints_to_learn_from(sprints, start)
                    .into_iter()
                    .map(done),
            );
            for (method, amount) in [
                ("Scrumline's 50%".to_owned(), capacity.p50),
                ("Scrumline's 85%".to_owned(), capacity.p85),
                (format!("Scrumline's 85%, {}", board.site), capacity.p85),
                (
                    "15th percentile of the last ten".to_owned(),
                    quantile(&earlier, 0.15),
                ),
                (
                    "Mean of the last three".to_owned(),
                    earlier[..3].iter().sum::<f64>() / 3.0,
                ),
            ] {
                methods.entry(method).or_default().push(Promise {
                    amount,
                    finished: capacity.finished,
                    usual: quantile(&earlier, 0.5),
                });
            }
        }
    }
    assert_in_docs(
        methods
            .iter()
            .map(|(method, promises)| promises_row(method, promises))
            .collect(),
    );
    let safe = &methods["Scrumline's 85%"];
    let met = safe.iter().filter(|it| it.finished >= it.amount).count();
    assert!((0.8..0.9).contains(&(met as f64 / safe.len() as f64)));
}
