//! The same work gives the same answers, wherever it is kept.

use scrumline_standins::tracker::Act::*;
use scrumline_standins::tracker::Kind;
use serde_json::{Value, json};

use super::{FIRST_SPRINT, SECOND_SPRINT, SECRET, Team, each_source};
use crate::jira_site::{NOW, hour};
use crate::sandbox::keys;

const TITLES: [&str; 13] = [
    "1 is an old blocker outside the sprint",
    "2 was done last sprint",
    "3 is moving",
    "4 is waiting on 1",
    "5 was carried over",
    "6 is silent",
    "7 was discussed",
    "8 was done yesterday",
    "9 will not be done",
    "10 is not started, and grew",
    "11 left the sprint",
    "12 joined late",
    "13 is far down the backlog",
];

/// A sprint and a half. `sync` is called whenever a server would have synced between two changes to one issue.
fn play(kind: Kind, sync: fn(&mut Team, i64)) -> Team {
    let mut team = Team::new(kind);
    let before = FIRST_SPRINT - 48;
    team.source.add_elsewhere(SECRET, hour(before));
    for title in TITLES {
        team.source.add(title, hour(before));
    }
    team.source.add_sprint("Sprint 1", hour(FIRST_SPRINT), 14);
    for number in 2..=12 {
        team.act(number, before + 1, &[Points(2.0)]);
    }
    team.act(4, before + 1, &[BlockBy(1)]);
    for number in [2, 5] {
        team.act(number, before + 2, &[Plan(Some("Sprint 1"))]);
    }
    sync(&mut team, FIRST_SPRINT - 1);

    team.act(1, FIRST_SPRINT + 30, &[Assign("cy"), Start]);
    team.act(2, FIRST_SPRINT + 31, &[Assign("bo"), Start]);
    team.act(5, FIRST_SPRINT + 32, &[Assign("bo"), Start]);
    team.act(2, FIRST_SPRINT + 80, &[Finish]);
    sync(&mut team, FIRST_SPRINT + 81);
    team.source.add_sprint("Sprint 2", hour(SECOND_SPRINT), 14);
    for number in [3, 4, 6, 7, 8, 9, 10, 11] {
        team.act(
            number,
            SECOND_SPRINT - 60,
            &[Plan(Some("Sprint 2")), Assign("ana")],
        );
    }
    team.source.close_sprint("Sprint 1", hour(SECOND_SPRINT));
    sync(&mut team, SECOND_SPRINT + 1);

    for number in [7, 8, 11] {
        team.act(number, 5, &[Start]);
    }
    team.act(12, 30, &[Plan(Some("Sprint 2"))]);
    team.act(10, 31, &[Points(5.0)]);
    team.act(11, 60, &[Plan(None)]);
    sync(&mut team, 61);

    team.act(6, NOW - 50, &[Start]);
    team.act(4, NOW - 26, &[Start]);
    team.act(8, NOW - 20, &[Finish]);
    team.act(9, NOW - 20, &[Drop]);
    team.act(3, NOW - 3, &[Start]);
    team.source
        .act(7, hour(NOW - 2), "bo", &[Comment("The ledger rounds down")]);
    team.set_time(NOW);
    team
}

fn syncing(team: &mut Team, at: i64) {
    team.sync_at(at);
}

/// Without what is the source's own: addresses, ids, the names of its board, types and usual priority,
/// and which side of midnight a sprint ends.
fn plain(answer: &Value) -> Value {
    const OWN: [&str; 13] = [
        "id",
        "url",
        "account",
        "type",
        "message",
        "mirror",
        "sources",
        "item_url_prefix",
        "issue_addresses",
        "priority",
        "team",
        "end",
        "closed",
    ];
    match answer {
        Value::Object(fields) => {
            let shared = fields
                .iter()
                .filter(|(name, _)| !OWN.contains(&name.as_str()));
            shared
                .map(|(name, value)| (name.clone(), plain(value)))
                .collect()
        }
        Value::Array(values) => values.iter().map(plain).collect(),
        Value::String(text) => {
            // A key is a link, as in `[PAY-3](https://…)`.
            let parts = text.split("](http").enumerate();
            let words = parts.map(|(place, part)| match part.split_once(')') {
                Some((_, after)) if place > 0 => after,
                _ => part,
            });
            let words = words.collect::<String>().to_lowercase();
            // Jira's Won't Do is a resolution of the state Done.
            words
                .replace("not planned", "done")
                .replace("canceled", "done")
                .into()
        }
        other => other.clone(),
    }
}

#[track_caller]
fn assert_alike(answers: [Value; 3]) {
    let [jira, github, linear] =
        answers.map(|it| serde_json::to_string_pretty(&plain(&it)).unwrap());
    for (name, other) in [("GitHub", github), ("Linear", linear)] {
        let differing = jira
            .lines()
            .zip(other.lines())
            .find(|(ours, theirs)| ours != theirs);
        assert!(
            jira == other,
            "{name} differs at {differing:#?}\nJira: {jira}\n{name}: {other}"
        );
    }
}

#[test]
fn a_team_that_is_synced_as_it_works_gets_the_same_answers_from_each() {
    let teams = each_source(|kind| play(kind, syncing));
    let standups = teams.each_ref().map(|team| team.sandbox.json(&["standup"]));
    let report = &standups[0]["reports"][0];
    assert_eq!(report["sprint"]["name"], "Sprint 2");
    assert_eq!(keys(&report["done"]), ["PAY-8"]);
    let mut blockers = keys(&report["blockers"]);
    blockers.sort_unstable();
    assert_eq!(blockers, ["PAY-4", "PAY-5", "PAY-6"]);
    assert_alike(standups);

    let at = hour(70).to_string();
    let others: [&[&str]; 5] = [
        &["risks"],
        &["metrics"],
        &["capacity"],
        &["changes"],
        &["standup", "--at", &at],
    ];
    for command in others {
        println!("{command:?}");
        assert_alike(teams.each_ref().map(|team| team.sandbox.json(command)));
    }
    let review = |team: &Team| team.sandbox.json(&["sprint", "report", "Sprint 1"])["text"].clone();
    assert_alike(teams.each_ref().map(review));
}

#[test]
fn a_first_standup_is_the_same_but_for_what_github_never_kept() {
    let teams = each_source(|kind| play(kind, |_, _| {}));
    let [jira, github, linear] = teams.each_ref().map(|team| team.sandbox.json(&["standup"]));
    let lists = |standup: &Value| {
        let report = &standup["reports"][0];
        let lists = ["in_progress", "blockers", "done", "not_started"];
        json!(lists.map(|list| keys(&report[list])))
    };
    assert_eq!(lists(&github), lists(&jira));
    let said = github["reports"][0]["text"].as_str().unwrap();
    assert!(said.contains("GitHub keeps no"), "{said}");
    assert_alike([jira.clone(), jira, linear]);
}
