//! The pages of a server that has several teams.

use scrumline_standins::jira::{Deployment, Fault};
use serde_json::json;

use super::{between, crawl};
use crate::jira_site::{NOW, hour, signed_in, team};
use crate::sandbox::Sandbox;
use crate::served::{eventually, outcome, project};

scrumline_standins::on_both_databases!(each_page_is_one_teams_and_keeps_it);

/// A name that needs escaping in pages and in addresses.
const OWLS: &str = "team=Owls+%26+%3Cco%3E";
const TEAMS: &str = "project = 'APP'
[teams.falcon]
labels = ['falcon']
[teams.'Owls & <co>']
labels = ['owl']
projects = ['APP', 'OPS']
";

/// Falcon's APP-1 waits on the Owls' APP-2. APP-3 is no team's.
fn company(postgres: Option<&str>) -> Sandbox {
    let sandbox = project(postgres);
    sandbox.json(&["add", "Hunt", "--label", "falcon"]);
    sandbox.json(&["add", "Hoot", "--label", "owl"]);
    sandbox.json(&["add", "Stray"]);
    sandbox.json(&["pick-up", "APP-1"]);
    sandbox.json(&["link", "APP-1", "blocked-by", "APP-2"]);
    sandbox.json(&["init", "OPS"]);
    sandbox.json(&["add", "Perch", "--label", "owl", "--project", "OPS"]);
    sandbox.write("scrumline.toml", TEAMS);
    sandbox
}

fn whose(page: &str) -> &str {
    between(page, "class=\"provenance\"><strong>", "<")
}

fn main_of(page: &str) -> &str {
    between(page, "<main", "</main>")
}

fn each_page_is_one_teams_and_keeps_it(postgres: Option<&str>) {
    let sandbox = company(postgres);
    let token = sandbox.token("ana", "write");
    let server = sandbox.serve();
    let owls = "Owls &amp; &lt;co&gt;";
    for (path, name, titles) in [
        ("/board?team=FALCON", "falcon", "Hunt"),
        (&format!("/board?{OWLS}"), owls, "Hoot"),
        (&format!("/board?{OWLS}&project=OPS"), owls, "Perch"),
        ("/board?project=APP", "All of APP", "Hunt Hoot Stray"),
        ("/backlog?team=falcon", "falcon", "Hunt"),
        ("/items/APP-3", "All of APP", "Stray"),
        ("/items/OPS-1?team=falcon", owls, "Perch"),
    ] {
        let page = server.page(&token, path);
        let shown = ["Hunt", "Hoot", "Stray", "Perch"].into_iter();
        let shown = Vec::from_iter(shown.filter(|title| page.contains(title)));
        assert_eq!((whose(&page), &*shown.join(" ")), (name, titles), "{path}");
    }
    assert_eq!(whose(&server.page(&token, "/items/APP-2")), owls);
    assert_eq!(
        outcome(server.get("/?team=nobody").bearer_auth(&token)).1,
        "unknown_team"
    );

    for path in [
        "/",
        "/board",
        "/backlog",
        "/plans",
        "/sprint",
        "/approvals",
        "/standups",
        "/decisions",
        "/decisions/digest",
        "/search",
    ] {
        let page = server.page(&token, &format!("{path}?{OWLS}"));
        assert!(
            page.contains(&format!("href=\"/backlog?{OWLS}\"")),
            "{path}"
        );
        assert!(page.contains(&format!("data-place=\"?{OWLS}\"")), "{path}");
        assert!(
            page.contains(&format!("name=\"team\" value=\"{owls}\"")),
            "{path}"
        );
        assert!(between(&page, "aria-label=\"Teams\"", "</nav>").contains("?team=falcon"));
    }
    for (path, page) in crawl(&server, &token) {
        assert!(!page.contains("<co>") && !whose(&page).is_empty(), "{path}");
    }

    let board = server.page(&token, "/board?team=falcon");
    let action = format!(
        "/do/create_item{}",
        between(&board, "action=\"/do/create_item", "\"")
    );
    let added = server.post(&action).bearer_auth(&token).body("title=Dive");
    assert_eq!(outcome(added).0, 303);
    assert!(server.page(&token, "/board?team=falcon").contains("Dive"));
    assert!(
        !server
            .page(&token, &format!("/board?{OWLS}"))
            .contains("Dive")
    );
}

#[test]
fn with_no_team_chosen_the_first_page_is_the_overview() {
    let sandbox = company(None);
    let token = sandbox.token("ana", "read");
    let server = sandbox.serve_with(&["serve", "--project", "APP"]);
    for path in ["/", "/teams?team=falcon"] {
        let page = server.page(&token, path);
        assert_eq!(whose(&page), "All teams");
        let rows = Vec::from_iter(main_of(&page).split("<li class=\"panel\">").skip(1));
        let [falcon, owls] = rows[..] else {
            panic!("{page}")
        };
        assert!(
            falcon.contains("At Risk")
                && between(falcon, "class=\"wait\"", "</p>").contains("Hoot"),
            "{falcon}"
        );
        assert!(owls.contains("Others wait on this team: falcon"), "{owls}");
    }
    // Only the Owls work there.
    assert!(
        server
            .page(&token, "/?project=OPS")
            .contains("<h1>Today</h1>")
    );

    let limited = sandbox.token("ben", "read --only APP");
    for path in ["/teams", &format!("/?{OWLS}"), &format!("/board?{OWLS}")] {
        let page = server.page(&limited, path);
        assert_eq!(
            page.matches("OPS, which you may not see").count(),
            1,
            "{path}"
        );
        assert!(!page.contains("Perch"));
    }
}

#[test]
fn one_team_needs_no_word_about_teams() {
    let sandbox = project(None);
    let token = sandbox.token("ana", "write");
    for (path, page) in crawl(&sandbox.serve(), &token) {
        let words = ["switcher", "provenance", "/teams", "team=", "project="];
        assert!(!words.iter().any(|word| page.contains(word)), "{path}");
    }
}

#[test]
fn among_many_teams_the_overview_gives_its_last_figures_and_then_new_ones() {
    let sandbox = project(None);
    let entries = (1..=9).map(|team| format!("teams.t{team}.labels = ['t{team}']\n"));
    sandbox.write("scrumline.toml", String::from_iter(entries));
    let token = sandbox.token("ana", "write");
    let server = sandbox.serve();
    assert!(!server.page(&token, "/teams").contains("Updating…"));
    let late = json!({ "title": "Tardy", "labels": ["t9"], "due": "2027-01-04" });
    server.call(&token, "create_item", late);
    let last = server.page(&token, "/teams");
    assert!(last.contains("Updating…") && last.contains("Worked out") && !last.contains("Tardy"));
    let by_script = server
        .get("/teams")
        .bearer_auth(&token)
        .header("scrumline-live", "1");
    let new = by_script.send().unwrap().text().unwrap();
    assert!(new.contains("Tardy") && !new.contains("Updating…"));
}

#[test]
fn every_page_says_how_fresh_it_is_and_that_its_sync_is_failing() {
    let jira = team(Deployment::Cloud).start();
    let mut sandbox = signed_in(&jira, None);
    sandbox.json(&["sync"]);
    let token = sandbox.token("ana", "write");
    jira.fail("/", usize::MAX, Fault::LoginPage);
    sandbox.set("SCRUMLINE_NOW", &hour(NOW + 3).to_string());
    let server = sandbox.serve();
    eventually("the sync fails", || {
        server.log().contains("\"job\":\"sync\"")
    });
    let paths = [
        "/",
        "/board",
        "/backlog",
        "/items/PAY-3",
        "/plans",
        "/approvals",
        "/standups",
        "/teams",
    ];
    for path in paths {
        let page = server.page(&token, path);
        assert!(
            between(&page, "Read from Jira", "</span>").contains("3h ago"),
            "{path}"
        );
        assert!(
            between(&page, "The sync of PAY is failing.", "</p>").contains("login page"),
            "{path}"
        );
    }
    jira.recover();
    sandbox.json(&["sync"]);
    for path in paths {
        assert!(!server.page(&token, path).contains("failing"), "{path}");
    }
}

#[test]
fn a_project_that_could_never_be_read_says_why_and_leaves_the_others_pages() {
    let jira = team(Deployment::Cloud).start();
    let sandbox = signed_in(&jira, None);
    let settings = "project = 'GONE'\nteams.pay.projects = ['PAY']\nteams.lost.projects = ['GONE']";
    sandbox.write("scrumline.toml", settings);
    let server = sandbox.serve();
    eventually("the round ends", || {
        server.log().matches("\"job\":\"sync\"").count() == 2
    });
    let token = sandbox.token("ana", "read");
    for path in ["/", "/?team=lost", "/teams"] {
        let page = server.page(&token, path);
        assert!(
            page.contains("The sync of GONE is failing.") && page.contains("/?team=pay"),
            "{path}"
        );
    }
    let pay = server.page(&token, "/?team=pay");
    assert!(pay.contains("Sprint 2") && !pay.contains("failing"));
    let limited = sandbox.token("ben", "read --only PAY");
    assert!(!server.page(&limited, "/teams").contains("GONE"));
}

#[test]
fn the_demo_is_a_company_whose_teams_share_a_release() {
    let sandbox = Sandbox::new();
    let reports = sandbox.json(&["demo"])["reports"].take();
    assert_eq!(
        (reports.as_array().unwrap().len(), &reports[0]["team"]),
        (1, &json!("Checkout"))
    );
    let teams = sandbox.json(&["--demo", "teams"])["teams"].take();
    let kinds = teams.as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(kinds.map(|team| json!([team["name"], team["kanban"]]))),
        [
            json!(["Checkout", false]),
            json!(["Mobile", false]),
            json!(["Platform", true])
        ]
    );
    let release = sandbox.json(&["--demo", "release", "2.0"]).to_string();
    assert!(
        ["\"DEMO-", "\"APP-", "\"OPS-"]
            .iter()
            .all(|key| release.contains(key))
    );

    let server = sandbox.serve_with(&["demo", "--serve"]);
    let overview = server.call(
        &sandbox.token("Ben", "read --demo"),
        "get_team_overview",
        json!({}),
    );
    let waits = overview["teams"][1]["waits"].as_array().unwrap().iter();
    assert_eq!(
        Vec::from_iter(waits.map(|wait| &wait["team"])),
        ["Checkout", "Platform"]
    );
}
