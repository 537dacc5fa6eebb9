use jiff::{SignedDuration, Timestamp};
use scrumline_core::insight::{Backtest, Call, Forecast, Forecaster, Obstacle, Replay, Unit};
use scrumline_core::standup::{Background, Standup, Subject};
use scrumline_core::*;

use crate::record::*;

/// Sprints of ten 2-point items. Each pair is how many are done in the first week, and how many by the close.
/// The last sprint starts on 4 January.
fn sprints_that_finish(results: &[(u32, u32)]) -> (Vec<Sprint>, Vec<Work>) {
    let mut sprints = Vec::new();
    let mut items = Vec::new();
    for (id, &(early, by_close)) in (1..).zip(results) {
        let first = 4 - 14 * (results.len() as i64 - id);
        sprints.push(sprint(id, first));
        items.extend((0..10).map(|nth| {
            let item = work(id as u32 * 100 + nth).points(2).planned(id);
            if nth < by_close {
                item.done(jan(first + if nth < early { 2 } else { 10 }, 9))
            } else {
                item
            }
        }));
    }
    (sprints, items)
}

fn forecast_at(at: Timestamp, (sprints, items): (Vec<Sprint>, Vec<Work>)) -> Forecast {
    let snapshot = snapshot(at, &sprints, items);
    Forecaster::new(&snapshot, &CALENDAR)
        .forecast(snapshot.sprints.last().unwrap(), at)
        .unwrap()
}

/// Half way through a sprint with `done` of ten done, after six that went like `usual`.
fn half_way(usual: (u32, u32), done: u32) -> Forecast {
    forecast_at(
        jan(11, 0),
        sprints_that_finish(&[&[usual; 6][..], &[(done, 10)]].concat()),
    )
}

#[test]
fn it_matches_a_forecast_worked_out_by_hand() {
    // Before: 12 points open half way, 8 more finished. Now: 4 done and 16 open.
    // Own evidence: 0.5 × 0.375 + 0.5 × (4 / 16) = 0.3125. Earlier: 8 / √(12 × 16) = 0.5774. Mean: 0.4449.
    // Scale²: (5 × (0.01 + 0.81 / 8) + 0.1324² × 3 / π²) / 6 = 0.09360. Needed: 12 / 16.
    let forecast = forecast_at(jan(11, 0), sprints_that_finish(&[(4, 8), (2, 10)]));
    assert_eq!(forecast.probability, 0.2695);
    assert_eq!(
        (forecast.expected_share, forecast.range),
        (0.5559, [0.2166, 0.8952])
    );
    assert_eq!(
        (forecast.call, forecast.reason.as_str()),
        (
            Call::OffTrack,
            "4 of 20 points done with 50% of the time gone; heading for about 56%, below this team's usual 80%. \
             The chance of finishing at least 80% of the amount now planned is 27%"
        )
    );
}

#[test]
fn the_same_progress_means_different_things_for_different_teams() {
    assert_eq!(
        half_way((2, 10), 2).call,
        Call::OnTrack,
        "this team finishes late"
    );
    assert_eq!(
        half_way((7, 9), 2).call,
        Call::OffTrack,
        "this team does most in the first week"
    );
}

#[test]
fn a_team_that_always_carries_over_hears_the_siren_only_when_it_is_worse_than_usual() {
    let [worse, usual, better] = [1, 3, 5].map(|done| half_way((3, 5), done));
    assert_eq!([worse.call, usual.call], [Call::OffTrack, Call::AtRisk]);
    for (forecast, word) in [(worse, "below"), (usual, "close to"), (better, "above")] {
        assert!(
            forecast
                .reason
                .contains(&format!("{word} this team's usual 50%")),
            "{}",
            forecast.reason
        );
    }
}

#[test]
fn a_new_team_is_judged_by_its_pace() {
    let call = |at, done| forecast_at(at, sprints_that_finish(&[(done, 10)])).call;
    assert_eq!(
        [0, 4, 6, 8].map(|done| call(jan(11, 0), done)),
        [Call::OffTrack, Call::AtRisk, Call::OnTrack, Call::OnTrack]
    );
    assert_eq!(
        call(jan(4, 9), 0),
        Call::Unknown,
        "the first morning is too early to warn, or to reassure"
    );
}

#[test]
fn a_team_that_usually_delivers_starts_on_track() {
    let first_morning = |usual| forecast_at(jan(4, 9), sprints_that_finish(&[usual; 5]));
    let reliable = first_morning((5, 10));
    assert!(reliable.probability < 0.7, "{reliable:?}");
    assert!(
        reliable
            .chance()
            .ends_with("only because this team usually delivers")
    );
    let (sprints, items) = sprints_that_finish(&[(5, 10); 5]);
    let snapshot = snapshot(jan(4, 9), &sprints, items);
    let subject = Subject::Sprint {
        sprint: snapshot.sprints.last().unwrap(),
        closed: &[],
    };
    let health = Standup::of(&snapshot, subject, norms(), Background::since(jan(1, 0))).health;
    assert!(health.reason.contains("it may be close"), "{health:?}");
    assert_eq!(
        [reliable.call, first_morning((4, 7)).call],
        [Call::OnTrack, Call::AtRisk]
    );
}

#[test]
fn a_sprint_that_has_not_begun_is_held_against_what_the_team_finishes() {
    let call = |points, dated| {
        let (mut sprints, mut items) = sprints_that_finish(&[(5, 10); 4]);
        sprints.push(if dated {
            sprint(9, 25)
        } else {
            Sprint::future(SprintId(9), "Next")
        });
        items.extend((1..=10).map(|number| work(number).points(points).planned(9)));
        forecast_at(jan(19, 0), (sprints, items)).call
    };
    for dated in [false, true] {
        assert_eq!(
            [call(2, dated), call(20, dated)],
            [Call::OnTrack, Call::OffTrack]
        );
    }
}

#[test]
fn a_sprint_past_its_end_or_with_no_dates_has_no_forecast_and_no_green_tick() {
    let running = Sprint {
        state: SprintState::Active,
        closed: None,
        ..sprint(1, 4)
    };
    let undated = Sprint {
        start: None,
        end: None,
        ..running.clone()
    };
    for (sprint, obstacle) in [(running, Obstacle::Ended), (undated, Obstacle::Undated)] {
        let snapshot = snapshot(jan(19, 0), &[sprint], [work(1).points(70).planned(1)]);
        let sprint = &snapshot.sprints[0];
        let none = Forecaster::new(&snapshot, &CALENDAR)
            .try_forecast(sprint, snapshot.at)
            .unwrap_err();
        assert_eq!(none.obstacle, obstacle);
        assert!(none.reason.starts_with("0 of 70 points done"), "{none:?}");
        let health = Standup::of(
            &snapshot,
            Subject::Sprint {
                sprint,
                closed: &[],
            },
            norms(),
            Background::since(jan(18, 0)),
        )
        .health;
        assert_eq!((health.call, health.probability), (Call::Unknown, None));
    }
}

#[test]
fn a_forecast_without_some_work_is_that_of_the_sprint_once_it_is_taken_out() {
    let (sprints, items) = sprints_that_finish(&[(4, 8), (3, 7), (2, 10)]);
    // It was carried over, and what the earlier sprint held must stay as it was.
    let carried = work(1).points(8).planned(2).planned(3);
    let with = snapshot(
        jan(11, 0),
        &sprints,
        items.iter().cloned().chain([carried.clone()]),
    );
    let supposed =
        Forecaster::new(&with, &CALENDAR).forecast_without(&with.sprints[2], with.at, &[key(1)]);
    let taken_out = carried.edit(jan(11, 0), |item| item.sprints.truncate(1));
    let really = forecast_at(jan(11, 0), (sprints, [items, vec![taken_out]].concat()));
    assert_eq!(supposed, Ok(really));
}

#[test]
fn a_sprint_where_nothing_starts_is_off_track_unless_the_team_always_updates_its_board_last() {
    let idle = half_way((5, 10), 0);
    assert!(
        idle.call > Call::OnTrack && idle.reason.starts_with("nothing started"),
        "{idle:?}"
    );
    assert_eq!(half_way((4, 8), 0).call, Call::OffTrack);
    assert_eq!(half_way((0, 10), 0).call, Call::OnTrack);
}

#[test]
fn items_are_counted_where_most_have_no_estimate() {
    let with_estimates = |estimated: u32| {
        let items = (1..=10).map(|n| {
            if n <= estimated {
                work(n).points(8)
            } else {
                work(n)
            }
            .planned(1)
        });
        let items = items.map(|item| {
            if item.0.item.key.number() <= 4 {
                item.done(jan(5, 9))
            } else {
                item
            }
        });
        forecast_at(jan(11, 0), (vec![sprint(1, 4)], items.collect()))
    };
    let few = with_estimates(4);
    let most = with_estimates(5);
    assert_eq!((few.unit, most.unit), (Unit::Items, Unit::Points));
    assert_eq!(
        few.probability, most.probability,
        "an item with no estimate weighs the average, not nothing"
    );
}

#[test]
fn sub_tasks_epics_and_dropped_work_are_not_held() {
    let items = vec![
        work(1).planned(1).done(jan(5, 9)),
        work(2).planned(1),
        work(3)
            .planned(1)
            .child_of(2)
            .of_type("Sub-task", Level::Subtask),
        work(4).planned(1).of_type("Epic", Level::Epic),
        work(5)
            .planned(1)
            .moved(jan(5, 9), "Won't Do", Category::Removed),
    ];
    assert_eq!(
        forecast_at(jan(11, 0), (vec![sprint(1, 4)], items))
            .holds
            .progress(),
        "1 of 2 items done"
    );
}

#[test]
fn a_two_hour_sprint_on_a_saturday_is_timed_by_the_clock() {
    let short = Sprint {
        start: Some(jan(9, 9)),
        end: Some(jan(9, 11)),
        closed: None,
        ..sprint(1, 4)
    };
    let items = (1..=4).map(|n| {
        if n <= 2 {
            work(n).planned(1).done(jan(9, 10))
        } else {
            work(n).planned(1)
        }
    });
    let forecast = forecast_at(jan(9, 10), (vec![short], items.collect()));
    assert_eq!((forecast.elapsed, forecast.call), (0.5, Call::AtRisk));
}

#[test]
fn the_standup_calls_what_the_forecast_calls_and_needs_only_ten_closed_sprints() {
    let (sprints, items) =
        sprints_that_finish(&[&[(0, 1); 3][..], &[(4, 9); 10], &[(2, 10)]].concat());
    let health = |items: &[Work]| {
        let snapshot = snapshot(jan(11, 0), &sprints, items.to_vec());
        Standup::of(
            &snapshot,
            Subject::Sprint {
                sprint: snapshot.sprints.last().unwrap(),
                closed: &[],
            },
            norms(),
            Background::since(jan(8, 0)),
        )
        .health
    };
    let forecast = forecast_at(jan(11, 0), (sprints.clone(), items.clone()));
    assert_eq!(
        (health(&items).call, health(&items).probability),
        (forecast.call, Some(forecast.probability))
    );
    assert_eq!(health(&items[30..]), health(&items));
}

#[test]
fn the_backtest_scores_both_methods() {
    let (sprints, items) = sprints_that_finish(&[(2, 9), (5, 10), (3, 4), (6, 7)]);
    let snapshot = snapshot(jan(30, 0), &sprints, items);
    let backtest = Backtest::run(
        &Forecaster::new(&snapshot, &CALENDAR),
        &snapshot.sprints,
        50,
    );
    let replayed: Vec<_> = backtest
        .sprints
        .iter()
        .map(|it| (it.burn_down_share, it.actual_share, it.delivered))
        .collect();
    assert_eq!(
        replayed,
        [
            (0.4, 0.9, true),
            (1.0, 1.0, true),
            (0.6, 0.4, false),
            (1.0, 0.7, false)
        ]
    );
    let scores = backtest.burn_down;
    assert_eq!(
        [
            scores.auc,
            scores.brier,
            scores.share_error,
            scores.false_alarms
        ],
        [0.375, 0.5, 0.25, 0.5].map(Some)
    );
}

/// One random change of any kind that a forecast could see.
fn meddle(item: Work, at: Timestamp, random: &mut fastrand::Rng) -> Work {
    let category = [
        Category::Proposed,
        Category::InProgress,
        Category::Done,
        Category::Done,
        Category::Removed,
    ];
    item.edit(at, |item| match random.u8(..10) {
        0 => item.points = random.bool().then(|| Points::whole(random.u32(..9))),
        1 => item.sprints.clear(),
        2..=4 => item.sprints.push(SprintId(random.i64(1..=6))),
        5 => {
            item.item_type.level = if random.bool() {
                Level::Epic
            } else {
                Level::Standard
            }
        }
        _ => item.state = State::new("Some state", category[random.usize(..5)]),
    })
}

#[test]
fn nothing_that_happens_after_the_checkpoint_changes_a_prediction() {
    let mut outcomes_changed = 0;
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let percent = random.u8(0..100);
        // They overlap, so the one before is sometimes still running at the checkpoint.
        let sprints: Vec<_> = (1..=6).map(|id| sprint(id, id * 10)).collect();
        let checkpoint = jan(50, 0) + SignedDuration::from_secs(14 * 864 * i64::from(percent));
        let past = (1..80).map(|number| {
            let item = work(number).points(3).planned(random.i64(1..=6));
            (0..8).fold(item, |item, nth| {
                meddle(
                    item,
                    jan(nth * 7, random.i64(0..24)).min(checkpoint),
                    &mut random,
                )
            })
        });
        let past: Vec<_> = past.collect();

        let mut replay_with_some_future = || {
            let soon = checkpoint + SignedDuration::from_millis(1);
            let created_later = work(99)
                .points(40)
                .planned(5)
                .with(|item| item.created = soon);
            let items = past
                .iter()
                .cloned()
                .chain(random.bool().then_some(created_later))
                .collect::<Vec<_>>();
            let items = items
                .into_iter()
                .map(|item| meddle(meddle(item, soon, &mut random), soon, &mut random).0);
            let items = items.collect();
            let mut sprints = sprints.clone();
            for sprint in sprints
                .iter_mut()
                .filter(|sprint| sprint.closed > Some(checkpoint))
            {
                sprint.closed = Some(soon + SignedDuration::from_hours(random.i64(0..500)));
            }
            let snapshot = Snapshot::new(jan(200, 0), sprints, items);
            let backtest = Backtest::run(
                &Forecaster::new(&snapshot, &CALENDAR),
                &snapshot.sprints,
                percent,
            );
            backtest
                .sprints
                .into_iter()
                .find(|replay| replay.name == "Sprint 5")
                .unwrap()
        };
        let one = replay_with_some_future();
        let other = replay_with_some_future();
        let live = snapshot(checkpoint, &sprints, past.clone());
        let live = Forecaster::new(&live, &CALENDAR)
            .forecast(&live.sprints[4], checkpoint)
            .unwrap();
        for replay in [&one, &other] {
            assert_eq!(
                (
                    replay.probability,
                    replay.expected_share,
                    replay.range,
                    replay.call
                ),
                (live.probability, live.expected_share, live.range, live.call),
                "seed {seed}"
            );
        }
        let promised = |replay: &Replay| replay.capacity.map(|it| (it.unit, it.p50, it.p85));
        assert_eq!(promised(&one), promised(&other), "seed {seed}");
        outcomes_changed += usize::from(one.actual_share != other.actual_share);
    }
    assert!(
        outcomes_changed > 30,
        "the futures must differ for this to prove anything"
    );
}
