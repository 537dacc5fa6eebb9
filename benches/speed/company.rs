//! One team among fifty, and a round of syncs of them all, through the stand-in with 100 ms added to every request.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use scrumline_standins::jira::{Deployment, Jira, Layout, Site};

use crate::figures::{Targets, heading, median, row, shown};
use crate::install::{Install, run};

pub const TEAMS: usize = 50;
const ISSUES_EACH: usize = 2_000;
/// The last of each team's running sprint, and the first of its backlog.
const EDITED: std::ops::Range<usize> = 1_555..1_575;
const MOST_RATIO: f64 = 1.5;
const MOST_REQUESTS_A_TEAM: f64 = 4.0;
/// Enough for every board to have had its turn.
const ROUNDS: usize = 5;

/// A site whose every project has been synced.
pub struct Company {
    jira: Jira,
    pub install: Install,
    layout: Layout,
    teams: usize,
}

pub fn measure(targets: &mut Targets) {
    heading(&[
        "50 teams, 100,000 issues",
        "Jira",
        "Later standup, ms",
        "On a site of its own, ms",
        "Ratio",
        "Quiet round, requests a team",
    ]);
    for (name, deployment) in [
        ("Cloud", Deployment::Cloud),
        ("Data Center", Deployment::DataCenter),
    ] {
        let alone = Company::new(deployment, Layout::ProjectEach, 1).later_standup();
        for (case, layout) in [
            ("In one project", Layout::OneProject),
            ("In a project each", Layout::ProjectEach),
        ] {
            let company = Company::new(deployment, layout, TEAMS);
            let requests = company.dearest_quiet_round() as f64 / TEAMS as f64;
            let among_others = company.later_standup();
            row([
                case.to_owned(),
                name.to_owned(),
                shown(among_others),
                shown(alone),
                targets.ratio_at_most(among_others / alone, MOST_RATIO),
                targets.at_most(requests, MOST_REQUESTS_A_TEAM),
            ]);
        }
    }
}

impl Company {
    pub fn new(deployment: Deployment, layout: Layout, teams: usize) -> Self {
        let made = Timestamp::now() - SignedDuration::from_hours(1);
        let jira = Site::company(deployment, layout, teams, ISSUES_EACH, made).start();
        let install = Install::new(None).with(jira.env());
        let entry = |team| {
            format!(
                "[teams.t{team}]\nboard = \"Team {team}\"\nprojects = [\"{}\"]\n",
                layout.project(team)
            )
        };
        install.write("scrumline.toml", String::from_iter((1..=teams).map(entry)));
        run(install.command("sync"));
        jira.edit(|site| site.latency = Duration::from_millis(100));
        Self {
            jira,
            install,
            layout,
            teams,
        }
    }

    fn dearest_quiet_round(&self) -> usize {
        let requests = (0..ROUNDS).map(|_| {
            self.jira.take_requests();
            run(self.install.command("sync"));
            self.jira.take_requests().len()
        });
        requests.max().unwrap_or_default()
    }

    /// In milliseconds, after every team has changed twenty issues.
    fn later_standup(&self) -> f64 {
        median((0..3).map(|_| {
            self.jira.edit(|site| {
                for team in 1..=self.teams {
                    let earlier = if self.layout == Layout::OneProject {
                        ISSUES_EACH * (team - 1)
                    } else {
                        0
                    };
                    for number in EDITED {
                        site.issue(&format!(
                            "{}-{}",
                            self.layout.project(team),
                            earlier + number
                        ))
                        .rerank();
                    }
                }
            });
            self.install.time("standup --team t1")
        }))
    }
}
