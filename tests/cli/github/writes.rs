//! Approved proposals, carried out on GitHub.

use scrumline_standins::github::{Fault, GitHub, Site};
use serde_json::json;

use super::{ALONE, ON_PROJECT, repository, start, with_project};
use crate::jira_site::hour;
use crate::sandbox::Sandbox;

fn approving(site: Site, settings: &str) -> (GitHub, Sandbox) {
    let (github, mut sandbox) = start(site, settings);
    sandbox.json(&["sync"]);
    let token = sandbox.approve_token("bo");
    sandbox.set("SCRUMLINE_TOKEN", &token);
    (github, sandbox)
}

/// Proposes a move, and gives the proposal's id.
fn propose(sandbox: &Sandbox, key: &str, state: &str) -> String {
    sandbox.json(&["transition", key, state, "--as", "robot"])["proposal"]["id"].to_string()
}

fn writes(github: &GitHub) -> Vec<String> {
    let requests = github.take_requests();
    requests
        .iter()
        .filter(|it| it.is_write())
        .map(|it| it.subject().to_owned())
        .collect()
}

#[test]
fn a_repository_alone_is_closed_and_reopened() {
    let mut site = repository();
    site.create("Refunds", "ana", hour(0));
    let (github, sandbox) = approving(site, ALONE);
    for (state, mutation) in [
        ("Not Planned", "CloseIssue"),
        ("To Do", "ReopenIssue"),
        ("Done", "CloseIssue"),
    ] {
        let id = propose(&sandbox, "WEB-1", state);
        assert_eq!(writes(&github), [""; 0]);
        sandbox.json(&["approve", &id]);
        assert_eq!(
            (writes(&github), sandbox.fields("WEB-1", &["state"])),
            (vec![mutation.to_owned()], json!([state]))
        );
    }
    assert_eq!(
        sandbox.failure(&["transition", "WEB-1", "In Progress"]),
        (3, "unknown_state".into())
    );
}

#[test]
fn a_status_for_an_issue_that_is_not_on_the_project_is_refused_when_it_is_proposed() {
    let mut site = with_project();
    site.create("On it", "ana", hour(0));
    site.create("Not on it", "ana", hour(0)).take_off_project();
    let (_github, sandbox) = approving(site, ON_PROJECT);
    assert_eq!(
        sandbox.failure(&["transition", "WEB-2", "In Progress"]),
        (3, "unknown_state".into())
    );
    sandbox.json(&["approve", &propose(&sandbox, "WEB-2", "Done")]);
    assert_eq!(sandbox.fields("WEB-2", &["state"]), json!(["Done"]));
}

#[test]
fn a_status_is_set_also_on_another_owners_project() {
    let mut site = with_project();
    site.create("Ours", "ana", hour(0)).close();
    site.create_in("other/api", "Theirs", "ana", hour(0));
    let (github, sandbox) = approving(
        site,
        &format!("{ON_PROJECT}[projects.API]\ngithub = 'other/api'\ngithub_project = 'acme/7'"),
    );
    for (key, mutations) in [
        ("WEB-1", &["ReopenIssue", "SetField"][..]),
        ("API-1", &["SetField"]),
    ] {
        sandbox.json(&["approve", &propose(&sandbox, key, "In Progress")]);
        assert_eq!(writes(&github), mutations);
        assert_eq!(sandbox.fields(key, &["state"]), json!(["In Progress"]));
    }
}

#[test]
fn a_comment_whose_answer_is_lost_is_made_once_and_mentions_nobody() {
    let mut site = repository();
    site.create("Refunds", "ana", hour(0));
    let (github, sandbox) = approving(site, ALONE);
    sandbox.json(&["comment", "WEB-1", "Any news, @acme/all?", "--as", "robot"]);
    github.fail("IssueComment", 1, Fault::AnswerLost);
    sandbox.run(&["approve", "1"]);
    sandbox.run(&["approve", "1"]);
    assert_eq!(
        github.edit(|site| site.issue(1).get().comments.clone()),
        ["[AI-AGENT] Any news, `@acme/all?`"]
    );
}
