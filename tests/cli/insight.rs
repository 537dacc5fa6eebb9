//! The insight commands' wiring and wording. Their rules are tested in `core`.

mod many_projects;
mod projects;
mod teams;

use std::collections::BTreeSet;

use jiff::civil::date;
use scrumline_standins::jira::{Deployment, Site};
use serde_json::json;

use crate::both_ways::both_ways;
use crate::jira_site::{NOW, hour, signed_in, team};
use crate::sandbox::{Sandbox, keys};

both_ways!(
    an_empty_project_has_empty_answers,
    a_release_takes_its_work_and_its_date_from_jira,
);

#[test]
fn the_demo_shows_each_kind_of_risk_on_any_day() {
    for now in [
        "2027-01-11T06:00:00Z",
        "2027-01-13T23:00:00Z",
        "2027-01-16T12:00:00Z",
    ] {
        let mut sandbox = Sandbox::new();
        let risks = sandbox
            .set("SCRUMLINE_NOW", now)
            .json(&["--demo", "risks", "--team", "Checkout"]);
        let reasons = risks["risks"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|risk| risk["reasons"].as_array().unwrap());
        let kinds: BTreeSet<_> = reasons
            .map(|reason| reason["kind"].as_str().unwrap())
            .collect();
        let expected = "incident top_priority_bug overdue due_soon blocked holds_up children_done unassigned unstarted \
            silent ageing carried_over reopened";
        assert_eq!(
            Vec::from_iter(expected.split(' ').filter(|kind| !kinds.contains(kind))),
            [""; 0],
            "at {now}"
        );
    }
}

#[test]
fn each_answer_reads_well() {
    let sandbox = Sandbox::new();
    let commands = [
        "risks --limit 5",
        "forecast",
        "forecast --epic demo-2",
        "changes",
        "metrics",
        "release 2.0",
        "backtest",
        "sprint report",
    ];
    let run = |command: &str| {
        format!(
            "$ {command}\n{}",
            sandbox.run(&[vec!["--demo"], command.split(' ').collect()].concat())
        )
    };
    insta::assert_snapshot!(commands.map(run).join("\n\n"));
}

#[test]
fn the_standup_and_the_forecast_agree() {
    let sandbox = Sandbox::new();
    for at in ["2027-01-13T09:00:00Z", "2026-12-15T12:00:00Z"] {
        let health = &sandbox.json(&["--demo", "standup", "--at", at])["reports"][0]["health"];
        let forecast = &sandbox.json(&["--demo", "forecast", "--at", at])["sprints"][0];
        assert!(forecast["earlier_sprints"].as_u64() > Some(5));
        assert_eq!(
            ["call", "probability", "expected_share"].map(|it| &health[it]),
            ["call", "probability", "expected_share"].map(|it| &forecast[it])
        );
    }
}

#[test]
fn the_health_call_is_the_same_after_a_partial_fetch_as_after_a_whole_sync() {
    let mut site = Site::generated(Deployment::Cloud, 1000, hour(NOW), 7);
    // Jira no longer lists these under the sprint that they were half way through.
    for number in 661..700 {
        site.issue(&format!("PAY-{number}"))
            .at(hour(NOW - 7 * 24 - 2))
            .sprints(&[]);
    }
    let jira = site.start();
    let sandbox = signed_in(&jira, None);
    let partial = sandbox.json(&["standup"])["reports"][0]["health"].clone();
    assert!(sandbox.json(&["sync"])["added"].as_u64() > Some(100));
    assert_eq!(sandbox.json(&["standup"])["reports"][0]["health"], partial);
    let forecast = &sandbox.json(&["forecast"])["sprints"][0];
    assert_eq!(forecast["earlier_sprints"], 10);
    for field in ["call", "probability", "expected_share"] {
        assert_eq!(forecast[field], partial[field], "{field}");
    }
}

fn an_empty_project_has_empty_answers() {
    let sandbox = Sandbox::new();
    sandbox.json(&["init", "APP"]);
    for (command, says) in [
        ("risks", "No risks found"),
        ("forecast", "0 items left"),
        ("changes", "No work moved"),
        ("metrics", "nothing was started and finished"),
        ("backtest", "no closed sprint"),
    ] {
        let ran = sandbox.run(&[command]);
        assert!(ran.status == 0 && ran.stdout.contains(says), "{ran}");
    }
}

#[test]
fn bad_input_is_named() {
    let sandbox = Sandbox::new();
    for (args, code) in [
        (
            &["risks", "--at", "2030-01-01T00:00:00Z"][..],
            "future_time",
        ),
        (&["changes", "--since", "a while"], "bad_since"),
        (&["release", "9.9"], "unknown_release"),
        (&["forecast", "--epic", "DEMO-9999"], "not_found"),
        (&["forecast", "--epic", "DEMO-50"], "nothing_to_forecast"),
        (&["sprint", "report", "Sprint 99"], "unknown_sprint"),
    ] {
        assert_eq!(
            sandbox.failure(&[&["--demo"], args].concat()),
            (2, code.to_owned())
        );
    }
}

#[test]
fn a_mirror_is_synced_when_it_is_missing_or_old_and_still_answers_when_jira_does_not() {
    let jira = team(Deployment::Cloud).start();
    let mut sandbox = signed_in(&jira, None);
    let risks = sandbox.json(&["risks"]);
    assert!(
        keys(&risks["risks"]).contains(&"PAY-4") && risks["mirror"]["complete"] == true,
        "{risks}"
    );

    jira.take_requests();
    sandbox.json(&["metrics"]);
    assert_eq!(jira.take_requests().len(), 0);

    jira.edit(|site| {
        _ = site
            .issue("PAY-3")
            .at(hour(NOW + 1))
            .status("Done")
            .comment("Decided to ship \x1b[2Jit")
    });
    sandbox.set("SCRUMLINE_NOW", &hour(NOW + 2).to_string());
    assert_eq!(
        keys(&sandbox.json(&["changes", "--since", "2h"])["finished"]),
        ["PAY-3"]
    );
    assert!(
        sandbox
            .run(&["changes"])
            .stdout
            .contains("Decided to ship [2Jit")
    );

    sandbox
        .set("SCRUMLINE_NOW", &hour(NOW + 9).to_string())
        .set("JIRA_API_TOKEN", "expired");
    let ran = sandbox.run(&["forecast"]);
    assert!(
        ran.status == 0
            && ran.stderr.starts_with("Not synced:")
            && ran.stdout.contains("From Jira as of"),
        "{ran}"
    );
}

fn a_release_takes_its_work_and_its_date_from_jira() {
    let mut site = team(Deployment::Cloud);
    site.issue("PAY-4").at(hour(NOW - 1)).release("Autumn");
    site.issue("PAY-2").at(hour(NOW - 1)).release("Autumn");
    site.releases = vec![("Autumn".to_owned(), Some(date(2026, 11, 20)), false)];
    let jira = site.start();
    let sandbox = signed_in(&jira, None);
    sandbox.json(&["sync"]);
    let release = sandbox.json(&["release", "autumn"]);
    assert_eq!(
        (&release["ready"], &release["blocked"][0]["blocked_by"]),
        (&json!(false), &json!(["PAY-1"]))
    );
    assert_eq!(
        ["done", "remaining", "due"].map(|it| &release["forecast"][it]),
        [&json!(1), &json!(1), &json!("2026-11-20")]
    );
}

#[test]
fn a_reader_in_another_zone_is_told_the_same_and_how_old_it_is() {
    let jira = Site::generated(Deployment::Cloud, 300, hour(NOW), 7).start();
    let mut office = signed_in(&jira, None);
    office.write(
        "scrumline.toml",
        "project = \"PAY\"\n[calendar]\ntime_zone = \"Pacific/Auckland\"",
    );
    office.json(&["sync"]);
    let token = office.token("bo", "read");
    let writer = office.token("cy", "write");
    // The mirror is now old, and stays so, since the server's own syncs fail.
    office.set("JIRA_API_TOKEN", "expired");
    office.set("SCRUMLINE_NOW", &hour(NOW + 5).to_string());
    let server = office.serve();
    office.set("JIRA_URL", "").set("JIRA_API_TOKEN", "");
    let mut laptop = Sandbox::new();
    laptop
        .set("TZ", "America/Denver")
        .set("SCRUMLINE_URL", &server.url)
        .set("SCRUMLINE_TOKEN", &token);

    for command in [
        "risks",
        "forecast",
        "forecast --backlog",
        "changes --since 7d",
        "metrics",
        "backtest",
        "sprint report",
    ] {
        let args: Vec<_> = command.split(' ').collect();
        let ran = laptop.run(&args);
        assert!(
            ran.status == 0 && ran.stdout.contains("From Jira as of"),
            "{command}: {ran}"
        );
        assert_eq!(ran.to_string(), office.run(&args).to_string());
        assert_eq!(laptop.json(&args), office.json(&args));
    }
    for (args, code) in [
        (["changes", "--since", "a while"], "bad_since"),
        (["forecast", "--release", "9.9"], "unknown_release"),
    ] {
        assert_eq!(laptop.failure(&args), (2, code.to_owned()));
    }
    let in_auckland =
        hour(NOW + 5).to_zoned_datetime(jiff::tz::TimeZone::get("Pacific/Auckland").unwrap());
    assert!(
        laptop
            .run(&["metrics"])
            .stdout
            .contains(&in_auckland.strftime("%-d %b %Y, %H:%M").to_string())
    );

    let ran = laptop.set("SCRUMLINE_TOKEN", &writer).run(&["risks"]);
    assert!(
        ran.status == 0 && ran.stderr.starts_with("Not synced:"),
        "{ran}"
    );
}
