//! Ready work in other trackers, given the same backlog, and in the `sqlite3` program as the floor.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use crate::Board;
use crate::backlog::{Entry, entries};
use crate::timing::{median_ms, run};

const READY: &str = "SELECT key, title FROM items WHERE project = 'APP' AND category = 'proposed'
    AND assignee IS NULL AND open_blockers = 0 ORDER BY rank, number LIMIT 10";

pub fn compare(board: &Board, size: usize) {
    let ours = median_ms(|| run(board.command("ready")));
    println!("\n| Ready work at {size} items | ms | Times ours |\n|---|---|---|\n| Scrumline | {ours:.1} | 1 |");
    let time = |name: &str, folder: &Path, line: &[&str], prepare: fn(&Path, usize)| {
        if program(folder, &[line[0], "--version"]).output().is_err() {
            return println!("| {name} | not installed | |");
        }
        prepare(folder, size);
        let theirs = median_ms(|| run(program(folder, line)));
        println!("| {name} | {theirs:.1} | {:.2} |", theirs / ours);
    };
    let [first, second] = [(); 2].map(|()| TempDir::new().expect("a folder"));
    time("`sqlite3` on our store", board.folder.path(), &["sqlite3", ".scrumline/scrumline.db", READY], |_, _| {});
    time("filigree", first.path(), &["filigree", "ready"], fill_filigree);
    time(
        "Backlog.md",
        second.path(),
        &["backlog", "task", "list", "--ready", "--limit", "10", "--plain"],
        fill_backlog_md,
    );
}

fn program(folder: &Path, line: &[&str]) -> Command {
    let mut command = Command::new(line[0]);
    command
        .args(&line[1..])
        .current_dir(folder)
        .env_clear()
        .env("HOME", folder)
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command
}

fn fill_filigree(folder: &Path, size: usize) {
    let (id, time) = (|number: usize| format!("app-{number:010x}"), "2026-03-02T09:15:00+00:00");
    let issues = entries(size).map(|Entry { number, title, description, is_done, .. }| {
        let status = if is_done { "closed" } else { "open" };
        json!({ "_type": "issue", "id": id(number), "title": title, "description": description, "status": status, "priority": 2, "type": "task", "created_at": time, "updated_at": time })
    });
    let links = entries(size).filter_map(|entry| {
        Some(json!({ "_type": "dependency", "issue_id": id(entry.number), "depends_on_id": id(entry.blocker?), "type": "blocks", "created_at": time }))
    });
    fs::write(folder.join("all.jsonl"), issues.chain(links).map(|line| format!("{line}\n")).collect::<String>())
        .expect("room");
    run(program(folder, &["filigree", "init", "--prefix", "app"]));
    run(program(folder, &["filigree", "import", "all.jsonl"]));
}

fn fill_backlog_md(folder: &Path, size: usize) {
    run(program(folder, &["git", "init"]));
    run(program(folder, &["backlog", "init", "app", "--defaults", "--integration-mode", "none"]));
    for Entry { number, title, description, is_done, blocker } in entries(size) {
        let (status, blocker) =
            (if is_done { "Done" } else { "To Do" }, blocker.map(|other| format!("TASK-{other}")).unwrap_or_default());
        let task = format!(
            "---\nid: TASK-{number}\ntitle: {title}\nstatus: {status}\ncreated_date: '2026-03-02 09:15'\ndependencies: [{blocker}]\n---\n\n## Description\n\n{description}\n"
        );
        fs::write(folder.join(format!("backlog/tasks/task-{number} - work.md")), task).expect("room");
    }
}
