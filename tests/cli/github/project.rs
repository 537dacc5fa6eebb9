//! A Project: its statuses, its iterations, and the history that GitHub does not keep.

use scrumline_standins::github::{Reason, Site};
use serde_json::{Value, json};

use super::{
    API, ON_PROJECT, changes, hours_of, read_whole, report, set_hour, sorted, start, unseen,
    with_project,
};
use crate::approvals::at_terminal;
use crate::both_ways::both_ways;
use crate::jira_site::{NOW, hour};
use crate::sandbox::keys;

both_ways!(
    two_repositories_on_one_project_are_one_team,
    a_status_that_is_not_stock_is_asked_for_once
);

/// Before Sprint 2, and in Sprint 1.
pub(super) const EARLIER: i64 = -100;

pub(super) fn plan(site: &mut Site, title: &str, points: f64) {
    site.create(title, "ana", hour(EARLIER))
        .iteration("Sprint 2")
        .points(points);
}

fn two_repositories_on_one_project_are_one_team() {
    let mut site = with_project();
    site.project().is_a_users = true;
    plan(&mut site, "Refunds", 3.0);
    site.issue(1)
        .at(hour(NOW - 3))
        .assign("ana")
        .status("In Progress")
        .priority("P0");
    site.create_in("acme/api", "Ledger", "bo", hour(EARLIER))
        .iteration("Sprint 2")
        .points(5.0)
        .at(hour(NOW - 2))
        .status("Done");
    site.create("Not on it", "ana", hour(0))
        .take_off_project()
        .assign("ana")
        .open_pull();
    site.create("Dropped", "ana", hour(EARLIER))
        .iteration("Sprint 2")
        .points(2.0)
        .at(hour(50))
        .status("Done")
        .close_as(Reason::NotPlanned);
    let (_github, sandbox) = start(site, &format!("{ON_PROJECT}{API}"));

    for more in [
        &["--project", "WEB"][..],
        &["--project", "API"],
        &["--team", "Roadmap"],
        &[],
    ] {
        let report = report(&sandbox, more);
        assert_eq!(report["sprint"]["name"], "Sprint 2");
        assert_eq!(
            (sorted(&report["in_progress"]), sorted(&report["done"])),
            (vec!["WEB-1"], vec!["API-1"]),
            "{more:?}"
        );
        assert_eq!(
            (
                &report["health"]["removed_points"],
                &report["health"]["days_left"]
            ),
            (&json!(2), &json!(2))
        );
    }
    assert_eq!(
        sandbox.json(&["teams"])["teams"][0]["projects"],
        json!(["API", "WEB"])
    );
    assert_eq!(
        sandbox.fields("WEB-1", &["points", "priority", "sprints"]),
        json!([3, "P0", ["Sprint 2"]])
    );
    assert_eq!(
        sandbox.fields("WEB-2", &["category", "sprints"]),
        json!(["in_progress", null])
    );

    for command in ["risks", "changes", "metrics"] {
        assert_eq!(sandbox.json(&[command])["team"], "Roadmap", "{command}");
    }
    let sprint = sandbox.json(&["sprint", "report", "Sprint 2"]);
    assert_eq!(sprint["committed"]["points"], 10);
    assert_eq!(
        sandbox.json(&["sprint", "list"])["sprints"][1]["name"],
        "Sprint 2"
    );
    for (words, key) in [("Ledger", "API-1"), ("Refunds", "WEB-1")] {
        assert_eq!(keys(&sandbox.json(&["search", words])["items"]), [key]);
    }
}

#[test]
fn iterations_points_and_silent_moves_are_derived_from_sync_to_sync() {
    let mut site = with_project();
    site.writes_status_events = false;
    for title in ["Carried", "Taken out", "Grows", "Carried early"] {
        plan(&mut site, title, 3.0);
    }
    site.create("Planned on the day", "ana", hour(EARLIER));
    site.create("Added", "ana", hour(EARLIER)).points(1.0);
    let (github, mut sandbox) = start(site, ON_PROJECT);
    let mut then = |hours: i64, change: &dyn Fn(&mut Site)| {
        github.edit(change);
        set_hour(&mut sandbox, hours + 1);
        sandbox.json(&["standup"]);
    };
    then(-20, &|_| {});
    then(2, &|site| {
        drop(site.issue(5).at(hour(2)).iteration("Sprint 2").points(8.0))
    });
    then(30, &|site| {
        site.issue(3).at(hour(30)).points(5.0).status("In Progress");
        site.issue(6).at(hour(30)).iteration("Sprint 2");
    });
    then(50, &|site| {
        site.issue(3).at(hour(50)).status("Todo");
        site.issue(2).at(hour(50)).no_iteration();
    });
    then(75, &|site| drop(site.issue(3).at(hour(75)).status("Done")));
    // On the last Friday, and on the Monday after.
    then(11 * 24, &|site| {
        drop(site.issue(4).at(hour(11 * 24)).iteration("Sprint 3"))
    });
    then(14 * 24, &|site| {
        drop(site.issue(1).at(hour(14 * 24)).iteration("Sprint 3"))
    });

    for key in ["WEB-1", "WEB-4"] {
        assert_eq!(
            sandbox.fields(key, &["sprints"]),
            json!([["Sprint 2", "Sprint 3"]]),
            "{key}"
        );
    }
    assert_eq!(hours_of(&sandbox, "WEB-3", "state"), [30, 50, 75]);
    assert_eq!(
        changes(&sandbox, "WEB-3", "points"),
        [(30, "points: 3 → 5".to_owned())]
    );
    let sprint = sandbox.json(&["sprint", "report", "Sprint 2"]);
    let points = [
        "committed",
        "committed_done",
        "added",
        "removed",
        "done",
        "carried_over",
    ]
    .map(|name| sprint[name]["points"].clone());
    assert_eq!(
        Value::from_iter(points),
        json!([20, 3, 1, 3, 5, 15]),
        "{sprint}"
    );

    // Reading everything again changes nothing.
    let history = sandbox.json(&["show", "WEB-3"])["history"].take();
    sandbox.write(
        "scrumline.toml",
        format!("{ON_PROJECT}statuses = {{ Old = 'done' }}"),
    );
    github.take_requests();
    assert_eq!(sandbox.json(&["sync"])["updated"], 0);
    assert_eq!(
        (
            read_whole(&github).len(),
            &sandbox.json(&["show", "WEB-3"])["history"]
        ),
        (6, &history)
    );
}

#[test]
fn without_iterations_a_team_of_two_repositories_has_the_projects_name_in_its_title() {
    let mut site = super::repository().with_project(7, "Roadmap");
    site.create("Refunds", "ana", hour(0));
    site.create_in("acme/api", "Ledger", "bo", hour(0));
    let (_github, sandbox) = start(site, &format!("{ON_PROJECT}{API}"));
    let shown = sandbox.run(&["standup"]);
    assert!(shown.stdout.contains("Standup: Roadmap,"), "{shown}");
}

#[test]
fn an_iteration_that_ended_before_the_first_sync_tells_only_what_it_finished() {
    let mut site = with_project();
    site.create("Finished then", "ana", hour(-400))
        .iteration("Sprint 1")
        .points(3.0)
        .at(hour(EARLIER))
        .close();
    site.create("Carried over unseen", "ana", hour(-400))
        .iteration("Sprint 1")
        .points(8.0)
        .at(hour(1))
        .iteration("Sprint 2");
    let (_github, mut sandbox) = start(site, ON_PROJECT);
    let notes = unseen(&report(&sandbox, &[]));
    assert!(
        notes.contains("what left \"Sprint 2\"") && !notes.contains("Sprint 1"),
        "{notes}"
    );
    assert!(
        unseen(&sandbox.json(&["metrics"])).contains("\"Sprint 1\" ended before the first sync")
    );

    let velocity = sandbox.json(&["metrics"])["velocity"].take();
    assert_eq!(
        [
            &velocity["average"],
            &velocity["carry_over"],
            &velocity["sprints"][0]["committed"]
        ],
        [&json!(3.0), &Value::Null, &Value::Null]
    );
    assert_eq!(sandbox.json(&["capacity"])["earlier"], json!([3.0]));
    assert_eq!(sandbox.json(&["backtest"])["skipped"], json!(["Sprint 1"]));
    assert!(
        sandbox
            .json(&["forecast"])
            .to_string()
            .contains("\"earlier_sprints\":0")
    );
    assert!(
        sandbox
            .run(&["sprint", "report", "Sprint 1"])
            .stdout
            .contains("not known")
    );

    set_hour(&mut sandbox, 15 * 24);
    assert_eq!(unseen(&report(&sandbox, &[])), "");
    let later = sandbox.json(&["metrics"])["velocity"].take();
    assert_eq!(
        (
            &later["sprints"][1]["committed"]["points"],
            &later["carry_over"]
        ),
        (&json!(8), &json!(1.0))
    );
    assert_eq!(sandbox.json(&["backtest"])["skipped"], json!(["Sprint 1"]));
}

#[test]
fn events_give_statuses_a_past_and_the_present_value_wins() {
    let mut site = with_project();
    plan(&mut site, "Told", 1.0);
    plan(&mut site, "Reopened", 1.0);
    site.issue(1)
        .by("bo")
        .at(hour(5))
        .status("In Progress")
        .at(hour(9))
        .status("Todo");
    site.issue(2)
        .at(hour(5))
        .status("Done")
        .close()
        .at(hour(9))
        .reopen();
    site.writes_status_events = false;
    site.issue(1).at(hour(30)).status("In Progress");
    let (_github, sandbox) = start(site, ON_PROJECT);

    assert_eq!(
        sorted(&report(&sandbox, &["--at", &hour(6).to_string()])["in_progress"]),
        ["WEB-1"]
    );
    assert_eq!(hours_of(&sandbox, "WEB-1", "state"), [5, 9, 30]);
    assert_eq!(
        sandbox.fields("WEB-2", &["state"]),
        json!(["Todo"]),
        "its card still says Done"
    );
}

#[test]
fn iterations_that_get_new_ids_keep_their_past() {
    let mut site = with_project();
    site.create("Finished", "ana", hour(-400))
        .iteration("Sprint 1")
        .points(3.0)
        .at(hour(EARLIER))
        .close();
    plan(&mut site, "Cleared", 2.0);
    let (github, sandbox) = start(site, ON_PROJECT);
    sandbox.json(&["sync"]);
    github.edit(Site::rewrite_iterations);
    sandbox.json(&["sync"]);
    assert_eq!(sandbox.fields("WEB-1", &["sprints"]), json!([["Sprint 1"]]));
    assert_eq!(report(&sandbox, &[])["health"]["removed_points"], 2);
}

fn with_own_statuses() -> Site {
    let mut site = with_project();
    site.project()
        .statuses
        .extend(["In QA", "🧊 Icebox"].map(str::to_owned));
    plan(&mut site, "Refunds", 3.0);
    site.issue(1).at(hour(NOW - 1)).status("In QA");
    site
}

fn a_status_that_is_not_stock_is_asked_for_once() {
    let (github, sandbox) = start(
        with_own_statuses(),
        &format!("{ON_PROJECT}statuses = {{ icebox = 'proposed' }}"),
    );
    for command in ["standup", "sync"] {
        assert_eq!(sandbox.failure(&[command]), (2, "unknown_status".into()));
    }
    let refusal = sandbox.run(&["sync"]).stderr;
    assert!(
        refusal.contains("--status \"In QA=CATEGORY\"") && !refusal.contains("Icebox"),
        "{refusal}"
    );
    sandbox.json(&["sync", "--status", "in qa=in_progress"]);
    assert_eq!(sorted(&report(&sandbox, &[])["in_progress"]), ["WEB-1"]);

    // A new one stops nothing until it is used, and then the standup still goes out.
    github.edit(|site| site.project().statuses.push("Shipped".to_owned()));
    sandbox.json(&["sync"]);
    github.edit(|site| {
        drop(
            site.issue(1)
                .at(hour(NOW - 1) + jiff::SignedDuration::from_mins(5))
                .status("Shipped"),
        )
    });
    let partial = report(&sandbox, &[]);
    assert!(
        unseen(&partial).contains("Shipped=CATEGORY") && partial["health"]["call"] == "unknown",
        "{partial}"
    );
    assert_eq!(sandbox.failure(&["sync"]), (2, "unknown_status".into()));
    sandbox.json(&["sync", "--status", "Shipped=done"]);
    assert_eq!(sorted(&report(&sandbox, &[])["done"]), ["WEB-1"]);
}

#[test]
#[ignore = "needs util-linux's script"]
fn at_a_terminal_the_question_is_put() {
    let (_github, sandbox) = start(with_own_statuses(), ON_PROJECT);
    let ran = at_terminal(&sandbox, "standup", "2\n1\n");
    assert!(
        ran.status == 0 && ran.stdout.contains("What does the status \"In QA\" mean?"),
        "{ran}"
    );
    assert_eq!(
        sandbox.fields("WEB-1", &["category"]),
        json!(["in_progress"])
    );
    sandbox.json(&["sync"]);
}

#[test]
fn drafts_and_other_repositories_are_not_read_and_answers_say_so() {
    let mut site = with_project();
    plan(&mut site, "Ours", 3.0);
    site.issue(1).at(hour(5)).status("Done");
    site.add_draft("Todo", None, hour(0));
    site.create_in("acme/lib", "Not ours", "ana", hour(0));
    let (github, sandbox) = start(site, ON_PROJECT);
    let first = report(&sandbox, &[]);
    let notes = unseen(&sandbox.json(&["teams"]));
    assert!(
        notes.contains("1 issue (1 open) in acme/lib") && notes.contains("1 draft"),
        "{notes}"
    );
    assert_eq!(
        first["health"]["call"], "on_track",
        "neither is in the sprint"
    );

    github.edit(|site| {
        drop(
            site.issue_in("acme/lib", 1)
                .at(hour(NOW - 1))
                .iteration("Sprint 2"),
        )
    });
    let partial = report(&sandbox, &[]);
    assert!(
        unseen(&partial).contains("acme/lib") && partial["health"]["call"] == "unknown",
        "{partial}"
    );
    github.edit(|site| site.hidden.insert("acme/lib"));
    let hidden = report(&sandbox, &[]);
    assert!(
        unseen(&hidden).contains("1 item that GITHUB_TOKEN may not see")
            && hidden["health"]["call"] == "unknown",
        "{hidden}"
    );
    assert_eq!(read_whole(&github), ["I_0"]);
}

#[test]
fn archived_work_stays_history_and_the_boards_order_is_the_backlogs() {
    let mut site = with_project();
    for title in ["Finished", "Shelved", "Third", "Fourth", "Fifth"] {
        plan(&mut site, title, 1.0);
    }
    site.issue(1).at(hour(NOW - 2)).status("Done").archive();
    site.issue(2).at(hour(5)).archive();
    let (github, sandbox) = start(site, ON_PROJECT);
    let first = report(&sandbox, &[]);
    assert_eq!(
        (keys(&first["done"]), keys(&first["not_started"])),
        (vec!["WEB-1"], vec!["WEB-3", "WEB-4", "WEB-5"])
    );

    github.edit(|site| drop(site.issue(5).rank(0)));
    github.take_requests();
    assert_eq!(
        keys(&report(&sandbox, &[])["not_started"]),
        ["WEB-5", "WEB-3", "WEB-4"]
    );
    assert_eq!(read_whole(&github), ["I_4"]);
}

#[test]
fn a_sub_issue_is_inside_its_parents_estimate_unless_it_is_planned_apart() {
    let mut site = with_project();
    plan(&mut site, "Story", 5.0);
    site.create("Part", "ana", hour(EARLIER))
        .under("#1")
        .iteration("Sprint 2")
        .points(2.0);
    site.create("Tracking", "ana", hour(EARLIER));
    plan(&mut site, "Planned apart", 3.0);
    site.issue(4).under("#3");
    site.create("Epic", "ana", hour(EARLIER))
        .issue_type("Epic")
        .iteration("Sprint 2")
        .points(40.0);
    let (github, sandbox) = start(site, ON_PROJECT);
    sandbox.json(&["sync"]);
    let committed =
        || sandbox.json(&["sprint", "report", "Sprint 2"])["committed"]["points"].take();
    assert_eq!(committed(), 8);
    github.edit(|site| drop(site.issue(1).at(hour(5)).issue_type("Epic")));
    sandbox.json(&["sync"]);
    assert_eq!(committed(), 5);
}

#[test]
fn an_older_enterprise_server_gives_what_it_has() {
    let mut site = with_project();
    site.absent.extend([
        "issueType",
        "parent",
        "subIssues",
        "subIssuesSummary",
        "blockedBy",
        "blocking",
        "issueDependenciesSummary",
    ]);
    site.absent.extend([
        "ParentIssueAddedEvent",
        "BlockedByAddedEvent",
        "ProjectV2ItemStatusChangedEvent",
        "issueFieldValue",
        "archivedStates",
    ]);
    plan(&mut site, "Moving", 3.0);
    plan(&mut site, "Finished", 3.0);
    site.issue(1).at(hour(NOW - 3)).status("In Progress");
    site.issue(2).at(hour(NOW - 3)).status("Done");
    let (github, sandbox) = start(site, ON_PROJECT);
    assert_eq!(sorted(&report(&sandbox, &[])["in_progress"]), ["WEB-1"]);
    assert!(
        sandbox
            .run(&["doctor"])
            .stdout
            .contains("does not tell of issue types, sub-issues, blockers")
    );

    github.edit(|site| drop(site.issue(2).at(hour(NOW - 1)).archive()));
    sandbox.json(&["sync"]);
    github.take_requests();
    assert_eq!(sorted(&report(&sandbox, &[])["done"]), ["WEB-2"]);
    let requests = github.take_requests();
    assert!(
        requests
            .iter()
            .all(|it| !it.body["query"].as_str().unwrap().contains("blockedBy")),
        "what it lacks is remembered"
    );
}

#[test]
fn a_field_that_could_be_the_points_is_not_guessed() {
    let mut site = with_project();
    site.project().number_fields = ["Weight", "Budget"].map(str::to_owned).into();
    plan(&mut site, "Refunds", 3.0);
    let (_github, sandbox) = start(site, ON_PROJECT);
    sandbox.json(&["sync"]);
    assert_eq!(sandbox.fields("WEB-1", &["points"]), json!([null]));
    assert!(sandbox.run(&["doctor"]).stdout.contains("points_field"));
    sandbox.write(
        "scrumline.toml",
        format!("{ON_PROJECT}points_field = 'Size'"),
    );
    assert_eq!(sandbox.failure(&["sync"]), (2, "unknown_field".into()));
    sandbox.write(
        "scrumline.toml",
        format!("{ON_PROJECT}points_field = 'weight'"),
    );
    sandbox.json(&["sync"]);
    assert_eq!(sandbox.fields("WEB-1", &["points"]), json!([3]));
}
