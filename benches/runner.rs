//! Times a sprint's start and wrap, with 12 stories and agents that take no time. Fails if together they take 2 s.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Instant, SystemTime};

const ROUNDS: usize = 5;
const MOST_SECONDS: f64 = 2.0;
const SETTINGS: &str = r#"project = "APP"
repositories.app = { url = "origin.git", check = ["true"] }
runner.agents.reviewer.command = ["scrumline", "review", "--approve"]
runner.agents.developer.command = ["sh", "-c", "[ -e ~/begun ] || touch ~/begun; echo new > $SCRUMLINE_ITEM"]
"#;

fn main() -> ExitCode {
    println!("| Files in the repository | Start, s | Wrap, s | The whole sprint, s |\n|---|---|---|---|");
    let mut is_missed = false;
    for files in [10, 5_000] {
        let rounds: Vec<[f64; 3]> = (0..ROUNDS).map(|_| sprint(files)).collect();
        let [start, wrap, whole] = [0, 1, 2].map(|part| {
            let mut times: Vec<f64> = rounds.iter().map(|round| round[part]).collect();
            times.sort_by(f64::total_cmp);
            times[ROUNDS / 2]
        });
        is_missed |= start + wrap > MOST_SECONDS;
        println!("| {files} | {start:.2} | {wrap:.2} | {whole:.1} |");
    }
    if is_missed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

/// From the program's start to the first developer's, from the last merge to its exit, and all of it.
fn sprint(files: usize) -> [f64; 3] {
    let folder = tempfile::tempdir().expect("a folder");
    let folder = folder.path();
    fs::write(folder.join("scrumline.toml"), SETTINGS).expect("room for a file");
    let set_up = format!(
        "git init -q -b main seed; cd seed
        for n in $(seq {files}); do d=$((n % 50)); [ -d $d ] || mkdir $d; printf '%4000s' $n > $d/$n; done
        git add .; git -c user.name=b -c user.email=b commit -qm Begin; cd ..; git clone -q --bare seed origin.git
        for n in $(seq 12); do $0 add \"Story $n\" --points 1; done; $0 sprint plan --start now; $0 sprint commit sprints/*"
    );
    assert!(shell(folder, &set_up).output().expect("sh starts").status.success());

    let (started, began) = (SystemTime::now(), Instant::now());
    let mut runner = shell(folder, "exec $0 sprint run --once").stdout(Stdio::piped()).spawn().expect("sh starts");
    let lines = BufReader::new(runner.stdout.take().expect("a pipe")).lines().map_while(Result::ok);
    let merges: Vec<Instant> = lines.filter(|line| line.ends_with("is merged")).map(|_| Instant::now()).collect();
    assert!(runner.wait().expect("it ends").success() && merges.len() == 12);
    let begun = fs::metadata(folder.join("begun")).and_then(|about| about.modified()).expect("a developer ran");
    [begun.duration_since(started).unwrap_or_default(), merges[11].elapsed(), began.elapsed()]
        .map(|time| time.as_secs_f64())
}

fn shell(folder: &Path, script: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-ec", script, env!("CARGO_BIN_EXE_scrumline")]).current_dir(folder);
    shell.env_clear().env("HOME", folder).env("PATH", std::env::var_os("PATH").unwrap_or_default());
    shell
}
