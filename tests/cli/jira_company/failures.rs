//! Projects, boards and issues that Jira will not give.

use scrumline_standins::jira::BoardKind::{Kanban, Scrum};
use scrumline_standins::jira::{Deployment, Fault, Jira, Layout, Site};
use serde_json::{Value, json};

use super::{report, stored, two_teams};
use crate::both_ways::both_ways;
use crate::jira_site::{NOW, hour, on_both_deployments, signed_in, team};
use crate::sandbox::keys;

both_ways!(
    sync_reads_the_projects_of_all_teams_or_of_one_and_outlives_a_failure,
    someone_elses_broken_board_is_named_and_the_teams_own_is_a_failure,
);

fn sync_reads_the_projects_of_all_teams_or_of_one_and_outlives_a_failure() {
    let mut site = Site::company(
        Deployment::DataCenter,
        Layout::ProjectEach,
        3,
        70,
        hour(NOW),
    );
    site.board_mut(2).filter = Some("project in (P2, P3)".to_owned());
    let jira = site.start();
    let sandbox = signed_in(&jira, None);
    let teams = "[teams.a]\nprojects = [\"NOPE\"]\n[teams.b]\nboard = \"Team 2\"\nprojects = [\"P2\", \"P3\"]\n";
    sandbox.write("scrumline.toml", format!("project = \"PAY\"\n{teams}"));
    let one = sandbox.run(&["sync", "--team", "B"]);
    assert_eq!(
        one.to_string(),
        "P2 has 70 issues: 70 added\nP3 has 70 issues: 70 added\n[exit 0]"
    );
    let all = sandbox.run(&["sync"]);
    assert_eq!(all.status, 1);
    assert!(
        all.stdout
            .starts_with("PAY has 70 issues: 70 added\nP2 has 70 issues: no changes"),
        "{all}"
    );
    assert!(
        all.stderr
            .contains("Could not sync NOPE: Jira has no project NOPE"),
        "{all}"
    );
    assert_eq!(
        sandbox.failure(&["sync", "--team", "Nobody"]).1,
        "unknown_team"
    );
}

#[test]
fn a_failed_sync_is_remembered_until_one_succeeds() {
    let jira = team(Deployment::Cloud).start();
    let sandbox = signed_in(&jira, None);
    let failure = || {
        stored(&sandbox, |tx| {
            scrumline_app::sync::last_failure(tx, &"PAY".parse().unwrap())
        })
    };
    jira.fail("/search", usize::MAX, Fault::LoginPage);
    sandbox.failure(&["sync"]);
    assert!(failure().unwrap().error.message.contains("login page"));
    jira.recover();
    sandbox.json(&["sync"]);
    assert!(failure().is_none());
}

fn someone_elses_broken_board_is_named_and_the_teams_own_is_a_failure() {
    on_both_deployments(|deployment| {
        let mut site = two_teams(deployment);
        let broken = site.board_in("OPS", "Old programme", Scrum, "project in (OPS, PAY)");
        site.board_mut(broken).fails_with = Some(500);
        let jira = site.start();
        let sandbox = signed_in(&jira, None);
        let standup = sandbox.run(&["standup", "--team", "red"]);
        assert!(
            standup.status == 0 && standup.to_string().contains("Old programme"),
            "{standup}"
        );
        assert!(
            sandbox.json(&["sync"])["notes"][0]
                .as_str()
                .unwrap()
                .contains("Old programme")
        );

        jira.edit(|site| {
            site.board_mut(broken).fails_with = None;
            site.board_mut(1).fails_with = Some(404);
        });
        assert_eq!(
            sandbox.failure(&["standup", "--team", "red"]).1,
            "jira_refused"
        );
        let all = sandbox.run(&["standup"]);
        assert!(
            all.status == 1
                && all.stdout.contains("PAY-3")
                && !all.stdout.contains("Old programme"),
            "{all}"
        );
    });
}

#[test]
fn a_batch_that_is_too_much_is_halved_and_a_bad_issue_is_named_until_it_can_be_read() {
    on_both_deployments(|deployment| {
        let mut site = Site::generated(deployment, 130, hour(NOW), 1);
        site.most_with_history = 30;
        site.issue("PAY-40").breaks_reads(true);
        let jira = site.start();
        let sandbox = signed_in(&jira, None);
        for _ in 0..2 {
            let synced = sandbox.json(&["sync"]);
            assert_eq!(synced["issues"], 129);
            assert!(
                synced["notes"][0]
                    .as_str()
                    .unwrap()
                    .starts_with("PAY-40 could not be read"),
                "{synced}"
            );
        }
        assert!(
            report(&sandbox, &[])["text"]
                .as_str()
                .unwrap()
                .contains("PAY-40")
        );
        jira.edit(|site| _ = site.issue("PAY-40").breaks_reads(false));
        let synced = sandbox.json(&["sync"]);
        assert_eq!(
            (&synced["issues"], &synced["notes"]),
            (&json!(130), &Value::Null)
        );
    });
}

#[test]
fn a_jira_that_gives_no_issue_at_all_is_a_failure() {
    let mut site = team(Deployment::Cloud);
    site.most_with_history = 0;
    let jira = site.start();
    assert_eq!(
        signed_in(&jira, None).failure(&["standup"]).1,
        "jira_unavailable"
    );
}

#[test]
fn a_projects_only_board_gets_the_same_report_whatever_jira_will_not_tell_of_it() {
    let troubles: [fn(&Jira); 6] = [
        |jira| jira.fail("/configuration", usize::MAX, Fault::Status(403)),
        |jira| jira.fail("/configuration", usize::MAX, Fault::Status(404)),
        |jira| jira.fail("/filter/", usize::MAX, Fault::Status(404)),
        |jira| jira.fail("/filter/", usize::MAX, Fault::Status(500)),
        |jira| jira.edit(|site| site.boards[0].filter = None),
        |jira| {
            jira.fail("/filter/", usize::MAX, Fault::Status(404));
            jira.edit(|site| site.refused_jql = vec!["filter =", "not in"]);
        },
    ];
    on_both_deployments(|deployment| {
        for kind in [Scrum, Kanban] {
            let report_with = |trouble: fn(&Jira)| {
                let mut site = team(deployment);
                site.boards[0].kind = kind;
                let jira = site.start();
                trouble(&jira);
                let report = report(&signed_in(&jira, None), &[]);
                assert_eq!(report["unseen"], Value::Null, "{kind:?}");
                report.to_string().replace(&jira.url(), "")
            };
            let usual = report_with(|_| {});
            for (place, trouble) in troubles.into_iter().enumerate() {
                assert_eq!(report_with(trouble), usual, "{kind:?}, trouble {place}");
            }
        }
    });
}

#[test]
fn a_sub_filter_that_jira_refuses_leaves_the_filter() {
    on_both_deployments(|deployment| {
        let mut site = Site::new(deployment, "PAY");
        site.boards[0].kind = Kanban;
        site.boards[0].filter = Some("project = PAY AND labels = ours".to_owned());
        site.boards[0].sub_filter = Some("type != Epic".to_owned());
        site.refused_jql = vec!["type != Epic"];
        for label in ["ours", "theirs"] {
            site.add(label, hour(NOW - 2))
                .labels(&[label])
                .status("In Progress");
        }
        let jira = site.start();
        let report = report(&signed_in(&jira, None), &[]);
        assert_eq!(keys(&report["in_progress"]), ["PAY-1"]);
    });
}
