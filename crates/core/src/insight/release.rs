//! Whether a release can ship, and if not, what stands in its way.

use std::collections::{HashMap, HashSet};

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::finish::ancestors;
use super::risk::{is_bug, is_emergency, is_incident};
use super::{Finish, ItemSummary, Marks, blocked};
use crate::team::Norms;
use crate::{History, Item, Key, Level, Snapshot};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Readiness {
    pub name: String,
    /// It has work in it, and none is open.
    pub ready: bool,
    pub open: Vec<ItemSummary>,
    /// The part of `open` that is blocked.
    pub blocked: Vec<Stuck>,
    /// The part of `open` that is bugs and incidents.
    pub bugs_and_incidents: Vec<ItemSummary>,
    /// Open incidents and top-priority bugs that are not in the release, and do not count against it.
    pub emergencies_elsewhere: Vec<ItemSummary>,
    pub forecast: Finish,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Stuck {
    #[serde(flatten)]
    pub item: ItemSummary,
    pub why: String,
    /// What it waits on, down to the root blocker.
    pub blocked_by: Vec<Key>,
}

impl Readiness {
    pub fn of(name: &str, date: Option<Date>, snapshot: &Snapshot, norms: Norms) -> Self {
        let is_named = |item: &Item| item.releases.iter().any(|release| release == name);
        // Teams often put an Epic in a release and not each of its stories.
        let within = |History { item, .. }: &History| {
            let mut epics =
                ancestors(item, snapshot).take_while(|it| it.item_type.level == Level::Epic);
            let nearest_named = Some(item)
                .filter(|it| !it.releases.is_empty())
                .or_else(|| epics.find(|it| !it.releases.is_empty()));
            nearest_named.is_some_and(is_named)
        };
        // An Epic that has been broken down is there through its children.
        let parents: HashSet<&Key> = snapshot
            .histories()
            .filter_map(|history| history.item.parent.as_ref())
            .collect();
        let is_work = |item: &Item| match item.item_type.level {
            Level::Epic => !parents.contains(&item.key),
            Level::Standard | Level::Subtask => true,
            Level::Record => false,
        };
        let open = snapshot
            .histories()
            .filter(|history| history.item.category().is_open() && is_work(&history.item));
        let (open, elsewhere): (Vec<&History>, Vec<&History>) = open.partition(|it| within(it));
        let cards = |work: &[&History], keep: fn(&Item) -> bool| -> Vec<ItemSummary> {
            work.iter()
                .filter(|it| keep(&it.item))
                .map(|it| ItemSummary::of(&it.item, snapshot))
                .collect()
        };
        let marks = Marks::new(norms.rules);
        let declared = |history: &History| {
            marks
                .declared_blocker(history, snapshot, norms)
                .map(|it| it.why().to_string())
        };
        let marked_parts: HashMap<&Key, &History> = elsewhere
            .iter()
            .filter_map(|it| {
                Some((
                    it.item.part_of().filter(|_| marks.is_marked(&it.item))?,
                    *it,
                ))
            })
            .collect();
        let stuck = |history: &&History| {
            let chain = blocked::chain(&history.item, snapshot, norms.rules);
            let waiting = || chain.first().map(|wait| format!("waiting on {wait}"));
            let by_part = || {
                let part = marked_parts.get(&history.item.key)?;
                Some(format!("its part {} is {}", part.item.key, declared(part)?))
            };
            let why = declared(history).or_else(waiting).or_else(by_part)?;
            Some(Stuck {
                item: ItemSummary::of(&history.item, snapshot),
                why,
                blocked_by: chain.into_iter().map(|wait| wait.key).collect(),
            })
        };
        Self {
            name: name.to_owned(),
            ready: open.is_empty() && snapshot.histories().any(within),
            blocked: open.iter().filter_map(stuck).collect(),
            bugs_and_incidents: cards(&open, |item| is_bug(item) || is_incident(item)),
            emergencies_elsewhere: cards(&elsewhere, is_emergency),
            open: cards(&open, |_| true),
            forecast: Finish::of(name, within, date, snapshot, norms.calendar),
        }
    }
}
