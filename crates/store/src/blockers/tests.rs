use fastrand::Rng;
use jiff::Timestamp;
use scrumline_core::{
    Category, FullItem, History, Item, Key, Link, Relation, Result, State, Visibility, waiting,
};

use crate::db::params;
use crate::items::{self, Selection};
use crate::{Store, Writer, full_items, migrate};

scrumline_standins::on_both_databases!(the_stored_count_follows_the_rule);

/// Of each of two projects. The higher ones are stored only at the end.
const NUMBERS: u32 = 8;
const STORED: u32 = 6;

fn key(random: &mut Rng, highest: u32) -> Key {
    let project = ["APP", "OPS"][random.usize(..2)].parse().unwrap();
    Key::new(&project, random.u32(1..=highest))
}

fn state(random: &mut Rng) -> State {
    let category = [
        Category::Proposed,
        Category::InProgress,
        Category::Done,
        Category::Removed,
    ][random.usize(..4)];
    State::new(category.as_str(), category)
}

/// Changes one thing, so that no other change can hide a recount that was missed.
fn change(item: &mut Item, random: &mut Rng) {
    match random.u8(..8) {
        0 | 1 => item.state = state(random),
        2 => {
            item.visibility = [
                Visibility::Visible,
                Visibility::Restricted,
                Visibility::Gone,
            ][random.usize(..3)]
        }
        3 => drop(item.links.pop()),
        4 if !item.links.is_empty() => item.links[0].state = random.bool().then(|| state(random)),
        _ => item.links.push(Link {
            relation: ["is blocked by", "is blocked by", "blocks", "depends on"][random.usize(..4)]
                .to_owned()
                .into(),
            key: key(random, NUMBERS),
            state: (random.u8(..3) == 0).then(|| state(random)),
        }),
    }
}

/// Returns how many waits there are in all.
fn check(tx: &Writer, when: &str) -> Result<usize> {
    let find = |keys: &[Key]| items::load(tx, Selection::Keys(keys));
    let mut waits = 0;
    for (id, item) in items::select(tx, "TRUE", &[])? {
        let by_rule = waiting::own(&item, &[Relation::BlockedBy], &find)?.len();
        let stored = tx.number(
            "SELECT open_blockers FROM items WHERE id = $1",
            &params![id],
        )?;
        assert_eq!(stored as usize, by_rule, "{when}: {item:?}");
        waits += by_rule;
    }
    Ok(waits)
}

fn the_stored_count_follows_the_rule(postgres: Option<&str>) {
    let folder = tempfile::tempdir().unwrap();
    let store = postgres.map_or_else(
        || Store::open(&folder.path().join("db")),
        |url| Store::connect(&url.into()),
    );
    let mut random = Rng::with_seed(1);
    let outcome = store.unwrap().write(|tx| {
        for step in 0..300 {
            let key = key(&mut random, STORED);
            let new = Item::new(key.clone(), "Work", state(&mut random), Timestamp::UNIX_EPOCH);
            let mut item = items::get(tx, &key)?.unwrap_or(new);
            change(&mut item, &mut random);
            full_items::put(tx, &[FullItem::from(History { item, events: Vec::new() })])?;
            check(tx, &format!("step {step}"))?;
        }

        // Several at once, which earlier items wait on, and which wait on each other.
        for number in STORED + 1..=NUMBERS {
            let together = ["APP", "OPS"].map(|project| {
                let key = Key::new(&project.parse().unwrap(), number);
                let mut item = Item::new(key, "Work", state(&mut random), Timestamp::UNIX_EPOCH);
                (0..20).for_each(|_| change(&mut item, &mut random));
                FullItem::from(History { item, events: Vec::new() })
            });
            full_items::put(tx, &together)?;
            check(tx, &format!("after adding number {number}"))?;
        }

        // As version 0.2.0 stored it: a row for every such link, and a count of the unfinished items that it held.
        tx.run_script("DELETE FROM blockers")?;
        for (id, item) in items::select(tx, "TRUE", &[])? {
            for blocker in item.blockers() {
                let sql = "INSERT INTO blockers (item_id, blocker) VALUES ($1, $2) ON CONFLICT DO NOTHING";
                tx.execute(sql, &params![id, blocker])?;
            }
        }
        tx.run_script(
            "UPDATE items SET open_blockers = (SELECT COUNT(*) FROM blockers JOIN items AS other ON other.key = blocker
                 WHERE item_id = items.id AND other.finished_at IS NULL)",
        )?;
        migrate::run(tx)?;
        check(tx, "after migrating")
    });
    assert!(outcome.unwrap() > 0, "nothing was ever blocked");
}
