//! Changing many items in one call, and taking changes back.

use serde_json::{Value, json};

use super::{Desk, numbers};
use crate::served::outcome;

scrumline_standins::on_both_databases!(
    those_that_are_refused_are_named_and_leave_nothing_behind,
    any_run_of_changes_is_undone_to_what_was_there,
    undo_never_goes_over_a_later_change,
);

impl Desk {
    /// Every field of every item, in rank order.
    fn record(&self) -> Value {
        let mut items =
            self.call("list_items", json!({ "all": true, "limit": 100 }))["items"].take();
        for item in items.as_array_mut().unwrap() {
            // A link that is put back comes last.
            item.get_mut("links")
                .and_then(Value::as_array_mut)
                .into_iter()
                .for_each(|links| links.sort_by_key(Value::to_string));
        }
        items
    }

    fn undo(&self, answer: &Value) -> Value {
        self.call("undo_change", json!({ "undo": answer["undo"] }))
    }

    fn refusal(&self, token: &str, tool: &str, arguments: Value) -> String {
        outcome(
            self.server
                .post(&format!("/api/v1/{tool}"))
                .bearer_auth(token)
                .json(&arguments),
        )
        .1
    }
}

fn those_that_are_refused_are_named_and_leave_nothing_behind(postgres: Option<&str>) {
    let desk = Desk::untidy(postgres);
    // APP-6 has taken its sub-task into the sprint by the time that its blocker refuses the start.
    let edit = json!({ "keys": ["APP-4", "APP-6", "APP-404", "APP-5", "APP-4"], "sprint": "One", "state": "In Progress" });
    let answer = desk.call("change_items", edit);
    assert_eq!(
        json!([answer["changed"], answer["also"]]),
        json!([["APP-4", "APP-5"], ["APP-3"]])
    );
    assert_eq!(
        answer["summary"],
        "2 items changed. 1 other item changed too: APP-3. 2 items refused. APP-6 is blocked by APP-5. There is no item APP-404."
    );
    assert_eq!(answer["refused"][0]["reason"]["code"], "blocked");
    assert_eq!(
        numbers(&desk.call("list_items", json!({ "sprint": "One" }))["items"]),
        "3 4 5 8"
    );
    // What was nobody's is now Ana's, and Bo keeps his.
    assert_eq!(
        [4, 5].map(|number| desk.sandbox.fields(&format!("APP-{number}"), &["assignee"])),
        [json!(["ana"]), json!(["bo"])]
    );

    let too_many = Vec::from_iter((1..=501).map(|number| format!("APP-{number}")));
    assert_eq!(
        desk.refusal(
            &desk.ana,
            "change_items",
            json!({ "keys": too_many, "points": 1 })
        ),
        "too_many"
    );
    assert_eq!(
        desk.refusal(
            &desk.ana,
            "change_items",
            json!({ "keys": ["APP-1"], "colour": "red" })
        ),
        "bad_arguments"
    );
    let robot = desk.sandbox.token("robot", "write --agent");
    let by_an_agent = desk.server.call(
        &robot,
        "change_items",
        json!({ "keys": ["APP-5", "APP-8"], "points": 2 }),
    );
    assert_eq!(
        json!([
            by_an_agent["changed"],
            by_an_agent["refused"][0]["reason"]["code"],
            by_an_agent["undo"]
        ]),
        json!([["APP-8"], "held", null])
    );
}

fn any_run_of_changes_is_undone_to_what_was_there(postgres: Option<&str>) {
    let patches = [
        json!({ "state": "In Progress" }),
        json!({ "state": "Done" }),
        json!({ "state": "To Do" }),
        json!({ "sprint": "One", "rank": "top" }),
        json!({ "sprint": "none" }),
        json!({ "assignee": "bo", "points": 2 }),
        json!({ "assignee": "none", "clear_points": true }),
        json!({ "parent": "APP-2", "priority": "high" }),
        json!({ "parent": "none", "release": "3.0" }),
        json!({ "type": "Bug", "title": "Renamed", "due": "none" }),
        json!({ "add_labels": ["x"], "remove_labels": ["web"], "flagged": true }),
        json!({ "add_links": ["relates-to APP-8"], "remove_links": ["blocked-by APP-5"] }),
        json!({ "rank": "after APP-6" }),
    ];
    let desk = Desk::untidy(postgres);
    let mut random = fastrand::Rng::with_seed(18);
    for _ in 0..6 {
        let mut made = Vec::new();
        for _ in 0..8 {
            let mut edit = random.choice(&patches).unwrap().clone();
            edit["keys"] = (0..random.usize(1..4))
                .map(|_| format!("APP-{}", random.u8(1..=8)))
                .collect();
            let before = desk.record();
            let answer = desk.call("change_items", edit.clone());
            assert_eq!(
                answer["undo"].is_string(),
                desk.record() != before || answer["changed"] != json!([]),
                "{edit}"
            );
            made.extend(answer["undo"].is_string().then_some((edit, answer, before)));
        }
        for (edit, answer, before) in made.into_iter().rev() {
            assert_eq!(desk.undo(&answer)["refused"], json!([]), "{edit}");
            assert_eq!(desk.record(), before, "{edit}");
        }
    }
}

fn undo_never_goes_over_a_later_change(postgres: Option<&str>) {
    let desk = Desk::untidy(postgres);
    let as_bo = |tool, arguments| desk.server.call(&desk.bo, tool, arguments);
    let points = || numbers(&desk.call("list_items", json!({ "points": 13 }))["items"]);
    let estimate = desk.call(
        "change_items",
        json!({ "keys": ["APP-3", "APP-5", "APP-6", "APP-8"], "points": 13 }),
    );
    as_bo("update_item", json!({ "key": "APP-3", "priority": "high" }));
    as_bo(
        "add_comment",
        json!({ "key": "APP-5", "text": "That many?" }),
    );
    desk.call("update_item", json!({ "key": "APP-8", "points": 21 }));
    assert_eq!(
        desk.refusal(&desk.bo, "undo_change", json!({ "undo": estimate["undo"] })),
        "not_found"
    );
    assert_eq!(
        desk.undo(&estimate)["summary"],
        "2 items changed back. 2 items refused. APP-8 has been changed again since. bo has changed APP-3 since."
    );
    assert_eq!(points(), "3");
    assert_eq!(
        desk.refusal(
            &desk.ana,
            "undo_change",
            json!({ "undo": estimate["undo"] })
        ),
        "not_found"
    );

    // An Epic and the work that it took along go back together, or not at all.
    let planned = desk.call(
        "change_items",
        json!({ "keys": ["APP-2"], "sprint": "One" }),
    );
    assert_eq!(planned["also"], json!(["APP-3", "APP-4"]));
    as_bo(
        "update_item",
        json!({ "key": "APP-3", "title": "Bo's now" }),
    );
    assert_eq!(desk.undo(&planned)["changed"], json!([]));
    assert_eq!(
        numbers(&desk.call("list_items", json!({ "sprint": "One" }))["items"]),
        "2 3 4 5 8"
    );

    let dropped = desk.call(
        "change_items",
        json!({ "keys": ["APP-8"], "sprint": "none" }),
    );
    desk.call("start_sprint", json!({}));
    desk.call("close_sprint", json!({}));
    assert_eq!(
        desk.undo(&dropped)["refused"][0]["reason"]["message"],
        "\"One\" has closed since"
    );

    for title in ["Mistake", "Taken up"] {
        desk.call("create_item", json!({ "title": title }));
    }
    as_bo("add_comment", json!({ "key": "APP-12", "text": "On it" }));
    for (token, key) in [(&desk.bo, "APP-11"), (&desk.ana, "APP-12")] {
        assert_eq!(
            desk.refusal(token, "undo_creation", json!({ "key": key })),
            "changed_since_shown",
            "{key}"
        );
    }
    assert_eq!(
        desk.call("undo_creation", json!({ "key": "APP-11" }))["summary"],
        "APP-11 is now Removed."
    );
}

#[test]
fn an_epic_that_joins_a_release_says_what_stays_out() {
    let desk = Desk::untidy(None);
    let put_in = |release: &str| {
        desk.call(
            "change_items",
            json!({ "keys": ["APP-1"], "release": release }),
        )["summary"]
            .to_string()
    };
    assert!(put_in("3.0").contains("APP-5 has a release of its own, and stays in that."));
    assert!(!put_in("1.9").contains("of its own"));
    desk.call("update_item", json!({ "key": "APP-3", "release": "1.8" }));
    assert!(
        put_in("3.0")
            .contains("2 items have releases of their own, and stay in those: APP-3, APP-5.")
    );
}
