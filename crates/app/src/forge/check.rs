//! The doctor's look at the forges: it reads each repository as a standup would, and stores nothing.

use std::time::Duration;

use scrumline_api::setup::{Check, Finding};
use scrumline_core::pull_request::Status;
use scrumline_core::{Error, Result, text};
use scrumline_forge::{Patience, Repository};

use super::poll::reader;
use crate::Workspace;

const NAME: &str = "pull requests";
const PATIENCE: Patience = Patience::EachRequest(Duration::from_secs(15));
/// Enough to meet what the token may not see.
const SAMPLE: usize = 5;

/// One for each repository.
pub(crate) fn check(workspace: &Workspace) -> Vec<Check> {
    let repositories = workspace.settings.pull_request_repositories();
    if repositories.is_empty() {
        let hint = "To count them as activity, name repositories under [pull_requests]; see docs/pull-requests.md";
        return vec![Check::new(NAME, Ok(Finding::Unused(hint)))];
    }
    let check = |repository: &Repository| {
        let named = |error: Error| Error {
            message: format!("{}: {}", repository.path, error.message),
            ..error
        };
        Check::new(NAME, look(workspace, repository).map_err(named))
    };
    repositories.iter().map(check).collect()
}

fn look(workspace: &Workspace, repository: &Repository) -> Result<Finding> {
    let reader = reader(workspace, repository, PATIENCE)?;
    let mut open = reader.list(workspace.environment.now())?.requests;
    open.retain(|it| it.request.status == Status::Open);
    reader.read(&open[..open.len().min(SAMPLE)], &mut Vec::new())?;
    let naming = workspace
        .settings
        .project
        .as_ref()
        .filter(|_| !open.is_empty())
        .map(|project| {
            let naming = open
                .iter()
                .filter(|it| !it.request.keys(std::slice::from_ref(project)).is_empty());
            format!(
                ", {} with a key of {project} in the title or branch",
                naming.count()
            )
        });
    let count = text::count(open.len(), "open pull request");
    Ok(Finding::Works(format!(
        "{} on {} has {count}{}",
        repository.path,
        repository.forge,
        naming.unwrap_or_default()
    )))
}
