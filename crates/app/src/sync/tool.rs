//! The tool that syncs.

use scrumline_api::sync::{
    ExplainStatuses, ProjectSynced, SyncProject, Synced, UnexplainedStatuses,
};
use scrumline_core::Result;

use super::round::{Round, round};
use super::{github, jira, named, sources, write};
use crate::gate::{Admitted, Entry, Handler};
use crate::{Session, forge};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<SyncProject>(), Entry::of::<ExplainStatuses>()];

impl Handler for SyncProject {
    fn run(self, session: &mut Admitted) -> Result<Synced> {
        let projects = named::of_call(session);
        let has_repositories = !session
            .workspace
            .settings
            .pull_requests
            .repositories()
            .is_empty();
        if has_repositories
            && let Ok([only]) = projects.as_deref()
            && named::source_of(session, only)?.is_none()
        {
            return read_only_pull_requests(session);
        }
        if projects.is_err() && !sources::can_fetch_any(&session.workspace) {
            // Nothing is set up, which matters more than that no project is named.
            jira::require_access(&session.workspace.environment)?;
        }
        let extras = session.extras;
        let projects = projects?;
        let Round {
            synced,
            mut failures,
            mut notes,
            adoptions,
        } = round(session, &projects, &|news| extras.tell(news))?;
        notes.extend(adoptions.lines());
        let Some(total) = synced.iter().cloned().reduce(sum) else {
            return Err(failures.swap_remove(0).error);
        };
        if session.team.is_some() {
            // Only now can a name be known to be no board's.
            session.teams()?;
        }
        let pull_requests = forge::sync(
            session,
            &Vec::from_iter(synced.iter().map(|it| it.project.clone())),
        )?;
        let projects = if projects.len() > 1 {
            synced
        } else {
            Vec::new()
        };
        Ok(Synced {
            total,
            projects,
            failures,
            notes,
            pull_requests,
        })
    }
}

impl Handler for ExplainStatuses {
    fn run(self, session: &mut Admitted) -> Result<UnexplainedStatuses> {
        let projects = named::of_call(session)?;
        github::explain(session, &projects, &self)
    }
}

/// A local project has nothing else to read, so it is a failure if no repository answers.
fn read_only_pull_requests(session: &mut Session) -> Result<Synced> {
    let project = session.project()?.key;
    let pull_requests = forge::sync(session, std::slice::from_ref(&project))?;
    let is_fruitless = pull_requests
        .iter()
        .all(|it| it.read == 0 && it.failure.is_some());
    if let Some(failure) = pull_requests
        .first()
        .and_then(|it| it.failure.clone())
        .filter(|_| is_fruitless)
    {
        return Err(failure);
    }
    let issues = session.store.read(|tx| write::count(tx, &project))?;
    Ok(Synced {
        total: ProjectSynced::unchanged(project, issues),
        projects: Vec::new(),
        failures: Vec::new(),
        notes: Vec::new(),
        pull_requests,
    })
}

fn sum(first: ProjectSynced, other: ProjectSynced) -> ProjectSynced {
    ProjectSynced {
        project: first.project,
        issues: first.issues + other.issues,
        added: first.added + other.added,
        updated: first.updated + other.updated,
        gone: first.gone + other.gone,
    }
}
