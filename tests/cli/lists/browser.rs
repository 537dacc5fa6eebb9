//! Lists in a browser, over a slow link.

use serde_json::{Value, json};

use super::numbers;
use crate::browsing::Office;
use crate::chromium::{Chromium, DOWN, ENTER, ESCAPE, SHIFT};
use crate::served::eventually;
use crate::server_accessibility::findings;

const DELAY_MS: u64 = 250;
/// The modifiers of a key or a click, as Chromium counts them.
const WITH_CONTROL: u8 = 2;
const WITH_SHIFT: u8 = 8;

impl Office {
    /// `add` is run with each line's words.
    fn with_lines(lines: &[&str]) -> Self {
        let office = Self::with_items(&[]);
        for line in lines {
            office
                .sandbox
                .json(&Vec::from_iter(["add"].into_iter().chain(line.split(' '))));
        }
        office
    }

    fn slow_person(&self, name: &str, path: &str) -> Chromium {
        let browser = self.person(name, path);
        self.link.delay(DELAY_MS);
        browser
    }

    #[track_caller]
    fn wait_for_list(&self, flags: &[&str], expected: &str) {
        eventually(&format!("list {flags:?} gave {expected}"), || {
            numbers(&self.sandbox.json(&[&["list"], flags].concat())["items"]) == expected
        });
    }

    fn calls_of(&self, tool: &str) -> usize {
        self.link
            .writes()
            .iter()
            .filter(|name| *name == tool)
            .count()
    }
}

impl Chromium {
    fn press_with_control(&self, key: &str) {
        for kind in ["rawKeyDown", "keyUp"] {
            self.devtools(
                "Input.dispatchKeyEvent",
                json!({ "type": kind, "key": key, "modifiers": WITH_CONTROL }),
            );
        }
    }

    fn shift_click(&self, selector: &str) {
        let edges = self.evaluate(&format!(
            "document.querySelector({}).getBoundingClientRect().toJSON()",
            json!(selector)
        ));
        let [x, y] = ["x", "y"].map(|axis| edges[axis].as_f64().unwrap() + 8.0);
        for kind in ["mousePressed", "mouseReleased"] {
            let click = json!({ "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1, "modifiers": WITH_SHIFT });
            self.devtools("Input.dispatchMouseEvent", click);
        }
    }

    /// Until the cards within `selector` are these items of APP.
    #[track_caller]
    fn wait_for_cards(&self, selector: &str, expected: &str) {
        let all = format!(
            "[...document.querySelectorAll({})]",
            json!(format!("{selector} li > .key"))
        );
        self.wait_until(&format!(
            "{all}.map((key) => key.textContent.slice(4)).join(' ') === '{expected}'"
        ));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_type_and_then_a_word_find_the_bug_and_the_view_is_saved() {
    let office = Office::with_lines(&[
        "Refund-mail --label mail",
        "Refund-crash --type Bug",
        "Login-crash --type Bug --label auth",
    ]);
    let ana = office.slow_person("ana", "/backlog");
    ana.type_into("#filters [name=type]", "Bug");
    ana.type_into("#filters [name=q]", "CRASH refund");
    ana.wait_until("location.search === '?q=CRASH+refund&type=Bug'");
    ana.wait_for_cards("main", "2");
    assert_eq!(ana.value("#filters [name=label]"), "");

    ana.click("#save-view summary");
    ana.type_into("#save-view [name=name]", &format!("Crashes{ENTER}"));
    ana.wait_for_text("#views [aria-current]", "Crashes");
    ana.open(&office.url("/"));
    ana.press_with_control("k");
    ana.press(&format!("crashes{ENTER}"));
    ana.wait_for_cards("main", "2");

    // What is added under a filter that hides it still shows.
    ana.type_into("form.add [name=title]", &format!("Unrelated{ENTER}"));
    ana.wait_for_cards(".added", "4");
    ana.click("#notice button");
    office.wait_for_stored("APP-4", "state", "Removed");
    ana.wait_for_cards("main", "2");
    assert_eq!(ana.errors(), [Value::Null; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn drags_say_what_they_did_and_are_undone() {
    let office = Office::with_lines(&[
        "Checkout --type Epic",
        "Cart --parent APP-1",
        "Pay --parent APP-1",
        "Loose",
    ]);
    office.sandbox.json(&["sprint", "create", "One"]);
    let ana = office.slow_person("ana", "/backlog");
    ana.drag("#APP-1 .title", "#sprint-1 .none");
    ana.wait_for_text("#notice", "2 other items changed too: APP-2, APP-3");
    ana.wait_for_cards("#sprint-1", "1 2 3");
    ana.double_click("#notice button");
    ana.wait_for_cards("#sprint-0", "1 2 3 4");
    assert_eq!(office.calls_of("undo_change"), 1);

    ana.open(&office.url("/backlog?group=epic"));
    ana.drag("#APP-4 .title", "#APP-2");
    office.wait_for_list(&["--epic", "APP-1"], "4 2 3");

    ana.open(&office.url("/board"));
    ana.drag("#APP-3", "[aria-label='In Progress']");
    office.wait_for_stored("APP-3", "assignee", "ana");
    assert_eq!(
        office
            .sandbox
            .failure(&["pick-up", "APP-3", "--as", "robot"]),
        (3, "held".into())
    );
    ana.press_with_control("z");
    office.wait_for_list(&["--assignee", "none", "--state", "To Do"], "1 4 2 3");
    assert_eq!(ana.errors(), [Value::Null; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_selection_outlasts_anothers_changes_and_undo_spares_them() {
    let office = Office::with_lines(&["One", "Two", "Three", "Four", "Five"]);
    office
        .sandbox
        .json(&["link", "APP-3", "blocked-by", "APP-5"]);
    let bo = office.person("bo", "/backlog");
    let ana = office.slow_person("ana", "/backlog");
    ana.click("#APP-1 .pick");
    ana.shift_click("#APP-3 .title");
    ana.wait_for_text("#bulk", "3 selected");
    bo.press(&format!("jjjjjrFifth{ENTER}"));
    ana.wait_for_text("#APP-5", "Fifth");

    ana.click("#bulk [value=state]");
    ana.press(&format!("progress{ENTER}"));
    ana.wait_for_text(
        "#notice",
        "2 items changed. 1 item refused. APP-3 is blocked by APP-5.",
    );
    assert_eq!(office.calls_of("change_items"), 2);

    bo.wait_until("document.querySelector('#APP-2 .avatar:not(:empty)')");
    bo.double_click("#APP-2 .avatar");
    bo.wait_for_text("#chooser li", "Me");
    bo.double_click("#chooser li");
    office.wait_for_stored("APP-2", "assignee", "bo");
    assert_eq!(
        (
            office.calls_of("change_items"),
            bo.evaluate("location.pathname")
        ),
        (3, "/backlog".into())
    );
    ana.press_with_control("z");
    ana.wait_for_text("#notice", "bo has changed APP-2 since");
    office.wait_for_list(&["--state", "In Progress"], "2");

    // By keys alone, and faster than the server answers.
    ana.press(ESCAPE);
    ana.evaluate("document.querySelector('#APP-3 .title').focus()");
    ana.press(&format!("xjj{SHIFT}x"));
    ana.press(&format!("e8{ENTER}"));
    office.wait_for_list(&["--points", "8"], "3 4 5");
    ana.press(&format!("ta, b{ENTER}"));
    office.wait_for_list(&["--label", "a, b"], "3 4 5");
    ana.press_with_control("z");
    ana.press_with_control("z");
    office.wait_for_list(&["--points", "none", "--label", "none"], "1 2 3 4 5");
    ana.press_with_control("a");
    ana.wait_for_text("#bulk", "5 selected");
    assert_eq!([ana.errors(), bo.errors()].concat(), [Value::Null; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn the_palette_and_the_new_item_form_work_from_any_page() {
    let office = Office::with_lines(&["Checkout --type Epic", "Refunds"]);
    let ana = office.slow_person("ana", "/approvals");
    // The title is typed before the form has come.
    ana.press("nTyped at once");
    ana.wait_until("document.querySelector('#new-item [name=title]')?.value === 'Typed at once'");
    ana.type_into("#new-item [name=parent]", "APP-404");
    ana.type_into("#new-item [name=points]", &format!("3{ENTER}"));
    ana.wait_for_text("#new-item [role=alert]", "APP-404");
    ana.evaluate("void (document.querySelector('#new-item [name=parent]').value = 'APP-1')");
    ana.double_click("#new-item button.primary");
    ana.wait_for_text("#notice", "Added APP-3");
    assert_eq!(
        office
            .sandbox
            .fields("APP-3", &["title", "points", "parent"]),
        json!(["Typed at once", 3, "APP-1"])
    );
    office.wait_for_list(&[], "1 2 3");

    ana.press_with_control("k");
    ana.press(&format!("refun{ENTER}"));
    ana.wait_for_text("h1", "Refunds");
    ana.wait_until("document.readyState === 'complete'");
    ana.press_with_control("k");
    ana.press(&format!("under epic{ENTER}"));
    ana.wait_for_text("#chooser li", "APP-1 Checkout");
    ana.press(&format!("{DOWN}{ENTER}"));
    office.wait_for_stored("APP-2", "parent", "APP-1");
    ana.press_with_control("k");
    ana.press(&format!("my work{ENTER}"));
    ana.wait_for_text(".empty", "Nothing is assigned to you");
    assert_eq!(ana.errors(), [Value::Null; 0]);
}

#[test]
#[ignore = "needs Chromium and axe-core"]
fn axe_finds_nothing_in_groups_selections_and_dialogs() {
    let office = Office::with_lines(&[
        "Checkout --type Epic --release 2.0",
        "Cart --parent APP-1 --points 3 --label web --assignee me --priority high",
        "Loose --type Bug --due 2027-01-12 --blocked-by APP-2",
    ]);
    let ana = office.person("ana", "/board?group=epic&points=none");
    let mut found = findings(&ana, "/swimlanes");
    ana.open(&office.url("/backlog?group=label"));
    ana.click("li .pick");
    found.extend(findings(&ana, "/selection"));
    ana.press_with_control("k");
    ana.wait_for_text("#chooser li", "Blocked work");
    found.extend(findings(&ana, "/palette"));
    ana.press(ESCAPE);
    ana.press("n");
    ana.wait_until("document.querySelector('dialog #new-item')");
    found.extend(findings(&ana, "/new-dialog"));
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
#[ignore = "needs Chromium"]
fn the_palette_takes_a_change_in_words() {
    let office = Office::with_lines(&["One --label web", "Two", "Release-notes"]);
    office.sandbox.token("ben", "write");
    let ana = office.person("ana", "/items/APP-1");
    let say = |words: &str| {
        ana.press_with_control("k");
        ana.press(&format!("{words}{ENTER}"));
    };
    for (words, field, value) in [
        ("priority highest", "priority", json!("Highest")),
        ("set the priority to high", "priority", json!("High")),
        ("estimate 21", "points", json!(21)),
        ("label mail", "labels", json!(["web", "mail"])),
        ("assign ben", "assignee", json!("ben")),
    ] {
        say(words);
        office.wait_for_stored("APP-1", field, value);
    }
    say("label web");
    ana.wait_for_text("#notice", "Nothing needed changing");

    // Words that are an item's title lead to that item.
    say("release notes");
    ana.wait_for_text("h1", "Release-notes");
    ana.open(&office.url("/backlog"));
    ana.click("#APP-2 .pick");
    ana.click("#APP-3 .pick");
    say("done");
    office.wait_for_list(&["--state", "Done"], "2 3");
    assert_eq!(ana.errors(), [Value::Null; 0]);
}
