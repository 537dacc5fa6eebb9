//! The wiring and wording of `capacity`, `cut` and suppositions. Their rules are tested in `core`.

use jiff::civil::date;
use scrumline_standins::jira::{Deployment, Site};
use serde_json::{Value, json};

use crate::both_ways::both_ways;
use crate::jira_site::{NOW, hour, signed_in};
use crate::sandbox::{Sandbox, keys};

both_ways!(
    an_overfull_next_sprint_is_named_and_days_off_lower_the_line,
    a_sprint_is_cut_as_its_forecast_without_that_work_says,
    a_release_has_one_date_to_quote_and_is_cut_to_its_own,
    a_file_with_no_dates_gives_a_capacity_and_no_green_tick,
    a_new_project_is_told_what_is_missing_and_learns_from_its_sprints,
    a_sprint_past_its_end_is_forecast_nowhere,
    bad_input_is_named,
    a_sprint_to_come_is_forecast_and_cut_by_its_capacity,
    a_question_is_answered_for_the_sprint_date_or_item_that_it_names,
);

const FORTNIGHT: i64 = 14 * 24;

/// Four people finish twelve 7-point stories in each of six sprints.
///
/// The running sprint holds PAY-73 to PAY-92, and the next, which has no dates, the 26 after. Those are in a release.
pub fn overloaded_team() -> Site {
    let mut site = Site::new(Deployment::Cloud, "PAY");
    let old = hour(-8 * FORTNIGHT);
    let people = ["ana", "ben", "cy", "di"];
    for (number, count) in (1..=8).zip([12, 12, 12, 12, 12, 12, 20, 26]) {
        let start = (number - 7) * FORTNIGHT;
        let sprint = site.sprint(
            &format!("Sprint {number}"),
            hour(start),
            hour(start + FORTNIGHT),
        );
        for nth in 0..count {
            let mut issue = site.add(&format!("Story {number}.{nth}"), old);
            issue
                .sprints(&[sprint])
                .points(7.0)
                .assignee(people[nth % 4]);
            if number < 7 || (number == 7 && nth < 8) {
                issue.at(hour(start + 24 * nth as i64 + 1)).status("Done");
            } else if number == 8 {
                issue.release("Winter");
            }
        }
        if number < 7 {
            site.close_sprint(sprint, hour(start + FORTNIGHT));
        } else if number == 8 {
            let next = site.sprint_mut(sprint);
            (next.state, next.start, next.end) = ("future", None, None);
        }
    }
    site.issue("PAY-92").at(hour(NOW - 2)).status("In Progress");
    site.issue("PAY-91").at(old).priority("Highest");
    site.issue("PAY-81").at(old).blocked_by("PAY-90");
    site.releases = vec![("Winter".to_owned(), Some(date(2026, 12, 4)), false)];
    site
}

fn figures(capacity: &Value) -> [Option<f64>; 3] {
    ["planned", "p50", "p85"].map(|field| capacity[field].as_f64())
}

fn an_overfull_next_sprint_is_named_and_days_off_lower_the_line() {
    let jira = overloaded_team().start();
    let sandbox = signed_in(&jira, None);
    let capacity = sandbox.json(&["capacity"]);
    assert_eq!(figures(&capacity), [182.0, 84.0, 84.0].map(Some));
    assert_eq!([&capacity["unit"], &capacity["load"]], ["points", "over"]);
    let beyond = keys(&capacity["beyond"]);
    assert_eq!((beyond.len(), beyond[0]), (14, "PAY-105"));
    let next = sandbox.json(&["forecast", "--sprint", "sprint 8"]);
    assert_eq!(next["sprints"][0]["call"], "off_track");
    let standup = sandbox.json(&["standup", "--sprint", "Sprint 8"]);
    assert_eq!(standup["reports"][0]["health"]["call"], "off_track");

    sandbox.write(
        "scrumline.toml",
        "project = \"PAY\"\n[calendar]\nholidays = [\"2026-11-26\"]\n",
    );
    sandbox.json(&[
        "away",
        "ben",
        "--from",
        "2026-11-17",
        "--until",
        "2026-11-20",
    ]);
    // Nine days, less a quarter of four.
    assert_eq!(sandbox.json(&["capacity"])["p50"], 67.0);
    insta::assert_snapshot!("capacity", sandbox.run(&["capacity"]));

    let backtest = sandbox.json(&["backtest"]);
    assert_eq!(
        backtest["capacity"],
        json!({"tried": 3, "p50_met": 3, "p85_met": 3})
    );
    assert_eq!(backtest["sprints"][5]["capacity"]["p85"], 84.0);
}

fn a_sprint_is_cut_as_its_forecast_without_that_work_says() {
    let jira = overloaded_team().start();
    let sandbox = signed_in(&jira, None);
    let cut = sandbox.json(&["cut"]);
    let forecast =
        |without: &[&str]| sandbox.json(&[&["forecast"], without].concat())["sprints"][0].clone();
    let after = forecast(&[vec!["--without"], keys(&cut["cut"])].concat());
    assert_eq!([&after["call"], &cut["outcome"]], ["on_track", "enough"]);
    assert_eq!(cut["probability_after"], after["probability"]);
    assert_eq!(cut["probability_before"], forecast(&[])["probability"]);
    insta::assert_snapshot!("cut", sandbox.run(&["cut"]));
}

fn a_sprint_to_come_is_forecast_and_cut_by_its_capacity() {
    let jira = overloaded_team().start();
    let sandbox = signed_in(&jira, None);
    let ask = |command| sandbox.json(&[command, "--sprint", "Sprint 8"]);
    let forecast = ask("forecast")["sprints"][0].clone();
    assert_eq!(forecast["expected_share"], 0.4615, "84 of 182 points");
    let cut = ask("cut");
    assert_eq!(cut["probability_before"], forecast["probability"]);
    assert_eq!(
        keys(&cut["cut"]).len(),
        keys(&ask("capacity")["beyond"]).len()
    );
    let printed = sandbox.run(&["cut", "--sprint", "Sprint 8"]).stdout;
    assert!(
        printed.contains("Still open in the running sprint: 84 points"),
        "{printed}"
    );

    for person in ["ana", "ben", "cy", "di"] {
        sandbox.json(&[
            "away",
            person,
            "--from",
            "2026-11-14",
            "--until",
            "2026-12-06",
        ]);
    }
    assert_eq!(ask("capacity")["p50"], 0.0);
    assert_eq!(ask("forecast")["sprints"][0]["probability"], 0.0);
    assert_eq!(ask("standup")["reports"][0]["health"]["probability"], 0.0);
    assert_eq!(ask("cut")["outcome"], "not_enough");
}

fn a_question_is_answered_for_the_sprint_date_or_item_that_it_names() {
    let jira = overloaded_team().start();
    let sandbox = signed_in(&jira, None);
    sandbox.json(&["sync"]);
    sandbox.json(&[
        "away",
        "ben",
        "--from",
        "2026-11-17",
        "--until",
        "2026-11-20",
    ]);
    for (question, words) in [
        ("What should we cut from Sprint 8?", "Sprint 8: cutting"),
        ("What should we cut from next sprint?", "Sprint 8: cutting"),
        ("Is this sprint overloaded?", "Sprint 7 holds 140 points"),
        ("Will Winter be ready by 1 March?", "1 Mar 2027"),
        ("What if we drop PAY-85?", "Without PAY-85"),
        ("How much should we commit?", "Away, of a team of 4"),
    ] {
        let said = sandbox.json(&["ask", question]);
        let answer = said["answer"].as_str().unwrap();
        assert!(answer.contains(words), "{question}: {answer}");
    }
}

fn a_release_has_one_date_to_quote_and_is_cut_to_its_own() {
    let jira = overloaded_team().start();
    let sandbox = signed_in(&jira, None);
    let quote = sandbox.json(&["release", "winter"])["forecast"]["quote"].clone();
    let fit = quote["fit"]["p85"].as_u64().unwrap() as usize;
    let cut = sandbox.json(&["cut", "--release", "winter"]);
    let cut_keys = keys(&cut["cut"]);
    assert_eq!((cut_keys.len(), cut_keys[0]), (26 - fit, "PAY-118"));
    assert_eq!(cut["probability_before"], quote["probability"]);
    let after = sandbox.json(
        &[
            vec!["forecast", "--release", "Winter", "--without"],
            cut_keys,
        ]
        .concat(),
    );
    assert_eq!(
        after["finish"]["quote"]["probability"],
        cut["probability_after"]
    );
    assert!(cut["probability_after"].as_f64() >= Some(0.85));

    let by_then = sandbox.json(&["forecast", "--by", "2026-12-04"]);
    assert_eq!(by_then["finish"]["quote"]["fit"], quote["fit"]);
    let outcome =
        |day| sandbox.json(&["cut", "--release", "Winter", "--date", day])["outcome"].clone();
    assert_eq!(outcome(quote["p85"].as_str().unwrap()), "not_needed");
    assert_eq!(outcome("2026-11-01"), "not_enough");
    let listed = sandbox.json(&["list", "--release", "winter"]);
    assert_eq!(keys(&listed["items"]).len(), 26);
    insta::assert_snapshot!("release", sandbox.run(&["release", "Winter"]));
}

fn a_file_with_no_dates_gives_a_capacity_and_no_green_tick() {
    let sandbox = Sandbox::new();
    let rows = [
        (1, "Done", 12),
        (2, "Done", 12),
        (3, "Done", 12),
        (4, "To Do", 70),
        (5, "To Do", 120),
    ];
    let rows = rows.map(|(n, status, points)| {
        format!(
            "Work,PAY-{n},Story,{status},01/Dec/26 9:00 AM,01/Dec/26 9:00 AM,Sprint {n},{points}\n"
        )
    });
    let header =
        "Summary,Issue key,Issue Type,Status,Created,Updated,Sprint,Custom field (Story Points)\n";
    sandbox.write("jira.csv", format!("{header}{}", rows.concat()));
    sandbox.json(&["init", "APP"]);
    sandbox.json(&["import", "jira.csv"]);
    let ask = |command| sandbox.json(&[command, "--project", "PAY"]);
    assert_eq!(figures(&ask("capacity")), [120.0, 12.0, 12.0].map(Some));
    assert_eq!(ask("standup")["reports"][0]["health"]["call"], "unknown");
    assert_eq!(ask("forecast")["no_forecast"][0]["obstacle"], "undated");
    let next = sandbox.json(&["cut", "--project", "PAY", "--sprint", "Sprint 5"]);
    assert_eq!(next["outcome"], "not_enough");
    let said = sandbox.json(&["ask", "--project", "PAY", "What is our velocity?"]);
    let answer = said["answer"].as_str().unwrap();
    assert!(answer.contains("12 points a sprint"), "{answer}");
    let cut = ask("cut");
    assert_eq!(
        (&cut["outcome"], &cut["cut"]),
        (&json!("unknown"), &json!([]))
    );
}

fn a_new_project_is_told_what_is_missing_and_learns_from_its_sprints() {
    let mut sandbox = Sandbox::new();
    sandbox.json(&["init", "APP"]);
    assert!(
        sandbox
            .run(&["capacity"])
            .stdout
            .contains("no closed sprint to learn from")
    );
    assert_eq!(
        sandbox.failure(&["cut"]),
        (2, "nothing_to_forecast".to_owned())
    );
    let mut learned = Vec::new();
    for number in 1..=4 {
        let name = format!("Sprint {number}");
        let start = hour(100 * 24 + number * 3);
        sandbox.set("SCRUMLINE_NOW", &start.to_string());
        sandbox.json(&["sprint", "create", &name, "--end", "2h"]);
        sandbox.json(&["add", "Work", "--sprint", &name]);
        learned.push(figures(&sandbox.json(&["capacity"])));
        sandbox.json(&["sprint", "start"]);
        sandbox.set(
            "SCRUMLINE_NOW",
            &hour(100 * 24 + number * 3 + 1).to_string(),
        );
        sandbox.json(&["progress", &format!("APP-{number}"), "--state", "done"]);
        sandbox.json(&["sprint", "close"]);
    }
    let one = Some(1.0);
    assert_eq!(
        learned,
        [
            [one, None, None],
            [one, one, None],
            [one, one, None],
            [one; 3]
        ]
    );
}

fn a_sprint_past_its_end_is_forecast_nowhere() {
    let jira = overloaded_team().start();
    let mut sandbox = signed_in(&jira, None);
    sandbox.set("SCRUMLINE_NOW", &hour(FORTNIGHT + 24).to_string());
    let forecast = sandbox.json(&["forecast"]);
    assert_eq!(
        (
            &forecast["sprints"],
            &forecast["no_forecast"][0]["obstacle"]
        ),
        (&json!([]), &json!("ended"))
    );
    for command in ["standup", "changes", "metrics"] {
        let answer = sandbox.json(&[command]).to_string();
        assert!(
            !answer.contains("probability") && !answer.contains("on_track"),
            "{command}: {answer}"
        );
    }
    assert!(sandbox.run(&["cut"]).stdout.contains("past its end"));
}

#[test]
fn the_first_page_says_that_a_sprint_is_past_its_end() {
    let mut sandbox = Sandbox::new();
    sandbox.json(&["init", "APP"]);
    sandbox.json(&["sprint", "create", "One", "--end", "2h"]);
    sandbox.json(&["add", "Work", "--sprint", "One"]);
    sandbox.json(&["sprint", "start"]);
    sandbox.set("SCRUMLINE_NOW", "2027-06-01T09:00:00Z");
    let token = sandbox.token("ana", "read");
    let page = sandbox.serve().page(&token, "/");
    assert!(
        page.contains("Past its end")
            && page.contains("0 of 1 item done")
            && !page.contains("chance"),
        "{page}"
    );
}

fn bad_input_is_named() {
    let jira = overloaded_team().start();
    let sandbox = signed_in(&jira, None);
    sandbox.json(&["sync"]);
    for (command, code) in [
        ("forecast --without PAY-1", "nothing_to_forecast"),
        ("forecast --without PAY-73", "nothing_to_forecast"),
        ("forecast --without PAY-999", "nothing_to_forecast"),
        (
            "forecast --release Winter --without PAY-85",
            "nothing_to_forecast",
        ),
        ("forecast --sprint 1", "sprint_closed"),
        ("capacity --sprint 1", "sprint_closed"),
        ("sprint report 8", "sprint_not_closed"),
        ("cut --sprint Nine", "unknown_sprint"),
        ("cut --release Spring", "unknown_release"),
        ("list --release Spring", "unknown_release"),
    ] {
        let args: Vec<_> = command.split(' ').collect();
        assert_eq!(sandbox.failure(&args).1, code, "{command}");
    }
}

#[test]
fn each_team_has_its_own_capacity_and_backtest() {
    let mut site = Site::new(Deployment::Cloud, "PAY");
    let teams = [("falcon", 12.0), ("hawk", 40.0)];
    for number in 1..=5 {
        let start = (number - 5) * FORTNIGHT;
        let sprint = site.sprint(
            &format!("Sprint {number}"),
            hour(start),
            hour(start + FORTNIGHT),
        );
        for (team, points) in teams {
            let mut issue = site.add("Work", hour(-8 * FORTNIGHT));
            issue.labels(&[team]).sprints(&[sprint]).points(points);
            if number < 5 {
                issue.at(hour(start + 24)).status("Done");
            }
        }
        if number < 5 {
            site.close_sprint(sprint, hour(start + FORTNIGHT));
        }
    }
    let jira = site.start();
    let sandbox = signed_in(&jira, None);
    let entries = teams.map(|(team, _)| format!("teams.{team}.labels = ['{team}']\n"));
    sandbox.write(
        "scrumline.toml",
        format!("project = 'PAY'\n{}", entries.concat()),
    );
    sandbox.json(&["sync"]);
    for (team, points) in teams {
        let ask = |command| sandbox.json(&[command, "--team", team]);
        assert_eq!(ask("capacity")["p85"], points);
        assert_eq!(ask("backtest")["sprints"][3]["capacity"]["p85"], points);
    }
}
