use jiff::Timestamp;
use scrumline_core::ProjectKey;
use scrumline_core::pull_request::Reading;

use crate::access::Access;
use crate::failure::Failure;
use crate::http::Patience;
use crate::listing::{Listed, Listing};
use crate::repository::{Forge, RepositoryPath};
use crate::{github, gitlab};

/// Reads one repository's pull requests. It has no way to change anything.
pub struct Reader(Client);

enum Client {
    GitHub(github::Reader),
    GitLab(gitlab::Reader),
}

impl Reader {
    /// Sends nothing yet.
    pub fn new(
        access: &Access,
        path: &RepositoryPath,
        patience: Patience,
    ) -> scrumline_core::Result<Self> {
        Ok(Self(match access.forge {
            Forge::GitHub => Client::GitHub(github::Reader::new(access, path, patience)?),
            Forge::GitLab => Client::GitLab(gitlab::Reader::new(access, path, patience)?),
        }))
    }

    /// Has it tell which of these repositories' issues a request closes, by their keys in the projects that mirror them.
    #[must_use]
    pub fn with_mirrors(mut self, mirrors: Vec<(RepositoryPath, ProjectKey)>) -> Self {
        if let Client::GitHub(client) = &mut self.0 {
            client.mirrors = mirrors;
        }
        self
    }

    /// Those that changed at `since` or later, and all open ones, since checks can change while a request does not.
    pub fn list(&self, since: Timestamp) -> Result<Listing, Failure> {
        match &self.0 {
            Client::GitHub(client) => client.list(since),
            Client::GitLab(client) => client.list(since),
        }
    }

    /// Adds each, with its pushes, reviews and checks, to `readings`. After a failure, what was read is still there.
    pub fn read(&self, listed: &[Listed], readings: &mut Vec<Reading>) -> Result<(), Failure> {
        match &self.0 {
            Client::GitHub(client) => client.read(listed, readings),
            Client::GitLab(client) => client.read(listed, readings),
        }
    }
}
