//! A failure is never taken for an empty answer.

use scrumline_core::{Code, Points};
use scrumline_source::Extent;
use scrumline_standins::linear::{AGENT, Fault, KEY, OAUTH_TOKENS, Workspace};

use crate::mirror::{Bench, REPORT, hour};

fn team() -> Workspace {
    let mut workspace = Workspace::new("ENG");
    let project = workspace.project("Shop", None);
    let milestone = workspace.milestone(&project, "Pilot", None);
    for _ in 0..20 {
        let mut issue = workspace.add("Work", hour(0));
        issue
            .estimate(3.0)
            .delegate(AGENT)
            .milestone(&milestone)
            .comment("Hello");
    }
    workspace
}

#[test]
fn each_kind_of_token_is_sent_as_linear_wants_it() {
    let mut bench = Bench::new(team());
    for token in [KEY, "Bearer lin_api_stand_in", "Bearer lin_oauth_stand_in"]
        .into_iter()
        .chain(OAUTH_TOKENS)
    {
        bench.token = token;
        bench.sync();
    }
    for token in ["lin_api_wrong", "lin_oauth_wrong", "wrong"] {
        bench.token = token;
        assert_eq!(
            bench.try_sync(REPORT).unwrap_err().code,
            Code::SourceUnauthorized
        );
    }
    assert!(bench.linear.take_requests().iter().all(|it| !it.is_write()));
}

#[test]
fn a_failure_is_an_error_and_leaves_the_mirror_alone() {
    let mut bench = Bench::synced(team());
    let before = bench.replica.issues.clone();
    for (operation, fault, code) in [
        ("", Fault::SignedOut, Code::SourceUnauthorized),
        ("", Fault::LoginPage, Code::SourceUnreadable),
        ("", Fault::Status(302), Code::SourceRefused),
        ("AllIssues", Fault::SignedOut, Code::SourceUnauthorized),
        ("AllIssues", Fault::Status(502), Code::SourceUnavailable),
        (
            "AllIssues",
            Fault::Error("INVALID_INPUT"),
            Code::SourceRefused,
        ),
        ("Labels", Fault::Status(502), Code::SourceUnavailable),
        (
            "CommentStamps",
            Fault::RateLimited(600),
            Code::SourceRateLimited,
        ),
    ] {
        bench.linear.fail(operation, usize::MAX, fault);
        let error = bench.try_sync(Extent::Whole).unwrap_err();
        assert_eq!(error.code, code, "{fault:?}");
        assert!(!error.to_string().contains(KEY));
        bench.linear.recover();
    }
    bench
        .linear
        .edit(|it| (1..=20).for_each(|number| it.delete(&format!("ENG-{number}"))));
    for extent in [Extent::Whole, REPORT] {
        assert_eq!(bench.try_sync(extent).unwrap_err().code, Code::SourceEmpty);
    }
    bench
        .linear
        .edit(|it| it.hidden_teams.insert("ENG".to_owned()));
    assert_eq!(
        bench.try_sync(REPORT).unwrap_err().code,
        Code::UnknownProject
    );
    assert_eq!(bench.replica.issues, before);
}

#[test]
fn passing_faults_are_waited_out() {
    let mut bench = Bench::new(team());
    bench.linear.fail("Team", 1, Fault::RateLimited(1));
    bench.linear.fail("AllIssues", 1, Fault::Status(503));
    bench
        .linear
        .fail("Issues", 2, Fault::Error("INTERNAL_SERVER_ERROR"));
    assert_eq!(bench.sync().len(), 20);
    assert_eq!(bench.replica.ending.unread, []);
}

#[test]
fn an_optional_field_that_errs_keeps_its_last_value_and_is_told_of() {
    for field in [
        "delegate",
        "projectMilestone",
        "project",
        "projects",
        "sortOrder",
        "botActor",
        "email",
        "users",
    ] {
        let mut bench = Bench::synced(team());
        let before = bench.item(1).clone();
        bench.linear.edit(|it| {
            it.failing.insert(field.to_owned());
            it.issue("ENG-1").at(hour(1)).state("Done");
            it.add("New", hour(1));
        });
        assert_eq!(bench.sync(), ["ENG-1", "ENG-21"], "{field}");
        let after = bench.item(1);
        assert_eq!(after.state.name, "Done");
        assert_eq!(after.releases, before.releases, "{field}");
        assert_eq!(
            (&after.assignee, &after.rank),
            (&before.assignee, &before.rank),
            "{field}"
        );
        assert_eq!(
            bench.replica.survey.as_ref().unwrap().releases.len(),
            2,
            "{field}"
        );
        assert_eq!(bench.replica.ending.shortfalls.len(), 1, "{field}");

        bench.linear.edit(|it| it.failing.clear());
        bench.sync();
        assert_eq!(bench.replica.ending.shortfalls, []);
    }
}

#[test]
fn an_issue_with_a_hole_is_named_and_kept_as_it_was() {
    for (field, extent) in [
        ("estimate", Extent::Whole),
        ("history", Extent::Whole),
        ("relations", REPORT),
    ] {
        let mut bench = Bench::synced(team());
        bench.linear.edit(|it| {
            it.failing.insert(format!("ENG-2.{field}"));
            for number in 1..=20 {
                it.issue(&format!("ENG-{number}")).at(hour(1)).estimate(5.0);
            }
        });
        bench.try_sync(extent).unwrap();
        let unread = Vec::from_iter(bench.replica.ending.unread.iter().map(|it| it.key.as_str()));
        assert_eq!(unread, ["APP-2"], "{field}");
        let points = [1, 2, 3].map(|number| bench.item(number).points);
        assert_eq!(points, [5, 3, 5].map(|it| Some(Points::whole(it))));

        bench.linear.edit(|it| it.failing.clear());
        assert_eq!(bench.try_sync(REPORT).unwrap(), ["ENG-2"]);
        assert_eq!(bench.replica.ending.unread, []);
    }
}

#[test]
fn a_first_sync_that_can_read_no_issue_fails() {
    let mut workspace = team();
    workspace.failing.insert("assignee".to_owned());
    let error = Bench::new(workspace).try_sync(Extent::Whole).unwrap_err();
    assert!(error.message.contains("its assignee"), "{error}");
}
