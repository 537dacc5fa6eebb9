//! Which team's work an item is, where a local project has several teams.

use scrumline_core::team::Team;
use scrumline_core::{Calendar, Code, Error, Item, Project, ProjectKey, Result, Sprint, text};
use scrumline_store::work::Work;

use super::editor::Editor;
use super::ready;
use crate::teams;

impl<'a> Editor<'a> {
    /// What the caller's team has in a project or, with no team named, all of it.
    pub fn work<'w>(&self, project: &'w ProjectKey) -> Work<'w>
    where
        'a: 'w,
    {
        Work {
            project,
            team: self.team,
        }
    }

    /// That of the caller's team or, with none named, the project's.
    pub fn teams_calendar(&self, project: &Project) -> Calendar {
        self.team.map_or_else(
            || self.workspace.calendar(project),
            |team| team.calendar.clone(),
        )
    }

    /// The team that the settings name, if the sprint is its own.
    pub fn team_of(&self, project: &ProjectKey, sprint: &Sprint) -> Result<Option<Team>> {
        sprint.team.as_ref().map_or(Ok(None), |name| {
            teams::entry(self.tx, self.workspace, project, name)
        })
    }

    /// Work that joins a team's sprint becomes that team's.
    pub fn give_to_team_of(&self, sprint: &Sprint, item: &mut Item) -> Result<()> {
        match self.team_of(&item.key.project(), sprint)? {
            Some(team) => self.label_for(&team, item),
            None => Ok(()),
        }
    }

    /// Makes a new item the work of the team that the caller named.
    pub fn give_to_named_team(&self, item: &mut Item) -> Result<()> {
        let Some(team) = self.team else {
            return Ok(());
        };
        let project = item.key.project();
        if !team.projects.contains(&project) {
            let message = format!(
                "The team {} does not work in {project}",
                text::quoted(&team.name)
            );
            return Err(Error::invalid(Code::OtherProject, message)
                .hint("Choose a parent in one of its projects, or leave --team out"));
        }
        if team.is_only_its_sprints() && item.sprints.is_empty() {
            let message = format!(
                "The work of {} is what its sprints hold, so a new item would not be its own",
                text::quoted(&team.name)
            );
            return Err(Error::invalid(Code::NoSprint, message).hint(
                "Add --sprint NAME, leave --team out, or give the team `labels` under [teams]",
            ));
        }
        self.label_for(team, item)
    }

    /// Adds the team's first label, unless the item has one of them or lies under the team's work.
    fn label_for(&self, team: &Team, item: &mut Item) -> Result<()> {
        let Some(first) = team.labels.first() else {
            return Ok(());
        };
        let above = ready::ancestors(self.tx, item)?;
        if !above
            .iter()
            .chain([&*item])
            .any(|it| team.has_a_label_among(&it.labels))
        {
            item.labels.push(first.clone());
        }
        Ok(())
    }
}
