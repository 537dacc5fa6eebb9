//! A forge that is away or says no, a token that is wrong, and a runner that dies.

use std::time::Duration;

use scrumline_standins::forge::{Fault, Kind, TOKEN};

use super::setting::{ADDS_A_LINE, Forged, KINDS};
use crate::runner::shop::{APPROVES, Shop, lifetime, numbers};
use crate::served::eventually;

/// What the stand-in calls the requests that open and merge.
fn writes(kind: Kind) -> [&'static str; 2] {
    match kind {
        Kind::GitHub => ["Open", "Merge"],
        Kind::GitLab => ["/merge_requests", "/merge"],
    }
}

#[test]
fn a_stray_404_ends_no_pull_request() {
    for (kind, look, times) in [
        (Kind::GitHub, "MergeState", 4),
        (Kind::GitLab, "/merge_requests/1", 1),
    ] {
        let it = Forged::new(kind, ADDS_A_LINE);
        it.forge.fail(look, times, Fault::Status(404));
        it.stock(1);
        it.merges(&[1]);
    }
}

#[test]
fn an_outage_a_rate_limit_and_lost_answers_are_outlasted() {
    for kind in KINDS {
        let it = Forged::new(kind, ADDS_A_LINE);
        let [open, merge] = writes(kind);
        // The first three are the preflight's.
        it.forge.fail("", 13, Fault::Status(503));
        it.forge.fail(open, 1, Fault::AnswerLost);
        it.forge.fail(merge, 1, Fault::RateLimited(2));
        it.forge.fail(merge, 1, Fault::AnswerLost);
        it.stock(2);
        let report = it.merges(&[1, 2]);
        assert_eq!((it.requests(), it.runs_of("developer")), ((2, 2), 2));
        assert!(
            report["alarms"][0]
                .as_str()
                .unwrap()
                .contains("is not answering"),
            "{report}"
        );
    }
}

#[test]
fn what_people_did_during_an_outage_is_taken_up_once_it_ends() {
    for kind in KINDS {
        // The third story keeps the sprint going.
        let it = Forged::new(kind, &format!("[ $KEY != APP-3 ] || hang; {ADDS_A_LINE}"));
        it.forge.edit(|it| it.rules.approvals = 1);
        it.stock(3);
        let runner = it.start(&["sprint", "run", "--once"]);
        eventually("both were opened", || it.requests() == (2, 0));
        it.forge.fail("", usize::MAX, Fault::Status(502));
        it.as_bo(1, |pull| pull.comment("Add a second line").approve());
        it.as_bo(2, |pull| pull.approve().merge());
        eventually("it found the forge away", || {
            let said = it.sandbox.run(&["sprint", "report", "one"]).stdout;
            said.contains("is not answering")
        });
        it.forge.recover();
        eventually("both were merged", || {
            numbers(&it.sandbox.json(&["sprint", "report", "one"])["merged"]) == [1, 2]
        });
        drop(runner);
        assert_eq!(it.file_on_main("APP-1.txt"), "APP-1-1\nAPP-1-2");
        assert_eq!((it.requests(), it.runs_of("developer")), ((2, 2), 4));
        assert!(!it.sandbox.run(&["export"]).stdout.contains(TOKEN));
    }
}

#[test]
fn a_rate_limit_that_outlasts_the_box_is_obeyed_and_the_next_sprint_goes_on() {
    let it = Forged::new(Kind::GitHub, ADDS_A_LINE).awaiting_review(1);
    it.as_bo(1, |pull| pull.approve());
    it.forge
        .fail("MergeState", 100, Fault::RateLimited(3 * 3600));
    it.forge.take_requests();
    assert!(
        it.merges(&[])["alarms"][0]
            .as_str()
            .unwrap()
            .contains("rate limit")
    );
    let requests = it.forge.take_requests();
    assert_eq!(
        requests
            .iter()
            .filter(|it| it.subject() == "MergeState")
            .count(),
        1
    );
    it.forge.recover();
    it.merges(&[1]);
}

#[test]
fn a_merge_that_the_forge_refuses_waits_with_its_words_and_is_tried_again() {
    for kind in KINDS {
        let it = Forged::new(kind, ADDS_A_LINE);
        it.forge.fail(writes(kind)[1], 100, Fault::Status(403));
        it.stock(1);
        let report = it.merges(&[]);
        let evidence = report["impediments"][0]["evidence"].as_str().unwrap();
        assert!(evidence.contains("does not allow this") && !report.to_string().contains(TOKEN));
        it.forge.recover();
        it.merges(&[1]);
        assert_eq!((it.requests(), it.runs_of("developer")), ((1, 1), 1));
    }
}

#[test]
fn a_runner_without_the_clone_goes_on_from_the_pull_request() {
    let it = Forged::new(Kind::GitLab, ADDS_A_LINE).awaiting_review(1);
    it.shell("rm -rf .scrumline/runner/blue/repositories");
    it.as_bo(1, |pull| pull.comment("Add a second line").approve());
    it.merges(&[1]);
    assert_eq!(
        (it.file_on_main("APP-1.txt"), it.requests()),
        ("APP-1-1\nAPP-1-2".to_owned(), (1, 1))
    );
}

#[test]
fn the_forge_is_tried_before_any_agent_and_its_token_is_passed_to_none() {
    for kind in KINDS {
        let mut it = Forged::new(kind, ADDS_A_LINE);
        it.stock(1);
        let variable = it.forge.env()[1].0;
        let refusal = |it: &Forged| it.sandbox.failure(&["sprint", "run", "--once"]).1;
        let diagnosis = |it: &Forged| {
            let said: serde_json::Value =
                serde_json::from_str(&it.sandbox.run(&["--json", "doctor"]).stdout).unwrap();
            let checks = said["checks"].as_array().unwrap();
            checks
                .iter()
                .find(|check| check["name"] == "forge")
                .unwrap()["status"]
                .clone()
        };
        assert_eq!(diagnosis(&it), "ok");

        it.shop.sandbox.set("AGENT_KEY", &format!("Bearer {TOKEN}"));
        assert_eq!(refusal(&it), "secret_passed");
        it.shop.sandbox.set("AGENT_KEY", "");
        it.configure(&format!("repositories.app.env = ['{variable}']"));
        assert_eq!(refusal(&it), "secret_passed");
        it.configure("repositories.app.pull_request = ['true']");
        assert_eq!(refusal(&it), "bad_settings");
        it.configure("");

        it.forge.edit(|it| it.writers.clear());
        assert_eq!(
            (refusal(&it), diagnosis(&it)),
            ("forge_unauthorized".into(), "failed".into())
        );
        for (token, code) in [
            ("an-expired-token", "forge_unauthorized"),
            ("", "forge_not_set_up"),
        ] {
            it.shop.sandbox.set(variable, token);
            assert_eq!(refusal(&it), code);
        }
        assert_eq!(it.note("runs"), "");
    }
}

#[test]
fn a_request_that_a_killed_runner_opened_and_a_person_merged_is_not_opened_again() {
    let it = Forged::new(Kind::GitHub, ADDS_A_LINE);
    // It is opened, and the runner dies as it asks what came of that.
    it.forge.fail("Open", 1, Fault::AnswerLost);
    it.forge.fail("Find", 1, Fault::Slow(Duration::ZERO));
    it.forge
        .fail("Find", 1, Fault::Slow(Duration::from_secs(60)));
    it.stock(1);
    let runner = it.start(&["sprint", "run", "--once"]);
    let mut finds = 0;
    eventually("it asked again", || {
        finds += it
            .forge
            .take_requests()
            .iter()
            .filter(|it| it.subject() == "Find")
            .count();
        finds == 2
    });
    drop(runner);
    it.as_bo(1, |pull| pull.merge());
    it.merges(&[1]);
    assert_eq!(it.requests(), (1, 1));
}

/// All share a changelog. Story 2 fails the required check until it is told so, and 3 and 4 conflict.
const DEVELOPER: &str = r#"echo "$KEY-$$" >> $KEY.txt; echo "$KEY-$$" >> "$NOTES/written"
    grep -q $KEY CHANGELOG.md || echo "- $KEY" >> CHANGELOG.md
    case $KEY in
    APP-2) grep -q 'it is red' "$NOTES/developer-$KEY-$RUN" && echo fine > flag.txt || [ -e flag.txt ] || echo RED > flag.txt ;;
    APP-3|APP-4) echo $KEY > shared.txt ;;
    esac; done_"#;

fn survives_kills(seed: u64) {
    let shop = Shop::new(DEVELOPER, APPROVES);
    shop.push("Log", "echo '# Log' > CHANGELOG.md");
    let it = Forged::of(KINDS[seed as usize % 2], shop);
    it.forge.edit(|it| it.rules.queue = seed % 4 >= 2);
    it.stock_unscoped(4);
    let mut random = fastrand::Rng::with_seed(seed);
    let report = || it.sandbox.json(&["sprint", "report", "one"]);
    let mut kills = 0;
    while report()["phase"] != "wrapped" {
        let runner = it.start(&["sprint", "run", "--once"]);
        std::thread::sleep(lifetime(&mut random, Duration::from_millis(800), kills));
        drop(runner);
        kills += 1;
        assert!(kills < 55, "seed {seed} makes no progress");
    }
    eventually("every process ended", || it.alive().is_empty());
    assert_eq!(
        numbers(&report()["merged"]),
        [1, 2, 3, 4],
        "seed {seed}: {}",
        report()
    );
    assert_eq!(it.requests(), (4, 4), "seed {seed}");
    assert_eq!(
        it.shell("git -C origin.git rev-list --count --first-parent main"),
        "6"
    );
    assert_eq!(it.file_on_main("CHANGELOG.md").matches("- APP-").count(), 4);
    let lines = it.shell("git -C origin.git grep -h APP main");
    assert!(
        it.note("written").lines().all(|line| lines.contains(line)),
        "seed {seed} lost a line"
    );
    assert!(
        !it.shell("git -C origin.git log -p -m main")
            .contains("<<<<<<<")
    );
    assert!(
        !it.sandbox
            .run(&["export"])
            .stdout
            .contains("Someone pushed"),
        "seed {seed} took its push for another's"
    );
    println!("seed {seed}: {kills} kills");
}

#[test]
fn nothing_is_opened_or_merged_twice_when_the_runner_is_killed() {
    survives_kills(0);
}

#[test]
#[ignore = "slow"]
fn nor_with_other_seeds_forges_and_queues() {
    let seeds = std::env::var("SCRUMLINE_TEST_SEEDS").map_or(3, |seeds| seeds.parse().unwrap());
    (1..=seeds).for_each(survives_kills);
}
