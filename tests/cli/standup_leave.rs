//! `away` and `snooze`, and what they spare people.

use scrumline_standins::jira::Deployment;
use serde_json::{Value, json};

use crate::both_ways::{both_ways, on_every_store};
use crate::jira_site::{NOW, hour, on_both_deployments, signed_in, team};
use crate::sandbox::{Sandbox, keys};
use crate::standup_days::mentioned;

on_every_store!(
    an_absence_can_be_listed_changed_and_cut_short,
    a_mirrored_item_is_snoozed_with_nothing_written_to_jira
);
both_ways!(
    an_assignee_is_found_by_name_or_entry_and_is_then_left_in_peace,
    a_name_that_fits_nobody_or_several_is_refused
);

fn report(sandbox: &Sandbox) -> Value {
    sandbox.json(&["standup"])["reports"][0].take()
}

fn an_assignee_is_found_by_name_or_entry_and_is_then_left_in_peace() {
    on_both_deployments(|deployment| {
        let jira = team(deployment).start();
        let sandbox = signed_in(&jira, None);
        let account = if deployment == Deployment::Cloud {
            "712020:ana"
        } else {
            "ana"
        };
        sandbox.write(
            "scrumline.toml",
            format!("project = 'PAY'\n[people.silva]\njira = '{account}'"),
        );
        assert_eq!(mentioned(&report(&sandbox)), ["Ana"]);
        for name in ["ANA", "silva"] {
            assert_eq!(
                sandbox.json(&["away", name, "--until", "2026-11-13"])["person"]["name"],
                "silva"
            );
            let report = report(&sandbox);
            assert_eq!(
                (keys(&report["blockers"]), mentioned(&report)),
                (vec!["PAY-4", "PAY-5"], vec![])
            );
            assert!(keys(&report["in_progress"]).contains(&"PAY-6"));
            assert!(
                report["text"]
                    .as_str()
                    .unwrap()
                    .contains("Team: Ana is away until 13 Nov. Who can look after")
            );
            sandbox.json(&["away", name, "--cancel"]);
        }
        assert_eq!(mentioned(&report(&sandbox)), ["Ana"]);
    });
}

fn a_name_that_fits_nobody_or_several_is_refused() {
    let mut site = team(Deployment::Cloud);
    site.issue("PAY-3").at(hour(NOW - 1)).assignee("jo Berg");
    site.issue("PAY-4").at(hour(NOW - 1)).assignee("jo Lind");
    let jira = site.start();
    let sandbox = signed_in(&jira, None);
    sandbox.json(&["sync"]);
    let away = |name, until| sandbox.failure(&["away", name, "--until", until]);
    assert_eq!(away("Zed", "2026-11-13"), (2, "unknown_person".into()));
    assert_eq!(away("Jo", "2026-11-13"), (2, "which_person".into()));
    assert_eq!(away("Ana", "Friday"), (2, "bad_date".into()));
    for until in ["2026-11-10", "2062-11-13"] {
        assert_eq!(away("Ana", until), (2, "bad_dates".into()));
    }
    assert_eq!(
        sandbox.json(&["away", "lind", "--until", "2026-11-13"])["person"]["name"],
        "Jo Lind"
    );
}

fn an_absence_can_be_listed_changed_and_cut_short(postgres: Option<&str>) {
    let mut sandbox = Sandbox::on(postgres);
    sandbox.write("scrumline.toml", "project = 'APP'\n[people.ana]");
    sandbox.json(&["init", "APP"]);
    sandbox
        .set("SCRUMLINE_NOW", "2027-01-04T09:00:00Z")
        .json(&["add", "Some work"]);
    sandbox.json(&["pick-up"]);
    sandbox.json(&[
        "away",
        "ana",
        "--from",
        "2027-01-05",
        "--until",
        "2027-01-08",
    ]);
    sandbox.json(&[
        "away",
        "ana",
        "--from",
        "2027-02-01",
        "--until",
        "2027-02-02",
    ]);
    sandbox.set("SCRUMLINE_NOW", "2027-01-07T09:00:00Z").json(&[
        "away",
        "ana",
        "--until",
        "2027-01-15",
    ]);
    let listed = |sandbox: &Sandbox| {
        let absences = sandbox.json(&["away"])["absences"].take();
        Value::from_iter(
            absences
                .as_array()
                .unwrap()
                .iter()
                .map(|it| json!([it["from"], it["until"]])),
        )
    };
    assert_eq!(
        listed(&sandbox),
        json!([["2027-01-05", "2027-01-15"], ["2027-02-01", "2027-02-02"]])
    );

    sandbox
        .set("SCRUMLINE_NOW", "2027-01-13T09:00:00Z")
        .json(&["away", "ana", "--cancel"]);
    assert_eq!(listed(&sandbox), json!([]));
    assert_eq!(report(&sandbox)["in_progress"][0]["silent_hours"], 24);
}

fn a_mirrored_item_is_snoozed_with_nothing_written_to_jira(postgres: Option<&str>) {
    let jira = team(Deployment::Cloud).start();
    let mut sandbox = signed_in(&jira, postgres);
    sandbox.json(&["sync"]);
    jira.take_requests();
    for key in ["PAY-4", "PAY-5"] {
        sandbox.json(&[
            "snooze",
            key,
            "--until",
            "2026-11-12",
            "--note",
            "Vendor on holiday",
        ]);
    }
    sandbox.json(&["snooze", "PAY-5", "--cancel"]);
    assert_eq!(keys(&sandbox.json(&["snooze"])["snoozes"]), ["PAY-4"]);
    assert_eq!(
        sandbox.failure(&["snooze", "PAY-99", "--until", "2026-11-12"]),
        (2, "not_found".into())
    );
    assert_eq!(
        sandbox.failure(&["snooze", "PAY-8", "--until", "2026-11-12"]),
        (3, "finished".into())
    );
    assert!(jira.take_requests().is_empty());
    assert_eq!(sandbox.json(&["approvals"])["proposals"], json!([]));

    let snoozed = report(&sandbox);
    assert!(keys(&snoozed["blockers"]).contains(&"PAY-4"));
    assert_eq!(keys(&snoozed["actions"]), ["PAY-5", "PAY-6", "PAY-12"]);
    assert!(
        snoozed["text"]
            .as_str()
            .unwrap()
            .contains("snoozed until 12 Nov (Vendor on holiday)")
    );
    sandbox.set("SCRUMLINE_NOW", &hour(NOW + 48).to_string());
    assert!(keys(&report(&sandbox)["actions"]).contains(&"PAY-4"));
}

#[test]
fn risks_count_no_silence_of_someone_who_is_away() {
    let mut site = team(Deployment::Cloud);
    // That leaves PAY-6, which Ana started on Monday, as the only silent work.
    for key in ["PAY-1", "PAY-11"] {
        site.issue(key).at(hour(NOW - 2)).status("Done");
    }
    let jira = site.start();
    let sandbox = signed_in(&jira, None);
    let calls_any_silent = |more: &[&str]| {
        let risks = sandbox.json(&[&["risks"], more].concat());
        risks.to_string().contains(r#""kind":"silent""#)
    };
    assert!(calls_any_silent(&[]));
    for until in ["2026-11-13", "2026-11-10"] {
        sandbox.json(&["away", "Ana", "--from", "2026-11-10", "--until", until]);
        assert!(!calls_any_silent(&[]), "away until {until}");
    }
    assert!(calls_any_silent(&["--at", &hour(4 * 24).to_string()]));
}
