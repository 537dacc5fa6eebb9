//! Which teams get a standup.

use scrumline_core::Result;
use scrumline_core::team::Team;

use crate::chat::Chat;
use crate::{Session, sync};

/// For looking, where several projects and no name mean them all.
pub(super) fn stored(session: &mut Session) -> Result<Vec<Team>> {
    let is_unnamed = session.team.is_none() && session.named_project().is_none();
    if is_unnamed && session.projects()?.len() > 1 {
        session.all_teams()
    } else {
        session.teams()
    }
}

/// A post is of one project, or of those that the settings name, since those that merely share a store may not share a
/// channel. A team with a channel of its own is in no such danger.
pub(crate) fn teams_to_post(session: &mut Session) -> Result<Vec<Team>> {
    let mut teams = session.teams()?;
    let named = teams.iter().filter(|team| team.is_named);
    let mut projects = Vec::from_iter(named.flat_map(|team| team.projects.clone()));
    projects.extend(sync::declared(&session.workspace.settings).cloned());
    if session.named_project().is_none() && !projects.is_empty() {
        teams.retain(|team| {
            projects.contains(&team.project.key) || Chat::has_own(&session.workspace, team)
        });
    }
    Ok(teams)
}
