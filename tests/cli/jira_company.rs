//! Reading a company's Jira: many boards and projects, some of them broken, and most of them nobody's business.

mod cost;
mod failures;
mod other_projects;
mod teams;

use scrumline_core::team::BoardId;
use scrumline_standins::jira::BoardKind::Scrum;
use scrumline_standins::jira::{Deployment, Site};
use scrumline_store::{Reader, boards};
use serde_json::Value;

use crate::jira_site::{NOW, hour};
use crate::sandbox::Sandbox;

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
