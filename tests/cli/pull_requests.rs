//! Pull requests as evidence: read from both forges, for mirrored and local items.

use jiff::SignedDuration;
use scrumline_standins::chat::{self, ChatServer};
use scrumline_standins::forge::{Fault, Forge, Kind, Outcome, Repository, TOKEN};
use scrumline_standins::jira::{Jira, Site};
use serde_json::{Value, json};

use crate::both_ways::{both_ways, on_every_store};
use crate::jira_site::{NOW, hour, signed_in};
use crate::sandbox::{Sandbox, keys};
use crate::standup_days::{mentioned, with_chat};

on_every_store!(a_merge_raises_one_proposal_which_goes_when_the_item_moves);
both_ways!(
    people_and_agents_end_a_silence_and_bots_do_not,
    a_forge_that_cannot_be_read_is_named_and_costs_nothing_else,
    a_local_project_is_served_too
);

const KINDS: [Kind; 2] = [Kind::GitHub, Kind::GitLab];
/// Monday of the sprint's first week: long enough ago for any silence to be critical.
const STARTED: i64 = 1;

/// PAY-1 to PAY-`count`, all Ana's, and silent in Jira since they were started.
fn jira(count: usize) -> Jira {
    let mut site = Site::cloud("PAY");
    let sprint = site.sprint("Sprint 2", hour(0), hour(11 * 24 + 8));
    for _ in 0..count {
        site.add("Sack the auditor", hour(-24))
            .sprints(&[sprint])
            .assignee("ana")
            .at(hour(STARTED))
            .status("In Progress");
    }
    site.start()
}

fn watching(mut sandbox: Sandbox, kind: Kind, repository: Repository) -> (Sandbox, Forge) {
    let forge = Forge::start(kind, repository);
    for (name, value) in forge.env() {
        sandbox.set(name, &value);
    }
    let name = if kind == Kind::GitHub {
        "github"
    } else {
        "gitlab"
    };
    let settings = format!(
        "project = 'PAY'\n[pull_requests]\n{name} = ['acme/web']\nbots = ['jenkins']\nagents = ['ours[bot]']\n\
         [people.Bo]\n{name} = 'BO-K'\nslack = 'U01BO'\n[people.ana]\njira = 'ana'\n"
    );
    sandbox.write("scrumline.toml", settings);
    (sandbox, forge)
}

fn report(sandbox: &Sandbox, more: &[&str]) -> Value {
    sandbox.json(&[&["standup"], more].concat())["reports"][0].take()
}

fn silent(report: &Value) -> Vec<&str> {
    let mut silent = keys(&report["blockers"]);
    silent.sort_unstable();
    silent
}

fn people_and_agents_end_a_silence_and_bots_do_not() {
    for kind in KINDS {
        let jira = jira(8);
        let lately = hour(NOW) - SignedDuration::from_mins(40);
        let mut repository = Repository::new("acme/web");
        repository
            .open("PAY-1 Refunds", "ana", hour(2))
            .at(lately)
            .push();
        repository
            .open("Refunds", "ana", hour(2))
            .with(|pull| pull.branch = "ana/pay-2-refunds".into())
            .by("bo-k")
            .at(lately)
            .approve();
        repository
            .open("PAY-3", "ana", hour(2))
            .by("copilot-swe-agent[bot]")
            .at(lately)
            .push();
        repository
            .open("PAY-4", "ana", hour(2))
            .by("ours[bot]")
            .at(lately)
            .push();
        repository
            .open("PAY-5", "ana", hour(2))
            .by("mergify[bot]")
            .at(lately)
            .rebase()
            .comment("Rebased")
            .approve();
        repository
            .open("PAY-6", "ana", hour(2))
            .by("jenkins")
            .at(lately)
            .push();
        repository.open("PAY-7", "ana", hour(2));
        repository.open("PAY-80 and REPAY-8", "ana", lately);
        let (mut sandbox, forge) = watching(signed_in(&jira, None), kind, repository);

        assert_eq!(
            silent(&report(&sandbox, &[])),
            ["PAY-5", "PAY-6", "PAY-7", "PAY-8"],
            "{kind:?}"
        );
        assert_eq!(
            silent(&report(&sandbox, &["--at", &hour(NOW - 1).to_string()])).len(),
            8
        );
        jira.edit(|site| _ = site.issue("PAY-1").at(hour(NOW - 100)).title("Read again"));
        sandbox.json(&["sync"]);
        let risks = sandbox.json(&["risks"]);
        let is_silent = |risk: &&Value| {
            risk["reasons"]
                .as_array()
                .unwrap()
                .iter()
                .any(|it| it["kind"] == "silent")
        };
        let at_risk = Value::from_iter(
            risks["risks"]
                .as_array()
                .unwrap()
                .iter()
                .filter(is_silent)
                .cloned(),
        );
        assert_eq!(
            silent(&json!({ "blockers": at_risk })),
            ["PAY-5", "PAY-6", "PAY-7", "PAY-8"]
        );

        forge.edit(|it| drop(it.pull(7).at(hour(NOW + 1)).push_commit_of(hour(3))));
        sandbox.set("SCRUMLINE_NOW", &hour(NOW + 2).to_string());
        assert_eq!(
            silent(&report(&sandbox, &[])),
            ["PAY-5", "PAY-6", "PAY-8"],
            "an old commit was pushed"
        );
        assert!(
            forge
                .take_requests()
                .iter()
                .all(|request| !request.is_write())
        );
    }
}

#[test]
fn the_reviewer_is_asked_once_and_the_author_is_left_in_peace() {
    for kind in KINDS {
        let jira = jira(7);
        jira.edit(|site| _ = site.issue("PAY-7").at(hour(2)).status("To Do"));
        let mut repository = Repository::new("acme/web");
        repository.open("PAY-1", "ana", hour(2)).ask("bo-k");
        repository.open("PAY-2", "ana", hour(NOW - 30)).ask("bo-k");
        repository.open("PAY-3", "ana", hour(NOW - 1)).ask("bo-k");
        repository
            .open("PAY-4", "ana", hour(2))
            .ask("cy")
            .by("cy")
            .at(hour(3))
            .request_changes("No");
        repository
            .open("PAY-5", "ana", hour(2))
            .check("test", Outcome::Failed, "");
        repository
            .open("PAY-6", "ana", hour(2))
            .at(hour(NOW - 1))
            .merge();
        repository.open("PAY-7", "ana", hour(2)).ask("bo-k");
        let (mut sandbox, _forge) = watching(signed_in(&jira, None), kind, repository);
        let slack = ChatServer::start(chat::Kind::SlackWebhook);
        for (name, value) in slack.environment() {
            sandbox.set(name, &value);
        }
        let first = report(&sandbox, &["--post"]);
        let text = first["text"].as_str().unwrap();
        println!("{text}");
        assert_eq!(silent(&first), ["PAY-1", "PAY-4", "PAY-5"]);
        assert_eq!(keys(&first["pull_requests"]).len(), 7);
        for words in [
            "is waiting for review by Bo",
            "has changes requested by cy",
            "has checks failing",
            "is merged, but the item has not moved",
            "6 is merged, and proposal 1 waits for approval) be moved on?",
        ] {
            assert!(text.contains(words), "{words}");
        }
        assert!(!text.contains("no activity") && !text.contains("still active"));
        let asked_of = |report: &Value, name: Value| {
            let actions = report["actions"].as_array().unwrap().iter();
            Value::from_iter(
                actions
                    .filter(|it| it["assignee"] == name)
                    .map(|it| it["key"].clone()),
            )
        };
        assert_eq!(
            asked_of(&first, json!("Bo")),
            json!(["PAY-1", "PAY-2", "PAY-7"])
        );
        assert_eq!(
            asked_of(&first, first["blockers"][0]["assignee"].clone()),
            json!(["PAY-4", "PAY-5", "PAY-6"])
        );

        sandbox.set("SCRUMLINE_NOW", &hour(NOW + 20).to_string());
        println!(
            "{}",
            report(&sandbox, &["--post"])["text"].as_str().unwrap()
        );
        let notified = |post: &Value| post["blocks"].to_string().matches("<@U01BO>").count();
        assert_eq!(Vec::from_iter(slack.posts().iter().map(notified)), [1, 0]);
        sandbox.json(&["away", "Bo", "--until", "2026-11-20"]);
        let away = report(&sandbox, &[]);
        assert_eq!(
            asked_of(&away, Value::Null),
            json!(["PAY-1", "PAY-2", "PAY-7"])
        );
        assert!(
            away["text"]
                .as_str()
                .unwrap()
                .contains("; Bo is away until 20 Nov")
        );
    }
}

#[test]
fn asks_wait_for_a_forge_that_is_down_but_only_for_two_working_days() {
    let jira = jira(3);
    jira.edit(|site| _ = site.issue("PAY-3").at(hour(2)).assignee("cy").flagged(true));
    let mut repository = Repository::new("acme/web");
    repository.open("PAY-1", "ana", hour(2)).ask("bo-k");
    let (mut sandbox, forge) = watching(signed_in(&jira, None), Kind::GitHub, repository);
    let _chat = with_chat(&mut sandbox, "");
    sandbox.json(&["sync"]);
    forge.fail("", usize::MAX, Fault::Status(403));
    // Wednesday to Friday of the sprint's second week.
    let [first, second, third] = [9, 10, 11].map(|day| {
        sandbox.set("SCRUMLINE_NOW", &hour(day * 24).to_string());
        report(&sandbox, &["--post"])
    });
    assert_eq!(silent(&first), ["PAY-1", "PAY-2", "PAY-3"]);
    assert_eq!(mentioned(&first), ["Cy"], "a flag rests on no forge");
    assert!(first["text"].as_str().unwrap().contains("Seems silent"));
    assert!(mentioned(&second).is_empty());
    assert_eq!(mentioned(&third), ["Ana", "Bo"]);
    let actions = third["actions"].as_array().unwrap();
    assert!(
        actions
            .iter()
            .any(|it| it["ask"] == "Can you review PAY-1 (acme/web#1)?")
    );
}

#[test]
fn the_news_tells_failing_checks_from_a_wait_for_review() {
    let jira = jira(2);
    let mut repository = Repository::new("acme/web");
    repository.open("PAY-1", "ana", hour(2)).ask("bo-k");
    repository
        .open("PAY-2", "ana", hour(2))
        .check("test", Outcome::Failed, "");
    let (mut sandbox, _forge) = watching(signed_in(&jira, None), Kind::GitHub, repository);
    let _chat = with_chat(&mut sandbox, "");
    report(&sandbox, &["--post", "--at", &hour(24).to_string()]);
    let news = report(&sandbox, &[])["message"]["sections"][0].to_string();
    assert!(
        news.contains(" held up in review") && news.contains(" held up by failing checks"),
        "{news}"
    );
}

#[test]
fn risks_and_the_item_say_where_the_work_stands() {
    for kind in KINDS {
        let jira = jira(3);
        let mut repository = Repository::new("acme/web");
        repository.open("PAY-1", "ana", hour(2)).ask("bo-k");
        repository
            .open("PAY-2", "ana", hour(2))
            .ask("cy")
            .by("cy")
            .at(hour(3))
            .request_changes("No");
        repository
            .open("PAY-3", "ana", hour(2))
            .check("test", Outcome::Failed, "");
        let (sandbox, forge) = watching(signed_in(&jira, None), kind, repository);
        let risks = sandbox.json(&["risks"]).to_string();
        for words in [
            "1 is waiting for review by Bo",
            "2 has changes requested by cy",
            "3 has checks failing",
            "Ask Bo to review acme/web",
        ] {
            assert!(risks.contains(words), "{words}: {risks}");
        }
        let request = |key| sandbox.json(&["show", key])["pull_requests"][0].clone();
        assert_eq!(request("PAY-1")["stage"], "waiting_for_review");

        forge.edit(|it| drop(it.pull(3).check("test", Outcome::Passed, "")));
        forge.edit(|it| drop(it.pull(1).at(hour(NOW)).retitle("Meant for another ticket")));
        sandbox.json(&["sync"]);
        assert_eq!(
            [request("PAY-3")["stage"].take(), request("PAY-1")],
            [json!("needs_reviewer"), Value::Null]
        );
    }
}

#[test]
fn an_items_page_says_where_its_pull_request_stands() {
    let jira = jira(2);
    let mut repository = Repository::new("acme/web");
    repository.open("PAY-1", "ana", hour(2)).ask("bo-k");
    repository.open("PAY-2", "ana", hour(2)).at(hour(3)).merge();
    let (sandbox, _forge) = watching(signed_in(&jira, None), Kind::GitHub, repository);
    sandbox.json(&["sync"]);
    let token = sandbox.token("ana", "read");
    let server = sandbox.serve();
    for (key, words) in [
        ("PAY-1", "acme/web#1 is waiting for review by Bo"),
        ("PAY-2", "acme/web#2 is merged, but the item has not moved"),
    ] {
        assert!(
            server
                .page(&token, &format!("/items/{key}"))
                .contains(words),
            "{words}"
        );
        assert!(
            sandbox.run(&["show", key]).stdout.contains(words),
            "{words}"
        );
    }
}

fn a_merge_raises_one_proposal_which_goes_when_the_item_moves(postgres: Option<&str>) {
    let jira = jira(6);
    let mut repository = Repository::new("acme/web");
    for key in ["PAY-1", "PAY-2", "PAY-3", "PAY-4", "PAY-5"] {
        repository.open(key, "ana", hour(2)).at(hour(3)).merge();
    }
    repository.open("PAY-4, the second half", "ana", hour(2));
    repository.open("Revert \"PAY-5\"", "ana", hour(4)).merge();
    repository
        .open("PAY-6", "ana", hour(2))
        .with(|pull| pull.base = "release".into())
        .merge();
    let (sandbox, _forge) = watching(signed_in(&jira, postgres), Kind::GitHub, repository);
    assert_eq!(
        silent(&report(&sandbox, &[])),
        ["PAY-4", "PAY-5", "PAY-6"],
        "merged work is no blocker"
    );
    sandbox.json(&["sync"]);
    let proposals = sandbox.json(&["approvals"])["proposals"].take();
    assert_eq!(keys(&proposals), ["PAY-1", "PAY-2", "PAY-3"]);
    assert_eq!(
        [&proposals[0]["state"], &proposals[0]["detail"]],
        ["Done", "acme/web#1 is merged, but the item has not moved"]
    );
    assert!(
        jira.take_requests()
            .iter()
            .all(|request| !request.is_write())
    );

    let mut approver = sandbox;
    approver
        .set("SCRUMLINE_TOKEN", &approver.approve_token("ana"))
        .json(&["reject", "1"]);
    jira.edit(|site| _ = site.issue("PAY-2").at(hour(NOW)).status("Done"));
    approver.json(&["sync"]);
    report(&approver, &[]);
    assert_eq!(keys(&approver.json(&["approvals"])["proposals"]), ["PAY-3"]);
}

fn a_forge_that_cannot_be_read_is_named_and_costs_nothing_else() {
    for kind in KINDS {
        let jira = jira(2);
        let mut repository = Repository::new("acme/web");
        repository.open("PAY-1", "ana", hour(NOW - 1));
        let (mut sandbox, forge) = watching(signed_in(&jira, None), kind, repository);
        let doctor = |sandbox: &Sandbox| sandbox.run(&["doctor"]).stdout;
        assert!(doctor(&sandbox).contains("has 1 open pull request, 1 with a key of PAY"));
        sandbox.json(&["sync"]);

        for (fault, why) in [
            (Fault::Status(503), "is not answering"),
            (Fault::RateLimited(3000), "rate limit"),
            (Fault::Status(403), "does not allow"),
        ] {
            forge.fail("", usize::MAX, fault);
            let report = report(&sandbox, &[]);
            let text = report["text"].as_str().unwrap();
            assert_eq!(
                silent(&report),
                ["PAY-2"],
                "what was read before still counts"
            );
            assert!(
                text.contains("acme/web") && text.contains(why) && !text.contains(TOKEN),
                "{text}"
            );
            assert!(sandbox.json(&["risks"]).to_string().contains(why));
            forge.recover();
        }
        forge.fail("", usize::MAX, Fault::Status(401));
        assert_eq!(
            sandbox.json(&["sync"])["pull_requests"][0]["failure"]["code"],
            "forge_unauthorized"
        );
        assert!(doctor(&sandbox).contains("refused GIT"));
        forge.recover();
        assert!(
            !report(&sandbox, &[])["text"]
                .as_str()
                .unwrap()
                .contains("could not")
        );

        sandbox.set(forge.env()[1].0, "");
        assert!(
            report(&sandbox, &[])["text"]
                .as_str()
                .unwrap()
                .contains("_TOKEN is not set")
        );
        sandbox.write("scrumline.toml", "project = 'PAY'");
        sandbox.set(forge.env()[1].0, TOKEN);
        forge.take_requests();
        assert!(
            !report(&sandbox, &[])["text"]
                .as_str()
                .unwrap()
                .contains("could not")
        );
        assert!(forge.take_requests().is_empty(), "a token turns nothing on");
    }
}

fn a_local_project_is_served_too() {
    let mut sandbox = Sandbox::new();
    sandbox
        .set("SCRUMLINE_NOW", &hour(STARTED).to_string())
        .json(&["init", "PAY"]);
    for key in ["PAY-1", "PAY-2", "PAY-3"] {
        sandbox.json(&["add", "Refunds"]);
        sandbox.json(&["pick-up", key]);
    }
    sandbox.set("SCRUMLINE_NOW", &hour(NOW).to_string());
    let mut repository = Repository::new("acme/web");
    repository.open("PAY-1", "ana", hour(NOW - 1));
    repository.open("PAY-2", "ana", hour(2)).merge();
    let (sandbox, forge) = watching(sandbox, Kind::GitLab, repository);
    assert_eq!(
        sandbox.json(&["sync"])["pull_requests"],
        json!([{ "repository": "acme/web", "read": 2 }])
    );
    assert_eq!(silent(&report(&sandbox, &[])), ["PAY-3"]);
    assert_eq!(keys(&sandbox.json(&["approvals"])["proposals"]), ["PAY-2"]);
    assert_eq!(
        sandbox.json(&["show", "PAY-2"])["state"],
        "In Progress",
        "reading changes no item"
    );
    forge.fail("", usize::MAX, Fault::Status(401));
    assert_eq!(
        sandbox.failure(&["sync"]),
        (1, "forge_unauthorized".to_owned()),
        "it had nothing else to do"
    );
}

#[test]
fn a_team_without_sprints_hears_of_a_request_whose_card_has_not_moved() {
    let mut sandbox = Sandbox::new();
    sandbox
        .set("SCRUMLINE_NOW", &hour(STARTED).to_string())
        .json(&["init", "PAY"]);
    for priority in ["low", "high", "high"] {
        sandbox.json(&["add", "Refunds", "--priority", priority]);
    }
    sandbox.set("SCRUMLINE_NOW", &hour(NOW).to_string());
    let mut repository = Repository::new("acme/web");
    for key in ["PAY-1", "PAY-2"] {
        repository.open(key, "ana", hour(2));
    }
    let (sandbox, _forge) = watching(sandbox, Kind::GitLab, repository);
    sandbox.json(&["sync"]);
    let report = report(&sandbox, &[]);
    assert_eq!(keys(&report["pull_requests"]), ["PAY-1", "PAY-2"]);
}

#[test]
fn a_reading_that_is_cut_short_goes_on_and_an_earlier_day_looks_further_back() {
    let jira = jira(3);
    let mut repository = Repository::new("acme/web");
    repository
        .open("PAY-3 long ago", "ana", hour(-25 * 24))
        .close();
    repository.open("PAY-1", "ana", hour(2)).merge();
    repository.open("PAY-2", "ana", hour(50)).merge();
    let (sandbox, forge) = watching(signed_in(&jira, None), Kind::GitLab, repository);
    let read = || sandbox.json(&["sync"])["pull_requests"][0]["read"].take();
    forge.fail("/2/discussions", usize::MAX, Fault::Status(502));
    assert_eq!(read(), 1);
    forge.recover();
    assert_eq!(
        [read(), read()],
        [2, 1],
        "the newest is read again, in case a list lags"
    );
    assert_eq!(
        sandbox.json(&["show", "PAY-3"])["pull_requests"],
        Value::Null
    );
    report(&sandbox, &["--at", &hour(2).to_string()]);
    assert_eq!(
        sandbox.json(&["show", "PAY-3"])["pull_requests"][0]["status"],
        "closed"
    );
}

#[test]
fn a_restricted_items_words_stay_out_and_its_activity_counts() {
    let jira = jira(3);
    jira.edit(|site| _ = site.issue("PAY-1").at(hour(2)).security_level("Board"));
    let mut repository = Repository::new("acme/web");
    for key in ["PAY-1", "PAY-2", "PAY-99"] {
        let pull = repository
            .open(
                &format!("{key} Sacking of the auditor"),
                "ana",
                hour(NOW - 1),
            )
            .ask("bo-k");
        pull.with(|pull| pull.branch = format!("{key}-sacking"));
    }
    repository.pull(2).merge();
    repository.open("Later work", "ana", hour(NOW));
    let (sandbox, _forge) = watching(signed_in(&jira, None), Kind::GitHub, repository);
    assert_eq!(silent(&report(&sandbox, &[])), ["PAY-3"]);
    assert!(sandbox.run(&["export"]).stdout.contains("Sacking"));

    jira.edit(|site| _ = site.issue("PAY-2").at(hour(NOW)).security_level("Board"));
    sandbox.json(&["sync"]);
    let export = sandbox.run(&["export"]).stdout;
    assert!(export.contains("acme/web#2") && !export.to_lowercase().contains("sacking"));
}

#[test]
fn a_server_reads_the_repositories_on_its_schedule() {
    let jira = jira(1);
    let mut repository = Repository::new("acme/web");
    repository.open("PAY-1", "ana", hour(2)).ask("bo-k");
    let (mut sandbox, forge) = watching(signed_in(&jira, None), Kind::GitHub, repository);
    sandbox.json(&["sync"]);
    let mut tick = |hours| {
        sandbox.set("SCRUMLINE_NOW", &hour(hours).to_string());
        scrumline_app::schedule::tick(&mut sandbox.confirmed_session()).unwrap();
        sandbox.json(&["show", "PAY-1"])["pull_requests"][0]["stage"].clone()
    };
    assert_eq!(tick(NOW + 1), "waiting_for_review");
    forge.edit(|it| drop(it.pull(1).by("bo-k").at(hour(NOW + 1)).approve()));
    assert_eq!(
        [tick(NOW + 1), tick(NOW + 2)],
        ["waiting_for_review", "approved"]
    );
}

#[test]
fn a_link_that_is_no_web_address_does_not_cost_the_report() {
    let jira = jira(1);
    let mut repository = Repository::new("acme/web");
    repository.site.clear();
    repository.open("PAY-1", "ana", hour(NOW - 1));
    let (sandbox, _forge) = watching(signed_in(&jira, None), Kind::GitLab, repository);
    let report = report(&sandbox, &[]);
    let text = report["text"].as_str().unwrap();
    assert!(
        text.contains("acme/web") && text.contains("no web address"),
        "{text}"
    );
}

#[test]
fn someone_who_is_both_an_assignee_and_a_reviewer_is_notified_once() {
    let mut sandbox = Sandbox::new();
    sandbox
        .set("SCRUMLINE_NOW", &hour(STARTED).to_string())
        .json(&["init", "PAY"]);
    for key in ["PAY-1", "PAY-2"] {
        sandbox.json(&["add", "Refunds"]);
        sandbox.json(&["pick-up", key]);
    }
    sandbox.set("SCRUMLINE_NOW", &hour(NOW).to_string());
    let mut repository = Repository::new("acme/web");
    repository.open("PAY-1", "cy", hour(2)).ask("ana-s");
    let (sandbox, _forge) = watching(sandbox, Kind::GitHub, repository);
    sandbox.write(
        "scrumline.toml",
        "project = 'PAY'\n[pull_requests]\ngithub = ['acme/web']\n[people.ana]\njira = '712020:ana'\ngithub = 'ana-s'",
    );
    let report = report(&sandbox, &[]);
    assert_eq!(keys(&report["actions"]), ["PAY-2", "PAY-1"]);
    assert_eq!(mentioned(&report), ["ana"]);
}
