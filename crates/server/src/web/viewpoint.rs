//! Which team and project a request for a page is about.

use scrumline_api::backlog::{GetOverview, Overview};
use scrumline_api::insight::{GetRecordStatus, RecordStatus};
use scrumline_app::Session;
use scrumline_core::team::Team;
use scrumline_core::{ProjectKey, Result, text};

pub(super) struct Viewpoint {
    pub overview: Overview,
    /// In order of name.
    pub teams: Vec<Team>,
    pub team: Option<Team>,
    /// It may be yet to be read from its source.
    pub project: Option<ProjectKey>,
    /// Of the team or the project, unless it `is_of_all_teams`.
    pub status: RecordStatus,
    pub is_of_all_teams: bool,
}

/// Whose work a page shows, as far as that is known before the request is read.
#[derive(Clone, Copy)]
pub(super) enum Opening {
    Team,
    OneOrAll,
    AllTeams,
}

impl Viewpoint {
    /// With no team in the address, it is the one that a command would take, if there is one.
    /// An address that names only a project means all of that project.
    pub fn find(session: &mut Session, names_a_project: bool, opening: Opening) -> Result<Self> {
        let mut teams = session.all_teams()?;
        teams.sort_by_cached_key(|team| text::folded(&team.name));
        let team = if session.team.is_some() {
            Some(session.team()?)
        } else {
            let usual = session.team().ok();
            usual.filter(|team| team.is_whole_project || !names_a_project)
        };
        if let Some(team) = &team {
            session.project.get_or_insert(team.project.key.clone());
            session.team = name_for_tools(team);
        }
        let overview = session.call(GetOverview {})?;
        if let Some(project) = &overview.project {
            session.project = Some(project.key.clone());
        }
        let project = session.project.clone();
        let is_of_all_teams = match opening {
            Opening::Team => false,
            Opening::OneOrAll => team.is_none() && !names_a_project && teams.len() > 1,
            Opening::AllTeams => true,
        };
        if is_of_all_teams {
            session.team = None;
            session.project = None;
        }
        Ok(Self {
            status: session.call(GetRecordStatus {})?,
            is_of_all_teams,
            project,
            overview,
            teams,
            team,
        })
    }
}

/// `None` where naming the project is enough. Even a project's only board may show less than all of it.
pub(super) fn name_for_tools(team: &Team) -> Option<String> {
    (!team.is_whole_project || team.board.is_some()).then(|| team.name.clone())
}
