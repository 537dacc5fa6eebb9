//! Reading a commit's files, with no working copy.

use scrumline_core::Result;
use scrumline_core::runs::ObjectId;

use super::Repository;
use crate::recipe::Files;

pub(super) struct Tree<'a> {
    repository: &'a Repository,
    commit: &'a ObjectId,
    paths: Vec<String>,
}

impl Repository {
    pub(super) fn tree<'a>(&'a self, commit: &'a ObjectId) -> Result<Tree<'a>> {
        Ok(Tree {
            repository: self,
            commit,
            paths: self.files_of(commit)?,
        })
    }

    pub(super) fn files_of(&self, commit: &ObjectId) -> Result<Vec<String>> {
        let listed = self.git(&["ls-tree", "-r", "-z", "--name-only", &commit.0])?;
        Ok(listed.split_terminator('\0').map(str::to_owned).collect())
    }

    /// One that is neither executable nor a link.
    pub fn has_plain_file(&self, commit: &ObjectId, path: &str) -> bool {
        let listed = self.git(&["ls-tree", &commit.0, "--", path.trim_start_matches("./")]);
        listed.is_ok_and(|entry| entry.starts_with("100644"))
    }

    pub(super) fn text_of(&self, commit: &ObjectId, path: &str) -> Option<String> {
        self.git(&["cat-file", "blob", &format!("{commit}:{path}")])
            .ok()
    }
}

impl Files for Tree<'_> {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn text(&self, path: &str) -> Option<String> {
        self.repository.text_of(self.commit, path)
    }
}
