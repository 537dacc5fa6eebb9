//! The state of delivery in few bytes, for agents and models.

use std::collections::HashMap;

use scrumline_api::insight::{
    DeliverySummary, GetDeliveryMetrics, Insight, Sample, SprintOutlook, SprintSummary, TeamPace,
    VelocitySummary,
};
use scrumline_core::insight::{
    self, Call, Capacity, Forecaster, Metrics, Obstacle, Risk, RiskKind, Unit,
};
use scrumline_core::team::Norms;
use scrumline_core::{Category, Key, Level, Result, Snapshot, Sprint, text};

use super::answer::Share;
use super::unowned;
use crate::gate::{Admitted, Entry, Handler};

pub(super) const TOOLS: &[Entry] = &[Entry::of::<GetDeliveryMetrics>()];

const MOST_BYTES: usize = 2500;
// These keep one team's answer within that, whatever the project.
const MOST_SPRINTS: usize = 2;
const LONGEST_NAME: usize = 40;
const MOST_KEYS: usize = 3;

/// One team's figures, before they are cut down.
struct Figures {
    sprints: Vec<SprintSummary>,
    metrics: Metrics,
    velocity: VelocitySummary,
    risks: Vec<Risk>,
    /// Its open stories, tasks and bugs.
    open: Vec<(Key, Category)>,
}

impl Handler for GetDeliveryMetrics {
    fn run(self, session: &mut Admitted) -> Result<Self::Output> {
        let teams = session.teams_called(self.team.as_deref())?;
        let insight = session.insight_of_each(&teams, None, |loader, context| {
            let snapshot = loader.for_judging(None)?.present()?.snapshot()?;
            Ok(Figures::of(&snapshot, context.norms))
        })?;
        let of_no_team = unowned::risks(session, &insight)?;
        Ok(within_limit(
            insight.map(|shares| summary(shares, of_no_team)),
        ))
    }
}

impl Figures {
    fn of(snapshot: &Snapshot, norms: Norms) -> Self {
        let forecaster = Forecaster::new(snapshot, norms.calendar);
        let running = snapshot.running_sprints();
        let open = snapshot.short_histories().iter().filter_map(|it| {
            let position = it.position();
            (position.level == Level::Standard && position.category.is_open())
                .then(|| (it.key.clone(), position.category))
        });
        let metrics = Metrics::of(snapshot, norms);
        Self {
            sprints: running
                .map(|sprint| sprint_summary(sprint, &forecaster, snapshot, norms))
                .collect(),
            velocity: velocity(&metrics, snapshot, norms),
            metrics,
            risks: insight::risks(snapshot, norms),
            open: open.collect(),
        }
    }
}

/// Counts add up over teams. A pace is one team's, and is never pooled.
fn summary(shares: Vec<Share<Figures>>, of_no_team: Vec<Risk>) -> DeliverySummary {
    let mut sprints = Vec::new();
    let mut risks = vec![(None, of_no_team)];
    let mut open = HashMap::new();
    let mut paces = Vec::new();
    let mut only_teams = None;
    let mut velocity = VelocitySummary {
        unit: Unit::Items,
        average: None,
        carry_over: None,
        done_by_sprint: Vec::new(),
    };
    for Share { team, answer } in shares {
        let team = team.map(|name| text::shorten(&name, LONGEST_NAME));
        sprints.extend(answer.sprints.into_iter().map(|sprint| SprintSummary {
            team: team.clone(),
            ..sprint
        }));
        risks.push((None, answer.risks));
        open.extend(answer.open);
        let metrics = answer.metrics;
        match team {
            Some(team) => paces.push(TeamPace {
                team,
                unit: answer.velocity.unit,
                velocity: answer.velocity.average,
                items_per_week: metrics.weekly_throughput(),
            }),
            None => {
                only_teams = Some(metrics);
                velocity = answer.velocity;
            }
        }
    }
    let risks = insight::risks_of_teams(risks);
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
    let running_sprints = sprints.len();
    let probability = |sprint: &SprintSummary| {
        let outlook = sprint.outlook.as_ref();
        outlook.and_then(|it| it.probability).unwrap_or(1.0)
    };
    sprints.sort_by(|a, b| probability(a).total_cmp(&probability(b)));
    sprints.truncate(MOST_SPRINTS);
    let metrics = only_teams.as_ref();
    DeliverySummary {
        running_sprints,
        sprints,
        velocity,
        items_per_week: metrics.and_then(Metrics::weekly_throughput),
        cycle_time_days: metrics.and_then(|it| it.cycle_time.days),
        open: open.len(),
        in_progress: open
            .values()
            .filter(|category| **category == Category::InProgress)
            .count(),
        blocked: sample(|kind| kind == RiskKind::Blocked),
        silent: sample(|kind| kind == RiskKind::Silent),
        overdue: sample(|kind| kind == RiskKind::Overdue),
        incidents_and_top_bugs: sample(|kind| {
            matches!(kind, RiskKind::Incident | RiskKind::TopPriorityBug)
        }),
        risks: sample(|_| true),
        paces,
        left_out: None,
    }
}

fn velocity(metrics: &Metrics, snapshot: &Snapshot, norms: Norms) -> VelocitySummary {
    let velocity = &metrics.velocity;
    if velocity.sprints.is_empty() {
        // Sprints from a file have no dates, but what each finished is known.
        let capacity = Capacity::of(None, snapshot, &snapshot.absences, norms.calendar);
        return VelocitySummary {
            unit: capacity.unit,
            average: capacity.average(),
            carry_over: None,
            done_by_sprint: capacity.earlier,
        };
    }
    let sprints = velocity.sprints.iter();
    VelocitySummary {
        unit: velocity.unit,
        average: velocity.average,
        carry_over: velocity.carry_over,
        done_by_sprint: sprints.map(|it| it.done.number(velocity.unit)).collect(),
    }
}

/// Many teams, or many notes of what is unseen, need more room than there is. The least telling rows go first.
fn within_limit(mut insight: Insight<DeliverySummary>) -> Insight<DeliverySummary> {
    let size = |insight: &Insight<_>| serde_json::to_vec(insight).map_or(0, |json| json.len());
    let teams = insight.teams.len().max(1);
    let notes = insight.unseen.gaps().len();
    while size(&insight) > MOST_BYTES {
        let summary = &mut insight.answer;
        summary.left_out = Some(format!(
            "Some rows, of {} and {} on what is unseen. Name a team, or call get_risks for all notes",
            text::count(teams, "team"),
            text::count(notes, "note")
        ));
        if summary.paces.pop().is_some() {
            insight.teams.pop();
        } else if let [kept @ .., _] = insight.unseen.gaps()
            && !kept.is_empty()
        {
            insight.unseen = kept.iter().cloned().collect();
        } else if summary.sprints.pop().is_none() {
            break;
        }
    }
    insight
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
        team: None,
        ends: sprint.end.map(|end| norms.calendar.last_day(end)),
        unit,
        done: holds.done.number(unit),
        in_progress: holds.in_progress.number(unit),
        not_started: holds.not_started.number(unit),
        added: holds.added.number(unit),
        outlook: match forecaster.try_forecast(sprint, snapshot.at) {
            Ok(forecast) => Some(SprintOutlook {
                call: forecast.call,
                probability: Some(forecast.probability),
                expected_share: Some(forecast.expected_share),
                reason: forecast.reason,
            }),
            Err(none) => (none.obstacle == Obstacle::Unseen).then_some(SprintOutlook {
                call: Call::Unknown,
                probability: None,
                expected_share: None,
                reason: none.reason,
            }),
        },
    }
}
