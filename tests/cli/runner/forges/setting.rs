//! A shop whose remote is a forge with a protected branch.

use std::ops::Deref;
use std::path::Path;
use std::process::Command;

use scrumline_standins::forge::{Check, Editor, Forge, Kind, Outcome, Repository, Status, TOKEN};
use serde_json::Value;

use crate::runner::shop::{APPROVES, Shop, numbers};

pub const KINDS: [Kind; 2] = [Kind::GitHub, Kind::GitLab];
/// Adds a line to its file in each run.
pub const ADDS_A_LINE: &str = "echo $KEY-$RUN >> $KEY.txt; done_";

pub struct Forged {
    pub shop: Shop,
    pub forge: Forge,
    kind: Kind,
}

impl Forged {
    pub fn new(kind: Kind, developer: &str) -> Self {
        Self::of(kind, Shop::new(developer, APPROVES))
    }

    /// Its required check fails on a commit that has `RED` in a file, and once if `notes/flake` exists.
    /// Another check always fails, and is not required.
    pub fn of(kind: Kind, shop: Shop) -> Self {
        let bare = shop.path("origin.git");
        let flake = shop.path("notes/flake");
        Self::with_ci(kind, shop, move |commit| {
            let log = format!("> app@1.0.0 test\nnot ok 1 - it is red\nsigned in with {TOKEN}\n");
            let fails = std::fs::remove_file(&flake).is_ok() || has_red(&bare, commit);
            let outcome = if fails {
                Outcome::Failed
            } else {
                Outcome::Passed
            };
            vec![
                Check::new("lint", Outcome::Failed, "Untidy"),
                Check::new("test", outcome, &log),
            ]
        })
    }

    pub fn with_ci(
        kind: Kind,
        mut shop: Shop,
        ci: impl FnMut(&str) -> Vec<Check> + Send + 'static,
    ) -> Self {
        println!("{kind:?}");
        let mut repository = Repository::new("acme/app")
            .on_git(&shop.path("origin.git"))
            .with_ci(ci);
        repository.rules.required_checks = vec!["test".to_owned()];
        repository.writers.insert("bo".to_owned());
        let forge = Forge::start(kind, repository);
        for (name, value) in forge.env() {
            shop.sandbox.set(name, &value);
        }
        let forged = Self { shop, forge, kind };
        forged.configure("");
        forged
    }

    pub fn configure(&self, more: &str) {
        let forge = format!("{:?}", self.kind).to_lowercase();
        self.shop
            .configure(&format!("repositories.app.{forge} = 'acme/app'\n{more}"));
    }

    /// With that many stories, whose pull requests wait for a person's approval.
    pub fn awaiting_review(self, stories: u32) -> Self {
        self.forge.edit(|it| it.rules.approvals = 1);
        self.stock(stories);
        let report = self.merges(&[]);
        assert_eq!(
            report["pull_requests"].as_array().unwrap().len(),
            stories as usize,
            "{report}"
        );
        self
    }

    /// Runs a sprint, in which these stories merge and no others.
    #[track_caller]
    pub fn merges(&self, stories: &[u32]) -> Value {
        let report = self.run();
        assert_eq!(numbers(&report["merged"]), stories, "{report}");
        report
    }

    /// Does something to a story's pull request as `bo`, who may write.
    pub fn as_bo(&self, story: u32, act: impl FnOnce(Editor) -> Editor) {
        self.forge.edit(|it| {
            let branch = format!("scrumline/APP-{story}");
            let pull = it.pulls.iter().rfind(|pull| pull.branch == branch);
            let number = pull.expect("a pull request").number;
            act(it.pull(number).by("bo").at(jiff::Timestamp::now()));
        });
    }

    /// A person's commit on a story's branch, of whatever the script does there. Gives that commit.
    pub fn push_to(&self, story: u32, script: &str) -> String {
        let branch = format!("scrumline/APP-{story}");
        self.shell(&format!(
            "cd person; git fetch -q; git checkout -qB theirs origin/{branch}\n{script}\ngit add -A
            git diff --cached --quiet || git commit -qm Theirs; git push -qf origin HEAD:{branch}; git rev-parse HEAD"
        ))
    }

    /// How many pull requests there are, and how many of them are merged.
    pub fn requests(&self) -> (usize, usize) {
        self.forge.edit(|it| {
            let merged = it
                .pulls
                .iter()
                .filter(|pull| matches!(pull.status, Status::Merged { .. }));
            (it.pulls.len(), merged.count())
        })
    }

    pub fn file_on_main(&self, path: &str) -> String {
        self.shell(&format!("git -C origin.git show main:{path}"))
    }
}

impl Deref for Forged {
    type Target = Shop;

    fn deref(&self) -> &Shop {
        &self.shop
    }
}

fn has_red(bare: &Path, commit: &str) -> bool {
    let mut git = Command::new("git");
    git.env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .current_dir(bare);
    git.args(["grep", "-q", "RED", commit])
        .status()
        .unwrap()
        .success()
}
