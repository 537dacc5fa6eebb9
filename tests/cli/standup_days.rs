//! Two whole sprints of posts, for three kinds of made-up team. `--nocapture` prints them, to be read as a member would.

use std::collections::BTreeSet;

use jiff::Timestamp;
use scrumline_standins::chat::{ChatServer, Kind};
use scrumline_standins::jira::{BoardKind, Deployment, Site};
use serde_json::Value;

use crate::jira_site::{hour, signed_in};
use crate::sandbox::{Sandbox, keys};

const PEOPLE: [&str; 4] = ["ana", "ben", "cy", "dee"];
const VERBS: [&str; 5] = ["Retry", "Export", "Validate", "Cache", "Audit"];
const THINGS: [&str; 8] = [
    "refunds",
    "invoices",
    "card tokens",
    "payouts",
    "tax rates",
    "receipts",
    "disputes",
    "webhooks",
];

/// Sets a Slack webhook, with `suffix` added to its variable's name.
pub fn with_chat(sandbox: &mut Sandbox, suffix: &str) -> ChatServer {
    let chat = ChatServer::start(Kind::SlackWebhook);
    sandbox.set(&format!("SLACK_WEBHOOK_URL{suffix}"), &chat.url());
    chat
}

/// Those of a section's bullets.
pub fn spans(section: &Value) -> impl Iterator<Item = &Value> {
    let lines = section["bullets"].as_array().unwrap().iter();
    lines.flat_map(|line| line.as_array().unwrap())
}

pub fn mentioned(report: &Value) -> Vec<&str> {
    let sections = report["message"]["sections"].as_array().unwrap().iter();
    sections
        .flat_map(spans)
        .filter_map(|span| span["mention"]["name"].as_str())
        .collect()
}

/// Some hours after nine o'clock on a working day. Day 0 is the first that is posted.
fn day(number: i64, hours: i64) -> Timestamp {
    hour((number.div_euclid(5) * 7 + number.rem_euclid(5)) * 24 + hours)
}

fn title(number: usize) -> String {
    format!(
        "{} {}",
        VERBS[number % VERBS.len()],
        THINGS[number % THINGS.len()]
    )
}

/// Four earlier sprints and the two that are posted, each with eight stories. `work` is given a story's key, its place
/// in the sprint and the sprint's first day.
fn sprints(work: impl Fn(&mut Site, &str, i64, i64)) -> Site {
    let mut site = Site::new(Deployment::Cloud, "PAY");
    for (number, first) in (-40..20).step_by(10).enumerate() {
        let sprint = site.sprint(
            &format!("Sprint {}", number + 1),
            day(first, -1),
            day(first + 9, 8),
        );
        site.sprint_mut(sprint).goal = format!("Merchants can see their {}", THINGS[number]);
        site.close_sprint(sprint, day(first + 9, 8));
        for place in 0..8 {
            let mut story = site.add(&title(number * 8 + place), day(first - 2, 0));
            let key = story
                .sprints(&[sprint])
                .points(3.0)
                .assignee(PEOPLE[place % 4])
                .key();
            work(&mut site, &key, place as i64, first);
        }
    }
    site
}

/// The reports of twenty working days, and of the day after.
fn posted(site: Site) -> Vec<Value> {
    let jira = site.start();
    let mut sandbox = signed_in(&jira, None);
    let chat = with_chat(&mut sandbox, "");
    sandbox
        .set("SCRUMLINE_NOW", &day(22, 0).to_string())
        .json(&["sync"]);
    let reports = (0..=21).flat_map(|number| {
        let standup = sandbox.json(&["standup", "--post", "--at", &day(number, 0).to_string()]);
        standup["reports"].as_array().unwrap().clone()
    });
    let reports = Vec::from_iter(reports);
    for report in &reports {
        println!("{}", report["text"].as_str().unwrap());
    }
    assert_eq!(chat.posts().len(), reports.len());
    reports
}

fn notifications(reports: &[Value]) -> usize {
    reports.iter().map(|report| mentioned(report).len()).sum()
}

/// Each is announced once.
#[track_caller]
fn announced(reports: &[Value]) -> BTreeSet<&str> {
    let done = Vec::from_iter(reports.iter().flat_map(|report| keys(&report["done"])));
    let distinct = BTreeSet::from_iter(done.iter().copied());
    assert_eq!(done.len(), distinct.len());
    distinct
}

#[test]
fn a_tidy_team_hears_of_its_one_block_and_its_one_bug_and_is_otherwise_left_alone() {
    let mut site = sprints(|site, key, place, first| {
        let start = first + place / 4 * 5 + place % 2;
        let person = PEOPLE[place as usize % 4];
        let mut story = site.issue(key);
        story.by(person).at(day(start, 2)).status("In Progress");
        if key == "PAY-34" {
            story.at(day(2, 5)).flagged(true);
            story
                .at(day(4, 1))
                .comment("The bank's sandbox is down; they promise it back on Wednesday.");
            story
                .at(day(7, 4))
                .flagged(false)
                .at(day(8, 5))
                .status("In Review")
                .at(day(9, 5))
                .status("Done");
        } else {
            story
                .at(day(start + 1, 4))
                .comment("Pushed a first version.");
            story
                .at(day(start + 2, 5))
                .status("In Review")
                .at(day(start + 3, 3))
                .status("Done");
        }
    });
    let mut bug = site.add("Customers are charged twice", day(12, 6));
    bug.kind("Bug")
        .priority("Highest")
        .assignee("cy")
        .at(day(12, 7))
        .sprints(&[6]);
    bug.at(day(14, 2))
        .status("In Progress")
        .at(day(15, 6))
        .status("Done");
    let reports = posted(site);

    assert_eq!(reports.len(), 21);
    assert_eq!(mentioned(&reports[3]), ["Ben"]);
    assert_eq!(
        (keys(&reports[13]["attention"]), mentioned(&reports[13])),
        (vec!["PAY-49"], vec!["Cy"])
    );
    assert_eq!(notifications(&reports), 2);
    assert!((33..=49).all(|number| announced(&reports).contains(format!("PAY-{number}").as_str())));
}

#[test]
fn a_team_that_moves_its_tickets_on_the_last_day_is_not_chased_and_hears_what_it_finished() {
    let reports = posted(sprints(|site, key, place, first| {
        let mut story = site.issue(key);
        story.at(day(first + place / 4, 2)).status("In Progress");
        story.at(day(first + 9, 6)).status("Done");
    }));
    assert_eq!(keys(&reports[7]["blockers"]).len(), 8);
    assert_eq!(notifications(&reports), 0);
    for (report, sprint) in [(&reports[10], "Sprint 5"), (&reports[20], "Sprint 6")] {
        assert_eq!(keys(&report["done"]).len(), 8);
        let text = report["text"].as_str().unwrap();
        assert!(
            text.contains(sprint) && text.contains("24 of 24 points done"),
            "{text}"
        );
    }
    assert!(
        reports[10]["text"]
            .as_str()
            .unwrap()
            .contains("8 done in the last sprint")
    );
    assert_eq!(announced(&reports).len(), 24);
}

#[test]
fn a_kanban_team_hears_of_flow_and_age_and_of_no_sprint() {
    let mut site = Site::new(Deployment::Cloud, "PAY");
    site.boards[0].kind = BoardKind::Kanban;
    for (number, start) in (-20..20).enumerate() {
        let person = PEOPLE[number % 4];
        let mut item = site.add(&title(number), day(start - 3, 0));
        item.by(person)
            .assignee(person)
            .at(day(start, 2))
            .status("In Progress");
        match start {
            3 => item.at(day(15, 3)).status("Done"),
            // Reviews pile up in the third week.
            9..13 => item
                .at(day(start + 1, 5))
                .status("In Review")
                .at(day(14, 4))
                .status("Done"),
            _ => item
                .at(day(start + 1, 5))
                .status("In Review")
                .at(day(start + 2, 4))
                .status("Done"),
        };
    }
    let reports = posted(site);
    let text = |number: usize| reports[number]["text"].as_str().unwrap();
    assert!(
        (0..20).all(|number| text(number).contains("## Flow") && !text(number).contains("Sprint"))
    );
    assert!(
        text(9).contains("Oldest under way: [PAY-24]") && text(9).contains("usually takes 2d"),
        "{}",
        text(9)
    );
    assert_eq!(reports[2]["health"]["call"], "on_track");
    assert!(notifications(&reports) <= 8, "{}", notifications(&reports));
}
