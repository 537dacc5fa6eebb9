//! A person's own working copy, which tells where their repository is and how it is tested.

use std::path::{Path, PathBuf};

use scrumline_core::{Code, Error, Result, text};
use scrumline_git::{Failure, Git, Variables};

use crate::recipe::{Files, Testing};
use crate::sandbox::find_program;

/// Where work merges in a repository with no remote. Git refuses a push to the branch that is checked out.
const OWN_BRANCH: &str = "scrumline-work";
const USUAL_BRANCHES: [&str; 3] = ["main", "master", "trunk"];

pub struct Checkout {
    pub root: PathBuf,
    git_folder: PathBuf,
    variables: Variables,
}

/// Where agents' work would be merged.
pub struct Target {
    /// With no password in it.
    pub url: String,
    pub branch: String,
    /// `None` where the checkout itself is the repository.
    remote: Option<String>,
}

struct FilesAt<'a> {
    checkout: &'a Checkout,
    commit: String,
    paths: Vec<String>,
}

impl Checkout {
    pub fn around(folder: &Path, variables: Variables) -> Option<Self> {
        let root = folder.ancestors().find(|it| it.join(".git").exists())?;
        Some(Self {
            root: root.to_owned(),
            git_folder: root.join(".git"),
            variables,
        })
    }

    /// The remote's main branch, unless another is `named`. Nothing is asked of the remote itself.
    pub fn target(&self, named: Option<&str>) -> Result<Target> {
        if let Err(failure @ Failure::NotStarted(_)) = self.git().run(&["--version"]) {
            return Err(Error::failed(Code::NoGit, failure.to_string())
                .hint("Install git 2.38 or newer, on the PATH"));
        }
        if !self.has("HEAD") {
            return Err(Error::invalid(
                Code::NoRepository,
                "This repository has no commit for agents to start from",
            )
            .hint("Commit what you have, with a test that passes"));
        }
        let current = self.current_branch();
        let Some(remote) = self.remote(current.as_deref())? else {
            let branch = named.unwrap_or(OWN_BRANCH).to_owned();
            return Ok(Target {
                url: self.root.to_string_lossy().into_owned(),
                branch,
                remote: None,
            });
        };
        let tracking = format!("refs/remotes/{remote}/");
        let head = self
            .ask(&["symbolic-ref", &format!("{tracking}HEAD")])
            .filter(|head| self.has(head));
        let head = head.and_then(|head| Some(head.strip_prefix(&tracking)?.to_owned()));
        let usual = || {
            USUAL_BRANCHES
                .into_iter()
                .find(|name| self.has(&format!("{tracking}{name}")))
        };
        let branch = named
            .map(str::to_owned)
            .or(head)
            .or_else(|| usual().map(str::to_owned))
            .or(current);
        let branch = branch.ok_or_else(|| {
            Error::invalid(
                Code::NoRepository,
                "No branch is checked out, and the remote names no main one",
            )
            .hint("Say which to merge into with --branch NAME")
        })?;
        let url = self
            .ask(&["remote", "get-url", "--", &remote])
            .unwrap_or_default();
        Ok(Target {
            url: without_password(&scrumline_git::address(&url, &self.root)),
            branch,
            remote: Some(remote),
        })
    }

    /// From the files that agents would start with.
    pub fn testing(&self, target: &Target) -> Option<Testing> {
        let commit = self.start_of(target);
        let listed = self
            .git()
            .run(&["ls-tree", "-r", "-z", "--name-only", &commit])
            .ok()?;
        let paths = listed.split_terminator('\0').map(str::to_owned).collect();
        let is_installed = |program: &str| find_program(program, &self.variables).is_some();
        Testing::of(
            &FilesAt {
                checkout: self,
                commit,
                paths,
            },
            &is_installed,
        )
    }

    /// What a person would not expect of where agents start, and where their work goes.
    pub fn surprises(&self, target: &Target) -> Vec<String> {
        let branch = &target.branch;
        let mut surprises = Vec::new();
        if target.remote.is_none() {
            surprises.push(format!(
                "There is no remote, so work is merged into the branch {branch} here. Take it with `git merge {branch}`"
            ));
        }
        let unseen = self.ask(&[
            "rev-list",
            "--count",
            &format!("{}..HEAD", self.start_of(target)),
        ]);
        if let Some(count @ 1..) = unseen.and_then(|count| count.parse::<usize>().ok()) {
            let commits = text::count(count, "commit");
            surprises.push(format!(
                "Agents start from {branch}, without the {commits} that only your checkout has"
            ));
        }
        if self
            .ask(&[
                "--no-optional-locks",
                "status",
                "--porcelain",
                "--untracked-files=no",
            ])
            .is_some()
        {
            surprises
                .push("Agents will not see the changes that you have not committed".to_owned());
        }
        surprises
    }

    /// With no remote, makes the agents' branch, or brings it up to a checkout that has all of it.
    pub fn prepare(&self, target: &Target) -> Result<()> {
        if !self.would_move(target) {
            return Ok(());
        }
        self.git()
            .run(&["branch", "--force", OWN_BRANCH, "HEAD"])
            .map(drop)
            .map_err(|failure| {
                Error::failed(
                    Code::GitFailed,
                    format!(
                        "Cannot set the branch {OWN_BRANCH}: {}",
                        failure.to_string().trim()
                    ),
                )
                .hint("Check out another branch, and try again")
            })
    }

    fn would_move(&self, target: &Target) -> bool {
        let own = format!("refs/heads/{OWN_BRANCH}");
        let is_behind = || {
            self.git()
                .run(&["merge-base", "--is-ancestor", &own, "HEAD"])
                .is_ok()
        };
        target.remote.is_none() && target.branch == OWN_BRANCH && (!self.has(&own) || is_behind())
    }

    /// As far as is known here.
    fn start_of(&self, target: &Target) -> String {
        let tip = match &target.remote {
            Some(remote) => format!("refs/remotes/{remote}/{}", target.branch),
            None => format!("refs/heads/{}", target.branch),
        };
        if self.has(&tip) && !self.would_move(target) {
            tip
        } else {
            "HEAD".to_owned()
        }
    }

    fn current_branch(&self) -> Option<String> {
        Some(
            self.ask(&["symbolic-ref", "HEAD"])?
                .strip_prefix("refs/heads/")?
                .to_owned(),
        )
    }

    /// `origin` comes before what the branch follows, which in a fork is somebody else's repository.
    fn remote(&self, branch: Option<&str>) -> Result<Option<String>> {
        let listed = self.ask(&["remote"]).unwrap_or_default();
        let remotes = Vec::from_iter(listed.lines());
        let followed =
            branch.and_then(|branch| self.ask(&["config", &format!("branch.{branch}.remote")]));
        let known = [Some("origin"), followed.as_deref()]
            .into_iter()
            .flatten()
            .find(|name| remotes.contains(name));
        match (known, remotes.as_slice()) {
            (Some(name), _) | (None, &[name]) => Ok(Some(name.to_owned())),
            (None, []) => Ok(None),
            (None, several) => Err(Error::invalid(
                Code::WhichRepository,
                format!(
                    "There are several remotes, and none is origin: {}",
                    text::list(several)
                ),
            )
            .hint("Add [repositories.NAME] to scrumline.toml, with the url to merge into")),
        }
    }

    fn has(&self, reference: &str) -> bool {
        self.ask(&[
            "rev-parse",
            "--quiet",
            "--verify",
            &format!("{reference}^{{commit}}"),
        ])
        .is_some()
    }

    /// `None` if it fails or prints nothing.
    fn ask(&self, arguments: &[&str]) -> Option<String> {
        let printed = self.git().run(arguments).ok()?;
        Some(printed.trim().to_owned()).filter(|printed| !printed.is_empty())
    }

    fn git(&self) -> Git<'_> {
        Git::new(&self.git_folder, &self.variables).in_worktree(&self.root)
    }
}

impl Target {
    /// The last part of its address, made fit to name a section and a folder.
    pub fn name(&self) -> String {
        let address = self
            .url
            .trim_end_matches('/')
            .trim_end_matches(".git")
            .trim_end_matches('/');
        let last = address.rsplit(['/', ':']).next().unwrap_or_default();
        let words = last
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty());
        let mut name = Vec::from_iter(words).join("-").to_lowercase();
        name.truncate(40);
        if name.is_empty() {
            "app".to_owned()
        } else {
            name
        }
    }
}

impl Files for FilesAt<'_> {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn text(&self, path: &str) -> Option<String> {
        self.checkout
            .git()
            .run(&["cat-file", "blob", &format!("{}:{path}", self.commit)])
            .ok()
    }
}

/// The settings are meant to be committed. Over HTTP, a token may also stand in the user's place.
fn without_password(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else {
        return url.to_owned();
    };
    let authority = rest.split('/').next().unwrap_or_default();
    let Some((login, _)) = authority.rsplit_once('@') else {
        return url.to_owned();
    };
    let place = &rest[login.len() + 1..];
    match login.split(':').next() {
        Some(user) if scheme.contains("ssh") => format!("{scheme}://{user}@{place}"),
        _ => format!("{scheme}://{place}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_loses_its_password_and_gives_a_name() {
        for (given, kept, name) in [
            (
                "https://ana:s@cret@git.example/shop/My.App.git/",
                "https://git.example/shop/My.App.git/",
                "my-app",
            ),
            (
                "https://token@git.example/a@b",
                "https://git.example/a@b",
                "a-b",
            ),
            (
                "ssh://git:secret@git.example:22/web",
                "ssh://git@git.example:22/web",
                "web",
            ),
            ("git@git.example:web.git", "git@git.example:web.git", "web"),
            ("/srv/店/.git", "/srv/店/.git", "app"),
        ] {
            let target = Target {
                url: without_password(given),
                branch: String::new(),
                remote: None,
            };
            assert_eq!((target.url.as_str(), target.name().as_str()), (kept, name));
        }
    }
}
