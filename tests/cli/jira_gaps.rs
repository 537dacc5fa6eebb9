//! Where part of Jira cannot be seen, no command, page or post makes up for it with a guess.

use scrumline_standins::jira::BoardKind::{Kanban, Scrum};
use scrumline_standins::jira::{Deployment, Fault, Site};
use serde_json::{Value, json};

use crate::jira_site::{NOW, hour, on_both_deployments, signed_in};
use crate::sandbox::{Sandbox, keys};
use crate::standup_days::with_chat;

const TWO_TEAMS: &str = "project = 'PAY'
teams.pay = { board = 1 }
teams.mobile = { board = 'Mobile', projects = ['MOB'] }
";

/// The Kanban boards of [`TWO_TEAMS`]. Mobile counts "In Review" as done.
fn two_projects() -> Site {
    let mut site = Site::new(Deployment::Cloud, "PAY");
    site.boards[0].kind = Kanban;
    let mobile = site.board_in("MOB", "Mobile", Kanban, "project = MOB");
    site.board_mut(mobile).column("Doing", &["In Progress"]);
    site.board_mut(mobile)
        .column("Shipped", &["In Review", "Done"]);
    site
}

#[track_caller]
fn assert_says(sandbox: &Sandbox, args: &[&str], words: &[&str]) {
    let ran = sandbox.run(args);
    for words in words {
        assert!(ran.to_string().contains(words), "lacks {words}:\n{ran}");
    }
}

#[test]
fn a_programme_never_takes_a_kanban_teams_place() {
    // Whether Jira finds started work by its category, and how much of that the programme's sprint holds.
    for (tells_started, borrowed) in [(true, 0), (false, 0), (true, 2)] {
        let mut site = Site::new(Deployment::DataCenter, "PAY");
        site.boards[0].kind = Kanban;
        if !tells_started {
            site.refused_jql = vec!["statusCategory = "];
        }
        let programme = site.board_in("PRG", "Programme", Scrum, "project in (PRG, PAY)");
        let sprint = site.sprint_on(programme, "PI 1", hour(0), hour(300));
        site.add_to("PRG", "Theirs", hour(0)).sprints(&[sprint]);
        for place in 0..3 {
            let mut stuck = site.add("Stuck", hour(0));
            stuck.status("In Progress").flagged(true);
            if place < borrowed {
                stuck.sprints(&[sprint]);
            }
        }
        site.add("Done", hour(0)).sprints(&[sprint]).status("Done");
        for _ in 0..4 {
            site.add("Done", hour(0)).status("Done");
        }
        let jira = site.start();
        let sandbox = signed_in(&jira, None);
        for _ in 0..2 {
            sandbox.json(&["sync"]);
            let standup = sandbox.json(&["standup", "--team", "PAY board"]);
            let blockers = keys(&standup["reports"][0]["blockers"]);
            assert_eq!(blockers, ["PAY-1", "PAY-2", "PAY-3"]);
            let teams = sandbox.json(&["teams"])["teams"].take();
            assert_eq!(teams[1].is_null(), borrowed == 0, "{teams}");
        }
    }
}

#[test]
fn without_its_only_board_a_team_gets_no_call_and_nobody_is_chased() {
    on_both_deployments(|deployment| {
        let mut site = Site::new(deployment, "PAY");
        site.boards[0].column("Doing", &["In Progress"]);
        site.boards[0].column("Shipped", &["In Review", "Done"]);
        site.boards[0].fails_with = Some(500);
        let sprint = site.sprint("One", hour(0), hour(300));
        for _ in 0..3 {
            let mut finished = site.add("Finished", hour(-9));
            finished.sprints(&[sprint]).assignee("ana");
            finished.at(hour(1)).status("In Review");
        }
        let jira = site.start();
        let sandbox = signed_in(&jira, None);
        let named = "The board \"PAY board\" could not be read";
        assert_says(&sandbox, &["standup"], &[named, "500", "[exit 1]"]);

        jira.edit(|site| site.boards[0].fails_with = Some(404));
        assert_says(&sandbox, &["doctor"], &[named]);
        let report = sandbox.json(&["standup"])["reports"][0].take();
        assert_eq!(report["health"]["call"], "unknown");
        assert_eq!(report["unseen"][0]["kind"], "failing_board");
        assert_eq!([&report["blockers"], &report["actions"]], [&json!([]); 2]);

        jira.edit(|site| site.boards[0].fails_with = None);
        let report = sandbox.json(&["standup"])["reports"][0].take();
        assert_eq!(report["sprint"]["name"], "One");
        assert_eq!(report["unseen"], Value::Null);
    });
}

#[test]
fn the_work_of_a_board_that_was_never_read_gets_no_other_teams_pace() {
    on_both_deployments(|deployment| {
        let mut site = Site::new(deployment, "PAY");
        site.boards.clear();
        for (name, epic) in [("fast", "PAY-1"), ("slow", "PAY-11")] {
            let filter = format!("project = PAY AND labels = {name}");
            site.board_in("PAY", name, Kanban, &filter);
            site.add(name, hour(-900)).kind("Epic").labels(&["fast"]);
            let mut left = site.add("Left", hour(-900));
            left.labels(&[name]).epic(epic).release(name);
            for day in 1..=8 {
                let mut done = site.add("Done", hour(-900));
                done.labels(&[name]).at(hour(-48 * day)).status("Done");
            }
        }
        site.boards[1].fails_with = Some(500);
        let jira = site.start();
        let sandbox = signed_in(&jira, None);
        let undated = |name: &str, epic: &str| {
            let release = sandbox.json(&["release", name]);
            let epic = sandbox.json(&["forecast", "--epic", epic]);
            json!([release["forecast"]["undated"], epic["finish"]["undated"]])
        };
        assert_eq!(
            undated("slow", "PAY-11"),
            json!(["unseen_work", "unseen_work"])
        );
        assert_eq!(undated("fast", "PAY-1"), json!([null, null]));
    });
}

#[test]
fn a_release_reads_the_same_on_today_and_names_the_team_that_cannot_see() {
    let mut site = two_projects();
    site.add("Login", hour(0)).release("2.0");
    site.add_to("MOB", "Epic", hour(0))
        .kind("Epic")
        .release("2.0");
    site.add_to("MOB", "Form", hour(0))
        .epic("MOB-1")
        .status("Done");
    site.add_to("SEC", "Audit", hour(0)).epic("MOB-1");
    let jira = site.start();
    let sandbox = signed_in(&jira, None);
    sandbox.write("scrumline.toml", TWO_TEAMS);
    sandbox.json(&["sync"]);
    let release = sandbox.json(&["release", "2.0"]);
    assert_eq!(keys(&release["open"]), ["PAY-1"]);
    let token = sandbox.token("ana", "read");
    let server = sandbox.serve();
    let advice = "add \"SEC\" to the `projects` of the team \"mobile\"";
    for team in ["pay", "mobile"] {
        let call = format!("get_dashboard?team={team}");
        let dashboard = server.call(&token, &call, json!({}));
        assert_eq!(dashboard["releases"][0]["forecast"], release["forecast"]);
        let note = dashboard["unseen"][0]["note"].as_str().unwrap();
        assert!(note.contains(advice), "{note}");
        let page = server.page(&token, &format!("/?team={team}"));
        let panel = page.split_once("Release readiness").unwrap().1;
        assert!(panel.contains("Not ready: some of its work cannot be seen"));
        assert!(!panel.contains("class=\"progress\""), "{panel}");
    }

    // The first team that has the release is not the one that has the Epic.
    let renamed = TWO_TEAMS.replace("teams.pay", "teams.checkout");
    sandbox.write("scrumline.toml", renamed);
    assert_says(&sandbox, &["release", "2.0"], &[advice]);
}

#[test]
fn a_limited_token_posts_only_what_anyone_would() {
    let mut site = two_projects();
    site.add_to("MOB", "Shipped", hour(0)).status("In Progress");
    site.add("Waits", hour(0))
        .blocked_by("MOB-1")
        .at(hour(NOW - 2))
        .status("In Progress");
    let jira = site.start();
    let mut sandbox = signed_in(&jira, None);
    sandbox.write("scrumline.toml", TWO_TEAMS);
    let chat = with_chat(&mut sandbox, "");
    sandbox.set("SLACK_WEBHOOK_URL_DIGEST", &chat.url());
    sandbox.json(&["sync"]);
    let token = sandbox.token("ben", "write --only PAY");
    let server = sandbox.serve();
    let ben = Sandbox::connected_to(&server.url, &token);
    jira.edit(|site| _ = site.issue("MOB-1").at(hour(NOW - 1)).status("In Review"));
    for command in ["standup", "digest"] {
        assert_eq!(
            ben.failure(&[command, "--post"]),
            (3, "out_of_sight".into())
        );
    }
    assert!(chat.posts().is_empty());

    jira.edit(|site| _ = site.issue("MOB-1").at(hour(NOW)).status("Done"));
    let posted = ben.json(&["standup", "--post"]);
    assert_eq!(keys(&posted["reports"][0]["in_progress"]), ["PAY-1"]);
    assert_eq!(chat.posts().len(), 1);
}

#[test]
fn a_failing_sync_shows_in_doctor_and_the_overview_until_one_succeeds() {
    let mut site = two_projects();
    site.add_to("MOB", "Work", hour(0));
    let jira = site.start();
    let sandbox = signed_in(&jira, None);
    sandbox.write("scrumline.toml", TWO_TEAMS);
    sandbox.json(&["sync"]);
    jira.fail("/project/MOB", usize::MAX, Fault::Status(404));
    assert_eq!(sandbox.run(&["sync"]).status, 1);
    let failing = "The sync of MOB has been failing since 11 Nov 2026";
    assert_says(&sandbox, &["doctor"], &[failing, "! jira      Cloud"]);
    assert_says(&sandbox, &["teams", "--overview"], &[failing]);
    jira.recover();
    sandbox.json(&["sync"]);
    assert_says(&sandbox, &["doctor"], &["✓ jira"]);
    let overview = sandbox.run(&["teams", "--overview"]);
    assert!(!overview.stdout.contains("failing"), "{overview}");
}

#[test]
fn doctor_warns_before_the_first_sync() {
    let mut site = two_projects();
    site.boards[1].filter = Some("project in (MOB, API)".to_owned());
    site.add_to("MOB", "Work", hour(0));
    site.add_to("API", "Work", hour(0));
    let old = site.board("Old", Scrum);
    site.board_mut(old).fails_with = Some(500);
    let jira = site.start();
    let sandbox = signed_in(&jira, None);
    sandbox.write("scrumline.toml", TWO_TEAMS);
    let warnings = [
        "! teams     The board \"Mobile\" also works in API, which is not read",
        "! teams     The board \"Old\" could not be read",
        "- pull requests not set up",
    ];
    assert_says(&sandbox, &["doctor"], &warnings);
    assert!(!sandbox.folder().join(".scrumline").exists());
}
