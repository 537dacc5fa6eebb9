use jiff::civil::{Date, date};
use scrumline_core::insight::{DatesTried, Finish, Fit, Readiness, TeamFinish};
use scrumline_core::*;

use crate::record::*;

/// From Monday the 4th to Friday the 15th, and likewise in the fortnight before.
fn finishing(each_day: [u32; 10]) -> Vec<Work> {
    let days = [4, 5, 6, 7, 8, 11, 12, 13, 14, 15]
        .into_iter()
        .zip(each_day);
    days.flat_map(|(day, count)| [(day - 14, count), (day, count)])
        .flat_map(|(day, count)| {
            (0..count).map(move |nth| work((day + 30) as u32 * 100 + nth).done(jan(day, 9)))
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
fn a_date_that_is_later_than_every_teams_is_explained() {
    let is_explained = |parts: [u32; 2]| {
        let part = |remaining: u32| TeamFinish {
            team: format!("With {remaining}"),
            remaining: remaining as usize,
            quote: finish([2; 10], remaining, None).quote,
        };
        let whole = Finish {
            teams: parts.map(part).into(),
            ..finish([2; 10], 13, None)
        };
        let lines = whole.lines(str::to_owned);
        lines.iter().any(|line| line.contains("later than any"))
    };
    assert!(is_explained([7, 6]));
    assert!(!is_explained([13, 1]));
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
    assert_eq!(dates.fit, Some(Fit { p50: 12, p85: 12 }));
}

/// Twelve weeks up to Friday the 15th, with so many items finished on the Friday of each.
fn by_weeks(each_week: [u32; 12]) -> impl Iterator<Item = Work> {
    (0..).zip(each_week).flat_map(|(week, count)| {
        let friday = jan(15 - 7 * (11 - i64::from(week)), 9);
        (0..count).map(move |nth| work(1000 + week * 100 + nth).done(friday))
    })
}

#[test]
fn a_pace_that_has_drifted_puts_the_safe_date_further_off() {
    let safe_date = |each_week| {
        let snapshot = snapshot(
            jan(15, 18),
            &[],
            by_weeks(each_week).chain((1..=60).map(work)),
        );
        Finish::of_backlog("All", None, &snapshot, &CALENDAR)
            .quote
            .unwrap()
            .p85
            .unwrap()
    };
    let in_rhythm = safe_date([9, 1, 9, 1, 9, 1, 9, 1, 9, 1, 9, 1]);
    let drifting = safe_date([9, 9, 9, 1, 1, 1, 9, 9, 9, 1, 1, 1]);
    assert!(
        (drifting - in_rhythm).get_days() > 21,
        "{in_rhythm} {drifting}"
    );
}

#[test]
fn as_many_items_as_fit_have_the_chance_that_is_said_and_one_more_has_not() {
    let due = Some(date(2027, 2, 26));
    let dates = |remaining| {
        finish([3, 0, 0, 1, 4, 0, 2, 0, 0, 5], remaining, due)
            .dates
            .unwrap()
    };
    let fit = dates(1).fit.unwrap().p85 as u32;
    assert!(dates(fit).probability >= Some(0.85) && dates(fit).p85 <= due);
    assert!(dates(fit + 1).probability < Some(0.85) && dates(fit + 1).p85 > due);
}

#[test]
fn the_date_to_quote_allows_for_the_team_having_other_work() {
    let snapshot = snapshot(
        jan(15, 18),
        &[],
        by_weeks([4; 12]).chain((1..=10).map(work)),
    );
    let is_own = |history: &History| {
        history.item.key.number().is_multiple_of(100) || history.item.key.number() <= 10
    };
    let finish = Finish::of("Part", is_own, None, &snapshot, &CALENDAR);
    assert_eq!(finish.quote, finish.dates_at_own_pace);
    assert!(finish.quote.unwrap().p85 > finish.dates.unwrap().p85);
}

#[test]
fn dates_are_tried_only_where_their_day_has_come() {
    // Two a day for 16 weeks, and then one a day for 6.
    let days = (0..154).filter(|day| day % 7 < 5);
    let items = days.flat_map(|day: u32| {
        let count = if day < 112 { 2 } else { 1 };
        (0..count).map(move |nth| work(day * 10 + nth + 1).done(jan(4 + i64::from(day), 9)))
    });
    let tried = DatesTried::all(&snapshot(jan(200, 0), &[], items), &CALENDAR);
    let counts = tried
        .iter()
        .map(|it| (it.working_days, it.coverage.tried, it.coverage.p85_met));
    assert_eq!(Vec::from_iter(counts), [(10, 4, 2), (20, 3, 1), (40, 2, 0)]);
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
