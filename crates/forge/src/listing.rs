//! A repository's pull requests by name, before the costlier reading of those that matter.

use scrumline_core::pull_request::PullRequest;

/// The most that are listed of the open ones, and of the others. Those that changed longest ago are left out.
pub(crate) const MOST_LISTED: usize = 2000;

#[derive(Debug, Default)]
pub struct Listing {
    pub requests: Vec<Listed>,
    /// There were more than can be listed.
    pub is_cut: bool,
}

#[derive(Debug, Clone)]
pub struct Listed {
    /// Its trail holds no pushes, reviews or reviewers yet.
    pub request: PullRequest,
    /// What the forge's API knows it by.
    pub(crate) handle: String,
}

impl Listing {
    /// One that changed while the pages were read can come twice, and then the later word stands.
    pub(crate) fn add(&mut self, listed: Listed) {
        self.requests.retain(|known| known.handle != listed.handle);
        self.requests.push(listed);
    }
}
