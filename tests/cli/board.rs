//! The backlog from the command line. The rules of claiming are in `claims.rs` and in the model test of `app`.

mod patches;
mod queries;

use std::process::Command;

use insta::assert_snapshot;
use serde_json::json;

use crate::sandbox::{Sandbox, keys};

crate::both_ways::on_every_store!(
    items_are_edited_ranked_and_filtered,
    search_follows_edits_and_comments,
    sprints_narrow_ready_work_and_carry_it_over,
    attachments_come_back_byte_for_byte_also_from_a_backup,
);
crate::both_ways::both_ways!(
    show_says_who_did_what,
    a_cycle_is_refused_and_shown,
    bad_input_is_refused_with_a_hint_and_changes_nothing,
    a_type_can_have_states_of_its_own,
    csv_holds_no_formula,
    an_id_from_before_an_import_names_the_same_item_everywhere,
);

/// Project APP, with an item for each title.
pub fn backlog(postgres: Option<&str>, titles: &[&str]) -> Sandbox {
    let sandbox = Sandbox::on(postgres);
    sandbox.json(&["init", "APP"]);
    titles
        .iter()
        .for_each(|title| drop(sandbox.json(&["add", "--", title])));
    sandbox
}

impl Sandbox {
    /// The keys of the items that a command lists.
    #[track_caller]
    pub fn listed(&self, args: &[&str]) -> String {
        keys(&self.json(args)["items"]).join(" ")
    }
}

fn items_are_edited_ranked_and_filtered(postgres: Option<&str>) {
    let sandbox = backlog(postgres, &["One", "Two", "Three"]);
    let bug = sandbox.json(&[
        "add",
        "Four",
        "--type",
        "bug",
        "--points",
        "0.5",
        "--label",
        "100%_sure",
        "--assignee",
        "me",
        "--priority",
        "p1",
    ]);
    assert_eq!(
        json!([
            bug["type"],
            bug["points"],
            bug["assignee_kind"],
            bug["priority"]
        ]),
        json!(["Bug", 0.5, "person", "High"])
    );
    for filter in [
        ["--type", "BUG"],
        ["--label", "100%_Sure"],
        ["--assignee", "Ana"],
    ] {
        assert_eq!(sandbox.listed(&[&["list"], &filter[..]].concat()), "APP-4");
    }
    assert_eq!(sandbox.listed(&["list", "--label", "100%"]), "");

    sandbox.json(&["rank", "app-4", "--top"]);
    sandbox.json(&["rank", "APP-1", "--after", "APP-2"]);
    sandbox.json(&["rank", "APP-3", "--before", "APP-1"]);
    sandbox.json(&["progress", "APP-2", "--state", "done"]);
    assert_eq!(sandbox.listed(&["list"]), "APP-4 APP-3 APP-1");
    assert_eq!(
        sandbox.listed(&["list", "--all"]),
        "APP-4 APP-2 APP-3 APP-1"
    );

    let cleared = sandbox.json(&[
        "edit",
        "APP-4",
        "--points",
        "none",
        "--assignee",
        "none",
        "--remove-label",
        "100%_sure",
    ]);
    assert!(
        ["points", "assignee", "labels"]
            .iter()
            .all(|field| cleared.get(field).is_none()),
        "{cleared}"
    );
}

fn search_follows_edits_and_comments(postgres: Option<&str>) {
    let sandbox = backlog(
        postgres,
        &["Refunds for cards", "Ledger", "API支付失败时重试", "失败"],
    );
    sandbox.json(&[
        "edit",
        "APP-2",
        "--description",
        "Record each refund in src/books/entry.rs",
    ]);
    sandbox.json(&["comment", "APP-3", "A zeppelin was seen"]);
    for (words, found) in [
        ("refund", "APP-1 APP-2"),
        ("ledger REFUND", "APP-2"),
        ("books", "APP-2"),
        ("zepp", "APP-3"),
        ("失败", "APP-4 APP-3"),
        ("api 失败", "APP-3"),
        ("app-2", "APP-2"),
        ("\"ledger\" & (!*:", "APP-2"),
        ("'", ""),
    ] {
        assert_eq!(sandbox.listed(&["search", words]), found, "{words}");
    }
    sandbox.json(&["edit", "APP-2", "--title", "Journal", "--description", ""]);
    assert_eq!(
        [
            sandbox.listed(&["search", "ledger"]),
            sandbox.listed(&["search", "journal"])
        ],
        ["", "APP-2"]
    );
}

fn sprints_narrow_ready_work_and_carry_it_over(postgres: Option<&str>) {
    let sandbox = backlog(postgres, &["Outside", "Finished", "Whole"]);
    sandbox.json(&["add", "Part", "--parent", "APP-3"]);
    sandbox.json(&["sprint", "create", "One"]);
    sandbox.json(&["sprint", "create", "Two"]);
    sandbox.json(&["sprint", "add", "One", "APP-2", "APP-3"]);
    assert_eq!(sandbox.listed(&["ready"]), "APP-1 APP-2 APP-4");

    assert_eq!(
        sandbox.json(&["sprint", "start", "--end", "2027-01-22"])["end"],
        "2027-01-22T23:59:59Z"
    );
    assert_eq!(sandbox.listed(&["ready"]), "APP-2 APP-4");
    assert_eq!(
        sandbox.failure(&["sprint", "start", "Two"]),
        (3, "sprint_running".into())
    );

    sandbox.json(&["progress", "APP-2", "--state", "done"]);
    assert_eq!(
        sandbox.json(&["sprint", "close"])["carried_over"],
        json!(["APP-3", "APP-4"])
    );
    assert_eq!(
        sandbox.json(&["show", "APP-4"])["sprints"],
        json!(["One", "Two"])
    );
    assert_eq!(
        sandbox.failure(&["sprint", "add", "APP-1", "--sprint", "One"]),
        (3, "sprint_closed".into())
    );

    sandbox.json(&["sprint", "create", "Sprint-3"]);
    assert_eq!(
        sandbox.json(&["sprint", "add", "Sprint-3", "APP-1"])["name"],
        "Sprint-3"
    );
}

fn attachments_come_back_byte_for_byte_also_from_a_backup(postgres: Option<&str>) {
    let sandbox = backlog(postgres, &["Zeppelin"]);
    let content: Vec<u8> = (0..=255).cycle().take(70_000).collect();
    sandbox.write("logs/run.bin", &content);
    sandbox.json(&["attach", "APP-1", "logs/run.bin"]);

    let restored = Sandbox::new();
    restored.write("backup.jsonl", sandbox.run(&["export"]).stdout);
    restored.json(&["import", "backup.jsonl"]);
    for place in [&sandbox, &restored] {
        assert_eq!(
            place
                .command(&["attachment", "APP-1", "run.bin"])
                .output()
                .unwrap()
                .stdout,
            content
        );
        assert_eq!(place.listed(&["search", "zeppelin"]), "APP-1");
    }
}

fn show_says_who_did_what() {
    let sandbox = backlog(None, &["Paint \x1b[31mthe shed"]);
    sandbox.json(&["pick-up", "--as", "painter"]);
    sandbox.write("note.txt", "\u{feff}First coat\r\nis dry\r\n");
    sandbox.json(&["comment", "APP-1", "--file", "note.txt"]);
    assert_snapshot!(sandbox.run(&["show", "app-1"]), @"
    APP-1 Paint [31mthe shed
    Type      Task
    State     In Progress
    Assignee  painter (agent)
    Revision  3

    Comments
    2027-01-13 09:00 ana
      First coat
      is dry

    History
    2027-01-13 09:00 ana  created
    2027-01-13 09:00 painter (agent)  assignee: none → painter
    2027-01-13 09:00 painter (agent)  state: To Do → In Progress
    2027-01-13 09:00 ana  commented
    [exit 0]
    ");
}

fn a_cycle_is_refused_and_shown() {
    let sandbox = backlog(None, &["One"]);
    sandbox.json(&["add", "Two", "--blocked-by", "APP-1"]);
    sandbox.json(&["add", "Three", "--parent", "APP-2"]);
    let refusal = |args: &[&str]| {
        let ran = sandbox.run(args);
        assert_eq!(ran.status, 3, "{ran}");
        ran.stderr
            .lines()
            .next()
            .unwrap()
            .rsplit(": ")
            .next()
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        refusal(&["link", "APP-2", "blocks", "APP-1"]),
        "APP-1 → APP-2 → APP-1"
    );
    assert_eq!(
        refusal(&["link", "APP-1", "blocked-by", "APP-3"]),
        "APP-1 → APP-3 → APP-2 → APP-1"
    );
    assert_eq!(
        refusal(&["edit", "APP-2", "--parent", "APP-3"]),
        "APP-2 → APP-3 → APP-2"
    );
    assert_eq!(sandbox.listed(&["ready"]), "APP-1");
    assert_eq!(
        sandbox.json(&["show", "APP-1"])["links"],
        json!([{ "relation": "blocks", "key": "APP-2" }])
    );
}

fn bad_input_is_refused_with_a_hint_and_changes_nothing() {
    let sandbox = backlog(None, &["One"]);
    let long = "x".repeat(501);
    for (args, status, code) in [
        (&["add", " "][..], 2, "blank"),
        (&["add", &long], 2, "too_long"),
        (&["add", "Two", "--type", "Saga"], 2, "unknown_type"),
        (&["add", "Two", "--blocked-by", "APP-9"], 2, "not_found"),
        (
            &["add", "Two", "--type", "Epic", "--parent", "APP-1"],
            3,
            "bad_hierarchy",
        ),
        (&["add", "Two", "--due", "1/2/27"], 2, "bad_date"),
        (&["progress", "APP-1"], 2, "nothing_to_update"),
        (
            &["progress", "APP-1", "--points", "3", "--state", "Limbo"],
            2,
            "unknown_state",
        ),
        (
            &["progress", "APP-1", "--link", "javascript:alert(1)"],
            2,
            "bad_link",
        ),
        (
            &["edit", "APP-1", "--title", "Stale", "--revision", "7"],
            3,
            "stale_revision",
        ),
        (&["adopt", "APP-1"], 3, "not_mirrored"),
    ] {
        assert_eq!(sandbox.failure(args), (status, code.into()), "{args:?}");
    }
    assert_eq!(sandbox.listed(&["list", "--all"]), "APP-1");
    assert_eq!(
        sandbox.json(&["edit", "APP-1", "--title", "Fresh", "--revision", "1"])["revision"],
        2
    );
}

fn a_type_can_have_states_of_its_own() {
    let sandbox = backlog(None, &[]);
    sandbox.write(
        "scrumline.toml",
        "project = 'APP'\n[states.Spike]\nproposed = ['Idea']\nin_progress = ['Trying']\nreview = 'Demo'",
    );
    assert_eq!(
        sandbox.json(&["add", "One", "--type", "spike"])["state"],
        "Idea"
    );
    assert_eq!(sandbox.json(&["pick-up"])["state"], "Trying");
    assert_eq!(
        sandbox.json(&["report", "APP-1", "--status", "done"])["state"],
        "Demo"
    );
    assert_eq!(
        sandbox.json(&["edit", "APP-1", "--type", "Task"])["state"],
        "In Review"
    );
}

fn csv_holds_no_formula() {
    let sandbox = backlog(None, &["=1+1", "-2, \"so\"", "a;@SUM(A1)"]);
    assert_snapshot!(sandbox.run(&["list", "--csv"]).stdout, @r#"
    key,title,type,state,category,priority,points,assignee,parent,sprints,labels,due,releases,created,updated,started,finished
    APP-1,'=1+1,Task,To Do,proposed,,,,,,,,,2027-01-13,2027-01-13,,
    APP-2,"'-2, ""so""",Task,To Do,proposed,,,,,,,,,2027-01-13,2027-01-13,,
    APP-3,a;'@SUM(A1),Task,To Do,proposed,,,,,,,,,2027-01-13,2027-01-13,,
    "#);
}

#[test]
fn every_worktree_sees_the_same_store_and_git_sees_none_of_it() {
    let sandbox = backlog(None, &["One"]);
    let git = |args: &str| {
        let mut git = Command::new("git");
        git.env_clear()
            .env("PATH", std::env::var("PATH").unwrap())
            .env("GIT_CONFIG_NOSYSTEM", "1");
        let output = git
            .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(args.split(' '))
            .current_dir(sandbox.folder())
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    [
        "init -q",
        "add .",
        "commit -qm start",
        "worktree add -q ../other",
    ]
    .iter()
    .for_each(|args| drop(git(args)));
    assert_eq!(git("ls-files"), "scrumline.toml\n");

    sandbox.write("../other/deep/file", "");
    let added = sandbox
        .command(&["add", "Two"])
        .current_dir(sandbox.folder().join("../other/deep"))
        .output()
        .unwrap();
    assert!(added.status.success());
    assert_eq!(sandbox.listed(&["list"]), "APP-1 APP-2");
}

fn an_id_from_before_an_import_names_the_same_item_everywhere() {
    let sandbox = backlog(None, &[]);
    let bead = |(day, id)| {
        let time = format!("2027-01-0{day}T09:00:00Z");
        json!({ "id": id, "title": id, "status": "open", "created_at": time, "updated_at": time })
            .to_string()
            + "\n"
    };
    // The first looks like the key that the second is given.
    sandbox.write(
        "issues.jsonl",
        (1..)
            .zip(["app-2", "app-x.1", "OLD-9"])
            .map(bead)
            .collect::<String>(),
    );
    sandbox.json(&["import", "issues.jsonl"]);
    let run = |line: &str| sandbox.json(&line.split(' ').collect::<Vec<_>>());
    for (line, key) in [
        ("show app-2", "APP-1"),
        ("show OLD-9", "APP-3"),
        ("edit app-2 --points 1", "APP-1"),
        ("edit APP-2 --points 2", "APP-2"),
        ("pick-up app-x.1", "APP-2"),
        ("rank app-x.1 --before app-2", "APP-2"),
    ] {
        assert_eq!(run(line)["key"], key, "{line}");
    }
    assert_eq!(
        run("link app-2 blocked-by app-x.1")["links"][0]["key"],
        "APP-2"
    );
    let part = json!({ "title": "Part", "parent": "app-2", "blocked_by": ["app-x.1"] });
    let part = crate::mcp::Agent::start(&sandbox, &[]).call("create_item", part);
    assert_eq!(
        [&part["parent"], &part["links"][0]["key"]],
        ["APP-1", "APP-2"]
    );
    assert_eq!(sandbox.failure(&["brief", "app-y"]), (2, "bad_key".into()));
}
