//! A repository alone, with no more set-up than its name and a token.

use jiff::civil::date;
use scrumline_core::{Change, Key};
use scrumline_standins::github::Reason;
use scrumline_store::full_items;
use serde_json::{Value, json};

use super::{
    ALONE, changes, hours_of, read_whole, report, repository, set_hour, sorted, start, unseen,
};
use crate::both_ways::both_ways;
use crate::jira_site::{NOW, hour};

both_ways!(issues_have_states_labels_releases_and_blockers);

fn issues_have_states_labels_releases_and_blockers() {
    let mut site = repository();
    site.add_milestone("v2", Some(date(2026, 12, 1)));
    site.create("Refunds", "ana", hour(0))
        .describe("All of it")
        .milestone("v2")
        .label("priority: high")
        .label("bug")
        .assign("bo")
        .assign("ana");
    site.create("Done", "ana", hour(0))
        .at(hour(NOW - 2))
        .close();
    site.create("Dropped", "ana", hour(0))
        .at(hour(5))
        .close_as(Reason::NotPlanned);
    site.create("Twice", "ana", hour(0))
        .at(hour(5))
        .close_as(Reason::Duplicate);
    site.create("Again", "ana", hour(0))
        .at(hour(5))
        .close()
        .at(hour(6))
        .reopen()
        .block_by("#1");
    site.create("Free", "ana", hour(0))
        .block_by("#2")
        .issue_type("Feature");
    site.create("Stuck", "ana", hour(0))
        .at(hour(3))
        .label("status: blocked");
    let (github, sandbox) = start(site, ALONE);

    let report = report(&sandbox, &[]);
    assert_eq!(sorted(&report["done"]), ["WEB-2"]);
    assert_eq!(hours_of(&sandbox, "WEB-7", "flagged"), [3]);
    assert_eq!(unseen(&report), "");
    assert_eq!(
        sandbox.fields(
            "WEB-1",
            &[
                "type",
                "priority",
                "assignee",
                "releases",
                "description",
                "url"
            ]
        ),
        json!([
            "Bug",
            "High",
            "bo",
            ["v2"],
            "All of it",
            "https://github.example/acme/web/issues/1"
        ])
    );
    let states =
        (1..=5).map(|number| sandbox.fields(&format!("WEB-{number}"), &["state", "category"]));
    assert_eq!(
        Value::from_iter(states),
        json!([
            ["To Do", "proposed"],
            ["Done", "done"],
            ["Not Planned", "removed"],
            ["Duplicate", "removed"],
            ["To Do", "proposed"]
        ])
    );
    assert_eq!(hours_of(&sandbox, "WEB-5", "state"), [5, 6]);
    assert_eq!(sandbox.fields("WEB-5", &["waiting_on"]), json!([["WEB-1"]]));
    assert_eq!(
        sandbox.fields("WEB-6", &["waiting_on", "type"]),
        json!([null, "Feature"])
    );
    assert!(
        sandbox
            .json(&["release", "v2"])
            .to_string()
            .contains("2026-12-01")
    );
    let requests = github.take_requests();
    assert!(
        requests
            .iter()
            .all(|it| !it.is_write() && !it.body["query"].as_str().unwrap().contains("ProjectV2"))
    );
}

#[test]
fn an_assigned_issue_is_started_for_as_long_as_it_has_a_pull_request() {
    let mut site = repository();
    site.create("Assigned first", "ana", hour(0))
        .at(hour(1))
        .assign("ana")
        .at(hour(4))
        .open_pull();
    site.create("Opened first", "ana", hour(0))
        .at(hour(2))
        .open_pull()
        .at(hour(7))
        .assign("bo");
    site.create("Nobody's", "ana", hour(0))
        .at(hour(2))
        .open_pull();
    site.create("Given up", "ana", hour(0))
        .assign("ana")
        .at(hour(2))
        .open_pull();
    site.create("Only assigned", "ana", hour(0)).assign("ana");
    site.create("Elsewhere", "ana", hour(0))
        .assign("ana")
        .at(hour(2))
        .open_pull_in("acme/api");
    site.repositories[0].pull(4).at(hour(9)).close();
    site.repositories[0].pull(1).at(hour(NOW - 1)).push();
    site.repositories[0].pull(2).at(hour(8)).ask("ana");
    let (github, mut sandbox) = start(site, ALONE);

    let first = report(&sandbox, &[]);
    assert_eq!(
        sorted(&first["in_progress"]),
        ["WEB-1"],
        "its push is activity"
    );
    let mut standings = first["pull_requests"].as_array().unwrap().iter();
    let awaited = standings.find(|it| it["key"] == "WEB-2").unwrap();
    assert_eq!(awaited["reviewers"], json!(["ana"]));
    assert!(unseen(&first).contains("WEB-6 are in acme/api"), "{first}");
    let moves = (1..=6).map(|number| hours_of(&sandbox, &format!("WEB-{number}"), "state"));
    assert_eq!(
        Vec::from_iter(moves),
        [vec![4], vec![7], vec![], vec![2, 9], vec![], vec![2]]
    );
    let requests = github.take_requests();
    assert!(
        requests
            .iter()
            .all(|it| it.body["variables"]["name"] != "api"),
        "nobody named it"
    );

    // Neither of the first two moves a stamp of its issue.
    github.edit(|site| {
        site.issue(5).at(hour(NOW + 1)).open_pull();
        site.repositories[0].pull(2).at(hour(NOW + 1)).close();
        site.repositories[0].pull(1).at(hour(NOW + 1)).merge();
    });
    set_hour(&mut sandbox, NOW + 2);
    let second = report(&sandbox, &[]);
    assert_eq!(
        (sorted(&second["in_progress"]), sorted(&second["done"])),
        (vec!["WEB-5"], vec!["WEB-1"])
    );
    assert_eq!(
        changes(&sandbox, "WEB-2", "state")[1],
        (NOW + 1, "state: In Progress → To Do".to_owned())
    );
}

#[test]
fn a_blocker_or_a_parent_is_noticed_though_it_moves_no_stamp() {
    for command in ["sync", "standup"] {
        let mut site = repository();
        for title in ["One", "Two", "Three", "Four", "Untouched"] {
            site.create(title, "ana", hour(0));
        }
        site.create_in("acme/lib", "A secret plan", "ana", hour(0));
        site.issue(1).block_by("#2");
        site.issue(4).block_by("acme/lib#1");
        let (github, sandbox) = start(site, ALONE);
        sandbox.json(&["sync"]);
        assert_eq!(
            sandbox.fields("WEB-4", &["waiting_on"]),
            json!([["ACME_LIB-1"]])
        );

        github.edit(|site| {
            site.issue(1).at(hour(5)).unblock("#2").block_by("#3");
            site.issue(2).at(hour(5)).under("#3");
            site.issue_in("acme/lib", 1).at(hour(5)).close();
        });
        github.take_requests();
        sandbox.json(&[command]);
        assert_eq!(
            sandbox.fields("WEB-1", &["waiting_on"]),
            json!([["WEB-3"]]),
            "{command}"
        );
        assert_eq!(hours_of(&sandbox, "WEB-1", "linked"), [0, 5]);
        assert_eq!(sandbox.fields("WEB-2", &["parent"]), json!(["WEB-3"]));
        assert_eq!(sandbox.fields("WEB-4", &["waiting_on"]), json!([null]));
        assert_eq!(hours_of(&sandbox, "WEB-4", "blocker_moved"), [5]);
        assert_eq!(read_whole(&github), ["I_3", "I_2", "I_1", "I_0"]);
        assert!(!sandbox.run(&["export"]).stdout.contains("secret plan"));
    }
}

#[test]
fn what_the_token_cannot_see_still_holds_work_back() {
    let mut site = repository();
    site.create("Waits", "ana", hour(0));
    site.create("Group", "ana", hour(0)).issue_type("Epic");
    site.create_in("acme/vault", "Hidden", "ana", hour(0));
    site.create_in("acme/lib", "Unnamed", "ana", hour(0))
        .under("acme/web#2");
    site.issue(1).block_by("acme/vault#1");
    site.hidden.insert("acme/vault");
    let (_github, sandbox) = start(site, ALONE);

    assert!(unseen(&report(&sandbox, &[])).contains("Under WEB-2 there is open work (ACME_LIB-1)"));
    assert_eq!(
        sandbox.fields("WEB-1", &["unseen_blockers"]),
        json!([["HIDDEN_ON_GITHUB-0"]])
    );
    assert_eq!(sorted(&sandbox.json(&["ready"])["items"]), [""; 0]);
}

#[test]
fn long_lists_are_read_to_their_ends() {
    let mut site = repository();
    site.create("Busy", "ana", hour(0));
    for number in 0..230 {
        site.issue(1)
            .comment(&format!("Remark {number}"))
            .label(&format!("area {number}"));
    }
    let (_github, sandbox) = start(site, ALONE);
    sandbox.json(&["sync"]);
    let issue = sandbox.json(&["show", "WEB-1"]);
    assert_eq!(issue["labels"].as_array().unwrap().len(), 230);
    assert_eq!(
        issue["comments"].as_array().unwrap().last().unwrap()["text"],
        "Remark 229"
    );
}

#[test]
fn bots_are_no_sign_of_work_and_only_writers_are_insiders() {
    for is_shown_collaborators in [true, false] {
        let mut site = repository();
        site.repositories[0].readers.insert("cy".to_owned());
        site.erring
            .extend((!is_shown_collaborators).then_some(("collaborators", None)));
        for author in ["ana", "cy", "stranger"] {
            site.create("Work", author, hour(0))
                .by("ana")
                .assign("ana")
                .open_pull();
        }
        site.issue(1)
            .at(hour(NOW - 1))
            .by("stale[bot]")
            .comment("Still there?")
            .by("jenkins")
            .comment("Built");
        site.issue(2)
            .at(hour(NOW - 1))
            .by("claude[bot]")
            .comment("Working on it");
        site.issue(3).at(hour(NOW - 1)).by("ana").comment("Nearly");
        let (_github, sandbox) =
            start(site, &format!("{ALONE}[pull_requests]\nbots = ['jenkins']"));
        assert_eq!(sorted(&report(&sandbox, &[])["blockers"]), ["WEB-1"]);

        let mut store = sandbox.workspace().unwrap().open_store().unwrap();
        let mut outsiders = |key: &str| {
            let issue = store
                .read(|tx| full_items::get(tx, &key.parse::<Key>().unwrap()))
                .unwrap()
                .unwrap();
            let created = issue
                .history
                .events
                .iter()
                .find(|it| it.change == Change::Created)
                .unwrap();
            (
                created.actor.is_outsider,
                issue.comments[0].author.is_outsider,
            )
        };
        assert_eq!(
            ["WEB-1", "WEB-2", "WEB-3"].map(&mut outsiders),
            [(false, true), (is_shown_collaborators, true), (true, false)]
        );
    }
}

#[test]
fn a_deleted_or_transferred_issue_leaves_and_one_that_arrives_is_found() {
    for command in ["sync", "standup"] {
        let mut site = repository();
        site.create("Old and closed", "ana", hour(-9000)).close();
        site.create("Moves out", "ana", hour(0));
        site.create_in("acme/lib", "Moves in", "ana", hour(-9000));
        for _ in 0..120 {
            site.create("Stays", "ana", hour(1));
        }
        let (github, sandbox) = start(site, ALONE);
        sandbox.json(&["sync"]);
        github.edit(|site| {
            site.issue(1).delete();
            site.issue(2).transfer("acme/lib").retitle("Now a secret");
        });
        sandbox.json(&[command]);
        for key in ["WEB-1", "WEB-2"] {
            assert_eq!(
                sandbox.fields(key, &["visibility"]),
                json!(["gone"]),
                "{command}"
            );
        }
        github.edit(|site| drop(site.issue_in("acme/lib", 1).transfer("acme/web")));
        sandbox.json(&[command]);
        assert_eq!(sandbox.fields("WEB-123", &["title"]), json!(["Moves in"]));
    }
}
