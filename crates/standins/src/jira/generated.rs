//! A large made-up project, or a company of many teams, for benchmarks.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};

use super::board::BoardKind;
use super::editor::Editor;
use super::site::{Deployment, Site};

const SPRINT_SIZE: usize = 60;
const EPICS: usize = 4;
const PEOPLE: [&str; 6] = ["ana", "ben", "chloe", "dev", "eli", "fay"];

/// How a company's teams are spread over projects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// All work in `PAY`, and a label tells each team's issues apart.
    OneProject,
    /// The first works in `PAY`, and the others in `P2`, `P3` and so on.
    ProjectEach,
}

/// Where one team's issues go.
struct Place {
    project: String,
    board: u64,
    label: Option<String>,
    /// Put before the names of its sprints.
    prefix: String,
    epics: Vec<String>,
}

impl Layout {
    /// The project of the team with this number, counted from 1.
    pub fn project(self, team: usize) -> String {
        match (self, team) {
            (Layout::OneProject, _) | (_, 1) => "PAY".to_owned(),
            (Layout::ProjectEach, _) => format!("P{team}"),
        }
    }
}

impl Site {
    /// Project `PAY`: two-week sprints of 60 issues, the last of them a week old at `now`, and a
    /// fifth of the issues in the backlog. One issue in a hundred has more history and comments than
    /// Cloud embeds.
    pub fn generated(deployment: Deployment, issues: usize, now: Timestamp, seed: u64) -> Site {
        let mut site = Site::new(deployment, "PAY");
        let place = Place {
            project: "PAY".to_owned(),
            board: 1,
            label: None,
            prefix: String::new(),
            epics: Vec::new(),
        };
        site.add_history(&place, issues, now, seed);
        site
    }

    /// Teams with the boards `Team 1`, `Team 2` and so on, each with some Epics and work like that of
    /// [`Site::generated`]. A team's work is the same however many others there are. Among several, a programme's
    /// board shows everything.
    pub fn company(
        deployment: Deployment,
        layout: Layout,
        teams: usize,
        issues_each: usize,
        now: Timestamp,
    ) -> Site {
        let mut site = Site::new(deployment, "PAY");
        site.boards.clear();
        for team in 1..=teams {
            let project = layout.project(team);
            let label = (layout == Layout::OneProject).then(|| format!("team-{team}"));
            let narrowing = label.as_ref().map(|label| format!(" AND labels = {label}"));
            let filter = format!(
                "project = {project}{} ORDER BY Rank ASC",
                narrowing.unwrap_or_default()
            );
            let board = site.board_in(&project, &format!("Team {team}"), BoardKind::Scrum, &filter);
            let mut place = Place {
                project,
                board,
                label,
                prefix: format!("Team {team} "),
                epics: Vec::new(),
            };
            for _ in 0..EPICS {
                let epic = site
                    .add_in(&place, "Faster refunds", now - hours(24 * 1000))
                    .kind("Epic")
                    .key();
                place.epics.push(epic);
            }
            site.add_history(&place, issues_each - EPICS, now, team as u64);
        }
        if teams > 1 {
            let projects: BTreeSet<String> = (1..=teams).map(|team| layout.project(team)).collect();
            let filter = format!("project in (PROG, {})", Vec::from_iter(projects).join(", "));
            site.board_in("PROG", "Programme", BoardKind::Scrum, &filter);
        }
        site
    }

    fn add_history(&mut self, place: &Place, issues: usize, now: Timestamp, seed: u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        let sprints = (issues * 4 / 5 / SPRINT_SIZE).max(1);
        let mut latest = None;
        for number in 1..=sprints {
            let start = now - hours(24 * 7 + 24 * 14 * (sprints - number));
            let name = format!("{}Sprint {number}", place.prefix);
            let sprint = self.sprint_on(place.board, &name, start, start + hours(24 * 14));
            if number < sprints {
                self.close_sprint(sprint, start + hours(24 * 14));
            }
            for _ in 0..SPRINT_SIZE {
                let stage = if number < sprints {
                    3
                } else {
                    random.usize(0..=3)
                };
                latest = Some(self.add_worked_issue(place, sprint, stage, latest, &mut random));
            }
        }
        for _ in sprints * SPRINT_SIZE..issues {
            let created = now - hours(random.usize(24..24 * 14 * (sprints + 1)));
            self.add_in(place, "Look into a customer's request", created)
                .description(&prose(&mut random));
        }
    }

    fn add_in(&mut self, place: &Place, title: &str, created: Timestamp) -> Editor<'_> {
        let mut issue = self.add_to(&place.project, title, created);
        if let Some(label) = &place.label {
            issue.labels(&[label]);
        }
        issue
    }

    /// Returns its key. It may be blocked by the `earlier` one.
    fn add_worked_issue(
        &mut self,
        place: &Place,
        sprint: u64,
        stage: usize,
        earlier: Option<String>,
        random: &mut fastrand::Rng,
    ) -> String {
        let start = self.sprint_mut(sprint).start.expect("it has begun");
        let person = PEOPLE[random.usize(..PEOPLE.len())];
        let blocker = earlier.filter(|_| random.usize(..20) == 0);
        let mut issue = self.add_in(
            place,
            "Settle refunds in the customer's currency",
            start - hours(200),
        );
        if !place.epics.is_empty() {
            issue.epic(&place.epics[random.usize(..place.epics.len())]);
        }
        issue.description(&prose(random)).by(person);
        issue
            .at(start - hours(100))
            .points([1.0, 2.0, 3.0, 5.0, 8.0][random.usize(..5)]);
        issue
            .at(start - hours(50))
            .rerank()
            .at(start - hours(2))
            .sprints(&[sprint]);
        if let Some(blocker) = blocker {
            issue.blocked_by(&blocker);
        }
        let mut at = start + hours(1);
        issue.at(at).assignee(person);
        for status in &["In Progress", "In Review", "Done"][..stage] {
            at += hours(random.usize(1..50));
            issue.at(at).status(status).comment(&prose(random));
        }
        if stage == 3 {
            issue.resolution("Done");
        }
        if random.usize(..100) == 0 {
            for minute in 1..=50 {
                issue
                    .at(at + SignedDuration::from_mins(minute))
                    .rerank()
                    .comment(&prose(random));
            }
        }
        issue.key()
    }
}

fn hours(count: usize) -> SignedDuration {
    SignedDuration::from_hours(count as i64)
}

fn prose(random: &mut fastrand::Rng) -> String {
    let words = [
        "refund", "ledger", "retry", "the", "card", "fails", "when", "a", "webhook", "is", "late",
    ];
    let chosen: Vec<&str> = (0..random.usize(10..80))
        .map(|_| words[random.usize(..words.len())])
        .collect();
    chosen.join(" ")
}
