//! Which teams a call is about.

use scrumline_api::Tool;
use scrumline_core::team::{Gap, Team};
use scrumline_core::{Code, Error, Project, Result, text};
use scrumline_store::projects;
use scrumline_store::work::ChosenTeam;

use super::roster;
use crate::session::Session;
use crate::sync;

/// An error lists no more teams than this.
const MOST_LISTED: usize = 20;

impl Session {
    /// Every team that there is, whatever the caller named.
    pub fn all_teams(&mut self) -> Result<Vec<Team>> {
        self.store.glance(|tx| roster::all(tx, &self.workspace))
    }

    /// The team that the caller named, or those of the project that it named.
    /// With neither, those that the settings name, and those of the project to work on. There is at least one.
    pub fn teams(&mut self) -> Result<Vec<Team>> {
        let mut teams = self.all_teams()?;
        if let Some(name) = self.team.clone() {
            return Ok(vec![self.team_called(teams, &name)?]);
        }
        let settings = &self.workspace.settings;
        let is_in_settings =
            |team: &Team| team.is_named || sync::is_declared(settings, &team.project.key);
        if self.named_project().is_none() && teams.iter().any(is_in_settings) {
            return Ok(teams);
        }
        let key = self.project()?.key;
        let is_narrowed = self.project.is_some() || self.callers_default_project.is_some();
        let is_home_to_any = teams.iter().any(|team| team.project.key == key);
        teams.retain(|team| {
            let works_there = if is_home_to_any {
                team.project.key == key
            } else {
                team.projects.contains(&key)
            };
            works_there || (team.is_named && !is_narrowed)
        });
        Ok(teams)
    }

    /// The team that a tool's own argument names, or without one those that the call is about.
    pub fn teams_called(&mut self, name: Option<&str>) -> Result<Vec<Team>> {
        // Some models send an empty text for each argument that they leave out.
        let Some(name) = name.filter(|name| !name.trim().is_empty()) else {
            return self.teams();
        };
        let teams = self.all_teams()?;
        Ok(vec![self.team_called(teams, name)?])
    }

    /// For a list of teams: all of them, unless this very call names a team or a project.
    pub fn teams_to_list(&mut self) -> Result<Vec<Team>> {
        let all = self.all_teams()?;
        if all.is_empty() || !self.names_no_team_or_project() {
            return self.teams();
        }
        Ok(all)
    }

    /// What an answer about `covered` must say if the caller, who named nothing, could take those for all the teams.
    pub(crate) fn other_teams(&mut self, covered: &[Team]) -> Result<Option<Gap>> {
        if !self.names_no_team_or_project() {
            return Ok(None);
        }
        Ok(Gap::of_other_teams(covered, &self.all_teams()?))
    }

    fn names_no_team_or_project(&self) -> bool {
        self.team.is_none() && self.project.is_none()
    }

    /// The teams that a call would be about if it had not named `team`: those that the settings lead to if it is among
    /// them, or else those of its project.
    pub(crate) fn teams_around(&mut self, team: &Team) -> Result<Vec<Team>> {
        let Some(named_team) = self.team.take() else {
            return self.teams();
        };
        let named_project = self.project.take();
        let has_it = |teams: &Vec<Team>| teams.iter().any(|it| it.name == team.name);
        let around = self.teams().ok().filter(has_it).or_else(|| {
            self.project = Some(team.project.key.clone());
            self.teams().ok().filter(has_it)
        });
        self.team = Some(named_team);
        self.project = named_project;
        Ok(around.unwrap_or_else(|| vec![team.clone()]))
    }

    /// The team to answer for, where an answer can only be one team's.
    pub fn team(&mut self) -> Result<Team> {
        let teams = self.teams()?;
        self.only_team(teams)
    }

    /// The one that is meant among some teams, or else a request to name it.
    pub(crate) fn only_team(&mut self, mut teams: Vec<Team>) -> Result<Team> {
        if teams.len() > 1 && self.named_project().is_some() {
            let key = self.project_key()?;
            if let [only] =
                &Vec::from_iter(teams.iter().filter(|team| team.projects.contains(&key)))[..]
            {
                return Ok((*only).clone());
            }
        }
        if teams.len() == 1 {
            return Ok(teams.remove(0));
        }
        Err(Error::invalid(
            Code::WhichTeam,
            format!("There are several teams: {}", names(&teams)),
        )
        .hint("Add --team NAME"))
    }

    /// The runner's teams that have no entry in the settings. They are not among [`all_teams`](Self::all_teams).
    pub fn runners_teams(&mut self) -> Result<Vec<Team>> {
        self.store.glance(|tx| roster::runners(tx, &self.workspace))
    }

    /// For the backlog's tools, which cover a whole project unless the caller named a team.
    /// The gate has refused a name that no team has, but for a tool that can begin a team.
    pub(crate) fn named_team(&mut self) -> Result<Option<ChosenTeam>> {
        let Some(name) = self.team.clone() else {
            return Ok(None);
        };
        let teams = self.all_teams()?;
        match self.team_called(teams, &name) {
            Ok(team) => self.store.read(|tx| ChosenTeam::load(tx, team)).map(Some),
            Err(error) if error.code == Code::UnknownTeam => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// The project to work on, and the team that was named. Where several projects are one team, neither needs naming.
    pub(crate) fn project_and_team(&mut self) -> Result<(Project, Option<ChosenTeam>)> {
        let error = match self.project() {
            Ok(project) => return Ok((project, self.named_team()?)),
            Err(error) => error,
        };
        match &self.all_teams()?[..] {
            [team] if error.code == Code::WhichProject => {
                let chosen = self.store.read(|tx| ChosenTeam::load(tx, team.clone()))?;
                Ok((team.project.clone(), Some(chosen)))
            }
            _ => Err(error),
        }
    }

    /// The project to work on, and with a `team` that is at home there, the team's other stored projects.
    /// Where there are only the mirrors that the settings list, and none is named, it is all of them.
    pub(crate) fn projects_of(&mut self, team: Option<&ChosenTeam>) -> Result<Vec<Project>> {
        if team.is_none() && self.named_project().is_none() {
            let all = self.projects()?;
            let settings = &self.workspace.settings;
            if all.iter().all(|it| sync::is_declared(settings, &it.key)) {
                return Ok(all);
            }
        }
        let mut found = vec![self.project()?];
        if let Some(team) = team.filter(|team| team.project.key == found[0].key) {
            for key in team.projects.iter().filter(|key| **key != team.project.key) {
                found.extend(self.store.glance(|tx| projects::get(tx, key))?);
            }
        }
        Ok(found)
    }

    /// Makes a call that names a team one about that team's project too, and refuses a name that no team has.
    pub(crate) fn enter_team<T: Tool>(&mut self) -> Result<()> {
        let Some(name) = self.team.clone() else {
            return Ok(());
        };
        let teams = self.all_teams()?;
        match self.team_called(teams, &name) {
            Ok(team) => _ = self.project.get_or_insert(team.project.key),
            Err(error) if error.code == Code::UnknownTeam && T::TAKES_A_NEW_TEAM => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn team_called(&mut self, mut teams: Vec<Team>, given: &str) -> Result<Team> {
        if let Ok(team) = self.called(&teams, given) {
            return Ok(team.clone());
        }
        teams.extend(self.runners_teams()?);
        self.called(&teams, given).cloned()
    }

    fn called<'a>(&self, teams: &'a [Team], given: &str) -> Result<&'a Team> {
        let in_project = teams.iter().filter(|team| {
            self.project
                .as_ref()
                .is_none_or(|key| team.projects.contains(key))
        });
        if let Some(team) = in_project
            .clone()
            .find(|team| text::same_name(&team.name, given.trim()))
        {
            return Ok(team);
        }
        let quoted = text::quoted(given);
        match Vec::from_iter(in_project.filter(|team| team.is_called(given)))[..] {
            [team] => Ok(team),
            [] => {
                let place = self
                    .project
                    .as_ref()
                    .map(|key| format!(" in {key}"))
                    .unwrap_or_default();
                let known = if teams.is_empty() {
                    String::new()
                } else {
                    format!("The teams are {}. ", names(teams))
                };
                Err(Error::invalid(
                    Code::UnknownTeam,
                    format!("There is no team named {quoted}{place}"),
                )
                .hint(format!("{known}A new board is found by `scrumline sync`, and a local team is added under [teams] in scrumline.toml")))
            }
            ref several => {
                let message = format!(
                    "Several teams have a board named {quoted}: {}",
                    text::list(several.iter().map(|team| text::quoted(&team.name)))
                );
                Err(Error::invalid(Code::WhichTeam, message).hint("Give --team one of those names"))
            }
        }
    }
}

fn names(teams: &[Team]) -> String {
    text::list_first(
        teams.iter().map(|team| text::quoted(&team.name)),
        MOST_LISTED,
    )
}
