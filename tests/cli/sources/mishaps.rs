//! Syncs that are killed, run out of room, or get answers that are spoilt.

use std::fs;
use std::path::{Path, PathBuf};

use scrumline_standins::tampering::Tampering;
use scrumline_standins::tracker::Act::*;
use scrumline_standins::tracker::{Fault, Kind};
use serde_json::{Value, json};

use super::{SECOND_SPRINT, Team, on_every_source};
use crate::faults::{Killer, assert_whole, with_own_mounts};
use crate::jira_site::{NOW, hour};
use crate::sandbox::Ran;
use crate::served::eventually;

on_every_source!(
    an_outage_is_an_error_and_an_offline_report_tells_its_age,
    a_token_that_the_source_repeats_reaches_no_output_log_or_store,
    a_damaged_answer_is_never_a_crash_or_an_empty_report,
);
on_every_source!(
    #[ignore = "slow"]
    killed: a_killed_sync_resumes_to_the_same_mirror
);
on_every_source!(
    #[ignore = "needs Linux namespaces"]
    full_disk: a_full_disk_is_named_and_costs_nothing
);

/// A copy of a team's store, or of its having none.
struct Saved(Option<tempfile::TempDir>);

impl Team {
    fn store(&self) -> PathBuf {
        self.sandbox.folder().join(".scrumline")
    }

    fn save(&self) -> Saved {
        let copy = self.store().exists().then(|| tempfile::tempdir().unwrap());
        if let Some(copy) = &copy {
            copy_files(&self.store(), copy.path());
        }
        Saved(copy)
    }

    /// The source's allowance is whole again too.
    fn go_back_to(&self, saved: &Saved) {
        fs::remove_dir_all(self.store()).ok();
        if let Some(copy) = &saved.0 {
            copy_files(copy.path(), &self.store());
        }
        self.source.take_allowance_used();
    }

    /// Adds issues to the running sprint, each with some history.
    fn grow(&mut self, count: usize) {
        let text = "Words. ".repeat(200);
        for _ in 0..count {
            let number = self.source.add("More", hour(SECOND_SPRINT - 40));
            let planning = [Plan(Some("Sprint 2")), Points(2.0), Describe(&text)];
            self.act(number, SECOND_SPRINT - 30, &planning);
            self.act(number, NOW - 4, &[Assign("bo"), Start, Comment("Begun")]);
        }
    }

    /// All that its items say, and what follows from their histories.
    fn mirror(&self) -> Value {
        let commands: [&[&str]; 4] = [
            &["list", "--all", "--limit", "500"],
            &["show", "PAY-3"],
            &["sprint", "report", "Sprint 2"],
            &["changes"],
        ];
        json!(commands.map(|command| self.sandbox.json(command)))
    }
}

fn copy_files(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for file in fs::read_dir(from).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), to.join(file.file_name())).unwrap();
    }
}

fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("SCRUMLINE_TEST_SEEDS").map_or(usual, |it| it.parse().unwrap())
}

fn a_killed_sync_resumes_to_the_same_mirror(kind: Kind) {
    const MORE: u32 = 50;
    let mut team = Team::small(kind);
    team.grow(MORE as usize);
    let kill_and_resume = |team: &Team| {
        let before = team.save();
        let mut killer = Killer::after_timing(&team.sandbox, &["sync"]);
        let unbroken = team.mirror();
        while killer.kills < 4 {
            team.go_back_to(&before);
            killer.run(&team.sandbox, &["sync"]);
            team.sandbox.json(&["sync"]);
            assert_eq!(team.mirror(), unbroken);
        }
        assert_whole(&team.sandbox);
    };
    kill_and_resume(&team);

    // GitHub's history is made by comparing syncs, so a later one has more to lose.
    for number in 3..3 + MORE {
        let acts = [Comment("Later"), Points(3.0), Plan(None), Finish, Delete];
        team.act(number, NOW + 1, &[acts[(number as usize + 2) % acts.len()]]);
    }
    team.set_time(NOW + 2);
    kill_and_resume(&team);
}

fn a_full_disk_is_named_and_costs_nothing(kind: Kind) {
    let mut team = Team::small(kind);
    team.sandbox.json(&["sync"]);
    team.grow(120);
    let before = team.save();
    team.sandbox.json(&["sync"]);
    let unbroken = team.mirror();
    team.go_back_to(&before);

    let printed = with_own_mounts(
        &team.sandbox,
        r#"size=$(($(du -sk . | cut -f1) + 200))k && mkdir ../small && mount -t tmpfs -o size=$size tmpfs ../small &&
        cp -r . ../small && cd ../small && { "$0" sync; echo "sync gave $?"; } &&
        rm -r ../work/.scrumline && cp -r .scrumline ../work"#,
    );
    let expected = ["sync gave 1", "disk is full", "[exit 0]"];
    assert!(
        expected.iter().all(|part| printed.contains(part)),
        "{printed}"
    );
    assert_whole(&team.sandbox);
    assert_eq!(team.sandbox.fields("PAY-1", &["title"]), json!(["Refunds"]));
    team.sandbox.json(&["sync"]);
    assert_eq!(team.mirror(), unbroken);
}

fn an_outage_is_an_error_and_an_offline_report_tells_its_age(kind: Kind) {
    let mut team = Team::small(kind);
    team.sandbox.json(&["sync"]);
    team.act(1, NOW + 1, &[Finish]);
    team.set_time(NOW + 48);
    // It begins after the token has been accepted.
    team.source.fail(1, usize::MAX, Fault::Down);
    let failed = team.sandbox.run(&["standup"]);
    assert!(failed.status == 1 && failed.stdout.is_empty(), "{failed}");
    for command in [&["standup", "--offline"][..], &["risks"]] {
        let stale = team.sandbox.run(command);
        let is_labelled = stale.stdout.contains(&format!("{kind:?} as of"));
        assert!(stale.status == 0 && is_labelled, "{stale}");
    }
    team.source.recover();
    team.sandbox.json(&["sync"]);
    assert_eq!(team.sandbox.fields("PAY-1", &["category"]), json!(["done"]));
}

fn a_token_that_the_source_repeats_reaches_no_output_log_or_store(kind: Kind) {
    let mut team = Team::small(kind);
    team.sandbox.json(&["sync"]);
    let sent = team.source.take_requests().remove(0).authorization.unwrap();
    let mut variables = team.source.env().into_iter();
    let given = variables.find(|(name, _)| *name == team.source.token_variable());
    // Jira Cloud's is encoded on its way.
    let marks = [&given.unwrap().1, sent.rsplit(' ').next().unwrap()];
    let check = |team: &Team, said: &str| {
        for mark in marks {
            assert!(!said.contains(mark), "{said}");
            assert!(!team.sandbox.disk_holds(mark), "it is stored after {said}");
        }
        said.contains("Not with")
    };
    team.grow(2);
    team.sandbox
        .json(&["comment", "PAY-1", "Done?", "--as", "robot"]);
    let approver = team.sandbox.approve_token("bo");
    team.sandbox.set("SCRUMLINE_TOKEN", &approver);
    let before = team.save();

    let mut is_quoted = false;
    for status in [200, 400, 401, 403] {
        team.source
            .tamper(Some(Tampering::RefusalWithToken { status }));
        for command in [&["sync"][..], &["doctor"], &["approve", "1"]] {
            is_quoted |= check(&team, &team.sandbox.run(command).to_string());
        }
    }
    assert!(is_quoted, "no error repeats the source's words");
    for seed in seeds(8) {
        team.go_back_to(&before);
        team.source.tamper(Some(Tampering::HoleWithToken { seed }));
        check(&team, &team.sandbox.run(&["sync"]).to_string());
    }

    team.go_back_to(&before);
    team.source
        .tamper(Some(Tampering::RefusalWithToken { status: 400 }));
    team.set_time(NOW + 2);
    let server = team.sandbox.serve();
    eventually("the scheduled sync failed", || {
        server.log().contains("Not with")
    });
    check(&team, &(server.log() + &server.page(&approver, "/")));
}

fn a_damaged_answer_is_never_a_crash_or_an_empty_report(kind: Kind) {
    let mut team = Team::small(kind);
    team.grow(1);
    let unread = team.save();
    team.sandbox.json(&["sync"]);
    let read = team.save();
    team.act(1, NOW + 1, &[BlockBy(3), Comment("Waiting")]);
    team.act(2, NOW + 1, &[Points(3.0), Label("web")]);
    team.set_time(NOW + 2);
    let mut faults = Vec::new();
    for seed in seeds(24) {
        let is_first = seed % 3 == 0;
        team.go_back_to(if is_first { &unread } else { &read });
        team.source.tamper(Some(Tampering::Damage { seed }));
        let mut ran = team
            .sandbox
            .run(&["--json", if seed % 2 == 0 { "sync" } else { "standup" }]);
        if seed % 2 == 0 && ran.status == 0 {
            ran = team.sandbox.run(&["--json", "standup", "--offline"]);
        }
        // At a first reading, nothing gainsays a source that lists no sprint.
        let has_no_sprint = is_first && ran.stdout.contains("no active sprint");
        if !has_no_sprint && !is_sound(&ran) {
            faults.push(format!("seed {seed}: {ran}"));
        }

        team.source.tamper(None);
        team.sandbox.run(&["sync"]);
        let after = team.sandbox.run(&["--json", "standup", "--offline"]);
        if after.status != 0 || !is_sound(&after) {
            faults.push(format!("after seed {seed}: {after}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// An error that is no fault of ours, or reports that name some work or say what they cannot see.
fn is_sound(standup: &Ran) -> bool {
    let json = |text| serde_json::from_str::<Value>(text).unwrap_or_default();
    if standup.status != 0 {
        let code = json(&standup.stderr)["error"]["code"].take();
        return code.is_string() && code != "internal";
    }
    let tells = |report: &Value| {
        let lists = ["in_progress", "blockers", "not_started", "done"];
        report["unseen"].is_array() || lists.iter().any(|list| report[list][0].is_object())
    };
    let reports = json(&standup.stdout)["reports"].take();
    reports.as_array().is_some_and(|all| all.iter().any(tells))
}
