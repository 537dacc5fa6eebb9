//! Which projects somebody has named, and where each comes from. Nothing else is read.

use scrumline_core::{Code, Error, Origin, ProjectKey, Result};
use scrumline_store::{Reader, items, projects};

use super::jira::{self, Jira};
use super::source::Source;
use super::{sources, write};
use crate::settings::Settings;
use crate::{Session, Workspace};

/// That which the settings name for a project, else that of its mirror. One with no items is Jira's once that is set up.
pub(crate) fn source_of(
    session: &mut Session,
    key: &ProjectKey,
) -> Result<Option<&'static dyn Source>> {
    session.read(|tx, workspace| source_in(tx, workspace, key))
}

pub(crate) fn source_in(
    tx: &Reader,
    workspace: &Workspace,
    key: &ProjectKey,
) -> Result<Option<&'static dyn Source>> {
    if let Some(named) = sources::in_settings(&workspace.settings, key) {
        return Ok(Some(named));
    }
    if let Some(name) = projects::get(tx, key)?.and_then(|project| project.source) {
        return Ok(sources::called(&name));
    }
    let is_to_come = jira::is_set_up(&workspace.environment) && items::is_empty(tx, key)?;
    Ok(is_to_come.then_some(&Jira as &dyn Source))
}

/// The source to read a project from. Refuses one that this caller may not have mirrored, before anything is asked.
pub(crate) fn require_source(
    session: &mut Session,
    key: &ProjectKey,
) -> Result<&'static dyn Source> {
    let source = source_of(session, key)?;
    let has_other_sources = sources::declared(&session.workspace.settings)
        .next()
        .is_some();
    if source.is_none() && has_other_sources && !jira::is_set_up(&session.workspace.environment) {
        let message = format!("The settings name no source for {key}");
        return Err(Error::invalid(Code::UnknownProject, message).hint(format!(
            "Add [projects.{key}] to scrumline.toml, with `linear = \"TEAM\"` or `github = \"owner/repository\"`. For Jira, see docs/jira.md"
        )));
    }
    let source = source.unwrap_or(&Jira);
    source.require_access(&session.workspace, key)?;
    session.store.read(|tx| match projects::get(tx, key)? {
        Some(project) => write::require_mirror(tx, &project, Some(&source.name())),
        None => Ok(()),
    })?;
    if !is_named(session, key)? {
        // The server's account at the source may see projects that its callers may not.
        let deed = format!("starting a mirror of {key}");
        session.caller.require_keyholder(&deed)?;
    }
    Ok(source)
}

/// Whether a sync would read something that the call's teams need and that no sync has read, as after a change of
/// the settings.
pub fn is_lacking(session: &mut Session) -> Result<bool> {
    let to_sync = of_call(session)?;
    let Ok(teams) = session.teams() else {
        return Ok(true);
    };
    let mut needed = to_sync;
    needed.retain(|key| teams.iter().any(|team| team.projects.contains(key)));
    session.store.read(|tx| {
        for key in &needed {
            if sources::mirror_state(tx, key)?.is_none_or(|state| !state.complete) {
                return Ok(true);
            }
        }
        jira::lacks_boards(tx, &needed, &teams)
    })
}

/// Those that are stored, and those that the settings name and that are yet to be fetched.
pub fn every_mirror(session: &mut Session) -> Result<Vec<ProjectKey>> {
    let stored = session.store.read(projects::all)?;
    let mut keys = in_settings(&session.workspace.settings);
    // An empty backlog that was started here stays a backlog, unless the settings give it a source.
    keys.retain(
        |key| match stored.iter().find(|project| project.key == *key) {
            Some(project) => {
                project.origin != Origin::Mirror
                    && sources::is_declared(&session.workspace.settings, key)
            }
            None => true,
        },
    );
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
            let key = session.project_key()?;
            return with_unread_mates(session, key);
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
        let may_become_one =
            key == first || sources::is_declared(&session.workspace.settings, &key);
        let is_mirror = origin.is_none_or(|origin| origin == Origin::Mirror)
            || (may_become_one && source_of(session, &key)?.is_some());
        if is_mirror && !to_read.contains(&key) {
            to_read.push(key);
        }
    }
    Ok(if to_read.is_empty() {
        vec![first]
    } else {
        to_read
    })
}

/// Repositories on one GitHub Project are one team, which is not known until each has been read.
fn with_unread_mates(session: &mut Session, key: ProjectKey) -> Result<Vec<ProjectKey>> {
    let mates = session.workspace.settings.on_github_project_of(&key);
    let mut mates = Vec::from_iter(mates.into_iter().map(|(mate, _)| mate.clone()));
    mates.retain(|mate| *mate != key && session.caller.sight().sees(mate));
    let mut keys = vec![key];
    for mate in mates {
        let is_unread = session.store.read(|tx| origin(tx, &mate))?.is_none();
        keys.extend(is_unread.then_some(mate));
    }
    Ok(keys)
}

/// The settings name it, or somebody has had it mirrored.
pub(super) fn is_named(session: &mut Session, key: &ProjectKey) -> Result<bool> {
    Ok(in_settings(&session.workspace.settings).contains(key)
        || session.store.read(|tx| origin(tx, key))? == Some(Origin::Mirror))
}

pub(super) fn in_settings(settings: &Settings) -> Vec<ProjectKey> {
    let mut keys = Vec::from_iter(settings.project.clone());
    let of_teams = settings.teams.values().flat_map(|team| &team.projects);
    for key in of_teams.chain(sources::declared(settings)) {
        if !keys.contains(key) {
            keys.push(key.clone());
        }
    }
    keys
}

fn origin(tx: &Reader, key: &ProjectKey) -> Result<Option<Origin>> {
    Ok(projects::get(tx, key)?.map(|project| project.origin))
}
