//! Times `standup` and `sync` against the Jira stand-in, which adds 100 ms to every request.
//! Fails if a target is missed. Memory is measured on Linux only.

use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
use scrumline_standins::jira::{Deployment, Jira, Site};

const ROUNDS: u64 = 3;

#[derive(Default)]
struct Cost {
    seconds: f64,
    requests: usize,
    connections: usize,
    megabytes: u64,
}

const ANY: Cost = Cost { seconds: f64::MAX, requests: usize::MAX, connections: 8, megabytes: 150 };
const CASES: [(&str, Cost); 5] = [
    ("First standup, 5,000 issues", Cost { seconds: 3.0, ..ANY }),
    ("Later standup, 20 issues changed", Cost { seconds: 1.0, requests: 12, ..ANY }),
    ("First standup, all 5,000 edited this week", Cost { seconds: 3.0, ..ANY }),
    ("Whole sync, 10,000 issues", Cost { seconds: 10.0, ..ANY }),
    ("Later sync, 20 issues changed", ANY),
];

fn main() -> ExitCode {
    let mut is_missed = false;
    println!("The worst of {ROUNDS} generated projects\n");
    println!("| Case | Jira | Seconds | Requests | Connections | MB |\n|---|---|---|---|---|---|");
    for deployment in [Deployment::Cloud, Deployment::DataCenter] {
        let rounds: Vec<_> = (0..ROUNDS).map(|seed| round(deployment, seed)).collect();
        for (case, (name, target)) in CASES.iter().enumerate() {
            let Cost { seconds, requests, connections, megabytes } =
                rounds.iter().fold(Cost::default(), |worst, round| worst.or_worse(&round[case]));
            let is_met = seconds <= target.seconds
                && requests <= target.requests
                && connections <= target.connections
                && megabytes <= target.megabytes;
            is_missed |= !is_met;
            let verdict = if is_met { "" } else { " MISSED" };
            println!("| {name} | {deployment:?} | {seconds:.2} | {requests} | {connections} | {megabytes} |{verdict}");
        }
    }
    if is_missed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

fn round(deployment: Deployment, seed: u64) -> [Cost; 5] {
    let now = Timestamp::now();
    let start = |issues| {
        let mut site = Site::generated(deployment, issues, now - SignedDuration::from_hours(1), seed);
        site.latency = Duration::from_millis(100);
        site.start()
    };
    let edit = |jira: &Jira, numbers: std::ops::Range<usize>, at| {
        jira.edit(|site| numbers.for_each(|number| _ = site.issue(&format!("PAY-{number}")).at(at).labels(&["seen"])));
    };
    let folders = [(); 3].map(|()| tempfile::tempdir().expect("a folder"));

    let jira = start(5_000);
    let first = measure(&jira, folders[0].path(), "standup");
    // Half are the last of the running sprint, and half the first of the backlog.
    edit(&jira, 3_951..3_971, now);
    let later = measure(&jira, folders[0].path(), "standup");
    edit(&jira, 1..5_001, now - SignedDuration::from_hours(2));
    let after_bulk_edit = measure(&jira, folders[1].path(), "standup");

    let jira = start(10_000);
    let whole = measure(&jira, folders[2].path(), "sync");
    edit(&jira, 5_001..5_021, Timestamp::now());
    [first, later, after_bulk_edit, whole, measure(&jira, folders[2].path(), "sync")]
}

fn measure(jira: &Jira, folder: &Path, command: &str) -> Cost {
    let mut program = Command::new(env!("CARGO_BIN_EXE_scrumline"));
    program.args([command, "--project", "PAY"]).env_clear().envs(jira.env()).env("SCRUMLINE_DIR", folder);
    let began = Instant::now();
    let mut child = program.stdout(Stdio::null()).spawn().expect("the program starts");
    let mut megabytes = 0;
    let status = loop {
        megabytes = peak_megabytes(child.id()).unwrap_or(megabytes);
        match child.try_wait().expect("the program can be waited for") {
            Some(status) => break status,
            None => std::thread::sleep(Duration::from_millis(5)),
        }
    };
    let seconds = began.elapsed().as_secs_f64();
    assert!(status.success(), "{command} failed");
    Cost { seconds, requests: jira.take_requests().len(), connections: jira.take_connections(), megabytes }
}

fn peak_megabytes(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().strip_suffix(" kB")?;
    kilobytes.parse::<u64>().ok().map(|kilobytes| kilobytes.div_ceil(1000))
}

impl Cost {
    fn or_worse(self, other: &Cost) -> Cost {
        Cost {
            seconds: self.seconds.max(other.seconds),
            requests: self.requests.max(other.requests),
            connections: self.connections.max(other.connections),
            megabytes: self.megabytes.max(other.megabytes),
        }
    }
}
