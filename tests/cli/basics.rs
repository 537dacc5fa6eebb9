//! Settings, errors and the commands that every job needs.

use insta::assert_snapshot;

use crate::sandbox::{Sandbox, keys};

scrumline_standins::on_both_databases!(init_can_be_repeated_and_adds_projects);

fn init_can_be_repeated_and_adds_projects(postgres: Option<&str>) {
    let sandbox = Sandbox::on(postgres);
    assert_eq!(sandbox.json(&["init", "app"])["created"], true);
    assert_eq!(sandbox.json(&["init", "APP"])["created"], false);
    assert_eq!(sandbox.json(&["init", "WEB"])["is_default"], false);
    assert!(keys(&sandbox.json(&["list", "--project", "web"])["items"]).is_empty());
    assert_eq!(
        sandbox.failure(&["list", "--project", "OPS"]),
        (2, "unknown_project".into())
    );
    assert_eq!(sandbox.json(&["doctor"])["ok"], true);
}

#[test]
fn outside_a_workspace_the_error_says_how_to_start() {
    let sandbox = Sandbox::new();
    assert_snapshot!(sandbox.run(&["list"]), @"
    Error: There is no scrumline.toml or .scrumline in $SANDBOX/work or above it
    Hint: Run `scrumline init KEY` for a backlog, `scrumline standup --project KEY` for Jira, or `scrumline demo` to look around; docs/sources.md shows how to read GitHub or Linear
    [exit 2]
    ");
    assert_eq!(sandbox.json(&["doctor"])["ok"], true);
    assert_eq!(sandbox.folder().read_dir().unwrap().count(), 0);
}

#[test]
fn bad_usage_is_json_too() {
    assert_eq!(
        Sandbox::new().failure(&["standup", "--at", "soon"]),
        (2, "usage".into())
    );
}

#[test]
fn a_bad_setting_is_named_by_its_line_without_repeating_its_value() {
    let sandbox = Sandbox::new();
    for (settings, complaint) in [
        (
            "project = \"PAY\"\ntoken = \"s3cret\"",
            "line 2: unknown field `token`",
        ),
        (
            "[calendar]\ntime_zone = \"Berlin\"",
            "line 2: \"Berlin\" is not a time zone",
        ),
        (
            "[calendar]\nholidays = [\"6.1.2027\"]",
            "line 2: \"6.1.2027\" is not a date",
        ),
        ("[blockers]\nstale_hours = 99", "must rise"),
    ] {
        sandbox.write("scrumline.toml", settings);
        let ran = sandbox.run(&["list"]);
        assert!(
            ran.status == 2 && ran.stderr.contains(complaint) && !ran.stderr.contains("s3cret"),
            "{ran}"
        );
        assert_eq!(sandbox.failure(&["doctor"]), (1, "unhealthy".into()));
    }
    sandbox.write(
        "scrumline.toml",
        "\u{feff}project = \"pay\"\r\n[calendar]\r\nholidays = [2027-01-06]\r\nworking_days = [\"sun\", \"Monday\"]",
    );
    sandbox.json(&["init", "PAY"]);
    assert_eq!(sandbox.json(&["list"])["total"], 0);
}

#[test]
fn a_damaged_store_is_reported_and_left_alone() {
    let sandbox = Sandbox::new();
    let junk = "This is not a database. ".repeat(100);
    sandbox.write(".scrumline/scrumline.db", &junk);
    assert_eq!(sandbox.failure(&["list"]), (1, "store_damaged".into()));
    assert_eq!(
        std::fs::read_to_string(sandbox.folder().join(".scrumline/scrumline.db")).unwrap(),
        junk
    );
}

#[test]
fn completions_know_the_commands() {
    assert!(
        Sandbox::new()
            .run(&["completions", "fish"])
            .stdout
            .contains("-a \"doctor\"")
    );
}

#[test]
fn with_demo_no_command_turns_to_the_users_own_store() {
    let mut sandbox = Sandbox::new();
    sandbox.json(&["init", "APP"]);
    sandbox.write(
        "Jira.csv",
        "Issue key,Summary,Status\nPAY-1,Refunds,To Do\n",
    );
    sandbox.json(&["--demo", "import", "Jira.csv"]);
    assert_eq!(
        sandbox.json(&["doctor"])["checks"][1]["message"],
        "SQLite, APP"
    );
    sandbox.set("JIRA_API_TOKEN", "made-up");
    assert_eq!(
        sandbox.json(&["--demo", "doctor"])["checks"][1]["message"],
        "SQLite, APP, DEMO, OPS, PAY"
    );
    sandbox.json(&["--demo", "mcp", "install", "claude"]);
    assert!(
        std::fs::read_to_string(sandbox.folder().join(".mcp.json"))
            .unwrap()
            .contains("--demo")
    );
}

#[test]
fn a_misspelt_ledger_is_not_read_as_an_empty_one() {
    let sandbox = Sandbox::new();
    for command in ["audit", "usage"] {
        assert_eq!(
            sandbox.failure(&[command, "--ledger", "cache/runs.db"]),
            (2, "no_ledger".into())
        );
    }
    assert!(!sandbox.folder().join("cache").exists());
}
