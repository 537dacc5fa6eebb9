//! The same 10,000 recent items, alone and on top of 90,000 older finished ones. The cost must follow the current work.

use scrumline_core::{ActorKind, Scope};
use scrumline_standins::database::PostgresSchema;
use serde_json::json;

use crate::everyday::ROUND_TRIP;
use crate::figures::{Targets, heading, in_turns, row, shown, timed};
use crate::http::{Connection, Server};
use crate::install::{Install, run};
use crate::pages;
use crate::record::{LARGE, MEDIUM, Shape};

const MOST_GROWTH: f64 = 2.0;
/// At the same pace throughout, so it also has ten times the sprints, Epics and releases.
const WITH_ARCHIVE: Shape = Shape {
    fortnights: MEDIUM.fortnights * 10,
    archived: LARGE.items - MEDIUM.items,
    ..LARGE
};
const WITHOUT: Shape = Shape {
    lacks_archive: true,
    ..WITH_ARCHIVE
};
const RISKS: &str = "risks --json";
/// It is in the backlog of both.
const EDITED: &str = "PAY-95000";

struct Served {
    viewer: Connection,
    _server: Server,
    install: Install,
}

pub fn measure(targets: &mut Targets) {
    compare("SQLite", || None, targets);
    if std::env::var_os("SCRUMLINE_TEST_POSTGRES").is_some() {
        println!();
        let schema = || Some(PostgresSchema::create().at_a_distance(ROUND_TRIP));
        compare("PostgreSQL", schema, targets);
    }
}

fn compare(database: &str, schema: fn() -> Option<PostgresSchema>, targets: &mut Targets) {
    let mut records = [WITHOUT, WITH_ARCHIVE].map(|shape| Served::new(shape.install(schema())));
    let [without, with] = records.each_ref().map(|it| run(it.install.command(RISKS)));
    assert!(without == with, "the archive changes the risks");

    heading(&[
        &format!("With the same open work on {database}, ms"),
        "10,000 items",
        "100,000",
        "Ratio",
    ]);
    let mut compare = |name: &str, time: &dyn Fn(&mut Served) -> f64| {
        let [without, with] = in_turns(|| records.each_mut().map(time));
        let ratio = targets.ratio_at_most(with / without, MOST_GROWTH);
        row([name.to_owned(), shown(without), shown(with), ratio]);
    };
    compare("`risks`", &|it| it.install.time(RISKS));
    for tool in ["get_risks", "get_dashboard"] {
        compare(&format!("`{tool}`"), &|it| {
            timed(|| it.viewer.post(tool, &json!({}))).1
        });
    }
    compare("Today", &|it| {
        pages::after_a_change(&mut it.viewer, EDITED, "/")
    });
}

impl Served {
    fn new(install: Install) -> Self {
        let token = install.token("lead", ActorKind::Person, Scope::Write);
        let server = Server::start(&install);
        Self {
            viewer: server.connect(&token),
            _server: server,
            install,
        }
    }
}
