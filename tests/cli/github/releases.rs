//! Milestones as releases.

use jiff::civil::date;
use serde_json::json;

use super::{ALONE, API, ON_PROJECT, repository, sorted, start, with_project};
use crate::jira_site::hour;

#[test]
fn a_sub_issue_counts_where_its_parent_does_not_stand_for_it() {
    let mut site = repository();
    site.create("Outside", "ana", hour(0)).issue_type("Task");
    site.create("Inside", "ana", hour(0))
        .issue_type("Task")
        .milestone("v2");
    site.create("Closed early", "ana", hour(0))
        .issue_type("Task")
        .milestone("v2")
        .close();
    for parent in ["#1", "#1", "#2", "#3"] {
        site.create("Part", "ana", hour(0))
            .under(parent)
            .milestone("v2");
    }
    let (_github, sandbox) = start(site, ALONE);
    let release = sandbox.json(&["release", "v2"]);
    assert_eq!(
        sorted(&release["open"]),
        ["WEB-2", "WEB-4", "WEB-5", "WEB-6", "WEB-7"]
    );
    let forecast = &release["forecast"];
    assert_eq!(
        json!([forecast["remaining"], forecast["done"]]),
        json!([4, 1])
    );
}

#[test]
fn of_two_repositories_dates_the_answer_says_which_it_goes_by() {
    let mut site = with_project();
    site.add_milestone("v2", Some(date(2026, 12, 1)));
    site.create("Refunds", "ana", hour(0)).milestone("v2");
    site.create_in("acme/api", "Ledger", "bo", hour(0))
        .milestone("v2");
    let (github, sandbox) = start(site, &format!("{ON_PROJECT}{API}"));
    sandbox.json(&["sync"]);
    assert!(
        !sandbox
            .run(&["release", "v2"])
            .stdout
            .contains("against the date")
    );

    // All of the stand-in's repositories have the same milestones, so only one is told.
    github.edit(|site| site.milestones[0].due = Some(date(2027, 3, 1)));
    sandbox.json(&["sync", "--project", "WEB"]);
    for (more, due, project) in [
        (&[][..], "2026-12-01", "API"),
        (&["--project", "WEB"], "2027-03-01", "WEB"),
    ] {
        let command = [&["release", "v2"], more].concat();
        let forecast = sandbox.json(&command)["forecast"].take();
        assert_eq!(
            json!([forecast["due"], forecast["remaining"]]),
            json!([due, 2])
        );
        let shown = sandbox.run(&command).stdout;
        assert!(
            shown.contains(&format!("against the date in {project}")),
            "{shown}"
        );
    }
}
