//! A sprint that 0.2.0's runner was killed in. Its box lasts until 2099, so it is still running.
//!
//! APP-1 is merged, APP-2 waits for a yes, APP-3 is in review, APP-4 is being built, and APP-5 is not begun. A comment and a
//! move of a Jira issue wait for a yes too. The bundles hold the remote and the runner's clone, and `id` names that runner.

use std::fs;
use std::path::PathBuf;

use crate::runner::shop::{APPROVES, Shop, WRITES_ITS_FILE, numbers};

scrumline_standins::on_both_databases!(a_half_done_sprint_is_finished_from_its_export);

const CLONE: &str = ".scrumline/runner/blue/repositories/app/clone.git";

fn kept(file: &str) -> PathBuf {
    super::folder().join("0.2.0/half_done").join(file)
}

/// With the repositories as they were left, and a store that has none of it yet.
fn shop(postgres: Option<&str>) -> Shop {
    let shop = Shop::bare(postgres, WRITES_ITS_FILE, APPROVES);
    shop.configure(&shop.made_up_address());
    for (repository, bundle) in [("origin.git", "origin.bundle"), (CLONE, "clone.bundle")] {
        shop.shell(&format!(
            "git init -q --bare -b main {repository}; git -C {repository} fetch -q '{}' 'refs/*:refs/*'",
            kept(bundle).display()
        ));
    }
    fs::copy(kept("id"), shop.path(".scrumline/runner/blue/id")).unwrap();
    shop
}

#[test]
fn a_half_done_sprint_is_shown_and_finished() {
    let shop = shop(None);
    fs::copy(kept("scrumline.db"), shop.path(".scrumline/scrumline.db")).unwrap();
    assert_shown(&shop);
    assert_finishes(&shop);
}

fn a_half_done_sprint_is_finished_from_its_export(postgres: Option<&str>) {
    let shop = shop(postgres);
    shop.sandbox
        .json(&["import", kept("export.jsonl").to_str().unwrap()]);
    assert_finishes(&shop);
}

fn assert_shown(shop: &Shop) {
    let report = shop.sandbox.run(&["sprint", "report", "one"]).stdout;
    for line in [
        "Merged\n• APP-1 Story 1",
        "APP-2 Story 2: waits for a person's approval",
        "APP-3 Story 3: not reviewed yet",
        "APP-4 Story 4: being built",
        "APP-5 Story 5: not begun",
    ] {
        assert!(report.contains(line), "{line}: {report}");
    }
    let token = shop.sandbox.token("ana", "write");
    let server = shop.sandbox.serve();
    for (path, expected) in [
        ("/", "APP-2"),
        ("/sprint", "Story 4"),
        ("/runs/one", "Story 1"),
        ("/items/APP-3", "Not reviewed yet"),
        ("/approvals/1", "AGENTS.md"),
        ("/approvals/2", "Any news?"),
        ("/approvals/3", "Jira"),
    ] {
        let page = server.page(&token, path);
        assert!(page.contains(expected), "{path}: {page}");
    }
}

fn assert_finishes(shop: &Shop) {
    let merged_before = shop.shell("git -C origin.git rev-parse main");
    shop.as_approver(&["approve", "1"]);
    let report = shop.sandbox.json(&["sprint", "run", "--once"])["sprints"][0].take();
    assert_eq!(numbers(&report["merged"]), [1, 2, 3, 4, 5], "{report}");
    shop.shell(&format!(
        "git -C origin.git merge-base --is-ancestor {merged_before} main"
    ));
    assert_eq!(
        shop.shell("git -C origin.git show main:AGENTS.md"),
        "more rules"
    );
    // Nothing that was built is built again, and the fourth goes on from its commit.
    assert_eq!(
        shop.shell("grep developer notes/runs | sort"),
        "developer APP-4\ndeveloper APP-5"
    );
    assert!(shop.on_main().contains(&"begun.txt".to_owned()));
    let waiting = shop.sandbox.json(&["approvals", "--project", "PAY"]);
    assert_eq!(waiting["proposals"].as_array().unwrap().len(), 2);
}
