//! The promises of `docs/sources.md`.

use scrumline_standins::tracker::Act::*;
use scrumline_standins::tracker::{Fault, Kind};

use super::{SECRET, Team, on_every_source};
use crate::approvals::statuses;
use crate::jira_site::{NOW, hour};
use crate::sandbox::keys;

on_every_source!(
    reading_writes_nothing_and_keeps_no_token,
    of_an_unnamed_project_only_a_key_and_a_state_are_learnt,
    a_source_that_fails_is_an_error_and_never_an_empty_report,
    a_short_limit_is_waited_out_and_a_long_one_is_named,
    an_interrupted_sync_resumes,
    an_issue_that_vanishes_loses_its_text_and_leaves_the_report,
    a_write_is_made_only_once_approved_and_at_most_once,
    a_proposal_whose_issue_has_changed_is_not_sent,
);

fn approving(kind: Kind) -> Team {
    let mut team = Team::small(kind);
    team.sandbox.json(&["sync"]);
    let token = team.sandbox.approve_token("bo");
    team.sandbox.set("SCRUMLINE_TOKEN", &token);
    team
}

fn reading_writes_nothing_and_keeps_no_token(kind: Kind) {
    let team = Team::small(kind);
    let mut said = String::new();
    for command in [
        "doctor", "standup", "sync", "risks", "forecast", "hygiene", "digest", "list",
    ] {
        let ran = team.sandbox.run(&[command]);
        assert_eq!(ran.status, 0, "{command}: {ran}");
        said += &ran.to_string();
    }
    assert_eq!(
        team.sandbox.failure(&["edit", "PAY-1", "--title", "Mine"]),
        (3, "mirrored".into())
    );
    assert_eq!(team.writes().len(), 0);
    let env = team.source.env();
    let (_, token) = env
        .iter()
        .find(|(name, _)| *name == team.source.token_variable())
        .unwrap();
    assert!(!said.contains(token) && !team.stored().contains(token));
}

fn of_an_unnamed_project_only_a_key_and_a_state_are_learnt(kind: Kind) {
    let mut team = Team::small(kind);
    team.source.add_elsewhere(SECRET, hour(-100));
    team.act(1, NOW - 2, &[BlockFromElsewhere]);
    let standup = team.sandbox.json(&["standup"]);
    assert_eq!(keys(&standup["reports"][0]["blockers"]), ["PAY-1"]);
    team.sandbox.json(&["sync"]);
    assert_eq!(
        keys(&team.sandbox.json(&["list", "--all"])["items"]),
        ["PAY-1", "PAY-2"]
    );
    assert!(!team.stored().contains(SECRET));
}

fn a_source_that_fails_is_an_error_and_never_an_empty_report(kind: Kind) {
    let mut team = Team::small(kind);
    team.source.fail(0, usize::MAX, Fault::SignedOut);
    assert_eq!(team.sandbox.failure(&["standup"]).0, 1);
    team.source.recover();
    team.sandbox.json(&["sync"]);
    for fault in [Fault::SignedOut, Fault::LoginPage, Fault::Down] {
        team.source.fail(0, usize::MAX, fault);
        assert_eq!(team.sandbox.failure(&["standup"]).0, 1, "{fault:?}");
        team.source.recover();
    }
    team.sandbox.set(team.source.token_variable(), "wrong");
    assert_eq!(team.sandbox.failure(&["sync"]).0, 1);
    assert_eq!(team.sandbox.run(&["doctor"]).status, 1);
    team.sandbox.set(team.source.token_variable(), "");
    let unset = team.sandbox.run(&["standup"]);
    assert!(
        unset.status != 0 && unset.stderr.contains(team.source.token_variable()),
        "{unset}"
    );
    let kept = team.sandbox.json(&["standup", "--offline"]);
    assert_eq!(keys(&kept["reports"][0]["in_progress"]), ["PAY-1", "PAY-2"]);
}

fn a_short_limit_is_waited_out_and_a_long_one_is_named(kind: Kind) {
    let team = Team::small(kind);
    team.source.fail(1, 1, Fault::RateLimited(1));
    assert_eq!(team.sandbox.json(&["sync"])["issues"], 2);
    team.source.take_requests();
    team.source.fail(0, usize::MAX, Fault::RateLimited(3000));
    let (status, code) = team.sandbox.failure(&["sync"]);
    assert!(status == 1 && code.ends_with("rate_limited"), "{code}");
    // Those that were sent together before the first answer came.
    assert!(team.source.take_requests().len() <= 8);
}

fn an_interrupted_sync_resumes(kind: Kind) {
    const ISSUES: usize = 1200;
    let fill = |mut team: Team| {
        for number in 0..ISSUES {
            team.source.add(&format!("Issue {number}"), hour(-100));
        }
        team
    };
    let unbroken = fill(Team::new(kind));
    assert_eq!(unbroken.sandbox.json(&["sync"])["issues"], ISSUES);
    let requests = unbroken.source.take_requests().len();

    let team = fill(Team::new(kind));
    team.source
        .fail(requests * 3 / 4, usize::MAX, Fault::RateLimited(3000));
    assert_eq!(team.sandbox.failure(&["sync"]).0, 1);
    team.source.recover();
    let resumed = team.sandbox.json(&["sync"]);
    assert_eq!(resumed["issues"], ISSUES);
    assert!(
        resumed["added"].as_u64().unwrap() < ISSUES as u64,
        "{resumed}"
    );
}

fn an_issue_that_vanishes_loses_its_text_and_leaves_the_report(kind: Kind) {
    let mut team = Team::small(kind);
    team.act(2, NOW - 2, &[Comment("Ask the auditors")]);
    team.sandbox.json(&["sync"]);
    assert!(team.stored().contains("Receipts") && team.stored().contains("auditors"));
    team.act(2, NOW + 1, &[Delete]);
    team.set_time(NOW + 2);
    let standup = team.sandbox.json(&["standup"]);
    assert_eq!(keys(&standup["reports"][0]["in_progress"]), ["PAY-1"]);
    assert!(!team.stored().contains("Receipts") && !team.stored().contains("auditors"));
}

fn a_write_is_made_only_once_approved_and_at_most_once(kind: Kind) {
    let team = approving(kind);
    let sandbox = &team.sandbox;
    sandbox.json(&[
        "comment",
        "PAY-1",
        "Is @bo on this? See <b>[here](https://example.com)",
        "--as",
        "robot",
    ]);
    sandbox.json(&["transition", "PAY-2", "done", "--as", "robot"]);
    let waiting = sandbox.run(&["approvals"]).stdout;
    assert!(
        waiting.contains(&format!("Move PAY-2 from In Progress to Done in {kind:?}")),
        "{waiting}"
    );
    assert_eq!(team.writes().len(), 0);

    sandbox.json(&["approve", "1"]);
    let [comment] = &team.writes()[..] else {
        panic!("a comment is one write");
    };
    sandbox.json(&["approve", "2"]);
    assert_eq!(sandbox.json(&["show", "PAY-2"])["category"], "done");
    team.writes();
    for id in ["1", "2"] {
        assert_eq!(
            sandbox.failure(&["approve", id]),
            (3, "already_decided".into())
        );
    }

    sandbox.json(&["comment", "PAY-1", "Still open?", "--as", "robot"]);
    team.source.lose_answer_to(comment);
    sandbox.json(&["approve", "3"]);
    assert_eq!(team.writes().len(), 1);
    assert_eq!(statuses(sandbox), ["done"; 3]);
    assert_eq!(
        sandbox.json(&["show", "PAY-1"])["comments"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

fn a_proposal_whose_issue_has_changed_is_not_sent(kind: Kind) {
    let mut team = approving(kind);
    team.sandbox
        .json(&["transition", "PAY-1", "Done", "--as", "robot"]);
    team.sandbox
        .json(&["transition", "PAY-2", "Done", "--as", "robot"]);
    team.source.act(
        1,
        hour(NOW),
        "bo",
        &[Comment("Not yet: the totals are wrong")],
    );
    assert_eq!(
        team.sandbox.failure(&["approve", "1"]),
        (3, "outgrown".into())
    );
    team.act(2, NOW + 1, &[Finish]);
    team.sync_at(NOW + 2);
    assert_eq!(statuses(&team.sandbox), ["outgrown"; 2]);
    assert_eq!(team.writes().len(), 0);
}
