//! Fills a checkout's submodules, for stories to read. Their commits are fetched into the clone, so runs need no network.

use std::fs;
use std::path::Path;

use scrumline_core::runs::ObjectId;
use scrumline_core::{Code, Error, Result, text};

use super::{POINTER, Repository, succeeded};
use crate::folders::io_error;
use crate::untrusted::vacate;

const DEEPEST: usize = 5;

/// Building against a submodule leaves these in it, and that is no change to it.
const BUILT: &str = "__pycache__/\n*.pyc\n*.egg-info/\n*.o\n*.a\n*.so\n*.d\n*.class\nnode_modules/\ntarget/\nbuild/\n";

/// A repository that may have submodules.
struct Parent<'a> {
    folder: &'a Path,
    url: &'a str,
    commit: &'a ObjectId,
    /// The commit whose `.gitmodules` is believed.
    listed_in: &'a str,
    depth: usize,
}

impl Repository {
    /// The addresses are the branch's, since a story's own could send our git anywhere.
    pub(super) fn fill_submodules(&self, worktree: &Path, commit: &ObjectId) -> Result<()> {
        if self.settings.without_submodules {
            return Ok(());
        }
        self.fill(&Parent {
            folder: worktree,
            url: &self.url,
            commit,
            listed_in: &self.tracking(),
            depth: 0,
        })
    }

    fn fill(&self, parent: &Parent) -> Result<()> {
        let listing = format!("{}:.gitmodules", parent.listed_in);
        let Ok(settings) = self.git(&[
            "config",
            "-z",
            "--no-includes",
            "--blob",
            &listing,
            "--list",
        ]) else {
            return Ok(());
        };
        let settings: Vec<(&str, &str)> = settings
            .split('\0')
            .filter_map(|entry| entry.split_once('\n'))
            .collect();
        for (name, path) in settings
            .iter()
            .filter_map(|(key, path)| Some((key.strip_suffix(".path")?, *path)))
        {
            let setting = |field: &str| {
                settings
                    .iter()
                    .find(|(key, _)| *key == format!("{name}.{field}"))
                    .map(|(_, value)| *value)
            };
            let is_wanted = setting("update") != Some("none") && parent.depth < DEEPEST;
            let (Some(commit), Some(url), true) =
                (self.pinned(parent.commit, path), setting("url"), is_wanted)
            else {
                continue;
            };
            let url = resolved(url, parent.url);
            self.fetch_submodule(&url, &commit).map_err(|said| {
                let message = format!("Cannot fetch the submodule {path} of {}: {}", self.name, text::shorten(&said, 400));
                Error::failed(Code::Submodules, message).hint(format!(
                    "Check that git can reach it without a prompt, or set without_submodules = true under [repositories.{}]",
                    self.name
                ))
            })?;
            let folder = vacate(parent.folder, Path::new(path)).map_err(io_error(parent.folder))?;
            self.check_out_submodule(&folder, &commit)?;
            self.fill(&Parent {
                folder: &folder,
                url: &url,
                commit: &commit,
                listed_in: &commit.0,
                depth: parent.depth + 1,
            })?;
        }
        Ok(())
    }

    /// The commit that a submodule is at.
    fn pinned(&self, commit: &ObjectId, path: &str) -> Option<ObjectId> {
        let entry = self.git(&["ls-tree", "-z", &commit.0, "--", path]).ok()?;
        let (about, found) = entry.strip_prefix(POINTER)?.split_once('\t')?;
        let id = about
            .rsplit(' ')
            .next()
            .filter(|_| found.trim_end_matches('\0') == path)?;
        Some(ObjectId(id.to_owned()))
    }

    fn fetch_submodule(&self, url: &str, commit: &ObjectId) -> Result<(), String> {
        let _turn = self.wait_for_turn();
        // It is written last, so a fetch that was cut short is made again.
        let note = format!("refs/scrumline/submodules/{commit}");
        if self.resolve(&note).is_some() {
            return Ok(());
        }
        // As in git, a repository from elsewhere may not name a folder of this machine.
        let is_local = self.url.starts_with('/') || self.url.starts_with("file:");
        let folders = format!(
            "protocol.file.allow={}",
            if is_local { "always" } else { "never" }
        );
        let fetch = |refspec: &str| {
            self.with_remote(&[
                "-c",
                &folders,
                "fetch",
                "--quiet",
                "--no-tags",
                "--no-recurse-submodules",
                "--",
                url,
                refspec,
            ])
        };
        // Some servers give a commit only by way of a branch.
        fetch(&commit.0).or_else(|_| fetch(&format!("+refs/heads/*:{note}-branches/*")))?;
        self.git(&["update-ref", &note, &commit.0])
            .map(drop)
            .map_err(|_| format!("it has no commit {commit}"))
    }

    fn check_out_submodule(&self, folder: &Path, commit: &ObjectId) -> Result<()> {
        let git_folder = folder.join(".git");
        let git = |arguments: &[&str]| {
            succeeded(arguments, self.run(&git_folder, Some(folder), arguments)?)
        };
        fs::create_dir_all(git_folder.join("info"))
            .and_then(|()| fs::write(git_folder.join("info/exclude"), BUILT))
            .and_then(|()| self.share_objects(&git_folder))
            .map_err(io_error(&git_folder))?;
        git(&["init", "--quiet", "--template="])?;
        git(&[
            "checkout",
            "--quiet",
            "--no-recurse-submodules",
            "--detach",
            &commit.0,
        ])
        .map(drop)
    }
}

/// An address such as `../lib.git` is read from that of the repository that names it.
fn resolved(url: &str, parent: &str) -> String {
    if !url.starts_with("./") && !url.starts_with("../") {
        return url.to_owned();
    }
    let mut address = format!("{}/", parent.trim_end_matches('/'));
    for part in url.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." {
            let above = address.trim_end_matches('/').rfind(['/', ':']);
            address.truncate(above.map_or(0, |end| end + 1));
        } else {
            address.push_str(&format!("{part}/"));
        }
    }
    address.trim_end_matches('/').to_owned()
}

#[cfg(test)]
mod tests {
    use super::resolved;

    #[test]
    fn a_relative_address_is_beside_its_parent() {
        for (url, parent, expected) in [
            (
                "../lib.git",
                "https://git.example/shop/app.git",
                "https://git.example/shop/lib.git",
            ),
            (
                "../../other/lib",
                "git@git.example:shop/app.git",
                "git@git.example:other/lib",
            ),
            ("./lib", "/srv/app.git/", "/srv/app.git/lib"),
            ("git@git.example:lib", "/srv/app.git", "git@git.example:lib"),
        ] {
            assert_eq!(resolved(url, parent), expected);
        }
    }
}
