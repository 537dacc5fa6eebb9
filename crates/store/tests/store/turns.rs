//! Writers on PostgreSQL: who waits for whom, and what a failure leaves.

use std::sync::mpsc;

use jiff::Timestamp;
use scrumline_core::{
    Actor, Category, Change, Event, FullItem, History, Item, Key, ProjectKey, Result, State,
};
use scrumline_standins::database::PostgresSchema;
use scrumline_store::{Store, Writer, full_items, items, leases, receipts, recent_events};

use crate::Place;

const NOW: Timestamp = Timestamp::UNIX_EPOCH;

fn key(text: &str) -> Key {
    text.parse().unwrap()
}

fn project(text: &str) -> ProjectKey {
    text.parse().unwrap()
}

fn add(tx: &Writer, name: &str) -> Result<()> {
    let state = State {
        name: "To Do".to_owned(),
        category: Category::Proposed,
    };
    let history = History {
        item: Item::new(key(name), "Work", state, NOW),
        events: vec![Event {
            at: NOW,
            actor: Actor::person("ana"),
            change: Change::Created,
        }],
    };
    full_items::put(tx, &[FullItem::from(history)]).map(drop)
}

fn has(store: &mut Store, name: &str) -> bool {
    store
        .read(|tx| items::get(tx, &key(name)))
        .unwrap()
        .is_some()
}

#[test]
#[ignore = "needs PostgreSQL"]
fn another_projects_writer_goes_past_and_events_are_in_the_order_of_commits() {
    let schema = PostgresSchema::create();
    let place = Place::new(Some(schema.url()));
    let mut first = place.open();
    let mut second = place.open();
    let mark = first.write(recent_events::mark).unwrap();

    let slow = first.write_in(&project("APP"), |tx| {
        items::get(tx, &key("APP-1"))?;
        // Behind one lock, this would wait for the transaction that it is in.
        second.write_in(&project("WEB"), |tx| add(tx, "WEB-1"))?;
        add(tx, "APP-1")
    });
    slow.unwrap();

    let events = first.read(|tx| recent_events::since(tx, mark)).unwrap();
    let order = Vec::from_iter(events.iter().map(|(key, _)| key.as_str()));
    assert_eq!(order, ["WEB-1", "APP-1"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_writer_of_the_same_project_or_of_the_whole_store_waits() {
    let schema = PostgresSchema::create();
    let place = Place::new(Some(schema.url()));
    let mut first = place.open();
    let mut rivals = [place.open(), place.open()];
    let [same, whole] = &mut rivals;
    let sees_it = |tx: &Writer| Ok(items::get(tx, &key("APP-1"))?.is_some());
    let (tell_same, same_may_start) = mpsc::channel();
    let (tell_whole, whole_may_start) = mpsc::channel();

    std::thread::scope(|scope| {
        let same = scope.spawn(move || {
            same_may_start
                .recv()
                .map(|()| same.write_in(&project("APP"), sees_it))
        });
        let whole = scope.spawn(move || whole_may_start.recv().map(|()| whole.write(sees_it)));
        let written = first.write_in(&project("APP"), |tx| {
            tell_same.send(()).unwrap();
            tell_whole.send(()).unwrap();
            // Time enough for a rival that did not wait to look, and find nothing.
            std::thread::sleep(std::time::Duration::from_millis(200));
            add(tx, "APP-1")
        });
        written.unwrap();
        assert_eq!(
            [same, whole].map(|rival| rival.join().unwrap().unwrap()),
            [Ok(true), Ok(true)]
        );
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn work_that_reaches_beyond_its_project_is_undone_and_run_again() {
    let schema = PostgresSchema::create();
    let mut store = Place::new(Some(schema.url())).open();
    type Step = fn(&Writer) -> Result<()>;
    let steps: [(Step, usize); 5] = [
        (|tx| items::get(tx, &key("APP-9")).map(drop), 1),
        (|tx| items::get(tx, &key("WEB-9")).map(drop), 2),
        (|tx| add(tx, "WEB-1"), 2),
        (|tx| leases::release(tx, "main", "runner"), 2),
        // Passing over the error does not help.
        (|tx| items::get(tx, &key("WEB-9")).map(drop).or(Ok(())), 2),
    ];
    for is_held in [false, true] {
        for (number, (step, expected)) in steps.into_iter().enumerate() {
            if is_held {
                store.hold_commits();
            }
            let request = format!("{is_held} {number}");
            let mut runs = 0;
            let written = store.write_in(&project("APP"), |tx| {
                runs += 1;
                // This would fail on a second run, if the first had left anything.
                receipts::add(tx, &request, None, NOW)?;
                receipts::get(tx, &request)?;
                step(tx)
            });
            written.and_then(|()| store.commit_held()).unwrap();
            assert_eq!(runs, expected, "{request}");
            assert!(
                store
                    .read(|tx| receipts::get(tx, &request))
                    .unwrap()
                    .is_some()
            );
        }
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_write_that_fails_unheard_names_its_cause_and_nothing_is_kept() {
    let schema = PostgresSchema::create();
    let mut store = Place::new(Some(schema.url())).open();
    let take = |tx: &Writer| receipts::add(tx, "taken", None, NOW);
    store.write(take).unwrap();

    let last = store.write(|tx| add(tx, "APP-1").and_then(|()| take(tx)));
    let passed_over = store.write(|tx| {
        add(tx, "APP-2")?;
        tx.attempt(|| take(tx))?;
        // The failure shows here, in a savepoint other than its own.
        let _ = tx.attempt(|| receipts::get(tx, "other"));
        Ok(())
    });
    let undone_by_a_later_part = store.write(|tx| {
        add(tx, "APP-2")?;
        tx.attempt(|| take(tx))?;
        let _ = tx.attempt(|| "not a key".parse::<Key>());
        Ok(())
    });
    let rehearsed = store.rehearse(take);
    for outcome in [last, passed_over, undone_by_a_later_part, rehearsed] {
        let message = outcome.unwrap_err().message;
        assert!(message.contains("receipts_pkey"), "{message}");
    }
    assert!(!has(&mut store, "APP-1") && !has(&mut store, "APP-2"));

    store.write(|tx| add(tx, "APP-3")).unwrap();
    assert!(has(&mut store, "APP-3"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn what_a_writer_has_at_hand_follows_its_own_writes_and_their_undoing() {
    let schema = PostgresSchema::create();
    let mut store = Place::new(Some(schema.url())).open();
    store.write(|tx| add(tx, "APP-1")).unwrap();
    let item = key("APP-1");
    let checked = store.write(|tx| {
        let title = || items::get(tx, &item).map(|found| found.unwrap().title);
        let retitled = |title: &str| -> Result<FullItem> {
            full_items::keep_at_hand(tx, std::slice::from_ref(&item), |_| Ok(()))?;
            let mut new = full_items::get(tx, &item)?.unwrap();
            title.clone_into(&mut new.history.item.title);
            Ok(new)
        };
        let update = |title| {
            let new = retitled(title)?;
            full_items::update(tx, &full_items::get(tx, &item)?.unwrap(), &new)
        };

        update("Updated")?;
        assert_eq!(title()?, "Updated");
        let refused = tx.attempt(|| update("Undone").and_then(|()| "not a key".parse::<Key>()));
        assert!(refused.is_err());
        assert_eq!(title()?, "Updated");
        full_items::put(tx, &[retitled("Put")?])?;
        assert_eq!(title()?, "Put");
        Ok(())
    });
    checked.unwrap();
}
