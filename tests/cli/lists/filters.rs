//! What each filter, order and grouping selects.

use serde_json::{Value, json};

use super::{Desk, cards, numbers};
use crate::erasure::import;
use crate::sandbox::keys;
use crate::served::{outcome, project};

scrumline_standins::on_both_databases!(
    each_filter_and_order_selects_alike_in_a_call_and_in_an_address,
    every_lane_opens_exactly_its_own_items,
    a_label_called_none_is_told_from_no_label,
    so_are_a_sources_release_and_person_of_that_name,
    the_choices_follow_the_items_and_survive_a_restore,
);
crate::both_ways::both_ways!(
    the_command_has_the_filters,
    blockers_are_judged_by_the_items_own_team
);

fn each_filter_and_order_selects_alike_in_a_call_and_in_an_address(postgres: Option<&str>) {
    let desk = Desk::untidy(postgres);
    for (query, expected) in [
        (json!({ "words": "WALLET éclair" }), "3"),
        (json!({ "words": "carts  50%" }), "5"),
        (json!({ "type": "bug", "words": "refund" }), "5"),
        (json!({ "priority": "HIGHEST" }), "5"),
        (json!({ "priority": "none", "type": "Story" }), "3"),
        (json!({ "points": 5 }), "3"),
        (json!({ "points": "0.5..5" }), "3 5"),
        (json!({ "points": "none", "without_epics": true }), "4 7 8"),
        (json!({ "assignee": "me" }), "3"),
        (json!({ "assignee": "none", "type": "Story" }), "6"),
        (json!({ "label": "WEB" }), "3 4"),
        (json!({ "label": "a, b" }), "3"),
        (json!({ "label": "none", "type": "Task" }), "7 8"),
        (json!({ "epic": "APP-1" }), "2 3 4 5"),
        (json!({ "epic": "APP-1", "nearest_epic": true }), "2 5"),
        (json!({ "epic": "none" }), "1 6 7 8"),
        (json!({ "release": "2.0" }), "1 2 3"),
        (json!({ "release": "none" }), "4 6 7 8"),
        (json!({ "due": "overdue" }), "4"),
        (json!({ "due": "7d" }), "4 6"),
        (json!({ "due": "2027-01-20.." }), "6 8"),
        (json!({ "blocked": true }), "6 7 8"),
        (json!({ "blocked": true, "keys": "APP-5,6" }), "6"),
        (json!({ "flagged": true }), "8"),
        (json!({ "keys": "none" }), ""),
        (json!({ "sort": "priority" }), "5 6 1 2 3 4 7 8"),
        (json!({ "sort": "-points" }), "6 3 5 1 2 4 7 8"),
        (json!({ "sort": "due" }), "4 6 8 1 2 3 5 7"),
        (json!({ "sort": "title", "type": "Task" }), "7 8 4"),
        (json!({ "sort": "-assignee", "points": ".." }), "5 3 6"),
        (json!({ "sort": "-key", "sprint": "One" }), "8 5"),
        (
            json!({ "sort": "-updated", "sprint": "One", "flagged": true }),
            "8",
        ),
    ] {
        assert_eq!(
            numbers(&desk.call("list_items", query.clone())["items"]),
            expected,
            "{query}"
        );
        assert_eq!(
            cards(&desk.page(&format!("/items?open=true&{}", as_address(&query)))),
            expected,
            "{query}"
        );
    }
    for (query, expected) in [
        (json!({ "keys": ["app-9", "APP-2", "APP-404"] }), "2 9"),
        (json!({ "category": "removed" }), "10"),
        (
            json!({ "all": true, "type": "Bug", "sort": "-state" }),
            "9 5",
        ),
        (json!({ "all": true, "due": "overdue" }), "4"),
    ] {
        assert_eq!(
            numbers(&desk.call("list_items", query.clone())["items"]),
            expected,
            "{query}"
        );
    }
    for bad in [
        "points=lots",
        "due=soon",
        "sort=colour",
        "keys=1",
        "group=moon",
        "epic=Checkout",
    ] {
        let request = desk
            .server
            .get(&format!("/items?{bad}"))
            .bearer_auth(&desk.ana);
        assert_eq!(outcome(request), (400, "bad_address".into()), "{bad}");
    }
}

pub fn as_address(query: &Value) -> String {
    let mut address = reqwest::Url::parse("http://localhost").unwrap();
    for (name, value) in query
        .as_object()
        .unwrap()
        .iter()
        .filter(|(_, value)| !value.is_null())
    {
        address.query_pairs_mut().append_pair(
            name,
            &value.as_str().map_or(value.to_string(), str::to_owned),
        );
    }
    address.query().unwrap().to_owned()
}

fn a_label_called_none_is_told_from_no_label(postgres: Option<&str>) {
    let desk = Desk::empty(postgres);
    let listed = |query: Value| numbers(&desk.call("list_items", query)["items"]);
    desk.call("create_item", json!({ "title": "Bare" }));
    assert_eq!(listed(json!({ "label": "\"none\"" })), "");
    for item in [
        json!({ "title": "Labelled", "labels": ["None"] }),
        json!({ "title": "Quoted", "labels": ["\"none\""] }),
        json!({ "title": "Finished", "labels": ["None"], "state": "Done" }),
    ] {
        desk.call("create_item", item);
    }
    assert_eq!(listed(json!({ "label": "none" })), "1");
    assert_eq!(listed(json!({ "label": "\"none\"" })), "2");
    assert_eq!(listed(json!({ "label": "\"none\"", "all": true })), "2 4");
    assert_eq!(listed(json!({ "label": "\"\"none\"\"" })), "3");

    for (path, expected) in [
        ("/backlog?label=none", "1"),
        ("/backlog?label=%22None%22", "2"),
        ("/board?label=%22None%22", "2 4"),
        ("/backlog?label=%22None%22&group=type", "2"),
    ] {
        assert_eq!(cards(&desk.page(path)), expected, "{path}");
    }
    let page = desk.page("/backlog?label=%22None%22");
    assert!(page.contains("<option value=\"&quot;None&quot;\" selected>None<"));
    assert!(page.contains("name=\"labels[]\" value=\"None\""));

    let board = desk.call(
        "get_board",
        json!({ "layout": "sprints", "group": "label" }),
    );
    let lanes = board["lanes"].as_array().unwrap().iter();
    let lanes = lanes.map(|lane| [numbers(&lane["cards"]), listed(lane["query"].clone())]);
    assert_eq!(Vec::from_iter(lanes), [["3", "3"], ["2", "2"], ["1", "1"]]);
}

fn so_are_a_sources_release_and_person_of_that_name(postgres: Option<&str>) {
    let desk = Desk::empty(postgres);
    let file = "Issue key,Summary,Status,Assignee,Created,Updated,Fix Version/s
PAY-1,Bare,To Do,,04/Jan/27 9:00 AM,05/Jan/27 2:00 PM,
PAY-2,Named,To Do,None,04/Jan/27 9:00 AM,05/Jan/27 2:00 PM,None
";
    import(&desk.sandbox, file);
    let in_pay = |tool: &str, input: Value| desk.call(&format!("{tool}?project=PAY"), input);
    let listed = |query: Value| keys(&in_pay("list_items", query)["items"]).join(" ");
    for field in ["release", "assignee"] {
        assert_eq!(listed(json!({ field: "none" })), "PAY-1");
        assert_eq!(listed(json!({ field: "\"none\"" })), "PAY-2");
        let board = in_pay("get_board", json!({ "layout": "sprints", "group": field }));
        let lanes = board["lanes"].as_array().unwrap().iter();
        let lanes = lanes.map(|it| [keys(&it["cards"]).join(" "), listed(it["query"].clone())]);
        assert_eq!(Vec::from_iter(lanes), [["PAY-2"; 2], ["PAY-1"; 2]]);
        let page = desk.page(&format!("/backlog?project=PAY&{field}=%22None%22"));
        assert!(page.contains("<option value=\"&quot;None&quot;\" selected>None<"));
    }

    let sets = r#"data-sets="{&quot;release&quot;:&quot;\&quot;None\&quot;&quot;}""#;
    assert!(
        desk.page("/backlog?project=PAY&group=release")
            .contains(sets)
    );
    let in_a_form = "name=\"release\" value=\"&quot;None&quot;\"";
    for path in [
        "/items/PAY-2",
        "/release?project=PAY&name=None",
        "/backlog?project=PAY&release=%22None%22",
    ] {
        assert!(desk.page(path).contains(in_a_form), "{path}");
    }
    desk.sandbox
        .json(&["edit", "PAY-1", "--release", "\"None\""]);
    desk.call("update_item", json!({ "key": "PAY-2", "release": "None" }));
    assert_eq!(listed(json!({ "release": "\"none\"" })), "PAY-1");
    assert_eq!(listed(json!({ "release": "none" })), "PAY-2");
    let shown = desk.sandbox.run(&["show", "PAY-1"]).stdout;
    assert!(shown.contains("none → \"None\""), "{shown}");
}

fn every_lane_opens_exactly_its_own_items(postgres: Option<&str>) {
    let desk = Desk::untidy(postgres);
    let groups = |by: &str| {
        let board = desk.call("get_board", json!({ "layout": "sprints", "group": by }));
        let lane = |lane: &Value| {
            format!(
                "{}: {}",
                lane["group"]["name"].as_str().unwrap(),
                numbers(&lane["cards"])
            )
        };
        Vec::from_iter(board["lanes"].as_array().unwrap().iter().map(lane)).join(", ")
    };
    assert_eq!(
        groups("epic"),
        "Checkout: 2 5, Wallets: 3 4, No Epic: 1 6 7 8"
    );
    assert_eq!(groups("release"), "1.9: 5, 2.0: 1 2 3, No release: 4 6 7 8");
    assert_eq!(groups("label"), "a, b: 3, Web: 3 4, No label: 1 2 5 6 7 8");
    assert_eq!(
        groups("priority"),
        "Highest: 5, Low: 6, No priority: 1 2 3 4 7 8"
    );

    for layout in ["states", "sprints", "list"] {
        for group in [
            None,
            Some("epic"),
            Some("release"),
            Some("assignee"),
            Some("priority"),
            Some("type"),
            Some("state"),
            Some("label"),
        ] {
            let filter = if group == Some("type") {
                "blocked"
            } else {
                "without_epics"
            };
            let board = desk.call(
                "get_board",
                json!({ "layout": layout, "group": group, filter: true }),
            );
            let lanes = board["lanes"].as_array().unwrap();
            assert!(
                lanes.iter().any(|lane| lane["total"] != 0),
                "{layout} {group:?}"
            );
            for lane in lanes {
                let mut query = lane["query"].clone();
                query["layout"] = "list".into();
                let list = desk.call("get_board", query);
                let [mut shown, mut opened] =
                    [lane, &list["lanes"][0]].map(|lane| keys(&lane["cards"]));
                shown.sort_unstable();
                opened.sort_unstable();
                assert_eq!(
                    (&shown, &lane["total"]),
                    (&opened, &list["lanes"][0]["total"]),
                    "{layout} {lane}"
                );
            }
        }
    }
}

fn the_choices_follow_the_items_and_survive_a_restore(postgres: Option<&str>) {
    let desk = Desk::untidy(postgres);
    let labels = || {
        desk.call("list_choices", json!({}))["labels"]
            .to_string()
            .to_lowercase()
    };
    assert_eq!(labels(), r#"["a, b","legacy","web"]"#);
    desk.call(
        "update_item",
        json!({ "key": "APP-3", "remove_labels": ["a, b", "web"], "add_labels": ["new"] }),
    );
    assert_eq!(labels(), r#"["legacy","new","web"]"#);
    desk.call("save_view", json!({ "name": "Bugs", "type": "Bug" }));
    let choices = desk.call("list_choices", json!({}));
    assert_eq!(
        json!([
            choices["releases"],
            choices["points"],
            keys(&choices["epics"])
        ]),
        json!([["1.9", "2.0"], [0.5, 3, 5, 8], ["APP-1", "APP-2"]])
    );

    let elsewhere = project(None);
    elsewhere.write("backup.jsonl", desk.sandbox.run(&["export"]).stdout);
    elsewhere.json(&["import", "backup.jsonl"]);
    let token = elsewhere.token("Ana", "read");
    let server = elsewhere.serve();
    assert_eq!(server.call(&token, "list_choices", json!({})), choices);
    assert_eq!(
        server.call(&token, "list_views", json!({}))["views"][0]["name"],
        "Bugs"
    );
}

fn the_command_has_the_filters() {
    let sandbox = project(None);
    for item in [
        "Checkout --type Epic",
        "Refund-mail --parent APP-1 --points 3 --assignee me --due 2027-01-12",
        "Mail-server --points 8 --priority high --blocked-by APP-2",
    ] {
        sandbox.json(&Vec::from_iter(["add"].into_iter().chain(item.split(' '))));
    }
    for (flags, expected) in [
        (&["--epic", "app-1"][..], "2"),
        (&["--assignee", "me", "--due", "overdue"], "2"),
        (&["--title", "MAIL refund"], "2"),
        (
            &["--blocked", "--priority", "high", "--category", "proposed"],
            "3",
        ),
        (&["--points", "1..", "--sort", "-points"], "3 2"),
        (&["--release", "none", "--flagged"], ""),
    ] {
        assert_eq!(
            numbers(&sandbox.json(&[&["list"], flags].concat())["items"]),
            expected,
            "{flags:?}"
        );
    }
    assert_eq!(sandbox.run(&["list", "--sort", "colour"]).status, 2);
}

fn blockers_are_judged_by_the_items_own_team() {
    let sandbox = project(None);
    let settings = "project = 'APP'\nteams.blue.labels = ['blue']\n[teams.red]\nlabels = ['red']\n\
                    blockers = { links = ['relates to'], labels = ['stuck'], flag = false }\n";
    sandbox.write("scrumline.toml", settings);
    sandbox.json(&["add", "Other"]);
    for (team, first) in [("blue", 2), ("red", 6)] {
        let key = |nth: u32| format!("APP-{}", first + nth);
        for title in ["Related", "Linked", "Stuck", "Flagged"] {
            sandbox.json(&["add", title, "--label", team]);
        }
        sandbox.json(&["link", &key(0), "relates-to", "APP-1"]);
        sandbox.json(&["link", &key(1), "blocked-by", "APP-1"]);
        sandbox.json(&["edit", &key(2), "--label", "stuck"]);
        sandbox.json(&["edit", &key(3), "--flag"]);
    }
    for (key, waits) in [
        ("APP-2", false),
        ("APP-3", true),
        ("APP-6", true),
        ("APP-7", false),
    ] {
        let expected = if waits { json!(["APP-1"]) } else { Value::Null };
        assert_eq!(
            sandbox.json(&["show", key])["waiting_on"],
            expected,
            "{key}"
        );
        assert_eq!(
            sandbox.json(&["brief", key])["waiting_on"],
            expected,
            "{key}"
        );
    }
    assert_eq!(
        numbers(&sandbox.json(&["list", "--blocked"])["items"]),
        "3 5 6 8"
    );
    assert_eq!(
        sandbox.failure(&["edit", "APP-6", "--state", "In Progress"]),
        (3, "blocked".into())
    );

    let token = sandbox.token("reader", "read");
    let server = sandbox.serve();
    for (place, expected) in [
        ("project=APP", "3 5 6 8"),
        ("team=red", "6 8"),
        ("team=blue", "3 5"),
    ] {
        let mut board = server.call(
            &token,
            &format!("get_board?{place}"),
            json!({ "layout": "sprints" }),
        );
        let cards = &mut board["lanes"][0]["cards"];
        cards
            .as_array_mut()
            .unwrap()
            .retain(|card| card["flag"].is_object());
        assert_eq!(numbers(cards), expected, "{place}");
    }
}
