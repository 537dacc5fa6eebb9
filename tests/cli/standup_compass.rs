//! Posting a real team's standup day after day: MongoDB Compass, as collected by Tanel Toemets.

use std::collections::BTreeSet;
use std::path::PathBuf;

use jiff::ToSpan;
use jiff::civil::{Weekday, date};
use scrumline_standins::jira::{Deployment, Site};
use serde_json::Value;

use crate::jira_compass::OTHER_STATUSES;
use crate::jira_site::signed_in;
use crate::sandbox::keys;
use crate::standup_days::{mentioned, spans, with_chat};

/// What version 0.2.0 sent over the same days, when it asked each blocker's assignee daily.
const MENTIONS_BEFORE: usize = 661;

#[test]
#[ignore = "needs SCRUMLINE_TEST_DATA"]
fn daily_posts_notify_a_third_as_often_and_hide_no_blocker() {
    let folder =
        PathBuf::from(std::env::var_os("SCRUMLINE_TEST_DATA").expect("SCRUMLINE_TEST_DATA"))
            .join("sprints/compass");
    let jira = Site::recorded(Deployment::Cloud, &folder, &OTHER_STATUSES).start();
    let mut sandbox = signed_in(&jira, None);
    let _chat = with_chat(&mut sandbox, "");
    sandbox.write("scrumline.toml", "project = 'COMPASS'");
    sandbox.json(&["sync"]);

    let days = date(2019, 1, 2)
        .series(1.day())
        .take_while(|day| *day < date(2019, 8, 1));
    let mut posts = 0;
    let mut blockers = 0;
    let mut new = 0;
    let mut mentions = 0;
    let mut yesterdays = BTreeSet::new();
    for day in days.filter(|day| !matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday)) {
        let standup = sandbox.json(&["standup", "--post", "--at", &format!("{day}T14:00:00Z")]);
        for report in standup["reports"].as_array().unwrap() {
            let todays =
                BTreeSet::from_iter(keys(&report["blockers"]).into_iter().map(str::to_owned));
            let section = &report["message"]["sections"][2];
            let listed = BTreeSet::from_iter(
                spans(section).filter_map(|span| span["key"].as_str().map(str::to_owned)),
            );
            assert!(todays.is_subset(&listed), "{}", report["text"]);
            // A line of its own has a label, and then the key.
            let told = Vec::from_iter(
                section["bullets"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|line| &line[2]["key"]),
            );
            for key in todays.difference(&yesterdays) {
                assert!(
                    told.contains(&&Value::from(key.as_str())),
                    "{key}: {}",
                    report["text"]
                );
                new += 1;
            }
            let people = mentioned(report);
            assert_eq!(people.len(), BTreeSet::from_iter(&people).len());
            assert!(report["text"].as_str().unwrap().split_whitespace().count() < 400);
            posts += 1;
            blockers += todays.len();
            mentions += people.len();
            yesterdays = todays;
        }
    }
    println!(
        "{posts} posts listed a blocker {blockers} times, {new} of them new, and notified {mentions} times"
    );
    assert!(blockers >= 949, "{blockers}");
    assert!(mentions * 3 <= MENTIONS_BEFORE, "{mentions}");
}
