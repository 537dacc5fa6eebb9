//! Two teams in a local project, beside a project from a CSV file that may not be posted. The file is made up.

use serde_json::{Value, json};

use crate::erasure::import;
use crate::sandbox::{Sandbox, keys};
use crate::standup_days::with_chat;

const TEAMS: &str = "calendar.time_zone = 'Europe/Berlin'
teams.web.labels = ['web']
teams.api.labels = ['api']
[people.raj]
[people.cy]
";
const PAY: &str = "\
Issue key,Summary,Status,Assignee,Created,Updated,Fix Version/s,Due Date
PAY-1,Secret fees,Done,raj,04/Jan/27 9:00 AM,05/Jan/27 2:00 PM,3.0,
PAY-2,Secret mandates,In Progress,raj,04/Jan/27 9:00 AM,05/Jan/27 2:00 PM,3.0,20/Jan/27 12:00 AM
";

/// APP-1 is web's and APP-2 api's. Both are in the release 3.0, and have just been started.
fn company() -> Sandbox {
    let sandbox = Sandbox::new();
    run(&sandbox, "init APP");
    sandbox.write("scrumline.toml", format!("project = 'APP'\n{TEAMS}"));
    import(&sandbox, PAY);
    run(
        &sandbox,
        "add Basket --team web --release 3.0 --due 2027-01-29",
    );
    run(&sandbox, "add Orders --team api --release 3.0");
    run(&sandbox, "edit APP-1 APP-2 --state in_progress");
    sandbox
}

#[track_caller]
fn run(sandbox: &Sandbox, command: &str) -> Value {
    sandbox.json(&Vec::from_iter(command.split(' ')))
}

#[track_caller]
fn printed(sandbox: &Sandbox, command: &str) -> String {
    let ran = sandbox.run(&Vec::from_iter(command.split(' ')));
    assert_eq!(ran.status, 0, "{command}: {ran}");
    ran.stdout
}

#[test]
fn a_blocker_that_may_not_be_shown_holds_only_until_it_is_finished() {
    let mut sandbox = company();
    run(&sandbox, "link APP-1 blocked-by PAY-1");
    run(&sandbox, "link APP-2 blocked-by PAY-2");
    let chat = with_chat(&mut sandbox, "");
    let posted = run(&sandbox, "standup --post");
    assert_eq!(chat.posts().len(), 2);
    let token = sandbox.token("ben", "read --only APP");
    let server = sandbox.serve();
    let ben = Sandbox::connected_to(&server.url, &token);

    for standup in [posted, run(&ben, "standup")] {
        let reports = standup["reports"].as_array().unwrap().iter();
        let blocked = Vec::from_iter(reports.flat_map(|it| keys(&it["blockers"])));
        assert_eq!(blocked, ["APP-2"]);
        let told = standup.to_string();
        assert!(
            !told.contains("state unknown") && !told.contains("Secret"),
            "{told}"
        );
    }
    assert_eq!(keys(&run(&ben, "release 3.0")["blocked"]), ["APP-2"]);
    for command in ["risks", "digest"] {
        let told = printed(&ben, command);
        assert!(
            !told.contains("PAY-1") && !told.contains("state unknown"),
            "{told}"
        );
    }
}

#[test]
fn a_release_counts_the_work_of_the_usual_teams_and_says_where_there_is_more() {
    let sandbox = company();
    let token = sandbox.token("ben", "read");
    let remaining_on_today = |place: &str| {
        let page = format!("get_dashboard?{place}");
        let mut today = sandbox.serve().call(&token, &page, json!({}));
        today["releases"][0]["forecast"]["remaining"].take()
    };
    let is_narrow = |command: &str| {
        let told = printed(&sandbox, command);
        told.contains("2 items left") && told.contains("also has open work in PAY")
    };
    assert!(is_narrow("release 3.0"));
    assert_eq!(remaining_on_today("team=web"), 2);
    assert_eq!(remaining_on_today("project=PAY"), 1);

    let settings = format!("project = 'APP'\nteams.pay.projects = ['PAY']\n{TEAMS}");
    sandbox.write("scrumline.toml", settings);
    let release = run(&sandbox, "release 3.0");
    let finish = &release["forecast"];
    assert_eq!(finish["remaining"], 3);
    assert_eq!(
        [&finish["due"], &finish["due_from"]],
        ["2027-01-29", "APP-1"]
    );
    assert_eq!(release["unseen"], Value::Null);
    assert_eq!(run(&sandbox, "forecast --release 3.0")["finish"], *finish);
    assert!(printed(&sandbox, "digest").contains("3 items left"));

    assert!(is_narrow("release 3.0 --project APP") && is_narrow("release 3.0 --team web"));
    assert_eq!(remaining_on_today("team=web"), 3);
}

#[test]
fn an_answer_about_some_teams_names_the_others() {
    let mut sandbox = company();
    let _chat = with_chat(&mut sandbox, "");
    let note = "covers 2 of the 3 teams, and leaves out \"PAY\"";
    for command in ["risks", "changes", "forecast", "standup", "standup --post"] {
        assert!(printed(&sandbox, command).contains(note), "{command}");
    }
    for narrowed in [
        "risks --project APP",
        "risks --team PAY",
        "standup --team web",
    ] {
        assert!(
            !printed(&sandbox, narrowed).contains("leaves out"),
            "{narrowed}"
        );
    }
    let settings = format!("project = 'APP'\nteams.pay.projects = ['PAY']\n{TEAMS}");
    sandbox.write("scrumline.toml", settings);
    let risks = run(&sandbox, "risks");
    assert_eq!(risks["teams"], json!(["api", "pay", "web"]));
    assert_eq!(risks["unseen"], Value::Null);
}

#[test]
fn a_link_from_other_work_is_no_sign_of_work() {
    let sandbox = company();
    for link in ["blocked-by", "relates-to", "blocked-by --remove"] {
        run(&sandbox, &format!("link APP-1 {link} PAY-2"));
        let report = &run(&sandbox, "standup --project PAY")["reports"][0];
        assert_eq!(keys(&report["blockers"]), ["PAY-2"], "{link}");
    }
}

#[test]
fn a_limited_caller_hears_nothing_of_those_who_work_only_elsewhere() {
    let sandbox = company();
    for name in ["ana", "cy", "raj"] {
        run(&sandbox, &format!("away {name} --until 2027-01-20"));
    }
    let token = sandbox.token("ben", "write --only APP");
    let server = sandbox.serve();
    let ben = Sandbox::connected_to(&server.url, &token);
    let told = printed(&ben, "away");
    assert!(
        told.contains("ana") && told.contains("cy") && !told.contains("raj"),
        "{told}"
    );
    assert_eq!(
        ben.failure(&["away", "raj", "--cancel"]).1,
        "unknown_person"
    );
    assert!(printed(&sandbox, "away").contains("raj"));

    let refusal = ben.run(&["export"]).stderr;
    assert!(
        refusal.contains("this request concerns every project"),
        "{refusal}"
    );
}

#[test]
fn an_incident_that_no_team_has_leads_the_risks() {
    let sandbox = company();
    run(&sandbox, "add Outage --type Incident");
    run(&sandbox, "add Chore");
    let risks = &run(&sandbox, "risks")["risks"];
    assert_eq!(keys(risks), ["APP-3"]);
    assert_eq!(risks[0]["team"], Value::Null);
    assert_eq!(risks[0]["reasons"][0]["kind"], "incident");
}

#[test]
fn sprints_keep_their_teams_and_their_days() {
    let sandbox = company();
    for team in ["web", "api"] {
        run(&sandbox, &format!("sprint create One --team {team}"));
        let started = printed(
            &sandbox,
            &format!("sprint start --team {team} --end 2027-01-22"),
        );
        assert!(started.contains("until 2027-01-22 22:59 UTC"), "{started}");
    }
    run(&sandbox, "sprint add APP-1 --team web");
    run(&sandbox, "sprint add APP-2 --team api");
    run(&sandbox, "sprint create Two --team web --start 2027-01-25");
    let listed = printed(&sandbox, "sprint list");
    assert!(
        listed.contains("2027-01-25 00:00") && listed.contains("in Europe/Berlin"),
        "{listed}"
    );

    for settings in [TEAMS, "project = 'APP'"] {
        sandbox.write("scrumline.toml", settings);
        let told = printed(&sandbox, "standup");
        assert!(
            told.contains("Standup: web, One") && told.contains("Standup: api, One"),
            "{told}"
        );
    }
    sandbox.write("scrumline.toml", TEAMS);
    assert_eq!(
        run(&sandbox, "risks")["teams"],
        json!(["api", "web", "PAY"])
    );
}
