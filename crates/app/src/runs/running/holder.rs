//! Which runner is calling, and whether a sprint is its to change.

use scrumline_api::runs::steps::Runner;
use scrumline_core::runs::{Run, lint};
use scrumline_core::{Actor, Code, Error, Result, Scope, text};
use scrumline_store::{Reader, documents};
use sha2::{Digest, Sha256};

use crate::Session;
use crate::privacy::Audience;
use crate::runs::readiness::team_actor;

/// What sprints and leases know a runner by. Exports show it, and it does not give the secret away.
pub(super) fn fingerprint(runner: &Runner) -> String {
    let digest = Sha256::digest(&runner.secret);
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// What `work` changes bears the team's name.
pub(super) fn as_team<T>(
    session: &mut Session,
    runner: &Runner,
    work: impl FnOnce(&mut Session) -> Result<T>,
) -> Result<T> {
    acting_as(session, runner, team_actor(&runner.team), work)
}

/// What `work` reads goes to coding agents. The session is left as it was, since it may serve other calls.
pub(super) fn acting_as<T>(
    session: &mut Session,
    runner: &Runner,
    actor: Actor,
    work: impl FnOnce(&mut Session) -> Result<T>,
) -> Result<T> {
    if !lint::is_plain_name(&runner.team) {
        let message = format!("{} is not a team's name", text::quoted(&runner.team));
        return Err(Error::invalid(Code::BadTeam, message).hint("Use letters, digits, - and _"));
    }
    let caller = session.caller.clone();
    let project = session.project.replace(runner.project.clone());
    // Its agents may read all of the project, and the team may be yet to have any work.
    let team = session.team.take();
    let audience = session.audience;
    session.caller = caller.acting_as(actor, Scope::Write);
    session.audience = Audience::outside(&session.workspace.settings);
    let outcome = work(session);
    session.serve(caller, project);
    session.team = team;
    session.audience = audience;
    outcome
}

/// A sprint of the runner's team, whoever runs it.
pub(super) fn team_run(tx: &Reader, runner: &Runner, sprint: &str) -> Result<Option<Run>> {
    let run = documents::get::<Run>(tx, &runner.project, sprint)?;
    Ok(run.filter(|run| run.backlog.team == runner.team))
}

/// The sprint as it is stored, if this runner started it last.
pub(super) fn held_run(tx: &Reader, runner: &Runner, sprint: &str) -> Result<Run> {
    let Some(run) = team_run(tx, runner, sprint)? else {
        return Err(store_replaced());
    };
    match &run.runner {
        Some(holder) if *holder == fingerprint(runner) => Ok(run),
        Some(_) => Err(taken_over(sprint)),
        None => Err(store_replaced()),
    }
}

/// As [`held_run`], if the stored step is also the one that the runner took last.
pub(super) fn held_run_at(
    tx: &Reader,
    runner: &Runner,
    sprint: &str,
    revision: u64,
) -> Result<Run> {
    let run = held_run(tx, runner, sprint)?;
    match run.revision.cmp(&revision) {
        std::cmp::Ordering::Equal => Ok(run),
        std::cmp::Ordering::Less => Err(store_replaced()),
        // The same runner has been started again, or a copy of its folder has.
        std::cmp::Ordering::Greater => Err(taken_over(sprint)),
    }
}

pub(super) fn changed_meanwhile(sprint: &str) -> Error {
    Error::refused(
        Code::ChangedSinceShown,
        format!("{} has changed meanwhile", text::shorten(sprint, 80)),
    )
    .hint("Run `scrumline sprint run` again")
}

fn taken_over(sprint: &str) -> Error {
    Error::refused(
        Code::TakenOver,
        format!("Another runner has taken over {sprint}"),
    )
    .hint("This one has stopped; follow the other with `scrumline sprint watch`")
}

/// What the runner remembers of its sprint is not true of a store that was restored from a backup.
fn store_replaced() -> Error {
    Error::refused(
        Code::StoreReplaced,
        "The store lacks steps that the runner took, so it was replaced while the runner was using it",
    )
    .hint("Run `scrumline sprint run` again, to go on from what the new one holds")
}
