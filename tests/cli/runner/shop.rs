//! A workspace with one repository, whose remote and check both keep a log.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

pub const WRITES_ITS_FILE: &str = "echo $KEY > $KEY.txt; done_";
pub const APPROVES: &str = "approve";
const WEBHOOK_SECRET: &str = "example-secret";

/// Every script starts with this. `$RUN` counts the runs of one role on one story.
const PRELUDE: &str = r#"#!/bin/sh
KEY=$SCRUMLINE_ITEM
echo $$ >> "$NOTES/pids"
echo "$SCRUMLINE_ROLE $KEY" >> "$NOTES/runs"
RUN=$(grep -cx "$SCRUMLINE_ROLE $KEY" "$NOTES/runs")
case "$*" in
    acp) ;;
    *--input-format*) read -r first; printf '%s\n' "$first" ;;
    *) cat ;;
esac > "$NOTES/$SCRUMLINE_ROLE-$KEY-$RUN"
done_() { scrumline report "$KEY" --status done; }
approve() { git rev-parse HEAD >> "$NOTES/approved"; scrumline review "$KEY" --approve; }
hang() { sleep 300 & echo $! >> "$NOTES/pids"; wait; }
until_noted() { while [ ! -e "$NOTES/$1" ]; do sleep 0.05; done; }
"#;

const CHECK: &str = r#"#!/bin/sh
echo $$ >> "$NOTES/pids"
tree=$(git rev-parse 'HEAD^{tree}')
echo $tree >> "$NOTES/checked"
env > "$NOTES/check-environment"
[ ! -e "$NOTES/during-check" ] || . "$NOTES/during-check"
! grep -r BROKEN --include='*.txt' . && echo $tree >> "$NOTES/passed"
"#;

pub struct Shop {
    pub sandbox: Sandbox,
}

/// A runner in the background, which ends with the test.
pub struct Background(pub Child);

impl Shop {
    pub fn new(developer: &str, reviewer: &str) -> Self {
        Self::on(None, developer, reviewer)
    }

    pub fn on(postgres: Option<&str>, developer: &str, reviewer: &str) -> Self {
        let shop = Self::bare(postgres, developer, reviewer);
        shop.shell("git init -q --bare -b main origin.git; git -C origin.git config receive.denyNonFastForwards true");
        shop.shell("git clone -q origin.git person 2>/dev/null; cd person; git checkout -qb main; echo one > shared.txt; echo rules > AGENTS.md");
        shop.shell("cd person; git add .; git commit -qm Begin; git push -q origin main");
        shop.configure("");
        shop.sandbox.json(&["init", "APP"]);
        shop
    }

    /// With its scripts, but no repository, settings or store.
    pub fn bare(postgres: Option<&str>, developer: &str, reviewer: &str) -> Self {
        let mut sandbox = Sandbox::on(postgres);
        let notes = sandbox.folder().join("notes");
        fs::create_dir(&notes).unwrap();
        sandbox
            .set("SCRUMLINE_NOW", "")
            .set("PATH", &std::env::var("PATH").unwrap())
            .set("SCRUMLINE_GITLAB_WEBHOOK_SECRET", WEBHOOK_SECRET)
            .set("NOTES", notes.to_str().unwrap());
        let shop = Self { sandbox };
        shop.script("developer", developer);
        shop.script("reviewer", reviewer);
        shop.program("check", CHECK);
        shop
    }

    /// `more` holds dotted keys, like `runner.developers = 1`.
    pub fn configure(&self, more: &str) {
        let agent = |role| {
            format!(
                "runner.agents.{role}.command = ['./{role}']\nrunner.agents.{role}.env = ['NOTES', 'AGENT_KEY']\n"
            )
        };
        let base = format!(
            "project = 'APP'\nrunner.sandbox = 'off'\nrunner.checks = 3\nrunner.grace = '300ms'\nrunner.poll = '200ms'\n{}{}repositories.app.url = 'origin.git'\n\
             repositories.app.check = ['{}']\nrepositories.app.env = ['NOTES']\n",
            agent("developer"),
            agent("reviewer"),
            self.path("check").display()
        );
        let is_replaced =
            |line: &&str| more.contains(&format!("{} =", line.split(" =").next().unwrap()));
        self.sandbox.write(
            "scrumline.toml",
            base.lines()
                .filter(|line| !is_replaced(line))
                .chain([more])
                .collect::<Vec<_>>()
                .join("\n"),
        );
    }

    /// The setting that gives its remote an address with no path in it, for a store that is kept.
    pub fn made_up_address(&self) -> String {
        let address = "https://git.invalid/app.git";
        let remote = self.path("origin.git");
        let alias = format!("[url \"{}\"]\ninsteadOf = {address}\n", remote.display());
        self.sandbox.write("../home/.gitconfig", alias);
        format!("repositories.app.url = '{address}'")
    }

    pub fn script(&self, name: &str, body: &str) {
        self.program(name, &format!("{PRELUDE}{body}\n"));
    }

    pub fn program(&self, name: &str, text: &str) {
        // Written by another process, since a file that this one has open cannot be run.
        self.sandbox.write("program.new", text);
        self.shell(&format!("cp program.new '{name}'"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.sandbox.folder().join(name)
    }

    #[track_caller]
    pub fn shell(&self, script: &str) -> String {
        let mut command = Command::new("sh");
        command
            .args(["-ec", script])
            .current_dir(self.sandbox.folder())
            .env_clear()
            .env("PATH", std::env::var("PATH").unwrap());
        for name in [
            "GIT_AUTHOR_NAME",
            "GIT_AUTHOR_EMAIL",
            "GIT_COMMITTER_NAME",
            "GIT_COMMITTER_EMAIL",
        ] {
            command.env(name, "ana");
        }
        let output = command.output().unwrap();
        assert!(
            output.status.success(),
            "{script}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub fn add(&self, count: usize) {
        (1..=count).for_each(|number| {
            drop(
                self.sandbox
                    .json(&["add", &format!("Story {number}"), "--points", "1"]),
            )
        });
    }

    /// A backlog that starts now. Each story is a number, and perhaps more lines of TOML.
    pub fn backlog(&self, name: &str, seconds: i64, stories: &[(u32, &str)]) -> String {
        let start = Timestamp::now();
        let end = start + SignedDuration::from_secs(seconds);
        let mut text = format!(
            "name = '{name}'\nteam = 'blue'\ngoal = 'Ship it'\nstart = {start:.3}\nend = '{end:.3}'\n"
        );
        for (number, more) in stories {
            let (table, more) = more
                .strip_prefix("overflow")
                .map_or(("story", *more), |more| ("overflow", more));
            let scope = if more.contains("scope =") {
                ""
            } else {
                "scope = ['*.txt']\n"
            };
            text += &format!(
                "\n[[{table}]]\nkey = 'APP-{number}'\nrepository = 'app'\npoints = 1\nbrief = 'Brief {number}'\n\
                 stop_rule = 'Stop rule {number}'\nchecked_at = '{start:.0}'\n{scope}{more}\n"
            );
        }
        text
    }

    #[track_caller]
    pub fn commit(&self, name: &str, seconds: i64, stories: &[(u32, &str)]) {
        self.sandbox
            .write("sprint.toml", self.backlog(name, seconds, stories));
        self.sandbox.json(&["sprint", "commit", "sprint.toml"]);
    }

    /// Adds that many stories, and commits them all to a box that is long enough.
    pub fn stock(&self, count: u32) {
        self.add(count as usize);
        self.commit(
            "one",
            600,
            &(1..=count).map(|number| (number, "")).collect::<Vec<_>>(),
        );
    }

    /// The report of one sprint.
    #[track_caller]
    pub fn run(&self) -> Value {
        let report = self.sandbox.json(&["sprint", "run", "--once"])["sprints"][0].clone();
        self.assert_sound();
        report
    }

    pub fn start(&self, args: &[&str]) -> Background {
        Background(
            self.sandbox
                .command(args)
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    }

    pub fn note(&self, name: &str) -> String {
        fs::read_to_string(self.path("notes").join(name)).unwrap_or_default()
    }

    pub fn on_main(&self) -> Vec<String> {
        self.shell("git -C origin.git ls-tree -r --name-only main")
            .lines()
            .map(str::to_owned)
            .collect()
    }

    /// A person's commit, of whatever the script does in their working copy.
    pub fn push(&self, subject: &str, script: &str) {
        self.shell(&format!("cd person; git pull -q origin main\n{script}\ngit add -A; git commit -q --allow-empty -m '{subject}'; git push -q"));
    }

    /// Adds that many stories that may change any file, and commits them.
    pub fn stock_unscoped(&self, count: u32) {
        self.add(count as usize);
        self.commit(
            "one",
            600,
            &Vec::from_iter((1..=count).map(|number| (number, "scope = ['**']"))),
        );
    }

    /// How often agents of that role were run.
    pub fn runs_of(&self, role: &str) -> usize {
        self.note("runs").matches(role).count()
    }

    pub fn in_clone(&self, git: &str) -> String {
        self.shell(&format!(
            "git -C .scrumline/runner/blue/repositories/app/clone.git {git}"
        ))
    }

    pub fn as_approver(&self, args: &[&str]) {
        let token = self.sandbox.approve_token("ana");
        let mut command = self.sandbox.command(args);
        let ran = self
            .sandbox
            .ran(command.env("SCRUMLINE_TOKEN", token).output().unwrap());
        assert_eq!(ran.status, 0, "{ran}");
    }

    /// Delivers GitLab's news of a request from that branch.
    pub fn hear_of_request(&self, branch: &str, state: &str, updated: &str) {
        let number: u32 = branch.rsplit('-').next().unwrap().parse().unwrap();
        let request = json!({
            "iid": number, "title": "Work", "url": format!("https://gitlab.example/app/-/merge_requests/{number}"),
            "state": state, "source_branch": branch, "target_branch": "main", "updated_at": updated,
        });
        let project = json!({"id": 7, "default_branch": "main"});
        let news = json!({"object_kind": "merge_request", "project": project, "object_attributes": request});
        let server = self.sandbox.serve();
        let delivery = server
            .post("/webhooks/gitlab")
            .header("X-Gitlab-Token", WEBHOOK_SECRET);
        assert_eq!(
            delivery.body(news.to_string()).send().unwrap().status(),
            200
        );
    }

    /// Each of the runner's merges is of approved commits and is a tree that passed, and no process is left.
    #[track_caller]
    pub fn assert_sound(&self) {
        for merge in self
            .shell("git -C origin.git log --first-parent --author=Scrumline --format='%T %P' main")
            .lines()
        {
            let ids: Vec<&str> = merge.split(' ').collect();
            assert!(self.note("passed").contains(ids[0]), "{merge} did not pass");
            assert!(
                ids.len() > 2
                    && ids[2..]
                        .iter()
                        .all(|commit| self.note("approved").contains(commit)),
                "{merge} was not approved"
            );
        }
        assert_eq!(self.alive(), "");
    }

    /// Of the processes that the scripts noted as their own.
    pub fn alive(&self) -> String {
        // The number of a process that has ended may be given to a stranger.
        self.shell(
            "touch notes/ended; for pid in $(grep -svxFf notes/ended notes/pids); do
                if kill -0 $pid 2>/dev/null; then echo $pid; else echo $pid >> notes/ended; fi
            done",
        )
    }
}

/// How long a runner lives before it is killed. Later ones live longer, so that a slow machine gets there too.
pub fn lifetime(random: &mut fastrand::Rng, first: Duration, kills: i32) -> Duration {
    first.mul_f64(random.f64() * 1.1_f64.powi(kills))
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The numbers of a report's tally, in order.
pub fn numbers(tally: &Value) -> Vec<u32> {
    let mut numbers: Vec<u32> = tally["keys"]
        .as_array()
        .unwrap()
        .iter()
        .map(|key| key.as_str().unwrap()[4..].parse().unwrap())
        .collect();
    numbers.sort_unstable();
    numbers
}
