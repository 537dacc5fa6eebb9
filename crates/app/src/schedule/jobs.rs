//! Running what is due. Each turn is claimed in the store, so that of several servers one takes it.

use scrumline_api::sync::SyncProject;
use scrumline_core::audit::Outcome;
use scrumline_core::{Code, Error, Origin, Project, ProjectKey, Result};
use scrumline_store::facts::{self, Fact};
use scrumline_store::{items, projects};
use serde::{Deserialize, Serialize};

use super::rules::{self, Attempt, Ending};
use crate::chat::{Chat, SET_UP_HINT};
use crate::{Caller, Session, sync};
use scrumline_api::standup::PostStandup;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Job {
    Sync,
    Standup,
}

/// A job that was due, and how it went, in words.
pub struct Ran {
    pub job: Job,
    pub project: ProjectKey,
    pub outcome: Result<String>,
}

/// The latest attempt at each job.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Attempts {
    sync: Option<Attempt>,
    standup: Option<Attempt>,
}

impl Fact for Attempts {
    const NAME: &'static str = facts::SCHEDULE;
}

/// Refuses a schedule that could never post, while someone is there to read why.
pub fn check(session: &mut Session) -> Result<()> {
    if session.workspace.settings.schedule.standup.is_none() {
        return Ok(());
    }
    Chat::configured(&session.workspace)?.ok_or_else(|| {
        Error::invalid(
            Code::NoChat,
            "[schedule] standup is set, but there is no chat channel to post to",
        )
        .hint(SET_UP_HINT)
    })?;
    session.project_key().map(drop)
}

/// Does whatever is due now.
pub fn tick(session: &mut Session) -> Result<Vec<Ran>> {
    session.caller = Caller::server();
    let workspace = session.workspace.clone();
    let named = session.project.clone();
    let settings = &workspace.settings.schedule;
    let mut ran = Vec::new();
    if let Some(cron) = &settings.standup {
        let key = session.project_key()?;
        let stored = session.store.read(|tx| projects::get(tx, &key))?;
        let calendar =
            workspace.calendar(&stored.unwrap_or_else(|| Project::new(key.clone(), Origin::Local)));
        let is_due = |last, now| rules::standup_is_due(cron, &calendar, last, now);
        ran.extend(attempt(session, Job::Standup, key, is_due)?);
    }
    for project in to_sync(session)? {
        session.project = Some(project.clone());
        let is_due = |last, now| rules::sync_is_due(settings.sync_every.signed(), last, now);
        let outcome = attempt(session, Job::Sync, project, is_due);
        session.project.clone_from(&named);
        ran.extend(outcome?);
    }
    Ok(ran)
}

/// The mirrors that are stored, the one to work on if it is yet to be fetched, and local projects if there are pull
/// requests to read for them.
fn to_sync(session: &mut Session) -> Result<Vec<ProjectKey>> {
    let has_jira = sync::is_set_up(&session.workspace.environment);
    let has_repositories = !session
        .workspace
        .settings
        .pull_requests
        .repositories()
        .is_empty();
    let mut keys = Vec::new();
    if has_jira || has_repositories {
        session.store.read(|tx| {
            for project in projects::all(tx)? {
                let is_due = match project.origin {
                    Origin::Mirror => has_jira,
                    // With Jira's variables, a sync would make a mirror of an empty one.
                    _ => has_repositories && !items::is_empty(tx, &project.key)?,
                };
                keys.extend(is_due.then_some(project.key));
            }
            Ok(())
        })?;
    }
    if !has_jira {
        return Ok(keys);
    }
    let own = session.project_key().ok();
    // An empty backlog that was started here stays a backlog.
    if let Some(own) = own
        && session.store.read(|tx| projects::get(tx, &own))?.is_none()
    {
        keys.push(own);
    }
    Ok(keys)
}

fn attempt(
    session: &mut Session,
    job: Job,
    project: ProjectKey,
    is_due: impl Fn(Option<Attempt>, jiff::Timestamp) -> bool,
) -> Result<Option<Ran>> {
    let now = session.now();
    let read = |tx: &scrumline_store::Reader| {
        facts::get::<Attempts>(tx, &project).map(Option::unwrap_or_default)
    };
    if !is_due(*session.store.read(read)?.of(job), now) {
        return Ok(None);
    }
    let claimed = session.store.write(|tx| {
        let mut attempts = read(tx)?;
        let last = *attempts.of(job);
        if !is_due(last, now) {
            return Ok(None);
        }
        let ours = *attempts.of(job).insert(Attempt::after(last, now));
        facts::put(tx, &project, &attempts).map(|()| Some(ours))
    })?;
    let Some(ours) = claimed else { return Ok(None) };
    let (ending, outcome) = match job {
        Job::Sync => run_sync(session),
        Job::Standup => run_standup(session),
    };
    session.store.write(|tx| {
        let mut attempts = read(tx)?;
        *attempts.of(job) = Some(ours.ended(ending));
        facts::put(tx, &project, &attempts)
    })?;
    Ok(Some(Ran {
        job,
        project,
        outcome,
    }))
}

fn run_sync(session: &mut Session) -> (Ending, Result<String>) {
    match session.call(SyncProject {}) {
        Ok(it) => (
            Ending::Settled,
            Ok(format!(
                "{} added, {} updated, {} gone",
                it.total.added, it.total.updated, it.total.gone
            )),
        ),
        Err(error) => (Ending::Failed, Err(error)),
    }
}

fn run_standup(session: &mut Session) -> (Ending, Result<String>) {
    let standups = match session.call(PostStandup::default()) {
        Ok(standups) => standups,
        Err(error) => return (Ending::Failed, Err(error)),
    };
    let outcomes: Vec<_> = standups
        .reports
        .iter()
        .map(|report| report.outcome)
        .collect();
    // A post that may have arrived is settled: sending it again could repeat it.
    let ending = match &outcomes[..] {
        _ if !standups.failed.is_empty() => Ending::Failed,
        [] => Ending::NoSprint,
        _ if outcomes.contains(&Outcome::Failed) => Ending::Failed,
        _ => Ending::Settled,
    };
    let words = standups
        .notice
        .unwrap_or_else(|| scrumline_core::text::list(outcomes.iter().map(|it| it.label())));
    (ending, standups.failure.map_or(Ok(words), Err))
}

impl Attempts {
    fn of(&mut self, job: Job) -> &mut Option<Attempt> {
        match job {
            Job::Sync => &mut self.sync,
            Job::Standup => &mut self.standup,
        }
    }
}

impl Job {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Sync => "sync",
            Self::Standup => "standup",
        }
    }
}
