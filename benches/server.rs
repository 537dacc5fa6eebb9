//! Times `scrumline serve` on SQLite with 100,000 made-up items. Fails if a target is missed.

#[path = "server/http.rs"]
mod http;
#[path = "server/project.rs"]
mod project;

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::Barrier;
use std::time::{Duration, Instant};

use self::http::Connection;

const ITEMS: u32 = 100_000;
const SPRINTS: i64 = 130;
const RUNS: usize = 9;
const CLIENTS: usize = 8;
const LOAD_LASTS: Duration = Duration::from_secs(3);
const BOARDS: usize = 200;
const PAGES: [&str; 13] = [
    "/board",
    "/board?sprint=all",
    "/board?sprint=all&assignee=Person+7",
    "/backlog",
    "/backlog?q=currency",
    "/items?progress=in_progress",
    "/items?progress=done",
    "/items",
    "/items/PAY-99950",
    "/search?q=note",
    "/search?q=refunds",
    "/plans",
    "/approvals",
];

struct Server {
    process: Child,
    address: String,
    token: String,
    login: String,
}

fn main() -> ExitCode {
    let folder = tempfile::tempdir().expect("a folder");
    project::generate(folder.path(), ITEMS, SPRINTS).expect("the project is stored");
    let server = Server::start(folder.path());
    let mut is_missed = false;
    let mut row = |what: &str, figure: f64, unit: &str, is_met: &dyn Fn(f64) -> bool| {
        is_missed |= !is_met(figure);
        println!("| {what} | {figure:.1} {unit}{} |", if is_met(figure) { "" } else { " MISSED" });
    };
    println!("| At {ITEMS} items | |\n|---|---|");

    let mut largest = 0;
    let mut page = |viewer: &mut Connection, path: &str, is_changed: bool| {
        median(|| {
            // After a change, nothing that was worked out earlier can be used again.
            if is_changed {
                server.connect().call("add_comment", r#"{"key": "PAY-99950", "text": "A note"}"#);
            }
            let answer = viewer.get(path);
            largest = answer.body.len().max(largest);
            answer.server_ms
        })
    };
    for path in PAGES {
        row(&format!("`{path}`"), page(&mut server.connect(), path, true), "ms", &|ms| ms <= 30.0);
    }
    let mut browser = Connection::logged_in(&server.address, &server.login);
    for (path, target) in [("/", 100.0), ("/standups", 30.0)] {
        let is_met = |ms| ms <= target;
        row(&format!("`{path}`, worked out afresh"), page(&mut server.connect(), path, true), "ms", &is_met);
        row(&format!("`{path}`, with nothing changed"), page(&mut server.connect(), path, false), "ms", &is_met);
        row(&format!("`{path}` in a browser, just after a change"), page(&mut browser, path, true), "ms", &is_met);
        // Waits for the work that the browser left behind.
        server.connect().get(path);
    }
    row("The largest page", largest as f64 / 1000.0, "KB", &|size| size <= 150.0);

    let key = |random: &mut fastrand::Rng| format!("PAY-{}", random.u32(1..=ITEMS));
    let reads = server.load("get_issue", |random| format!(r#"{{"key": "{}"}}"#, key(random)));
    row("`get_issue`", reads, "a second", &|rate| rate >= 5000.0);
    let comments = server.load("add_comment", |random| format!(r#"{{"key": "{}", "text": "Checked"}}"#, key(random)));
    row("`add_comment`, durable", comments, "a second", &|rate| rate >= 1000.0);
    let items = server.load("create_item", |random| format!(r#"{{"title": "Look into report {}"}}"#, random.u32(..)));
    row("`create_item`, durable", items, "a second", &|rate| rate >= 1000.0);
    row(
        &format!("A command's change, on the last of {BOARDS} boards"),
        median(|| server.spread(folder.path())),
        "ms",
        &|ms| ms <= 250.0,
    );
    if let Some(peak) = server.peak_megabytes() {
        row("Most memory used", peak, "MB", &|peak| peak <= 100.0);
    }
    if is_missed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn median(run: impl FnMut() -> f64) -> f64 {
    let mut times: Vec<f64> = std::iter::repeat_with(run).take(RUNS).collect();
    times.sort_by(f64::total_cmp);
    times[RUNS / 2]
}

fn scrumline(folder: &Path, args: &[&str]) -> Command {
    let mut program = Command::new(env!("CARGO_BIN_EXE_scrumline"));
    program.args(args).env_clear().env("SCRUMLINE_DIR", folder).env("SCRUMLINE_NOW", project::NOW).env("TZ", "UTC");
    program.stdin(Stdio::null());
    program
}

impl Server {
    fn start(folder: &Path) -> Self {
        let token =
            scrumline(folder, &["token", "create", "ana", "--scope", "write"]).output().expect("a token").stdout;
        let log = std::fs::File::create(folder.join("log")).expect("a log");
        let mut serve = scrumline(folder, &["serve", "--json", "--listen", "127.0.0.1:0"]);
        // The limit on rate is not what is being timed.
        std::fs::write(folder.join("scrumline.toml"), "[server]\nrequests_per_second = 1000000").expect("settings");
        let mut process = serve.stdout(Stdio::piped()).stderr(log).spawn().expect("the server starts");
        let line = BufReader::new(process.stdout.take().expect("piped")).lines().next().expect("a line").expect("text");
        let said: serde_json::Value = serde_json::from_str(&line).expect("JSON");
        let [address, login] = ["address", "login"].map(|name| said[name].as_str().expect("text").to_owned());
        Self { process, address, login, token: String::from_utf8_lossy(&token).trim().to_owned() }
    }

    fn connect(&self) -> Connection {
        Connection::open(&self.address, format!("Authorization: Bearer {}", self.token))
    }

    /// Calls a second, each answered before its client sends the next.
    fn load(&self, tool: &str, arguments: impl Fn(&mut fastrand::Rng) -> String + Sync) -> f64 {
        let began = Instant::now();
        let client = |seed| {
            let (mut connection, mut random) = (self.connect(), fastrand::Rng::with_seed(seed));
            let call = || connection.call(tool, &arguments(&mut random));
            std::iter::repeat_with(call).take_while(|_| began.elapsed() < LOAD_LASTS).count()
        };
        let calls: usize = std::thread::scope(|scope| {
            let clients: Vec<_> = (0..CLIENTS as u64).map(|seed| scope.spawn(move || client(seed))).collect();
            clients.into_iter().map(|client| client.join().expect("no call failed")).sum()
        });
        calls as f64 / began.elapsed().as_secs_f64()
    }

    /// From starting a command until every board has heard of it and fetched a page that shows it, as the script does.
    fn spread(&self, folder: &Path) -> f64 {
        let (title, listening) = (format!("News {}", fastrand::u64(..)), Barrier::new(BOARDS + 1));
        let board = || {
            let (mut events, mut pages) = (self.connect().into_events(), self.connect());
            events.next();
            listening.wait();
            events.find(|()| pages.get("/board").body.contains(&title)).expect("the stream lasts");
            Instant::now()
        };
        let first = self.connect().call("get_board", "{}").body;
        let first: serde_json::Value = serde_json::from_str(&first).expect("JSON");
        let key = first["lanes"][0]["cards"][0]["key"].as_str().expect("a card");
        std::thread::scope(|scope| {
            let boards: Vec<_> = (0..BOARDS).map(|_| scope.spawn(board)).collect();
            listening.wait();
            std::thread::sleep(Duration::from_millis(200));
            let began = Instant::now();
            assert!(scrumline(folder, &["edit", key, "--title", &title]).output().expect("it runs").status.success());
            let last = boards.into_iter().map(|board| board.join().expect("no board failed")).max().expect("boards");
            (last - began).as_secs_f64() * 1000.0
        })
    }

    /// Only Linux says.
    fn peak_megabytes(&self) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).ok()?;
        Some(status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0 / 1e6)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
