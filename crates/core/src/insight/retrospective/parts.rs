//! A sprint's work by Epic, and the states in which it spent its time.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::insight::finish::ancestors;
use crate::insight::ledger::Holding;
use crate::insight::statistics::rounded;
use crate::insight::{ItemSummary, Tally};
use crate::{Calendar, Category, History, Key, Level, Snapshot};

/// What a sprint holds of one Epic.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EpicPart {
    /// `None` for the work that lies under none.
    pub key: Option<Key>,
    /// `None` also where the Epic cannot be seen.
    pub title: Option<String>,
    pub holds: Tally,
    /// In rank order.
    pub items: Vec<ItemSummary>,
}

/// How long the sprint's items were in one in-progress state during the sprint, all added up.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TimeInState {
    pub state: String,
    /// Working days.
    pub days: f64,
    /// Of the time in all such states.
    pub share: f64,
}

impl EpicPart {
    /// In the order of each one's first item, with the work under no Epic last.
    pub(super) fn all(held: &[(&History, Holding)], snapshot: &Snapshot) -> Vec<Self> {
        let mut by_epic: BTreeMap<Option<&Key>, Vec<usize>> = BTreeMap::new();
        for (place, (History { item, .. }, _)) in held.iter().enumerate() {
            let epic = ancestors(item, snapshot).find(|it| it.item_type.level == Level::Epic);
            let unseen_parent = item
                .parent
                .as_ref()
                .filter(|parent| snapshot.get(parent).is_none());
            let key = epic.map(|epic| &epic.key).or(unseen_parent);
            by_epic.entry(key).or_default().push(place);
        }
        let mut groups = Vec::from_iter(by_epic);
        groups.sort_by_key(|(key, places)| (key.is_none(), places[0]));
        let part = |(key, places): (Option<&Key>, Vec<usize>)| {
            let epic = key.and_then(|key| snapshot.get(key));
            let members = places.iter().map(|place| held[*place]);
            Self {
                key: key.cloned(),
                title: epic.map(|epic| epic.item.shown_title().to_owned()),
                holds: Tally::of(members.clone().map(|(_, holding)| holding)),
                items: members
                    .map(|(history, _)| ItemSummary::of(&history.item, snapshot))
                    .collect(),
            }
        };
        groups.into_iter().map(part).collect()
    }
}

impl TimeInState {
    /// The longest first.
    pub(super) fn all(
        held: &[(&History, Holding)],
        from: Timestamp,
        to: Timestamp,
        calendar: &Calendar,
    ) -> Vec<Self> {
        let mut days: BTreeMap<&str, f64> = BTreeMap::new();
        let stays = held
            .iter()
            .flat_map(|(_, holding)| holding.short_history.stays());
        for stay in stays.filter(|stay| stay.category == Category::InProgress) {
            let entered = stay.entered.max(from);
            let left = stay.left.unwrap_or(to).min(to);
            if entered < left {
                *days.entry(stay.state).or_default() += calendar.working_time(entered, left).days();
            }
        }
        days.retain(|_, days| *days > 0.0);
        let total: f64 = days.values().sum();
        let time = |(state, days): (&str, f64)| Self {
            state: state.to_owned(),
            days: rounded(days, 2),
            share: rounded(days / total, 4),
        };
        let mut times = Vec::from_iter(days.into_iter().map(time));
        times.sort_by(|a, b| b.days.total_cmp(&a.days));
        times
    }
}
