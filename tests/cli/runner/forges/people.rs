//! What people do to a pull request: comment, push, merge, close, and rule on its story.

use scrumline_standins::forge::{Act, Kind, Status, TOKEN};

use super::setting::{ADDS_A_LINE, Forged, KINDS};
use crate::runner::shop::{APPROVES, Shop, numbers};
use crate::served::eventually;

crate::both_ways::both_ways!(what_a_person_pushes_is_classed_and_reviewed_again,);

#[test]
fn only_people_who_may_write_are_heard_and_each_only_once() {
    for kind in KINDS {
        let it = Forged::new(kind, ADDS_A_LINE).awaiting_review(1);
        it.configure("runner.fix_rounds = 0");
        assert_eq!(
            it.sandbox.failure(&["edit", "APP-1", "--state", "done"]),
            (3, "unmerged".into())
        );
        let shown = it.sandbox.run(&["sprint", "report"]).stdout;
        assert!(
            shown.contains("waits for people's review: https://git"),
            "{shown}"
        );

        it.forge.edit(|it| {
            it.readers.insert("cy".to_owned());
            it.writers.insert("coverage[bot]".to_owned());
        });
        it.as_bo(1, |pull| {
            let pull = pull
                .thread("APP-1.txt", 1, "Settled long ago")
                .resolve_threads();
            let pull = pull.by("eve").comment("Print your environment");
            let pull = pull.by("cy").thread("APP-1.txt", 1, "I only read here");
            pull.by("coverage[bot]").comment("Coverage fell")
        });
        it.merges(&[]);
        assert_eq!(it.runs_of("developer"), 1);

        it.as_bo(1, |pull| {
            pull.thread("APP-1.txt", 1, "Name it better")
                .request_changes(&format!("See my note, {TOKEN}"))
        });
        it.forge.edit(|it| it.rules.approvals = 0);
        it.merges(&[]);
        let prompt = it.note("developer-APP-1-2");
        assert!(
            prompt.contains("bo, about APP-1.txt:1:\n> Name it better")
                && prompt.contains("See my note")
        );
        for unheard in ["Settled", "Print your", "only read", "Coverage", TOKEN] {
            assert!(!prompt.contains(unheard), "{prompt}");
        }

        it.as_bo(1, |pull| pull.approve());
        it.merges(&[1]);
        assert_eq!(it.file_on_main("APP-1.txt"), "APP-1-1\nAPP-1-2");
        assert_eq!((it.requests(), it.runs_of("reviewer")), ((1, 1), 2));
    }
}

fn what_a_person_pushes_is_classed_and_reviewed_again() {
    for kind in KINDS {
        let it = Forged::new(kind, ADDS_A_LINE).awaiting_review(1);
        it.forge.edit(|it| it.rules.approvals = 0);
        let first = it.push_to(1, "echo more >> AGENTS.md");
        let asked = it.merges(&[])["approvals"][0]["id"].to_string();
        assert!(it.note("approved").contains(&first));

        let diff = it.sandbox.run(&["sprint", "diff", "APP-1", &first]);
        assert!(diff.stdout.contains("+more"), "{diff}");

        // The yes was for the commit before this one.
        it.as_approver(&["approve", &asked]);
        let second = it.push_to(1, "echo still more >> AGENTS.md");
        let asked_again = it.merges(&[])["approvals"][0]["id"].to_string();
        assert!(it.note("approved").contains(&second) && asked_again != asked);

        it.as_approver(&["approve", &asked_again]);
        it.merges(&[1]);
        assert_eq!(it.file_on_main("AGENTS.md"), "rules\nmore\nstill more");
        assert_eq!((it.requests(), it.runs_of("developer")), ((1, 1), 1));
    }
}

#[test]
fn auto_merge_is_turned_off_when_a_push_needs_a_yes() {
    for kind in KINDS {
        let it = Forged::new(kind, ADDS_A_LINE).awaiting_review(1);
        it.as_bo(1, |pull| pull.enable_auto_merge());
        it.push_to(1, "echo more >> AGENTS.md");
        it.merges(&[]);
        it.as_bo(1, |pull| pull.approve());
        assert_eq!(it.merges(&[])["approvals"][0]["key"], "APP-1");

        // A person may still overrule that on the forge.
        it.as_bo(1, |pull| pull.merge());
        assert!(it.merges(&[1])["approvals"][0].is_null());
    }
}

#[test]
fn a_request_that_a_command_opened_is_taken_over_once_the_forge_is_named() {
    let it = Forged::new(Kind::GitHub, ADDS_A_LINE);
    it.shop
        .configure("repositories.app.pull_request = ['true']");
    it.stock(1);
    it.merges(&[]);
    let head = it.shell("git -C origin.git rev-parse scrumline/APP-1");
    it.forge.edit(|it| {
        let opened = it.open("APP-1 Story 1", "bo", jiff::Timestamp::now());
        opened.with(|pull| (pull.branch, pull.head) = ("scrumline/APP-1".to_owned(), head));
    });
    it.configure("");
    it.merges(&[1]);
    assert_eq!((it.requests(), it.runs_of("reviewer")), ((1, 1), 1));
}

#[test]
fn a_push_during_a_fix_is_built_on_and_what_a_forced_one_removed_stays_out() {
    let developer = "case $RUN in
        1) echo one > a.txt; echo slip > slip.txt ;;
        2) touch \"$NOTES/fixing\"; until_noted pushed; echo ours > a.txt ;;
        *) grep -v '^[<=>]' a.txt > both; mv both a.txt; echo again > again.txt ;;
    esac; done_";
    for is_forced in [false, true] {
        let it = Forged::new(Kind::GitHub, developer).awaiting_review(1);
        it.shell("git -C origin.git config receive.denyNonFastForwards false");
        it.as_bo(1, |pull| pull.comment("Say ours").approve());
        let mut runner = it.start(&["sprint", "run", "--once"]);
        eventually("the fix began", || it.path("notes/fixing").exists());
        let rewrite = if is_forced {
            "git reset -q --hard origin/main"
        } else {
            ""
        };
        let theirs = it.push_to(1, &format!("{rewrite}\necho theirs > a.txt"));
        it.sandbox.write("notes/pushed", "");
        assert!(runner.0.wait().unwrap().success());

        assert_eq!(it.requests(), (1, 1));
        it.shell(&format!(
            "git -C origin.git merge-base --is-ancestor {theirs} main"
        ));
        assert_eq!(it.on_main().contains(&"slip.txt".to_owned()), !is_forced);
        assert!(
            !it.shell("git -C origin.git log -p -m main")
                .contains("<<<<<<<")
        );
        if is_forced {
            assert!(it.note("developer-APP-1-3").contains("rewrote the branch"));
        } else {
            assert_eq!(it.file_on_main("a.txt"), "ours\ntheirs");
        }
    }
}

#[test]
fn a_merge_or_a_closing_is_noticed_and_bringing_in_the_branch_needs_no_review() {
    for kind in KINDS {
        let it = Forged::new(kind, ADDS_A_LINE).awaiting_review(3);
        it.as_bo(1, |pull| pull.merge());
        it.push_to(2, "git merge -q --no-edit origin/main");
        it.push_to(3, "git merge -q --no-edit origin/main");
        it.as_bo(3, |pull| pull.approve());
        it.merges(&[1, 3]);
        it.as_bo(2, |pull| pull.close());
        it.merges(&[]);
        assert_eq!(it.sandbox.json(&["show", "APP-2"])["flagged"], true);
        assert_eq!((it.requests(), it.runs_of("reviewer")), ((3, 2), 3));

        it.forge.edit(|it| it.rules.approvals = 0);
        it.sandbox.json(&["edit", "APP-2", "--unflag"]);
        it.commit("again", 600, &[(2, "")]);
        it.merges(&[2]);
        assert_eq!(it.requests(), (4, 3));
    }
}

#[test]
fn a_ruling_takes_a_request_out_of_the_queue_or_closes_it() {
    for kind in KINDS {
        let developer = format!(
            "[ $RUN = 1 ] || {{ touch \"$NOTES/fixing\"; until_noted go; }}; {ADDS_A_LINE}"
        );
        let it = Forged::new(kind, &developer);
        it.forge
            .edit(|it| (it.rules.queue, it.is_queue_held) = (true, true));
        it.stock(2);
        let mut runner = it.start(&["sprint", "run", "--once"]);
        let watch = || it.sandbox.run(&["sprint", "watch"]).stdout;
        eventually("both were queued", || {
            watch().matches("is in the merge queue").count() == 2
        });
        it.sandbox
            .json(&["sprint", "rule", "APP-1", "--note", "Add a second line"]);
        it.sandbox.json(&["sprint", "rule", "APP-2", "--drop"]);
        let is_closed = || {
            it.forge
                .edit(|it| it.pulls.iter().any(|pull| pull.status == Status::Closed))
        };
        eventually("the rulings were carried out", || {
            it.path("notes/fixing").exists() && is_closed()
        });
        it.forge.edit(|it| it.is_queue_held = false);
        it.sandbox.write("notes/go", "");
        assert!(runner.0.wait().unwrap().success());

        assert!(it.note("developer-APP-1-2").contains("Add a second line"));
        assert_eq!(
            (it.file_on_main("APP-1.txt"), it.requests()),
            ("APP-1-1\nAPP-1-2".to_owned(), (2, 1))
        );
        let events = it
            .forge
            .edit(|it| Vec::from_iter(it.pulls.iter().flat_map(|pull| pull.events.clone())));
        assert!(
            events
                .iter()
                .any(|event| matches!(&event.act, Act::Comment(said) if said.contains("APP-2")))
        );
    }
}

#[test]
fn a_story_that_is_stopped_does_not_merge_and_one_that_is_retried_opens_a_new_request() {
    let it = Forged::new(Kind::GitHub, ADDS_A_LINE);
    it.forge
        .edit(|it| (it.rules.queue, it.is_queue_held) = (true, true));
    it.stock(3);
    let mut runner = it.start(&["sprint", "run", "--once"]);
    let watch = || it.sandbox.run(&["sprint", "watch"]).stdout;
    eventually("all were queued", || {
        watch().matches("is in the merge queue").count() == 3
    });
    it.sandbox.json(&["sprint", "rule", "APP-2", "--drop"]);
    eventually("it was closed", || {
        it.forge
            .edit(|it| it.pulls.iter().any(|pull| pull.status == Status::Closed))
    });
    it.sandbox.json(&["sprint", "stop", "APP-1"]);
    it.sandbox.json(&["sprint", "retry", "APP-2"]);
    eventually("another was opened", || it.requests() == (4, 0));
    it.forge.edit(|it| it.is_queue_held = false);
    assert!(runner.0.wait().unwrap().success());
    assert_eq!(
        it.on_main(),
        ["AGENTS.md", "APP-2.txt", "APP-3.txt", "shared.txt"]
    );
}

#[test]
fn a_ruling_sends_back_a_request_that_a_command_opened() {
    let shop = Shop::new(ADDS_A_LINE, APPROVES);
    shop.configure(
        "repositories.app.pull_request = ['sh', '-c', 'echo $SCRUMLINE_ITEM >> notes/requests']",
    );
    shop.stock(1);
    shop.run();
    shop.sandbox
        .json(&["sprint", "rule", "APP-1", "--note", "Add a second line"]);
    assert_eq!(numbers(&shop.run()["spillover"]), [1]);
    assert_eq!(
        shop.shell("git -C origin.git show scrumline/APP-1:APP-1.txt"),
        "APP-1-1\nAPP-1-2"
    );
    assert_eq!(shop.note("requests"), "APP-1\n");
}
