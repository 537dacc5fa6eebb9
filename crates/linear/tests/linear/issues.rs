//! What becomes of an issue's fields, relations, comments and history.

use jiff::SignedDuration;
use jiff::civil::date;
use scrumline_core::{ActorKind, Category, Change, Level, Points, Urgency};
use scrumline_source::Extent;
use scrumline_standins::linear::{AGENT, AUTOMATION, CUSTOMER, Fault, ME, Workspace};

use crate::mirror::{Bench, REPORT, hour, key};

fn minute(minutes: i64) -> jiff::Timestamp {
    hour(0) + SignedDuration::from_mins(minutes)
}

fn with_issues(count: usize) -> Workspace {
    let mut workspace = Workspace::new("ENG");
    for _ in 0..count {
        workspace.add("Work", hour(0));
    }
    workspace
}

#[test]
fn fields_are_read_under_our_own_key() {
    let mut workspace = Workspace::new("ENG");
    let mut issue = workspace.add("Refunds", hour(0));
    issue
        .description("In part")
        .priority("Urgent")
        .estimate(0.0)
        .assignee("bo");
    issue
        .labels(&["web", "Bug"])
        .due(date(2026, 12, 1))
        .rank(5.5);
    workspace
        .add("Again", hour(0))
        .state("Duplicate")
        .rank(-20.0);
    workspace.add("New", hour(0)).state("Triage").rank(100.0);
    let mut bench = Bench::synced(workspace);

    let item = bench.item(1);
    assert_eq!(
        (&*item.title, &*bench.full_item(1).description),
        ("Refunds", "In part")
    );
    assert_eq!(
        (item.urgency(), item.points),
        (Urgency::Highest, Some(Points::ZERO))
    );
    assert_eq!(
        (&*item.item_type.name, item.due),
        ("Bug", Some(date(2026, 12, 1)))
    );
    assert_eq!(item.labels, ["Bug", "web"]);
    assert_eq!(item.assignee.as_ref().unwrap().name, "Bo");
    assert_eq!(
        (bench.item(2).points, &bench.item(2).priority),
        (None, &None)
    );
    assert_eq!(bench.item(2).category(), Category::Removed);
    assert_eq!(bench.item(3).category(), Category::Proposed);
    assert!(bench.item(2).rank < item.rank && item.rank < bench.item(3).rank);
    let survey = bench.replica.survey.as_ref().unwrap();
    assert_eq!(survey.issue_address, "https://linear.app/acme/issue/ENG-");
    assert_eq!(survey.states[0].name, "To Do");
    assert!(survey.sprints.is_none());
    bench.assert_settled();
}

#[test]
fn relations_point_the_right_way_and_are_followed_though_no_stamp_moves() {
    for extent in [Extent::Whole, REPORT] {
        let mut bench = Bench::synced(with_issues(4));
        bench.linear.edit(|it| {
            it.issue("ENG-2")
                .at(hour(5))
                .blocked_by("ENG-1")
                .duplicates("ENG-3");
        });
        assert_eq!(bench.try_sync(extent).unwrap(), ["ENG-1", "ENG-2", "ENG-3"]);
        assert_eq!(bench.links(1), ["blocks APP-2"]);
        assert_eq!(bench.links(2), ["duplicates APP-3", "is blocked by APP-1"]);
        assert_eq!(bench.links(3), ["is duplicated by APP-2"]);
        bench.assert_settled();

        bench.linear.edit(|it| {
            it.issue("ENG-2").at(hour(9)).unlink("ENG-1");
        });
        bench.try_sync(extent).unwrap();
        let blockers_at = |hours| {
            bench
                .history(2)
                .item_at(hour(hours))
                .unwrap()
                .blockers()
                .count()
        };
        assert_eq!([4, 6, 10].map(blockers_at), [0, 1, 0]);
    }
}

#[test]
fn another_teams_issue_is_a_key_and_a_state() {
    let mut workspace = with_issues(2);
    for team in ["OPS", "APP", "HID"] {
        workspace.add_team(team);
        let other = workspace
            .add_to(team, "Secret", hour(0))
            .comment("Secret")
            .key();
        workspace.issue("ENG-1").at(hour(1)).blocked_by(&other);
    }
    workspace.hidden_teams.insert("HID".to_owned());
    workspace
        .add_to("OPS", "Secret", hour(0))
        .parent("ENG-2")
        .state("In Progress");
    let mut bench = Bench::new(workspace);
    assert_eq!(bench.sync(), ["ENG-1", "ENG-2"]);
    // Linear's own APP is not our APP.
    assert_eq!(
        bench.links(1),
        ["is blocked by LINEAR_APP-1", "is blocked by OPS-1"]
    );
    let [child] = &bench.replica.ending.children_elsewhere[..] else {
        panic!("one child")
    };
    assert_eq!(
        (child.key.as_str(), &child.parent),
        ("OPS-2", &Some(key("APP-2")))
    );
    assert_eq!(child.state.category, Category::InProgress);

    bench
        .linear
        .fail("ChildrenElsewhere", 1, Fault::Error("FORBIDDEN"));
    bench.sync();
    let ending = &bench.replica.ending;
    assert_eq!(
        (ending.children_elsewhere.len(), ending.shortfalls.len()),
        (1, 1)
    );

    for (extent, state) in [(REPORT, "Done"), (Extent::Whole, "In Review")] {
        bench.linear.edit(|it| {
            it.issue("OPS-1").at(hour(2)).state(state);
        });
        assert_eq!(bench.try_sync(extent).unwrap(), ["ENG-1"]);
        assert_eq!(bench.item(1).links[1].state.as_ref().unwrap().name, state);
    }
    bench
        .scope
        .teams
        .insert("RUN".parse().unwrap(), "OPS".to_owned());
    bench.sync();
    assert_eq!(bench.links(1)[1], "is blocked by RUN-1");
}

#[test]
fn archived_is_kept_and_trashed_moved_or_deleted_is_gone() {
    for extent in [Extent::Whole, REPORT] {
        let mut workspace = with_issues(6);
        workspace.add_team("OPS");
        workspace.issue("ENG-3").at(hour(0)).parent("ENG-2");
        workspace.issue("ENG-6").at(hour(0)).blocked_by("ENG-2");
        let mut bench = Bench::synced(workspace);
        bench.linear.edit(|it| {
            it.issue("ENG-1").at(hour(1)).state("Done").archive();
            it.issue("ENG-2").at(hour(1)).trash();
            it.issue("ENG-4").at(hour(1)).move_to("OPS");
            it.delete("ENG-5");
        });
        assert_eq!(bench.try_sync(extent).unwrap(), ["ENG-1", "ENG-6"]);
        assert_eq!(bench.keys(), ["APP-1", "APP-6"]);
        assert_eq!(bench.links(6), [""; 0]);
        bench.assert_settled();

        bench.linear.edit(|it| {
            it.issue("ENG-2").restore();
            it.issue("OPS-1").at(hour(2)).move_to("ENG");
        });
        bench.sync();
        assert_eq!(bench.keys(), ["APP-1", "APP-2", "APP-6", "APP-7"]);
        assert_eq!(bench.moves(7), [""; 0]);
    }
}

#[test]
fn history_is_replaced_and_starts_from_what_was_never_logged() {
    let mut workspace = with_issues(1);
    workspace
        .issue("ENG-1")
        .at(minute(1))
        .state("Backlog")
        .estimate(3.0);
    workspace
        .issue("ENG-1")
        .at(minute(60))
        .state("In Progress")
        .estimate(5.0)
        .assignee("bo");
    let mut bench = Bench::synced(workspace);
    assert_eq!(bench.moves(1), ["Backlog > In Progress"]);
    let first = bench.history(1).item_at(minute(30)).unwrap();
    assert_eq!(
        (first.points, &first.assignee),
        (Some(Points::whole(3)), &None)
    );

    bench.linear.edit(|it| {
        it.issue("ENG-1").at(minute(61)).state("Done");
    });
    bench.try_sync(REPORT).unwrap();
    assert_eq!(bench.moves(1), ["Backlog > Done"]);
    assert_eq!(bench.history(1).milestones().finished, Some(minute(61)));
}

#[test]
fn long_lists_are_read_to_their_ends() {
    let mut workspace = with_issues(13);
    for hours in 1..=260 {
        let state = ["To Do", "In Progress"][hours as usize % 2];
        workspace
            .issue("ENG-1")
            .at(hour(hours))
            .state(state)
            .comment(&hours.to_string());
    }
    for number in 2..=7 {
        workspace
            .issue("ENG-1")
            .at(hour(0))
            .blocked_by(&format!("ENG-{number}"));
        workspace
            .issue(&format!("ENG-{}", number + 6))
            .at(hour(0))
            .blocked_by("ENG-1");
    }
    let mut bench = Bench::synced(workspace);
    assert_eq!((bench.moves(1).len(), bench.links(1).len()), (260, 12));
    assert_eq!(bench.history(1).milestones().started, Some(hour(1)));
    let comments = bench
        .full_item(1)
        .comments
        .iter()
        .map(|it| it.text.parse::<i64>().unwrap());
    assert!(comments.eq(1..=260));
    assert_eq!(bench.sync(), [""; 0]);
}

#[test]
fn an_imported_issues_own_dates_are_believed() {
    let mut workspace = Workspace::new("ENG");
    workspace.add("Imported", hour(0)).state("Done");
    workspace.set("ENG-1", "startedAt", hour(10).to_string());
    workspace.set("ENG-1", "completedAt", hour(30).to_string());
    let milestones = Bench::synced(workspace).history(1).milestones();
    assert_eq!(
        (milestones.started, milestones.finished),
        (Some(hour(10)), Some(hour(30)))
    );
}

#[test]
fn comments_are_followed_though_no_stamp_moves() {
    for extent in [Extent::Whole, REPORT] {
        let mut bench = Bench::synced(with_issues(2));
        let mut texts_after = |change: fn(&mut Workspace)| {
            bench.linear.edit(change);
            assert_eq!(bench.try_sync(extent).unwrap(), ["ENG-1"]);
            bench.assert_settled();
            Vec::from_iter(bench.full_item(1).comments.iter().map(|it| it.text.clone()))
        };
        assert_eq!(
            texts_after(|it| _ = it.issue("ENG-1").at(hour(1)).comment("One")),
            ["One"]
        );
        assert_eq!(
            texts_after(|it| _ = it.issue("ENG-1").at(hour(2)).edit_comment("Two")),
            ["Two"]
        );
        assert_eq!(
            texts_after(|it| _ = it.issue("ENG-1").delete_comment()),
            [""; 0]
        );
    }
}

#[test]
fn only_people_and_an_issues_own_agent_show_work() {
    let mut workspace = with_issues(2);
    let mut issue = workspace.issue("ENG-1");
    issue.at(hour(1)).by("bo").state("In Progress");
    issue
        .at(hour(2))
        .by(AUTOMATION)
        .state("In Review")
        .comment("Deployed");
    issue.at(hour(3)).by(AGENT).comment("Summary");
    issue.at(hour(4)).by(ME).comment("Any news?");
    issue.at(hour(5)).by("bo").comment("[AI-AGENT] Any news?");
    let mut issue = workspace.issue("ENG-2");
    issue
        .at(hour(0))
        .delegate(AGENT)
        .by(CUSTOMER)
        .comment("Please");
    issue.at(hour(6)).by(AGENT).state("In Progress");
    let bench = Bench::synced(workspace);

    assert_eq!(bench.history(1).last_activity(), hour(1));
    assert_eq!(bench.history(2).last_activity(), hour(6));
    assert_eq!(
        bench.item(2).assignee.as_ref().unwrap().kind,
        ActorKind::Agent
    );
    assert!(bench.full_item(2).comments[0].author.is_outsider);
    assert!(!bench.full_item(1).comments[3].author.is_outsider);
}

#[test]
fn an_address_is_kept_only_where_the_settings_hold_it() {
    let mut workspace = with_issues(1);
    workspace.issue("ENG-1").at(hour(1)).assignee("bo");
    let mut bench = Bench::synced(workspace);
    assert!(!format!("{:?}", bench.replica.issues).contains("example.com"));
    bench.scope.people.push("BO@example.com".to_owned());
    bench.try_sync(REPORT).unwrap();
    assert!(
        bench
            .item(1)
            .assignee
            .as_ref()
            .unwrap()
            .has_account("linear:bo@example.com")
    );
    bench.assert_settled();
}

#[test]
fn a_sub_issue_is_a_part_only_if_it_has_no_plan_of_its_own() {
    let mut workspace = Workspace::new("ENG");
    let cycle = workspace.cycle("", hour(900), hour(1_100));
    workspace.add("Checkout", hour(0));
    workspace
        .add("Story", hour(0))
        .parent("ENG-1")
        .estimate(3.0)
        .cycle(&cycle);
    workspace.add("Step", hour(0)).parent("ENG-2");
    workspace
        .add("Sized step", hour(0))
        .parent("ENG-2")
        .estimate(1.0);
    workspace.add("Alone", hour(0));
    let mut bench = Bench::synced(workspace);
    let levels = |bench: &Bench| [1, 2, 3, 4, 5].map(|number| bench.item(number).item_type.level);
    use Level::{Epic, Standard, Subtask};
    assert_eq!(
        levels(&bench),
        [Epic, Standard, Subtask, Standard, Standard]
    );
    bench.assert_settled();

    bench.linear.edit(|it| {
        it.issue("ENG-2").at(hour(1)).parent("ENG-5");
    });
    bench.try_sync(REPORT).unwrap();
    assert_eq!(
        levels(&bench),
        [Standard, Standard, Subtask, Standard, Epic]
    );
    assert_eq!(
        bench.history(2).item_at(hour(0)).unwrap().parent,
        Some(key("APP-1"))
    );
}

#[test]
fn projects_and_milestones_are_releases_and_follow_a_new_name() {
    let mut workspace = with_issues(3);
    let shop = workspace.project("Shop", Some(date(2026, 12, 20)));
    let till = workspace.project("Till", None);
    workspace.project("Another team's", None);
    let pilot = workspace.milestone(&shop, "Pilot", Some(date(2026, 12, 1)));
    workspace.milestone(&shop, "Beta", None);
    let beta = workspace.milestone(&till, "Beta", None);
    workspace.set(&pilot, "status", "done");
    workspace
        .issue("ENG-1")
        .at(hour(5))
        .milestone(&pilot)
        .state("Done")
        .archive();
    workspace.issue("ENG-2").at(hour(0)).milestone(&beta);
    let mut bench = Bench::synced(workspace);

    let releases = bench.replica.survey.as_ref().unwrap().releases.iter();
    assert_eq!(
        Vec::from_iter(releases.map(|it| (&*it.name, it.date, it.released))),
        [
            ("Pilot", Some(date(2026, 12, 1)), true),
            ("Shop", Some(date(2026, 12, 20)), false),
            ("Shop: Beta", None, false),
            ("Till", None, false),
            ("Till: Beta", None, false),
        ]
    );
    assert_eq!(bench.item(1).releases, ["Shop", "Pilot"]);
    assert_eq!(bench.item(2).releases, ["Till", "Till: Beta"]);
    let joined = bench
        .history(1)
        .events
        .iter()
        .find(|it| matches!(it.change, Change::Releases { .. }));
    assert_eq!(joined.unwrap().at, hour(5));

    bench.linear.edit(|it| it.set(&shop, "name", "Store"));
    assert_eq!(bench.sync(), ["ENG-1"]);
    assert_eq!(bench.item(1).releases, ["Store", "Pilot"]);
}
