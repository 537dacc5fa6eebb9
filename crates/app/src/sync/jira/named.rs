//! Which boards the settings name.

use scrumline_core::{Code, Error, ProjectKey, Result, text};
use scrumline_jira::{Board, Tour};

use crate::settings::Settings;

/// The names or ids that the settings give of boards in a project.
pub(super) fn boards_in(settings: &Settings, project: &ProjectKey) -> Vec<String> {
    let teams = settings
        .teams
        .values()
        .filter(|team| match &team.projects[..] {
            [] => is_default(settings, project),
            projects => projects.contains(project),
        });
    let of_teams = teams.filter_map(|team| team.board.as_ref().map(ToString::to_string));
    of_teams.chain(chosen_name(settings, project)).collect()
}

/// The one board that `[jira] board` says to follow, if it says so.
pub(super) fn chosen_board<'a>(
    settings: &Settings,
    project: &ProjectKey,
    tour: &'a Tour,
) -> Result<Option<&'a Board>> {
    let Some(given) = chosen_name(settings, project) else {
        return Ok(None);
    };
    let listed = || {
        tour.boards
            .values()
            .filter(|board| board.is_listed_under(project))
    };
    let chosen = listed().find(|board| board.is_called(&given));
    chosen
        .map(Some)
        .ok_or_else(|| unknown_board(&given, "[jira] board", listed()))
}

pub(super) fn unknown_board<'a>(
    given: &str,
    setting: &str,
    listed: impl Iterator<Item = &'a Board>,
) -> Error {
    let boards =
        text::list(listed.map(|board| format!("{} ({})", board.id, text::quoted(&board.name))));
    Error::invalid(
        Code::UnknownBoard,
        format!("The project has no board {}", text::quoted(given)),
    )
    .hint(format!("Remove {setting}, or set it to one of: {boards}"))
}

fn chosen_name(settings: &Settings, project: &ProjectKey) -> Option<String> {
    settings
        .jira
        .board
        .as_ref()
        .filter(|_| is_default(settings, project))
        .map(ToString::to_string)
}

fn is_default(settings: &Settings, project: &ProjectKey) -> bool {
    settings.project.as_ref().is_none_or(|key| key == project)
}
