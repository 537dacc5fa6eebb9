//! The search index that is made for very many items at once is the one that adding them singly would have made.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use scrumline_core::*;
use scrumline_store::{Store, Writer, full_items, integrity, projects, search};

use crate::Place;

scrumline_standins::on_both_databases!(
    all_are_found_and_can_be_changed,
    earlier_items_are_still_found,
    an_item_can_be_reworded_half_way,
    a_failure_leaves_search_working,
    none_may_come_after_all,
);

const MANY: u32 = 2_000;

fn project() -> ProjectKey {
    "APP".parse().unwrap()
}

fn item(number: u32, title: &str) -> FullItem {
    let at = Timestamp::UNIX_EPOCH;
    let state = State::new("To Do", Category::Proposed);
    let item = Item::new(Key::new(&project(), number), title, state, at);
    let events = Vec::new();
    FullItem {
        description: format!("Running body{number}x"),
        comments: vec![Comment {
            at,
            author: Actor::person("Ana"),
            text: format!("remark{number}x"),
        }],
        ..History { item, events }.into()
    }
}

pub fn put(tx: &Writer, numbers: RangeInclusive<u32>, title: &str) -> Result<()> {
    projects::put(tx, &Project::new(project(), Origin::Local))?;
    let items = Vec::from_iter(numbers.map(|number| item(number, title)));
    full_items::put(tx, &items).map(drop)
}

fn add_many(store: &mut Store, work: impl FnOnce(&Writer) -> Result<()>) -> Result<()> {
    store.fill(MANY as usize, work)
}

fn found(store: &mut Store, words: &str) -> Vec<u32> {
    let items = store.read(|tx| search::find(tx, &project(), words, 9));
    Vec::from_iter(items.unwrap().iter().map(|item| item.key.number()))
}

fn all_are_found_and_can_be_changed(postgres: Option<&str>) {
    let place = Place::new(postgres);
    let [mut store, mut other] = [place.open(), place.open()];
    // Each connection now remembers an empty index.
    assert!(found(&mut store, "runs").is_empty() && found(&mut other, "runs").is_empty());
    store.hold_commits();
    add_many(&mut store, |tx| put(tx, 1..=MANY, "Plain")).unwrap();
    store.write(|tx| put(tx, 7..=7, "Zeppelin")).unwrap();
    store.commit_held().unwrap();
    for store in [&mut store, &mut other] {
        assert_eq!(found(store, "runs body1999x"), [1999]);
        assert_eq!(found(store, "remark5x"), [5]);
        assert_eq!(found(store, "zeppelin"), [7]);
        assert!(found(store, "plain body7x").is_empty());
        assert_eq!(store.read(integrity::faults), Ok(Vec::new()));
    }
}

fn earlier_items_are_still_found(postgres: Option<&str>) {
    let place = Place::new(postgres);
    let store = &mut place.open();
    store.write(|tx| put(tx, 1..=2, "Draft")).unwrap();
    store.write(|tx| put(tx, 1..=2, "Early")).unwrap();
    add_many(store, |tx| put(tx, 3..=MANY, "Plain")).unwrap();
    assert_eq!(found(store, "early"), [1, 2]);
    assert_eq!(found(store, "remark2x"), [2]);
    assert_eq!(found(store, "plain body3x"), [3]);
    assert!(found(store, "draft").is_empty());
    assert_eq!(store.read(integrity::faults), Ok(Vec::new()));
}

fn an_item_can_be_reworded_half_way(postgres: Option<&str>) {
    let place = Place::new(postgres);
    let store = &mut place.open();
    let work = |tx: &Writer| {
        put(tx, 1..=100, "Secret")?;
        put(tx, 2..=200, "Plain")
    };
    add_many(store, work).unwrap();
    assert_eq!(found(store, "secret"), [1]);
    assert_eq!(found(store, "plain body200x"), [200]);
    assert_eq!(store.read(integrity::faults), Ok(Vec::new()));
}

fn a_failure_leaves_search_working(postgres: Option<&str>) {
    let place = Place::new(postgres);
    let store = &mut place.open();
    let work = |tx: &Writer| {
        put(tx, 1..=100, "Undone")?;
        "not a key".parse::<Key>().map(drop)
    };
    assert!(add_many(store, work).is_err());
    store.write(|tx| put(tx, 1..=1, "Kept")).unwrap();
    assert_eq!(found(store, "kept"), [1]);
    assert!(found(store, "undone").is_empty());
}

/// As when an import has a question to ask.
fn none_may_come_after_all(postgres: Option<&str>) {
    let place = Place::new(postgres);
    let store = &mut place.open();
    add_many(store, |_| Ok(())).unwrap();
    store.write(|tx| put(tx, 1..=1, "Kept")).unwrap();
    assert_eq!(found(store, "kept"), [1]);
}
