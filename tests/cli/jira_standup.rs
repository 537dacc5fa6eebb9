//! `standup` straight from the Jira stand-in, with no sync before it.

use scrumline_standins::jira::{BoardKind, Deployment, Fault, Jira, Site, Token};
use serde_json::{Value, json};

use crate::both_ways::both_ways;
use crate::jira_site::{NOW, hour, on_both_deployments, signed_in, team};
use crate::sandbox::{Sandbox, keys};

both_ways!(
    the_first_report_is_right_without_a_whole_mirror,
    a_later_report_sees_changes_that_are_not_updates,
    a_past_report_holds_what_has_since_left_the_sprint,
    a_kanban_board_reports_started_and_just_finished_work,
    a_kanban_report_keeps_to_the_boards_filter,
    a_restricted_issue_is_blocked_as_any_other,
    parallel_sprints_get_a_report_each_and_none_gets_none,
    a_large_project_is_read_in_part_and_then_in_a_few_requests,
    a_new_sprint_is_noticed_among_years_of_old_ones,
    links_name_the_site_when_the_token_needs_the_gateway,
    a_query_that_jira_refuses_costs_time_but_no_issues,
    an_outage_is_a_failure_even_with_a_mirror_at_hand,
);

fn sections(report: &Value) -> Value {
    let sorted = |section: &str| {
        let mut keys = keys(&report[section]);
        keys.sort_by_key(|key| (key.len(), *key));
        keys.join(" ").replace("PAY-", "")
    };
    json!(["in_progress", "blockers", "done", "not_started"].map(sorted))
}

/// The reports of `sandbox`, which must be those that a fresh, whole mirror gives.
#[track_caller]
fn reports(jira: &Jira, sandbox: &Sandbox, args: &[&str]) -> Value {
    let args = [&["standup"], args].concat();
    let mirrored = signed_in(jira, None);
    mirrored.json(&["sync"]);
    let reports = sandbox.json(&args)["reports"].take();
    assert_eq!(reports, mirrored.json(&args)["reports"]);
    reports
}

fn the_first_report_is_right_without_a_whole_mirror() {
    on_both_deployments(|deployment| {
        let jira = team(deployment).start();
        let sandbox = signed_in(&jira, None);
        let reports = reports(&jira, &sandbox, &[]);
        assert_eq!(
            sections(&reports[0]),
            json!(["3 7 12", "4 5 6", "8", "10 13"])
        );
        assert!(!reports.to_string().contains("secret"));
        let held = sandbox.json(&["list", "--all"]);
        assert!(
            keys(&held["items"]).contains(&"PAY-11") && !keys(&held["items"]).contains(&"PAY-14")
        );
    });
}

fn a_later_report_sees_changes_that_are_not_updates() {
    on_both_deployments(|deployment| {
        let jira = team(deployment).start();
        let sandbox = signed_in(&jira, None);
        jira.edit(|site| {
            for _ in 0..30 {
                site.issue("PAY-5")
                    .at(hour(1))
                    .comment("So many comments that Cloud cuts the list short");
            }
        });
        sandbox.json(&["standup"]);
        // A fresh one would never have seen the work that vanishes.
        let mirrored = signed_in(&jira, None);
        mirrored.json(&["sync"]);
        jira.edit(|site| {
            site.issue("OPS-1").at(hour(NOW - 1)).status("Done");
            site.issue("PAY-3").forbidden(true);
            site.delete("PAY-2");
            site.delete("PAY-12");
            // As when the search index is rebuilt, this shows up long after it was made.
            site.issue("PAY-1").at(hour(NOW - 10)).sprints(&[2]);
        });
        mirrored.json(&["sync"]);
        let [report, of_whole] =
            [&sandbox, &mirrored].map(|it| it.json(&["standup"])["reports"][0].take());
        assert_eq!(report, of_whole);
        assert_eq!(sections(&report), json!(["5", "1 4 6 7", "8", "10 13"]));
    });
}

fn a_past_report_holds_what_has_since_left_the_sprint() {
    on_both_deployments(|deployment| {
        let jira = team(deployment).start();
        let past = reports(
            &jira,
            &signed_in(&jira, None),
            &["--at", &hour(24).to_string()],
        );
        assert_eq!(
            sections(&past[0]),
            json!(["7 8 11", "", "", "3 4 5 6 9 10"])
        );
        let named = reports(&jira, &signed_in(&jira, None), &["--sprint", "sprint 1"]);
        assert_eq!(named[0]["sprint"]["name"], "Sprint 1");
    });
}

fn a_kanban_board_reports_started_and_just_finished_work() {
    for kind in [BoardKind::Kanban, BoardKind::Simple] {
        on_both_deployments(|deployment| {
            let mut site = team(deployment);
            site.boards[0].kind = kind;
            let jira = site.start();
            let today = reports(&jira, &signed_in(&jira, None), &[]);
            assert_eq!(
                sections(&today[0]),
                json!(["3 7 12", "1 4 5 6 11", "8", ""])
            );
            let past = reports(
                &jira,
                &signed_in(&jira, None),
                &["--at", &hour(24).to_string()],
            );
            assert_eq!(sections(&past[0]), json!(["7 8 11", "1", "", ""]));
        });
    }
}

fn a_kanban_report_keeps_to_the_boards_filter() {
    on_both_deployments(|deployment| {
        let mut site = team(deployment);
        site.boards[0].kind = BoardKind::Kanban;
        site.boards[0].filter = Some("labels = mobile".to_owned());
        site.board("Never used", BoardKind::Scrum);
        // Else that board would list them, since they hold its issues.
        site.sprints.clear();
        for key in ["PAY-3", "PAY-4", "PAY-8"] {
            site.issue(key).at(hour(0)).labels(&["mobile"]);
        }
        let jira = site.start();
        let sandbox = signed_in(&jira, None);
        let filtered = reports(&jira, &sandbox, &[]);
        assert_eq!(
            sections(&filtered[0]),
            json!(["3", "4", "8", ""]),
            "PAY-1 is off the board, and still blocks"
        );
        assert_eq!(sandbox.json(&["standup", "--offline"])["reports"], filtered);
        assert!(sandbox.run(&["doctor"]).stdout.contains("showing 3 issues"));

        jira.edit(|site| site.boards[0].filter = None);
        assert_eq!(
            sections(&reports(&jira, &sandbox, &[])[0]),
            json!(["3 7 12", "1 4 5 6 11", "8", ""])
        );
        assert!(
            sandbox
                .run(&["doctor"])
                .stdout
                .contains("so the whole project counts")
        );
    });
}

fn a_restricted_issue_is_blocked_as_any_other() {
    on_both_deployments(|deployment| {
        let mut site = team(deployment);
        site.issue("PAY-3").at(hour(NOW - 2)).flagged(true);
        site.issue("PAY-10")
            .at(hour(NOW - 5))
            .labels(&["secret", "Blocked"]);
        let jira = site.start();
        let blockers = |sandbox: &Sandbox| {
            let standup = sandbox.json(&["standup"]);
            let blockers = standup["reports"][0]["blockers"].as_array().unwrap();
            std::collections::BTreeSet::from_iter(
                blockers
                    .iter()
                    .map(|it| format!("{} {}", it["key"], it["why"])),
            )
        };
        let open = blockers(&signed_in(&jira, None));
        assert_eq!(open.len(), 5);
        jira.edit(|site| {
            for key in ["PAY-3", "PAY-4", "PAY-5", "PAY-10"] {
                site.issue(key)
                    .at(hour(0))
                    .title("A secret")
                    .security_level("Board only");
            }
        });
        let sandbox = signed_in(&jira, None);
        assert_eq!(blockers(&sandbox), open);
        assert!(!sandbox.run(&["export"]).stdout.contains("secret"));
    });
}

fn parallel_sprints_get_a_report_each_and_none_gets_none() {
    let mut site = team(Deployment::Cloud);
    let second = site.sprint("Mobile 1", hour(0), hour(300));
    site.sprint_mut(second).board = site.board("Mobile", BoardKind::SimpleWithSprints);
    site.issue("PAY-14").at(hour(0)).sprints(&[second]);
    let another_teams = site.sprint("Operations 1", hour(0), hour(300));
    site.issue("OPS-1").at(hour(0)).sprints(&[another_teams]);
    let jira = site.start();
    let sandbox = signed_in(&jira, None);
    assert_eq!(reports(&jira, &sandbox, &[]).as_array().unwrap().len(), 2);
    assert_eq!(
        sections(&reports(&jira, &sandbox, &[])[1]),
        json!(["", "", "", "14"])
    );

    jira.edit(|site| {
        [2, second, another_teams]
            .into_iter()
            .for_each(|sprint| site.close_sprint(sprint, hour(NOW - 1)))
    });
    assert_eq!(sandbox.json(&["standup"])["reports"], json!([]));
}

fn a_large_project_is_read_in_part_and_then_in_a_few_requests() {
    on_both_deployments(|deployment| {
        let mut site = Site::generated(deployment, 1200, hour(NOW), 7);
        site.issue("PAY-900").at(hour(NOW - 30)).sprints(&[]);
        for number in 1000..1200 {
            site.issue(&format!("PAY-{number}"))
                .at(hour(NOW - 24))
                .rerank();
        }
        let jira = site.start();
        let sandbox = signed_in(&jira, None);
        reports(&jira, &sandbox, &[]);
        let held = sandbox.json(&["list", "--all"]);
        assert!(
            keys(&held["items"]).contains(&"PAY-900") && !keys(&held["items"]).contains(&"PAY-100")
        );

        jira.take_requests();
        sandbox.json(&["standup"]);
        let requests = jira.take_requests();
        assert!(requests.len() <= 12, "{requests:#?}");
    });
}

fn a_new_sprint_is_noticed_among_years_of_old_ones() {
    let mut site = team(Deployment::Cloud);
    for week in 3..70 {
        let old = site.sprint(
            &format!("Old {week}"),
            hour(-168 * week),
            hour(-168 * (week - 1)),
        );
        site.close_sprint(old, hour(-168 * (week - 1)));
    }
    let jira = site.start();
    let sandbox = signed_in(&jira, None);
    for _ in 0..2 {
        assert_eq!(
            sandbox.json(&["standup"])["reports"][0]["sprint"]["name"],
            "Sprint 2"
        );
    }
    jira.edit(|site| {
        site.close_sprint(2, hour(NOW - 1));
        let next = site.sprint("Sprint 3", hour(NOW - 1), hour(NOW + 300));
        site.issue("PAY-3").at(hour(NOW - 1)).sprints(&[2, next]);
    });
    assert_eq!(
        sections(&reports(&jira, &sandbox, &[])[0]),
        json!(["3", "", "8", ""]),
        "PAY-8 was finished in the sprint that closed"
    );
}

fn links_name_the_site_when_the_token_needs_the_gateway() {
    let mut site = team(Deployment::Cloud);
    site.token = Token::Scoped;
    let jira = site.start();
    for url in [jira.url(), jira.gateway_url()] {
        let mut sandbox = signed_in(&jira, None);
        let report = sandbox.set("JIRA_URL", &url).json(&["standup"]).to_string();
        assert!(
            report.contains(&format!("{}/browse/PAY-3", jira.url()))
                && !report.contains("/ex/jira"),
            "{report}"
        );
    }
}

fn a_query_that_jira_refuses_costs_time_but_no_issues() {
    let jira = team(Deployment::DataCenter).start();
    jira.edit(|site| {
        site.sprints
            .iter_mut()
            .for_each(|sprint| sprint.start = None)
    });
    jira.fail("/search", 1, Fault::Status(400));
    let standup = signed_in(&jira, None).json(&["standup"]);
    assert_eq!(
        sections(&standup["reports"][0]),
        json!(["3 7 12", "4 5 6", "8", "10 13"])
    );
}

fn an_outage_is_a_failure_even_with_a_mirror_at_hand() {
    let jira = team(Deployment::Cloud).start();
    let sandbox = signed_in(&jira, None);
    sandbox.json(&["sync"]);
    jira.fail("/search", usize::MAX, Fault::Status(503));
    assert_eq!(
        sandbox.failure(&["standup"]),
        (1, "jira_unavailable".to_owned())
    );
}

#[test]
fn trouble_outside_the_sprints_is_named_once_for_as_long_as_it_exists() {
    let mut site = team(Deployment::Cloud);
    let second = site.sprint("Sprint 2b", hour(0), hour(300));
    let past = jiff::civil::date(2026, 11, 6);
    site.issue("PAY-14")
        .at(hour(0))
        .sprints(&[second])
        .due(past);
    site.issue("PAY-10").at(hour(0)).blocked_by("OPS-1");
    for _ in 0..150 {
        site.add("Merely new", hour(20));
    }
    site.add("165 is an incident", hour(30)).kind("Incident");
    site.add("166 is a top-priority bug", hour(30))
        .kind("Bug")
        .priority("Highest");
    for _ in 0..12 {
        site.add("Overdue", hour(30)).due(past).assignee("cy");
    }
    let jira = site.start();
    let sandbox = signed_in(&jira, None);
    let first = reports(&jira, &sandbox, &[]);
    let attention = keys(&first[0]["attention"]);
    assert_eq!(attention[..3], ["PAY-165", "PAY-166", "PAY-10"]);
    assert_eq!(attention.len(), 15);
    assert_eq!(keys(&first[1]["attention"]), ["PAY-14"]);
    let asked = keys(&first[0]["actions"]);
    assert!(asked.contains(&attention[9]) && !asked.contains(&attention[10]));
    assert!(first[0]["text"].as_str().unwrap().contains("PAY-165"));

    jira.edit(|site| {
        site.delete("PAY-165");
        site.issue("PAY-166").at(hour(NOW - 1)).status("Done");
    });
    let now = sandbox.json(&["standup"]);
    assert_eq!(keys(&now["reports"][0]["attention"])[0], "PAY-10");
    let then = sandbox.json(&["standup", "--at", &hour(NOW - 2).to_string()]);
    assert_eq!(keys(&then["reports"][0]["attention"])[0], "PAY-166");
}
