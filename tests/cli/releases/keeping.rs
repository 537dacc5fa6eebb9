//! Makes this version's store and export: what the last release held, and a row of every table that is new.
//!
//! With `SCRUMLINE_TEST_KEEP` set, they are written to `tests/releases`.

use std::fs;
use std::path::Path;

use scrumline_standins::chat::{ChatServer, Kind};
use scrumline_standins::jira::Deployment;
use serde_json::{Value, json};

use super::{FILES, all, assert_whole, folder};
use crate::jira_site::{hour, team};
use crate::runner::shop::{APPROVES, Shop, numbers};
use crate::sandbox::{NOW, Sandbox};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const BEAD: &str = r#"{"id":"bd-1","title":"From beads","status":"open","priority":1,"created_at":"2026-03-02T09:15:00Z","updated_at":"2026-03-02T09:15:00Z"}"#;

#[test]
fn this_versions_store_has_a_row_of_every_new_table() {
    let earlier = all().into_iter().filter(|it| !it.ends_with(VERSION));
    let earlier = earlier.max().unwrap();
    let mut shop = Shop::new("echo Writing; echo once > refund.txt; done_", APPROVES);
    shop.shell("rm .scrumline/scrumline.db*");
    fs::copy(earlier.join(FILES[0]), shop.path(".scrumline/scrumline.db")).unwrap();
    run_a_sprint(&shop);
    let sandbox = shop.sandbox.set("SCRUMLINE_NOW", NOW);
    mirror_a_project(sandbox);
    use_the_backlog(sandbox);
    sandbox.json(&["export", "--output", ".scrumline/export.jsonl"]);

    let made = sandbox.folder().join(".scrumline");
    let older_tables = tables(&earlier);
    let is_new = |name: &String| older_tables.iter().all(|(older, _)| older != name);
    let mut empty = tables(&made);
    empty.retain(|(name, rows)| *rows == 0 && is_new(name));
    assert_eq!(empty, []);
    let root = sandbox.folder().parent().unwrap().display().to_string();
    for file in FILES {
        let content = fs::read(made.join(file)).unwrap();
        assert!(
            !String::from_utf8_lossy(&content).contains(&root),
            "{file} holds a path"
        );
        if std::env::var_os("SCRUMLINE_TEST_KEEP").is_some() {
            fs::create_dir_all(folder().join(VERSION)).unwrap();
            fs::write(folder().join(VERSION).join(file), content).unwrap();
        }
    }
    assert_whole(&super::opened(&made), VERSION.as_ref());
}

fn run_a_sprint(shop: &Shop) {
    shop.configure(&format!(
        "project = 'BOT'\nrepositories.app.check = ['true']\n{}",
        shop.made_up_address()
    ));
    shop.sandbox.json(&["init", "BOT"]);
    shop.add(1);
    let backlog = shop.backlog("night", 600, &[(1, "")]);
    shop.sandbox
        .write("sprint.toml", backlog.replace("APP-", "BOT-"));
    shop.sandbox.json(&["sprint", "commit", "sprint.toml"]);
    let ran = shop.sandbox.json(&["sprint", "run", "--once"]);
    assert_eq!(numbers(&ran["sprints"][0]["merged"]), [1]);
}

fn mirror_a_project(sandbox: &mut Sandbox) {
    let mut site = team(Deployment::Cloud);
    site.add("15 is an Epic", hour(0)).kind("Epic");
    site.add_to("OPS", "Under it", hour(0)).epic("PAY-15");
    // Only a board that has part of a project lists its members.
    site.boards[0].filter = Some("project = PAY AND component = web".to_owned());
    for number in 1..=15 {
        site.issue(&format!("PAY-{number}"))
            .at(hour(0))
            .component("web");
    }
    let jira = site.start();
    let chat = ChatServer::start(Kind::SlackWebhook);
    for (name, value) in jira.env().into_iter().chain(chat.environment()) {
        sandbox.set(name, &value);
    }
    let in_pay = |line: &str| {
        let words = Vec::from_iter(line.split(' ').chain(["--project", "PAY"]));
        sandbox.json(&words);
    };
    in_pay("sync");
    let now = NOW.parse().unwrap();
    jira.edit(|site| _ = site.issue("PAY-14").at(now).security_level("Staff"));
    in_pay("sync");
    in_pay("away ana --from 2027-01-18 --until 2027-01-22");
    in_pay("snooze PAY-6 --until 2027-01-15 --note Vendor");
    in_pay("standup --post");
    in_pay("comment PAY-3 Proposed --as helper");
}

fn use_the_backlog(sandbox: &Sandbox) {
    sandbox.write("issues.jsonl", BEAD);
    sandbox.json(&["import", "issues.jsonl", "--project", "BOT"]);
    for description in ["First words", "Second words"] {
        sandbox.json(&["edit", "BOT-2", "--description", description]);
    }
    // An item that has changed on both sides keeps what the file said.
    sandbox.write(
        "issues.jsonl",
        BEAD.replace('}', r#","description":"Theirs"}"#),
    );
    sandbox.json(&["import", "issues.jsonl", "--project", "BOT"]);
    let person = sandbox.token("ana", "write");
    let agent = sandbox.token("helper", "write --agent");
    let mut server = sandbox.serve();
    let mention = json!({"key": "BOT-2", "text": "Look, @ana"});
    server.call(&agent, "add_comment", mention);
    server.call(&agent, "heartbeat", json!({}));
    server.call(
        &person,
        "change_items",
        json!({"keys": ["BOT-2"], "points": 3}),
    );
    let view = json!({"name": "Small", "points": "..3", "sort": "-due"});
    server.call(&person, "save_view", view);
    server.terminate();
}

/// Those in a folder's export, each with the number of its rows.
fn tables(folder: &Path) -> Vec<(String, usize)> {
    let mut tables: Vec<(String, usize)> = Vec::new();
    for line in fs::read_to_string(folder.join(FILES[1])).unwrap().lines() {
        let line: Value = serde_json::from_str(line).unwrap();
        if let Some(name) = line["table"]["name"].as_str() {
            tables.push((name.to_owned(), 0));
        } else if let Some((_, rows)) = tables.last_mut() {
            *rows += usize::from(line.is_array());
        }
    }
    tables
}
