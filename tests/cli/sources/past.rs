//! What happens to an issue later leaves the figures of earlier sprints alone.

use scrumline_standins::jira::{Deployment, Site};
use scrumline_standins::tracker::Act::*;
use scrumline_standins::tracker::Kind;
use serde_json::{Value, json};

use super::{FIRST_SPRINT, SECOND_SPRINT, Team, on_every_source};
use crate::both_ways::on_every_store;
use crate::jira_site::{NOW, hour, signed_in};
use crate::sandbox::{Sandbox, keys};

on_every_source!(work_that_vanishes_was_still_committed_to);
on_every_store!(it_counts_once_and_for_no_other_team);

fn points(sandbox: &Sandbox, args: &[&str]) -> Value {
    let sprint = sandbox.json(&[&["sprint", "report"], args].concat());
    let names = ["committed", "removed", "done", "carried_over"];
    Value::from_iter(names.map(|name| sprint[name]["points"].clone()))
}

fn work_that_vanishes_was_still_committed_to(kind: Kind) {
    let mut team = Team::new(kind);
    team.source.add_sprint("Sprint 1", hour(FIRST_SPRINT), 14);
    team.source.add_sprint("Sprint 2", hour(SECOND_SPRINT), 14);
    for (title, points) in [("Done", 1.0), ("Carried over", 2.0), ("Stays", 5.0)] {
        let number = team.source.add(title, hour(FIRST_SPRINT - 48));
        let planning = [Points(points), Plan(Some("Sprint 1"))];
        team.act(number, FIRST_SPRINT - 40, &planning);
    }
    team.act(1, FIRST_SPRINT + 80, &[Finish]);
    team.sync_at(FIRST_SPRINT + 81);
    team.source.close_sprint("Sprint 1", hour(SECOND_SPRINT));
    team.sync_at(SECOND_SPRINT + 1);
    assert_eq!(points(&team.sandbox, &["Sprint 1"]), json!([8, 0, 1, 7]));

    for number in [1, 2] {
        team.act(number, NOW - 2, &[Delete]);
    }
    assert_eq!(team.sync_at(NOW)["gone"], 2);
    assert_eq!(points(&team.sandbox, &["Sprint 1"]), json!([8, 0, 1, 7]));
    assert_eq!(points(&team.sandbox, &["Sprint 2"]), json!([7, 2, 0, 5]));
    let standup = team.sandbox.json(&["standup"]);
    assert_eq!(keys(&standup["reports"][0]["not_started"]), ["PAY-3"]);
    let backlog = team.sandbox.json(&["forecast", "--backlog"]);
    assert_eq!(backlog["finish"]["remaining"], 1);

    let token = team.sandbox.token("ana", "read");
    let server = team.sandbox.serve();
    for (sprint, portion, counted) in [
        ("Sprint 1", "committed", &["PAY-1", "PAY-2", "PAY-3"][..]),
        ("Sprint 1", "done", &["PAY-1"]),
        ("Sprint 2", "removed", &["PAY-2"]),
        ("Sprint 2", "all", &["PAY-3"]),
    ] {
        let asked = json!({ "sprint": sprint, "portion": portion });
        let list = server.call(&token, "get_figure", asked);
        let mut listed = keys(&list["items"]);
        listed.sort_unstable();
        assert_eq!(listed, counted, "{sprint}, {portion}");
        assert_eq!(list["figures"]["portions"][portion]["items"], counted.len());
        assert!(!list.to_string().contains("Carried over"));
    }
}

fn it_counts_once_and_for_no_other_team(postgres: Option<&str>) {
    let mut site = Site::new(Deployment::Cloud, "PAY");
    site.boards[0].filter = Some("project = PAY AND labels = ours".to_owned());
    let own = site.sprint("Own", hour(0), hour(300));
    let shared = site.sprint("Shared", hour(0), hour(300));
    for (label, sprint, points) in [
        ("ours", own, 1.0),
        ("ours", own, 2.0),
        ("ours", own, 5.0),
        ("ours", shared, 3.0),
        ("theirs", shared, 8.0),
        ("theirs", shared, 13.0),
    ] {
        let mut issue = site.add("Work", hour(-9));
        issue.labels(&[label]).sprints(&[sprint]).points(points);
    }
    let jira = site.start();
    let sandbox = signed_in(&jira, postgres);
    sandbox.json(&["sync"]);
    jira.edit(|site| {
        site.delete("PAY-1");
        site.delete("PAY-6");
        site.issue("PAY-2").at(hour(NOW - 1)).move_to("PAY");
    });
    sandbox.json(&["sync"]);
    assert_eq!(points(&sandbox, &["Own"]), json!([8, 1, 0, 7]));
    assert_eq!(points(&sandbox, &["Shared"]), json!([3, 0, 0, 3]));
}
