//! A team's work that lies in other projects, named or not.

use scrumline_core::Category;
use scrumline_standins::jira::{Deployment, Site};
use scrumline_store::glimpses;
use serde_json::json;

use super::{members, report, stored};
use crate::both_ways::on_every_store;
use crate::jira_site::{NOW, hour, on_both_deployments, signed_in};
use crate::sandbox::keys;

on_every_store!(of_an_unnamed_project_only_keys_and_states_are_kept_and_kept_current);

fn of_an_unnamed_project_only_keys_and_states_are_kept_and_kept_current(postgres: Option<&str>) {
    keeps_glimpses(Deployment::Cloud, postgres);
}

#[test]
fn so_they_are_on_data_center() {
    keeps_glimpses(Deployment::DataCenter, None);
}

fn keeps_glimpses(deployment: Deployment, postgres: Option<&str>) {
    let mut site = Site::new(deployment, "PAY");
    site.boards[0].filter = Some("project in (PAY, API) AND Team = falcon".to_owned());
    let sprint = site.sprint("One", hour(0), hour(300));
    site.add("Refunds", hour(-9)).kind("Epic");
    site.add("Form", hour(-9)).team("falcon").sprints(&[sprint]);
    site.add_to("API", "secret", hour(-9))
        .team("falcon")
        .sprints(&[sprint])
        .status("In Progress");
    site.add_to("API", "secret", hour(-9)).team("falcon");
    site.add_to("OPS", "secret", hour(-9)).epic("PAY-1");
    site.add_to("OPS", "secret", hour(-9));
    let jira = site.start();
    let sandbox = signed_in(&jira, postgres);
    sandbox.json(&["sync"]);
    for request in jira.take_requests() {
        let is_outside = request
            .text("jql")
            .is_some_and(|jql| !jql.starts_with("project = \"PAY\""));
        assert!(
            !is_outside || !request.list("fields").contains(&"summary".to_owned()),
            "{request:?}"
        );
    }
    assert!(!sandbox.run(&["export"]).stdout.contains("secret"));
    let glimpsed = || {
        let all = ["API-1", "API-2", "OPS-1", "OPS-2"].map(|key| key.parse().unwrap());
        let mut found = stored(&sandbox, |tx| glimpses::of(tx, &all));
        found.sort_by(|a, b| a.key.cmp(&b.key));
        Vec::from_iter(
            found
                .iter()
                .map(|it| (it.key.to_string(), it.state.category, it.sprints.len())),
        )
    };
    let row = |key: &str, category, sprints| (key.to_owned(), category, sprints);
    let (waiting, started) = (Category::Proposed, Category::InProgress);
    assert_eq!(members(&sandbox, 1), "API-1 API-2 PAY-2");
    assert_eq!(
        glimpsed(),
        [
            row("API-1", started, 1),
            row("API-2", waiting, 0),
            row("OPS-1", waiting, 0)
        ]
    );

    jira.edit(|site| {
        site.issue("API-1").at(hour(NOW)).team("another");
        site.issue("API-2")
            .at(hour(NOW))
            .sprints(&[sprint])
            .status("Done");
        site.delete("OPS-1");
        site.issue("OPS-2").at(hour(NOW)).epic("PAY-1");
    });
    sandbox.json(&["sync"]);
    assert_eq!(
        glimpsed(),
        [row("API-2", Category::Done, 1), row("OPS-2", waiting, 0)]
    );
    assert!(
        sandbox
            .local_command(&["sync", "--project", "API"])
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(glimpsed(), [row("OPS-2", waiting, 0)]);
    assert_eq!(
        sandbox.json(&["teams"])["teams"].as_array().unwrap().len(),
        1
    );
}

#[test]
fn a_standup_covers_all_its_teams_projects() {
    on_both_deployments(|deployment| {
        let mut site = Site::new(deployment, "PAY");
        site.boards[0].filter = Some("project in (PAY, API)".to_owned());
        let sprint = site.sprint("One", hour(0), hour(300));
        site.add("Form", hour(-9))
            .sprints(&[sprint])
            .points(3.0)
            .at(hour(NOW - 3))
            .status("Done");
        site.add_to("API", "Tokens", hour(-9))
            .sprints(&[sprint])
            .points(8.0)
            .at(hour(NOW - 3))
            .status("In Progress")
            .flagged(true);
        let jira = site.start();
        let sandbox = signed_in(&jira, None);
        assert_eq!(report(&sandbox, &[])["health"]["call"], "unknown");
        sandbox.write(
            "scrumline.toml",
            "[teams.falcon]\nboard = 1\nprojects = [\"PAY\", \"API\"]\n",
        );
        assert_eq!(keys(&report(&sandbox, &[])["blockers"]), ["API-1"]);
    });
}

/// The Epic PAY-1 is in release 2.0. Its children PAY-2 and API-1 are done, and so is all of release 1.0.
fn shared_epic(deployment: Deployment) -> Site {
    let mut site = Site::new(deployment, "PAY");
    site.add("Refunds", hour(0)).kind("Epic").release("2.0");
    site.add("Form", hour(0)).epic("PAY-1").status("Done");
    site.add("Alone", hour(0)).release("1.0").status("Done");
    site.add_to("API", "Endpoint", hour(0))
        .epic("PAY-1")
        .status("Done");
    site
}

#[test]
fn a_release_is_not_ready_while_jira_will_not_list_its_epics_children() {
    on_both_deployments(|deployment| {
        let jira = shared_epic(deployment).start();
        let sandbox = signed_in(&jira, None);
        let ready_without = |refused: &[&'static str]| {
            jira.edit(|site| site.refused_jql = refused.to_vec());
            sandbox.json(&["sync"]);
            ["1.0", "2.0"].map(|name| sandbox.json(&["release", name])["ready"] == true)
        };
        assert_eq!(ready_without(&[" in (\"PAY-1\") ORDER"]), [true, false]);
        let release = sandbox.json(&["release", "2.0"]);
        assert_eq!(release["unseen"][0]["kind"], "unchecked_epics");
        assert_eq!(sandbox.json(&["risks"])["risks"], json!([]));
        assert!(sandbox.run(&["doctor"]).stdout.contains("work under PAY-1"));

        assert_eq!(ready_without(&["not in"]), [true, true]);
        jira.edit(|site| _ = site.issue("API-1").at(hour(NOW)).status("In Progress"));
        assert_eq!(ready_without(&["not in"]), [true, false]);
    });
}

#[test]
fn a_release_is_as_old_as_the_oldest_mirror_that_has_some_of_it() {
    let jira = shared_epic(Deployment::Cloud).start();
    let mut sandbox = signed_in(&jira, None);
    sandbox.json(&["sync", "--project", "API"]);
    sandbox.set("SCRUMLINE_NOW", &hour(NOW + 48).to_string());
    sandbox.json(&["sync"]);
    let is_old = |name| {
        let release = sandbox.json(&["release", name]);
        let synced = release["mirror"]["synced"].as_str().unwrap();
        synced.parse::<jiff::Timestamp>().unwrap() <= hour(NOW)
    };
    assert_eq!(["1.0", "2.0"].map(is_old), [false, true]);
}
