//! Answers that span a dozen projects, which on PostgreSQL are read on several connections.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, keys};

scrumline_standins::on_both_databases!(
    each_team_is_told_of_once_and_in_order,
    a_search_covers_all_that_its_caller_may_see,
);

/// In each, the one item is a started Bug with a flag. PA-1 also waits on PL-1.
fn company(postgres: Option<&str>) -> (Sandbox, Vec<String>) {
    let sandbox = Sandbox::on(postgres);
    let projects = Vec::from_iter(('A'..='L').map(|letter| format!("P{letter}")));
    for key in &projects {
        sandbox.json(&["init", key]);
        let title = format!("Refund of secret{key}");
        sandbox.json(&["add", &title, "--type", "Bug", "--project", key]);
        let item = format!("{key}-1");
        sandbox.json(&["edit", &item, "--state", "in_progress", "--flag"]);
    }
    sandbox.json(&["link", "PA-1", "blocked-by", "PL-1"]);
    sandbox.write("scrumline.toml", "");
    (sandbox, projects)
}

fn top_risks(answer: &Value) -> Vec<&str> {
    let teams = answer["teams"].as_array().unwrap().iter();
    Vec::from_iter(teams.map(|team| team["top_risk"]["key"].as_str().unwrap()))
}

fn each_team_is_told_of_once_and_in_order(postgres: Option<&str>) {
    let (sandbox, projects) = company(postgres);
    let items = Vec::from_iter(projects.iter().map(|key| format!("{key}-1")));
    let ana = sandbox.token("ana", "read");
    let ben = sandbox.token("ben", &format!("read --only {}", projects[..11].join(",")));
    let server = sandbox.serve();
    for tool in ["get_team_overview", "get_digest"] {
        assert_eq!(top_risks(&server.call(&ana, tool, json!({}))), items);
        let limited = server.call(&ben, tool, json!({}));
        assert_eq!(top_risks(&limited), items[..11]);
        assert!(!limited.to_string().contains("secretPL"), "{limited}");
    }
    let page = server.page(&ben, "/teams");
    assert!(page.contains("project PL") && page.contains("<title>Teams · All teams<"));
}

fn a_search_covers_all_that_its_caller_may_see(postgres: Option<&str>) {
    let (sandbox, _) = company(postgres);
    assert_eq!(
        keys(&sandbox.json(&["search", "refunds"])["items"]).len(),
        12
    );
    assert_eq!(sandbox.listed(&["search", "pk-1"]), "PK-1");
    assert_eq!(
        sandbox.listed(&["search", "refund", "--project", "PB"]),
        "PB-1"
    );

    let token = sandbox.token("ben", "read --only PA,PC");
    let server = sandbox.serve();
    let ben = Sandbox::connected_to(&server.url, &token);
    // A word of the index, and a part of a title.
    for words in ["refund", "efun"] {
        let found = ben.json(&["search", words, "--limit", "2"]);
        assert_eq!(keys(&found["items"]), ["PA-1", "PC-1"]);
        assert!(found["more"].is_null());
    }
}
