//! Drafting, linting and committing backlogs.

use super::shop::{APPROVES, Shop, WRITES_ITS_FILE};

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

#[test]
fn the_lint_names_every_fault_with_its_line() {
    let shop = shop();
    shop.add(2);
    shop.sandbox.json(&["add", "Later", "--blocked-by", "APP-2"]);
    shop.sandbox.json(&["progress", "APP-1", "--state", "done"]);
    shop.sandbox.write("sprint.toml", FAULTY);
    insta::assert_snapshot!(shop.sandbox.run(&["sprint", "lint", "sprint.toml"]));
    assert_eq!(shop.sandbox.failure(&["sprint", "commit", "sprint.toml"]), (3, "backlog_faults".into()));
    shop.sandbox.write("sprint.toml", "name = ");
    assert_eq!(shop.sandbox.failure(&["sprint", "lint", "sprint.toml"]), (2, "bad_backlog".into()));
}

#[test]
fn a_draft_follows_goals_rank_and_capacity_and_can_be_committed() {
    let shop = shop();
    for points in ["8", "5", "5", "3", "2", "8", "13"] {
        shop.sandbox.json(&["add", &format!("Work of {points}"), "--points", points]);
    }
    shop.sandbox.json(&["sprint", "goals", "Finish APP-4"]);
    shop.sandbox.json(&["sprint", "shape", "APP-4", "--scope", "src/**", "--brief", "Shaped"]);
    shop.sandbox.json(&["comment", "APP-1", "Ask Ben first"]);
    shop.shell("cd person; git commit -q --allow-empty -m 'Mend app-5'; git push -q");
    let plan = shop.sandbox.run(&["sprint", "plan"]).to_string();
    insta::assert_snapshot!(plan.replace(&shop.shell("git -C person log -1 --format=%h"), "COMMIT"));

    let files = ["sprints/2027-01-13-1100.toml", "sprints/2027-01-13-1300.toml"];
    shop.sandbox.json(&["sprint", "commit", files[0], files[1]]);
    shop.sandbox.json(&["sprint", "commit", files[0]]);
    shop.shell(&format!("sed -i.old s/Shaped/Changed/ {}", files[0]));
    assert_eq!(shop.sandbox.failure(&["sprint", "commit", files[0]]), (3, "already_committed".into()));
    shop.sandbox.json(&["sprint", "withdraw", "2027-01-13-1100"]);
    shop.sandbox.json(&["sprint", "commit", files[0]]);
}

#[test]
fn what_cannot_run_safely_is_refused() {
    let shop = Shop::new(WRITES_ITS_FILE, APPROVES);
    assert_eq!(shop.sandbox.failure(&["sprint", "run"]), (3, "nothing_committed".into()));
    shop.stock(1);
    for (setting, refusal) in [
        ("repositories.app.check = []", (3, "no_check")),
        ("repositories.app.url = 'nowhere.git'", (1, "fetch_failed")),
        ("repositories.app.url = 'person'", (3, "working_copy")),
        ("runner.agents.reviewer.command = ['not-installed']", (2, "no_program")),
        ("runner.agents.reviewer.command = ['./misspelt']", (2, "no_program")),
        ("repositories.app.check = ['make test']", (2, "no_program")),
        ("runner.agents.developer.env = ['SCRUMLINE_TOKEN']", (3, "secret_passed")),
        ("runner.wrap_before = 'soon'", (2, "bad_settings")),
    ] {
        shop.configure(setting);
        assert_eq!(shop.sandbox.failure(&["sprint", "run", "--once"]), (refusal.0, refusal.1.into()), "{setting}");
    }
    assert_eq!(shop.note("runs"), "");
}
