//! Importing a later file over items that were worked on here. The files are made up.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::both_ways::{both_ways, on_every_store};
use crate::sandbox::{NOW, Sandbox, keys};

on_every_store!(
    only_what_the_file_changed_changes,
    where_both_sides_changed_both_texts_are_kept,
    an_item_under_a_key_that_jira_has_since_used_makes_way
);
both_ways!(
    work_that_jira_finished_is_finished_and_other_values_set_aside_are_in_the_history,
    a_resolution_that_is_not_known_is_named,
    beads_are_merged_in_the_same_way,
    a_link_in_a_file_that_holds_one_end_reaches_the_other,
    a_parent_from_the_file_and_one_set_here_make_no_cycle,
    a_row_dated_in_the_future_gives_way_to_the_corrected_file,
    what_is_added_here_is_numbered_apart_from_jira,
);

const HEADER: &str = "Issue key,Issue id,Summary,Status,Priority,Assignee,Created,Updated,Description,Parent,\
    Inward issue link (Blocks),Outward issue link (Blocks)";
const FIRST: [&str; 3] = [
    "PAY-1,101,Ledger,To Do,Low,,2027-01-04 09:00,2027-01-05 09:00,From Jira,,,",
    "PAY-2,102,Refunds,To Do,Low,,2027-01-04 09:00,2027-01-05 09:00,,,,",
    "PAY-3,103,Receipts,To Do,Low,,2027-01-04 09:00,2027-01-05 09:00,,,,",
];

fn write(sandbox: &Sandbox, rows: &[&str]) {
    sandbox.write("jira.csv", format!("{HEADER}\n{}", rows.join("\n")));
}

fn import(sandbox: &Sandbox, rows: &[&str]) -> Value {
    write(sandbox, rows);
    sandbox.json(&["import", "jira.csv"])["projects"][0].clone()
}

fn links(sandbox: &Sandbox, key: &str) -> Vec<String> {
    let links = sandbox.json(&["show", key])["links"]
        .as_array()
        .cloned()
        .unwrap_or_default();
    links
        .iter()
        .map(|link| {
            format!(
                "{} {}",
                link["relation"].as_str().unwrap(),
                link["key"].as_str().unwrap()
            )
        })
        .collect()
}

fn only_what_the_file_changed_changes(postgres: Option<&str>) {
    let mut sandbox = Sandbox::on(postgres);
    import(&sandbox, &FIRST);
    sandbox.json(&["edit", "PAY-1", "-d", "Written here"]);
    sandbox.json(&["link", "PAY-1", "blocks", "PAY-2"]);
    sandbox.json(&["pick-up", "PAY-1"]);
    sandbox.json(&["progress", "PAY-1", "--state", "done"]);

    // Jira's change may be from before the work here, or from after it.
    sandbox.set("SCRUMLINE_NOW", "2027-01-20T09:00:00Z");
    for (priority, updated) in [("High", "2027-01-06"), ("Highest", "2027-01-19")] {
        let row = FIRST[0]
            .replace("Low", priority)
            .replace("2027-01-05", updated);
        let imported = import(&sandbox, &[&row, FIRST[1], FIRST[2]]);
        assert_eq!(
            [&imported["updated"], &imported["conflicts"]],
            [&json!(1), &Value::Null]
        );
        assert_eq!(
            sandbox.fields("PAY-1", &["priority", "description", "state", "assignee"]),
            json!([priority, "Written here", "Done", "ana"])
        );
        assert_eq!(
            [links(&sandbox, "PAY-1"), links(&sandbox, "PAY-2")],
            [["blocks PAY-2"], ["is blocked by PAY-1"]]
        );
        assert_eq!(
            import(&sandbox, &[&row, FIRST[1], FIRST[2]])["unchanged"],
            3
        );
    }
    assert_eq!(import(&sandbox, &FIRST)["unchanged"], 3);
    assert_eq!(sandbox.json(&["doctor"])["ok"], true);
}

fn where_both_sides_changed_both_texts_are_kept(postgres: Option<&str>) {
    let sandbox = Sandbox::on(postgres);
    import(&sandbox, &FIRST);
    sandbox.json(&[
        "edit",
        "PAY-1",
        "-d",
        "Written here",
        "--priority",
        "medium",
    ]);
    let row =
        "PAY-1,101,A ledger,To Do,High,,2027-01-04 09:00,2027-01-12 09:00,Rewritten in Jira,,,";
    write(&sandbox, &[row, FIRST[1], FIRST[2]]);
    let said = sandbox.run(&["import", "jira.csv"]).stdout;
    assert!(
        said.contains(
            "Changed both here and in the file, so kept as here: PAY-1 (priority, description)"
        ),
        "{said}"
    );
    assert!(said.contains("`scrumline show PAY-1 --versions`"), "{said}");
    assert_eq!(
        sandbox.fields("PAY-1", &["title", "priority", "description"]),
        json!(["A ledger", "Medium", "Written here"])
    );
    let versions = |sandbox: &Sandbox| -> Vec<Value> {
        let all = sandbox.json(&["show", "PAY-1"])["versions"]
            .as_array()
            .unwrap()
            .clone();
        all.iter()
            .map(|version| json!([version["fate"], version["text"]]))
            .collect()
    };
    let kept = [
        json!(["replaced", "From Jira"]),
        json!(["replaced", "Ledger"]),
        json!(["set_aside", "Rewritten in Jira"]),
    ];
    assert_eq!(versions(&sandbox), kept);
    assert_eq!(import(&sandbox, &[row])["conflicts"], Value::Null);
    assert_eq!(versions(&sandbox), kept);
}

fn work_that_jira_finished_is_finished_and_other_values_set_aside_are_in_the_history() {
    let sandbox = Sandbox::new();
    import(&sandbox, &FIRST);
    sandbox.json(&[
        "edit",
        "PAY-1",
        "--state",
        "in review",
        "--priority",
        "medium",
    ]);
    import(
        &sandbox,
        &["PAY-1,101,Ledger,Done,High,,2027-01-04 09:00,2027-01-12 09:00,From Jira,,,"],
    );
    assert_eq!(
        sandbox.fields("PAY-1", &["state", "priority"]),
        json!(["Done", "Medium"])
    );
    let shown = sandbox.run(&["show", "PAY-1"]).stdout;
    assert!(
        shown.contains("set aside, since it was changed here too: priority: Medium → High"),
        "{shown}"
    );
    assert_eq!(
        keys(&sandbox.json(&["standup"])["reports"][0]["in_progress"]),
        [""; 0]
    );
}

fn a_resolution_that_is_not_known_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("jira.csv", "Issue key,Summary,Status,Resolution\nPAY-1,A,Done,Fixed\nPAY-2,B,Done,Parked\nPAY-3,C,Done,Won't Do");
    let said = sandbox.run(&["import", "jira.csv"]).stdout;
    assert!(
        said.contains("unless [jira] removed lists them: \"Parked\"\n"),
        "{said}"
    );
}

fn beads_are_merged_in_the_same_way() {
    let sandbox = Sandbox::new();
    let import = |priority: u8, updated: &str| {
        let bead = json!({"id": "bd-a", "title": "Ledger", "description": "From beads", "priority": priority,
            "created_at": "2027-01-04T09:00:00Z", "updated_at": updated});
        sandbox.write("issues.jsonl", bead.to_string());
        sandbox.json(&["import", "issues.jsonl"]);
    };
    import(3, "2027-01-04T09:00:00Z");
    sandbox.json(&[
        "edit",
        "BD-1",
        "-d",
        "Written here",
        "--assignee",
        "me",
        "--state",
        "done",
    ]);
    import(0, "2027-01-13T10:00:00Z");
    assert_eq!(
        sandbox.fields("BD-1", &["priority", "description", "state", "assignee"]),
        json!(["Highest", "Written here", "Done", "ana"])
    );
}

fn a_link_in_a_file_that_holds_one_end_reaches_the_other() {
    let sandbox = Sandbox::new();
    import(&sandbox, &FIRST);
    import(
        &sandbox,
        &["PAY-1,101,Ledger,To Do,Low,,2027-01-04 09:00,2027-01-06 09:00,From Jira,,,PAY-2"],
    );
    assert_eq!(links(&sandbox, "PAY-2"), ["is blocked by PAY-1"]);
    assert_eq!(keys(&sandbox.json(&["ready"])["items"]), ["PAY-1", "PAY-3"]);
    import(
        &sandbox,
        &["PAY-1,101,Ledger,To Do,Low,,2027-01-04 09:00,2027-01-07 09:00,From Jira,,,"],
    );
    assert_eq!(links(&sandbox, "PAY-2"), [""; 0]);
}

fn a_parent_from_the_file_and_one_set_here_make_no_cycle() {
    let sandbox = Sandbox::new();
    import(&sandbox, &FIRST);
    sandbox.json(&["edit", "PAY-1", "--type", "story"]);
    sandbox.json(&["edit", "PAY-2", "--parent", "PAY-1"]);
    let row = "PAY-1,101,Ledger,To Do,Low,,2027-01-04 09:00,2027-01-06 09:00,From Jira,102,,";
    let notes = import(&sandbox, &[row])["notes"].to_string();
    assert!(
        notes.contains("Left without a parent, to end a cycle"),
        "{notes}"
    );
    let parents = ["PAY-1", "PAY-2"].map(|key| sandbox.json(&["show", key])["parent"].is_string());
    assert_ne!(parents[0], parents[1]);
    assert_eq!(import(&sandbox, &[row])["unchanged"], 1);
}

fn a_row_dated_in_the_future_gives_way_to_the_corrected_file() {
    let mut sandbox = Sandbox::new();
    let wrong = FIRST[0].replace("2027-01-05", "2028-01-05");
    write(&sandbox, &[&wrong]);
    assert_snapshot!(sandbox.run(&["import", "jira.csv"]).stdout.lines().find(|line| line.contains("future")).unwrap(),
        @"Dated in the future, so taken as dated now until a file corrects it: PAY-1");
    assert_eq!(sandbox.fields("PAY-1", &["updated"]), json!([NOW]));
    sandbox.set("SCRUMLINE_NOW", "2027-01-14T09:00:00Z");
    assert_eq!(import(&sandbox, &[&wrong])["unchanged"], 1);
    import(&sandbox, &[&FIRST[0].replace("Ledger", "A ledger")]);
    assert_eq!(
        sandbox.fields("PAY-1", &["title", "updated"]),
        json!(["A ledger", "2027-01-05T09:00:00Z"])
    );
}

fn what_is_added_here_is_numbered_apart_from_jira() {
    let sandbox = Sandbox::new();
    import(&sandbox, &FIRST[..2]);
    assert_eq!(sandbox.json(&["add", "Added here"])["key"], "PAY-1000001");
    assert_eq!(import(&sandbox, &FIRST)["added"], 1);
    assert_eq!(sandbox.json(&["add", "And another"])["key"], "PAY-1000002");
}

fn an_item_under_a_key_that_jira_has_since_used_makes_way(postgres: Option<&str>) {
    let sandbox = Sandbox::on(postgres);
    import(&sandbox, &FIRST);
    sandbox.json(&["add", "Added here", "--type", "story", "-d", "First"]);
    sandbox.json(&["edit", "PAY-1000001", "-d", "Second"]);
    sandbox.json(&["add", "A part", "--parent", "PAY-1000001"]);
    sandbox.json(&["link", "PAY-2", "blocked-by", "PAY-1000001"]);
    sandbox.write("notes.txt", "Notes");
    sandbox.json(&["attach", "PAY-1000001", "notes.txt"]);

    let taken = "PAY-1000001,900,From Jira,Done,Low,,2027-01-04 09:00,2027-01-05 09:00,,,,";
    let notes = import(&sandbox, &[FIRST[1], taken])["notes"].to_string();
    assert!(notes.contains("PAY-1000001 is now PAY-1000003"), "{notes}");
    assert_eq!(
        sandbox.fields(
            "PAY-1000001",
            &["title", "attachments", "versions", "links"]
        ),
        json!(["From Jira", null, null, null])
    );
    let moved = sandbox.json(&["show", "PAY-1000003"]);
    assert_eq!(
        [
            &moved["title"],
            &moved["attachments"][0]["name"],
            &moved["versions"][0]["text"]
        ],
        ["Added here", "notes.txt", "First"]
    );
    assert_eq!(keys(&moved["children"]), ["PAY-1000002"]);
    assert_eq!(
        sandbox.fields("PAY-2", &["waiting_on"]),
        json!([["PAY-1000003"]])
    );
    assert_eq!(
        keys(&sandbox.json(&["search", "added here"])["items"]),
        ["PAY-1000003"]
    );
    assert_eq!(sandbox.json(&["doctor"])["ok"], true);
}

#[test]
fn mentions_and_earlier_texts_follow_a_comment_that_an_earlier_one_moves() {
    let sandbox = Sandbox::new();
    let import = |updated: &str, comment: &str| {
        let header = "Issue key,Issue id,Summary,Status,Created,Updated,Comment";
        let row = format!("PAY-1,101,Ledger,To Do,2027-01-04 09:00,{updated},{comment}");
        sandbox.write("jira.csv", format!("{header}\n{row}"));
        sandbox.json(&["import", "jira.csv"]);
    };
    import("2027-01-05 09:00", "");
    sandbox.write("scrumline.toml", "[people]\nben = {}\n");
    sandbox.json(&["comment", "PAY-1", "@ben, a frist look?"]);
    sandbox.json(&["comment", "PAY-1", "--amend", "@ben, a first look?"]);

    import("2027-01-06 09:00", "2027-01-06 09:00;ana;From Jira");
    let inbox = sandbox.run(&["--as", "ben", "inbox"]).stdout;
    assert!(inbox.contains("a first look?"), "{inbox}");
    let versions = sandbox.json(&["show", "PAY-1"]);
    assert_eq!(versions["versions"][0]["comment"], 2, "{versions}");
}
