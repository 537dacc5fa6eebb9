//! `sprint go`, from a person's checkout with nothing set up, and the summary that it ends with.

use std::fs;

use scrumline_standins::chat::{ChatServer, Kind};
use scrumline_standins::github::{GitHub, Site};
use serde_json::{Value, json};

use super::shop::{APPROVES, Shop, WRITES_ITS_FILE};
use crate::approvals::at_terminal;
use crate::manual::follow;
use crate::sandbox::{Sandbox, keys};

crate::both_ways::both_ways!(
    a_night_runs_sprint_after_sprint_and_one_summary_covers_it,
    what_is_committed_for_later_starts_at_once_and_keys_choose_the_work,
);

/// Stands in for Codex, in both roles. It can write nothing outside its worktree.
const AGENT: &str = r#"#!/bin/sh
[ "$1" != --version ] || { echo "made-up 1.0"; exit; }
cat > /dev/null
case $SCRUMLINE_ROLE in
    developer) echo work > $SCRUMLINE_ITEM.txt; scrumline report --status done ;;
    reviewer) scrumline review --approve ;;
esac
echo '{"type":"turn.completed","usage":{"input_tokens":100}}'
"#;

/// Its folder is a checkout of `../My Shop.git`, whose tests are `check.sh`. Its `PATH` has no real agent.
fn checkout(sandbox_setting: Option<&str>) -> Shop {
    let mut shop = Shop {
        sandbox: Sandbox::new(),
    };
    shop.shell(
        "mkdir ../bin ../home; for name in git sh cat sleep; do ln -s $(command -v $name) ../bin; done
        git init -q --bare -b trunk '../My Shop.git'; git init -q -b trunk; git remote add origin '../My Shop.git'
        mkdir src; echo one > src/one.txt; echo 'test ! -e BROKEN' > check.sh; git add .; git commit -qm Begin; git push -q origin trunk",
    );
    shop.program("../bin/codex", AGENT);
    let bin = shop.path("../bin").canonicalize().unwrap();
    shop.sandbox
        .set("SCRUMLINE_NOW", "")
        .set("PATH", bin.to_str().unwrap());
    if let Some(setting) = sandbox_setting {
        shop.sandbox.write("scrumline.toml", setting);
    }
    shop
}

/// The plain suite asks nothing of the kernel.
const UNCONFINED: Option<&str> = Some("# Ours\n[runner]\nsandbox = 'off' # for now");

fn settings(shop: &Shop) -> String {
    fs::read_to_string(shop.path("scrumline.toml")).unwrap_or_default()
}

fn on_trunk(shop: &Shop) -> String {
    shop.shell("git -C '../My Shop.git' ls-tree --name-only trunk | xargs")
}

#[test]
#[ignore = "needs bubblewrap or Landlock"]
fn one_command_takes_an_idea_to_a_merge_in_a_repository_with_nothing_set_up() {
    let shop = checkout(None);
    shop.shell("git checkout -qb mine; echo two > src/one.txt; git commit -qam Mine; echo three > src/one.txt");
    let mut command = shop
        .sandbox
        .command(&["sprint", "go", "--yes", "Say", "hello"]);
    let ran = shop
        .sandbox
        .ran(command.current_dir(shop.path("src")).output().unwrap());
    assert_eq!(ran.status, 0, "{ran}");
    for said in [
        "trunk of",
        "sh check.sh",
        "without the 1 commit",
        "not committed",
        "No login of codex",
        "1 merged",
    ] {
        assert!(ran.stdout.contains(said), "{said}: {ran}");
    }
    assert_eq!(on_trunk(&shop), "MY-1.txt check.sh src");
    assert!(
        settings(&shop).starts_with("project = \"MY\"")
            && settings(&shop).contains("[repositories.my-shop]")
    );
    assert_eq!(
        shop.shell("git branch --show-current; cat src/one.txt"),
        "mine\nthree"
    );
}

#[test]
fn with_only_a_source_and_its_label_a_backlog_is_started_and_takes_the_issues() {
    // A key made from the repository's name would be the mirror's.
    let settings =
        "[runner]\nsandbox = 'off'\n[projects.MY]\ngithub = 'acme/web'\nadopt_label = 'agent'\n";
    for has_synced in [false, true] {
        let mut shop = checkout(Some(settings));
        let mut site = Site::new("acme/web").with_writers(&["bo"]);
        let earlier = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(5);
        site.create("Refunds", "bo", earlier)
            .describe("Round down")
            .label("agent");
        site.create("Not for agents", "bo", earlier);
        let github = GitHub::start(site);
        for (name, value) in github.env() {
            shop.sandbox.set(name, &value);
        }
        if has_synced {
            shop.sandbox.json(&["sync"]);
        }
        let ran = shop.sandbox.run(&["sprint", "go", "--yes"]);
        assert!(
            ran.status == 0 && ran.stdout.contains("ready issues of MY"),
            "{ran}"
        );
        assert_eq!(on_trunk(&shop), "APP-1.txt check.sh src");
    }
}

#[test]
fn doctor_leads_to_sprint_go_where_nothing_has_run() {
    let with_agent = "project = 'APP'\n[runner.agents.developer]\npreset = 'codex'";
    for settings in [None, Some(with_agent)] {
        let ran = checkout(settings).sandbox.run(&["doctor"]);
        assert!(ran.stdout.contains("scrumline sprint go"), "{ran}");
    }
}

#[test]
fn no_issue_is_adopted_before_the_yes() {
    let mut shop = checkout(None);
    shop.sandbox.json(&["init", "APP"]);
    let source = "\n[projects.WEB]\ngithub = 'acme/web'\nadopt_label = 'agent'\n";
    shop.sandbox
        .write("scrumline.toml", &(settings(&shop) + source));
    let mut site = Site::new("acme/web").with_writers(&["bo"]);
    let earlier = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(5);
    site.create("Refunds", "bo", earlier).label("agent");
    let github = GitHub::start(site);
    for (name, value) in github.env() {
        shop.sandbox.set(name, &value);
    }
    let ran = shop.sandbox.run(&["sprint", "go"]);
    assert!(
        ran.status == 3 && ran.stdout.contains("ready issues of WEB"),
        "{ran}"
    );
    let listed = shop.sandbox.json(&["list", "--project", "APP"]);
    assert_eq!(listed["items"], serde_json::json!([]));
}

#[test]
fn nothing_is_changed_without_a_yes_or_without_work() {
    let shop = checkout(None);
    let before = shop.shell("find . | sort");
    assert_eq!(
        shop.sandbox.failure(&["sprint", "go", "Say hello"]),
        (3, "not_confirmed".into())
    );
    let shown = shop.sandbox.run(&["sprint", "go", "Say hello"]);
    assert!(
        shown.stdout.contains("preset = \"codex\"") && shown.stderr.contains("--yes"),
        "{shown}"
    );
    assert_eq!(
        shop.sandbox.failure(&["sprint", "go", "--yes"]),
        (3, "nothing_ready".into())
    );
    assert_eq!(
        shop.sandbox.failure(&["sprint", "go", "--yes", " "]),
        (3, "nothing_ready".into())
    );
    assert_eq!(
        shop.sandbox
            .failure(&["sprint", "go", "-y", "--agent", "claude", "Hi"]),
        (2, "no_agent".into())
    );
    assert_eq!(shop.shell("find . | sort"), before);

    shop.shell("git rm -q check.sh; git commit -qm Untested; git push -q origin trunk");
    assert_eq!(
        shop.sandbox.failure(&["sprint", "go", "-y", "Hi"]),
        (3, "no_check".into())
    );
    shop.shell("rm -rf .git");
    assert_eq!(
        shop.sandbox.failure(&["sprint", "go", "-y", "Hi"]),
        (2, "no_repository".into())
    );
    assert_eq!(settings(&shop), "");
}

#[test]
#[ignore = "needs util-linux's script"]
fn at_a_terminal_it_asks_what_to_build_and_only_a_yes_starts_it() {
    let mut shop = checkout(UNCONFINED);
    shop.sandbox.set("SHELL", "/bin/sh");
    assert_eq!(
        at_terminal(&shop.sandbox, "sprint go", "Say hello\nno\n").status,
        3
    );
    assert_eq!(Some(settings(&shop).as_str()), UNCONFINED);
    let ran = at_terminal(&shop.sandbox, "sprint go", "Say hello\ny\n");
    assert!(
        ran.status == 0 && on_trunk(&shop).contains("MY-1.txt"),
        "{ran}"
    );
}

#[test]
fn a_failed_trial_spends_nothing_and_the_same_command_then_completes_a_partial_set_up() {
    let partial = "project = 'PAY'\n[repositories.web] # Ours\nurl = '../My Shop.git'\nbranch = 'trunk'\n\n\
        [runner]\nsandbox = 'off'\nagents.developer = { preset = 'codex', args = ['--model', 'small'] }\n";
    let shop = checkout(Some(partial));
    shop.shell("chmod 640 scrumline.toml; touch BROKEN; git add BROKEN; git commit -qm Break; git push -q origin trunk");
    let go = ["sprint", "go", "--yes", "Say hello\n\nIn \"French\"."];
    let failed = shop.sandbox.run(&go);
    assert!(
        failed.status == 1 && failed.stderr.contains("the check failed its trial"),
        "{failed}"
    );
    assert_eq!(shop.sandbox.json(&["list", "--all"])["items"], json!([]));

    shop.shell("git rm -q BROKEN; git commit -qm Mend; git push -q origin trunk");
    assert_eq!(
        keys(&shop.sandbox.json(&go)["summary"]["merged"]),
        ["PAY-1"]
    );
    assert_eq!(
        shop.sandbox.fields("PAY-1", &["title", "description"]),
        json!(["Say hello", go[3]])
    );
    let written = settings(&shop);
    let mut lines = written.lines();
    assert!(
        partial.lines().all(|old| lines.any(|line| line == old)),
        "{written}"
    );
    assert_eq!(
        [
            written.matches("check.sh").count(),
            written.matches("small").count()
        ],
        [1, 2]
    );
    assert_eq!(
        shop.shell("ls -l scrumline.toml | cut -c1-10"),
        "-rw-r-----"
    );
    assert_eq!(
        shop.sandbox
            .failure(&["sprint", "go", "-y", "--check", "true", "Hi"]),
        (2, "usage".into())
    );
    assert_eq!(shop.sandbox.json(&["sprint", "go"])["sprints"], json!([]));
}

#[test]
fn with_no_remote_work_lands_on_a_branch_of_its_own_which_follows_the_persons() {
    let shop = checkout(UNCONFINED);
    shop.shell("git remote remove origin");
    shop.sandbox.json(&["init", "APP"]);
    shop.sandbox.json(&[
        "sprint",
        "go",
        "--yes",
        "--check",
        "test -e src/one.txt && true",
        "First",
    ]);
    assert!(!shop.path("APP-1.txt").exists());
    shop.shell(
        "git merge -q scrumline-work; echo two > two.txt; git add two.txt; git commit -qm Two",
    );
    shop.sandbox.json(&["sprint", "go", "--yes", "Second"]);
    let files = shop.shell("git ls-tree --name-only scrumline-work | xargs");
    assert_eq!(files, "APP-1.txt APP-2.txt check.sh src two.txt");
}

#[test]
fn the_guides_first_command_ends_in_a_merge() {
    let shop = checkout(UNCONFINED);
    follow(&shop.sandbox, "runner.md");
    assert!(on_trunk(&shop).contains("MY-1.txt"));
}

fn a_night_runs_sprint_after_sprint_and_one_summary_covers_it() {
    let developer = r#"case $KEY in
        APP-1) echo mine >> AGENTS.md; done_ ;;
        APP-2) [ $RUN = 1 ] && scrumline impediment $KEY 'Which colour?' || { echo $KEY > $KEY.txt; done_; } ;;
        *) echo $KEY > $KEY.txt; done_ ;;
        esac; echo '{"type":"result","total_cost_usd":0.5,"modelUsage":{"m":{"inputTokens":1000}}}'"#;
    let mut shop = Shop::new(developer, APPROVES);
    let chat = ChatServer::start(Kind::SlackWebhook);
    for (name, value) in chat.environment() {
        shop.sandbox.set(name, &value);
    }
    shop.configure("runner.agents.developer.output = 'claude'");
    let sandbox = &shop.sandbox;
    for number in 1..=7 {
        sandbox.json(&["add", &format!("Story {number}"), "--points", "8"]);
    }
    sandbox.json(&["add", "Not sized"]);
    sandbox.json(&["add", "Too large", "--points", "21"]);
    sandbox.json(&[
        "add",
        "After the first",
        "--points",
        "1",
        "--blocked-by",
        "APP-1",
    ]);
    let plan = sandbox.run(&["sprint", "go"]).stdout;
    assert!(
        plan.contains("APP-8 Not sized (no points)") && plan.contains("APP-9 Too large: it needs"),
        "{plan}"
    );

    let night = sandbox.json(&["sprint", "go", "--yes"]);
    shop.assert_sound();
    assert!(
        night["sprints"].as_array().unwrap().len() > 1
            && night["stopped"].as_str().unwrap().contains("No work")
    );
    let summary = sandbox.json(&["sprint", "summary"]);
    assert_eq!(summary, night["summary"]);
    let mut merged = keys(&summary["merged"]);
    merged.sort_unstable();
    assert_eq!(
        merged,
        ["APP-3", "APP-4", "APP-5", "APP-6", "APP-7", "APP-8"]
    );
    let awaited = |summary: &Value| {
        Vec::from_iter(
            summary["waiting"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["waits_for"].clone()),
        )
    };
    assert_eq!(keys(&summary["waiting"]), ["APP-1", "APP-2"]);
    assert_eq!(awaited(&summary), ["approval", "ruling"]);
    assert_eq!(shop.runs_of("developer"), 8);
    let shown = sandbox.run(&["sprint", "summary", "--post"]).stdout;
    for said in [
        "6 merged (43 points), 2 waiting for you",
        "scrumline approve 1",
        "Which colour?",
        "at least 8,000 tokens",
        "at least $4.00",
    ] {
        assert!(shown.contains(said), "{said}: {shown}");
    }
    assert_eq!(chat.posts().len(), 1);

    shop.as_approver(&["approve", "1"]);
    sandbox.json(&["sprint", "rule", "APP-2", "--note", "Blue"]);
    let answered = sandbox.json(&["sprint", "summary"]);
    assert_eq!(awaited(&answered), ["runner", "runner"]);
    assert_eq!(answered["asked"][0]["ruling"]["note"], "Blue");
    let morning = sandbox.json(&["sprint", "go", "--yes"])["summary"].take();
    let mut merged = keys(&morning["merged"]);
    merged.sort_unstable();
    assert_eq!(merged, ["APP-1", "APP-10", "APP-2"]);
    assert_eq!(morning["waiting"], json!([]));
    assert_eq!(
        keys(&sandbox.json(&["sprint", "summary", "--since", "1h"])["merged"]).len(),
        9
    );
    assert_eq!(
        sandbox.failure(&["sprint", "summary", "--since", "soon"]),
        (2, "bad_since".into())
    );
}

fn what_is_committed_for_later_starts_at_once_and_keys_choose_the_work() {
    let shop = Shop::new(WRITES_ITS_FILE, APPROVES);
    shop.add(1);
    let planned = shop.sandbox.json(&["sprint", "plan"]);
    shop.sandbox
        .json(&["sprint", "commit", planned["files"][0].as_str().unwrap()]);
    shop.sandbox.json(&["add", "Not chosen"]);
    shop.sandbox.json(&["add", "Chosen", "--type", "Epic"]);
    shop.sandbox.json(&["add", "Its part", "--parent", "APP-3"]);
    assert_eq!(
        shop.sandbox.failure(&["sprint", "go", "-y", "APP-99"]).1,
        "not_found"
    );
    let went = shop.sandbox.json(&["sprint", "go", "--yes", "APP-3"]);
    assert_eq!(keys(&went["summary"]["merged"]), ["APP-1", "APP-4"]);
    assert_eq!(went["settings_added"], "");
}

#[test]
fn a_stopped_night_is_summed_up_and_the_same_idea_is_not_added_twice() {
    let signed_out = r#"echo '{"type":"turn.failed","error":{"message":"401 Unauthorized"}}'"#;
    let shop = Shop::new(
        &format!("[ $RUN != 1 ] || {{ {signed_out}; exit 1; }}; {WRITES_ITS_FILE}"),
        APPROVES,
    );
    shop.configure("runner.agents.developer.output = 'codex'");
    let stopped = shop.sandbox.run(&["sprint", "go", "--yes", "Say hello"]);
    assert!(
        stopped.status == 1 && stopped.stdout.contains(": nothing merged"),
        "{stopped}"
    );
    shop.sandbox.json(&["sprint", "go", "--yes", "Say hello"]);
    assert_eq!(
        keys(&shop.sandbox.json(&["list", "--all"])["items"]),
        ["APP-1"]
    );
    assert!(shop.on_main().contains(&"APP-1.txt".to_owned()));
}

#[test]
fn a_rate_limit_that_outlasts_a_sprint_is_waited_for() {
    let limited = r#"echo "{\"type\":\"rate_limit_event\",\"rate_limit_info\":{\"status\":\"rejected\",\"resetsAt\":$(( $(date +%s) + 4 ))}}""#;
    let shop = Shop::new(
        &format!("[ $RUN != 1 ] || {{ {limited}; exit 1; }}; {WRITES_ITS_FILE}"),
        APPROVES,
    );
    // Its wrap begins before the limit ends, and leaves a slow machine a long time to finish.
    shop.configure("runner.agents.developer.output = 'claude'\nrunner.sprint_length = '10m'\nrunner.wrap_before = '597s'");
    shop.add(1);
    let went = shop.sandbox.json(&["sprint", "go", "--yes"]);
    assert_eq!(keys(&went["summary"]["merged"]), ["APP-1"]);
    assert!(went["sprints"].as_array().unwrap().len() <= 3, "{went}");
}
