//! A sprint's start and wrap, on real git, with agents that take no time. They merge 12 stories, and ask about one.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Instant, SystemTime};

use crate::figures::{Targets, heading, row, shown, typical};
use crate::install::{Install, run};
use crate::record::{Shape, UNPLANNED};

const SETTINGS: &str = r#"project = "PAY"
runner.sandbox = "off"
repositories.app = { url = "origin.git", check = ["true"] }
runner.agents.reviewer.command = ["scrumline", "review", "--approve"]
runner.agents.developer.command = ["sh", "-c", """
    [ -e ~/begun ] || touch ~/begun
    case $SCRUMLINE_ITEM in *13) scrumline impediment $SCRUMLINE_ITEM Why;; *) echo new > $SCRUMLINE_ITEM;; esac"""]
"#;

pub fn measure(_: &mut Targets) {
    heading(&[
        "Files",
        "Items",
        "Start and wrap, ms",
        "The whole sprint",
        "`sprint report`",
        "`sprint rule`",
    ]);
    for (files, items) in [(10, 1_000), (5_000, 1_000), (10, 100_000)] {
        let install = Install::new(None);
        Shape {
            items,
            is_chained: false,
            ..UNPLANNED
        }
        .store(&install);
        install.write("scrumline.toml", SETTINGS);
        run(install.shell(&format!(
            "git init -q -b main seed; cd seed
            for n in $(seq {files}); do d=$((n % 50)); [ -d $d ] || mkdir $d; printf '%4000s' $n > $d/$n; done
            git add .; git -c user.name=b -c user.email=b commit -qm Begin; cd ..; git clone -q --bare seed origin.git
            for n in $(seq 13); do $0 add \"Story $n\" --points 1; $0 rank PAY-$(({items} + n)) --top; done
            $0 sprint plan --start now --count 1; sed '/overflow/,$d' sprints/* > first.toml; $0 sprint commit first.toml"
        )));
        let (overhead, whole) = sprint(&install);
        let report = typical(|| install.time("sprint report"));
        let ruling = install.time(&format!("sprint rule PAY-{} --note Because", items + 13));
        let times = [shown(overhead), shown(whole), shown(report), shown(ruling)];
        row([files.to_string(), items.to_string()]
            .into_iter()
            .chain(times));
    }
}

/// From the program's start to the first developer's plus from the last merge to its exit, and all of it.
fn sprint(install: &Install) -> (f64, f64) {
    let started = SystemTime::now();
    let began = Instant::now();
    let mut runner = install
        .command("sprint run --once")
        .stdout(Stdio::piped())
        .spawn()
        .expect("the runner starts");
    let lines = BufReader::new(runner.stdout.take().expect("a pipe"))
        .lines()
        .map_while(Result::ok);
    let merges: Vec<Instant> = lines
        .filter(|line| line.ends_with("is merged"))
        .map(|_| Instant::now())
        .collect();
    assert!(runner.wait().expect("it ends").success() && merges.len() == 12);
    let wrap = merges[merges.len() - 1].elapsed();
    let whole = began.elapsed();
    let begun = fs::metadata(install.folder().join("begun"))
        .and_then(|it| it.modified())
        .expect("a developer ran");
    let start = begun.duration_since(started).unwrap_or_default();
    (
        (start + wrap).as_secs_f64() * 1000.0,
        whole.as_secs_f64() * 1000.0,
    )
}
