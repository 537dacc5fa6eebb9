//! Projects writing at once through one server, with PostgreSQL across a network.

use std::time::Duration;

use scrumline_core::{ActorKind, Scope};
use scrumline_standins::database::PostgresSchema;
use serde_json::json;

use crate::figures::{Targets, heading, median, row, shown, timed};
use crate::http::Server;
use crate::install::{Install, run};

const PROJECTS: [&str; 4] = ["APP", "WEB", "OPS", "PAY"];
const ROUND_TRIP: Duration = Duration::from_millis(4);
/// Each is created, picked up and finished.
const ITEMS: usize = 15;
const WRITES_TO_AN_ITEM: usize = 3;
const LEAST_GAIN: f64 = 3.0;

pub fn measure(targets: &mut Targets) {
    if std::env::var_os("SCRUMLINE_TEST_POSTGRES").is_none() {
        return println!("Not timed: SCRUMLINE_TEST_POSTGRES is not set.");
    }
    let install = Install::new(Some(PostgresSchema::create().at_a_distance(ROUND_TRIP)));
    let agents = PROJECTS.map(|project| {
        run(install.command(&format!("init {project}")));
        (
            project,
            install.token(&format!("agent-{project}"), ActorKind::Agent, Scope::Write),
        )
    });
    let server = Server::start(&install);
    // This opens the server's connections.
    rate(&server, &agents);
    let rounds = [(); 3].map(|()| (rate(&server, &agents[..1]), rate(&server, &agents)));
    let one = median(rounds.map(|(one, _)| one));
    let four = median(rounds.map(|(_, four)| four));

    heading(&[
        "Writes a second, 4 ms from PostgreSQL",
        "One project",
        "Four",
        "Ratio",
    ]);
    row([
        "Create, pick up and finish".to_owned(),
        shown(one),
        shown(four),
        targets.ratio_at_least(four / one, LEAST_GAIN),
    ]);
}

/// Writes a second, from one agent in each project. Each comes with its token.
fn rate(server: &Server, agents: &[(&str, String)]) -> f64 {
    let ((), milliseconds) = timed(|| {
        std::thread::scope(|scope| {
            for (project, token) in agents {
                let mut agent = server.connect(token);
                scope.spawn(move || {
                    let mut call = |tool, arguments| {
                        agent.call(&format!("{tool}?project={project}"), arguments)
                    };
                    for _ in 0..ITEMS {
                        call("create_item", json!({"title": "Work"}));
                        let key = call("pick_up", json!({}))["key"].take();
                        call("update_progress", json!({"key": key, "state": "done"}));
                    }
                });
            }
        });
    });
    (agents.len() * ITEMS * WRITES_TO_AN_ITEM) as f64 * 1000.0 / milliseconds
}
