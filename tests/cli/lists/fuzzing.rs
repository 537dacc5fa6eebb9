//! Seeded nonsense in filters. It is answered or refused with a reason, and what is saved comes back the same.

use serde_json::{Map, Value, json};

use super::Desk;
use super::filters::as_address;

scrumline_standins::on_both_databases!(any_filter_is_answered_or_refused_with_a_reason);

const FIELDS: &str = "state progress type assignee held_by label parent sprint release words finished_after priority \
    points due epic keys sort";
const PAGES: [&str; 7] = [
    "/items", "/board", "/backlog", "/mine", "/views", "/edit", "/new",
];
const PAGES_OWN: &str = "group page limit skip q name more most";
const PIECES: [&str; 34] = [
    "",
    " ",
    "..",
    "-",
    ",",
    "%",
    "_",
    "\\",
    "'",
    "\"",
    "\0",
    "\n",
    "é",
    "İ",
    "<script>",
    "0",
    "3",
    "0.5",
    "1e99",
    "NaN",
    "4294967296",
    "65535d",
    "9999-12-31",
    "-009999-01-01",
    "9999-12-30T22:00:00Z",
    "APP-1",
    "NO-1",
    "none",
    "all",
    "me",
    "Done",
    "One",
    "due",
    "epic",
];

fn any_filter_is_answered_or_refused_with_a_reason(postgres: Option<&str>) {
    let desk = Desk::untidy(postgres);
    let mut random = fastrand::Rng::with_seed(6);
    let cases =
        std::env::var("SCRUMLINE_TEST_SEEDS").map_or(2, |seeds| seeds.parse().unwrap()) * 60;
    let mut saved = 0;
    for _ in 0..cases {
        let mut query = nonsense(FIELDS, &mut random);
        let post = |tool: &str, arguments: Value| {
            let request = desk.server.post(&format!("/api/v1/{tool}"));
            let response = request
                .bearer_auth(&desk.ana)
                .json(&arguments)
                .send()
                .unwrap();
            let status = response.status().as_u16();
            let answer: Value = response.json().unwrap();
            let is_explained = status < 500 && answer["error"]["hint"].is_string();
            assert!(
                status == 200 || is_explained,
                "{tool} {arguments}: {answer}"
            );
            (status == 200).then_some(answer)
        };
        let listed = post("list_items", query.clone().into());
        let mut view = Value::from(query.clone());
        view["name"] = "Odd".into();
        if listed.is_some() && post("save_view", view).is_some() {
            saved += 1;
            let kept = desk.call("list_views", json!({}))["views"][0]["query"].take();
            assert_eq!(post("list_items", kept), listed, "{query:?}");
        }

        if random.bool() {
            query.extend(nonsense(PAGES_OWN, &mut random));
        }
        let path = format!(
            "{}?{}",
            random.choice(PAGES).unwrap(),
            as_address(&query.into())
        );
        let response = desk
            .server
            .get(&path)
            .header("Accept", "text/html")
            .bearer_auth(&desk.ana)
            .send()
            .unwrap();
        assert!(response.status().as_u16() < 500, "{path}");
        assert!(!response.text().unwrap().contains("<script>"), "{path}");
    }
    assert!(saved > cases / 10, "only {saved} got past the parser");
}

/// One or two of these fields.
fn nonsense(fields: &str, random: &mut fastrand::Rng) -> Map<String, Value> {
    let fields = Vec::from_iter(fields.split_whitespace());
    let entries = (0..random.usize(1..=2)).map(|_| {
        let pieces = (0..random.usize(1..=3)).map(|_| random.choice(PIECES).unwrap());
        let value = String::from_iter(pieces);
        (
            fields[random.usize(..fields.len())].to_owned(),
            value.into(),
        )
    });
    entries.collect()
}
