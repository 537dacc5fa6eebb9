//! Live updates and the sending of forms, in a browser, with delay and double clicks.

use serde_json::{Value, json};

use crate::approvals::decisions::patient;
use crate::approvals::statuses;
use crate::browsing::Office;
use crate::chromium::{Chromium, DOWN, ENTER, SELECT_ALL, TAB, UP};
use crate::served::eventually;

const DELAY_MS: u64 = 250;
const ADD: &str = "form.add [name=title]";

/// The page's elements and text, with what each field holds unless it is one of `window.drafts`.
const PICTURE: &str = "(function draw(node) {
    if (!(node instanceof Element)) return node.nodeValue;
    const ours = ['data-version', 'open', 'aria-expanded', 'aria-activedescendant', 'aria-controls'];
    const attributes = node.getAttributeNames().filter((name) => !ours.includes(name)).sort();
    const isField = node.matches('input, select, textarea') && node.type !== 'hidden';
    const value = window.drafts?.has(node) ? node.defaultValue : node.value;
    if (node.matches('[data-kept]')) return '<kept>';
    return [
        `\\n<${node.nodeName} ${attributes.map((name) => `${name}=${node.getAttribute(name)}`)}>`,
        isField ? `[${value} ${node.checked}]` : '',
        ...[...node.childNodes].map(draw),
        '</>',
    ].join('');
})(document.getElementById('page'))";

fn texts(list: &Value, field: &str) -> Vec<String> {
    let text = |entry: &Value| entry[field].as_str().unwrap().to_owned();
    list.as_array().unwrap().iter().map(text).collect()
}

/// What the item's history says of one kind of change.
fn changes(office: &Office, kind: &str) -> Vec<String> {
    let mut all = texts(&office.sandbox.json(&["show", "APP-1"])["history"], "what");
    all.retain(|what| what.starts_with(kind));
    all
}

/// Changes an item in some way. Rules refuse some of these, which is as good a test.
fn change_something(office: &Office, token: &str, dice: &mut fastrand::Rng) {
    let mut pick = |among: &[&'static str]| among[dice.usize(..among.len())];
    let keys = ["APP-1", "APP-1", "APP-2", "APP-3", "APP-4", "APP-5"];
    let key = pick(&keys);
    let other = pick(&keys);
    let word = pick(&["alpha", "beta", "a, b", "<b>", "gamma"]);
    let edits = [
        json!({ "state": pick(&["To Do", "In Progress", "In Review", "Done"]) }),
        json!({ "state": "To Do" }),
        json!({ "rank": format!("before {other}") }),
        json!({ "title": format!("Now {word}") }),
        json!({ "description": format!("# {word}\n\n- {other}") }),
        json!({ "priority": pick(&["highest", "low", "none"]) }),
        json!({ "assignee": pick(&["me", "none"]) }),
        json!({ "type": pick(&["Bug", "Story", "Task"]) }),
        json!({ "sprint": pick(&["One", "Two", "none"]) }),
        json!({ "parent": other }),
        json!({ "add_labels": [word] }),
        json!({ "remove_labels": [word] }),
        json!({ "add_links": [format!("relates-to {other}")] }),
        json!({ "points": word.len(), "flagged": word.len() % 2 == 0 }),
    ];
    let (tool, mut input) = match dice.usize(..edits.len() + 3) {
        0 => ("create_item", json!({ "title": word })),
        1 | 2 => ("add_comment", json!({ "text": word })),
        place => ("update_item", edits[place - 3].clone()),
    };
    if tool != "create_item" {
        input["key"] = key.into();
    }
    let request = office.server.post(&format!("/api/v1/{tool}"));
    let status = request
        .bearer_auth(token)
        .json(&input)
        .send()
        .unwrap()
        .status();
    assert!(!status.is_server_error(), "{tool} {input}");
}

#[track_caller]
fn wait_until_alike(live: &Chromium, fresh: &Chromium, url: &str) {
    let picture = |browser: &Chromium| browser.evaluate(PICTURE).as_str().unwrap().to_owned();
    let began = std::time::Instant::now();
    loop {
        fresh.open(url);
        let expected = picture(fresh);
        let shown = picture(live);
        let difference = shown.lines().zip(expected.lines()).find(|(a, b)| a != b);
        if shown == expected {
            return;
        }
        assert!(
            began.elapsed().as_secs() < 30,
            "{url} shows, and should show: {difference:#?}"
        );
    }
}

#[test]
#[ignore = "needs Chromium"]
fn after_any_changes_a_page_is_as_a_fresh_load_with_its_drafts_and_focus() {
    let office = Office::with_items(&["First", "Second", "Third", "Fourth", "Fifth"]);
    for sprint in ["One", "Two"] {
        office.sandbox.json(&["sprint", "create", sprint]);
    }
    let token = office.sandbox.token("ben", "write");
    let live = office.person("ana", "/");
    let fresh = office.person("ana", "/");
    let mut dice = fastrand::Rng::with_seed(18);
    office
        .link
        .delay_in_turn((0..17).map(|_| dice.u64(..160)).collect());

    let pages = [
        ("/items/APP-1", "#comment textarea"),
        ("/board?sprint=all", ADD),
        ("/backlog", ADD),
    ];
    for (path, field) in pages {
        live.open(&office.url(path));
        live.type_into(field, "Half a thought");
        live.evaluate(
            "void (window.drafts = new Set([document.activeElement]), document.activeElement.setSelectionRange(2, 6))",
        );
        for round in 0..5 {
            for _ in 0..dice.usize(1..12) {
                change_something(&office, &token, &mut dice);
                std::thread::sleep(std::time::Duration::from_millis(dice.u64(..60)));
            }
            wait_until_alike(&live, &fresh, &office.url(path));
            assert_eq!(
                live.evaluate("((it) => [drafts.has(it), it.value, it.selectionStart, it.selectionEnd])(document.activeElement)"),
                json!([true, "Half a thought", 2, 6]),
                "{path}, round {round}"
            );
        }
        live.type_into(field, &format!("{SELECT_ALL} "));
    }

    // The merge alone, on trees that no page would draw.
    let fault = live.evaluate(
        include_str!("server_live/random_trees.js")
            .split_once("export default")
            .unwrap()
            .1
            .trim_start(),
    );
    assert_eq!(fault, Value::Null);
    assert_eq!(live.errors(), [Value::Null; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn stepping_through_a_fields_values_stores_the_last_once() {
    let office = Office::with_items(&["First"]);
    let browser = office.person("ana", "/items/APP-1");
    office.link.delay(DELAY_MS);
    browser.type_into("[name=points]", &UP.repeat(5));
    browser.wait_for_text("#history", "points: none → 5");
    browser.type_into("[name=state]", &DOWN.repeat(2));
    browser.wait_for_text("#history", "In Review");
    assert_eq!(changes(&office, "points"), ["points: none → 5"]);
    assert_eq!(changes(&office, "state"), ["state: To Do → In Review"]);
    assert_eq!(office.link.writes().len(), 2);

    // A change that is made while the last is on its way follows it, and leaving the field sends it at once.
    for _ in 0..3 {
        browser.type_into("[name=points]", &format!("{UP}{TAB}"));
    }
    office.wait_for_stored("APP-1", "points", 8);
    browser.wait_for_text("#history", "→ 8");
    assert_eq!(browser.value("[name=points]"), "8");

    // Nor is one lost by leaving the page.
    browser.type_into("[name=points]", UP);
    browser.open(&office.url("/board"));
    office.wait_for_stored("APP-1", "points", 9);
    assert_eq!(browser.errors(), [Value::Null; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn quick_additions_are_separate_texts_and_a_double_click_is_one() {
    let office = Office::with_items(&["First"]);
    let browser = office.person("ana", "/backlog");
    office.link.delay(DELAY_MS);
    browser.type_into(ADD, &format!("One{ENTER}Two{ENTER}Two{ENTER}Fou"));
    browser.wait_for_text("#APP-4", "Two");
    let titles = texts(&office.sandbox.json(&["list"])["items"], "title");
    assert_eq!(titles, ["First", "One", "Two", "Two"]);
    assert_eq!(browser.value(ADD), "Fou");

    browser.open(&office.url("/items/APP-1"));
    for text in ["Red", "Green", "Blue"] {
        browser.type_into("#comment textarea", text);
        browser.click("#comment .primary");
    }
    browser.type_into("#comment textarea", "Once");
    browser.double_click("#comment .primary");
    browser.wait_for_text(".comment", "Once");
    let comments = texts(&office.sandbox.json(&["show", "APP-1"])["comments"], "text");
    assert_eq!(comments, ["Red", "Green", "Blue", "Once"]);

    // With no delay, the second click lands on the button that undoes the first.
    office.link.delay(0);
    browser.double_click("[name=flagged]");
    browser.wait_for_text("[name=flagged]", "Unflag");
    assert_eq!(office.link.writes().len(), 3 + 4 + 1);

    // What the server refuses comes back.
    browser.type_into("#comment textarea", "  ");
    browser.click("#comment .primary");
    browser.wait_for_text("#notice", "cannot be blank");
    assert_eq!(browser.value("#comment textarea"), "  ");
    assert_eq!(browser.errors(), [Value::Null; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_filter_is_set_only_by_the_person() {
    let office = Office::with_items(&[]);
    let add = |title, item_type, label| {
        let args = ["add", title, "--type", item_type, "--label", label];
        office.sandbox.json(&args);
    };
    add("Refund fails", "Bug", "api");
    add("Login fails", "Bug", "web");
    add("Refund page", "Story", "web");
    office.sandbox.json(&["edit", "APP-3", "--assignee", "me"]);
    let browser = office.person("ana", "/backlog");
    office.link.delay(DELAY_MS);
    browser.type_into("#filters [name=type]", "Bug");
    browser.wait_until("!document.querySelector('#APP-3')");
    browser.type_into("#filters [name=q]", "refund");
    browser.wait_until("!document.querySelector('#APP-2')");
    browser.wait_for_text("#APP-1", "Refund fails");
    assert_eq!(browser.evaluate("location.search"), "?q=refund&type=Bug");
    assert_eq!(browser.value("#filters [name=label]"), "");
}

#[test]
#[ignore = "needs Chromium"]
fn a_decided_card_loses_its_buttons_whatever_was_typed_in_it() {
    let (_jira, sandbox) = patient(None);
    for note in ["One", "Two"] {
        sandbox.json(&["comment", "PAY-3", note]);
    }
    let office = Office::of(sandbox);
    let browser = office.person("ben", "/approvals");
    office.link.delay(DELAY_MS);
    browser.type_into("#proposal-1 [name=note]", "On second thoughts");
    browser.double_click("#proposal-1 .primary");
    browser.wait_until("!document.querySelector('#proposal-1 :is(button, input)')");
    assert_eq!(office.link.writes(), ["approve_proposal"]);
    assert_eq!(
        browser.evaluate("document.querySelector('.unsaved')"),
        Value::Null
    );

    // Where a colleague was quicker, what was typed is handed back.
    browser.type_into("#proposal-2 [name=note]", "Too vague");
    office.sandbox.json(&["reject", "2"]);
    browser.wait_until("!document.querySelector('#proposal-2 :is(button, input)')");
    assert_eq!(browser.value(".unsaved textarea"), "Too vague");
    eventually("both were decided", || {
        statuses(&office.sandbox) == ["done", "rejected"]
    });
    assert_eq!(browser.axe(), [""; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn the_control_under_the_pointer_stays_there() {
    let office = Office::with_items(&["First"]);
    let browser = office.person("ana", "/items/APP-1");
    browser.type_into("#comment textarea", "Mine");
    let place = browser.place("#comment .primary");
    browser.click_at(&place, &[]);
    for text in ["One", "Two\n\nlines"] {
        office
            .sandbox
            .json(&["--as", "robot", "comment", "APP-1", text]);
        browser.wait_for_text(".comment", &text[..3]);
        let now = browser.place("#comment .primary");
        assert!(
            now[1]
                .as_i64()
                .unwrap()
                .abs_diff(place[1].as_i64().unwrap())
                <= 1,
            "{now} {place}"
        );
    }
    browser.click_at(&place, &[0]);
    browser.wait_for_text(".comment", "Mine");
}
