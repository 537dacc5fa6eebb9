use jiff::civil::date;
use scrumline_core::insight::{Risk, risks};
use scrumline_core::*;

use crate::record::*;

/// On Wednesday the 13th at nine, with no sprint.
fn risks_of(items: impl IntoIterator<Item = Work>) -> Vec<Risk> {
    risks(&snapshot(jan(13, 9), &[], items), norms())
}

#[track_caller]
fn check(risks: &[Risk], expected: &[(u32, &str)]) {
    assert_eq!(
        risks
            .iter()
            .map(|risk| (risk.item.key.number(), risk.why.as_str()))
            .collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn dates_that_have_passed_or_are_two_working_days_off() {
    let due = |number, day| work(number).with(|item| item.due = Some(date(2027, 1, day)));
    check(
        &risks_of([
            due(1, 18),
            due(2, 15),
            due(3, 13),
            due(4, 10),
            due(5, 10).done(jan(12, 9)),
        ]),
        &[
            (4, "overdue by 3 days (due 10 Jan)"),
            (2, "due Fri 15 Jan"),
            (3, "due today"),
        ],
    );
}

#[test]
fn urgent_work_comes_first_and_neglected_work_after_it() {
    let fresh = |number| work(number).with(|item| item.created = jan(13, 5));
    let bug = |number, priority| {
        fresh(number)
            .of_type("Bug", Level::Standard)
            .priority(priority)
            .started(jan(13, 8))
    };
    let items = [
        fresh(1).priority("High"),
        fresh(2)
            .priority("High")
            .with(|item| item.assignee = None)
            .started(jan(13, 8)),
        bug(3, "High"),
        bug(4, "Blocker"),
        fresh(5).of_type("[System] Incident", Level::Standard),
        fresh(6).with(|item| item.assignee = None),
    ];
    check(
        &risks_of(items),
        &[
            (4, "top-priority bug, open for 4h"),
            (5, "incident, open for 4h"),
            (2, "High priority, unassigned"),
            (1, "High priority, not started"),
        ],
    );
}

#[test]
fn a_chain_is_followed_to_its_root_which_is_a_risk_itself() {
    let risks = risks_of([
        work(1).started(jan(11, 9)).blocked_by(jan(12, 9), 2),
        work(2).blocked_by(jan(4, 9), 4).blocked_by(jan(4, 9), 3),
        work(3),
        work(4).done(jan(5, 9)),
        work(5).blocked_by(jan(4, 9), 6),
        work(6),
    ]);
    let of = |number| {
        risks
            .iter()
            .find(|risk| risk.item.key == key(number))
            .unwrap()
    };
    assert_eq!(
        of(1).why,
        "blocked for 24h: waits on PAY-2, which waits on PAY-3"
    );
    assert_eq!(
        of(1).next_step,
        "Get PAY-3 finished first: it is the root blocker"
    );
    assert_eq!(
        (of(3).why.as_str(), &of(3).holds_up),
        ("holds up PAY-1 and 1 more", &vec![key(2), key(1)])
    );
    assert_eq!(risks.len(), 3, "the order of the backlog is no risk");
}

#[test]
fn a_cycle_of_blockers_ends() {
    let waits = |number, on| work(number).started(jan(13, 8)).blocked_by(jan(13, 8), on);
    assert_eq!(
        risks_of([waits(1, 2), waits(2, 3), waits(3, 2)])
            .iter()
            .map(|it| it.blocked_by.len())
            .sum::<usize>(),
        4
    );
}

#[test]
fn ageing_is_measured_against_the_teams_finished_work_in_the_same_state() {
    // Stays of 1 to 20 hours, of which the 17th is the 85th percentile.
    let finished = (1..=20).map(|hours| {
        work(100 + hours)
            .started(jan(5, 0))
            .done(jan(5, hours.into()))
    });
    let open = [
        work(1).started(jan(12, 16)),
        work(2).started(jan(12, 15)),
        work(3).moved(jan(12, 9), "QA", Category::InProgress),
    ];
    check(
        &risks_of(finished.chain(open)),
        &[(2, "Doing for 18h, longer than 85% of finished work (17h)")],
    );
}

#[test]
fn reopened_work_and_parents_left_open() {
    let items = [
        work(1).done(jan(5, 9)).started(jan(12, 12)),
        work(2).of_type("Epic", Level::Epic),
        work(3).child_of(2).done(jan(5, 9)),
        work(4).child_of(2).done(jan(6, 9)),
        work(5).of_type("Epic", Level::Epic),
        work(6).child_of(5).done(jan(5, 9)),
        work(7).child_of(5).done(jan(14, 9)),
    ];
    check(
        &risks_of(items),
        &[
            (1, "reopened on 12 Jan"),
            (2, "still open though all 2 children are done"),
        ],
    );
}

#[test]
fn sprint_work_becomes_a_risk_as_time_runs_out() {
    let sprints = [sprint(1, -24), sprint(2, -10), sprint(3, 4)];
    let earlier = (0..8).map(|nth| {
        work(100 + nth)
            .planned(1 + i64::from(nth % 2))
            .done(jan(-13 + 14 * i64::from(nth % 2), 9))
    });
    let items: Vec<_> = [work(1).planned(3), work(2).planned(1).planned(2).planned(3)]
        .into_iter()
        .chain(earlier)
        .collect();
    let on = |day| risks(&snapshot(jan(day, 0), &sprints, items.clone()), norms());
    check(&on(4), &[(2, "carried over 2 times")]);
    let late = on(17);
    assert!(
        late[1]
            .why
            .starts_with("not started with 100% of the sprint gone"),
        "{late:?}"
    );
    assert!(late[0].likelihood > late[1].likelihood && late[0].impact == late[1].impact);
}
