//! What a sync costs, by the stand-in's count.

use std::time::{Duration, Instant};

use scrumline_core::Code;
use scrumline_source::Extent;
use scrumline_standins::linear::Workspace;

use crate::mirror::{Bench, NOW, REPORT, hour};

const SYNCS_AN_HOUR: u64 = 6;
/// The lower of a personal key's and an OAuth token's.
const REQUESTS_AN_HOUR: u64 = 2_500;
const COMPLEXITY_AN_HOUR: u64 = 2_000_000;

#[test]
fn five_thousand_issues_resume_at_the_limit_and_then_take_under_a_quarter_of_it() {
    let mut workspace = Workspace::generated(5_000, hour(NOW), 1);
    workspace.allowance.complexity = 1_200_000;
    let mut bench = Bench::new(workspace);
    assert_eq!(
        bench.try_sync(Extent::Whole).unwrap_err().code,
        Code::SourceRateLimited
    );
    let stored = bench.keys().len();
    assert!((2_500..5_000).contains(&stored), "{stored}");
    println!(
        "first hour: {stored} issues for {:?}",
        bench.linear.take_usage()
    );
    assert_eq!(bench.sync().len(), 5_000 - stored);
    println!("second hour: {:?}", bench.linear.take_usage());

    bench.linear.edit(|it| {
        for number in 4_001..=4_010 {
            it.issue(&format!("ENG-{number}"))
                .at(hour(NOW))
                .state("In Progress")
                .comment("Begun");
        }
    });
    assert_eq!(bench.sync().len(), 10);
    let usage = bench.linear.take_usage();
    println!("a later sync: {usage:?}");
    assert!(
        usage.requests * SYNCS_AN_HOUR < REQUESTS_AN_HOUR / 4,
        "{usage:?}"
    );
    assert!(
        usage.complexity * SYNCS_AN_HOUR < COMPLEXITY_AN_HOUR / 4,
        "{usage:?}"
    );

    // A report asks for the team, and then for one page of each list, all at once.
    bench.linear.take_requests();
    bench
        .linear
        .edit(|it| it.latency = Duration::from_millis(100));
    let began = Instant::now();
    assert_eq!(bench.try_sync(REPORT).unwrap(), [""; 0]);
    println!(
        "a report: {:?} for {:?}",
        began.elapsed(),
        bench.linear.take_usage()
    );
    let requests = bench.linear.take_requests();
    assert!(
        requests
            .iter()
            .all(|it| it.body["variables"]["after"].is_null())
    );
    assert!(requests.len() <= 12, "{}", requests.len());
}

#[test]
fn pages_shrink_until_they_are_not_too_complex() {
    let mut workspace = Workspace::generated(300, hour(NOW), 2);
    workspace.most_complexity = 1_000;
    let mut bench = Bench::synced(workspace);
    assert_eq!(bench.keys().len(), 300);
    bench.assert_settled();
}

#[test]
fn a_bulk_edit_is_not_listed_by_every_report() {
    let mut workspace = Workspace::new("ENG");
    for _ in 0..300 {
        workspace.add("Work", hour(0));
    }
    let mut bench = Bench::synced(workspace);
    bench.linear.take_requests();
    bench.try_sync(REPORT).unwrap();
    let requests = bench.linear.take_requests();
    assert_eq!(
        requests
            .iter()
            .filter(|it| it.subject() == "ChangedIssues")
            .count(),
        1
    );
}

#[test]
fn relations_are_followed_in_a_workspace_with_too_many_to_list() {
    let mut workspace = Workspace::new("ENG");
    workspace.add("Blocker", hour(0));
    workspace.add("Blocked", hour(0)).blocked_by("ENG-1");
    workspace.add_team("OPS");
    workspace.add_to("OPS", "Theirs", hour(0));
    for _ in 0..3_100 {
        workspace
            .add_to("OPS", "Theirs", hour(0))
            .relates_to("OPS-1");
    }
    let mut bench = Bench::synced(workspace);
    assert_eq!(bench.links(2), ["is blocked by APP-1"]);
    bench.linear.edit(|it| {
        it.issue("ENG-2").at(hour(1)).unlink("ENG-1");
    });
    bench.sync();
    assert_eq!(bench.links(2), [""; 0]);
}
