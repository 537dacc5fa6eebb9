//! A project's backlog, or one team's part of it.

use std::ops::Deref;

use scrumline_core::team::{Counting, Team};
use scrumline_core::{Key, Project, ProjectKey, Result, Sprint, SprintId, SprintState};

use crate::db::Reader;
use crate::sprints;
use crate::team_work::TeamWork;

/// The team that a caller named, and which items were its work when the call began.
pub struct ChosenTeam {
    team: Team,
    work: TeamWork,
}

#[derive(Clone, Copy)]
pub struct Work<'a> {
    pub project: &'a ProjectKey,
    /// With none, all of the project.
    pub team: Option<&'a ChosenTeam>,
}

impl ChosenTeam {
    pub fn load(tx: &Reader, team: Team) -> Result<Self> {
        let work = TeamWork::of(tx, &team, team.projects.clone(), Counting::default())?;
        Ok(Self { team, work })
    }
}

impl<'a> Work<'a> {
    pub fn in_each(projects: &'a [Project], team: Option<&'a ChosenTeam>) -> Vec<Self> {
        projects
            .iter()
            .map(|project| Self {
                project: &project.key,
                team,
            })
            .collect()
    }

    pub fn includes(self, tx: &Reader, key: &Key) -> Result<bool> {
        match self.team {
            Some(team) if key.is_in(self.project) => team.work.includes(tx, key),
            _ => Ok(key.is_in(self.project)),
        }
    }

    /// In the order they started.
    pub fn sprints(self, tx: &Reader) -> Result<Vec<Sprint>> {
        let mut all = sprints::all(tx, self.project)?;
        all.retain(|sprint| self.is_done_in(sprint));
        Ok(all)
    }

    pub fn running_sprints(self, tx: &Reader) -> Result<Vec<SprintId>> {
        let unclosed = sprints::unclosed(tx, self.project)?.into_iter();
        let running = unclosed
            .filter(|sprint| sprint.state == SprintState::Active && self.is_done_in(sprint));
        Ok(running.map(|sprint| sprint.id).collect())
    }

    /// To follow a condition on the project's rows of `items`. It is empty, or begins with `AND`.
    pub(crate) fn and_is_teams(self) -> String {
        self.team
            .map(|team| team.work.and_is_among(self.project))
            .unwrap_or_default()
    }

    fn is_done_in(self, sprint: &Sprint) -> bool {
        self.team.is_none_or(|team| team.works_in(sprint))
    }
}

impl<'a> From<&'a ProjectKey> for Work<'a> {
    fn from(project: &'a ProjectKey) -> Self {
        Self {
            project,
            team: None,
        }
    }
}

impl Deref for ChosenTeam {
    type Target = Team;

    fn deref(&self) -> &Team {
        &self.team
    }
}
