//! A server that leaves some fields empty, or heeds fewer filters, gives the same mirror.

use scrumline_core::{Code, FullItem};
use scrumline_source::{Extent, Reader};
use scrumline_standins::linear::{AUTOMATION, Fault, Workspace};

use crate::mirror::{Bench, REPORT, hour, key};

fn team() -> Workspace {
    let mut workspace = Workspace::new("ENG");
    workspace.add_team("OPS");
    let shop = workspace.project("Shop", None);
    let till = workspace.project("Till", None);
    let pilot = workspace.milestone(&shop, "Pilot", None);
    for _ in 0..30 {
        workspace.add("Work", hour(0));
    }
    let mut issue = workspace.issue("ENG-1");
    issue
        .at(hour(1))
        .milestone(&pilot)
        .labels(&["web"])
        .assignee("bo");
    issue
        .at(hour(2))
        .by("bo")
        .state("In Progress")
        .comment("Begun");
    let mut issue = workspace.issue("ENG-2");
    issue
        .at(hour(1))
        .project(&till)
        .assignee("ana")
        .blocked_by("ENG-1");
    workspace
}

fn a_day_later(workspace: &mut Workspace) {
    let mut issue = workspace.issue("ENG-1");
    issue.at(hour(24)).comment("Half done").relates_to("ENG-3");
    workspace.issue("ENG-4").at(hour(24)).labels(&["api"]);
    workspace.issue("ENG-5").at(hour(24)).move_to("OPS");
}

/// Only the workspace's list gives the display name of an author. Their id says who they are.
fn by_ids(bench: &Bench, number: u32) -> FullItem {
    let mut issue = bench.full_item(number).clone();
    let actors = issue.history.events.iter_mut().map(|it| &mut it.actor);
    let authors = issue.comments.iter_mut().map(|it| &mut it.author);
    for actor in actors.chain(authors) {
        actor.other_accounts = Box::default();
    }
    issue
}

#[test]
fn what_one_list_lacks_is_taken_from_another() {
    let thinnings: [fn(&mut Workspace); 7] = [
        |it| it.empty.extend(["Issue.comments", "Comment.updatedAt"]),
        |it| it.empty.extend(["Issue.relations"]),
        |it| it.empty.extend(["Comment.issue"]),
        |it| it.empty.extend(["Query.projects"]),
        |it| it.empty.extend(["Query.issueLabels"]),
        |it| it.empty.extend(["Query.users"]),
        |it| it.filters_by_id = false,
    ];
    let mut full = Bench::synced(team());
    full.linear.edit(a_day_later);
    full.sync();
    for (number, thin_out) in thinnings.into_iter().enumerate() {
        let mut workspace = team();
        thin_out(&mut workspace);
        let mut thin = Bench::synced(workspace);
        thin.linear.edit(a_day_later);
        let read = thin.try_sync(REPORT).unwrap();
        assert!(!read.contains(&"OPS-1".to_owned()), "{number}");
        thin.assert_settled();
        thin.reader()
            .reread(&key("APP-1"), &mut thin.replica)
            .unwrap();
        assert_eq!(thin.keys(), full.keys(), "{number}");
        for issue in 1..=4 {
            assert_eq!(by_ids(&thin, issue), by_ids(&full, issue), "{number}");
        }
        let releases = |bench: &Bench| bench.replica.survey.clone().unwrap().releases;
        assert_eq!(releases(&thin), releases(&full), "{number}");
        assert_eq!(thin.replica.ending.shortfalls, [], "{number}");
    }
}

#[test]
fn a_list_or_a_filter_that_is_refused_is_done_without() {
    let mut bench = Bench::new(team());
    for operation in ["Labels", "Issues", "WatchedIssues", "Trial"] {
        bench
            .linear
            .fail(operation, usize::MAX, Fault::Error("INVALID_INPUT"));
    }
    assert_eq!(bench.sync().len(), 30);
    assert_eq!(bench.item(1).labels, ["web"]);
    bench.assert_settled();
}

#[test]
fn labels_that_nothing_names_are_told_of() {
    let mut bench = Bench::synced(team());
    bench
        .linear
        .edit(|it| it.empty.extend(["Query.issueLabels", "Issue.labels"]));
    bench.try_sync(Extent::Whole).unwrap();
    assert_eq!(bench.item(1).labels, ["web"]);
    assert_eq!(bench.replica.ending.shortfalls.len(), 1);
}

#[test]
fn people_with_blank_names_stay_apart_and_an_unknown_author_is_an_outsider() {
    let mut workspace = team();
    workspace.empty.extend(["User.displayName", "User.email"]);
    workspace.set("ENG-2", "creatorId", None::<String>);
    workspace
        .issue("ENG-1")
        .at(hour(3))
        .by(AUTOMATION)
        .comment("Passed on");
    let bench = Bench::synced(workspace);
    let [bo, ana] = [1, 2].map(|number| bench.item(number).assignee.clone().unwrap());
    assert!(!bo.is_same_person(&ana));
    assert!(!bench.history(1).is_by_an_outsider() && bench.history(2).is_by_an_outsider());
    let comments = bench.full_item(1).comments.iter();
    assert!(comments.map(|it| it.author.is_outsider).eq([false, true]));
}

#[test]
fn lists_that_are_all_empty_do_not_show_an_issue_to_be_gone() {
    let mut bench = Bench::synced(team());
    bench.linear.edit(|it| it.empty.insert("Query.issues"));
    assert!(
        bench
            .reader()
            .reread(&key("APP-1"), &mut bench.replica)
            .is_err()
    );
    assert_eq!(bench.keys().len(), 30);
}

#[test]
fn cycles_that_are_suddenly_not_listed_are_an_error() {
    let mut workspace = team();
    workspace.cycle("One", hour(0), hour(300));
    let mut bench = Bench::synced(workspace);
    bench.linear.edit(|it| it.empty.insert("Query.cycles"));
    assert_eq!(bench.try_sync(REPORT).unwrap_err().code, Code::SourceEmpty);
}

#[test]
fn open_work_in_a_cycle_that_is_not_listed_is_told_of() {
    let mut workspace = team();
    let cycle = workspace.cycle("One", hour(0), hour(300));
    workspace.issue("ENG-1").cycle(&cycle);
    workspace.empty.insert("Query.cycles");
    let shortfalls = Bench::synced(workspace).replica.ending.shortfalls;
    assert!(shortfalls[0].note.contains("which cycle"), "{shortfalls:?}");
}
