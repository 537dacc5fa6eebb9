//! Times the board's operations as whole processes and over MCP, at three sizes. Fails if a target is missed.
//!
//! `SCRUMLINE_TEST_POSTGRES` adds PostgreSQL. `sqlite3`, `filigree` and `backlog` are timed too if they are on the `PATH`.

mod backlog;
mod peers;
mod timing;

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, ExitCode, Stdio};

use scrumline_standins::database::PostgresSchema;
use serde_json::{Value, json};
use tempfile::TempDir;

use self::backlog::{CHAIN, RARE_WORD};
use self::timing::{median_ms, peak_megabytes, run};

const SIZES: [usize; 3] = [1_000, 10_000, 100_000];
const MOST_MEGABYTES: f64 = 15.0;

/// One thing that users do, as a command and as a tool call.
struct Operation {
    name: &'static str,
    command: String,
    tool: (&'static str, Value),
    /// For a whole process on SQLite.
    target_ms: Option<f64>,
}

struct Board {
    folder: TempDir,
    postgres: Option<PostgresSchema>,
}

fn operations() -> Vec<Operation> {
    let of = |name, target_ms, command: &str, tool, arguments| Operation {
        name,
        command: command.to_owned(),
        tool: (tool, arguments),
        target_ms,
    };
    let (read, write, chain_end) = (Some(5.0), Some(10.0), format!("APP-{CHAIN}"));
    vec![
        of("ready", read, "ready", "find_work_to_pick_up", json!({})),
        of("show", read, "show APP-700", "get_issue", json!({ "key": "APP-700" })),
        of(
            "search, uncommon word",
            read,
            &format!("search {RARE_WORD}"),
            "search_items",
            json!({ "query": RARE_WORD }),
        ),
        of("add", write, "add Fresh", "create_item", json!({ "title": "Fresh" })),
        of("pick-up", write, "pick-up", "pick_up", json!({})),
        of("comment", write, "comment APP-700 Noted", "add_comment", json!({ "key": "APP-700", "text": "Noted" })),
        of("list", None, "list", "list_items", json!({})),
        of("brief", None, "brief APP-700", "get_brief", json!({ "key": "APP-700" })),
        of(
            "ready, a type with none",
            None,
            "ready --type Incident",
            "find_work_to_pick_up",
            json!({ "type": "Incident" }),
        ),
        of("search, word in every item", None, "search the", "search_items", json!({ "query": "the" })),
        of("show, 2,000 comments", None, "show APP-1", "get_issue", json!({ "key": "APP-1" })),
        of(
            "comment, 2,000 comments",
            None,
            "comment APP-1 Noted",
            "add_comment",
            json!({ "key": "APP-1", "text": "Noted" }),
        ),
        of(
            "add, below 1,000 blockers",
            None,
            &format!("add Last --blocked-by {chain_end}"),
            "create_item",
            json!({ "title": "Last", "blocked_by": [chain_end] }),
        ),
    ]
}

fn main() -> ExitCode {
    let mut misses = Vec::new();
    let with_postgres = std::env::var_os("SCRUMLINE_TEST_POSTGRES").is_some();
    for on_postgres in [false, true].into_iter().filter(|on_postgres| with_postgres || !on_postgres) {
        let boards = SIZES.map(|size| Board::of(size, on_postgres.then(PostgresSchema::create)));
        println!(
            "\n| {}: process / MCP call, ms | 1,000 items | 10,000 | 100,000 | Peak MB |\n|---|---|---|---|---|",
            if on_postgres { "PostgreSQL" } else { "SQLite" }
        );
        for Operation { name, command, tool, target_ms } in operations() {
            let times =
                boards.each_ref().map(|board| (median_ms(|| run(board.command(&command))), board.call_ms(&tool)));
            let megabytes = peak_megabytes(&boards[2].command(&command));
            let cells = times.map(|(process, call)| format!("{process:.1} / {call:.1}")).join(" | ");
            println!(
                "| {name} | {cells} | {} |",
                megabytes.map_or_else(|| "?".to_owned(), |megabytes| format!("{megabytes:.0}"))
            );
            let is_over = |target| {
                times.iter().any(|(process, _)| *process > target)
                    || megabytes.is_some_and(|used| used > MOST_MEGABYTES)
            };
            misses.extend(target_ms.filter(|target| !on_postgres && is_over(*target)).map(|_| name));
        }
        if !on_postgres {
            peers::compare(&boards[1], SIZES[1]);
        }
    }
    if misses.is_empty() {
        return ExitCode::SUCCESS;
    }
    println!("\nMissed: {}", misses.join(", "));
    ExitCode::FAILURE
}

impl Board {
    fn of(size: usize, postgres: Option<PostgresSchema>) -> Self {
        let board = Self { folder: TempDir::new().expect("a folder"), postgres };
        std::fs::write(board.folder.path().join("issues.jsonl"), backlog::as_beads(size)).expect("room for the file");
        run(board.command("import issues.jsonl --project APP"));
        board
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_scrumline"));
        command
            .args(line.split(' '))
            .current_dir(self.folder.path())
            .env_clear()
            .env("SCRUMLINE_ACTOR", "timer")
            .env("SCRUMLINE_DIR", self.folder.path());
        command.envs(self.postgres.iter().map(|schema| ("SCRUMLINE_DATABASE_URL", schema.url())));
        command
    }

    /// One call to a server that is already running.
    fn call_ms(&self, (tool, arguments): &(&str, Value)) -> f64 {
        let mut server = self
            .command("mcp --tools all")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("the server starts");
        let (mut input, mut output) =
            (server.stdin.take().expect("piped"), BufReader::new(server.stdout.take().expect("piped")));
        let meta = json!({ "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} });
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": tool, "arguments": arguments, "_meta": meta } });
        let (request, mut answer) = (format!("{request}\n"), String::new());
        let time = median_ms(|| {
            answer.clear();
            input
                .write_all(request.as_bytes())
                .and_then(|()| output.read_line(&mut answer))
                .expect("the server answers");
            assert!(answer.contains("\"isError\":false"), "{answer}");
        });
        drop(input);
        server.wait().expect("the server ends");
        time
    }
}
