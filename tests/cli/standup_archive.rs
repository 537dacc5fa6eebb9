//! The standups that were posted: reading them again, and what must leave them.

use scrumline_standins::chat::Fault;
use scrumline_standins::jira::Deployment;
use serde_json::json;

use crate::both_ways::{both_ways, on_every_store};
use crate::erasure::assert_erased;
use crate::jira_site::{NOW, hour, signed_in, team};
use crate::standup_days::with_chat;

both_ways!(an_earlier_day_reads_as_it_was_posted_and_todays_fate_is_told);
on_every_store!(text_that_becomes_restricted_leaves_the_archive);

fn an_earlier_day_reads_as_it_was_posted_and_todays_fate_is_told() {
    let jira = team(Deployment::Cloud).start();
    let mut sandbox = signed_in(&jira, None);
    let chat = with_chat(&mut sandbox, "");
    let posted = sandbox.json(&["standup", "--post"])["reports"][0]["text"].take();
    jira.edit(|site| _ = site.issue("PAY-4").at(hour(NOW + 1)).title("Renamed"));

    sandbox.set("SCRUMLINE_NOW", &hour(NOW + 24).to_string());
    let today = || {
        let today = &sandbox.json(&["standups"])["today"];
        json!([
            today.as_array().unwrap().len(),
            today[0]["channel"],
            today[0]["outcome"]
        ])
    };
    assert_eq!(today(), json!([1, "slack", null]));
    chat.fail_next(Fault::Answer(404, "no_service".into()));
    sandbox.run(&["standup", "--post"]);
    assert_eq!(today(), json!([1, "slack", "failed"]));
    for _ in 0..2 {
        sandbox.json(&["standup", "--post"]);
        assert_eq!(today(), json!([1, "slack", "posted"]));
    }

    assert_eq!(
        sandbox.json(&["standups"])["reports"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    for day in ["2026-11-11", "yesterday"] {
        assert_eq!(
            sandbox.json(&["standups", day])["reports"][0]["text"],
            posted
        );
    }
    assert_eq!(
        sandbox.json(&["standups", "2026-11-10"])["reports"],
        json!([])
    );
    assert_eq!(
        sandbox.failure(&["standups", "someday"]),
        (2, "bad_date".into())
    );

    sandbox.set("SCRUMLINE_NOW", &hour(NOW + 25).to_string());
    sandbox.json(&["standup", "--post", "--force"]);
    let listed = sandbox.run(&["standups"]).stdout;
    let rows = Vec::from_iter(listed.lines().filter(|row| row.starts_with("2026-11-12")));
    assert!(rows.len() == 2 && rows[0] != rows[1], "{listed}");
}

fn text_that_becomes_restricted_leaves_the_archive(postgres: Option<&str>) {
    let mut site = team(Deployment::Cloud);
    let long_title = format!("Titlezq {}", "of the takeoverzq ".repeat(6));
    site.issue("PAY-3")
        .at(hour(NOW - 2))
        .title(&long_title)
        .assignee("holderzq")
        .flagged(true)
        .by("ben")
        .comment("Offerzq of nine million");
    site.issue("PAY-4")
        .at(hour(NOW - 2))
        .comment(&"Lawyerszq said yes today. ".repeat(9));
    let jira = site.start();
    let mut sandbox = signed_in(&jira, postgres);
    let _chat = with_chat(&mut sandbox, "");
    sandbox.json(&["standup", "--post"]);
    sandbox.json(&[
        "snooze",
        "PAY-3",
        "--until",
        "2026-11-20",
        "--note",
        "Until the offerzq closes",
    ]);
    let archived = || {
        sandbox.json(&["standups"])["reports"][0]["text"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert!(
        ["Titlezq", "Holderzq", "Offerzq", "Lawyerszq"]
            .iter()
            .all(|word| archived().contains(word)),
        "{}",
        archived()
    );

    jira.edit(|site| {
        site.issue("PAY-3")
            .at(hour(NOW))
            .security_level("Board only");
        site.issue("PAY-4").at(hour(NOW)).restrict_comments();
    });
    sandbox.json(&["standup"]);
    assert!(
        !archived().contains("zq")
            && archived().contains("4 is waiting on 1")
            && archived().contains("PAY-3"),
        "{}",
        archived()
    );
    assert_erased(&sandbox);
}
