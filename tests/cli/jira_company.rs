//! Reading a company's Jira: many boards and projects, some of them broken, and most of them nobody's business.

use std::time::Duration;

use scrumline_core::Category;
use scrumline_core::team::BoardId;
use scrumline_standins::jira::BoardKind::{Kanban, Scrum};
use scrumline_standins::jira::{Board, Deployment, Fault, Jira, Layout, Site};
use scrumline_store::{Reader, boards, glimpses};
use serde_json::{Value, json};

use crate::both_ways::{both_ways, on_every_store};
use crate::jira_site::{NOW, hour, on_both_deployments, signed_in, team};
use crate::sandbox::{Sandbox, keys};

on_every_store!(of_an_unnamed_project_only_keys_and_states_are_kept_and_kept_current);
both_ways!(
    sync_reads_the_projects_of_all_teams_or_of_one_and_outlives_a_failure,
    a_first_standup_finds_its_board_by_name_and_reads_only_that_teams_work,
    someone_elses_broken_board_is_named_and_the_teams_own_is_a_failure,
    a_changed_board_setting_counts_at_the_next_command,
);

fn stored<T>(sandbox: &Sandbox, read: impl FnOnce(&Reader) -> scrumline_core::Result<T>) -> T {
    sandbox
        .workspace()
        .unwrap()
        .open_store()
        .unwrap()
        .read(read)
        .unwrap()
}

fn members(sandbox: &Sandbox, board: i64) -> String {
    let members = stored(sandbox, |tx| boards::members(tx, BoardId(board)));
    Vec::from_iter(members.iter().map(|key| key.as_str())).join(" ")
}

fn report(sandbox: &Sandbox, args: &[&str]) -> Value {
    let mut reports = sandbox.json(&[&["standup"], args].concat())["reports"].take();
    assert_eq!(reports.as_array().unwrap().len(), 1, "{reports}");
    reports[0].take()
}

/// The boards `red` (1) and `blue` (2) in PAY, with a sprint each and the issues 1 and 2, and 3 and 4.
fn two_teams(deployment: Deployment) -> Site {
    let mut site = Site::new(deployment, "PAY");
    site.boards.clear();
    for name in ["red", "blue"] {
        let board = site.board_in(
            "PAY",
            name,
            Scrum,
            &format!("project = PAY AND component = {name}"),
        );
        let sprint = site.sprint_on(board, name, hour(0), hour(300));
        for _ in 0..2 {
            site.add(name, hour(-9))
                .component(name)
                .sprints(&[sprint])
                .points(2.0)
                .at(hour(NOW - 2))
                .status("In Progress");
        }
    }
    site
}

fn of_an_unnamed_project_only_keys_and_states_are_kept_and_kept_current(postgres: Option<&str>) {
    keeps_glimpses(Deployment::Cloud, postgres);
}

#[test]
fn so_they_are_on_data_center() {
    keeps_glimpses(Deployment::DataCenter, None);
}

fn keeps_glimpses(deployment: Deployment, postgres: Option<&str>) {
    let mut site = Site::new(deployment, "PAY");
    site.boards[0].filter = Some("project in (PAY, API) AND Team = falcon".to_owned());
    let sprint = site.sprint("One", hour(0), hour(300));
    site.add("Refunds", hour(-9)).kind("Epic");
    site.add("Form", hour(-9)).team("falcon").sprints(&[sprint]);
    site.add_to("API", "secret", hour(-9))
        .team("falcon")
        .sprints(&[sprint])
        .status("In Progress");
    site.add_to("API", "secret", hour(-9)).team("falcon");
    site.add_to("OPS", "secret", hour(-9)).epic("PAY-1");
    site.add_to("OPS", "secret", hour(-9));
    let jira = site.start();
    let sandbox = signed_in(&jira, postgres);
    sandbox.json(&["sync"]);
    for request in jira.take_requests() {
        let is_outside = request
            .text("jql")
            .is_some_and(|jql| !jql.starts_with("project = \"PAY\""));
        assert!(
            !is_outside || !request.list("fields").contains(&"summary".to_owned()),
            "{request:?}"
        );
    }
    assert!(!sandbox.run(&["export"]).stdout.contains("secret"));
    let glimpsed = || {
        let all = ["API-1", "API-2", "OPS-1", "OPS-2"].map(|key| key.parse().unwrap());
        let mut found = stored(&sandbox, |tx| glimpses::of(tx, &all));
        found.sort_by(|a, b| a.key.cmp(&b.key));
        Vec::from_iter(
            found
                .iter()
                .map(|it| (it.key.to_string(), it.state.category, it.sprints.len())),
        )
    };
    let row = |key: &str, category, sprints| (key.to_owned(), category, sprints);
    let (waiting, started) = (Category::Proposed, Category::InProgress);
    assert_eq!(members(&sandbox, 1), "API-1 API-2 PAY-2");
    assert_eq!(
        glimpsed(),
        [
            row("API-1", started, 1),
            row("API-2", waiting, 0),
            row("OPS-1", waiting, 0)
        ]
    );

    jira.edit(|site| {
        site.issue("API-1").at(hour(NOW)).team("another");
        site.issue("API-2")
            .at(hour(NOW))
            .sprints(&[sprint])
            .status("Done");
        site.delete("OPS-1");
        site.issue("OPS-2").at(hour(NOW)).epic("PAY-1");
    });
    sandbox.json(&["sync"]);
    assert_eq!(
        glimpsed(),
        [row("API-2", Category::Done, 1), row("OPS-2", waiting, 0)]
    );
    assert!(
        sandbox
            .local_command(&["sync", "--project", "API"])
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(glimpsed(), [row("OPS-2", waiting, 0)]);
    assert_eq!(
        sandbox.json(&["teams"])["teams"].as_array().unwrap().len(),
        1
    );
}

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

#[test]
fn a_standup_covers_all_its_teams_projects() {
    on_both_deployments(|deployment| {
        let mut site = Site::new(deployment, "PAY");
        site.boards[0].filter = Some("project in (PAY, API)".to_owned());
        let sprint = site.sprint("One", hour(0), hour(300));
        site.add("Form", hour(-9))
            .sprints(&[sprint])
            .points(3.0)
            .at(hour(NOW - 3))
            .status("Done");
        site.add_to("API", "Tokens", hour(-9))
            .sprints(&[sprint])
            .points(8.0)
            .at(hour(NOW - 3))
            .status("In Progress")
            .flagged(true);
        let jira = site.start();
        let sandbox = signed_in(&jira, None);
        assert_eq!(report(&sandbox, &[])["health"]["call"], "unknown");
        sandbox.write(
            "scrumline.toml",
            "[teams.falcon]\nboard = 1\nprojects = [\"PAY\", \"API\"]\n",
        );
        assert_eq!(keys(&report(&sandbox, &[])["blockers"]), ["API-1"]);
    });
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

/// The Epic PAY-1 is in release 2.0. Its children PAY-2 and API-1 are done, and so is all of release 1.0.
fn shared_epic(deployment: Deployment) -> Site {
    let mut site = Site::new(deployment, "PAY");
    site.add("Refunds", hour(0)).kind("Epic").release("2.0");
    site.add("Form", hour(0)).epic("PAY-1").status("Done");
    site.add("Alone", hour(0)).release("1.0").status("Done");
    site.add_to("API", "Endpoint", hour(0))
        .epic("PAY-1")
        .status("Done");
    site
}

#[test]
fn a_release_is_not_ready_while_jira_will_not_list_its_epics_children() {
    on_both_deployments(|deployment| {
        let jira = shared_epic(deployment).start();
        let sandbox = signed_in(&jira, None);
        let ready_without = |refused: &[&'static str]| {
            jira.edit(|site| site.refused_jql = refused.to_vec());
            sandbox.json(&["sync"]);
            ["1.0", "2.0"].map(|name| sandbox.json(&["release", name])["ready"] == true)
        };
        assert_eq!(ready_without(&[" in (\"PAY-1\") ORDER"]), [true, false]);
        let release = sandbox.json(&["release", "2.0"]);
        assert_eq!(release["unseen"][0]["kind"], "unchecked_epics");
        assert_eq!(sandbox.json(&["risks"])["risks"], json!([]));
        assert!(sandbox.run(&["doctor"]).stdout.contains("work under PAY-1"));

        assert_eq!(ready_without(&["not in"]), [true, true]);
        jira.edit(|site| _ = site.issue("API-1").at(hour(NOW)).status("In Progress"));
        assert_eq!(ready_without(&["not in"]), [true, false]);
    });
}

#[test]
fn a_release_is_as_old_as_the_oldest_mirror_that_has_some_of_it() {
    let jira = shared_epic(Deployment::Cloud).start();
    let mut sandbox = signed_in(&jira, None);
    sandbox.json(&["sync", "--project", "API"]);
    sandbox.set("SCRUMLINE_NOW", &hour(NOW + 48).to_string());
    sandbox.json(&["sync"]);
    let is_old = |name| {
        let release = sandbox.json(&["release", name]);
        let synced = release["mirror"]["synced"].as_str().unwrap();
        synced.parse::<jiff::Timestamp>().unwrap() <= hour(NOW)
    };
    assert_eq!(["1.0", "2.0"].map(is_old), [false, true]);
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

const TEAMS: usize = 12;

/// A company that has been synced once.
fn company(deployment: Deployment, layout: Layout, teams: usize) -> (Jira, Sandbox) {
    let jira = Site::company(deployment, layout, teams, 70, hour(NOW)).start();
    let sandbox = signed_in(&jira, None);
    let entry = |team| {
        format!(
            "[teams.t{team}]\nboard = \"Team {team}\"\nprojects = [\"{}\"]\n",
            layout.project(team)
        )
    };
    sandbox.write("scrumline.toml", String::from_iter((1..=teams).map(entry)));
    assert_eq!(sandbox.json(&["sync"])["issues"], 70 * teams);
    jira.take_requests();
    (jira, sandbox)
}

fn on_each_company(scenario: impl Fn(Deployment, Layout)) {
    for layout in [Layout::OneProject, Layout::ProjectEach] {
        println!("with {layout:?}");
        on_both_deployments(|deployment| scenario(deployment, layout));
    }
}

#[test]
fn a_quiet_round_costs_at_most_four_requests_a_team_and_misses_no_change() {
    on_each_company(|deployment, layout| {
        let (jira, mut sandbox) = company(deployment, layout, TEAMS);
        let mut minutes = 0;
        let mut sync = |sandbox: &mut Sandbox| {
            minutes += 15;
            let now = hour(NOW) + jiff::SignedDuration::from_mins(minutes);
            sandbox
                .set("SCRUMLINE_NOW", &now.to_string())
                .json(&["sync"])
        };
        // Neither is an update of any issue.
        jira.edit(|site| {
            site.board_mut(TEAMS as u64).column("Only", &["Done"]);
            site.sprint_mut(TEAMS as u64).name = "Renamed".to_owned();
        });
        for _ in 0..5 {
            assert_eq!(sync(&mut sandbox)["updated"], 0);
            let requests = jira.take_requests();
            println!("{} requests", requests.len());
            assert!(
                requests.len() <= 4 * TEAMS,
                "{:#?}",
                Vec::from_iter(requests.iter().map(|it| &it.path))
            );
            assert_eq!(
                report(&sandbox, &["--offline", "--team", "t12"])["sprint"]["name"],
                "Renamed"
            );
        }
        assert_eq!(stored(&sandbox, boards::all)[TEAMS - 1].columns.len(), 1);

        let key = format!("{}-9", layout.project(2));
        jira.edit(|site| _ = site.issue(&key).at(hour(NOW + 1)).title("Changed"));
        assert_eq!(sync(&mut sandbox)["updated"], 1);
        jira.edit(|site| site.delete(&key));
        assert_eq!(sync(&mut sandbox)["gone"], 1);
    });
}

#[test]
fn other_teams_add_no_work_to_a_later_standup() {
    on_each_company(|deployment, layout| {
        let [alone, among_others] = [1, TEAMS].map(|teams| {
            let (jira, sandbox) = company(deployment, layout, teams);
            jira.edit(|site| {
                for (team, number) in
                    (2..=teams).flat_map(|team| (5..25).map(move |number| (team, number)))
                {
                    let earlier = if layout == Layout::OneProject {
                        70 * (team - 1)
                    } else {
                        0
                    };
                    site.issue(&format!("{}-{}", layout.project(team), earlier + number))
                        .at(hour(NOW))
                        .rerank();
                }
            });
            let health = report(&sandbox, &["--team", "t1"])["health"].take();
            (jira.take_requests().len(), health)
        });
        println!("{} requests, and {} among others", alone.0, among_others.0);
        assert!(
            among_others.0 <= alone.0 && among_others.1 == alone.1,
            "{alone:?} {among_others:?}"
        );
    });
}

#[test]
fn a_servers_syncs_share_eight_connections() {
    let mut site = Site::company(Deployment::Cloud, Layout::ProjectEach, 4, 70, hour(NOW));
    site.latency = Duration::from_millis(40);
    let jira = site.start();
    let home = signed_in(&jira, None);
    home.json(&["sync"]);
    let alone = jira.most_at_once();
    let token = home.approve_token("ana");
    let server = home.serve();
    std::thread::scope(|scope| {
        for project in ["PAY", "P2", "P3", "P4"] {
            let machine = Sandbox::connected_to(&server.url, &token);
            scope.spawn(move || machine.json(&["sync", "--project", project]));
        }
    });
    assert!(
        (alone..=8).contains(&jira.most_at_once()),
        "{}",
        jira.most_at_once()
    );
}
