//! How fresh a mirror is, and whether to sync it before an answer.

use jiff::SignedDuration;
use scrumline_api::Tool;
use scrumline_api::insight::{Freshness, GetSource, Source, SyncNeed};
use scrumline_api::sync::SyncProject;
use scrumline_core::{ProjectKey, Result};
use scrumline_store::{Reader, facts};

use crate::gate::{Admitted, Entry, Handler};
use crate::sync::{self, Coverage};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetSource>()];

/// A mirror older than this is worth a sync before a person reads figures from it.
const FRESH_FOR: SignedDuration = SignedDuration::from_hours(1);

impl Handler for GetSource {
    fn run(self, session: &mut Admitted) -> Result<Source> {
        let from_jira = sync::is_from_jira(session)?;
        let may_sync = session.caller.scope() >= SyncProject::SCOPE;
        let can_sync = from_jira && may_sync && sync::is_set_up(&session.workspace.environment);
        // Only a sync can make up for a project that is not stored.
        let project = if can_sync {
            session.project_key()?
        } else {
            session.project()?.key
        };
        let mirror = session.store.read(|tx| freshness(tx, &project))?;
        let at = self.at.unwrap_or_else(|| session.now());
        let need = match mirror.filter(|mirror| mirror.complete) {
            None => SyncNeed::First,
            Some(mirror) if at.duration_since(mirror.synced) > FRESH_FOR => SyncNeed::Update,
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
