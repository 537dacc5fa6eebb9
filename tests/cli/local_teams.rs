//! Several teams in local projects: each has its own work and its own sprints.

use scrumline_core::SprintId;
use scrumline_core::team::{Board, BoardId, Members};
use scrumline_standins::jira::Deployment;
use scrumline_store::boards;
use serde_json::{Value, json};

use crate::both_ways::on_every_store;
use crate::jira_site;
use crate::sandbox::{Sandbox, keys};

on_every_store!(
    the_backlog_is_the_named_teams,
    two_teams_run_their_own_sprints_at_once,
    one_sprint_holds_a_teams_work_from_two_projects,
    a_name_that_no_team_has_is_refused,
    a_mirrors_backlog_is_its_boards,
);

/// APP-1 to APP-3 are blue's, by a label or a parent. APP-4 is red's, and APP-5 nobody's.
fn blue_and_red(postgres: Option<&str>) -> Sandbox {
    let sandbox = Sandbox::on(postgres);
    sandbox.json(&["init", "APP"]);
    sandbox.write(
        "scrumline.toml",
        "project = 'APP'\nteams.blue.labels = ['web', 'mobile']\nteams.red.labels = ['api']\n",
    );
    for args in [
        &["Refund flow", "--type", "Feature", "--label", "Mobile"][..],
        &[
            "Refund screen",
            "--parent",
            "APP-1",
            "--points",
            "3",
            "--team",
            "blue",
        ],
        &["Refund mail", "--points", "2", "--team", "BLUE"],
        &["Refund ledger", "--points", "8", "--team", "red"],
        &["Refund policy"],
    ] {
        sandbox.json(&[&["add"], args].concat());
    }
    sandbox
}

#[track_caller]
fn found(sandbox: &Sandbox, command: &str) -> String {
    let answer = run(sandbox, command);
    let mut found = keys(&answer["items"]);
    found.sort_unstable();
    found.join(" ")
}

#[track_caller]
fn run(sandbox: &Sandbox, command: &str) -> Value {
    sandbox.json(&Vec::from_iter(command.split(' ')))
}

fn the_backlog_is_the_named_teams(postgres: Option<&str>) {
    let sandbox = blue_and_red(postgres);
    let labels = |key| sandbox.fields(key, &["labels"])[0].clone();
    assert_eq!(
        [labels("APP-2"), labels("APP-3")],
        [Value::Null, json!(["web"])]
    );
    assert_eq!(found(&sandbox, "list"), "APP-1 APP-2 APP-3 APP-4 APP-5");
    assert_eq!(found(&sandbox, "list --team blue"), "APP-1 APP-2 APP-3");
    assert_eq!(found(&sandbox, "ready --team blue"), "APP-2 APP-3");
    assert_eq!(found(&sandbox, "search refund --team red"), "APP-4");
    assert_eq!(found(&sandbox, "search APP-2 --team red"), "");

    assert_eq!(
        run(&sandbox, "pick-up --team red --as robot")["key"],
        "APP-4"
    );
    assert_eq!(
        sandbox
            .failure(&["pick-up", "--team", "red", "--as", "other"])
            .1,
        "nothing_ready"
    );
    // What it holds for one team does not keep it from another's work.
    assert_eq!(
        run(&sandbox, "pick-up --team blue --as robot")["key"],
        "APP-2"
    );

    sandbox.json(&["impediment", "APP-4", "Which ledger?", "--as", "robot"]);
    let questions = |team| {
        run(&sandbox, &format!("sprint impediments --team {team}"))["impediments"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!([questions("red"), questions("blue")], [1, 0]);

    let token = sandbox.token("ben", "read");
    let board = sandbox
        .serve()
        .call(&token, "get_board?team=red", json!({}))
        .to_string();
    assert!(
        board.contains("APP-4") && !board.contains("APP-2") && !board.contains("APP-5"),
        "{board}"
    );
}

fn two_teams_run_their_own_sprints_at_once(postgres: Option<&str>) {
    let mut sandbox = blue_and_red(postgres);
    for (team, key) in [("blue", "APP-2"), ("red", "APP-4")] {
        assert_eq!(
            run(&sandbox, &format!("sprint create One --team {team}"))["team"],
            team
        );
        run(&sandbox, &format!("sprint create Two --team {team}"));
        run(&sandbox, &format!("sprint add {key} --team {team}"));
        run(&sandbox, &format!("sprint start --team {team}"));
    }
    for (refused, code) in [
        ("sprint create One --team red", "sprint_exists"),
        ("sprint create One", "sprint_exists"),
        ("sprint start --team red", "sprint_running"),
        ("sprint close", "which_team"),
        ("sprint add APP-5 --sprint One", "which_team"),
    ] {
        assert_eq!(
            sandbox.failure(&Vec::from_iter(refused.split(' '))).1,
            code,
            "{refused}"
        );
    }
    run(&sandbox, "sprint add APP-5 --team red");
    assert_eq!(found(&sandbox, "ready --team red"), "APP-4 APP-5");
    assert_eq!(found(&sandbox, "list --team blue --sprint One"), "APP-2");
    assert_eq!(
        run(&sandbox, "sprint list --team blue")["sprints"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert!(
        sandbox
            .run(&["sprint", "list"])
            .stdout
            .contains("One (red)")
    );

    sandbox.set("SCRUMLINE_NOW", "2027-01-14T09:00:00Z");
    run(&sandbox, "progress APP-2 --state done");
    run(&sandbox, "progress APP-4 --state done");
    sandbox.set("SCRUMLINE_NOW", "2027-01-15T09:00:00Z");
    let closed = run(&sandbox, "sprint close --team red");
    assert_eq!(
        [&closed["carried_over"], &closed["to"]],
        [&json!(["APP-5"]), &json!("Two")]
    );
    assert_eq!(found(&sandbox, "list --team red --sprint Two"), "APP-5");
    // Only one is running now.
    assert_eq!(run(&sandbox, "sprint close")["team"], "blue");
    sandbox.set("SCRUMLINE_NOW", "2027-01-16T09:00:00Z");
    for (team, done) in [("blue", 3.0), ("red", 8.0)] {
        let metrics = run(&sandbox, &format!("metrics --team {team}"));
        let sprints = metrics["velocity"]["sprints"].as_array().unwrap();
        assert_eq!(
            Vec::from_iter(
                sprints
                    .iter()
                    .map(|sprint| sprint["done"]["points"].as_f64())
            ),
            [Some(done)],
            "{metrics}"
        );
    }
}

#[test]
fn the_pages_tell_teams_sprints_apart_and_lose_no_work_between_them() {
    let sandbox = blue_and_red(None);
    run(&sandbox, "add Shared --label web --label api");
    for (team, keys) in [("blue", "APP-2"), ("red", "APP-4 APP-6")] {
        run(&sandbox, &format!("sprint create One --team {team}"));
        run(&sandbox, &format!("sprint add {keys} --team {team}"));
        run(&sandbox, &format!("sprint start --team {team}"));
    }
    let token = sandbox.token("ana", "write");
    let server = sandbox.serve();
    let cards = |address: &str| {
        let page = server.page(&token, address);
        let has_card = |number: &u32| page.contains(&format!("<li id=\"APP-{number}\""));
        Vec::from_iter((1..=6).filter(has_card))
    };
    for page in ["/board", "/items"] {
        assert_eq!(cards(&format!("{page}?project=APP&sprint=One")), [2, 4, 6]);
        assert_eq!(cards(&format!("{page}?project=APP&sprint=id:2")), [4, 6]);
        assert_eq!(cards(&format!("{page}?team=blue&sprint=One")), [2]);
        assert_eq!(cards(&format!("{page}?team=blue&sprint=id:2")), [6]);
    }
    let whole = server.page(&token, "/board?project=APP");
    assert!(whole.contains("One (blue)") && whole.contains("One (red)"));

    assert_eq!(cards("/backlog?team=blue"), [1, 2, 3, 6]);
    let tells_of_another = |team| {
        let page = server.page(&token, &format!("/backlog?team={team}"));
        page.contains("in another team")
    };
    assert!(tells_of_another("blue") && !tells_of_another("red"));
}

fn one_sprint_holds_a_teams_work_from_two_projects(postgres: Option<&str>) {
    let mut sandbox = Sandbox::on(postgres);
    run(&sandbox, "init WEB");
    run(&sandbox, "init API");
    sandbox.write("scrumline.toml", "project = 'WEB'\nteams.blue = { projects = ['WEB', 'API'], labels = ['blue'] }\nteams.red.projects = ['API']\n");
    run(&sandbox, "sprint create Older --team red");
    run(&sandbox, "add Page --points 1 --team blue");
    run(&sandbox, "add Route --points 5 --team blue --project API");
    run(
        &sandbox,
        "add Other --points 8 --project API --sprint Older",
    );
    assert_eq!(found(&sandbox, "ready --team blue"), "API-1 WEB-1");
    assert_eq!(found(&sandbox, "list --team blue --project API"), "API-1");

    run(&sandbox, "sprint create One --team blue");
    run(&sandbox, "sprint add WEB-1 API-1 --team blue");
    run(&sandbox, "sprint start --team blue");
    sandbox.set("SCRUMLINE_NOW", "2027-01-14T09:00:00Z");
    run(&sandbox, "progress WEB-1 --state done");
    assert_eq!(run(&sandbox, "pick-up --team blue")["key"], "API-1");
    let report = &run(&sandbox, "standup --team blue")["reports"][0];
    assert_eq!(keys(&report["in_progress"]), ["API-1"], "{report}");

    let limited = sandbox.token("ben", "write --only WEB");
    let server = sandbox.serve();
    let ben = Sandbox::connected_to(&server.url, &limited);
    let report = &run(&ben, "standup --team blue")["reports"][0];
    assert_eq!(report["health"]["call"], "unknown", "{report}");
    assert_eq!(
        ben.failure(&["sprint", "close", "--team", "blue"]).1,
        "out_of_sight"
    );

    assert_eq!(
        run(&sandbox, "sprint close --team blue")["carried_over"],
        json!(["API-1"])
    );
    assert_eq!(
        run(&sandbox, "sprint list --team blue --project API")["sprints"][0]["state"],
        "closed"
    );
}

fn a_name_that_no_team_has_is_refused(postgres: Option<&str>) {
    let sandbox = blue_and_red(postgres);
    for command in [
        "list",
        "ready",
        "pick-up",
        "add Work",
        "search refund",
        "show APP-1",
        "approvals",
        "sprint create One",
        "sprint list",
        "standup",
        "risks",
    ] {
        let args = Vec::from_iter(command.split(' ').chain(["--team", "bleu"]));
        assert_eq!(
            sandbox.failure(&args),
            (2, "unknown_team".into()),
            "{command}"
        );
    }
}

fn a_mirrors_backlog_is_its_boards(postgres: Option<&str>) {
    let jira = jira_site::team(Deployment::Cloud).start();
    let sandbox = jira_site::signed_in(&jira, postgres);
    run(&sandbox, "sync");
    let board = Board {
        id: BoardId(900),
        name: "Falcon".to_owned(),
        project: "PAY".parse().unwrap(),
        is_own: true,
        is_standalone: false,
        may_be_own_in: Default::default(),
        projects: ["PAY".parse().unwrap()].into(),
        members: Members::Listed,
        sprints: Some([SprintId(2)].into()),
        columns: Vec::new(),
        trouble: None,
    };
    let members = ["PAY-3", "PAY-10", "PAY-14"]
        .map(|key| key.parse().unwrap())
        .into();
    let mut store = sandbox.workspace().unwrap().open_store().unwrap();
    store
        .write(|tx| {
            boards::put(tx, &board).and_then(|()| boards::set_members(tx, board.id, &members))
        })
        .unwrap();

    assert_eq!(found(&sandbox, "list --team falcon"), "PAY-10 PAY-14 PAY-3");
    assert_eq!(found(&sandbox, "search moving --team falcon"), "PAY-3");
    assert_eq!(found(&sandbox, "search silent --team falcon"), "");
    assert_eq!(
        run(&sandbox, "sprint list --team falcon")["sprints"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert_eq!(
        sandbox.failure(&["pick-up", "--team", "falcon"]).1,
        "mirrored"
    );
}

#[test]
fn what_a_teams_own_rules_offer_it_can_take() {
    let sandbox = Sandbox::new();
    sandbox.json(&["init", "APP"]);
    let settings = "project = 'APP'\n[teams.blue]\nlabels = ['web']\nblockers.links = []\n";
    sandbox.write("scrumline.toml", settings);
    run(&sandbox, "add First");
    run(&sandbox, "add Second --blocked-by APP-1 --team blue");
    assert_eq!(found(&sandbox, "ready --team blue"), "APP-2");
    assert_eq!(
        run(&sandbox, "pick-up --team blue --as robot")["key"],
        "APP-2"
    );
}
