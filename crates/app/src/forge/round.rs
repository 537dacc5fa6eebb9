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

/// The forges are asked once for all the teams, so that a slow one keeps only the first waiting.
pub(crate) struct Round {
    at: Timestamp,
    /// Those of all the teams.
    projects: BTreeSet<ProjectKey>,
    read: BTreeSet<ProjectKey>,
}

impl Round {
    /// For reports about `at`.
    pub fn new(teams: &[Team], at: Timestamp) -> Self {
        let projects = teams
            .iter()
            .flat_map(|team| team.projects.clone())
            .collect();
        Self {
            at,
            projects,
            read: BTreeSet::new(),
        }
    }

    /// To be called once the team's items are up to date, since a mirror's first fetch is what stores its project.
    pub fn serve(&mut self, session: &mut Session, team: &Team) -> Result<()> {
        self.projects.extend(team.projects.iter().cloned());
        if !team
            .projects
            .iter()
            .all(|project| self.read.contains(project))
        {
            let stored = session
                .store
                .read(projects::all)?
                .into_iter()
                .map(|project| project.key);
            let due = Vec::from_iter(
                stored.filter(|key| self.projects.contains(key) && !self.read.contains(key)),
            );
            poll(session, &due, Errand::Report(self.at))?;
            self.read.extend(due);
        }
        settle_proposals(session, &team.projects)
    }
}
