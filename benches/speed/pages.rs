//! The pages, and their times at 100,000 items beside those of version 0.2.0 on the same record.

use std::path::Path;

use scrumline_core::{ActorKind, Scope};
use serde_json::json;

use crate::figures::{Targets, heading, in_turns, row, shown, timed};
use crate::http::{Connection, Server};
use crate::install::{Install, baseline, run};
use crate::record::{LARGE, NOW, RARE_WORD, RELEASE, SETTINGS, Shape};
use crate::scene;

const MOST_TIMES_THE_BASELINE: f64 = 1.0;
/// KEY is an item, PLAN a Feature, and SPRINT a sprint's id.
const IN_BASELINE: [&str; 15] = [
    "/",
    "/standups",
    "/board",
    "/board?sprint=all&assignee=Person+7",
    "/backlog",
    "/backlog?q=w12f",
    "/items",
    "/items?progress=done",
    "/items/KEY",
    "/search?q=RARE",
    "/search?q=common",
    "/plans",
    "/plans/PLAN",
    "/approvals",
    "/sprint",
];
const NEWER: [&str; 22] = [
    "/teams",
    "/mine",
    "/views",
    "/new",
    "/inbox",
    "/suggest/items?q=RARE",
    "/risks",
    "/needs",
    "/changes",
    "/flow",
    "/sprints",
    "/sprints/SPRINT",
    "/timeline",
    "/epics/PAY-101",
    "/release?name=RELEASE",
    "/runs",
    "/standups/posted",
    "/decisions",
    "/decisions/cut",
    "/decisions/review",
    "/decisions/digest",
    "/decisions/hygiene",
];

pub fn all() -> impl Iterator<Item = &'static str> {
    IN_BASELINE.into_iter().chain(NEWER)
}

pub fn address(path: &str, shape: Shape, plan: &str) -> String {
    path.replace("KEY", &format!("PAY-{}", shape.subject()))
        .replace("PLAN", plan)
        .replace("SPRINT", &shape.fortnights.to_string())
        .replace("RELEASE", RELEASE)
        .replace("RARE", RARE_WORD)
}

/// A page's time just after an item is edited, when nothing that was worked out earlier can be used again.
pub fn after_a_change(viewer: &mut Connection, item: &str, address: &str) -> f64 {
    let title = format!("Retitled {}", fastrand::u64(..));
    viewer.call("update_item", json!({"key": item, "title": title}));
    timed(|| viewer.get(address)).1
}

pub fn compare(targets: &mut Targets) {
    let Some(baseline) = baseline() else {
        return;
    };
    let new = LARGE.install(None);
    let token = new.token("lead", ActorKind::Person, Scope::Approve);
    let old = Install::new(None).running(&baseline);
    let old = old.with([("SCRUMLINE_NOW", NOW.to_owned())]);
    run(old.command("init PAY"));
    old.write("scrumline.toml", SETTINGS);
    copy_record(&new.sqlite_file(), &old.sqlite_file()).expect("the record is copied");

    let servers = [&new, &old].map(Server::start);
    let mut viewers = servers.each_ref().map(|server| server.connect(&token));
    // Both give it the same key.
    let capture = |viewer: &mut Connection| viewer.call("capture_plan", scene::plan("Feature"));
    let [captured, _] = viewers.each_mut().map(capture);
    let plan = captured["feature"].as_str().expect("a key");
    heading(&["Page, at 100,000 items", "ms", "0.2.0, ms", "Ratio"]);
    for path in IN_BASELINE {
        let address = address(path, LARGE, plan);
        let time = |viewer: &mut Connection| after_a_change(viewer, "PAY-10", &address);
        let [new, old] = in_turns(|| viewers.each_mut().map(time));
        let ratio = targets.ratio_at_most(new / old, MOST_TIMES_THE_BASELINE);
        row([
            format!("`{path}`"),
            format!("{new:.2}"),
            format!("{old:.2}"),
            ratio,
        ]);
    }
    for path in NEWER {
        let address = address(path, LARGE, plan);
        let [new] = in_turns(|| [after_a_change(&mut viewers[0], "PAY-10", &address)]);
        row([
            format!("`{path}`"),
            shown(new),
            String::new(),
            String::new(),
        ]);
    }
}

/// Fills an older store with all that its tables have columns for. Later formats have only added tables and columns.
fn copy_record(from: &Path, to: &Path) -> rusqlite::Result<()> {
    let store = rusqlite::Connection::open(to)?;
    store.execute("ATTACH ?1 AS newer", [from.to_str()])?;
    let mut tables = store.prepare(
        "SELECT own.name, GROUP_CONCAT(columns.name) FROM pragma_table_list AS own, pragma_table_info(own.name, 'main') AS columns
         WHERE own.schema = 'main' AND own.type IN ('table', 'shadow') AND own.name NOT IN ('sqlite_schema', 'schema_version')
         GROUP BY own.name",
    )?;
    let copies = tables.query_map([], |row| {
        let (table, columns): (String, String) = (row.get(0)?, row.get(1)?);
        Ok(format!(
            "DELETE FROM main.{table}; INSERT INTO main.{table} ({columns}) SELECT {columns} FROM newer.{table};"
        ))
    })?;
    store.execute_batch(&copies.collect::<Result<String, _>>()?)
}
