//! What is kept of each attempt, and for how long.

use serde_json::json;

use super::{RUN_ONCE, attempts, untidy_shop, wait_for_note};
use crate::both_ways::on_every_store;
use crate::erasure::{TITLE, assert_erased, file, import};
use crate::runner::shop::{APPROVES, Shop};
use crate::sandbox::Sandbox;
use crate::served::eventually;

on_every_store!(every_attempt_is_kept_with_its_report_review_check_and_cost);

fn every_attempt_is_kept_with_its_report_review_check_and_cost(postgres: Option<&str>) {
    let shop = untidy_shop(postgres);
    shop.run();
    shop.shell("rm -r .scrumline/runner/blue/logs");
    let server = shop.sandbox.serve();
    let token = shop.sandbox.token("reader", "read");
    let work = server.call(&token, "get_story_work", json!({"key": "APP-1"}));
    assert_eq!(
        attempts(&work),
        ["developer done", "reviewer approved", "check passed"]
    );
    let [built, reviewed, checked] = [0, 1, 2].map(|place| &work["attempts"][place]);
    assert_eq!(built["report"]["summary"], "Report number 1");
    assert_eq!(built["end"]["spending"]["bill"]["dollars"], 1.25);
    assert_eq!(reviewed["end"]["words"], "Read it all, 1");
    assert_eq!(checked["changes"][0]["commit"], work["story"]["commit"]);

    let read = server.call(
        &token,
        "get_transcript",
        json!({"sprint": "one", "job": built["job"]}),
    );
    let action = json!({"kind": "action", "tool": "Bash", "subject": "make prices", "input": "", "output": "no rule for prices", "has_failed": true});
    assert_eq!(read["entries"][1], action);
    let listed = shop.sandbox.run(&["sprint", "runs"]).stdout;
    assert!(
        listed.contains("at least 1.9 million tokens, at least $1.25"),
        "{listed}"
    );
}

#[test]
fn an_attempt_that_its_runner_did_not_outlive_is_interrupted_and_a_backup_has_it() {
    let shop = Shop::new(
        r#"[ $RUN = 1 ] && { touch "$NOTES/began"; hang; }; echo 1 > a.txt; done_"#,
        APPROVES,
    );
    shop.stock(1);
    let runner = shop.start(&RUN_ONCE);
    wait_for_note(&shop, "began");
    drop(runner);
    eventually("its agent ends", || shop.alive().is_empty());
    shop.run();

    let restored = Sandbox::new();
    restored.write(
        "backup",
        shop.sandbox.command(&["export"]).output().unwrap().stdout,
    );
    restored.json(&["import", "backup"]);
    let work = restored.serve().call(
        &restored.token("reader", "read"),
        "get_story_work",
        json!({"key": "APP-1"}),
    );
    assert_eq!(
        attempts(&work)[..2],
        ["developer interrupted", "developer done"]
    );
    assert_eq!(work["attempts"][1]["has_log"], false);
}

#[test]
fn restricted_text_leaves_attempts_and_comments_on_lines() {
    let quoting = format!(
        r#"git rev-parse HEAD >> "$NOTES/approved"; scrumline review $KEY --approve --note "About {TITLE}""#
    );
    let shop = Shop::new(&format!("echo '{TITLE}' > AGENTS.md; done_"), &quoting);
    shop.configure("project = 'PAY'\nrunner.sprint_length = '10m'");
    import(&shop.sandbox, &file("").replace("Holderzq", ""));
    shop.sandbox.json(&["edit", "PAY-1", "--points", "1"]);
    let planned = shop
        .sandbox
        .json(&["sprint", "plan", "--start", "now", "--count", "1"]);
    shop.sandbox
        .json(&["sprint", "commit", planned["files"][0].as_str().unwrap()]);
    shop.run();
    let token = shop.sandbox.token("ana", "write");
    let work = || {
        shop.sandbox
            .serve()
            .call(&token, "get_story_work", json!({"key": "PAY-1"}))
    };
    let comment =
        json!({"key": "PAY-1", "path": "AGENTS.md", "line": 1, "text": format!("Not {TITLE}")});
    shop.sandbox
        .serve()
        .call(&token, "comment_on_line", comment);
    assert_eq!(
        work()["attempts"][1]["end"]["words"],
        format!("About {TITLE}")
    );

    import(&shop.sandbox, &file("Board"));
    assert!(!work().to_string().contains(TITLE));
    assert_eq!(work()["attempts"][1]["end"]["result"], "approved");
    assert_erased(&shop.sandbox);
}
