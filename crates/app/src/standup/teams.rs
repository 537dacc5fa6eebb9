//! Which teams get a standup.

use scrumline_core::Result;
use scrumline_core::team::Team;

use crate::Session;

/// For looking, where several projects and no name mean them all. A post is of one project, or of the named teams,
/// since projects that merely share a store may not share a channel.
pub(super) fn stored(session: &mut Session) -> Result<Vec<Team>> {
    let is_unnamed = session.team.is_none() && session.named_project().is_none();
    if is_unnamed && session.projects()?.len() > 1 {
        session.all_teams()
    } else {
        session.teams()
    }
}
