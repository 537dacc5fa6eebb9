//! Reports and retrospectives, over several sprints.

use scrumline_standins::chat::{ChatServer, Kind};

use super::shop::{APPROVES, Shop, WRITES_ITS_FILE};
use crate::sandbox::keys;
use crate::served::eventually;

crate::both_ways::both_ways!(
    a_repeated_finding_becomes_one_item_and_a_fix_is_measured,
    the_runner_stops_after_three_sprints_without_a_merge_and_posts_each_report,
    the_live_page_shows_the_columns_and_keeps_logs_as_text,
);

fn a_repeated_finding_becomes_one_item_and_a_fix_is_measured() {
    let shop = Shop::new(
        &format!("[ $RUN != 1 ] || [ $KEY = APP-4 ] || exit 1; {WRITES_ITS_FILE}"),
        APPROVES,
    );
    shop.add(4);
    let sprint = |number: u32| {
        shop.commit(&format!("s{number}"), 600, &[(number, "")]);
        shop.run()["findings"][0].clone()
    };
    assert!(sprint(1)["ending"]["reason"].is_string());
    assert_eq!(
        [sprint(2), sprint(3)].map(|finding| finding["ending"]["item"].clone()),
        ["APP-5", "APP-5"]
    );
    assert_eq!(
        keys(&shop.sandbox.json(&["list"])["items"]),
        ["APP-4", "APP-5"]
    );

    let fix = |metric| {
        [
            "sprint",
            "retro",
            "crashes",
            "--fix",
            "More memory",
            "--metric",
            metric,
        ]
    };
    assert_eq!(
        shop.sandbox.failure(&fix("happiness")),
        (2, "unknown_metric".into())
    );
    shop.sandbox.json(&fix("crashes"));
    shop.shell("cd person; git pull -q; git revert --no-edit -m 1 HEAD; git push -q");
    assert_eq!(sprint(4)["moved"]["verdict"], "better");
    assert_eq!(
        keys(&shop.sandbox.json(&["sprint", "report", "s3"])["reverts"]),
        ["APP-3"]
    );
}

fn the_runner_stops_after_three_sprints_without_a_merge_and_posts_each_report() {
    let mut shop = Shop::new("done_", APPROVES);
    let chat = ChatServer::start(Kind::SlackWebhook);
    shop.sandbox.set("SLACK_WEBHOOK_URL", &chat.url());
    shop.configure("runner.post = true\nrunner.retries = 0");
    shop.add(4);
    for number in 1..=4 {
        shop.commit(
            &format!("s{number}"),
            2 + 2 * i64::from(number),
            &[(number, "")],
        );
    }
    let summary = shop.sandbox.json(&["sprint", "run"]);
    assert_eq!(
        (
            summary["sprints"].as_array().unwrap().len(),
            &summary["stopped"]
        ),
        (3, &"Nothing has merged in 3 sprints".into())
    );
    assert_eq!(
        summary["sprints"][0]["impediments"]
            .to_string()
            .matches("out_of_work")
            .count(),
        1
    );
    // A report for each, and one summary.
    assert_eq!(chat.requests().len(), 4);
}

#[test]
#[ignore = "slow"]
fn the_demo_plays_a_sprint() {
    let shop = Shop::new("", "");
    let report = &shop.sandbox.json(&["demo", "--sprint"])["sprints"][0];
    assert_eq!(
        (keys(&report["approvals"]), &report["merged"]["points"]),
        (vec!["SHOP-5"], &13.into())
    );
}

fn the_live_page_shows_the_columns_and_keeps_logs_as_text() {
    let shop = Shop::new(
        r#"echo '{"type":"item.started","item":{"id":"1","type":"command_execution","command":"<b>busy</b>","status":"in_progress"}}'; hang"#,
        APPROVES,
    );
    shop.configure("runner.developers = 1");
    shop.stock(2);
    let token = shop.sandbox.token("ana", "read");
    let served = shop.sandbox.serve();
    assert!(served.page(&token, "/sprint").contains("<h2>Next</h2>"));
    let _runner = shop.start(&["sprint", "run"]);
    eventually("the log was shown", || {
        served
            .page(&token, "/sprint")
            .contains("&lt;b&gt;busy&lt;/b&gt;")
    });
    let page = served.page(&token, "/sprint");
    let columns = &page[page.find("class=\"stages\"").unwrap()..];
    let places = [
        "<h2>Ready<",
        "/items/APP-2",
        "<h2>Build<",
        "/items/APP-1",
        "<h2>Review<",
        "Burn-up",
    ]
    .map(|part| columns.find(part).unwrap());
    assert!(places.is_sorted(), "{columns}");
    assert!(!page.contains("item.started"), "{page}");
}
