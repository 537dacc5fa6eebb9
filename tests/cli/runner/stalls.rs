//! What a real repository does to a queue: shared files, a flaky check, and a remote or a person who says no.

use super::shop::{APPROVES, Shop, WRITES_ITS_FILE, numbers};

crate::both_ways::both_ways!(
    a_check_that_fails_by_chance_is_run_again_and_reported,
    only_the_story_that_the_remote_refuses_waits,
    the_reason_for_a_rejection_reaches_the_item_and_the_next_developer,
);

/// Ends a developer's run only once that many have begun, so that all start from one commit.
fn together(count: usize) -> String {
    format!(
        "while [ $(grep -c developer \"$NOTES/runs\") -lt {count} ]; do sleep 0.05; done; done_"
    )
}

fn eight_add_to(file: &str, attributes: &str) -> Shop {
    let shop = Shop::new(
        &format!("echo \"- $KEY\" >> {file}; {}", together(8)),
        APPROVES,
    );
    shop.push(
        "Log",
        &format!("mkdir docs; echo '# Log' > {file}; echo '{attributes}' > docs/.gitattributes"),
    );
    shop.configure("runner.developers = 8\nrunner.fix_rounds = 0");
    shop.stock_unscoped(8);
    shop
}

#[track_caller]
fn assert_all_eight_merge(shop: &Shop, file: &str) {
    assert_eq!(numbers(&shop.run()["merged"]), [1, 2, 3, 4, 5, 6, 7, 8]);
    let lines = shop.shell(&format!("git -C origin.git show main:{file}"));
    assert_eq!(
        (lines.lines().count(), lines.matches("- APP-").count()),
        (9, 8)
    );
    assert!(
        !shop
            .shell("git -C origin.git log -p -m main")
            .contains("<<<<<<<")
    );
}

#[test]
fn lines_added_to_a_changelog_or_a_union_file_need_no_mending() {
    for (file, attributes) in [
        ("CHANGELOG.md", ""),
        ("docs/list.txt", "list.txt merge=union"),
    ] {
        let shop = eight_add_to(file, attributes);
        assert_all_eight_merge(&shop, file);
        assert_eq!(
            [shop.runs_of("developer"), shop.runs_of("reviewer")],
            [8, 8]
        );
    }
}

#[test]
fn conflicts_are_mended_in_turn_and_only_the_resolution_is_reviewed() {
    let shop = eight_add_to("list.txt", "");
    let developer = "if [ $RUN = 1 ]; then echo \"- $KEY\" >> list.txt; echo work > $KEY.txt
        else grep -v '^[<=>]' list.txt > both; mv both list.txt; fi";
    shop.script("developer", &format!("{developer}; {}", together(8)));
    let reviewer = r#"$(grep -o 'git diff [0-9a-f]* HEAD' "$NOTES/reviewer-$KEY-$RUN") --name-only > "$NOTES/seen-$RUN"; approve"#;
    shop.script("reviewer", reviewer);
    assert_all_eight_merge(&shop, "list.txt");
    assert_eq!(
        [shop.runs_of("developer"), shop.runs_of("reviewer")],
        [15, 15]
    );
    assert_eq!(shop.note("seen-2"), "list.txt\n");
}

fn a_check_that_fails_by_chance_is_run_again_and_reported() {
    let shop = Shop::new(WRITES_ITS_FILE, APPROVES);
    let fails_once = r#"[ -e "$NOTES/flaked" ] || { touch "$NOTES/flaked"; echo '> app@1.0.0 test'; echo 'not ok 1 - clock'; seq 5000; exit 1; }"#;
    shop.sandbox.write("notes/during-check", fails_once);
    shop.stock(1);
    let report = shop.run();
    assert_eq!(
        (numbers(&report["merged"]), shop.runs_of("developer")),
        (vec![1], 1)
    );
    assert_eq!(report["flakes"][0]["error"], "not ok 1 - clock");
    let job = report["flakes"][0]["job"].to_string();
    let shown = shop.sandbox.run(&["sprint", "report"]).stdout;
    assert!(
        shown.contains("1 flake") && shown.contains(&format!("--job {job}")),
        "{shown}"
    );
    let log = shop
        .sandbox
        .run(&["sprint", "log", "--sprint", "one", "--job", &job]);
    assert!(log.stdout.contains("\n2500\n"));
}

#[test]
fn a_failure_is_not_held_against_a_story_after_a_ruling_or_a_sprint() {
    // The first fails only with the story, and the second on the branch too.
    for (condition, needs_ruling) in [("-e APP-1.txt", true), ("-e shared.txt", false)] {
        let shop = Shop::new(WRITES_ITS_FILE, APPROVES);
        shop.configure("runner.fix_rounds = 0");
        let outage = format!(
            "[ ! {condition} ] || {{ echo '> app@1.0.0 test'; echo 'Error: no database'; exit 1; }}"
        );
        shop.sandbox.write("notes/during-check", outage);
        shop.stock(1);
        let report = shop.run();
        let evidence = report["impediments"][0]["evidence"].as_str().unwrap();
        assert!(
            evidence.contains("no database") && !evidence.contains("app@1.0.0"),
            "{evidence}"
        );
        assert!(evidence.contains("scrumline sprint log --sprint one --job "));

        shop.shell("rm notes/during-check");
        if needs_ruling {
            shop.sandbox
                .json(&["sprint", "rule", "APP-1", "--note", "It is back"]);
        }
        assert_eq!(numbers(&shop.run()["merged"]), [1], "{condition}");
    }
}

fn only_the_story_that_the_remote_refuses_waits() {
    let developer = format!(
        "echo $KEY > $KEY.txt; [ $KEY-$RUN = APP-1-1 ] && echo big > big.txt || rm -f big.txt; {}",
        together(3)
    );
    let shop = Shop::new(&developer, APPROVES);
    let hook = "#!/bin/sh\n! git log --name-only $2..$3 | grep -q big.txt || { echo big.txt is too large; exit 1; }\n";
    shop.program("origin.git/hooks/update", hook);
    shop.stock(3);
    let report = shop.run();
    assert_eq!(
        (numbers(&report["merged"]), numbers(&report["spillover"])),
        (vec![2, 3], vec![1])
    );

    shop.sandbox
        .json(&["sprint", "rule", "APP-1", "--note", "Do without it"]);
    assert_eq!(numbers(&shop.run()["merged"]), [1]);
    assert!(
        shop.note("developer-APP-1-2")
            .contains("big.txt is too large")
    );
}

#[test]
fn a_refused_branch_keeps_no_other_story_from_its_pull_request() {
    let shop = Shop::new(&format!("echo $KEY > $KEY.txt; {}", together(3)), APPROVES);
    shop.shell(
        "cd person; git commit -q --allow-empty -m Older; git push -q origin HEAD:scrumline/APP-1",
    );
    shop.configure("repositories.app.pull_request = ['true']");
    shop.stock(3);
    let report = shop.run();
    assert_eq!(
        report["pull_requests"],
        serde_json::json!(["APP-2", "APP-3"])
    );
    assert!(
        report["alarms"][0]
            .as_str()
            .unwrap()
            .contains("an older scrumline/APP-1")
    );
}

fn the_reason_for_a_rejection_reaches_the_item_and_the_next_developer() {
    let shop = Shop::new("echo $RUN >> AGENTS.md; done_", APPROVES);
    shop.stock_unscoped(1);
    shop.run();
    shop.as_approver(&["reject", "1", "--note", "Leave the rules alone"]);
    let comments = shop.sandbox.json(&["show", "APP-1"])["comments"].to_string();
    assert!(comments.contains("Leave the rules alone"));
    shop.run();
    for number in 0..9 {
        shop.sandbox
            .json(&["comment", "APP-1", &format!("Later remark {number}")]);
    }
    shop.sandbox.json(&["edit", "APP-1", "--unflag"]);
    shop.commit("again", 600, &[(1, "scope = ['**']")]);
    shop.run();
    assert!(
        shop.note("developer-APP-1-2")
            .contains("Leave the rules alone")
    );
}
