//! `setup` and `copy`, and what else a worktree gives a run.

use super::shop::{APPROVES, Shop, WRITES_ITS_FILE, numbers};

crate::both_ways::both_ways!(
    a_worktree_is_prepared_for_each_agent_and_check_and_kept_for_a_fix_round,
);

fn with_set_up(developer: &str, reviewer: &str, setup: &str) -> Shop {
    let shop = Shop::new(developer, reviewer);
    shop.program("setup", &format!("#!/bin/sh\n{setup}\n"));
    shop.configure("repositories.app.setup = ['./setup']\nrunner.retries = 0");
    shop
}

fn a_worktree_is_prepared_for_each_agent_and_check_and_kept_for_a_fix_round() {
    let sees = "cat local.cfg certs/deep/ca packages/left >> \"$NOTES/seen\" || exit";
    let developer = format!(
        "{sees}; ls packages > \"$NOTES/packages-$RUN\"; touch packages/built
        echo $RUN > a.txt; echo mine >> local.cfg; git add --force .; git rm -rq --cached packages; git commit -qm Mine; done_"
    );
    let reviewer = format!(
        "{sees}; [ $RUN = 2 ] && approve || scrumline review --request-changes --note Again"
    );
    let setup = "echo Installing; mkdir -p packages; echo left > packages/left; echo new > lock.txt; echo new >> shared.txt";
    let shop = with_set_up(&developer, &reviewer, setup);
    shop.shell("mkdir -p certs/deep; echo ca > certs/deep/ca; echo local > local.cfg");
    shop.shell(
        "cd person; echo packages > .gitignore; git add .; git commit -qm Ignore; git push -q",
    );
    shop.sandbox.write("notes/during-check", sees);
    shop.configure(
        "repositories.app.setup = ['./setup']\nrepositories.app.copy = ['local.cfg', './certs']",
    );
    shop.stock(1);
    assert_eq!(numbers(&shop.run()["merged"]), [1]);

    assert_eq!(shop.note("packages-1"), "left\n");
    assert_eq!(shop.note("packages-2"), "built\nleft\n");
    assert!(shop.note("seen").matches("local\nca\nleft\n").count() >= 5);
    assert_eq!(
        shop.shell("git -C origin.git log --format= --name-only main | sort -u | xargs"),
        ".gitignore AGENTS.md a.txt shared.txt"
    );
    assert_eq!(shop.shell("git -C origin.git show main:shared.txt"), "one");
    assert_eq!(shop.shell("find .scrumline -name local.cfg"), "");
    let log = |more: &[&str]| {
        shop.sandbox
            .run(&[&["sprint", "log", "--job", "1"], more].concat())
            .stdout
    };
    assert!(log(&[]).contains("Installing") && log(&["--prompt"]).contains("Brief 1"));
}

#[test]
fn a_set_up_that_fails_is_told_as_that_and_blames_no_story() {
    let shop = with_set_up(
        WRITES_ITS_FILE,
        APPROVES,
        "[ -e \"$NOTES/mended\" ] || { echo The registry is away; exit 1; }",
    );
    shop.stock(2);
    let stopped = shop.sandbox.run(&["sprint", "run", "--once"]);
    assert_eq!(stopped.status, 1, "{stopped}");
    assert!(
        stopped.stderr.contains("The set-up of app fails")
            && stopped.stderr.contains("The registry is away")
    );
    let report = shop.sandbox.json(&["sprint", "report"]);
    assert_eq!(report["impediments"], serde_json::json!([]));
    assert_eq!(shop.note("runs"), "");

    shop.sandbox.write("notes/mended", "");
    shop.commit("two", 600, &[(1, ""), (2, "")]);
    assert_eq!(numbers(&shop.run()["merged"]), [1, 2]);
    assert_eq!(shop.note("runs").matches("developer").count(), 2);
}

#[test]
fn a_set_up_that_fails_by_chance_is_tried_again() {
    let shop = with_set_up(WRITES_ITS_FILE, APPROVES, "! mkdir \"$NOTES/failed-once\"");
    shop.stock(1);
    assert_eq!(numbers(&shop.run()["merged"]), [1]);
    assert!(!shop.note("developer-APP-1-1").contains("set-up failed"));
}

#[test]
fn a_change_that_breaks_the_set_up_goes_back_to_its_developer() {
    let developer =
        "[ $RUN = 1 ] && echo misspelt > packages.txt || echo left > packages.txt; done_";
    let shop = with_set_up(developer, APPROVES, "! grep -s misspelt packages.txt");
    shop.stock(1);
    assert_eq!(numbers(&shop.run()["merged"]), [1]);
    assert!(
        shop.note("developer-APP-1-2")
            .contains("fails with this change")
    );
}

#[test]
fn a_copy_is_never_written_through_a_storys_link() {
    let developer = "rm -r config; ln -s \"$NOTES\" config; echo a > a.txt; done_";
    let shop = Shop::new(developer, "scrumline review --request-changes --note No");
    shop.shell("mkdir config; echo local > config/local");
    shop.configure("repositories.app.copy = ['config/local']\nrunner.fix_rounds = 1");
    shop.add(1);
    shop.commit("one", 600, &[(1, "scope = ['**']")]);
    shop.run();
    assert!(
        shop.note("runs").matches("developer").count() == 2 && !shop.path("notes/local").exists()
    );
}

#[test]
fn what_cannot_prepare_a_worktree_is_refused_at_the_start() {
    let shop = Shop::new(WRITES_ITS_FILE, APPROVES);
    shop.stock(1);
    for (setting, code) in [
        ("setup = ['npm ci']", "no_program"),
        ("copy = ['.env']", "bad_settings"),
        ("copy = ['../work/check']", "bad_settings"),
        ("copy = ['.']", "bad_settings"),
        ("copy = ['.scrumline']", "bad_settings"),
    ] {
        shop.configure(&format!("repositories.app.{setting}"));
        assert_eq!(
            shop.sandbox.failure(&["sprint", "run", "--once"]),
            (2, code.into()),
            "{setting}"
        );
    }
}

#[test]
fn an_agents_git_settings_and_branches_end_with_its_run() {
    let developer = format!(
        "git config --get-regexp 'alias|user.name' >> \"$NOTES/found\"; git branch --list mine >> \"$NOTES/found\"
        git config alias.planted status; git config user.name Planted; git branch mine; {WRITES_ITS_FILE}"
    );
    let shop = Shop::new(&developer, APPROVES);
    shop.configure("runner.developers = 1");
    shop.stock(2);
    assert_eq!(numbers(&shop.run()["merged"]), [1, 2]);
    let everything = shop.note("found")
        + &shop.in_clone("config --list")
        + &shop.shell("git -C origin.git log main");
    assert!(!everything.to_lowercase().contains("planted") && !shop.note("found").contains("mine"));
}

#[test]
fn checks_that_need_one_port_take_turns_unless_told_otherwise() {
    let clashes = |settings: &str| {
        // Each later story is built once the first is being checked.
        let developer = format!("[ $KEY = APP-1 ] || until_noted checked; {WRITES_ITS_FILE}");
        let shop = Shop::new(&developer, APPROVES);
        // A folder stands for the port. Its first holder keeps it until another check has had time to start.
        let holds = r#"mkdir "$NOTES/port" || { touch "$NOTES/clashed"; exit 1; }
            if mkdir "$NOTES/first"; then
                until [ $(grep -c . "$NOTES/approved") = 3 ]; do sleep 0.05; done
                for wait in $(seq $(cat "$NOTES/patience")); do [ -e "$NOTES/clashed" ] || sleep 0.1; done
            fi; rmdir "$NOTES/port""#;
        shop.sandbox.write("notes/during-check", holds);
        shop.sandbox.write("notes/approved", "");
        shop.sandbox.write(
            "notes/patience",
            if settings.is_empty() { "20" } else { "300" },
        );
        shop.shell(&format!("grep -v runner.checks scrumline.toml > new; echo '{settings}' >> new; mv new scrumline.toml"));
        shop.stock(3);
        let merged = numbers(&shop.run()["merged"]);
        (shop.path("notes/clashed").exists(), merged)
    };
    assert_eq!(clashes(""), (false, vec![1, 2, 3]));
    assert!(clashes("runner.checks = 3").0);
}
