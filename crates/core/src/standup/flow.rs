//! How work flows across a board without sprints.

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::team::Column;
use crate::{Category, Level, Snapshot, text};

const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);
const WEEKS: i32 = 4;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "StandupFlow")]
pub struct Flow {
    /// Items finished in the last seven days.
    pub finished: usize,
    /// And in the seven before those.
    pub finished_before: usize,
    /// The columns that hold more or less than their limits allow.
    pub columns: Vec<Breach>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Breach {
    pub name: String,
    pub items: usize,
    /// The limit that it is over or under.
    pub limit: usize,
}

/// How far back a report on a board without sprints looks to learn what is usual.
pub fn flow_start(at: Timestamp) -> Timestamp {
    at.checked_sub(WEEK * WEEKS).unwrap_or(at)
}

impl Flow {
    pub(super) fn of(snapshot: &Snapshot, columns: &[Column]) -> Self {
        let open = snapshot.short_histories().iter().filter(|it| {
            it.position().level == Level::Standard && it.position().category.is_open()
        });
        let states = Vec::from_iter(open.filter_map(|it| Some(it.stays().last()?.state)));
        // Finished work is not counted, so the column that holds it cannot be said to lack any.
        let before_done = columns
            .iter()
            .rposition(|column| !column.states.is_empty())
            .unwrap_or(0);
        let delivered = snapshot.short_histories().iter().filter(|it| {
            let position = it.position();
            position.level == Level::Standard && position.category == Category::Done
        });
        let ages = delivered.filter_map(|it| it.milestones().finished);
        let ages = Vec::from_iter(ages.map(|finished| snapshot.at.duration_since(finished)));
        Self {
            finished: ages.iter().filter(|age| **age < WEEK).count(),
            finished_before: ages
                .iter()
                .filter(|age| (WEEK..WEEK * 2).contains(age))
                .count(),
            columns: columns
                .iter()
                .enumerate()
                .filter_map(|(place, column)| {
                    Breach::of(column, &states).filter(|it| it.is_over() || place < before_done)
                })
                .collect(),
        }
    }
}

impl Breach {
    /// `states` has one for each open item.
    fn of(column: &Column, states: &[&str]) -> Option<Self> {
        let is_in_it = |state: &str| column.states.iter().any(|own| text::same_name(own, state));
        let items = states.iter().filter(|state| is_in_it(state)).count();
        let limit = column
            .most
            .filter(|most| items > *most)
            .or(column.least.filter(|least| items < *least))?;
        Some(Self {
            name: column.name.clone(),
            items,
            limit,
        })
    }

    pub fn is_over(&self) -> bool {
        self.items > self.limit
    }
}
