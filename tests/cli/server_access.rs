//! Who may do what over HTTP.

use reqwest::blocking::RequestBuilder;
use scrumline_api::http::CLIENT_PATH;
use scrumline_api::{Effect, Load, Metadata};
use scrumline_app::registry;
use scrumline_core::Scope::{self, Approve, Read, Write};
use serde_json::{Map, Value, json};

use crate::served::{button_of, cookie_of, outcome, project};

scrumline_standins::on_both_databases!(what_only_lists_or_checks_needs_only_the_read_scope);

/// Each route, and the least scope that it takes.
pub const ROUTES: &[(&str, &str, Option<Scope>)] = &[
    ("GET", "/healthz", None),
    ("GET", "/api/v1/openapi.json", None),
    ("GET", "/assets/app.css", None),
    ("GET", "/login", None),
    ("GET", "/", Some(Read)),
    ("GET", "/teams", Some(Read)),
    ("GET", "/board", Some(Read)),
    ("GET", "/backlog", Some(Read)),
    ("GET", "/mine", Some(Read)),
    ("GET", "/views", Some(Read)),
    ("GET", "/new", Some(Read)),
    ("GET", "/edit?keys=APP-1", Some(Read)),
    ("POST", "/edit", Some(Write)),
    ("POST", "/edit/undo", Some(Write)),
    ("GET", "/items", Some(Read)),
    ("GET", "/items/APP-1", Some(Read)),
    ("GET", "/items/APP-1/file?name=a", Some(Read)),
    ("GET", "/risks", Some(Read)),
    ("GET", "/needs", Some(Read)),
    ("GET", "/changes", Some(Read)),
    ("GET", "/flow", Some(Read)),
    ("GET", "/sprints", Some(Read)),
    ("GET", "/sprints/1", Some(Read)),
    ("GET", "/timeline", Some(Read)),
    ("GET", "/epics/APP-1", Some(Read)),
    ("GET", "/release?name=2.0", Some(Read)),
    ("GET", "/people", Some(Read)),
    ("POST", "/people/invitations", Some(Approve)),
    ("POST", "/sync", Some(Write)),
    ("GET", "/items/APP-1/picture?name=a", Some(Read)),
    ("POST", "/items/APP-1/text", Some(Write)),
    ("GET", "/inbox", Some(Read)),
    ("GET", "/suggest/items?q=a", Some(Read)),
    ("GET", "/suggest/people", Some(Read)),
    ("GET", "/plans", Some(Read)),
    ("GET", "/plans/APP-1", Some(Read)),
    ("GET", "/approvals", Some(Read)),
    ("GET", "/approvals/1", Some(Read)),
    ("GET", "/sprint", Some(Read)),
    ("GET", "/runs", Some(Read)),
    ("GET", "/runs/one", Some(Read)),
    ("GET", "/runs/one/1", Some(Read)),
    ("GET", "/items/APP-1/change", Some(Read)),
    ("GET", "/standups", Some(Read)),
    ("GET", "/standups/posted", Some(Read)),
    ("GET", "/decisions", Some(Read)),
    ("GET", "/decisions/cut", Some(Read)),
    ("GET", "/decisions/review", Some(Read)),
    ("GET", "/decisions/digest", Some(Read)),
    ("GET", "/decisions/hygiene", Some(Read)),
    ("GET", "/search?q=a", Some(Read)),
    ("GET", "/events", Some(Read)),
    ("GET", "/mcp", Some(Read)),
    ("POST", "/mcp", Some(Read)),
    ("POST", "/ask", Some(Read)),
    ("POST", "/logout", Some(Read)),
    ("POST", "/items/APP-1/files", Some(Write)),
];

#[test]
fn the_table_lists_every_route() {
    let sources = [
        include_str!("../../crates/server/src/http.rs"),
        include_str!("../../crates/server/src/web.rs"),
    ];
    for route in sources
        .iter()
        .flat_map(|source| source.split(".route(\"").skip(1))
    {
        let path = route
            .split('"')
            .next()
            .unwrap()
            .replace("{key}", "APP-1")
            .replace("{run}", "one")
            .replace("{id}", "1")
            .replace("{*path}", "app.css");
        let is_listed = ROUTES
            .iter()
            .any(|(_, listed, _)| listed.split('?').next() == Some(&path));
        // Tools come from the registry, and webhooks take no token.
        assert!(
            is_listed || path.ends_with("{tool}") || path.starts_with("/webhooks/"),
            "{path} is not in ROUTES"
        );
    }
}

#[test]
fn every_route_and_tool_takes_exactly_its_scope() {
    let sandbox = project(None);
    sandbox.json(&["add", "Work"]);
    let tokens = [
        (sandbox.token("reader", "read"), Read),
        (sandbox.token("writer", "write"), Write),
        (sandbox.token("ana", "write --agent"), Write),
        (sandbox.approve_token("ana"), Approve),
    ];
    let server = sandbox.serve();
    for (method, path, needs) in ROUTES {
        let request = server
            .request(method.parse().unwrap(), path)
            .header("content-type", "multipart/form-data; boundary=b");
        check_gate(&request, *needs, &tokens);
    }
    for tool in registry::all() {
        assert!(
            tool.effect == Effect::Reads || tool.scope > Read,
            "{} lets a reader write",
            tool.name
        );
        // Each server lets a caller put only a few questions to a model.
        let fresh = (tool.load == Load::Model).then(|| sandbox.serve());
        let server = fresh.as_ref().unwrap_or(&server);
        let needs = if tool.for_keyholders {
            Approve
        } else if tool.also_reads {
            // With no arguments. Their writes have a test of their own.
            Read
        } else {
            tool.scope
        };
        // The gate asks for a keyholder only once it has read the arguments.
        let arguments = if tool.for_keyholders {
            required_arguments(tool)
        } else {
            Map::new()
        };
        for prefix in ["/api/v1/", CLIENT_PATH] {
            let call = server.post(&format!("{prefix}{}", tool.name));
            check_gate(&call.json(&arguments), Some(needs), &tokens);
        }
        let fields = arguments
            .iter()
            .map(|(name, value)| format!("{name}={}", value.as_str().unwrap()));
        let form = server
            .post(&format!("/do/{}", tool.name))
            .body(fields.collect::<Vec<_>>().join("&"));
        check_gate(&form, Some(needs), &tokens);
    }
}

/// Sends a request with no token, a wrong one, and each of these.
fn check_gate(request: &RequestBuilder, needs: Option<Scope>, tokens: &[(String, Scope)]) {
    let copy = || request.try_clone().unwrap();
    let url = copy().build().unwrap().url().clone();
    let is_let_in = |status: u16| ![401, 403, 429].contains(&status) && status < 500;
    let Some(needs) = needs else {
        let (status, code) = outcome(copy());
        return assert!(is_let_in(status), "{url} gave {status} {code}");
    };
    assert_eq!(outcome(copy()), (401, "no_token".into()), "{url}");
    let (status, _) = outcome(copy().bearer_auth("scrumline_wrong"));
    assert!([401, 429].contains(&status), "{url} took a wrong token");
    for (token, holds) in tokens {
        let (status, code) = outcome(copy().bearer_auth(token));
        let is_right = if *holds >= needs {
            is_let_in(status)
        } else {
            status == 403
        };
        assert!(is_right, "{url} gave {status} {code} to {holds:?}");
    }
}

/// Each is the first of its choices, or else a name that nobody has.
fn required_arguments(tool: &Metadata) -> Map<String, Value> {
    let schema = Value::from(tool.definition().1);
    let names = schema["required"].as_array().into_iter().flatten();
    names
        .filter_map(Value::as_str)
        .map(|name| {
            let choice = schema["properties"][name]["enum"].get(0).cloned();
            (name.to_owned(), choice.unwrap_or(json!("nobody")))
        })
        .collect()
}

#[test]
fn the_actor_comes_from_the_token_alone() {
    let sandbox = project(None);
    let token = sandbox.token("robot", "write --agent");
    let server = sandbox.serve();
    let create = || {
        server
            .post("/api/v1/create_item?as=ana")
            .bearer_auth(&token)
            .header("scrumline-actor", "ana")
    };
    assert_eq!(
        outcome(create().json(&json!({ "title": "A", "actor": "ana" }))),
        (400, "bad_arguments".into())
    );
    assert_eq!(outcome(create().json(&json!({ "title": "A" }))).0, 200);
    let event = &sandbox.json(&["show", "APP-1"])["history"][0];
    assert_eq!([&event["actor"], &event["actor_kind"]], ["robot", "agent"]);
    sandbox.json(&["token", "revoke", "robot"]);
    assert_eq!(
        outcome(create().json(&json!({ "title": "B" }))),
        (401, "bad_token".into())
    );
}

fn what_only_lists_or_checks_needs_only_the_read_scope(postgres: Option<&str>) {
    let sandbox = project(postgres);
    sandbox.json(&["sprint", "goals", "Ship refunds"]);
    sandbox.json(&["sprint", "retro", "Slow checks", "--reason", "Known"]);
    let reader = sandbox.token("ben", "read");
    let server = sandbox.serve();
    let plan = |preview: bool| {
        json!({
            "feature": { "title": "Refunds", "goal": "Money goes back" },
            "stories": [{ "title": "Ledger", "wave": 1, "tasks": [{ "title": "Post it", "brief": "Post the entry" }] }],
            "preview": preview,
        })
    };
    let writes = [
        ("week_goals", json!({ "goals": ["Mine"] })),
        ("week_goals", json!({ "goals": [] })),
        ("week_goals", json!({ "reserve": [] })),
        (
            "retrospect",
            json!({ "finding": "Slow checks", "reason": "Mine" }),
        ),
        ("capture_plan", plan(false)),
        ("converse", json!({ "mode": "approve" })),
    ];
    for tool in registry::all().filter(|tool| tool.also_reads) {
        let is_tried = writes.iter().any(|(name, _)| *name == tool.name);
        assert!(is_tried, "add a write by {}", tool.name);
    }
    for (tool, writing) in writes {
        let call = server
            .post(&format!("/api/v1/{tool}"))
            .bearer_auth(&reader)
            .json(&writing);
        assert_eq!(outcome(call), (403, "read_only".into()), "{writing}");
    }
    assert_eq!(
        server.call(&reader, "week_goals", json!({}))["goals"],
        json!(["Ship refunds"])
    );
    assert_eq!(
        server.call(&reader, "retrospect", json!({}))["findings"][0]["ending"]["reason"],
        "Known"
    );
    assert_eq!(
        server.call(&reader, "capture_plan", plan(true))["preview"],
        true
    );
    assert_eq!(sandbox.json(&["list", "--all"])["items"], json!([]));
}

#[test]
fn other_sites_are_refused() {
    let sandbox = project(None);
    let token = sandbox.token("ana", "write");
    let server = sandbox.serve();
    let cookie = cookie_of(&button_of(server.login.as_ref().unwrap()).send().unwrap());
    for path in ["/mcp", "/api/v1/list_items", "/do/list_items", "/login"] {
        let post = || server.post(path).bearer_auth(&token);
        assert_eq!(
            outcome(post().header("host", "example.com")),
            (403, "bad_host".into())
        );
        for origin in ["http://example.com", "null", "http://127.0.0.1:1"] {
            assert_eq!(
                outcome(post().header("origin", origin)),
                (403, "bad_origin".into())
            );
        }
    }
    let form = || {
        server
            .post("/do/create_item")
            .header("cookie", &cookie)
            .body("title=Forged")
    };
    assert_eq!(outcome(form()), (403, "bad_origin".into()));
    assert_eq!(sandbox.json(&["list"])["items"], json!([]));
    assert_eq!(outcome(form().header("origin", &server.url)).0, 303);

    let policy = server.get("/login").send().unwrap().headers()["content-security-policy"]
        .to_str()
        .unwrap()
        .to_owned();
    assert!(
        policy.starts_with("default-src 'none'")
            && !policy.contains("unsafe")
            && policy.contains("frame-ancestors")
    );
}

#[test]
fn behind_a_proxy_it_answers_to_its_public_address() {
    let sandbox = project(None);
    sandbox.write(
        "scrumline.toml",
        "project = \"APP\"\n[server]\nurl = \"https://board.example.com\"\n",
    );
    let server = sandbox.serve();
    let link = server
        .login
        .as_ref()
        .unwrap()
        .strip_prefix("https://board.example.com")
        .unwrap();
    let entered = server
        .post("/login")
        .body(link.split_once('?').unwrap().1.to_owned())
        .header("origin", "https://board.example.com")
        .header("host", "board.example.com")
        .send()
        .unwrap();
    let line = entered.headers()["set-cookie"].to_str().unwrap();
    assert!(
        line.starts_with("__Host-") && line.ends_with("Secure"),
        "{line}"
    );
    let form = |origin| {
        let post = server
            .post("/do/create_item")
            .header("host", "board.example.com");
        outcome(
            post.header("cookie", cookie_of(&entered))
                .header("origin", origin)
                .body("title=A"),
        )
        .0
    };
    assert_eq!(
        [
            form("https://board.example.com"),
            form("http://board.example.com")
        ],
        [303, 403]
    );
}

#[test]
fn the_rate_is_limited() {
    let sandbox = project(None);
    sandbox.write(
        "scrumline.toml",
        "project = \"APP\"\n[server]\nrequests_per_second = 2\n",
    );
    let ana = sandbox.token("ana", "write");
    let ben = sandbox.token("ben", "write");
    let server = sandbox.serve();
    let list = |token: &str| outcome(server.post("/api/v1/list_items").bearer_auth(token)).0;
    assert!((0..200).any(|_| list(&ana) == 429));
    assert!((0..2000).any(|_| list("scrumline_wrong") == 429));
    assert_eq!(list(&ben), 200);
}

#[test]
fn an_attachment_comes_back_whole_and_cannot_run() {
    let sandbox = project(None);
    sandbox.json(&["add", "Work"]);
    let token = sandbox.token("ana", "write");
    let server = sandbox.serve();
    let content = format!("<script>alert(1)</script>{}", "x".repeat(5_000_000));
    let part = format!(
        "--b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"é b.html\"\r\n\r\n{content}\r\n--b--\r\n"
    );
    let upload = server
        .post("/items/APP-1/files")
        .header("content-type", "multipart/form-data; boundary=b");
    let item: Value = upload
        .bearer_auth(&token)
        .header("accept", "application/json")
        .body(part)
        .send()
        .unwrap()
        .json()
        .unwrap();
    assert_eq!(item["key"], "APP-1");
    assert!(
        server
            .page(&token, "/items/APP-1")
            .contains("/items/APP-1/file?name=%C3%A9+b.html")
    );
    let file = server
        .get("/items/APP-1/file?name=%C3%A9+b.html")
        .bearer_auth(&token)
        .send()
        .unwrap();
    for (name, value) in [
        ("content-type", "application/octet-stream"),
        (
            "content-disposition",
            "attachment; filename*=UTF-8''%C3%A9%20b.html",
        ),
        ("content-security-policy", "default-src 'none'; sandbox"),
        ("x-content-type-options", "nosniff"),
    ] {
        assert_eq!(file.headers()[name], value);
    }
    assert!(file.text().unwrap() == content);
}
