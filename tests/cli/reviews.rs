//! A sprint's review, the week's digest, the backlog's hygiene, and questions that are read by rule.

use jiff::civil::date;
use scrumline_standins::chat::{ChatServer, Kind};
use scrumline_standins::jira::{BoardKind, Deployment, Site};
use serde_json::{Value, json};

use crate::both_ways::both_ways;
use crate::jira_site::{NOW, hour, signed_in};
use crate::sandbox::{Sandbox, keys};

both_ways!(
    with_no_model_a_question_goes_to_its_tool_or_is_not_understood,
    a_running_sprint_is_reviewed_whole_and_by_epic,
    the_digest_covers_every_team_and_goes_to_its_own_channel,
    each_finding_has_its_evidence_and_a_next_step,
    nothing_is_lost_between_two_teams,
    a_release_that_holds_nothing_yet_lists_nothing,
);

const OLD: i64 = -30 * 24;

fn a_running_sprint_is_reviewed_whole_and_by_epic() {
    let mut site = Site::new(Deployment::Cloud, "PAY");
    let sprint = site.sprint("Sprint 1", hour(0), hour(11 * 24));
    site.add("Checkout *now* <b>", hour(OLD)).kind("Epic");
    for nth in 0..14 {
        let mut story = site.add(&format!("Story {nth}"), hour(OLD));
        story.sprints(&[sprint]).points(2.0);
        if nth < 12 {
            story
                .epic("PAY-1")
                .at(hour(1))
                .status("In Progress")
                .at(hour(13))
                .status("Done");
        }
    }
    site.issue("PAY-15").at(hour(5)).sprints(&[]);
    site.add("Late wish", hour(OLD))
        .points(5.0)
        .at(hour(6))
        .sprints(&[sprint]);
    site.add("Passing wish", hour(OLD))
        .at(hour(6))
        .sprints(&[sprint])
        .at(hour(8))
        .sprints(&[]);
    let jira = site.start();
    let sandbox = signed_in(&jira, None);

    let report = sandbox.json(&["sprint", "report"]);
    assert_eq!(report, sandbox.json(&["sprint", "report", "--running"]));
    let points = [
        "committed",
        "committed_done",
        "added",
        "removed",
        "carried_over",
    ]
    .map(|part| &report[part]["points"]);
    assert_eq!(
        (&report["running"], points),
        (&json!(true), [28, 24, 5, 2, 7].map(Value::from).each_ref())
    );
    assert_eq!(keys(&report["epics"][0]["items"]).len(), 12);
    assert_eq!(keys(&report["epics"][1]["items"]), ["PAY-14", "PAY-16"]);
    assert_eq!(keys(&report["items"]["came_and_went"]), ["PAY-17"]);
    assert_eq!(
        report["time_in_states"],
        json!([{"state": "In Progress", "days": 6.0, "share": 1.0}])
    );

    let markdown = sandbox.run(&["sprint", "report", "sprint 1"]).stdout;
    for number in 1..=17 {
        assert!(
            markdown.contains(&format!("[PAY-{number}]")),
            "PAY-{number} is not in {markdown}"
        );
    }
    assert!(
        markdown.contains("**Commitment kept:** 24 of 28 points"),
        "{markdown}"
    );
    assert!(
        markdown.contains(r"Checkout \*now\* \<b>") && !markdown.contains(" <b>"),
        "{markdown}"
    );
}

fn the_digest_covers_every_team_and_goes_to_its_own_channel() {
    let mut site = Site::new(Deployment::Cloud, "PAY");
    site.boards.clear();
    site.board_in(
        "PAY",
        "Owls",
        BoardKind::Kanban,
        "project = PAY AND labels = owls",
    );
    site.board_in(
        "PAY",
        "Larks",
        BoardKind::Kanban,
        "project = PAY AND labels = larks",
    );
    site.add("Rate limits", hour(OLD))
        .labels(&["owls"])
        .release("2.0");
    site.add("Checkout", hour(OLD))
        .labels(&["larks"])
        .release("2.0")
        .blocked_by("PAY-1")
        .at(hour(NOW - 3))
        .status("In Progress");
    site.add("Refunds <!channel>", hour(OLD))
        .labels(&["larks"])
        .at(hour(NOW - 30))
        .status("Done");
    site.add("Long ago", hour(OLD))
        .labels(&["larks"])
        .at(hour(NOW - 8 * 24))
        .status("Done");
    site.add("Cards fail", hour(NOW - 5))
        .labels(&["owls"])
        .kind("Bug")
        .priority("Highest");
    site.releases = vec![("2.0".to_owned(), Some(date(2026, 11, 2)), false)];
    let jira = site.start();
    let mut sandbox = signed_in(&jira, None);
    let [shared, own] = [Kind::SlackWebhook; 2].map(ChatServer::start);
    for ((name, of_all), (_, of_digest)) in shared.environment().into_iter().zip(own.environment())
    {
        sandbox.set(name, &of_all);
        sandbox.set(&format!("{name}_DIGEST"), &of_digest);
    }

    let digest = sandbox.json(&["digest"]);
    let [larks, owls] = [&digest["teams"][0], &digest["teams"][1]];
    assert_eq!(
        [&larks["name"], &larks["health"]["call"], &owls["name"]],
        ["Larks", "at_risk", "Owls"]
    );
    assert_eq!(keys(&larks["shipped"]), ["PAY-3"]);
    assert_eq!(keys(&owls["unstarted_emergencies"]), ["PAY-5"]);
    assert_eq!(
        (
            digest["releases"].as_array().unwrap().len(),
            &digest["releases"][0]["remaining"]
        ),
        (1, &json!(2))
    );
    let text = digest["text"].as_str().unwrap();
    for words in [
        "Larks waits on Owls",
        "Who takes it?",
        "late. Cut work, or move the date?",
    ] {
        assert!(text.contains(words), "{words} is not in {text}");
    }
    assert!(text.lines().count() < 30, "{text}");
    assert_eq!(
        keys(&sandbox.json(&["digest", "--since", "2w"])["teams"][0]["shipped"]).len(),
        2
    );
    assert_eq!(
        sandbox.json(&["digest", "--team", "owls"])["teams"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    assert!(own.posts().is_empty());

    assert_eq!(sandbox.json(&["digest", "--post"])["posted_to"], "slack");
    assert_eq!([own.posts().len(), shared.posts().len()], [1, 0]);
    assert!(!own.posts()[0].to_string().contains("<!channel>"));
}

fn nothing_is_lost_between_two_teams() {
    let sandbox = Sandbox::new();
    sandbox.json(&["init", "APP"]);
    sandbox.write(
        "scrumline.toml",
        "project = 'APP'\nteams.blue.labels = ['web']\nteams.red.labels = ['api']\n",
    );
    for team in ["blue", "red"] {
        let as_team = |args: &[&str]| sandbox.json(&[args, &["--team", team]].concat());
        as_team(&["sprint", "create", "Sprint 7", "--end", "2w"]);
        as_team(&[
            "add",
            "Export orders",
            "--type",
            "Story",
            "--sprint",
            "Sprint 7",
        ]);
        as_team(&["sprint", "start"]);
    }
    sandbox.json(&["link", "APP-1", "blocked-by", "APP-2"]);
    sandbox.json(&["add", "Crash", "--type", "Bug", "--priority", "highest"]);

    let listed = sandbox.json(&["list", "--sprint", "sprint 7"]);
    assert_eq!(keys(&listed["items"]), ["APP-1", "APP-2"]);
    let listed = sandbox.json(&["list", "--sprint", "Sprint 7", "--team", "blue"]);
    assert_eq!(keys(&listed["items"]), ["APP-1"]);

    let digest = sandbox.json(&["digest"]);
    assert_eq!(keys(&digest["unowned_emergencies"]), ["APP-3"]);
    let of_all = digest["text"].as_str().unwrap();
    assert!(of_all.contains("No team has 1 open item"), "{of_all}");
    let of_red = sandbox.json(&["digest", "--team", "red"]);
    for text in [of_all, of_red["text"].as_str().unwrap()] {
        assert_eq!(text.matches("blue waits on red").count(), 1, "{text}");
    }

    let hygiene = sandbox.json(&["hygiene"]);
    let findings = hygiene["findings"].as_array().unwrap().iter();
    let twins = findings.filter(|it| it["kind"] == "duplicate");
    let twins = Vec::from_iter(twins.map(|it| [&it["key"], &it["other"]]));
    assert_eq!(json!(twins), json!([["APP-2", "APP-1"]]));

    let said = sandbox.json(&["ask", "What is red waiting on from blue?"]);
    let answer = said["answer"].as_str().unwrap();
    assert!(
        answer.contains("Nothing was found blocked") && answer.contains("red"),
        "{answer}"
    );
}

fn a_release_that_holds_nothing_yet_lists_nothing() {
    let mut site = Site::new(Deployment::Cloud, "PAY");
    site.add("Rate limits", hour(OLD));
    site.releases = vec![("3.0".to_owned(), None, false)];
    let jira = site.start();
    let sandbox = signed_in(&jira, None);
    sandbox.json(&["sync"]);
    assert_eq!(
        sandbox.json(&["list", "--release", "3.0"])["items"],
        json!([])
    );
    let refusal = sandbox.run(&["list", "--release", "4.0"]).stderr;
    assert!(refusal.contains("3.0"), "{refusal}");
}

fn each_finding_has_its_evidence_and_a_next_step() {
    let mut site = Site::new(Deployment::Cloud, "PAY");
    let tidy = |site: &mut Site, title: &str| {
        site.add(title, hour(0))
            .description("Made up")
            .points(3.0)
            .key()
    };
    site.add("Not sized", hour(0)).description("Made up");
    site.add("Rewrite everything", hour(0))
        .description("Made up")
        .points(13.0);
    site.add("Bare", hour(0)).points(1.0);
    tidy(&mut site, "Export invoices to CSV");
    tidy(&mut site, "export the invoice to csv");
    site.add("Closed early", hour(OLD))
        .kind("Epic")
        .at(hour(1))
        .status("Done");
    site.add("Left behind", hour(0))
        .description("Made up")
        .points(3.0)
        .epic("PAY-6");
    site.add("Forgotten", hour(-200 * 24))
        .description("Made up")
        .points(3.0);
    // This team never estimates its bugs.
    site.add("Wrong total", hour(0))
        .description("Made up")
        .kind("Bug");
    for nth in 0..20 {
        tidy(&mut site, &format!("Story {nth}"));
    }
    site.add("Far down, so not yet sized or described", hour(0));
    for nth in 0..5 {
        site.add(&format!("Old story {nth}"), hour(OLD))
            .points(3.0)
            .at(hour(1))
            .status("Done");
        site.add(&format!("Old bug {nth}"), hour(OLD))
            .kind("Bug")
            .at(hour(1))
            .status("Done");
    }
    let jira = site.start();
    let sandbox = signed_in(&jira, None);

    let hygiene = sandbox.json(&["hygiene"]);
    let findings = hygiene["findings"].as_array().unwrap();
    let found = Vec::from_iter(findings.iter().map(|it| [&it["key"], &it["kind"]]));
    let wanted = [
        ["PAY-1", "unestimated"],
        ["PAY-2", "oversized"],
        ["PAY-3", "no_description"],
        ["PAY-5", "duplicate"],
        ["PAY-7", "finished_parent"],
        ["PAY-8", "untouched"],
    ];
    assert_eq!(json!(found), json!(wanted));
    assert_eq!(
        [&findings[3]["other"], &findings[4]["other"]],
        ["PAY-4", "PAY-6"]
    );
    let printed = sandbox.run(&["hygiene"]).stdout;
    for finding in findings {
        for part in ["evidence", "next_step"] {
            assert!(
                printed.contains(finding[part].as_str().unwrap()),
                "{printed}"
            );
        }
    }
}

fn with_no_model_a_question_goes_to_its_tool_or_is_not_understood() {
    let mut site = Site::new(Deployment::Cloud, "PAY");
    let sprint = site.sprint("Sprint 1", hour(0), hour(11 * 24));
    site.add("Rate limits", hour(OLD))
        .sprints(&[sprint])
        .assignee("ben")
        .release("2.0")
        .at(hour(NOW - 2))
        .status("In Progress");
    site.add("Checkout", hour(OLD))
        .sprints(&[sprint])
        .assignee("ana")
        .blocked_by("PAY-1")
        .at(hour(NOW - 3))
        .status("In Progress");
    let jira = site.start();
    let sandbox = signed_in(&jira, None);
    for (question, tool, words) in [
        (
            "Why is pay-2 blocked?",
            "get_issue",
            "It waits on PAY-1 (Rate limits): In Progress, with ",
        ),
        ("What's blocked?", "get_risks", "1. PAY-2 Checkout"),
        (
            "What is our velocity?",
            "get_delivery_metrics",
            "Too little has been finished",
        ),
        (
            "When does v2.0 ship?",
            "get_release",
            "Release 2.0 is not ready.\n1 item left",
        ),
        (
            "When is release 3.1 out?",
            "get_release",
            "There is no release named",
        ),
        ("What changed since Monday?", "get_changes", "Started (2):"),
        (
            "What is Ben working on?",
            "list_items",
            "(1):\n- PAY-1 Rate limits",
        ),
        (
            "How much can we commit to?",
            "get_capacity",
            "no closed sprint to learn from",
        ),
        ("What should we cut?", "get_cut", "Sprint 1: no cut"),
    ] {
        let said = sandbox.json(&["ask", question]);
        assert_eq!(
            [&said["steps"][0]["tool"], &said["understood"]],
            [&json!(tool), &json!(true)],
            "{question}"
        );
        assert!(
            said["answer"].as_str().unwrap().contains(words),
            "{question}: {said}"
        );
    }
    let said = sandbox.json(&["ask", "banana"]);
    assert_eq!(
        [&said["steps"], &said["understood"]],
        [&json!([]), &json!(false)]
    );
    assert!(
        said["answer"]
            .as_str()
            .unwrap()
            .contains("What is our velocity?")
    );
}
