//! The pages of decisions say what the tools say.

use serde_json::json;

use super::{between, crawl, linked_keys, words};
use crate::decisions::overloaded_team;
use crate::jira_site::{NOW, hour, signed_in};
use crate::sandbox::{Sandbox, keys};
use crate::served::{outcome, project};
use crate::standup_days::with_chat;

#[test]
fn the_ranked_list_has_a_line_that_moves_when_someone_is_away() {
    let jira = overloaded_team().start();
    let sandbox = signed_in(&jira, None);
    sandbox.json(&["sync"]);
    let token = sandbox.token("ana", "write");
    let server = sandbox.serve();
    let sides = || {
        let page = server.page(&token, "/decisions");
        assert!(page.contains("Sprint 8 holds 182 points") && page.contains("call bad"));
        let list = between(&page, "id=\"ranked\"", "</section>");
        let (above, below) = list.split_once("class=\"limit bad\"").unwrap();
        let capacity = sandbox.json(&["capacity"]);
        assert_eq!(linked_keys(below), keys(&capacity["beyond"]));
        (linked_keys(above).len(), linked_keys(below).len())
    };
    assert_eq!(sides(), (12, 14));
    let away = server.post("/do/set_away").bearer_auth(&token);
    assert_eq!(
        outcome(away.body("name=ben&from=2026-11-17&until=2026-11-20")).0,
        303
    );
    assert_eq!(sides(), (10, 16));
    let running = server.page(&token, "/decisions?sprint=sprint+7");
    assert!(running.contains("Sprint 7 holds 140 points"));
}

#[test]
fn a_cut_gives_the_chance_before_and_after_and_other_choices_can_be_tried() {
    let jira = overloaded_team().start();
    let sandbox = signed_in(&jira, None);
    sandbox.json(&["sync"]);
    let token = sandbox.token("ana", "read");
    let server = sandbox.serve();
    let outlook = |query: &str| {
        let page = server.page(&token, &format!("/decisions/cut?{query}"));
        words(between(&page, "<div id=\"outlook\">", "</section>"))
    };
    for (query, flags) in [("", &[][..]), ("release=winter", &["--release", "winter"])] {
        let cut = sandbox.json(&[&["cut"], flags].concat());
        let [before, after] = ["probability_before", "probability_after"]
            .map(|field| scrumline_core::insight::percent(cut[field].as_f64().unwrap()));
        let page = server.page(&token, &format!("/decisions/cut?{query}"));
        assert!(page.contains(&format!("would go from {before} to {after}")));
        let list = between(&page, "id=\"cut\"", "</section>");
        assert_eq!(linked_keys(list), keys(&cut["cut"]));
        assert!(outlook(query).contains(&format!("is {before}.")));
        let trial = between(list, "href=\"/decisions/cut?", "\"").replace("&amp;", "&");
        assert!(outlook(&trial).contains(&format!("is {after}.")), "{trial}");
    }
    let later = server.page(
        &token,
        "/decisions/cut?release=Winter&by=2027-12-01&without=",
    );
    assert!(later.contains("Winter: no cut is needed"));
    assert!(outlook("backlog=true&by=2026-12-04").contains("By then there is room for"));
    assert!(outlook("without=PAY-1").contains("PAY-1 is not an open story"));
    assert!(outlook("without=soon").contains("is not an item key"));
    let unknown = server.page(&token, "/decisions/cut?release=Spring");
    assert!(unknown.contains("Spring") && unknown.contains("Release Winter"));

    let release = sandbox.run(&["release", "Winter"]).stdout;
    let quote = release.lines().find(|line| line.contains("date to quote"));
    let today = server.page(&token, "/");
    assert_eq!(
        between(&today, "class=\"finish\"><p><strong>", "<"),
        quote.unwrap()
    );
}

#[test]
fn a_sprint_past_its_end_has_no_chance_and_no_green_call() {
    let jira = overloaded_team().start();
    let mut sandbox = signed_in(&jira, None);
    sandbox.set("SCRUMLINE_NOW", &hour(NOW + 14 * 24).to_string());
    sandbox.json(&["sync"]);
    let token = sandbox.token("ana", "read");
    let server = sandbox.serve();
    for path in [
        "/",
        "/teams",
        "/standups",
        "/decisions/cut",
        "/decisions/digest",
    ] {
        let page = server.page(&token, path).to_lowercase();
        assert!(page.contains("past its end"), "{path}");
        for forecast in ["call good", "on track", "80% as much", "by the end"] {
            assert!(!page.contains(forecast), "{path}: {forecast}");
        }
    }
}

#[test]
fn a_light_sprint_fits_only_until_its_end() {
    let mut site = overloaded_team();
    for number in 82..=92 {
        site.issue(&format!("PAY-{number}"))
            .at(hour(NOW - 1))
            .sprints(&[]);
    }
    let jira = site.start();
    let mut sandbox = signed_in(&jira, None);
    sandbox.json(&["sync"]);
    let token = sandbox.token("ana", "read");
    for (now, fits) in [(NOW, true), (NOW + 14 * 24, false)] {
        sandbox.set("SCRUMLINE_NOW", &hour(now).to_string());
        let page = sandbox.serve().page(&token, "/decisions?sprint=Sprint+7");
        assert_eq!(page.contains("call good"), fits);
    }
}

#[test]
fn a_running_or_closed_sprint_is_reviewed_with_its_markdown() {
    let jira = overloaded_team().start();
    let sandbox = signed_in(&jira, None);
    sandbox.json(&["sync"]);
    let token = sandbox.token("ana", "read");
    let server = sandbox.serve();
    let running = server.page(&token, "/decisions/review");
    assert!(running.contains("selected>Sprint 7 (running)") && !running.contains("Sprint 8"));
    let oldest = running.rsplit("<option value=\"").next().unwrap();
    let path = format!(
        "/decisions/review?sprint={}",
        oldest.split('"').next().unwrap()
    );
    for (page, name) in [
        (server.page(&token, &path), "Sprint 1"),
        (running, "Sprint 7"),
    ] {
        let review = server.call(&token, "get_sprint_report", json!({ "name": name }));
        assert_eq!(words(between(&page, "<pre>", "</pre>")), review["text"]);
        let chapters = review["chapters"].as_array().unwrap();
        assert_eq!(page.matches("<article").count(), chapters.len());
    }
}

/// The project that the settings name has only one of the teams.
fn two_projects() -> Sandbox {
    let sandbox = project(None);
    sandbox.json(&["add", "Hunt"]);
    sandbox.json(&["init", "OPS"]);
    sandbox.json(&["add", "Perch", "--project", "OPS"]);
    sandbox.write("scrumline.toml", "project = 'APP'");
    sandbox
}

#[test]
fn the_digest_that_is_posted_is_the_one_of_all_teams_that_was_shown() {
    let mut sandbox = two_projects();
    let chat = with_chat(&mut sandbox, "");
    let token = sandbox.token("ana", "write");
    let server = sandbox.serve();
    let page = server.page(&token, "/decisions/digest");
    let shown = between(&page, "<article", "</article>");
    assert!(shown.contains("APP") && shown.contains("OPS"), "{shown}");
    let action = format!("/do/{}", between(&page, "action=\"/do/", "\""));
    assert_eq!(outcome(server.post(&action).bearer_auth(&token)).0, 303);
    let posts = json!(chat.posts()).to_string();
    assert!(posts.contains("APP") && posts.contains("OPS"), "{posts}");

    let limited = sandbox.token("bo", "read --only OPS");
    let page = server.page(&limited, "/decisions/digest");
    assert!(!page.contains("APP") && !page.contains("/do/"));
}

#[test]
fn a_team_with_no_sprints_is_told_what_it_can_have_and_its_backlog_is_checked() {
    let sandbox = two_projects();
    let token = sandbox.token("ana", "read");
    let server = sandbox.serve();
    for (path, said) in [
        ("/decisions", "no sprints to measure"),
        ("/decisions/cut", "1 item left"),
        ("/decisions/review", "no sprint to review"),
    ] {
        assert!(server.page(&token, path).contains(said), "{path}");
    }
    let hygiene = server.page(&token, "/decisions/hygiene?project=OPS");
    let findings = sandbox.json(&["hygiene", "--project", "OPS"])["findings"].take();
    assert_eq!(linked_keys(&hygiene), keys(&findings));
    for field in ["evidence", "next_step"] {
        let said = findings[0][field].as_str().unwrap().to_lowercase();
        assert!(words(&hygiene).to_lowercase().contains(&said), "{said}");
    }
    crawl(&server, &token);
}

#[test]
fn with_several_teams_and_none_chosen_they_are_offered() {
    let sandbox = project(None);
    let teams =
        "project = 'APP'\n[teams.falcon]\nlabels = ['falcon']\n[teams.owl]\nlabels = ['owl']";
    sandbox.write("scrumline.toml", teams);
    let token = sandbox.token("ana", "read");
    let page = sandbox.serve().page(&token, "/decisions/cut");
    let offered = between(&page, "Choose a team</h2>", "</section>");
    assert!(offered.contains("/decisions/cut?team=falcon") && offered.contains("?team=owl"));
}
