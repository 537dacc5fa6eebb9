//! Figures in full, for charts.

use scrumline_api::insight::{CountedSprint, Dashboard, GetDashboard, GetMetrics};
use scrumline_core::insight::{self, Census, Ledger, Metrics};
use scrumline_core::team::Topic;
use scrumline_core::{Result, Snapshot, Sprint};
use scrumline_store::Reader;

use super::context::Context;
use super::releases::Catalogue;
use super::{shared_releases, standups};
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetDashboard>(), Entry::of::<GetMetrics>()];

const MOST_RISKS: usize = 200;
const MOST_RELEASES: usize = 4;

impl Handler for GetDashboard {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        let teams = session.teams()?;
        let around = session.teams_around(&teams[0])?;
        session.insight_across(&teams[..1], None, |loader, context| {
            context.topic.set(Topic::Present);
            let catalogue = Catalogue::load(loader.tx, context.projects())?;
            let mut releases = catalogue.open();
            let total_releases = releases.len();
            releases.truncate(MOST_RELEASES);

            let tx = loader.tx;
            let (releases, snapshot) = shared_releases::judge(loader, context, &releases, &around)?;
            let mut risks = insight::risks(&snapshot, context.norms);
            let total_risks = risks.len();
            risks.truncate(MOST_RISKS);
            risks.shrink_to_fit();
            let metrics = Metrics::of(&snapshot, context.norms);
            let sprints = running_sprints(tx, context, &snapshot, &metrics)?;
            let mut flow = Census::of_flow(&snapshot, context.norms.calendar);
            let standup = sprints
                .is_empty()
                .then(|| standups::standup(tx, context, &snapshot, None));
            let flow_health = standup
                .transpose()?
                .map(|it| standups::count_blockers(it, &mut flow))
                .filter(|_| context.team.goes_by_flow(&snapshot.sprints));
            Ok(Dashboard {
                metrics,
                risks,
                total_risks,
                release_figures: releases.iter().map(|it| it.census.figures()).collect(),
                releases: releases.into_iter().map(|it| it.readiness).collect(),
                total_releases,
                sprints,
                flow: flow.figures(),
                flow_health,
            })
        })
    }
}

/// A forecast's call is the standup's too. Only a sprint without one needs its standup worked out.
fn running_sprints(
    tx: &Reader,
    context: &Context,
    snapshot: &Snapshot,
    metrics: &Metrics,
) -> Result<Vec<CountedSprint>> {
    let ledger = Ledger::new(snapshot);
    let count = |sprint: &Sprint| {
        let mut census = Census::of_sprint(sprint, &ledger, snapshot.at);
        let mut burn_ups = metrics.burn_ups.iter();
        let has_forecast = burn_ups.any(|it| it.id == sprint.id && it.forecast.is_some());
        let standup =
            (!has_forecast).then(|| standups::standup(tx, context, snapshot, Some(sprint)));
        let health = standup
            .transpose()?
            .map(|it| standups::count_blockers(it, &mut census));
        Ok(CountedSprint {
            sprint: sprint.clone(),
            figures: census.figures(),
            capacity: None,
            health,
        })
    };
    standups::running_sprints(snapshot)
        .into_iter()
        .map(count)
        .collect()
}

impl Handler for GetMetrics {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        session.insight(self.at, |loader, context| {
            Ok(Metrics::of(&loader.present()?.snapshot()?, context.norms))
        })
    }
}
