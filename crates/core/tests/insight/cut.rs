use jiff::civil::date;
use scrumline_core::insight::{Call, Cut, CutOutcome, Forecaster, Ground, Readiness};
use scrumline_core::*;

use crate::record::*;

const RUNNING: i64 = 7;

/// On the second morning of a sprint, after six that each finished their ten 2-point items.
fn with_sprint(items: impl IntoIterator<Item = Work>) -> Snapshot {
    let first_day = |id| 4 - 14 * (RUNNING - id);
    let sprints = Vec::from_iter((1..=RUNNING).map(|id| sprint(id, first_day(id))));
    let earlier = (1..RUNNING).flat_map(|id| {
        (0..10).map(move |nth| {
            let done = jan(first_day(id) + 2 + i64::from(nth), 9);
            work(id as u32 * 100 + nth).points(2).planned(id).done(done)
        })
    });
    snapshot(jan(5, 9), &sprints, earlier.chain(items))
}

fn planned(number: u32) -> Work {
    work(number).points(2).planned(RUNNING)
}

fn cut_of(snapshot: &Snapshot) -> Cut {
    Cut::of_sprint(snapshot.sprints.last().unwrap(), snapshot, norms())
}

#[test]
fn the_least_valuable_work_goes_and_what_is_started_urgent_or_needed_stays() {
    let untidy = [
        planned(1).blocked_by(jan(1, 0), 13),
        planned(2).priority("Low"),
        planned(11).blocked_by(jan(1, 0), 12),
        planned(12),
        planned(13).blocked_by(jan(1, 0), 14),
        planned(14),
        planned(15).priority("High"),
        planned(16).started(jan(4, 9)),
        planned(17),
        work(18)
            .of_type("Sub-task", Level::Subtask)
            .child_of(17)
            .started(jan(4, 9)),
        planned(19).with(|item| item.due = Some(date(2027, 1, 8))),
        planned(20),
        work(21).blocked_by(jan(1, 0), 20).started(jan(4, 9)),
    ];
    let cut = cut_of(&with_sprint(untidy.into_iter().chain((3..=8).map(planned))));
    assert_eq!(
        (cut.outcome, &numbers(&cut.cut)[..3]),
        (CutOutcome::Enough, &[2, 11, 12][..])
    );
    assert!(
        !numbers(&cut.cut).iter().any(|number| *number > 12),
        "{cut:?}"
    );
    let spared = Vec::from_iter(
        cut.spared
            .iter()
            .map(|it| (it.item.key.number(), it.ground.clone())),
    );
    assert_eq!(
        spared,
        [
            (15, Ground::Urgent),
            (16, Ground::Started),
            (17, Ground::Started),
            (19, Ground::Due),
            (20, Ground::Needed { by: key(21) }),
        ]
    );
}

#[test]
fn what_is_due_in_a_sprint_to_come_is_spared_however_its_end_was_given() {
    let next = RUNNING + 1;
    let items = (1..=20).map(|number| {
        let due = (number == 20).then_some(date(2027, 1, 22));
        let item = work(number).points(2).planned(next);
        item.with(|item| item.due = due)
    });
    let record = with_sprint(items);
    let start = Some(jan(18, 0));
    let length = Some(jiff::SignedDuration::from_hours(14 * 24));
    for (start, end, length) in [
        (start, Some(jan(29, 17)), None),
        (start, None, length),
        (None, None, length),
        (None, None, None),
    ] {
        let mut snapshot = record.clone();
        snapshot.sprints.push(Sprint {
            start,
            end,
            length,
            ..Sprint::future(SprintId(next), "Next")
        });
        let spared = cut_of(&snapshot).spared.into_iter();
        let spared = Vec::from_iter(spared.map(|it| (it.item.key.number(), it.ground)));
        assert_eq!(spared, [(20, Ground::Due)], "{start:?} {end:?} {length:?}");
    }
}

#[test]
fn it_says_when_no_cut_is_needed_or_enough_or_can_be_judged() {
    let started = |number| planned(number).started(jan(4, 9));
    let light = cut_of(&with_sprint((1..=6).map(planned)));
    assert_eq!((light.outcome, light.cut), (CutOutcome::NotNeeded, vec![]));
    let swamped = cut_of(&with_sprint((1..=30).map(started).chain([planned(31)])));
    assert_eq!(
        (swamped.outcome, numbers(&swamped.cut)),
        (CutOutcome::NotEnough, vec![31])
    );
    let first = cut_of(&snapshot(
        jan(5, 9),
        &[sprint(RUNNING, 4)],
        (1..=30).map(planned),
    ));
    assert_eq!(
        (first.outcome, first.probability_before),
        (CutOutcome::Unknown, None)
    );
}

#[test]
fn a_cut_is_enough_leaves_nothing_waiting_and_has_no_item_to_spare() {
    let mut cuts = 0;
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let items = (1..=16).map(|number| {
            let item = planned(number).points(random.u32(1..5));
            match random.u8(..8) {
                0 => item.started(jan(4, 9)),
                1 => item.priority("Highest"),
                2 | 3 => item.blocked_by(jan(1, 0), random.u32(1..=16)),
                _ => item,
            }
        });
        let snapshot = with_sprint(items);
        let cut = cut_of(&snapshot);
        let keys = Vec::from_iter(cut.cut.iter().map(|item| item.key.clone()));
        let forecaster = Forecaster::new(&snapshot, &CALENDAR);
        let without = |keys: &[Key]| {
            forecaster
                .forecast_without(snapshot.sprints.last().unwrap(), snapshot.at, keys)
                .unwrap()
        };
        assert_eq!(
            cut.probability_after,
            Some(without(&keys).probability),
            "seed {seed}"
        );
        let is_whole = |keys: &[Key]| {
            let mut staying = snapshot
                .histories()
                .filter(|it| !keys.contains(&it.item.key));
            staying.all(|it| it.item.blockers().all(|blocker| !keys.contains(blocker)))
        };
        assert!(is_whole(&keys), "seed {seed}");
        if cut.outcome == CutOutcome::Enough {
            cuts += 1;
            assert_eq!(without(&keys).call, Call::OnTrack, "seed {seed}");
            for kept in &keys {
                let fewer = Vec::from_iter(keys.iter().filter(|key| *key != kept).cloned());
                assert!(
                    !is_whole(&fewer) || without(&fewer).call != Call::OnTrack,
                    "seed {seed}"
                );
            }
        }
    }
    assert!(cuts > 20, "{cuts}");
}

#[test]
fn a_release_is_cut_to_what_fits_by_its_date() {
    let cut = |due| {
        // One on each working day of the four weeks up to Friday the 15th.
        let days = (0..26).filter(|day| day % 7 < 5);
        let done = days.map(|day: u32| work(100 + day).done(jan(i64::from(day) - 10, 9)));
        let open =
            (1..=8).map(|number| work(number).with(|item| item.releases.push("2.0".to_owned())));
        let snapshot = snapshot(jan(15, 18), &[], done.chain(open));
        let release = Readiness::of("2.0", due, &snapshot, norms());
        let cut = Cut::of_release(&release, &snapshot, norms());
        (
            cut.outcome,
            numbers(&cut.cut),
            cut.probability_before,
            cut.probability_after,
        )
    };
    let by = |day| cut(Some(date(2027, 1, day)));
    assert_eq!(
        by(22),
        (CutOutcome::Enough, vec![8, 7, 6], Some(0.0), Some(1.0))
    );
    assert_eq!(
        by(29),
        (CutOutcome::NotNeeded, vec![], Some(1.0), Some(1.0))
    );
    assert_eq!(
        by(14),
        (CutOutcome::NotEnough, vec![], Some(0.0), Some(0.0))
    );
    assert_eq!(cut(None), (CutOutcome::Unknown, vec![], None, None));
}
