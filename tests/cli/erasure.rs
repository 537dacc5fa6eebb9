//! Text that becomes restricted is erased wherever it went. Every word of it here holds `zq`, and what
//! people wrote here holds `mine`.

use std::path::{Path, PathBuf};

use scrumline_standins::jira::{Deployment, Editor, Jira, Site};
use scrumline_standins::on_both_databases;
use serde_json::{Value, json};

use crate::jira_site::{NOW, hour, signed_in};
use crate::sandbox::Sandbox;
use crate::served::outcome;

on_both_databases!(
    a_sync_erases_an_issue_wherever_it_went,
    an_import_erases_an_issue_and_keeps_what_was_written_here
);

pub const TITLE: &str = "Titlezq of the takeoverzq";
const FIRST_TITLE: &str = "Firstzq namezq";
pub const DESCRIPTION: &str = "Offerzq ninezq millionzq beforezq Fridayzq closeszq.\npasswordzq";
const COMMENT: &str = "Lawyerszq saidzq yeszq todayzq";
const MARKERS: [&str; 9] = [
    "titlezq",
    "takeoverzq",
    "firstzq",
    "offerzq",
    "closeszq",
    "passwordzq",
    "lawyerszq",
    "holderzq",
    "labelzq",
];

/// The markers in the export, and in the bytes of every file in the data folder but git's own.
pub fn traces(sandbox: &Sandbox) -> Vec<String> {
    // The files first, since any command finishes an erasure that was left undone.
    let read = |file: PathBuf| {
        (
            file.display().to_string(),
            String::from_utf8_lossy(&std::fs::read(file).unwrap()).into_owned(),
        )
    };
    let mut places = Vec::from_iter(
        files(&sandbox.folder().join(".scrumline"))
            .into_iter()
            .map(read),
    );
    let export = sandbox.run(&["export"]);
    assert_eq!(export.status, 0, "{export}");
    places.extend(
        export
            .stdout
            .lines()
            .map(|line| (line.to_owned(), line.to_owned())),
    );
    let mut found = Vec::new();
    for (place, text) in places {
        let text = text.to_lowercase();
        found.extend(
            MARKERS
                .iter()
                .filter(|it| text.contains(*it))
                .map(|it| format!("{it} in {place}")),
        );
    }
    found
}

pub fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().map(Result::unwrap);
    let entries =
        entries.filter(|entry| !entry.path().is_symlink() && entry.file_name() != "repositories");
    entries
        .flat_map(|it| {
            if it.path().is_dir() {
                files(&it.path())
            } else {
                vec![it.path()]
            }
        })
        .collect()
}

#[track_caller]
pub fn assert_erased(sandbox: &Sandbox) {
    assert_eq!(traces(sandbox), [""; 0]);
}

#[track_caller]
fn assert_kept(sandbox: &Sandbox, words: &[&str]) {
    let export = sandbox.run(&["export"]).stdout;
    for word in words {
        assert!(export.contains(word), "{word} was lost:\n{export}");
    }
}

/// PAY-1 is the issue, and has changed since APP-1 was adopted from it.
fn adopted(deployment: Deployment, postgres: Option<&str>) -> (Jira, Sandbox) {
    let mut site = Site::new(deployment, "PAY");
    let sprint = site.sprint("Sprint 1", hour(0), hour(11 * 24));
    site.add(FIRST_TITLE, hour(0))
        .sprints(&[sprint])
        .description(DESCRIPTION)
        .points(13.0)
        .assignee("holderzq")
        .labels(&["labelzq"])
        .at(hour(1))
        .comment(COMMENT);
    site.add("Waits for it", hour(0))
        .sprints(&[sprint])
        .at(hour(1))
        .blocked_by("PAY-1");
    let jira = site.start();
    let sandbox = signed_in(&jira, postgres);
    sandbox.json(&["sync"]);
    sandbox.json(&["init", "APP"]);
    sandbox.json(&["adopt", "PAY-1"]);
    jira.edit(|site| _ = site.issue("PAY-1").at(hour(2)).title(TITLE));
    sandbox.json(&["sync"]);
    (jira, sandbox)
}

fn a_sync_erases_an_issue_wherever_it_went(postgres: Option<&str>) {
    erases(postgres, |issue| {
        _ = issue.at(hour(3)).security_level("Board")
    });
}

#[test]
fn so_does_losing_sight_of_it() {
    erases(None, |issue| _ = issue.forbidden(true));
    erases(None, |issue| _ = issue.at(hour(3)).move_to("OPS"));
}

#[test]
fn an_undo_brings_no_erased_text_back() {
    let (jira, sandbox) = adopted(Deployment::Cloud, None);
    let token = sandbox.token("ana", "write");
    let server = sandbox.serve();
    let renaming = json!({ "keys": ["APP-1"], "title": "mine" });
    let undo = server.call(&token, "change_items?project=APP", renaming)["undo"].take();
    jira.edit(|site| _ = site.issue("PAY-1").at(hour(3)).security_level("Board"));
    sandbox.json(&["sync"]);

    let request = server.post("/api/v1/undo_change?project=APP");
    let request = request.bearer_auth(&token).json(&json!({ "undo": undo }));
    assert_eq!(outcome(request).1, "changed_since_shown");
    assert_eq!(sandbox.json(&["show", "APP-1"])["title"], "mine");
}

fn erases(postgres: Option<&str>, hide: fn(&mut Editor)) {
    let (jira, sandbox) = adopted(Deployment::Cloud, postgres);
    let local = |args: &[&str]| sandbox.json(&[args, &["--project", "APP"]].concat());
    local(&[
        "edit",
        "APP-1",
        "--description",
        &format!("{DESCRIPTION}\nmine1"),
    ]);
    local(&[
        "edit",
        "APP-1",
        "--description",
        "mine2",
        "--title",
        &format!("{FIRST_TITLE}, mine3"),
    ]);
    local(&["comment", "APP-1", &format!("mine4, on \"{COMMENT}\"")]);
    // Its earlier text holds the quote too.
    local(&["comment", "APP-1", "--amend", &format!("So: {COMMENT}")]);
    local(&[
        "add",
        &format!("mine5 for {TITLE}"),
        "--parent",
        "APP-1",
        "--type",
        "Task",
    ]);
    local(&["add", "mine6"]);
    let plan = format!(
        "common_brief = 'mine7: see PAY-1, {TITLE}'\nfeature = {{ title = 'Plan', goal = 'mine8' }}\n\
         stories = [{{ title = 'Story', wave = 1, tasks = [{{ title = 'Task', brief = 'mine9. {COMMENT}' }}] }}]"
    );
    sandbox.write("plan.toml", plan);
    local(&["plan", "capture", "plan.toml"]);
    sandbox.json(&["comment", "PAY-1", &format!("mine10 about {TITLE}")]);
    sandbox.json(&["--as", "builder", "comment", "PAY-1", "Holderzq, any news?"]);
    sandbox.json(&["transition", "PAY-1", "Done"]);
    // An open connection keeps SQLite's log from being removed.
    let token = sandbox.token("reader", "read");
    let server = sandbox.serve();
    assert!(server.page(&token, "/approvals").contains("Titlezq"));
    let before = traces(&sandbox).join("\n");
    assert!(
        MARKERS
            .iter()
            .all(|marker| before.contains(&format!("{marker} in ")))
    );

    jira.edit(|site| hide(&mut site.issue("PAY-1")));
    sandbox.json(&["sync"]);
    assert_erased(&sandbox);
    let mine = Vec::from_iter((1..=10).map(|number| format!("mine{number}")));
    assert_kept(&sandbox, &Vec::from_iter(mine.iter().map(String::as_str)));
    let copy = sandbox.json(&["show", "APP-1"]);
    assert_eq!(
        [&copy["title"], &copy["description"], &copy["points"]],
        [&json!("(withheld), mine3"), &json!("mine2"), &Value::Null]
    );
    assert_eq!(local(&["search", "takeoverzq"])["items"], json!([]));
    assert_eq!(sandbox.json(&["approvals"])["proposals"], json!([]));
    for path in [
        "/",
        "/approvals",
        "/standups",
        "/standups/posted",
        "/decisions/review",
        "/decisions/digest",
        "/decisions/hygiene",
        "/items/APP-1",
        "/items/PAY-2",
    ] {
        assert!(!server.page(&token, path).contains("zq"), "{path}");
    }
    assert_eq!(sandbox.json(&["doctor"])["ok"], true);
}

#[test]
fn an_untouched_copy_is_left_with_its_key_and_the_reason_once() {
    let (jira, sandbox) = adopted(Deployment::DataCenter, None);
    jira.edit(|site| _ = site.issue("PAY-1").at(hour(3)).security_level("Board"));
    sandbox.json(&["sync"]);
    assert_erased(&sandbox);
    let copy = sandbox.json(&["show", "APP-1"]);
    assert_eq!(
        [&copy["title"], &copy["description"]],
        [&json!("PAY-1"), &Value::Null]
    );
    assert!(
        copy["comments"][0]["text"]
            .as_str()
            .unwrap()
            .contains("was erased")
    );

    // What is written from now on is ours, whatever else becomes of the issue.
    sandbox.json(&["edit", "APP-1", "--description", "mine"]);
    jira.edit(|site| _ = site.issue("PAY-1").forbidden(true));
    sandbox.json(&["sync"]);
    let later = sandbox.json(&["show", "APP-1"]);
    assert_eq!(
        [&later["description"], &later["comments"]],
        [&json!("mine"), &copy["comments"]]
    );
}

#[test]
fn a_sub_task_is_read_again_when_its_parent_is_restricted() {
    let mut site = Site::cloud("PAY");
    site.add("Parent", hour(0));
    site.add(TITLE, hour(0)).subtask_of("PAY-1");
    site.add("The latest change", hour(50));
    let jira = site.start();
    let sandbox = signed_in(&jira, None);
    sandbox.json(&["sync"]);
    jira.edit(|site| {
        site.issue("PAY-1").at(hour(NOW)).security_level("Board");
        // As of its last change, so that it is no update.
        site.issue("PAY-2").at(hour(0)).security_level("Board");
    });
    sandbox.json(&["sync"]);
    assert_erased(&sandbox);
}

#[test]
fn a_comment_that_becomes_restricted_goes_with_its_quotes() {
    let (jira, sandbox) = adopted(Deployment::Cloud, None);
    sandbox.json(&["comment", "APP-1", &format!("mine1: {COMMENT}")]);
    sandbox.json(&["comment", "PAY-1", &format!("mine2: {COMMENT}")]);
    let _server = sandbox.serve();
    jira.edit(|site| _ = site.issue("PAY-1").at(hour(3)).restrict_comments());
    sandbox.json(&["sync"]);
    assert!(!traces(&sandbox).join("\n").contains("lawyerszq in"));
    assert_kept(
        &sandbox,
        &["mine1", "mine2", TITLE, FIRST_TITLE, "passwordzq"],
    );
}

#[test]
fn notes_stored_before_a_project_was_known_for_a_service_desk_go_at_the_next_sync() {
    let mut site = Site::data_center("PAY");
    site.add("Refunds", hour(0))
        .at(hour(1))
        .comment("Public")
        .at(hour(2))
        .internal_note(COMMENT);
    site.add("The latest change", hour(50));
    let jira = site.start();
    let sandbox = signed_in(&jira, None);
    sandbox.json(&["sync"]);
    assert!(!traces(&sandbox).is_empty());
    jira.edit(|site| site.is_service_desk = true);
    sandbox.json(&["sync"]);
    assert_erased(&sandbox);
    assert_kept(&sandbox, &["Public"]);
}

/// A file in which PAY-1 has that level.
pub fn file(level: &str) -> String {
    format!(
        "Issue key,Summary,Status,Created,Updated,Assignee,Labels,Security Level,Description,Comment\n\
         PAY-1,{TITLE},To Do,04/Jan/26 9:00 AM,12/Jan/26 9:00 AM,Holderzq,labelzq,{level},\"{DESCRIPTION}\",11/Jan/26 1:00 PM;ben;{COMMENT}\n\
         PAY-2,Receipts,To Do,04/Jan/26 9:00 AM,12/Jan/26 9:00 AM,,,,,\n"
    )
}

pub fn import(sandbox: &Sandbox, file: &str) {
    sandbox.write("jira.csv", file);
    sandbox.json(&["import", "jira.csv"]);
}

fn an_import_erases_an_issue_and_keeps_what_was_written_here(postgres: Option<&str>) {
    let sandbox = Sandbox::on(postgres);
    import(
        &sandbox,
        &file("")
            .replace(TITLE, FIRST_TITLE)
            .replace("12/Jan", "11/Jan"),
    );
    import(&sandbox, &file(""));
    // These are all newer than the file that restricts it.
    sandbox.json(&[
        "edit",
        "PAY-1",
        "--description",
        &format!("{DESCRIPTION}\nmine1"),
    ]);
    sandbox.json(&[
        "edit",
        "PAY-1",
        "--description",
        &format!("mine2\n{DESCRIPTION}"),
        "--title",
        &format!("{TITLE} mine3"),
    ]);
    sandbox.json(&["comment", "PAY-1", &format!("mine4: {COMMENT}")]);
    sandbox.json(&["comment", "PAY-2", &format!("mine5: PAY-1 is {TITLE}")]);
    let _server = sandbox.serve();
    assert!(!traces(&sandbox).is_empty());

    for _ in 0..2 {
        import(&sandbox, &file("Board"));
        assert_erased(&sandbox);
        assert_kept(
            &sandbox,
            &["mine1", "mine2", "mine3", "mine4", "mine5", "Receipts"],
        );
    }
}

/// `tests/leftovers` is made-up data that 0.2.0 wrote: an issue was adopted, commented on, and then restricted.
#[test]
fn what_an_earlier_version_left_behind_is_erased_on_opening_and_on_restoring() {
    let left = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/leftovers");
    let opened = Sandbox::new();
    let restored = Sandbox::new();
    opened.write(
        ".scrumline/scrumline.db",
        std::fs::read(left.join("scrumline.db")).unwrap(),
    );
    opened.json(&["list", "--project", "APP"]);
    restored.json(&["import", left.join("export.jsonl").to_str().unwrap()]);
    assert!(
        std::fs::read_to_string(left.join("export.jsonl"))
            .unwrap()
            .contains(TITLE)
    );
    for sandbox in [opened, restored] {
        assert_erased(&sandbox);
        assert_kept(&sandbox, &["mine1", "mine2"]);
    }
}
