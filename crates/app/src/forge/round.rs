//! Bringing pull requests up to date for a sync, or for the reports of several teams.

use std::collections::BTreeSet;

use jiff::Timestamp;
use scrumline_api::sync::RepositoryRead;
use scrumline_core::team::Team;
use scrumline_core::{ProjectKey, Result};
use scrumline_store::projects;

use super::merges::settle_proposals;
use super::poll::{Errand, poll};
use crate::Session;

/// To be called once the projects' items are up to date.
pub(crate) fn sync(session: &mut Session, projects: &[ProjectKey]) -> Result<Vec<RepositoryRead>> {
    let read = poll(session, projects, Errand::Sync)?;
    settle_proposals(session, projects)?;
    Ok(read)
}

/// For reports about `at`. The forges are asked once, however many teams there are.
pub(crate) fn refresh(session: &mut Session, teams: &[&Team], at: Timestamp) -> Result<()> {
    let wanted = BTreeSet::from_iter(teams.iter().flat_map(|team| &team.projects));
    let stored = session
        .store
        .read(projects::all)?
        .into_iter()
        .map(|project| project.key);
    let projects = Vec::from_iter(stored.filter(|key| wanted.contains(key)));
    poll(session, &projects, Errand::Report(at))?;
    settle_proposals(session, &projects)
}
