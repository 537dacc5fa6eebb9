//! Answers that must not change when the backlog or the runner's history is long.

use jiff::{Timestamp, ToSpan};
use scrumline_core::runs::{Backlog, Phase, Run, Stage, Story, StoryCard, StoryOrigin, Week};
use scrumline_core::{
    Actor, Category, FullItem, History, Item, Key, Link, Points, Project, Relation, SprintState,
    State,
};
use scrumline_store::{documents, full_items, projects};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::readiness::Readiness;
use super::stored;
use crate::{Caller, Environment, Session, Workspace, registry};

scrumline_standins::on_both_databases!(
    a_draft_sees_the_whole_backlog,
    a_sprint_is_found_however_many_came_after_it,
    ones_turn_is_found_behind_any_number_of_others
);

fn key(number: u32) -> Key {
    Key::new(&"APP".parse().unwrap(), number)
}

fn hour(number: u32) -> Timestamp {
    Timestamp::UNIX_EPOCH + i64::from(number).hours()
}

/// `count` items of one point, ranked by number.
fn backlog(
    postgres: Option<&str>,
    count: u32,
    edit: impl Fn(u32, &mut Item),
) -> (Session, Project, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let settings = "project = 'APP'\nrepositories.app = { url = 'app.git', check = ['true'] }";
    std::fs::write(folder.path().join("scrumline.toml"), settings).unwrap();
    let variables = postgres.map(|url| ("SCRUMLINE_DATABASE_URL".to_owned(), url.to_owned()));
    let workspace =
        Workspace::find_or_new(Environment::new(folder.path().to_owned(), variables).unwrap())
            .unwrap();
    crate::setup::init::run(workspace.clone(), "APP".parse().unwrap()).unwrap();
    let mut session =
        Session::open(workspace.clone(), Caller::logged_in(&workspace), None).unwrap();
    let project = session.project().unwrap();
    let item = |number| {
        let state = State {
            name: "To Do".to_owned(),
            category: Category::Proposed,
        };
        let mut item = Item {
            points: Some(Points::whole(1)),
            ..Item::new(key(number), "Work", state, hour(0))
        };
        edit(number, &mut item);
        FullItem::from(History {
            item,
            events: Vec::new(),
        })
    };
    let items = Vec::from_iter((1..=count).map(item));
    session
        .store
        .write(|tx| projects::put(tx, &project).and_then(|()| full_items::put(tx, &items)))
        .unwrap();
    (session, project, folder)
}

/// A sprint of one story, which wrapped at the hour `number`.
fn wrapped(team: &str, number: u32, story: u32, points: u32, stage: Stage) -> Run {
    let story = Story {
        points: Points::whole(points),
        repository: "app".to_owned(),
        ..Story::blank(key(story))
    };
    let start = hour(number - 1);
    let end = hour(number);
    let card = StoryCard {
        taken: true,
        stage,
        ..StoryCard::new(
            story.clone(),
            "Work".to_owned(),
            StoryOrigin::Committed,
            start,
        )
    };
    let name = format!("s{number}");
    let team = team.to_owned();
    let goal = String::new();
    let backlog = Backlog {
        name,
        team,
        goal,
        start,
        end,
        stories: vec![story],
        overflow: Vec::new(),
    };
    Run {
        phase: Phase::Wrapped,
        started: Some(start),
        wrapped: Some(end),
        cards: vec![card],
        ..Run::new(backlog, start)
    }
}

fn call(session: &mut Session, tool: &str, arguments: Value) -> Value {
    registry::named(tool)
        .unwrap()
        .call(session, arguments)
        .unwrap()
}

fn a_draft_sees_the_whole_backlog(postgres: Option<&str>) {
    let (mut session, project, _folder) = backlog(postgres, 1200, |number, item| match number {
        // A chain that hangs on a flagged item.
        1..600 => item.links.push(Link {
            relation: Relation::BlockedBy,
            key: key(number + 1),
            state: None,
        }),
        600 => item.flagged = true,
        601 => item.links.push(Link {
            relation: Relation::BlockedBy,
            key: key(603),
            state: None,
        }),
        602 => item.points = None,
        1100 => item.parent = Some(key(1150)),
        _ => {}
    });
    let spilled = wrapped("team", 1, 1200, 1, Stage::Ready);
    session
        .store
        .write(|tx| documents::put(tx, &project.key, &spilled))
        .unwrap();
    let week = Week {
        goals: vec!["Finish app-1150".to_owned()],
        ..Week::default()
    };
    let drafted = session.read(|tx, workspace| {
        let readiness = Readiness {
            tx,
            workspace,
            project: &project.key,
            team: "team",
        };
        let candidates = readiness.candidates(&week)?;
        readiness.fill(
            &Vec::from_iter(candidates.iter().filter(|it| it.is_sized())),
            &week,
            Points::whole(5),
            hour(2),
            1,
        )
    });
    let numbers = Vec::from_iter(
        drafted.unwrap()[0]
            .stories
            .iter()
            .map(|story| story.key.number()),
    );
    assert_eq!(numbers, [1200, 1100, 603, 601, 604]);
}

fn a_sprint_is_found_however_many_came_after_it(postgres: Option<&str>) {
    let (mut session, project, _folder) = backlog(postgres, 2, |_, _| {});
    let blue = (1..=60).map(|number| Run {
        paused: number > 30,
        ..wrapped("blue", number + 1, 1, number, Stage::Done)
    });
    let all = Vec::from_iter(blue.chain([wrapped("red", 1, 2, 1, Stage::Ready)]));
    let stored = session.change(|editor| {
        let sprint = editor.create_sprint(&project, None, "s1")?;
        editor.update(&key(2), |draft| {
            editor.schedule_with_parts(draft, Some(sprint.id))
        })?;
        editor.put_sprint(
            &project.key,
            scrumline_core::Sprint {
                state: SprintState::Closed,
                ..sprint
            },
        )?;
        all.iter()
            .try_for_each(|run| documents::put(editor.tx, &project.key, run))
    });
    stored.unwrap();
    let mut velocity =
        |name| call(&mut session, "get_run_report", json!({ "name": name }))["velocity"].as_f64();
    assert_eq!([velocity("s6"), velocity("s61")], [Some(3.0), Some(28.0)]);
    let after_a_fix = session
        .store
        .read(|tx| stored::since(tx, &project.key, "blue", hour(4), 3))
        .unwrap();
    assert_eq!(
        Vec::from_iter(after_a_fix.iter().map(Run::name)),
        ["s5", "s6", "s7"]
    );
    assert_eq!(
        call(
            &mut session,
            "rule",
            json!({ "key": "APP-2", "verdict": "drop" })
        )["team"],
        "red"
    );
}

fn ones_turn_is_found_behind_any_number_of_others(postgres: Option<&str>) {
    let (mut session, _, _folder) = backlog(postgres, 101, |number, item| {
        item.assignee = Some(Actor::agent(if number == 100 { "other" } else { "dev" }));
        (item.flagged, item.updated) = (number <= 50, hour(200 - number));
        if (51..=100).contains(&number) {
            item.state = State {
                name: "In Review".to_owned(),
                category: Category::InProgress,
            };
        }
    });
    session.caller.actor = Actor::agent("dev");
    let ready = call(&mut session, "find_work_to_pick_up", json!({}));
    assert_eq!(
        [&ready["yours"], &ready["to_review"]],
        [&json!(["APP-101"]), &json!(["APP-100"])]
    );
}
