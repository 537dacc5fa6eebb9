//! The state of delivery in few bytes, for agents and models.

use scrumline_api::insight::{
    DeliverySummary, GetDeliveryMetrics, Sample, SprintOutlook, SprintSummary, VelocitySummary,
};
use scrumline_core::insight::{self, Forecaster, Metrics, RiskKind};
use scrumline_core::team::Norms;
use scrumline_core::{Result, Snapshot, Sprint, text};

use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetDeliveryMetrics>()];

// These keep the answer within 2,500 bytes, whatever the project.
const MOST_SPRINTS: usize = 2;
const LONGEST_NAME: usize = 40;
const MOST_KEYS: usize = 3;

impl Handler for GetDeliveryMetrics {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        session.insight(None, |loader, context| {
            Ok(summary(&loader.present()?.snapshot()?, context.norms))
        })
    }
}

fn summary(snapshot: &Snapshot, norms: Norms) -> DeliverySummary {
    let metrics = Metrics::of(snapshot, norms);
    let risks = insight::risks(snapshot, norms);
    let sample = |is_wanted: fn(RiskKind) -> bool| {
        let found = risks
            .iter()
            .filter(|risk| risk.reasons.iter().any(|reason| is_wanted(reason.kind)));
        Sample {
            count: found.clone().count(),
            top: found
                .take(MOST_KEYS)
                .map(|it| it.item.key.clone())
                .collect(),
        }
    };
    let forecaster = Forecaster::new(snapshot, norms.calendar);
    let mut sprints: Vec<_> = snapshot
        .running_sprints()
        .map(|sprint| sprint_summary(sprint, &forecaster, snapshot, norms))
        .collect();
    let probability =
        |sprint: &SprintSummary| sprint.outlook.as_ref().map_or(1.0, |it| it.probability);
    sprints.sort_by(|a, b| probability(a).total_cmp(&probability(b)));
    sprints.truncate(MOST_SPRINTS);
    let velocity = &metrics.velocity;
    let today = metrics.cumulative_flow.last();
    DeliverySummary {
        running_sprints: snapshot.running_sprints().count(),
        sprints,
        velocity: VelocitySummary {
            unit: velocity.unit,
            average: velocity.average,
            carry_over: velocity.carry_over,
            done_by_sprint: velocity
                .sprints
                .iter()
                .map(|sprint| sprint.done.number(velocity.unit))
                .collect(),
        },
        items_per_week: metrics.weekly_throughput(),
        cycle_time_days: metrics.cycle_time.days,
        open: today.map_or(0, |day| day.proposed + day.in_progress),
        in_progress: today.map_or(0, |day| day.in_progress),
        blocked: sample(|kind| kind == RiskKind::Blocked),
        silent: sample(|kind| kind == RiskKind::Silent),
        overdue: sample(|kind| kind == RiskKind::Overdue),
        incidents_and_top_bugs: sample(|kind| {
            matches!(kind, RiskKind::Incident | RiskKind::TopPriorityBug)
        }),
        risks: sample(|_| true),
    }
}

fn sprint_summary(
    sprint: &Sprint,
    forecaster: &Forecaster,
    snapshot: &Snapshot,
    norms: Norms,
) -> SprintSummary {
    let holds = forecaster.ledger.tally(sprint, snapshot.at);
    let unit = holds.held().unit();
    SprintSummary {
        name: text::shorten(&sprint.name, LONGEST_NAME),
        ends: sprint.end.map(|end| norms.calendar.date(end)),
        unit,
        done: holds.done.number(unit),
        in_progress: holds.in_progress.number(unit),
        not_started: holds.not_started.number(unit),
        added: holds.added.number(unit),
        outlook: forecaster
            .forecast(sprint, snapshot.at)
            .map(|forecast| SprintOutlook {
                call: forecast.call,
                probability: forecast.probability,
                expected_share: forecast.expected_share,
                reason: forecast.reason,
            }),
    }
}
