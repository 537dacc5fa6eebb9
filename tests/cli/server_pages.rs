//! What the pages hold, as seen without a browser.

mod decisions;
mod figures;
mod planning;
mod standups;
mod stewardship;
mod teams;
mod today;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, keys};
use crate::served::{Served, outcome, project};

scrumline_standins::on_both_databases!(
    lanes_hold_what_the_filters_say,
    a_release_lists_what_its_readiness_counts,
    a_large_project_gives_small_pages
);

fn between<'a>(page: &'a str, start: &str, end: &str) -> &'a str {
    let rest = page.split_once(start).map_or("", |(_, rest)| rest);
    rest.split(end).next().unwrap()
}

/// What some HTML says, without its tags.
fn words(html: &str) -> String {
    let texts = html
        .split('<')
        .map(|part| part.split_once('>').map_or(part, |(_, text)| text));
    let escapes = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&amp;", "&"),
    ];
    escapes
        .iter()
        .fold(String::from_iter(texts), |text, (escape, plain)| {
            text.replace(escape, plain)
        })
}

/// Of the items that some HTML lists, in order.
fn linked_keys(html: &str) -> Vec<&str> {
    let links = html.split("class=\"item\" href=\"/items/").skip(1);
    links.map(|rest| rest.split('"').next().unwrap()).collect()
}

/// Follows every link from the first page, and returns the pages.
fn crawl(server: &Served, token: &str) -> Vec<(String, String)> {
    let mut seen = BTreeSet::new();
    let mut forms = Vec::new();
    let mut queue = vec!["/".to_owned()];
    let mut pages = Vec::new();
    while let Some(path) = queue.pop() {
        let page = server.page(token, &path);
        let links = page
            .split("href=\"")
            .skip(1)
            .map(|rest| rest.split('"').next().unwrap().replace("&amp;", "&"));
        for link in links {
            if !link.starts_with('/') || link.starts_with("/assets/") || !seen.insert(link.clone())
            {
                continue;
            }
            // Every card and every item leads to the same forms, so a few of each will do.
            let form = ["/edit?", "/new?"]
                .into_iter()
                .find(|form| link.starts_with(form));
            forms.extend(form);
            if form.is_none_or(|form| forms.iter().filter(|it| **it == form).count() <= 20) {
                queue.push(link);
            }
        }
        pages.push((path, page));
    }
    pages
}

#[test]
fn every_link_of_the_demo_leads_somewhere() {
    let sandbox = Sandbox::new();
    let server = sandbox.serve_with(&["demo", "--serve"]);
    let token = sandbox.token("Ben", "write --demo");
    assert!(crawl(&server, &token).len() > 100);
    let today = server.page(&token, "/");
    let charts = [
        "Burn-up of",
        "Ageing work",
        "Cycle time",
        "Cumulative flow",
        "Velocity",
        "Release readiness",
    ];
    for words in charts
        .into_iter()
        .chain(["At Risk", "Yours, at risk", "Since Tuesday 12 January"])
    {
        assert!(today.contains(words), "{words}");
    }
    let risks = sandbox.json(&["--demo", "risks", "--team", "Checkout", "--limit", "5"]);
    let shown = today
        .split("class=\"risks\"")
        .nth(1)
        .unwrap()
        .split("<div class=\"line\"><a class=\"item\" href=\"/items/");
    assert_eq!(
        shown
            .skip(1)
            .map(|rest| rest.split('"').next().unwrap())
            .collect::<Vec<_>>(),
        keys(&risks["risks"])
    );
    let board = server.page(&token, "/board");
    assert!(
        [
            "Blocked: </span>Flagged for",
            "Silent: </span>No activity for",
            "(agent)"
        ]
        .iter()
        .all(|words| board.contains(words))
    );
}

#[test]
fn an_empty_project_says_what_to_do_and_other_peoples_text_stays_text() {
    let sandbox = project(None);
    let hostile = "<b>\"'&</b>";
    let token = sandbox.token(hostile, "write");
    let server = sandbox.serve();
    crawl(&server, &token);
    assert!(server.page(&token, "/board").contains("No work yet."));

    let call = |tool, arguments| server.call(&token, tool, arguments);
    call("create_sprint", json!({ "name": hostile, "goal": hostile }));
    call("start_sprint", json!({}));
    let item = json!({ "title": hostile, "description": hostile, "labels": [hostile], "sprint": hostile, "release": hostile });
    call("create_item", item);
    call(
        "attach_file",
        json!({ "key": "APP-1", "name": "<b>\"'&", "base64": "" }),
    );
    call(
        "report_task",
        json!({ "key": "APP-1", "status": "done", "summary": hostile, "tests": [hostile] }),
    );
    let stories =
        json!([{ "title": hostile, "wave": 1, "tasks": [{ "title": hostile, "brief": hostile }] }]);
    call(
        "capture_plan",
        json!({ "feature": { "title": hostile, "goal": hostile }, "common_brief": hostile, "stories": stories }),
    );
    let pages = crawl(&server, &token);
    assert!(pages.iter().any(|(path, _)| path == "/plans/APP-2"));
    for (path, page) in pages {
        assert!(!page.contains("<b>"), "{path}");
    }
    let lost = server
        .get("/items/<b>")
        .bearer_auth(&token)
        .header("accept", "text/html")
        .send()
        .unwrap();
    assert!(lost.status() == 404 && lost.text().unwrap().contains("There is no item &quot;"));
}

fn lanes_hold_what_the_filters_say(postgres: Option<&str>) {
    let sandbox = project(postgres);
    let ana = sandbox.token("ana", "write");
    let robot = sandbox.token("robot", "write --agent");
    let server = sandbox.serve();
    server.call(&ana, "create_sprint", json!({ "name": "One" }));
    server.call(&ana, "start_sprint", json!({}));
    for item in [
        json!({ "title": "50% off", "sprint": "One", "labels": ["Web"], "assignee": "me" }),
        json!({ "title": "500 errors", "sprint": "One", "type": "Bug", "release": "2.0" }),
        json!({ "title": "Finished", "sprint": "One", "release": "2.0" }),
        json!({ "title": "Later", "blocked_by": ["APP-1"] }),
        json!({ "title": "Theme", "type": "Epic" }),
    ] {
        server.call(&ana, "create_item", item);
    }
    server.call(&robot, "pick_up", json!({ "key": "APP-2" }));
    server.call(
        &ana,
        "update_item",
        json!({ "key": "APP-3", "state": "Done" }),
    );
    let lanes = |arguments: Value| {
        let board = server.call(&ana, "get_board", arguments);
        let lanes = board["lanes"].as_array().unwrap().iter();
        lanes
            .map(|lane| keys(&lane["cards"]).concat().replace("APP-", ""))
            .collect::<Vec<_>>()
            .join("|")
    };
    for (arguments, expected) in [
        (json!({}), "1|2||3"),
        (json!({ "sprint": "all" }), "14|2||3"),
        (json!({ "words": "50%" }), "1|||"),
        (json!({ "words": "app-2" }), "|2||"),
        (json!({ "held_by": "agents" }), "|2||"),
        (
            json!({ "held_by": "people", "label": "web", "assignee": "ANA" }),
            "1|||",
        ),
        (json!({ "layout": "sprints" }), "12|45"),
        (json!({ "layout": "list", "release": "2.0" }), "32"),
        (json!({ "layout": "list", "sprint": "none" }), "45"),
        (json!({ "layout": "list", "progress": "done" }), "3"),
        (
            json!({ "layout": "list", "finished_after": "2027-01-13T09:00:00Z" }),
            "",
        ),
        (json!({ "layout": "list", "skip": 3 }), "21"),
    ] {
        assert_eq!(lanes(arguments.clone()), expected, "{arguments}");
    }
    assert!(server.page(&ana, "/backlog").contains("Waits on APP-1"));
    assert_eq!(
        outcome(server.get("/board?by=cats").bearer_auth(&ana)),
        (400, "bad_address".into())
    );
}

fn a_release_lists_what_its_readiness_counts(postgres: Option<&str>) {
    let sandbox = project(postgres);
    let token = sandbox.token("ana", "write");
    let server = sandbox.serve();
    for item in [
        json!({ "title": "Named", "type": "Epic", "release": "2.0" }),
        json!({ "title": "Between", "type": "Feature", "parent": "APP-1" }),
        json!({ "title": "Below", "type": "Story", "parent": "APP-2" }),
        json!({ "title": "A part", "parent": "APP-3" }),
        json!({ "title": "Put off", "type": "Story", "parent": "APP-1", "release": "3.0" }),
        json!({ "title": "Alone", "release": "2.0" }),
    ] {
        server.call(&token, "create_item", item);
    }
    assert_eq!(
        keys(&server.call(&token, "get_release", json!({ "name": "2.0" }))["open"]),
        ["APP-3", "APP-6"]
    );
    let list = server.call(
        &token,
        "get_board",
        json!({ "layout": "list", "release": "2.0" }),
    );
    assert_eq!(
        keys(&list["lanes"][0]["cards"]),
        ["APP-6", "APP-3", "APP-2", "APP-1"]
    );
}

#[test]
fn a_teams_own_types_can_be_chosen() {
    let sandbox = project(None);
    sandbox.write("scrumline.toml", "project = 'APP'\n[states.Spike]\n");
    sandbox.json(&["add", "Work"]);
    let token = sandbox.token("ana", "write");
    let server = sandbox.serve();
    for path in ["/board", "/items/APP-1"] {
        let page = server.page(&token, path);
        assert!(
            page.contains(">Spike</option>") && page.contains("selected>Task</option>"),
            "{path}"
        );
    }
}

fn a_large_project_gives_small_pages(postgres: Option<&str>) {
    let sandbox = project(postgres);
    let token = sandbox.token("ana", "write");
    let server = sandbox.serve();
    for number in 0..200 {
        let item = json!({ "title": "Long ".repeat(99), "labels": ["one", "two"], "assignee": "me", "priority": "high" });
        let key = server.call(&token, "create_item", item)["key"].take();
        server.call(
            &token,
            "update_item",
            json!({ "key": key, "state": (["To Do", "In Progress", "Done"][number % 3]) }),
        );
        server.call(
            &token,
            "add_comment",
            json!({ "key": "APP-1", "text": "Word ".repeat(600) }),
        );
    }
    server.call(
        &token,
        "update_item",
        json!({ "key": "APP-1", "description": "Word ".repeat(100_000) }),
    );
    for path in [
        "/",
        "/board",
        "/backlog",
        "/items",
        "/items/APP-1",
        "/search?q=long",
    ] {
        let size = server.page(&token, path).len();
        assert!(size < 150_000, "{path} has {size} bytes");
    }
    assert!(
        server
            .page(&token, "/items/APP-1?whole=true")
            .matches("Word")
            .count()
            > 300_000
    );
    assert!(server.page(&token, "/items?skip=100").contains("\"APP-1\""));
}

#[test]
fn forms_work_without_a_script() {
    let sandbox = project(None);
    let token = sandbox.token("ana", "write");
    let server = sandbox.serve();
    let submit = |tool: &str, fields: &str| {
        let request = server
            .post(&format!("/do/{tool}"))
            .header("referer", format!("{}/board?q=a", server.url));
        request.bearer_auth(&token).body(fields.to_owned())
    };
    let created = submit(
        "create_item",
        "title=12&points=.5&labels=a,+b&description=x%0D%0Ay",
    )
    .send()
    .unwrap();
    assert_eq!(created.headers()["location"], "/board?q=a");
    let item = sandbox.json(&["show", "APP-1"]);
    assert_eq!(
        json!([
            item["title"],
            item["points"],
            item["labels"],
            item["description"]
        ]),
        json!(["12", 0.5, ["a", "b"], "x\ny"])
    );
    assert_eq!(
        outcome(submit(
            "update_item",
            "key=APP-1&points=&clear_points=true&flagged=true"
        ))
        .0,
        303
    );
    assert_eq!(sandbox.json(&["show", "APP-1"])["points"], Value::Null);
    assert_eq!(
        outcome(submit("update_item", "key=APP-1&points=many")),
        (400, "bad_arguments".into())
    );
    assert_eq!(
        outcome(submit("update_item", "key=APP-1&title=Old&revision=1")),
        (409, "stale_revision".into())
    );
}
