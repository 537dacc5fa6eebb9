//! However a count is found, it is the length of its list.

use fastrand::Rng;
use jiff::Timestamp;
use scrumline_core::*;
use scrumline_store::items::{self, Window};
use scrumline_store::{Writer, full_items, sprints};

use crate::Place;

scrumline_standins::on_both_databases!(a_count_is_the_length_of_its_list);

const STAGES: [Stage; 4] = [
    Stage::Proposed,
    Stage::InProgress,
    Stage::Done,
    Stage::Removed,
];

fn random_item(project: &ProjectKey, number: u32, random: &mut Rng) -> FullItem {
    let name = ["Open", "state", "{\"Zz\";"][random.usize(..3)];
    let state = State::new(name, STAGES[random.usize(..4)].into());
    let key = Key::new(project, number);
    let mut item = Item::new(key, "Work", state, Timestamp::UNIX_EPOCH);
    item.sprints = (1..=3).filter(|_| random.bool()).map(SprintId).collect();
    item.flagged = random.bool();
    if random.u8(..5) == 0 {
        item.visibility = Visibility::Gone;
    }
    let events = Vec::new();
    History { item, events }.into()
}

fn random_query(random: &mut Rng) -> ItemQuery {
    let sprints = [
        SprintChoice::Any,
        SprintChoice::Unplanned,
        SprintChoice::Id(SprintId(2)),
    ];
    ItemQuery {
        all: random.bool(),
        open: random.u8(..4) == 0,
        flagged: random.u8(..6) == 0,
        progress: STAGES.get(random.usize(..8)).copied(),
        sprint: sprints.get(random.usize(..4)).cloned(),
        ..ItemQuery::default()
    }
}

/// Stores the items afresh, with so many of their three sprints closed.
fn check(tx: &Writer, closed: i64, random: &mut Rng) -> Result<usize> {
    let projects: [ProjectKey; 2] = ["APP".parse()?, "OPS".parse()?];
    for project in &projects {
        let all = Vec::from_iter((1..=40).map(|number| random_item(project, number, random)));
        full_items::put(tx, &all)?;
        for id in 1..=3 {
            let mut sprint = Sprint::future(SprintId(id), format!("Sprint {id}"));
            if id <= closed {
                sprint.state = SprintState::Closed;
            }
            sprints::put(tx, project, &sprint)?;
        }
    }
    let mut found = 0;
    for _ in 0..60 {
        let query = random_query(random);
        let list = items::matching(tx, &projects[0], &query, Window::first(99))?;
        let count = items::count(tx, &projects[0], &query)?;
        assert_eq!(count, list.len(), "{query:?}");
        let few = items::count_up_to(tx, &projects[0], &query, 3)?;
        assert_eq!(few, count.min(3), "{query:?}");
        found += count;
    }
    Ok(found)
}

fn a_count_is_the_length_of_its_list(postgres: Option<&str>) {
    let place = Place::new(postgres);
    let mut store = place.open();
    let mut random = Rng::with_seed(1);
    for closed in 0..=3 {
        let found = store.write(|tx| check(tx, closed, &mut random));
        assert!(found.unwrap() > 0);
    }
}
