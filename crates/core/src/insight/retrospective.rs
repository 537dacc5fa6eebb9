//! The facts of a closed sprint. They are about the work, and never about a person.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::flow::Delivery;
use super::ledger::Holding;
use super::metrics::Velocity;
use super::risk::is_reopening;
use super::{BlockedTime, Forecaster, ItemSummary, Percentiles, Replay, SprintResult, Unit};
use crate::team::Norms;
use crate::{Category, History, Snapshot, Sprint};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Retrospective {
    #[serde(flatten)]
    pub result: SprintResult,
    pub goal: Option<String>,
    pub unit: Unit,
    /// The mean that the ten sprints before it had done, in `unit`.
    pub usual_done: Option<f64>,
    /// What the forecast said half way through.
    pub mid_sprint: Option<Replay>,
    pub cycle_time: Option<Percentiles>,
    pub time_blocked: BlockedTime,
    /// As they stood at the close.
    pub items: SprintItems,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SprintItems {
    pub done: Vec<ItemSummary>,
    pub carried_over: Vec<ItemSummary>,
    pub added: Vec<ItemSummary>,
    pub removed: Vec<ItemSummary>,
    pub reopened: Vec<ItemSummary>,
}

impl Retrospective {
    /// `snapshot` is as of the sprint's close. `None` for a sprint with no dates.
    pub fn of(sprint: &Sprint, snapshot: &Snapshot, norms: Norms) -> Option<Self> {
        let forecaster = Forecaster::new(snapshot, norms.calendar);
        let ledger = &forecaster.ledger;
        let result = ledger.result(sprint)?;
        let held = Holding::ranked(ledger.holdings(sprint, result.closed), snapshot);
        let removed = Holding::ranked(ledger.left(sprint, result.start, result.closed), snapshot);
        let card = |(history, _): &(&History, Holding)| ItemSummary::of(&history.item, snapshot);
        let cards = |keep: &dyn Fn(&History, Holding) -> bool| {
            held.iter()
                .filter(|(history, holding)| keep(history, *holding))
                .map(card)
                .collect()
        };
        let items = SprintItems {
            done: cards(&|_, it| it.category == Category::Done),
            carried_over: cards(&|_, it| it.category.is_open()),
            added: cards(&|_, it| it.added),
            removed: removed.iter().map(card).collect(),
            reopened: cards(&|it, _| {
                it.split_at(result.start)
                    .1
                    .iter()
                    .any(|event| is_reopening(&event.change))
            }),
        };
        let unit = (result.done + result.carried_over).unit();
        let before = Velocity::of(
            &forecaster,
            snapshot,
            result.closed - jiff::SignedDuration::from_millis(1),
        );
        let deliveries = held
            .iter()
            .filter_map(|(_, holding)| Delivery::of(holding.short_history));
        Some(Self {
            goal: sprint.goal.clone(),
            unit,
            usual_done: before.average.filter(|_| before.unit == unit),
            mid_sprint: Replay::of(&forecaster, sprint, 50),
            cycle_time: Percentiles::of(
                deliveries.filter_map(|delivery| delivery.cycle_time(norms.calendar)),
            ),
            time_blocked: BlockedTime::of(
                held.iter().map(|(history, _)| *history),
                result.start,
                snapshot,
                norms,
            ),
            items,
            result,
        })
    }
}
