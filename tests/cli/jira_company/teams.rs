//! Which work, sprints and points a board gives its team.

use scrumline_standins::jira::BoardKind::{Kanban, Scrum};
use scrumline_standins::jira::{Board, Deployment, Site};
use scrumline_store::boards;
use serde_json::json;

use super::{members, report, stored, two_teams};
use crate::both_ways::both_ways;
use crate::jira_site::{NOW, hour, on_both_deployments, signed_in};
use crate::sandbox::keys;

both_ways!(
    a_first_standup_finds_its_board_by_name_and_reads_only_that_teams_work,
    a_changed_board_setting_counts_at_the_next_command,
);

fn a_first_standup_finds_its_board_by_name_and_reads_only_that_teams_work() {
    on_both_deployments(|deployment| {
        let jira = two_teams(deployment).start();
        let mut sandbox = signed_in(&jira, None);
        assert_eq!(
            keys(&report(&sandbox, &["--team", "BLUE"])["in_progress"]),
            ["PAY-3", "PAY-4"]
        );
        assert_eq!(
            keys(&sandbox.json(&["list", "--all"])["items"]),
            ["PAY-3", "PAY-4"]
        );
        report(&sandbox, &["--team", "red"]);

        // One team's standup must not use up the changes that the other's has yet to read.
        jira.edit(|site| {
            site.issue("PAY-1").at(hour(NOW)).sprints(&[]);
            site.add("Came and went", hour(-9))
                .component("red")
                .at(hour(NOW - 1))
                .sprints(&[1])
                .at(hour(NOW))
                .sprints(&[]);
            site.issue("PAY-3").at(hour(NOW)).blocked_by("PAY-2");
        });
        sandbox.set("SCRUMLINE_NOW", &hour(NOW + 1).to_string());
        assert_eq!(
            keys(&report(&sandbox, &["--team", "blue"])["blockers"]),
            ["PAY-3"]
        );
        assert_eq!(
            keys(&report(&sandbox, &["--team", "red"])["in_progress"]),
            ["PAY-2"]
        );
        assert!(keys(&sandbox.json(&["list", "--all"])["items"]).contains(&"PAY-5"));
    });
}

fn a_changed_board_setting_counts_at_the_next_command() {
    let mut site = two_teams(Deployment::Cloud);
    let wide = site.board_in("OPS", "Wide", Scrum, "project in (OPS, PAY)");
    let sprint = site.sprint_on(wide, "Wide 1", hour(0), hour(300));
    site.add("Only here", hour(-9)).sprints(&[sprint]);
    let jira = site.start();
    let sandbox = signed_in(&jira, None);
    sandbox.json(&["sync"]);
    for (board, sprint) in [("red", "red"), ("blue", "blue"), ("Wide", "Wide 1")] {
        sandbox.write(
            "scrumline.toml",
            format!("project = \"PAY\"\n[jira]\nboard = \"{board}\"\n"),
        );
        assert!(sandbox.run(&["forecast"]).stdout.contains(sprint));
        assert_eq!(report(&sandbox, &["--offline"])["sprint"]["name"], sprint);
    }
    sandbox.write(
        "scrumline.toml",
        "project = \"PAY\"\n[jira]\nboard = \"Web\"\n",
    );
    assert!(sandbox.run(&["sync"]).stderr.contains("2 (\"blue\")"));
}

#[test]
fn a_sub_filter_hides_open_work_and_leaves_the_team_its_history() {
    on_both_deployments(|deployment| {
        let mut site = Site::new(deployment, "PAY");
        site.boards[0].kind = Kanban;
        site.boards[0].sub_filter = Some(format!("type != Epic AND ({})", Board::USUAL_SUB_FILTER));
        site.releases.push(("1.0".to_owned(), None, true));
        site.add("Shown", hour(0)).status("In Progress");
        site.add("Released", hour(0))
            .release("1.0")
            .status("In Progress");
        site.add("Released and done", hour(0))
            .release("1.0")
            .status("Done");
        site.add("An Epic", hour(0)).kind("Epic").status("Done");
        let jira = site.start();
        let sandbox = signed_in(&jira, None);
        sandbox.json(&["sync"]);
        assert_eq!(members(&sandbox, 1), "PAY-1 PAY-3");
    });
}

#[test]
fn a_sprint_begins_when_it_is_activated_and_archived_issues_leave_it() {
    on_both_deployments(|deployment| {
        let mut site = Site::new(deployment, "PAY");
        let sprint = site.sprint("One", hour(0), hour(300));
        site.sprint_mut(sprint).activated = Some(hour(5));
        for _ in 0..3 {
            site.add("Work", hour(-9))
                .points(3.0)
                .at(hour(2))
                .sprints(&[sprint]);
        }
        let jira = site.start();
        let [reported, synced] = [(); 2].map(|()| signed_in(&jira, None));
        synced.json(&["sync"]);
        assert_eq!(
            report(&reported, &[])["sprint"]["start"],
            hour(5).to_string()
        );
        jira.edit(|site| _ = site.issue("PAY-2").archive());
        assert_eq!(
            keys(&report(&reported, &[])["not_started"]),
            ["PAY-1", "PAY-3"]
        );
        assert_eq!(synced.json(&["sync"])["gone"], 1);
    });
}

#[test]
fn each_issue_has_the_points_that_its_board_estimates_in() {
    on_both_deployments(|deployment| {
        let mut site = two_teams(deployment);
        for key in ["PAY-1", "PAY-3"] {
            site.issue(key).at(hour(1)).other_points(13.0);
        }
        let jira = site.start();
        let sandbox = signed_in(&jira, None);
        let points = || {
            sandbox.json(&["sync"]);
            json!(
                ["PAY-1", "PAY-3", "PAY-4"]
                    .map(|key| sandbox.json(&["show", key])["points"].as_f64())
            )
        };
        assert_eq!(points(), json!([2.0, 2.0, 2.0]));
        jira.edit(|site| site.board_mut(2).uses_other_points = true);
        assert_eq!(points(), json!([2.0, 13.0, null]));
    });
}

#[test]
fn a_board_that_was_made_anew_takes_its_predecessors_place() {
    on_both_deployments(|deployment| {
        let mut site = Site::new(deployment, "PAY");
        let old = site.sprint("Old", hour(-300), hour(-1));
        site.close_sprint(old, hour(1));
        let board = site.board("New", Scrum);
        let running = site.sprint_on(board, "Running", hour(0), hour(300));
        for sprint in [old, running] {
            site.add("Work", hour(-400)).sprints(&[sprint]);
        }
        let jira = site.start();
        let sandbox = signed_in(&jira, None);
        sandbox.json(&["sync"]);
        let own = stored(&sandbox, boards::all)
            .into_iter()
            .filter(|it| it.is_own);
        assert_eq!(
            Vec::from_iter(own.map(|it| (it.name, it.sprints.unwrap().len()))),
            [("New".to_owned(), 2)]
        );
    });
}
