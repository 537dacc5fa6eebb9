//! Sprints, Epics, releases and plans, planned and ended from the pages.

use serde_json::{Value, json};

use super::{between, linked_keys, words};
use crate::both_ways::both_ways;
use crate::decisions::overloaded_team;
use crate::jira_site::signed_in;
use crate::sandbox::{Sandbox, keys};
use crate::served::{Served, field, outcome, project};

both_ways!(a_sprint_is_renamed_and_its_goal_and_dates_change_while_they_can);

/// Sends the form that follows `marker` in a page, with its hidden fields and those that are `typed`.
#[track_caller]
pub fn submit(
    server: &Served,
    token: &str,
    page: &str,
    marker: &str,
    typed: &str,
) -> (u16, String) {
    assert!(page.contains(marker), "no {marker} in {page}");
    let form = between(page, marker, "</form>");
    let hidden = form.split("type=\"hidden\" name=\"").skip(1).map(|rest| {
        let name = rest.split('"').next().unwrap();
        format!("{name}={}&", field(form, name))
    });
    let request = server.post(&words(between(form, "action=\"", "\"")));
    outcome(
        request
            .bearer_auth(token)
            .body(String::from_iter(hidden) + typed),
    )
}

fn sent() -> (u16, String) {
    (303, String::new())
}

fn sprint(sandbox: &Sandbox, place: usize, fields: &[&str]) -> Value {
    let sprints = sandbox.json(&["sprint", "list"]);
    fields
        .iter()
        .map(|name| sprints["sprints"][place][name].clone())
        .collect()
}

fn a_sprint_is_renamed_and_its_goal_and_dates_change_while_they_can() {
    let sandbox = project(None);
    sandbox.json(&[
        "sprint",
        "create",
        "One",
        "--goal",
        "Ship",
        "--start",
        "2027-01-18",
        "--end",
        "2027-01-29",
    ]);
    sandbox.json(&["sprint", "create", "Two"]);
    sandbox.json(&["add", "Work", "--sprint", "One"]);
    assert_eq!(
        sprint(&sandbox, 0, &["start", "end"]),
        json!(["2027-01-18T00:00:00Z", "2027-01-29T23:59:59Z"])
    );
    for (flags, code) in [
        (["--name", "two"], "sprint_exists"),
        (["--name", "all"], "reserved_name"),
        (["--end", "2027-01-17"], "bad_dates"),
    ] {
        assert_eq!(
            sandbox
                .failure(&[&["sprint", "edit", "One"], &flags[..]].concat())
                .1,
            code
        );
    }
    sandbox.json(&[
        "sprint",
        "edit",
        "One",
        "--name",
        "Alpha",
        "--goal",
        "",
        "--end",
        "2027-01-22T17:00:00Z",
    ]);
    assert_eq!(
        sandbox.json(&["show", "APP-1"])["sprints"],
        json!(["Alpha"])
    );

    sandbox.json(&["sprint", "start"]);
    sandbox.json(&["sprint", "edit", "--end", "2027-01-22"]);
    assert_eq!(
        sprint(&sandbox, 0, &["name", "goal", "end"]),
        json!(["Alpha", null, "2027-01-22T17:00:00Z"])
    );
    for flags in [["--start", "2027-01-04"], ["--end", "none"]] {
        assert_eq!(
            sandbox.failure(&[&["sprint", "edit"], &flags[..]].concat()),
            (3, "bad_dates".into())
        );
    }
    sandbox.json(&["sprint", "close"]);
    sandbox.json(&["sprint", "edit", "Alpha", "--goal", "Shipped"]);
    assert_eq!(
        sandbox.failure(&["sprint", "edit", "Alpha", "--end", "2027-03-01"]),
        (3, "bad_dates".into())
    );
}

#[test]
fn a_teams_sprint_is_renamed_in_all_of_its_projects() {
    let sandbox = project(None);
    sandbox.json(&["init", "OPS"]);
    sandbox.write(
        "scrumline.toml",
        "project = 'APP'\n[teams.owl]\nlabels = ['owl']\nprojects = ['APP', 'OPS']",
    );
    sandbox.json(&["sprint", "create", "One", "--team", "owl"]);
    sandbox.json(&[
        "sprint", "edit", "One", "--name", "Alpha", "--goal", "Hoot", "--team", "owl",
    ]);
    let there = sandbox.json(&["sprint", "list", "--project", "OPS"]);
    assert_eq!(
        [&there["sprints"][0]["name"], &there["sprints"][0]["goal"]],
        ["Alpha", "Hoot"]
    );
}

#[test]
fn a_sprint_is_planned_started_and_closed_into_a_new_one_and_has_its_result() {
    let mut sandbox = project(None);
    let token = sandbox.token("ana", "write");
    let server = sandbox.serve();
    let send = |server: &Served, marker: &str, typed: &str| {
        submit(
            server,
            &token,
            &server.page(&token, "/backlog"),
            marker,
            typed,
        )
    };
    assert_eq!(
        send(&server, "id=\"new-sprint\"", "name=Draft&goal=&start=&end="),
        sent()
    );
    assert_eq!(
        send(
            &server,
            "id=\"edit-sprint-1\"",
            "name=Sprint+09&goal=Refunds+work&start=&end=2027-01-22"
        ),
        sent()
    );
    for points in [3, 5] {
        server.call(
            &token,
            "create_item",
            json!({ "title": "Work", "points": points, "sprint": "Sprint 09" }),
        );
    }
    assert_eq!(send(&server, "id=\"start-sprint-1\"", ""), sent());
    for path in ["/", "/backlog", "/sprints", "/sprints/1"] {
        let page = server.page(&token, path);
        assert!(
            page.contains("Refunds work")
                && page.contains("13 Jan to 22 Jan · 7 working days left"),
            "{path}"
        );
    }

    drop(server);
    sandbox.set("SCRUMLINE_NOW", "2027-01-22T09:00:00Z");
    let server = sandbox.serve();
    sandbox.json(&["progress", "APP-1", "--state", "done"]);
    let backlog = server.page(&token, "/backlog");
    assert!(backlog.contains("<option value=\"Sprint 10\">A new sprint"));
    let close = || {
        submit(
            &server,
            &token,
            &backlog,
            "id=\"close-sprint-1\"",
            "to=Sprint+10",
        )
    };
    assert_eq!(close(), sent());
    assert_eq!(close(), (409, "sprint_closed".into()));
    assert_eq!(
        sandbox.json(&["show", "APP-2"])["sprints"],
        json!(["Sprint 09", "Sprint 10"])
    );

    sandbox
        .set("SCRUMLINE_NOW", "2027-01-25T09:00:00Z")
        .json(&["progress", "APP-2", "--state", "done"]);
    let server = sandbox.serve();
    let result = server.page(&token, "/sprints/1?portion=open");
    assert!(
        result.contains("It closed with 3 of 8 points done, and kept 3 of the 8 points"),
        "{result}"
    );
    assert!(between(&result, "id=\"counted-APP-2\"", "</li>").contains("To Do"));
    let past = server.page(&token, "/sprints");
    let report = between(
        between(&past, "id=\"closed\"", "</ol>"),
        "class=\"button\" href=\"",
        "\"",
    );
    assert!(server.page(&token, report).contains("Commitment kept"));
}

#[test]
fn the_backlog_draws_its_lines_where_capacity_does() {
    let jira = overloaded_team().start();
    let sandbox = signed_in(&jira, None);
    sandbox.json(&["sync"]);
    let token = sandbox.token("ana", "read");
    let page = sandbox.serve().page(&token, "/backlog");
    let capacity = sandbox.json(&["capacity"]);
    let next = between(&page, ">Sprint 8</a>", "</section>");
    assert!(
        next.contains("182 points planned") && next.contains("Over capacity"),
        "{next}"
    );
    assert!(next.contains(&format!(
        "usually {} points",
        capacity["p50"].as_f64().unwrap()
    )));
    let below = next
        .split("<li")
        .find(|row| row.contains("cut-line bad"))
        .unwrap();
    assert!(
        below.contains(&format!("href=\"/items/{}\"", keys(&capacity["beyond"])[0])),
        "{below}"
    );
}

#[test]
fn the_timeline_has_the_dates_that_the_commands_quote() {
    let sandbox = Sandbox::new();
    let server = sandbox.serve_with(&["demo", "--serve"]);
    let token = sandbox.token("Ben", "read --demo");
    let page = server.page(&token, "/timeline?team=Checkout");
    let epic = between(&page, "id=\"epic-", "\"");
    for (id, command) in [
        ("release-2.0", &["release", "2.0"][..]),
        (&format!("epic-{epic}"), &["forecast", "--epic", epic]),
    ] {
        let said = sandbox.run(&[&["--demo"], command].concat()).stdout;
        let date = between(&said, "The date to quote is ", ",");
        let row = between(&page, &format!("id=\"{id}\""), "</li>");
        assert!(
            !date.is_empty() && row.contains(&format!("By {date}")),
            "{said} {row}"
        );
    }
}

#[test]
fn an_epic_and_a_release_are_made_and_filled() {
    let sandbox = project(None);
    sandbox.json(&["add", "Loose", "--due", "2027-02-01"]);
    sandbox.json(&["add", "Stray"]);
    let token = sandbox.token("ana", "write");
    let server = sandbox.serve();
    let send = |path: &str, marker: &str, typed: &str| {
        assert_eq!(
            submit(&server, &token, &server.page(&token, path), marker, typed),
            sent()
        );
    };
    let listed = |path: &str| {
        linked_keys(between(
            &server.page(&token, path),
            "id=\"counted\"",
            "</section>",
        ))
        .join(" ")
    };
    send("/timeline", "id=\"new-epic\"", "title=Theme&due=");
    send("/epics/APP-3", "id=\"add-work\"", "title=Child&type=Story");
    send("/epics/APP-3", "id=\"add-existing\"", "keys=APP-2");
    assert_eq!(listed("/epics/APP-3"), "APP-2 APP-4");

    let release = "/release?name=2.0";
    send("/timeline", "id=\"new-release\"", "release=2.0&keys=APP-1");
    send(release, "id=\"add-existing\"", "keys=APP-3");
    send(release, "id=\"add-work\"", "title=Notes&type=Task");
    assert_eq!(listed(release), "APP-1 APP-2 APP-4 APP-5");
    for (typed, due) in [("due=2027-03-01", "2027-03-01"), ("due=", "2027-02-01")] {
        send(release, "id=\"release-date\"", typed);
        assert_eq!(sandbox.json(&["release", "2.0"])["forecast"]["due"], due);
    }
    let page = server.page(&token, release);
    assert_eq!(
        submit(
            &server,
            &token,
            &page,
            "id=\"add-existing\"",
            "keys=APP-404"
        )
        .0,
        404
    );
    let reader = sandbox.token("bo", "read");
    for path in ["/timeline", "/epics/APP-3", release, "/sprints"] {
        assert!(!server.page(&reader, path).contains("/do/"), "{path}");
    }
    assert_eq!(
        outcome(server.get("/epics/APP-1").bearer_auth(&token)).1,
        "not_a_feature"
    );
}

#[test]
fn a_plan_says_what_is_ready_to_close_and_ends_with_its_goal_and_lessons() {
    let sandbox = project(None);
    let token = sandbox.token("ana", "write");
    let robot = sandbox.token("robot", "write --agent");
    let server = sandbox.serve();
    let stories = json!([{ "title": "Ledger", "wave": 1, "tasks": [{ "title": "Post it", "brief": "Post the entry" }] }]);
    server.call(
        &robot,
        "capture_plan",
        json!({ "feature": { "title": "Refunds", "goal": "Money goes back" }, "stories": stories }),
    );
    let plan = || server.page(&token, "/plans/APP-1");
    server.call(
        &robot,
        "report_task",
        json!({ "key": "APP-3", "status": "done" }),
    );
    assert!(!plan().contains("Ready to close"));
    server.call(
        &token,
        "log_review",
        json!({ "key": "APP-3", "verdict": "approved" }),
    );
    assert!(plan().contains("Worked on by robot (agent).") && plan().contains("Reviewed by ana."));
    assert!(
        server
            .page(&token, "/plans")
            .contains("Ready to close: APP-2")
    );

    assert_eq!(
        submit(&server, &token, &plan(), "id=\"closing-APP-2\"", ""),
        sent()
    );
    let typed = "summary=It+does&lessons[]=Test+first,+then+merge&lessons[]=&lessons[]=Ask";
    assert_eq!(
        submit(&server, &token, &plan(), "id=\"finish\"", typed),
        sent()
    );
    let ending = words(between(&plan(), "id=\"ending\"", "</section>")).replace('\n', "");
    assert_eq!(
        ending,
        "GoalMoney goes backResultIt doesLessonsTest first, then mergeAsk"
    );
    assert_eq!(
        sandbox.json(&["plan", "status", "APP-1"])["lessons"],
        json!(["Test first, then merge", "Ask"])
    );
}

#[test]
fn changes_are_shown_for_any_period() {
    let mut sandbox = project(None);
    for (number, day) in [(1, "04"), (2, "06"), (3, "08")] {
        sandbox
            .set("SCRUMLINE_NOW", &format!("2027-01-{day}T15:00:00Z"))
            .json(&["add", "Work"]);
        sandbox.json(&["progress", &format!("APP-{number}"), "--state", "done"]);
    }
    let token = sandbox.token("ana", "read");
    let server = sandbox.serve();
    let finished =
        |query: &str| linked_keys(&server.page(&token, &format!("/changes?{query}"))).join(" ");
    assert_eq!(finished("since=2027-01-05&until=2027-01-06"), "APP-2");
    assert_eq!(finished("since=2027-01-05&until=2027-12-31"), "APP-2 APP-3");
    assert_eq!(
        keys(
            &sandbox.json(&["changes", "--since", "2027-01-01", "--until", "2027-01-05"])["finished"]
        ),
        ["APP-1"]
    );
    assert!(
        server
            .page(&token, "/changes?since=2027-01-07&until=2027-01-05")
            .contains("would end before it begins")
    );
}
