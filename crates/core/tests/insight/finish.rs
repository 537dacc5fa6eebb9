use jiff::civil::{Date, date};
use scrumline_core::insight::{Finish, Readiness};
use scrumline_core::*;

use crate::record::*;

/// From Monday the 4th to Friday the 15th.
fn finishing(each_day: [u32; 10]) -> Vec<Work> {
    let days = [4, 5, 6, 7, 8, 11, 12, 13, 14, 15]
        .into_iter()
        .zip(each_day);
    days.flat_map(|(day, count)| {
        (0..count).map(move |nth| work(day as u32 * 100 + nth).done(jan(day, 9)))
    })
    .collect()
}

fn finish(each_day: [u32; 10], remaining: u32, due: Option<Date>) -> Finish {
    let items = finishing(each_day)
        .into_iter()
        .chain((1..=remaining).map(work));
    Finish::of(
        "All",
        |_| true,
        due,
        &snapshot(jan(15, 18), &[], items),
        &CALENDAR,
    )
}

#[test]
fn a_steady_team_has_one_date_which_skips_weekends() {
    let dates = finish([2; 10], 13, Some(date(2027, 1, 25))).dates.unwrap();
    assert_eq!(
        [dates.p50, dates.p85],
        [Some(date(2027, 1, 26)); 2],
        "seven working days after Friday the 15th"
    );
    assert_eq!((dates.probability, dates.items_per_day), (Some(0.0), 2.0));
}

#[test]
fn the_dates_agree_with_the_binomial_distribution() {
    // A coin a day. Four heads within 6, 7, 8, 10 and 11 tosses: 34%, 50%, 63.7%, 82.8% and 88.7%.
    let finish = || finish([1, 0, 1, 0, 1, 0, 1, 0, 1, 0], 4, Some(date(2027, 1, 27)));
    let dates = finish().dates.unwrap();
    assert!(
        [26, 27]
            .map(|day| Some(date(2027, 1, day)))
            .contains(&dates.p50)
    );
    assert_eq!(dates.p85, Some(date(2027, 2, 1)));
    assert!(
        (dates.probability.unwrap() - 0.637).abs() < 0.03,
        "{dates:?}"
    );
    assert_eq!(finish(), finish());
}

#[test]
fn there_is_no_date_with_too_little_to_go_by_or_too_far_to_go() {
    assert_eq!(finish([1, 0, 0, 0, 0, 0, 0, 0, 0, 1], 4, None).dates, None);
    assert_eq!(
        finish([1, 0, 1, 0, 1, 0, 1, 0, 1, 0], 900, None)
            .dates
            .unwrap()
            .p50,
        None
    );
}

#[test]
fn a_release_is_ready_when_none_of_its_work_is_open() {
    let named = |number| work(number).with(|item| item.releases.push("2.0".to_owned()));
    let items = [
        named(1).done(jan(5, 9)),
        named(2).of_type("Bug", Level::Standard).done(jan(12, 9)),
        named(3).of_type("Epic", Level::Epic).done(jan(12, 9)),
        work(4)
            .child_of(3)
            .blocked_by(jan(5, 9), 5)
            .done(jan(12, 9)),
        work(5).blocked_by(jan(5, 9), 6),
        work(6).of_type("Incident", Level::Standard),
    ];
    let readiness = |day| {
        Readiness::of(
            "2.0",
            None,
            &snapshot(jan(day, 0), &[], items.clone()),
            norms(),
        )
    };
    let before = readiness(11);
    assert_eq!(
        (
            before.ready,
            numbers(&before.open),
            numbers(&before.bugs_and_incidents)
        ),
        (false, vec![2, 4], vec![2])
    );
    assert_eq!(before.blocked[0].blocked_by, [key(5), key(6)]);
    assert_eq!(
        (before.forecast.done, before.forecast.remaining),
        (Some(1), 2)
    );
    let after = readiness(13);
    assert_eq!(
        (after.ready, numbers(&after.emergencies_elsewhere)),
        (true, vec![6])
    );
}
