//! The standup on a local project: posting once, the audit, and the demo.

use insta::assert_snapshot;
use scrumline_standins::chat::{ChatServer, Fault, Kind, SECRET};
use scrumline_standins::model::{ModelServer, Wire};
use serde_json::Value;

use crate::both_ways::{both_ways, on_every_store};
use crate::lossy_link::LossyLink;
use crate::sandbox::{NOW, Sandbox, keys};

on_every_store!(
    runs_that_start_together_post_once,
    done_is_what_is_new_since_the_last_post
);
both_ways!(
    a_weekend_gets_no_report_of_its_own,
    a_failed_post_is_tried_again_but_an_unknown_one_is_not,
    with_no_active_sprint_nothing_is_posted_and_bad_runs_are_audited,
);

/// A sprint that began on Monday 4 January, with APP-1 started then and APP-2 and APP-3 not.
fn team(postgres: Option<&str>) -> (Sandbox, ChatServer) {
    let mut sandbox = Sandbox::on(postgres);
    let chat = ChatServer::start(Kind::SlackWebhook);
    for (name, value) in chat.environment() {
        sandbox.set(name, &value);
    }
    sandbox.write(
        "scrumline.toml",
        "project = 'APP'\n[people.ana]\nslack = 'U01ANA'",
    );
    sandbox.json(&["init", "APP"]);
    sandbox
        .set("SCRUMLINE_NOW", "2027-01-04T09:00:00Z")
        .json(&["sprint", "create", "One"]);
    for title in ["<!channel> @everyone", "Second", "Third"] {
        sandbox.json(&["add", title, "--sprint", "One"]);
    }
    sandbox.json(&["sprint", "start"]);
    sandbox.json(&["pick-up"]);
    sandbox.set("SCRUMLINE_NOW", NOW);
    (sandbox, chat)
}

fn outcomes(audit: &Value) -> Vec<&str> {
    audit["runs"]
        .as_array()
        .unwrap()
        .iter()
        .rev()
        .map(|run| run["outcome"].as_str().unwrap())
        .collect()
}

fn runs_that_start_together_post_once(postgres: Option<&str>) {
    let (sandbox, chat) = team(postgres);
    sandbox.json(&["standup"]);
    assert!(chat.requests().is_empty());

    std::thread::scope(|scope| {
        (0..8).for_each(|_| drop(scope.spawn(|| sandbox.json(&["standup", "--post"]))))
    });
    let posts = chat.posts();
    assert_eq!(posts.len(), 1);
    assert!(
        posts[0].to_string().contains("<@U01ANA>") && !posts[0].to_string().contains("<!channel>")
    );

    sandbox.json(&["standup", "--post", "--force"]);
    assert_eq!(chat.posts().len(), 2);
    let audit = sandbox.json(&["audit"]);
    assert_eq!(
        outcomes(&audit)
            .iter()
            .filter(|outcome| **outcome == "skipped")
            .count(),
        7
    );
    let last = &audit["runs"][0];
    assert_eq!(
        [&last["tickets"], &last["blockers"], &last["tokens"]],
        [3, 1, 0]
    );
    assert_eq!(
        [&last["channel"], &last["model"], &last["outcome"]],
        ["slack", "rules", "posted"]
    );
}

fn done_is_what_is_new_since_the_last_post(postgres: Option<&str>) {
    let (mut sandbox, _chat) = team(postgres);
    let mut at = |time: &str, args: &[&str]| {
        sandbox
            .set("SCRUMLINE_NOW", &format!("2027-01-{time}:00Z"))
            .json(args)
    };
    at("05T08:00", &["progress", "APP-2", "--state", "done"]);
    assert_eq!(
        keys(&at("05T09:00", &["standup", "--post"])["reports"][0]["done"]),
        ["APP-2"]
    );
    at("05T10:00", &["progress", "APP-3", "--state", "done"]);
    // Nothing was posted for days, and what was finished meanwhile is still news.
    assert_eq!(
        keys(&at("11T09:00", &["standup", "--post"])["reports"][0]["done"]),
        ["APP-3"]
    );
    assert_eq!(
        keys(&at("11T09:30", &["standup", "--post", "--force"])["reports"][0]["done"]),
        ["APP-3"]
    );
    assert!(keys(&at("12T09:00", &["standup"])["reports"][0]["done"]).is_empty());
    assert_eq!(
        keys(&at("12T09:00", &["standup", "--at", "2027-01-05T08:30:00Z"])["reports"][0]["done"]),
        ["APP-2"]
    );
}

fn a_weekend_gets_no_report_of_its_own() {
    let (mut sandbox, chat) = team(None);
    for day in ["08", "09", "10", "11"] {
        sandbox
            .set("SCRUMLINE_NOW", &format!("2027-01-{day}T09:00:00Z"))
            .json(&["standup", "--post"]);
    }
    assert_eq!(
        outcomes(&sandbox.json(&["audit"])),
        ["posted", "skipped", "skipped", "posted"]
    );
    assert_eq!(chat.posts().len(), 2);
}

fn a_failed_post_is_tried_again_but_an_unknown_one_is_not() {
    let (sandbox, chat) = team(None);
    for fault in [
        Fault::Answer(404, "no_service".into()),
        Fault::FailAfterPosting,
    ] {
        chat.fail_next(fault);
        let ran = sandbox.run(&["standup", "--post"]);
        assert!(
            ran.status == 1 && ran.stdout.contains("Blockers") && !ran.to_string().contains(SECRET),
            "{ran}"
        );
    }
    sandbox.json(&["standup", "--post"]);
    assert_eq!(chat.posts().len(), 1);
    let audit = sandbox.json(&["audit"]);
    assert_eq!(outcomes(&audit), ["failed", "unknown", "skipped"]);
    assert!(!audit.to_string().contains(SECRET));
}

fn with_no_active_sprint_nothing_is_posted_and_bad_runs_are_audited() {
    let (mut sandbox, chat) = team(None);
    sandbox.json(&["sprint", "close"]);
    assert_snapshot!(sandbox.run(&["standup", "--post"]), @"
    APP has no active sprint, so there is nothing to report or post.
    [exit 0]
    ");
    assert!(chat.requests().is_empty());
    assert_eq!(
        sandbox.failure(&["standup", "--sprint", "Two"]),
        (2, "unknown_sprint".into())
    );
    assert_eq!(
        sandbox
            .set("SLACK_WEBHOOK_URL", "")
            .failure(&["standup", "--post"]),
        (2, "no_chat".into())
    );
    assert_eq!(
        outcomes(&sandbox.json(&["audit"])),
        ["no_sprint", "failed", "failed"]
    );
}

#[test]
fn a_ledger_alone_prevents_a_second_post_and_holds_no_ticket_text() {
    let ledger = tempfile::tempdir().unwrap();
    let file = ledger.path().join("cache/posts.db");
    let posts = [0, 1].map(|_| {
        let (sandbox, chat) = team(None);
        sandbox.json(&["standup", "--post", "--ledger", file.to_str().unwrap()]);
        chat.posts().len()
    });
    assert_eq!(posts, [1, 0]);
    for kept in file.parent().unwrap().read_dir().unwrap() {
        assert!(
            !String::from_utf8_lossy(&std::fs::read(kept.unwrap().path()).unwrap())
                .contains("everyone")
        );
    }
}

#[test]
fn the_demo_reads_the_same_on_any_day_and_touches_nothing_of_the_users() {
    for now in [
        "2027-01-02T03:00:00Z",
        "2027-01-04T00:10:00Z",
        NOW,
        "2027-10-29T23:30:00Z",
    ] {
        let mut sandbox = Sandbox::new();
        sandbox
            .set("SCRUMLINE_NOW", now)
            .set("SCRUMLINE_DATABASE_URL", "not an address")
            .set("JIRA_URL", "nor this");
        let report = &sandbox.json(&["demo"])["reports"][0];
        for list in ["in_progress", "blockers", "done", "not_started", "actions"] {
            assert!(!keys(&report[list]).is_empty(), "{now}: {list}");
        }
        assert!(sandbox.json(&["--demo", "list", "--all"])["total"].as_u64() > Some(100));
        assert_eq!(sandbox.folder().read_dir().unwrap().count(), 0);
    }
}

#[test]
fn through_a_server_a_reader_cannot_post_and_a_lost_answer_posts_once() {
    let (home, chat) = team(None);
    let server = home.serve();
    let link = LossyLink::to(server.address());
    let mut machine = Sandbox::connected_to(&link.url, &home.token("cy", "read"));
    assert_eq!(machine.json(&["standup"]), home.json(&["standup"]));
    assert_eq!(
        machine.failure(&["standup", "--post"]),
        (3, "read_only".into())
    );
    assert!(chat.requests().is_empty());

    machine.set("SCRUMLINE_TOKEN", &home.token("ben", "write"));
    let posts: [&[&str]; 2] = [&["standup", "--post"], &["standup", "--post", "--force"]];
    for (earlier, post) in posts.into_iter().enumerate() {
        link.lose_answers(2);
        assert_eq!(machine.json(post)["reports"][0]["outcome"], "posted");
        assert!(link.has_lost_them());
        assert_eq!(chat.posts().len(), earlier + 1);
    }
}

#[test]
fn a_client_names_no_file_or_address_for_the_server() {
    let (home, chat) = team(None);
    let server = home.serve();
    let machine = Sandbox::connected_to(&server.url, &home.token("ben", "write"));
    let model = ModelServer::start(Wire::Ollama);
    let name = Wire::Ollama.model();
    for command in [
        &["standup", "--post", "--ledger", "ledger.db"][..],
        &["standup", "--model", name, "--model-url", &model.url()],
        &["audit", "--ledger", "ledger.db"],
        &["usage", "--ledger", "ledger.db"],
    ] {
        assert_eq!(machine.failure(command), (3, "needs_store".into()));
    }
    assert!(chat.requests().is_empty() && model.take_requests().is_empty());
    assert!(!home.folder().join("ledger.db").exists());
}

#[test]
fn with_several_local_projects_and_none_named_each_gets_its_report() {
    let sandbox = Sandbox::new();
    for key in ["APP", "OPS"] {
        sandbox.json(&["init", key]);
        sandbox.json(&["add", "Work", "--project", key]);
    }
    sandbox.write("scrumline.toml", "");
    let standups = sandbox.json(&["standup"]);
    assert_eq!(standups["reports"].as_array().unwrap().len(), 2);
}
