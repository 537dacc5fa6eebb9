//! The runner itself dies, or loses its lease or its store.

use std::net::Shutdown;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use scrumline_standins::database::PostgresSchema;

use super::shop::{APPROVES, Shop, WRITES_ITS_FILE, lifetime, numbers};
use crate::served::eventually;
use crate::server_outage::relay;

crate::both_ways::both_ways!(
    nothing_is_lost_or_merged_twice_when_the_runner_is_killed,
    no_agent_outlives_a_kill_of_every_scrumline_process,
    a_push_that_holds_the_remotes_locks_finishes_after_the_runner_dies,
    unmerged_work_outlives_git_clean,
    a_runner_that_lost_its_lease_cannot_merge,
);

/// Each run notes a line after writing it, and commits some of the time. Story 2 fails the check once,
/// and 3 and 4 conflict.
const DEVELOPER: &str = r#"sleep 300 & echo $! >> "$NOTES/pids"
    echo "$KEY-$$" >> $KEY.txt; echo "$KEY-$$" >> "$NOTES/written"
    [ $((RUN % 2)) = 0 ] || { git add -A && git commit -qm Mine && git rev-parse HEAD >> "$NOTES/commits"; }
    case $KEY in
    APP-2) grep -q 'check failed' "$NOTES/developer-$KEY-$RUN" && echo fine > flag.txt || echo BROKEN > flag.txt ;;
    APP-3|APP-4) echo $KEY > shared.txt ;;
    esac
    sleep 0.1; done_"#;

fn survives_kills(seed: u64, postgres: Option<&str>) {
    let shop = Shop::on(postgres, DEVELOPER, "sleep 0.05; approve");
    shop.sandbox.write("notes/during-check", "sleep 0.1");
    shop.stock(6);
    let mut random = fastrand::Rng::with_seed(seed);
    let is_wrapped = || shop.sandbox.json(&["sprint", "report", "one"])["phase"] == "wrapped";
    let mut kills = 0;
    while !is_wrapped() {
        let runner = shop.start(&["sprint", "run", "--once"]);
        std::thread::sleep(lifetime(&mut random, Duration::from_millis(500), kills));
        drop(runner);
        kills += 1;
        if random.bool() {
            eventually("every process ended", || shop.alive().is_empty());
        }
        assert!(kills < 60, "seed {seed} makes no progress");
    }
    eventually("every process ended", || shop.alive().is_empty());
    shop.assert_sound();
    let report = shop.sandbox.json(&["sprint", "report", "one"]);
    assert_eq!(
        numbers(&report["merged"]),
        [1, 2, 3, 4, 5, 6],
        "seed {seed}: {report}"
    );
    let merges = shop.shell("git -C origin.git log --first-parent --format=%b main");
    assert!(
        (1..=6).all(|number| merges.matches(&format!("APP-{number} ")).count() == 1),
        "seed {seed}: {merges}"
    );
    let lines = shop.shell("git -C origin.git grep -h APP main");
    let history = shop.shell("git -C origin.git rev-list main");
    assert!(
        shop.note("written")
            .lines()
            .all(|line| lines.contains(line)),
        "seed {seed} lost a line"
    );
    let folded = shop.in_clone("rev-list --glob=refs/scrumline/folded");
    for commit in shop
        .note("commits")
        .lines()
        .filter(|commit| !history.contains(commit))
    {
        let found = || {
            shop.in_clone(&format!(
                "log --graph --oneline --decorate --ignore-missing --all {commit}"
            ))
        };
        assert!(
            folded.contains(commit),
            "seed {seed} lost the commit {commit}:\n{}",
            found()
        );
        let its_history = shop.in_clone(&format!("log -p -m {commit}"));
        assert!(
            its_history.contains("+<<<<<<<"),
            "seed {seed} left out a clean commit"
        );
    }
    assert!(
        !shop
            .shell("git -C origin.git log -p -m main")
            .contains("<<<<<<<")
    );
    println!("seed {seed}: {kills} kills");
}

fn nothing_is_lost_or_merged_twice_when_the_runner_is_killed() {
    survives_kills(0, None);
}

#[test]
#[ignore = "slow"]
fn nor_with_other_seeds() {
    let seeds = std::env::var("SCRUMLINE_TEST_SEEDS").map_or(6, |seeds| seeds.parse().unwrap());
    (1..=seeds).for_each(|seed| survives_kills(seed, None));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn nor_on_postgres() {
    survives_kills(100, Some(PostgresSchema::create().url()));
}

fn a_runner_that_lost_its_lease_cannot_merge() {
    let shop = Shop::new(
        &format!("[ $KEY = APP-2 ] || until_noted go; {WRITES_ITS_FILE}"),
        APPROVES,
    );
    shop.add(2);
    shop.commit("one", 600, &[(1, "")]);
    let mut blue = shop.start(&["sprint", "run", "--once"]);
    eventually("an agent started", || !shop.note("runs").is_empty());

    shop.sandbox.write(
        "red.toml",
        shop.backlog("other", 600, &[(2, "")])
            .replace("blue", "red"),
    );
    shop.sandbox.json(&["sprint", "commit", "red.toml"]);
    assert_eq!(
        shop.sandbox.failure(&["sprint", "run", "--once"]),
        (2, "which_team".into())
    );
    assert_eq!(
        shop.sandbox
            .failure(&["sprint", "run", "--once", "--team", "red"]),
        (3, "leased".into())
    );
    shop.sandbox
        .json(&["sprint", "run", "--once", "--team", "red", "--take-over"]);
    shop.sandbox.write("notes/go", "");
    assert!(blue.0.wait().unwrap().success());

    let report = shop.sandbox.json(&["sprint", "report", "one"]);
    assert_eq!(
        (numbers(&report["approved"]), numbers(&report["merged"])),
        (vec![1], vec![])
    );
    assert!(report["alarms"][0].as_str().unwrap().contains("lease"));
    assert_eq!(shop.on_main(), ["AGENTS.md", "APP-2.txt", "shared.txt"]);
}

fn no_agent_outlives_a_kill_of_every_scrumline_process() {
    let developer = format!(
        "[ $RUN = 1 ] && {{ trap '' TERM; echo $PPID > \"$NOTES/guard\"; hang; }}; {WRITES_ITS_FILE}"
    );
    let shop = Shop::new(&developer, APPROVES);
    shop.stock(1);
    let runner = shop.start(&["sprint", "run", "--once"]);
    eventually("the agent hung", || shop.note("pids").lines().count() == 2);
    // Stopped first, so that the runner cannot react.
    shop.shell(&format!(
        "kill -STOP {}; kill -KILL $(cat notes/guard)",
        runner.0.id()
    ));
    drop(runner);
    eventually("every process ended", || shop.alive().is_empty());
    assert_eq!(numbers(&shop.run()["merged"]), [1]);
}

fn a_push_that_holds_the_remotes_locks_finishes_after_the_runner_dies() {
    let shop = Shop::new(WRITES_ITS_FILE, APPROVES);
    let hook = "#!/bin/sh\n[ $1 != prepared ] || { touch ../notes/locked; while [ ! -e ../notes/killed ]; do sleep 0.05; done; sleep 0.5; }\n";
    shop.program("origin.git/hooks/reference-transaction", hook);
    shop.stock(1);
    let runner = shop.start(&["sprint", "run", "--once"]);
    eventually("the push took its locks", || {
        shop.path("notes/locked").exists()
    });
    assert_ne!(shop.shell("find origin.git -name '*.lock'"), "");
    drop(runner);
    shop.sandbox.write("notes/killed", "");

    eventually("the push arrived", || {
        shop.on_main().contains(&"APP-1.txt".to_owned())
    });
    assert_eq!(numbers(&shop.run()["merged"]), [1]);
    assert_eq!(
        shop.shell(
            "find origin.git -name '*.lock'; git -C origin.git rev-list --count --merges main"
        ),
        "1"
    );
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_runner_outlasts_outages_of_its_store_before_and_during_a_sprint() {
    let schema = PostgresSchema::create();
    let wires = Arc::new(Mutex::new(Some(Vec::new())));
    let mut url: reqwest::Url = schema.url().parse().unwrap();
    let database = format!("{}:{}", url.host_str().unwrap(), url.port().unwrap_or(5432));
    url.set_port(Some(relay(database, wires.clone()))).unwrap();
    let outage = |meanwhile: &dyn Fn()| {
        wires
            .lock()
            .unwrap()
            .take()
            .unwrap()
            .iter()
            .for_each(|wire| drop(wire.shutdown(Shutdown::Both)));
        meanwhile();
        std::thread::sleep(Duration::from_millis(1500));
        *wires.lock().unwrap() = Some(Vec::new());
    };
    let developer = "until_noted go; echo a > a.txt; scrumline report --status done --summary 'Sent in the dark'";
    let shop = Shop::on(Some(url.as_str()), developer, APPROVES);
    shop.configure("runner.retries = 0");
    shop.add(1);
    let backlog = shop.backlog("one", 600, &[(1, "")]);
    let start = backlog
        .lines()
        .find(|line| line.starts_with("start"))
        .unwrap();
    let soon = jiff::Timestamp::now() + Duration::from_secs(4);
    shop.sandbox.write(
        "sprint.toml",
        backlog.replace(start, &format!("start = {soon:.3}")),
    );
    shop.sandbox.json(&["sprint", "commit", "sprint.toml"]);

    let mut runner = shop.start(&["sprint", "run", "--once"]);
    eventually("it waited for the box", || {
        shop.path(".scrumline/runner/blue/repositories").exists()
    });
    outage(&|| ());
    eventually("an agent started", || !shop.note("runs").is_empty());
    outage(&|| shop.sandbox.write("notes/go", ""));
    assert!(runner.0.wait().unwrap().success());

    assert_eq!(
        numbers(&shop.sandbox.json(&["sprint", "report"])["merged"]),
        [1]
    );
    assert_eq!(shop.note("runs").lines().count(), 2);
    assert!(shop.note("reviewer-APP-1-1").contains("Sent in the dark"));
}

/// Its first run leaves a file and waits. A later one finishes, if that file is there.
const BEGINS_THEN_WAITS: &str = r#"[ $RUN != 1 ] || { echo begun > $KEY.txt; pwd > "$NOTES/folder"; hang; }
    grep -q begun $KEY.txt && done_"#;
const INTO_GIT: &str = "git init -q; git add scrumline.toml";
/// All but the test's own files.
const CLEAN: &str = "git clean -q -xffd -- .scrumline";

fn at_work(shop: &Shop) {
    eventually("the developer has begun", || {
        !shop.note("folder").is_empty()
    });
}

fn unmerged_work_outlives_git_clean() {
    let shop = Shop::new(
        BEGINS_THEN_WAITS,
        "touch \"$NOTES/reviewing\"; [ $RUN != 1 ] || hang; approve",
    );
    shop.shell(INTO_GIT);
    shop.stock(1);
    let runner = shop.start(&["sprint", "run", "--once"]);
    at_work(&shop);
    assert!(!shop.note("folder").contains("/.git/"));
    shop.shell("git clean -q -xfd -- .scrumline");
    drop(runner);

    let runner = shop.start(&["sprint", "run", "--once"]);
    eventually("it is in review", || shop.path("notes/reviewing").exists());
    drop(runner);
    assert_eq!(shop.in_clone("show scrumline/APP-1:APP-1.txt"), "begun");
    shop.shell(CLEAN);
    assert_eq!(numbers(&shop.run()["merged"]), [1]);
}

#[test]
fn the_runners_files_move_into_git_once_it_has_stopped() {
    let shop = Shop::new(BEGINS_THEN_WAITS, APPROVES);
    shop.stock(1);
    let runner = shop.start(&["sprint", "run", "--once"]);
    at_work(&shop);
    shop.shell(INTO_GIT);
    shop.sandbox.json(&["list"]);
    assert!(!shop.path(".scrumline/runner").is_symlink());
    drop(runner);
    // Where a runner of 0.2.0 would have left the worktree.
    shop.shell("mv .scrumline/work/blue/app .scrumline/runner/blue/repositories/app/work");
    eventually("its files have moved", || {
        shop.sandbox.json(&["list"]);
        shop.path(".scrumline/runner").is_symlink()
    });
    shop.shell(CLEAN);
    assert_eq!(numbers(&shop.run()["merged"]), [1]);
}

#[test]
fn the_runner_stops_when_its_store_is_replaced() {
    let shop = Shop::new(BEGINS_THEN_WAITS, APPROVES);
    shop.stock(1);
    shop.sandbox.json(&["export", "--output", "backup.jsonl"]);
    let mut command = shop.sandbox.command(&["sprint", "run", "--once", "--json"]);
    let runner = command
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    at_work(&shop);
    shop.shell("mkdir away; mv .scrumline/scrumline.* away");
    shop.sandbox.json(&["import", "backup.jsonl"]);
    let ran = shop.sandbox.ran(runner.wait_with_output().unwrap());
    assert!(
        ran.status == 3 && ran.stderr.contains("store_replaced"),
        "{ran}"
    );
    assert_eq!(shop.sandbox.json(&["show", "APP-1"])["state"], "To Do");
    assert_eq!(numbers(&shop.run()["merged"]), [1]);
}
