//! Figures in full, for charts and retrospectives.

use scrumline_api::insight::{Dashboard, GetDashboard, GetMetrics, GetSprintReport};
use scrumline_core::insight::{self, Metrics, Retrospective};
use scrumline_core::{Code, Error, Result, Sprint, SprintState, text};

use super::releases::Catalogue;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[
    Entry::of::<GetDashboard>(),
    Entry::of::<GetMetrics>(),
    Entry::of::<GetSprintReport>(),
];

const MOST_RISKS: usize = 200;
const MOST_RELEASES: usize = 4;

impl Handler for GetDashboard {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        let teams = session.teams()?;
        session.insight_across(&teams[..1], None, |loader, context| {
            let catalogue = Catalogue::load(loader.tx, context.projects())?;
            let mut releases = Vec::from_iter(catalogue.0.iter().filter(|it| it.has_open_work()));
            releases.sort_by_key(|release| (release.due.is_none(), release.due, &release.name));
            let total_releases = releases.len();
            releases.truncate(MOST_RELEASES);

            let snapshot = loader.present()?.with_releases(&releases)?.snapshot()?;
            let mut risks = insight::risks(&snapshot, context.norms);
            let total_risks = risks.len();
            risks.truncate(MOST_RISKS);
            risks.shrink_to_fit();
            let releases = releases
                .iter()
                .map(|release| release.readiness(&snapshot, context))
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

impl Handler for GetSprintReport {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        let teams = session.teams()?;
        let team = session.team_with_sprint(teams, self.name.as_deref())?;
        session.insight_across(&[team], None, |mut loader, context| {
            let not_closed = |message| {
                Error::invalid(Code::SprintNotClosed, message)
                    .hint("For a running sprint, use `scrumline forecast` and `scrumline metrics`")
            };
            let closed = loader
                .sprints
                .iter()
                .filter(|sprint| sprint.state == SprintState::Closed);
            let sprint = match &self.name {
                Some(name) => Sprint::named(&loader.sprints, name)?,
                None => closed
                    .max_by_key(|it| it.finished())
                    .ok_or_else(|| not_closed("No sprint has closed yet".to_owned()))?,
            };
            let sprint = sprint.clone();
            let name = text::quoted(&sprint.name);
            if sprint.state != SprintState::Closed {
                return Err(not_closed(format!("{name} has not closed")));
            }
            let undated = || {
                Error::invalid(
                    Code::SprintUndated,
                    format!("{name} has no dates, so what happened during it is not known"),
                )
                .hint("A CSV export holds no sprint dates; `scrumline sync` reads them from Jira")
            };
            let (start, end) = sprint.start.zip(sprint.finished()).ok_or_else(undated)?;
            loader.rewind_to(end);
            let snapshot = loader.sprints_since(start)?.sprint(sprint.id)?.snapshot()?;
            Retrospective::of(&sprint, &snapshot, context.norms).ok_or_else(undated)
        })
    }
}
