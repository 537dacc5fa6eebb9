//! Reading the repositories that the settings name, for every project at once.

use scrumline_core::{ProjectKey, Result, text};
use scrumline_store::{items, projects};

use super::rules::Ending;
use super::turn::{Job, Ran, Timing, Turn};
use crate::{Session, forge};

pub(super) fn turn(session: &mut Session) -> Result<Option<Turn>> {
    let settings = &session.workspace.settings;
    if settings.pull_request_repositories().is_empty() {
        return Ok(None);
    }
    let timing = Timing::Every(settings.schedule.sync_every.signed());
    let mut with_items: Vec<ProjectKey> = Vec::new();
    session.store.read(|tx| {
        for project in projects::all(tx)? {
            if !items::is_empty(tx, &project.key)? {
                with_items.push(project.key);
            }
        }
        Ok(())
    })?;
    Ok((!with_items.is_empty()).then_some(Turn {
        job: Job::PullRequests,
        team: None,
        projects: with_items,
        timing,
        work: run,
    }))
}

fn run(turn: &Turn, session: &mut Session) -> (Ending, Vec<Ran>) {
    let outcome = forge::sync(session, &turn.projects).and_then(|repositories| {
        let read = text::count(repositories.iter().map(|it| it.read).sum(), "pull request");
        match repositories.into_iter().find_map(|it| it.failure) {
            Some(failure) => Err(failure),
            None => Ok(format!("read {read}")),
        }
    });
    let ran = |project: &ProjectKey| Ran {
        job: Job::PullRequests,
        project: project.clone(),
        team: None,
        outcome: outcome.clone(),
    };
    (Ending::Settled, turn.projects.iter().map(ran).collect())
}
