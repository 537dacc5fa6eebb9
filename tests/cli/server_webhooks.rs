//! Pull requests, from signed deliveries to closed items.

use std::path::PathBuf;

use base64::prelude::*;
use hmac::{Hmac, KeyInit, Mac};
use reqwest::blocking::RequestBuilder;
use serde_json::{Value, json};
use sha2::Sha256;

use crate::sandbox::Sandbox;
use crate::served::{Served, outcome, project};

scrumline_standins::on_both_databases!(an_item_closes_with_its_last_request_and_stays_reopened);

const SECRET: &str = "example-secret";

fn digest(key: &[u8], text: &[u8]) -> Vec<u8> {
    Hmac::<Sha256>::new_from_slice(key)
        .unwrap()
        .chain_update(text)
        .finalize()
        .into_bytes()
        .to_vec()
}

fn from_github(server: &Served, body: impl Into<Vec<u8>>) -> RequestBuilder {
    let body = body.into();
    let hex: String = digest(SECRET.as_bytes(), &body)
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    server
        .post("/webhooks/github")
        .header("x-hub-signature-256", format!("sha256={hex}"))
        .body(body)
}

/// `action` is GitHub's, or `merged`.
fn pull_request(number: u32, action: &str, title: &str, minute: u32) -> Value {
    let is_merged = action == "merged";
    json!({
        "action": if is_merged { "closed" } else { action },
        "number": number,
        "repository": { "id": 7, "full_name": "team/app", "default_branch": "main" },
        "pull_request": {
            "title": title,
            "html_url": format!("https://github.example/team/app/pull/{number}"),
            "state": if is_merged || action == "closed" { "closed" } else { "open" },
            "merged": is_merged,
            "updated_at": format!("2027-01-13T08:{minute:02}:00Z"),
            "head": { "ref": "work" },
            "base": { "ref": "main" },
        },
    })
}

fn merge_request(title: &str, updated: &str) -> String {
    let request = json!({
        "iid": 3, "title": title, "url": "https://gitlab.example/team/app/-/merge_requests/3", "state": "merged",
        "action": "merge", "source_branch": "app-1-refunds", "target_branch": "main", "updated_at": updated,
    });
    json!({ "object_kind": "merge_request", "project": { "id": 7, "default_branch": "main" }, "object_attributes": request }).to_string()
}

fn with_one_item(postgres: Option<&str>) -> Sandbox {
    let mut sandbox = project(postgres);
    sandbox
        .set("SCRUMLINE_GITHUB_WEBHOOK_SECRET", SECRET)
        .json(&["add", "Refunds"]);
    sandbox
}

fn state(sandbox: &Sandbox, key: &str) -> Value {
    sandbox.json(&["show", key])["state"].take()
}

fn an_item_closes_with_its_last_request_and_stays_reopened(postgres: Option<&str>) {
    let sandbox = with_one_item(postgres);
    let server = sandbox.serve();
    let hear = |news: Value| {
        assert_eq!(outcome(from_github(&server, news.to_string())).0, 200);
        state(&sandbox, "APP-1")
    };
    assert_eq!(
        hear(pull_request(1, "merged", "app-1: the API", 10)),
        "Done"
    );
    assert_eq!(
        hear(pull_request(2, "opened", "APP-1 the page", 5)),
        "To Do",
        "it was open all along"
    );
    assert_eq!(
        hear(pull_request(3, "opened", "APP-1 by mistake, APP-99", 6)),
        "To Do"
    );
    assert_eq!(
        hear(pull_request(3, "edited", "Something else", 7)),
        "To Do"
    );
    assert_eq!(
        hear(pull_request(2, "closed", "APP-1 the page", 20)),
        "Done"
    );
    let item = sandbox.json(&["show", "APP-1"]);
    let requests: Vec<_> = item["pull_requests"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| [&it["name"], &it["status"]])
        .collect();
    assert_eq!(
        requests,
        [["team/app#1", "merged"], ["team/app#2", "closed"]]
    );
    hear(pull_request(1, "merged", "app-1: the API", 10));
    hear(pull_request(2, "opened", "APP-1 the page", 5));
    assert_eq!(
        sandbox.json(&["show", "APP-1"]),
        item,
        "replays change nothing"
    );

    sandbox.json(&["progress", "APP-1", "--state", "In Progress"]);
    assert_eq!(
        hear(pull_request(1, "merged", "app-1: the API", 10)),
        "In Progress"
    );
    assert_eq!(
        hear(pull_request(4, "merged", "Revert \"app-1: the API\"", 30)),
        "In Progress"
    );
}

#[test]
fn only_a_signed_delivery_is_heard() {
    let mut sandbox = with_one_item(None);
    let server = sandbox.serve();
    let news = pull_request(1, "merged", "APP-1 50% & more", 1).to_string();
    for forged in [
        server.post("/webhooks/github").body(news.clone()),
        server
            .post("/webhooks/github")
            .bearer_auth(sandbox.token("ana", "write"))
            .body(news.clone()),
        from_github(&server, "{}").body(news.clone()),
    ] {
        assert_eq!(outcome(forged), (401, "bad_signature".into()));
    }
    let unset = sandbox.set("SCRUMLINE_GITHUB_WEBHOOK_SECRET", " ").serve();
    assert_eq!(
        outcome(from_github(&unset, news.clone())),
        (403, "no_webhook_secret".into())
    );
    assert_eq!(outcome(from_github(&server, r#"{"zen": "ping"}"#)).0, 200);
    assert_eq!(
        outcome(from_github(&server, "nonsense")),
        (400, "bad_payload".into())
    );
    assert_eq!(state(&sandbox, "APP-1"), "To Do");

    let form = reqwest::Url::parse_with_params("http://form", [("payload", news)]).unwrap();
    assert_eq!(outcome(from_github(&server, form.query().unwrap())).0, 200);
    assert_eq!(
        sandbox.json(&["show", "APP-1"])["pull_requests"][0]["title"],
        "APP-1 50% & more"
    );
    assert_eq!(state(&sandbox, "APP-1"), "Done");
}

#[test]
fn gitlab_proves_itself_in_the_way_that_the_secret_calls_for() {
    let mut sandbox = with_one_item(None);
    let key = [9; 32];
    let signing_token = format!("whsec_{}", BASE64_STANDARD.encode(key));
    let server = sandbox
        .set("SCRUMLINE_GITLAB_WEBHOOK_SECRET", &signing_token)
        .serve();
    let body = merge_request("Refunds", "2027-01-13 09:30:00 +0100");
    let now = 1_799_830_800;
    let signed_at = |time: i64| {
        let signature =
            BASE64_STANDARD.encode(digest(&key, format!("id.{time}.{body}").as_bytes()));
        let request = server
            .post("/webhooks/gitlab")
            .header("webhook-id", "id")
            .header("webhook-timestamp", time);
        outcome(
            request
                .header("webhook-signature", format!("v1,old v1,{signature}"))
                .body(body.clone()),
        )
        .0
    };
    let with_token = |server: &Served, token: &str| {
        let body = merge_request("Refunds", "2027-01-13 08:30:00 UTC");
        outcome(
            server
                .post("/webhooks/gitlab")
                .header("x-gitlab-token", token)
                .body(body),
        )
        .0
    };
    assert_eq!(
        [
            signed_at(now - 301),
            signed_at(now + 301),
            with_token(&server, &signing_token)
        ],
        [401; 3]
    );
    assert_eq!(state(&sandbox, "APP-1"), "To Do");
    assert_eq!(
        (signed_at(now - 60), state(&sandbox, "APP-1")),
        (200, "Done".into())
    );

    let older = sandbox
        .set("SCRUMLINE_GITLAB_WEBHOOK_SECRET", "plain")
        .serve();
    assert_eq!(
        [
            with_token(&older, "plain"),
            with_token(&older, "plai"),
            with_token(&older, "")
        ],
        [200, 401, 401]
    );
}

#[test]
#[ignore = "needs SCRUMLINE_TEST_DATA"]
fn real_payloads_and_signatures_are_understood() {
    let data =
        PathBuf::from(std::env::var("SCRUMLINE_TEST_DATA").unwrap()).join("webhooks-and-chat");
    let read = |name: &Value| std::fs::read(data.join(name.as_str().unwrap())).unwrap();
    let vectors: Value = serde_json::from_slice(&read(&"signature-vectors.json".into())).unwrap();
    let mut sandbox = Sandbox::new();
    sandbox.json(&["init", "SHIP"]);
    sandbox
        .set("SCRUMLINE_NOW", "2027-01-01T00:00:00Z")
        .set("SCRUMLINE_GITHUB_WEBHOOK_SECRET", SECRET);
    let server = sandbox
        .set("SCRUMLINE_GITLAB_WEBHOOK_SECRET", "plain")
        .serve();
    let token = sandbox.token("ana", "write");
    (1..=123).for_each(|_| drop(server.call(&token, "create_item", json!({ "title": "Work" }))));
    for vector in &vectors["github"].as_array().unwrap()[1..] {
        let request = server.post("/webhooks/github").header(
            "x-hub-signature-256",
            vector["X-Hub-Signature-256"].as_str().unwrap(),
        );
        assert_eq!(outcome(request.body(read(&vector["body_file"]))).0, 200);
    }
    for forge in ["github", "gitlab"] {
        for file in std::fs::read_dir(data.join(forge))
            .unwrap()
            .map(|file| file.unwrap().path())
        {
            let body = std::fs::read(&file).unwrap();
            let request = match forge {
                "github" => from_github(&server, body),
                _ => server
                    .post("/webhooks/gitlab")
                    .header("x-gitlab-token", "plain")
                    .body(body),
            };
            assert_eq!(outcome(request).0, 200, "{}", file.display());
        }
    }
    assert_eq!(
        [state(&sandbox, "SHIP-123"), state(&sandbox, "SHIP-12")],
        ["Done", "To Do"]
    );

    let vector = &vectors["gitlab"][0];
    let server = sandbox
        .set(
            "SCRUMLINE_GITLAB_WEBHOOK_SECRET",
            vector["signing_token"].as_str().unwrap(),
        )
        .serve();
    let names = ["webhook-id", "webhook-timestamp", "webhook-signature"].into_iter();
    let request = names.fold(server.post("/webhooks/gitlab"), |request, name| {
        request.header(name, vector[name].as_str().unwrap())
    });
    assert_eq!(outcome(request.body(read(&vector["body_file"]))).0, 200);
}

#[test]
fn deliveries_of_pushes_and_reviews_tell_where_the_work_stands() {
    let mut sandbox = with_one_item(None);
    let server = sandbox
        .set("SCRUMLINE_GITLAB_WEBHOOK_SECRET", "plain")
        .serve();
    let stage = || {
        sandbox.json(&["show", "APP-1"])["pull_requests"]
            .as_array()
            .unwrap()
            .last()
            .unwrap()["stage"]
            .clone()
    };
    let hear = |action, minute, sender: &str, asked: Value, review: Value| {
        let mut news = pull_request(1, action, "APP-1", minute);
        news["sender"] = json!({ "login": sender });
        news["pull_request"]["created_at"] = json!("2027-01-13T08:00:00Z");
        news["pull_request"]["requested_reviewers"] = asked;
        if !review.is_null() {
            news["pull_request"]["number"] = news["number"].take();
            news["review"] = json!({ "state": review, "user": news["sender"], "submitted_at": news["pull_request"]["updated_at"] });
        }
        assert_eq!(outcome(from_github(&server, news.to_string())).0, 200);
        stage()
    };
    assert_eq!(
        hear("opened", 0, "ana", json!([{ "login": "bo" }]), Value::Null),
        "waiting_for_review"
    );
    assert_eq!(
        hear("submitted", 1, "bo", json!([]), json!("changes_requested")),
        "changes_requested"
    );
    assert_eq!(
        hear("synchronize", 2, "tidy[bot]", json!([]), Value::Null),
        "changes_requested"
    );
    assert_eq!(
        hear("synchronize", 3, "ana", json!([]), Value::Null),
        "waiting_for_review"
    );
    assert_eq!(
        hear("submitted", 4, "bo", json!([]), json!("approved")),
        "approved"
    );

    for (minute, action, expected) in [
        (10, "open", "waiting_for_review"),
        (11, "approved", "approved"),
        (12, "unapproved", "waiting_for_review"),
    ] {
        let mut news: Value = serde_json::from_str(&merge_request(
            "Refunds",
            &format!("2027-01-13 08:{minute}:00 UTC"),
        ))
        .unwrap();
        news["user"] = json!({ "username": if action == "open" { "ana" } else { "bo" } });
        news["reviewers"] = json!([{ "username": "bo" }]);
        news["object_attributes"]["created_at"] = json!("2027-01-13 08:10:00 UTC");
        news["object_attributes"]["state"] = json!("opened");
        news["object_attributes"]["action"] = json!(action);
        assert_eq!(
            outcome(
                server
                    .post("/webhooks/gitlab")
                    .header("x-gitlab-token", "plain")
                    .body(news.to_string())
            )
            .0,
            200
        );
        assert_eq!(stage(), expected, "{action}");
    }
}
