use jiff::Timestamp;
use scrumline_core::transfer::Written;
use scrumline_core::{
    Actor, Category, Change, Code, Comment, Error, Event, FullItem, History, Item, Key, Link,
    Origin, Points, Priority, Project, ProjectKey, Relation, SprintId, State,
};
use scrumline_store::items::{self, Selection};
use scrumline_store::{full_items, projects, search};

use crate::Place;

scrumline_standins::on_both_databases!(
    a_full_item_comes_back_whole,
    putting_again_replaces_what_differs,
    a_sprint_remembers_items_that_left_it,
    search_finds_a_projects_own_among_thousands_of_others_hits,
    search_finds_what_is_no_word_of_the_index,
    a_failed_write_changes_nothing,
    a_new_store_can_be_opened_by_many_at_once,
);

fn pay() -> ProjectKey {
    "PAY".parse().unwrap()
}

fn hour(n: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000 + n * 3600).unwrap()
}

fn event(at: i64, change: Change) -> Event {
    Event {
        at: hour(at),
        actor: Actor::agent("builder"),
        change,
    }
}

fn full_item(number: u32) -> FullItem {
    let item = Item {
        priority: Some(Priority::named("Critical")),
        points: Some(Points::try_from(0.5).unwrap()),
        assignee: Some(Actor::person("Zoë")),
        parent: Some(Key::new(&pay(), 900)),
        labels: vec!["a, b".into()],
        due: Some(jiff::civil::date(2027, 2, 1)),
        sprints: vec![SprintId(2)],
        links: vec![Link::new(Relation::BlockedBy, Key::new(&pay(), 901))],
        flagged: true,
        ..Item::new(
            Key::new(&pay(), number),
            "'); DROP TABLE items; -- $1",
            State::new("Doing", Category::InProgress),
            hour(0),
        )
    };
    let events = vec![
        event(0, Change::Created),
        event(
            1,
            Change::Sprints {
                from: vec![SprintId(1)],
                to: vec![SprintId(2)],
            },
        ),
    ];
    FullItem {
        history: History { item, events },
        source_id: Some(format!("1000{number}")),
        description: "Line one\n\t🎉".into(),
        comments: vec![Comment {
            at: hour(2),
            author: Actor::person("Zoë"),
            text: "First".into(),
        }],
    }
}

fn a_full_item_comes_back_whole(postgres: Option<&str>) {
    let place = Place::new(postgres);
    let many: Vec<_> = (1..=600).map(full_item).collect();
    place.open().write(|tx| full_items::put(tx, &many)).unwrap();
    assert_eq!(
        place
            .open()
            .read(|tx| full_items::load(tx, Selection::All(&pay())))
            .unwrap(),
        many
    );
}

fn putting_again_replaces_what_differs(postgres: Option<&str>) {
    let place = Place::new(postgres);
    let mut store = place.open();
    store
        .write(|tx| full_items::put(tx, &[full_item(1), full_item(2)]))
        .unwrap();

    let mut changed = full_item(1);
    changed.description.clear();
    changed.comments[0].text = "Edited".into();
    changed.history.events[1] = event(3, Change::Ranked);
    changed.history.item.state = State::new("Done", Category::Done);
    let all = [changed, full_item(2), full_item(3)];
    assert_eq!(
        store.write(|tx| full_items::put(tx, &all)).unwrap(),
        Written {
            added: 1,
            updated: 1,
            unchanged: 1
        }
    );
    assert_eq!(
        store
            .read(|tx| full_items::load(tx, Selection::All(&pay())))
            .unwrap(),
        all
    );
    assert_eq!(
        store
            .read(|tx| items::load(tx, Selection::Open(&pay())))
            .unwrap()
            .len(),
        2
    );
}

fn a_sprint_remembers_items_that_left_it(postgres: Option<&str>) {
    let place = Place::new(postgres);
    let mut store = place.open();
    store
        .write(|tx| full_items::put(tx, &[full_item(1)]))
        .unwrap();
    let mut members = |sprint| {
        store
            .read(|tx| items::histories(tx, Selection::EverInSprints(&pay(), &[SprintId(sprint)])))
            .unwrap()
    };
    assert_eq!(members(1), [full_item(1).history]);
    assert_eq!(members(3), []);
}

fn search_finds_a_projects_own_among_thousands_of_others_hits(postgres: Option<&str>) {
    let titled = |key: String, title: &str| -> FullItem {
        let item = Item::new(
            key.parse().unwrap(),
            title,
            State::new("To Do", Category::Proposed),
            hour(0),
        );
        History {
            item,
            events: Vec::new(),
        }
        .into()
    };
    let mut all = vec![
        titled("PAY-1".into(), "Refund"),
        titled("PAY-2".into(), "Ledger"),
    ];
    all.extend((1..=2_100).map(|number| titled(format!("WEB-{number}"), "Refund")));
    for place in [1, 2] {
        all[place].comments.push(Comment {
            at: hour(1),
            author: Actor::person("Zoë"),
            text: "A refund".into(),
        });
    }
    let place = Place::new(postgres);
    let found = place
        .open()
        .write(|tx| full_items::put(tx, &all).and_then(|_| search::find(tx, &pay(), "refund", 20)));
    assert_eq!(
        Vec::from_iter(found.unwrap().iter().map(|item| item.key.as_str())),
        ["PAY-1", "PAY-2"]
    );
}

fn search_finds_what_is_no_word_of_the_index(postgres: Option<&str>) {
    let sentence = "支払い画面でエラーが発生する";
    let mut all = [1, 2, 3, 4].map(full_item);
    all[0].history.item.title = sentence.into();
    all[1].description = sentence.into();
    all[2].comments[0].text = sentence.into();
    all[3].history.item.title = "Running payments can’t stop".into();
    let place = Place::new(postgres);
    let mut store = place.open();
    store.write(|tx| full_items::put(tx, &all)).unwrap();
    let mut numbers = |words| {
        let found = store.read(|tx| search::find(tx, &pay(), words, 9)).unwrap();
        Vec::from_iter(found.iter().map(|item| item.key.number()))
    };
    assert_eq!(numbers("エラー"), [1, 2, 3]);
    assert_eq!(numbers("RUNNI"), [4]);
    assert_eq!(numbers("can't"), [4]);
    assert!(numbers("runway").is_empty());
}

fn a_failed_write_changes_nothing(postgres: Option<&str>) {
    let place = Place::new(postgres);
    let mut store = place.open();
    let outcome: Result<(), _> = store.write(|tx| {
        projects::put(tx, &Project::new(pay(), Origin::Local))?;
        Err(Error::refused(Code::NotConfirmed, "Changed my mind"))
    });
    assert_eq!(outcome.unwrap_err().code, Code::NotConfirmed);
    assert_eq!(store.read(projects::all).unwrap(), []);
}

fn a_new_store_can_be_opened_by_many_at_once(postgres: Option<&str>) {
    let place = &Place::new(postgres);
    std::thread::scope(|scope| {
        for number in 1..=12 {
            scope.spawn(move || {
                place
                    .open()
                    .write(|tx| full_items::put(tx, &[full_item(number)]))
                    .unwrap()
            });
        }
    });
    assert_eq!(
        place
            .open()
            .read(|tx| items::load(tx, Selection::All(&pay())))
            .unwrap()
            .len(),
        12
    );
}
