//! The sources that there are, and which of them the settings give to a project.

use std::collections::BTreeSet;

use scrumline_core::{Key, ProjectKey, Result, SourceName};
use scrumline_store::Reader;

use super::github::GITHUB;
use super::jira::{self, Jira};
use super::linear::LINEAR;
use super::source::{MirrorState, Source};
use super::stored;
use super::tracker::Tracker;
use crate::Workspace;
use crate::settings::Settings;

/// Jira is apart, since it serves any project that the settings give to no other source.
const TRACKERS: &[&Tracker] = &[&GITHUB, &LINEAR];

pub(crate) fn all() -> impl Iterator<Item = &'static dyn Source> {
    let trackers = TRACKERS.iter().map(|tracker| *tracker as &dyn Source);
    [&Jira as &dyn Source].into_iter().chain(trackers)
}

pub(crate) fn called(name: &SourceName) -> Option<&'static dyn Source> {
    all().find(|source| source.name() == *name)
}

/// The source that a project's section of the settings names.
pub(super) fn in_settings(settings: &Settings, key: &ProjectKey) -> Option<&'static dyn Source> {
    let entry = settings.projects.get(key)?;
    let tracker = TRACKERS.iter().find(|tracker| (tracker.serves)(entry))?;
    Some(*tracker)
}

/// Whether a project's section of the settings names a source.
pub(crate) fn is_declared(settings: &Settings, key: &ProjectKey) -> bool {
    in_settings(settings, key).is_some()
}

/// The projects for which that holds.
pub(crate) fn declared(settings: &Settings) -> impl Iterator<Item = &ProjectKey> {
    let keys = settings.projects.keys();
    keys.filter(|key| is_declared(settings, key))
}

/// Whether a sync could start the project, if it is not stored.
pub(crate) fn can_fetch(workspace: &Workspace, key: &ProjectKey) -> bool {
    is_declared(&workspace.settings, key) || jira::is_set_up(&workspace.environment)
}

pub(crate) fn can_fetch_any(workspace: &Workspace) -> bool {
    declared(&workspace.settings).next().is_some() || jira::is_set_up(&workspace.environment)
}

/// `None` for a project that no sync has read.
pub(crate) fn mirror_state(tx: &Reader, project: &ProjectKey) -> Result<Option<MirrorState>> {
    match stored::mirror_state(tx, project)? {
        None => jira::mirror_state(tx, project),
        state => Ok(state),
    }
}

pub(crate) fn unchecked_epics(tx: &Reader, project: &ProjectKey) -> Result<BTreeSet<Key>> {
    let state = mirror_state(tx, project)?;
    Ok(state.map(|it| it.unchecked_epics).unwrap_or_default())
}
