mod evidence;

use jiff::Timestamp;
use proptest::prelude::*;

use super::request::keys_in;
use super::*;
use crate::{Actor, Category, Change, Event, History, Item, State};

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

fn news(number: u32, title: &str, status: Status, second: i64) -> PullRequest {
    let merge = Merge {
        at: at(second),
        title: title.to_owned(),
        into_default_branch: true,
    };
    PullRequest {
        id: number.to_string(),
        name: format!("team/app#{number}"),
        url: String::new(),
        title: title.to_owned(),
        branch: "work".to_owned(),
        status,
        updated: at(second),
        occasion: Occasion::Other,
        merge: (status == Status::Merged).then_some(merge),
        trail: Trail::default(),
    }
}

fn moved(history: &mut History, category: Category, actor: Actor, second: i64) {
    let to = State::new(category.as_str(), category);
    let from = std::mem::replace(&mut history.item.state, to.clone());
    history.events.push(Event {
        at: at(second),
        actor,
        change: Change::State { from, to },
    });
}

fn started() -> History {
    let item = Item::new(
        "APP-1".parse().unwrap(),
        "Work",
        State::new("Doing", Category::InProgress),
        at(0),
    );
    History {
        item,
        events: Vec::new(),
    }
}

/// Whether APP-1 is done after hearing all this, in this order.
fn is_done_after(mut history: History, all: &[PullRequest]) -> bool {
    let mut known = std::collections::BTreeMap::<String, PullRequest>::new();
    for news in all {
        let request = known
            .remove(&news.id)
            .map_or(news.clone(), |old| old.with(news.clone()));
        known.insert(news.id.clone(), request);
        let names_it = |it: &&PullRequest| {
            it.keys(&[history.item.key.project()])
                .contains(&history.item.key)
        };
        let linked: Vec<_> = known.values().filter(names_it).cloned().collect();
        match ruling(&history, &linked) {
            Some(Ruling::Close(_)) => moved(&mut history, Category::Done, Actor::system(), 1000),
            Some(Ruling::Restore(..)) => {
                moved(&mut history, Category::InProgress, Actor::system(), 1000)
            }
            None => {}
        }
    }
    history.item.category() == Category::Done
}

#[test]
fn keys_are_found_whole_and_in_any_case() {
    let projects = ["APP".parse().unwrap(), "MY_OPS".parse().unwrap()];
    let found = |text| crate::text::list(keys_in(text, &projects));
    assert_eq!(found("feature/app-12-refunds"), "APP-12");
    assert_eq!(
        found("[APP-1][App-2] fix_app-3_now, 修正APP-4. my_ops-5"),
        "APP-1, APP-2, APP-3, APP-4, MY_OPS-5"
    );
    assert_eq!(
        found("WEBAPP-1 APP-2b APP- app-1.2 UTF-8 APP-007 APP-99999999999"),
        ""
    );
}

#[test]
fn a_reopening_stands_until_new_work_is_merged() {
    let mut history = started();
    moved(&mut history, Category::Done, Actor::system(), 20);
    moved(&mut history, Category::InProgress, Actor::person("ana"), 30);
    let first = news(1, "APP-1", Status::Merged, 10);
    assert!(!is_done_after(
        history.clone(),
        &[first.clone(), news(2, "APP-1", Status::Closed, 40)]
    ));
    assert!(is_done_after(
        history,
        &[first, news(2, "APP-1", Status::Merged, 40)]
    ));
}

#[test]
fn a_revert_closes_nothing() {
    for title in [
        "Revert \"APP-1 Refunds\"",
        "revert: APP-1",
        "[Revert] APP-1",
    ] {
        let story = [
            news(2, title, Status::Open, 20),
            news(1, "APP-1", Status::Merged, 10),
        ];
        assert!(
            !is_done_after(
                started(),
                &[&story[..], &[news(2, title, Status::Merged, 30)]].concat()
            ),
            "{title}"
        );
    }
    assert!(is_done_after(
        started(),
        &[news(1, "APP-1 Revert to the old rates", Status::Merged, 10)]
    ));
}

fn stories() -> impl Strategy<Value = (Vec<PullRequest>, bool)> {
    use Status::{Closed, Merged, Open};
    let first = || vec![news(1, "APP-1", Open, 1), news(1, "APP-1", Merged, 10)];
    let and = |more: &[PullRequest]| [&first(), more].concat();
    let mut into_release = news(1, "APP-1", Merged, 10);
    into_release.merge.as_mut().unwrap().into_default_branch = false;
    let retitled = PullRequest {
        merge: None,
        ..news(1, "APP-1", Merged, 20)
    };
    let stories = vec![
        (first(), true),
        (and(&[news(2, "APP-1", Open, 5)]), false),
        (
            and(&[news(2, "APP-1", Open, 5), news(2, "APP-1", Closed, 15)]),
            true,
        ),
        (
            and(&[news(2, "APP-1", Open, 5), news(2, "APP-2", Open, 15)]),
            true,
        ),
        (and(&[news(1, "APP-1", Open, 10)]), true),
        (
            vec![news(1, "APP-1", Open, 1), news(1, "APP-1", Closed, 10)],
            false,
        ),
        (vec![news(1, "APP-1", Open, 1), into_release], false),
        (vec![news(1, "No key", Merged, 10), retitled], false),
    ];
    proptest::sample::select(stories).prop_flat_map(|(all, is_done)| {
        (
            Just([&all[..], &all[..]].concat()).prop_shuffle(),
            Just(is_done),
        )
    })
}

proptest! {
    #[test]
    fn order_and_repeats_change_nothing((all, is_done) in stories()) {
        prop_assert_eq!(is_done_after(started(), &all), is_done);
    }
}
