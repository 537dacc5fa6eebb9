//! What the repository's own rules and checks ask of a pull request.

use scrumline_standins::forge::{Kind, Method, TOKEN};

use super::setting::{ADDS_A_LINE, Forged, KINDS};
use crate::runner::shop::{APPROVES, Shop, numbers};

crate::both_ways::both_ways!(stories_that_share_a_changelog_each_land_through_one_pull_request,);

/// Ends a developer's run only once that many have begun, so that all start from one commit.
fn together(count: usize) -> String {
    format!(
        "while [ $(grep -c developer \"$NOTES/runs\") -lt {count} ]; do sleep 0.05; done; done_"
    )
}

fn stories_that_share_a_changelog_each_land_through_one_pull_request() {
    for kind in KINDS {
        let developer = format!(
            "env > \"$NOTES/env\"; echo \"- $KEY\" >> CHANGELOG.md; {}",
            together(3)
        );
        let shop = Shop::new(&developer, APPROVES);
        shop.push("feat: keep a log", "echo '# Log' > CHANGELOG.md");
        let it = Forged::of(kind, shop);
        it.configure("repositories.app.merge = 'squash'");
        it.stock_unscoped(3);
        let report = it.merges(&[1, 2, 3]);

        assert_eq!(it.requests(), (3, 3));
        assert_eq!([it.runs_of("developer"), it.runs_of("reviewer")], [3, 3]);
        assert_eq!(it.file_on_main("CHANGELOG.md").matches("- APP-").count(), 3);
        let history = it.shell("git -C origin.git log --format=%s main");
        assert!(
            history.lines().count() == 5 && history.contains("docs: story 2 (APP-2)"),
            "{history}"
        );
        assert!(it.forge.edit(|it| it.pulls[0].body.contains("Brief ")));

        let link = &report["stories"][0]["pull_request"];
        let url = link["url"].as_str().unwrap();
        assert!(
            link["name"].as_str().unwrap().starts_with("acme/app")
                && url.starts_with("https://git")
        );
        let item = it.sandbox.json(&["show", "APP-1"]);
        assert!(
            item["state"] == "Done" && item["references"][0] == url,
            "{item}"
        );
        assert!(it.sandbox.run(&["sprint", "watch"]).stdout.contains(url));
        assert!(it.note("env").contains("SCRUMLINE_ITEM"));
        assert_eq!(
            it.shell(&format!("grep -rl {TOKEN} notes .scrumline || true")),
            ""
        );
        assert_eq!(it.in_clone("branch --list 'scrumline/*'"), "");
    }
}

#[test]
fn a_required_check_is_tried_again_before_its_log_goes_to_a_developer() {
    for kind in KINDS {
        let it = Forged::new(
            kind,
            "[ $KEY-$RUN = APP-1-1 ] && echo RED > $KEY.txt || echo fine > $KEY.txt; done_",
        );
        it.stock(1);
        let report = it.merges(&[1]);
        let prompt = it.note("developer-APP-1-2");
        assert!(
            prompt.contains("test failed.\nnot ok 1 - it is red"),
            "{prompt}"
        );
        assert!(!prompt.contains("Untidy") && report["flakes"][0].is_null());
        assert_eq!((it.requests(), it.runs_of("reviewer")), ((1, 1), 2));
        assert_eq!(
            it.forge.edit(|it| it.checks.len()),
            3,
            "it failed twice, and then passed"
        );
        assert_eq!(
            it.shell(&format!("grep -rl {TOKEN} notes .scrumline || true")),
            ""
        );

        it.sandbox.write("notes/flake", "");
        it.add(1);
        it.commit("two", 600, &[(2, "")]);
        let report = it.merges(&[2]);
        assert_eq!(
            [it.runs_of("developer APP-2"), it.runs_of("reviewer APP-2")],
            [1, 1]
        );
        assert!(
            report["flakes"][0]["error"]
                .as_str()
                .unwrap()
                .starts_with("test failed on acme/app")
        );
    }
}

#[test]
fn no_title_brief_or_commit_closes_an_issue() {
    let developer =
        "echo a > a.txt; git add .; git commit -qm Work -m 'Closes #7'; echo b > b.txt; done_";
    let it = Forged::new(Kind::GitHub, developer);
    it.sandbox.json(&["add", "Fix #5", "--points", "1"]);
    let backlog = it.backlog("one", 600, &[(1, "")]);
    it.sandbox
        .write("sprint.toml", backlog.replace("Brief 1", "It resolves #6"));
    it.sandbox.json(&["sprint", "commit", "sprint.toml"]);
    it.merges(&[1]);
    let pull = it.forge.edit(|it| it.pulls[0].clone());
    assert!(
        pull.title == "APP-1 Fix (#5)" && pull.body.contains("It resolves (#6)"),
        "{pull:?}"
    );
    let messages = it.shell("git -C origin.git log --format=%B main");
    assert!(!messages.contains(" #"), "{messages}");
}

#[test]
fn a_story_that_never_passes_there_asks_for_a_ruling() {
    let it = Forged::new(Kind::GitHub, "echo RED > $KEY.txt; done_");
    it.configure("runner.fix_rounds = 1");
    it.stock(1);
    let report = it.merges(&[]);
    assert!(
        report["impediments"][0]["evidence"]
            .as_str()
            .unwrap()
            .contains("it is red")
    );
    assert_eq!((it.requests(), it.runs_of("developer")), ((1, 0), 2));
}

#[test]
fn a_conflict_between_open_requests_is_mended_and_a_branch_is_kept_up_to_date() {
    for kind in KINDS {
        let developer = "case $KEY-$RUN in
            APP-3-1) echo three > three.txt ;;
            *-1) echo $KEY > shared.txt ;;
            *) grep '^APP' shared.txt > both; mv both shared.txt ;;
        esac; done_";
        let it = Forged::new(kind, developer).awaiting_review(3);
        it.forge.edit(|it| {
            it.rules.approvals = 0;
            it.rules.up_to_date = true;
            it.rules.methods = vec![Method::Squash];
        });
        it.merges(&[1, 2, 3]);
        assert_eq!(
            it.shell("git -C origin.git show main:shared.txt | sort | xargs"),
            "APP-1 APP-2"
        );
        assert_eq!((it.requests(), it.runs_of("developer")), ((3, 3), 4));
        assert!(
            (it.note("reviewer-APP-1-2") + &it.note("reviewer-APP-2-2"))
                .contains("only the resolution")
        );
    }
}

#[test]
fn a_queue_is_joined_again_after_a_flake_and_a_story_that_it_keeps_refusing_goes_back() {
    for kind in KINDS {
        let it = Forged::new(kind, ADDS_A_LINE).awaiting_review(1);
        it.sandbox.write("notes/flake", "");
        it.forge
            .edit(|it| (it.rules.approvals, it.rules.queue) = (0, true));
        it.merges(&[1]);
        assert!(!it.path("notes/flake").exists() && it.runs_of("developer") == 1);

        // Only what the queue makes of it fails.
        let it = Forged::new(kind, "echo $RUN > $KEY.txt; rm -f red.txt; done_").awaiting_review(1);
        it.shell("cd person; echo RED > red.txt; git add .; git commit -qm Red; git push -q origin HEAD:red");
        it.shell("git -C origin.git update-ref refs/heads/main red");
        it.forge
            .edit(|it| (it.rules.approvals, it.rules.queue) = (0, true));
        it.merges(&[1]);
        assert!(it.note("developer-APP-1-2").contains("failed checks"));
    }
}

#[test]
fn where_the_forge_requires_no_check_only_a_tree_that_passed_merges() {
    let developer = "[ $RUN = 1 ] && echo x > $KEY.txt || mv $KEY.txt other.txt; done_";
    let it = Forged::new(Kind::GitHub, developer);
    it.forge.edit(|it| it.rules.required_checks.clear());
    it.sandbox.write(
        "notes/during-check",
        "[ ! -e APP-1.txt -o ! -e APP-2.txt ] || { echo Error: not both; exit 1; }",
    );
    it.forge.edit(|it| it.rules.approvals = 1);
    it.add(2);
    for (name, story) in [("one", 1), ("two", 2)] {
        it.commit(name, 600, &[(story, "")]);
        it.merges(&[]);
    }
    it.forge.edit(|it| it.rules.approvals = 0);
    assert_eq!(numbers(&it.run()["merged"]), [1, 2]);
    assert!((it.note("developer-APP-1-2") + &it.note("developer-APP-2-2")).contains("not both"));
    let trees = it.shell("git -C origin.git log --first-parent --author=Forge --format=%T main");
    assert!(
        trees.lines().count() == 2 && trees.lines().all(|tree| it.note("passed").contains(tree))
    );
}

#[test]
fn the_pages_show_a_pull_request_and_a_change_that_is_sent_back_keeps_it() {
    let it = Forged::new(Kind::GitHub, ADDS_A_LINE).awaiting_review(1);
    let server = it.sandbox.serve();
    let token = it.sandbox.token("ana", "write");
    for path in [
        "/sprint",
        "/runs/one",
        "/items/APP-1",
        "/items/APP-1/change",
    ] {
        let page = server.page(&token, path);
        assert!(page.contains(">acme/app#1</a>"), "{path}");
        assert!(page.contains("Its pull request"), "{path}");
    }
    it.sandbox.json(&[
        "sprint",
        "send-back",
        "APP-1",
        "--line",
        "APP-1.txt:1",
        "Add a second line",
    ]);
    it.merges(&[]);
    it.as_bo(1, |pull| pull.approve());
    it.merges(&[1]);
    assert_eq!((it.requests(), it.runs_of("developer")), ((1, 1), 2));
}
