//! The pages, as a person uses them.

use scrumline_standins::jira::{Deployment, Fault, Jira};
use serde_json::{Value, json};

use crate::approvals::decisions::{patient, reword};
use crate::approvals::{statuses, writes};
use crate::chromium::{Chromium, ENTER, ESCAPE, LOOKS, RIGHT, SHIFT, UP};
use crate::jira_site::{signed_in, team};
use crate::sandbox::{Sandbox, keys};
use crate::served::{Served, eventually, project};

const HOSTILE: &str = "<img src=x onerror=\"document.title='hacked'\"><script>alert(1)</script>";

/// A project with these items, and a browser that has logged in by the server's link and is at `path`.
fn visiting(titles: &[&str], path: &str) -> (Sandbox, Served, Chromium) {
    let sandbox = project(None);
    titles
        .iter()
        .for_each(|title| drop(sandbox.json(&["add", title])));
    let server = sandbox.serve();
    let browser = Chromium::start();
    browser.open(server.login.as_ref().unwrap());
    browser.click("button");
    browser.wait_for_text("h1", "Today");
    browser.open(&format!("{}{path}", server.url));
    (sandbox, server, browser)
}

#[track_caller]
fn is_saved(sandbox: &Sandbox, key: &str, field: &str, value: Value) {
    eventually(&format!("{key}'s {field} became {value}"), || {
        sandbox.json(&["show", key])[field] == value
    });
}

#[track_caller]
fn is_ranked(sandbox: &Sandbox, order: &[&str]) {
    eventually(&format!("the order became {order:?}"), || {
        keys(&sandbox.json(&["list"])["items"]) == order
    });
}

#[test]
#[ignore = "needs Chromium"]
fn work_is_added_and_dragged() {
    let (sandbox, _server, browser) = visiting(&["First", "Second"], "/board");
    browser.type_into(".add input", &format!("{HOSTILE}{ENTER}"));
    browser.wait_for_text("#APP-3 .title", HOSTILE);
    assert_eq!(
        browser.evaluate("[document.title, document.images.length, document.activeElement.value]"),
        json!(["Board · APP", 0, ""])
    );

    browser.drag("#APP-3", "#APP-1");
    is_ranked(&sandbox, &["APP-3", "APP-1", "APP-2"]);
    browser.drag("#APP-2", "[aria-label='In Progress']");
    is_saved(&sandbox, "APP-2", "state", "In Progress".into());
    browser.wait_for_text("[aria-label='In Progress'] .count", "1");

    // A move that a rule refuses is undone, with the reason.
    sandbox.json(&["--as", "robot", "add", "Waits", "--blocked-by", "APP-1"]);
    browser.drag("#APP-4", "[aria-label='In Review']");
    browser.wait_for_text("#notice", "APP-1");
    browser.wait_for_text("[aria-label='To Do'] .title", "Waits");
    assert_eq!(browser.errors(), [Value::Null; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn an_item_is_snoozed_and_a_report_is_copied() {
    let (sandbox, server, browser) = visiting(&["First"], "/items/APP-1");
    browser.click("#snooze summary");
    browser.evaluate("document.querySelector('#snooze [name=until]').value = '2027-01-20'");
    browser.type_into("#snooze [name=note]", &format!("Vendor{ENTER}"));
    browser.wait_for_text("#snoozed", "until 20 Jan");
    browser.wait_until("!document.querySelector('#snooze')");
    browser.click("#snoozed button");
    browser.wait_for_text("#snooze summary", "Snooze");

    browser.open(&format!("{}/decisions/digest", server.url));
    let digest = sandbox.json(&["digest"])["text"].take();
    browser.evaluate("void (navigator.clipboard.writeText = (text) => (window.copied = text))");
    browser.click("[data-copy]");
    browser.wait_for_text("#notice", "Copied");
    assert_eq!(browser.evaluate("window.copied"), digest);
    // As on a page that came by plain HTTP.
    browser.evaluate("void (navigator.clipboard.writeText = undefined)");
    browser.click("[data-copy]");
    browser.wait_for_text("#notice", "selected");
    let selected = browser.evaluate("getSelection().getRangeAt(0).toString()");
    assert_eq!(selected, digest);
    assert_eq!(browser.errors(), [Value::Null; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn the_keyboard_alone_is_enough() {
    let (sandbox, _server, browser) = visiting(&["First", "Second"], "/");
    browser.press("gb");
    browser.wait_until("document.querySelector('#board') && document.readyState === 'complete'");
    browser.press(&format!("cThird{ENTER}{ESCAPE}"));
    browser.wait_for_text("#APP-3", "Third");
    browser.press(&format!("jjj{SHIFT}{UP}{UP}"));
    is_ranked(&sandbox, &["APP-3", "APP-1", "APP-2"]);
    browser.press(&format!("{SHIFT}{RIGHT}{RIGHT}"));
    is_saved(&sandbox, "APP-3", "state", "In Review".into());
    browser.wait_for_text("[aria-label='In Review'] .count", "1");
    assert_eq!(
        browser.evaluate("document.activeElement.textContent"),
        "Third"
    );

    browser.press("fsec");
    browser.wait_until(
        "location.search === '?q=sec' && document.querySelectorAll('.cards li').length === 1",
    );
    browser.press(&format!("{ESCAPE}j{ENTER}"));
    browser.wait_for_text("h1", "Second");
    assert_eq!(browser.errors(), [Value::Null; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn another_process_changes_the_page_and_no_draft_is_lost() {
    let (sandbox, server, browser) = visiting(&["First"], "/board");
    browser.type_into(".add input", "Half a thou");
    sandbox.json(&["--as", "robot", "pick-up", "APP-1"]);
    browser.wait_until(
        "document.querySelector(\"[aria-label='In Progress'] [aria-label='robot (agent)']\")",
    );
    browser.press(&format!("ght{ENTER}"));
    is_saved(&sandbox, "APP-1", "assignee", "robot".into());
    browser.wait_for_text("#APP-2", "Half a thought");

    browser.open(&format!("{}/items/APP-2", server.url));
    browser.type_into("#comment textarea", "**Nearly** ");
    sandbox.json(&["--as", "robot", "comment", "APP-2", HOSTILE]);
    sandbox.json(&["edit", "APP-2", "--points", "8"]);
    browser.wait_for_text(".comment", HOSTILE);
    browser.wait_until("document.querySelector('[name=points]').value === '8'");
    browser.press("there");
    browser.click("#comment button");
    browser.wait_for_text(".comment .prose strong", "Nearly");
    assert_eq!(
        sandbox.json(&["show", "APP-2"])["comments"][1]["text"],
        "**Nearly** there"
    );
    assert_eq!(
        browser.evaluate("document.querySelector('#comment textarea').value"),
        ""
    );

    // An edit that someone has overtaken is refused until the person chooses.
    browser.click("#edit summary");
    browser.type_into("#edit textarea", "Mine");
    sandbox.json(&["edit", "APP-2", "--description", "Theirs"]);
    browser.wait_for_text(".description", "Theirs");
    browser.click("#edit .primary");
    browser.wait_for_text("#notice", "Not saved");
    is_saved(&sandbox, "APP-2", "description", "Theirs".into());
    browser.click("#edit [data-choice=mine]");
    browser.wait_for_text(".description", "Mine");
    assert_eq!(browser.errors(), [Value::Null; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn an_items_fields_save_themselves() {
    let (sandbox, _server, browser) = visiting(&["First", "Second"], "/items/APP-1");
    browser.click("[name=priority] [value=High]");
    is_saved(&sandbox, "APP-1", "priority", "High".into());
    browser.type_into("[name=points]", &format!("2.5{ENTER}"));
    is_saved(&sandbox, "APP-1", "points", 2.5.into());
    browser.type_into("[name=add_labels]", &format!("web, api{ENTER}"));
    browser.click("[aria-label='Remove web']");
    is_saved(&sandbox, "APP-1", "labels", json!(["api"]));
    browser.type_into("#add-link [role=combobox]", &format!("app-2{ENTER}"));
    browser.click("[aria-label='Remove is blocked by APP-2']");
    is_saved(&sandbox, "APP-1", "links", Value::Null);
    sandbox.write("notes.txt", "Hello");
    browser.type_into(
        "[type=file]",
        sandbox.folder().join("notes.txt").to_str().unwrap(),
    );
    browser.wait_for_text("#attachments a", "notes.txt");
    assert_eq!(browser.errors(), [Value::Null; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_person_logs_in_with_a_token_asks_and_approves() {
    let jira = team(Deployment::Cloud).start();
    let sandbox = signed_in(&jira, None);
    sandbox.json(&["sync"]);
    let server = sandbox.serve();
    let browser = Chromium::start();
    browser.open(&format!("{}/approvals", server.url));
    browser.type_into(
        "[name=token]",
        &format!("{}{ENTER}", sandbox.approve_token("ben")),
    );
    browser.wait_for_text(".empty", "Nothing waits for you");

    server.call(
        &sandbox.token("robot", "write --agent"),
        "add_comment",
        json!({ "key": "PAY-3", "text": HOSTILE }),
    );
    browser.wait_for_text(".proposal blockquote", HOSTILE);
    browser.click(".proposal .primary");
    browser.wait_for_text(".lines .flag", "done");
    sandbox.json(&["sync"]);
    assert!(
        sandbox.json(&["show", "PAY-3"])["comments"]
            .to_string()
            .contains("onerror")
    );

    browser.open(&server.url);
    browser.type_into(".ask input", &format!("What is the biggest risk?{ENTER}"));
    browser.wait_for_text("#answer a", "PAY-");
    assert_eq!(browser.errors(), [Value::Null; 0]);
}

/// Comments wait as proposals 1 to `count`, on cards of one size, before a browser that may approve.
fn deciding(count: usize, browser: &Chromium) -> (Jira, Sandbox, Served) {
    let (jira, sandbox) = patient(None);
    for number in 1..=count {
        sandbox.json(&["comment", "PAY-3", &format!("Note {number}")]);
    }
    let server = sandbox.serve();
    browser.open(&format!("{}/approvals", server.url));
    browser.type_into(
        "[name=token]",
        &format!("{}{ENTER}", sandbox.approve_token("ben")),
    );
    browser.wait_for_text("h1", "Approvals");
    (jira, sandbox, server)
}

#[test]
#[ignore = "needs Chromium"]
fn a_link_outlives_a_scanner_and_a_double_click() {
    let sandbox = project(None);
    let server = sandbox.serve();
    let browser = Chromium::start();
    let address = server.url.strip_prefix("http://").unwrap();
    for (logins, pause) in [0, 10, 40, 150].into_iter().enumerate() {
        let link = sandbox.json(&["login", &format!("guest{pause}"), "--listen", address]);
        for _ in ["the scanner", "the person"] {
            browser.open(link["login"].as_str().unwrap());
        }
        assert_eq!(
            sandbox.json(&["token", "list"])["tokens"][logins],
            Value::Null
        );
        browser.click_at(&browser.place("button"), &[0, pause]);
        browser.wait_for_text(".who", &format!("guest{pause}"));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_double_click_or_a_held_key_decides_one_proposal() {
    decide_one_at_a_time(&Chromium::start(), "/approvals");
}

#[test]
#[ignore = "needs Chromium"]
fn a_double_click_or_a_held_key_decides_one_proposal_without_scripts() {
    // Only the script keeps the browser on the list.
    decide_one_at_a_time(&Chromium::without_scripts(), "/approvals/8");
}

fn decide_one_at_a_time(browser: &Chromium, ends_at: &str) {
    const PAUSES: [u64; 6] = [0, 80, 200, 450, 900, 1800];
    const WAITING: usize = PAUSES.len() + 3;
    let (jira, sandbox, server) = deciding(WAITING, browser);
    let mut expected = ["waiting"; WAITING];
    let mut decide = |place: usize, status, gesture: &dyn Fn()| {
        browser.open(&format!("{}/approvals", server.url));
        browser.wait_until_still();
        gesture();
        expected[place] = status;
        eventually("it was decided", || statuses(&sandbox)[place] == status);
        assert_eq!(statuses(&sandbox), expected);
    };
    for (place, pause) in PAUSES.into_iter().enumerate() {
        decide(place, "done", &|| {
            browser.click_at(&browser.place(".proposal .primary"), &[0, pause])
        });
    }
    decide(6, "rejected", &|| {
        browser.click_at(&browser.place(".refusal button"), &[0, 300, 900])
    });
    decide(7, "done", &|| browser.hold_enter(".proposal .primary", 100));
    assert_eq!(writes(&jira).len(), 7);
    browser.wait_until(&format!("location.pathname === '{ends_at}'"));
    assert_eq!(browser.errors(), [Value::Null; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn no_card_moves_when_a_colleague_decides_or_another_arrives() {
    let browser = Chromium::start();
    // Tall enough for three cards.
    browser.look(LOOKS[0]);
    let (jira, sandbox, _server) = deciding(3, &browser);
    let [first, third] =
        ["#proposal-1 .primary", "#proposal-3 .primary"].map(|it| browser.place(it));
    sandbox.json(&["reject", "1"]);
    jira.fail("PAY-3/comment", 1, Fault::Status(502));
    sandbox.failure(&["approve", "2"]);
    sandbox.json(&["comment", "PAY-3", "Note 4"]);
    browser.wait_for_text("#proposal-4", "Note 4");
    browser.wait_for_text("#proposal-1 .verdict", "rejectedDecided by bo");
    browser.wait_until_still();
    assert_eq!(browser.place("#proposal-3 .primary"), third);
    browser.wait_for_text("#proposal-2 .byline", "See what happened");
    browser.click_at(&first, &[0]);
    browser.click_at(&third, &[0]);
    browser.wait_for_text("#proposal-3 .verdict", "done");
    assert_eq!(
        statuses(&sandbox),
        ["rejected", "unconfirmed", "done", "waiting"]
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_button_that_has_just_arrived_or_moved_takes_no_click() {
    let browser = Chromium::start();
    let (_jira, sandbox, server) = deciding(2, &browser);
    // Stops the clock of the page's animations, so that "just now" lasts as long as the test needs.
    let pace =
        |rate| browser.devtools("Animation.setPlaybackRate", json!({ "playbackRate": rate }));
    let is_deaf = |selector: &str| {
        browser.click_at(&browser.place(selector), &[0]);
        browser.hold_enter(selector, 0);
        assert_eq!(
            browser.evaluate("document.querySelector('[aria-busy], #notice p')"),
            Value::Null
        );
    };
    browser.open(&server.url);
    let link = browser.place("#needs a");
    pace(0);
    browser.click_at(&link, &[0]);
    is_deaf("#proposal-1 .primary");
    pace(1);
    browser.wait_until_still();

    // With the pointer on a button, the page would scroll to keep them all in place.
    browser.click_at(&json!([1, 1]), &[]);
    pace(0);
    reword(&sandbox, "Note 1\nand more");
    browser.wait_for_text("#proposal-1", "and more");
    is_deaf("#proposal-2 .primary");
    pace(1);

    // What changed is refused once, even when it has come to rest.
    browser.type_into("#proposal-1 [name=note]", "A draft");
    browser.click("#proposal-1 .primary");
    browser.wait_for_text("#notice", "has changed since it was shown");
    assert_eq!(statuses(&sandbox), ["waiting"; 2]);
    browser.wait_until("document.querySelector('[name=fingerprint]').value === document.querySelector('.verdict').dataset.shown");
    browser.click("#proposal-1 .refusal button");
    browser.wait_for_text("#proposal-1 .verdict", "rejected");
}

#[test]
#[ignore = "needs Chromium"]
fn reject_during_a_slow_approve_says_that_it_is_too_late() {
    let browser = Chromium::start();
    let (jira, sandbox, _server) = deciding(1, &browser);
    jira.fail("PAY-3/comment", 1, Fault::Held);
    browser.click(".proposal .primary");
    eventually("it was sent", || !writes(&jira).is_empty());
    browser.click(".refusal button");
    browser.wait_for_text(
        "#notice .bad",
        "already approved and sent to Jira (decided by ben)",
    );
    jira.release();
    browser.wait_for_text(".verdict", "done");
    assert_eq!(statuses(&sandbox), ["done"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_review_is_of_the_report_that_was_read() {
    let (sandbox, server, browser) = visiting(&["First"], "/");
    let report = |summary| {
        sandbox.json(&[
            "--as",
            "robot",
            "report",
            "APP-1",
            "--status",
            "done",
            "--summary",
            summary,
        ])
    };
    report("The first try");
    browser.open(&format!("{}/items/APP-1", server.url));
    sandbox.json(&["--as", "ben", "review", "APP-1", "--request-changes"]);
    browser.wait_until("!document.querySelector('#review')");
    report("The second try");
    browser.type_into("#review textarea", "Fine");
    report("The third try");
    browser.wait_for_text("#report", "The third try");
    browser.click("#review .primary");
    browser.wait_for_text("#notice", "robot has changed APP-1 since it was shown");
    assert_eq!(sandbox.json(&["show", "APP-1"])["state"], "In Review");

    browser.wait_until("document.querySelector('#review [name=revision]').value === document.querySelector('#review').dataset.shown");
    // Her own change is no news to her.
    browser.click("[name=priority] [value=High]");
    browser.wait_for_text(".history", "High");
    browser.click("#review .primary");
    browser.wait_for_text(".comment", "approved: Fine");
    assert_eq!(browser.errors(), [Value::Null; 0]);
}
