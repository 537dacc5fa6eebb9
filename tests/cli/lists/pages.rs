//! The pages of lists, as a browser with no script gets them.

use serde_json::{Value, json};

use super::{Desk, cards};
use crate::served::{field, outcome};

impl Desk {
    /// Where the form is sent on to, or else the page that it gives.
    fn submit(&self, path: &str, fields: &str) -> String {
        let response = self
            .server
            .post(path)
            .bearer_auth(&self.ana)
            .body(fields.to_owned())
            .send()
            .unwrap();
        assert!(
            response.status().as_u16() < 400,
            "{path}: {}",
            response.text().unwrap()
        );
        match response.headers().get("location") {
            Some(address) => address.to_str().unwrap().to_owned(),
            None => response.text().unwrap(),
        }
    }
}

#[track_caller]
fn between<'a>(page: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = page
        .split_once(start)
        .unwrap_or_else(|| panic!("no {start} in {page}"));
    rest.split(end).next().unwrap()
}

/// The address of the link that these words end.
fn link(page: &str, words: &str) -> String {
    let before = page.split(&format!("{words}</a>")).next().unwrap();
    between(before.rsplit("<a ").next().unwrap(), "href=\"", "\"").replace("&amp;", "&")
}

#[test]
fn a_long_backlog_offers_every_value_and_shows_what_was_added() {
    let desk = Desk::empty(None);
    for number in 1..=125 {
        desk.call(
            "create_item",
            json!({ "title": "Filler", "release": format!("r{:02}", number % 25) }),
        );
    }
    desk.call("create_item", json!({ "title": "Far", "type": "Epic", "labels": ["rare"], "assignee": "robot", "release": "last" }));
    let backlog = desk.page("/backlog");
    assert!(!cards(&backlog).contains("126"));
    for (menu, value) in [
        ("label", "rare"),
        ("assignee", "robot"),
        ("release", "last"),
        ("epic", "Far"),
    ] {
        let options = between(&backlog, &format!("id=\"filter-{menu}\""), "</select>");
        assert!(options.contains(&format!(">{value}</option>")), "{options}");
    }
    assert!(desk.page(&link(&backlog, "26 more")).contains("126 items"));
    for path in [
        "/backlog?",
        "/backlog?q=nothing&",
        "/board?type=Bug&",
        "/mine?",
        "/backlog?group=type&q=nothing&",
    ] {
        let page = desk.page(&format!("{path}added=APP-125"));
        assert_eq!(
            cards(between(&page, "Just added", "</ol>")),
            "125",
            "{path}"
        );
    }
    assert!(!desk.page("/backlog?added=APP-1").contains("Just added"));
    let onward = between(&backlog, "action=\"/do/create_item", "\"").replace("&amp;", "&");
    let next = desk.submit(&format!("/do/create_item{onward}"), "title=Plain");
    assert_eq!(
        cards(between(&desk.page(&next), "Just added", "</ol>")),
        "127"
    );

    let rest = desk.page(&link(&desk.page("/backlog?group=release"), "7 more groups"));
    assert_eq!(rest.matches("<div class=\"bar\">").count(), 7);
    assert!(rest.contains("r24") && cards(&rest).ends_with("127"));
}

#[test]
fn cards_show_their_epic_and_release_and_search_keeps_its_words() {
    let desk = Desk::untidy(None);
    for path in ["/backlog", "/board", "/search?q=%C3%A9clair+%22pay"] {
        let card = between(&desk.page(path), "<li id=\"APP-3\"", "</li>").to_owned();
        assert!(
            card.contains(">Wallets<") && card.contains(">2.0<"),
            "{path}: {card}"
        );
    }
    assert_eq!(
        field(&desk.page("/search?q=%C3%A9clair+%22pay"), "q"),
        "éclair &quot;pay"
    );
}

#[test]
fn a_set_of_keys_is_listed_across_projects_as_far_as_the_visitor_sees() {
    let desk = Desk::untidy(None);
    desk.sandbox.json(&["init", "WEB"]);
    desk.call("create_item?project=WEB", json!({ "title": "Elsewhere" }));
    let path = "/items?project=APP&keys=APP-9,3,WEB-1&title=Three+things";
    let page = desk.page(path);
    assert!(
        cards(&page) == "3 9"
            && page.contains("Elsewhere")
            && page.contains("3 items")
            && page.contains("Three things")
    );
    let limited = desk
        .server
        .page(&desk.sandbox.token("guest", "read --only APP"), path);
    assert!(cards(&limited) == "3 9" && !limited.contains("Elsewhere"));
}

#[test]
fn my_work_and_saved_views_are_each_persons_own() {
    let desk = Desk::untidy(None);
    let as_bo = |path: &str| desk.server.page(&desk.bo, path);
    for path in ["/mine", "/backlog?assignee=me"] {
        assert_eq!(
            [desk.page(path), as_bo(path)].map(|page| cards(&page)),
            ["3", "5"],
            "{path}"
        );
    }
    assert_eq!(cards(&desk.page("/mine?progress=done")), "9");

    let page = desk.page("/backlog?points=1..&blocked=true&group=type&sort=-points");
    let hidden = between(&page, "id=\"save-view-form\"", "</form>")
        .split("type=\"hidden\" name=\"")
        .skip(1);
    let fields =
        hidden.map(|rest| between(&format!("<{rest}"), "<", "\">").replace("\" value=\"", "="));
    desk.submit(
        "/do/save_view",
        &format!("name=Stuck+%3Cb%3E&{}", Vec::from_iter(fields).join("&")),
    );
    let address = link(&desk.page("/board"), "Stuck &lt;b&gt;");
    assert!(desk.page(&address).contains("aria-current=\"page\">Stuck"));
    let shared = as_bo(&address);
    assert!(
        cards(&shared) == "6" && !shared.contains("Stuck") && !as_bo("/views").contains("Stuck")
    );

    desk.submit("/do/save_view", "name=STUCK+%3CB%3E&layout=list&type=Bug");
    assert_eq!(
        link(&desk.page("/views"), "STUCK &lt;B&gt;"),
        "/items?type=Bug"
    );
    desk.submit("/do/remove_view", "name=stuck+%3Cb%3E");
    assert!(desk.page("/views").contains("You have saved no views"));
}

#[test]
fn one_form_makes_an_item_with_every_field_or_with_none() {
    let desk = Desk::untidy(None);
    assert!(desk.page("/approvals").contains("href=\"/new\""));
    let page = desk.page("/new?parent=APP-1&sprint=one&type=story");
    let form = between(&page, "id=\"new-item\"", "</form>");
    assert!(
        form.contains("value=\"APP-1\"")
            && form.contains("selected>One<")
            && form.contains("selected>Story<")
    );

    let names = form
        .split(" name=\"")
        .skip(1)
        .filter_map(|rest| rest.split('"').next());
    let blank = Vec::from_iter(
        names
            .filter(|name| !["title", "type"].contains(name))
            .map(|name| format!("{name}=")),
    );
    desk.submit(
        "/do/create_item",
        &format!("title=Bare&type=Task&{}", blank.join("&")),
    );
    assert_eq!(
        desk.sandbox
            .fields("APP-11", &["title", "state", "assignee", "parent"]),
        json!(["Bare", "To Do", null, null])
    );

    let every_field = "title=Whole&description=Text&type=Story&state=To+Do&priority=High&points=2&assignee=bo&sprint=id:1\
        &parent=APP-1&release=3.0&labels=a,b&blocked_by=APP-5&due=2027-02-01&defer_until=2027-01-20&flagged=true";
    assert_eq!(every_field.split('&').count(), blank.len() + 2);
    desk.submit("/do/create_item", every_field);
    let stored = [
        "description",
        "priority",
        "points",
        "assignee",
        "sprints",
        "parent",
        "releases",
        "labels",
        "waiting_on",
        "due",
        "deferred_until",
        "flagged",
    ];
    assert_eq!(
        desk.sandbox.fields("APP-12", &stored),
        json!([
            "Text",
            "High",
            2,
            "bo",
            ["One"],
            "APP-1",
            ["3.0"],
            ["a", "b"],
            ["APP-5"],
            "2027-02-01",
            "2027-01-20T00:00:00Z",
            true
        ])
    );
}

#[test]
fn many_items_are_changed_and_changed_back_without_a_script() {
    let desk = Desk::untidy(None);
    let state = || desk.sandbox.fields("APP-8", &["state", "assignee"]);
    let form = desk.page("/edit?keys=APP-6&keys=APP-8&field=state");
    let result = desk.submit(
        "/edit",
        &format!(
            "keys={}&field=state&value=In+Progress",
            field(&form, "keys")
        ),
    );
    assert!(
        result.contains("1 item changed") && result.contains("APP-6 is blocked by APP-5"),
        "{result}"
    );
    assert_eq!(state(), json!(["In Progress", "ana"]));
    let undo = |result: &str| {
        let (keys, undo) = (field(result, "keys"), field(result, "undo"));
        desk.submit("/edit/undo", &format!("keys={keys}&undo={undo}"))
    };
    let undone = undo(&result);
    assert!(undone.contains("1 item changed"), "{undone}");
    assert_eq!(
        (state(), cards(&desk.page(&link(&undone, "See the items")))),
        (json!(["To Do", null]), "6 8".to_owned())
    );

    let result = desk.submit("/edit", "keys=APP-8&field=points&value=2");
    let theirs = json!({ "key": "APP-8", "points": 3 });
    desk.server.call(&desk.bo, "update_item", theirs);
    let refused = undo(&result);
    assert!(refused.contains("bo has changed APP-8 since"), "{refused}");

    for (path, fields) in [
        ("/edit", "keys=APP-8&field=assignee&value=boo"),
        ("/do/change_items", "keys=APP-8&assignee=boo"),
    ] {
        let request = desk.server.post(path).bearer_auth(&desk.ana).body(fields);
        assert_eq!(outcome(request), (400, "unknown_person".into()), "{path}");
    }
    assert_eq!(state()[1], Value::Null);

    let reader = desk
        .server
        .page(&desk.sandbox.token("guest", "read"), "/backlog");
    assert!(
        ["draggable", "class=\"pick\"", "href=\"/new", "save_view"]
            .iter()
            .all(|control| !reader.contains(control))
    );
}
