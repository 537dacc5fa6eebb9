//! Figures in full, for charts.

use scrumline_api::insight::{Dashboard, GetDashboard, GetMetrics};
use scrumline_core::Result;
use scrumline_core::insight::{self, Metrics};

use super::releases::Catalogue;
use super::shared_releases::Shared;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetDashboard>(), Entry::of::<GetMetrics>()];

const MOST_RISKS: usize = 200;
const MOST_RELEASES: usize = 4;

impl Handler for GetDashboard {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        let teams = session.teams()?;
        let around = session.teams_around(&teams[0])?;
        session.insight_across(&teams[..1], None, |loader, context| {
            let catalogue = Catalogue::load(loader.tx, context.projects())?;
            let mut releases = catalogue.open();
            let total_releases = releases.len();
            releases.truncate(MOST_RELEASES);

            let shared = Shared::read(loader.tx, context, &releases, &around)?;
            let mut own = releases.clone();
            own.retain(|release| shared.get(release).is_none());
            let snapshot = loader.present()?.with_releases(&own)?.snapshot()?;
            let mut risks = insight::risks(&snapshot, context.norms);
            let total_risks = risks.len();
            risks.truncate(MOST_RISKS);
            risks.shrink_to_fit();
            let releases = releases
                .iter()
                .map(|release| match shared.get(release) {
                    Some(readiness) => readiness.clone(),
                    None => release.readiness(&snapshot, context),
                })
                .collect();
            Ok(Dashboard {
                metrics: Metrics::of(&snapshot, context.norms),
                risks,
                total_risks,
                releases,
                total_releases,
            })
        })
    }
}

impl Handler for GetMetrics {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        session.insight(self.at, |loader, context| {
            Ok(Metrics::of(&loader.present()?.snapshot()?, context.norms))
        })
    }
}
