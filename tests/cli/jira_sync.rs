//! `sync` and `doctor` against the Jira stand-in.

use scrumline_api::http::{FRAMES, Frame};
use scrumline_standins::jira::{Deployment, Fault, Jira, Site, TOKEN, Token};
use serde_json::json;

use crate::both_ways::{both_ways, on_every_store};
use crate::jira_site::{NOW, hour, on_both_deployments, signed_in, team};
use crate::sandbox::{Sandbox, keys};

on_every_store!(a_later_sync_notices_every_kind_of_change);
both_ways!(
    so_does_one_on_data_center,
    a_later_sync_reads_only_what_changed_whatever_the_accounts_zone,
    an_interrupted_sync_resumes_and_misses_nothing,
    no_failure_erases_the_mirror,
    text_that_becomes_restricted_leaves_the_disk,
    sync_and_doctor_say_what_is_missing,
);

fn a_later_sync_notices_every_kind_of_change(postgres: Option<&str>) {
    let jira = team(Deployment::Cloud).start();
    notices_changes(&jira, &signed_in(&jira, postgres));
}

fn so_does_one_on_data_center() {
    let jira = team(Deployment::DataCenter).start();
    notices_changes(&jira, &signed_in(&jira, None));
}

fn notices_changes(jira: &Jira, sandbox: &Sandbox) {
    assert_eq!(
        sandbox.run(&["sync"]).to_string(),
        "PAY has 14 issues: 14 added\n[exit 0]"
    );
    assert_eq!(
        sandbox.run(&["sync"]).to_string(),
        "PAY has 14 issues: no changes\n[exit 0]"
    );

    jira.edit(|site| {
        site.issue("PAY-3").at(hour(NOW)).comment("Nearly there");
        site.add("15 is new", hour(NOW));
        site.delete("PAY-6");
        site.issue("PAY-10").at(hour(NOW)).move_to("OPS");
        site.issue("PAY-13").forbidden(true);
        site.issue("PAY-14")
            .at(hour(NOW))
            .move_to("OPS")
            .move_to("PAY");
    });
    assert_eq!(
        sandbox.json(&["sync"]),
        json!({"project": "PAY", "issues": 12, "added": 2, "updated": 1, "gone": 3})
    );
    assert_eq!(
        sandbox.json(&["show", "PAY-3"])["comments"][0]["text"],
        "Nearly there"
    );
    let listed = sandbox.json(&["list", "--all"]);
    for (key, words) in [
        ("PAY-6", "is silent"),
        ("PAY-10", "not started"),
        ("PAY-13", "joined"),
        ("PAY-14", "backlog"),
    ] {
        assert!(!keys(&listed["items"]).contains(&key), "{key}");
        assert!(
            !sandbox.json(&["show", key]).to_string().contains(words),
            "{key} is kept, without its text"
        );
    }

    jira.edit(|site| _ = site.issue("PAY-13").forbidden(false));
    sandbox.json(&["sync"]);
    assert_eq!(sandbox.json(&["show", "PAY-13"])["title"], "13 joined late");
}

/// How many issues the requests since the last call asked to read whole.
fn issues_read(jira: &Jira) -> usize {
    let requests = jira.take_requests();
    let whole = requests
        .iter()
        .filter(|request| request.list("fields").contains(&"summary".to_owned()));
    whole
        .map(|request| {
            request.list("issueIdsOrKeys").len()
                + request
                    .text("jql")
                    .map_or(0, |jql| jql.matches("PAY-").count())
        })
        .sum()
}

fn a_later_sync_reads_only_what_changed_whatever_the_accounts_zone() {
    for zone in ["Pacific/Kiritimati", "America/Los_Angeles"] {
        on_both_deployments(|deployment| {
            let mut site = team(deployment);
            site.account_zone = jiff::tz::TimeZone::get(zone).unwrap();
            let jira = site.start();
            let sandbox = signed_in(&jira, None);
            sandbox.json(&["sync"]);
            assert_eq!(issues_read(&jira), 14);
            jira.edit(|site| _ = site.issue("PAY-14").at(hour(NOW)).title("Renamed"));
            assert_eq!(sandbox.json(&["sync"])["updated"], 1);
            assert_eq!(issues_read(&jira), 1);
        });
    }
}

fn an_interrupted_sync_resumes_and_misses_nothing() {
    let jira = Site::generated(Deployment::Cloud, 500, hour(NOW - 24), 1).start();
    let sandbox = signed_in(&jira, None);
    jira.fail_after(3, "/issue/bulkfetch", usize::MAX, Fault::SignedOut);
    assert_eq!(
        sandbox.failure(&["sync"]),
        (1, "jira_unauthorized".to_owned())
    );
    let listed = sandbox.json(&["list", "--all"]);
    let kept = keys(&listed["items"]);
    assert_eq!(kept.len(), 300);
    let report = &sandbox.json(&["standup", "--offline"])["reports"][0];
    let said = report["text"].as_str().unwrap();
    assert_eq!(report["health"]["call"], "unknown");
    assert!(
        said.contains("has not finished") && !said.contains("holds no work"),
        "{said}"
    );

    jira.recover();
    jira.take_requests();
    jira.edit(|site| _ = site.issue(kept[0]).at(hour(NOW)).title("Changed meanwhile"));
    assert_eq!(sandbox.json(&["sync"])["issues"], 500);
    assert_eq!(issues_read(&jira), 201);
    assert_eq!(
        sandbox.json(&["show", kept[0]])["title"],
        "Changed meanwhile"
    );
}

fn no_failure_erases_the_mirror() {
    on_both_deployments(|deployment| {
        let jira = team(deployment).start();
        let sandbox = signed_in(&jira, None);
        sandbox.json(&["sync"]);
        let before = sandbox.json(&["list", "--all"]);
        let fails = |change: &dyn Fn(&mut Site), code: &str| {
            jira.edit(change);
            assert_eq!(sandbox.failure(&["sync"]).1, code);
            assert_eq!(sandbox.failure(&["standup"]).1, code);
            assert_eq!(sandbox.json(&["list", "--all"]), before);
        };
        fails(
            &|site| (1..=14).for_each(|n| _ = site.issue(&format!("PAY-{n}")).forbidden(true)),
            "jira_empty",
        );
        fails(&|site| site.project_forbidden = true, "unknown_project");
        fails(&|site| site.token = Token::Expired, "jira_unauthorized");
    });
}

fn text_that_becomes_restricted_leaves_the_disk() {
    let jira = team(Deployment::Cloud).start();
    jira.edit(|site| {
        _ = site
            .issue("PAY-3")
            .at(hour(1))
            .description("Our secret")
            .comment("More secrets")
    });
    let sandbox = signed_in(&jira, None);
    sandbox.json(&["sync"]);
    assert!(sandbox.disk_holds("secret") && !sandbox.disk_holds(TOKEN));
    jira.edit(|site| _ = site.issue("PAY-3").at(hour(2)).security_level("Board only"));

    sandbox.write(
        "scrumline.toml",
        "project = \"PAY\"\n[jira]\nkeep_restricted = true\n",
    );
    sandbox.json(&["sync"]);
    assert!(sandbox.disk_holds("secret"));
    // A change of settings reaches issues that have not changed.
    sandbox.write("scrumline.toml", "project = \"PAY\"\n");
    sandbox.json(&["sync"]);
    assert!(!sandbox.disk_holds("secret"));
}

fn sync_and_doctor_say_what_is_missing() {
    let jira = team(Deployment::Cloud).start();
    let mut sandbox = signed_in(&jira, None);
    let jira_line = |sandbox: &Sandbox| {
        let ran = sandbox.run(&["doctor"]);
        (
            ran.status,
            ran.stdout
                .lines()
                .find(|line| line.contains(" jira "))
                .unwrap()
                .to_owned(),
        )
    };
    let found = r#"✓ jira      Cloud, as Me; PAY has board "PAY board", 1 running sprint, points in "Story Points", flags in "Flagged""#;
    assert_eq!(jira_line(&sandbox), (0, found.to_owned()));
    assert!(!sandbox.folder().join(".scrumline").exists());

    assert_eq!(
        sandbox.failure(&["sync", "--project", "NOPE"]),
        (2, "unknown_project".to_owned())
    );
    sandbox.set("JIRA_API_TOKEN", "");
    assert_eq!(
        jira_line(&sandbox),
        (1, "✗ jira      JIRA_API_TOKEN is not set".to_owned())
    );
    assert_eq!(
        sandbox.failure(&["sync"]),
        (2, "jira_not_set_up".to_owned())
    );
}

#[test]
fn a_server_tells_its_progress_and_mirrors_another_project_only_for_a_keyholder() {
    let jira = team(Deployment::Cloud).start();
    let home = signed_in(&jira, None);
    let token = home.token("ben", "write");
    let server = home.serve();
    let request = server.post("/api/v1/sync_project").bearer_auth(&token);
    let frames = request
        .header("accept", FRAMES)
        .send()
        .unwrap()
        .text()
        .unwrap();
    let frames: Vec<Frame> = frames
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(
        matches!(frames[..], [Frame::Progress(_), .., Frame::Answer(_)]),
        "{frames:?}"
    );

    let mut machine = Sandbox::connected_to(&server.url, &token);
    assert_eq!(machine.json(&["sync"])["issues"], 14);
    for command in ["sync", "standup"] {
        assert_eq!(
            machine.failure(&[command, "--project", "NOPE"]),
            (3, "needs_person".into())
        );
    }
    machine.set("SCRUMLINE_TOKEN", &home.approve_token("ana"));
    assert_eq!(
        machine.failure(&["sync", "--project", "NOPE"]),
        (2, "unknown_project".into())
    );
    machine.set("SCRUMLINE_TOKEN", &home.token("cy", "read"));
    assert_eq!(machine.failure(&["sync"]), (3, "read_only".into()));
}
