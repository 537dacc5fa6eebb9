use jiff::Timestamp;
use jiff::civil::date;
use scrumline_core::insight::{Changes, Forecaster};
use scrumline_core::*;

use crate::metrics::eventful_sprint;
use crate::record::*;

fn changes(since: Timestamp, at: Timestamp) -> Changes {
    Changes::of(
        &snapshot(at, &[sprint(1, 4)], eventful_sprint()),
        &[],
        since,
        norms(),
    )
}

#[test]
fn it_compares_then_with_now() {
    let first = changes(jan(6, 0), jan(11, 12));
    assert_eq!(numbers(&first.started), [2, 3]);
    let blocked: Vec<_> = first
        .newly_blocked
        .iter()
        .map(|it| it.why.as_str())
        .collect();
    assert_eq!(blocked, ["flagged for 27h", "waiting on PAY-2 for 3h"]);

    let second = changes(jan(11, 12), jan(12, 18));
    assert_eq!(numbers(&second.finished), [2, 5]);
    assert_eq!(
        numbers(&second.unblocked),
        [3],
        "by the finish of its blocker, with no change of its own"
    );
    assert_eq!(numbers(second.scope_in.iter().map(|it| &it.item)), [5]);
    assert_eq!(numbers(second.scope_out.iter().map(|it| &it.item)), [4]);

    let third = changes(jan(12, 18), jan(13, 12));
    assert_eq!(
        (numbers(&third.reopened), numbers(&third.dropped)),
        (vec![5], vec![6])
    );
}

#[test]
fn the_earlier_forecast_is_the_one_that_was_given_then() {
    let then = snapshot(jan(6, 0), &[sprint(1, 4)], eventful_sprint());
    let given = Forecaster::new(&then, &CALENDAR)
        .forecast(&then.sprints[0], then.at)
        .unwrap();
    assert_eq!(
        changes(jan(6, 0), jan(13, 12)).forecasts[0]
            .before
            .unwrap()
            .probability,
        given.probability
    );
}

#[test]
fn planning_is_not_a_change_of_scope() {
    let items = [work(1).joins(jan(3, 9), 1), work(2).joins(jan(4, 9), 1)];
    let changes = Changes::of(
        &snapshot(jan(5, 0), &[sprint(1, 4)], items),
        &[],
        jan(1, 0),
        norms(),
    );
    assert_eq!(changes.sprints_started, ["Sprint 1"]);
    assert_eq!(numbers(changes.scope_in.iter().map(|it| &it.item)), [2]);
}

#[test]
fn moved_dates_and_comments_that_matter() {
    let due = |day| move |item: &mut Item| item.due = Some(date(2027, 1, day));
    let items = [
        work(1)
            .with(due(8))
            .edit(jan(5, 9), due(12))
            .edit(jan(5, 10), due(15)),
        work(2).priority("High"),
    ];
    let said = |number, text: &str| {
        (
            key(number),
            Comment {
                at: jan(5, 9),
                author: Actor::person("Ana"),
                text: text.into(),
            },
        )
    };
    let comments = [
        said(1, "Thanks!"),
        said(1, "This will slip."),
        said(2, "Looking"),
        said(2, "[AI-AGENT] At risk"),
    ];
    let changes = Changes::of(
        &snapshot(jan(6, 0), &[], items),
        &comments,
        jan(5, 0),
        norms(),
    );
    assert_eq!(
        (changes.dates_moved[0].from, changes.dates_moved[0].to),
        (Some(date(2027, 1, 8)), Some(date(2027, 1, 15)))
    );
    assert_eq!(
        changes
            .comments
            .iter()
            .map(|it| it.text.as_str())
            .collect::<Vec<_>>(),
        ["This will slip.", "Looking"]
    );
}
