//! Syncing several projects as one round. One that fails leaves the others synced.

use std::collections::BTreeMap;

use scrumline_api::Progress;
use scrumline_api::backlog::Adoptions;
use scrumline_api::sync::{ProjectFailure, ProjectSynced};
use scrumline_core::{ProjectKey, Result};

use super::source::{Tally, reading};
use super::state::note_outcome;
use super::{named, sources};
use crate::{Session, backlog};

/// Each list is in the order in which the projects were given.
#[derive(Debug, Default)]
pub struct Round {
    pub synced: Vec<ProjectSynced>,
    pub failures: Vec<ProjectFailure>,
    /// The boards and issues that could not be read.
    pub notes: Vec<String>,
    pub adoptions: Adoptions,
}

/// Also records how each project's sync ended, for `last_failure`. Only the store can make the round itself fail.
pub fn round(
    session: &mut Session,
    projects: &[ProjectKey],
    progress: &dyn Fn(Progress),
) -> Result<Round> {
    let mut round = reading(session, |session| {
        let mut tally = Tally {
            progress,
            outcomes: BTreeMap::new(),
            notes: Vec::new(),
        };
        let mut admitted = BTreeMap::<_, Vec<_>>::new();
        for key in projects {
            match named::require_source(session, key) {
                Ok(source) => admitted.entry(source.name()).or_default().push(key.clone()),
                Err(error) => _ = tally.outcomes.insert(key.clone(), Err(error)),
            }
        }
        for source in sources::all() {
            let Some(keys) = admitted.get(&source.name()) else {
                continue;
            };
            if let Err(error) = source.sync(session, keys, &mut tally) {
                for key in keys {
                    let outcome = tally.outcomes.entry(key.clone());
                    outcome.or_insert_with(|| Err(error.clone()));
                }
            }
            record(session, keys, &tally)?;
        }
        Ok(in_order(projects, tally))
    })?;
    let synced = Vec::from_iter(round.synced.iter().map(|it| it.project.clone()));
    round.adoptions = backlog::follow_sources(session, &synced)?;
    Ok(round)
}

/// A key that was mistyped leaves nothing behind.
fn record(session: &mut Session, projects: &[ProjectKey], tally: &Tally) -> Result<()> {
    let mut known = Vec::new();
    for key in projects {
        known.extend(named::is_named(session, key)?.then_some(key));
    }
    let now = session.now();
    session.store.write(|tx| {
        known
            .iter()
            .try_for_each(|key| note_outcome(tx, key, tally.outcomes[*key].as_ref().err(), now))
    })
}

fn in_order(projects: &[ProjectKey], mut tally: Tally) -> Round {
    let mut round = Round {
        notes: tally.notes,
        ..Round::default()
    };
    for key in projects {
        match tally.outcomes.remove_entry(key) {
            Some((_, Ok(synced))) => round.synced.push(synced),
            Some((project, Err(error))) => round.failures.push(ProjectFailure { project, error }),
            None => {}
        }
    }
    round
}
