//! Deciding proposals, letting people in, and syncing, from the pages.

use scrumline_api::access::CreateToken;
use scrumline_core::{Scope, Sight};
use scrumline_standins::jira::{Deployment, Fault};
use serde_json::{Value, json};

use super::between;
use super::planning::submit;
use crate::approvals::{statuses, writes};
use crate::jira_site::{NOW, hour, signed_in, team};
use crate::served::{button_of, cookie_of, eventually, outcome, project};

#[test]
fn an_approval_shows_the_issue_the_reason_and_after_a_failure_how_to_go_on() {
    let jira = team(Deployment::Cloud).start();
    let sandbox = signed_in(&jira, None);
    sandbox.json(&["sync"]);
    sandbox.json(&[
        "comment",
        "PAY-6",
        "Any news?",
        "--reason",
        "Silent <b>for days",
        "--as",
        "robot",
    ]);
    sandbox.json(&["comment", "PAY-3", "Well done", "--as", "robot"]);
    let token = sandbox.approve_token("bo");
    let server = sandbox.serve();
    let card = |id: u32| {
        between(
            &server.page(&token, "/approvals"),
            &format!("id=\"proposal-{id}\""),
            "</article>",
        )
        .to_owned()
    };
    for words in [
        "6 is silent",
        "In Progress",
        "Silent &lt;b&gt;for days",
        "Open in Jira",
    ] {
        assert!(card(1).contains(words), "{words}: {}", card(1));
    }
    assert!(card(2).contains("No reason was given"));

    jira.fail("PAY-6/comment", 1, Fault::Status(403));
    assert_ne!(submit(&server, &token, &card(1), "<form", "").0, 303);
    assert!(
        card(1).contains("The last approval failed") && card(1).contains("use “Approve” again"),
        "{}",
        card(1)
    );
    assert_eq!(submit(&server, &token, &card(1), "<form", "").0, 303);
    assert!(!server.page(&token, "/approvals/1").contains("failed"));
    // The reason is for the approver alone.
    assert!(!json!(writes(&jira)).to_string().contains("for days"));

    jira.fail("PAY-3/comment", 1, Fault::Status(502));
    assert_ne!(submit(&server, &token, &card(2), "<form", "").0, 303);
    assert!(
        card(2).contains("Jira has not confirmed it") && card(2).contains("Check again"),
        "{}",
        card(2)
    );
    assert_eq!(
        submit(&server, &token, &card(2), "class=\"closing\"", "").0,
        303
    );
    assert_eq!(statuses(&sandbox), ["done", "closed"]);
}

#[test]
fn a_reason_loses_text_that_becomes_restricted() {
    let jira = team(Deployment::Cloud).start();
    let secret = "The vault code is kept under the third flowerpot";
    jira.edit(|site| _ = site.issue("PAY-6").at(hour(NOW - 1)).description(secret));
    let mut sandbox = signed_in(&jira, None);
    sandbox.json(&["sync"]);
    let raised = sandbox.json(&[
        "transition",
        "PAY-6",
        "Done",
        "--reason",
        secret,
        "--as",
        "robot",
    ]);
    assert_eq!(raised["proposal"]["reason"], secret);
    jira.edit(|site| {
        _ = site
            .issue("PAY-6")
            .at(hour(NOW + 1))
            .security_level("Staff")
    });
    sandbox
        .set("SCRUMLINE_NOW", &hour(NOW + 2).to_string())
        .json(&["sync"]);
    assert!(!sandbox.run(&["export"]).stdout.contains("flowerpot"));
}

#[test]
fn a_person_is_invited_and_revoked_and_nobody_grants_more_than_they_have() {
    let sandbox = project(None);
    for key in ["WEB", "OPS"] {
        sandbox.json(&["init", key]);
    }
    let only = Sight::only(["APP", "WEB"].map(|key| key.parse().unwrap()));
    let wanted = CreateToken {
        name: "ana".to_owned(),
        scope: Scope::Approve,
        only,
        agent: false,
    };
    let ana = sandbox.confirmed_session().call(wanted).unwrap().token;
    let writer = sandbox.token("wider", "write");
    let robot = sandbox.token("robot", "write --agent --only APP");
    let server = sandbox.serve();
    let invite = |token: &str, query: &str, fields: &str| {
        server
            .post(&format!("/people/invitations{query}"))
            .bearer_auth(token)
            .body(fields.to_owned())
    };
    let secret = |fields: &str| {
        between(
            &invite(&ana, "", fields).send().unwrap().text().unwrap(),
            "<pre>",
            "</pre>",
        )
        .to_owned()
    };

    let link = secret("name=cy&kind=person&scope=read&only=WEB");
    let people = server.page(&ana, "/people");
    assert!(between(&people, "id=\"holder-cy\"", "</section>").contains("Invited"));
    assert!(!people.contains("wider") && !people.contains("OPS") && !people.contains("login?code"));
    let cookie = cookie_of(&button_of(&link).send().unwrap());
    let open = |path: &str| outcome(server.get(path).header("cookie", &cookie)).0;
    assert_eq!(
        [open("/board?project=WEB"), open("/board?project=APP")],
        [200, 403]
    );
    assert_eq!(
        submit(
            &server,
            &ana,
            &server.page(&ana, "/people"),
            "id=\"holder-cy\"",
            ""
        )
        .0,
        303
    );
    assert_eq!(open("/board?project=WEB"), 401);

    let you = server.call(
        &secret("name=bot&kind=agent&scope=write"),
        "who_am_i",
        json!({}),
    );
    assert_eq!(
        json!([you["kind"], you["scope"], you["only"]]),
        json!(["agent", "write", ["APP", "WEB"]])
    );

    let before = sandbox.json(&["token", "list"]);
    for (token, query, fields, code) in [
        (&ana, "", "name=di&scope=read&only=OPS", "out_of_sight"),
        (&ana, "", "name=di&scope=approve", "bad_arguments"),
        (&ana, "?agent=helper", "name=di&scope=read", "needs_person"),
        (&writer, "", "name=di&scope=read", "needs_person"),
        (&robot, "", "name=di&scope=read&kind=agent", "needs_person"),
    ] {
        assert_eq!(outcome(invite(token, query, fields)).1, code, "{fields}");
    }
    assert_eq!(sandbox.json(&["token", "list"]), before);
    let page = server.page(&writer, "/people");
    assert!(!page.contains("robot") && !page.contains("id=\"invite\""));
}

#[test]
fn a_button_syncs_and_reads_a_project_that_the_board_also_shows() {
    let mut site = team(Deployment::Cloud);
    site.boards[0].filter = Some("project in (PAY, OPS)".to_owned());
    let jira = site.start();
    let sandbox = signed_in(&jira, None);
    let server = sandbox.serve();
    eventually("the first sync ends", || {
        server.log().contains("\"job\":\"sync\"")
    });
    let token = sandbox.token("ana", "write");
    let backlog = || server.page(&token, "/backlog");
    jira.edit(|site| _ = site.issue("PAY-14").at(hour(NOW)).title("Fresh from Jira"));
    assert!(!backlog().contains("Fresh from Jira"));
    assert_eq!(
        submit(&server, &token, &backlog(), "class=\"provenance\"", "").0,
        303
    );
    assert!(backlog().contains("Fresh from Jira"));

    let note = |page: &str| between(page, "with-button", "</div>").to_owned();
    assert!(
        note(&backlog()).contains("Only a person who may approve")
            && !note(&backlog()).contains("<form")
    );
    let approver = sandbox.approve_token("cy");
    let page = server.page(&approver, "/backlog");
    assert!(
        note(&page).contains("To include it, use “Sync now”"),
        "{page}"
    );
    assert_eq!(submit(&server, &token, &page, "with-button", "").0, 403);
    assert_eq!(submit(&server, &approver, &page, "with-button", "").0, 303);
    assert_eq!(sandbox.json(&["show", "OPS-1"])["state"], "In Progress");
    assert!(
        !server
            .page(&sandbox.token("bo", "read"), "/backlog")
            .contains("action=\"/sync")
    );

    jira.fail("/", usize::MAX, Fault::LoginPage);
    let failed = server
        .post("/sync")
        .bearer_auth(&token)
        .header("accept", "application/json");
    let answer: Value = failed.send().unwrap().json().unwrap();
    assert!(
        answer["error"]["message"]
            .as_str()
            .unwrap()
            .contains("login page"),
        "{answer}"
    );
}

#[test]
fn a_refusal_in_a_page_names_a_page_and_one_through_the_api_names_a_tool() {
    let sandbox = project(None);
    for line in [
        &["sprint", "create", "One"][..],
        &["sprint", "start"],
        &["sprint", "create", "Two"],
    ] {
        sandbox.json(line);
    }
    let token = sandbox.token("ana", "write");
    let server = sandbox.serve();
    let hint = |path: &str, body: &'static str| {
        let answer: Value = server
            .post(path)
            .bearer_auth(&token)
            .body(body)
            .send()
            .unwrap()
            .json()
            .unwrap();
        answer["error"]["hint"].as_str().unwrap().to_owned()
    };
    assert_eq!(
        hint("/do/start_sprint", "sprint=Two"),
        "Close it first on the Backlog page"
    );
    assert!(hint("/api/v1/start_sprint", r#"{"sprint": "Two"}"#).contains("tool close_sprint"));
}
