//! Finding sprints that were committed for the runner.

use scrumline_core::scrum::Backlog;
use scrumline_core::{Error, Origin, Points, Project, ProjectKey, Result, text};
use scrumline_store::Reader;
use scrumline_store::documents::{self, Document, Label};

use super::{Phase, Run, Tokens};
use crate::Session;
use crate::tools::adopt::only_local_project;

/// Enough for a velocity even after a run of paused sprints.
const HISTORY: usize = 20;

impl Document for Run {
    const KIND: &'static str = "run";

    fn label(&self) -> Label {
        let at = self.wrapped.unwrap_or(self.backlog.start);
        Label { name: self.backlog.name.clone(), team: self.backlog.team.clone(), at, is_open: !self.is_over() }
    }
}

/// Committed or running, earliest first.
pub(super) fn pending(tx: &Reader, project: &ProjectKey) -> Result<Vec<Run>> {
    Ok(documents::open(tx, project)?.into_iter().map(|stored| stored.value).collect())
}

/// The latest sprints that ran to their wrap, oldest first.
pub(super) fn wrapped(tx: &Reader, project: &ProjectKey, team: Option<&str>) -> Result<Vec<Run>> {
    let mut most = HISTORY;
    loop {
        let over = documents::closed::<Run>(tx, project, team, most)?;
        let is_all = over.len() < most;
        let wrapped: Vec<Run> =
            over.into_iter().map(|stored| stored.value).filter(|run| run.phase == Phase::Wrapped).collect();
        // However many boxes were missed, the last sprint's unfinished work must be found.
        if is_all || !wrapped.is_empty() {
            return Ok(wrapped);
        }
        most *= 4;
    }
}

/// What velocity is the mean of.
pub(super) fn merged_points(runs: &[Run]) -> Vec<Points> {
    runs.iter().filter(|run| !run.paused && !run.is_follow_up()).map(Run::merged_points).collect()
}

/// Over the sprints whose usage is known.
pub(super) fn tokens_per_point(runs: &[Run]) -> Option<u64> {
    let known = runs.iter().filter_map(|run| {
        Some((Tokens::total(run.cards.iter().map(|card| card.tokens))?.counted(), run.merged_points()))
    });
    let (tokens, points) =
        known.fold((0_u64, Points::ZERO), |sum, (tokens, points)| (sum.0.saturating_add(tokens), sum.1 + points));
    (points > Points::ZERO).then(|| (tokens as f64 / points.as_f64()).round() as u64)
}

impl Session {
    /// Agents cannot work in a mirror of Jira, so beside one the only local project stands in for it.
    pub fn runner_project(&mut self) -> Result<Project> {
        let current = self.project();
        let is_open_to_choice = match &current {
            Ok(project) => project.origin == Origin::Mirror,
            Err(error) => error.code == "which_project",
        };
        if is_open_to_choice { self.store.read(only_local_project).or(current) } else { current }
    }

    /// The team that was named, or the settings', or the only one with work, or the last to have had any.
    pub fn team(&mut self, named: Option<&str>) -> Result<String> {
        if let Some(team) = named.or(self.workspace.settings.runner.team.as_deref()) {
            if scrumline_core::scrum::lint::is_plain_name(team) {
                return Ok(team.to_owned());
            }
            return Err(Error::invalid("bad_team", format!("{} is not a team's name", text::quoted(team)))
                .hint("Use letters, digits, - and _"));
        }
        let project = self.runner_project()?.key;
        self.store.read(|tx| {
            let mut teams: Vec<String> = pending(tx, &project)?.into_iter().map(|run| run.backlog.team).collect();
            teams.sort();
            teams.dedup();
            if teams.len() > 1 {
                return Err(Error::invalid("which_team", format!("Several teams have sprints: {}", text::list(teams)))
                    .hint("Add --team NAME, or set team under [runner]"));
            }
            let last = documents::closed::<Run>(tx, &project, None, 1)?.pop().map(|last| last.value.backlog.team);
            Ok(teams.pop().or(last).unwrap_or_else(Backlog::default_team))
        })
    }
}
