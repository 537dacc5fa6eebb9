//! A caller who may see only some projects learns nothing of the others, from any tool or page, and changes nothing
//! in them.

use std::collections::BTreeSet;

use reqwest::blocking::RequestBuilder;
use scrumline_api::access::CreateToken;
use scrumline_api::{Effect, FileUse, Load, Metadata};
use scrumline_app::registry;
use scrumline_core::{Scope, Sight};
use scrumline_standins::jira::Deployment;
use serde_json::{Map, Value, json};

use crate::jira_site::{NOW, hour, signed_in, team};
use crate::runner::shop::{APPROVES, Shop};
use crate::sandbox::{Sandbox, keys};
use crate::served::{Served, button_of, cookie_of, outcome, project};
use crate::server_access::ROUTES;

scrumline_standins::on_both_databases!(
    no_tool_or_page_tells_of_a_hidden_backlog,
    no_tool_or_page_tells_of_a_hidden_mirror,
    a_hidden_blocker_holds_until_it_is_finished,
);

/// It is in all of the hidden project's text, and in no request.
const MARKER: &str = "quokka";
/// It is beside the marker in titles, for searches to find.
const SOUGHT: &str = "findme";
const NO_RATE: &str = "server.requests_per_second = 100000\n";

/// What the arguments of a call name.
#[derive(Clone, Copy)]
struct Aim {
    project: &'static str,
    key: &'static str,
}

fn no_tool_or_page_tells_of_a_hidden_backlog(postgres: Option<&str>) {
    let shop = Shop::on(
        postgres,
        "echo quokka; echo quokka > AGENTS.md; done_",
        APPROVES,
    );
    shop.configure(&format!(
        "{NO_RATE}teams.hawk.labels = ['hawk']\nteams.quokka.labels = ['quokka']\n"
    ));
    let sandbox = &shop.sandbox;
    sandbox.json(&["add", "findme quokka", "--points", "1", "--label", "hawk"]);
    shop.commit("one", 600, &[(1, "scope = ['**']")]);
    shop.run();
    sandbox.json(&["init", "WEB"]);
    let root = sandbox.approve_token("root");
    let server = sandbox.serve();
    let plan = json!({
        "feature": { "title": "findme quokka", "goal": "quokka" },
        "common_brief": "quokka",
        "stories": [{ "title": "quokka", "wave": 1, "tasks": [{ "title": "quokka", "brief": "quokka" }] }],
    });
    for (tool, arguments) in [
        ("capture_plan", plan),
        (
            "update_item",
            json!({ "key": "APP-2", "description": "quokka at first" }),
        ),
        (
            "update_item",
            json!({ "key": "APP-2", "description": "quokka at last" }),
        ),
        ("add_comment", json!({ "key": "APP-1", "text": "quokka" })),
        (
            "attach_file",
            json!({ "key": "APP-1", "name": "a", "base64": "cXVva2th" }),
        ),
        (
            "create_sprint?team=hawk",
            json!({ "name": "quokka", "goal": "quokka" }),
        ),
        ("start_sprint?team=hawk", json!({})),
        (
            "raise_impediment",
            json!({ "key": "APP-4", "question": "quokka?" }),
        ),
        ("week_goals", json!({ "goals": ["quokka"] })),
        (
            "retrospect",
            json!({ "finding": "quokka", "reason": "quokka" }),
        ),
        ("run_standup?team=hawk", json!({})),
        ("run_standup?team=quokka", json!({})),
        ("create_token", json!({ "name": "quokka", "scope": "read" })),
        (
            "create_item?project=WEB",
            json!({ "title": "findme too", "blocked_by": ["APP-1", "APP-2"] }),
        ),
        ("create_item?project=WEB", json!({ "title": "Free" })),
        ("create_sprint?project=WEB", json!({ "name": "one" })),
        (
            "add_to_sprint?project=WEB",
            json!({ "keys": ["WEB-1", "WEB-2"] }),
        ),
        ("start_sprint?project=WEB", json!({})),
        (
            "create_item",
            json!({ "title": "quokka waits", "blocked_by": ["WEB-1"] }),
        ),
    ] {
        server.call(&root, tool, arguments);
    }
    let hidden = [
        Aim {
            project: "APP",
            key: "APP-1",
        },
        Aim {
            project: "APP",
            key: "APP-2",
        },
    ];
    let telling = sweep(
        sandbox,
        &server,
        &hidden,
        Aim {
            project: "WEB",
            key: "WEB-1",
        },
    );
    for known in [
        "get_issue",
        "get_brief",
        "search_items",
        "plan_status",
        "list_proposals",
        "get_proposal",
        "get_job_log",
        "get_story_diff",
        "get_story_work",
        "get_transcript",
        "/items/APP-1/change",
        "/runs/one",
        "/runs/one/1",
        "get_impediments",
        "get_audit",
        "list_tokens",
        "export_backup",
        "/board",
        "/approvals/1",
        "/items/APP-1/file?name=a",
    ] {
        assert!(
            telling.contains(known),
            "the sweep could not notice a leak from {known}"
        );
    }
}

fn no_tool_or_page_tells_of_a_hidden_mirror(postgres: Option<&str>) {
    let mut site = team(Deployment::Cloud);
    site.issue("OPS-1")
        .at(hour(1))
        .title("findme quokka")
        .assignee("quokka")
        .comment("quokka");
    let epic = site
        .add("Checkout", hour(-100))
        .kind("Epic")
        .release("2.0")
        .key();
    site.issue("PAY-8").at(hour(NOW - 10)).epic(&epic);
    site.add_to("OPS", "findme quokka", hour(-100))
        .epic(&epic)
        .flagged(true);
    let jira = site.start();
    let sandbox = signed_in(&jira, postgres);
    sandbox.write(
        "scrumline.toml",
        format!("project = 'PAY'\n{NO_RATE}teams.hawk.projects = ['OPS', 'PAY']\n"),
    );
    for key in ["PAY", "OPS"] {
        sandbox.json(&["sync", "--project", key]);
    }
    sandbox.json(&["comment", "OPS-1", "quokka again", "--as", "robot"]);
    let server = sandbox.serve();

    let limited = sandbox.token("ben", "read --only PAY");

    let release = server.call(&limited, "get_release", json!({ "name": "2.0" }));
    assert!(
        release["ready"] == false && release.to_string().contains("OPS-2"),
        "{release}"
    );
    let standup = server.call(&limited, "get_standup", json!({}));
    assert_eq!(
        standup["reports"][0]["health"]["call"], "unknown",
        "{standup}"
    );
    let issue = server.call(&limited, "get_issue", json!({ "key": epic }));
    assert_eq!(issue["left_out"], "1 item in other projects (OPS-2)");

    let hidden = [Aim {
        project: "OPS",
        key: "OPS-1",
    }];
    let telling = sweep(
        &sandbox,
        &server,
        &hidden,
        Aim {
            project: "PAY",
            key: "PAY-5",
        },
    );
    assert!(
        telling.contains("get_issue") && telling.contains("list_proposals"),
        "{telling:?}"
    );
}

/// Asks for everything as someone who may see all, which also fills the caches, and then as someone who may not.
/// Returns the tools and pages that gave the first of them the marker.
fn sweep(sandbox: &Sandbox, server: &Served, hidden: &[Aim], seen: Aim) -> BTreeSet<String> {
    let aims = [hidden, &[seen]].concat();
    let project = hidden[0].project;
    let places = [
        String::new(),
        format!("project={}", seen.project),
        format!("project={project}"),
        format!("default_project={project}"),
        "team=hawk".to_owned(),
        "agent=helper".to_owned(),
    ];
    let root = sandbox.approve_token("root");
    let only = Sight::only([seen.project.parse().unwrap()]);
    let limited = approver(sandbox, "ben", &only);
    let hidden_record = || {
        let of_project = ["list_items", "list_sprints", "list_proposals", "week_goals"]
            .map(|tool| server.call(&root, &format!("{tool}?project={project}"), json!({})));
        let items = hidden
            .iter()
            .map(|aim| server.call(&root, "get_issue", json!({ "key": aim.key })));
        Vec::from_iter(of_project.into_iter().chain(items))
    };
    let before = hidden_record();
    let mut telling = BTreeSet::new();

    // The stream of changes never ends, and holds only numbers.
    let pages = ROUTES
        .iter()
        .filter(|(method, path, _)| *method == "GET" && *path != "/events");
    for (_, route, _) in pages {
        for (aim, place) in aims
            .iter()
            .flat_map(|aim| places.iter().map(move |place| (aim, place)))
        {
            let path = route
                .replace("APP-1", aim.key)
                .replace("q=a", &format!("q={SOUGHT}"));
            let path = format!(
                "{path}{}{place}",
                if path.contains('?') { '&' } else { '?' }
            );
            let page = |token: &str| {
                said(
                    server
                        .get(&path)
                        .header("accept", "text/html")
                        .bearer_auth(token),
                )
            };
            if page(&root).contains(MARKER) {
                telling.insert((*route).to_owned());
            }
            assert_clean(&path, &page(&limited));
            let (status, code) = outcome(server.get(&path).bearer_auth(&limited));
            assert!(status < 500, "{path} fails for a limited caller: {code}");
        }
    }
    assert!(server.versions(&limited).next().is_some());

    let mut questions = 0;
    let mut untried = Vec::new();
    for tool in registry::all() {
        let mut is_understood = false;
        let calls = BTreeSet::from_iter(
            aims.iter()
                .flat_map(|aim| calls(tool, *aim))
                .map(|call| call.to_string()),
        );
        for (call, place) in calls
            .iter()
            .flat_map(|call| places.iter().map(move |place| (call, place)))
        {
            let path = format!("/api/v1/{}?{place}", tool.name);
            let answer =
                |token: &str| said(server.post(&path).bearer_auth(token).body(call.clone()));
            let is_harmless = tool.effect == Effect::Reads && tool.load != Load::Model;
            if is_harmless && !telling.contains(tool.name) && answer(&root).contains(MARKER) {
                telling.insert(tool.name.to_owned());
            }
            // One name may put only a few questions.
            questions += 1;
            let asker = (tool.load == Load::Model)
                .then(|| approver(sandbox, &format!("ben{questions}"), &only));
            let told = answer(asker.as_ref().unwrap_or(&limited));
            assert_clean(&format!("{path} {call}"), &told);
            is_understood |= !told.contains("bad arguments for");
        }
        if !is_understood {
            untried.push(tool.name);
        }
    }
    assert!(
        untried.is_empty(),
        "teach `example` the arguments of {untried:?}"
    );

    for place in &places {
        let call = json!({
            "jsonrpc": "2.0", "id": 1, "method": "tools/call",
            "params": { "name": "get_issue", "arguments": { "key": hidden[0].key } },
        });
        let request = server
            .post(&format!("/mcp?{place}"))
            .header("accept", "application/json, text/event-stream");
        let told = said(request.bearer_auth(&limited).json(&call));
        assert!(told.contains("may see only"), "{told}");
        assert_clean("MCP", &told);
    }
    assert_eq!(hidden_record(), before);
    telling
}

fn approver(sandbox: &Sandbox, name: &str, only: &Sight) -> String {
    let wanted = CreateToken {
        name: name.to_owned(),
        scope: Scope::Approve,
        only: only.clone(),
        agent: false,
    };
    sandbox.confirmed_session().call(wanted).unwrap().token
}

/// In small letters.
fn said(request: RequestBuilder) -> String {
    request.send().unwrap().text().unwrap().to_lowercase()
}

#[track_caller]
fn assert_clean(asked: &str, told: &str) {
    assert!(!told.contains(MARKER), "{asked} leaks: {told}");
    // A query that the limit breaks, or one of a table that has no rule.
    for fault in [
        r#""code":"store_failed""#,
        r#""code":"store_damaged""#,
        r#""code":"server_failed""#,
        "in this way concerns",
    ] {
        assert!(
            !told.contains(fault),
            "{asked} fails for a limited caller: {told}"
        );
    }
}

/// A call with only what is required, and one more for each other argument that can point at something.
fn calls(tool: &Metadata, aim: Aim) -> Vec<Value> {
    let schema = Value::from(tool.definition().1);
    let least = example(&schema, &schema, "", aim);
    let mut calls = vec![least.clone()];
    let arguments = schema["properties"]
        .as_object()
        .filter(|_| tool.file != FileUse::Upload);
    for (name, property) in arguments.into_iter().flatten() {
        if least.get(name).is_none()
            && (pointer(name, aim).is_some()
                || ["all", "versions", "also"].contains(&name.as_str()))
        {
            let mut call = least.clone();
            call[name] = example(&schema, property, name, aim);
            calls.push(call);
        }
    }
    calls
}

/// The text for an argument that names something.
fn pointer(name: &str, aim: Aim) -> Option<String> {
    Some(match name {
        "key" | "keys" | "parent" | "blocked_by" | "without" | "epic" => aim.key.to_owned(),
        "project" => aim.project.to_owned(),
        "team" => "blue".to_owned(),
        "sprint" => "one".to_owned(),
        "release" => "2.0".to_owned(),
        "which" => "root".to_owned(),
        "query" | "words" => SOUGHT.to_owned(),
        "question" => format!("Why is {} blocked?", aim.key),
        _ => return None,
    })
}

/// The smallest value that fits a part of the `whole` schema.
fn example(whole: &Value, schema: &Value, name: &str, aim: Aim) -> Value {
    let inner = |schema: &Value, name: &str| example(whole, schema, name, aim);
    if let Some(path) = schema["$ref"].as_str() {
        return inner(whole.pointer(&path[1..]).unwrap(), name);
    }
    if let Some(choice) = schema.get("const").or(schema["enum"].get(0)) {
        return choice.clone();
    }
    let kind = schema["type"].as_str().or(schema["type"][0].as_str());
    let first_form = schema["oneOf"].get(0).or(schema["anyOf"].get(0));
    match (kind, first_form) {
        (None, Some(form)) => inner(form, name),
        (Some("object"), _) => {
            let required = schema["required"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str);
            let mut fields = Map::from_iter(
                required.map(|name| (name.to_owned(), inner(&schema["properties"][name], name))),
            );
            fields.extend(
                first_form
                    .and_then(|form| inner(form, name).as_object().cloned())
                    .unwrap_or_default(),
            );
            fields.into()
        }
        (Some("array"), _) if name == "also" || pointer(name, aim).is_some() => {
            json!([inner(&schema["items"], name)])
        }
        (Some("array"), _) => json!([]),
        (Some("integer" | "number"), _) => json!(1),
        (Some("boolean"), _) => json!(true),
        _ => json!(pointer(name, aim).unwrap_or_else(|| plain_text(schema, name).to_owned())),
    }
}

fn plain_text(schema: &Value, name: &str) -> &'static str {
    match (schema["format"].as_str(), name) {
        (Some("date-time"), _) | (_, "at" | "start" | "end" | "committed") => {
            "2027-02-01T09:00:00Z"
        }
        (Some("date"), _) | (_, "until" | "due") => "2027-02-01",
        _ => "a",
    }
}

fn a_hidden_blocker_holds_until_it_is_finished(postgres: Option<&str>) {
    let sandbox = project(postgres);
    sandbox.json(&["init", "WEB"]);
    sandbox.json(&["add", "quokka"]);
    sandbox.json(&["add", "Waits", "--project", "WEB", "--blocked-by", "APP-1"]);
    sandbox.json(&["add", "Comes first", "--project", "WEB"]);
    sandbox.json(&["add", "quokka waits", "--blocked-by", "WEB-2"]);
    let token = sandbox.token("robot", "write --agent --only web");
    let server = sandbox.serve();
    let robot = Sandbox::connected_to(&server.url, &token);

    // The server's own project is hidden, so the only one that is not takes its place.
    assert_eq!(keys(&robot.json(&["ready"])["items"]), ["WEB-2"]);
    assert_eq!(robot.failure(&["pick-up", "WEB-1"]), (3, "blocked".into()));
    for refused in [
        &["show", "APP-1"][..],
        &["show", "APP-99"],
        &["list", "--project", "APP"],
        &["list", "--project", "NONE"],
        &["link", "WEB-1", "blocked-by", "APP-1", "--remove"],
        &["export"],
    ] {
        assert_eq!(
            robot.failure(refused),
            (3, "out_of_sight".into()),
            "{refused:?}"
        );
    }
    sandbox.json(&["progress", "APP-1", "--state", "done"]);
    assert_eq!(keys(&robot.json(&["ready"])["items"]), ["WEB-1", "WEB-2"]);

    sandbox.json(&["link", "WEB-1", "blocked-by", "APP-2"]);
    assert_eq!(
        robot.failure(&["link", "WEB-2", "blocked-by", "WEB-1"]).1,
        "cycle"
    );
    robot.json(&["progress", "WEB-2", "--state", "done"]);
    assert_eq!(keys(&sandbox.json(&["ready"])["items"]), ["APP-2"]);
    assert_eq!(robot.json(&["add", "More"])["key"], "WEB-3");
    assert_eq!(sandbox.run(&["doctor"]).status, 0);
    assert!(
        robot
            .run(&["doctor"])
            .stdout
            .contains("who may write in WEB")
    );
}

#[test]
fn a_limited_keyholder_lets_nobody_see_more() {
    let sandbox = project(None);
    sandbox.json(&["init", "WEB"]);
    sandbox.json(&["init", "OPS"]);
    assert_eq!(
        sandbox.failure(&["token", "create", "ben", "--scope", "read", "--only", "WBE"]),
        (2, "unknown_project".into())
    );
    sandbox.token("everyone", "read");
    sandbox.token("wider", "read --only APP,WEB");
    let ben = approver(
        &sandbox,
        "ben",
        &Sight::only(["WEB", "OPS"].map(|key| key.parse().unwrap())),
    );
    let server = sandbox.serve();
    let refusal = |tool: &str, arguments: Value| {
        outcome(
            server
                .post(&format!("/api/v1/{tool}"))
                .bearer_auth(&ben)
                .json(&arguments),
        )
    };
    for tool in ["create_token", "create_login"] {
        let wanted = |only: Value| json!({ "name": "cy", "scope": "read", "only": only });
        assert_eq!(
            refusal(tool, wanted(json!(["WEB", "APP"]))),
            (403, "out_of_sight".into())
        );
        assert_eq!(
            refusal(tool, wanted(json!([]))),
            (400, "bad_arguments".into())
        );
        server.call(&ben, tool, wanted(Value::Null));
        server.call(&ben, tool, wanted(json!(["OPS"])));
    }
    let listed = server.call(&ben, "list_tokens", json!({}));
    let sights = |list: &str| {
        Vec::from_iter(
            listed[list]
                .as_array()
                .unwrap()
                .iter()
                .map(|row| row["only"].to_string()),
        )
    };
    assert_eq!(
        sights("tokens"),
        [r#"["OPS","WEB"]"#, r#"["OPS","WEB"]"#, r#"["OPS"]"#]
    );
    assert_eq!(
        BTreeSet::from_iter(sights("links")),
        BTreeSet::from_iter(sights("tokens"))
    );
    for name in ["everyone", "wider"] {
        assert_eq!(
            refusal("revoke_token", json!({ "which": name })),
            (404, "not_found".into())
        );
    }
}

#[test]
fn a_limited_login_and_its_backup_keep_their_limit() {
    let sandbox = project(None);
    sandbox.json(&["add", "quokka"]);
    sandbox.json(&["init", "WEB"]);
    sandbox.json(&["add", "Seen", "--project", "WEB"]);
    let server = sandbox.serve();
    let link = sandbox.json(&[
        "login",
        "ben",
        "--only",
        "WEB",
        "--listen",
        server.address(),
    ]);
    let cookie = cookie_of(&button_of(link["login"].as_str().unwrap()).send().unwrap());
    let open = |server: &Served, path: &str| outcome(server.get(path).header("cookie", &cookie)).0;
    assert_eq!(
        [open(&server, "/items/WEB-1"), open(&server, "/items/APP-1")],
        [200, 403]
    );

    let restored = Sandbox::new();
    restored.write("backup.jsonl", sandbox.run(&["export"]).stdout);
    restored.json(&["import", "backup.jsonl"]);
    let listed = restored.json(&["token", "list"]);
    assert_eq!(listed["tokens"][0]["only"], json!(["WEB"]));
}
