//! Pausing, resuming, stopping, retrying and sending back, for a runner beside the store and one that uses a server.

use serde_json::json;

use super::{RUN_ONCE, assert_says, attempts, stuck_shop, untidy_shop, wait_for_note};
use crate::both_ways::{both_ways, on_every_store};
use crate::runner::shop::{APPROVES, Background, Shop, numbers};
use crate::served::{eventually, outcome};

both_ways!(
    a_pause_lets_agents_finish_starts_nothing_and_outlasts_the_runner,
    a_stop_saves_the_work_wraps_and_holds_until_it_is_resumed,
    one_story_is_stopped_and_retried_while_the_others_go_on,
    a_stuck_story_is_retried_once_however_often_that_is_asked,
);
on_every_store!(comments_on_lines_reach_the_item_the_next_developer_and_its_reviewer);

fn flags(shop: &Shop) -> String {
    shop.sandbox.json(&["sprint", "watch"])["sprints"][0]["columns"].to_string()
}

fn a_pause_lets_agents_finish_starts_nothing_and_outlasts_the_runner() {
    let shop = Shop::new(
        r#"touch "$NOTES/began"; until_noted go; echo $KEY > $KEY.txt; done_"#,
        APPROVES,
    );
    shop.configure("runner.developers = 1");
    assert_eq!(
        shop.sandbox.failure(&["sprint", "pause"]),
        (3, "nothing_committed".into())
    );
    shop.stock(2);
    let runner = shop.start(&RUN_ONCE);
    wait_for_note(&shop, "began");
    assert_eq!(
        shop.sandbox.json(&["sprint", "pause"])["order"]["kind"],
        "pause"
    );
    eventually("the runner hears of it", || {
        shop.sandbox.json(&["sprint", "report", "one"])["paused"] == true
    });
    shop.shell("touch notes/go");
    eventually("the story is built", || {
        shop.sandbox.json(&["show", "APP-1"])["state"] == "In Review"
    });

    drop(runner);
    let mut again = shop.sandbox.command(&RUN_ONCE);
    let told = std::fs::File::create(shop.path("told")).unwrap();
    let mut runner = Background(again.stdout(told).spawn().unwrap());
    eventually("it takes the sprint up", || {
        shop.shell("cat told").contains("Sprint one")
    });
    assert!(
        shop.sandbox
            .run(&["sprint", "watch"])
            .stdout
            .contains("paused by")
    );
    assert_eq!(shop.note("runs"), "developer APP-1\n");

    shop.sandbox.json(&["sprint", "resume"]);
    assert!(runner.0.wait().unwrap().success());
    assert_eq!(
        numbers(&shop.sandbox.json(&["sprint", "report"])["merged"]),
        [1, 2]
    );
    shop.assert_sound();
}

fn a_stop_saves_the_work_wraps_and_holds_until_it_is_resumed() {
    let developer = r#"[ $RUN = 1 ] && { echo half > half.txt; touch "$NOTES/began"; hang; }; echo rest > rest.txt; done_"#;
    let shop = Shop::new(developer, APPROVES);
    shop.stock(1);
    let mut runner = shop.start(&["sprint", "run"]);
    wait_for_note(&shop, "began");
    shop.sandbox.json(&["sprint", "stop"]);
    assert_eq!(
        shop.sandbox.json(&["sprint", "pause"])["order"]["kind"],
        "stop"
    );
    assert!(runner.0.wait().unwrap().success());
    assert_eq!(shop.alive(), "");
    let report = shop.sandbox.json(&["sprint", "report"]);
    assert!(
        report["stories"][0]["why"]
            .as_str()
            .unwrap()
            .ends_with("stopped the runner"),
        "{report}"
    );
    assert_eq!(
        shop.sandbox.json(&["sprint", "watch"])["runners"][0]["presence"]["state"],
        "exited"
    );

    assert_eq!(
        shop.sandbox.failure(&RUN_ONCE),
        (3, "runner_stopped".into())
    );
    shop.sandbox.json(&["sprint", "resume"]);
    assert_eq!(numbers(&shop.run()["merged"]), [1]);
    assert!(shop.on_main().contains(&"half.txt".to_owned()));
    assert_eq!(
        shop.sandbox.json(&["sprint", "runs"])["runs"][1]["spilled"],
        1
    );
}

#[test]
fn a_stop_that_is_given_to_a_dead_runner_is_obeyed_by_the_next() {
    let shop = Shop::new(
        r#"echo half > half.txt; touch "$NOTES/began"; hang"#,
        APPROVES,
    );
    shop.stock(1);
    let runner = shop.start(&RUN_ONCE);
    wait_for_note(&shop, "began");
    drop(runner);
    eventually("its agent ends", || shop.alive().is_empty());
    shop.sandbox.json(&["sprint", "stop"]);
    let report = shop.run();
    assert_eq!(
        (&report["phase"], shop.runs_of("developer")),
        (&json!("wrapped"), 1)
    );
    assert_eq!(report["spending"]["bill"]["unpriced_runs"], 1);
    assert_eq!(shop.in_clone("show scrumline/APP-1:half.txt"), "half");
}

fn one_story_is_stopped_and_retried_while_the_others_go_on() {
    let developer = r#"case $KEY-$RUN in
        APP-1-1) echo half > half.txt; touch "$NOTES/began"; hang ;;
        APP-2-1) until_noted go ;;
        esac; echo $KEY > $KEY.txt; done_"#;
    let shop = Shop::new(developer, APPROVES);
    shop.stock(2);
    let mut runner = shop.start(&RUN_ONCE);
    wait_for_note(&shop, "began");
    assert_eq!(
        shop.sandbox.failure(&["sprint", "retry", "APP-1"]),
        (3, "wrong_stage".into())
    );
    shop.sandbox.json(&["sprint", "stop", "APP-1"]);
    eventually("it waits", || flags(&shop).contains("waits for a ruling"));
    let by_an_agent = [
        "sprint", "rule", "APP-1", "--note", "Go on", "--as", "robot",
    ];
    assert_eq!(
        shop.sandbox.failure(&by_an_agent),
        (3, "needs_person".into())
    );

    shop.sandbox.json(&["sprint", "retry", "APP-1"]);
    eventually("it merges", || {
        shop.on_main().contains(&"half.txt".to_owned())
    });
    shop.sandbox.json(&["sprint", "rule", "APP-2", "--drop"]);
    assert!(runner.0.wait().unwrap().success());
    assert_eq!(
        numbers(&shop.sandbox.json(&["sprint", "report"])["merged"]),
        [1]
    );
    shop.assert_sound();
}

#[test]
fn no_agent_undoes_a_stop_before_the_runner_hears_of_it_or_by_lifting_the_flag() {
    let shop = Shop::new(r#"touch "$NOTES/began"; hang"#, APPROVES);
    shop.stock(1);
    let runner = shop.start(&RUN_ONCE);
    wait_for_note(&shop, "began");
    drop(runner);
    eventually("every process ended", || shop.alive().is_empty());
    let sandbox = &shop.sandbox;
    sandbox.json(&["sprint", "stop", "APP-1"]);
    assert_eq!(
        sandbox.failure(&["sprint", "retry", "APP-1", "--as", "robot"]),
        (3, "needs_person".into())
    );

    let later = jiff::Timestamp::now() + jiff::SignedDuration::from_mins(1);
    let mut summary = sandbox.command(&["sprint", "summary"]);
    let summary = summary.env("SCRUMLINE_NOW", later.to_string()).output();
    let summary = sandbox.ran(summary.unwrap());
    assert!(
        summary.stdout.contains("The runner has stopped"),
        "{summary}"
    );

    shop.run();
    sandbox.json(&["edit", "APP-1", "--unflag", "--as", "robot"]);
    shop.add(1);
    sandbox.json(&["sprint", "plan", "--start", "now"]);
    let draft = shop.shell("grep -h '^key' sprints/*.toml");
    assert!(
        draft.contains("APP-2") && !draft.contains("APP-1"),
        "{draft}"
    );
}

/// After its sprint, APP-1 waits for the yes that is proposal 1.
fn shop_that_awaits_a_yes() -> Shop {
    let shop = Shop::new("echo $RUN >> AGENTS.md; done_", APPROVES);
    shop.stock_unscoped(1);
    shop.run();
    shop
}

#[test]
fn a_stop_takes_back_a_yes_that_no_runner_has_heard() {
    let shop = shop_that_awaits_a_yes();
    shop.as_approver(&["approve", "1"]);
    shop.sandbox.json(&["sprint", "stop", "APP-1"]);
    assert_eq!(numbers(&shop.run()["spillover"]), [1]);
    shop.sandbox.json(&["sprint", "retry", "APP-1"]);
    assert_eq!(numbers(&shop.run()["spillover"]), [1]);
    shop.as_approver(&["approve", "2"]);
    assert_eq!(numbers(&shop.run()["merged"]), [1]);
}

#[test]
fn a_note_on_a_story_that_awaits_a_yes_shows_before_a_runner_has_heard() {
    let shop = shop_that_awaits_a_yes();
    let awaits_a_yes = || {
        let report = shop.sandbox.run(&["sprint", "report", "one"]).stdout;
        report.contains("waits for a person's approval")
    };
    assert!(awaits_a_yes());
    shop.sandbox
        .json(&["sprint", "rule", "APP-1", "--note", "Use euros"]);
    assert!(!awaits_a_yes());
    shop.run();
    assert!(shop.note("developer-APP-1-2").contains("Use euros"));
}

#[test]
fn a_rejected_story_is_retried_whether_or_not_a_runner_has_heard() {
    for has_heard in [false, true] {
        let shop = shop_that_awaits_a_yes();
        shop.as_approver(&["reject", "1", "--note", "Too vague"]);
        if has_heard {
            assert_eq!(numbers(&shop.run()["approved"]), [0; 0]);
        }
        let summary = shop.sandbox.run(&["sprint", "summary"]);
        assert!(summary.stdout.contains("sprint retry APP-1"), "{summary}");
        shop.sandbox.json(&["sprint", "retry", "APP-1"]);
        shop.sandbox.json(&["sprint", "go", "--yes"]);
        assert!(shop.note("developer-APP-1-2").contains("Too vague"));
    }
}

#[test]
fn a_story_that_was_dropped_by_mistake_comes_back() {
    let shop = Shop::new(
        r#"[ $RUN = 1 ] && { touch "$NOTES/began"; hang; }; echo 1 > a.txt; done_"#,
        APPROVES,
    );
    shop.stock(1);
    let _runner = shop.start(&["sprint", "run"]);
    wait_for_note(&shop, "began");
    shop.sandbox.json(&["sprint", "rule", "APP-1", "--drop"]);
    eventually("it is flagged", || {
        shop.sandbox.json(&["show", "APP-1"])["flagged"] == true
    });
    shop.sandbox.json(&["sprint", "retry", "APP-1"]);
    eventually("it merges", || shop.on_main().contains(&"a.txt".to_owned()));
}

fn a_stuck_story_is_retried_once_however_often_that_is_asked() {
    let shop = stuck_shop();
    shop.shell("touch notes/mended");
    shop.sandbox.json(&["sprint", "retry", "APP-3"]);
    for key in ["APP-3", "APP-2"] {
        assert_eq!(
            shop.sandbox.failure(&["sprint", "retry", key]),
            (3, "wrong_stage".into())
        );
    }
    assert!(flags(&shop).contains("given another try by"));
    assert_eq!(numbers(&shop.run()["merged"]), [3]);
}

fn comments_on_lines_reach_the_item_the_next_developer_and_its_reviewer(postgres: Option<&str>) {
    let shop = untidy_shop(postgres);
    shop.run();
    let sandbox = &shop.sandbox;
    let send_back = |more: &[&'static str]| [&["sprint", "send-back", "APP-1"], more].concat();
    for (more, code) in [
        (&[][..], "no_note"),
        (&["--line", "AGENTS.md:40", "Where?"], "not_found"),
        (&["--line", "AGENTS.md", "Where?"], "bad_arguments"),
        (
            &["--note", "Old", "--commit", "0000000"],
            "changed_since_shown",
        ),
    ] {
        assert_eq!(sandbox.failure(&send_back(more)).1, code);
    }
    sandbox.json(&send_back(&[
        "--note",
        "Nearly",
        "--line",
        "AGENTS.md:2",
        "Tests must run",
        "--line",
        "src/prices.txt:-31",
        "Why not down?",
    ]));
    assert_eq!(sandbox.json(&["approvals"])["proposals"], json!([]));
    assert_eq!(
        sandbox.failure(&send_back(&["--note", "Again"])).1,
        "wrong_stage"
    );

    let report = shop.run();
    let on_the_item = sandbox.json(&["show", "APP-1"])["comments"].to_string();
    for told in [
        shop.note("developer-APP-1-2"),
        shop.note("reviewer-APP-1-2"),
        on_the_item,
    ] {
        assert_says(
            &told,
            &[
                "Nearly",
                "`AGENTS.md`, line 2",
                "Tests must run",
                "removed line 31",
                "total = round_down(price)",
                "Why not down?",
            ],
        );
    }
    assert_eq!(report["approvals"][0]["id"], 2);
    assert!(!shop.on_main().contains(&"logo.png".to_owned()));
}

#[test]
fn a_person_reviews_in_place_of_an_agent_and_the_check_still_decides() {
    let shop = Shop::new(
        "[ $RUN = 1 ] && echo BROKEN > a.txt || echo mended > a.txt; done_",
        "hang",
    );
    shop.stock(1);
    let _runner = shop.start(&RUN_ONCE);
    let server = shop.sandbox.serve();
    let ana = shop.sandbox.approve_token("ana");
    let work = || server.call(&ana, "get_story_work", json!({"key": "APP-1"}));
    wait_for_note(&shop, "reviewer-APP-1-1");
    let first = json!({"key": "APP-1", "commit": work()["story"]["commit"]});
    let approve = |token: &str| {
        outcome(
            server
                .post("/api/v1/approve_change")
                .bearer_auth(token)
                .json(&first),
        )
    };
    assert_eq!(approve(&shop.sandbox.token("writer", "write")).0, 403);
    // The check may send it back first.
    let _ = approve(&ana);

    eventually("a second commit is in review", || {
        let story = &work()["story"];
        story["commit"] != first["commit"] && story["offers"][0] == "approve_change"
    });
    assert_eq!(approve(&ana).1, "changed_since_shown");
    server.call(
        &ana,
        "approve_change",
        json!({"key": "APP-1", "commit": work()["story"]["commit"]}),
    );
    eventually("it is done", || work()["story"]["standing"] == "done");
    assert_eq!(shop.shell("git -C origin.git show main:a.txt"), "mended");
    assert_says(
        &attempts(&work()).join(", "),
        &["check failed", "check passed"],
    );
}
