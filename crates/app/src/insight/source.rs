//! How fresh a mirror is, and whether to sync it before an answer.

use std::collections::BTreeSet;

use jiff::SignedDuration;
use scrumline_api::Tool;
use scrumline_api::insight::{Freshness, GetSource, Source, SyncNeed};
use scrumline_api::sync::SyncProject;
use scrumline_core::{Origin, ProjectKey, Result};
use scrumline_store::{Reader, facts};

use crate::gate::{Admitted, Entry, Handler};
use crate::sync::{self, Coverage};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetSource>()];

/// A mirror older than this is worth a sync before a person reads figures from it.
const FRESH_FOR: SignedDuration = SignedDuration::from_hours(1);

impl Handler for GetSource {
    fn run(self, session: &mut Admitted) -> Result<Source> {
        let teams = session.teams();
        let home = teams
            .iter()
            .flatten()
            .next()
            .map(|team| team.project.clone());
        let from_jira = match &home {
            // Where the settings name only teams, there is no project to work on.
            Some(home) if session.project_key().is_err() => home.origin == Origin::Mirror,
            _ => sync::is_from_jira(session)?,
        };
        let may_sync = session.caller.scope() >= SyncProject::SCOPE;
        let can_sync = from_jira && may_sync && sync::is_set_up(&session.workspace.environment);
        // Only a sync can make up for a project that is not stored, or a board that is not known.
        let teams = if can_sync {
            teams.unwrap_or_default()
        } else {
            teams?
        };
        let project = match home {
            Some(home) => home.key,
            None => session.project_key()?,
        };
        let others = teams.iter().flat_map(|team| &team.projects);
        let projects = BTreeSet::from_iter([&project].into_iter().chain(others).cloned());
        let mirror = session.store.read(|tx| freshness_of_all(tx, &projects))?;
        let is_lacking = can_sync && sync::is_lacking(session)?;
        let at = self.at.unwrap_or_else(|| session.now());
        let need = match mirror.filter(|mirror| mirror.complete) {
            None => SyncNeed::First,
            Some(mirror) if at.duration_since(mirror.synced) > FRESH_FOR => SyncNeed::Update,
            Some(_) if is_lacking => SyncNeed::Update,
            Some(_) => SyncNeed::Fresh,
        };
        Ok(Source {
            project,
            from_jira,
            mirror,
            sync: can_sync.then_some(need),
        })
    }
}

/// As fresh and as whole as the least of them.
pub(super) fn freshness_of_all<'a>(
    tx: &Reader,
    projects: impl IntoIterator<Item = &'a ProjectKey>,
) -> Result<Option<Freshness>> {
    let each = projects.into_iter().map(|project| freshness(tx, project));
    let mirrors = each.collect::<Result<Vec<_>>>()?.into_iter().flatten();
    Ok(mirrors.reduce(|one, other| Freshness {
        synced: one.synced.min(other.synced),
        complete: one.complete && other.complete,
    }))
}

pub(super) fn freshness(tx: &Reader, project: &ProjectKey) -> Result<Option<Freshness>> {
    let coverage = facts::get::<Coverage>(tx, project)?;
    Ok(coverage.map(|coverage| Freshness {
        synced: coverage.cursor,
        complete: coverage.complete,
    }))
}
