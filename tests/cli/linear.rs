//! What is particular to Linear, through the command line. The team is made up.

use jiff::civil::date;
use scrumline_standins::chat::{ChatServer, Kind};
use scrumline_standins::linear::{Fault, Linear, Workspace};

use crate::both_ways::{both_ways, on_every_store};
use crate::jira_site::{NOW, hour};
use crate::sandbox::{Sandbox, keys};

on_every_store!(what_is_stored_is_not_read_again_and_outlives_a_move_away_and_back);
both_ways!(
    a_silent_rollover_counts_as_carried_over,
    a_milestone_is_a_release_with_its_date,
    the_end_of_another_teams_blocker_leaves_the_past_alone,
    what_is_not_read_is_told_with_the_way_to_read_it,
);

const SETTINGS: &str = "[projects.APP]\nlinear = 'ENG'\n";

/// Cycle 1 is closed, with no history of its rollover, and cycle 2 is running.
fn team() -> Workspace {
    let mut workspace = Workspace::new("ENG");
    workspace.logs_rollovers = false;
    let first = workspace.cycle("", hour(-336), hour(0));
    let second = workspace.cycle("", hour(0), hour(336));
    let shop = workspace.project("Shop", Some(date(2027, 1, 15)));
    let pilot = workspace.milestone(&shop, "Pilot", Some(date(2026, 12, 4)));
    workspace.add_team("OPS");
    workspace.add_to("OPS", "Secret plans", hour(-400));

    let mut issue = workspace.add("Finished", hour(-400));
    issue.estimate(3.0).cycle(&first).milestone(&pilot);
    issue
        .at(hour(-300))
        .state("In Progress")
        .at(hour(-200))
        .state("Done")
        .archive();
    let mut issue = workspace.add("Carried over", hour(-400));
    issue
        .estimate(5.0)
        .cycle(&first)
        .milestone(&pilot)
        .assignee("bo");
    issue
        .at(hour(-100))
        .by("bo")
        .state("In Progress")
        .comment("Begun");
    issue.at(hour(100)).blocked_by("OPS-1");
    workspace
        .add("A step", hour(-400))
        .parent("ENG-2")
        .labels(&["web", "api"]);
    workspace
        .add("Planned", hour(-400))
        .estimate(2.0)
        .cycle(&second)
        .project(&shop);
    workspace.close_cycle(&first, hour(0));
    workspace
}

fn signed_in(linear: &Linear, postgres: Option<&str>) -> Sandbox {
    let mut sandbox = Sandbox::on(postgres);
    for (name, value) in linear.env() {
        sandbox.set(name, &value);
    }
    sandbox.set("SCRUMLINE_NOW", &hour(NOW).to_string());
    sandbox.write("scrumline.toml", SETTINGS);
    sandbox
}

fn what_is_stored_is_not_read_again_and_outlives_a_move_away_and_back(postgres: Option<&str>) {
    let linear = team().start();
    let sandbox = signed_in(&linear, postgres);
    sandbox.json(&["sync"]);
    assert_eq!(
        linear.take_issues_read(),
        ["ENG-1", "ENG-2", "ENG-3", "ENG-4"]
    );
    sandbox.json(&["sync"]);
    let standup = sandbox.run(&["standup"]).stdout;
    assert_eq!(linear.take_issues_read(), [""; 0]);
    assert!(
        standup.contains("OPS-1") && !standup.contains("Secret"),
        "{standup}"
    );

    linear.edit(|it| {
        it.issue("ENG-4")
            .at(hour(200))
            .move_to("OPS")
            .at(hour(201))
            .move_to("ENG");
    });
    sandbox.json(&["sync"]);
    assert_eq!(sandbox.json(&["show", "APP-5"])["title"], "Planned");
    assert_ne!(sandbox.json(&["show", "APP-4"])["title"], "Planned");
    linear.take_issues_read();
    sandbox.json(&["sync"]);
    assert_eq!(linear.take_issues_read(), [""; 0]);
}

fn a_silent_rollover_counts_as_carried_over() {
    let linear = team().start();
    let sandbox = signed_in(&linear, None);
    sandbox.json(&["sync"]);
    let metrics = sandbox.json(&["metrics"]);
    let first = &metrics["velocity"]["sprints"][0];
    let points = ["committed", "done", "carried_over"].map(|name| first[name]["points"].as_u64());
    assert_eq!(points, [8, 3, 5].map(Some), "{metrics}");
}

fn a_milestone_is_a_release_with_its_date() {
    let linear = team().start();
    let sandbox = signed_in(&linear, None);
    sandbox.json(&["sync"]);
    let pilot = sandbox.json(&["release", "Pilot"]);
    assert_eq!(keys(&pilot["open"]), ["APP-2"]);
    assert!(pilot.to_string().contains("2026-12-04"), "{pilot}");
    assert_eq!(
        keys(&sandbox.json(&["release", "Shop"])["open"]),
        ["APP-2", "APP-4"]
    );
    sandbox.json(&["forecast", "--release", "Shop"]);
}

#[test]
fn any_id_of_a_person_leads_to_a_mention() {
    let linear = team().start();
    let uuid = linear.edit(|it| it.user("bo"));
    linear.edit(|it| it.set(&uuid, "name", "Bo Berg"));
    for id in [
        "bo",
        "@bo",
        "Bo@example.com",
        "Bo Berg",
        uuid.as_str(),
        "nobody",
    ] {
        let chat = ChatServer::start(Kind::SlackWebhook);
        let mut sandbox = signed_in(&linear, None);
        sandbox.json(&["sync"]);
        for (name, value) in chat.environment() {
            sandbox.set(name, &value);
        }
        let settings = format!("{SETTINGS}[people.berg]\nlinear = '{id}'\nslack = 'U01BO'");
        sandbox.write("scrumline.toml", settings);
        sandbox.json(&["standup", "--post"]);
        let post = chat.posts()[0].to_string();
        assert_eq!(post.contains("<@U01BO>"), id != "nobody", "{id}: {post}");
        assert!(
            post.contains("https://linear.app/acme/issue/ENG-2"),
            "{post}"
        );
        let doctor = sandbox.run(&["doctor"]).stdout;
        assert_eq!(
            doctor.contains("cannot be mentioned"),
            id == "nobody",
            "{doctor}"
        );
    }
}

#[test]
fn an_approved_comment_whose_answer_is_lost_is_posted_once() {
    let linear = team().start();
    let mut sandbox = signed_in(&linear, None);
    sandbox.json(&["sync"]);
    let token = sandbox.approve_token("bo");
    sandbox.set("SCRUMLINE_TOKEN", &token);
    sandbox.json(&["comment", "APP-4", "Is this *next*, @ana?", "--as", "robot"]);
    assert!(linear.take_requests().iter().all(|it| !it.is_write()));

    linear.fail("Comment", 1, Fault::AnswerLost);
    assert_eq!(sandbox.json(&["approve", "1"])["status"], "done");
    assert_eq!(
        sandbox.failure(&["approve", "1"]),
        (3, "already_decided".into())
    );
    let posted = linear.edit(|it| it.comments("ENG-4"));
    assert_eq!(posted, [r"[AI-AGENT] Is this \*next\*, `@ana?`"]);
}

fn the_end_of_another_teams_blocker_leaves_the_past_alone() {
    let linear = team().start();
    let sandbox = signed_in(&linear, None);
    sandbox.json(&["sync"]);
    let earlier = hour(NOW - 24).to_string();
    let past = || sandbox.run(&["standup", "--at", &earlier]).stdout;
    assert!(past().contains("waiting on OPS-1"), "{}", past());

    linear.edit(|it| _ = it.issue("OPS-1").at(hour(NOW - 1)).state("Done"));
    sandbox.json(&["sync"]);
    assert!(past().contains("waiting on OPS-1"), "{}", past());
    assert!(!sandbox.run(&["standup"]).stdout.contains("waiting on"));
    let changes = sandbox.json(&["changes", "--since", &earlier]);
    assert_eq!(keys(&changes["unblocked"]), ["APP-2"], "{changes}");
    let metrics = sandbox.run(&["metrics"]).stdout;
    assert!(metrics.contains("Time blocked"), "{metrics}");
}

fn what_is_not_read_is_told_with_the_way_to_read_it() {
    let mut workspace = team();
    workspace.add_to("OPS", "Theirs", hour(0)).parent("ENG-2");
    workspace.failing.insert("delegate".to_owned());
    let linear = workspace.start();
    let sandbox = signed_in(&linear, None);
    let synced = sandbox.run(&["sync"]).stdout;
    assert!(synced.contains("delegated"), "{synced}");
    let teams = sandbox.run(&["teams"]).stdout;
    assert!(
        teams.contains("[projects.OPS]") && !teams.contains("sync --project"),
        "{teams}"
    );
    let refusal = sandbox.run(&["sync", "--project", "OPS"]).stderr;
    assert!(
        refusal.contains("[projects.OPS]") && !refusal.contains("JIRA_URL"),
        "{refusal}"
    );
}
