//! How many requests and connections many teams take.

use std::time::Duration;

use scrumline_core::team::BoardId;
use scrumline_standins::jira::{Deployment, Jira, Layout, Site};
use scrumline_store::boards;

use super::{report, stored};
use crate::jira_site::{NOW, hour, on_both_deployments, signed_in};
use crate::sandbox::Sandbox;

const TEAMS: usize = 12;

/// A company that has been synced once.
fn company(deployment: Deployment, layout: Layout, teams: usize) -> (Jira, Sandbox) {
    company_with(70, deployment, layout, teams)
}

fn company_with(
    issues_each: usize,
    deployment: Deployment,
    layout: Layout,
    teams: usize,
) -> (Jira, Sandbox) {
    let jira = Site::company(deployment, layout, teams, issues_each, hour(NOW)).start();
    let sandbox = signed_in(&jira, None);
    let entry = |team| {
        format!(
            "[teams.t{team}]\nboard = \"Team {team}\"\nprojects = [\"{}\"]\n",
            layout.project(team)
        )
    };
    sandbox.write("scrumline.toml", String::from_iter((1..=teams).map(entry)));
    assert_eq!(sandbox.json(&["sync"])["issues"], issues_each * teams);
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
fn a_board_is_listed_whole_whatever_has_become_of_its_size_and_of_the_pages() {
    let (jira, sandbox) = company_with(1_003, Deployment::DataCenter, Layout::OneProject, 2);
    let members = || {
        report(&sandbox, &["--team", "t1"]);
        stored(&sandbox, |tx| boards::members(tx, BoardId(1))).len()
    };
    assert_eq!(members(), 1_003);
    jira.edit(|site| site.page_limit = 300);
    assert_eq!(members(), 1_003);
    jira.edit(|site| {
        site.page_limit = 1_000;
        let project = Layout::OneProject.project(1);
        (1_001..=1_003).for_each(|number| site.delete(&format!("{project}-{number}")));
    });
    assert_eq!(members(), 1_000);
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
