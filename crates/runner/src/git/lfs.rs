//! Git LFS, which keeps large files beside a repository and only pointers to them in it.
//! It relies on hooks and on a named remote, and the runner's clone has neither.

use std::path::PathBuf;

use scrumline_core::runs::ObjectId;
use scrumline_core::{Code, Error, Result, text};

use super::Repository;
use crate::recipe::Files;

const POINTS_TO: &str = "oid sha256:";

impl Repository {
    /// Refuses a commit that uses LFS on a machine that lacks it.
    pub(super) fn require_lfs_for(&self, commit: &ObjectId) -> Result<()> {
        if !self.uses_lfs(commit)? || self.git(&["lfs", "version"]).is_ok() {
            return Ok(());
        }
        let message = format!("{} uses Git LFS, which is not installed", self.name);
        Err(Error::invalid(Code::NoProgram, message).hint("Install git-lfs, on the PATH"))
    }

    /// So that a checkout of the commit has its files' content.
    pub(super) fn download_large_files(&self, commit: &ObjectId) -> Result<()> {
        if !self.uses_lfs(commit)? {
            return Ok(());
        }
        // If only a story's own pointer leads nowhere, its developer must still be able to mend that.
        if self.lfs("fetch", &commit.0)?.is_ok() {
            return Ok(());
        }
        self.lfs("fetch", &self.tracking())?.map_err(|said| {
            let message = format!(
                "Cannot fetch the LFS files of {}: {}",
                self.name,
                text::shorten(&said, 400)
            );
            Error::failed(Code::FetchFailed, message)
                .hint("Check that `git lfs fetch` works in a clone of your own, without a prompt")
        })
    }

    /// Before a push, or nobody could check the commit out.
    pub(super) fn upload_large_files(&self, commit: &ObjectId) -> Result<()> {
        if !self.uses_lfs(commit)? {
            return Ok(());
        }
        self.lfs("push", &commit.0)?.map_err(|said| {
            let message = format!("Cannot upload its LFS files: {}", text::shorten(&said, 300));
            Error::failed(Code::PushRefused, message)
                .hint("Check the remote's LFS quota, locks and permissions")
        })
    }

    /// The commits in a range that point to content that we do not have, as when a developer changed the file again.
    pub(super) fn with_lost_large_files(&self, range: &str) -> Result<Vec<ObjectId>> {
        let pointers = format!("-G^{POINTS_TO}[0-9a-f]{{64}}$");
        let plainly = [
            "--no-show-signature",
            "--no-textconv",
            "--no-ext-diff",
            "--no-color",
        ];
        let log = self.git(
            &[
                &["log", "--format=%x01%H", "-U0", &pointers, range][..],
                &plainly,
            ]
            .concat(),
        )?;
        let is_lost = |line: &str| {
            let id = line
                .strip_prefix('+')
                .and_then(|line| line.strip_prefix(POINTS_TO));
            let folders = id.and_then(|id| Some([id.get(..2)?, id.get(2..4)?, id]));
            folders.is_some_and(|folders| !self.large_files().join(folders.join("/")).exists())
        };
        let commits = log.split('\x01').filter_map(|entry| entry.split_once('\n'));
        let lost = commits.filter(|(_, patch)| patch.lines().any(is_lost));
        Ok(lost.map(|(id, _)| ObjectId(id.to_owned())).collect())
    }

    pub(super) fn large_files(&self) -> PathBuf {
        self.clone.join("lfs/objects")
    }

    fn uses_lfs(&self, commit: &ObjectId) -> Result<bool> {
        let tree = self.tree(commit)?;
        let attributes = tree
            .paths()
            .iter()
            .filter(|path| path.ends_with(".gitattributes"));
        let is_lfs = |line: &str| !line.starts_with('#') && line.contains("filter=lfs");
        Ok(attributes
            .filter_map(|path| tree.text(path))
            .any(|text| text.lines().any(is_lfs)))
    }

    /// The inner failure is in the words of LFS.
    fn lfs(&self, command: &str, commit: &str) -> Result<Result<(), String>> {
        let turn = self.wait_for_turn();
        // That is where it reads `.lfsconfig`, and only the branch's may name a server.
        self.git(&["symbolic-ref", "HEAD", &self.tracking()])?;
        drop(turn);
        let remote = format!("remote.origin.url={}", self.url);
        Ok(self.with_remote(&["-c", &remote, "lfs", command, "origin", commit]))
    }
}
