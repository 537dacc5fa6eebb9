//! Everyday commands at 100,000 items, beside the least that the `sqlite3` program must do for each on the same store.

use crate::figures::{Targets, heading, in_turns, row, shown};
use crate::install::{run, time};
use crate::record::{LARGE, RARE_WORD};

const MOST_TIMES_THE_FLOOR: f64 = 3.0;
const COMMANDS: [(&str, &str); 5] = [
    (
        "ready",
        "SELECT key, title FROM items WHERE project = 'PAY' AND category = 'proposed'
         AND assignee IS NULL AND open_blockers = 0 ORDER BY rank, number LIMIT 10",
    ),
    (
        "show PAY-5000",
        "SELECT * FROM items JOIN descriptions ON item_id = id WHERE key = 'PAY-5000'",
    ),
    (
        "search RARE",
        "SELECT key, items.title FROM search JOIN items ON id = search.rowid WHERE search MATCH 'RARE'",
    ),
    (
        "list",
        "SELECT key, title FROM items WHERE project = 'PAY' AND finished_at IS NULL ORDER BY rank, number LIMIT 50",
    ),
    (
        "add Fresh",
        "PRAGMA synchronous = FULL; INSERT INTO titles VALUES ('Fresh')",
    ),
];

pub fn compare(targets: &mut Targets) {
    let install = LARGE.install(None);
    let Some(name) = install.version_of("sqlite3") else {
        return;
    };
    let sqlite3 = |sql: &str| {
        let mut command = install.program("sqlite3");
        command.arg(install.sqlite_file()).arg(sql);
        command
    };
    run(sqlite3("CREATE TABLE titles (title TEXT)"));
    heading(&[
        "Whole process, 100,000 items",
        "ms",
        &format!("{name}, ms"),
        "Ratio",
    ]);
    for (line, sql) in COMMANDS {
        let [line, sql] = [line, sql].map(|text| text.replace("RARE", RARE_WORD));
        let [ours, floor] = in_turns(|| [install.time(&line), time(sqlite3(&sql))]);
        let ratio = targets.ratio_at_most(ours / floor, MOST_TIMES_THE_FLOOR);
        row([format!("`{line}`"), shown(ours), shown(floor), ratio]);
    }
}
