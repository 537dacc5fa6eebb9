//! Work that is archived, or taken off the Project.

use scrumline_standins::github::Site;
use serde_json::{Value, json};

use super::project::{EARLIER, plan};
use super::{API, ON_PROJECT, hours_of, report, set_hour, sorted, start, with_project};
use crate::jira_site::{NOW, hour};
use crate::sandbox::Sandbox;

fn points(sandbox: &Sandbox) -> Value {
    let sprint = sandbox.json(&["sprint", "report", "Sprint 2"]);
    let names = ["committed", "removed", "done", "carried_over"];
    Value::from_iter(names.map(|name| sprint[name]["points"].clone()))
}

#[test]
fn unfinished_work_leaves_the_sprint_then_and_finished_work_stays_history() {
    for is_archived in [true, false] {
        let leave = |site: &mut Site, number: u32, hours: i64| {
            let issue = site.issue(number).at(hour(hours));
            drop(if is_archived {
                issue.archive()
            } else {
                issue.take_off_project()
            });
        };
        let mut site = with_project();
        for (title, points) in [
            ("Shelved", 1.0),
            ("Closed", 2.0),
            ("Done", 4.0),
            ("Late", 8.0),
            ("Stays", 16.0),
        ] {
            plan(&mut site, title, points);
        }
        site.issue(1).at(hour(30)).status("In Progress");
        site.issue(2).at(hour(30)).close();
        site.issue(3).at(hour(30)).status("Done");
        let (github, mut sandbox) = start(site, ON_PROJECT);
        set_hour(&mut sandbox, 40);
        sandbox.json(&["sync"]);

        github.edit(|site| (1..=3).for_each(|number| leave(site, number, NOW - 2)));
        set_hour(&mut sandbox, NOW);
        let standup = report(&sandbox, &[]);
        assert_eq!(standup["health"]["removed_points"], 1, "{standup}");
        assert_eq!(
            hours_of(&sandbox, "WEB-1", "sprints").last(),
            Some(&(NOW - 2))
        );
        let earlier = report(&sandbox, &["--at", &hour(35).to_string()]);
        assert_eq!(sorted(&earlier["in_progress"]), ["WEB-1"]);
        assert_eq!(points(&sandbox), json!([31, 1, 6, 24]));

        // What is tidied away after the end was still carried over.
        github.edit(|site| leave(site, 4, 15 * 24));
        set_hour(&mut sandbox, 16 * 24);
        sandbox.json(&["sync"]);
        assert_eq!(points(&sandbox), json!([31, 1, 6, 24]));
        assert_eq!(
            sandbox.json(&["forecast", "--backlog"])["finish"]["remaining"],
            1
        );

        sandbox.write(
            "scrumline.toml",
            format!("{ON_PROJECT}statuses = {{ Old = 'done' }}"),
        );
        assert_eq!(sandbox.json(&["sync"])["updated"], 0, "all is read again");
        assert_eq!(points(&sandbox), json!([31, 1, 6, 24]));
    }
}

#[test]
fn work_that_is_restored_is_back_from_then_on() {
    let mut site = with_project();
    plan(&mut site, "Shelved", 3.0);
    site.issue(1).at(hour(30)).archive();
    let (github, sandbox) = start(site, ON_PROJECT);
    sandbox.json(&["sync"]);
    github.edit(|site| drop(site.issue(1).at(hour(50)).restore()));
    assert_eq!(sorted(&report(&sandbox, &[])["not_started"]), ["WEB-1"]);
    assert!(hours_of(&sandbox, "WEB-1", "sprints").ends_with(&[30, 50]));
}

#[test]
fn a_project_that_is_suddenly_empty_is_an_error() {
    let mut site = with_project();
    plan(&mut site, "Refunds", 3.0);
    plan(&mut site, "Receipts", 3.0);
    let (github, sandbox) = start(site, ON_PROJECT);
    sandbox.json(&["sync"]);
    github.edit(|site| (1..=2).for_each(|number| drop(site.issue(number).take_off_project())));
    for command in ["standup", "sync"] {
        assert_eq!(sandbox.failure(&[command]), (1, "source_empty".into()));
    }
    assert_eq!(
        sorted(&report(&sandbox, &["--offline"])["not_started"]),
        ["WEB-1", "WEB-2"]
    );
}

#[test]
fn work_that_is_transferred_within_the_team_counts_once() {
    for keeps_its_id in [true, false] {
        let mut site = with_project();
        plan(&mut site, "Refunds", 3.0);
        plan(&mut site, "Stays", 5.0);
        site.create_in("acme/api", "Ledger", "bo", hour(0));
        let (github, sandbox) = start(site, &format!("{ON_PROJECT}{API}"));
        sandbox.json(&["sync"]);
        github.edit(|site| {
            if keeps_its_id {
                site.issue(1).transfer("acme/api");
            } else {
                site.issue(1).delete();
                site.create_in("acme/api", "Refunds", "ana", hour(EARLIER))
                    .iteration("Sprint 2")
                    .points(3.0);
            }
        });
        assert_eq!(sandbox.json(&["sync"])["gone"], 1);
        assert_eq!(points(&sandbox), json!([8, 0, 0, 8]));
    }
}
