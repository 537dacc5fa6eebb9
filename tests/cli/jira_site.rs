//! A small team on the Jira stand-in, and a sandbox that is signed in to it.

use jiff::{SignedDuration, Timestamp};
use scrumline_app::Workspace;
use scrumline_standins::jira::{Deployment, Jira, Site};
use scrumline_store::facts::{self, Fact};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Wednesday, 11 November 2026, at nine: the sprint's eighth working day.
pub const NOW: i64 = 9 * 24;

/// Hours after nine o'clock on Monday, 2 November 2026, when the running sprint began.
pub fn hour(hours: i64) -> Timestamp {
    "2026-11-02T09:00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_hours(hours)
}

pub fn on_both_deployments(scenario: impl Fn(Deployment)) {
    for deployment in [Deployment::Cloud, Deployment::DataCenter] {
        println!("on {deployment:?}");
        scenario(deployment);
    }
}

pub fn signed_in(jira: &Jira, postgres: Option<&str>) -> Sandbox {
    let mut sandbox = Sandbox::on(postgres);
    for (name, value) in jira.env() {
        sandbox.set(name, &value);
    }
    sandbox.set("SCRUMLINE_NOW", &hour(NOW).to_string());
    sandbox.write("scrumline.toml", "project = \"PAY\"\n");
    sandbox
}

/// Sprint 1 is closed and sprint 2 is running. Each issue's title says what it is there for.
pub fn team(deployment: Deployment) -> Site {
    let mut site = Site::new(deployment, "PAY");
    let closed = site.sprint("Sprint 1", hour(-14 * 24), hour(-1));
    site.close_sprint(closed, hour(-1));
    let running = site.sprint("Sprint 2", hour(0), hour(11 * 24 + 8));
    let old = hour(-30 * 24);
    site.add_to("OPS", "Another project's secret", old)
        .status("In Progress");
    site.add("1 is an old blocker outside the sprint", old)
        .status("In Progress");
    site.add("2 was done last sprint", old)
        .sprints(&[closed])
        .points(3.0)
        .at(hour(-50))
        .status("Done");
    let mut add = |title, started: Option<i64>| {
        let mut issue = site.add(title, old);
        issue.sprints(&[running]).points(2.0).assignee("ana");
        if let Some(at) = started {
            issue.at(hour(at)).status("In Progress");
        }
    };
    add("3 is moving", Some(NOW - 3));
    add("4 is waiting on 1", Some(NOW - 3));
    add("5 is waiting on another project", Some(NOW - 3));
    add("6 is silent", Some(NOW - 50));
    add("7 is worked on through its sub-task", Some(5));
    add("8 was done yesterday", Some(5));
    add("9 will not be done", None);
    add("10 is not started", None);
    add("11 left the sprint", Some(5));
    site.add("12 is a sub-task", old)
        .subtask_of("PAY-7")
        .at(hour(NOW - 2))
        .status("In Progress");
    site.add("13 joined late", old)
        .points(5.0)
        .at(hour(30))
        .sprints(&[running]);
    site.add("14 is far down the backlog", old);
    site.issue("PAY-4").at(old).blocked_by("PAY-1");
    site.issue("PAY-5").at(old).blocked_by("OPS-1");
    site.issue("PAY-8")
        .at(hour(NOW - 20))
        .status("Done")
        .resolution("Done");
    site.issue("PAY-9")
        .at(hour(NOW - 20))
        .status("Done")
        .resolution("Won't Do");
    site.issue("PAY-11").at(hour(60)).sprints(&[]);
    site
}

/// The schedule's note of its latest attempts.
#[derive(Serialize, Deserialize)]
struct Attempts(Value);

impl Fact for Attempts {
    const NAME: &'static str = facts::SCHEDULE;
}

/// A server syncs as it starts, which would take the work from the command that a test is about to run.
pub fn put_off_scheduled_sync(workspace: &Workspace) {
    let Some(project) = &workspace.settings.project else {
        return;
    };
    let has_repositories = !workspace.settings.pull_requests.repositories().is_empty();
    if !has_repositories && !scrumline_app::sync::is_jira_set_up(&workspace.environment) {
        return;
    }
    let just_now =
        json!({ "began": workspace.environment.now(), "ending": "settled", "failures": 0 });
    let attempts = Attempts(json!({ "sync": just_now, "pull_requests": just_now }));
    let mut store = workspace.open_store().unwrap();
    store
        .write(|tx| facts::put(tx, project, &attempts))
        .unwrap();
}
