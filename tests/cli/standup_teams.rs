//! Several teams in one project, each with a standup and a channel of its own.

use scrumline_standins::chat::{ChatServer, Fault, Kind};
use scrumline_standins::jira::{BoardKind, Site};
use serde_json::{Value, json};

use crate::both_ways::{both_ways, on_every_store};
use crate::jira_site::{hour, signed_in};
use crate::sandbox::{NOW, Sandbox, keys};
use crate::standup_days::with_chat;

both_ways!(
    each_team_posts_once_to_its_own_channel_and_a_failure_stops_no_other,
    a_team_may_name_a_channel_for_the_shared_bot,
    work_that_cannot_be_seen_is_told_of_and_gets_no_green_tick,
    a_question_is_quoted_and_put_to_the_team
);
on_every_store!(a_post_for_the_whole_project_counts_for_the_teams_that_it_then_has);

const TEAMS: &str = "project = 'APP'
[teams.falcon]
labels = ['falcon']
[teams.night-owls]
labels = ['owl']
blockers = { stale_hours = 500, critical_hours = 600 }
";

/// APP-1 is Falcon's and APP-2 the Owls'. Both were started on 4 January.
fn company(postgres: Option<&str>) -> Sandbox {
    let mut sandbox = Sandbox::on(postgres);
    sandbox.json(&["init", "APP"]);
    sandbox.set("SCRUMLINE_NOW", "2027-01-04T09:00:00Z");
    for label in ["falcon", "owl"] {
        sandbox.json(&["add", "Some work", "--label", label]);
        sandbox.json(&["pick-up"]);
    }
    sandbox
        .set("SCRUMLINE_NOW", NOW)
        .write("scrumline.toml", TEAMS);
    sandbox
}

fn outcomes(standup: &Value) -> Value {
    let reports = standup["reports"].as_array().unwrap().iter();
    reports
        .map(|report| json!([report["team"], report["outcome"]]))
        .collect()
}

fn each_team_posts_once_to_its_own_channel_and_a_failure_stops_no_other() {
    let mut sandbox = company(None);
    let reports = sandbox.json(&["standup"])["reports"].take();
    assert_eq!(
        [
            keys(&reports[0]["blockers"]),
            keys(&reports[1]["in_progress"])
        ],
        [["APP-1"], ["APP-2"]]
    );
    assert!(
        reports[1]["text"]
            .as_str()
            .unwrap()
            .starts_with("# [AI-AGENT] Standup: night-owls, Wed")
    );

    // Falcon has no channel at first, and then one that refuses.
    let owls = with_chat(&mut sandbox, "_NIGHT_OWLS");
    let ran = sandbox.run(&["standup", "--post"]);
    assert!(
        ran.status == 2
            && ran.stderr.contains("falcon: There is no chat channel")
            && ran.stderr.contains("_FALCON"),
        "{ran}"
    );
    assert!(
        sandbox
            .run(&["doctor"])
            .stdout
            .contains("no channel for \"falcon\";")
    );
    let shared = with_chat(&mut sandbox, "");
    shared.fail_next(Fault::Answer(404, "no_service".into()));
    assert_eq!(sandbox.run(&["standup", "--post"]).status, 1);
    assert_eq!(
        outcomes(&sandbox.json(&["standup", "--post"])),
        json!([["falcon", "posted"], ["night-owls", "skipped"]])
    );

    for (chat, own, other) in [(shared, "APP-1", "APP-2"), (owls, "APP-2", "APP-1")] {
        let posts = chat.posts();
        assert!(
            posts.len() == 1
                && posts[0].to_string().contains(own)
                && !posts[0].to_string().contains(other),
            "{posts:?}"
        );
    }
    assert_eq!(
        outcomes(&sandbox.json(&["standups", "--team", "falcon"])),
        json!([["falcon", "posted"]])
    );
}

fn a_team_may_name_a_channel_for_the_shared_bot() {
    let mut sandbox = company(None);
    let bot = ChatServer::start(Kind::SlackBot);
    for (name, value) in bot.environment() {
        sandbox.set(name, &value);
    }
    sandbox.write(
        "scrumline.toml",
        format!("{TEAMS}channel = 'C02OWLS'\n[standup]\nchannel = 'C01ALL'"),
    );
    sandbox.json(&["standup", "--post"]);
    assert_eq!(
        Vec::from_iter(bot.posts().iter().map(|post| post["channel"].clone())),
        ["C01ALL", "C02OWLS"]
    );
}

/// The rows that version 0.2.0 left in a store or a ledger name no team either.
fn a_post_for_the_whole_project_counts_for_the_teams_that_it_then_has(postgres: Option<&str>) {
    let mut sandbox = company(postgres);
    let chat = with_chat(&mut sandbox, "");
    sandbox.write("scrumline.toml", "project = 'APP'");
    sandbox.json(&["standup", "--post"]);
    sandbox.write("scrumline.toml", TEAMS);
    assert_eq!(
        outcomes(&sandbox.json(&["standup", "--post"])),
        json!([["falcon", "skipped"], ["night-owls", "skipped"]])
    );
    sandbox
        .set("SCRUMLINE_NOW", "2027-01-14T09:00:00Z")
        .json(&["standup", "--post"]);
    assert_eq!(chat.posts().len(), 3);
}

fn work_that_cannot_be_seen_is_told_of_and_gets_no_green_tick() {
    let sandbox = company(None);
    let owls = || sandbox.json(&["standup", "--team", "night-owls"])["reports"][0].take();
    assert_eq!(owls()["health"]["call"], "on_track");
    sandbox.write(
        "scrumline.toml",
        format!("{TEAMS}projects = ['APP', 'API']"),
    );
    let partial = owls();
    assert_eq!(
        [&partial["health"]["call"], &partial["unseen"][0]["project"]],
        ["unknown", "API"]
    );
    assert!(
        partial["text"]
            .as_str()
            .unwrap()
            .contains("also works in API"),
        "{partial}"
    );
}

fn a_question_is_quoted_and_put_to_the_team() {
    let sandbox = company(None);
    sandbox.json(&["impediment", "APP-1", "Which currency comes first?"]);
    let report = sandbox.json(&["standup", "--team", "falcon"])["reports"][0].take();
    let text = report["text"].as_str().unwrap();
    assert!(
        text.contains("ana asked: “Which currency comes first?”")
            && text.contains("Team: Who can answer the question on APP-1?"),
        "{text}"
    );
}

#[test]
fn a_board_that_no_setting_names_posts_to_the_channel_of_its_name() {
    let mut site = Site::cloud("PAY");
    let web = site.board_mut(1);
    web.name = "Web board".to_owned();
    web.filter = Some("project = PAY AND labels = web".to_owned());
    let mobile = site.board_in(
        "PAY",
        "Mobile board",
        BoardKind::Scrum,
        "project = PAY AND labels = mobile",
    );
    for (board, label) in [(1, "web"), (mobile, "mobile")] {
        let sprint = site.sprint_on(board, label, hour(0), hour(300));
        site.add("Some work", hour(-24))
            .labels(&[label])
            .sprints(&[sprint])
            .at(hour(1))
            .status("In Progress");
    }
    let jira = site.start();
    let mut sandbox = signed_in(&jira, None);
    let web = with_chat(&mut sandbox, "_WEB_BOARD");
    let mobile = with_chat(&mut sandbox, "_MOBILE_BOARD");
    sandbox.json(&["standup", "--post"]);
    for (chat, own, other) in [(web, "PAY-1", "PAY-2"), (mobile, "PAY-2", "PAY-1")] {
        let posts = Vec::from_iter(chat.posts().iter().map(Value::to_string));
        assert!(
            posts.len() == 1 && posts[0].contains(own) && !posts[0].contains(other),
            "{posts:?}"
        );
    }
}
