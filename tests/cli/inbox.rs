//! Mentions, the inbox, and changing what was written.

use serde_json::{Value, json};

use crate::mcp::Agent;
use crate::sandbox::{Sandbox, keys};
use crate::served::{outcome, project};

crate::both_ways::both_ways!(
    a_mention_waits_in_an_inbox_until_it_is_read,
    a_comment_is_reworded_only_by_its_author_and_its_text_is_kept,
);

scrumline_standins::on_both_databases!(
    an_inbox_and_its_suggestions_hold_only_what_one_may_see,
    a_text_is_not_saved_over_one_that_was_not_read,
);

fn with_an_item(postgres: Option<&str>) -> Sandbox {
    let sandbox = project(postgres);
    sandbox.write(
        "scrumline.toml",
        "project = 'APP'\n[people]\nana = {}\n'Ben Okafor' = {}\n",
    );
    sandbox.json(&["add", "Refunds"]);
    sandbox
}

fn a_mention_waits_in_an_inbox_until_it_is_read() {
    let sandbox = with_an_item(None);
    let as_ben = |args: &[&str]| sandbox.json(&[&["--as", "Ben Okafor"], args].concat());
    sandbox.json(&[
        "comment",
        "APP-1",
        "@Ben Okafor, @ben: with @ana and @robot? Not `@dev`.",
    ]);
    sandbox.json(&["add", "Ledger", "--description", "For @ben"]);
    // He is told once of a text, however often it is edited.
    sandbox.json(&["edit", "APP-2", "--description", "For @ben and @dev"]);

    insta::allow_duplicates! {
        insta::assert_snapshot!(sandbox.run(&["--as", "Ben Okafor", "inbox"]), @r"
        3. APP-2 Ledger
          2027-01-13 09:00 ana: For @ben and @dev

        1. APP-1 Refunds
          2027-01-13 09:00 ana: @Ben Okafor, @ben: with @ana and @robot? Not `@dev`.

        2 unread. `scrumline inbox --read` marks them all as read.
        [exit 0]
        ");
    }
    assert_eq!(sandbox.json(&["inbox"])["unread"], 0);
    assert_eq!(
        keys(&sandbox.json(&["--as", "dev", "inbox"])["mentions"]),
        ["APP-2"]
    );
    assert_eq!(
        sandbox.failure(&["inbox", "--read", "1"]),
        (2, "not_found".into())
    );

    assert_eq!(as_ben(&["inbox", "--read", "1"])["marked"], json!([1]));
    assert_eq!(keys(&as_ben(&["inbox"])["mentions"]), ["APP-2"]);
    as_ben(&["inbox", "--read"]);
    as_ben(&["inbox", "--unread", "1"]);
    let all = as_ben(&["inbox", "--all", "--limit", "1"]);
    assert_eq!(keys(&all["mentions"]), ["APP-1"]);
    assert_eq!(all["more"], true);
}

#[test]
fn an_agent_reads_its_inbox_over_mcp_and_a_backup_keeps_it() {
    let sandbox = with_an_item(None);
    sandbox.json(&["comment", "APP-1", "@robot, please look"]);
    let mut agent = Agent::start(&sandbox, &["--as", "robot", "--tools", "all,inbox"]);
    let inbox = agent.call("get_inbox", json!({}));
    assert_eq!(inbox["mentions"][0]["excerpt"], "@robot, please look");

    let copy = Sandbox::new();
    copy.write("backup.jsonl", sandbox.run(&["export"]).stdout);
    copy.json(&["import", "backup.jsonl"]);
    assert_eq!(copy.json(&["--as", "robot", "inbox"]), inbox);

    agent.call(
        "mark_mentions",
        json!({ "up_to": inbox["mentions"][0]["id"] }),
    );
    assert_eq!(agent.call("get_inbox", json!({}))["unread"], 0);
}

fn a_comment_is_reworded_only_by_its_author_and_its_text_is_kept() {
    let sandbox = with_an_item(None);
    sandbox.json(&["comment", "APP-1", "Aardvark"]);
    sandbox.json(&["--as", "robot", "comment", "APP-1", "Noted"]);
    sandbox.json(&["comment", "APP-1", "--amend", "Zebra, @robot"]);

    let item = sandbox.json(&["show", "APP-1"]);
    assert_eq!(item["comments"][0]["text"], "Zebra, @robot");
    assert_eq!(item["comments"][0]["edited"], true);
    assert_eq!(item["comments"][1]["text"], "Noted");
    assert_eq!(item["versions"][0]["text"], "Aardvark");
    assert_eq!(
        keys(&sandbox.json(&["search", "zebra"])["items"]),
        ["APP-1"]
    );
    assert_eq!(sandbox.json(&["search", "aardvark"])["items"], json!([]));
    assert_eq!(
        sandbox.json(&["--as", "robot", "inbox"])["mentions"][0]["comment"],
        1
    );
    let by_another = ["--as", "dev", "comment", "APP-1", "--amend", "Mine"];
    assert_eq!(sandbox.failure(&by_another), (2, "not_found".into()));
}

fn an_inbox_and_its_suggestions_hold_only_what_one_may_see(postgres: Option<&str>) {
    let sandbox = with_an_item(postgres);
    sandbox.json(&["init", "WEB"]);
    sandbox.json(&["add", "Site", "--project", "WEB"]);
    let cy = sandbox.token("cy", "write --only WEB");
    let dee = sandbox.token("dee", "write");
    sandbox.json(&["--as", "secret-agent", "pick-up", "APP-1"]);
    for key in ["APP-1", "WEB-1"] {
        sandbox.json(&["comment", key, "@cy and @dee"]);
    }
    let server = sandbox.serve();
    let inbox = |token, place: &str| server.call(token, &format!("get_inbox{place}"), json!({}));
    assert_eq!(keys(&inbox(&cy, "")["mentions"]), ["WEB-1"]);
    assert_eq!(keys(&inbox(&dee, "")["mentions"]), ["WEB-1", "APP-1"]);
    assert_eq!(keys(&inbox(&dee, "?project=APP")["mentions"]), ["APP-1"]);
    assert_eq!(
        server.call(&cy, "get_overview", json!({}))["unread_mentions"],
        1
    );
    assert!(!server.page(&cy, "/inbox").contains("Refunds"));
    assert!(server.page(&dee, "/inbox").contains("Site"));

    let suggested = |token, path: &str| {
        let answer: Value = serde_json::from_str(&server.page(token, path)).unwrap();
        let all = answer["suggestions"].as_array().unwrap().iter();
        Vec::from_iter(all.map(|it| it["value"].as_str().unwrap().to_owned()))
    };
    assert_eq!(
        suggested(&cy, "/suggest/people"),
        ["ana", "Ben Okafor", "cy"]
    );
    assert_eq!(
        suggested(&dee, "/suggest/people"),
        ["ana", "Ben Okafor", "dee", "secret-agent"]
    );
    assert_eq!(suggested(&dee, "/suggest/items?q=web-1"), ["WEB-1"]);
    assert_eq!(suggested(&dee, "/suggest/items?q=1"), ["APP-1"]);
    assert_eq!(suggested(&cy, "/suggest/items?q=refunds"), [""; 0]);
}

fn a_text_is_not_saved_over_one_that_was_not_read(postgres: Option<&str>) {
    let sandbox = with_an_item(postgres);
    sandbox.json(&["edit", "APP-1", "--description", "One\r\ntwo"]);
    sandbox.json(&["--as", "robot", "comment", "APP-1", "Its own"]);
    sandbox.json(&[
        "--as",
        "robot",
        "comment",
        "APP-1",
        "--amend",
        "Its own, amended",
    ]);
    let token = sandbox.token("ana", "write");
    let server = sandbox.serve();
    let attempt = |tool: &str, mut input: Value| {
        input["key"] = "APP-1".into();
        let request = server.post(&format!("/api/v1/{tool}"));
        outcome(request.bearer_auth(&token).json(&input)).1
    };
    let edit = |text, based_on| {
        attempt(
            "edit_text",
            json!({ "field": "description", "text": text, "based_on": based_on }),
        )
    };
    let stored = || sandbox.json(&["show", "APP-1"])["description"].take();
    assert_eq!(edit("Theirs", "One\ntwo"), "");
    for _ in 0..2 {
        assert_eq!(edit("Mine", "One\ntwo"), "edited_meanwhile");
    }
    assert_eq!(edit("One\ntwo", "One\ntwo"), "");
    assert_eq!(stored(), "Theirs");

    // Without the script, the answer holds both texts.
    let form = server.post("/items/APP-1/text").bearer_auth(&token);
    let refused = form
        .body("field=description&text=Mine&based_on=One")
        .send()
        .unwrap();
    assert_eq!(refused.status(), 409);
    let page = refused.text().unwrap();
    assert!(
        page.contains("Mine</textarea>") && page.contains("Theirs</pre>"),
        "{page}"
    );

    assert_eq!(
        attempt("restore_text", json!({ "version": 1 })),
        "not_yours"
    );
    assert_eq!(
        attempt("edit_comment", json!({ "number": 1, "text": "No" })),
        "not_yours"
    );
    assert_eq!(
        attempt("restore_text", json!({ "version": 0 })),
        "not_found"
    );
    assert_eq!(attempt("restore_text", json!({ "version": 2 })), "");
    assert_eq!(stored(), "One\r\ntwo");
    assert_eq!(
        sandbox.json(&["show", "APP-1"])["versions"][2]["text"],
        "Theirs"
    );
}
