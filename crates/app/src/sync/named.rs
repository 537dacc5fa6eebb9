//! Which projects and boards somebody has named. Nothing else is read.

use scrumline_core::team::Team;
use scrumline_core::{Code, Error, Origin, ProjectKey, Result, text};
use scrumline_jira::{Board, Tour};
use scrumline_store::{Reader, facts, items, projects};

use super::boards;
use super::credentials::is_set_up;
use super::state::Coverage;
use crate::Session;
use crate::settings::Settings;

/// Whether the session's project is a mirror, or has no items yet while Jira is set up.
pub fn is_from_jira(session: &mut Session) -> Result<bool> {
    let key = session.project_key()?;
    comes_from_jira(session, &key)
}

/// Whether a sync would read something that the call's teams need and that no sync has read, as after a change of
/// the settings.
pub fn is_lacking(session: &mut Session) -> Result<bool> {
    let to_sync = of_call(session)?;
    let Ok(teams) = session.teams() else {
        return Ok(true);
    };
    session.store.read(|tx| {
        for key in to_sync
            .iter()
            .filter(|key| teams.iter().any(|team| team.projects.contains(key)))
        {
            if facts::get::<Coverage>(tx, key)?.is_none_or(|coverage| coverage.whole.is_none()) {
                return Ok(true);
            }
        }
        let known = boards::load(tx)?;
        let lacks_board = |team: &Team| match &team.board {
            Some(board) => known
                .get(&board.id)
                .is_some_and(|kept| !kept.board.is_a_teams()),
            None => team.missing_board.is_some(),
        };
        Ok(teams
            .iter()
            .filter(|team| to_sync.contains(&team.project.key))
            .any(lacks_board))
    })
}

/// Those that are stored, and those that the settings name and that are yet to be fetched.
pub fn every_mirror(session: &mut Session) -> Result<Vec<ProjectKey>> {
    let stored = session.store.read(projects::all)?;
    let mut keys = in_settings(&session.workspace.settings);
    // An empty backlog that was started here stays a backlog.
    keys.retain(|key| stored.iter().all(|project| project.key != *key));
    let mirrors = stored
        .into_iter()
        .filter(|project| project.origin == Origin::Mirror);
    Ok(mirrors.map(|project| project.key).chain(keys).collect())
}

/// Those of the team or the project that a call names, or else of the settings. There is at least one.
pub(super) fn of_call(session: &mut Session) -> Result<Vec<ProjectKey>> {
    let teams = session.teams().unwrap_or_default();
    let mut keys = Vec::new();
    if session.team.is_none() || teams.is_empty() {
        if session.project.is_some() {
            return Ok(vec![session.project_key()?]);
        }
        keys.extend(session.default_project().cloned());
        // A caller on another machine may have settings of its own, about another project.
        let settings = &session.workspace.settings;
        if session.callers_default_project.is_none()
            || session.callers_default_project == settings.project
        {
            keys.extend(in_settings(settings));
        }
        if keys.is_empty() {
            keys = every_mirror(session)?;
        }
    }
    keys.extend(teams.into_iter().flat_map(|team| team.projects));
    keys.retain(|key| session.caller.sight().sees(key));
    let first = match keys.first() {
        Some(first) => first.clone(),
        None => session.project_key()?,
    };
    let mut to_read = Vec::new();
    for key in keys {
        let origin = session.store.read(|tx| origin(tx, &key))?;
        let is_from_jira = origin.is_none_or(|origin| origin == Origin::Mirror)
            || (key == first && comes_from_jira(session, &key)?);
        if is_from_jira && !to_read.contains(&key) {
            to_read.push(key);
        }
    }
    Ok(if to_read.is_empty() {
        vec![first]
    } else {
        to_read
    })
}

pub(super) fn comes_from_jira(session: &mut Session, key: &ProjectKey) -> Result<bool> {
    let is_set_up = is_set_up(&session.workspace.environment);
    session.store.read(|tx| {
        Ok(origin(tx, key)? == Some(Origin::Mirror) || (is_set_up && items::is_empty(tx, key)?))
    })
}

/// The settings name it, or somebody has had it mirrored.
pub(super) fn is_named(session: &mut Session, key: &ProjectKey) -> Result<bool> {
    Ok(in_settings(&session.workspace.settings).contains(key)
        || session.store.read(|tx| origin(tx, key))? == Some(Origin::Mirror))
}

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

pub(super) fn in_settings(settings: &Settings) -> Vec<ProjectKey> {
    let mut keys = Vec::from_iter(settings.project.clone());
    for key in settings.teams.values().flat_map(|team| &team.projects) {
        if !keys.contains(key) {
            keys.push(key.clone());
        }
    }
    keys
}

fn origin(tx: &Reader, key: &ProjectKey) -> Result<Option<Origin>> {
    Ok(projects::get(tx, key)?.map(|project| project.origin))
}
