//! Planning in a browser: over a slow link, with double clicks, and with two people at once.

use serde_json::{Value, json};

use crate::browsing::Office;
use crate::chromium::ENTER;
use crate::served::eventually;

fn with_a_running_sprint() -> Office {
    let office = Office::with_items(&["Done", "Left"]);
    for line in [
        &["sprint", "create", "Sprint 1", "--goal", "Ship"][..],
        &["sprint", "create", "Sprint 2"],
        &["sprint", "add", "APP-1", "APP-2"],
        &["sprint", "start"],
        &["progress", "APP-1", "--state", "done"],
    ] {
        office.sandbox.json(line);
    }
    office
}

fn sprints(office: &Office, field: &str) -> Value {
    let listed = office.sandbox.json(&["sprint", "list"]);
    listed["sprints"]
        .as_array()
        .unwrap()
        .iter()
        .map(|sprint| sprint[field].clone())
        .collect()
}

#[test]
#[ignore = "needs Chromium"]
fn a_sprint_that_two_people_close_is_closed_once_and_the_next_is_left_running() {
    let office = with_a_running_sprint();
    let ana = office.person("ana", "/backlog");
    let ben = office.person("ben", "/backlog");
    for browser in [&ana, &ben] {
        browser.click("#close-sprint-1 summary");
    }
    // Ben's page hears of nothing more, as when his laptop has been asleep.
    ben.evaluate("void (window.realFetch = fetch, window.fetch = (to, how) => how?.method === 'POST' ? realFetch(to, how) : new Promise(() => {}))");
    office.link.delay(250);
    ana.double_click("#close-sprint-1 .primary");
    ana.wait_for_text("#result", "It closed with 1 of 2 items done");
    assert_eq!(
        office
            .link
            .writes()
            .iter()
            .filter(|it| it.contains("close_sprint"))
            .count(),
        1
    );

    office.sandbox.json(&["sprint", "start"]);
    ben.double_click("#close-sprint-1 .primary");
    ben.wait_for_text("#notice", "\"Sprint 1\" is closed");
    assert_eq!(sprints(&office, "state"), json!(["closed", "active"]));
    assert_eq!(
        office.sandbox.json(&["show", "APP-2"])["sprints"],
        json!(["Sprint 1", "Sprint 2"])
    );
    assert_eq!(ana.errors(), [Value::Null; 0]);
}

#[test]
#[ignore = "needs Chromium"]
fn one_person_renames_a_sprint_while_another_writes_its_goal() {
    let office = with_a_running_sprint();
    let ana = office.person("ana", "/sprints");
    let ben = office.person("ben", "/backlog");
    office.link.delay(250);
    ben.click("#edit-sprint-1 summary");
    ben.type_into("#edit-sprint-1 [name=goal]", " refunds");
    ana.click("#edit-sprint-1 summary");
    ana.type_into("#edit-sprint-1 [name=name]", "b");
    let renamed = ana.value("#edit-sprint-1 [name=name]");
    ana.press(ENTER);
    ben.wait_for_text("#sprint-head-1 h2", "b");
    ben.double_click("#edit-sprint-1 .primary");
    ana.wait_for_text(".goal", "refunds");
    assert_eq!(
        [&sprints(&office, "name")[0], &sprints(&office, "goal")[0]],
        [&renamed, &json!("Ship refunds")]
    );
}

#[test]
#[ignore = "needs Chromium"]
fn children_that_are_added_quickly_each_appear_with_the_new_figure() {
    let office = Office::with_items(&[]);
    office.sandbox.json(&["add", "Theme", "--type", "Epic"]);
    let ana = office.person("ana", "/epics/APP-1");
    let ben = office.person("ben", "/timeline");
    office.link.delay(250);
    ana.type_into(
        "#add-work [name=title]",
        &format!("One{ENTER}Two{ENTER}Three{ENTER}"),
    );
    ana.wait_for_text("#counted-APP-4", "Three");
    ben.wait_for_text("#epic-APP-1", "3 items left");
    assert_eq!(
        office.sandbox.fields("APP-3", &["title", "parent"]),
        json!(["Two", "APP-1"])
    );
}

#[test]
#[ignore = "needs Chromium"]
fn an_invitation_is_made_once_stays_in_view_and_its_login_can_be_ended() {
    let office = Office::with_items(&[]);
    let ana = office.person("ana", "/people");
    office.link.delay(250);
    ana.type_into("#invite [name=name]", "cy");
    ana.double_click("#invite .primary");
    ana.wait_for_text("#holder-cy", "Invited");
    assert_eq!(
        ana.evaluate("document.querySelectorAll('#holder-cy li').length"),
        1
    );
    let link = ana.evaluate("document.querySelector('#invitation pre').textContent");

    let cy = crate::chromium::Chromium::start();
    cy.open(link.as_str().unwrap());
    cy.click("button");
    cy.wait_for_text("h1", "Today");
    ana.wait_for_text("#holder-cy", "A login or a token");
    ana.evaluate("void (window.confirm = () => true)");
    ana.double_click("#holder-cy li button");
    eventually("cy has no access", || {
        !office
            .sandbox
            .json(&["token", "list"])
            .to_string()
            .contains("\"cy\"")
    });
    cy.open(&format!("{}/board", office.server.url));
    cy.wait_for_text("h1", "Log in");
}
