//! How fresh a mirror is, and whether to sync it before an answer.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use scrumline_api::Tool;
use scrumline_api::insight::{Freshness, GetSource, Source, SyncNeed};
use scrumline_api::sync::SyncProject;
use scrumline_core::team::{Gap, Hidden, Shortfall, Team};
use scrumline_core::{ProjectKey, Result};
use scrumline_store::Reader;

use crate::gate::{Admitted, Entry, Handler};
use crate::sync;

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
        let key = match &home {
            // Where the settings name only teams, there is no project to work on.
            Some(home) if session.project_key().is_err() => home.key.clone(),
            _ => session.project_key()?,
        };
        let source = sync::source_of(session, &key)?;
        let may_sync = session.caller.scope() >= SyncProject::SCOPE;
        let environment = &session.workspace.environment;
        let is_stored = home.as_ref().is_some_and(|home| home.source.is_some());
        // For a project that was never read, the sync says what is missing.
        let can_sync = may_sync && source.is_some_and(|it| it.is_set_up(environment) || !is_stored);
        // Only a sync can make up for a project that is not stored, or a board that is not known.
        let teams = if can_sync {
            teams.unwrap_or_default()
        } else {
            teams?
        };
        let project = home.map_or(key, |home| home.key);
        let others = teams.iter().flat_map(|team| &team.projects);
        let projects = BTreeSet::from_iter([&project].into_iter().chain(others).cloned());
        let mirror = session.store.read(|tx| freshness_of_all(tx, &projects))?;
        let is_lacking = can_sync && sync::is_lacking(session)?;
        let at = self.at.unwrap_or_else(|| session.now());
        let need = match mirror.as_ref().filter(|mirror| mirror.complete) {
            None => SyncNeed::First,
            Some(mirror) if at.duration_since(mirror.synced) > FRESH_FOR => SyncNeed::Update,
            Some(_) if is_lacking => SyncNeed::Update,
            Some(_) => SyncNeed::Fresh,
        };
        Ok(Source {
            project,
            source: source.map(|source| source.name()),
            mirror,
            sync: can_sync.then_some(need),
        })
    }
}

/// For a report on the time `at` that asks no source. `None` if the team's mirrors were fresh then.
pub(crate) fn staleness(tx: &Reader, team: &Team, at: Timestamp) -> Result<Option<Gap>> {
    let mirror = freshness_of_all(tx, &team.projects)?;
    let stale = mirror.filter(|it| at.duration_since(it.synced) > FRESH_FOR);
    Ok(stale.map(|mirror| {
        let note = format!(
            "This is from {} as of {}, so work that looks silent may not be.",
            mirror.source_words(),
            team.calendar
                .zone()
                .to_datetime(mirror.synced)
                .strftime("%a %-d %b %Y, %H:%M")
        );
        let hides = Hidden::Nothing;
        Gap::of_shortfall(&team.project.key, Shortfall { note, hides })
    }))
}

/// As fresh and as whole as the least of them.
pub(super) fn freshness_of_all<'a>(
    tx: &Reader,
    projects: impl IntoIterator<Item = &'a ProjectKey>,
) -> Result<Option<Freshness>> {
    let each = projects.into_iter().map(|project| freshness(tx, project));
    let mirrors = each.collect::<Result<Vec<_>>>()?.into_iter().flatten();
    Ok(mirrors.reduce(|mut one, other| {
        one.sources.extend(other.sources);
        Freshness {
            synced: one.synced.min(other.synced),
            complete: one.complete && other.complete,
            sources: one.sources,
        }
    }))
}

pub(super) fn freshness(tx: &Reader, project: &ProjectKey) -> Result<Option<Freshness>> {
    Ok(sync::mirror_state(tx, project)?.map(|state| Freshness {
        synced: state.cursor,
        complete: state.complete,
        sources: [state.source].into(),
    }))
}
