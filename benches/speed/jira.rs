//! Reading and writing Jira, through the stand-in, which adds 100 ms to every request.

use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use scrumline_core::{ActorKind, Scope};
use scrumline_standins::jira::{Deployment, Jira, Site};

use crate::figures::{Targets, heading, row, shown, typical};
use crate::install::{Cost, Install, run};

const MOST_CONNECTIONS: f64 = 8.0;
/// With the most requests that each may take.
const CASES: [(&str, Option<f64>); 6] = [
    ("First standup, 5,000 issues", None),
    ("Later standup, 20 issues changed", Some(12.0)),
    ("First standup, all 5,000 edited this week", None),
    ("Whole sync, 10,000 issues", None),
    ("Later sync, 20 issues changed", None),
    ("`approve` a comment", None),
];

struct Exchange {
    cost: Cost,
    requests: usize,
    connections: usize,
}

pub fn measure(targets: &mut Targets) {
    heading(&["Case", "Jira", "ms", "Requests", "Connections", "MB"]);
    for (name, deployment) in [
        ("Cloud", Deployment::Cloud),
        ("Data Center", Deployment::DataCenter),
    ] {
        for ((case, most_requests), exchange) in CASES.into_iter().zip(round(deployment)) {
            row([
                case.to_owned(),
                name.to_owned(),
                shown(exchange.cost.milliseconds),
                targets
                    .at_most(exchange.requests as f64, most_requests)
                    .replace(".0", ""),
                targets
                    .at_most(exchange.connections as f64, MOST_CONNECTIONS)
                    .replace(".0", ""),
                shown(exchange.cost.megabytes),
            ]);
        }
    }
    if let Some(data) = std::env::var_os("SCRUMLINE_TEST_DATA") {
        let jira = Site::recorded(
            Deployment::Cloud,
            &Path::new(&data).join("sprints/compass"),
            &[],
        )
        .start();
        let forecast = "forecast --project COMPASS --at 2019-11-01T12:00:00Z";
        let time = shown(typical(|| {
            Install::new(None).with(jira.env()).time(forecast)
        }));
        println!(
            "\nMongoDB Compass, from an empty store to a forecast, with no added delay: {time} ms."
        );
    }
}

fn round(deployment: Deployment) -> [Exchange; 6] {
    let now = Timestamp::now();
    let start = |issues| {
        let mut site = Site::generated(deployment, issues, now - SignedDuration::from_hours(1), 1);
        site.latency = Duration::from_millis(100);
        site.start()
    };
    let edit = |jira: &Jira, numbers: Range<usize>, at| {
        jira.edit(|site| {
            numbers.for_each(|number| {
                _ = site
                    .issue(&format!("PAY-{number}"))
                    .at(at)
                    .labels(&["seen"])
            })
        });
    };

    let jira = start(5_000);
    let [install, fresh] = [(); 2].map(|()| Install::new(None).with(jira.env()));
    let first = exchange(&jira, &install, "standup");
    // Half are the last of the running sprint, and half the first of the backlog.
    edit(&jira, 3_951..3_971, now);
    let later = exchange(&jira, &install, "standup");
    edit(&jira, 1..5_001, now - SignedDuration::from_hours(2));
    let after_bulk_edit = exchange(&jira, &fresh, "standup");

    let jira = start(10_000);
    let install = Install::new(None).with(jira.env());
    let whole = exchange(&jira, &install, "sync");
    edit(&jira, 5_001..5_021, Timestamp::now());
    let changed = exchange(&jira, &install, "sync");

    run(install.command("comment PAY-1 Noted --as robot"));
    let token = install.token("lead", ActorKind::Person, Scope::Approve);
    let approved = exchange(
        &jira,
        &install.with([("SCRUMLINE_TOKEN", token)]),
        "approve 1",
    );
    [first, later, after_bulk_edit, whole, changed, approved]
}

fn exchange(jira: &Jira, install: &Install, command: &str) -> Exchange {
    let _earlier = (jira.take_requests(), jira.take_connections());
    let cost = install.cost(&format!("{command} --project PAY"));
    Exchange {
        cost,
        requests: jira.take_requests().len(),
        connections: jira.take_connections(),
    }
}
