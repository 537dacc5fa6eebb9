//! What each release stored must open, whole, in every later one. The data in `tests/releases` is made up.

#[cfg(unix)]
mod half_done;
#[cfg(unix)]
mod keeping;

use std::path::{Path, PathBuf};

use scrumline_api::backlog::ListViews;

use crate::sandbox::Sandbox;

scrumline_standins::on_both_databases!(every_released_export_restores);

const FILES: [&str; 2] = ["scrumline.db", "export.jsonl"];

fn folder() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/releases")
}

pub fn all() -> Vec<PathBuf> {
    let found: Vec<_> = folder()
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert!(!found.is_empty());
    found
}

pub fn opened(release: &Path) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".scrumline/scrumline.db",
        std::fs::read(release.join("scrumline.db")).unwrap(),
    );
    sandbox
}

#[track_caller]
pub fn assert_whole(sandbox: &Sandbox, release: &Path) {
    if release.file_name() >= Some("0.3.0".as_ref()) {
        assert_additions_of_0_3_0(sandbox);
    }
    let task = sandbox.json(&["show", "APP-3", "--project", "APP"]);
    assert_eq!(
        [
            &task["state"],
            &task["report"]["commits"][0],
            &task["attachments"][0]["name"]
        ],
        ["Done", "abc123", "notes.txt"]
    );
    assert_eq!(
        sandbox.json(&["plan", "status", "APP-1"])["waves"][0]["stories"][0]["tasks"][0]["review_rounds"],
        1
    );
    assert_eq!(
        sandbox.listed(&["search", "ledger", "--project", "APP"]),
        "APP-3"
    );
    assert_eq!(
        sandbox.json(&["sprint", "list", "--project", "APP"])["sprints"][0]["name"],
        "One"
    );
    // These come from the stored short histories.
    let held = &sandbox.json(&["metrics", "--project", "APP"])["burn_ups"][0]["series"][0];
    assert_eq!([&held["scope"], &held["done"]], [3.0, 0.0]);
    let audit = sandbox.json(&["audit"]);
    let runs = audit["runs"].as_array().unwrap().iter();
    assert_eq!(runs.filter(|run| run["project"] != "PAY").count(), 2);
    let tokens = sandbox.json(&["token", "list"]);
    assert!(
        tokens["tokens"]
            .as_array()
            .unwrap()
            .iter()
            .any(|token| token["name"] == "ci")
    );
    assert_eq!(
        sandbox.json(&["add", "Later", "--project", "APP"])["key"],
        "APP-8"
    );
    assert_eq!(sandbox.json(&["doctor"])["ok"], true);
}

#[track_caller]
fn assert_additions_of_0_3_0(sandbox: &Sandbox) {
    for (line, expected) in [
        ("sprint report night --project BOT", "BOT-1"),
        ("sprint diff BOT-1 --project BOT", "+once"),
        ("inbox --project BOT", "Look, @ana"),
        ("show BOT-2 --versions", "First words"),
        ("list --points 3 --project BOT", "From beads"),
        ("away --project PAY", "2027-01-22"),
        ("snooze --project PAY", "Vendor"),
        ("standups --project PAY", "Sprint 2"),
        ("approvals --project PAY", "Proposed"),
    ] {
        let said = sandbox.json(&Vec::from_iter(line.split(' '))).to_string();
        assert!(said.contains(expected), "{line}: {said}");
    }
    let mut session = sandbox.confirmed_session();
    session.project = Some("BOT".parse().unwrap());
    let views = session.call(ListViews {}).unwrap().views;
    assert_eq!(views[0].query.points, "..3".parse().ok());
}

#[test]
fn every_released_store_opens() {
    for release in all() {
        assert_whole(&opened(&release), &release);
    }
}

fn every_released_export_restores(postgres: Option<&str>) {
    for release in all() {
        let schema = postgres.map(|_| scrumline_standins::database::PostgresSchema::create());
        let sandbox = Sandbox::on(schema.as_ref().map(|schema| schema.url()));
        sandbox.json(&["import", release.join("export.jsonl").to_str().unwrap()]);
        assert_whole(&sandbox, &release);
    }
}
