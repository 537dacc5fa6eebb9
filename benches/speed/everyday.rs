//! Every operation and page, through every interface, on records of every shape.

use std::time::Duration;

use scrumline_app::registry;
use scrumline_standins::database::PostgresSchema;

use crate::figures::{Targets, heading, row, shown, timed, typical};
use crate::operations::{self, Needs, Operation};
use crate::pages;
use crate::record::{AWKWARD, DENSE, LARGE, MEDIUM, SMALL, Shape, UNPLANNED};
use crate::scene::Scene;

const SHAPES: [Shape; 6] = [SMALL, MEDIUM, LARGE, DENSE, UNPLANNED, AWKWARD];
/// Ten times the items may take this many times as long: ten, and room for noise and for caches.
const MOST_GROWTH: f64 = 20.0;
/// What is added to each round trip to PostgreSQL, as a network would.
pub const ROUND_TRIP: Duration = Duration::from_millis(2);
const MOST_PAGE_KILOBYTES: f64 = 150.0;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Database {
    Sqlite,
    Postgres,
}

/// In milliseconds, through each interface that offers the operation.
#[derive(Clone, Copy, Default)]
struct Times {
    process: Option<f64>,
    mcp: Option<f64>,
    api: Option<f64>,
    process_megabytes: Option<f64>,
}

/// All that was measured on one shape.
struct Column {
    shape: Shape,
    operations: Vec<Times>,
    pages: Vec<f64>,
    page_kilobytes: f64,
    server_megabytes: f64,
    mcp_megabytes: f64,
}

pub fn on_sqlite(targets: &mut Targets) {
    report(Database::Sqlite, targets);
}

pub fn on_postgres(targets: &mut Targets) {
    match std::env::var_os("SCRUMLINE_TEST_POSTGRES") {
        Some(_) => report(Database::Postgres, targets),
        None => println!("Not timed: SCRUMLINE_TEST_POSTGRES is not set."),
    }
}

fn report(database: Database, targets: &mut Targets) {
    let operations = operations::all();
    let columns = SHAPES.map(|shape| Column::of(shape, database));

    heading(
        &[
            &["Process / MCP / API, ms"][..],
            &SHAPES.map(|shape| shape.name),
            &["MB"],
        ]
        .concat(),
    );
    for (place, Operation { name, .. }) in operations.iter().enumerate() {
        let [_, medium, ..] = columns.each_ref().map(|column| column.operations[place]);
        let mut cells = vec![name.to_string()];
        for Column {
            shape, operations, ..
        } in &columns
        {
            let Times {
                process, mcp, api, ..
            } = operations[place];

            let in_proportion = medium
                .process
                .filter(|_| shape.name == LARGE.name)
                .map(|it| it * MOST_GROWTH);
            let process = process.map(|time| targets.at_most(time, in_proportion));
            let all = [process, mcp.map(shown), api.map(shown)];
            cells.push(
                all.map(|time| time.unwrap_or_else(|| "–".to_owned()))
                    .join(" / "),
            );
        }
        let most = columns
            .iter()
            .filter_map(|column| column.operations[place].process_megabytes)
            .reduce(f64::max);
        cells.push(most.map(shown).unwrap_or_default());
        row(cells);
    }

    let of_each = |name: &str, figure: &dyn Fn(&Column) -> f64| {
        let cells = columns.iter().map(|column| shown(figure(column)));
        row([name.to_owned()]
            .into_iter()
            .chain(cells)
            .chain([String::new()]));
    };
    for (place, path) in pages::all().enumerate() {
        of_each(&format!("Page `{path}`"), &|column| column.pages[place]);
    }
    let sizes = columns.iter().map(|column| {
        let most = (column.shape.name != DENSE.name).then_some(MOST_PAGE_KILOBYTES);
        targets.at_most(column.page_kilobytes, most)
    });
    row(["The largest page, KB".to_owned()]
        .into_iter()
        .chain(sizes)
        .chain([String::new()]));
    of_each("`serve` after all of it, MB", &|column| {
        column.server_megabytes
    });
    of_each("`mcp` after all of it, MB", &|column| column.mcp_megabytes);
}

impl Column {
    fn of(shape: Shape, database: Database) -> Self {
        eprintln!("Timing {}…", shape.name);
        let scene = &mut Scene::new(
            shape,
            (database == Database::Postgres)
                .then(|| PostgresSchema::create().at_a_distance(ROUND_TRIP)),
        );
        let mut operations: Vec<_> = operations::reads()
            .iter()
            .map(|it| Times::of(it, scene))
            .collect();
        let (pages, sizes): (Vec<_>, Vec<_>) = pages::all().map(|path| page(path, scene)).unzip();
        operations.extend(operations::writes().iter().map(|it| Times::of(it, scene)));
        Self {
            shape,
            operations,
            pages,
            page_kilobytes: sizes.into_iter().max().unwrap_or(0) as f64 / 1000.0,
            server_megabytes: scene.server.process.peak_megabytes(),
            mcp_megabytes: scene.mcp.server.peak_megabytes(),
        }
    }
}

impl Times {
    fn of(operation: &Operation, scene: &mut Scene) -> Self {
        if !operation.suits(scene) {
            return Self::default();
        }
        let Operation {
            tool,
            needs,
            prepare,
            ..
        } = operation;
        // This also brings what the operation reads into the system's cache.
        let cost = operation
            .command(scene)
            .map(|line| scene.install.cost(&line));
        let process = cost.map(|cost| match cost.milliseconds {
            slow @ 1000.0.. => slow,
            _ => typical(|| {
                operation
                    .command(scene)
                    .map_or(0.0, |line| scene.install.time(&line))
            }),
        });
        let in_a_set =
            tool.filter(|tool| registry::named(tool).is_some_and(|tool| !tool.sets.is_empty()));
        let mcp = in_a_set.map(|tool| {
            typical(|| {
                let arguments = prepare(scene).1;
                scene.mcp.time(tool, &arguments)
            })
        });
        let api = tool.map(|tool| {
            let mut connection = if operation.needs_person() {
                scene.person()
            } else {
                scene.agent()
            };
            typical(|| {
                let arguments = prepare(scene).1;
                if *needs == Needs::NewCaller {
                    connection = scene.newcomer();
                }
                timed(|| connection.post(tool, &arguments)).1
            })
        });
        Self {
            process,
            mcp,
            api,
            process_megabytes: cost.map(|cost| cost.megabytes),
        }
    }
}

/// Its time and its size.
fn page(path: &str, scene: &Scene) -> (f64, usize) {
    if !scene.shape.has_sprints && path.contains("SPRINT") {
        return (0.0, 0);
    }
    let path = pages::address(path, scene.shape, &scene.plan);
    let mut viewer = scene.person();
    let time = typical(|| pages::after_a_change(&mut viewer, "PAY-10", &path));
    (time, viewer.get(&path).len())
}
