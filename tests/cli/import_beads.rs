//! `import` of beads' issues. The files here are made up.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::both_ways::{both_ways, on_every_store};
use crate::sandbox::{Sandbox, keys};

on_every_store!(
    importing_again_updates_and_duplicates_nothing,
    a_deferred_bead_and_its_children_become_ready_on_its_date
);
both_ways!(
    what_beads_holds_back_is_not_ready_and_old_ids_are_found,
    what_a_backlog_cannot_hold_is_mended_and_reported,
    a_custom_status_is_asked_for_and_a_bad_line_is_named,
    what_beads_holds_to_be_no_work_is_imported_and_never_offered,
);

/// The nth oldest bead, with dependencies written `type id`.
fn bead(nth: u32, id: &str, status: &str, dependencies: &[&str]) -> Value {
    let dependencies = dependencies
        .iter()
        .map(|dependency| dependency.split_once(' ').unwrap());
    let dependencies: Vec<_> = dependencies
        .map(|(kind, on)| json!({"depends_on_id": on, "type": kind}))
        .collect();
    let at = format!("2027-01-0{nth}T09:00:00.123456789-05:00");
    json!({"id": id, "title": id, "status": status, "priority": 2, "created_at": at, "updated_at": at, "dependencies": dependencies})
}

fn write(sandbox: &Sandbox, lines: &[Value]) {
    sandbox.write(
        "issues.jsonl",
        lines
            .iter()
            .map(|line| format!("{line}\n"))
            .collect::<String>(),
    );
}

fn importing_again_updates_and_duplicates_nothing(postgres: Option<&str>) {
    let sandbox = Sandbox::on(postgres);
    sandbox.json(&["init", "APP"]);
    let mut lines = vec![
        bead(2, "bd-b", "open", &["blocks bd-a"]),
        bead(1, "bd-a", "hooked", &[]),
    ];
    lines[0]["priority"] = json!(0);
    lines[0]["design"] = json!("Two tables");
    lines[0]["comments"] =
        json!([{"id": 1, "author": "ana", "text": "Soon", "created_at": "2027-01-03T09:00:00Z"}]);
    write(&sandbox, &lines);
    sandbox.json(&["import", "issues.jsonl"]);
    assert_eq!(
        sandbox.json(&["import", "issues.jsonl"])["projects"][0]["unchanged"],
        2
    );
    assert_eq!(keys(&sandbox.json(&["list"])["items"]), ["APP-2", "APP-1"]);
    let item = sandbox.json(&["show", "APP-2"]);
    assert_eq!(
        (&item["description"], &item["comments"][0]["text"]),
        (&json!("## Design\n\nTwo tables"), &json!("Soon"))
    );
    assert_eq!(
        (&item["links"][0]["relation"], &item["links"][0]["key"]),
        (&json!("is blocked by"), &json!("APP-1"))
    );

    lines[1]["status"] = json!("closed");
    lines[1]["closed_at"] = json!("2027-01-12T09:00:00Z");
    lines.push(bead(1, "bd-0", "open", &[]));
    write(&sandbox, &lines);
    sandbox.json(&["import", "issues.jsonl"]);
    assert_eq!(keys(&sandbox.json(&["list"])["items"]), ["APP-2", "APP-3"]);
}

fn what_beads_holds_back_is_not_ready_and_old_ids_are_found() {
    let sandbox = Sandbox::new();
    let statuses = (1..).zip(["blocked", "deferred", "pinned", "open"]);
    let mut lines: Vec<_> = statuses
        .map(|(nth, status)| bead(nth, &format!("bd-x{nth}"), status, &[]))
        .collect();
    lines.push(bead(5, "bd-x4.1", "open", &["blocks bd-x4"]));
    lines[4]["title"] = json!("Waits");
    write(&sandbox, &lines);
    sandbox.json(&["import", "issues.jsonl"]);
    assert_eq!(keys(&sandbox.json(&["ready"])["items"]), ["BD-4"]);
    assert_eq!(sandbox.json(&["show", "bd-x4.1"])["key"], "BD-5");
    assert_eq!(
        keys(&sandbox.json(&["search", "bd-x4.1"])["items"])[0],
        "BD-5"
    );
}

fn what_a_backlog_cannot_hold_is_mended_and_reported() {
    let sandbox = Sandbox::new();
    write(
        &sandbox,
        &[
            bead(
                1,
                "my-app-a",
                "open",
                &["parent my-app-b", "blocks my-app-c"],
            ),
            bead(
                2,
                "my-app-b",
                "open",
                &["parent_child my-app-a", "blocks gone-1"],
            ),
            bead(3, "my-app-c", "open", &["waits-for my-app-a"]),
            bead(
                4,
                "my-app-c.1",
                "open",
                &["parent-child my-app-a", "parent-child my-app-c"],
            ),
            json!({"_type": "memory", "key": "style", "value": "Short functions"}),
        ],
    );
    assert_snapshot!(sandbox.run(&["import", "issues.jsonl"]), @"
    MY_APP: 4 added, 0 updated, 0 unchanged
    Dependencies on no other issue in the file, left out: my-app-b on gone-1
    Second parents, kept as links: my-app-c.1 on my-app-a
    Blockers kept as plain links, to end a cycle: my-app-c on my-app-a
    Left without a parent, to end a cycle: MY_APP-2
    Not issues, so left out: line 5
    Next: `scrumline ready`. `scrumline show` also takes an old id
    [exit 0]
    ");
    let parent = |key| sandbox.json(&["show", key])["parent"].clone();
    assert_eq!(
        ["MY_APP-1", "MY_APP-2", "MY_APP-4"].map(parent),
        [json!("MY_APP-2"), Value::Null, json!("MY_APP-3")]
    );
    assert_eq!(
        sandbox.json(&["show", "MY_APP-3"])["links"][1]["relation"],
        "is in a blocking cycle with"
    );
}

fn a_custom_status_is_asked_for_and_a_bad_line_is_named() {
    let sandbox = Sandbox::new();
    write(
        &sandbox,
        &[
            bead(1, "bd-a", "open", &[]),
            bead(2, "bd-b", "needs_qa", &[]),
        ],
    );
    assert_eq!(
        sandbox.failure(&["import", "issues.jsonl"]),
        (2, "unknown_status".into())
    );
    sandbox.json(&["import", "issues.jsonl", "--status", "needs_qa=in_progress"]);
    assert_eq!(sandbox.json(&["show", "BD-2"])["state"], "Needs qa");

    write(
        &sandbox,
        &[bead(3, "bd-c", "open", &[]), json!({"id": "bd-d"})],
    );
    let ran = sandbox.run(&["import", "issues.jsonl"]);
    assert!(
        ran.status == 2
            && ran
                .stderr
                .contains("Line 2 is not a beads issue: missing field `title`"),
        "{ran}"
    );
    assert_eq!(keys(&sandbox.json(&["list"])["items"]), ["BD-1", "BD-2"]);
}

fn what_beads_holds_to_be_no_work_is_imported_and_never_offered() {
    let sandbox = Sandbox::new();
    let types = [
        "agent",
        "role",
        "rig",
        "message",
        "gate",
        "molecule",
        "merge-request",
    ];
    let marks = ["pinned", "is_template", "ephemeral", "wisp"];
    let fields = types
        .map(|name| ("issue_type", json!(name)))
        .into_iter()
        .chain(marks.map(|mark| (mark, json!(true))))
        .chain([("status", json!("pinned"))]);
    let mut lines = vec![bead(1, "x-work", "open", &[])];
    for (nth, (field, value)) in fields.enumerate() {
        let mut record = bead(2, &format!("x-r{nth}"), "open", &["parent-child x-work"]);
        record[field] = value;
        lines.push(record);
    }
    // A molecule's steps are work, and an open gate holds back what waits on it.
    lines.push(bead(3, "x-step", "open", &["parent-child x-r5"]));
    lines.push(bead(4, "x-gated", "open", &["blocks x-r4"]));
    write(&sandbox, &lines);
    assert_eq!(
        sandbox.json(&["import", "issues.jsonl"])["projects"][0]["added"],
        15
    );
    assert_eq!(
        sandbox.listed(&["ready"]),
        sandbox.listed(&["ready", "--type", "task"])
    );
    assert_eq!(keys(&sandbox.json(&["ready"])["items"]), ["X-1", "X-14"]);
    assert_eq!(sandbox.json(&["show", "x-r8"])["record"], true);
    assert_eq!(sandbox.failure(&["pick-up", "x-r8"]).1, "not_work");
    sandbox.json(&["edit", "x-r8", "--type", "task"]);
    sandbox.json(&["pick-up", "x-r8"]);
}

fn a_deferred_bead_and_its_children_become_ready_on_its_date(postgres: Option<&str>) {
    let mut sandbox = Sandbox::on(postgres);
    let mut lines = vec![
        bead(1, "x-now", "open", &[]),
        bead(2, "x-open", "open", &[]),
        bead(3, "x-epic", "deferred", &[]),
        bead(4, "x-child", "open", &["parent-child x-epic"]),
    ];
    lines[1]["defer_until"] = json!("2030-03-01T00:00:00Z");
    lines[2]["defer_until"] = json!("2030-03-01T12:00:00+02:00");
    lines[2]["issue_type"] = json!("epic");
    write(&sandbox, &lines);
    sandbox.json(&["import", "issues.jsonl"]);
    assert_eq!(
        sandbox.json(&["show", "X-2"])["deferred_until"],
        "2030-03-01T00:00:00Z"
    );
    assert_eq!(sandbox.failure(&["pick-up", "X-4"]).1, "deferred");
    for (now, ready) in [
        ("2030-02-28T23:59:59Z", &["X-1"][..]),
        ("2030-03-01T00:00:00Z", &["X-1", "X-2"]),
        ("2030-03-01T10:00:00Z", &["X-1", "X-2", "X-4"]),
    ] {
        sandbox.set("SCRUMLINE_NOW", now);
        assert_eq!(keys(&sandbox.json(&["ready"])["items"]), ready, "at {now}");
    }
}
