//! On random projects, a team's figures depend on its own work alone, as its board counts it.

use std::collections::BTreeSet;

use fastrand::Rng;
use scrumline_core::team::{Board, BoardId, Column, Members};
use scrumline_core::*;
use scrumline_store::{boards, full_items, projects, sprints};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{DAYS, ITEMS, SPRINTS, call, day, random_history, random_project};
use crate::Session;

scrumline_standins::on_both_databases!(
    another_teams_issues_sprints_and_boards_change_no_figure,
    columns_count_as_if_the_source_had_said_so,
);

/// Added to the ids of the other team's sprints.
const THEIRS: i64 = 1000;

fn seeds(postgres: Option<&str>) -> std::ops::Range<u64> {
    0..if postgres.is_some() { 1 } else { 4 }
}

/// Every answer about the team, without the words that name it.
fn figures(session: &mut Session) -> Vec<Value> {
    let past = day(DAYS - 40);
    let calls = [
        ("get_risks", json!({"limit": ITEMS})),
        ("get_risks", json!({"limit": ITEMS, "at": past})),
        ("get_metrics", json!({})),
        ("get_metrics", json!({"at": past})),
        ("get_changes", json!({"since": past, "limit": ITEMS})),
        ("get_forecast", json!({})),
        ("get_forecast", json!({"backlog": true})),
        ("get_release", json!({"name": "2.0"})),
        ("get_delivery_metrics", json!({})),
        ("get_sprint_report", json!({})),
        ("run_backtest", json!({})),
    ];
    let answer = |(tool, arguments)| {
        let mut answer = call(session, tool, arguments);
        // These hold the team's name.
        answer["team"] = Value::Null;
        answer["text"] = Value::Null;
        answer["chapters"] = Value::Null;
        answer["finish"]["name"] = Value::Null;
        // And this another team's.
        if let Some(Value::Array(gaps)) = answer.get_mut("unseen") {
            let others = gaps.iter_mut().filter(|gap| gap["kind"] == "other_teams");
            others.for_each(|gap| gap["note"] = Value::Null);
        }
        answer
    };
    calls.map(answer).into()
}

#[track_caller]
fn assert_same(seed: u64, ours: &[Value], expected: &[Value]) {
    for (place, (ours, expected)) in ours.iter().zip(expected).enumerate() {
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(&ours[field], value, "seed {seed}, call {place}: {field}");
        }
        assert_eq!(ours, expected, "seed {seed}, call {place}");
    }
}

fn board(id: i64, project: &ProjectKey, first_sprint: i64) -> Board {
    Board {
        id: BoardId(id),
        name: format!("Board {id}"),
        project: project.clone(),
        is_own: true,
        is_standalone: false,
        may_be_own_in: Default::default(),
        projects: [project.clone()].into(),
        members: Members::Listed,
        sprints: Some(
            (0..=SPRINTS)
                .map(|id| SprintId(first_sprint + id))
                .collect(),
        ),
        columns: Vec::new(),
        trouble: None,
    }
}

fn rewritten<T: Serialize + DeserializeOwned>(value: &T, from: &str, to: &str) -> T {
    let json = serde_json::to_string(value).unwrap();
    serde_json::from_str(&json.replace(from, to)).unwrap()
}

/// Work whose keys begin with `prefix`. Every other item is in sprints of its own, and the rest share the first team's.
fn other_teams_work(prefix: &str, random: &mut Rng) -> Vec<FullItem> {
    let stand_in = "OTHER".parse().unwrap();
    let item = |number| {
        let History { item, events } = random_history(&stand_in, number, random);
        let mut history = History {
            item: rewritten(&item, "OTHER-", prefix),
            events: rewritten(&events, "OTHER-", prefix),
        };
        // A release that both work on is meant to wait for both.
        history.item.releases.clear();
        let mut lists = vec![&mut history.item.sprints];
        for event in &mut history.events {
            if let Change::Sprints { from, to } = &mut event.change {
                lists.extend([from, to]);
            }
        }
        for sprint in lists.into_iter().flatten().filter(|_| number % 2 == 0) {
            sprint.0 += THEIRS;
        }
        history.into()
    };
    (1..=ITEMS).map(item).collect()
}

fn another_teams_issues_sprints_and_boards_change_no_figure(postgres: Option<&str>) {
    for seed in seeds(postgres) {
        let (mut session, _folder) = random_project(&format!("P{seed}"), "Sprint", seed, postgres);
        let alone = figures(&mut session);

        let project = session.project().unwrap().key;
        let far: ProjectKey = format!("FAR{seed}").parse().unwrap();
        let mut random = Rng::with_seed(seed + 100);
        let near_work = other_teams_work(&format!("{project}-1000"), &mut random);
        let far_work = other_teams_work(&format!("{far}-"), &mut random);
        let ours = BTreeSet::from_iter((1..=ITEMS).map(|number| Key::new(&project, number)));
        let written = session.store.write(|tx| {
            projects::put(tx, &Project::new(far.clone(), Origin::Local))?;
            for sprint in sprints::all(tx, &project)? {
                let id = SprintId(sprint.id.0 + THEIRS);
                sprints::put(tx, &far, &sprint)?;
                sprints::put(tx, &project, &Sprint { id, ..sprint })?;
            }
            boards::put(tx, &board(1, &project, 0))?;
            boards::set_members(tx, BoardId(1), &ours)?;
            for (id, home, work) in [(2, &project, &near_work), (3, &far, &far_work)] {
                full_items::put(tx, work)?;
                let keys = work.iter().map(|it| it.history.item.key.clone());
                boards::put(tx, &board(id, home, THEIRS))?;
                boards::set_members(tx, BoardId(id), &keys.collect())?;
            }
            Ok(())
        });
        written.unwrap();

        session.team = Some("Board 1".to_owned());
        let mut among_others = figures(&mut session);
        // Incidents outside a release are listed whoever has them.
        among_others[7]["emergencies_elsewhere"] = alone[7]["emergencies_elsewhere"].clone();
        assert_same(seed, &among_others, &alone);
        session.team = Some("Board 2".to_owned());
        let theirs = call(&mut session, "get_risks", json!({"limit": 1}));
        let key: Key = serde_json::from_value(theirs["risks"][0]["key"].clone()).unwrap();
        assert!(!ours.contains(&key));
    }
}

fn columns_count_as_if_the_source_had_said_so(postgres: Option<&str>) {
    let column = |states: &[&str]| Column {
        name: "A column".to_owned(),
        states: states.iter().map(ToString::to_string).collect(),
        least: None,
        most: None,
    };
    let recategorised = |history: History| {
        let mut history = (history.item, history.events);
        for (state, from, to) in [
            ("Ready", "proposed", "done"),
            ("Done", "done", "in_progress"),
        ] {
            let [from, to] = [from, to].map(|it| format!(r#""{state}","category":"{it}""#));
            history = rewritten(&history, &from, &to);
        }
        let (item, events) = history;
        FullItem::from(History { item, events })
    };
    for seed in seeds(postgres) {
        let [counted, said]: [ProjectKey; 2] =
            ["COUNTED", "SAID"].map(|name| format!("{name}{seed}").parse().unwrap());
        let (mut session, _folder) = random_project(counted.as_str(), "Sprint", seed, postgres);
        let mut random = Rng::with_seed(seed);
        let same_work = (1..=ITEMS).map(|number| random_history(&said, number, &mut random));
        let same_work = Vec::from_iter(same_work.map(recategorised));
        let written = session.store.write(|tx| {
            projects::put(tx, &Project::new(said.clone(), Origin::Local))?;
            for sprint in sprints::all(tx, &counted)? {
                sprints::put(tx, &said, &sprint)?;
            }
            full_items::put(tx, &same_work)?;
            let board = Board {
                members: Members::WholeProject,
                columns: vec![column(&["To Do", "Doing", "Done"]), column(&["Ready"])],
                ..board(1, &counted, 0)
            };
            boards::put(tx, &board)
        });
        written.unwrap();

        let by_columns = rewritten(&figures(&mut session), "COUNTED", "SAID");
        session.project = Some(said);
        assert_same(seed, &by_columns, &figures(&mut session));
    }
}
