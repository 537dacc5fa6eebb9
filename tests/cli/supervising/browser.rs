//! Supervising in a browser, with delay, double clicks and two people.

use serde_json::Value;

use super::{assert_says, stuck_shop, untidy_shop, wait_for_note};
use crate::chromium::{Chromium, DOWN, ENTER};
use crate::runner::shop::{APPROVES, Shop};
use crate::served::{Served, eventually};
use crate::server_accessibility::findings;
use crate::slow_link::SlowLink;

const DELAY_MS: u64 = 250;
const SAYS_YES: &str = "void (window.confirm = () => true)";
/// The line that the untidy change adds to `AGENTS.md`.
const RULE: &str = "#f0-new-2";

/// A shop's server, behind a slow link.
struct Desk<'a> {
    shop: &'a Shop,
    link: SlowLink,
    _server: Served,
}

impl<'a> Desk<'a> {
    fn at(shop: &'a Shop) -> Self {
        let server = shop.sandbox.serve();
        Self {
            shop,
            link: SlowLink::to(server.address()),
            _server: server,
        }
    }

    fn person(&self, browser: Chromium, name: &str, path: &str) -> Chromium {
        let token = self.shop.sandbox.approve_token(name);
        browser.log_in_at(&format!("{}{path}", self.link.url), &token);
        browser.evaluate(SAYS_YES);
        browser
    }

    fn open(&self, browser: &Chromium, path: &str) {
        browser.open(&format!("{}{path}", self.link.url));
        browser.evaluate(SAYS_YES);
    }

    fn calls_of(&self, tool: &str) -> usize {
        self.link
            .writes()
            .iter()
            .filter(|write| write.contains(tool))
            .count()
    }
}

#[test]
#[ignore = "needs Chromium"]
fn two_people_comment_on_lines_and_one_sends_it_back_to_a_running_team() {
    let shop = untidy_shop(None);
    let _runner = shop.start(&["sprint", "run"]);
    eventually("it asks for a yes", || {
        shop.sandbox.json(&["approvals"])["proposals"][0]["id"] == 1
    });
    let desk = Desk::at(&shop);
    let ana = desk.person(Chromium::start(), "ana", "/items/APP-1/change");
    let bo = desk.person(Chromium::start(), "bo", "/approvals/1");
    desk.link.delay(DELAY_MS);

    ana.click(&format!("{RULE} a"));
    ana.press("Tests must");
    bo.evaluate("document.querySelector('#f0-new-1 a').focus()");
    bo.press(&format!("{DOWN}{ENTER}"));
    bo.press("And no markup");
    bo.double_click("tr.writing button");
    ana.wait_for_text("#f0", "And no markup");
    ana.press(" always run");
    assert_eq!(ana.value("tr.writing textarea"), "Tests must always run");
    ana.double_click("tr.writing button");
    for browser in [&ana, &bo] {
        browser.wait_for_text("#send-back", "with 2 comments");
        browser.wait_until("!document.querySelector('tr.writing')");
        assert_eq!(browser.evaluate("document.querySelector('#f0').open"), true);
    }
    assert_eq!(desk.calls_of("comment_on_line"), 2);

    ana.wait_until_still();
    ana.double_click("#send-back button");
    bo.wait_for_text("#outdated", "not the story's latest commit");
    bo.wait_for_text("#f0", "Never run");
    assert_eq!(
        bo.evaluate("document.querySelectorAll('#decide button').length"),
        0
    );
    assert_eq!(desk.calls_of("send_back"), 1);
    assert_says(
        &shop.note("developer-APP-1-2"),
        &[
            "bo on `AGENTS.md`, line 2",
            "And no markup",
            "Tests must always run",
        ],
    );

    bo.click("#outdated a");
    bo.wait_for_text("#decide", "Approve the merge");
    bo.wait_until_still();
    bo.double_click("#approve button");
    bo.wait_for_text("#standing", "Done");
    assert_eq!(
        shop.shell("git -C origin.git show main:AGENTS.md"),
        "rules 2"
    );
    assert_eq!([ana.errors(), bo.errors()].concat(), [Value::Null; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_comment_that_is_being_written_outlasts_a_reload_and_no_decision_leaves_it_out() {
    let shop = untidy_shop(None);
    shop.run();
    let desk = Desk::at(&shop);
    let ana = desk.person(Chromium::start(), "ana", "/approvals/1");
    ana.click(&format!("{RULE} a"));
    ana.press("Tests must run");
    ana.go("refresh");
    assert_eq!(ana.value("tr.writing textarea"), "Tests must run");

    desk.link.delay(DELAY_MS);
    ana.evaluate("void (window.confirm = (question) => void (window.asked = question))");
    ana.click("#approve button");
    ana.wait_until("window.asked?.includes('1 comment')");
    ana.click("[id^=withdraw-] button");
    ana.wait_until("!document.querySelector('tr.remark')");

    // It needs no note beside it.
    ana.click(&format!("{RULE} a"));
    ana.press("Still typing");
    ana.double_click("#send-back button");
    ana.wait_for_text("#decide", "Sent back by ana");
    assert_says(
        &shop.sandbox.json(&["show", "APP-1"])["comments"].to_string(),
        &["Still typing"],
    );
    assert_eq!(
        ["approve_proposal", "comment_on_line", "send_back"].map(|tool| desk.calls_of(tool)),
        [0, 2, 1]
    );
    assert_eq!(ana.errors(), [Value::Null; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_line_is_commented_on_and_sent_back_without_scripts() {
    let shop = untidy_shop(None);
    shop.run();
    let desk = Desk::at(&shop);
    let ana = desk.person(Chromium::without_scripts(), "ana", "/approvals/1");
    ana.click(&format!("{RULE} a"));
    ana.wait_for_text("tr.writing", "Add the comment");
    ana.type_into("tr.writing textarea", "Tests must run");
    ana.click("tr.writing button");
    ana.wait_for_text("#send-back", "with 1 comment");
    ana.wait_until_still();
    ana.click("#send-back button");
    ana.wait_for_text("#decide", "Sent back by ana");
    ana.wait_for_text("#decide", "The runner is not running");
}

#[test]
#[ignore = "needs Chromium"]
fn two_people_settle_questions_and_no_answer_is_lost_or_given_twice() {
    let shop = stuck_shop();
    let desk = Desk::at(&shop);
    let ana = desk.person(Chromium::start(), "ana", "/");
    let bo = desk.person(Chromium::start(), "bo", "/items/APP-1");
    desk.link.delay(DELAY_MS);
    let of = |key: &str, control: &str| format!(".impediment:has([value='{key}']) {control}");

    bo.type_into(&of("APP-1", "textarea"), "Dollars, I think");
    ana.type_into(&of("APP-1", "textarea"), "Euros");
    for (key, button) in [
        ("APP-2", "[value=allow]"),
        ("APP-3", "[aria-label^=Retry]"),
        ("APP-1", "[value=answer]"),
    ] {
        ana.wait_until_still();
        ana.double_click(&of(key, button));
        ana.wait_until(&format!("!document.querySelector(\"{}\")", of(key, "")));
    }
    bo.wait_for_text("#runner", "Answered by ana");
    assert_eq!(bo.value(".unsaved textarea"), "Dollars, I think");
    let rulings = shop.sandbox.json(&["sprint", "impediments"])["rulings"].clone();
    assert_eq!(
        (rulings.as_array().unwrap().len(), &rulings[2]["note"]),
        (3, &"Euros".into())
    );
}

#[test]
#[ignore = "needs Chromium"]
fn the_runner_is_paused_resumed_and_stopped_from_its_page() {
    let shop = Shop::new(
        r#"echo "Run $RUN is thinking"; touch "$NOTES/began"; hang"#,
        APPROVES,
    );
    shop.stock(1);
    let mut runner = shop.start(&["sprint", "run"]);
    wait_for_note(&shop, "began");
    let desk = Desk::at(&shop);
    let ana = desk.person(Chromium::start(), "ana", "/sprint");
    desk.link.delay(DELAY_MS);
    for (button, then) in [
        ("#pause-blue", "Paused by ana"),
        ("#stop-job-APP-1", "ana stopped it"),
        ("#retry-asked-APP-1", "The runner is paused"),
        ("#resume-blue", "Run 2 is thinking"),
        ("#stop-blue", "The runner has stopped"),
    ] {
        ana.wait_until_still();
        ana.double_click(&format!("{button} button"));
        ana.wait_until(&format!("!document.querySelector('{button}')"));
        ana.wait_for_text("main", then);
    }
    assert!(runner.0.wait().unwrap().success());
    assert_eq!(
        ["_runner", "_story"].map(|tools| desk.calls_of(tools)),
        [3, 2]
    );
    assert_eq!(shop.alive(), "");
}

#[test]
#[ignore = "needs Chromium and axe-core"]
fn axe_finds_nothing_on_the_pages_about_agents() {
    let untidy = untidy_shop(None);
    untidy.run();
    let stuck = stuck_shop();
    let of_a_change = [
        "/approvals",
        "/approvals/1?at=f0-new-2",
        "/items/APP-1",
        "/runs/one/1",
        "/runs",
    ];
    let mut found = Vec::new();
    for (shop, paths) in [
        (&untidy, &of_a_change[..]),
        (&stuck, &["/", "/sprint", "/runs/one", "/items/APP-3"]),
    ] {
        let desk = Desk::at(shop);
        let browser = desk.person(Chromium::start(), "ana", "/sprint");
        for path in paths {
            desk.open(&browser, path);
            found.extend(findings(&browser, path));
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}
