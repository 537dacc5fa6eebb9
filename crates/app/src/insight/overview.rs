//! How every team stands, from one reading of each one's record.

use jiff::civil::Date;
use scrumline_api::insight::{GetTeamOverview, TeamOverview, TeamStanding};
use scrumline_core::insight::Risk;
use scrumline_core::standup::{Background, Health, Standup, Subject};
use scrumline_core::team::Team;
use scrumline_core::{Result, Snapshot, insight, text};
use scrumline_store::{Reader, snoozes};

use super::context::Context;
use super::load::Loader;
use super::source::freshness_of_all;
use crate::gate::{Admitted, Entry, Handler};
use crate::sync;

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetTeamOverview>()];

impl Handler for GetTeamOverview {
    fn run(self, session: &mut Admitted) -> Result<TeamOverview> {
        let teams = by_name(session.teams_to_list()?);
        let directory = session.directory()?;
        let now = session.now();
        session.store.read(|tx| {
            let of_team = |team: &Team| {
                let context = Context::new(&directory, team, now);
                let snapshot = Loader::new(tx, &context)?.present()?.snapshot()?;
                standing(
                    tx,
                    &context,
                    &snapshot,
                    insight::risks(&snapshot, context.norms),
                )
            };
            Ok(TeamOverview {
                at: now,
                teams: teams.iter().map(of_team).collect::<Result<_>>()?,
            })
        })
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
    let background = Background {
        snoozes: snoozes::since(tx, Date::ZERO)?,
        ..Background::since(context.at)
    };
    let (sprint, health) = health(snapshot, team, background);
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
        unseen: context.unseen.take(),
    })
}

/// The worst among the running sprints, with its name, or else that of the flow of work.
fn health(
    snapshot: &Snapshot,
    team: &Team,
    mut background: Background,
) -> (Option<String>, Health) {
    let snoozes = &mut background.snoozes;
    snoozes.retain(|snooze| snooze.holds_at(snapshot.at, &team.calendar));
    let of = |subject| Standup::of(snapshot, subject, team.norms(), background.clone()).health;
    // Among several, a sprint that holds nothing of the team's is someone else's.
    let is_alone = snapshot.running_sprints().count() == 1;
    let has_work = |id| {
        snapshot
            .short_histories()
            .iter()
            .any(|it| it.was_in(id, snapshot.at))
    };
    let sprints = snapshot
        .running_sprints()
        .filter(|it| is_alone || has_work(it.id));
    let each = sprints.map(|sprint| {
        let health = of(Subject::Sprint {
            sprint,
            closed: &[],
        });
        (Some(sprint.name.clone()), health)
    });
    each.max_by_key(|(_, health)| health.call)
        .unwrap_or_else(|| {
            let columns = team.board.as_ref().map_or(&[][..], |board| &board.columns);
            (None, of(Subject::Board { columns }))
        })
}
