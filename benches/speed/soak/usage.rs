//! What a running server holds of its machine.

use std::fs;

use crate::http::Server;
use crate::install::{Install, run};

/// The tables that keep what people and agents did, and so grow with it. `search` has several of its own.
const REAL_WORK: &str = "'items', 'descriptions', 'events', 'comments', 'courses', 'versions', 'mentions', \
    'pull_requests', 'pull_request_items', 'standups', 'runs'";

pub struct Usage {
    pub figures: [f64; Self::COLUMNS.len()],
    /// In kilobytes.
    pub real_work: f64,
}

impl Usage {
    pub const COLUMNS: [&str; 6] = [
        "Memory, MB",
        "Open files",
        "Threads",
        "The week's log, kB",
        "Write-ahead log, kB",
        "Store apart from real work, kB",
    ];

    /// `logged_before` is what [`logged`] gave as the week began.
    pub fn of(server: &Server, install: &Install, logged_before: f64) -> Self {
        let process = format!("/proc/{}", server.process.0.id());
        let count = |part| {
            fs::read_dir(format!("{process}/{part}"))
                .expect("Linux")
                .count() as f64
        };
        let status = fs::read_to_string(format!("{process}/status")).expect("Linux");
        let (_, resident) = status.split_once("RssAnon:").expect("its memory");
        let is_work = format!("(name IN ({REAL_WORK}) OR name LIKE 'search%')");
        Self {
            figures: [
                first_number(resident) * 1024.0 / 1e6,
                count("fd"),
                count("task"),
                logged(install) - logged_before,
                kilobytes(install, ".scrumline/scrumline.db-wal"),
                stored(install, &format!("NOT {is_work}")),
            ],
            real_work: stored(install, &is_work),
        }
    }
}

/// In kilobytes.
pub fn logged(install: &Install) -> f64 {
    kilobytes(install, "log")
}

fn kilobytes(install: &Install, file: &str) -> f64 {
    let found = fs::metadata(install.folder().join(file));
    found.expect("the file is there").len() as f64 / 1e3
}

/// The kilobytes in the rows of the tables that meet a condition.
fn stored(install: &Install, condition: &str) -> f64 {
    let mut sqlite = install.program("sqlite3");
    sqlite.args(["-readonly", ".scrumline/scrumline.db"]).arg(format!(
        "SELECT SUM(payload) FROM dbstat JOIN sqlite_schema USING (name) WHERE type = 'table' AND {condition}"
    ));
    first_number(&String::from_utf8_lossy(&run(sqlite))) / 1e3
}

fn first_number(text: &str) -> f64 {
    let word = text.split_whitespace().next();
    word.and_then(|it| it.parse().ok()).expect("a number")
}
