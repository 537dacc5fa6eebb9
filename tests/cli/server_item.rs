//! An item's page.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::browsing::Office;
use crate::chromium::{Chromium, DOWN, ENTER, ESCAPE, SELECT_ALL, TAB};
use crate::served::{outcome, project};
use crate::server_accessibility::findings;

const DELAY_MS: u64 = 250;
/// Of one pixel.
const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

fn write(browser: &Chromium, editor: &str, text: &str) {
    browser.click(&format!("{editor} summary"));
    browser.type_into(
        &format!("{editor} [name=text]"),
        &format!("{SELECT_ALL}{text}"),
    );
}

#[track_caller]
fn wait_until_closed(browser: &Chromium, editor: &str) {
    browser.wait_until(&format!("!document.querySelector('{editor}').open"));
}

#[test]
#[ignore = "needs Chromium and axe-core"]
fn two_people_who_edit_one_text_are_shown_both() {
    let office = Office::with_items(&["First"]);
    office
        .sandbox
        .json(&["edit", "APP-1", "--description", "Top\nMiddle\nEnd"]);
    let ana = office.person("ana", "/items/APP-1");
    let ben = office.person("ben", "/items/APP-1");
    office.link.delay(DELAY_MS);

    write(&ana, "#edit", "Her top\nMiddle\nEnd");
    write(&ben, "#edit", "Top\nMiddle\nHis end");
    ana.click("#edit .primary");
    office.wait_for_stored("APP-1", "description", "Her top\nMiddle\nEnd");
    ben.double_click("#edit .primary");
    ben.wait_for_text("#notice", "Not saved");
    ben.wait_for_text("#edit .theirs", "Her top");
    ben.click("#edit .primary");
    ben.wait_until("!document.querySelector('[aria-busy]')");
    office.wait_for_stored("APP-1", "description", "Her top\nMiddle\nEnd");
    assert_eq!(ben.value("#edit textarea"), "Top\nMiddle\nHis end");

    // Her change of the title is no conflict, and he does not undo it.
    write(&ana, "#edit-title", &format!("Hers{ENTER}"));
    ben.wait_for_text("h1", "Hers");
    ben.click("#edit [data-choice=both]");
    ben.click("#edit .primary");
    office.wait_for_stored("APP-1", "description", "Her top\nMiddle\nHis end");
    office.wait_for_stored("APP-1", "title", "Hers");
    wait_until_closed(&ben, "#edit");

    write(&ben, "#edit-title", "His");
    write(&ana, "#edit-title", &format!("Hers again{ENTER}"));
    ben.wait_for_text("#edit-title .theirs", "Hers again");
    ben.click("#edit-title [data-choice=theirs]");
    wait_until_closed(&ben, "#edit-title");
    ben.click("#notice button");
    assert_eq!(ben.value("#edit-title [name=text]"), "His");
    write(&ana, "#edit-title", &format!("Hers at last{ENTER}"));
    ben.wait_for_text("#edit-title .theirs", "Hers at last");
    ben.double_click("#edit-title [data-choice=mine]");
    ana.wait_for_text("h1", "His");

    // Where both changed one line, the merge loses neither.
    write(&ben, "#edit", "Her top\nHis middle\nHis end");
    office.sandbox.json(&[
        "edit",
        "APP-1",
        "--description",
        "Her top\nHer middle\nHis end",
    ]);
    ben.wait_for_text("#edit .theirs", "Her middle");
    assert_eq!(findings(&ben, "/conflict"), [""; 0]);
    ben.click("#edit [data-choice=both]");
    assert_eq!(
        ben.value("#edit textarea"),
        "Her top\nHer middle\nHis middle\nHis end"
    );
    assert_eq!(ben.errors(), [Value::Null; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn ones_own_changes_are_no_conflict_and_each_text_can_be_got_back() {
    let office = Office::with_items(&["First"]);
    let long = "word ".repeat(4000);
    office
        .sandbox
        .json(&["edit", "APP-1", "--description", &long]);
    let browser = office.person("ana", "/items/APP-1");
    office.link.delay(DELAY_MS);
    browser.click("#description a.pen");
    assert_eq!(browser.value("#edit[open] textarea"), long.as_str());
    browser.type_into("#edit textarea", &format!("{SELECT_ALL}Short"));
    browser.click("[name=priority] [value=High]");
    browser.wait_for_text("#history", "High");
    browser.double_click("#edit .primary");
    browser.wait_for_text(".description", "Short");
    assert_eq!(
        browser.evaluate("document.querySelector('#notice .bad')"),
        Value::Null
    );

    browser.type_into("#comment textarea", "Frist");
    browser.click("#comment .primary");
    write(&browser, "#edit-comment-1", "First");
    browser.double_click("#edit-comment-1 .primary");
    browser.wait_for_text("#comment-1 .byline", "edited");
    browser.wait_for_text("#version-2", "Frist");
    browser.double_click("#restore-1 button");
    office.wait_for_stored("APP-1", "description", long);
    browser.wait_for_text("#version-3", "Short");
    assert_eq!(
        office.link.writes(),
        ["update_item", "add_comment", "edit_comment", "restore_text"]
    );
    assert_eq!(browser.errors(), [Value::Null; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn drafts_outlast_a_reload_and_a_visit_elsewhere_until_they_are_sent() {
    let office = Office::with_items(&["First", "Second"]);
    let browser = office.person("ana", "/items/APP-1");
    let wait_for_drafts = || {
        browser.wait_until("document.querySelector('#edit[open] textarea')?.value === 'Mine'");
        assert_eq!(browser.value("#comment textarea"), "A thought");
    };
    write(&browser, "#edit", "Mine");
    browser.type_into("#comment textarea", "A thought");
    browser.go("refresh");
    wait_for_drafts();

    browser.open(&office.url("/items/APP-2"));
    assert_eq!(browser.value("#comment textarea"), "");
    office
        .sandbox
        .json(&["edit", "APP-1", "--description", "Theirs"]);
    browser.go("back");
    wait_for_drafts();
    browser.wait_for_text("#edit .theirs", "Theirs");
    browser.click("#edit [data-choice=mine]");
    wait_until_closed(&browser, "#edit");
    browser.click("#comment .primary");
    browser.wait_for_text("#comment-1", "A thought");

    // What was saved does not come back, over a later text or at all.
    browser.open(&office.url("/items/APP-2"));
    office
        .sandbox
        .json(&["edit", "APP-1", "--description", "Later"]);
    browser.go("back");
    browser.wait_until("document.querySelector('#edit:not([open]) textarea')?.value === 'Later'");
    assert_eq!(browser.value("#comment textarea"), "");

    browser.click("#new-item-link");
    browser.type_into("#new-item textarea", "Half written");
    browser.go("refresh");
    browser.wait_until("document.querySelector('dialog[open] textarea')?.value === 'Half written'");
    assert_eq!(browser.errors(), [Value::Null; 0]);
}

#[test]
#[ignore = "needs Chromium and axe-core"]
fn people_and_items_are_picked_and_nothing_moves_without_a_word() {
    let office = Office::with_items(&["Refund form", "Refund ledger"]);
    office.sandbox.json(&["add", "Refunds", "--type", "Epic"]);
    office
        .sandbox
        .json(&["edit", "APP-1", "--label", "a, b", "--label", "a"]);
    office.sandbox.token("benedikt", "write");
    let browser = office.person("ana", "/items/APP-1");
    office.link.delay(DELAY_MS);

    // Enter comes before the suggestions do.
    browser.type_into("#field-parent [name=parent]", &format!("refund{ENTER}"));
    office.wait_for_stored("APP-1", "parent", "APP-3");
    browser.type_into("#add-link select", DOWN);
    browser.type_into("#add-link [role=combobox]", "ledg");
    browser.wait_for_text("#suggestions", "Refund ledger");
    assert_eq!(findings(&browser, "/picker"), [""; 0]);
    browser.look(crate::chromium::LOOKS[0]);
    browser.double_click("#suggestions li");
    browser.wait_for_text("#fields .tag", "blocksAPP-2");

    browser.click("[aria-label='Remove a, b']");
    office.wait_for_stored("APP-1", "labels", json!(["a"]));
    browser.wait_for_text("#notice", "Removed a, b");
    browser.click("#notice button");
    office.wait_for_stored("APP-1", "labels", json!(["a", "a, b"]));

    browser.type_into("[name=assignee]", "benedict");
    browser.wait_for_text("#suggestions", "benedikt");
    browser.press(&format!("{ESCAPE}{ENTER}"));
    browser.wait_for_text("#notice", "Perhaps you meant \"benedikt\"");
    assert_eq!(browser.value("[name=assignee]"), "");
    // A name that is merely alike is offered, and never taken unasked.
    browser.type_into("[name=assignee]", "bnedikt");
    browser.wait_for_text("#suggestions", "benedikt");
    browser.press(TAB);
    browser.wait_for_text("#notice", "Nobody here is called \"bnedikt\"");
    browser.type_into("[name=assignee]", &format!("ben{ENTER}"));
    office.wait_for_stored("APP-1", "assignee_kind", "person");

    office
        .sandbox
        .json(&["edit", "APP-1", "--state", "In Progress"]);
    browser.wait_for_text("#history", "In Progress");
    browser.type_into("[name=assignee]", &format!("{SELECT_ALL} {ENTER}"));
    browser.wait_for_text("#notice", "Nobody has APP-1 now, so it went back to To Do");
    browser.click("#notice button");
    office.wait_for_stored("APP-1", "state", "In Progress");
    office.wait_for_stored("APP-1", "assignee", "benedikt");

    browser.open(&office.url("/items/APP-3"));
    browser.type_into(
        "#add-child [name=title]",
        &format!("Email{ENTER}Receipt{ENTER}"),
    );
    browser.wait_for_text("#children", "Receipt");
    assert_eq!(
        office.sandbox.fields("APP-4", &["title", "type", "parent"]),
        json!(["Email", "Story", "APP-3"])
    );
    office.sandbox.json(&["edit", "APP-4", "--release", "1.0"]);
    browser.type_into("#field-release [name=release]", &format!("2.0{ENTER}"));
    browser.wait_for_text("#notice", "APP-4 has a release of its own");
    assert_eq!(browser.errors(), [Value::Null; 0]);
}

#[test]
#[ignore = "needs Chromium and axe-core"]
fn a_mention_with_a_pasted_picture_reaches_a_colleague() {
    let office = Office::with_items(&["First", "Second"]);
    let ben = office.person("Ben Okafor", "/inbox");
    let ana = office.person("ana", "/items/APP-1");
    office.link.delay(DELAY_MS);
    ana.type_into("#comment textarea", "Look, @ok");
    ana.wait_for_text("#suggestions", "Ben Okafor");
    ana.press(&format!("{ENTER}as in app-2"));
    for (kind, holder) in [("paste", "ClipboardEvent"), ("drop", "DragEvent")] {
        ana.evaluate(&format!(
            "((data) => {{
                const bytes = Uint8Array.from(atob('{PNG}'), (it) => it.charCodeAt(0));
                data.items.add(new File([bytes], 'my [shot].png', {{ type: 'image/png' }}));
                const init = {{ clipboardData: data, dataTransfer: data, bubbles: true, cancelable: true }};
                document.activeElement.dispatchEvent(new {holder}('{kind}', init));
            }})(new DataTransfer())"
        ));
    }
    ana.click("#comment .primary");

    ben.wait_for_text("#go-i .badge", "1");
    ben.wait_for_text(".unread", "ana: Look, @Ben Okafor as in app-2");
    assert_eq!(findings(&ben, "/inbox-unread"), [""; 0]);
    ben.click(".unread > a");
    ben.wait_for_text("#comment-1 .called", "@Ben Okafor");
    ben.wait_for_text("#comment-1 a[href='/items/APP-2']", "app-2");
    ben.wait_until("[...document.images].filter((it) => it.naturalWidth === 1).length === 2");
    ben.wait_until("!document.querySelector('#go-i .badge')");
    for browser in [ana, ben] {
        assert_eq!(browser.errors(), [Value::Null; 0]);
    }
}

#[test]
fn only_a_real_picture_is_shown_in_a_page() {
    let sandbox = project(None);
    let description = "![a](a.png) ![b](b.png) ![c](c.svg) ![d](https://example.com/d.png) ![e](/items/APP-1/picture?name=a.png) UTF-8";
    sandbox.json(&["add", "First", "--description", description]);
    let script = b"<svg xmlns='http://www.w3.org/2000/svg' onload='alert(1)'/>".to_vec();
    let real = BASE64_STANDARD.decode(PNG).unwrap();
    for (name, content) in [("a.png", &real), ("b.png", &script), ("c.svg", &script)] {
        sandbox.write(name, content);
        sandbox.json(&["attach", "APP-1", name]);
    }
    let token = sandbox.token("ben", "read");
    let server = sandbox.serve();
    let page = server.page(&token, "/items/APP-1");
    let sources = page
        .split("<img src=\"")
        .skip(1)
        .filter_map(|rest| rest.split('"').next());
    assert_eq!(
        Vec::from_iter(sources),
        [
            "/items/APP-1/picture?name=a.png",
            "/items/APP-1/picture?name=b.png"
        ]
    );
    assert!(!page.contains("/items/UTF-8"));

    let picture = |name| {
        server
            .get(&format!("/items/APP-1/picture?name={name}"))
            .bearer_auth(&token)
    };
    assert_eq!(
        picture("a.png").send().unwrap().headers()["content-type"],
        "image/png"
    );
    for name in ["b.png", "c.svg"] {
        assert_eq!(outcome(picture(name)), (404, "not_found".into()));
    }
}

#[test]
fn a_wrong_key_gets_a_whole_page() {
    let sandbox = project(None);
    let token = sandbox.token("ben", "read");
    let server = sandbox.serve();
    for key in ["APP-9", "NONE-1", "%3Cb%3E"] {
        let request = server.get(&format!("/items/{key}")).bearer_auth(&token);
        let response = request.header("accept", "text/html").send().unwrap();
        assert_eq!(response.status(), 404);
        let page = response.text().unwrap();
        assert!(
            page.contains("There is no item") && page.contains("href=\"/board\""),
            "{page}"
        );
        assert!(!page.contains("<b>"));
    }
}

#[test]
fn login_names_the_port_of_the_server_that_runs() {
    let sandbox = project(None);
    let link = || {
        sandbox.json(&["login"])["login"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    drop(sandbox.serve());
    assert!(link().starts_with("http://127.0.0.1:7480/login"));
    let server = sandbox.serve();
    assert!(link().starts_with(&format!("{}/login", server.url)));
}
