//! What is particular to GitHub as a source.

mod departures;
mod faults;
mod limits;
mod notes;
mod project;
mod releases;
mod repository;
mod thin;
mod writes;

use jiff::civil::date;
use scrumline_standins::github::{GitHub, Site};
use serde_json::Value;

use crate::jira_site::{NOW, hour};
use crate::sandbox::{Sandbox, keys};

const ALONE: &str = "[projects.WEB]\ngithub = 'acme/web'\n";
const ON_PROJECT: &str = "[projects.WEB]\ngithub = 'acme/web'\ngithub_project = 'acme/7'\n";
const API: &str = "[projects.API]\ngithub = 'acme/api'\ngithub_project = 'Acme/7'\n";

fn repository() -> Site {
    let mut site = Site::new("acme/web").with_writers(&["ana", "bo"]);
    site.now = Some(hour(NOW));
    site
}

/// Sprint 2 began on the day of hour 0, and is running.
fn with_project() -> Site {
    let mut site = repository().with_project(7, "Roadmap");
    site.add_iteration("Sprint 1", date(2026, 10, 19), 14);
    site.add_iteration("Sprint 2", date(2026, 11, 2), 14);
    site.add_iteration("Sprint 3", date(2026, 11, 16), 14);
    site
}

fn start(site: Site, settings: &str) -> (GitHub, Sandbox) {
    let github = GitHub::start(site);
    let mut sandbox = Sandbox::new();
    for (name, value) in github.env() {
        sandbox.set(name, &value);
    }
    set_hour(&mut sandbox, NOW);
    sandbox.write("scrumline.toml", settings);
    (github, sandbox)
}

fn set_hour(sandbox: &mut Sandbox, hours: i64) {
    sandbox.set("SCRUMLINE_NOW", &hour(hours).to_string());
}

#[track_caller]
fn report(sandbox: &Sandbox, more: &[&str]) -> Value {
    let mut reports = sandbox.json(&[&["standup"], more].concat())["reports"].take();
    assert_eq!(reports.as_array().unwrap().len(), 1, "{reports}");
    reports[0].take()
}

#[track_caller]
fn sorted(rows: &Value) -> Vec<&str> {
    let mut keys = keys(rows);
    keys.sort_unstable();
    keys
}

/// What a report says that it cannot see.
fn unseen(report: &Value) -> String {
    let gaps = report["unseen"].as_array().into_iter().flatten();
    Vec::from_iter(gaps.filter_map(|gap| gap["note"].as_str())).join("\n")
}

/// An item's changes of one kind, each as its hour and its words.
fn changes(sandbox: &Sandbox, key: &str, kind: &str) -> Vec<(i64, String)> {
    let issue = sandbox.json(&["show", key]);
    let events = issue["history"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["kind"] == kind);
    let change = |event: &Value| {
        let at: jiff::Timestamp = event["at"].as_str().unwrap().parse().unwrap();
        (
            at.duration_since(hour(0)).as_hours(),
            event["what"].as_str().unwrap().to_owned(),
        )
    };
    events.map(change).collect()
}

fn hours_of(sandbox: &Sandbox, key: &str, kind: &str) -> Vec<i64> {
    changes(sandbox, key, kind)
        .into_iter()
        .map(|(at, _)| at)
        .collect()
}

/// The ids of the issues that were read whole since the requests were last taken.
fn read_whole(github: &GitHub) -> Vec<String> {
    let requests = github
        .take_requests()
        .into_iter()
        .filter(|it| it.subject() == "Issues");
    requests
        .flat_map(|it| {
            serde_json::from_value::<Vec<String>>(it.body["variables"]["ids"].clone()).unwrap()
        })
        .collect()
}
