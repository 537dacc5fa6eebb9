//! Killed processes and failing disks. Nothing that was acknowledged may be lost.

mod pages;

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use scrumline_standins::database::PostgresSchema;
use serde_json::{Value, json};

use crate::board::backlog;
use crate::releases;
use crate::sandbox::Sandbox;

/// Kills runs of a command at seeded moments, spread over the time that a whole run takes.
pub struct Killer {
    random: fastrand::Rng,
    whole_run: Duration,
    pub kills: usize,
}

impl Killer {
    pub fn after_timing(sandbox: &Sandbox, args: &[&str]) -> Self {
        let began = Instant::now();
        sandbox.json(args);
        Self {
            random: fastrand::Rng::with_seed(9),
            whole_run: began.elapsed(),
            kills: 0,
        }
    }

    /// Returns what the command had acknowledged by then, if anything.
    pub fn run(&mut self, sandbox: &Sandbox, args: &[&str]) -> Option<Value> {
        let mut process = sandbox
            .command(&[&["--json"], args].concat())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        std::thread::sleep(self.whole_run.mul_f64(self.random.f64()));
        process.kill().unwrap();
        match process.wait().unwrap().code() {
            // The machine may have become quicker since it was timed.
            Some(0) => self.whole_run = self.whole_run.mul_f64(0.9),
            Some(status) => panic!("{args:?} failed with {status} after {} kills", self.kills),
            None => self.kills += 1,
        }
        let mut output = String::new();
        process.stdout.unwrap().read_to_string(&mut output).unwrap();
        serde_json::from_str(&output).ok()
    }
}

#[track_caller]
pub fn assert_whole(sandbox: &Sandbox) {
    let diagnosis = sandbox.json(&["doctor"]);
    assert_eq!(diagnosis["checks"][1]["status"], "ok", "{diagnosis}");
}

fn total(sandbox: &Sandbox) -> u64 {
    sandbox.json(&["list", "--project", "APP"])["total"]
        .as_u64()
        .unwrap()
}

fn beads(count: usize) -> String {
    let time = "2026-03-02T09:15:00Z";
    let bead = |n| json!({ "id": format!("bd-{n}"), "title": format!("Work {n}"), "description": "Words. ".repeat(99), "priority": 2, "created_at": time, "updated_at": time });
    (0..count).map(|n| format!("{}\n", bead(n))).collect()
}

fn killed_writes_lose_nothing(sandbox: &Sandbox) {
    let mut killer = Killer::after_timing(sandbox, &["add", "Timed"]);
    let mut acknowledged = Vec::new();
    while killer.kills < 50 {
        acknowledged.extend(killer.run(sandbox, &["add", "Linked", "--blocked-by", "APP-1"]));
    }
    assert_whole(sandbox);
    let all = sandbox.json(&["list", "--all"]);
    let blocker = sandbox.json(&["show", "APP-1"]);
    assert!(acknowledged.iter().all(|added| {
        all["items"]
            .as_array()
            .unwrap()
            .iter()
            .any(|item| item["key"] == added["key"])
    }));
    // An item and the other end of its link are written together or not at all.
    assert_eq!(
        all["total"],
        blocker["links"].as_array().map_or(0, Vec::len) + 1
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn killed_writes_lose_nothing_on_either_database() {
    killed_writes_lose_nothing(&backlog(None, &[]));
    killed_writes_lose_nothing(&backlog(Some(PostgresSchema::create().url()), &[]));
}

#[test]
#[ignore = "slow"]
fn a_killed_import_leaves_all_or_nothing() {
    let fresh = || {
        let sandbox = backlog(None, &[]);
        sandbox.write("issues.jsonl", beads(300));
        sandbox
    };
    let import = ["import", "issues.jsonl", "--project", "APP"];
    let mut killer = Killer::after_timing(&fresh(), &import);
    while killer.kills < 40 {
        let sandbox = fresh();
        let is_acknowledged = killer.run(&sandbox, &import).is_some();
        assert_whole(&sandbox);
        assert!(total(&sandbox) == 300 || (total(&sandbox) == 0 && !is_acknowledged));
    }
}

#[test]
#[ignore = "slow"]
fn a_store_killed_while_it_is_upgraded_loses_nothing() {
    let release = releases::all().into_iter().min().unwrap();
    let oldest = || releases::opened(&release);
    let mut killer = Killer::after_timing(&oldest(), &["list"]);
    while killer.kills < 20 {
        let sandbox = oldest();
        killer.run(&sandbox, &["list"]);
        releases::assert_whole(&sandbox, &release);
    }
}

#[test]
#[ignore = "slow"]
fn a_store_killed_while_it_is_made_opens() {
    let mut killer = Killer::after_timing(&Sandbox::new(), &["init", "APP"]);
    while killer.kills < 40 {
        let sandbox = Sandbox::new();
        killer.run(&sandbox, &["init", "APP"]);
        sandbox.json(&["init", "APP"]);
        assert_eq!(sandbox.json(&["add", "First"])["key"], "APP-1");
        assert_whole(&sandbox);
    }
}

/// Returns what the script printed.
pub fn with_own_mounts(sandbox: &Sandbox, script: &str) -> String {
    let output = in_own_mounts(sandbox, script).output().unwrap();
    sandbox.ran(output).to_string()
}

/// A shell script with the program as `$0`, in a mount namespace of its own.
fn in_own_mounts(sandbox: &Sandbox, script: &str) -> Command {
    let mut shell = Command::new("unshare");
    shell.args([
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        script,
        env!("CARGO_BIN_EXE_scrumline"),
    ]);
    let program = sandbox.local_command(&[]);
    let variables = program.get_envs();
    shell
        .env_clear()
        .envs(variables.filter_map(|(name, value)| Some((name, value?))))
        .env("PATH", "/usr/bin:/bin")
        .current_dir(sandbox.folder());
    shell
}

#[test]
#[ignore = "needs Linux namespaces"]
fn a_full_disk_is_named_and_costs_nothing_acknowledged() {
    let sandbox = Sandbox::new();
    sandbox.write("issues.jsonl", beads(2_000));
    let printed = with_own_mounts(
        &sandbox,
        r#"mkdir small && mount -t tmpfs -o size=2m tmpfs small && cd small && "$0" init APP && "$0" add Kept
        "$0" import ../issues.jsonl --project APP; echo "import gave $?"
        "$0" list --json && "$0" doctor"#,
    );
    let expected = [
        "import gave 1",
        "disk is full",
        "\"total\":1}",
        "✓ store",
        "[exit 0]",
    ];
    assert!(
        expected.iter().all(|part| printed.contains(part)),
        "{printed}"
    );
}

#[test]
#[ignore = "needs Linux namespaces"]
fn a_read_only_folder_is_named() {
    let sandbox = backlog(None, &["Kept"]);
    let printed = with_own_mounts(
        &sandbox,
        r#"mount --bind -o ro .scrumline .scrumline && "$0" add Lost --json"#,
    );
    assert!(
        printed.contains("store_unwritable") && printed.ends_with("[exit 1]"),
        "{printed}"
    );
    assert_eq!(total(&sandbox), 1);
}
