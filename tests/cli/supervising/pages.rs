//! The pages about agents' work, as they are served.

use std::time::Duration;

use serde_json::json;

use super::{RUN_ONCE, assert_says, stuck_shop, text_of, untidy_shop, wait_for_note};
use crate::runner::shop::{APPROVES, Shop, WRITES_ITS_FILE, numbers};
use crate::served::{eventually, outcome, project};

/// The tag that opens a file's part of a diff, and all of that part.
fn part_of<'a>(page: &'a str, path: &str) -> &'a str {
    let mut parts = page.split("<details class=\"file\"").skip(1);
    let found = parts.find(|part| part.split("</summary>").next().unwrap().contains(path));
    found.unwrap_or_else(|| panic!("no {path}"))
}

fn is_open(part: &str) -> bool {
    part.split('>').next().unwrap().contains("open")
}

#[test]
fn a_merge_proposal_shows_why_the_evidence_and_every_file() {
    let shop = untidy_shop(None);
    shop.run();
    let server = shop.sandbox.serve();
    let ana = shop.sandbox.approve_token("ana");
    for path in ["/approvals", "/approvals/1"] {
        let text = text_of(&server, &ana, path);
        assert_says(
            &text,
            &[
                "governs the agents",
                "Report number 1",
                "Half goes to even",
                "Read it all, 1",
                "Passed",
            ],
        );
        assert_says(
            &text,
            &[
                "AGENTS.md",
                "guide.txt → docs/the guide né.txt",
                "logo.png",
                "yarn.lock",
                "8 files",
            ],
        );
        assert!(!text.contains("sprint diff"), "{text}");
    }
    let page = server.page(&ana, "/approvals/1");
    assert_says(
        part_of(&page, "AGENTS.md"),
        &["Needs a yes", "Never run &lt;b&gt;tests", r"\u{202e}"],
    );
    assert_says(
        part_of(&page, "src/prices.txt"),
        &[
            "-old-31",
            "-new-31",
            "<mark>down</mark>",
            "<mark>even</mark>",
        ],
    );
    assert_says(part_of(&page, "logo.png"), &["binary", "It is not text"]);
    for (path, why) in [
        ("yarn.lock", "generated"),
        ("made.txt", "generated"),
        ("shared.txt", "deleted"),
    ] {
        assert!(
            !is_open(part_of(&page, path)) && part_of(&page, path).contains(why),
            "{path}"
        );
    }
    assert!(is_open(part_of(&page, "AGENTS.md")));

    assert_says(
        part_of(&page, "data.txt"),
        &["large", "Show its 7000 lines", "file=1"],
    );
    let lines_from =
        |from: usize| server.page(&ana, &format!("/items/APP-1/change?file=1&from={from}"));
    let shown: usize = [0, 3000, 6000]
        .map(|from| lines_from(from).matches("<ins>").count())
        .iter()
        .sum();
    assert_eq!(shown, 7000);

    let read_only = server.page(&shop.sandbox.token("bo", "read"), "/approvals/1");
    assert!(
        read_only.contains("Never run") && !read_only.contains("/do/"),
        "{read_only:.3000}"
    );
    for missing in [
        "/items/APP-1/change?commit=ffff",
        "/items/APP-9/change",
        "/runs/none",
        "/runs/one/99",
    ] {
        assert!(
            (400..500).contains(&outcome(server.get(missing).bearer_auth(&ana)).0),
            "{missing}"
        );
    }
}

#[test]
fn a_failing_check_is_shown_before_anyone_says_yes() {
    let shop = Shop::new("echo new > AGENTS.md; echo BROKEN > a.txt; done_", APPROVES);
    shop.stock_unscoped(1);
    shop.run();
    let text = text_of(
        &shop.sandbox.serve(),
        &shop.sandbox.approve_token("ana"),
        "/approvals/1",
    );
    assert_says(&text, &["Failed", "a.txt:BROKEN", "Read the whole log"]);
    assert!(!text.contains("sprint log"), "{text}");
}

#[test]
fn a_yes_that_is_given_while_the_runner_is_off_says_what_to_do() {
    let shop = untidy_shop(None);
    shop.run();
    let server = shop.sandbox.serve();
    let ana = shop.sandbox.approve_token("ana");
    server.call(&ana, "approve_proposal", json!({"id": 1}));
    let send_back = server.post("/api/v1/send_back").bearer_auth(&ana);
    assert_eq!(
        outcome(send_back.json(&json!({"key": "APP-1", "note": "Too late"}))).1,
        "wrong_stage"
    );
    for path in [
        "/sprint",
        "/approvals/1",
        "/items/APP-1",
        "/approvals?kept=1",
    ] {
        assert_says(
            &text_of(&server, &ana, path),
            &["The runner is not running", "scrumline sprint run"],
        );
    }
    for path in ["/sprint", "/approvals/1", "/items/APP-1", "/runs/one"] {
        let text = text_of(&server, &ana, path);
        assert_says(&text, &["Approved by ana, not merged yet"]);
        assert!(
            !text.contains("aits for a person's approval"),
            "{path}: {text}"
        );
    }
    assert_eq!(numbers(&shop.run()["merged"]), [1]);
    assert_says(
        &text_of(&server, &ana, "/runs/one"),
        &["merged in a later sprint"],
    );
}

#[test]
fn a_killed_runner_is_said_to_have_stopped_and_nothing_counts_on() {
    let mut shop = Shop::new(r#"touch "$NOTES/began"; hang"#, APPROVES);
    shop.stock(1);
    let ana = shop.sandbox.approve_token("ana");
    let runner = shop.start(&RUN_ONCE);
    wait_for_note(&shop, "began");
    let server = shop.sandbox.serve();
    assert_says(
        &text_of(&server, &ana, "/sprint"),
        &["The runner is running", "Developer of APP-1", "Pause"],
    );
    drop(runner);
    eventually("its agent ends", || shop.alive().is_empty());

    let killed = jiff::Timestamp::now();
    let [soon, later] = [40, 200].map(|seconds| {
        shop.sandbox.set(
            "SCRUMLINE_NOW",
            &(killed + Duration::from_secs(seconds)).to_string(),
        );
        let server = shop.sandbox.serve();
        assert_says(&text_of(&server, &ana, "/"), &["The runner has stopped"]);
        assert_says(
            &text_of(&server, &ana, "/items/APP-1"),
            &["The runner has stopped", "Was interrupted"],
        );
        text_of(&server, &ana, "/sprint")
    });
    assert_says(
        &soon,
        &[
            "The runner has stopped",
            "Start it again with scrumline sprint run",
            "Interrupted",
        ],
    );
    assert!(!soon.contains("Developer of APP-1"), "{soon}");
    assert_eq!(soon, later);
}

#[test]
fn today_agrees_with_the_runner_and_offers_no_review_that_would_be_refused() {
    let shop = Shop::new(WRITES_ITS_FILE, "[ $KEY = APP-2 ] && hang; approve");
    shop.stock(2);
    let _runner = shop.start(&RUN_ONCE);
    wait_for_note(&shop, "reviewer-APP-2-1");
    eventually("one merges", || {
        shop.sandbox.json(&["show", "APP-1"])["state"] == "Done"
    });
    let server = shop.sandbox.serve();
    let ana = shop.sandbox.approve_token("ana");
    let today = text_of(&server, &ana, "/");
    for text in [&today, &text_of(&server, &ana, "/sprint")] {
        assert_says(
            text,
            &[
                "The runner is running",
                "Ship it",
                "1points merged2committed",
            ],
        );
    }
    assert_eq!(server.page(&ana, "/").matches("Health of one").count(), 1);
    assert!(!today.contains("Needs a review"), "{today}");
    let item = server.page(&ana, "/items/APP-2");
    assert!(
        !item.contains("log_review") && item.contains("Review the change"),
        "{item}"
    );
    assert_says(
        &server.page(&ana, "/items/APP-2/change"),
        &["approve_change", "send_back"],
    );
}

#[test]
fn an_impediment_is_settled_wherever_it_is_shown_and_only_once() {
    let shop = stuck_shop();
    let server = shop.sandbox.serve();
    let ana = shop.sandbox.token("ana", "write");
    for path in ["/", "/sprint", "/items/APP-1"] {
        assert_says(
            &server.page(&ana, path),
            &[
                "Euros or dollars?",
                "settle_impediment",
                "Drop from the sprint",
            ],
        );
    }
    assert_says(
        &text_of(&server, &ana, "/items/APP-2"),
        &["adds to its scope: extra.md", "Allow"],
    );
    assert!(
        !server
            .page(&shop.sandbox.token("bo", "read"), "/sprint")
            .contains("settle_impediment")
    );
    assert_says(
        &text_of(&server, &ana, "/runs/one"),
        &[
            "Spilled over3",
            "Euros or dollars?",
            "outside its scope: extra.md",
            "An agent crashed",
            "Out of memory",
        ],
    );

    // A setback is past, and may be shown on a story that has merged since.
    let report = text_of(&server, &ana, "/runs/one");
    assert!(
        report.contains("On the way:It was held up by a question"),
        "{report}"
    );
    for path in ["/", "/sprint", "/runs/one", "/items/APP-1", "/items/APP-3"] {
        let text = text_of(&server, &ana, path).replace("scrumline sprint run", "");
        assert!(!text.contains("scrumline sprint"), "{path}: {text}");
    }

    let open = shop.sandbox.json(&["sprint", "impediments"])["impediments"].clone();
    let settle = |key: &str, rest: &str| {
        let id = &open
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["key"] == key)
            .unwrap()["id"];
        let form = server.post("/do/settle_impediment").bearer_auth(&ana);
        outcome(form.body(format!("key={key}&id={id}&{rest}")))
    };
    assert_eq!(settle("APP-1", "verdict=answer&note=").1, "no_note");
    assert_eq!(settle("APP-1", "verdict=answer&note=Euros").0, 303);
    assert_eq!(settle("APP-1", "verdict=drop&note=").1, "already_decided");
    assert_eq!(settle("APP-2", "verdict=allow&note=").0, 303);
    assert_eq!(settle("APP-3", "verdict=drop&note=").0, 303);
    let text = text_of(&server, &ana, "/sprint");
    assert!(
        text.contains("Answered by ana") && !text.contains("aits for a ruling"),
        "{text}"
    );
    assert_eq!(numbers(&shop.run()["merged"]), [1, 2]);
    assert!(shop.note("developer-APP-1-2").contains("ana: Euros"));
}

#[test]
fn a_fix_round_hides_no_report_and_every_transcript_can_be_read() {
    let shop = untidy_shop(None);
    shop.run();
    shop.sandbox
        .json(&["sprint", "send-back", "APP-1", "--note", "Keep the tests"]);
    shop.run();
    let server = shop.sandbox.serve();
    let token = shop.sandbox.token("bo", "read");
    let item = server.page(&token, "/items/APP-1");
    let (_, attempts) = item.split_once("id=\"attempts\"").unwrap();
    let (attempts, _) = attempts.split_once("</section>").unwrap();
    assert_says(
        attempts,
        &[
            "Report number 1",
            "Read it all, 1",
            "Report number 2",
            "/runs/one/1",
            "3.8 million tokens",
        ],
    );
    assert_says(
        &text_of(&server, &token, "/approvals/1"),
        &["not the story's latest commit", "Report number 1"],
    );

    let transcript = server.page(&token, "/runs/one/1");
    assert_says(
        &transcript,
        &[
            "<strong>round</strong>",
            "&lt;script&gt;",
            "make prices",
            "no rule for prices",
            "Brief 1",
        ],
    );
    assert!(!transcript.contains("tool_use"));
    assert!(
        server
            .page(&token, "/runs/one/1?raw=true")
            .contains("tool_use")
    );
    for path in ["/runs", "/runs/one", "/sprint"] {
        assert_says(
            &text_of(&server, &token, path),
            &["1.9 million tokens", "at least $1.25"],
        );
    }
}

#[test]
fn a_cost_that_is_unknown_is_never_nothing_and_a_long_log_is_whole() {
    let usage = r#"{"type":"turn.completed","usage":{"input_tokens":1900000}}"#;
    let shop = Shop::new(
        &format!("seq 200000; {WRITES_ITS_FILE} > /dev/null; echo '{usage}'"),
        APPROVES,
    );
    shop.configure(
        "runner.agents.developer.output = 'codex'\nrunner.agents.developer.token_limit = 9000000",
    );
    shop.stock(1);
    shop.run();
    let server = shop.sandbox.serve();
    let token = shop.sandbox.token("bo", "read");
    for path in ["/sprint", "/runs", "/runs/one", "/items/APP-1", "/standups"] {
        let text = text_of(&server, &token, path);
        assert!(!text.contains("$0"), "{path}: {text}");
        assert!(
            path == "/standups"
                || text.contains("1.9 million tokens") && text.contains("cost unknown"),
            "{path}: {text}"
        );
    }
    assert_says(
        &text_of(&server, &token, "/runs/one/1"),
        &["1\n2\n3\n", "Page 3"],
    );
    assert_says(
        &text_of(&server, &token, "/runs/one/1?page=3"),
        &["199999\n200000"],
    );
}

#[test]
fn work_outside_a_run_keeps_its_first_report_and_its_question_can_only_be_answered() {
    let sandbox = project(None);
    sandbox.json(&["add", "Work"]);
    let report = |summary| {
        sandbox.json(&[
            "report",
            "APP-1",
            "--status",
            "done",
            "--summary",
            summary,
            "--as",
            "robot",
        ])
    };
    report("The first try");
    sandbox.json(&["review", "APP-1", "--request-changes", "--note", "No"]);
    report("The second try");
    sandbox.json(&["impediment", "APP-1", "Which colour?", "--as", "robot"]);
    let page = sandbox
        .serve()
        .page(&sandbox.token("ana", "write"), "/items/APP-1");
    let (_, earlier) = page.split_once("Earlier reports").unwrap();
    assert!(
        earlier
            .split("</section>")
            .next()
            .unwrap()
            .contains("The first try")
    );
    assert!(
        page.contains("settle_impediment")
            && page.contains("log_review")
            && !page.contains("Drop from")
    );
}

#[test]
fn a_stopped_team_can_be_resumed_while_another_teams_sprint_is_shown() {
    let shop = Shop::new(WRITES_ITS_FILE, APPROVES);
    shop.add(2);
    shop.commit("one", 600, &[(1, "")]);
    shop.run();
    shop.sandbox.json(&["sprint", "stop"]);
    shop.sandbox.write(
        "red.toml",
        shop.backlog("two", 600, &[(2, "")]).replace("blue", "red"),
    );
    shop.sandbox.json(&["sprint", "commit", "red.toml"]);
    shop.run();
    let page = shop
        .sandbox
        .serve()
        .page(&shop.sandbox.token("ana", "write"), "/sprint");
    assert!(
        page.contains("resume-blue") && !page.contains("resume-red"),
        "{page}"
    );
    assert_says(&page, &["id=\"summary\"", "2 sprints", "Merged: 2"]);
}
