//! The teams that the settings name, and those that the boards show. Nothing of this is stored, so a change to the
//! settings counts at once.

use scrumline_core::team::{Board, Gap, GapKind, Team, Unseen};
use scrumline_core::{Addresses, Origin, Project, ProjectKey, Result, SourceName, text};
use scrumline_store::{Reader, boards, projects, sprints};

use crate::settings::TeamSettings;
use crate::sync;
use crate::workspace::Workspace;

struct Roster<'a> {
    workspace: &'a Workspace,
    projects: Vec<Project>,
    boards: Vec<Board>,
    /// The local teams that have sprints.
    sprinting: Vec<(ProjectKey, String)>,
}

/// The named teams, and then each project's others, as far as the caller may see them.
pub(crate) fn all(tx: &Reader, workspace: &Workspace) -> Result<Vec<Team>> {
    let roster = Roster::load(tx, workspace)?;
    let teams = roster.teams();
    let sight = tx.sight();
    let seen = |team: Team| team.within(&sight, |key| roster.project(key));
    Ok(teams.into_iter().filter_map(seen).collect())
}

/// What the teams of some projects would not see after a sync, going by `boards` as a source has them now. Of a project
/// that is `stored`, the store knows better which work elsewhere is unseen.
pub(crate) fn foresee(
    workspace: &Workspace,
    stored: &[Project],
    source: &SourceName,
    surveyed: &[ProjectKey],
    boards: Vec<Board>,
) -> Unseen {
    let is_new = |key: &ProjectKey| stored.iter().all(|project| project.key != *key);
    let new = surveyed.iter().filter(|key| is_new(key));
    let new = new.map(|key| Project {
        source: Some(source.clone()),
        ..Project::new(key.clone(), Origin::Mirror)
    });
    let roster = Roster {
        workspace,
        projects: stored.iter().cloned().chain(new).collect(),
        boards,
        sprinting: Vec::new(),
    };
    let mut teams = roster.teams();
    teams.retain(|team| surveyed.contains(&team.project.key));
    let mut unseen = Unseen::default();
    for team in &teams {
        unseen.extend(Gap::of_board(team));
        unseen.extend(Gap::of_other_boards(team, &roster.boards));
        let Some(board) = team.board.as_ref().filter(|_| is_new(&team.project.key)) else {
            continue;
        };
        let unnamed = board
            .projects
            .iter()
            .filter(|key| !team.projects.contains(key));
        unseen.extend(unnamed.map(|key| Gap::of_project(team, key, GapKind::UnnamedProject)));
    }
    unseen
}

/// The teams of the runner's that have no entry in the settings. Their work is part of their project's too, so they are
/// not among [`all`], and get a report only when one is asked for by name.
pub(crate) fn runners(tx: &Reader, workspace: &Workspace) -> Result<Vec<Team>> {
    let roster = Roster::load(tx, workspace)?;
    let settings = &workspace.settings;
    let local = Vec::from_iter(
        roster
            .projects
            .iter()
            .filter(|project| project.origin != Origin::Mirror),
    );
    let is_default =
        |project: &&Project| local.len() == 1 || settings.project.as_ref() == Some(&project.key);
    let own = local
        .iter()
        .copied()
        .find(is_default)
        .map(|project| project.key.clone())
        .zip(settings.runner.team.clone());
    let sight = tx.sight();
    let mut teams: Vec<Team> = Vec::new();
    for (key, name) in roster
        .sprinting
        .iter()
        .chain(&own)
        .filter(|(key, _)| sight.sees(key))
    {
        let is_known = teams
            .iter()
            .any(|team| team.project.key == *key && team.is_called(name));
        if !is_known && entry(tx, workspace, key, name)?.is_none() {
            teams.push(Team {
                name: name.clone(),
                has_own_sprints: true,
                is_whole_project: false,
                ..roster.whole(&roster.project(key))
            });
        }
    }
    // Of namesakes, the one in the usual project is meant.
    teams.sort_by_key(|team| settings.project.as_ref() != Some(&team.project.key));
    Ok(teams)
}

/// The team with this name that the settings give to a project.
pub(crate) fn entry(
    tx: &Reader,
    workspace: &Workspace,
    project: &ProjectKey,
    name: &str,
) -> Result<Option<Team>> {
    if !workspace
        .settings
        .teams
        .keys()
        .any(|entry| text::same_name(entry, name))
    {
        return Ok(None);
    }
    let is_meant = |team: &Team| {
        team.is_named && text::same_name(&team.name, name) && team.projects.contains(project)
    };
    Ok(all(tx, workspace)?.into_iter().find(is_meant))
}

impl<'a> Roster<'a> {
    fn load(tx: &Reader, workspace: &'a Workspace) -> Result<Self> {
        // What a team is called and holds must not depend on who asks.
        tx.seeing_all(|| {
            Ok(Self {
                workspace,
                projects: projects::all(tx)?,
                boards: boards::all(tx)?,
                sprinting: sprints::teams(tx)?,
            })
        })
    }

    fn teams(&self) -> Vec<Team> {
        let entries = self.workspace.settings.teams.iter();
        let mut teams: Vec<Team> = entries
            .filter_map(|(name, entry)| self.named(name, entry))
            .collect();
        for project in &self.projects {
            let discovered = self.discovered(project, &teams);
            teams.extend(discovered);
        }
        // A report must fail for a project that could never be read, rather than leave it out.
        for key in sync::declared(&self.workspace.settings) {
            let is_stored = self.projects.iter().any(|project| project.key == *key);
            if !is_stored && teams.iter().all(|team| !team.projects.contains(key)) {
                teams.push(self.whole(&self.project(key)));
            }
        }
        drop_covered(&mut teams);
        tell_apart(&mut teams);
        teams
    }

    /// `None` while there is no project that the entry could mean.
    fn named(&self, name: &str, entry: &TeamSettings) -> Option<Team> {
        let mut candidates = Vec::from_iter(&self.projects);
        // Among several, a team that only labels mark is a local project's.
        if candidates.len() > 1 && entry.board.is_none() && !entry.labels.is_empty() {
            candidates.retain(|project| project.origin == Origin::Local);
        }
        let only_project = candidates.pop().filter(|_| candidates.is_empty());
        let only_project = only_project.map(|project| &project.key);
        let default_project = self.workspace.settings.project.as_ref().or(only_project);
        let projects = if entry.projects.is_empty() {
            vec![default_project?.clone()]
        } else {
            entry.projects.clone()
        };
        let project = self.project(&projects[0]);
        let wanted = entry.board.as_ref().map(ToString::to_string);
        let board = wanted
            .as_ref()
            .and_then(|wanted| self.board_called(wanted, &projects));
        Some(Team {
            name: name.to_owned(),
            is_named: true,
            has_own_sprints: self
                .sprinting
                .iter()
                .any(|(key, team)| projects.contains(key) && text::same_name(team, name)),
            hidden_projects: Vec::new(),
            is_whole_project: false,
            calendar: entry
                .calendar
                .calendar(&project, &self.workspace.environment),
            rules: entry.blockers.clone(),
            missing_board: wanted.filter(|_| board.is_none()),
            board: board.cloned(),
            labels: entry.labels.clone(),
            addresses: Addresses::new(&project, &self.projects),
            project,
            projects,
        })
    }

    /// A team for each of the project's own boards that no `named` team has. With no team at all, the project is one.
    fn discovered(&self, project: &Project, named: &[Team]) -> Vec<Team> {
        let settings = &self.workspace.settings;
        let is_chosen_for = sync::is_from_jira(project)
            && settings
                .project
                .as_ref()
                .is_none_or(|key| *key == project.key);
        let chosen = settings
            .jira
            .board
            .as_ref()
            .filter(|_| is_chosen_for)
            .map(ToString::to_string);
        let mut boards: Vec<&Board> = match &chosen {
            Some(chosen) => self
                .board_called(chosen, std::slice::from_ref(&project.key))
                .into_iter()
                .collect(),
            None => self
                .boards
                .iter()
                .filter(|board| board.is_own && board.project == project.key)
                .collect(),
        };
        boards.retain(|board| {
            !named.iter().any(|team| {
                team.board
                    .as_ref()
                    .is_some_and(|taken| taken.id == board.id)
            })
        });
        let has_named = named.iter().any(|team| team.project.key == project.key);
        let whole = Team {
            is_whole_project: !has_named && boards.len() < 2,
            ..self.whole(project)
        };
        if boards.is_empty() {
            let has_a_team = named
                .iter()
                .any(|team| team.projects.contains(&project.key));
            return if has_a_team {
                Vec::new()
            } else {
                vec![Team {
                    missing_board: chosen,
                    ..whole
                }]
            };
        }
        let of_board = |board: &Board| Team {
            name: board.name.clone(),
            projects: self.mirrored(project, board),
            board: Some(board.clone()),
            ..whole.clone()
        };
        boards.into_iter().map(of_board).collect()
    }

    fn whole(&self, project: &Project) -> Team {
        Team {
            name: project.key.to_string(),
            is_named: false,
            has_own_sprints: false,
            hidden_projects: Vec::new(),
            is_whole_project: true,
            project: project.clone(),
            projects: vec![project.key.clone()],
            addresses: Addresses::new(project, &self.projects),
            board: None,
            missing_board: None,
            labels: Vec::new(),
            calendar: self.workspace.calendar(project),
            rules: self.workspace.settings.blockers.clone(),
        }
    }

    /// One that is not stored is a mirror that is yet to be fetched.
    fn project(&self, key: &ProjectKey) -> Project {
        let stored = self.projects.iter().find(|project| project.key == *key);
        stored
            .cloned()
            .unwrap_or_else(|| Project::new(key.clone(), Origin::Mirror))
    }

    /// Boards of different projects often share a name.
    fn board_called(&self, given: &str, projects: &[ProjectKey]) -> Option<&Board> {
        let called = self.boards.iter().filter(|board| board.is_called(given));
        let mut showing = called.filter(|board| {
            projects
                .iter()
                .any(|key| board.project == *key || board.projects.contains(key))
        });
        showing
            .clone()
            .find(|board| board.project == projects[0])
            .or_else(|| showing.next())
    }

    /// A team's home, and the other projects on its board that somebody has had mirrored.
    fn mirrored(&self, home: &Project, board: &Board) -> Vec<ProjectKey> {
        let is_shown = |project: &&Project| {
            project.origin == Origin::Mirror
                && project.key != home.key
                && board.projects.contains(&project.key)
        };
        [home]
            .into_iter()
            .chain(self.projects.iter().filter(is_shown))
            .map(|project| project.key.clone())
            .collect()
    }
}

/// A project with no board of its own is no further team if its work is run on another project's board.
fn drop_covered(teams: &mut Vec<Team>) {
    let with_boards = Vec::from_iter(teams.iter().filter(|team| team.board.is_some()).cloned());
    teams.retain(|team| {
        let is_bare = !team.is_named && team.board.is_none() && team.missing_board.is_none();
        let covers = |other: &Team| {
            other.projects.contains(&team.project.key) && other.is_kanban() == team.is_kanban()
        };
        !(is_bare && with_boards.iter().any(covers))
    });
}

/// Adds its id to the name of a board that another team shares.
fn tell_apart(teams: &mut [Team]) {
    let names: Vec<String> = teams.iter().map(|team| team.name.clone()).collect();
    for team in teams.iter_mut().filter(|team| !team.is_named) {
        let is_shared = names
            .iter()
            .filter(|name| text::same_name(name, &team.name))
            .count()
            > 1;
        if let Some(board) = team.board.as_ref().filter(|_| is_shared) {
            team.name = format!("{} ({})", team.name, board.id);
        }
    }
}
