//! What other teams' work leaves in an issue's past.

use scrumline_core::waiting::Wait;
use scrumline_standins::linear::Workspace;

use crate::mirror::{Bench, REPORT, hour};

#[test]
fn a_blocker_held_until_it_was_finished() {
    let mut workspace = Workspace::new("ENG");
    workspace.add_team("OPS");
    workspace.add_to("OPS", "Theirs", hour(0));
    workspace
        .add("Ours", hour(0))
        .at(hour(1))
        .blocked_by("OPS-1");
    let mut bench = Bench::synced(workspace);
    let waits = |bench: &Bench| {
        [2, 6, 8, 10].map(|hours| {
            let then = bench.history(1).item_at(hour(hours)).unwrap();
            Wait::through(&then.links[0], None).is_some()
        })
    };
    bench
        .linear
        .edit(|it| _ = it.issue("OPS-1").at(hour(9)).state("Done"));
    bench.try_sync(REPORT).unwrap();
    assert_eq!(waits(&bench), [true, true, true, false]);
    assert_eq!(bench.history(1).last_activity(), hour(1));
    bench.assert_settled();

    bench.linear.edit(|it| {
        let mut issue = it.issue("ENG-1");
        for (hours, code) in [(5, "br"), (7, "bo"), (9, "br")] {
            issue.at(hour(hours)).log_relation_change(code, "OPS-1");
        }
        issue.at(hour(11)).estimate(1.0);
    });
    bench.sync();
    assert_eq!(waits(&bench), [true, false, true, false]);
}

#[test]
fn an_issue_that_moved_in_brings_only_its_progress() {
    let mut workspace = Workspace::new("ENG");
    workspace.add_team("OPS");
    let secret = workspace.project("Secret project", None);
    let shop = workspace.project("Shop", None);
    let mut issue = workspace.add_to("OPS", "Secret title", hour(0));
    issue.project(&secret).labels(&["Secret label"]);
    issue.at(hour(1)).state("Backlog");
    issue.at(hour(2)).state("In Progress").title("Secret again");
    issue
        .at(hour(3))
        .title("Clean")
        .project(&shop)
        .labels(&[])
        .move_to("ENG");
    issue.at(hour(4)).title("Cleaner");
    let bench = Bench::synced(workspace);
    let stored = format!("{:?}", bench.full_item(1));
    assert!(!stored.contains("Secret"), "{stored}");
    assert_eq!(bench.history(1).item_at(hour(3)).unwrap().title, "Clean");
    assert_eq!(bench.history(1).milestones().started, Some(hour(2)));
}
