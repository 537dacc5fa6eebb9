//! The schedule, against the Jira and chat stand-ins. Each server's clock stands still, so time passes by restarting.

use scrumline_standins::chat::{ChatServer, Fault, Kind};
use scrumline_standins::jira::{self, Deployment};

use crate::jira_site::{NOW, hour, signed_in, team};
use crate::sandbox::Sandbox;
use crate::served::{eventually, project};

scrumline_standins::on_both_databases!(
    several_servers_sync_and_post_once,
    several_servers_post_each_teams_standup_once
);

const SETTINGS: &str =
    "[calendar]\ntime_zone = \"Europe/Berlin\"\n[schedule]\nstandup = \"30 9 * * *\"\n";

fn posting_to(sandbox: &mut Sandbox, project: &str) -> ChatServer {
    let chat = ChatServer::start(Kind::SlackWebhook);
    chat.environment()
        .iter()
        .for_each(|(name, value)| _ = sandbox.set(name, value));
    sandbox.write(
        "scrumline.toml",
        format!("project = \"{project}\"\n{SETTINGS}"),
    );
    chat
}

/// The jobs that a server would run at this time, and whether each went well.
fn tick(sandbox: &mut Sandbox, at: &str) -> Vec<(&'static str, bool)> {
    let ran =
        scrumline_app::schedule::tick(&mut sandbox.set("SCRUMLINE_NOW", at).confirmed_session())
            .unwrap();
    ran.iter()
        .map(|ran| (ran.job.as_str(), ran.outcome.is_ok()))
        .collect()
}

fn several_servers_sync_and_post_once(postgres: Option<&str>) {
    let jira = team(Deployment::Cloud).start();
    let mut sandbox = signed_in(&jira, postgres);
    let chat = posting_to(&mut sandbox, "PAY");
    let servers = [sandbox.serve(), sandbox.serve(), sandbox.serve()];
    let runs = |job| {
        servers
            .iter()
            .map(|server| server.log().matches(&format!("\"job\":\"{job}\"")).count())
            .sum::<usize>()
    };
    eventually("both jobs ran", || runs("sync") > 0 && runs("standup") > 0);
    assert_eq!(
        (runs("sync"), runs("standup"), chat.posts().len()),
        (1, 1, 1)
    );
    assert_eq!(sandbox.json(&["show", "PAY-14"])["state"], "To Do");

    let token = sandbox.token("ana", "write");
    for path in ["/board", "/backlog", "/items/PAY-3"] {
        let page = servers[0].page(&token, path);
        assert!(
            page.contains("Open in Jira") && !page.contains("draggable"),
            "{path}"
        );
        for form in page.split("/do/").skip(1) {
            let changes_no_issue = form.starts_with("snooze_item") || form.starts_with("save_view");
            assert!(changes_no_issue, "{path} has {form:.40}");
        }
    }
    drop(servers);
    assert_eq!(tick(&mut sandbox, "2026-11-11T09:09:00Z"), []);
    assert_eq!(
        tick(&mut sandbox, &hour(NOW + 1).to_string()),
        [("sync", true)]
    );
    assert_eq!(
        tick(&mut sandbox, &hour(NOW + 24).to_string()),
        [("standup", true), ("sync", true)]
    );
    assert_eq!(chat.posts().len(), 2);
}

#[test]
fn a_failure_or_a_missing_sprint_is_tried_again_but_an_unknown_outcome_is_not() {
    let mut sandbox = project(None);
    let chat = posting_to(&mut sandbox, "APP");
    sandbox.json(&["sprint", "create", "First"]);
    sandbox.json(&["add", "Work", "--sprint", "First"]);
    assert_eq!(tick(&mut sandbox, "2027-01-14T08:29:00Z"), []);
    assert_eq!(
        tick(&mut sandbox, "2027-01-14T08:30:00Z"),
        [("standup", true)]
    );
    sandbox.json(&["sprint", "start"]);
    assert_eq!(
        (
            tick(&mut sandbox, "2027-01-14T08:59:00Z"),
            chat.posts().len()
        ),
        (vec![], 0)
    );

    chat.fail_next(Fault::Answer(404, "no_service".to_owned()));
    assert_eq!(
        tick(&mut sandbox, "2027-01-14T09:00:00Z"),
        [("standup", false)]
    );
    assert_eq!(
        (
            tick(&mut sandbox, "2027-01-14T09:01:00Z"),
            chat.posts().len()
        ),
        (vec![("standup", true)], 1)
    );

    chat.fail_next(Fault::FailAfterPosting);
    assert_eq!(
        tick(&mut sandbox, "2027-01-15T08:30:00Z"),
        [("standup", false)]
    );
    assert_eq!(tick(&mut sandbox, "2027-01-15T10:30:00Z"), []);
    assert_eq!(
        (
            tick(&mut sandbox, "2027-01-16T08:30:00Z"),
            chat.posts().len()
        ),
        (vec![], 2)
    );
}

const TEAMS: &str = "project = 'APP'
calendar.time_zone = 'UTC'
schedule.standup = '30 9 * * *'
[teams.east]
labels = ['east']
calendar = { time_zone = 'Asia/Kolkata', holidays = ['2027-01-15'] }
[teams.late]
labels = ['late']
standup = '0 11 * * *'
[teams.usual]
labels = ['usual']
";

/// Three teams with a started item each, and the channels of East, Late and Usual.
fn company(postgres: Option<&str>) -> (Sandbox, [ChatServer; 3]) {
    let mut sandbox = project(postgres);
    let channels = ["east", "late", "usual"].map(|team| {
        sandbox.json(&["add", &format!("Work of {team}"), "--label", team]);
        sandbox.json(&["pick-up"]);
        let chat = ChatServer::start(Kind::SlackWebhook);
        let variable = format!("SLACK_WEBHOOK_URL_{}", team.to_uppercase());
        sandbox.set(&variable, &chat.url());
        chat
    });
    sandbox.write("scrumline.toml", TEAMS);
    (sandbox, channels)
}

fn counts(channels: &[ChatServer; 3]) -> [usize; 3] {
    channels.each_ref().map(|chat| chat.posts().len())
}

#[test]
fn each_team_posts_at_its_own_hour_and_one_that_fails_is_tried_again_alone() {
    let (mut sandbox, channels) = company(None);
    channels[2].fail_next(Fault::Answer(404, "no_service".to_owned()));
    for (at, ran, posted) in [
        ("14T03:59", &[][..], [0, 0, 0]),
        ("14T04:00", &[("standup", true)], [1, 0, 0]),
        ("14T09:30", &[("standup", false)], [1, 0, 0]),
        ("14T09:31", &[("standup", true)], [1, 0, 1]),
        ("14T10:59", &[], [1, 0, 1]),
        ("14T11:00", &[("standup", true)], [1, 1, 1]),
        // It is a holiday in the East.
        ("15T11:00", &[("standup", true); 2], [1, 2, 2]),
    ] {
        assert_eq!(
            tick(&mut sandbox, &format!("2027-01-{at}:00Z")),
            ran,
            "{at}"
        );
        assert_eq!(counts(&channels), posted, "{at}");
    }
    let east = channels[0].posts()[0].to_string();
    assert!(east.contains("Work of east") && !east.contains("Work of late"));
}

fn several_servers_post_each_teams_standup_once(postgres: Option<&str>) {
    let (mut sandbox, channels) = company(postgres);
    sandbox.set("SCRUMLINE_NOW", "2027-01-14T11:00:00Z");
    // This team has no channel, which must stop neither the servers nor the other teams.
    sandbox.write("scrumline.toml", format!("{TEAMS}[teams.adrift]\n"));
    let servers = [sandbox.serve(), sandbox.serve(), sandbox.serve()];
    let logs = || String::from_iter(servers.iter().map(|server| server.log()));
    let runs = || logs().matches("\"job\":\"standup\"").count();
    eventually("every team had its turn", || runs() >= 4);
    assert_eq!((runs(), counts(&channels)), (4, [1, 1, 1]));
    assert!(logs().contains("adrift: There is no chat channel"));

    let page = servers[0].page(&sandbox.token("ana", "read"), "/standups?team=east");
    assert!(page.contains("<code>30 9 * * *</code> in Asia/Kolkata"));
}

#[test]
fn a_schedule_that_could_never_post_is_refused() {
    let mut sandbox = project(None);
    sandbox.write("scrumline.toml", "teams.owls.standup = '0 9 * * *'");
    let serve = ["serve", "--listen", "127.0.0.1:0"];
    assert_eq!(sandbox.failure(&serve).1, "no_chat");
    sandbox.set("SLACK_WEBHOOK_URL_LARKS", "http://127.0.0.1:1/");
    assert_eq!(sandbox.failure(&serve).1, "no_chat");
}

#[test]
fn a_sync_or_a_standup_that_hangs_makes_no_other_standup_late() {
    let jira = team(Deployment::Cloud).start();
    jira.fail("/project/OPS", usize::MAX, jira::Fault::Held);
    let mut sandbox = signed_in(&jira, None);
    let chat = posting_to(&mut sandbox, "PAY");
    let settings = format!("project = 'PAY'\n{SETTINGS}[teams.ops]\nprojects = ['OPS']\n");
    sandbox.write("scrumline.toml", settings);
    let server = sandbox.serve();
    // PAY's team is known only once the round has begun.
    eventually("PAY's standup is posted", || {
        server.log().contains("\"job\":\"standup\"")
    });
    assert_eq!(chat.posts().len(), 1);
    let log = server.log();
    assert!(
        !log.contains("\"job\":\"sync\"") && !log.contains("OPS"),
        "{log}"
    );

    jira.recover();
    (0..8).for_each(|_| jira.release());
    eventually("the round ends", || {
        server.log().matches("\"job\":\"sync\"").count() == 2
    });
    assert!(jira.most_at_once() <= 8);
}

#[test]
fn every_teams_projects_are_synced_in_one_round_that_outlives_a_failure() {
    let jira = team(Deployment::DataCenter).start();
    let mut sandbox = signed_in(&jira, None);
    sandbox.json(&["sync"]);
    assert_eq!(tick(&mut sandbox, "2026-11-11T09:00:00Z"), [("sync", true)]);
    let settings = "project = 'PAY'\nteams.lost.projects = ['GONE']\nteams.ops.projects = ['OPS']";
    sandbox.write("scrumline.toml", settings);
    assert_eq!(
        tick(&mut sandbox, "2026-11-11T09:03:00Z"),
        [("sync", true), ("sync", false)]
    );
    assert_eq!(sandbox.json(&["show", "OPS-1"])["state"], "In Progress");
    assert_eq!(
        tick(&mut sandbox, "2026-11-11T09:10:00Z"),
        [("sync", true), ("sync", true), ("sync", false)]
    );
    assert_eq!(tick(&mut sandbox, "2026-11-11T09:13:00Z"), []);
}

#[test]
fn the_digest_is_posted_once_on_its_day() {
    let mut sandbox = project(None);
    let chat = posting_to(&mut sandbox, "APP");
    let settings = SETTINGS.replace("standup = \"30 9 * * *\"", "digest = \"0 16 * * FRI\"");
    sandbox.write("scrumline.toml", format!("project = \"APP\"\n{settings}"));
    assert_eq!(tick(&mut sandbox, "2027-01-14T15:00:00Z"), []);
    assert_eq!(tick(&mut sandbox, "2027-01-15T14:59:00Z"), []);
    assert_eq!(
        tick(&mut sandbox, "2027-01-15T15:00:00Z"),
        [("digest", true)]
    );
    assert_eq!(tick(&mut sandbox, "2027-01-15T15:30:00Z"), []);
    assert_eq!(chat.posts().len(), 1);
}

#[test]
fn a_project_that_is_added_after_the_digest_does_not_repeat_it() {
    let mut sandbox = project(None);
    let chat = posting_to(&mut sandbox, "APP");
    let settings = "calendar.time_zone = 'UTC'\nschedule.digest = '0 16 * * FRI'";
    sandbox.write("scrumline.toml", settings);
    let posted = [("digest", true)];
    assert_eq!(tick(&mut sandbox, "2027-01-15T16:00:00Z"), posted);
    sandbox.json(&["init", "ABC"]);
    sandbox.write("scrumline.toml", settings);
    assert_eq!(tick(&mut sandbox, "2027-01-15T16:30:00Z"), []);
    assert_eq!(tick(&mut sandbox, "2027-01-22T16:00:00Z"), posted);
    assert_eq!(chat.posts().len(), 2);
}

#[test]
fn naming_a_team_posts_no_other_project_to_the_shared_channel() {
    let mut sandbox = project(None);
    sandbox.json(&["init", "HR"]);
    for (key, title) in [("APP", "Refunds"), ("HR", "Dismissals")] {
        sandbox.json(&["add", title, "--project", key]);
        sandbox.json(&["pick-up", "--project", key]);
    }
    let chat = posting_to(&mut sandbox, "APP");
    sandbox.write(
        "scrumline.toml",
        format!("{SETTINGS}[teams.owls]\nprojects = ['APP']\n"),
    );
    tick(&mut sandbox, "2027-01-14T08:30:00Z");
    sandbox.json(&["standup", "--post", "--force"]);
    let posts = Vec::from_iter(chat.posts().iter().map(ToString::to_string));
    assert_eq!(posts.len(), 2, "{posts:?}");
    assert!(posts.iter().all(|post| !post.contains("Dismissals")));
    sandbox.json(&["standup", "--post", "--project", "HR"]);
    assert!(chat.posts()[2].to_string().contains("Dismissals"));
}

#[test]
fn a_second_project_does_not_end_the_standups_in_silence() {
    let mut sandbox = project(None);
    let chat = posting_to(&mut sandbox, "APP");
    sandbox.json(&["init", "HR"]);
    sandbox.write("scrumline.toml", SETTINGS);
    assert_eq!(tick(&mut sandbox, "2027-01-14T08:29:00Z"), []);
    assert_eq!(
        tick(&mut sandbox, "2027-01-14T08:30:00Z"),
        [("standup", false)]
    );
    assert!(chat.posts().is_empty());
}
