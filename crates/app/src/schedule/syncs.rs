//! Syncing every mirror, as one round.

use scrumline_core::{ProjectKey, Result};
use scrumline_store::projects;

use super::rules::Ending;
use super::turn::{Job, Ran, Timing, Turn};
use crate::{Session, sync};

pub(super) fn turn(session: &mut Session) -> Result<Option<Turn>> {
    if !sync::can_fetch_any(&session.workspace) {
        return Ok(None);
    }
    let mut mirrors = sync::every_mirror(session)?;
    // The server may have been started for a project that is yet to be fetched.
    if let Some(own) = session.project.clone().filter(|own| !mirrors.contains(own))
        && session.store.read(|tx| projects::get(tx, &own))?.is_none()
    {
        mirrors.push(own);
    }
    mirrors.retain(|key| sync::can_fetch(&session.workspace, key));
    let every = session.workspace.settings.schedule.sync_every.signed();
    Ok((!mirrors.is_empty()).then_some(Turn {
        job: Job::Sync,
        team: None,
        projects: mirrors,
        timing: Timing::Every(every),
        work: run,
    }))
}

fn run(turn: &Turn, session: &mut Session) -> (Ending, Vec<Ran>) {
    let ran = |project: ProjectKey, outcome| Ran {
        job: Job::Sync,
        project,
        team: None,
        outcome,
    };
    let round = match sync::round(session, &turn.projects, &|_| {}) {
        Ok(round) => round,
        Err(error) => {
            let failed = |project: &ProjectKey| ran(project.clone(), Err(error.clone()));
            return (Ending::Failed, turn.projects.iter().map(failed).collect());
        }
    };
    let synced = round.synced.into_iter().map(|it| {
        let words = format!(
            "{} added, {} updated, {} gone",
            it.added, it.updated, it.gone
        );
        ran(it.project, Ok(words))
    });
    let failures = round.failures.into_iter();
    let failed = failures.map(|it| ran(it.project, Err(it.error)));
    (Ending::Settled, synced.chain(failed).collect())
}
