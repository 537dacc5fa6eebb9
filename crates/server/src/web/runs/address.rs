//! Where the pages about the runner's work are. A sprint's name is plain, so it is safe in a path.

use scrumline_core::Key;
use scrumline_core::runs::{JobId, ObjectId};

use crate::web::visit::Visit;

pub(in crate::web) fn run(visit: &Visit, sprint: &str) -> String {
    visit.href(&format!("/runs/{sprint}"), &[])
}

pub(in crate::web) fn transcript(
    visit: &Visit,
    sprint: &str,
    job: JobId,
    more: &[(&str, &str)],
) -> String {
    visit.href(&format!("/runs/{sprint}/{}", job.0), more)
}

/// With no commit, it is the story's latest.
pub(in crate::web) fn change(
    visit: &Visit,
    key: &Key,
    commit: Option<&ObjectId>,
    more: &[(&str, &str)],
) -> String {
    let commit = commit.map(|commit| ("commit", commit.short()));
    let parameters = Vec::from_iter(commit.into_iter().chain(more.iter().copied()));
    visit.href(&format!("/items/{key}/change"), &parameters)
}
