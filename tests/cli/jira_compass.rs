//! `standup --at` on two years of a real team's history: MongoDB Compass, as collected by Tanel Toemets.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use scrumline_standins::jira::{Deployment, Site};

use crate::jira_site::signed_in;

/// The recording declares a category only for statuses that an issue is still in.
pub const OTHER_STATUSES: [(&str, &str); 5] = [
    ("In Code Review", "indeterminate"),
    ("Waiting (Blocked)", "indeterminate"),
    ("Reopened", "new"),
    ("Resolved", "done"),
    ("Won't Fix", "done"),
];

#[test]
#[ignore = "needs SCRUMLINE_TEST_DATA"]
fn past_reports_agree_with_the_recorded_checkpoints() {
    let folder =
        PathBuf::from(std::env::var_os("SCRUMLINE_TEST_DATA").expect("SCRUMLINE_TEST_DATA"))
            .join("sprints/compass");
    let table = std::fs::read_to_string(folder.join("issue_checkpoints.csv")).unwrap();
    let mut checkpoints: BTreeMap<(&str, &str), BTreeMap<&str, &str>> = BTreeMap::new();
    for row in table.lines().skip(1) {
        let [sprint, _, at, issue, _, category, ..] = row.split(',').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        checkpoints
            .entry((at, sprint))
            .or_default()
            .insert(issue, category);
    }

    let jira = Site::recorded(Deployment::Cloud, &folder, &OTHER_STATUSES).start();
    let mut sandbox = signed_in(&jira, None);
    sandbox.set("SCRUMLINE_NOW", "");
    let mut agreed = 0;
    let mut disagreed = Vec::new();
    // Newest first, so that each sprint has to fetch what earlier ones did not need. That one visit
    // to Jira must be enough for all of the sprint's checkpoints.
    let mut fetched = HashSet::new();
    for ((at, sprint), expected) in checkpoints.iter().rev() {
        let mut args = vec!["standup", "--project", "COMPASS", "--at", at];
        args.extend((!fetched.insert(sprint)).then_some("--offline"));
        let standup = sandbox.json(&args);
        let mut reports = standup["reports"].as_array().unwrap().iter();
        let report = reports
            .find(|report| report["sprint"]["id"].as_i64() == sprint.parse().ok())
            .unwrap_or_else(|| panic!("{at}: {standup}"));
        let mut found = BTreeMap::new();
        for section in ["in_progress", "blockers", "done", "removed", "not_started"] {
            for row in report[section].as_array().into_iter().flatten() {
                let category = match row["category"].as_str().unwrap() {
                    "proposed" => "new",
                    "in_progress" => "indeterminate",
                    _ => "done",
                };
                found.insert(row["key"].as_str().unwrap(), category);
            }
        }
        // A report leaves out work that was finished before yesterday.
        for (issue, category) in expected {
            match found.remove(issue).unwrap_or("done") {
                ours if ours == *category => agreed += 1,
                ours => disagreed.push(format!("{at} {issue}: {ours}, not {category}")),
            }
        }
        // A sprint's first report also tells what was just finished in the one before.
        let first = checkpoints.keys().find(|(_, other)| other == sprint);
        if first == Some(&(*at, *sprint)) {
            found.retain(|_, category| *category != "done");
        }
        disagreed.extend(
            found
                .keys()
                .map(|issue| format!("{at} {issue}: not in sprint {sprint}")),
        );
    }
    assert_eq!(disagreed, Vec::<String>::new());
    assert_eq!((checkpoints.len(), agreed), (227, 4471));
}
