//! Times the insight commands, as whole processes, on made-up projects. Fails if a target is missed.
//! With SCRUMLINE_TEST_DATA, it also times MongoDB Compass from a cold sync to a forecast.

use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use scrumline_core::*;
use scrumline_standins::jira::{Deployment, Site};
use scrumline_store::{Store, dossiers, projects, sprints};

const NOW: &str = "2027-01-13T09:00:00Z";
const RUNS: usize = 9;
const COMMANDS: [&str; 4] = ["risks", "forecast", "changes", "metrics"];
/// Items, two-week sprints, and the target in milliseconds. With only a year's sprints, two fifths of the record
/// is recent enough to be read.
const PROJECTS: [(u32, i64, f64); 4] =
    [(10_000, 130, 50.0), (100_000, 130, 300.0), (10_000, 26, 50.0), (100_000, 26, 300.0)];

fn main() -> ExitCode {
    let mut is_missed = false;
    let mut cell = |milliseconds: f64, target: f64| {
        is_missed |= milliseconds > target;
        format!("{milliseconds:.0}{}", if milliseconds > target { " MISSED" } else { "" })
    };
    println!("The median of {RUNS} runs, in ms\n\n| Items | Events | Sprints | {} |", COMMANDS.join(" | "));
    println!("|---|---|---|---|---|---|---|");
    for (items, sprints, target) in PROJECTS {
        let folder = tempfile::tempdir().expect("a folder");
        let events = generate(folder.path(), items, sprints).expect("the project is stored");
        let times = COMMANDS.map(|command| cell(median(|| time(folder.path(), &[command, "--json"], &[])), target));
        println!("| {items} | {events} | {sprints} | {} |", times.join(" | "));
    }
    if let Some(data) = std::env::var_os("SCRUMLINE_TEST_DATA") {
        let jira = Site::recorded(Deployment::Cloud, &Path::new(&data).join("sprints/compass"), &[]).start();
        let args = ["forecast", "--project", "COMPASS", "--at", "2019-11-01T12:00:00Z"];
        let cold = median(|| time(tempfile::tempdir().expect("a folder").path(), &args, &jira.env()));
        println!("\nCompass, from a cold sync to a forecast: {}", cell(cold, 500.0));
    }
    if is_missed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn median(run: impl FnMut() -> f64) -> f64 {
    let mut times: Vec<f64> = std::iter::repeat_with(run).take(RUNS).collect();
    times.sort_by(f64::total_cmp);
    times[RUNS / 2]
}

fn time(folder: &Path, args: &[&str], variables: &[(&str, String)]) -> f64 {
    let mut program = Command::new(env!("CARGO_BIN_EXE_scrumline"));
    program.args(args).env_clear().env("SCRUMLINE_DIR", folder).env("SCRUMLINE_NOW", NOW).env("TZ", "UTC");
    let began = Instant::now();
    let status = program.envs(variables.to_vec()).stdout(Stdio::null()).status().expect("the program starts");
    assert!(status.success(), "{args:?} failed");
    began.elapsed().as_secs_f64() * 1000.0
}

fn hours_ago(hours: i64) -> Timestamp {
    NOW.parse::<Timestamp>().expect("a time") - SignedDuration::from_hours(hours)
}

/// Sprint 0 is half way through, and higher numbers are earlier. Returns the number of events.
fn generate(folder: &Path, items: u32, sprint_count: i64) -> Result<usize> {
    std::fs::create_dir(folder.join(".scrumline")).expect("a data folder");
    let project = Project::new("PAY".parse()?, Origin::Local);
    let mut random = Rng::with_seed(4);
    let sprint_of = |number: u32| i64::from(items - number) * sprint_count / i64::from(items);
    let all: Vec<Dossier> =
        (1..=items).map(|it| history(&project.key, it, sprint_of(it), &mut random).into()).collect();
    Store::open(&folder.join(".scrumline/scrumline.db"))?.write(|tx| {
        projects::put(tx, &project)?;
        for back in 0..sprint_count {
            let (start, end) = (Some(hours_ago(168 + 336 * back)), Some(hours_ago(336 * back - 168)));
            let sprint = Sprint {
                state: SprintState::Closed,
                start,
                end,
                ..Sprint::future(SprintId(back), format!("Sprint {back}"))
            };
            sprints::put(tx, &project.key, &sprint.rewound(hours_ago(0)))?;
        }
        dossiers::put(tx, &all)
    })?;
    Ok(all.iter().map(|dossier| dossier.history.events.len()).sum())
}

/// One in a hundred is an Epic, and a fifth stay in the backlog.
fn history(project: &ProjectKey, number: u32, sprint: i64, random: &mut Rng) -> History {
    let (start, owner) = (168 + 336 * sprint, Actor::person(format!("Person {}", random.u8(..40))));
    let todo = State::new("To Do", Category::Proposed);
    let mut item =
        Item::new(Key::new(project, number), "Settle refunds in the buyer's currency", todo, hours_ago(start + 200));
    item.priority = Some(if random.u8(..10) == 0 { Urgency::High } else { Urgency::Medium }.into());
    match number % 100 {
        1 => item.item_type = ItemType::new("Epic", Level::Epic),
        _ => item.parent = Some(Key::new(project, (number - 1) / 100 * 100 + 1)),
    }
    let created = Event { at: item.created, actor: owner.clone(), change: Change::Created };
    let mut history = History { item, events: vec![created] };
    let mut record = |hours: i64, other: Option<Change>, edit: &dyn Fn(&mut Item)| {
        let (old, at) = (history.item.clone(), hours_ago(hours));
        edit(&mut history.item);
        history.item.updated = at;
        let changes = Change::between(&old, &history.item).into_iter().chain(other);
        history.events.extend(changes.map(|change| Event { at, actor: owner.clone(), change }));
    };
    let points = Points::whole(random.u32(1..9));
    record(start + 100, Some(Change::Edited { field: "description".into() }), &|item| item.points = Some(points));
    if random.u8(..5) > 0 {
        record(start + 2, Some(Change::Ranked), &|item| item.sprints.push(SprintId(sprint)));
        if number > 1 && random.u8(..20) == 0 {
            record(start, None, &|item| item.links.push(Link::new(Relation::BlockedBy, Key::new(project, number - 1))));
        }
        let mut hours = start - random.i64(0..200);
        for (name, category) in
            [("In Progress", Category::InProgress), ("In Review", Category::InProgress), ("Done", Category::Done)]
        {
            hours -= random.i64(1..60);
            let moved =
                |item: &mut Item| (item.state, item.assignee) = (State::new(name, category), Some(owner.clone()));
            record(hours, Some(Change::Commented { ours: false }), &moved);
        }
    }
    history.rewound(hours_ago(0)).expect("it was created in the past")
}
