//! How every team stands, from one reading of each one's record.

use scrumline_api::insight::{GetTeamOverview, TeamOverview, TeamStanding};
use scrumline_core::insight::Risk;
use scrumline_core::standup::Health;
use scrumline_core::team::{Team, Topic};
use scrumline_core::{Result, Snapshot, insight, text};
use scrumline_store::Reader;

use super::context::Context;
use super::load::Loader;
use super::source::freshness_of_all;
use super::standups;
use crate::gate::{Admitted, Entry, Handler};
use crate::sync;

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetTeamOverview>()];

impl Handler for GetTeamOverview {
    fn run(self, session: &mut Admitted) -> Result<TeamOverview> {
        let teams = by_name(session.teams_to_list()?);
        let directory = session.directory()?;
        let now = session.now();
        let teams = session.read_each(&teams, |tx, team| {
            let context = Context::new(&directory, team, now);
            let snapshot = Loader::new(tx, &context)?.present()?.snapshot()?;
            let risks = insight::risks(&snapshot, context.norms);
            standing(tx, &context, &snapshot, risks)
        })?;
        Ok(TeamOverview { at: now, teams })
    }
}

pub(super) fn by_name(mut teams: Vec<Team>) -> Vec<Team> {
    teams.sort_by_cached_key(|team| text::folded(&team.name));
    teams
}

/// `snapshot` is of the team's present.
pub(super) fn standing(
    tx: &Reader,
    context: &Context,
    snapshot: &Snapshot,
    risks: Vec<Risk>,
) -> Result<TeamStanding> {
    let team = context.team;
    let (sprint, health) = health(tx, context, snapshot)?;
    Ok(TeamStanding {
        name: team.name.clone(),
        project: team.project.key.clone(),
        sprint,
        health,
        total_risks: risks.len(),
        top_risk: risks.into_iter().next(),
        waits: insight::waits_on_others(snapshot, &team.rules),
        mirror: freshness_of_all(tx, &team.projects)?,
        failing_syncs: sync::failing(tx, &team.projects)?,
        unseen: context
            .unseen
            .take()
            .bearing_on(Topic::Present, &snapshot.sprints),
    })
}

/// The worst among the running sprints, with its name, or else that of the flow of work, if the team goes by that.
fn health(tx: &Reader, context: &Context, snapshot: &Snapshot) -> Result<(Option<String>, Health)> {
    let mut each = Vec::new();
    for sprint in standups::running_sprints(snapshot) {
        let standup = standups::standup(tx, context, snapshot, Some(sprint))?;
        each.push((Some(sprint.name.clone()), standup.health));
    }
    match each.into_iter().max_by_key(|(_, health)| health.call) {
        Some(worst) => Ok(worst),
        None if context.team.goes_by_flow(&snapshot.sprints) => {
            Ok((None, standups::standup(tx, context, snapshot, None)?.health))
        }
        None => Ok((None, Health::between_sprints())),
    }
}
