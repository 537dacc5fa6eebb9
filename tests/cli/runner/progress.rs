//! Work is neither lost nor left out: when it is done early, when credit runs out, and when it comes from a plan.

use serde_json::json;

use super::shop::{APPROVES, Shop, WRITES_ITS_FILE, numbers};

crate::both_ways::both_ways!(
    work_that_is_done_ahead_lowers_no_commitment,
    a_plan_with_points_on_its_stories_is_planned,
    marking_unmerged_work_done_warns_first,
);

fn work_that_is_done_ahead_lowers_no_commitment() {
    let shop = Shop::new(WRITES_ITS_FILE, APPROVES);
    shop.add(3);
    for (name, stories) in [
        ("one", &[(1, ""), (2, "overflow")][..]),
        ("two", &[(2, "")][..]),
    ] {
        let backlog = shop.backlog(name, 600, stories);
        let file = format!("{name}.toml");
        shop.sandbox
            .write(&file, backlog.replace("points = 1", "points = 8"));
        shop.sandbox.json(&["sprint", "commit", &file]);
    }
    let first = shop.run();
    assert_eq!(numbers(&first["merged"]), [1, 2]);
    let second = shop.run();
    assert_eq!(second["name"], "two");
    assert!(numbers(&second["merged"]).is_empty());
    assert_eq!(second["velocity"], 16);
    assert_eq!(shop.sandbox.json(&["sprint", "plan"])["capacity"], 16);
}

#[test]
fn an_agent_that_is_signed_out_or_unpaid_stops_the_runner_and_costs_no_retry() {
    let developer = format!(
        r#"[ ! -e "$NOTES/failure" ] || {{ cat "$NOTES/failure"; exit 1; }}; {WRITES_ITS_FILE}"#
    );
    for (said, cause) in [
        ("Your access token could not be refreshed", "not signed in"),
        ("Your workspace is out of credits", "out of credit,"),
    ] {
        let shop = Shop::new(&developer, APPROVES);
        shop.configure(
            "runner.developers = 1\nrunner.retries = 0\nrunner.agents.developer.output = 'codex'",
        );
        let failure = json!({"type": "turn.failed", "error": {"message": said}});
        shop.sandbox.write("notes/failure", format!("{failure}\n"));
        shop.stock(2);
        let ran = shop.sandbox.run(&["sprint", "run", "--once"]);
        assert_eq!(ran.status, 1, "{ran}");
        assert!(
            [said, cause, "The developer ("]
                .iter()
                .all(|it| ran.stderr.contains(it)),
            "{ran}"
        );
        assert_eq!(shop.runs_of("developer"), 1);

        shop.shell("rm notes/failure");
        shop.commit("two", 600, &[(2, "")]);
        assert_eq!(numbers(&shop.run()["merged"]), [1, 2]);
    }
}

fn a_plan_with_points_on_its_stories_is_planned() {
    let shop = Shop::new(WRITES_ITS_FILE, APPROVES);
    let story = |wave: u32| {
        let task = json!({"title": format!("Task {wave}"), "brief": "Do it"});
        json!({"title": format!("Wave {wave}"), "wave": wave, "points": 3, "tasks": [task]})
    };
    let plan = json!({
        "feature": {"title": "F", "goal": "G"},
        "common_brief": "Common",
        "stories": [story(1), story(2), story(3)],
    });
    shop.sandbox.write("plan.json", plan.to_string());
    shop.sandbox.json(&["plan", "capture", "plan.json"]);
    // The Stories are 2, 4 and 6. A Task with a size of its own is planned in its Story's place.
    shop.sandbox.json(&["edit", "APP-5", "--points", "2"]);
    let planned = shop.sandbox.json(&["sprint", "plan", "--start", "now"]);
    assert_eq!(numbers(&planned["drafts"][0]["stories"]), [2, 5, 6]);
    let unready = planned["unready"].as_array().unwrap();
    assert!(unready.iter().all(|it| it["needs"].is_null()), "{planned}");

    shop.sandbox
        .json(&["sprint", "commit", planned["files"][0].as_str().unwrap()]);
    assert_eq!(numbers(&shop.run()["merged"]), [2, 5, 6]);
}

fn marking_unmerged_work_done_warns_first() {
    let shop = Shop::new("echo more >> AGENTS.md; done_", APPROVES);
    shop.stock_unscoped(1);
    assert_eq!(numbers(&shop.run()["spillover"]), [1]);
    for command in ["progress", "edit"] {
        assert_eq!(
            shop.sandbox.failure(&[command, "APP-1", "--state", "done"]),
            (3, "unmerged".into())
        );
    }
    let anyway = ["edit", "APP-1", "--assignee", "me", "--state", "done"];
    let warned = shop.sandbox.run(&["progress", "APP-1", "--state", "done"]);
    assert!(warned.stderr.contains(&anyway.join(" ")), "{warned}");
    shop.sandbox.json(&anyway);
    assert_eq!(shop.sandbox.json(&["show", "APP-1"])["category"], "done");
}
