//! A server that leaves empty what can be known in another way.

use jiff::civil::date;
use serde_json::json;

use super::project::{EARLIER, plan};
use super::{API, ON_PROJECT, report, sorted, start, with_project};
use crate::jira_site::{NOW, hour};

#[test]
fn the_project_and_its_issues_tell_all_that_the_repository_does_not() {
    let mut site = with_project();
    site.empty.extend([
        "Repository.issues",
        "Repository.milestones",
        "Repository.url",
        "Issue.subIssues",
        "Issue.subIssuesSummary",
    ]);
    site.add_milestone("v2", Some(date(2026, 12, 1)));
    for title in ["Checkout", "Later a group", "Group of another's"] {
        site.create(title, "ana", hour(EARLIER));
    }
    plan(&mut site, "Refunds", 3.0);
    site.issue(4).under("#1").milestone("v2");
    site.create_in("acme/api", "Ledger", "bo", hour(EARLIER))
        .under("acme/web#3");
    let (github, sandbox) = start(site, &format!("{ON_PROJECT}{API}"));
    let epics = || sandbox.json(&["list", "--type", "epic"])["items"].take();

    assert_eq!(sorted(&report(&sandbox, &[])["not_started"]), ["WEB-4"]);
    assert_eq!(sorted(&epics()), ["WEB-1", "WEB-3"]);
    assert_eq!(
        sandbox.fields("WEB-4", &["url"]),
        json!(["https://github.example/acme/web/issues/4"])
    );
    assert_eq!(
        sandbox.json(&["release", "v2"])["forecast"]["due"],
        "2026-12-01"
    );

    github.edit(|site| {
        site.issue(4)
            .at(hour(NOW - 1))
            .under("#2")
            .status("In Progress");
        site.milestones[0].due = Some(date(2026, 12, 8));
    });
    assert_eq!(sorted(&report(&sandbox, &[])["in_progress"]), ["WEB-4"]);
    assert_eq!(sorted(&epics()), ["WEB-2", "WEB-3"]);
    assert_eq!(
        sandbox.json(&["release", "v2"])["forecast"]["due"],
        "2026-12-08"
    );
}

#[test]
fn with_no_address_given_it_is_that_of_the_api() {
    let mut site = with_project();
    site.erring.push(("url", None));
    plan(&mut site, "Refunds", 3.0);
    let (_github, sandbox) = start(site, ON_PROJECT);
    sandbox.json(&["sync"]);
    let url = sandbox.json(&["show", "WEB-1"])["url"].to_string();
    assert!(
        url.contains("127.0.0.1") && url.contains("/acme/web/issues/1"),
        "{url}"
    );
}
