//! What a large repository costs in GitHub's points and in requests.

use std::collections::BTreeSet;
use std::time::Duration;

use scrumline_standins::github::Site;

use super::{ON_PROJECT, read_whole, report, sorted, start, with_project};
use crate::jira_site::{NOW, hour};

const POINTS_AN_HOUR: usize = 5000;
/// How many requests a later standup makes of Jira, one after another.
const JIRAS_ROUNDS: usize = 5;

/// One in five is open, and sixty of those are in the sprint.
fn large(count: u32) -> Site {
    let mut site = with_project();
    for number in 1..=count {
        let issue = site
            .create("Work", "ana", hour(i64::from(number) - 9000))
            .assign("ana")
            .points(2.0);
        match number % 5 {
            0 if number <= 300 => issue.iteration("Sprint 2"),
            0 => issue,
            _ => issue.close(),
        };
    }
    site
}

#[test]
#[ignore = "reads 5,000 issues"]
fn five_thousand_issues_take_few_points_and_few_rounds() {
    let (github, sandbox) = start(large(5000), ON_PROJECT);
    assert_eq!(sandbox.json(&["sync"])["issues"], 5000);
    let first = github.take_points();
    github.edit(|site| {
        (1..=20).for_each(|it| drop(site.issue(it * 5).at(hour(NOW - 1)).status("In Progress")))
    });
    assert_eq!(sandbox.json(&["sync"])["updated"], 20);
    let later = github.take_points();
    println!("the first sync took {first} points, and a later one {later}");
    assert!(
        first + 5 * later < POINTS_AN_HOUR / 4,
        "{first} and {later}"
    );

    github.edit(|site| {
        site.issue(5).at(hour(NOW - 1)).open_pull();
        site.issue(2500).at(hour(NOW - 1)).iteration("Sprint 2");
        site.create("New", "bo", hour(NOW - 1))
            .iteration("Sprint 2");
    });
    github.delay(Duration::from_secs(1));
    github.take_rounds();
    assert_eq!(sorted(&report(&sandbox, &[])["in_progress"]).len(), 20);
    let rounds = github.take_rounds();
    println!(
        "a standup took {rounds} rounds and {} points",
        github.take_points()
    );
    assert!(rounds * 2 <= JIRAS_ROUNDS * 3, "{rounds}");
}

#[test]
fn a_later_standup_pages_through_nothing_and_says_what_a_sync_would() {
    let (github, sandbox) = start(large(400), ON_PROJECT);
    sandbox.json(&["sync"]);
    github.edit(|site| {
        site.issue(150).at(hour(NOW - 2)).status("In Progress");
        site.issue(305)
            .at(hour(NOW - 2))
            .iteration("Sprint 2")
            .status("In Progress");
        site.issue(155).at(hour(NOW - 2)).close();
        site.issue(160).take_off_project();
        site.create("New", "bo", hour(NOW - 2))
            .iteration("Sprint 2")
            .status("In Progress")
            .rank(0);
        site.create("Newer", "bo", hour(NOW - 2))
            .iteration("Sprint 2")
            .status("In Progress");
    });
    github.take_requests();
    let quick = report(&sandbox, &[]);
    assert_eq!(
        sorted(&quick["in_progress"]),
        ["WEB-150", "WEB-305", "WEB-401", "WEB-402"]
    );
    let requests = github.take_requests();
    assert!(
        requests
            .iter()
            .all(|it| it.body["variables"]["after"].is_null())
    );
    let operations = BTreeSet::from_iter(requests.iter().map(|it| it.subject()));
    assert!(!operations.contains("AllIssues"), "{operations:?}");

    sandbox.json(&["sync"]);
    assert_eq!(
        (
            read_whole(&github).len(),
            report(&sandbox, &["--offline"])["not_started"].take()
        ),
        (0, quick["not_started"].clone())
    );

    // Nothing but the count shows one that is put in the middle of the board.
    github.edit(|site| {
        drop(
            site.issue(160)
                .at(hour(NOW - 1))
                .put_on_project()
                .iteration("Sprint 2")
                .status("In Progress")
                .rank(200),
        )
    });
    assert!(sorted(&report(&sandbox, &[])["in_progress"]).contains(&"WEB-160"));
}
