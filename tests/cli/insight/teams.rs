//! Sites where a team is not a project: every figure is a team's own, and an answer says what it cannot see.

use scrumline_standins::jira::{BoardKind, Deployment, Jira, Site};
use serde_json::{Value, json};

use crate::both_ways::both_ways;
use crate::jira_site::{NOW, hour, on_both_deployments, signed_in};
use crate::mcp::Agent;
use crate::sandbox::{Sandbox, keys};

both_ways!(
    a_board_over_two_projects_makes_no_call_until_both_are_named,
    a_release_waits_for_an_epics_child_in_another_project,
    a_fast_and_a_slow_team_each_have_their_own_figures,
    choosing_a_board_counts_at_once,
    a_release_has_one_date_which_waits_for_the_slowest_team,
    a_blocker_is_shown_with_its_owner_and_team,
    the_boards_last_column_is_done,
    someone_elses_failing_board_is_only_a_note,
    added_work_does_not_keep_a_commitment,
    an_epic_is_as_active_as_its_children,
    the_next_sprint_does_not_fill_the_risks,
);

scrumline_standins::on_both_databases!(a_filter_and_columns_and_unseen_work_go_together);

const OLD: i64 = -200 * 24;
const FORTNIGHT: i64 = 14 * 24;

fn running_sprint(site: &mut Site, board: u64, name: &str) -> u64 {
    site.sprint_on(board, name, hour(0), hour(11 * 24 + 8))
}

fn synced(jira: &Jira) -> Sandbox {
    let sandbox = signed_in(jira, None);
    sandbox.json(&["sync"]);
    sandbox
}

/// One field of each row.
fn each(rows: &Value, field: &str) -> Value {
    let rows = rows.as_array().map_or(&[][..], Vec::as_slice);
    rows.iter().map(|row| row[field].clone()).collect()
}

#[track_caller]
fn assert_says(sandbox: &Sandbox, args: &[&str], words: &[&str]) {
    let ran = sandbox.run(args);
    for words in words {
        assert!(ran.stdout.contains(words), "{args:?} lacks {words}:\n{ran}");
    }
}

/// The boards `Fast` and `Slow` in one project. In each of five sprints they finished 84 and 21 of 84 points.
/// Half way through the sixth, each has one story flagged: PAY-11 and PAY-42.
fn two_teams(deployment: Deployment) -> Site {
    let mut site = Site::new(deployment, "PAY");
    site.boards.clear();
    for (name, delivers) in [("Fast", 4), ("Slow", 1)] {
        let label = name.to_lowercase();
        let filter = format!("project = PAY AND labels = {label}");
        let board = site.board_in("PAY", name, BoardKind::Scrum, &filter);
        let running = running_sprint(&mut site, board, &format!("{name} 6"));
        for number in 1..=11 {
            let mut story = site.add(&format!("{name} story {number}"), hour(OLD));
            story.labels(&[&label]).points(8.0).assignee("ana");
            story.sprints(&[running]);
            match number {
                11 => story.at(hour(NOW - 3)).status("In Progress").flagged(true),
                _ if number <= delivers * 2 => story.at(hour(NOW - 5)).status("Done"),
                _ => &mut story,
            };
        }
        for number in 1..=5 {
            let start = (number - 6) * FORTNIGHT;
            let end = hour(start + FORTNIGHT - 1);
            let sprint = site.sprint_on(board, &format!("{name} {number}"), hour(start), end);
            site.close_sprint(sprint, end);
            for place in 0..4 {
                let mut story = site.add("An earlier story", hour(OLD));
                story.labels(&[&label]).points(21.0).sprints(&[sprint]);
                if place < delivers {
                    story.at(hour(start + 2)).status("In Progress");
                    story.at(hour(start + 24 * (place + 1))).status("Done");
                }
            }
        }
    }
    site
}

fn a_board_over_two_projects_makes_no_call_until_both_are_named() {
    on_both_deployments(|deployment| {
        let mut site = Site::new(deployment, "PAY");
        site.boards[0].filter = Some("project in (PAY, API)".to_owned());
        let sprint = running_sprint(&mut site, 1, "Sprint 1");
        let mut done = site.add("Done here", hour(OLD));
        done.points(3.0).sprints(&[sprint]);
        done.at(hour(NOW - 5)).status("Done");
        for _ in 0..3 {
            let mut stuck = site.add_to("API", "A secret title", hour(OLD));
            stuck.points(8.0).sprints(&[sprint]);
            stuck.at(hour(NOW - 5)).status("In Progress").flagged(true);
        }
        let jira = site.start();
        let sandbox = signed_in(&jira, None);

        let report = &sandbox.json(&["standup"])["reports"][0];
        assert_eq!(report["health"]["call"], "unknown");
        let forecast = sandbox.json(&["forecast"]);
        assert_eq!(forecast["sprints"], json!([]));
        assert_eq!(
            each(&forecast["unseen"], "kind"),
            json!(["unnamed_project"])
        );
        for command in [
            "standup", "risks", "changes", "forecast", "metrics", "teams", "doctor",
        ] {
            assert_says(
                &sandbox,
                &[command],
                &["3 items (3 open: ", "in API, which is not read"],
            );
            assert!(!sandbox.run(&[command]).stdout.contains("secret"));
        }
        let checks = &sandbox.json(&["doctor"])["checks"];
        assert!(
            each(checks, "status")
                .as_array()
                .unwrap()
                .contains(&json!("warning"))
        );

        let settings = sandbox.json(&["teams"])["settings"].take();
        let settings = format!("project = \"PAY\"\n{}", settings.as_str().unwrap());
        sandbox.write("scrumline.toml", settings);
        let risks = sandbox.json(&["risks"]);
        assert_eq!(keys(&risks["risks"]), ["API-1", "API-2", "API-3"]);
        assert_eq!(risks["unseen"], Value::Null);
        let report = &sandbox.json(&["standup"])["reports"][0];
        assert_eq!(keys(&report["blockers"]).len(), 3);
        assert_says(&sandbox, &["forecast"], &["3 of 27 points done"]);
    });
}

fn a_release_waits_for_an_epics_child_in_another_project() {
    on_both_deployments(|deployment| {
        let mut site = Site::new(deployment, "PAY");
        site.add("Refunds", hour(OLD)).kind("Epic").release("2.0");
        let mut done = site.add("Done here", hour(OLD));
        done.epic("PAY-1").at(hour(5)).status("Done");
        let mut stuck = site.add_to("API", "Refund endpoint", hour(OLD));
        stuck.epic("PAY-1").release("API 7");
        stuck.at(hour(NOW - 5)).status("In Progress").flagged(true);
        let jira = site.start();
        let sandbox = synced(&jira);

        assert_eq!(sandbox.json(&["release", "2.0"])["ready"], false);
        assert_says(
            &sandbox,
            &["release", "2.0"],
            &["not ready", "Under PAY-1 there is open work (API-1)"],
        );
        assert_says(
            &sandbox,
            &["doctor"],
            &["Under PAY-1 there is open work (API-1)"],
        );
        assert_eq!(sandbox.json(&["risks"])["risks"], json!([]));

        // Through a server, only a person who may approve can start a mirror.
        let started = sandbox
            .local_command(&["sync", "--project", "API"])
            .output();
        assert!(started.unwrap().status.success());
        let release = sandbox.json(&["release", "2.0"]);
        assert_eq!(release["ready"], false);
        assert_eq!(keys(&release["blocked"]), ["API-1"]);
        assert_eq!(release["unseen"], Value::Null);
        let epic = &sandbox.json(&["forecast", "--epic", "PAY-1"])["finish"];
        assert_eq!([&epic["done"], &epic["remaining"]], [1, 1]);
        assert_eq!(sandbox.json(&["risks"])["risks"], json!([]));

        jira.edit(|site| _ = site.issue("API-1").at(hour(NOW - 1)).status("Done"));
        sandbox.json(&["sync", "--project", "API"]);
        assert_eq!(sandbox.json(&["release", "2.0"])["ready"], true);
        assert_says(&sandbox, &["risks"], &["all 2 children are done"]);
    });
}

fn a_fast_and_a_slow_team_each_have_their_own_figures() {
    on_both_deployments(|deployment| {
        let mut site = two_teams(deployment);
        site.add("On nobody's board", hour(OLD));
        let jira = site.start();
        let sandbox = signed_in(&jira, None);

        // The first command of all names a board that is yet to be found.
        for (team, velocity) in [("fast", 84.0), ("SLOW", 21.0)] {
            let metrics = sandbox.json(&["metrics", "--team", team]);
            assert_eq!(metrics["velocity"]["average"], velocity);
            assert_eq!(metrics["unseen"], Value::Null);
        }
        assert_says(&sandbox, &["metrics", "--team", "fast"], &["Fast on "]);
        assert_eq!(sandbox.failure(&["metrics"]), (2, "which_team".to_owned()));
        assert_eq!(
            each(&sandbox.json(&["teams"])["teams"], "name"),
            json!(["Fast", "Slow"])
        );

        let forecast = sandbox.json(&["forecast"]);
        assert_eq!(each(&forecast["sprints"], "team"), json!(["Fast", "Slow"]));
        assert_eq!(
            each(&forecast["sprints"], "usual_share"),
            json!([1.0, 0.25])
        );
        assert_eq!(each(&forecast["unseen"], "kind"), json!(["no_team"]));
        let alone = sandbox.json(&["forecast", "--team", "Slow"]);
        assert_eq!(
            alone["sprints"][0]["probability"],
            forecast["sprints"][1]["probability"]
        );
        assert_says(
            &sandbox,
            &["forecast", "--sprint", "slow 6"],
            &["Slow 6", "Team: Slow"],
        );

        assert_says(
            &sandbox,
            &["risks", "--limit", "99"],
            &["PAY-11 [Fast]", "PAY-42 [Slow]"],
        );
        let blocked = &sandbox.json(&["changes"])["newly_blocked"];
        assert_eq!(each(blocked, "team"), json!(["Fast", "Slow"]));
        let replays = &sandbox.json(&["backtest"])["sprints"];
        assert_eq!(each(replays, "team")[9], "Slow");
        assert_eq!(
            sandbox.json(&["sprint", "report", "Slow 5"])["team"],
            "Slow"
        );

        let mut agent = Agent::start(&sandbox, &["--tools", "delivery"]);
        let both = agent.call("get_delivery_metrics", json!({}));
        assert_eq!(both["velocity"]["average"], Value::Null);
        assert_eq!(each(&both["paces"], "velocity"), json!([84.0, 21.0]));
        let one = agent.call("get_delivery_metrics", json!({"team": "slow"}));
        assert_eq!(one["velocity"]["average"], 21.0);
        assert_eq!(one["blocked"]["top"], json!(["PAY-42"]));
        let nobody = agent.call("get_risks", json!({"team": "Owls"}));
        assert_eq!(nobody["error"]["code"], "unknown_team");
    });
}

fn choosing_a_board_counts_at_once() {
    let mut site = two_teams(Deployment::Cloud);
    site.issue("PAY-42").at(hour(NOW - 1)).release("2.0");
    let jira = site.start();
    let sandbox = synced(&jira);
    for (board, flagged, throughput) in [("Fast", "PAY-11", 28), ("Slow", "PAY-42", 7)] {
        let settings = format!("project = \"PAY\"\n[jira]\nboard = \"{board}\"\n");
        sandbox.write("scrumline.toml", settings);
        assert_eq!(
            keys(&sandbox.json(&["changes"])["newly_blocked"]),
            [flagged]
        );
        let metrics = sandbox.json(&["metrics"]);
        assert_eq!(keys(&metrics["ageing"]), [flagged]);
        let weeks = each(&metrics["throughput"], "items");
        let done = weeks.as_array().unwrap().iter().filter_map(Value::as_u64);
        assert_eq!(done.sum::<u64>(), throughput);
        let date = &sandbox.json(&["release", "2.0"])["forecast"]["quote"]["p85"];
        assert_eq!(date.is_string(), board == "Slow", "the work is Slow's");
    }
}

fn a_release_has_one_date_which_waits_for_the_slowest_team() {
    let mut site = two_teams(Deployment::Cloud);
    for label in ["fast", "slow"] {
        for _ in 0..6 {
            site.add("For the release", hour(OLD))
                .labels(&[label])
                .release("2.0");
        }
    }
    let jira = site.start();
    let sandbox = synced(&jira);
    let release = sandbox.json(&["release", "2.0"]);
    assert_eq!(keys(&release["open"]).len(), 12);
    assert_eq!(each(&release["open"], "team")[11], "Slow");
    let finish = &release["forecast"];
    assert_eq!(each(&finish["teams"], "team"), json!(["Slow", "Fast"]));
    let p85 = |finish: &Value| finish["quote"]["p85"].as_str().unwrap().to_owned();
    assert!(p85(finish) >= p85(&finish["teams"][0]));
    assert!(p85(&finish["teams"][0]) > p85(&finish["teams"][1]));
    for team in ["Fast", "Slow"] {
        assert_eq!(
            sandbox.json(&["release", "2.0", "--team", team])["forecast"],
            *finish
        );
    }

    jira.edit(|site| _ = site.add("Nobody's", hour(NOW - 1)).release("2.0"));
    sandbox.json(&["sync"]);
    let finish = &sandbox.json(&["release", "2.0"])["forecast"];
    assert_eq!(finish["remaining"], 13);
    assert_eq!(
        [&finish["quote"], &finish["undated"]],
        [&Value::Null, &json!("no_team")]
    );
}

fn a_blocker_is_shown_with_its_owner_and_team() {
    on_both_deployments(|deployment| {
        let mut site = two_teams(deployment);
        site.issue("PAY-42").at(hour(NOW - 2)).assignee("ben");
        site.issue("PAY-10")
            .at(hour(NOW - 2))
            .status("In Progress")
            .blocked_by("PAY-42");
        let jira = site.start();
        let sandbox = synced(&jira);
        let blocker = "PAY-42 Slow story 11 (In Progress, Ben, team Slow)";
        assert_says(
            &sandbox,
            &["risks", "--team", "Fast"],
            &[blocker, "Ask the team Slow"],
        );
        assert_says(&sandbox, &["show", "PAY-10"], &[blocker]);
        assert_says(&sandbox, &["risks", "--team", "Slow"], &["holds up PAY-10"]);
        assert_says(
            &sandbox,
            &["teams", "--overview"],
            &["Waits on Slow:", blocker],
        );

        let teams = &sandbox.json(&["teams", "--overview"])["teams"];
        assert_eq!(keys(&teams[0]["waits"][0]["items"]), ["PAY-10"]);
        assert_eq!(teams[1]["waits"], json!([]));
        for (team, name) in teams.as_array().unwrap().iter().zip(["Fast", "Slow"]) {
            let report = &sandbox.json(&["standup", "--team", name])["reports"][0];
            assert_eq!(team["health"], report["health"]);
            assert_eq!(
                team["top_risk"],
                sandbox.json(&["risks", "--team", name])["risks"][0]
            );
        }
    });
}

fn the_boards_last_column_is_done() {
    on_both_deployments(|deployment| {
        let mut site = Site::new(deployment, "PAY");
        site.status("Ready for release", "indeterminate");
        site.boards[0].column("To do", &["To Do"]);
        site.boards[0].column("Doing", &["In Progress"]);
        site.boards[0].column("Done", &["Ready for release", "Done"]);
        let closed = site.sprint("Sprint 1", hour(-FORTNIGHT), hour(-1));
        site.close_sprint(closed, hour(-1));
        let running = running_sprint(&mut site, 1, "Sprint 2");
        for (sprint, start) in [(closed, -FORTNIGHT), (running, 0)] {
            for _ in 0..3 {
                let mut story = site.add("Shipped soon", hour(OLD));
                story.points(3.0).sprints(&[sprint]).release("2.0");
                story.at(hour(start + 1)).status("In Progress");
                story.at(hour(start + 30)).status("Ready for release");
            }
        }
        let jira = site.start();
        let sandbox = signed_in(&jira, None);
        let report = &sandbox.json(&["standup"])["reports"][0];
        assert_eq!(report["health"]["call"], "on_track");
        assert_eq!(report["blockers"], json!([]));
        assert_says(&sandbox, &["forecast"], &["9 of 9 points done"]);
        let metrics = sandbox.json(&["metrics"]);
        assert_eq!(metrics["velocity"]["average"], 9.0);
        assert_eq!(metrics["team"], Value::Null, "one board needs no name");
        assert_eq!(sandbox.json(&["risks"])["risks"], json!([]));
        assert_eq!(sandbox.json(&["release", "2.0"])["ready"], true);
    });
}

fn a_filter_and_columns_and_unseen_work_go_together(postgres: Option<&str>) {
    let mut site = two_teams(Deployment::Cloud);
    site.status("Resolved", "done");
    site.status("Ready for release", "indeterminate");
    let fast = &mut site.boards[0];
    fast.filter = Some("project in (PAY, API) AND labels = fast".to_owned());
    fast.column("Open", &["To Do", "In Progress", "Resolved"]);
    fast.column("Done", &["Ready for release", "Done"]);
    site.issue("PAY-9").at(hour(NOW - 2)).status("Resolved");
    site.issue("PAY-10")
        .at(hour(NOW - 2))
        .status("Ready for release");
    let epic = site
        .add("An Epic", hour(OLD))
        .kind("Epic")
        .labels(&["fast"])
        .key();
    site.add_to("API", "In no sprint", hour(OLD))
        .labels(&["fast"])
        .epic(&epic);
    let jira = site.start();
    let sandbox = signed_in(&jira, postgres);

    let metrics = sandbox.json(&["metrics", "--team", "Fast"]);
    assert_eq!(keys(&metrics["ageing"]), ["PAY-11", "PAY-9"]);
    let forecast = &metrics["burn_ups"][0]["forecast"];
    assert_eq!(forecast["holds"]["done"]["items"], 9);
    let backlog = sandbox.json(&["forecast", "--backlog", "--team", "Fast"]);
    assert_eq!(backlog["finish"]["undated"], "unseen_work");
    let teams = sandbox.json(&["teams"]);
    assert_eq!(each(&teams["unseen"], "project"), json!(["API", "API"]));
}

fn someone_elses_failing_board_is_only_a_note() {
    on_both_deployments(|deployment| {
        let mut site = two_teams(deployment);
        site.boards[1].fails_with = Some(404);
        let jira = site.start();
        let sandbox = signed_in(&jira, None);
        let forecast = sandbox.json(&["forecast", "--team", "Fast"]);
        assert_eq!(each(&forecast["sprints"], "usual_share"), json!([1.0]));
        assert_eq!(
            each(&forecast["unseen"], "kind"),
            json!(["other_failing_board"])
        );
        for command in ["standup", "risks"] {
            assert_says(
                &sandbox,
                &[command, "--team", "Fast"],
                &["\"Slow\" could not be read"],
            );
        }
    });
}

fn added_work_does_not_keep_a_commitment() {
    let mut site = Site::new(Deployment::Cloud, "PAY");
    let sprint = site.sprint("Sprint 1", hour(-FORTNIGHT), hour(-1));
    site.close_sprint(sprint, hour(-1));
    for _ in 0..10 {
        site.add("Committed", hour(OLD))
            .points(3.0)
            .sprints(&[sprint]);
        let mut added = site.add("Added", hour(OLD));
        added.points(3.0).at(hour(-100)).sprints(&[sprint]);
        added.at(hour(-50)).status("Done");
    }
    let jira = site.start();
    let sandbox = synced(&jira);
    let report = sandbox.json(&["sprint", "report"]);
    let metrics = sandbox.json(&["metrics"]);
    for result in [&report, &metrics["velocity"]["sprints"][0]] {
        let points = ["committed", "committed_done", "done"].map(|part| &result[part]["points"]);
        assert_eq!(points, [30, 0, 30]);
    }
    assert_says(&sandbox, &["metrics"], &["0 of 30  30 done in all"]);
    assert_says(
        &sandbox,
        &["sprint", "report"],
        &["kept:** 0 of 30 points", "in all:** 30 points"],
    );
    assert!(!sandbox.run(&["sprint", "report"]).stdout.contains("100%"));
}

fn an_epic_is_as_active_as_its_children() {
    let mut site = Site::new(Deployment::Cloud, "PAY");
    for (epic, moved) in [("PAY-1", NOW - 1), ("PAY-3", 0)] {
        site.add("An Epic", hour(OLD))
            .kind("Epic")
            .at(hour(-30 * 24))
            .status("In Progress");
        site.add("Finished lately", hour(OLD))
            .epic(epic)
            .at(hour(moved))
            .status("Done");
    }
    for epic in ["PAY-1", "PAY-3"] {
        site.add("Still to do", hour(OLD)).epic(epic);
    }
    let jira = site.start();
    let risks = &synced(&jira).json(&["risks"])["risks"];
    assert_eq!(keys(risks), ["PAY-3"]);
    assert_eq!(risks[0]["why"], "no activity for 7d");
}

fn the_next_sprint_does_not_fill_the_risks() {
    let mut site = Site::new(Deployment::Cloud, "PAY");
    let running = running_sprint(&mut site, 1, "Sprint 1");
    let next = site.sprint("Sprint 2", hour(FORTNIGHT), hour(2 * FORTNIGHT));
    site.sprint_mut(next).state = "future";
    let mut silent = site.add("Silent now", hour(OLD));
    silent
        .sprints(&[running])
        .assignee("ana")
        .at(hour(1))
        .status("In Progress");
    for _ in 0..5 {
        site.add("For later", hour(OLD))
            .priority("High")
            .sprints(&[next])
            .blocked_by("PAY-1");
    }
    site.add("Flagged for later", hour(OLD))
        .sprints(&[next])
        .flagged(true);
    let jira = site.start();
    assert_eq!(
        keys(&synced(&jira).json(&["risks"])["risks"]),
        ["PAY-1", "PAY-7"]
    );
}

#[test]
fn what_a_caller_may_not_see_is_unseen_and_pages_name_their_team() {
    let mut site = two_teams(Deployment::Cloud);
    site.boards[0].filter = Some("project in (PAY, API) AND labels = fast".to_owned());
    let mut hidden = site.add_to("API", "A secret title", hour(OLD));
    hidden.labels(&["fast"]).sprints(&[1]);
    let jira = site.start();
    let sandbox = synced(&jira);
    sandbox.json(&["sync", "--project", "API"]);
    let limited = sandbox.token("limited", "read --only PAY");
    let unlimited = sandbox.token("unlimited", "read");
    let server = sandbox.serve();

    let ask = |token: &str| server.call(token, "get_delivery_metrics", json!({"team": "Fast"}));
    assert_ne!(ask(&unlimited)["sprints"][0]["call"], "unknown");
    let partial = ask(&limited);
    assert_eq!(partial["sprints"][0]["call"], "unknown");
    assert_eq!(each(&partial["unseen"], "kind"), json!(["hidden_project"]));

    let today = server.page(&limited, "/?team=Fast");
    assert!(today.contains("Fast") && today.contains("which you may not see"));
    assert!(!today.contains("secret") && !today.contains("On Track"));
    assert!(server.page(&limited, "/?team=Slow").contains("Slow 6"));
}

#[test]
fn local_teams_are_told_by_their_labels() {
    let sandbox = Sandbox::new();
    sandbox.json(&["init", "APP"]);
    let settings =
        "project = \"APP\"\n[teams.red]\nlabels = [\"red\"]\n[teams.blue]\nlabels = [\"Blue\"]\n";
    sandbox.write("scrumline.toml", settings);
    sandbox.json(&["add", "Red Epic", "--type", "Epic", "--label", "red"]);
    sandbox.json(&[
        "add",
        "Under it",
        "--parent",
        "APP-1",
        "--due",
        "2020-01-01",
    ]);
    sandbox.json(&["add", "Blue", "--label", "blue", "--due", "2020-01-01"]);
    assert_eq!(
        keys(&sandbox.json(&["risks", "--team", "red"])["risks"]),
        ["APP-2"]
    );
    assert_eq!(
        each(&sandbox.json(&["risks"])["risks"], "team"),
        json!(["blue", "red"])
    );
    assert_eq!(sandbox.json(&["forecast"])["finish"]["remaining"], 2);
    crate::manual::follow(&sandbox, "teams.md");
}
