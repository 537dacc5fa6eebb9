//! The bare repository behind a stand-in.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::Command;

pub(super) struct Git(pub PathBuf);

impl Git {
    /// Pushes to it are refused from now on, as a forge would refuse them.
    pub fn protect(&self, branch: &str) {
        let script = format!(
            "#!/bin/sh\nwhile read -r _ _ name; do\n  [ \"$name\" != refs/heads/{branch} ] || \
             {{ echo 'Protected branch update failed: changes must be made through a pull request' >&2; exit 1; }}\ndone\n"
        );
        let hook = self.0.join("hooks/pre-receive");
        fs::create_dir_all(self.0.join("hooks")).expect("a folder for hooks");
        fs::write(&hook, script).expect("a hook");
        fs::set_permissions(hook, fs::Permissions::from_mode(0o755)).expect("a hook that runs");
    }

    pub fn tip(&self, branch: &str) -> Option<String> {
        self.run(&["rev-parse", "--verify", &format!("refs/heads/{branch}")])
    }

    pub fn committer(&self, commit: &str) -> String {
        self.run(&["log", "-1", "--format=%cn", commit])
            .expect("a commit")
    }

    pub fn contains(&self, commit: &str, ancestor: &str) -> bool {
        self.run(&["merge-base", "--is-ancestor", ancestor, commit])
            .is_some()
    }

    /// `None` if they conflict.
    pub fn merged_tree(&self, base: &str, head: &str) -> Option<String> {
        self.run(&["merge-tree", "--write-tree", base, head])
    }

    pub fn commit(&self, tree: &str, parents: &[&str], message: &str) -> String {
        let mut arguments = vec!["commit-tree", tree, "-m", message];
        arguments.extend(parents.iter().flat_map(|parent| ["-p", parent]));
        self.run(&arguments).expect("a commit")
    }

    pub fn set_tip(&self, branch: &str, commit: &str) {
        self.run(&["update-ref", &format!("refs/heads/{branch}"), commit])
            .expect("a branch that moves");
    }

    fn run(&self, arguments: &[&str]) -> Option<String> {
        let mut git = Command::new("git");
        git.env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap_or_default())
            .env("GIT_CONFIG_NOSYSTEM", "1");
        git.arg("--git-dir").arg(&self.0).args([
            "-c",
            "user.name=Forge",
            "-c",
            "user.email=forge@example.com",
        ]);
        let output = git.args(arguments).output().expect("git");
        output
            .status
            .success()
            .then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}
