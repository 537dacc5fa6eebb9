//! Whether a team's runner is there, and what it has been told. From another machine, nothing else shows that one has died.

use jiff::{SignedDuration, Timestamp};
use scrumline_api::runs::control::{HEARTBEAT, RunnerStanding};
use scrumline_core::runs::{Departure, Presence, Supervision};
use scrumline_core::{Actor, ProjectKey, Result};
use scrumline_store::{Reader, Writer, claims, documents};

use crate::Session;

const MISSED_AFTER: SignedDuration = SignedDuration::from_secs(30);

/// For the calls that a runner makes many times a minute. They write only if a heartbeat was lost.
pub(super) fn note(session: &mut Session, project: &ProjectKey, team: &str) -> Result<()> {
    let now = session.now();
    let heard = session.store.read(|tx| last_heard(tx, project, team))?;
    if heard.is_some_and(|heard| now.duration_since(heard).abs() < HEARTBEAT.signed() * 2) {
        return Ok(());
    }
    session.store.write(|tx| arrive(tx, project, team, now))
}

pub(super) fn arrive(tx: &Writer, project: &ProjectKey, team: &str, now: Timestamp) -> Result<()> {
    let kept = supervision(tx, project, team)?;
    if kept.departure.is_some() {
        documents::put(
            tx,
            project,
            &Supervision {
                departure: None,
                ..kept
            },
        )?;
    }
    claims::expect_heartbeat(tx, &runner_of(project, team), now + MISSED_AFTER)
}

pub(super) fn depart(
    tx: &Writer,
    project: &ProjectKey,
    team: &str,
    departure: Departure,
) -> Result<()> {
    let kept = supervision(tx, project, team)?;
    documents::put(
        tx,
        project,
        &Supervision {
            departure: Some(departure),
            ..kept
        },
    )?;
    claims::forget_heartbeat(tx, &runner_of(project, team))
}

pub(super) fn standing(
    tx: &Reader,
    project: &ProjectKey,
    team: &str,
    now: Timestamp,
) -> Result<RunnerStanding> {
    let Supervision {
        team,
        order,
        departure,
    } = supervision(tx, project, team)?;
    let presence = match last_heard(tx, project, &team)? {
        Some(heard) if now.duration_since(heard) <= MISSED_AFTER => Presence::Alive,
        Some(since) => Presence::Missed { since },
        None => departure.map_or(Presence::NeverHeard, Presence::Exited),
    };
    Ok(RunnerStanding {
        team,
        presence,
        order,
    })
}

pub(super) fn supervision(tx: &Reader, project: &ProjectKey, team: &str) -> Result<Supervision> {
    let blank = || Supervision {
        team: team.to_owned(),
        ..Supervision::default()
    };
    Ok(documents::get(tx, project, team)?.unwrap_or_else(blank))
}

fn last_heard(tx: &Reader, project: &ProjectKey, team: &str) -> Result<Option<Timestamp>> {
    Ok(claims::heartbeat_due(tx, &runner_of(project, team))?.map(|due| due - MISSED_AFTER))
}

/// Not the team's own name, under which stories are held.
fn runner_of(project: &ProjectKey, team: &str) -> Actor {
    Actor::agent(format!("runner of {project} {team}"))
}
