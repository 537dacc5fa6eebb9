//! One store with a project of each source, and a local one.

use scrumline_standins::tracker::{Fault, Kind, Tracker};
use serde_json::{Value, json};

use super::{Team, each_source};
use crate::both_ways::on_every_store;
use crate::jira_site::{NOW, hour};
use crate::sandbox::Sandbox;
use crate::served::eventually;

on_every_store!(each_project_is_read_from_its_own_source_and_fails_alone);

const KEYS: [&str; 3] = ["PAY", "WEB", "ENG"];

fn company(postgres: Option<&str>) -> ([Tracker; 3], Sandbox) {
    let sources = each_source(|kind| Team::small(kind).source);
    let mut sandbox = Sandbox::on(postgres);
    let mut settings = "[teams.pay]\nprojects = ['PAY']\n".to_owned();
    for (source, key) in sources.iter().zip(KEYS) {
        settings += &source.settings(key);
        for (name, value) in source.env() {
            sandbox.set(name, &value);
        }
    }
    sandbox.set("SCRUMLINE_NOW", &hour(NOW).to_string());
    sandbox.write("scrumline.toml", settings);
    sandbox.json(&["init", "APP"]);
    (sources, sandbox)
}

fn texts(standups: &Value) -> Vec<&str> {
    let reports = standups["reports"].as_array().unwrap().iter();
    reports
        .map(|report| report["text"].as_str().unwrap())
        .collect()
}

fn each_project_is_read_from_its_own_source_and_fails_alone(postgres: Option<&str>) {
    let ([_jira, github, _linear], sandbox) = company(postgres);
    sandbox.json(&["add", "Ours", "--project", "APP"]);
    assert_eq!(sandbox.json(&["sync"])["issues"], 6);
    let standups = sandbox.json(&["standup"]);
    let said = texts(&standups).concat();
    for (key, address) in [
        ("PAY-1", "/browse/PAY-1"),
        ("WEB-1", "/acme/pay/issues/1"),
        ("ENG-1", "/issue/PAY-1"),
    ] {
        let url = sandbox.json(&["show", key])["url"].clone();
        let url = url.as_str().unwrap();
        assert!(
            url.ends_with(address) && said.contains(&format!("[{key}]({url})")),
            "{url} {said}"
        );
    }

    github.fail(0, usize::MAX, Fault::SignedOut);
    let ran = sandbox.run(&["--json", "sync"]);
    let synced: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(
        (
            ran.status,
            &synced["failures"][0]["project"],
            &synced["issues"]
        ),
        (1, &json!("WEB"), &json!(4))
    );
    let ran = sandbox.run(&["standup"]);
    assert_eq!(ran.status, 1);
    assert!(
        ran.stdout.contains("PAY-1")
            && ran.stdout.contains("ENG-1")
            && !ran.stdout.contains("WEB-1"),
        "{ran}"
    );
}

#[test]
fn a_project_that_could_never_be_read_is_not_left_out_in_silence() {
    let ([_jira, _github, linear], sandbox) = company(None);
    linear.fail(0, usize::MAX, Fault::SignedOut);
    let ran = sandbox.run(&["standup"]);
    assert!(
        ran.status == 1
            && ran.stdout.contains("WEB-1")
            && ran.to_string().contains("LINEAR_API_KEY"),
        "{ran}"
    );
}

#[test]
fn a_server_syncs_them_all_and_its_pages_name_each_source() {
    let (_sources, sandbox) = company(None);
    let token = sandbox.token("ana", "read");
    let served = sandbox.serve();
    for (key, source) in KEYS.into_iter().zip(["Jira", "GitHub", "Linear"]) {
        let item = format!("{key}-1");
        eventually("the first sync", || {
            sandbox.run(&["show", &item]).status == 0
        });
        let page = served.page(&token, &format!("/items/{item}"));
        assert!(page.contains(&format!("Open in {source}")), "{page}");
        let today = served.page(&token, &format!("/?project={key}"));
        assert!(today.contains(&format!("Read from {source}")), "{today}");
    }
}

#[test]
fn a_mirror_is_not_overwritten_from_another_source() {
    let mut team = Team::small(Kind::GitHub);
    team.sandbox.json(&["sync"]);
    let other = Team::small(Kind::Linear).source;
    for (name, value) in other.env() {
        team.sandbox.set(name, &value);
    }
    team.sandbox.write("scrumline.toml", other.settings("PAY"));
    assert_eq!(team.sandbox.failure(&["sync"]), (3, "not_a_mirror".into()));
    team.sandbox.write("scrumline.toml", "project = 'PAY'");
    assert_eq!(team.sandbox.failure(&["sync"]), (2, "bad_settings".into()));
    assert_eq!(team.sandbox.json(&["show", "PAY-1"])["title"], "Refunds");
}
