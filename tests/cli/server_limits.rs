//! What is too deep or too large is refused at each way in, and the next request is served.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::Command;

use serde_json::{Value, json};

use crate::mcp::Agent;
use crate::sandbox::Sandbox;
use crate::served::{Served, button_of, cookie_of, eventually, outcome, project};

fn nested() -> String {
    "[".repeat(100_000) + &"]".repeat(100_000)
}

fn mcp_call(title: &str) -> String {
    let params = format!(r#"{{"name": "create_item", "arguments": {{"title": {title}}}}}"#);
    format!(r#"{{"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": {params}}}"#)
}

#[test]
fn over_http() {
    let mut sandbox = project(None);
    sandbox
        .set("SCRUMLINE_GITHUB_WEBHOOK_SECRET", "secret")
        .set("SCRUMLINE_GITLAB_WEBHOOK_SECRET", "secret");
    let token = sandbox.token("ana", "write");
    let server = sandbox.serve();

    // No body follows, so the answer shows that the length alone is enough.
    let status = |path: &str, header: &str| {
        let mut socket = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
        let ours =
            format!("Host: localhost\r\nOrigin: http://localhost\r\nAuthorization: Bearer {token}");
        socket
            .write_all(format!("POST {path} HTTP/1.1\r\n{ours}\r\n{header}\r\n\r\n").as_bytes())
            .unwrap();
        BufReader::new(socket).lines().next().unwrap().unwrap()[9..12].to_owned()
    };
    for path in [
        "/api/v1/create_item",
        "/do/create_item",
        "/mcp",
        "/ask",
        "/login",
        "/webhooks/github",
        "/webhooks/gitlab",
    ] {
        assert_eq!(status(path, "Content-Length: 4194305"), "413", "{path}");
    }
    assert_eq!(
        status("/api/v1/attach_file", "Content-Length: 35651585"),
        "413"
    );
    assert_eq!(
        status(
            "/api/v1/list_items",
            &format!("Padding: {}", "x".repeat(65_536))
        ),
        "431"
    );

    let post = |path, body: String| {
        let request = server
            .post(path)
            .bearer_auth(&token)
            .header("x-gitlab-token", "secret");
        request
            .header("content-type", "application/json")
            .header("accept", "application/json, text/event-stream")
            .body(body)
    };
    let long_list = json!({ "title": "A", "blocked_by": vec!["APP-1"; 5001] }).to_string();
    for (path, body, code) in [
        (
            "/api/v1/capture_plan",
            format!(r#"{{"stories": {}}}"#, nested()),
            "bad_json",
        ),
        ("/api/v1/create_item", long_list, "bad_arguments"),
        (
            "/webhooks/gitlab",
            format!(
                r#"{{"object_kind": "merge_request", "project": {}}}"#,
                nested()
            ),
            "bad_payload",
        ),
    ] {
        assert_eq!(outcome(post(path, body)), (400, code.into()), "{path}");
    }
    let answer: Value = post("/mcp", mcp_call(&nested()))
        .send()
        .unwrap()
        .json()
        .unwrap();
    assert_eq!(answer["error"]["code"], -32700);

    let item = json!({ "title": "Deep", "description": ">".repeat(1_000_000) });
    assert_eq!(server.call(&token, "create_item", item)["key"], "APP-1");
    assert!(server.page(&token, "/items/APP-1").len() < 150_000);
}

#[test]
fn over_standard_input() {
    let sandbox = project(None);
    let mut agent = Agent::start(&sandbox, &[]);
    for title in [nested(), format!("\"{}\"", "x".repeat(16 << 20))] {
        let answer = agent.answer_to(mcp_call(&title));
        assert_eq!([&answer["id"], &answer["error"]["code"]], [7, -32600]);
    }
    assert_eq!(
        agent.call("create_item", json!({ "title": "Next" }))["key"],
        "APP-1"
    );
}

#[test]
fn in_a_plans_file() {
    let sandbox = project(None);
    let deep = nested();
    for plan in [
        format!("stories = {deep}"),
        "a.".repeat(100_000) + "a = 1",
        format!(r#"{{"stories": {deep}}}"#),
    ] {
        sandbox.write("plan", plan);
        assert_eq!(
            sandbox.failure(&["plan", "capture", "plan"]),
            (2, "bad_plan".into())
        );
    }
}

/// Under a shell's `ulimit` with these arguments.
fn serve_under(sandbox: &Sandbox, limit: &str) -> Served {
    let inner = sandbox.local_command(&[]);
    let script = format!("ulimit {limit} && exec \"$0\" serve --json --listen 127.0.0.1:0");
    let mut shell = Command::new("/bin/sh");
    let variables = inner
        .get_envs()
        .filter_map(|(name, value)| Some((name, value?)));
    shell.args(["-c", &script]).arg(inner.get_program());
    shell
        .current_dir(sandbox.folder())
        .env_clear()
        .envs(variables);
    Sandbox::serve_by(shell)
}

#[test]
fn a_server_that_is_short_of_files_takes_more_or_says_that_it_is_full() {
    let sandbox = project(None);
    let crowd = |server: &Served| {
        Vec::from_iter((0..200).map(|_| TcpStream::connect(server.address()).unwrap()))
    };
    let first_line = |mut socket: &TcpStream| {
        // One that was turned away may have been closed already.
        let _ = socket.write_all(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n");
        BufReader::new(socket).lines().next().unwrap().unwrap()
    };

    let server = serve_under(&sandbox, "-S -n 128");
    assert_eq!(first_line(&crowd(&server)[199]), "HTTP/1.1 200 OK");

    let server = serve_under(&sandbox, "-n 256");
    let held = crowd(&server);
    assert_eq!(first_line(&held[199]), "HTTP/1.1 503 Service Unavailable");
    assert_eq!(first_line(&held[0]), "HTTP/1.1 200 OK");
    eventually("a line in the log", || {
        server.log().contains("turning connections away")
    });
    assert_eq!(server.log().matches("turning connections away").count(), 1);
    drop(held);
    eventually("room again", || {
        server
            .get("/healthz")
            .send()
            .is_ok_and(|it| it.status() == 200)
    });
}

#[test]
fn a_script_with_a_wrong_token_locks_out_nobody_at_its_address() {
    let sandbox = project(None);
    let token = sandbox.token("ana", "read");
    let server = sandbox.serve();
    let call = |token: &str| {
        outcome(
            server
                .post("/api/v1/list_items")
                .bearer_auth(token)
                .json(&json!({})),
        )
        .0
    };
    let logged_in = cookie_of(&button_of(server.login.as_ref().unwrap()).send().unwrap());
    let (name, _) = logged_in.split_once('=').unwrap();
    let run_out = || {
        server
            .get("/")
            .header("cookie", format!("{name}=old"))
            .send()
            .unwrap()
            .status()
    };
    let before = run_out();
    assert!((0..1000).any(|_| call("wrong") == 429));
    assert_eq!(call(&token), 200);
    assert!((0..5).all(|_| run_out() == before));
}
