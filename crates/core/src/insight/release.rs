//! Whether a release can ship, and if not, what stands in its way.

use std::collections::{HashMap, HashSet};

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::finish::ancestors;
use super::risk::{is_bug, is_emergency, is_incident};
use super::{Finish, ItemSummary, Marks, Undated, blocked};
use crate::team::Norms;
use crate::{History, Item, Key, Level, Snapshot};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Readiness {
    pub name: String,
    /// It has work in it, and none is open or unseen.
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
        let within = |history: &History| holds(name, &history.item, snapshot);
        // An Epic that has been broken down is there through its children.
        let parents: HashSet<&Key> = snapshot
            .in_scope()
            .filter_map(|history| history.item.parent.as_ref())
            .collect();
        let is_work = |item: &Item| match item.item_type.level {
            Level::Epic => !parents.contains(&item.key),
            Level::Standard | Level::Subtask => true,
            Level::Record => false,
        };
        let open = snapshot
            .everyones()
            .filter(|history| history.item.category().is_open() && is_work(&history.item));
        let is_in_scope = |key| snapshot.outsider(key).is_none_or(|it| it.is_in_scope);
        let (open, elsewhere): (Vec<&History>, Vec<&History>) =
            open.partition(|it| is_in_scope(&it.item.key) && within(it));
        let card = |item: &Item| {
            let team = snapshot.team_of(&item.key);
            ItemSummary {
                team: team
                    .filter(|_| !snapshot.neighbours.is_empty())
                    .map(str::to_owned),
                ..ItemSummary::of(item, snapshot)
            }
        };
        let cards = |work: &[&History], keep: fn(&Item) -> bool| -> Vec<ItemSummary> {
            let items = work.iter().map(|history| &history.item);
            items.filter(|item| keep(item)).map(card).collect()
        };
        // Each item is judged as its own team would judge it.
        let norms_for = |item: &Item| {
            let neighbour = snapshot.neighbour_of(&item.key);
            neighbour.map_or(norms, |place| snapshot.neighbours[place].team.norms())
        };
        let declared = |history: &History| {
            let norms = norms_for(&history.item);
            Marks::new(norms.rules)
                .declared_blocker(history, snapshot, norms)
                .map(|it| it.why().to_string())
        };
        let is_marked = |item: &Item| Marks::new(norms_for(item).rules).is_marked(item);
        let marked_parts: HashMap<&Key, &History> = elsewhere
            .iter()
            .filter_map(|it| Some((it.item.part_of().filter(|_| is_marked(&it.item))?, *it)))
            .collect();
        let stuck = |history: &&History| {
            let chain = blocked::chain(&history.item, snapshot, norms_for(&history.item).rules);
            let waiting = || chain.first().map(|wait| format!("waiting on {wait}"));
            let by_part = || {
                let part = marked_parts.get(&history.item.key)?;
                Some(format!("its part {} is {}", part.item.key, declared(part)?))
            };
            let why = declared(history).or_else(waiting).or_else(by_part)?;
            Some(Stuck {
                item: card(&history.item),
                why,
                blocked_by: chain.into_iter().map(|wait| wait.key).collect(),
            })
        };
        let forecast = Finish::of(name, within, date, snapshot, norms.calendar);
        let is_all_seen = forecast.undated != Some(Undated::UnseenWork);
        Self {
            name: name.to_owned(),
            ready: open.is_empty() && is_all_seen && snapshot.in_scope().any(within),
            blocked: open.iter().filter_map(stuck).collect(),
            bugs_and_incidents: cards(&open, |item| is_bug(item) || is_incident(item)),
            emergencies_elsewhere: cards(&elsewhere, is_emergency),
            open: cards(&open, |_| true),
            forecast,
        }
    }
}

/// Teams often put an Epic in a release and not each of its stories. A story that names another release has left
/// its Epic's, but only within one project: elsewhere it has that project's own releases to choose from.
pub(super) fn holds(release: &str, item: &Item, snapshot: &Snapshot) -> bool {
    let epics = ancestors(item, snapshot).take_while(|it| it.item_type.level == Level::Epic);
    let family = [item].into_iter().chain(epics);
    let mut decided = HashSet::new();
    family
        .filter(|it| !it.releases.is_empty() && decided.insert(it.key.project()))
        .any(|it| it.releases.iter().any(|name| name == release))
}
