//! Posting each team's standup at its own time.

use scrumline_api::standup::{PostStandup, Standups};
use scrumline_core::audit::Outcome;
use scrumline_core::team::Team;
use scrumline_core::{Code, Error, Result, text};
use scrumline_store::projects;

use super::rules::Ending;
use super::turn::{Job, Ran, Timing, Turn};
use crate::chat::{Chat, SET_UP_HINT, is_any_set_up, no_channel};
use crate::settings::{Cron, Settings, TeamSettings};
use crate::{Session, Workspace, standup};

/// One team's trouble stops no other, so it is left for that team's turn to report.
pub(super) fn check(session: &mut Session) -> Result<()> {
    let workspace = session.workspace.clone();
    if !has_any_time(&workspace.settings) {
        return Ok(());
    }
    if !is_any_set_up(&workspace.environment) {
        let message = "A time is set for the standup, but there is no chat channel to post to";
        return Err(Error::invalid(Code::NoChat, message).hint(SET_UP_HINT));
    }
    let mut troubles = Vec::new();
    for (team, _) in standup_times(session)? {
        match Chat::of_team(&workspace, &team) {
            Ok(Some(_)) => return Ok(()),
            Ok(None) => troubles.push(no_channel(Some(&team))),
            Err(error) => troubles.push(error),
        }
    }
    if let Some(trouble) = troubles.into_iter().next() {
        return Err(trouble);
    }
    // The teams may be yet to be read.
    Chat::configured(&workspace)?;
    session.project_key().map(drop)
}

/// The teams whose standups the server posts, and when: those that `standup --post` is for, and any other that has a
/// channel of its own. Projects that merely share a store may not share a channel.
pub fn standup_times(session: &mut Session) -> Result<Vec<(Team, Cron)>> {
    let workspace = session.workspace.clone();
    if !has_any_time(&workspace.settings) {
        return Ok(Vec::new());
    }
    let teams = session.all_teams()?;
    let usual = standup::teams_to_post(session).unwrap_or_default();
    let is_wanted = |team: &Team| {
        let is_usual = usual.iter().any(|it| it.id() == team.id());
        match &session.project {
            Some(project) if team.is_named => team.projects.contains(project),
            None if team.is_named => true,
            // A board that nobody named, and that has nowhere to post, is nobody's mistake.
            _ if is_usual => !matches!(Chat::of_team(&workspace, team), Ok(None)),
            Some(_) => false,
            None => Chat::has_own(&workspace, team),
        }
    };
    let timed = |team: Team| {
        let own = entry(&workspace, &team).and_then(|entry| entry.standup.as_ref());
        let cron = own.or(workspace.settings.schedule.standup.as_ref())?;
        Some((team, cron.clone()))
    };
    let wanted = teams.into_iter().filter(is_wanted);
    Ok(wanted.filter_map(timed).collect())
}

pub(super) fn turns(session: &mut Session) -> Result<Vec<Turn>> {
    let mut times = standup_times(session)?;
    if times.is_empty() {
        return Ok(Vec::from_iter(undecided(session)?));
    }
    let stored = session.store.read(projects::all)?;
    // Until its project has been read, a team that goes by its source's zone does not know the hour.
    times.retain(|(team, _)| {
        stored.iter().any(|it| it.key == team.project.key)
            || entry(&session.workspace, team).is_some_and(|it| it.calendar.has_time_zone())
    });
    let turn = |(team, cron): (Team, Cron)| Turn {
        job: Job::Standup,
        team: team.shown_name().map(str::to_owned),
        projects: vec![team.project.key],
        timing: Timing::At(cron, team.calendar),
        work: run,
    };
    Ok(times.into_iter().map(turn).collect())
}

/// Where a second project has made it unclear whose standup is meant, a turn that says so when the time comes.
fn undecided(session: &mut Session) -> Result<Option<Turn>> {
    let Some(cron) = session.workspace.settings.schedule.standup.clone() else {
        return Ok(None);
    };
    let is_unclear = session
        .project_key()
        .is_err_and(|error| error.code == Code::WhichProject);
    let stored = session.store.read(projects::all)?;
    Ok(stored.first().filter(|_| is_unclear).map(|project| Turn {
        job: Job::Standup,
        team: None,
        projects: vec![project.key.clone()],
        timing: Timing::At(cron, session.workspace.calendar(project)),
        work: |turn, session| {
            let outcome = session
                .project_key()
                .map(|_| "nothing was posted".to_owned());
            let ran = Ran {
                job: Job::Standup,
                project: turn.projects[0].clone(),
                team: None,
                outcome,
            };
            (Ending::Failed, vec![ran])
        },
    }))
}

fn run(turn: &Turn, session: &mut Session) -> (Ending, Vec<Ran>) {
    let project = turn.projects[0].clone();
    session.project = Some(project.clone());
    session.team.clone_from(&turn.team);
    let (ending, outcome) = match session.call(PostStandup::default()) {
        Ok(standups) => (ending(&standups), outcome(standups)),
        Err(error) => (Ending::Failed, Err(error)),
    };
    let ran = Ran {
        job: Job::Standup,
        project,
        team: turn.team.clone(),
        outcome,
    };
    (ending, vec![ran])
}

/// A post that may have arrived is settled: sending it again could repeat it.
fn ending(standups: &Standups) -> Ending {
    let mut outcomes = standups.reports.iter().map(|report| report.outcome);
    if !standups.failed.is_empty() || outcomes.any(|it| it == Outcome::Failed) {
        Ending::Failed
    } else if standups.reports.is_empty() {
        Ending::NoSprint
    } else {
        Ending::Settled
    }
}

fn outcome(standups: Standups) -> Result<String> {
    let labels = standups.reports.iter().map(|it| it.outcome.label());
    let words = standups.notice.unwrap_or_else(|| text::list(labels));
    standups.failure.map_or(Ok(words), Err)
}

fn has_any_time(settings: &Settings) -> bool {
    settings.schedule.standup.is_some() || settings.teams.values().any(|it| it.standup.is_some())
}

fn entry<'a>(workspace: &'a Workspace, team: &Team) -> Option<&'a TeamSettings> {
    let entries = &workspace.settings.teams;
    entries.get(&team.name).filter(|_| team.is_named)
}
