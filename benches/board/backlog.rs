//! A made-up backlog that is awkward on purpose: the work ranked first is blocked.

use serde_json::{Value, json};

/// The depth of the longest chain of blockers, in a backlog large enough for it.
pub const CHAIN: usize = 1_000;
pub const RARE_WORD: &str = "zeppelin";

pub struct Entry {
    pub number: usize,
    pub title: String,
    pub description: String,
    pub is_done: bool,
    pub blocker: Option<usize>,
}

/// The first fifth is blocked, in chains, and two of every five of the rest are done.
pub fn entries(size: usize) -> impl Iterator<Item = Entry> {
    (1..=size).map(move |number| {
        let is_blocked = number <= size / 5;
        let rare = if number % (size / 5) == 7 { RARE_WORD } else { "" };
        Entry {
            number,
            title: words(number, 6),
            description: format!("the {} {rare}", words(number + 1, 40)),
            is_done: !is_blocked && number % 5 > 2,
            blocker: is_blocked.then_some(if number % CHAIN == 1 { size } else { number - 1 }),
        }
    })
}

/// The first item also has 2,000 comments.
pub fn as_beads(size: usize) -> String {
    let time = "2026-03-02T09:15:00Z";
    let bead = |Entry { number, title, description, is_done, blocker }| {
        let comments = (0..if number == 1 { 2_000 } else { 1 })
            .map(|n| json!({ "id": n, "author": "ana", "text": words(number + n, 20), "created_at": time }));
        let blockers = blocker.map(|blocker| json!({ "depends_on_id": format!("bd-{blocker:06}"), "type": "blocks" }));
        let bead = json!({
            "id": format!("bd-{number:06}"), "title": title, "description": description, "priority": 2, "issue_type": "task",
            "status": if is_done { "closed" } else { "open" }, "created_at": time, "updated_at": time,
            "comments": Value::from_iter(comments), "dependencies": Value::from_iter(blockers),
        });
        format!("{bead}\n")
    };
    entries(size).map(bead).collect()
}

/// From a vocabulary of 5,000.
fn words(seed: usize, count: usize) -> String {
    (1..=count).map(|place| format!("w{:x}", (seed * 31 + place * place * 97) % 5_000)).collect::<Vec<_>>().join(" ")
}
