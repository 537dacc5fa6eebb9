//! Posting the digest at its time.

use scrumline_api::insight::PostDigest;
use scrumline_core::{Code, Result};
use scrumline_store::projects;

use super::rules::Ending;
use super::turn::{Job, Ran, Timing, Turn};
use crate::Session;
use crate::chat::Chat;

/// Refuses a time for the digest where it could never be posted.
pub(super) fn check(session: &Session) -> Result<()> {
    match session.workspace.settings.schedule.digest {
        Some(_) => Chat::for_digest(&session.workspace).map(drop),
        None => Ok(()),
    }
}

pub(super) fn turn(session: &mut Session) -> Result<Option<Turn>> {
    let Some(cron) = session.workspace.settings.schedule.digest.clone() else {
        return Ok(None);
    };
    let stored = session.store.read(projects::all)?;
    let own = stored
        .iter()
        .find(|project| session.named_project() == Some(&project.key));
    // Every project remembers it, since which comes first changes as projects are added.
    Ok(own.or(stored.first()).map(|project| Turn {
        job: Job::Digest,
        team: None,
        projects: stored.iter().map(|it| it.key.clone()).collect(),
        timing: Timing::At(cron, session.workspace.calendar(project)),
        work: run,
    }))
}

fn run(turn: &Turn, session: &mut Session) -> (Ending, Vec<Ran>) {
    let posted = session.call(PostDigest::default());
    let ending = match &posted {
        // It may have arrived, and sending it again could repeat it.
        Err(error) if error.code != Code::ChatUnknown => Ending::Failed,
        _ => Ending::Settled,
    };
    let outcome = posted.map(|_| "posted".to_owned());
    (
        ending,
        vec![Ran {
            job: Job::Digest,
            project: turn.projects[0].clone(),
            team: None,
            outcome,
        }],
    )
}
