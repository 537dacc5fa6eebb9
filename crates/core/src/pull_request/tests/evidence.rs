use super::*;
use crate::Visibility;

fn person(login: &str) -> Option<Account> {
    Some(Account::new(login, AccountKind::Person))
}

fn bot() -> Option<Account> {
    Some(Account::new("tidy", AccountKind::Bot))
}

fn did(second: i64, by: Option<Account>, deed: Deed) -> Moment {
    Moment::new(at(second), deed, by)
}

fn asked(second: i64, login: &str) -> Moment {
    did(second, person("ana"), Deed::AskedForReview).about(person(login))
}

/// Opened by Ana at 10, and last updated with its last moment.
fn open(awaited: &[&str], moments: Vec<Moment>) -> PullRequest {
    let mut request = news(
        1,
        "APP-1 Refunds",
        Status::Open,
        moments.last().map_or(10, |it| it.at.as_second()),
    );
    request.trail.author = person("ana");
    request.trail.asked = awaited.iter().filter_map(|login| person(login)).collect();
    request.trail.add([did(10, person("ana"), Deed::Opened)]);
    request.trail.add(moments);
    request
}

fn said(history: &History, requests: &[PullRequest], second: i64) -> String {
    let standing = standing(history, requests, at(second));
    standing.map_or_else(String::new, |it| {
        format!("{} since {}", it.words(), it.since.as_second()).replace("team/app", "")
    })
}

#[test]
fn a_request_stands_at_each_past_time_as_it_did_then() {
    let mut request = open(
        &[],
        vec![
            asked(15, "bo"),
            did(20, person("ana"), Deed::MadeReady),
            did(25, bot(), Deed::Approved),
            did(30, person("bo"), Deed::RequestedChanges),
            did(35, bot(), Deed::Pushed),
            did(40, person("ana"), Deed::Pushed),
            did(40, None, Deed::Checks(Checks::Failing)),
            did(50, person("ana"), Deed::Pushed),
            did(60, person("bo"), Deed::Approved),
            did(70, person("bo"), Deed::Merged),
        ],
    );
    request.status = Status::Merged;
    request.merge = news(1, "APP-1", Status::Merged, 70).merge;
    for (second, expected) in [
        (9, ""),
        (19, ""),
        (29, "#1 is waiting for review by bo since 20"),
        (39, "#1 has changes requested by bo since 30"),
        (49, "#1 has checks failing since 40"),
        (59, "#1 is waiting for review by bo since 50"),
        (69, "#1 is approved but not merged since 60"),
        (70, "#1 is merged, but the item has not moved since 70"),
    ] {
        assert_eq!(
            said(&started(), std::slice::from_ref(&request), second),
            expected,
            "at {second}"
        );
    }
    let last_activity = |second| {
        request
            .trail
            .last_activity(at(second))
            .map(|it| it.at.as_second())
    };
    assert_eq!(
        [9, 29, 39, 99].map(last_activity),
        [None, Some(20), Some(30), Some(70)]
    );
}

#[test]
fn the_forges_own_rules_and_lists_count_for_the_present() {
    let now = |request: PullRequest| said(&started(), &[request], 99);
    let approved_by_bo = || vec![did(20, person("bo"), Deed::Approved)];
    assert_eq!(now(open(&[], vec![])), "#1 has no reviewer since 10");
    assert_eq!(
        now(open(&["bo"], approved_by_bo())),
        "#1 is approved but not merged since 20"
    );
    let mut two_asked = open(&["cy"], approved_by_bo());
    assert_eq!(
        now(two_asked.clone()),
        "#1 is waiting for review by cy since 10"
    );
    two_asked.trail.is_approved = Some(true);
    assert_eq!(now(two_asked), "#1 is approved but not merged since 20");

    let objection = did(20, person("bo"), Deed::RequestedChanges);
    assert_eq!(
        now(open(&["bo"], vec![objection.clone(), asked(30, "bo")])),
        "#1 is waiting for review by bo since 30"
    );
    let withdrawn = did(20, None, Deed::WithdrewReview).about(person("BO"));
    assert!(now(open(&[], vec![objection, withdrawn])).contains("no reviewer"));
    assert_eq!(
        now(news(
            1,
            "APP-1, as an older version stored it",
            Status::Open,
            10
        )),
        ""
    );

    let mut restricted = started();
    restricted.item.visibility = Visibility::Restricted;
    assert_eq!(
        said(&restricted, &[open(&["bo"], vec![])], 99),
        "#1 is waiting for review since 10"
    );
}

#[test]
fn a_merge_is_news_only_while_nothing_is_open_and_nobody_has_moved_the_item() {
    let merged = news(2, "APP-1", Status::Merged, 20);
    let mut draft = open(&[], vec![]);
    draft.trail.is_draft = true;
    assert_eq!(said(&started(), &[merged.clone(), draft], 99), "");
    assert_eq!(
        said(
            &started(),
            &[merged.clone(), news(3, "Revert APP-1", Status::Merged, 30)],
            99
        ),
        ""
    );
    let mut in_testing = started();
    moved(
        &mut in_testing,
        Category::InProgress,
        Actor::person("ana"),
        21,
    );
    assert_eq!(said(&in_testing, &[merged], 99), "");
}

#[test]
fn a_reading_dates_what_the_forge_does_not() {
    let read = |head: &str, updated, checks| {
        let mut request = open(&[], vec![did(5, person("ana"), Deed::Pushed)]);
        request.trail.head = Some(head.to_owned());
        request.updated = at(updated);
        Reading {
            request,
            checks: Some(checks),
        }
    };
    let first = read("a", 10, Checks::Running).added_to(None, None, at(20));
    let failed = read("a", 10, Checks::Failing).added_to(Some(first), Some(at(20)), at(30));
    assert_eq!(failed.trail.checks(at(29)), Some((Checks::Running, at(10))));
    assert_eq!(
        read("a", 10, Checks::Failing).added_to(Some(failed.clone()), Some(at(30)), at(40)),
        failed
    );

    let labelled = read("a", 45, Checks::Failing).added_to(Some(failed), Some(at(40)), at(50));
    assert_eq!(labelled.trail.last_activity(at(99)).unwrap().at, at(10));
    let old_commit_pushed =
        read("b", 55, Checks::Failing).added_to(Some(labelled), Some(at(50)), at(60));
    assert_eq!(
        old_commit_pushed.trail.last_activity(at(99)).unwrap().at,
        at(55)
    );
    assert_eq!(
        old_commit_pushed.trail.checks(at(99)),
        Some((Checks::Failing, at(55)))
    );
}

#[test]
fn a_request_without_its_words_still_names_and_reverts_the_same_items() {
    let projects = ["APP".parse().unwrap()];
    let mut request = news(1, "Revert \"APP-1 Sack the auditor\"", Status::Merged, 10);
    request.branch = "app-2-sack-the-auditor".to_owned();
    let before = request.keys(&projects);
    request.keep_only_keys(&projects, "(withheld)");
    assert!(!format!("{request:?}").contains("auditor"));
    assert_eq!(
        (request.keys(&projects), request.is_revert()),
        (before, true)
    );
}

#[test]
fn the_order_of_news_does_not_change_the_trail() {
    let all = [
        open(&["bo"], vec![asked(11, "bo")]),
        open(&["bo"], vec![did(20, person("ana"), Deed::Pushed)]),
        open(&[], vec![did(30, person("bo"), Deed::RequestedChanges)]),
        open(&["bo"], vec![asked(40, "bo")]),
    ];
    let in_order = all.clone().into_iter().reduce(PullRequest::with);
    for seed in 0..50 {
        let mut shuffled = [all.clone(), all.clone()].concat();
        fastrand::Rng::with_seed(seed).shuffle(&mut shuffled);
        assert_eq!(
            shuffled.into_iter().reduce(PullRequest::with),
            in_order,
            "seed {seed}"
        );
    }
}
