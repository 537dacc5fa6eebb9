//! What other users of a SQLite file meet while one fills it, or shares a transaction among reads.

use std::fs;
use std::path::Path;

use scrumline_core::{Origin, Project, Result};
use scrumline_store::{Store, Writer, integrity, projects};

use crate::Place;
use crate::adding_many::put;

fn add_project(tx: &Writer, key: &str) -> Result<()> {
    projects::put(tx, &Project::new(key.parse()?, Origin::Local))
}

fn project_keys(store: &mut Store) -> Vec<String> {
    let all = store.read(projects::all).unwrap();
    Vec::from_iter(all.iter().map(|project| project.key.to_string()))
}

fn has(place: &Place, ending: &str) -> bool {
    let name = format!("scrumline.db{ending}");
    place.folder.path().join(name).exists()
}

#[test]
fn only_an_empty_store_that_nobody_else_has_open_is_filled_without_its_log() {
    let is_logged = |place: &Place, store: &mut Store| {
        let filled = store.fill(0, |tx| put(tx, 1..=2, "Work").map(|()| has(place, "-wal")));
        assert!(has(place, "-wal") && !has(place, "-journal"));
        filled.unwrap()
    };
    let place = Place::new(None);
    let mut alone = place.open();
    assert!(!is_logged(&place, &mut alone));
    assert!(is_logged(&place, &mut alone));

    let place = Place::new(None);
    let [mut store, mut other] = [place.open(), place.open()];
    assert!(is_logged(&place, &mut store));
    assert_eq!(project_keys(&mut other), ["APP"]);
}

#[test]
fn whoever_opens_a_store_that_is_being_filled_finds_it_whole() {
    let place = Place::new(None);
    std::thread::scope(|scope| {
        let other = place.open().fill(0, |tx| {
            let other = scope.spawn(|| project_keys(&mut place.open()));
            put(tx, 1..=500, "Work").map(|()| other)
        });
        assert_eq!(other.unwrap().join().unwrap(), ["APP"]);
    });
}

/// As a power cut would leave them, with pages of an unfinished transaction in the file.
fn copy_half_filled(place: &Place, to: &Path) {
    let file = |ending: &str| format!("scrumline.db{ending}");
    let filled = place.open().fill(0, |tx| {
        put(tx, 1..=40, &"long ".repeat(60_000))?;
        for name in [file(""), file("-journal"), "scrumline.lock".to_owned()] {
            fs::copy(place.folder.path().join(&name), to.join(&name)).unwrap();
        }
        Ok(())
    });
    filled.unwrap();
    assert!(fs::metadata(to.join(file(""))).unwrap().len() > 1 << 20);
}

#[test]
fn a_store_that_was_half_filled_is_as_it_was_before() {
    let [place, cut_off] = [Place::new(None), Place::new(None)];
    place.open().write(|tx| add_project(tx, "OPS")).unwrap();
    copy_half_filled(&place, cut_off.folder.path());
    let mut store = cut_off.open();
    assert_eq!(project_keys(&mut store), ["OPS"]);
    assert_eq!(store.read(integrity::faults), Ok(Vec::new()));
    assert!(has(&cut_off, "-wal"));
}

#[test]
fn reads_that_share_a_transaction_see_one_moment_until_a_write() {
    let place = Place::new(None);
    let [mut store, mut other] = [place.open(), place.open()];
    store.begin_shared_read().unwrap();
    assert!(project_keys(&mut store).is_empty());
    other.write(|tx| add_project(tx, "APP")).unwrap();
    assert!(project_keys(&mut store).is_empty());
    store.write(|tx| add_project(tx, "OPS")).unwrap();
    assert_eq!(project_keys(&mut other), ["APP", "OPS"]);
    store.end_shared_read();

    store.begin_shared_read().unwrap();
    assert_eq!(project_keys(&mut store).len(), 2);
    other.write(|tx| add_project(tx, "PAY")).unwrap();
    store.end_shared_read();
    assert_eq!(project_keys(&mut store).len(), 3);
}

#[test]
fn the_journal_of_a_half_filled_store_is_not_played_into_a_file_that_takes_its_place() {
    let file = |place: &Place| place.folder.path().join("scrumline.db");
    for is_moved in [false, true] {
        let [backup, cut_off] = [Place::new(None), Place::new(None)];
        backup
            .open()
            .fill(0, |tx| put(tx, 1..=500, "Kept"))
            .unwrap();
        copy_half_filled(&Place::new(None), cut_off.folder.path());
        if is_moved {
            fs::rename(file(&backup), file(&cut_off)).unwrap();
        } else {
            fs::copy(file(&backup), file(&cut_off)).unwrap();
        }
        let mut store = cut_off.open();
        assert_eq!(project_keys(&mut store), ["APP"]);
        assert_eq!(store.read(integrity::faults), Ok(Vec::new()));
    }
}
