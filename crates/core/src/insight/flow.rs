//! Recently finished work: how long it took, and where it spent its time.

use std::collections::HashMap;

use jiff::{Timestamp, ToSpan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::statistics::{percentile, rounded, sorted};
use crate::{Calendar, Category, History, Level, ShortHistory, Snapshot, State, WorkingTime};

const WEEKS: i64 = 12;
/// Fewer finished items than this say nothing about what is usual.
pub(super) const FEWEST_TO_LEARN_FROM: usize = 5;

/// Where the flow figures begin: twelve weeks before this week's Monday.
pub fn window_start(calendar: &Calendar, at: Timestamp) -> Timestamp {
    let today = calendar.date(at);
    calendar.start_of(
        today.saturating_sub(
            (WEEKS * 7 + i64::from(today.weekday().to_monday_zero_offset())).days(),
        ),
    )
}

/// An item that is done.
#[derive(Debug, Clone, Copy)]
pub(super) struct Delivery<'a> {
    pub short_history: &'a ShortHistory,
    pub started: Option<Timestamp>,
    pub finished: Timestamp,
}

/// In working days.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Percentiles {
    pub count: usize,
    pub p50: f64,
    pub p85: f64,
    pub p95: f64,
}

/// Flow counts neither Epics nor sub-tasks, which would count the same work again.
pub(super) fn counted(snapshot: &Snapshot) -> impl Iterator<Item = &History> + Clone {
    snapshot
        .histories()
        .filter(|history| history.item.item_type.level == Level::Standard)
}

pub(super) fn counted_short_histories(snapshot: &Snapshot) -> impl Iterator<Item = &ShortHistory> {
    snapshot
        .short_histories()
        .iter()
        .filter(|short_history| short_history.position().level == Level::Standard)
}

/// What was done in the window, oldest first.
pub(super) fn deliveries<'a>(snapshot: &'a Snapshot, calendar: &Calendar) -> Vec<Delivery<'a>> {
    let mut deliveries = Vec::from_iter(done_since(snapshot, window_start(calendar, snapshot.at)));
    deliveries.sort_unstable_by_key(|delivery| (delivery.finished, &delivery.short_history.key));
    deliveries
}

fn done_since(snapshot: &Snapshot, from: Timestamp) -> impl Iterator<Item = Delivery<'_>> {
    let done = counted_short_histories(snapshot).filter_map(Delivery::of);
    done.filter(move |it| it.finished >= from)
}

/// The time within which half of the work finished since `from` was done, once started. `None` if too little was.
pub fn usual_cycle_time(
    snapshot: &Snapshot,
    calendar: &Calendar,
    from: Timestamp,
) -> Option<WorkingTime> {
    let recent = done_since(snapshot, from.max(window_start(calendar, snapshot.at)));
    let mut times = Vec::from_iter(recent.filter_map(|it| it.cycle_time(calendar)));
    times.sort_unstable();
    percentile(&times, 50).filter(|_| times.len() >= FEWEST_TO_LEARN_FROM)
}

impl<'a> Delivery<'a> {
    pub(super) fn of(short_history: &'a ShortHistory) -> Option<Self> {
        let milestones = (short_history.position().category == Category::Done)
            .then(|| short_history.milestones())?;
        Some(Self {
            short_history,
            started: milestones.started,
            finished: milestones.finished?,
        })
    }

    /// `None` for work that was never in progress.
    pub(super) fn cycle_time(&self, calendar: &Calendar) -> Option<WorkingTime> {
        self.started
            .map(|started| calendar.working_time(started, self.finished))
    }
}

impl Percentiles {
    pub(super) fn of(times: impl IntoIterator<Item = WorkingTime>) -> Option<Self> {
        let days = sorted(times.into_iter().map(in_days));
        let at = |percent| percentile(&days, percent);
        Some(Self {
            count: days.len(),
            p50: at(50)?,
            p85: at(85)?,
            p95: at(95)?,
        })
    }
}

pub(super) fn in_days(time: WorkingTime) -> f64 {
    rounded(time.days(), 2)
}

/// How long finished work stayed in each in-progress state.
pub(super) struct UsualStays<'a>(HashMap<&'a str, Vec<WorkingTime>>);

impl<'a> UsualStays<'a> {
    pub(super) fn of(deliveries: &[Delivery<'a>], calendar: &Calendar) -> Self {
        let mut by_state: HashMap<&str, Vec<WorkingTime>> = HashMap::new();
        for stay in deliveries
            .iter()
            .flat_map(|delivery| delivery.short_history.stays())
        {
            if let (Category::InProgress, Some(left)) = (stay.category, stay.left) {
                by_state
                    .entry(stay.state)
                    .or_default()
                    .push(calendar.working_time(stay.entered, left));
            }
        }
        by_state
            .values_mut()
            .for_each(|times| times.sort_unstable());
        Self(by_state)
    }

    /// The time within which 85% of the stays in a state ended.
    pub(super) fn limit(&self, state: &State) -> Option<WorkingTime> {
        percentile(
            self.0
                .get(state.name.as_str())
                .filter(|times| times.len() >= FEWEST_TO_LEARN_FROM)?,
            85,
        )
    }
}
