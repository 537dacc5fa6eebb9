//! A GitHub that refuses, fails or gives only part.

use scrumline_standins::github::{Fault, Site, TOKEN};
use serde_json::json;

use super::{
    ALONE, ON_PROJECT, read_whole, report, repository, sorted, start, unseen, with_project,
};
use crate::jira_site::{NOW, hour};

fn with_issues(mut site: Site, count: usize) -> Site {
    for _ in 0..count {
        site.create("Work", "ana", hour(0));
    }
    site
}

#[test]
fn a_bad_token_or_name_is_an_error_and_never_an_empty_report() {
    let (github, mut sandbox) = start(with_issues(with_project(), 2), ON_PROJECT);
    for (settings, code) in [
        (
            ON_PROJECT.replace("acme/web", "acme/wob"),
            "unknown_repository",
        ),
        (ON_PROJECT.replace("acme/7", "acme/8"), "unknown_board"),
        (ON_PROJECT.replace("acme/7", "nobody/7"), "unknown_board"),
    ] {
        sandbox.write("scrumline.toml", settings);
        assert_eq!(sandbox.failure(&["standup"]), (1, code.into()));
    }
    sandbox.write("scrumline.toml", ON_PROJECT);
    sandbox.json(&["sync"]);
    for (fault, code) in [
        (Fault::Status(401), "forge_unauthorized"),
        (Fault::Status(403), "forge_unauthorized"),
        (Fault::NoScope, "forge_unauthorized"),
        (Fault::Page, "forge_unreadable"),
    ] {
        github.fail("", usize::MAX, fault);
        assert_eq!(sandbox.failure(&["standup"]), (1, code.into()));
        assert!(!sandbox.run(&["sync"]).to_string().contains(TOKEN));
        github.recover();
    }
    github.edit(|site| (1..=2).for_each(|number| site.issue(number).delete()));
    assert_eq!(sandbox.failure(&["sync"]), (1, "source_empty".into()));
    sandbox.set("GITHUB_TOKEN", "");
    assert_eq!(sandbox.failure(&["sync"]), (2, "forge_not_set_up".into()));
    assert_eq!(
        sorted(&sandbox.json(&["list", "--all"])["items"]),
        ["WEB-1", "WEB-2"]
    );
}

#[test]
fn a_field_that_errs_is_not_taken_for_an_empty_one() {
    for field in [
        "blockedBy",
        "milestone",
        "issueType",
        "parent",
        "labels",
        "assignees",
        "fieldValues",
        "timelineItems",
        "closedByPullRequestsReferences",
    ] {
        let mut site = with_issues(with_project(), 3);
        site.issue(1)
            .points(3.0)
            .assign("ana")
            .label("ui")
            .milestone("v2")
            .issue_type("Bug")
            .block_by("#2")
            .under("#3")
            .comment("Hello");
        let (github, sandbox) = start(site, ON_PROJECT);
        let fields = || {
            sandbox.fields(
                "WEB-1",
                &[
                    "points",
                    "assignee",
                    "labels",
                    "releases",
                    "type",
                    "waiting_on",
                    "parent",
                    "comments",
                ],
            )
        };
        sandbox.json(&["sync"]);
        let before = fields();

        github.edit(|site| {
            site.erring.push((field, Some(1)));
            site.issue(1).at(hour(5)).retitle("Renamed");
            site.issue(2).at(hour(5)).retitle("Also renamed");
        });
        let partial = report(&sandbox, &[]);
        assert!(unseen(&partial).contains("WEB-1"), "{field}: {partial}");
        assert_eq!(
            (fields(), sandbox.fields("WEB-2", &["title"])),
            (before.clone(), json!(["Also renamed"])),
            "{field}"
        );

        github.edit(|site| site.erring.clear());
        sandbox.json(&["sync"]);
        assert_eq!(
            (fields(), sandbox.fields("WEB-1", &["title"])),
            (before, json!(["Renamed"])),
            "{field}"
        );
        assert!(!unseen(&report(&sandbox, &[])).contains("WEB-1"), "{field}");
    }
}

#[test]
fn a_token_that_is_refused_optional_fields_still_gives_a_mirror() {
    let mut site = with_issues(repository(), 2);
    site.issue(1).block_by("#2");
    site.erring.extend(
        [
            "blockedBy",
            "blocking",
            "subIssues",
            "issueType",
            "milestones",
            "closedByPullRequestsReferences",
        ]
        .map(|it| (it, None)),
    );
    let (github, sandbox) = start(site, ALONE);
    assert_eq!(sandbox.json(&["sync"])["issues"], 2);
    assert_eq!(
        sorted(&sandbox.json(&["ready"])["items"]),
        ["WEB-2"],
        "the count of blockers still tells"
    );
    github.take_requests();
    assert!(unseen(&report(&sandbox, &[])).contains("would not give the blockers"));
    assert_eq!(read_whole(&github), [""; 0]);
}

#[test]
fn a_mirror_in_which_nothing_can_be_read_is_an_error() {
    let mut site = with_issues(repository(), 2);
    site.erring.push(("labels", None));
    let (_github, sandbox) = start(site, ALONE);
    assert_eq!(sandbox.failure(&["standup"]), (1, "forge_refused".into()));
}

#[test]
fn a_batch_that_fails_is_halved_and_one_bad_issue_costs_only_itself() {
    let (github, sandbox) = start(with_issues(repository(), 8), ALONE);
    github.fail("Issues", usize::MAX, Fault::TooMuchAbove(4));
    github.fail("AllIssues", usize::MAX, Fault::TooMuchAbove(50));
    assert_eq!(sandbox.json(&["sync"])["added"], 8);
    github.recover();

    github.edit(|site| (1..=8).for_each(|number| drop(site.issue(number).at(hour(4)).label("ui"))));
    github.fail("Issues", usize::MAX, Fault::TooCostlyAbove(2));
    let synced = sandbox.json(&["sync"]);
    assert_eq!(
        (&synced["updated"], &synced["gone"]),
        (&json!(8), &json!(0))
    );
    github.recover();

    github.edit(|site| {
        (1..=2).for_each(|number| drop(site.issue(number).at(hour(5)).retitle("Renamed")))
    });
    github.fail("Issues", usize::MAX, Fault::ChokesOn(2));
    let synced = sandbox.json(&["sync"]);
    assert!(
        synced["updated"] == 1 && synced["notes"][0].as_str().unwrap().contains("WEB-2"),
        "{synced}"
    );
    github.recover();
    assert_eq!(sandbox.json(&["sync"])["updated"], 1);
}

#[test]
fn an_interrupted_sync_goes_on_where_it_was() {
    let (github, sandbox) = start(with_issues(with_project(), 200), ON_PROJECT);
    github.fail_after(4, "Issues", usize::MAX, Fault::Status(401));
    assert_eq!(sandbox.failure(&["sync"]).0, 1);
    github.recover();
    github.take_requests();
    let added = 200 - sorted(&sandbox.json(&["list", "--all"])["items"]).len();
    assert!((1..200).contains(&added), "{added}");
    let synced = sandbox.json(&["sync"]);
    assert_eq!(
        (
            &synced["issues"],
            &synced["added"],
            read_whole(&github).len()
        ),
        (&json!(200), &json!(added), added)
    );
}

#[test]
fn a_short_limit_is_waited_out_and_a_long_one_ends_the_asking() {
    let (github, sandbox) = start(with_issues(repository(), 400), ALONE);
    github.fail("AllIssues", 1, Fault::SlowDown(1));
    github.fail("Issues", 1, Fault::RateLimited(3600));
    assert_eq!(sandbox.failure(&["sync"]), (1, "forge_rate_limited".into()));
    let asked = read_whole(&github).len();
    assert!((1..400).contains(&asked), "{asked}");
    assert_eq!(sandbox.json(&["sync"])["issues"], 400);
}

#[test]
fn a_change_within_the_second_of_a_sync_is_not_missed() {
    let mut site = repository();
    site.create("First words", "ana", hour(NOW));
    let (github, sandbox) = start(site, ALONE);
    sandbox.json(&["sync"]);
    github.edit(|site| drop(site.issue(1).retitle("Second words")));
    sandbox.json(&["sync"]);
    assert_eq!(sandbox.fields("WEB-1", &["title"]), json!(["Second words"]));
}
