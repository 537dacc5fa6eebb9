//! Inside a git repository, the board outlives whatever is done to the checkout.

use std::process::Command;

use serde_json::{Value, json};

use crate::board::backlog;
use crate::mcp::Agent;
use crate::releases;
use crate::sandbox::{Sandbox, keys};

impl Sandbox {
    /// Runs a script that must succeed, with git and `scrumline` at hand.
    #[track_caller]
    pub fn script(&self, script: &str) -> String {
        let program = self.command(&[]);
        let variables = program
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?)));
        let prelude = r#"scrumline() { "$0" "$@"; }
            git() { command git -c user.name=ana -c user.email=ana@example.com -c protocol.file.allow=always "$@"; }
            commit() { git add -A; git commit -qm Work; }"#;
        let output = Command::new("sh")
            .args(["-ec", &format!("{prelude}\n{script}")])
            .arg(program.get_program())
            .current_dir(self.folder())
            .env_clear()
            .envs(variables)
            .env("PATH", std::env::var("PATH").unwrap())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .output();
        let ran = self.ran(output.unwrap());
        assert_eq!(ran.status, 0, "{script}\n{ran}");
        ran.stdout
    }

    /// The titles of the open items, as seen from a folder.
    #[track_caller]
    fn titles_in(&self, folder: &str) -> Vec<String> {
        let listed = self.script(&format!("cd '{folder}'; scrumline list --json"));
        let listed: Value = serde_json::from_str(&listed).unwrap();
        let items = listed["items"].as_array().unwrap().iter();
        items
            .map(|item| item["title"].as_str().unwrap().to_owned())
            .collect()
    }

    #[track_caller]
    fn error_of(&self, script: &str) -> Value {
        let said = self.script(&format!("! ({script} --json 2>&1)"));
        serde_json::from_str::<Value>(&said).unwrap()["error"].take()
    }

    fn store_path(&self) -> Value {
        self.json(&["doctor"])["checks"][1]["path"].take()
    }
}

fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.script("git init -q; scrumline init APP; scrumline add One; commit");
    sandbox
}

#[test]
fn git_cannot_clean_or_stash_the_board_away() {
    let sandbox = repository();
    for command in ["clean -xfd", "clean -xffd", "stash --all"] {
        sandbox.script(&format!("touch litter; git {command}; test ! -e litter"));
        assert_eq!(sandbox.titles_in("."), ["One"], "{command}");
    }
    assert_eq!(sandbox.json(&["add", "Two"])["key"], "APP-2");
    assert_eq!(
        sandbox.store_path(),
        "$SANDBOX/work/.git/scrumline/scrumline.db"
    );
    assert_eq!(
        sandbox.script("ls -A; ls -ld .git/scrumline | cut -c-10"),
        ".git\nscrumline.toml\ndrwx------\n"
    );
}

#[test]
fn a_store_with_no_settings_survives_too() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "jira.csv",
        "Issue key,Summary,Status\nPAY-1,Refunds,To Do\n",
    );
    sandbox.script("git init -q; scrumline import jira.csv; git clean -xffd; mkdir deep");
    assert_eq!(sandbox.titles_in("deep"), ["Refunds"]);
}

#[test]
fn each_subfolder_keeps_its_own_board_through_renames() {
    let sandbox = repository();
    sandbox.script(
        "for name in a/b a%2Fb; do mkdir -p $name; (cd $name; scrumline init WEB; scrumline add $name); done
        commit; git mv a/b c; commit; git clean -xffd",
    );
    assert_eq!(sandbox.titles_in("c"), ["a/b"]);
    sandbox.script("git checkout -q HEAD~");
    for (folder, title) in [(".", "One"), ("a/b", "a/b"), ("a%2Fb", "a%2Fb")] {
        assert_eq!(sandbox.titles_in(folder), [title]);
    }
    // A copy takes nothing from a workspace that is still there.
    assert_eq!(
        sandbox.error_of("cp -r a/b copy; cd copy; scrumline list")["code"],
        "store_missing"
    );
    // With another project named as well, only a person can tell whose store it is.
    let error = sandbox.error_of(
        "mv a/b d; rm -r copy; cd d; echo \"project = 'OPS'\" > scrumline.toml; scrumline list",
    );
    assert!(
        error["hint"]
            .as_str()
            .unwrap()
            .contains(".git/scrumline-a%2Fb)"),
        "{error}"
    );
}

#[test]
fn worktrees_on_either_side_of_a_rename_share_the_board() {
    let sandbox = Sandbox::new();
    sandbox.script(
        "git init -q main; cd main; mkdir pay; cd pay; scrumline init PAY; scrumline add First; cd ..; commit
         git worktree add -q ../old -b old; git worktree add -q ../new -b new
         cd ../new; git mv pay payments; commit; cd payments; scrumline add Second
         cd ../../main; git merge -q new; cd payments; scrumline add Third",
    );
    for folder in ["old/pay", "new/payments", "main/payments"] {
        assert_eq!(
            sandbox.titles_in(folder),
            ["First", "Second", "Third"],
            "{folder}"
        );
    }
}

#[test]
fn a_clone_has_no_board_until_someone_starts_one() {
    let sandbox = repository();
    sandbox.script("git clone -q . ../clone");
    let error = sandbox.error_of("cd ../clone; scrumline add Two");
    assert_eq!(error["code"], "store_missing");
    sandbox.script("cd ../clone; test ! -e .git/scrumline; SCRUMLINE_DIR=../work scrumline add Two; scrumline init APP; scrumline add Anew");
    assert_eq!(sandbox.titles_in("."), ["One", "Two"]);
    assert_eq!(sandbox.titles_in("../clone"), ["Anew"]);
}

#[test]
fn the_board_goes_with_a_checkout_that_is_copied_or_moved() {
    let sandbox = repository();
    sandbox.script("cp -r . ../copy; cd ../copy; scrumline add Two; git worktree add -q ../tree; cd ..; mv copy moved");
    assert_eq!(sandbox.titles_in("."), ["One"]);
    for command in ["add Three", "init APP"] {
        let error = sandbox.error_of(&format!("cd ../tree; scrumline {command}"));
        assert!(
            error["hint"]
                .as_str()
                .unwrap()
                .contains("git worktree repair"),
            "{error}"
        );
    }
    sandbox
        .script("cd ../moved; git worktree repair 2>&1; SCRUMLINE_DIR=../tree scrumline add Three");
    assert_eq!(sandbox.titles_in("../tree"), ["One", "Two", "Three"]);
}

#[test]
fn a_submodule_and_a_bare_repository_share_a_board_with_their_worktrees() {
    let sandbox = repository();
    sandbox.script(
        "git clone -q --bare . ../bare.git; git submodule -q add ../bare.git part; commit
        (cd part; scrumline init APP; scrumline add Part; git worktree add -q ../../part-tree; git clean -xffd)
        cd ../bare.git; git worktree add -q ../one; git worktree add -q ../two
        cd ../one; scrumline init APP; scrumline add Bare; git clean -xffd",
    );
    for (folder, title) in [
        (".", "One"),
        ("part", "Part"),
        ("../part-tree", "Part"),
        ("../two", "Bare"),
    ] {
        assert_eq!(sandbox.titles_in(folder), [title]);
    }
}

#[test]
fn a_folder_that_only_lies_below_a_repository_keeps_its_data() {
    let mut sandbox = repository();
    sandbox.script(
        "scrumline export --output backup.jsonl; SCRUMLINE_DIR=trial scrumline import backup.jsonl
        test -f trial/.scrumline/scrumline.db
        mkdir linked ../disk; cd linked; ln -s ../../disk .scrumline; scrumline init WEB; scrumline list
        test -f ../../disk/scrumline.db",
    );
    let home = sandbox.folder();
    sandbox.set("HOME", home.to_str().unwrap()).script(
        "scrumline demo; test -f .cache/scrumline/demo/.scrumline/scrumline.db
        mkdir shop; cd shop; scrumline init SHOP; scrumline add Cart; cd ..; mv shop ../shop",
    );
    assert_eq!(sandbox.titles_in("../shop"), ["Cart"]);
    assert_eq!(sandbox.script("ls .git | grep scrumline"), "scrumline\n");
}

#[test]
fn a_subfolder_that_becomes_a_repository_takes_its_board_along() {
    let sandbox = repository();
    sandbox.script("mkdir web; cd web; scrumline init WEB; scrumline add Page; git init -q; scrumline list; cd ..; mv web ../web");
    assert_eq!(sandbox.titles_in("../web"), ["Page"]);
}

#[test]
fn a_released_store_is_moved_once_however_many_come_at_once() {
    for release in releases::all() {
        let sandbox = releases::opened(&release);
        sandbox.script("git init -q");
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| sandbox.json(&["show", "APP-3", "--project", "APP"]));
            }
        });
        sandbox.script("test ! -e .scrumline; git clean -xffd");
        releases::assert_whole(&sandbox, &release);
    }
}

#[test]
fn a_store_is_not_moved_from_under_a_server_nor_without_its_log() {
    let sandbox = backlog(None, &["One"]);
    let token = sandbox.token("ana", "write");
    let server = sandbox.serve();
    server.call(&token, "create_item", json!({ "title": "Two" }));
    sandbox.script("git init -q; commit; scrumline add Three");
    server.call(&token, "create_item", json!({ "title": "Four" }));
    let check = &sandbox.json(&["doctor"])["checks"][1];
    assert_eq!(check["path"], "$SANDBOX/work/.scrumline/scrumline.db");
    assert!(check["hint"].as_str().unwrap().contains("git clean"));

    // Killed, it leaves its last changes in the log.
    drop(server);
    sandbox.script(
        "test -s .scrumline/scrumline.db-wal; echo mine > .scrumline/notes; scrumline list",
    );
    assert_eq!(sandbox.script("ls -A .scrumline"), ".gitignore\nnotes\n");
    sandbox.script("git clean -xffd");
    let found = Agent::start(&sandbox, &[]).call("find_work_to_pick_up", json!({}));
    assert_eq!(keys(&found["items"]), ["APP-1", "APP-2", "APP-3", "APP-4"]);
}

#[test]
fn of_two_stores_neither_is_chosen() {
    let sandbox = repository();
    sandbox.script("SCRUMLINE_DIR=../old scrumline init APP; SCRUMLINE_DIR=../old scrumline add Old; mv ../old/.scrumline .");
    for command in [&["list"][..], &["init", "APP"], &["export"]] {
        assert_eq!(sandbox.failure(command), (1, "two_stores".into()));
    }
    sandbox.script("mv .scrumline ../old");
    assert_eq!(sandbox.titles_in("."), ["One"]);
    assert_eq!(sandbox.titles_in("../old"), ["Old"]);
}
