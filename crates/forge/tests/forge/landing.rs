use std::process::Command;

use scrumline_core::pull_request::Checks;
use scrumline_forge::Writer;
use scrumline_forge::landing::{
    Merge, Mergeability, Merging, Method, Opening, Phase, Pull, RemarkKind,
};
use scrumline_standins::forge::{
    self as stand_in, Check, Fault, Forge, Kind, Outcome, Repository, TOKEN,
};
use tempfile::TempDir;

use crate::{KINDS, PATH, access, hour, path};

/// A working copy whose `origin` is the stand-in's.
struct Project {
    folder: TempDir,
    forge: Forge,
    writer: Writer,
}

fn git(folder: &std::path::Path, arguments: &str) -> Option<String> {
    let mut git = Command::new("git");
    git.env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .current_dir(folder);
    let output = git
        .args(["-c", "user.name=ana", "-c", "user.email=ana@example.com"])
        .args(arguments.split(' '))
        .output()
        .unwrap();
    output
        .status
        .success()
        .then(|| String::from_utf8(output.stdout).unwrap().trim().to_owned())
}

impl Project {
    /// Its required check fails where the files `bad`, or both `left` and `right`, exist.
    fn new(kind: Kind) -> Self {
        let folder = TempDir::new().unwrap();
        for command in [
            "init -b main",
            "init --bare -b main .git/forge",
            "remote add origin .git/forge",
            "commit --allow-empty -m Start",
            "push origin main",
        ] {
            git(folder.path(), command).unwrap();
        }
        let bare = folder.path().join(".git/forge");
        let mut repository = Repository::new(PATH).on_git(&bare).with_ci(move |commit| {
            let has = |file: &str| git(&bare, &format!("cat-file -e {commit}:{file}")).is_some();
            let outcome = if has("bad") || (has("left") && has("right")) {
                Outcome::Failed
            } else {
                Outcome::Passed
            };
            let time = match kind {
                Kind::GitHub => "2027-01-04T09:00:00.1234567Z ",
                Kind::GitLab => "",
            };
            vec![
                Check::new("lint", Outcome::Failed, "Untidy"),
                Check::new(
                    "test",
                    outcome,
                    &format!("{time}\x1b[31merror\x1b[0m: {TOKEN}\n"),
                ),
            ]
        });
        repository.rules.required_checks = vec!["test".to_owned()];
        let forge = Forge::start(kind, repository);
        Self {
            writer: Writer::new(&access(&forge), &path()).unwrap(),
            folder,
            forge,
        }
    }

    fn git(&self, arguments: &str) -> String {
        git(self.folder.path(), arguments).unwrap_or_else(|| panic!("git {arguments}"))
    }

    /// Makes the branch one commit ahead of the first, and gives that commit.
    fn push(&self, branch: &str, file: &str) -> String {
        self.git(&format!("checkout -B {branch} main"));
        std::fs::write(self.folder.path().join(file), branch).unwrap();
        for command in [
            "add .",
            "commit -m Work",
            &format!("push -f origin {branch}"),
        ] {
            self.git(command);
        }
        self.git("rev-parse HEAD")
    }

    fn open(&self, branch: &str) -> Pull {
        self.writer
            .open(Opening {
                branch,
                base: "main",
                title: "PAY-1 Refunds",
                body: "Why\n/merge",
            })
            .unwrap()
    }

    /// After enough requests for the stand-in to have done all that it will.
    fn settled(&self, pull: &Pull) -> scrumline_forge::landing::State {
        (0..3)
            .map(|_| self.writer.state(pull).unwrap())
            .last()
            .unwrap()
    }

    fn merge(&self, pull: &Pull, head: &str) -> Merging {
        self.settled(pull);
        self.writer
            .merge(
                pull,
                Merge {
                    head,
                    method: Method::Squash,
                },
            )
            .unwrap()
    }
}

#[test]
fn a_request_is_opened_once_mended_and_merged_at_the_head_that_was_judged() {
    for kind in KINDS {
        let project = Project::new(kind);
        let Project { writer, forge, .. } = &project;
        let bad = project.push("story", "bad");
        assert_eq!(git(project.folder.path(), "push origin story:main"), None);
        forge.edit(|it| {
            drop(
                it.open("A stranger's", "eve", hour(0))
                    .with(|pull| (pull.branch, pull.is_from_fork) = ("story".into(), true)),
            )
        });
        forge.fail("Open", 1, Fault::AnswerLost);
        let pull = project.open("story");
        assert_eq!(
            (pull.number, &project.open("story")),
            (2, &pull),
            "{kind:?}"
        );
        assert_eq!(
            forge.edit(|it| it.pulls[1].body.contains("\n/merge")),
            kind == Kind::GitHub,
            "GitLab would obey it"
        );

        assert_eq!(project.merge(&pull, &bad), Merging::NotNow);
        let state = project.settled(&pull);
        assert_eq!(state.mergeability, Mergeability::Blocked);
        let failures: Vec<_> = state.failures().collect();
        assert_eq!((failures.len(), failures[0].name.as_str()), (1, "test"));
        assert_eq!(
            writer.log(&bad, failures[0]).unwrap().unwrap(),
            "error: …\n"
        );

        let good = project.push("story", "good");
        assert_eq!(project.merge(&pull, &bad), Merging::NotNow);
        forge.edit(|it| it.rules.methods = vec![stand_in::Method::Merge]);
        forge.fail(
            if kind == Kind::GitHub {
                "Merge"
            } else {
                "/merge"
            },
            1,
            Fault::AnswerLost,
        );
        let merged = project.merge(&pull, &good);
        project.git("fetch origin");
        assert_eq!(
            merged,
            Merging::Merged {
                commit: Some(project.git("rev-parse origin/main"))
            }
        );
        assert_eq!(project.git("rev-parse origin/main^2"), good);
        let find = |ended_at| writer.find("story", "main", ended_at).unwrap();
        assert_eq!(
            [None, Some(&*bad), Some(&*good)].map(find),
            [None, None, Some(pull)]
        );
    }
}

#[test]
fn a_merge_waits_for_a_review_and_a_queued_one_can_be_withdrawn() {
    for kind in KINDS {
        let project = Project::new(kind);
        let head = project.push("story", "same");
        let rival = project.push("rival", "same");
        let [pull, rivals] = ["story", "rival"].map(|branch| project.open(branch));
        project.forge.edit(|it| {
            it.rules.approvals = 1;
            (it.rules.queue, it.is_queue_held) = (true, true);
        });
        assert_eq!(project.merge(&pull, &head), Merging::NotNow, "{kind:?}");
        assert!(project.settled(&pull).awaits_people);
        project.forge.edit(|it| drop(it.pull(1).by("bo").approve()));
        assert_eq!(project.merge(&pull, &head), Merging::Queued);
        let phase = project.settled(&pull).phase;
        project.writer.withdraw(&pull, &phase).unwrap();
        assert_eq!(project.settled(&pull).phase, Phase::Open);
        project.forge.edit(|it| it.rules.queue = false);
        assert!(matches!(
            project.merge(&pull, &head),
            Merging::Merged { .. }
        ));

        assert_eq!(project.merge(&rivals, &rival), Merging::NotNow);
        assert_eq!(
            project.settled(&rivals).mergeability,
            Mergeability::Conflicts
        );
        project.writer.close(&rivals).unwrap();
        assert_eq!(project.settled(&rivals).phase, Phase::Closed);
    }
}

#[test]
fn a_queue_is_joined_and_its_ejection_is_told() {
    for kind in KINDS {
        let project = Project::new(kind);
        project
            .forge
            .edit(|it| (it.rules.queue, it.is_queue_held) = (true, true));
        let pulls = ["left", "right"].map(|name| {
            let head = project.push(name, name);
            let pull = project.open(name);
            assert_eq!(project.merge(&pull, &head), Merging::Queued, "{kind:?}");
            pull
        });
        project.forge.edit(|it| it.is_queue_held = false);
        assert!(matches!(
            project.settled(&pulls[0]).phase,
            Phase::Merged { .. }
        ));
        let ejected = project.settled(&pulls[1]);
        assert_eq!(ejected.phase, Phase::Open);
        assert!(ejected.ejection.unwrap().reason.contains("failed checks"));
    }
}

#[test]
fn remarks_say_whose_authors_may_write() {
    for kind in KINDS {
        let project = Project::new(kind);
        project.push("story", "good");
        let pull = project.open("story");
        project.forge.edit(|it| {
            it.writers.insert("bo".to_owned());
            it.readers.insert("cy".to_owned());
            let pull = it
                .pull(1)
                .by("bo")
                .at(hour(1))
                .thread("a.rs", 1, "Settled")
                .resolve_threads();
            let pull = pull
                .at(hour(2))
                .thread("a.rs", 7, "Rename this")
                .at(hour(3))
                .request_changes("See above");
            pull.by("cy")
                .at(hour(4))
                .comment("From a member who only reads")
                .by("eve")
                .at(hour(5))
                .comment("From a stranger");
        });
        let remarks = project.writer.remarks(&pull).unwrap();
        let told: Vec<_> = remarks
            .iter()
            .filter(|it| !it.text.is_empty())
            .map(|it| (it.text.as_str(), it.may_write))
            .collect();
        assert_eq!(
            told,
            [
                ("Rename this", true),
                ("See above", true),
                ("From a member who only reads", false),
                ("From a stranger", false)
            ]
        );
        assert_eq!(
            remarks[0].kind,
            RemarkKind::Thread {
                path: Some("a.rs".into()),
                line: Some(7),
                is_outdated: false
            }
        );
        assert_eq!(remarks[1].kind, RemarkKind::ChangesRequested);
        assert!(project.settled(&pull).changes_requested, "{kind:?}");

        project.writer.comment(&pull, "Done").unwrap();
        assert!(
            project
                .writer
                .remarks(&pull)
                .unwrap()
                .iter()
                .any(|it| it.text == "Done")
        );
        assert_eq!(project.writer.check(), Ok(()));
        project.forge.edit(|it| it.writers.clear());
        assert!(project.writer.check().is_err());
    }
}

#[test]
fn a_token_that_may_not_list_checks_still_learns_that_they_fail() {
    for kind in KINDS {
        let project = Project::new(kind);
        project.forge.edit(|it| {
            it.lacking.insert(if kind == Kind::GitHub {
                "contexts"
            } else {
                "jobs"
            })
        });
        project.push("story", "bad");
        let checks = project.settled(&project.open("story")).checks;
        assert_eq!(
            checks
                .iter()
                .map(|it| (it.outcome, it.is_required))
                .collect::<Vec<_>>(),
            [(Checks::Failing, true)],
            "{kind:?}"
        );
    }
}

#[test]
fn a_pass_is_that_of_a_required_check_only_where_the_forge_says_so() {
    for kind in KINDS {
        let project = Project::new(kind);
        let head = project.push("story", "good");
        project.forge.edit(|it| {
            let passed = vec![Check::new("test", Outcome::Passed, "")];
            it.checks.insert(head.clone(), passed);
        });
        let pull = project.open("story");
        let has_passed = || {
            let state = project.settled(&pull);
            assert_eq!(state.mergeability, Mergeability::Ready, "{kind:?}");
            state.passed_a_required_check
        };
        assert!(has_passed(), "{kind:?}");
        project.forge.edit(|it| it.rules.required_checks.clear());
        assert!(!has_passed(), "{kind:?}");
        project
            .forge
            .edit(|it| it.lacking.extend(["contexts", "jobs"]));
        assert!(!has_passed(), "{kind:?}");
    }
}
