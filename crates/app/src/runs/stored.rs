//! Finding sprints that were committed for the runner.

use jiff::Timestamp;
use scrumline_core::runs::{Backlog, Phase, Run, StoryCard, Tokens, Velocity, lint};
use scrumline_core::{Code, Error, Key, Origin, Points, Project, ProjectKey, Result, text};
use scrumline_store::documents::{self, Walk};
use scrumline_store::items::{self, Selection};
use scrumline_store::{Reader, sprints};

use crate::Session;
use crate::backlog::only_local_project;

/// How many sprints are looked at for tokens, reverts and a fix's baseline.
const HISTORY: usize = 20;
/// How many are looked at for velocity, since those that finished early may not count.
const VELOCITY_HISTORY: usize = 50;

/// Committed or running, earliest first.
pub(super) fn pending(tx: &Reader, project: &ProjectKey) -> Result<Vec<Run>> {
    Ok(documents::open(tx, project)?
        .into_iter()
        .map(|stored| stored.value)
        .collect())
}

/// One team's: one that was interrupted first, then by start.
pub(super) fn pending_of(tx: &Reader, project: &ProjectKey, team: &str) -> Result<Vec<Run>> {
    let mut pending = pending(tx, project)?;
    pending.retain(|run| run.backlog.team == team);
    pending.sort_by_key(|run| !run.is_running());
    Ok(pending)
}

/// The latest sprints that ran to their wrap, oldest first.
pub(super) fn wrapped(tx: &Reader, project: &ProjectKey, team: Option<&str>) -> Result<Vec<Run>> {
    latest(tx, project, team, HISTORY)
}

/// As [`wrapped`], but that many.
pub(super) fn latest(
    tx: &Reader,
    project: &ProjectKey,
    team: Option<&str>,
    most: usize,
) -> Result<Vec<Run>> {
    documents::nearest(
        tx,
        project,
        team,
        Walk::BackFrom(Timestamp::MAX),
        most,
        is_wrapped,
    )
}

/// The last that ran to its wrap, however many boxes were missed since.
pub(super) fn last(tx: &Reader, project: &ProjectKey, team: Option<&str>) -> Result<Option<Run>> {
    Ok(documents::nearest(
        tx,
        project,
        team,
        Walk::BackFrom(Timestamp::MAX),
        1,
        is_wrapped,
    )?
    .pop())
}

/// The running sprint that has this story, or else the last to have had it.
pub(super) fn latest_with(tx: &Reader, key: &Key) -> Result<Option<Run>> {
    let has_it = |run: &Run| run.is_running() && run.card(key).is_some_and(StoryCard::is_in_sprint);
    match pending(tx, &key.project())?.into_iter().find(has_it) {
        Some(run) => Ok(Some(run)),
        None => last_with(tx, key),
    }
}

/// The last that ran to its wrap with this story in it, whichever team's it was.
pub(super) fn last_with(tx: &Reader, key: &Key) -> Result<Option<Run>> {
    let project = key.project();
    let ids = items::histories(tx, Selection::Keys(std::slice::from_ref(key)))?
        .pop()
        .map(|it| it.sprints_ever());
    for sprint in sprints::among(tx, &project, ids.unwrap_or_default())?
        .iter()
        .rev()
    {
        let run = documents::get::<Run>(tx, &project, &sprint.name)?;
        if run.as_ref().is_some_and(|run| {
            is_wrapped(run) && run.card(key).is_some_and(StoryCard::is_in_sprint)
        }) {
            return Ok(run);
        }
    }
    Ok(None)
}

/// The first `most` that began at `time` or later, and ran to their wrap.
pub(super) fn since(
    tx: &Reader,
    project: &ProjectKey,
    team: &str,
    time: Timestamp,
    most: usize,
) -> Result<Vec<Run>> {
    let is_later = |run: &Run| is_wrapped(run) && run.started >= Some(time);
    documents::nearest(tx, project, Some(team), Walk::OnFrom(time), most, is_later)
}

/// As of `until`, or else now.
pub(super) fn velocity(
    tx: &Reader,
    project: &ProjectKey,
    team: &str,
    until: Option<Timestamp>,
) -> Result<Velocity> {
    let counts = |run: &Run| is_wrapped(run) && !run.paused && !run.is_follow_up();
    let walk = Walk::BackFrom(until.unwrap_or(Timestamp::MAX));
    let runs = documents::nearest(tx, project, Some(team), walk, VELOCITY_HISTORY, counts)?;
    Ok(Velocity::of(&runs))
}

fn is_wrapped(run: &Run) -> bool {
    run.phase == Phase::Wrapped
}

/// Over the sprints whose usage is known.
pub(super) fn tokens_per_point(runs: &[Run]) -> Option<u64> {
    let known = runs.iter().filter_map(|run| {
        Some((
            Tokens::total(run.cards.iter().map(|card| card.tokens))?.counted(),
            run.merged_points(),
        ))
    });
    let (tokens, points) = known.fold((0_u64, Points::ZERO), |sum, (tokens, points)| {
        (sum.0.saturating_add(tokens), sum.1 + points)
    });
    (points > Points::ZERO).then(|| (tokens as f64 / points.as_f64()).round() as u64)
}

impl Session {
    /// Agents cannot work in a mirror, so beside one the only local project stands in for it.
    pub fn runner_project(&mut self) -> Result<Project> {
        let current = self.project();
        let is_open_to_choice = match &current {
            Ok(project) => project.origin == Origin::Mirror,
            Err(error) => error.code == Code::WhichProject,
        };
        if is_open_to_choice {
            self.store.read(only_local_project).or(current)
        } else {
            current
        }
    }

    /// The team that was named, or the settings', or the only one with work, or the last to have had any.
    pub fn runners_team(&mut self, named: Option<&str>) -> Result<String> {
        let settings = &self.workspace.settings;
        if let Some(team) = named
            .or(self.team.as_deref())
            .or(settings.runner.team.as_deref())
        {
            // An entry's name may be given in any letter case.
            let entry = settings
                .teams
                .keys()
                .find(|entry| text::same_name(entry, team));
            let team = entry.map_or(team, String::as_str);
            if lint::is_plain_name(team) {
                return Ok(team.to_owned());
            }
            return Err(Error::invalid(
                Code::BadTeam,
                format!("{} is not a team's name", text::quoted(team)),
            )
            .hint("Use letters, digits, - and _"));
        }
        let project = self.runner_project()?.key;
        self.store.read(|tx| {
            let mut teams: Vec<String> = pending(tx, &project)?
                .into_iter()
                .map(|run| run.backlog.team)
                .collect();
            teams.sort();
            teams.dedup();
            if teams.len() > 1 {
                return Err(Error::invalid(
                    Code::WhichTeam,
                    format!("Several teams have sprints: {}", text::list(teams)),
                )
                .hint("Add --team NAME, or set team under [runner]"));
            }
            let last = documents::closed::<Run>(tx, &project, None, 1)?
                .pop()
                .map(|last| last.value.backlog.team);
            Ok(teams.pop().or(last).unwrap_or_else(Backlog::default_team))
        })
    }
}
