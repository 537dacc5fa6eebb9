//! The facts of a sprint, for its review and retrospective. They are about the work, and never about a person.

mod parts;

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::parts::{EpicPart, TimeInState};
use super::flow::Delivery;
use super::ledger::Holding;
use super::metrics::Velocity;
use super::risk::is_reopening;
use super::{BlockedTime, Forecaster, ItemSummary, Percentiles, Replay, SprintResult, Unit};
use crate::team::Norms;
use crate::{Category, History, Level, Snapshot, Sprint, SprintState};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Retrospective {
    #[serde(flatten)]
    pub result: SprintResult,
    /// The sprint has not closed. The figures are those that it would have if it closed now.
    pub running: bool,
    /// The planned end.
    #[schemars(with = "Option<crate::schema::Time>")]
    pub end: Option<Timestamp>,
    pub goal: Option<String>,
    pub unit: Unit,
    /// The mean that the ten sprints before it had done, in `unit`.
    pub usual_done: Option<f64>,
    /// What the forecast said half way through, once the sprint has closed.
    pub mid_sprint: Option<Replay>,
    pub cycle_time: Option<Percentiles>,
    pub time_in_states: Vec<TimeInState>,
    pub time_blocked: BlockedTime,
    /// As they stood at the close.
    pub items: SprintItems,
    /// All that it held, by Epic.
    pub epics: Vec<EpicPart>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SprintItems {
    pub done: Vec<ItemSummary>,
    pub carried_over: Vec<ItemSummary>,
    pub added: Vec<ItemSummary>,
    pub removed: Vec<ItemSummary>,
    /// Added after the start, and then taken out or dropped.
    pub came_and_went: Vec<ItemSummary>,
    pub reopened: Vec<ItemSummary>,
}

impl Retrospective {
    /// `snapshot` is as of the sprint's close, or the present while it runs. `None` for a sprint with no dates.
    pub fn of(sprint: &Sprint, snapshot: &Snapshot, norms: Norms) -> Option<Self> {
        let forecaster = Forecaster::new(snapshot, norms.calendar);
        let ledger = &forecaster.ledger;
        let running = sprint.state == SprintState::Active;
        let closed = if running {
            snapshot.at
        } else {
            sprint.finished()?
        };
        let result = ledger.result_at(sprint, closed)?;
        let held = Holding::ranked(ledger.holdings(sprint, closed), snapshot);
        let removed = Holding::ranked(ledger.left(sprint, result.start, closed), snapshot);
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
            came_and_went: came_and_went(sprint, result.start, snapshot),
            reopened: cards(&|it, _| {
                it.split_at(result.start)
                    .1
                    .iter()
                    .any(|event| is_reopening(&event.change))
            }),
        };
        let unit = result.held().unit();
        let before = Velocity::of(
            &forecaster,
            snapshot,
            closed - SignedDuration::from_millis(1),
        );
        let deliveries = held
            .iter()
            .filter_map(|(_, holding)| Delivery::of(holding.short_history));
        Some(Self {
            running,
            end: sprint.end,
            goal: sprint.goal.clone(),
            unit,
            usual_done: before.average.filter(|_| before.unit == unit),
            mid_sprint: Replay::of(&forecaster, sprint, 50),
            cycle_time: Percentiles::of(
                deliveries.filter_map(|delivery| delivery.cycle_time(norms.calendar)),
            ),
            time_in_states: TimeInState::all(&held, result.start, closed, norms.calendar),
            time_blocked: BlockedTime::of(
                held.iter().map(|(history, _)| *history),
                result.start,
                snapshot,
                norms,
            ),
            epics: EpicPart::all(&held, snapshot),
            items,
            result,
        })
    }
}

/// What was in the sprint at some time after its `start`, but neither then nor at the end.
fn came_and_went(sprint: &Sprint, start: Timestamp, snapshot: &Snapshot) -> Vec<ItemSummary> {
    let was_in = |history: &History, time| {
        history
            .item_at(time)
            .is_some_and(|item| item.sprints.contains(&sprint.id))
    };
    let did = |history: &&History| {
        let item = &history.item;
        let is_held = item.sprints.contains(&sprint.id) && item.category() != Category::Removed;
        let changes = history.split_at(start).1.iter().map(|event| event.at);
        let mut later = changes.chain([item.created]).filter(|time| *time > start);
        item.item_type.level == Level::Standard
            && !is_held
            && !was_in(history, start)
            && later.any(|time| was_in(history, time))
    };
    let found = snapshot.histories().filter(did);
    found
        .map(|history| ItemSummary::of(&history.item, snapshot))
        .collect()
}
