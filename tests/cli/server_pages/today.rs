//! Today agrees with the standup, and with itself.

use serde_json::json;

use super::{between, words};
use crate::sandbox::Sandbox;
use crate::served::project;

fn run_at(sandbox: &mut Sandbox, time: &str, lines: &[&str]) {
    sandbox.set("SCRUMLINE_NOW", time);
    for line in lines {
        sandbox.json(&Vec::from_iter(line.split(' ')));
    }
}

/// Its first sprint was closed after an hour, with APP-2 under way.
fn after_a_short_sprint() -> Sandbox {
    let mut sandbox = project(None);
    let start = [
        "add First --points 3",
        "add Second --points 3",
        "add Third --points 3",
        "add Fourth --points 3",
        "sprint create One",
        "sprint add APP-1 APP-2",
        "sprint start",
    ];
    run_at(&mut sandbox, "2027-01-13T09:00:00Z", &start);
    let end = [
        "pick-up APP-1",
        "progress APP-1 --state done",
        "pick-up APP-2",
        "sprint close --to Two --create",
    ];
    run_at(&mut sandbox, "2027-01-13T10:00:00Z", &end);
    sandbox
}

fn today(sandbox: &Sandbox) -> String {
    let token = sandbox.token("ana", "write");
    let page = sandbox.serve().page(&token, "/?since=2027-01-13T12:30:00Z");
    words(between(&page, "<main", "</main>"))
}

#[test]
fn between_sprints_nothing_makes_a_call() {
    let mut sandbox = after_a_short_sprint();
    sandbox.set("SCRUMLINE_NOW", "2027-01-13T13:00:00Z");
    assert_eq!(sandbox.json(&["standup"])["reports"], json!([]));
    let text = today(&sandbox);
    assert!(
        text.contains("Between sprints") && !text.contains("On Track"),
        "{text}"
    );

    let token = sandbox.token("bo", "read");
    let overview = sandbox.serve().call(&token, "get_team_overview", json!({}));
    let overview = overview.to_string();
    assert!(
        overview.contains("no sprint is running") && !overview.contains("on_track"),
        "{overview}"
    );
}

#[test]
fn too_early_to_tell_comes_with_no_chance_and_denies_no_sprint() {
    let mut sandbox = after_a_short_sprint();
    run_at(
        &mut sandbox,
        "2027-01-13T11:00:00Z",
        &["sprint add APP-3 APP-4", "sprint start"],
    );
    run_at(
        &mut sandbox,
        "2027-01-14T11:00:00Z",
        &["progress APP-2 --state done"],
    );
    let text = today(&sandbox);
    for said in [
        "Unknown",
        "none of the team's earlier sprints comparable",
        "3 points a sprint on average",
    ] {
        assert!(text.contains(said), "{said} is not in {text}");
    }
    for unsaid in ["no earlier sprints", "chance of delivering", "by the end"] {
        assert!(!text.contains(unsaid), "{unsaid} is in {text}");
    }

    // Once there is a call, it is not compared with a chance that was never given.
    sandbox.set("SCRUMLINE_NOW", "2027-01-21T11:00:00Z");
    let text = today(&sandbox);
    assert!(
        text.contains("(was Unknown): its chance of delivering is"),
        "{text}"
    );
}

#[test]
fn nobody_is_told_to_ask_a_runner() {
    let mut sandbox = after_a_short_sprint();
    run_at(
        &mut sandbox,
        "2027-01-13T13:00:00Z",
        &["edit APP-2 --assignee runner:team --flag"],
    );
    let text = today(&sandbox);
    assert!(
        text.contains("Ask whoever supervises the runner what would unblock it"),
        "{text}"
    );
}
