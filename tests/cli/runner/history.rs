//! What the runner leaves in the branch's history.

use super::shop::{APPROVES, Shop, numbers};
use crate::served::eventually;

fn log(shop: &Shop, how: &str) -> String {
    shop.shell(&format!("git -C origin.git log {how} main"))
}

#[test]
fn leftovers_strays_and_markers_reach_no_commit() {
    let developer = "case $KEY-$RUN in
        APP-1-1) echo 1 > 1.txt; echo noise > debug.log; cp shared.txt shared.txt.orig ;;
        APP-2-1) printf '<<<<<<< HEAD\\n2\\n' > 2.txt; git add -A; git commit -qm Half; echo 2 > 2.txt ;;
        APP-3-1) echo 3 > 3.txt; echo try > scratch.py ;;
        APP-3-2) rm scratch.py ;;
        esac; done_";
    let shop = Shop::new(developer, APPROVES);
    shop.configure("runner.fix_rounds = 0");
    shop.stock(3);
    let report = shop.run();
    assert_eq!(numbers(&report["merged"]), [1, 2, 3]);
    assert!(report["impediments"][0].is_null());
    assert_eq!(
        shop.shell("git -C origin.git log --format= --name-only main | sort -u | xargs"),
        "1.txt 2.txt 3.txt AGENTS.md shared.txt"
    );
    assert!(!log(&shop, "-p").contains("<<<<<<<"));
    assert!(
        shop.note("developer-APP-3-2")
            .contains("outside the scope: scratch.py")
    );
    let comments = shop.sandbox.json(&["show", "APP-1"])["comments"].to_string();
    assert!(comments.contains("leftovers: debug.log, shared.txt.orig"));
}

fn conventional_shop(merge: &str) -> Shop {
    let shop = Shop::new(
        "echo $KEY > $KEY.txt; git add -A; git commit -qm wip; done_",
        APPROVES,
    );
    shop.push("feat: a cart", "true");
    shop.push("fix(cart): totals", "true");
    shop.configure(&format!("repositories.app.merge = '{merge}'"));
    shop.sandbox
        .json(&["add", "Refund an order", "--points", "1"]);
    shop.sandbox
        .json(&["add", "Totals are wrong", "--points", "1", "--type", "Bug"]);
    shop.commit("one", 600, &[(1, ""), (2, "")]);
    shop
}

#[test]
fn commits_are_an_agents_and_worded_like_the_teams() {
    for merge in ["squash", "merge"] {
        let shop = conventional_shop(merge);
        shop.sandbox.json(&["sprint", "run", "--once"]);
        assert_eq!(
            shop.shell(
                "git -C origin.git log --no-merges --format='%an: %s' main | grep -v ^ana | sort"
            ),
            "Scrumline agent: feat: refund an order (APP-1)\nScrumline agent: fix: totals are wrong (APP-2)"
        );
        let merges = log(&shop, "--merges --format=%s");
        assert_eq!(merges.is_empty(), merge == "squash");
        assert!(merges.lines().all(|subject| {
            subject.starts_with("chore: merge ")
                && ["APP-1", "APP-2"]
                    .iter()
                    .all(|key| subject.matches(key).count() < 2)
        }));
        assert_eq!(shop.in_clone("branch --list"), "");
    }
}

#[test]
fn a_storys_files_are_formatted_by_the_repositorys_hook_or_command() {
    let shout = "for file in $files; do tr a-z A-Z < $file > new; mv new $file; done";
    let hook = format!("#!/bin/sh\nfiles=$(git diff --cached --name-only); {shout}\n");
    let command = format!("repositories.app.format = ['sh', '-c', 'files=*.txt; {shout}']");
    for (settings, expected) in [
        ("", "QUIET"),
        (&command, "QUIET"),
        ("repositories.app.format = []", "quiet"),
    ] {
        let shop = Shop::new("echo quiet > a.txt; done_", APPROVES);
        shop.program("hook", &hook);
        shop.push("Hook", "mkdir .githooks; cp ../hook .githooks/pre-commit");
        shop.configure(settings);
        shop.stock(1);
        assert_eq!(numbers(&shop.run()["merged"]), [1]);
        let texts = shop.shell("git -C origin.git show main:a.txt main:shared.txt");
        assert_eq!(texts, format!("{expected}\none"));
        assert_eq!(
            log(&shop, "--no-merges --author=Scrumline --format=%s"),
            "APP-1 Story 1"
        );
    }
}

#[test]
fn a_long_linear_history_stays_linear() {
    let shop = Shop::new("echo a > a.txt; done_", APPROVES);
    shop.push(
        "[PAY-1] More",
        "for n in $(seq 20); do git commit -q --allow-empty -m \"[PAY-$n] Work\"; done",
    );
    shop.stock(1);
    shop.sandbox.json(&["sprint", "run", "--once"]);
    assert_eq!(
        log(&shop, "--author=Scrumline --format=%s"),
        "[APP-1] Story 1"
    );
}

#[test]
fn a_squash_that_the_runner_did_not_live_to_see_is_not_made_twice() {
    let shop = conventional_shop("squash");
    let hook =
        "#!/bin/sh\ntouch ../notes/pushed; while [ ! -e ../notes/killed ]; do sleep 0.05; done\n";
    shop.program("origin.git/hooks/post-receive", hook);
    let runner = shop.start(&["sprint", "run", "--once"]);
    eventually("it pushed", || shop.path("notes/pushed").exists());
    drop(runner);
    shop.sandbox.write("notes/killed", "");
    let report = &shop.sandbox.json(&["sprint", "run", "--once"])["sprints"][0];
    assert_eq!(numbers(&report["merged"]), [1, 2]);
    assert_eq!(
        log(&shop, "--author=Scrumline --format=%s").lines().count(),
        2
    );
    for story in report["stories"].as_array().unwrap() {
        let commit = story["commit"].as_str().unwrap();
        let subject = shop.shell(&format!("git -C origin.git log -1 --format=%s {commit}"));
        assert!(subject.contains(story["key"].as_str().unwrap()));
    }
}
