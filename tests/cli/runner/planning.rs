//! Drafting, linting and committing backlogs.

use serde_json::json;

use super::shop::{APPROVES, Shop, WRITES_ITS_FILE};
use crate::sandbox::keys;
use crate::served::eventually;

crate::both_ways::both_ways!(
    the_lint_names_every_fault_with_its_line,
    a_draft_follows_goals_rank_and_capacity_and_can_be_committed,
    what_cannot_run_safely_is_refused,
    money_with_one_reviewer_gets_a_warning,
    shaping_says_what_is_missing_of_a_repository,
    the_reads_show_open_pull_requests_only,
    the_token_budget_caps_the_next_draft_and_old_files_are_passed_over,
    a_product_owner_commits_the_next_two_backlogs_while_a_sprint_runs,
);

const FAULTY: &str = r#"name = "one"
goal = "Ship it"
start = 2027-01-13T12:00:00Z
end = "2027-01-13T14:00:00Z"

[[story]]
key = "APP-99"
repository = "app"
points = 4
brief = "b"
scope = ["billing/**"]
stop_rule = "s"
checked_at = "2027-01-12T20:00:00Z"

[[story]]
key = "APP-1"
repository = "web"
points = 13
scope = "src"
stop_rule = "s"
checked_at = "2027-01-13T08:00:00Z"
reviewer = 2

[[overflow]]
key = "APP-3"
repository = "app"
points = 1
brief = "b"
scope = ["src/**"]
stop_rule = "s"
checked_at = "2027-01-13T08:00:00Z"
"#;

fn shop() -> Shop {
    let mut shop = Shop::new(WRITES_ITS_FILE, APPROVES);
    shop.sandbox.set("SCRUMLINE_NOW", crate::sandbox::NOW);
    shop
}

fn the_lint_names_every_fault_with_its_line() {
    let shop = shop();
    shop.add(2);
    shop.sandbox
        .json(&["add", "Later", "--blocked-by", "APP-2"]);
    shop.sandbox.json(&["progress", "APP-1", "--state", "done"]);
    shop.sandbox.write("sprint.toml", FAULTY);
    insta::assert_snapshot!(shop.sandbox.run(&["sprint", "lint", "sprint.toml"]));
    assert_eq!(
        shop.sandbox.failure(&["sprint", "commit", "sprint.toml"]),
        (3, "backlog_faults".into())
    );
    shop.sandbox.write("sprint.toml", "name = ");
    assert_eq!(
        shop.sandbox.failure(&["sprint", "lint", "sprint.toml"]),
        (2, "bad_backlog".into())
    );
}

fn a_draft_follows_goals_rank_and_capacity_and_can_be_committed() {
    let shop = shop();
    for points in ["8", "5", "5", "3", "2", "8", "13"] {
        shop.sandbox
            .json(&["add", &format!("Work of {points}"), "--points", points]);
    }
    shop.sandbox.json(&["sprint", "goals", "Finish APP-4"]);
    shop.sandbox.json(&[
        "sprint", "shape", "APP-4", "--scope", "src/**", "--brief", "Shaped",
    ]);
    shop.sandbox.json(&["comment", "APP-1", "Ask Ben first"]);
    shop.shell("cd person; git commit -q --allow-empty -m 'Mend app-5'; git push -q");
    let plan = shop.sandbox.run(&["sprint", "plan"]).to_string();
    insta::assert_snapshot!(
        plan.replace(&shop.shell("git -C person log -1 --format=%h"), "COMMIT")
    );

    let files = [
        "sprints/2027-01-13-1100.toml",
        "sprints/2027-01-13-1300.toml",
    ];
    shop.sandbox.json(&["sprint", "commit", files[0], files[1]]);
    shop.sandbox.json(&["sprint", "commit", files[0]]);
    shop.shell(&format!("sed -i.old s/Shaped/Changed/ {}", files[0]));
    assert_eq!(
        shop.sandbox.failure(&["sprint", "commit", files[0]]),
        (3, "already_committed".into())
    );
    shop.sandbox
        .json(&["sprint", "withdraw", "2027-01-13-1100"]);
    shop.sandbox.json(&["sprint", "commit", files[0]]);
}

fn what_cannot_run_safely_is_refused() {
    let shop = Shop::new(WRITES_ITS_FILE, APPROVES);
    assert_eq!(
        shop.sandbox.failure(&["sprint", "run"]),
        (3, "nothing_committed".into())
    );
    shop.stock(1);
    for (setting, refusal) in [
        ("repositories.app.check = []", (3, "no_check")),
        ("repositories.app.url = 'nowhere.git'", (1, "fetch_failed")),
        ("repositories.app.url = 'person'", (3, "working_copy")),
        (
            "runner.agents.reviewer.command = ['not-installed']",
            (2, "no_program"),
        ),
        (
            "runner.agents.reviewer.command = ['./misspelt']",
            (2, "no_program"),
        ),
        ("repositories.app.check = ['make test']", (2, "no_program")),
        (
            "runner.agents.developer.env = ['SCRUMLINE_TOKEN']",
            (3, "secret_passed"),
        ),
        ("runner.wrap_before = 'soon'", (2, "bad_settings")),
    ] {
        shop.configure(setting);
        assert_eq!(
            shop.sandbox.failure(&["sprint", "run", "--once"]),
            (refusal.0, refusal.1.into()),
            "{setting}"
        );
    }
    assert_eq!(shop.note("runs"), "");
}

fn money_with_one_reviewer_gets_a_warning() {
    let shop = Shop::new("", "");
    shop.add(2);
    let decided = "scope = ['billing/**']\ndecision = { quote = 'Yes', by = 'ana', at = 'today', paths = ['billing'] }";
    shop.sandbox.write(
        "sprint.toml",
        shop.backlog(
            "one",
            600,
            &[(1, decided), (2, &format!("{decided}\nreviewers = 2"))],
        ),
    );
    let warnings = shop.sandbox.json(&["sprint", "lint", "sprint.toml"])["warnings"].to_string();
    assert!(
        warnings.contains("APP-1 has human-class scope") && !warnings.contains("APP-2"),
        "{warnings}"
    );
}

fn shaping_says_what_is_missing_of_a_repository() {
    let shop = shop();
    shop.add(1);
    shop.configure("repositories.web = { url = 'origin.git', check = ['true'] }");
    assert_eq!(
        shop.sandbox.failure(&["sprint", "shape", "APP-1"]),
        (2, "which_repository".into())
    );
    assert_eq!(
        shop.sandbox.json(&["sprint", "plan"])["unready"][0]["needs"],
        "a repository"
    );
    shop.sandbox.write("scrumline.toml", "project = 'APP'");
    assert_eq!(
        shop.sandbox.failure(&["sprint", "shape", "APP-1"]),
        (2, "no_repository".into())
    );
}

fn the_reads_show_open_pull_requests_only() {
    let shop = shop();
    shop.add(2);
    shop.hear_of_request("app-1", "opened", "2027-01-13T08:00:00Z");
    shop.hear_of_request("app-2", "closed", "2027-01-13T08:00:00Z");
    let reads = &shop.sandbox.json(&["sprint", "plan"])["reads"];
    assert_eq!(
        reads[0]["pull_requests"],
        json!(["https://gitlab.example/app/-/merge_requests/1"])
    );
    assert_eq!(reads[1]["pull_requests"], json!([]));
}

fn the_token_budget_caps_the_next_draft_and_old_files_are_passed_over() {
    let usage = r#"echo '{"type":"turn.completed","usage":{"input_tokens":1000}}'"#;
    let shop = Shop::new(&format!("{WRITES_ITS_FILE}; {usage}"), APPROVES);
    shop.configure("runner.agents.developer.output = 'codex'\nrunner.sprint_tokens = 2500");
    shop.stock(1);
    shop.add(4);
    assert_eq!(
        shop.sandbox.json(&["sprint", "plan", "--to", "unused"])["capacity"],
        13,
        "no rate is known yet"
    );
    shop.run();

    let plan = shop.sandbox.json(&["sprint", "plan", "--count", "1"]);
    assert_eq!(
        (&plan["tokens_per_point"], &plan["capacity"]),
        (&1000.into(), &2.into())
    );
    assert_eq!(
        shop.sandbox.failure(&["sprint", "commit", "sprint.toml"]),
        (3, "already_run".into())
    );
    let committed = shop.sandbox.json(&[
        "sprint",
        "commit",
        "sprint.toml",
        plan["files"][0].as_str().unwrap(),
    ]);
    assert_eq!(committed["committed"][0]["stories"], 2);
}

fn a_product_owner_commits_the_next_two_backlogs_while_a_sprint_runs() {
    let shop = Shop::new("hang", APPROVES);
    shop.script(
        "owner",
        "for n in 2 3 4 5; do scrumline sprint shape APP-$n --points 8 --scope '*.txt'; done",
    );
    shop.configure("runner.agents.product_owner = { command = ['./owner'], env = ['NOTES'] }");
    shop.stock(1);
    shop.add(4);
    let runner = shop.start(&["sprint", "run"]);
    let watch = || shop.sandbox.json(&["sprint", "watch"]);
    eventually("two backlogs were committed", || {
        watch()["upcoming"].as_array().unwrap().len() == 2
    });

    let live = watch();
    assert_eq!(keys(&live["sprints"][0]["columns"][1]["cards"]), ["APP-1"]);
    assert_eq!(
        (
            &live["upcoming"][0]["start"],
            &live["upcoming"][1]["points"]
        ),
        (&live["sprints"][0]["end"], &8.into())
    );
    drop(runner);
    eventually("every process ended", || shop.alive().is_empty());
}

#[test]
fn a_product_owner_that_names_no_cost_is_counted_among_the_unpriced_runs() {
    let shop = Shop::new("echo 1 > a.txt; done_", APPROVES);
    shop.script(
        "owner",
        "scrumline sprint shape APP-1 --points 3 --scope '*.txt'",
    );
    shop.configure("runner.agents.product_owner = { command = ['./owner'], env = ['NOTES'] }");
    shop.add(1);
    assert_eq!(shop.run()["spending"]["bill"]["unpriced_runs"], 3);
}
