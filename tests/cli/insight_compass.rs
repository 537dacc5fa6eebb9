//! The figures of `docs/forecast.md` for MongoDB Compass, as collected by Tanel Toemets, from a sync of its history.

use std::collections::BTreeMap;
use std::path::PathBuf;

use scrumline_core::insight::{Backtest, Coverage, DatesTried, auc, percent};
use scrumline_standins::jira::{Deployment, Site};
use serde_json::Value;

use crate::jira_compass::OTHER_STATUSES;
use crate::jira_site::signed_in;
use crate::sandbox::{Sandbox, keys};

fn folder() -> PathBuf {
    PathBuf::from(std::env::var_os("SCRUMLINE_TEST_DATA").expect("SCRUMLINE_TEST_DATA"))
        .join("sprints/compass")
}

fn synced() -> Sandbox {
    let jira = Site::recorded(Deployment::Cloud, &folder(), &OTHER_STATUSES).start();
    let mut sandbox = signed_in(&jira, None);
    sandbox.write("scrumline.toml", "project = \"COMPASS\"\n");
    sandbox.json(&["sync"]);
    sandbox.set("JIRA_URL", "").set("JIRA_API_TOKEN", "");
    sandbox
}

/// For each mid-sprint instant, each open issue and whether it missed the close.
fn mid_sprints() -> BTreeMap<String, Vec<(String, bool)>> {
    let mut sprints: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for row in std::fs::read_to_string(folder().join("issue_checkpoints.csv"))
        .unwrap()
        .lines()
    {
        if let [_, "50", at, issue, _, category, .., done] = row.split(',').collect::<Vec<_>>()[..]
        {
            sprints
                .entry(at.to_owned())
                .or_default()
                .extend((category != "done").then(|| (issue.to_owned(), done == "0")));
        }
    }
    sprints
}

fn assert_in_docs(text: &str) {
    assert!(
        include_str!("../../docs/forecast.md").contains(text),
        "docs/forecast.md lacks: {text}"
    );
}

#[test]
#[ignore = "needs SCRUMLINE_TEST_DATA"]
fn the_ranking_predicts_which_issues_miss_their_sprint() {
    let sandbox = synced();
    let mut by_likelihood = Vec::new();
    let mut by_place = Vec::new();
    // As in the baselines, the first ten sprints are only history.
    for (at, issues) in mid_sprints().iter().skip(10) {
        let risks = &sandbox.json(&["risks", "--at", at])["risks"];
        let ranked = keys(risks);
        for (issue, missed) in issues {
            // An issue that is not listed ranks last.
            let place = ranked.iter().position(|key| key == issue);
            by_likelihood.push((
                place.map_or(0.0, |place| risks[place]["likelihood"].as_f64().unwrap()),
                *missed,
            ));
            by_place.push((
                place.map_or(0.0, |place| 1.0 - place as f64 / ranked.len() as f64),
                *missed,
            ));
        }
    }
    assert_eq!(by_likelihood.len(), 661);
    for (name, cases) in [
        ("likelihood", by_likelihood),
        ("place in the list", by_place),
    ] {
        let auc = auc(cases.into_iter()).unwrap();
        assert!(auc >= 0.64);
        assert_in_docs(&format!("| Scrumline's {name} | {auc:.3} |"));
    }
}

#[test]
#[ignore = "needs SCRUMLINE_TEST_DATA"]
fn the_backtest_scores_as_published() {
    let backtest = synced().json(&["backtest"]);
    // The recording holds only a few issues of the sprints outside these dates.
    let recorded: Vec<_> = mid_sprints()
        .into_keys()
        .map(|at| at[..10].to_owned())
        .collect();
    let mut sprints = backtest["sprints"].as_array().unwrap().clone();
    sprints.retain(|sprint| {
        recorded
            .iter()
            .any(|day| sprint["at"].as_str().unwrap().starts_with(day))
    });
    assert_eq!(sprints.len(), 57);

    let share = |sprint: &Value, name: &str| sprint[name].as_f64().unwrap();
    let error = |said| {
        sprints
            .iter()
            .map(|it| (share(it, said) - share(it, "actual_share")).abs())
            .sum::<f64>()
            / 57.0
    };
    assert_in_docs(&format!(
        "{:.3}, against the burn-down's {:.3}",
        error("expected_share"),
        error("burn_down_share")
    ));
    let mut rows = Vec::new();
    for (call, label) in [("at_risk", "At Risk"), ("off_track", "Off Track")] {
        let shares: Vec<_> = sprints
            .iter()
            .filter(|it| it["call"] == call)
            .map(|it| share(it, "actual_share"))
            .collect();
        let mean = percent(shares.iter().sum::<f64>() / shares.len() as f64);
        rows.push(format!("| {label} | {} | {mean} |", shares.len()));
    }
    assert!(sprints.iter().all(|it| it["call"] != "on_track"));
    assert_in_docs(&rows.join("\n"));
}

#[test]
#[ignore = "needs SCRUMLINE_TEST_DATA"]
fn capacity_and_finish_dates_are_met_as_often_as_published() {
    let backtest: Backtest = serde_json::from_value(synced().json(&["backtest"])).unwrap();
    let row = |label: &str, coverage: Coverage| {
        let [p50, p85] = coverage.shares().unwrap().map(percent);
        format!("| {label} | {} | {p50} | {p85} |", coverage.tried)
    };
    let mut rows = Vec::new();
    let mut all = Coverage::default();
    for DatesTried {
        working_days,
        coverage,
    } in backtest.finish_dates
    {
        rows.push(row(&format!("{working_days} working days"), coverage));
        all.tried += coverage.tried;
        all.p50_met += coverage.p50_met;
        all.p85_met += coverage.p85_met;
    }
    rows.push(row("**All**", all));
    assert_in_docs(&rows.join("\n"));
    assert!((0.8..0.9).contains(&all.shares().unwrap()[1]));

    // Sprints outside these dates hold only a few of their issues.
    let recorded = mid_sprints();
    let is_recorded = |at: &str| recorded.keys().any(|day| day[..10] == at[..10]);
    let sprints = backtest
        .sprints
        .into_iter()
        .filter(|it| is_recorded(&it.at.to_string()));
    let capacity = Backtest::score(sprints.collect(), 50).capacity;
    let [p50, p85] = capacity.shares().unwrap().map(percent);
    assert_in_docs(&format!(
        "Over {} sprints of Compass, the 85% figure was met in {p85} and the 50% figure in {p50}.",
        capacity.tried
    ));
}
