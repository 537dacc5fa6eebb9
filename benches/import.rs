//! Times `import` of 10,000 made-up items in each format, and `export`. Fails if one takes over a second.

use std::fmt::Write;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;

use serde_json::json;

const ITEMS: usize = 10_000;
const ROUNDS: usize = 5;
const MOST_SECONDS: f64 = 1.0;
const CASES: [&str; 5] = ["Jira CSV", "The same CSV again", "Beads", "Export", "Restore"];

fn main() -> ExitCode {
    let files = tempfile::tempdir().expect("a folder");
    let file = |name: &str| files.path().join(name).to_str().expect("a plain path").to_owned();
    let (csv, beads, backup, report) = (file("jira.csv"), file("issues.jsonl"), file("backup.jsonl"), file("report"));
    fs::write(&csv, jira_csv()).and_then(|()| fs::write(&beads, beads_jsonl())).expect("room for the files");
    let round = |_| {
        let [first, second, third] = [(); 3].map(|()| tempfile::tempdir().expect("a folder"));
        [
            seconds(first.path(), &["import", &csv], &report),
            seconds(first.path(), &["import", &csv], &report),
            seconds(second.path(), &["import", &beads], &report),
            seconds(first.path(), &["export"], &backup),
            seconds(third.path(), &["import", &backup], &report),
        ]
    };
    let rounds: Vec<_> = (0..ROUNDS).map(round).collect();

    let mut is_missed = false;
    println!("| {ITEMS} items | File, MB | Median of {ROUNDS}, seconds |\n|---|---|---|");
    for (case, (name, file)) in CASES.iter().zip([&csv, &csv, &beads, &backup, &backup]).enumerate() {
        let mut times: Vec<_> = rounds.iter().map(|round| round[case]).collect();
        times.sort_by(f64::total_cmp);
        let (median, megabytes) = (times[ROUNDS / 2], fs::metadata(file).expect("a file").len() >> 20);
        is_missed |= median > MOST_SECONDS;
        println!("| {name} | {megabytes} | {median:.2} |{}", if median > MOST_SECONDS { " MISSED" } else { "" });
    }
    if is_missed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn seconds(folder: &Path, args: &[&str], output: &str) -> f64 {
    let mut program = Command::new(env!("CARGO_BIN_EXE_scrumline"));
    program.args(args).env_clear().env("SCRUMLINE_DIR", folder).stdout(File::create(output).expect("a file"));
    let began = Instant::now();
    assert!(program.status().expect("the program starts").success());
    began.elapsed().as_secs_f64()
}

/// Words from a vocabulary of 5,000, different for each item.
fn words(item: usize, count: usize) -> String {
    (1..=count).map(|place| format!("w{:x}", (item * 31 + place * place * 97) % 5_000)).collect::<Vec<_>>().join(" ")
}

/// 60 columns, as an export of all fields has.
fn jira_csv() -> String {
    let mut file = format!(
        "Summary,Issue key,Issue id,Issue Type,Status,Priority,Assignee,Assignee Id,Created,Updated,Resolved,Labels,\
         Description,Sprint,Custom field (Story Points),Outward issue link (Blocks),Comment,Parent{}\n",
        ",Watchers".repeat(42)
    );
    for n in 1..=ITEMS {
        let (status, resolved) = [("To Do", ""), ("In Progress", ""), ("Done", "20/Apr/26 3:00 PM")][n % 3];
        let (kind, parent) =
            if n % 50 == 1 { ("Epic", String::new()) } else { ("Story", (n - (n - 1) % 50).to_string()) };
        let blocks = if n % 10 == 0 { format!("PAY-{}", n - 1) } else { String::new() };
        let (title, description, comment, person) = (words(n, 7), words(n + 1, 80), words(n + 2, 25), n % 12);
        writeln!(
            file,
            "{title},PAY-{n},{n},{kind},{status},Medium,Person {person},712020:{person},02/Mar/26 9:15 AM,\
             22/Apr/26 7:56 AM,{resolved},api,\"{description}\",Sprint {},3.0,{blocks},10/Mar/26 1:00 PM;712020:1;{comment},{parent}{}",
            n / 60,
            ",x".repeat(42)
        )
        .expect("a string takes any text");
    }
    file
}

fn beads_jsonl() -> String {
    let bead = |n: usize| {
        let on = [(n - n % 50, "parent-child"), (n - usize::from(n % 10 == 9), "blocks")];
        let on = on.iter().filter(|(other, _)| *other != n);
        let status = ["open", "in_progress", "closed"][n % 3];
        let bead = json!({
            "id": format!("bd-{n:x}"), "title": words(n, 7), "description": words(n + 1, 80), "status": status,
            "priority": n % 5, "issue_type": "task", "created_by": "ana", "labels": ["api"],
            "created_at": "2026-03-02T09:15:00.123456Z", "updated_at": "2026-04-22T07:56:00.123456Z",
            "dependencies": on.map(|(other, kind)| json!({"depends_on_id": format!("bd-{other:x}"), "type": kind})).collect::<Vec<_>>(),
            "comments": [{"id": n, "author": "ana", "text": words(n + 2, 25), "created_at": "2026-03-10T13:00:00Z"}],
        });
        format!("{bead}\n")
    };
    (0..ITEMS).map(bead).collect()
}
