//! Checks, conflicts, people who push meanwhile, and protected branches.

use std::collections::BTreeSet;

use super::shop::{APPROVES, Shop, WRITES_ITS_FILE, numbers};
use crate::served::eventually;

crate::both_ways::both_ways!(
    a_failure_or_a_conflict_goes_back_with_its_output,
    the_check_runs_during_the_review_and_once_for_each_tree,
    a_person_may_push_meanwhile_and_keeps_their_uncommitted_work,
    a_protected_branch_takes_a_pull_request,
    a_pull_request_that_ends_unmerged_takes_its_story_out_of_the_sprint,
    a_red_branch_is_blamed_on_no_story_and_work_goes_on_once_it_is_mended,
    a_ruling_has_one_story_mend_a_red_branch_for_all,
    a_story_may_close_without_code,
    a_change_is_judged_again_when_its_file_has_moved,
    a_commit_that_was_taken_off_the_branch_does_not_come_back,
);

fn a_failure_or_a_conflict_goes_back_with_its_output() {
    let developer = "case $KEY-$RUN in
        APP-1-1) echo BROKEN > a.txt ;;
        APP-1-2) echo mended > a.txt ;;
        APP-[23]-1) echo $KEY > shared.txt ;;
        APP-[23]-2) ;;
        APP-[23]-3) grep '^APP' shared.txt > both; mv both shared.txt ;;
        *) echo $KEY > $KEY.txt ;;
    esac; done_";
    let shop = Shop::new(developer, APPROVES);
    shop.stock(5);
    assert_eq!(numbers(&shop.run()["merged"]), [1, 2, 3, 4, 5]);
    assert!(shop.note("developer-APP-1-2").contains("a.txt:BROKEN"));
    let last = shop.note("developer-APP-2-3") + &shop.note("developer-APP-3-3");
    assert!(
        last.contains("CONFLICT") && last.contains("left conflict markers in shared.txt"),
        "{last}"
    );
    assert_eq!(
        shop.shell("git -C origin.git show main:shared.txt | sort | xargs"),
        "APP-2 APP-3"
    );
}

fn the_check_runs_during_the_review_and_once_for_each_tree() {
    // The second round changes nothing, so its tree has been checked already.
    let reviewer =
        "until_noted passed; [ $RUN = 1 ] && scrumline review --request-changes || approve";
    let shop = Shop::new(WRITES_ITS_FILE, reviewer);
    shop.stock(1);
    assert_eq!(numbers(&shop.run()["merged"]), [1]);
    assert_eq!(shop.note("checked").lines().count(), 1);
}

fn a_person_may_push_meanwhile_and_keeps_their_uncommitted_work() {
    let shop = Shop::new(WRITES_ITS_FILE, APPROVES);
    shop.sandbox.write(
        "notes/during-check",
        "while [ ! -e \"$NOTES/pushed\" ]; do sleep 0.05; done",
    );
    shop.stock(1);
    let mut runner = shop.start(&["sprint", "run", "--once"]);
    eventually("the check started", || !shop.note("checked").is_empty());
    shop.shell("cd person; echo mine > mine.txt; git add .; git commit -qm Mine; git push -q; echo draft > shared.txt; touch ../notes/pushed");
    assert!(runner.0.wait().unwrap().success());
    shop.assert_sound();
    assert_eq!(
        shop.on_main(),
        ["AGENTS.md", "APP-1.txt", "mine.txt", "shared.txt"]
    );
    assert_eq!(
        shop.note("checked").lines().collect::<BTreeSet<_>>().len(),
        2
    );
    assert_eq!(shop.shell("cat person/shared.txt"), "draft");
}

fn a_protected_branch_takes_a_pull_request() {
    let shop = Shop::new(WRITES_ITS_FILE, APPROVES);
    shop.program(
        "origin.git/hooks/update",
        "#!/bin/sh\n[ $1 != refs/heads/main ] || [ -e open ] || { echo protected; exit 1; }\n",
    );
    shop.stock(2);
    let refused = shop.run();
    assert_eq!(
        (numbers(&refused["approved"]), numbers(&refused["merged"])),
        (vec![1, 2], vec![])
    );
    assert!(
        refused["alarms"][0]
            .as_str()
            .unwrap()
            .contains("set pull_request")
            && refused["alarms"][1].is_null()
    );

    shop.program("open", "#!/bin/sh\necho \"$1 $2\" >> notes/requests\n");
    shop.configure("repositories.app.pull_request = ['./open', '{branch}', '{title}']");
    shop.commit("two", 600, &[(1, "")]);
    assert_eq!(numbers(&shop.run()["spillover"]), [1, 2]);
    assert_eq!(
        shop.shell("sort notes/requests"),
        "scrumline/APP-1 APP-1 Story 1\nscrumline/APP-2 APP-2 Story 2"
    );

    shop.shell("touch origin.git/open; cd person; git fetch -q; git merge -q --no-ff origin/scrumline/APP-1");
    shop.shell("cd person; git merge -q --squash origin/scrumline/APP-2; git commit -qm Squashed; echo later > APP-2.txt; git commit -qam Later; git push -q");
    let finish = ["edit", "APP-2", "--state", "done", "--assignee", "me"];
    assert_eq!(shop.sandbox.failure(&finish[..4]), (3, "unmerged".into()));
    shop.sandbox.json(&finish);
    assert_eq!(
        numbers(&shop.sandbox.json(&["sprint", "run", "--once"])["sprints"][0]["merged"]),
        [1, 2]
    );
    assert_eq!(shop.note("requests").lines().count(), 2);
}

fn a_pull_request_that_ends_unmerged_takes_its_story_out_of_the_sprint() {
    let shop = Shop::new(WRITES_ITS_FILE, APPROVES);
    shop.configure(
        "repositories.app.pull_request = ['sh', '-c', 'echo $SCRUMLINE_ITEM >> notes/requests']",
    );
    shop.stock(4);
    shop.hear_of_request("scrumline/APP-4", "closed", "2020-01-01T00:00:00Z");
    assert_eq!(shop.run()["pull_requests"].as_array().unwrap().len(), 4);

    shop.hear_of_request(
        "scrumline/APP-1",
        "closed",
        &jiff::Timestamp::now().to_string(),
    );
    shop.shell("cd person; git fetch -q; git merge -q --squash origin/scrumline/APP-3; git commit -qm Squashed");
    shop.shell("cd person; git push -q origin main :scrumline/APP-2 :scrumline/APP-3");
    let report = shop.run();
    assert_eq!(
        (numbers(&report["merged"]), numbers(&report["spillover"])),
        (vec![3], vec![4])
    );
    assert!(
        ["APP-1", "APP-2"]
            .iter()
            .all(|key| shop.sandbox.json(&["show", key])["flagged"] == true)
    );

    shop.sandbox.json(&["edit", "APP-2", "--unflag"]);
    shop.commit("again", 600, &[(2, "")]);
    assert_eq!(numbers(&shop.run()["spillover"]), [2, 4]);
    assert_eq!(shop.note("requests").matches("APP-2").count(), 2);
}

/// With that many stories, and a branch that fails the check.
fn red_shop(developer: &str, stories: u32) -> Shop {
    let shop = Shop::new(developer, APPROVES);
    shop.shell("cd person; echo BROKEN > shared.txt; git commit -qam Break; git push -q");
    shop.stock(stories);
    shop
}

fn a_red_branch_is_blamed_on_no_story_and_work_goes_on_once_it_is_mended() {
    let shop = red_shop(WRITES_ITS_FILE, 2);
    let report = shop.run();
    assert_eq!(
        (
            numbers(&report["spillover"]),
            report["alarms"].as_array().unwrap().len()
        ),
        (vec![1, 2], 1)
    );
    assert!(
        report["impediments"][0]["evidence"]
            .as_str()
            .unwrap()
            .contains("shared.txt:BROKEN")
    );
    assert_eq!(numbers(&shop.run()["spillover"]), [1, 2]);

    shop.shell("cd person; echo mended > shared.txt; git commit -qam Mend; git push -q");
    assert_eq!(numbers(&shop.run()["merged"]), [1, 2]);
    assert_eq!(shop.note("runs").matches("developer").count(), 2);
}

fn a_ruling_has_one_story_mend_a_red_branch_for_all() {
    let shop = red_shop(
        &format!("[ $RUN = 1 ] || echo mended > shared.txt; {WRITES_ITS_FILE}"),
        2,
    );
    shop.run();
    shop.sandbox
        .json(&["sprint", "rule", "APP-2", "--note", "Mend it"]);
    assert_eq!(numbers(&shop.run()["merged"]), [1, 2]);
    assert!(
        shop.note("developer-APP-2-2").contains("shared.txt:BROKEN")
            && shop.note("developer-APP-1-2").is_empty()
    );
}

fn a_story_may_close_without_code() {
    let shop = Shop::new(
        "scrumline report --status done --summary 'It was a cache'",
        APPROVES,
    );
    shop.add(1);
    shop.commit("one", 600, &[(1, "done_when = 'closed'")]);
    assert_eq!(numbers(&shop.run()["merged"]), [1]);
    assert!(
        shop.note("reviewer-APP-1-1").contains("It was a cache") && shop.note("checked").is_empty()
    );
}

/// Runs one story, with a person's push during the first run of one role.
fn run_with_a_push_during(role: &str, work: &str, push: &str) -> (Shop, serde_json::Value) {
    let wait = format!("if [ $SCRUMLINE_ROLE = {role} ]; then until_noted pushed; fi");
    let shop = Shop::new(
        &format!("{wait}; [ $RUN != 1 ] || {work}; done_"),
        &format!("{wait}; approve"),
    );
    shop.shell("git -C origin.git config receive.denyNonFastForwards false");
    shop.shell("cd person; seq 50 > long.txt; git add .; git commit -qm Long; git push -q");
    shop.stock(1);
    let mut runner = shop.start(&["sprint", "run", "--once"]);
    eventually("the agent started", || shop.note("runs").contains(role));
    shop.shell(&format!("cd person; {push}; touch ../notes/pushed"));
    assert!(runner.0.wait().unwrap().success());
    shop.assert_sound();
    let report = shop.sandbox.json(&["sprint", "report", "one"]);
    (shop, report)
}

fn a_change_is_judged_again_when_its_file_has_moved() {
    let push = "git mv long.txt billing.txt; git commit -qm Move; git push -q";
    let (shop, report) = run_with_a_push_during("reviewer", "echo 51 >> long.txt", push);
    assert_eq!(report["approvals"][0]["key"], "APP-1", "{report}");
    assert_eq!(
        shop.shell("git -C origin.git show main:billing.txt | tail -1"),
        "50"
    );
}

fn a_commit_that_was_taken_off_the_branch_does_not_come_back() {
    for role in ["developer", "reviewer"] {
        let (shop, _) = run_with_a_push_during(
            role,
            "echo new > new.txt",
            "git push -qf origin HEAD~1:main",
        );
        assert_eq!(
            shop.on_main(),
            ["AGENTS.md", "new.txt", "shared.txt"],
            "{role}"
        );
        assert!(
            !shop
                .shell("git -C origin.git log --format=%s main")
                .contains("Long"),
            "{role}"
        );
    }
}
