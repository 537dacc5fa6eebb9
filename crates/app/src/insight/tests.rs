//! The tools read only part of the record. On random projects, reading all of it must give the same answers.

mod teams;

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use scrumline_core::insight::{
    self, Backtest, Changes, Finish, Forecaster, Metrics, Readiness, Retrospective,
};
use scrumline_core::team::Norms;
use scrumline_core::*;
use scrumline_store::items::{self, Selection};
use scrumline_store::{full_items, projects, sprints};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Caller, Environment, Session, Workspace, registry};

scrumline_standins::on_both_databases!(
    reading_everything_changes_no_answer,
    an_archive_changes_nothing_of_the_present
);

const ITEMS: u32 = 250;
const DAYS: i64 = 300;
/// A week apart, so that two run at once.
const SPRINTS: i64 = DAYS / 7;

fn day(day: i64) -> Timestamp {
    "2026-03-19T09:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_hours(24 * day)
}

fn random_history(project: &ProjectKey, number: u32, random: &mut Rng) -> History {
    let mut today = random.i64(0..DAYS);
    let mut item = Item::new(
        Key::new(project, number),
        "Some work",
        State::new("To Do", Category::Proposed),
        day(today),
    );
    let other = |random: &mut Rng, among: u32| Key::new(project, random.u32(1..=among));
    (item.item_type, item.parent) = match random.u8(..10) {
        _ if number <= 30 => (ItemType::new("Epic", Level::Epic), None),
        0 | 1 => (
            ItemType::new("Sub-task", Level::Subtask),
            Some(Key::new(project, random.u32(30..number))),
        ),
        2 => (
            ItemType::new(
                if random.bool() { "Bug" } else { "Incident" },
                Level::Standard,
            ),
            None,
        ),
        _ => (
            ItemType::new("Story", Level::Standard),
            random.bool().then(|| other(random, 30)),
        ),
    };
    item.releases
        .extend((random.u8(..8) == 0).then(|| "2.0".to_owned()));
    item.flagged = random.u8(..20) == 0;
    let mut events = Vec::new();
    // Many items stand out by one thing alone.
    let most_changes = if random.bool() { 3 } else { 16 };
    for _ in 0..random.u8(..most_changes) {
        today += random.i64(0..4);
        if today >= DAYS {
            break;
        }
        let old = item.clone();
        match random.u8(..21) {
            0 => item.flagged ^= true,
            1 => item
                .links
                .push(Link::new(Relation::BlockedBy, other(random, ITEMS))),
            2 => item.due = Some(jiff::tz::TimeZone::UTC.to_datetime(day(today + 9)).date()),
            3 => item.priority = Some(Urgency::ALL[random.usize(..5)].into()),
            4 => item.points = Some(Points::whole(random.u32(..9))),
            5 if random.bool() => item.assignee = Some(Actor::person(format!("Person {today}"))),
            5 => item.sprints.clear(),
            6..=8 if item.item_type.level == Level::Standard => {
                item.sprints.push(SprintId(today / 7))
            }
            9..=11 => item.state = State::new("Doing", Category::InProgress),
            12..=14 => item.state = State::new("Done", Category::Done),
            15 => {
                item.labels = Vec::from_iter(item.labels.is_empty().then(|| "Blocked".to_owned()))
            }
            16 => {
                item.state = State::new(
                    if random.bool() { "Blocked" } else { "Ready" },
                    Category::Proposed,
                )
            }
            17 => item.links.clear(),
            18 if item.item_type.name == "Story" => item.parent = Some(other(random, 30)),
            19 => item.state = State::new("Dropped", Category::Removed),
            _ => item.rank = Rank::nth(random.usize(..999)),
        }
        item.updated = day(today);
        let changes = Change::between(&old, &item).into_iter();
        events.extend(changes.map(|change| Event {
            at: day(today),
            actor: Actor::person("Ana"),
            change,
        }));
    }
    History { item, events }
}

fn random_project(
    key: &str,
    sprint_name: &str,
    seed: u64,
    postgres: Option<&str>,
) -> (Session, TempDir) {
    let folder = TempDir::new().unwrap();
    let variables = [
        ("SCRUMLINE_NOW", &*day(DAYS).to_string()),
        ("SCRUMLINE_DATABASE_URL", postgres.unwrap_or("")),
        ("TZ", "UTC"),
    ]
    .map(|(name, value)| (name.to_owned(), value.to_owned()));
    let workspace = Workspace::in_folder(
        folder.path(),
        Environment::new(folder.path().into(), variables).unwrap(),
    )
    .unwrap();
    let project = Project::new(key.parse().unwrap(), Origin::Local);
    let caller = Caller::logged_in(&workspace);
    let store = workspace.open_or_create_store().unwrap();
    let mut session = Session::on(store, workspace, caller, Some(project.key.clone()));
    let mut random = Rng::with_seed(seed);
    let all: Vec<FullItem> = (1..=ITEMS)
        .map(|number| random_history(&project.key, number, &mut random).into())
        .collect();
    let written = session.store.write(|tx| {
        projects::put(tx, &project)?;
        for id in 0..=SPRINTS {
            let planned = Sprint::future(SprintId(id), format!("{sprint_name} {id}"));
            let sprint = Sprint {
                state: SprintState::Closed,
                start: Some(day(id * 7)),
                end: Some(day(id * 7 + 14)),
                ..planned
            };
            sprints::put(tx, &project.key, &sprint.rewound(day(DAYS)))?;
        }
        full_items::put(tx, &all)
    });
    assert_eq!(written.unwrap().added, all.len());
    (session, folder)
}

fn call(session: &mut Session, tool: &str, arguments: Value) -> Value {
    registry::named(tool)
        .unwrap()
        .call(session, arguments)
        .unwrap()
}

fn reading_everything_changes_no_answer(postgres: Option<&str>) {
    for seed in 0..if postgres.is_some() { 2 } else { 8 } {
        let (mut session, _folder) = random_project(&format!("P{seed}"), "Sprint", seed, postgres);
        let project = session.project().unwrap();
        let calendar = session.workspace.calendar(&project);
        let rules = session.workspace.settings.blockers.clone();
        let norms = Norms {
            calendar: &calendar,
            rules: &rules,
        };
        let read = |tx: &_| {
            Ok((
                sprints::all(tx, &project.key)?,
                items::histories(tx, Selection::All(&project.key))?,
            ))
        };
        let (sprints, histories) = session.store.read(read).unwrap();
        let now = Snapshot::new(day(DAYS), sprints, histories);
        let mut check = |tool: &str, arguments: Value, expected: Value| {
            let answer = call(&mut session, tool, arguments.clone());
            for (field, value) in expected.as_object().unwrap() {
                match (answer[field].as_array(), value.as_array()) {
                    (Some(ours), Some(all)) if ours.len() == all.len() => {
                        ours.iter().zip(all).for_each(|(a, b)| {
                            assert_eq!(a, b, "seed {seed}: {tool} {arguments} {field}")
                        });
                    }
                    _ => assert_eq!(
                        &answer[field], value,
                        "seed {seed}: {tool} {arguments} {field}"
                    ),
                }
            }
        };

        for at in [DAYS, DAYS - 5, 150].map(day) {
            let then = now.clone().rewound(at);
            let forecaster = Forecaster::new(&then, &calendar);
            let forecasts: Vec<_> = then
                .running_sprints()
                .filter_map(|it| forecaster.forecast(it, at))
                .collect();
            check(
                "get_forecast",
                json!({"at": at}),
                json!({"sprints": forecasts}),
            );
            let backlog =
                Finish::of_backlog(&format!("{} backlog", project.key), None, &then, &calendar);
            check(
                "get_forecast",
                json!({"at": at, "backlog": true}),
                json!({"finish": backlog}),
            );
            check(
                "get_risks",
                json!({"at": at, "limit": ITEMS}),
                json!({"risks": insight::risks(&then, norms)}),
            );
            check(
                "get_metrics",
                json!({"at": at}),
                json!(Metrics::of(&then, norms)),
            );
            check(
                "get_changes",
                json!({"since": at, "limit": ITEMS}),
                json!(Changes::of(&now, &[], at, norms)),
            );
        }
        let is_open_story =
            |it: &&History| it.item.item_type.name == "Story" && it.item.category().is_open();
        let epic = now
            .histories()
            .filter(is_open_story)
            .find_map(|it| it.item.parent.as_ref())
            .unwrap();
        let finish = Finish::of_epic(&now.get(epic).unwrap().item, &now, &calendar);
        check(
            "get_forecast",
            json!({"epic": epic}),
            json!({"finish": finish}),
        );
        let due = calendar.date(day(DAYS + 20));
        check(
            "get_release",
            json!({"name": "2.0", "date": due}),
            json!(Readiness::of("2.0", Some(due), &now, norms)),
        );
        check(
            "run_backtest",
            json!({}),
            json!(Backtest {
                finish_dates: insight::DatesTried::all(&now, &calendar),
                ..Backtest::run(&Forecaster::new(&now, &calendar), &now.sprints, 50)
            }),
        );
        let running = now.running_sprints().last().unwrap();
        let capacity = insight::Capacity::of(Some(running), &now, &Default::default(), &calendar);
        let named = json!({"sprint": running.id_reference()});
        check("get_capacity", named.clone(), json!(capacity));
        check(
            "get_cut",
            named,
            json!(insight::Cut::of_sprint(running, &now, norms)),
        );
        let closing = now.clone().rewound(day(20 * 7 + 14));
        check(
            "get_sprint_report",
            json!({"name": "sprint 20"}),
            json!(Retrospective::of(&closing.sprints[20], &closing, norms)),
        );
    }
}

fn an_archive_changes_nothing_of_the_present(postgres: Option<&str>) {
    let (mut session, _folder) = random_project("OLD", "Sprint", 3, postgres);
    let project = session.project().unwrap().key;
    let answers = |session: &mut Session| {
        let risks = call(session, "get_risks", json!({"limit": ITEMS}));
        (risks, call(session, "get_dashboard", json!({})))
    };
    let before = answers(&mut session);
    assert_eq!(before.1["releases"][0]["name"], "2.0");

    // Enough for the planner to measure the record again.
    let archived = (1..=1_500).map(|nth| {
        let at = day(-1_000 + i64::from(nth / 10));
        let todo = State::new("To Do", Category::Proposed);
        let created = Item::new(Key::new(&project, ITEMS + nth), "Old work", todo, at);
        let mut item = created.clone();
        item.state = State::new("Done", Category::Done);
        item.releases.push(format!("1.{}", nth / 100));
        item.parent = (nth > 20).then(|| Key::new(&project, ITEMS + 1 + nth % 20));
        let changes = Change::between(&created, &item).into_iter();
        let actor = Actor::person("Ana");
        let events = changes
            .map(|change| Event {
                at,
                actor: actor.clone(),
                change,
            })
            .collect();
        FullItem::from(History { item, events })
    });
    let archived = Vec::from_iter(archived);
    session
        .store
        .write(|tx| full_items::put(tx, &archived))
        .unwrap();
    assert_eq!(answers(&mut session), before);
    let old = call(&mut session, "get_release", json!({"name": "1.3"}));
    assert_eq!(old["ready"], true, "{old}");
}

#[test]
fn the_summary_for_agents_stays_small_with_long_names() {
    let (mut session, _folder) = random_project(&"LONG".repeat(8), &"🚀".repeat(300), 1, None);
    let summary = call(&mut session, "get_delivery_metrics", json!({}));
    assert!(
        summary["sprints"][1]["reason"].is_string() && summary["overdue"]["top"][2].is_string(),
        "{summary}"
    );
    assert!(
        summary.to_string().len() <= 2_500,
        "{} bytes",
        summary.to_string().len()
    );
}
